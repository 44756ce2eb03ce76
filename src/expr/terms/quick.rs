//! Evaluation on a packed state, in machine numbers. A double carries a bound on its rounding, so that a comparison, a
//! rounding or a weight that this could spoil is done again in fractions: `x*0.1 = 0.3` holds at 3, as it reads.

use super::careful::{Careful, Leaf};
use super::known::{EvaluationError, Known};
use super::layout::StateLayout;
use super::roughly::{self, Rough, TINY, UNDEFINED, apply};
use super::store::{Node, Term, Terms};
use crate::expr::syntax::{Relation, Rounding, Type};
use crate::number::{Number, Weight};

/// A weight or a reward that may be off by a larger share than this is worked out in fractions.
pub const ACCURACY: f64 = 1e-13;
/// The same for a value whose error is passed on with it. A high power is about this good, and no better in intervals.
const ROUGHEST: f64 = 1e-11;

pub struct Evaluator<'a> {
    terms: &'a Terms,
    layout: &'a StateLayout,
    /// The first failure since the last value was handed out. Evaluation goes on after one, with any value.
    failure: Option<EvaluationError>,
    /// The values of shared terms, each with the visit that it is from, and the state of the present visit.
    shared: Vec<(u64, i64, Rough)>,
    visit: (u64, Vec<u64>),
    /// The largest share that any amount was off by.
    pub worst: f64,
}

impl<'a> Evaluator<'a> {
    pub fn new(terms: &'a Terms, layout: &'a StateLayout) -> Self {
        Self { terms, layout, failure: None, shared: Vec::new(), visit: (0, Vec::new()), worst: f64::UNIT }
    }

    /// An integer, or a Boolean as 0 or 1.
    #[inline(always)]
    pub fn whole(&mut self, term: Term, state: &[u64]) -> Result<i64, EvaluationError> {
        let value = self.integer(term, state);
        self.failure.take().map_or(Ok(value), Err)
    }

    #[inline(always)]
    pub fn holds(&mut self, term: Term, state: &[u64]) -> Result<bool, EvaluationError> {
        self.whole(term, state).map(|value| value != 0)
    }

    /// A finite number, from a term that is a double.
    #[inline]
    pub fn amount<W: Weight>(&mut self, term: Term, state: &[u64]) -> Result<W, EvaluationError> {
        if !W::EXACT {
            let (value, error) = self.double(term, state);
            self.failure.take().map_or(Ok(()), Err)?;
            if error <= ACCURACY * value.abs() && value.is_finite() {
                if error > self.worst * value.abs() {
                    self.worst = error / value.abs();
                }
                return Ok(W::from_f64(value));
            }
        }
        let known = self.known(term, state)?;
        self.rounded(&known)
    }

    /// The same from a value.
    pub fn rounded<W: Weight>(&mut self, known: &Known) -> Result<W, EvaluationError> {
        let near = known.interval();
        let amount = match known.fraction() {
            Some(exact) if W::EXACT || exact.is_zero() => return Ok(W::from_fraction(&exact)),
            None if near.is_undefined() || near.is_infinite() || near.value.is_nan() => {
                return Err(EvaluationError::NotFinite);
            }
            None if W::EXACT => return Err(EvaluationError::Irrational),
            None if near.low < -TINY && near.high >= 0.0 => return Err(EvaluationError::Cancels),
            _ => Some(near.value).filter(|value| value.is_normal()).ok_or(EvaluationError::OutsideFloats)?,
        };
        self.worst = self.worst.max(near.relative_error());
        Ok(W::from_f64(amount))
    }

    /// Any term's value with its error, or [`UNDEFINED`].
    pub fn rough(&mut self, term: Term, state: &[u64]) -> Rough {
        if self.terms.kind(term) != Type::Double {
            return self.whole(term, state).map_or(UNDEFINED, |whole| Known::Int(whole).rough());
        }
        let quick = self.double(term, state);
        if self.failure.take().is_none() && quick.1 <= ROUGHEST * quick.0.abs() && quick.0.is_finite() {
            return quick;
        }
        self.known(term, state).map_or(UNDEFINED, |known| known.rough())
    }

    #[inline(never)]
    pub fn known(&self, term: Term, state: &[u64]) -> Result<Known, EvaluationError> {
        Careful::new(self.terms).value(term, &|leaf| match leaf {
            Leaf::Variable(index) => self.layout.known(index, state),
            Leaf::Query(_) => Known::Undecided,
        })
    }

    #[cold]
    fn fail(&mut self, failure: EvaluationError) -> i64 {
        self.failure.get_or_insert(failure);
        0
    }

