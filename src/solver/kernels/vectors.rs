//! Loops over vectors of whole slices.

use fearless_simd::prelude::*;
use itertools::izip;

use crate::parallel::simd::{Float, LANES, slices, slices_mut, vectorized};
use crate::parallel::{CHUNK, fill, largest_magnitude, summed};

/// Loops take threads from the length that sweeps do, so that each half stays in its own cache.
const THREADED: usize = 32_000;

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
    vector.len() >= THREADED
}

/// a · b, a · c and a · a. A b of one chunk stands for every chunk.
pub fn dots<F: Float>(a: &[F], b: &[F], c: &[F]) -> [f64; 3] {
    summed(is_long(a), a.chunks(CHUNK), &|first, a| {
        let (b, c) = (if b.len() > CHUNK { &b[first..] } else { b }, &c[first..]);
        vectorized!(|simd| {
            let mut sums = [F::splat(simd, 0.0); 3];
            for (a, b, c) in izip!(slices(a), slices(b), slices(c)) {
                let a = F::load(simd, a);
                sums = [sums[0] + a * F::load(simd, b), sums[1] + a * F::load(simd, c), sums[2] + a * a];
            }
            [sums[0].reduce_sum().into(), sums[1].reduce_sum().into(), sums[2].reduce_sum().into()]
        })
    })
}

/// Σ `weights` × `one` × each of `others`.
pub fn weighted_dots<F: Float, const N: usize>(weights: &[F], one: &[F], others: [&[F]; N]) -> [f64; N] {
    summed(is_long(weights), weights.chunks(CHUNK), &|first, weights| {
        others.map(|other| {
            vectorized!(|simd| {
                let mut sums = F::splat(simd, 0.0);
                for (weights, one, other) in izip!(slices(weights), slices(&one[first..]), slices(&other[first..])) {
                    sums += F::load(simd, weights) * F::load(simd, one) * F::load(simd, other);
                }
                sums.reduce_sum().into()
            })
        })
    })
}

/// Adds up `work(first row, chunk of a, chunk of b)`. Several loops in it find their chunks in the cache.
pub fn in_one_pass<F: Float>(a: &mut [F], b: &mut [F], work: &PairWork<'_, F>) -> [f64; 2] {
    summed(is_long(a), a.chunks_mut(CHUNK).zip(b.chunks_mut(CHUNK)), &|first, (a, b)| work(first, a, b))
}

type PairWork<'a, F> = dyn Fn(usize, &mut [F], &mut [F]) -> [f64; 2] + Sync + 'a;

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
pub fn largest_product<F: Float>(a: &[F], b: &[f64]) -> f64 {
    vectorized!(|_| largest_magnitude(izip!(a, b).map(|(&a, b)| a.into() * b)))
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

/// `r −= alpha × v`. Returns the new r · r and r · `shadow`, whose one chunk stands for every chunk.
pub fn first_half<F: Float>(is_threaded: bool, r: &mut [F], alpha: f64, v: &[F], shadow: &[F]) -> [f64; 2] {
    summed(is_threaded && is_long(r), r.chunks_mut(CHUNK), &|first, r| {
        vectorized!(|simd| {
            let (alpha, mut sums) = (F::splat(simd, alpha), [F::splat(simd, 0.0); 2]);
            for (r, v, shadow) in izip!(slices_mut(r), slices(&v[first..]), slices(shadow)) {
                let new_r = F::load(simd, r) - alpha * F::load(simd, v);
                (*r, sums) = (*new_r, [sums[0] + new_r * new_r, sums[1] + new_r * F::load(simd, shadow)]);
            }
            [sums[0].reduce_sum().into(), sums[1].reduce_sum().into()]
        })
    })
}

/// In one pass, `x += steps[0] × p + steps[1] × r`, then `r −= omega × t`, then `p = r + beta × (p − omega × v)`.
/// Returns the same as [`first_half`], and x · x.
pub fn second_half<F: Float>(
    is_threaded: bool,
    [x, r, p]: [&mut [F]; 3],
    steps: [f64; 2],
    [omega, beta]: [f64; 2],
    [v, t, shadow]: [&[F]; 3],
) -> [f64; 3] {
    let is_threaded = is_threaded && is_long(x);
    summed(is_threaded, izip!(x.chunks_mut(CHUNK), r.chunks_mut(CHUNK), p.chunks_mut(CHUNK)), &|first, (x, r, p)| {
        vectorized!(|simd| {
            let ([along_p, along_r], [back, beta]) = (steps.map(F::of), [-omega, beta].map(F::of));
            let (v, t, mut sums) = (slices(&v[first..]), slices(&t[first..]), [F::splat(simd, 0.0); 3]);
            for (x, r, p, v, t, shadow) in izip!(slices_mut(x), slices_mut(r), slices_mut(p), v, t, slices(shadow)) {
                let (old_r, old_p) = (F::load(simd, r), F::load(simd, p));
                let new_x = old_r.mul_add(along_r, old_p.mul_add(along_p, F::load(simd, x)));
                let new_r = F::load(simd, t).mul_add(back, old_r);
                (*x, *r, *p) = (*new_x, *new_r, *F::load(simd, v).mul_add(back, old_p).mul_add(beta, new_r));
                sums = [sums[0] + new_r * new_r, sums[1] + new_r * F::load(simd, shadow), sums[2] + new_x * new_x];
            }
            [sums[0].reduce_sum().into(), sums[1].reduce_sum().into(), sums[2].reduce_sum().into()]
        })
    })
}
