//! The rows of b − A x̃, each with a bound on the rounding in it.
//!
//! A chain's row is b + Σ w (x̃ⱼ − x̃ᵢ), with x̃ = 0 outside. That needs no D, and where neighbours have like values its
//! terms are small, so that plain floats will do. A rewritten row is b − D x̃ᵢ + Σ w x̃ⱼ.

use std::ops::Range;

use fearless_simd::f64x2;
use fearless_simd::prelude::*;
use itertools::izip;

use super::equations::{Equations, Underflow};
use super::estimate::Estimate;
use crate::number::double::{two_product, two_sum};
use crate::number::{Double, Number};
use crate::parallel::simd::vectorized;
use crate::solver::batch::{Batch, Room};

const U: f64 = f64::UNIT;
/// A row with this many entries is summed in four lanes. No term then meets more roundings than in one.
const LONG_ROW: usize = 32;

/// The residuals of a batch of rows. Each true one is within its noise, and one rounding, of its value.
#[derive(Default)]
pub struct Residuals {
    pub values: Vec<f64>,
    pub noises: Vec<f64>,
    room: Room,
    /// x̃ at the end of each of their transitions. Fetched in one short loop, many loads are under way at once.
    ends: Vec<Double>,
    own: Vec<Double>,
}

impl Residuals {
    /// In double-double, unless plain floats keep each row's noise under its `quiet`.
    pub fn compute(
        &mut self,
        equations: &Equations<'_>,
        rows: Range<usize>,
        b: &[Double],
        x: &Estimate,
        quiet: &[f64],
    ) {
        let Underflow { loss, most_x } = equations.underflow;
        self.values.clear();
        self.values.extend(b.iter().map(|b| b.high));
        self.noises.clear();
        self.noises.resize(rows.len(), loss);
        if x.high().is_empty() {
            return;
        }
        let batch = Batch::of(equations.rows, rows.clone(), &mut self.room);
        x.gather(batch.columns.iter().map(|&to| batch.column(to) as usize), &mut self.ends);
        x.gather(rows.clone(), &mut self.own);
        let (values, noises, own) = (&mut self.values[..rows.len()], &mut self.noises[..], &self.own);
        vectorized!(|simd| {
            let mut done = 0;
            for (entries, &b, &own, &quiet, value, noise) in
                izip!(batch.rows(&self.ends), b, own, quiet, &mut *values, &mut *noises)
            {
                (*value, *noise) = plain(simd, equations, rows.start + done, b, own, entries);
                if *noise > quiet {
                    break;
                }
                done += 1;
            }
            if done < rows.len() {
                for (row, entries, &b, &own, value, noise) in
                    izip!(rows.clone(), batch.rows(&self.ends), b, own, values, &mut *noises)
                {
                    (*value, *noise) = compensated(equations, row, b, own, entries);
                }
            }
            izip!(noises, own)
                .for_each(|(noise, own)| *noise = if own.high.abs() <= most_x { *noise + loss } else { f64::INFINITY });
        });
    }
}

/// x̃ where a row's transitions lead, and their weights. A loop's step is exactly 0, and a rewritten row has no loop.
type Entries<'a> = (&'a [Double], &'a [f64]);

/// The high and the low parts are summed apart. A step, its product and a sum of k terms are off by (k + 2) u of the
/// terms' size. Where D is used, its rounding, its product and their sum add 3u, and D itself is off by m² u².
#[inline(always)]
fn plain<S: Simd>(
    simd: S,
    equations: &Equations<'_>,
    row: usize,
    b: Double,
    own: Double,
    entries: Entries<'_>,
) -> (f64, f64) {
    let both = |value: Double| f64x2::load_array(simd, [value.high, value.low]);
    let (mut origin, mut sum, mut size) = (both(own), both(b), both(b).abs());
    if !equations.is_a_chain() {
        let outflow = origin * equations.diagonal[row];
        let doubt = 1.0 + (equations.diagonal_terms as f64).powi(2) * U;
        (origin, sum, size) = (both(Double::default()), sum - outflow, size + outflow.abs() * doubt);
    }
    let term = |end: Double, weight: f64| (both(end) - origin) * weight;
    let ((ends, last_ends), (weights, last_weights)) = (entries.0.as_chunks::<4>(), entries.1.as_chunks::<4>());
    // In fours, so that a long row's terms do not wait for each other.
    for (ends, weights) in izip!(ends, weights) {
        let [a, b] = [term(ends[0], weights[0]), term(ends[1], weights[1])];
        let [c, d] = [term(ends[2], weights[2]), term(ends[3], weights[3])];
        (sum, size) = (sum + ((a + b) + (c + d)), size + ((a.abs() + b.abs()) + (c.abs() + d.abs())));
    }
    for (&end, &weight) in izip!(last_ends, last_weights) {
        (sum, size) = (sum + term(end, weight), size + term(end, weight).abs());
    }
    (sum[0] + sum[1], f64::from(entries.0.len() as u32 + 5) * U * (size[0] + size[1]))
}

