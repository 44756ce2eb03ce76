//! The functions that a study's formulas add to the language.

use super::known::{EvaluationError, Known};
use super::store::Terms;
use crate::expr::syntax::Relation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Exp,
    Ln,
    /// 1 - e^-r, the probability of an event with the rate r.
    Prob,
    Table(u32),
}

/// The value at the greatest key that is not above the argument.
#[derive(Clone, Debug)]
pub struct StepFunction {
    /// In rising order.
    pub keys: Vec<Known>,
    pub values: Vec<Known>,
}

impl Function {
    pub(super) fn apply(self, argument: &Known, terms: &Terms, guesses: bool) -> Result<Known, EvaluationError> {
        let near = argument.interval();
        Ok(Known::Near(match self {
            Self::Exp => near.through(|x, _| x.exp()),
            Self::Ln => near.ln(),
            Self::Prob => near.through(|rate, _| -(-rate).exp_m1()),
            Self::Table(_) if near.is_undefined() => return Err(EvaluationError::NotFinite),
            Self::Table(index) => return terms.tables[index as usize].at(argument, guesses),
        }))
    }
}

impl StepFunction {
    fn at(&self, argument: &Known, guesses: bool) -> Result<Known, EvaluationError> {
        let is_reached = |key: &Known| key.compare(Relation::AtMost, argument, guesses);
        let reached = self.keys.partition_point(|key| is_reached(key) == Known::Bool(true));
        if self.keys.get(reached).is_some_and(|next| is_reached(next) == Known::Undecided) {
            return Err(EvaluationError::Undecided);
        }
        Ok(self.values[reached.checked_sub(1).ok_or(EvaluationError::BelowTable)?].clone())
    }
}
