//! Methods that propose a solution. No proposal is trusted: it can cost time, but cannot change a bound.

mod bicgstab;
mod deflation;
mod krylov;
mod lu;
pub mod magnitudes;
mod monitor;
mod multigrid;
mod plain;
pub mod refine;
mod ssor;
mod stationary;

pub use self::deflation::Deflation;
pub use self::lu::Lu;
pub use self::monitor::{Budget, Monitor};
pub use self::multigrid::{conjugate, multigrid};
pub use self::plain::plain;
pub use self::ssor::ssor;
pub use self::stationary::{Stationary, Sweep};
use super::direct::Factors;
use super::failure::Failure;

/// Gives one over the change that may be left in each of some rows, from the first of them.
pub type Goal<'a> = &'a (dyn Fn(usize, &mut [f64]) + Sync);

/// Anything that can guess at the solution of (I − P) x = b, with P = D⁻¹W.
pub trait Proposer: Send + Sync {
    /// Replaces b, whose largest entry is 1, by the guess. It may stop short of `goal` where its floats can do no better.
    /// If it fails for being slow, b is what it had gained by then.
    fn propose(&mut self, b: &mut [f64], goal: Goal<'_>, monitor: &mut Monitor) -> Result<(), Failure>;
}

/// The floats that a method runs in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    F32,
    F64,
}

/// Factors in `f64`, for when their own bound is too wide or void.
pub struct Factored<'a> {
    pub factors: &'a Factors<f64>,
    pub diagonal: &'a [f64],
    pub transposed: bool,
}

impl Proposer for Factored<'_> {
    fn propose(&mut self, b: &mut [f64], _: Goal<'_>, _: &mut Monitor) -> Result<(), Failure> {
        b.iter_mut().zip(self.diagonal).for_each(|(b, diagonal)| *b *= diagonal);
        self.factors.solve(b, self.transposed);
        Ok(())
    }
}
