//! Compressed sparse rows.

use std::ops::Range;

use crate::number::Number;

/// Row `i` holds the entries at `offsets[i]..offsets[i + 1]`. The limits keep every index within `u32`.
#[derive(Clone, Debug, PartialEq)]
pub struct Csr<T> {
    pub offsets: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<T>,
}

impl<T> Csr<T> {
    /// No rows yet: add each with [`Csr::push`] and [`Csr::end_row`].
    pub fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { offsets, columns: Vec::with_capacity(entries), values: Vec::with_capacity(entries) }
    }

    #[inline(always)]
    pub fn push(&mut self, column: u32, value: T) {
        self.columns.push(column);
        self.values.push(value);
    }

    #[inline(always)]
    pub fn end_row(&mut self) {
        self.offsets.push(self.columns.len() as u32);
    }

    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn entries(&self) -> usize {
        self.columns.len()
    }

    #[inline(always)]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    #[inline(always)]
    pub fn columns_of(&self, row: usize) -> &[u32] {
        &self.columns[self.span(row)]
    }

    #[inline(always)]
    pub fn values_of(&self, row: usize) -> &[T] {
        &self.values[self.span(row)]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, &T)> + Clone {
        let span = self.span(row);
        self.columns[span.clone()].iter().map(|&column| column as usize).zip(&self.values[span])
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Csr<U> {
        Csr { offsets: self.offsets, columns: self.columns, values: self.values.into_iter().map(convert).collect() }
    }
}

impl<T: Clone> Csr<T> {
    /// Groups (row, column, value) by row, keeping their order within each. `filler` is never seen in the result.
    pub fn grouped(rows: usize, filler: T, entries: impl Iterator<Item = (usize, u32, T)> + Clone) -> Self {
        let mut offsets = vec![0u32; rows + 2];
        entries.clone().for_each(|(row, ..)| offsets[row + 2] += 1);
        for row in 2..offsets.len() {
            offsets[row] += offsets[row - 1];
        }
        let count = offsets[rows + 1] as usize;
        let (mut columns, mut values) = (vec![0; count], vec![filler; count]);
        entries.for_each(|(row, column, value)| {
            let next = &mut offsets[row + 1];
            (columns[*next as usize], values[*next as usize]) = (column, value);
            *next += 1;
        });
        offsets.pop();
        Self { offsets, columns, values }
    }
}

impl<T: Number> Csr<T> {
    /// For a square matrix.
    pub fn transposed(&self) -> Self {
        let entries = |from: usize| self.row(from).map(move |(to, value)| (to, from as u32, value.clone()));
        Self::grouped(self.rows(), T::zero(), (0..self.rows()).flat_map(entries))
    }

    /// Sorts each row, adds up repeated columns and drops zeros, in place.
    pub fn tidy(&mut self) {
        let sorted = |row: usize| self.columns_of(row).is_sorted_by(|a, b| a < b);
        if (0..self.rows()).all(sorted) && !self.values.iter().any(T::is_zero) {
            return;
        }
        let (mut start, mut kept, mut row) = (0, 0, Vec::new());
        for index in 0..self.rows() {
            let end = self.offsets[index + 1] as usize;
            row.extend((start..end).map(|at| (self.columns[at], self.values[at].clone())));
            row.sort_by_key(|entry| entry.0);
            for same in row.chunk_by(|a, b| a.0 == b.0) {
                let (sum, _) = T::total(same.iter().map(|entry| &entry.1));
                if !sum.is_zero() {
                    (self.columns[kept], self.values[kept]) = (same[0].0, sum);
                    kept += 1;
                }
            }
            row.clear();
            (start, self.offsets[index + 1]) = (end, kept as u32);
        }
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }
}

/// Up to a few hundred of the rows `0..count`, spread by the golden ratio so that no regular pattern is favoured.
pub fn sample(count: usize) -> impl ExactSizeIterator<Item = usize> {
    (0..count.min(8 + count / 32).min(300))
        .map(move |k| ((k as f64 * 0.618_033_988_749_895).fract() * count as f64) as usize)
}
