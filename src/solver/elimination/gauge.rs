//! Watches for what can spoil a direct solve: underflow in floats, and growth in fractions.

use crate::error::{Error, Result};
use crate::number::Number;

/// In the units of [`cost`], which are roughly nanoseconds.
const MOST_EFFORT: f64 = 2e10;

#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    /// The smallest operand seen that should not be zero.
    least: f64,
    pub effort: f64,
}

impl Default for Gauge {
    fn default() -> Self {
        Self::after(0.0)
    }
}

impl Gauge {
    /// A gauge for a job that has already taken this effort.
    pub fn after(effort: f64) -> Self {
        Self { least: 1.0, effort }
    }

    #[inline(always)]
    pub fn note<N: Number>(&mut self, value: &N) {
        if N::NARROW && value.nearest_f64() < self.least && !value.is_zero() {
            self.least = value.nearest_f64();
        }
    }

    #[inline(always)]
    pub fn quotient<N: Number>(&mut self, above: &N, below: &N) -> N {
        let quotient = above.over(below);
        if N::NARROW && quotient.nearest_f64() < self.least && !above.is_zero() {
            self.least = quotient.nearest_f64();
        }
        quotient
    }

    /// Whether no product of two operands, seen here or by `other`, can have underflowed.
    pub fn is_clean_with(&self, other: &Self) -> bool {
        self.least.min(other.least) * other.least >= 1e-300
    }

    /// Counts `done` operations on fractions like `sample`, and refuses if those `to_come` would pass the limit.
    #[inline(always)]
    pub fn charge<N: Number>(&mut self, sample: &N, done: usize, to_come: f64) -> Result<()> {
        if N::EXACT {
            let each = cost(sample.words());
            self.effort += done as f64 * each;
            if self.effort + to_come * each > MOST_EFFORT {
                return Err(Error::limit(format!(
                    "the job is past the limit of work for --exact: its fractions have {} digits and are still \
                     growing. Without --exact, the answer comes with a proven bound",
                    19 * (sample.words() + 1)
                )));
            }
        }
        Ok(())
    }
}

/// One multiply-add, which is mostly greatest common divisors.
fn cost(words: usize) -> f64 {
    let words = words as f64;
    120.0 + 250.0 * words + 1.5 * words * words
}
