//! Turns bounded numbers into reported values, and keeps the worst of their bounds.

use super::array::Entries;
use crate::message::limits::{self, SMALLEST_VALUE};
use crate::message::{Result, Warning, WarningKind};
use crate::number::{Bounded, Number, Numbers, Proven, Value};
use crate::parallel::larger;

/// The greatest float under 1.
const ALMOST_ONE: f64 = 1.0 - f64::EPSILON / 2.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Ledger {
    /// The largest log error; infinite if the arithmetic's range was left.
    pub error: f64,
    /// Whether a value was too small to be proven.
    pub underflow: bool,
    /// log10 of a value that no `f64` can hold.
    pub overflow: Option<f64>,
}

impl Ledger {
    pub fn enter<N: Number>(&mut self, number: &Bounded<N>) -> Value {
        if N::EXACT {
            return number.value.clone().into_value();
        }
        self.error = larger(self.error, number.error + if N::NARROW { 0.0 } else { f64::UNIT });
        Value::Float(self.float_of(&number.value))
    }

    #[inline]
    fn float_of<N: Number>(&mut self, number: &N) -> f64 {
        let value = number.nearest_f64();
        if !N::NARROW && value == f64::INFINITY {
            self.overflow = Some(number.to_wide().decades());
        }
        self.underflow |= (value < SMALLEST_VALUE) & !number.is_zero();
        if value < f64::MIN_POSITIVE { 0.0 } else { value }
    }

    /// As [`Ledger::enter`], for a number whose true value is at most 1.
    pub fn enter_probability<N: Number>(&mut self, probability: &Bounded<N>) -> Value {
        match self.enter(probability) {
            Value::Float(value) => Value::Float(value.min(1.0)),
            exact => exact,
        }
    }

    pub fn enter_all(&mut self, Proven { numbers, error, .. }: Proven) -> Entries {
        let (floats, rounding) = match numbers {
            Numbers::Exact(numbers) => return Entries::Exact(numbers.into_iter().map(Number::into_value).collect()),
            Numbers::Floats(numbers) => (numbers.into_iter().map(|number| self.float_of(&number)).collect(), 0.0),
            Numbers::Wide(numbers) => (numbers.iter().map(|number| self.float_of(number)).collect(), f64::UNIT),
        };
        self.error = larger(self.error, error + rounding);
        Entries::Floats(floats)
    }

    /// For lines of probabilities that sum to at most 1. `is_whole` says whether a line sums to 1, if that is known.
    /// Where it is, a value is given as 1 only if it is 1.
    pub fn enter_probabilities(&mut self, proven: Proven, is_whole: &dyn Fn(usize) -> Option<bool>) -> Entries {
        let width = proven.width.max(1);
        let is_alone = |line: usize| (0..proven.width).filter(|&column| !proven.is_zero(line, column)).nth(1).is_none();
        let certain = Vec::from_iter(
            (0..proven.len() / width).map(|line| is_whole(line).map(|is_whole| is_whole && is_alone(line))),
        );
        let mut cells = self.enter_all(proven);
        let Entries::Floats(floats) = &mut cells else { return cells };
        for (line, is_certain) in floats.chunks_mut(width).zip(certain) {
            for value in line.iter_mut().filter(|value| **value > 0.5) {
                match is_certain {
                    Some(true) => *value = 1.0,
                    Some(false) if *value >= 1.0 => (*value, self.error) = (ALMOST_ONE, self.error.max(f64::UNIT)),
                    _ => *value = value.min(1.0),
                }
            }
        }
        cells
    }

    /// (gains − losses, gains + losses). The bound of both is relative to the second.
    pub fn enter_net<N: Number>(&mut self, gains: Bounded<N>, losses: Bounded<N>) -> (Value, f64) {
        (gains.value.minus(&losses.value).into_value(), self.enter(&(gains + losses)).to_f64())
    }

    /// Refuses values that no float can hold.
    pub fn check_range(&self) -> Result<()> {
        self.overflow.map_or(Ok(()), |decades| Err(limits::overflow(decades)))
    }

    pub fn warning(&self) -> Option<Warning> {
        let text = "some values underflow: they are only proven to be below 1e-290, and may be given as 0";
        self.underflow.then(|| Warning::new(WarningKind::Underflow, text))
    }
}
