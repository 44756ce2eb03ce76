//! Loops over vectors of whole slices.

use fearless_simd::prelude::*;
use itertools::izip;

use crate::parallel::{CHUNK, fill, summed};
use crate::simd::{Float, LANES, slices, slices_mut, vectorized};
use crate::solver::tuning::TUNING;

/// The vector of `value(0..count)`, padded with zeros.
pub fn padded<F: Float>(count: usize, value: impl Fn(usize) -> f64 + Sync) -> Vec<F> {
    let mut out = zeros(count);
    fill(&mut out[..count], |row| F::of(value(row)));
    out
}

pub fn zeros<F: Float>(count: usize) -> Vec<F> {
    vec![F::default(); count.next_multiple_of(LANES)]
}

fn is_long<F>(vector: &[F]) -> bool {
    vector.len() >= TUNING.threaded_vector
}

/// a · b and a · c. A b of one chunk stands for every chunk.
pub fn dots<F: Float>(a: &[F], b: &[F], c: &[F]) -> [f64; 2] {
    summed(is_long(a), a.chunks(CHUNK), &|first, a| {
        let (b, c) = (if b.len() > CHUNK { &b[first..] } else { b }, &c[first..]);
        vectorized!(|simd| {
            let [mut with_b, mut with_c] = [F::splat(simd, 0.0); 2];
            for (a, b, c) in izip!(slices(a), slices(b), slices(c)) {
                let a = F::load(simd, a);
                (with_b, with_c) = (with_b + a * F::load(simd, b), with_c + a * F::load(simd, c));
            }
            [with_b.reduce_sum().into(), with_c.reduce_sum().into()]
        })
    })
}

/// Few terms are added in `F` before their sum goes into `f64`, since they may cancel.
pub fn sum<F: Float>(values: &[F]) -> f64 {
    vectorized!(|simd| {
        let mut total = 0.0;
        for few in slices(values).chunks(32) {
            let mut sums = F::splat(simd, 0.0);
            for values in few {
                sums += F::load(simd, values);
            }
            total += sums.reduce_sum().into();
        }
        total
    })
}

/// The largest |a × b|.
pub fn largest_product<F: Float>(a: &[F], b: &[F]) -> f64 {
    vectorized!(|simd| {
        let mut most = F::splat(simd, 0.0);
        for (a, b) in izip!(slices(a), slices(b)) {
            most = most.max((F::load(simd, a) * F::load(simd, b)).abs());
        }
        most.reduce_max().into()
    })
}

/// `y = own × y + Σ factor × x`.
pub fn mix<F: Float, const N: usize>(y: &mut [F], own: f64, terms: [(f64, &[F]); N]) {
    summed(is_long(y), y.chunks_mut(CHUNK), &|first, y| {
        vectorized!(|simd| {
            let (y, own) = (slices_mut(y), F::of(own));
            let terms = terms.map(|(factor, x)| (F::of(factor), &slices(&x[first..])[..y.len()]));
            for (at, y) in y.iter_mut().enumerate() {
                let mut sum = F::load(simd, y) * own;
                for (factor, x) in terms {
                    sum = F::load(simd, &x[at]).mul_add(factor, sum);
                }
                *y = *sum;
            }
        });
        []
    });
}

/// `x += length × step` and `r −= length × image`, where r is the step if there is none. Returns the new x · x, r · r
/// and r · `shadow`, whose one chunk stands for every chunk.
pub fn advance<F: Float>(
    [x, r]: [&mut [F]; 2],
    length: f64,
    step: Option<&[F]>,
    image: &[F],
    shadow: &[F],
) -> [f64; 3] {
    summed(is_long(x), x.chunks_mut(CHUNK).zip(r.chunks_mut(CHUNK)), &|first, (x, r)| {
        vectorized!(|simd| {
            let (mut steps, length) = (slices(step.map_or(&[], |step| &step[first..])).iter(), F::splat(simd, length));
            let mut sums = [F::splat(simd, 0.0); 3];
            for (x, r, image, shadow) in izip!(slices_mut(x), slices_mut(r), slices(&image[first..]), slices(shadow)) {
                let new_x = F::load(simd, steps.next().unwrap_or(r)).mul_add(length, F::load(simd, x));
                let new_r = F::load(simd, r) - length * F::load(simd, image);
                sums = [sums[0] + new_x * new_x, sums[1] + new_r * new_r, sums[2] + new_r * F::load(simd, shadow)];
                (*x, *r) = (*new_x, *new_r);
            }
            [sums[0].reduce_sum().into(), sums[1].reduce_sum().into(), sums[2].reduce_sum().into()]
        })
    })
}
