//! Full matrices, and the one product that all dense work comes down to.

use std::ops::Range;

use nalgebra::{DMatrixView, DMatrixViewMut, Dyn};

use crate::number::Number;
use crate::parallel::simd::{LANES, vectorized};
use crate::parallel::{repeated, side_by_side};

/// From this many multiply-adds a product of floats is worth packing for nalgebra's kernel, and then worth threads.
const PACKED_WORK: usize = 4_000;
const THREADED_WORK: usize = 1 << 20;
/// A multiply-add in any other arithmetic takes at least this many times as long.
const SLOWER: usize = 16;

/// Row by row.
#[derive(Clone, Debug)]
pub struct Dense<N> {
    pub rows: usize,
    pub width: usize,
    pub cells: Vec<N>,
}

impl<N> Default for Dense<N> {
    fn default() -> Self {
        Self { rows: 0, width: 0, cells: Vec::new() }
    }
}

impl<N> Dense<N> {
    pub fn of_column(cells: Vec<N>) -> Self {
        Self { rows: cells.len(), width: 1, cells }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[N] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [N] {
        &mut self.cells[row * self.width..][..self.width]
    }

    pub fn window(&self) -> Window<'_, N> {
        Window::new(&self.cells, self.rows, self.width)
    }
}

impl<N: Number> Dense<N> {
    pub fn zeros(rows: usize, width: usize) -> Self {
        // Floats come zeroed from the system, at no cost until they are used.
        let cells = if N::NARROW { vec![N::zero(); rows * width] } else { repeated(N::zero(), rows * width) };
        Self { rows, width, cells }
    }

    /// Becomes zeros of another shape, in the room that it has.
    pub fn reset(&mut self, rows: usize, width: usize) {
        (self.rows, self.width) = (rows, width);
        self.cells.clear();
        self.cells.resize(rows * width, N::zero());
    }

    pub fn column(&self, column: usize) -> Vec<N> {
        self.cells.iter().skip(column).step_by(self.width).cloned().collect()
    }

    pub fn set_column(&mut self, column: usize, values: Vec<N>) {
        for (cell, value) in self.cells.iter_mut().skip(column).step_by(self.width).zip(values) {
            *cell = value;
        }
    }

    pub fn product(a: Window<'_, N>, b: Window<'_, N>) -> Self {
        let mut product = Self::zeros(a.rows, b.columns);
        add_product(&mut product.cells, b.columns, a, b);
        product
    }
}

/// A rectangle within a matrix, or the transpose of one.
pub struct Window<'a, N> {
    cells: &'a [N],
    pub rows: usize,
    pub columns: usize,
    /// How far apart the rows are, and the columns. One of them is 1.
    strides: (usize, usize),
}

impl<N> Clone for Window<'_, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N> Copy for Window<'_, N> {}

impl<'a, N> Window<'a, N> {
    #[inline(always)]
    pub fn new(cells: &'a [N], rows: usize, columns: usize) -> Self {
        Self { cells, rows, columns, strides: (columns, 1) }
    }

    #[inline(always)]
    pub fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let first = rows.start * self.strides.0 + columns.start * self.strides.1;
        Self { cells: self.cells.get(first..).unwrap_or_default(), rows: rows.len(), columns: columns.len(), ..self }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { cells: self.cells, rows: self.columns, columns: self.rows, strides: (self.strides.1, self.strides.0) }
    }

    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> &'a N {
        &self.cells[row * self.strides.0 + column * self.strides.1]
    }

    /// Of a window that is not transposed.
    #[inline(always)]
    fn row(self, row: usize) -> &'a [N] {
        &self.cells[row * self.strides.0..][..self.columns]
    }
}

impl<'a, N: Number> Window<'a, N> {
    /// nalgebra goes by columns, so it is given the transpose.
    fn for_nalgebra(self) -> Option<DMatrixView<'a, f64, Dyn, Dyn>> {
        let (row_stride, column_stride) = self.strides;
        Some(DMatrixView::from_slice_with_strides(
            N::floats(self.cells)?,
            self.columns,
            self.rows,
            column_stride,
            row_stride,
        ))
    }
}

