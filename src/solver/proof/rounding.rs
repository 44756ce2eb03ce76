//! The error of elimination without subtraction, from a count of its roundings.
//!
//! If one row's weights and its entry of b each change by a factor within exp(±ε), every x changes by one within
//! exp(±2ε): by the matrix-tree theorem x is a quotient of two sums of non-negative terms, each with one factor from
//! that row. Removing a state in floats is exact for a chain whose rows are so disturbed, once for each entry of L.

use crate::number::Number;

/// The log error in x when each of `rows` rows is off by `error`.
pub fn of_disturbed_rows(rows: usize, error: f64) -> f64 {
    2.0 * rows as f64 * error
}

/// What a factorisation did.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub states: usize,
    /// The entries of L and U.
    pub lower: usize,
    pub upper: usize,
    /// The transitions that leave the part.
    pub exits: usize,
    /// The most units of error in any pivot's sum.
    pub pivot_sums: usize,
}

impl Tally {
    /// The log error of the factors and one solve, plain or transposed, if nothing underflows.
    pub fn error<N: Number>(self) -> f64 {
        let Self { states, lower, upper, exits, pivot_sums } = self;
        // An update is a quotient, a product and a sum, by a pivot with errors of its own.
        let updates = of_disturbed_rows(lower, (3 + pivot_sums) as f64);
        (updates + (lower + upper + 2 * exits + (6 + pivot_sums) * states) as f64) * N::UNIT
    }
}

/// Watches for underflow, which would void the count.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    /// The smallest operand seen that should not be zero.
    least: f64,
}

impl Default for Watch {
    fn default() -> Self {
        Self { least: 1.0 }
    }
}

impl Watch {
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

    pub fn join(&mut self, other: Self) {
        self.least = self.least.min(other.least);
    }

    /// `error`, if no product in a solve that this watched, or in its factors, can have underflowed. Else infinity.
    pub fn vouch(&self, factors: &Self, error: f64) -> f64 {
        if self.least.min(factors.least) * factors.least >= 1e-300 { error } else { f64::INFINITY }
    }
}
