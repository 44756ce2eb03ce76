//! Commands made ready to fire: all that does not depend on the state is worked out once.

use itertools::Itertools;

use super::guards::{Condition, Index, Indexer, conjuncts};
use super::switches::Guard;
use crate::chain::Time;
use crate::expr::syntax::{Arithmetic, Place};
use crate::expr::terms::{Evaluator, Field, Node, Term, Terms};
use crate::language::model::{Assignment, GuardedCommand, ModelRules, ModelScope, RewardItem};
use crate::message::{Result, limits};
use crate::number::Weight;
use crate::parallel::pool;

/// How far from 1 the weights of a `dtmc`'s command may sum.
const SUM_TOLERANCE: f64 = 1e-5;

pub fn sums_to_one(sum: f64) -> bool {
    (sum - 1.0).abs() <= SUM_TOLERANCE * (1.0 + 1e-9)
}

/// Sets some variables of one word to constants.
pub struct Patch {
    pub word: usize,
    pub kept: u64,
    pub bits: u64,
}

/// An assignment that depends on the state.
pub struct VariableUpdate<'a> {
    pub field: Field,
    /// What it adds, if it only adds a constant.
    pub increment: Option<i64>,
    pub assignment: &'a Assignment,
}

pub struct CompiledBranch<'a, W> {
    pub place: Place,
    /// The weight, if it is constant and valid.
    pub fixed: Option<W>,
    pub weight: Term,
    pub patches: Vec<Patch>,
    pub steps: Vec<VariableUpdate<'a>>,
}

pub struct CompiledCommand<'a, W> {
    pub group: usize,
    pub outcomes: Vec<CompiledBranch<'a, W>>,
    /// Whether the weights must be shown to sum to 1 in each state.
    pub checks_sum: bool,
}

/// An event, seen from the group that leads it.
pub struct Joint<'a> {
    pub followers: &'a [usize],
    /// For each wanted reward structure that it earns in, its position and the items.
    pub rewards: Vec<(usize, Vec<&'a RewardItem>)>,
}

pub struct Compiled<'a, W> {
    pub scope: &'a ModelScope,
    pub rules: &'a ModelRules,
    /// Where every property is decided.
    pub stop: Condition,
    pub commands: Vec<CompiledCommand<'a, W>>,
    /// The commands that lead some event.
    pub leaders: Index,
    /// By group: the events that it leads, and its commands if it follows in any.
    pub led: Vec<Vec<Joint<'a>>>,
    pub followers: Vec<Index>,
    /// For each wanted reward structure, whether any firing earns in it.
    pub earns_on_firing: Vec<bool>,
    /// The largest share by which a constant weight is off.
    pub rounding: f64,
}

