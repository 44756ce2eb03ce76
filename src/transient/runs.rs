//! The runs that one question takes, and the table that they fill.

use super::vectors::Wanted;
use crate::matrix::{Csr, Dense};
use crate::message::{Result, limits};
use crate::number::{Number, Weight, same};

/// A line for each start and time, and a column for each part of each value that is wanted.
///
/// A result of 0 is exact. A subnormal one is positive, and may be off by a further 1e-320.
pub struct Courses<W> {
    pub table: Dense<W>,
    /// The log error of every entry.
    pub error: f64,
}

/// One run for each input, which serves every probe and time. Both are by the places of the live states.
pub struct Runs<'a, N> {
    pub inputs: Csr<N>,
    pub probes: Csr<N>,
    pub layout: &'a Arrangement<'a>,
}

pub struct Arrangement<'a> {
    /// Whether the inputs are the starts, and the probes the values.
    pub is_forward: bool,
    pub starts: usize,
    pub times: &'a [f64],
    pub wanted: &'a [Wanted],
    /// Each value's first column, and then the number of columns.
    pub columns: Vec<usize>,
    pub tolerance: f64,
}

impl<'a, N: Number> Runs<'a, N> {
    pub fn converted<M: Number>(&self) -> Runs<'a, M> {
        let [inputs, probes] =
            [&self.inputs, &self.probes].map(|rows| rows.clone().map(|weight| M::from_wide(weight.to_wide())));
        Runs { inputs, probes, layout: self.layout }
    }
}

impl Arrangement<'_> {
    pub fn last_time(&self) -> f64 {
        self.times.last().copied().unwrap_or(0.0)
    }

    pub fn has_totals(&self) -> bool {
        self.wanted.iter().any(|wanted| *wanted != Wanted::Now)
    }

    pub fn blank<W: Weight>(&self) -> Courses<W> {
        Courses { table: Dense::zeros(self.starts * self.times.len(), self.columns[self.wanted.len()]), error: 0.0 }
    }

    /// What is wanted of one reading, and where in the table the first of it goes.
    #[inline(always)]
    pub fn place(&self, input: usize, probe: usize, time: usize) -> (Wanted, usize) {
        let (start, value) = if self.is_forward { (input, probe) } else { (probe, input) };
        (self.wanted[value], (start * self.times.len() + time) * self.columns[self.wanted.len()] + self.columns[value])
    }
}

impl<W: Weight> Courses<W> {
    /// Enters a number. Rounding it to a float adds one unit to its error, which the caller counts.
    #[inline(always)]
    pub fn set<N: Number>(&mut self, place: usize, number: N) -> Result<()> {
        if W::EXACT {
            self.table.cells[place] = same(number);
        } else if !number.is_zero() {
            let float = number.nearest_f64();
            if float == f64::INFINITY {
                return Err(limits::overflow(number.to_wide().decades()));
            }
            self.table.cells[place] = W::from_f64(float.max(f64::from_bits(1)));
        }
        Ok(())
    }
}
