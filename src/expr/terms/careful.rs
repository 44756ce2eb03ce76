//! Evaluation in fractions and intervals. What it cannot know, it says that it does not.

use rustc_hash::FxHashMap;

use super::known::{EvaluationError, Known};
use super::store::{Node, Term, Terms};

#[derive(Clone, Copy)]
pub enum Leaf {
    Variable(u32),
    Query(u32),
}

type Leaves<'a> = &'a dyn Fn(Leaf) -> Known;
type Evaluated = Result<Known, EvaluationError>;

pub struct Careful<'a> {
    terms: &'a Terms,
    /// Whether irrational numbers that intervals cannot tell apart are compared as floats.
    shared: FxHashMap<u32, Evaluated>,
}

impl<'a> Careful<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        Self { terms, shared: FxHashMap::default() }
    }

    pub fn value(&mut self, term: Term, leaves: Leaves<'_>) -> Evaluated {
        self.shared.clear();
        self.of(term, leaves)
    }

    fn of(&mut self, term: Term, leaves: Leaves<'_>) -> Evaluated {
        match self.terms.node(term) {
            Node::Constant(value) => Ok(value.clone()),
            Node::Variable(index) => Ok(leaves(Leaf::Variable(*index))),
            Node::Query(index) => Ok(leaves(Leaf::Query(*index))),
            Node::Open(_) => Err(EvaluationError::Undecided),
            Node::Not(inner) => self
                .of(*inner, leaves)
                .map(|value| if let Known::Bool(holds) = value { Known::Bool(!holds) } else { value }),
            Node::All(terms) => self.until(false, terms, leaves),
            Node::Any(terms) => self.until(true, terms, leaves),
            Node::Compare(relation, left, right) => {
                Ok(self.of(*left, leaves)?.compare(*relation, &self.of(*right, leaves)?))
            }
            Node::Run(first, rest) => rest.iter().try_fold(self.of(*first, leaves)?, |so_far, (operation, next)| {
                so_far.apply(*operation, &self.of(*next, leaves)?, self.terms.most_words)
            }),
            Node::Cases(cases, last) => self.cases(cases, *last, leaves),
            Node::Round(rounding, inner) => self.of(*inner, leaves)?.round(*rounding),
            Node::Double(inner) => self.of(*inner, leaves).map(Known::into_double),
            Node::Call(function, inner) => function.apply(&self.of(*inner, leaves)?, self.terms),
            Node::Shared(slot, inner) => self.once(*slot, *inner, leaves),
        }
    }

    #[inline(never)]
    fn once(&mut self, slot: u32, term: Term, leaves: Leaves<'_>) -> Evaluated {
        if let Some(outcome) = self.shared.get(&slot) {
            return outcome.clone();
        }
        let outcome = self.of(term, leaves);
        self.shared.insert(slot, outcome.clone());
        outcome
    }

    /// Goes on until a term is `settling`. A failure after a doubt may never be met, so it is only a doubt itself.
    #[inline(never)]
    fn until(&mut self, settling: bool, terms: &[Term], leaves: Leaves<'_>) -> Evaluated {
        let mut outcome = Known::Bool(!settling);
        for &term in terms {
            match self.of(term, leaves) {
                Ok(Known::Bool(holds)) if holds == settling => return Ok(Known::Bool(settling)),
                Ok(Known::Bool(_)) => {}
                Err(failure) if outcome != Known::Undecided => return Err(failure),
                _ => outcome = Known::Undecided,
            }
        }
        Ok(outcome)
    }

    #[inline(never)]
    fn cases(&mut self, cases: &[(Term, Term)], last: Term, leaves: Leaves<'_>) -> Evaluated {
        let mut possible: Option<Known> = None;
        for &(condition, term) in cases.iter().chain(&[(super::TRUE, last)]) {
            let holds = self.of(condition, leaves);
            if holds == Ok(Known::Bool(false)) {
                continue;
            }
            let is_sure = holds != Ok(Known::Undecided);
            let value = holds.and_then(|_| self.of(term, leaves));
            let value = value
                .map_err(|failure| if is_sure && possible.is_none() { failure } else { EvaluationError::Undecided })?;
            possible = Some(possible.map_or_else(|| value.clone(), |earlier| earlier.either(&value)));
            if is_sure {
                break;
            }
        }
        possible.ok_or(EvaluationError::Undecided)
    }
}