/// Adds a × b to the matrix whose rows start `stride` apart in `out`. `b` must not be transposed.
///
/// The order of each sum is not fixed. Where nothing is negative or underflows, an entry is still within one rounding
/// for each of its terms, and one more.
pub fn add_product<N: Number>(out: &mut [N], stride: usize, a: Window<'_, N>, b: Window<'_, N>) {
    debug_assert!(a.columns == b.rows && b.strides.1 == 1);
    let work = a.rows * a.columns * b.columns * if N::NARROW { 1 } else { SLOWER };
    if work == 0 {
        return;
    }
    let threads = if work < THREADED_WORK { 1 } else { crate::parallel::pool::threads() };
    if threads == 1 {
        return add_on_one_thread(out, stride, a, b);
    }
    let each = a.rows.div_ceil(threads);
    side_by_side(true, out.chunks_mut(each * stride).take(a.rows.div_ceil(each)), |piece, out| {
        let rows = piece * each..a.rows.min((piece + 1) * each);
        add_on_one_thread(out, stride, a.part(rows, 0..a.columns), b);
    });
}

fn add_on_one_thread<N: Number>(out: &mut [N], stride: usize, a: Window<'_, N>, b: Window<'_, N>) {
    if a.rows * a.columns * b.columns >= PACKED_WORK
        && a.rows.min(a.columns).min(b.columns) > 5
        && let (Some(out), Some(left), Some(right)) = (N::floats_mut(out), b.for_nalgebra(), a.for_nalgebra())
    {
        return DMatrixViewMut::from_slice_with_strides_mut(out, b.columns, a.rows, 1, stride)
            .gemm(1.0, &left, &right, 1.0);
    }
    let is_vector = b.columns == 1 && b.strides.0 == 1 && stride == 1;
    vectorized!(|_| {
        if is_vector && a.strides.1 == 1 {
            for (row, out) in out[..a.rows].iter_mut().enumerate() {
                *out = out.plus(&dot(a.row(row), &b.cells[..b.rows]));
            }
        } else if is_vector {
            for (column, factor) in b.cells[..b.rows].iter().enumerate() {
                add_multiple(&mut out[..a.rows], factor, a.transposed().row(column));
            }
        } else {
            for row in 0..a.rows {
                let out = &mut out[row * stride..][..b.columns];
                for term in 0..a.columns {
                    add_multiple(out, a.at(row, term), b.row(term));
                }
            }
        }
    });
}

/// `out += factor × values`.
#[inline(always)]
pub fn add_multiple<N: Number>(out: &mut [N], factor: &N, values: &[N]) {
    if !factor.is_zero() {
        for (cell, value) in out.iter_mut().zip(values) {
            cell.add_product(factor, value);
        }
    }
}

/// In several sums, which do not wait for each other.
#[inline(always)]
fn dot<N: Number>(a: &[N], b: &[N]) -> N {
    let ((a, last_a), (b, last_b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut total = N::zero();
    if !a.is_empty() {
        let mut sums: [N; LANES] = std::array::from_fn(|_| N::zero());
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                sums[lane].add_product(&a[lane], &b[lane]);
            }
        }
        total = sums.iter().fold(total, |total, sum| total.plus(sum));
    }
    for (a, b) in last_a.iter().zip(last_b) {
        total.add_product(a, b);
    }
    total
}

/// The least positive number among floats that are not negative. Any other arithmetic gives none.
#[inline(always)]
pub fn least_positive<N: Number>(values: &[N]) -> Option<f64> {
    // Such floats sort as their bits do, and taking 1 from the bits sends 0 to the top.
    let key = |value: &f64| (value.to_bits().wrapping_sub(1) & (u64::MAX >> 1)) as i64;
    let least = N::floats(values)?.iter().map(key).fold(i64::MAX, i64::min);
    (least < i64::MAX).then(|| f64::from_bits(least as u64 + 1))
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    /// Small whole numbers, so that every order of summing gives the same result.
    #[test]
    fn every_shape_and_layout_of_product_gives_the_sums_of_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        for (rows, depth, columns, is_transposed) in iproduct!([1, 7, 130], [1, 9, 110], [1, 6, 90], [false, true]) {
            let mut draw = |rows, width| Dense {
                rows,
                width,
                cells: Vec::from_iter((0..rows * width).map(|_| f64::from(random.u8(..4)))),
            };
            let (whole, b, before) = (draw(140, 140), draw(depth, columns), draw(rows, columns));
            let a = if is_transposed { whole.window().transposed() } else { whole.window() }
                .part(3..3 + rows, 2..2 + depth);
            let mut after = before.clone();
            add_product(&mut after.cells, columns, a, b.window());
            for (row, column) in iproduct!(0..rows, 0..columns) {
                let sum: f64 = (0..depth).map(|term| a.at(row, term) * b.row(term)[column]).sum();
                assert_eq!(after.row(row)[column], before.row(row)[column] + sum);
            }
        }
    }

    #[test]
    fn zeros_are_not_the_least() {
        assert_eq!([least_positive(&[0.0, 3e-320, 0.5]), least_positive(&[0.0])], [Some(3e-320), None]);
    }
}
