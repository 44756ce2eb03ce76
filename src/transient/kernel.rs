//! One step, y = M x, in floats or in double-double, on all cores.

use fearless_simd::prelude::*;

use crate::matrix::Csr;
use crate::matrix::sliced::Sliced;
use crate::number::Number;
use crate::number::double::{two_product, two_sum};
use crate::parallel::simd::{Float, LANES, Lanes, lanes, vectorized};
use crate::parallel::{CHUNK, in_chunk_pairs, in_chunks, in_ranges};

const U_SQUARED: f64 = 1.24e-32;

/// A vector in floats, or in double-double where `low` is not empty.
#[derive(Clone, Default)]
pub struct Iterate {
    pub high: Vec<f64>,
    pub low: Vec<f64>,
}

/// A square matrix with no negative entry, laid out for stepping.
pub struct Kernel {
    /// Chunk by chunk.
    entries: Vec<Sliced<f64>>,
    /// The diagonal, which needs no column numbers.
    stay: Iterate,
    /// What the rounding of `entries` left out. Empty in floats.
    entries_low: Vec<Sliced<f64>>,
    widest: usize,
}

impl Kernel {
    /// In double-double if `low` is given, which must have the pattern of `rows`.
    pub fn new(rows: &Csr<f64>, low: Option<&Csr<f64>>, stay: Iterate) -> Self {
        let widest = 1 + (0..rows.rows()).map(|row| rows.span(row).len()).max().unwrap_or(0);
        let sliced = |matrix: &Csr<f64>| in_ranges(matrix.rows(), |rows| Sliced::of(matrix, rows));
        Self { entries: sliced(rows), stay, entries_low: low.map(sliced).unwrap_or_default(), widest }
    }

    pub fn is_double(&self) -> bool {
        !self.stay.low.is_empty()
    }

    /// The log error that a step adds where no product underflows, one rounding of each entry included.
    pub fn error(&self) -> f64 {
        let terms = self.widest as f64;
        if self.is_double() { 2.0 * (terms + 4.0).powi(2) * U_SQUARED } else { (terms + 1.0) * f64::UNIT }
    }

    /// Sets y = M x. A positive value under `floor` is raised to it, so that none ever underflows to 0.
    pub fn step(&self, x: &Iterate, y: &mut Iterate, floor: f64) {
        if self.is_double() {
            in_chunk_pairs(&mut y.high, &mut y.low, |first, high, low| {
                vectorized!(|_| double_rows(self, x, floor, first, high, low))
            });
        } else {
            in_chunks(&mut y.high, |first, y| vectorized!(|simd| float_rows(simd, self, &x.high, floor, first, y)));
        }
    }
}

#[inline(always)]
fn raised(value: f64, floor: f64) -> f64 {
    if (value > 0.0) & (value < floor) { floor } else { value }
}

#[inline(always)]
fn float_rows<S: Simd>(simd: S, kernel: &Kernel, x: &[f64], floor: f64, first: usize, y: &mut [f64]) {
    for (at, slice) in (0..y.len()).step_by(LANES).zip(kernel.entries[first / CHUNK].slices()) {
        let stays = f64::load(simd, &load(&kernel.stay.high, first + at)) * f64::load(simd, &load(x, first + at));
        let sums = slice.add_product::<S>(x, stays);
        store(y, at, *(sums.simd_gt(0.0) & sums.simd_lt(floor)).select(f64::splat(simd, floor), sums));
    }
}

/// A compensated dot product with exact products, as in the solver's residual.
#[inline(always)]
fn double_rows(kernel: &Kernel, x: &Iterate, floor: f64, first: usize, high: &mut [f64], low: &mut [f64]) {
    let slices = kernel.entries[first / CHUNK].slices().zip(kernel.entries_low[first / CHUNK].slices());
    for (at, (slice, lows)) in (0..high.len()).step_by(LANES).zip(slices) {
        let (row, mut sums) = (first + at, [[0.0; LANES]; 2]);
        let stay = [load(&kernel.stay.high, row), load(&kernel.stay.low, row)];
        add_products(&mut sums, [&stay[0], &stay[1]], [load(&x.high, row), load(&x.low, row)]);
        for (slot, (entries, lows)) in slice.values.iter().zip(lows.values).enumerate() {
            let columns = slice.columns(slot);
            let onward = [lanes(|k| x.high[columns[k] as usize]), lanes(|k| x.low[columns[k] as usize])];
            add_products(&mut sums, [entries, lows], onward);
        }
        let sums = lanes(|k| two_sum(sums[0][k], sums[1][k]));
        store(high, at, lanes(|k| raised(sums[k].high, floor)));
        store(low, at, lanes(|k| sums[k].low));
    }
}

#[inline(always)]
fn add_products([sum, lost]: &mut [Lanes<f64>; 2], entries: [&Lanes<f64>; 2], x: [Lanes<f64>; 2]) {
    for k in 0..LANES {
        let product = two_product(entries[0][k], x[0][k]);
        let next = two_sum(sum[k], product.high);
        sum[k] = next.high;
        lost[k] += next.low + entries[0][k].mul_add(x[1][k], entries[1][k].mul_add(x[0][k], product.low));
    }
}

/// The slice of `values` that starts at `first`, padded with zeros.
#[inline(always)]
fn load(values: &[f64], first: usize) -> Lanes<f64> {
    match values[first..].first_chunk() {
        Some(whole) => *whole,
        None => padded(&values[first..]),
    }
}

#[cold]
fn padded(values: &[f64]) -> Lanes<f64> {
    std::array::from_fn(|lane| values.get(lane).copied().unwrap_or_default())
}

/// Stores as much of a slice as there is room for.
#[inline(always)]
fn store(values: &mut [f64], first: usize, lanes: Lanes<f64>) {
    match values[first..].first_chunk_mut() {
        Some(whole) => *whole = lanes,
        None => values[first..].iter_mut().zip(lanes).for_each(|(slot, value)| *slot = value),
    }
}
