//! The initial states. Those of `init ... endinit` are found by halving boxes of values, and judging each box in
//! intervals, so the cost follows the states that are found rather than all that the variables could be.

use super::table::{most_states, too_many};
use crate::expr::syntax::{Place, Type};
use crate::expr::terms::{Careful, Evaluator, Interval, Known, Leaf, StateLayout, TRUE, Term};
use crate::language::model::{Initial, ModelRules, ModelScope};
use crate::message::{ErrorKind, Result};
use crate::parallel::pool;

/// A box with no more states than this has each of them tried.
const SMALL: u128 = 64;
/// The work allowed beyond what the states that are found pay for, in nodes evaluated.
const MOST_WORK: usize = 600_000_000;

type Ranges = Vec<(i64, i64)>;

/// Side by side, in the order of the variables' values.
pub fn states(scope: &ModelScope, rules: &ModelRules) -> Result<Vec<u64>> {
    let (layout, (condition, place)) = match &rules.initial {
        Initial::State(only) => return Ok(only.clone()),
        Initial::Satisfying(condition, place) => (&rules.layout, (*condition, *place)),
    };
    let mut ranges: Ranges = layout.variables.iter().map(|variable| (variable.low, variable.high)).collect();
    // Each split that is open: its variable, the range that it had, and whether the upper half is still to come.
    let (mut splits, mut found, mut work) = (Vec::<(usize, (i64, i64), bool)>::new(), Vec::new(), 0);
    let cost = scope.terms.facts(condition).size as usize + ranges.len();
    loop {
        pool::check()?;
        let size =
            ranges.iter().fold(1u128, |size, &(low, high)| size.saturating_mul(u128::from(high.abs_diff(low)) + 1));
        match judge(scope, layout, condition, &ranges) {
            Some(false) => {}
            Some(true) if size.saturating_add((found.len() / layout.width) as u128) > most_states(layout) as u128 => {
                return Err(too_many(most_states(layout)));
            }
            Some(true) => list(scope, layout, (TRUE, place), &ranges, &mut found)?,
            None if size <= SMALL => {
                list(scope, layout, (condition, place), &ranges, &mut found)?;
                work += cost * size as usize / 4;
            }
            None => {
                let variable = ranges.iter().position(|(low, high)| low < high).unwrap_or(0);
                splits.push((variable, ranges[variable], true));
                ranges[variable].1 = middle(ranges[variable]);
                work += 4 * cost;
                continue;
            }
        }
        if work > MOST_WORK + 256 * found.len() {
            let message = "the search for the initial states is past its limit; narrow the ranges, or simplify this";
            return Err(scope.texts.pointing(ErrorKind::Limit, place, message.into()));
        }
        while let Some((variable, whole, _)) = splits.pop_if(|split| !split.2) {
            ranges[variable] = whole;
        }
        let Some((variable, whole, is_open)) = splits.last_mut() else { break };
        (ranges[*variable], *is_open) = ((middle(*whole) + 1, whole.1), false);
    }
    if found.is_empty() {
        Err(scope.texts.mistake(place, "no state satisfies this, so there is no initial state"))
    } else {
        Ok(found)
    }
}

fn middle((low, high): (i64, i64)) -> i64 {
    low + (high.abs_diff(low) / 2) as i64
}

/// Whether the condition holds in all of a box, or in none of it.
fn judge(scope: &ModelScope, layout: &StateLayout, condition: Term, ranges: &Ranges) -> Option<bool> {
    let leaves = |leaf: Leaf| {
        let Leaf::Variable(variable) = leaf else { return Known::Undecided };
        match (layout.variables[variable as usize].kind, ranges[variable as usize]) {
            (Type::Bool, (0, 1)) => Known::Undecided,
            (Type::Bool, (value, _)) => Known::Bool(value == 1),
            (_, (low, high)) if low == high => Known::Int(low),
            (_, (low, high)) => Known::Near(Interval::hull(Known::Int(low).interval(), Known::Int(high).interval())),
        }
    };
    match Careful::new(&scope.terms).value(condition, &leaves) {
        Ok(Known::Bool(holds)) => Some(holds),
        _ => None,
    }
}

/// Adds the states of a box that satisfy a condition.
fn list(
    scope: &ModelScope,
    layout: &StateLayout,
    (condition, place): (Term, Place),
    ranges: &Ranges,
    found: &mut Vec<u64>,
) -> Result<()> {
    let (mut evaluator, mut state) = (Evaluator::new(&scope.terms, layout), vec![0; layout.width]);
    let fields = || layout.fields.iter().zip(ranges);
    fields().for_each(|(field, (low, _))| field.put(&mut state, low.abs_diff(field.low)));
    'states: loop {
        pool::check()?;
        if evaluator
            .holds(condition, &state)
            .map_err(|failure| scope.evaluation_error(place, "this condition", failure, Some(layout.name(&state))))?
        {
            found.extend_from_slice(&state);
        }
        if found.len() / layout.width > most_states(layout) {
            return Err(too_many(most_states(layout)));
        }
        for (field, &(low, high)) in fields().rev() {
            let value = field.get(&state);
            field.put(&mut state, if value < high { value + 1 } else { low }.abs_diff(field.low));
            if value < high {
                continue 'states;
            }
        }
        return Ok(());
    }
}
