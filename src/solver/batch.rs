//! A few of a block's rows, side by side in memory and with its own column numbers, so that loops over them need no look-ups.

use std::ops::Range;

use super::block::Block;
use crate::matrix::Csr;
use crate::parallel::simd::LANES;
use crate::parallel::{CHUNK, THREADED_ROWS, side_by_side};

/// Threads and batches go by rows of about this many entries. A longer row counts as several.
const ORDINARY_ROW: usize = 10;
/// The most rows in a batch.
pub const BATCH: usize = 128;

/// Loops and exits are included.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    offsets: &'a [u32],
    pub columns: &'a [u32],
    weights: &'a [f64],
    /// The entry of `columns` that stands for the block's first row.
    first: u32,
}

/// For a copy of scattered rows. Its loads overlap, where those of a longer loop would wait for each other.
#[derive(Default)]
pub struct Room {
    offsets: Vec<u32>,
    columns: Vec<u32>,
    weights: Vec<f64>,
}

/// The rows in a thread's chunk of a block, and in a batch. Long rows make both shorter, so that they stay in the cache.
#[derive(Clone, Copy)]
pub struct Grain {
    pub rows: usize,
    /// It divides `CHUNK`.
    pub chunk: usize,
    batch: usize,
    pub is_threaded: bool,
}

impl Grain {
    pub fn of<W>(block: &Block<'_, W>) -> Self {
        Self::new(block.size(), block.entries())
    }

    pub fn new(rows: usize, entries: usize) -> Self {
        // How many ordinary rows one of these is worth.
        let worth = (entries / (ORDINARY_ROW * rows).max(1)).next_power_of_two();
        let (chunk, batch) = ((CHUNK / worth).max(LANES), (BATCH / worth).max(LANES));
        Self { rows, chunk, batch, is_threaded: rows * worth >= THREADED_ROWS }
    }

    /// Calls `work(first row, chunk)` on each chunk of `out`. The results are in order.
    pub fn in_chunks<T: Send, R: Send>(self, out: &mut [T], work: impl Fn(usize, &mut [T]) -> R + Sync) -> Vec<R> {
        self.in_rows(out, 1, work)
    }

    /// The same for rows of `width` items.
    pub fn in_rows<T: Send, R: Send>(
        self,
        out: &mut [T],
        width: usize,
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        side_by_side(self.is_threaded, out.chunks_mut(self.chunk * width), |at, chunk| work(at * self.chunk, chunk))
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

impl<'a> Batch<'a> {
    /// Rows that count up are read where they lie. Others are copied into `room`.
    pub fn of(block: Block<'a>, rows: Range<usize>, room: &'a mut Room) -> Self {
        if let Some(first) = block.first_state() {
            let Csr { offsets, columns, values } = block.weights;
            let offsets = &offsets[first + rows.start..=first + rows.end];
            let span = offsets[0] as usize..offsets[rows.len()] as usize;
            return Self { offsets, columns: &columns[span.clone()], weights: &values[span], first: first as u32 };
        }
        let (Room { offsets, columns, weights }, mut entries) = (room, 0);
        offsets.clear();
        offsets.push(0);
        offsets.extend(rows.clone().map(|row| {
            entries += block.weights.span(block.state(row)).len();
            entries as u32
        }));
        columns.resize(entries, 0);
        weights.resize(entries, 0.0);
        let mut out = columns.iter_mut().zip(weights.iter_mut());
        for row in rows {
            for ((to, &weight), out) in block.weights.row(block.state(row)).zip(&mut out) {
                (*out.0, *out.1) = (to as u32, weight);
            }
        }
        columns.iter_mut().for_each(|to| *to = block.column(*to as usize) as u32);
        Self { offsets, columns, weights, first: 0 }
    }

    /// The length of the longest of up to `count` rows, from the batch's row `start`.
    #[inline(always)]
    pub fn longest(self, start: usize, count: usize) -> usize {
        self.offsets[start..].windows(2).take(count).fold(0, |most, ends| most.max(ends[1] - ends[0])) as usize
    }

    /// One of `columns` as [`Block::column`] gives it.
    #[inline(always)]
    pub fn column(self, entry: u32) -> u32 {
        entry.wrapping_sub(self.first)
    }

    /// Each row's part of `entries`, which has an item for each of `columns`, and its weights.
    #[inline(always)]
    pub fn rows<T>(self, entries: &'a [T]) -> impl Iterator<Item = (&'a [T], &'a [f64])> {
        let (mut entries, mut weights) = (entries, &self.weights[..entries.len()]);
        self.offsets.iter().zip(&self.offsets[1..]).map(move |(start, end)| {
            let (these, theirs) = (entries.split_at((end - start) as usize), weights.split_at((end - start) as usize));
            (entries, weights) = (these.1, theirs.1);
            (these.0, theirs.0)
        })
    }
}
