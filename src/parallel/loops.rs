//! Loops over rows, on threads where there are enough of them.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::parallel::pool::has_threads;
use crate::parallel::simd::vectorized;

/// Below this many rows, waking a thread costs more than it saves.
pub const THREADED_ROWS: usize = 24_000;
/// Fixed, so that sums do not depend on the number of threads.
pub const CHUNK: usize = 8_192;

/// Calls `work(first row, piece)` on the pieces of a job of `rows` rows, one for each chunk. The results are in order.
pub fn on_each<T: Send, R: Send>(
    rows: usize,
    pieces: impl Iterator<Item = T>,
    work: impl Fn(usize, T) -> R + Sync,
) -> Vec<R> {
    side_by_side(rows >= THREADED_ROWS, pieces, |index, piece| work(index * CHUNK, piece))
}

/// Calls `work(index, piece)` on each piece, on several threads if that `is_worthwhile`. The results are in order.
pub fn side_by_side<T: Send, R: Send>(
    is_worthwhile: bool,
    pieces: impl Iterator<Item = T>,
    work: impl Fn(usize, T) -> R + Sync,
) -> Vec<R> {
    // Plain loops, and one call of `work`: this is compiled anew for every caller.
    let mut slots = Vec::new();
    for piece in pieces {
        slots.push(Mutex::new((Some(piece), None)));
    }
    for_each_index(slots.len(), is_worthwhile, &|index| {
        if let Ok(mut slot) = slots[index].lock()
            && let Some(piece) = slot.0.take()
        {
            slot.1 = Some(work(index, piece));
        }
    });
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        if let Ok((_, Some(result))) = slot.into_inner() {
            results.push(result);
        }
    }
    results
}

/// Not generic, so that rayon is compiled once and not for every loop.
#[inline(never)]
fn for_each_index(count: usize, is_threaded: bool, work: &(dyn Fn(usize) + Sync)) {
    if is_threaded && count > 1 && has_threads() {
        (0..count).into_par_iter().for_each(work)
    } else {
        (0..count).for_each(work)
    }
}

/// Does two things at once, if a job of `rows` rows is worth it.
pub fn both(rows: usize, first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    if rows < THREADED_ROWS || !has_threads() {
        first();
        second();
    } else {
        rayon::join(first, second);
    }
}

pub fn in_chunks<T: Send, R: Send>(out: &mut [T], work: impl Fn(usize, &mut [T]) -> R + Sync) -> Vec<R> {
    on_each(out.len(), out.chunks_mut(CHUNK), work)
}

pub fn in_chunk_pairs<T: Send, U: Send, R: Send>(
    a: &mut [T],
    b: &mut [U],
    work: impl Fn(usize, &mut [T], &mut [U]) -> R + Sync,
) -> Vec<R> {
    on_each(a.len(), a.chunks_mut(CHUNK).zip(b.chunks_mut(CHUNK)), |first, (a, b)| work(first, a, b))
}

pub fn in_ranges<R: Send>(count: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    on_each(count, (0..count).step_by(CHUNK), |first, _| work(first..count.min(first + CHUNK)))
}

/// Adds up `work(first row, piece)` over the pieces, one for each chunk, in their order.
pub fn summed<T: Send, const K: usize>(
    is_worthwhile: bool,
    pieces: impl Iterator<Item = T>,
    work: &(dyn Fn(usize, T) -> [f64; K] + Sync),
) -> [f64; K] {
    if is_worthwhile {
        side_by_side(true, pieces, |index, piece| work(index * CHUNK, piece)).into_iter().fold([0.0; K], add)
    } else {
        pieces.enumerate().map(|(index, piece)| work(index * CHUNK, piece)).fold([0.0; K], add)
    }
}

/// Adds two lists of sums, entry by entry.
#[inline]
pub fn add<const K: usize>(all: [f64; K], next: [f64; K]) -> [f64; K] {
    std::array::from_fn(|at| all[at] + next[at])
}

/// Runs a large job on one of the pool's own threads, which hands out work without a trip through the kernel.
pub fn on_the_pool<R: Send>(rows: usize, job: impl FnOnce() -> R + Send) -> R {
    fn run(is_large: bool, job: &mut (dyn FnMut() + Send)) {
        if is_large && has_threads() { rayon::scope(|_| job()) } else { job() }
    }
    let (mut job, mut result) = (Some(job), None);
    run(rows >= THREADED_ROWS, &mut || result = job.take().map(|job| job()));
    result.expect("the job has run")
}

/// `vec![value; count]`. Writing a very long one is worth threads.
pub fn repeated<T: Clone + Send>(value: T, count: usize) -> Vec<T> {
    if count < 4 * THREADED_ROWS || !has_threads() {
        vec![value; count]
    } else {
        rayon::iter::repeat_n(value, count).collect()
    }
}

/// Sets `out[i] = value(i)`.
pub fn fill<T: Send>(out: &mut [T], value: impl Fn(usize) -> T + Sync) {
    in_chunks(out, |first, chunk| {
        for (index, slot) in (first..).zip(chunk) {
            *slot = value(index);
        }
    });
}

/// Sets `out[i] = value(from[i])`, which is quicker.
pub fn fill_from<T: Send, U: Copy + Sync>(out: &mut [T], from: &[U], value: impl Fn(U) -> T + Sync) {
    in_chunks(out, |first, chunk| {
        vectorized!(|_| chunk.iter_mut().zip(&from[first..]).for_each(|(slot, &from)| *slot = value(from)))
    });
}

/// The vector of `value(0..count)`.
pub fn tabulate<T: Clone + Default + Send>(count: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut out = vec![T::default(); count];
    fill(&mut out, value);
    out
}

/// The larger of two numbers. A NaN counts as infinity.
#[inline(always)]
pub fn larger(best: f64, next: f64) -> f64 {
    if next <= best {
        best
    } else if next.is_nan() {
        f64::INFINITY
    } else {
        next
    }
}

/// The largest of `value(0..count)`, or 0.
pub fn largest(count: usize, value: impl Fn(usize) -> f64 + Sync) -> f64 {
    in_ranges(count, |rows| rows.map(&value).fold(0.0, larger)).into_iter().fold(0.0, larger)
}

/// The largest absolute value, or infinity if any is not a number. Non-negative floats sort as their bits do, which is quick.
#[inline(always)]
pub fn largest_magnitude(values: impl Iterator<Item = f64>) -> f64 {
    let bits = values.fold(0, |most, value| (value.abs().to_bits() as i64).max(most));
    larger(0.0, f64::from_bits(bits as u64))
}
