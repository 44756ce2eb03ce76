//! Elimination on a full matrix: a small or dense block, or one front of a sparse one.
//!
//! It goes by halves, so that nearly all the work is in products of matrices.

use std::ops::Range;

use crate::matrix::{Dense, Window, add_multiple, add_product, least_positive};
use crate::message::Result;
use crate::number::{Number, Scalar};
use crate::parallel::pool;
use crate::parallel::simd::vectorized;
use crate::solver::block::Block;
use crate::solver::proof::rounding::{Tally, Watch};

/// Up to this many pivots are passed on one by one.
const LEAF: usize = 8;

/// A row for each state, with a last column for its exit weight. Once factored, it holds L's weights left of the
/// diagonal, the pivots on it, and the probabilities of moving on to its right.
pub struct Front<N> {
    pub matrix: Dense<N>,
    pub tally: Tally,
    /// The weights on some pivots, a row for each pivot.
    panel: Dense<N>,
}

impl<N> Default for Front<N> {
    fn default() -> Self {
        Self { matrix: Dense::default(), tally: Tally::default(), panel: Dense::default() }
    }
}

impl<N: Number> Front<N> {
    /// Becomes an empty matrix of this size.
    pub fn reset(&mut self, size: usize) {
        self.matrix.reset(size, size + 1);
        self.tally = Tally::default();
    }

    /// Becomes a block's matrix.
    pub fn load<W: Scalar>(&mut self, block: &Block<'_, W>) {
        let size = block.size();
        self.reset(size);
        for from in 0..size {
            let (row, mut exit_weight) = (self.matrix.row_mut(from), N::zero());
            let (span, inner) = (block.weights.span(block.state(from)), block.surely_inner(from));
            let entries =
                |places: Range<usize>| block.weights.columns[places.clone()].iter().zip(&block.weights.values[places]);
            if inner.len() == size {
                row.iter_mut().zip(entries(inner.clone())).for_each(|(cell, (_, weight))| *cell = weight.lift());
            } else {
                entries(inner.clone()).for_each(|(&to, weight)| row[block.column(to as usize)] = weight.lift());
            }
            for (&to, weight) in entries(span.start..inner.start).chain(entries(inner.end..span.end)) {
                match row[..size].get_mut(block.column(to as usize)) {
                    Some(cell) => *cell = weight.lift(),
                    None => {
                        exit_weight = exit_weight.plus(&weight.lift());
                        self.tally.disturbances += 1;
                    }
                }
            }
            row[from] = N::zero();
            row[size] = exit_weight;
        }
    }

    /// Factors, replaces b by x, and returns the log error.
    pub fn solve_once(&mut self, x: &mut Dense<N>, transposed: bool) -> Result<f64> {
        let (mut of_factors, mut of_values) = (Watch::default(), Watch::default());
        self.factor(self.matrix.rows, &mut of_factors)?;
        self.solve(&mut x.cells, transposed, &mut of_values);
        Ok(of_values.vouch(&of_factors, self.tally.error::<N>()))
    }

    /// Removes the first so many states. The other rows are left as the chain without them.
    pub fn factor(&mut self, pivots: usize, watch: &mut Watch) -> Result<()> {
        let size = self.matrix.rows;
        self.factor_rows(0..pivots, watch)?;
        self.pass_on(0..pivots, pivots..size);
        vectorized!(|_| for row in 1..size {
            watch.note_least(least_positive(&self.matrix.row(row)[..row.min(pivots)]));
        });
        self.tally.states += pivots;
        self.tally.entries += pivots * (2 * size - pivots - 1);
        Ok(())
    }

    fn factor_rows(&mut self, rows: Range<usize>, watch: &mut Watch) -> Result<()> {
        if rows.len() > LEAF {
            let middle = middle(&rows);
            self.factor_rows(rows.start..middle, watch)?;
            pool::check()?;
            self.pass_on(rows.start..middle, middle..rows.end);
            return self.factor_rows(middle..rows.end, watch);
        }
        for index in rows.clone() {
            self.pass_on(rows.start..index, index..index + 1);
            let later_rows = self.matrix.rows - index - 1;
            let (own, onward) = self.matrix.row_mut(index).split_at_mut(index + 1);
            // The pivot takes the place of what returns to the state itself.
            let (pivot, units) = N::total_of(onward);
            let pivot = pivot.into_divisor();
            divide(onward, &pivot, watch);
            own[index] = pivot;
            self.tally.pivot_sums = self.tally.pivot_sums.max(units);
            self.tally.disturbances += later_rows * (1 + units);
        }
        Ok(())
    }