/// The leading products and sums are exact. What they leave is about u of `size`, and is added up in plain floats.
#[inline(always)]
fn compensated(equations: &Equations<'_>, row: usize, b: Double, own: Double, entries: Entries<'_>) -> (f64, f64) {
    let (mut sum, mut lost, mut size) = (b.high, b.low, b.high.abs());
    let origin = if equations.is_a_chain() { own } else { Double::default() };
    if let Some(low) = equations.diagonal_low {
        let outflow = two_product(-equations.diagonal[row], own.high);
        let next = two_sum(sum, outflow.high);
        lost += next.low + (-equations.diagonal[row]).mul_add(own.low, outflow.low) - low[row] * own.high;
        (sum, size) = (next.high, size + outflow.high.abs());
    }
    let mut done = 0;
    if entries.0.len() >= LONG_ROW {
        let (mut sums, mut losts, mut sizes) = ([0.0; 4], [0.0; 4], [0.0; 4]);
        for (ends, weights) in izip!(entries.0.as_chunks::<4>().0, entries.1.as_chunks::<4>().0) {
            for lane in 0..4 {
                add_step([&mut sums[lane], &mut losts[lane], &mut sizes[lane]], ends[lane], origin, weights[lane]);
            }
            done += 4;
        }
        for lane in 0..4 {
            let next = two_sum(sum, sums[lane]);
            (sum, lost, size) = (next.high, lost + (next.low + losts[lane]), size + sizes[lane]);
        }
    }
    for (&end, &weight) in izip!(&entries.0[done..], &entries.1[done..]) {
        add_step([&mut sum, &mut lost, &mut size], end, origin, weight);
    }
    let roundings = 2.0 * f64::from(entries.0.len() as u32 + 4).powi(2) + (equations.diagonal_terms as f64).powi(2);
    (sum + lost, roundings * U * U * size)
}

#[inline(always)]
fn add_step([sum, lost, size]: [&mut f64; 3], end: Double, origin: Double, weight: f64) {
    let step = two_sum(end.high, -origin.high);
    let product = two_product(weight, step.high);
    let next = two_sum(*sum, product.high);
    *lost += next.low + weight.mul_add(step.low + (end.low - origin.low), product.low);
    // A step of exactly 0 rounds nothing, however heavy a loop is.
    let ends =
        if (end.high == origin.high) & (end.low == origin.low) { 0.0 } else { end.high.abs() + origin.high.abs() };
    (*sum, *size) = (next.high, *size + weight * ends);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;
    use crate::number::Fraction;
    use crate::solver::block::Block;
    use crate::solver::proof::equations::row_sums;

    fn exact(value: Double) -> Fraction {
        Fraction::from_f64(value.high).plus(&Fraction::from_f64(value.low))
    }

    #[test]
    fn a_heavy_loop_adds_no_noise() {
        let noise = |weight: f64| {
            let weights = Csr::grouped(1, 0.0, [(0, 0, weight), (0, 1, 1.0)].into_iter());
            let mut found = Residuals::default();
            found.compute(
                &Equations::new(Block::whole(&weights), &[1.0]),
                0..1,
                &[3.0.into()],
                &Estimate::new(vec![3.0]),
                &[0.0],
            );
            found.noises[0]
        };
        assert!(noise(1e200) == noise(1.0) && noise(1.0) < 1e-28);
    }

    #[test]
    fn the_noise_covers_the_distance_from_the_exact_residual_with_or_without_vector_instructions() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..200 {
            let size = if case < 190 { 12 } else { 75 };
            let mut draw = |spread: i32| (1.0 + random.f64()) * 2f64.powi(random.i32(-spread..=spread));
            let pairs = itertools::iproduct!(0..size, 0..=size).filter(|(from, to)| (from * 5 + to * 3 + case) % 4 < 2);
            let entries = Vec::from_iter(pairs.map(|(from, to)| (from, to as u32, draw(20))));
            let weights = Csr::grouped(size, 0.0, entries.iter().copied());
            // Values that nearly agree, so that the terms cancel, and values that do not.
            let level = Double::from([0.0, 1e6, 1e14, 1e20][case % 4]);
            let x = Estimate::from_iter((0..size).map(|_| level + two_product(draw(4), draw(4))));
            let x = if case % 3 == 0 { Estimate::new(x.into_high()) } else { x };
            let (b, diagonal) = (two_product(draw(9), draw(9)), row_sums(&Block::whole(&weights)));
            let forward = Equations::new(Block::whole(&weights), &diagonal);
            let transpose = forward.transposed();
            for (equations, row) in itertools::iproduct!([forward, transpose.equations()], 0..size) {
                let truth = entries.iter().fold(exact(b), |sum, &(from, to, weight)| {
                    let flow = |at: usize| exact(x.at(at)).times(&exact(weight.into()));
                    let (own, other) = if equations.is_a_chain() { (from, to as usize) } else { (to as usize, from) };
                    let sum = if own == row { sum.plus(&flow(other)) } else { sum };
                    if from == row { sum.minus(&flow(row)) } else { sum }
                });
                // The first is in plain floats, and the others are compensated.
                let found = [(f64::INFINITY, false), (0.0, false), (0.0, true)].map(|(quiet, is_baseline)| {
                    let mut found = Residuals::default();
                    crate::parallel::simd::IS_BASELINE.set(is_baseline);
                    found.compute(&equations, row..row + 1, &[b], &x, &[quiet]);
                    (found.values[0], found.noises[0])
                });
                assert!(found[1] == found[2] && found[0] != found[1]);
                for (value, noise) in found {
                    assert!(exact(value.into()).minus(&truth).to_f64().abs() <= noise + U * value.abs());
                }
            }
        }
    }
}
