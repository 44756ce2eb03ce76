//! A small chain's matrix, as a factor of products. In floats no positive entry is let fall below a floor.

use crate::matrix::{Csr, Dense, add_multiple};
use crate::message::Result;
use crate::number::Number;
use crate::parallel::simd::vectorized;
use crate::parallel::{pool, side_by_side};

/// The product of two such floats does not underflow, so a 0 is always a true 0.
pub const FLOOR: f64 = 1e-150;
/// The packed product of floats is about this many times as quick as a loop that skips zeros.
pub const PACKING_GAIN: usize = 10;
/// From this many multiply-adds, the rows of a product go side by side.
const THREADED_WORK: usize = 100_000;

/// Square, with no negative entry. Vectors are rows, and are multiplied from the left.
#[derive(Clone)]
pub enum Matrix<N> {
    Sparse(Csr<N>),
    Full(Dense<N>),
}

impl<N: Number> Matrix<N> {
    pub fn size(&self) -> usize {
        match self {
            Self::Sparse(matrix) => matrix.rows(),
            Self::Full(matrix) => matrix.rows,
        }
    }

    /// The entries that are stored.
    pub fn entries(&self) -> &[N] {
        match self {
            Self::Sparse(matrix) => &matrix.values,
            Self::Full(matrix) => &matrix.cells,
        }
    }

    /// `rows` × this matrix.
    pub fn applied_to(&self, rows: &Dense<N>) -> Result<Dense<N>> {
        let has_few_zeros =
            || rows.cells.iter().filter(|cell| !cell.is_zero()).count() * PACKING_GAIN > rows.cells.len();
        let mut product = match self {
            Self::Full(matrix) if N::NARROW && has_few_zeros() => Dense::product(rows.window(), matrix.window()),
            _ => self.row_by_row(rows)?,
        };
        raise(&mut product.cells);
        pool::check().map(|()| product)
    }

    pub fn squared(&self) -> Result<Self> {
        let product = match self {
            Self::Sparse(matrix) => self.applied_to(&in_full(matrix, 0..matrix.rows(), matrix.rows())),
            Self::Full(matrix) => self.applied_to(matrix),
        };
        product.map(Self::Full)
    }

    fn row_by_row(&self, rows: &Dense<N>) -> Result<Dense<N>> {
        let mut product = Dense::<N>::zeros(rows.rows, rows.width);
        let is_large = rows.rows > 1 && rows.rows * self.entries().len() >= THREADED_WORK;
        let outcomes = side_by_side(is_large, product.cells.chunks_mut(rows.width.max(1)), |row, sums| {
            pool::check()?;
            for (from, weight) in rows.row(row).iter().enumerate().filter(|(_, weight)| !weight.is_zero()) {
                match self {
                    Self::Sparse(matrix) => {
                        matrix.row(from).for_each(|(to, entry)| sums[to].add_product(weight, entry))
                    }
                    Self::Full(matrix) => add_multiple(sums, weight, matrix.row(from)),
                }
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<()>>().map(|()| product)
    }
}

/// Some sparse rows, written out.
pub fn in_full<N: Number>(sparse: &Csr<N>, rows: std::ops::Range<usize>, width: usize) -> Dense<N> {
    let mut full = Dense::<N>::zeros(rows.len(), width);
    for (at, row) in rows.enumerate() {
        let cells = full.row_mut(at);
        for (column, value) in sparse.row(row) {
            cells[column] = cells[column].plus(value);
        }
    }
    full
}

/// Raises the positive floats that are under the floor.
pub fn raise<N: Number>(cells: &mut [N]) {
    if let Some(floats) = N::floats_mut(cells) {
        vectorized!(|_| {
            for float in floats {
                *float = if (*float > 0.0) & (*float < FLOOR) { FLOOR } else { *float };
            }
        });
    }
}

/// A number that is known to be positive, though a float may have underflowed.
#[inline(always)]
pub fn raised<N: Number>(positive: N) -> N {
    if N::NARROW && positive.nearest_f64() < FLOOR { N::from_f64(FLOOR) } else { positive }
}
