//! Splits many guards by the variables that they confine, so that a state meets only a few of them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::expr::syntax::Relation;
use crate::expr::terms::{Field, Node, StateLayout, Term, Terms};

/// A switch must rule out this many guards.
const WORTH_SWITCHING: usize = 48;
/// How deep switches go. One on ranges may put a guard in two cases, so those stop sooner.
const DEEPEST: usize = 12;
const DEEPEST_FOR_RANGES: usize = 2;

#[derive(Clone)]
pub struct Guard {
    pub command: u32,
    pub conjuncts: Vec<Term>,
    /// What must hold for the command to be of use, but is tested elsewhere if no table does it for free.
    pub hints: Vec<Term>,
}

/// A variable, and how many of its low bits a switch ignores.
type SwitchKey = (u32, u32);
pub type SwitchCases = IndexMap<u64, Vec<Guard>, FxBuildHasher>;

/// The variable that a conjunct confines, and the least and greatest distance that it leaves.
fn confined(terms: &Terms, layout: &StateLayout, conjunct: Term) -> Option<(u32, u64, u64)> {
    let (variable, relation, value) = match terms.node(conjunct) {
        Node::Compare(relation, left, right) => (*left, *relation, terms.value(*right)?.whole()?),
        Node::Not(inner) => (*inner, Relation::Equal, 0),
        _ => (conjunct, Relation::Equal, 1),
    };
    let Node::Variable(variable) = *terms.node(variable) else { return None };
    let field = layout.fields[variable as usize];
    let at = |offset: i64| field.distance_of(value.checked_add(offset)?);
    let (low, high) = match relation {
        Relation::Less => (0, at(-1)?),
        Relation::AtMost => (0, at(0)?),
        Relation::Equal => (at(0)?, at(0)?),
        Relation::AtLeast => (at(0)?, field.span),
        Relation::Greater => (at(1)?, field.span),
        Relation::Unequal => return None,
    };
    Some((variable, low, high))
}

/// The switches that a guard could go in, each with the first and the last of its one or two cases there.
fn choices(terms: &Terms, layout: &StateLayout, guard: &Guard, depth: usize) -> Vec<(SwitchKey, u64, u64)> {
    let mut bounds = Vec::from_iter(guard.conjuncts.iter().filter_map(|&term| confined(terms, layout, term)));
    bounds.sort_unstable();
    let choice = |same: &[(u32, u64, u64)]| {
        let (variable, low, high) = same.iter().fold(same[0], |all, own| (all.0, all.1.max(own.1), all.2.min(own.2)));
        let width = high.checked_sub(low)?;
        let is_narrow = depth < DEEPEST_FOR_RANGES && width < layout.fields[variable as usize].span / 16;
        let ignored = u64::BITS - width.leading_zeros();
        (width == 0 || is_narrow).then(|| ((variable, ignored), low >> ignored, high >> ignored))
    };
    bounds.chunk_by(|a, b| a.0 == b.0).filter_map(choice).collect()
}

/// Each switch with the field that picks its case, and the guards that are in none.
pub fn split(
    terms: &Terms,
    layout: &StateLayout,
    guards: Vec<Guard>,
    depth: usize,
) -> (Vec<(Field, SwitchCases)>, Vec<Guard>) {
    if guards.len() <= 64 || depth == DEEPEST {
        return (Vec::new(), guards);
    }
    let choices = Vec::from_iter(guards.iter().map(|guard| choices(terms, layout, guard, depth)));
    let mut counts = FxHashMap::<SwitchKey, FxHashMap<u64, usize>>::default();
    for &(key, first, _) in choices.iter().flatten() {
        *counts.entry(key).or_default().entry(first).or_default() += 1;
    }
    // A switch rules out all of its guards but those of its commonest case.
    let gain = |cases: FxHashMap<u64, usize>| cases.values().sum::<usize>() - cases.values().max().unwrap_or(&0);
    let gains: FxHashMap<SwitchKey, usize> = counts.into_iter().map(|(key, cases)| (key, gain(cases))).collect();
    let (mut switches, mut rest) = (IndexMap::<SwitchKey, SwitchCases, FxBuildHasher>::default(), Vec::new());
    for (mut guard, choices) in guards.into_iter().zip(choices) {
        let worthwhile = choices.into_iter().filter(|choice| gains[&choice.0] >= WORTH_SWITCHING);
        let Some((key @ (variable, ignored), first, last)) = worthwhile.max_by_key(|choice| gains[&choice.0]) else {
            rest.push(guard);
            continue;
        };
        if ignored == 0 {
            guard.conjuncts.retain(|&term| confined(terms, layout, term).is_none_or(|own| own.0 != variable));
        }
        let cases = switches.entry(key).or_default();
        if first != last {
            cases.entry(last).or_default().push(guard.clone());
        }
        cases.entry(first).or_default().push(guard);
    }
    let field = |(variable, ignored): SwitchKey| {
        let whole = layout.fields[variable as usize];
        Field { shift: whole.shift + ignored, mask: whole.mask >> ignored, ..whole }
    };
    (switches.into_iter().map(|(key, cases)| (field(key), cases)).collect(), rest)
}
