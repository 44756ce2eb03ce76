//! The functions that a study's formulas add to the language.

use super::known::{EvaluationError, Known};
use super::roughly::{self, Rough, TINY, UNDEFINED};
use super::store::Terms;
use crate::expr::syntax::Relation;
use crate::number::{Fraction, Number};

/// The share that the platform's `exp`, `ln` and `expm1` may be off by: four times what they are good to.
const LIBRARY_ERROR: f64 = 8.0 * f64::UNIT;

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
    keys: Vec<Known>,
    values: Vec<Known>,
    rough: Vec<(Rough, Rough)>,
}

impl Function {
    /// The error is not finite where only [`Function::apply`] can tell.
    #[inline]
    pub fn roughly(self, (x, error): Rough, terms: &Terms) -> Rough {
        // Twice the first-order bound holds while the argument is this good.
        let is_tame = error <= 1e-3 * if self == Self::Ln { x } else { 1.0 };
        let (value, slope) = match self {
            Self::Table(index) => return terms.tables[index as usize].roughly((x, error)).unwrap_or(UNDEFINED),
            Self::Exp => {
                let value = x.exp();
                (value, value)
            }
            Self::Ln => (x.ln(), 1.0 / x),
            Self::Prob => {
                let value = -(-x).exp_m1();
                (value, 1.0 - value + LIBRARY_ERROR)
            }
        };
        let underflow = if self == Self::Exp && x < -700.0 { TINY } else { 0.0 };
        (value, if is_tame { 2.0 * slope * error + LIBRARY_ERROR * value.abs() + underflow } else { f64::INFINITY })
    }

    pub(super) fn apply(self, argument: &Known, terms: &Terms) -> Result<Known, EvaluationError> {
        let near = argument.interval();
        Ok(Known::Near(match self {
            Self::Exp => near.through(|x, _| x.exp()),
            Self::Ln => near.ln(),
            Self::Prob => near.through(|rate, _| -(-rate).exp_m1()),
            Self::Table(_) if near.is_undefined() => return Err(EvaluationError::NotFinite),
            Self::Table(index) => return terms.tables[index as usize].at(argument),
        }))
    }
}

impl StepFunction {
    /// From at least one key, in rising order, each with its value.
    pub fn new(steps: impl Iterator<Item = (Fraction, Fraction)>) -> Self {
        let (keys, values): (Vec<Known>, Vec<Known>) = steps.map(|(key, value)| (key.into(), value.into())).unzip();
        let rough = keys.iter().zip(&values).map(|(key, value)| (key.rough(), value.rough())).collect();
        Self { keys, values, rough }
    }

    pub fn least_key(&self) -> f64 {
        self.rough[0].0.0
    }

    fn roughly(&self, argument: Rough) -> Option<Rough> {
        let at = self.rough.partition_point(|(key, _)| key.0 <= argument.0).checked_sub(1)?;
        let is_reached = |(key, _): &(Rough, Rough)| roughly::compare(*key, Relation::AtMost, argument);
        let is_settled = is_reached(&self.rough[at])? && !self.rough.get(at + 1).map_or(Some(false), is_reached)?;
        is_settled.then(|| self.rough[at].1)
    }

    fn at(&self, argument: &Known) -> Result<Known, EvaluationError> {
        let is_reached = |key: &Known| key.compare(Relation::AtMost, argument);
        let reached = self.keys.partition_point(|key| is_reached(key) == Known::Bool(true));
        if self.keys.get(reached).is_some_and(|next| is_reached(next) == Known::Undecided) {
            return Err(EvaluationError::Undecided);
        }
        Ok(self.values[reached.checked_sub(1).ok_or(EvaluationError::BelowTable)?].clone())
    }
}
