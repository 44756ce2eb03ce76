//! Which bottom components of a product satisfy their formula.
//!
//! The probability that the rest of a path satisfies what is left of the formula is the same throughout a bottom component,
//! and by Lévy's zero-one law it is 0 or 1 there. So it is enough to tell whether it is positive.
//!
//! In a bottom component of the chain, what can happen at all almost surely happens again and again. So if `b` can fail
//! there, `a R b` must be released, and is `b U (a & b)`; and if not, it is true. That leaves a co-safe formula, which has
//! a positive probability just if some finite path settles it.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::Automaton;
use super::product::{Arrows, Pair, Product, too_large};
use crate::expr::terms::{Ltl, LtlNode};
use crate::graph::Decomposition;
use crate::matrix::Csr;
use crate::message::{Result, limits};
use crate::parallel::pool;

/// For each pair of a product, whether it is in a bottom component where the formula holds almost surely. `original`
/// are the chain's weights, and `joint` the product's.
pub fn accepting_states<W>(
    product: &Product,
    automaton: &mut Automaton<'_>,
    original: &Csr<W>,
    joint: &Csr<W>,
) -> Result<Vec<bool>> {
    let mut is_accepting = vec![false; product.pairs.len()];
    // In an absorbing state only the letter matters, and there may be millions of such states.
    let mut absorbing = FxHashMap::default();
    for component in Decomposition::new(joint, &[], &product.roots()).bottom.each() {
        let first = product.pairs[component[0] as usize];
        let key = (first.rest, automaton.letters.of(first.state));
        let holds = match absorbing.get(&key) {
            _ if first.is_settled() => first.is_satisfied(),
            Some(&holds) if component.len() == 1 => holds,
            _ => {
                let states = component.iter().map(|&pair| product.pairs[pair as usize].state).collect();
                let arrows = Arrows::of(original);
                let holds =
                    BottomComponent { automaton, arrows, states, co_safe: FxHashMap::default() }.satisfies(first)?;
                if component.len() == 1 {
                    absorbing.insert(key, holds);
                }
                holds
            }
        };
        for &pair in component {
            is_accepting[pair as usize] = holds;
        }
    }
    Ok(is_accepting)
}

/// A bottom component of the chain.
struct BottomComponent<'a, 'b> {
    automaton: &'a mut Automaton<'b>,
    arrows: Arrows<'a>,
    states: Vec<u32>,
    co_safe: FxHashMap<Ltl, Ltl>,
}

impl BottomComponent<'_, '_> {
    fn satisfies(mut self, pair: Pair) -> Result<bool> {
        let rest = self.automaton.formula(pair.rest);
        // No path from here settles the formula either way.
        for (formula, holds) in [(rest, false), (!rest, true)] {
            if self.automaton.formulas.is_co_safe(formula) {
                return Ok(holds);
            }
        }
        let rest = self.as_co_safe(rest)?;
        can_be_settled(self.automaton, self.arrows, rest, &Vec::from_iter(self.arrows.from(pair.state)))
    }

    /// A co-safe formula that almost all paths in the component satisfy just if they satisfy this one.
    fn as_co_safe(&mut self, formula: Ltl) -> Result<Ltl> {
        if let Some(&known) = self.co_safe.get(&formula) {
            return Ok(known);
        }
        let mut parts = self.automaton.formulas.node(formula).operands();
        for part in &mut parts {
            *part = self.as_co_safe(*part)?;
        }
        let co_safe = match *self.automaton.formulas.node(formula) {
            LtlNode::State(..) => formula,
            LtlNode::All(_) => self.automaton.formulas.all(parts),
            LtlNode::Any(_) => self.automaton.formulas.any(parts),
            LtlNode::Next(steps, _) => self.automaton.formulas.next(steps, parts[0]),
            LtlNode::Until(.., bound) => self.automaton.formulas.until(parts[0], parts[1], bound),
            LtlNode::Release(.., Some(steps)) => self.automaton.formulas.release(parts[0], parts[1], Some(steps)),
            LtlNode::Release(_, right, None) => {
                let failure = self.as_co_safe(!right)?;
                if can_be_settled(self.automaton, self.arrows, failure, &self.states)? {
                    let released = self.automaton.formulas.all([parts[0], parts[1]]);
                    self.automaton.formulas.until(parts[1], released, None)
                } else {
                    Ltl::TRUE
                }
            }
        };
        self.co_safe.insert(formula, co_safe);
        Ok(co_safe)
    }
}

/// Whether a finite path from one of the `roots` settles a formula as true.
#[inline(never)]
fn can_be_settled(automaton: &mut Automaton<'_>, arrows: Arrows<'_>, formula: Ltl, roots: &[u32]) -> Result<bool> {
    let start = automaton.start(formula);
    let mut seen = FxHashSet::default();
    // States that are still to be read, each with where the automaton is before that.
    let mut unread = VecDeque::new();
    let mut roots = roots.iter().map(|&root| (root, start));
    while let Some((state, before)) = roots.next().or_else(|| unread.pop_front()) {
        pool::check()?;
        let pair = Pair { state, rest: automaton.read(before, automaton.letters.of(state))?[0] };
        if pair.is_satisfied() {
            return Ok(true);
        }
        if !pair.is_settled() && seen.insert(pair) {
            unread.extend(arrows.from(state).map(|next| (next, pair.rest)));
        }
        if seen.len() > limits::STATES {
            return Err(too_large());
        }
    }
    Ok(false)
}
