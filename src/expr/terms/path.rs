//! Formulas of linear temporal logic (LTL), each stored once together with its negation.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::store::{FALSE, TRUE, Term};

/// Equal formulas have equal numbers, and the last bit negates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ltl(u32);

impl Ltl {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);
}

impl std::ops::Not for Ltl {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A formula's outermost operator, with negations pushed down to the conditions on states.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LtlNode {
    /// A condition on the first state, and the value that it must have.
    State(Term, bool),
    All(Vec<Ltl>),
    Any(Vec<Ltl>),
    /// After so many steps, at least one.
    Next(u64, Ltl),
    /// With the most steps that it may take, if there is a bound.
    Until(Ltl, Ltl, Option<u64>),
    Release(Ltl, Ltl, Option<u64>),
}

impl LtlNode {
    pub fn operands(&self) -> Vec<Ltl> {
        match *self {
            Self::State(..) => Vec::new(),
            Self::All(ref parts) | Self::Any(ref parts) => parts.clone(),
            Self::Next(_, inner) => vec![inner],
            Self::Until(left, right, _) | Self::Release(left, right, _) => vec![left, right],
        }
    }

    fn negated(&self) -> Self {
        let each = |parts: &[Ltl]| parts.iter().map(|&part| !part).sorted_unstable().collect();
        match *self {
            Self::State(condition, value) => Self::State(condition, !value),
            Self::All(ref parts) => Self::Any(each(parts)),
            Self::Any(ref parts) => Self::All(each(parts)),
            Self::Next(steps, inner) => Self::Next(steps, !inner),
            Self::Until(left, right, bound) => Self::Release(!left, !right, bound),
            Self::Release(left, right, bound) => Self::Until(!left, !right, bound),
        }
    }
}

/// Each formula, with how deep it is nested.
#[derive(Clone, Debug)]
pub struct LtlStore(IndexMap<LtlNode, usize, FxBuildHasher>);

impl Default for LtlStore {
    fn default() -> Self {
        Self(IndexMap::from_iter([(LtlNode::State(TRUE, true), 0), (LtlNode::State(TRUE, false), 0)]))
    }
}

impl LtlStore {
    pub fn node(&self, formula: Ltl) -> &LtlNode {
        self.0.get_index(formula.0 as usize).expect("the formula is of this store").0
    }

    pub fn height(&self, formula: Ltl) -> usize {
        self.0[formula.0 as usize]
    }

    fn intern(&mut self, node: LtlNode) -> Ltl {
        let height = node.operands().into_iter().map(|operand| self.height(operand) + 1).max().unwrap_or(0);
        let negation = node.negated();
        let (index, _) = self.0.insert_full(node, height);
        self.0.insert(negation, height);
        Ltl(index as u32)
    }

    pub fn state(&mut self, condition: Term) -> Ltl {
        if condition == FALSE { Ltl::FALSE } else { self.intern(LtlNode::State(condition, true)) }
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Ltl>) -> Ltl {
        let parts = parts.into_iter().filter(|&part| part != Ltl::TRUE).sorted_unstable().dedup().collect_vec();
        match parts[..] {
            [] => Ltl::TRUE,
            [only] | [only @ Ltl::FALSE, ..] => only,
            _ => self.intern(LtlNode::All(parts)),
        }
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Ltl>) -> Ltl {
        !self.all(parts.into_iter().map(|part| !part))
    }

    /// `X true` is kept as it is, since a reward is earned until that step has been taken.
    pub fn next(&mut self, steps: u64, inner: Ltl) -> Ltl {
        if steps == 0 { inner } else { self.intern(LtlNode::Next(steps, inner)) }
    }

    pub fn until(&mut self, stay: Ltl, goal: Ltl, bound: Option<u64>) -> Ltl {
        if bound == Some(0) || stay == Ltl::FALSE || goal == Ltl::TRUE || goal == Ltl::FALSE && bound.is_none() {
            return goal;
        }
        self.intern(LtlNode::Until(stay, goal, bound))
    }

    pub fn release(&mut self, left: Ltl, right: Ltl, bound: Option<u64>) -> Ltl {
        !self.until(!left, !right, bound)
    }

    /// The formula and all that are under it, each after its operands.
    pub fn subformulas(&self, formula: Ltl) -> Vec<Ltl> {
        let mut seen = FxHashSet::default();
        let mut left = vec![formula];
        while let Some(formula) = left.pop() {
            if seen.insert(formula) {
                left.extend(self.node(formula).operands());
            }
        }
        seen.into_iter().sorted_unstable().collect()
    }

    /// The conditions on states that a formula reads.
    pub fn conditions(&self, formula: Ltl) -> Vec<Term> {
        let conditions = self.subformulas(formula).into_iter().filter_map(|part| match *self.node(part) {
            LtlNode::State(condition, _) if condition != TRUE => Some(condition),
            _ => None,
        });
        conditions.unique().collect()
    }

    /// Whether each path that satisfies it does so within finitely many steps, by its form.
    pub fn is_co_safe(&self, formula: Ltl) -> bool {
        !self.subformulas(formula).into_iter().any(|part| matches!(self.node(part), LtlNode::Release(.., None)))
    }

    /// The most steps that it looks ahead; infinite if some operator has no bound.
    pub fn lookahead(&self, formula: Ltl) -> f64 {
        let mut found = FxHashMap::<Ltl, f64>::default();
        for part in self.subformulas(formula) {
            let own = match *self.node(part) {
                LtlNode::Next(steps, _) => steps as f64,
                LtlNode::Until(.., bound) | LtlNode::Release(.., bound) => {
                    bound.map_or(f64::INFINITY, |steps| steps as f64)
                }
                _ => 0.0,
            };
            let below = self.node(part).operands().iter().map(|operand| found[operand]).fold(0.0, f64::max);
            found.insert(part, own + below);
        }
        found[&formula]
    }
}
