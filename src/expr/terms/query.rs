//! The parts of a property that only the chain can answer.

use super::known::Known;
use super::path::Ltl;
use super::store::{Term, Terms};
use crate::expr::syntax::{Arithmetic, Reduction, Relation, Symbol, Type};
use crate::number::{Fraction, Number};

/// A time or a number of steps. It is finite and not negative, so its bits order it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TimeBound(u64);

impl TimeBound {
    pub fn new(time: f64) -> Self {
        Self(time.abs().to_bits())
    }

    pub fn time(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// The probability of `stay U goal`, or of its failing. `F`, `G`, `W` and `R` over conditions on states come down to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Until {
    pub stay: Term,
    pub goal: Term,
    /// When the goal begins to count; None for at once. With rates, 0 means just after the start.
    pub delay: Option<TimeBound>,
    /// For how long it counts.
    pub length: Option<TimeBound>,
    pub is_negated: bool,
    /// Whether any positive probability may be given as 1.
    pub is_qualitative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Horizon {
    Reaching(Term),
    /// Until a co-safe formula is settled as true.
    Satisfying(Ltl),
    /// Until `goal`, on the paths that reach `condition` at some time.
    Given {
        goal: Term,
        condition: Term,
    },
    Within(TimeBound),
    Forever,
    At(TimeBound),
    LongRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PropertyQuery {
    /// A label or a state's name that the chain has.
    Label(Symbol),
    Next(Term),
    Until(Until),
    /// The probability of any other path formula. If it `is_qualitative`, any positive probability may be given as 1.
    Path {
        formula: Ltl,
        is_qualitative: bool,
    },
    /// Whether some path satisfies the formula, however unlikely.
    Exists(Ltl),
    /// The quotient of two probabilities, of which the second must not be 0.
    Conditional {
        joint: Term,
        condition: Term,
    },
    Share(Term),
    /// A reward structure by its index, or else the time.
    Reward(Option<usize>, Horizon),
    Filter {
        reduction: Reduction,
        of: Term,
        states: Term,
    },
}

impl PropertyQuery {
    fn time(&mut self) -> Option<&mut TimeBound> {
        match self {
            Self::Until(Until { delay: Some(time), .. } | Until { length: Some(time), .. })
            | Self::Reward(_, Horizon::Within(time) | Horizon::At(time)) => Some(time),
            _ => None,
        }
    }

    /// Itself with its time bound set to 0, and that bound. One run answers all that differ only there.
    pub fn split_time(mut self) -> (Self, Option<TimeBound>) {
        let time = self.time().map(std::mem::take);
        (self, time)
    }

    pub fn with_qualitative(mut self, wanted: bool) -> Self {
        if let Self::Until(Until { is_qualitative, .. }) | Self::Path { is_qualitative, .. } = &mut self {
            *is_qualitative = wanted;
        }
        self
    }

    pub fn with_time(mut self, time: TimeBound) -> Self {
        self.time().into_iter().for_each(|own| *own = time);
        self
    }
}

impl Terms {
    /// The terms that a query needs the values of.
    pub fn operands(&self, query: PropertyQuery) -> Vec<Term> {
        match query {
            PropertyQuery::Next(only)
            | PropertyQuery::Share(only)
            | PropertyQuery::Reward(_, Horizon::Reaching(only)) => vec![only],
            PropertyQuery::Until(Until { stay, goal, .. }) => vec![stay, goal],
            PropertyQuery::Path { formula, .. }
            | PropertyQuery::Exists(formula)
            | PropertyQuery::Reward(_, Horizon::Satisfying(formula)) => self.paths.conditions(formula),
            PropertyQuery::Conditional { joint, condition } => vec![joint, condition],
            PropertyQuery::Reward(_, Horizon::Given { goal, condition }) => vec![goal, condition],
            PropertyQuery::Filter { of, states, .. } => vec![of, states],
            PropertyQuery::Label(_) | PropertyQuery::Reward(..) => Vec::new(),
        }
    }

    /// Whether a term's value is a probability, or one that a filter picks or averages.
    pub fn is_probability(&self, term: Term) -> bool {
        self.as_query(term).is_some_and(|(query, _)| match query {
            PropertyQuery::Label(_) | PropertyQuery::Exists(_) | PropertyQuery::Reward(..) => false,
            PropertyQuery::Filter { reduction, of, .. } => reduction != Reduction::Sum && self.is_probability(of),
            _ => true,
        })
    }

    /// One minus a term that is a probability, as a probability of its own.
    pub fn complement(&mut self, term: Term) -> Option<Term> {
        let (query, place) = self.as_query(term)?;
        let complement = match query {
            PropertyQuery::Next(goal) => PropertyQuery::Next(self.not(goal)),
            PropertyQuery::Share(states) => PropertyQuery::Share(self.not(states)),
            PropertyQuery::Until(until) => PropertyQuery::Until(Until { is_negated: !until.is_negated, ..until }),
            PropertyQuery::Path { formula, is_qualitative } => {
                PropertyQuery::Path { formula: !formula, is_qualitative }
            }
            _ => return None,
        };
        Some(self.query(complement, place, Type::Double))
    }

    /// The same comparison, in the form that is easiest to prove: a probability near 1 is judged by its complement, which
    /// keeps its digits, and a comparison with 0 needs only the graph.
    pub fn sharpened(&mut self, mut relation: Relation, mut left: Term, mut right: Term) -> (Relation, Term, Term) {
        if self.facts(left).has_query
            && self.value(right).is_some_and(|bound| bound.interval().value > 0.9)
            && let Some(complement) = self.complement(left)
        {
            let one = self.constant(Fraction::one().into());
            (relation, left, right) =
                (relation.mirrored(), complement, self.run(one, vec![(Arithmetic::Minus, right)]));
        }
        if let Some((query, place)) = self.as_query(left)
            && self.value(right).and_then(Known::fraction).is_some_and(|bound| bound.is_zero())
        {
            left = self.query(query.with_qualitative(true), place, Type::Double);
        }
        (relation, left, right)
    }
}
