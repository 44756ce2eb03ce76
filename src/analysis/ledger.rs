//! Turns bounded numbers into reported values, and keeps the worst of their bounds.

use crate::message::limits::SMALLEST_VALUE;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Value};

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
        let value = number.value.nearest_f64();
        if number.error.is_nan() {
            self.error = f64::INFINITY;
        }
        self.error = self.error.max(number.error + if N::NARROW { 0.0 } else { f64::UNIT });
        if value == f64::INFINITY && !N::NARROW {
            self.overflow = Some(number.value.to_wide().decades());
        }
        self.underflow |= value < SMALLEST_VALUE && !number.value.is_zero();
        Value::Float(if value < f64::MIN_POSITIVE { 0.0 } else { value })
    }

    /// As [`Ledger::enter`], for a number whose true value is at most 1.
    pub fn enter_chance<N: Number>(&mut self, chance: &Bounded<N>) -> Value {
        match self.enter(chance) {
            Value::Float(value) => Value::Float(value.min(1.0)),
            exact => exact,
        }
    }

    /// (gains − losses, gains + losses). The bound of both is relative to the second.
    pub fn enter_net<N: Number>(&mut self, [gains, losses]: &[Bounded<N>; 2]) -> (Value, Value) {
        (gains.value.minus(&losses.value).into_value(), self.enter(&gains.plus(losses)))
    }

    /// Refuses values that no float can hold.
    pub fn check_range(&self) -> Result<()> {
        let Some(decades) = self.overflow else { return Ok(()) };
        let fault = format!("an answer of about 1e{decades:.0} overflows: the largest float is 1.8e308. ");
        Err(Error::unproven(message![fault, Setting::Exact, " can give it in full"]))
    }

    pub fn warning(&self) -> Option<String> {
        let text = "some values underflow: they are only proven to be below 1e-290, and may be given as 0";
        self.underflow.then(|| text.into())
    }
}
