//! How much a reward can be in any state, found from the variables' ranges without exploring.

use crate::chain::Time;
use crate::expr::syntax::Type;
use crate::expr::terms::{Careful, Interval, Known, Leaf, Term};
use crate::language::model::{Initial, ModelRules, ModelScope, RewardItem};

/// A count is tried at each value below this, and then at all the others together.
const SMALL_COUNTS: i64 = 16;

/// The values that each variable may have.
struct Extents<'a> {
    scope: &'a ModelScope,
    variables: Vec<Known>,
}

fn from(low: f64) -> Known {
    Known::Near(Interval { value: low, low, high: f64::INFINITY })
}

impl<'a> Extents<'a> {
    fn of(scope: &'a ModelScope, rules: &ModelRules) -> Self {
        let variables = rules.layout.variables.iter().map(|variable| match variable.kind {
            Type::Bool => Known::Undecided,
            _ if variable.has_no_range() => Known::Near(Interval::unknown(0.0)),
            _ => Known::Int(variable.low).either(&Known::Int(variable.high)),
        });
        let mut extents = Self { scope, variables: variables.collect() };
        for (index, variable) in rules.layout.variables.iter().enumerate() {
            if variable.has_no_range() {
                let is_a_count = extents.is_a_count(rules, index);
                extents.variables[index] = if is_a_count { from(0.0) } else { Known::Near(Interval::unknown(0.0)) };
            }
        }
        extents
    }

    /// Whether a variable starts at 0 or above, and no command can take it below. This leaves its extent changed.
    fn is_a_count(&mut self, rules: &ModelRules, variable: usize) -> bool {
        let Initial::State(start) = &rules.initial else { return false };
        let mut stays = |extent: Known| {
            self.variables[variable] = extent;
            let commands = rules.commands.iter().filter(|command| self.value(command.guard) != Known::Bool(false));
            let updates =
                commands.flat_map(|command| &command.branches).filter(|branch| self.magnitude(branch.weight) > 0.0);
            let mut own =
                updates.flat_map(|branch| &branch.assignments).filter(|own| own.variable as usize == variable);
            own.all(|assignment| self.value(assignment.value).interval().low > -1.0)
        };
        rules.layout.fields[variable].get(start) >= 0
            && (0..SMALL_COUNTS).map(Known::Int).chain([from(SMALL_COUNTS as f64)]).all(&mut stays)
    }

    fn value(&self, term: Term) -> Known {
        let leaves = |leaf: Leaf| match leaf {
            Leaf::Variable(variable) => self.variables[variable as usize].clone(),
            Leaf::Query(_) => Known::Undecided,
        };
        Careful::new(&self.scope.terms).value(term, &leaves).unwrap_or(Known::Near(Interval::unknown(0.0)))
    }

    fn magnitude(&self, term: Term) -> f64 {
        let extent = self.value(term).interval();
        if extent.is_undefined() { f64::INFINITY } else { extent.high.max(-extent.low) }
    }
}

/// The most that a structure's items for states can give, and the most that its firings can in a step or a unit of
/// time, whatever their signs. Either may be infinite.
pub fn reward_ceilings(scope: &ModelScope, rules: &ModelRules, items: &[RewardItem]) -> [f64; 2] {
    let extents = Extents::of(scope, rules);
    let mut group_rates = vec![0.0; rules.groups];
    for command in &rules.commands {
        group_rates[command.group] +=
            command.branches.iter().map(|branch| extents.magnitude(branch.weight)).sum::<f64>();
    }
    let frequency = |action| match scope.program.time {
        Time::Discrete => 1.0,
        _ => {
            let events = rules.events.iter().filter(|event| event.action == action);
            events.map(|event| event.groups.iter().map(|&group| group_rates[group]).product::<f64>()).sum()
        }
    };
    let mut ceilings = [0.0; 2];
    for item in items {
        ceilings[usize::from(item.action.is_some())] +=
            extents.magnitude(item.amount) * item.action.map_or(1.0, frequency);
    }
    // Doubling covers the rounding of these sums.
    ceilings.map(|ceiling| if ceiling.is_nan() { f64::INFINITY } else { 2.0 * ceiling })
}
