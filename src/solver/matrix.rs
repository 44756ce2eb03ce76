//! The matrix A = D − W of one part, laid out for vector instructions.
//!
//! A chain's rows are short, so a loop over one row is mostly overhead. Here rows go in *slices* of eight, stored
//! entry by entry across the slice and padded with zeros, and one loop serves all eight (sliced ELLPACK).

use std::ops::Range;

use rayon::prelude::*;

use super::part::Part;
use super::vectors::{CHUNK, THREADED_ROWS};
use crate::number::Scalar;
use crate::number::double::two_sum;
use crate::sparse::Csr;

pub const LANES: usize = 8;
pub type Lanes<T> = [T; LANES];

pub struct Matrix {
    /// Where each slice's entries are.
    spans: Vec<Range<u32>>,
    columns: Vec<Lanes<u32>>,
    weights: Vec<Lanes<f64>>,
    /// D, rounded.
    pub diagonal: Vec<f64>,
    /// What that rounding left out.
    pub diagonal_low: Vec<f64>,
    /// Each state's weight out of the part.
    pub leak: Vec<f64>,
    /// The most terms in any entry of D.
    pub widest: usize,
}

/// One thread's share of a matrix that is being built.
struct Chunk<'a> {
    first: usize,
    spans: &'a mut [Range<u32>],
    columns: &'a mut [Lanes<u32>],
    weights: &'a mut [Lanes<f64>],
    sums: [&'a mut [f64]; 3],
}

impl Chunk<'_> {
    fn fill<I: Iterator<Item = (Option<usize>, f64)>>(self, row: &impl Fn(usize) -> I) {
        let ([diagonal, diagonal_low, leaks], base) = (self.sums, self.spans[0].start);
        for index in 0..diagonal.len() {
            let (span, lane) = (&mut self.spans[index / LANES], index % LANES);
            let (mut total, mut lost, mut leak, mut at) = (0.0, 0.0, 0.0, (span.start - base) as usize);
            for (to, weight) in row(self.first + index) {
                let sum = two_sum(total, weight);
                (total, lost) = (sum.high, lost + sum.low);
                match to {
                    Some(to) => (self.columns[at][lane], self.weights[at][lane], at) = (to as u32, weight, at + 1),
                    None => leak += weight,
                }
            }
            span.end = span.end.max(base + at as u32);
            let total = two_sum(total, lost);
            (diagonal[index], diagonal_low[index], leaks[index]) = (total.high, total.low, leak);
        }
    }
}

impl Matrix {
    pub fn new<W: Scalar>(part: &Part<'_, W>) -> Self {
        let length = |index: usize| part.weights.span(part.states[index] as usize).len();
        Self::from_rows(part.size(), length, |index| part.row(index).map(|(to, weight)| (to, weight.nearest_f64())))
    }

    /// From each state's weights to other states, of which there are at most `length`. `None` is outside.
    pub fn from_rows<I: Iterator<Item = (Option<usize>, f64)>>(
        size: usize,
        length: impl Fn(usize) -> usize,
        row: impl Fn(usize) -> I + Sync,
    ) -> Self {
        let (mut room, mut widest) = (0, 0);
        let starts = (0..size).step_by(LANES).map(|first| {
            let (start, longest) = (room, (first..size.min(first + LANES)).map(&length).max().unwrap_or(0));
            (room, widest) = (room + longest, widest.max(longest));
            start as u32..start as u32
        });
        let mut spans: Vec<_> = starts.collect();
        let (mut columns, mut weights) = (vec![[0; LANES]; room], vec![[0.0; LANES]; room]);
        let [mut diagonal, mut diagonal_low, mut leak] = [(); 3].map(|()| vec![0.0; size]);
        let (mut rest, mut chunks) = ((&mut columns[..], &mut weights[..]), Vec::new());
        let parts = itertools::izip!(
            spans.chunks_mut(CHUNK / LANES),
            diagonal.chunks_mut(CHUNK),
            diagonal_low.chunks_mut(CHUNK),
            leak.chunks_mut(CHUNK)
        );
        for (index, (spans, high, low, leak)) in parts.enumerate().rev() {
            let (columns, weights) =
                (rest.0.split_at_mut(spans[0].start as usize), rest.1.split_at_mut(spans[0].start as usize));
            rest = (columns.0, weights.0);
            chunks.push(Chunk {
                first: index * CHUNK,
                spans,
                columns: columns.1,
                weights: weights.1,
                sums: [high, low, leak],
            });
        }
        if size < THREADED_ROWS {
            chunks.into_iter().for_each(|chunk| chunk.fill(&row));
        } else {
            chunks.into_par_iter().for_each(|chunk| chunk.fill(&row));
        }
        Self { spans, columns, weights, diagonal, diagonal_low, leak, widest }
    }