    #[cold]
    fn carefully(&mut self, term: Term, state: &[u64]) -> i64 {
        self.known(term, state)
            .and_then(|known| known.whole().ok_or(EvaluationError::Undecided))
            .unwrap_or_else(|failure| self.fail(failure))
    }

    /// Most operands are leaves, which need no call.
    #[inline(always)]
    fn integer(&mut self, term: Term, state: &[u64]) -> i64 {
        match self.terms.node(term) {
            Node::Variable(index) => self.layout.fields[*index as usize].get(state),
            Node::Constant(Known::Int(value)) => *value,
            node => self.inner_integer(term, node, state),
        }
    }

    fn inner_integer(&mut self, term: Term, node: &Node, state: &[u64]) -> i64 {
        match node {
            Node::Constant(value) => i64::from(*value == Known::Bool(true)),
            Node::Not(inner) => 1 - self.integer(*inner, state),
            Node::All(terms) => i64::from(terms.iter().all(|&term| self.integer(term, state) != 0)),
            Node::Any(terms) => i64::from(terms.iter().any(|&term| self.integer(term, state) != 0)),
            Node::Compare(relation, left, right) if self.terms.kind(*left) == Type::Double => {
                self.compare(term, *relation, [*left, *right], state)
            }
            Node::Compare(relation, left, right) => {
                i64::from(relation.holds(self.integer(*left, state).cmp(&self.integer(*right, state))))
            }
            Node::Run(first, rest) => rest.iter().fold(self.integer(*first, state), |so_far, &(operation, next)| {
                operation.on_integers(so_far, self.integer(next, state)).unwrap_or_else(|failure| self.fail(failure))
            }),
            Node::Cases(cases, last) => {
                let chosen = self.choose(cases, *last, state);
                self.integer(chosen, state)
            }
            Node::Round(rounding, inner) => self.round(term, *rounding, *inner, state),
            Node::Shared(slot, inner) => self.once(*slot, *inner, state).0,
            _ => self.fail(EvaluationError::Undecided),
        }
    }

    fn choose(&mut self, cases: &[(Term, Term)], last: Term, state: &[u64]) -> Term {
        cases.iter().find(|case| self.integer(case.0, state) != 0).map_or(last, |case| case.1)
    }

    #[inline(never)]
    fn compare(&mut self, term: Term, relation: Relation, sides: [Term; 2], state: &[u64]) -> i64 {
        let (a, b) = (self.double(sides[0], state), self.double(sides[1], state));
        roughly::compare(a, relation, b).map_or_else(|| self.carefully(term, state), i64::from)
    }

    #[inline(never)]
    fn round(&mut self, term: Term, rounding: Rounding, inner: Term, state: &[u64]) -> i64 {
        roughly::round(self.double(inner, state), rounding)
            .map_or_else(|| self.carefully(term, state), |whole| whole as i64)
    }

    #[inline(never)]
    fn once(&mut self, slot: u32, term: Term, state: &[u64]) -> (i64, Rough) {
        if self.visit.1 != state {
            self.visit.0 += 1;
            state.clone_into(&mut self.visit.1);
            self.shared.resize(self.terms.shared.len(), Default::default());
        }
        let (visit, mut integer, mut double) = self.shared[slot as usize];
        if visit != self.visit.0 && self.failure.is_none() {
            match self.terms.kind(term) {
                Type::Double => double = self.double(term, state),
                _ => integer = self.integer(term, state),
            }
            self.shared[slot as usize] = (if self.failure.is_none() { self.visit.0 } else { 0 }, integer, double);
        }
        (integer, double)
    }

    #[inline(always)]
    fn double(&mut self, term: Term, state: &[u64]) -> Rough {
        match self.terms.node(term) {
            Node::Constant(_) => self.terms.facts(term).rough,
            node => self.inner_double(node, state),
        }
    }

    fn inner_double(&mut self, node: &Node, state: &[u64]) -> Rough {
        match node {
            Node::Double(inner) => {
                let value = self.integer(*inner, state) as f64;
                (value, if value.abs() < 9e15 { 0.0 } else { value.abs() * f64::UNIT })
            }
            Node::Run(first, rest) => rest.iter().fold(self.double(*first, state), |so_far, &(operation, next)| {
                apply(so_far, operation, self.double(next, state))
            }),
            Node::Cases(cases, last) => {
                let chosen = self.choose(cases, *last, state);
                self.double(chosen, state)
            }
            Node::Shared(slot, inner) => self.once(*slot, *inner, state).1,
            Node::Call(function, inner) => function.roughly(self.double(*inner, state), self.terms),
            _ => UNDEFINED,
        }
    }
}
