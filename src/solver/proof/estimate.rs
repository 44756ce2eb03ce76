//! The vector x̃ that a proof is about.

use itertools::izip;

use crate::number::Double;
use crate::parallel::simd::vectorized;
use crate::parallel::{in_chunk_pairs, in_chunks};

/// x̃ = `high` + `low`, in double-double. An empty vector stands for zeros, so `low` takes no room until it is needed.
#[derive(Default)]
pub struct Estimate {
    high: Vec<f64>,
    low: Vec<f64>,
}

impl Estimate {
    pub fn new(high: Vec<f64>) -> Self {
        Self { high, low: Vec::new() }
    }

    /// The nearest `f64` to each entry.
    pub fn high(&self) -> &[f64] {
        &self.high
    }

    pub fn into_high(self) -> Vec<f64> {
        self.high
    }

    /// Past the last row it is 0.
    #[inline(always)]
    pub fn high_at(&self, row: usize) -> f64 {
        self.high.get(row).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> Double {
        Double { high: self.high_at(row), low: self.low.get(row).copied().unwrap_or_default() }
    }

    /// Sets `out` to the entries of some rows.
    pub fn gather(&self, rows: impl Iterator<Item = usize>, out: &mut Vec<Double>) {
        out.clear();
        out.extend(rows.map(|row| self.at(row)));
    }

    /// Adds `unit` × `change`. The sums are rounded to `f64`, unless this call or an earlier one `needs_low`.
    pub fn add(&mut self, unit: f64, change: &[f64], needs_low: bool) {
        self.high.resize(change.len(), 0.0);
        if !needs_low && self.low.is_empty() {
            in_chunks(&mut self.high, |first, x| izip!(x, &change[first..]).for_each(|(x, by)| *x += unit * by));
            return;
        }
        self.low.resize(change.len(), 0.0);
        in_chunk_pairs(&mut self.high, &mut self.low, |first, high, low| {
            vectorized!(|_| for (high, low, by) in izip!(high, low, &change[first..]) {
                Double { high: *high, low: *low } = Double { high: *high, low: *low } + unit * by;
            })
        });
    }
}

#[cfg(test)]
impl FromIterator<Double> for Estimate {
    fn from_iter<I: IntoIterator<Item = Double>>(values: I) -> Self {
        let (high, low) = values.into_iter().map(|value| (value.high, value.low)).unzip();
        Self { high, low }
    }
}
