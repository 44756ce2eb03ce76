//! The matrix that a residual is taken with: a block's own rows, or an exact rewriting of them.

use itertools::izip;

use crate::matrix::Csr;
use crate::number::{Double, power_of_two};
use crate::solver::batch::{Batch, Grain, Room};
use crate::solver::block::Block;

/// What underflow can take from one row's residual.
#[derive(Clone, Copy)]
pub(super) struct Underflow {
    pub loss: f64,
    /// The largest x for which that holds.
    pub most_x: f64,
}

/// Products lose under 5e-324 each. The margin keeps quotients with this figure fast.
const IN_PRODUCTS: Underflow = Underflow { loss: 1e-305, most_x: f64::INFINITY };
/// A rescaled weight may itself be 1e-323 off, in each of up to 1e9 entries.
const IN_WEIGHTS: Underflow = Underflow { loss: 1e-200, most_x: 1e100 };

/// D − W.
#[derive(Clone, Copy)]
pub struct Equations<'a> {
    pub rows: Block<'a>,
    /// D, rounded.
    pub diagonal: &'a [f64],
    /// What that rounding left out, where D is not the sum of each row.
    pub(super) diagonal_low: Option<&'a [f64]>,
    /// The most terms that were added for an entry of such a D.
    pub(super) diagonal_terms: usize,
    pub(super) underflow: Underflow,
}

impl<'a> Equations<'a> {
    /// `diagonal` is the result of [`row_sums`]. Residuals alone do not read it.
    pub fn new(rows: Block<'a>, diagonal: &'a [f64]) -> Self {
        Self { rows, diagonal, diagonal_low: None, diagonal_terms: 0, underflow: IN_PRODUCTS }
    }

    pub fn size(&self) -> usize {
        self.rows.size()
    }

    /// Whether D is the sum of each row, exits included.
    pub fn is_a_chain(&self) -> bool {
        self.diagonal_low.is_none()
    }

    /// The transpose.
    pub fn transposed(&self) -> Rewritten {
        self.rewritten(self.rows.transposed(), &|_| 0, self.underflow)
    }

    /// The equations for xᵢ / 2^`exponents[i]`, with row i divided by 2^[`Equations::row_exponent`].
    pub(super) fn rescaled(&self, exponents: &[i64]) -> Rewritten {
        let mut weights = Csr::with_capacity(self.size(), self.rows.entries());
        for row in 0..self.size() {
            let own = self.row_exponent(row, exponents);
            self.rows
                .inner(row)
                .for_each(|(to, &weight)| weights.push(to as u32, shifted(weight, exponents[to] - own)));
            weights.end_row();
        }
        self.rewritten(weights, &|row| exponents[row] - self.row_exponent(row, exponents), IN_WEIGHTS)
    }

    /// It brings D near 1.
    pub(super) fn row_exponent(&self, row: usize, exponents: &[i64]) -> i64 {
        exponents[row] + (self.diagonal[row].to_bits() >> 52) as i64 - 1023
    }

    fn rewritten(&self, weights: Csr<f64>, shift: &dyn Fn(usize) -> i64, underflow: Underflow) -> Rewritten {
        let mut diagonal_terms = self.diagonal_terms;
        let entry = |row: usize| {
            let sum = self.diagonal_low.map(|low| Double { high: self.diagonal[row], low: low[row] });
            let sum = sum.unwrap_or_else(|| {
                diagonal_terms = diagonal_terms.max(self.rows.weights.span(self.rows.state(row)).len());
                self.rows.diagonal(row)
            });
            (shifted(sum.high, shift(row)), shifted(sum.low, shift(row)))
        };
        let (diagonal, diagonal_low) = (0..self.size()).map(entry).unzip();
        Rewritten { weights, diagonal, diagonal_low, diagonal_terms, underflow }
    }
}

/// D, rounded.
pub fn row_sums(rows: &Block<'_>) -> Vec<f64> {
    let (mut sums, grain) = (vec![0.0; rows.size()], Grain::of(rows));
    let are_long = rows.entries() >= 64 * rows.size();
    grain.in_chunks(&mut sums, |first, sums| {
        if are_long {
            return (first..).zip(sums).for_each(|(row, sum)| *sum = rows.diagonal(row).high);
        }
        let mut room = Room::default();
        for (these, sums) in grain.batches_of(first, sums) {
            let batch = Batch::of(*rows, these.clone(), &mut room);
            for (row, sum, (columns, weights)) in izip!(these.start as u32.., sums, batch.rows(batch.columns)) {
                let onward = izip!(columns, weights).filter(|(to, _)| batch.column(**to) != row);
                *sum = onward.fold(0.0, |sum, (_, weight)| sum + weight);
            }
        }
    });
    sums
}

/// Equations that hold their own rows.
pub struct Rewritten {
    weights: Csr<f64>,
    diagonal: Vec<f64>,
    diagonal_low: Vec<f64>,
    diagonal_terms: usize,
    underflow: Underflow,
}

impl Rewritten {
    pub fn equations(&self) -> Equations<'_> {
        Equations {
            rows: Block::whole(&self.weights),
            diagonal: &self.diagonal,
            diagonal_low: Some(&self.diagonal_low),
            diagonal_terms: self.diagonal_terms,
            underflow: self.underflow,
        }
    }
}

/// `value` × 2^exponent: exact, unless it leaves the range of `f64`.
#[inline(always)]
fn shifted(value: f64, exponent: i64) -> f64 {
    if exponent.abs() <= 1000 {
        return value * power_of_two(exponent);
    }
    let exponent = exponent.clamp(-3000, 3000);
    value * power_of_two(exponent / 3) * power_of_two(exponent / 3) * power_of_two(exponent - exponent / 3 * 2)
}