    /// Passes the weights that some later rows have on finished pivots to where those lead.
    fn pass_on(&mut self, pivots: Range<usize>, rows: Range<usize>) {
        let width = self.matrix.width;
        let (done, later) = self.matrix.cells[..rows.end * width].split_at_mut(rows.start * width);
        if pivots.len() <= LEAF || rows.is_empty() {
            let finished = &done[pivots.start * width..pivots.end * width];
            vectorized!(|_| for row in later.chunks_exact_mut(width) {
                reduce(row, finished, pivots.start);
            });
            self.tally.disturbances += rows.len() * 2 * pivots.len();
            return;
        }
        let upper = Window::new(done, rows.start, width);
        self.panel.reset(pivots.len(), rows.len());
        for (at, row) in later.chunks_exact(width).enumerate() {
            for (cell, weight) in self.panel.cells[at..].iter_mut().step_by(rows.len()).zip(&row[pivots.clone()]) {
                cell.clone_from(weight);
            }
        }
        let among_pivots =
            Substitution { matrix: upper.part(pivots.clone(), pivots.clone()).transposed(), divides: false };
        let units = among_pivots.forward(&mut self.panel.cells, 0..pivots.len(), &mut Watch::default());
        for (at, row) in later.chunks_exact_mut(width).enumerate() {
            for (cell, weight) in self.panel.cells[at..].iter().step_by(rows.len()).zip(&mut row[pivots.clone()]) {
                weight.clone_from(cell);
            }
        }
        let onward = upper.part(pivots.clone(), pivots.end..width);
        add_product(&mut later[pivots.end..], width, self.panel.window().transposed(), onward);
        self.tally.disturbances += rows.len() * (units + pivots.len() + 1);
    }

    /// Replaces b by x, which have a row for each state and any number of columns.
    pub fn solve(&self, x: &mut [N], transposed: bool, watch: &mut Watch) {
        let size = self.matrix.rows;
        let square = self.matrix.window().part(0..size, 0..size);
        let matrix = if transposed { square.transposed() } else { square };
        Substitution { matrix, divides: !transposed }.forward(x, 0..size, watch);
        Substitution { matrix, divides: transposed }.backward(x, 0..size, watch);
    }

    /// With only the first so many states removed: gives each of those its own part of x, and the others their b
    /// without them.
    pub fn pass_forward(&self, pivots: usize, b: &mut [N], watch: &mut Watch) {
        let (matrix, (removed, kept)) = (self.matrix.window(), b.split_at_mut(pivots));
        Substitution { matrix: matrix.part(0..pivots, 0..pivots), divides: true }.forward(removed, 0..pivots, watch);
        add_product(kept, 1, matrix.part(pivots..matrix.rows, 0..pivots), Window::new(removed, pivots, 1));
    }

    /// Completes x on the removed states, given that of the others.
    pub fn pass_back(&self, pivots: usize, x: &mut [N], watch: &mut Watch) {
        let (matrix, size, width) = (self.matrix.window(), self.matrix.rows, x.len() / self.matrix.rows);
        let (removed, kept) = x.split_at_mut(pivots * width);
        watch.note_least(least_positive(kept));
        add_product(removed, width, matrix.part(0..pivots, pivots..size), Window::new(kept, size - pivots, width));
        Substitution { matrix: matrix.part(0..pivots, 0..pivots), divides: false }.backward(removed, 0..pivots, watch);
    }
}

/// A multiple of [`LEAF`] from the start.
fn middle(rows: &Range<usize>) -> usize {
    rows.start + (rows.len() / 2).next_multiple_of(LEAF)
}

