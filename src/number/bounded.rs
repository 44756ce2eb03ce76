//! A non-negative number that carries its own error bound.

use std::any::Any;
use std::ops::{Add, Div, Mul};

use super::{Double, Number, Scalar, Wide};

/// Sums side by side pay from this many terms.
const LONG_SUM: usize = 32;
/// Past this many, a compensated sum has far fewer digits than one in wide arithmetic.
const MOST_WIDE_TERMS: usize = 10_000;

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
#[derive(Clone, Copy, Debug)]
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

    pub fn one() -> Self {
        Self::exact(N::one())
    }

    /// 1 where something holds, and else 0.
    pub fn indicator(holds: bool) -> Self {
        if holds { Self::one() } else { Self::zero() }
    }

    /// The sum of exact, non-negative terms.
    #[inline(always)]
    pub fn sum(terms: impl Iterator<Item = N>) -> Self {
        let (value, count) = terms.fold((N::zero(), 0u32), |(sum, count), term| (sum.plus(&term), count + 1));
        Self { value, error: f64::from(count) * N::UNIT }
    }

    /// The same for a row of weights. A long row of floats is summed with compensation, which is also quicker.
    #[inline(always)]
    pub fn sum_of<W: Scalar>(weights: &[W]) -> Self {
        match W::floats(weights) {
            Some(floats)
                if floats.len() >= LONG_SUM
                    && N::UNIT >= Wide::UNIT
                    && (N::NARROW || floats.len() <= MOST_WIDE_TERMS) =>
            {
                Self::long_sum(floats)
            }
            _ => Self::sum(weights.iter().map(W::lift)),
        }
    }

    fn long_sum(floats: &[f64]) -> Self {
        let sum = Double::sum_of(floats);
        let value = if N::NARROW { N::from_f64(sum.high) } else { N::from_wide(Wide::new(sum, 0)) };
        Self { value, error: N::UNIT + (floats.len() as f64 * f64::UNIT).powi(2) }
    }

    /// The sum of many terms. It is compensated, so its error does not grow with their number.
    #[inline]
    pub fn total(mut terms: impl Iterator<Item = Self>) -> Self {
        let Some(first) = terms.next() else { return Self::zero() };
        let Some(second) = terms.next() else { return first };
        let terms = [first, second].into_iter().chain(terms);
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

    /// The same number in another arithmetic. Only fractions may become fractions.
    #[inline]
    pub fn to<M: Number>(&self) -> Bounded<M> {
        if let Some(same) = (self as &dyn Any).downcast_ref::<Bounded<M>>() {
            return same.clone();
        }
        if self.value.is_zero() {
            return Bounded { value: M::zero(), error: self.error };
        }
        let rounding = if N::NARROW { 0.0 } else { M::UNIT + Wide::UNIT };
        Bounded::positive(M::from_wide(self.value.to_wide()), self.error + rounding)
    }
}

impl<N: Number> Add for Bounded<N> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let rounding = if self.value.is_zero() || other.value.is_zero() { 0.0 } else { N::UNIT };
        Self { value: self.value.plus(&other.value), error: self.error.max(other.error) + rounding }
    }
}

impl<N: Number> Mul for Bounded<N> {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::zero();
        }
        Self::positive(self.value.times(&other.value), self.error + other.error + N::UNIT)
    }
}

impl<N: Number> Div for Bounded<N> {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        if self.is_zero() {
            return Self::zero();
        }
        Self::positive(self.value.over(&other.value), self.error + other.error + N::UNIT)
    }
}