impl<'a, W: Weight> Compiled<'a, W> {
    pub fn new(scope: &'a ModelScope, rules: &'a ModelRules, stop: Term, rewards: &[&'a [RewardItem]]) -> Result<Self> {
        let (mut evaluator, any_state) = (Evaluator::new(&scope.terms, &rules.layout), vec![0; rules.layout.width]);
        let mut commands = Vec::with_capacity(rules.commands.len());
        for GuardedCommand { group, branches, .. } in &rules.commands {
            pool::check()?;
            let mut outcomes = Vec::with_capacity(branches.len());
            for branch in branches {
                let fixed = scope
                    .terms
                    .value(branch.weight)
                    .and_then(|_| evaluator.amount::<W>(branch.weight, &any_state).ok());
                if !fixed.as_ref().is_some_and(W::is_zero) {
                    let (patches, steps) = update(&scope.terms, &rules.layout.fields, &branch.assignments);
                    let (place, weight) = (branch.place, branch.weight);
                    outcomes.push(CompiledBranch { place, fixed: fixed.filter(is_valid), weight, patches, steps });
                }
            }
            let sum = outcomes.iter().map(|outcome| outcome.fixed.as_ref().map_or(f64::NAN, W::nearest_f64)).sum();
            commands.push(CompiledCommand {
                group: *group,
                outcomes,
                checks_sum: scope.program.time == Time::Discrete && !sums_to_one(sum),
            });
        }
        let led = led_events(rules, rewards);
        let (leaders, followers) = indexes(&scope.terms, rules, &led);
        let earns_on_firing = rewards.iter().map(|items| items.iter().any(|item| item.action.is_some())).collect();
        let stop = Condition::new(&scope.terms, &rules.layout, stop);
        Ok(Self { scope, rules, stop, commands, leaders, led, followers, earns_on_firing, rounding: evaluator.worst })
    }
}

#[inline(always)]
pub fn is_valid<W: Weight>(weight: &W) -> bool {
    *weight > W::zero() && (W::EXACT || (f64::MIN_POSITIVE..=limits::WEIGHT).contains(&weight.nearest_f64()))
}

/// The assignments are in the order of their variables.
fn update<'a>(terms: &Terms, fields: &[Field], assignments: &'a [Assignment]) -> (Vec<Patch>, Vec<VariableUpdate<'a>>) {
    let (mut patches, mut steps) = (Vec::<Patch>::new(), Vec::new());
    let whole = |term: Term| terms.value(term)?.whole();
    for assignment in assignments {
        let (field, own) = (fields[assignment.variable as usize], Node::Variable(assignment.variable));
        if let Some(distance) = whole(assignment.value).and_then(|value| field.distance_of(value)) {
            let (word, kept, bits) = (field.word as usize, !(field.mask << field.shift), distance << field.shift);
            match patches.last_mut() {
                Some(last) if last.word == word => (last.kept, last.bits) = (last.kept & kept, last.bits | bits),
                _ => patches.push(Patch { word, kept, bits }),
            }
            continue;
        }
        let increment = match terms.node(assignment.value) {
            same if *same == own => continue,
            Node::Run(first, rest) if *terms.node(*first) == own => match rest[..] {
                [(Arithmetic::Plus, step)] => whole(step),
                [(Arithmetic::Minus, step)] => whole(step).and_then(i64::checked_neg),
                _ => None,
            },
            _ => None,
        };
        steps.push(VariableUpdate { field, increment, assignment });
    }
    (patches, steps)
}

fn led_events<'a>(rules: &'a ModelRules, rewards: &[&'a [RewardItem]]) -> Vec<Vec<Joint<'a>>> {
    let mut led: Vec<Vec<Joint<'_>>> = (0..rules.groups).map(|_| Vec::new()).collect();
    let by_action = Vec::from_iter(rewards.iter().map(|items| items.iter().into_group_map_by(|item| item.action)));
    for event in &rules.events {
        let earned =
            by_action.iter().enumerate().filter_map(|(at, items)| Some((at, items.get(&Some(event.action))?.clone())));
        let rewards = earned.collect();
        led[event.groups[0]].push(Joint { followers: &event.groups[1..], rewards });
    }
    led
}

fn indexes(terms: &Terms, rules: &ModelRules, led: &[Vec<Joint<'_>>]) -> (Index, Vec<Index>) {
    let (mut members, mut follows) = (vec![Vec::new(); rules.groups], vec![false; rules.groups]);
    rules.commands.iter().zip(0..).for_each(|(command, index)| members[command.group].push(index));
    led.iter().flatten().flat_map(|joint| joint.followers).for_each(|&group| follows[group] = true);
    let parts = |command: u32| conjuncts(terms, rules.commands[command as usize].guard);
    let lead = |command: u32| {
        // The guard of a partner that has no other command is as good as the leader's own.
        let partners = match &led[rules.commands[command as usize].group][..] {
            [] => return None,
            [only] => only.followers,
            _ => &[],
        };
        let lone = partners.iter().take(8).filter(|&&group| members[group].len() == 1);
        let hints = lone.flat_map(|&group| parts(members[group][0])).take(64).collect();
        Some(Guard { command, conjuncts: parts(command), hints })
    };
    let mut indexer = Indexer::new(terms, &rules.layout);
    let leaders = indexer.index((0..rules.commands.len() as u32).filter_map(lead).collect());
    let follow = |(commands, follows): (&Vec<u32>, bool)| {
        let guards = commands.iter().filter(|_| follows);
        indexer.index(guards.map(|&command| Guard { command, conjuncts: parts(command), hints: Vec::new() }).collect())
    };
    (leaders, members.iter().zip(follows).map(follow).collect())
}
