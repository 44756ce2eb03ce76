//! What each row sums to, and so what the numbers are.

use itertools::Itertools;

use super::entries::Run;
use crate::format::numeral::{self, AS_SHORTEST, UNROUNDED};
use crate::matrix::Csr;
use crate::number::Number;
use crate::parallel::simd::{LANES, vectorized};

/// A row that misses by this share is scaled silently.
const SILENT: f64 = 1e-8;
/// A short row in single precision may miss by this share.
const SINGLE: f64 = 1e-6;
/// A row that misses by more than this share is wrong, however short its numbers.
const MOST_ROUNDING: f64 = 0.02;

/// A matrix's rows, with their sums.
pub struct RowSums<'a, W> {
    pub weights: &'a Csr<W>,
    pub runs: &'a [Run],
    sums: Vec<f64>,
}

/// What every row should sum to.
#[derive(Clone, Copy)]
pub enum Total {
    Of(f64),
    /// As in a generator. Where the numbers are known to be rates, a row may do without its diagonal.
    Zero {
        needs_diagonal: bool,
    },
}

impl Total {
    pub fn value(self) -> f64 {
        if let Self::Of(total) = self { total } else { 0.0 }
    }
}

/// Why a row does not sum to what it should.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    SinglePrecision,
    Rounding,
    Unknown,
}

pub struct Miss {
    pub row: usize,
    pub line: usize,
    pub sum: f64,
    pub cause: Cause,
}

impl<'a, W: Number> RowSums<'a, W> {
    pub fn of(weights: &'a Csr<W>, runs: &'a [Run]) -> Self {
        let mut sums = vec![0.0; weights.rows()];
        vectorized!(|_| {
            for (row, sum) in sums.iter_mut().enumerate() {
                // Several sums at once, which do not wait for each other.
                let (full, rest) = weights.values_of(row).as_chunks::<LANES>();
                if !full.is_empty() {
                    let mut lanes = [0.0; LANES];
                    for chunk in full {
                        for lane in 0..LANES {
                            lanes[lane] += chunk[lane].nearest_f64();
                        }
                    }
                    *sum = lanes.iter().sum();
                }
                for value in rest {
                    *sum += value.nearest_f64();
                }
            }
        });
        Self { weights, runs, sums }
    }

    /// The sums of the rows that have something in them.
    pub fn filled(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.sums.iter().copied().enumerate().filter(|&(row, _)| !self.weights.span(row).is_empty())
    }

    pub fn has_loop(&self, row: usize) -> bool {
        self.weights.columns_of(row).binary_search(&(row as u32)).is_ok()
    }

    /// 1 or 100. It goes by most rows, so that one wrong row is reported as such. A row that `may_lack` something need
    /// not come near 100.
    pub fn scale(&self, may_lack: bool) -> Total {
        let least = if may_lack { 2.0 } else { 90.0 };
        let large = self.filled().filter(|(_, sum)| (least..=110.0).contains(sum)).count();
        Total::Of(if 2 * large > self.filled().count() { 100.0 } else { 1.0 })
    }

    /// Whether every row sums to `total`, but for rounding.
    pub fn fit(&self, total: Total, may_lack: bool) -> bool {
        let is_far = |sum: f64| matches!(total, Total::Of(total) if sum > total * (1.0 + 2.0 * MOST_ROUNDING));
        !self.filled().any(|(_, sum)| is_far(sum))
            && self.misses(total, may_lack).iter().all(|miss| miss.cause != Cause::Unknown)
    }

    /// The rows that miss `total` by more than a `SILENT` share, in the order of the file.
    pub fn misses(&self, total: Total, may_lack: bool) -> Vec<Miss> {
        // In a generator, the share is of the diagonal.
        let size = |row: usize| match total {
            Total::Of(total) => Some(total),
            Total::Zero { needs_diagonal } => {
                let diagonal = self.weights.columns_of(row).binary_search(&(row as u32)).ok();
                let diagonal = diagonal.map(|at| -self.weights.values_of(row)[at].nearest_f64());
                diagonal.filter(|outflow| *outflow > 0.0).or(needs_diagonal.then_some(0.0))
            }
        };
        let is_off = |&(row, sum): &(usize, f64)| {
            let excess = sum - total.value();
            size(row).is_some_and(|size| excess.abs() > SILENT * size && (excess > 0.0 || !may_lack))
        };
        let off = self.filled().filter(is_off).map(|(row, _)| row).collect_vec();
        let mut merged = vec![Run::EMPTY; off.len()];
        for run in self.runs.iter().filter(|_| !off.is_empty()) {
            if let Ok(at) = off.binary_search(&(run.row as usize)) {
                merged[at].merge(run);
            }
        }
        let miss = |(row, run): (usize, Run)| {
            let cause = self.cause(row, &run, (self.sums[row] - total.value()).abs(), size(row).unwrap_or(0.0));
            Miss { row, line: run.line as usize, sum: self.sums[row], cause }
        };
        off.into_iter().zip(merged).map(miss).sorted_by_key(|miss| miss.line).collect()
    }

    fn cause(&self, row: usize, run: &Run, miss: f64, size: f64) -> Cause {
        let is_within = |allowed: f64| miss <= allowed * (1.0 + 1e-6);
        if !is_within(MOST_ROUNDING * size) {
            return Cause::Unknown;
        }
        let values = || self.weights.values_of(row).iter().map(W::nearest_f64);
        let is_single = |value: f64| f64::from(value as f32) == value;
        // A sum in single precision loses a little with each term.
        let summing = SINGLE.max(f64::from(run.length) * f64::from(f32::EPSILON) / 2.0) * size;
        if is_within(summing) && values().all(is_single) {
            return Cause::SinglePrecision;
        }
        let places = match run.places {
            AS_SHORTEST => values().map(numeral::shortest_places).max().unwrap_or(UNROUNDED),
            places => places,
        };
        if places == UNROUNDED {
            return Cause::Unknown;
        }
        let last_digit = 10f64.powi(-i32::from(places));
        let was_single = || values().all(|value| is_single(value) || format!("{value:.8e}").parse() == Ok(value));
        if last_digit < 5e-7 * size && (is_within(SINGLE * size) || is_within(summing) && was_single()) {
            Cause::SinglePrecision
        } else if is_within(f64::from(run.length) * last_digit / 2.0) {
            Cause::Rounding
        } else {
            Cause::Unknown
        }
    }
}
