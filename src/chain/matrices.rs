//! To and from nalgebra's dense and sparse matrices.

use nalgebra::DMatrix;
use nalgebra_sparse::CsrMatrix;

use crate::chain::{Chain, Time};
use crate::message::{Error, Result};
use crate::number::Number;

/// A dense matrix of this many states takes 3.2 GB.
const DENSE_STATES: usize = 20_000;

/// Columns, and their values.
type Entries = (Vec<usize>, Vec<f64>);

impl Chain {
    /// A chain from a square matrix of weights whose rows are the "from" states.
    ///
    /// Rows need not sum to 1: each is taken in proportion. So give the whole matrix, with its absorbing states, and
    /// not just its transient block. With rates the diagonal is ignored, so a generator matrix can be given as it is.
    ///
    /// ```
    /// use kumquat::nalgebra::{self, dmatrix};
    /// use kumquat::{Chain, Time};
    ///
    /// let chain = Chain::from_dense(&dmatrix![3.0, 1.0; 0.0, 0.0], Time::Discrete)?;
    /// assert_eq!(chain.to_dense()?, dmatrix![0.75, 0.25; 0.0, 1.0]);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn from_dense(matrix: &DMatrix<f64>, time: Time) -> Result<Self> {
        Self::from_sparse(&CsrMatrix::from(matrix), time)
    }

    /// As [`Chain::from_dense`], from a sparse matrix.
    ///
    /// ```
    /// use kumquat::{Chain, Game, Time};
    ///
    /// let matrix = Game::built_in("kumquat-o")?.chain::<f64>()?.to_sparse();
    /// assert_eq!(matrix.nnz(), 176_004);
    /// assert_eq!(Chain::from_sparse(&matrix, Time::Discrete)?.absorbing_states().len(), 4);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn from_sparse(matrix: &CsrMatrix<f64>, time: Time) -> Result<Self> {
        let (rows, columns) = (matrix.nrows(), matrix.ncols());
        if rows != columns {
            return Err(Error::input(format!("a chain's matrix must be square, not {rows} by {columns}")));
        }
        let kept = matrix.triplet_iter().filter(|(from, to, _)| time == Time::Discrete || from != to);
        Self::from_transitions(rows, kept.map(|(from, to, &weight)| (from, to, weight)), time)
    }

    /// The stochastic matrix, or the rates, with a loop of 1 on each state that has no transition. A chance that is
    /// too small for a float becomes the least one, so that no way out is lost.
    pub fn to_sparse(&self) -> CsrMatrix<f64> {
        self.compressed(&|from, row| {
            row.extend(self.written_row(from).map(|(to, weight)| (to, weight.max(f64::from_bits(1)))))
        })
    }

    /// The matrix whose rows `fill` gives, each ascending.
    fn compressed(&self, fill: &dyn Fn(usize, &mut Entries)) -> CsrMatrix<f64> {
        let (states, most) = (self.state_count(), self.transition_count() + self.state_count());
        let (mut offsets, mut entries) = (vec![0], (Vec::with_capacity(most), Vec::with_capacity(most)));
        for from in 0..states {
            fill(from, &mut entries);
            offsets.push(entries.0.len());
        }
        CsrMatrix::try_from_csr_data(states, states, offsets, entries.0, entries.1).expect("the rows ascend")
    }

    /// For a chain with rates, its generator: each row sums to 0, and has no loop.
    pub fn to_generator(&self) -> Option<CsrMatrix<f64>> {
        if self.time != Time::Continuous {
            return None;
        }
        Some(self.compressed(&|from, row| {
            let ways_out = || self.transitions(from).filter(|(to, _)| *to != from).map(|(to, &rate)| (to, rate));
            let (total, _) = f64::total(self.transitions(from).filter(|(to, _)| *to != from).map(|(_, rate)| rate));
            row.extend(ways_out().filter(|(to, _)| *to < from));
            row.extend((total > 0.0).then_some((from, -total)));
            row.extend(ways_out().filter(|(to, _)| *to > from));
        }))
    }

    /// As [`Chain::to_sparse`], but dense. Refused past 20,000 states.
    pub fn to_dense(&self) -> Result<DMatrix<f64>> {
        if self.state_count() > DENSE_STATES {
            let count = self.state_count();
            return Err(Error::limit(format!("{count} states is past the limit of {DENSE_STATES} for a dense matrix")));
        }
        Ok(DMatrix::from(&self.to_sparse()))
    }
}
