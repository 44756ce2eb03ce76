//! Elimination on a full matrix: small components, and what is left of a large one once it has filled in.

use multiversion::multiversion;
use rayon::prelude::*;

use super::gauge::Gauge;
use crate::error::Result;
use crate::number::Number;

/// Pivots applied to a row in one visit; their rows stay in the cache meanwhile.
const PANEL: usize = 32;
const THREADED_ROWS: usize = 200;

/// Row by row, with a last column for the leak. Once factored, it holds L's weights left of the diagonal, the pivots on
/// it, and the chances of moving on to its right.
pub struct Dense<N> {
    size: usize,
    cells: Vec<N>,
    exits: usize,
    /// The most units of error in any pivot's sum.
    pub pivot_sums: usize,
}

impl<N> Default for Dense<N> {
    fn default() -> Self {
        Self { size: 0, cells: Vec::new(), exits: 0, pivot_sums: 0 }
    }
}

impl<N: Number> Dense<N> {
    /// Becomes an empty matrix of this size.
    pub fn reset(&mut self, size: usize) {
        (self.size, self.exits, self.pivot_sums) = (size, 0, 0);
        self.cells.clear();
        self.cells.resize(size * (size + 1), N::zero());
    }

    /// Adds a weight; `None` is outside.
    pub fn add(&mut self, from: usize, to: Option<usize>, weight: &N) {
        let cell = &mut self.cells[from * (self.size + 1) + to.unwrap_or(self.size)];
        *cell = cell.plus(weight);
        self.exits += usize::from(to.is_none());
    }

    /// The entries on one side of the diagonal.
    pub fn half(&self) -> usize {
        self.size * self.size.saturating_sub(1) / 2
    }

    /// The log error of a solve.
    pub fn error(&self) -> f64 {
        super::roundings(self.size, self.half(), self.half(), self.exits, self.pivot_sums) * N::UNIT
    }

    pub fn factor(&mut self, gauge: &mut Gauge) -> Result<()> {
        let (size, width) = (self.size, self.size + 1);
        // Fractions grow with every pivot, so their effort is checked after each.
        let panel = if N::EXACT { 1 } else { PANEL };
        for first in (0..size).step_by(panel) {
            let end = (first + panel).min(size);
            for index in first..end {
                let (done, rest) = self.cells.split_at_mut(index * width);
                let row = &mut rest[..width];
                reduce(row, &done[first * width..], first);
                let (pivot, units) = N::total(row[index + 1..].iter());
                row[..index].iter().for_each(|weight| gauge.note(weight));
                row[index + 1..].iter_mut().for_each(|weight| *weight = gauge.quotient(weight, &pivot));
                let left = size - index;
                gauge.charge(&pivot, left * left, (left as f64).powi(3) / 3.0)?;
                (row[index], self.pivot_sums) = (pivot, self.pivot_sums.max(units));
            }
            let (done, rest) = self.cells.split_at_mut(end * width);
            let update = |row: &mut [N]| reduce(row, &done[first * width..], first);
            if size - end < THREADED_ROWS {
                rest.chunks_mut(width).for_each(update);
            } else {
                rest.par_chunks_mut(width).for_each(update);
            }
        }
        Ok(())
    }

    /// Replaces b by x.
    pub fn solve(&self, x: &mut [N], transposed: bool, gauge: &mut Gauge) {
        let rows = || self.cells.chunks(self.size + 1).enumerate();
        let dot = |start: &N, weights: &[N], x: &[N]| {
            weights.iter().zip(x).fold(start.clone(), |sum, (weight, x)| sum.plus(&weight.times(x)))
        };
        if transposed {
            for (index, row) in rows() {
                let (own, later) = x[index..].split_at_mut(1);
                gauge.note(&own[0]);
                add_row(later, &own[0], &row[index + 1..]);
            }
            for (index, row) in rows().rev() {
                let (earlier, own) = x.split_at_mut(index);
                own[0] = gauge.quotient(&own[0], &row[index]);
                add_row(earlier, &own[0], row);
            }
        } else {
            for (index, row) in rows() {
                x[index] = gauge.quotient(&dot(&x[index], &row[..index], x), &row[index]);
            }
            for (index, row) in rows().rev() {
                x[index] = dot(&x[index], &row[index + 1..], &x[index + 1..]);
                gauge.note(&x[index]);
            }
        }
    }
}

#[inline(always)]
fn add_row<N: Number>(row: &mut [N], weight: &N, chances: &[N]) {
    if !weight.is_zero() {
        row.iter_mut().zip(chances).for_each(|(cell, chance)| cell.add_product(weight, chance));
    }
}

/// Removes from `row` the states whose finished rows are `pivots`, the first of them being state `first`.
#[multiversion(targets("x86_64+avx512f+avx2+fma", "x86_64+avx2+fma"))]
fn reduce<N: Number>(row: &mut [N], pivots: &[N], first: usize) {
    let width = row.len();
    for (start, group) in (first..).step_by(4).zip(pivots.chunks(4 * width)) {
        // Four pivots at a time, so that the row is loaded and stored a quarter as often.
        let fused = N::NARROW && group.len() == 4 * width;
        let end = if fused { start + 4 } else { width };
        for (index, pivot) in (start..).zip(group.chunks(width)) {
            let (before, after) = row.split_at_mut(index + 1);
            add_row(&mut after[..end - index - 1], &before[index], &pivot[index + 1..]);
        }
        let (before, after) = row.split_at_mut(end);
        if fused && !before[start..].iter().all(N::is_zero) {
            let chances = |k: usize| &group[k * width + end..(k + 1) * width];
            let weights: [N; 4] = std::array::from_fn(|k| before[start + k].clone());
            for (cell, a, b, c, d) in itertools::izip!(after, chances(0), chances(1), chances(2), chances(3)) {
                cell.add_product(&weights[0], a);
                cell.add_product(&weights[1], b);
                cell.add_product(&weights[2], c);
                cell.add_product(&weights[3], d);
            }
        }
    }
}
