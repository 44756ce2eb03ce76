//! The automaton of a formula's derivatives, made only as far as a chain leads it.
//!
//! The derivative by a letter is what the rest of a path must satisfy once that letter has been read. A state of the
//! automaton is such a formula, in disjunctive normal form.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::letters::Letters;
use crate::expr::terms::{Ltl, LtlNode, LtlStore};
use crate::message::{Error, Result};
use crate::parallel::pool;

/// The states of the formulas `true` and `false`.
pub const SATISFIED: u32 = 0;
pub const VIOLATED: u32 = 1;

const MOST_STATES: usize = 1_000_000;

/// The comparisons of obligations that simplifying may take in all: some seconds' worth.
const MOST_COMPARISONS: usize = 500_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Obligation {
    /// It must hold from the next letter on.
    Holds(Ltl),
    /// This unbounded until has been put off. Only a tableau keeps track of that.
    Postponed(Ltl),
}

type Conjunction = Vec<Obligation>;
type Disjunction = Rc<[Conjunction]>;

pub struct Automaton<'a> {
    pub(super) formulas: LtlStore,
    pub(super) letters: &'a Letters<'a>,
    /// A tableau guesses which alternative will hold, so each of its states is one conjunction.
    is_tableau: bool,
    states: IndexSet<Disjunction, FxBuildHasher>,
    successors: FxHashMap<(u32, u32), Vec<u32>>,
    derivatives: FxHashMap<(Ltl, u32), Disjunction>,
    comparisons: usize,
}

fn settled(holds: bool) -> Disjunction {
    if holds { Rc::new([Vec::new()]) } else { Rc::new([]) }
}

fn too_large() -> Error {
    Error::limit(format!("the automaton of this path formula is past the limit of {MOST_STATES} states, or of work"))
}

impl<'a> Automaton<'a> {
    pub fn deterministic(formulas: &LtlStore, letters: &'a Letters<'a>) -> Self {
        Self {
            formulas: formulas.clone(),
            letters,
            is_tableau: false,
            states: IndexSet::from_iter([settled(true), settled(false)]),
            successors: FxHashMap::default(),
            derivatives: FxHashMap::default(),
            comparisons: 0,
        }
    }

    /// A generalised Büchi automaton: a run must not postpone any until for ever.
    pub(super) fn tableau(formulas: &LtlStore, letters: &'a Letters<'a>) -> Self {
        Self { is_tableau: true, ..Self::deterministic(formulas, letters) }
    }

    /// The state before any letter has been read.
    pub(super) fn start(&mut self, formula: Ltl) -> u32 {
        self.states.insert_full(Rc::new([vec![Obligation::Holds(formula)]])).0 as u32
    }

    /// What a state asks of the rest of a path.
    pub(super) fn formula(&mut self, state: u32) -> Ltl {
        let mut alternatives = Vec::new();
        for conjunction in self.states[state as usize].iter() {
            alternatives.push(self.formulas.all(obliged(conjunction)));
        }
        self.formulas.any(alternatives)
    }

    pub(super) fn postponed(&self, state: u32) -> impl Iterator<Item = Ltl> {
        self.states[state as usize].iter().flatten().filter_map(|obligation| match obligation {
            Obligation::Postponed(until) => Some(*until),
            Obligation::Holds(_) => None,
        })
    }

    /// Where a state goes on reading a letter. Only a tableau has other than one answer.
    #[inline]
    pub(super) fn read(&mut self, state: u32, letter: u32) -> Result<&[u32]> {
        if !self.successors.contains_key(&(state, letter)) {
            let successors = self.expand(state, letter)?;
            self.successors.insert((state, letter), successors);
        }
        Ok(&self.successors[&(state, letter)])
    }

    #[cold]
    fn expand(&mut self, state: u32, letter: u32) -> Result<Vec<u32>> {
        pool::check()?;
        if self.states.len() > MOST_STATES {
            return Err(too_large());
        }
        let mut alternatives = Vec::new();
        for conjunction in self.states[state as usize].clone().iter() {
            alternatives.extend_from_slice(&self.of_all(&obliged(conjunction).collect_vec(), letter)?);
        }
        let rest = self.simplified(alternatives)?;
        let parts = if self.is_tableau { rest.chunks(1).map(Rc::from).collect() } else { vec![rest] };
        Ok(parts.into_iter().map(|part| self.states.insert_full(part).0 as u32).collect())
    }

    fn derivative(&mut self, formula: Ltl, letter: u32) -> Result<Disjunction> {
        if let Some(known) = self.derivatives.get(&(formula, letter)) {
            return Ok(known.clone());
        }
        let derivative = match self.formulas.node(formula).clone() {
            LtlNode::State(condition, value) => settled(self.letters.satisfies(letter, condition) == value),
            LtlNode::All(parts) => self.of_all(&parts, letter)?,
            LtlNode::Any(parts) => self.of_any(&parts, letter)?,
            LtlNode::Next(steps, inner) => Rc::new([vec![Obligation::Holds(self.formulas.next(steps - 1, inner))]]),
            LtlNode::Until(stay, goal, bound) => self.of_until(stay, goal, bound, letter)?,
            LtlNode::Release(left, right, bound) => self.of_release(left, right, bound, letter)?,
        };
        self.derivatives.insert((formula, letter), derivative.clone());
        Ok(derivative)
    }

