//! A few of a part's rows, copied out with its own column numbers. Loops over them need no look-ups, and the copy's
//! loads overlap where those of a longer loop would wait for each other.

use std::ops::Range;

use super::part::Part;
use super::tuning::TUNING;
use crate::parallel::{CHUNK, THREADED_ROWS, side_by_side};
use crate::simd::LANES;
use crate::sparse::Csr;

/// The most rows in a batch.
pub const BATCH: usize = 128;

/// Loops and exits are included.
#[derive(Default)]
pub struct Batch {
    pub lengths: Vec<u32>,
    pub columns: Vec<u32>,
    pub weights: Vec<f64>,
}

/// The rows in a thread's chunk of a part, and in a batch. Long rows make both shorter, so that they stay in the cache.
#[derive(Clone, Copy)]
pub struct Grain {
    pub rows: usize,
    /// It divides `CHUNK`.
    pub chunk: usize,
    batch: usize,
    pub is_threaded: bool,
}

impl Grain {
    pub fn of<W>(part: &Part<'_, W>) -> Self {
        Self::new(part.size(), part.entries())
    }

    pub fn new(rows: usize, entries: usize) -> Self {
        // How many ordinary rows one of these is worth.
        let worth = (entries / (TUNING.ordinary_row * rows).max(1)).next_power_of_two();
        let (chunk, batch) = ((CHUNK / worth).max(LANES), (BATCH / worth).max(LANES));
        Self { rows, chunk, batch, is_threaded: rows * worth >= THREADED_ROWS }
    }

    /// Calls `work(first row, chunk)` on each chunk of `out`. The results are in order.
    pub fn in_chunks<T: Send, R: Send>(self, out: &mut [T], work: impl Fn(usize, &mut [T]) -> R + Sync) -> Vec<R> {
        side_by_side(self.is_threaded, out.chunks_mut(self.chunk), |at, chunk| work(at * self.chunk, chunk))
    }

    /// `rows`, a batch at a time.
    pub fn batches(self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        rows.clone().step_by(self.batch).map(move |first| first..rows.end.min(first + self.batch))
    }

    /// The rows from `first` that `out` is for, a batch at a time, each with its part of `out`.
    pub fn batches_of<T>(self, first: usize, out: &mut [T]) -> impl Iterator<Item = (Range<usize>, &mut [T])> {
        self.batches(first..first + out.len()).zip(out.chunks_mut(self.batch))
    }
}

impl Batch {
    pub fn load(&mut self, part: Part<'_>, rows: Range<usize>) {
        let Csr { offsets, columns, values } = part.weights;
        self.lengths.clear();
        self.columns.clear();
        self.weights.clear();
        if let Some(first) = part.first_state() {
            let offsets = &offsets[first + rows.start..=first + rows.end];
            let span = offsets[0] as usize..offsets[rows.len()] as usize;
            self.lengths.extend(offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start));
            self.columns.extend(columns[span.clone()].iter().map(|to| to.wrapping_sub(first as u32)));
            return self.weights.extend_from_slice(&values[span]);
        }
        self.lengths.extend(rows.clone().map(|row| part.weights.span(part.state(row)).len() as u32));
        let entries = self.lengths.iter().sum::<u32>() as usize;
        self.columns.resize(entries, 0);
        self.weights.resize(entries, 0.0);
        let mut out = self.columns.iter_mut().zip(&mut self.weights);
        for row in rows {
            for ((to, &weight), out) in part.weights.row(part.state(row)).zip(&mut out) {
                (*out.0, *out.1) = (to as u32, weight);
            }
        }
        self.columns.iter_mut().for_each(|to| *to = part.column(*to as usize) as u32);
    }

    /// Each row's part of `entries`, which has an item for each column, and its weights.
    #[inline(always)]
    pub fn rows<'a, T>(&'a self, entries: &'a [T]) -> impl Iterator<Item = (&'a [T], &'a [f64])> {
        let (mut entries, mut weights) = (entries, &self.weights[..entries.len()]);
        self.lengths.iter().map(move |&length| {
            let (these, theirs) = (entries.split_at(length as usize), weights.split_at(length as usize));
            (entries, weights) = (these.1, theirs.1);
            (these.0, theirs.0)
        })
    }
}
