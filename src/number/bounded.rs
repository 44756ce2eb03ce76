//! A non-negative number that carries its own error bound.

use super::Number;

/// Covers the rounding of the few operations that turn residuals or counts into a bound.
const SLACK: f64 = 1.0 + 1e-7;

/// The log error of a value whose distance from the truth is at most `relative` times either of them.
pub fn log_error(relative: f64) -> f64 {
    if relative < 1.0 { -(-relative).ln_1p() * SLACK } else { f64::INFINITY }
}

/// The largest relative error that a log error allows.
pub fn relative_error(log_error: f64) -> f64 {
    log_error.exp_m1() * SLACK
}

/// A value within a factor e^error of the truth. Zero is therefore exact.
///
/// The error is infinite where the arithmetic's range was left.
#[derive(Clone, Debug)]
pub struct Bounded<N> {
    pub value: N,
    pub error: f64,
}

impl<N: Number> Bounded<N> {
    pub fn exact(value: N) -> Self {
        Self { value, error: 0.0 }
    }

    pub fn zero() -> Self {
        Self::exact(N::zero())
    }

    /// The sum of exact, non-negative terms.
    #[inline(always)]
    pub fn sum(terms: impl Iterator<Item = N>) -> Self {
        let (value, count) = terms.fold((N::zero(), 0u32), |(sum, count), term| (sum.plus(&term), count + 1));
        Self { value, error: f64::from(count) * N::UNIT }
    }

    /// The sum of many terms. It is compensated, so its error does not grow with their number.
    pub fn total(terms: impl Iterator<Item = Self>) -> Self {
        let (values, errors): (Vec<N>, Vec<f64>) = terms.map(|term| (term.value, term.error)).unzip();
        let (value, units) = N::total(values.iter());
        Self::new(value, errors.into_iter().fold(0.0, f64::max) + units as f64 * N::UNIT)
    }

    /// A result whose zero is a true one, and not an underflow.
    #[inline(always)]
    pub fn new(value: N, error: f64) -> Self {
        if value.is_zero() { Self { value, error } } else { Self::positive(value, error) }
    }

    /// A result that is known to be positive.
    #[inline(always)]
    pub fn positive(value: N, error: f64) -> Self {
        let error = if value.in_range() { error } else { f64::INFINITY };
        Self { value, error }
    }

    /// Zero, and not by underflow.
    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.value.is_zero() && self.error < f64::INFINITY
    }

    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        Self { value: self.value.plus(&other.value), error: self.error.max(other.error) + N::UNIT }
    }

    #[inline]
    pub fn times(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::zero();
        }
        Self::positive(self.value.times(&other.value), self.error + other.error + N::UNIT)
    }

    #[inline]
    pub fn over(&self, other: &Self) -> Self {
        if self.is_zero() {
            return Self::zero();
        }
        Self::positive(self.value.over(&other.value), self.error + other.error + N::UNIT)
    }
}
