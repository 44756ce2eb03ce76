//! Elimination on a full matrix: small components, and what is left of a large one once it has filled in.

use super::effort::Effort;
use crate::message::Result;
use crate::number::{Number, Scalar};
use crate::parallel::side_by_side;
use crate::parallel::simd::vectorized;
use crate::solver::part::Part;
use crate::solver::proof::rounding::{Tally, Watch};
use crate::solver::tuning::TUNING;

/// Pivots applied to a row in one visit; their rows stay in the cache meanwhile.
const PANEL: usize = 32;

/// Row by row, with a last column for the leak. Once factored, it holds L's weights left of the diagonal, the pivots on
/// it, and the chances of moving on to its right.
pub struct Dense<N> {
    size: usize,
    cells: Vec<N>,
    exits: usize,
    /// The most units of error in any pivot's sum.
    pivot_sums: usize,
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

    /// Becomes a part's matrix.
    pub fn load<W: Scalar>(&mut self, part: &Part<'_, W>) {
        self.reset(part.size());
        (0..part.size()).for_each(|from| part.row(from).for_each(|(to, weight)| self.add(from, to, &weight.lift())));
    }

    /// Adds a weight; any state past the last is outside.
    pub fn add(&mut self, from: usize, to: usize, weight: &N) {
        let cell = &mut self.cells[from * (self.size + 1) + to.min(self.size)];
        *cell = cell.plus(weight);
        self.exits += usize::from(to >= self.size);
    }

    pub fn tally(&self) -> Tally {
        let half = self.size * self.size.saturating_sub(1) / 2;
        Tally { states: self.size, lower: half, upper: half, exits: self.exits, pivot_sums: self.pivot_sums }
    }

    /// Factors, replaces b by x, and returns the log error.
    pub fn solve_once(&mut self, x: &mut [N], transposed: bool, effort: &mut Effort) -> Result<f64> {
        let (mut of_factors, mut of_values) = (Watch::default(), Watch::default());
        self.factor(&mut of_factors, effort)?;
        self.solve(x, transposed, &mut of_values);
        effort.charge(&x[0], x.len() * x.len(), 0.0)?;
        Ok(of_values.vouch(&of_factors, self.tally().error::<N>()))
    }

    pub fn factor(&mut self, watch: &mut Watch, effort: &mut Effort) -> Result<()> {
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
                row[..index].iter().for_each(|weight| watch.note(weight));
                row[index + 1..].iter_mut().for_each(|weight| *weight = watch.quotient(weight, &pivot));
                let left = size - index;
                effort.charge(&pivot, left * left, (left as f64).powi(3) / 3.0)?;
                (row[index], self.pivot_sums) = (pivot, self.pivot_sums.max(units));
            }
            let (done, rest) = self.cells.split_at_mut(end * width);
            if end < size {
                crate::parallel::pool::check()?;
                side_by_side(size - end >= TUNING.threaded_dense_rows, rest.chunks_mut(PANEL * width), |_, rows| {
                    rows.chunks_mut(width).for_each(|row| reduce(row, &done[first * width..], first));
                });
            }
        }
        Ok(())
    }

    /// Replaces b by x.
    pub fn solve(&self, x: &mut [N], transposed: bool, watch: &mut Watch) {
        let rows = || self.cells.chunks(self.size + 1).enumerate();
        let dot = |start: &N, weights: &[N], x: &[N]| {
            weights.iter().zip(x).fold(start.clone(), |sum, (weight, x)| sum.plus(&weight.times(x)))
        };
        if transposed {
            for (index, row) in rows() {
                let (own, later) = x[index..].split_at_mut(1);
                watch.note(&own[0]);
                add_row(later, &own[0], &row[index + 1..]);
            }
            for (index, row) in rows().rev() {
                let (earlier, own) = x.split_at_mut(index);
                own[0] = watch.quotient(&own[0], &row[index]);
                add_row(earlier, &own[0], row);
            }
        } else {
            for (index, row) in rows() {
                x[index] = watch.quotient(&dot(&x[index], &row[..index], x), &row[index]);
            }
            for (index, row) in rows().rev() {
                x[index] = dot(&x[index], &row[index + 1..], &x[index + 1..]);
                watch.note(&x[index]);
            }
        }
    }
}

#[inline(always)]
pub(super) fn add_row<N: Number>(row: &mut [N], weight: &N, chances: &[N]) {
    if !weight.is_zero() {
        row.iter_mut().zip(chances).for_each(|(cell, chance)| cell.add_product(weight, chance));
    }
}

/// Removes from `row` the states whose finished rows are `pivots`, the first of them being state `first`.
fn reduce<N: Number>(row: &mut [N], pivots: &[N], first: usize) {
    let width = row.len();
    vectorized!(|_| for (start, group) in (first..).step_by(4).zip(pivots.chunks(4 * width)) {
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
    });
}