    /// Aᵀ. It has the same D, and no leak of its own.
    pub fn transposed(&self) -> Self {
        let entries =
            (0..self.size()).flat_map(|from| self.row(from).map(move |(to, weight)| (to, from as u32, weight)));
        let rows = Csr::grouped(self.size(), 0.0, entries);
        let flipped = Self::from_rows(
            self.size(),
            |row| rows.span(row).len(),
            |row| rows.row(row).map(|(to, &weight)| (Some(to), weight)),
        );
        Self {
            diagonal: self.diagonal.clone(),
            diagonal_low: self.diagonal_low.clone(),
            widest: self.widest,
            ..flipped
        }
    }

    pub fn size(&self) -> usize {
        self.diagonal.len()
    }

    /// The entries that one product touches, at most.
    pub fn entries(&self) -> usize {
        LANES * self.columns.len() + self.size()
    }

    /// The entries of the slice that starts at row `first`, one from each row at a time.
    #[inline(always)]
    pub fn slice(&self, first: usize) -> impl ExactSizeIterator<Item = (&Lanes<u32>, &Lanes<f64>)> + Clone {
        let Range { start, end } = self.spans[first / LANES];
        self.columns[start as usize..end as usize].iter().zip(&self.weights[start as usize..end as usize])
    }

    /// A row, and then weights of zero.
    #[inline(always)]
    pub fn padded_row(&self, index: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.slice(index).map(move |(columns, weights)| (columns[index % LANES] as usize, weights[index % LANES]))
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.padded_row(index).filter(|(_, weight)| *weight != 0.0)
    }

    /// The slice of W x that starts at row `first`.
    #[inline(always)]
    pub fn inflow(&self, first: usize, x: &[f64]) -> Lanes<f64> {
        let mut sums = [0.0; LANES];
        for (columns, weights) in self.slice(first) {
            let values = columns.map(|column| x[column as usize]);
            (0..LANES).for_each(|lane| sums[lane] += weights[lane] * values[lane]);
        }
        sums
    }

    /// Marks every state that can be reached from a marked one.
    pub fn spread(&self, marked: &mut [bool]) {
        let mut pending: Vec<usize> = (0..self.size()).filter(|&index| marked[index]).collect();
        while let Some(index) = pending.pop() {
            pending.extend(self.row(index).map(|(to, _)| to).filter(|&to| !std::mem::replace(&mut marked[to], true)));
        }
    }
}

/// The slice of `values` that starts at `first`, padded with `filler`.
#[inline(always)]
pub fn load<T: Copy>(values: &[T], first: usize, filler: T) -> Lanes<T> {
    match values[first..].first_chunk() {
        Some(whole) => *whole,
        None => std::array::from_fn(|lane| values.get(first + lane).copied().unwrap_or(filler)),
    }
}

/// Stores as much of a slice as there is room for.
#[inline(always)]
pub fn store<T: Copy>(values: &mut [T], first: usize, lanes: Lanes<T>) {
    match values[first..].first_chunk_mut() {
        Some(whole) => *whole = lanes,
        None => values[first..].iter_mut().zip(lanes).for_each(|(slot, value)| *slot = value),
    }
}