#[inline(always)]
pub(super) fn divide<N: Number>(values: &mut [N], pivot: &N, watch: &mut Watch) {
    vectorized!(|_| {
        if N::NARROW
            && let Some(least) = least_positive(values)
        {
            watch.note_least(Some(least / pivot.nearest_f64()));
        }
        for value in values {
            *value = value.divided(pivot);
        }
    });
}

/// Removes from `row` the states whose finished rows are `pivots`, the first of them being state `first`.
#[inline(always)]
fn reduce<N: Number>(row: &mut [N], pivots: &[N], first: usize) {
    let width = row.len();
    for (start, group) in (first..).step_by(4).zip(pivots.chunks(4 * width)) {
        // Four pivots at a time, so that the row is loaded and stored a quarter as often.
        let is_fused = N::NARROW && group.len() == 4 * width;
        let end = if is_fused { start + 4 } else { width };
        for (index, pivot) in (start..).zip(group.chunks(width)) {
            let (before, after) = row.split_at_mut(index + 1);
            add_multiple(&mut after[..end - index - 1], &before[index], &pivot[index + 1..]);
        }
        let (before, after) = row.split_at_mut(end);
        if is_fused && !before[start..].iter().all(N::is_zero) {
            let onward = |k: usize| &group[k * width + end..(k + 1) * width];
            let weights: [N; 4] = std::array::from_fn(|k| before[start + k].clone());
            for (cell, a, b, c, d) in itertools::izip!(after, onward(0), onward(1), onward(2), onward(3)) {
                cell.add_product(&weights[0], a);
                cell.add_product(&weights[1], b);
                cell.add_product(&weights[2], c);
                cell.add_product(&weights[3], d);
            }
        }
    }
}

/// Each row of x gains the rows before it, or those after it, times the matrix's entries. It is then divided by the
/// diagonal, if this `divides`.
struct Substitution<'a, N> {
    matrix: Window<'a, N>,
    divides: bool,
}

impl<N: Number> Substitution<'_, N> {
    /// Returns the roundings that a column of x has met on the way.
    fn forward(&self, x: &mut [N], rows: Range<usize>, watch: &mut Watch) -> usize {
        let width = x.len() / self.matrix.rows.max(1);
        if rows.len() <= LEAF {
            for row in rows.clone() {
                let (earlier, own) = x[..(row + 1) * width].split_at_mut(row * width);
                self.finish(row, own, rows.start..row, &earlier[rows.start * width..], watch);
            }
            return 2 * rows.len();
        }
        let (first, second) = (rows.start..middle(&rows), middle(&rows)..rows.end);
        let before = self.forward(x, first.clone(), watch);
        let (known, rest) = x[first.start * width..].split_at_mut(first.len() * width);
        add_product(
            rest,
            width,
            self.matrix.part(second.clone(), first.clone()),
            Window::new(known, first.len(), width),
        );
        before + first.len() + 1 + self.forward(x, second, watch)
    }

    fn backward(&self, x: &mut [N], rows: Range<usize>, watch: &mut Watch) {
        let width = x.len() / self.matrix.rows.max(1);
        if rows.len() <= LEAF {
            for row in rows.clone().rev() {
                let (own, later) = x[row * width..].split_at_mut(width);
                self.finish(row, own, row + 1..rows.end, later, watch);
            }
            return;
        }
        let (first, second) = (rows.start..middle(&rows), middle(&rows)..rows.end);
        self.backward(x, second.clone(), watch);
        let (rest, known) = x[first.start * width..].split_at_mut(first.len() * width);
        add_product(
            rest,
            width,
            self.matrix.part(first.clone(), second.clone()),
            Window::new(known, second.len(), width),
        );
        self.backward(x, first, watch);
    }

    /// `known` starts with the rows `others`.
    fn finish(&self, row: usize, own: &mut [N], others: Range<usize>, known: &[N], watch: &mut Watch) {
        vectorized!(|_| for (other, values) in others.zip(known.chunks_exact(own.len())) {
            add_multiple(own, self.matrix.at(row, other), values);
        });
        if self.divides {
            divide(own, self.matrix.at(row, row), watch);
        } else {
            watch.note_least(vectorized!(|_| least_positive(own)));
        }
    }
}
