//! The error of elimination without subtraction, from a count of its roundings.
//!
//! If one row's weights and its entry of b each change by a factor within exp(±ε), every x changes by one within
//! exp(±2ε): by the matrix-tree theorem x is a quotient of two sums of non-negative terms, each with one factor from
//! that row. Removing a state in floats is exact for a chain whose rows are so disturbed.
//!
//! Where k pivots are passed on together, by a product of matrices, think of their terms as added exactly, one pivot
//! after another. The product's own rounding then disturbs each row once, by k + 1 roundings, in any order of summing.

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
    pub entries: usize,
    /// For each time that a row was disturbed, the most roundings in any of its entries; all added up.
    pub disturbances: usize,
    /// The most units of error in any pivot's sum.
    pub pivot_sums: usize,
}

impl Tally {
    /// Of pivots that were passed on one by one to `lower` rows in all, after `exits` weights were added up.
    pub fn one_by_one(states: usize, [lower, upper]: [usize; 2], exits: usize, pivot_sums: usize) -> Self {
        // An update is a quotient, a product and a sum, by a pivot with errors of its own.
        Self { states, entries: lower + upper, disturbances: lower * (3 + pivot_sums) + exits, pivot_sums }
    }

    pub fn join(&mut self, other: Self) {
        self.states += other.states;
        self.entries += other.entries;
        self.disturbances += other.disturbances;
        self.pivot_sums = self.pivot_sums.max(other.pivot_sums);
    }

    /// The log error of the factors and one solve, plain or transposed, if nothing underflows.
    pub fn error<N: Number>(self) -> f64 {
        let substitutions = self.entries + (6 + self.pivot_sums) * self.states;
        of_disturbed_rows(self.disturbances, N::UNIT) + substitutions as f64 * N::UNIT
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

    /// Notes the least of some operands, if any should not be zero.
    #[inline(always)]
    pub fn note_least(&mut self, least: Option<f64>) {
        if let Some(least) = least.filter(|&least| least < self.least) {
            self.least = least;
        }
    }

    /// `below` has been made a divisor.
    #[inline(always)]
    pub fn quotient<N: Number>(&mut self, above: &N, below: &N) -> N {
        let quotient = above.divided(below);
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