    #[inline(never)]
    fn of_all(&mut self, parts: &[Ltl], letter: u32) -> Result<Disjunction> {
        let mut whole = settled(true);
        for &part in parts {
            let part = self.derivative(part, letter)?;
            whole = self.both(&whole, &part)?;
        }
        Ok(whole)
    }

    #[inline(never)]
    fn of_any(&mut self, parts: &[Ltl], letter: u32) -> Result<Disjunction> {
        let mut alternatives = Vec::new();
        for &part in parts {
            alternatives.extend_from_slice(&self.derivative(part, letter)?);
        }
        self.simplified(alternatives)
    }

    /// `a U b` is `b | a & X (a U b)`.
    #[inline(never)]
    fn of_until(&mut self, stay: Ltl, goal: Ltl, bound: Option<u64>, letter: u32) -> Result<Disjunction> {
        let rest = self.formulas.until(stay, goal, bound.map(|steps| steps - 1));
        let mut later = vec![Obligation::Holds(rest)];
        if self.is_tableau && bound.is_none() {
            later.push(Obligation::Postponed(rest));
        }
        let stays = self.derivative(stay, letter)?;
        let alternatives = [self.derivative(goal, letter)?, self.both(&stays, &[later])?];
        self.simplified(alternatives.concat())
    }

    /// `a R b` is `b & (a | X (a R b))`.
    #[inline(never)]
    fn of_release(&mut self, left: Ltl, right: Ltl, bound: Option<u64>, letter: u32) -> Result<Disjunction> {
        let rest = self.formulas.release(left, right, bound.map(|steps| steps - 1));
        let mut alternatives = self.derivative(left, letter)?.to_vec();
        alternatives.push(vec![Obligation::Holds(rest)]);
        let now = self.derivative(right, letter)?;
        self.both(&now, &alternatives)
    }

    #[inline(never)]
    fn both(&mut self, left: &[Conjunction], right: &[Conjunction]) -> Result<Disjunction> {
        let length = |side: &[Conjunction]| side.iter().map(Vec::len).max().unwrap_or(0);
        self.spend(left.len() * right.len() * (1 + length(left) + length(right)))?;
        let joined = |(left, right): (&Conjunction, &Conjunction)| {
            let all = left.iter().merge(right).dedup().copied().collect_vec();
            let is_needed = |own: &Obligation| !all.iter().any(|other| other != own && self.implies(*other, *own));
            all.iter().copied().filter(is_needed).collect()
        };
        self.simplified(iproduct!(left, right).map(joined).collect())
    }

    /// Drops each alternative that implies another.
    #[inline(never)]
    fn simplified(&mut self, mut alternatives: Vec<Conjunction>) -> Result<Disjunction> {
        alternatives.sort_unstable();
        alternatives.dedup();
        self.spend(alternatives.iter().map(Vec::len).sum())?;
        let implies = |strong: &Conjunction, weak: &Conjunction| {
            weak.iter().all(|&needed| strong.iter().any(|&given| self.implies(given, needed)))
        };
        let mut kept: Vec<Conjunction> = Vec::new();
        for alternative in alternatives {
            if !kept.iter().any(|other| implies(&alternative, other)) {
                kept.retain(|other| !implies(other, &alternative));
                kept.push(alternative);
            }
        }
        Ok(kept.into())
    }

    /// Counts the comparison of each of so many obligations with each other.
    fn spend(&mut self, obligations: usize) -> Result<()> {
        self.comparisons = self.comparisons.saturating_add(obligations.saturating_mul(obligations));
        if self.comparisons > MOST_COMPARISONS { Err(too_large()) } else { Ok(()) }
    }

    /// The implications that are plain to see. They keep `G F a` to one state, and `G (a => F<=k b)` to about k.
    fn implies(&self, given: Obligation, needed: Obligation) -> bool {
        let (Obligation::Holds(given), Obligation::Holds(needed)) = (given, needed) else { return given == needed };
        let fulfils = |given: Ltl, needed: Ltl| match (self.formulas.node(given), self.formulas.node(needed)) {
            (_, &LtlNode::Until(_, goal, _)) if given == goal => true,
            (&LtlNode::Until(a, b, Some(sooner)), &LtlNode::Until(stay, goal, later)) => {
                (a, b) == (stay, goal) && later.is_none_or(|later| sooner <= later)
            }
            _ => false,
        };
        given == needed || fulfils(given, needed) || fulfils(!needed, !given)
    }
}

fn obliged(conjunction: &[Obligation]) -> impl Iterator<Item = Ltl> {
    conjunction.iter().filter_map(|obligation| match obligation {
        Obligation::Holds(formula) => Some(*formula),
        Obligation::Postponed(_) => None,
    })
}
