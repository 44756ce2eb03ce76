//! The arguments that the solver's bounds rest on. They take on trust:
//!
//! - the arithmetic of `number`, and the maxima of `parallel`;
//! - the rows as `block` and `batch` show them and copy them, with no inner column twice in a row;
//! - that `stages` puts successors first, and that `renewal` cuts each closed class at one state;
//! - that `direct` tallies every operation, and shows every operand to its watch for underflow.
//!
//! A = D − W is a non-singular M-matrix, so **A⁻¹ has no negative entry**, and b ≥ 0.
//!
//! | File | What it proves |
//! |---|---|
//! | `propagation` | Errors pass from one component to the next without growing |
//! | `rounding` | Elimination without subtraction is as good as its count of roundings |
//! | `equations`, `estimate`, `residual` | How far a vector is from solving a system, with the rounding of that figure |
//! | `certificate` | A small residual means a small error, whoever proposed the vector |
//! | `correction` | Elimination twice is far better than its count |
//! | `products` | The certificate for many columns at once |
//! | `scaling` | The certificate's floats stand for the numbers that were asked about |
//! | `censoring` | A stiff chain is as good as its pieces between a few states |
//! | `average` | A long-run average is as good as the shares, or lies between the least and greatest of a residual |

pub mod average;
pub mod censoring;
pub mod certificate;
pub mod correction;
pub mod equations;
pub mod estimate;
pub mod products;
pub mod propagation;
mod residual;
pub mod rounding;
pub mod scaling;

use crate::matrix::{Csr, Dense};
use crate::number::{Bounded, Number, Scalar};

/// A right-hand side, state by state. It is never negative.
pub type Rhs<'a, N> = &'a (dyn Fn(usize) -> Bounded<N> + Sync);

/// b. The commonest kinds are named, since a call for each state costs a third of a substitution.
pub enum RightSide<'a, N> {
    Zeros,
    Ones,
    /// Each row's total weight, its loop included.
    RowSums,
    /// Sets a state's row, which is all zeros, and returns its log error.
    Each(&'a (dyn Fn(usize, &mut [N]) -> f64 + Sync)),
}

impl<N: Number> RightSide<'_, N> {
    /// Sets a state's row, and returns its log error.
    #[inline(always)]
    fn fill<W: Scalar>(&self, weights: &Csr<W>, state: usize, row: &mut [N]) -> f64 {
        let Bounded { value, error } = match self {
            Self::Zeros | Self::Each(_) => Bounded::zero(),
            Self::Ones => Bounded::one(),
            Self::RowSums => Bounded::sum_of(weights.values_of(state)),
        };
        row.fill(value);
        if let Self::Each(fill) = self { fill(state, row) } else { error }
    }
}

/// Which of the two systems is solved.
pub enum Form<'a, N> {
    /// A x = b. Outside the states that are solved, x holds the boundary values.
    Direct(&'a RightSide<'a, N>),
    /// Aᵀ x = b, in place: x holds what enters each state, and what leaves the solved states is added to the others.
    Transposed,
}

/// x, and the log error of its every entry.
pub type Solution<N> = (Dense<N>, f64);

/// What one solve must deliver.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The log error allowed.
    pub tolerance: f64,
    pub transposed: bool,
    /// Whether x is at most 1, and an x under 2^-1100 may be given as anything that small.
    pub floored: bool,
}
