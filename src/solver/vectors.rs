//! Vector kernels, and the one place that decides whether a loop is worth threads.

use std::ops::Range;

use multiversion::multiversion;
use rayon::prelude::*;

/// Below this many rows, waking a thread costs more than it saves.
pub const THREADED_ROWS: usize = 60_000;
/// Fixed, so that sums do not depend on the number of threads.
pub const CHUNK: usize = 8_192;

/// Calls `work(first index, chunk)` on the chunks of `out`, and returns the results in order.
pub fn in_chunks<T: Send, R: Send>(out: &mut [T], work: impl Fn(usize, &mut [T]) -> R + Sync) -> Vec<R> {
    let run = |(index, chunk)| work(index * CHUNK, chunk);
    if out.len() < THREADED_ROWS {
        out.chunks_mut(CHUNK).enumerate().map(run).collect()
    } else {
        out.par_chunks_mut(CHUNK).enumerate().map(run).collect()
    }
}

/// As [`in_chunks`], on two vectors at once.
pub fn in_chunk_pairs<T: Send, R: Send>(
    a: &mut [T],
    b: &mut [T],
    work: impl Fn(usize, &mut [T], &mut [T]) -> R + Sync,
) -> Vec<R> {
    let run = |(index, (a, b))| work(index * CHUNK, a, b);
    if a.len() < THREADED_ROWS {
        a.chunks_mut(CHUNK).zip(b.chunks_mut(CHUNK)).enumerate().map(run).collect()
    } else {
        a.par_chunks_mut(CHUNK).zip(b.par_chunks_mut(CHUNK)).enumerate().map(run).collect()
    }
}

/// Adds up what `partial` gives for each chunk of `0..count`.
pub fn sums<const K: usize>(count: usize, partial: impl Fn(Range<usize>) -> [f64; K] + Sync) -> [f64; K] {
    let each = in_chunks(&mut vec![(); count], |first, chunk| partial(first..first + chunk.len()));
    std::array::from_fn(|at| each.iter().map(|sums| sums[at]).sum())
}

/// Runs a large job on one of the pool's own threads, which hands out work without a trip through the kernel.
pub fn on_the_pool<R: Send>(rows: usize, job: impl FnOnce() -> R + Send) -> R {
    if rows < THREADED_ROWS { job() } else { rayon::scope(|_| job()) }
}

/// A few hundred of `0..count`, spread by the golden ratio so that no regular pattern is favoured.
pub fn sample(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(300)).map(move |k| ((k as f64 * 0.618_033_988_749_895).fract() * count as f64) as usize)
}

/// Sets `out[i] = value(i)`.
pub fn fill<T: Send>(out: &mut [T], value: impl Fn(usize) -> T + Sync) {
    in_chunks(out, |first, chunk| chunk.iter_mut().enumerate().for_each(|(i, slot)| *slot = value(first + i)));
}

/// The largest of `value(0..count)`, or 0. A NaN counts as infinity.
pub fn largest(count: usize, value: impl Fn(usize) -> f64 + Sync) -> f64 {
    let step = |best: f64, next: f64| {
        if next <= best {
            best
        } else if next.is_nan() {
            f64::INFINITY
        } else {
            next
        }
    };
    let each = in_chunks(&mut vec![(); count], |first, chunk| (first..first + chunk.len()).map(&value).fold(0.0, step));
    each.into_iter().fold(0.0, step)
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    const LANES: usize = 16;
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// `y += factor × x`.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}
