//! The matrix A = D − L − U of one part, laid out for sweeps.

use super::part::Part;
use super::vectors::fill;
use crate::number::{Double, Scalar};
use crate::sparse::Csr;

pub struct Matrix {
    /// The weights to earlier states.
    pub lower: Csr<f64>,
    /// The weights to later states.
    pub upper: Csr<f64>,
    /// D, rounded.
    pub diagonal: Vec<f64>,
    /// What that rounding left out.
    pub diagonal_low: Vec<f64>,
    /// Each state's weight out of the part.
    pub leak: Vec<f64>,
    /// The most terms in any entry of D.
    pub widest: usize,
}

impl Matrix {
    pub fn new<W: Scalar>(part: &Part<'_, W>) -> Self {
        let mut matrix = Self::with_capacity(part.size(), part.transitions());
        for index in 0..part.size() {
            matrix.push_row(part.row(index).map(|(to, weight)| (to, weight.nearest_f64())));
        }
        matrix
    }

    pub fn with_capacity(rows: usize, entries: usize) -> Self {
        let (lower, upper) = (Csr::with_capacity(rows, entries), Csr::with_capacity(rows, entries));
        let column = || Vec::with_capacity(rows);
        Self { lower, upper, diagonal: column(), diagonal_low: column(), leak: column(), widest: 0 }
    }

    /// Adds the next state's weights to other states; `None` is outside.
    #[inline(always)]
    pub fn push_row(&mut self, row: impl Iterator<Item = (Option<usize>, f64)>) {
        let index = self.size();
        let (mut total, mut leak, mut terms) = (Double::default(), 0.0, 0);
        for (to, weight) in row {
            (total, terms) = (total + weight, terms + 1);
            match to {
                Some(to) if to < index => self.lower.push(to as u32, weight),
                Some(to) => self.upper.push(to as u32, weight),
                None => leak += weight,
            }
        }
        self.lower.end_row();
        self.upper.end_row();
        self.diagonal.push(total.high);
        self.diagonal_low.push(total.low);
        self.leak.push(leak);
        self.widest = self.widest.max(terms);
    }

    /// Aᵀ. It has the same D, and no leak of its own.
    pub fn transposed(&self) -> Self {
        Self {
            lower: self.upper.transposed(0.0),
            upper: self.lower.transposed(0.0),
            diagonal: self.diagonal.clone(),
            diagonal_low: self.diagonal_low.clone(),
            leak: Vec::new(),
            widest: self.widest,
        }
    }

    pub fn size(&self) -> usize {
        self.diagonal.len()
    }

    /// The entries that one product touches.
    pub fn entries(&self) -> usize {
        self.lower.entries() + self.upper.entries() + self.size()
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> impl Iterator<Item = (usize, &f64)> {
        self.lower.row(index).chain(self.upper.row(index))
    }

    /// Row `index` of (L + U) x.
    #[inline(always)]
    pub fn inflow(&self, index: usize, x: &[f64]) -> f64 {
        self.upper.dot(index, x) + self.lower.dot(index, x)
    }

    /// `out = b − A x`, in plain `f64`: good for steering, not for a proof.
    pub fn rough_residual(&self, b: &[f64], x: &[f64], out: &mut [f64]) {
        fill(out, |i| b[i] + self.inflow(i, x) - self.diagonal[i] * x[i]);
    }

    /// Marks every state that can be reached from a marked one.
    pub fn spread(&self, marked: &mut [bool]) {
        let mut pending: Vec<usize> = (0..self.size()).filter(|&index| marked[index]).collect();
        while let Some(index) = pending.pop() {
            pending.extend(self.row(index).map(|(to, _)| to).filter(|&to| !std::mem::replace(&mut marked[to], true)));
        }
    }
}
