//! The methods to try on a large part, in order, and how long to bear with each.

use super::iterative::Precision::{self, Double, Single};
use super::matrix::Matrix;
use super::monitor::Patience;
use super::ordering::Character;
use super::part::Part;
use super::stationary::Sweep;
use crate::error::{Error, ErrorKind};
use crate::number::Scalar;
use crate::options::Method;

/// The entries that an iterative method may touch by default: about ten seconds.
const DEFAULT_WORK: usize = 6_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rung {
    Sweeps(Sweep),
    Lu,
    CheapElimination,
    Elimination,
    /// BiCGSTAB with a sweep as its preconditioner, for as long as it is quick.
    BriefBicgstab(Precision),
    Multigrid(Precision),
    Bicgstab,
}

impl Rung {
    pub fn ladder(method: Method) -> &'static [Self] {
        match method {
            Method::GaussSeidel => &[Self::Sweeps(Sweep::GaussSeidel)],
            Method::Jacobi => &[Self::Sweeps(Sweep::Jacobi)],
            Method::Lu => &[Self::Lu],
            Method::Elimination => &[Self::Elimination],
            Method::Bicgstab => &[
                Self::BriefBicgstab(Single),
                Self::BriefBicgstab(Double),
                Self::Multigrid(Single),
                Self::Multigrid(Double),
                Self::Bicgstab,
            ],
            _ => &[
                Self::CheapElimination,
                Self::BriefBicgstab(Single),
                Self::BriefBicgstab(Double),
                Self::Multigrid(Single),
                Self::Multigrid(Double),
                Self::Elimination,
                Self::Bicgstab,
            ],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sweeps(Sweep::GaussSeidel) => "gauss-seidel",
            Self::Sweeps(Sweep::Jacobi) => "jacobi",
            Self::Lu => "lu",
            Self::CheapElimination | Self::Elimination => "elimination",
            Self::BriefBicgstab(Single) => "bicgstab with sweeps in f32",
            Self::BriefBicgstab(Double) | Self::Bicgstab => "bicgstab with sweeps",
            Self::Multigrid(Single) => "bicgstab with multigrid in f32",
            Self::Multigrid(Double) => "bicgstab with multigrid",
        }
    }

    pub fn patience<W: Scalar>(self, part: &Part<'_, W>, matrix: &Matrix, allowed: Option<usize>) -> Patience {
        let sweeps = (DEFAULT_WORK / (matrix.entries() + 2 * matrix.size() + 10)).max(2_000);
        let (total, each, grace) = match self {
            Self::BriefBicgstab(Single) | Self::Multigrid(Single) => (usize::MAX, 20, 6),
            // Under drift the residual stays level until the iterations have crossed the chain, and then falls fast.
            Self::BriefBicgstab(Double) if Character::of(part.weights, part.states).is_drifting() => {
                let across = matrix.size().isqrt().clamp(150, 1_200);
                (usize::MAX, across, across / 3)
            }
            Self::BriefBicgstab(Double) => (usize::MAX, 150, 40),
            Self::Multigrid(Double) => (usize::MAX, 150, 30),
            Self::Bicgstab => {
                let most = (sweeps / 3).min(200 + 10 * matrix.size());
                (sweeps / 3, allowed.unwrap_or(most), most / 3)
            }
            _ => (sweeps, usize::MAX, allowed.unwrap_or(sweeps).max(sweeps) / 8),
        };
        Patience { total: allowed.unwrap_or(total), each, grace }
    }
}

/// One error from those of all the rungs, with what to try next.
pub fn refusal(method: Method, states: usize, mut failures: Vec<(Rung, Error)>) -> Error {
    if failures.len() > 1 {
        failures.retain(|(rung, _)| !matches!(rung, Rung::BriefBicgstab(_) | Rung::Multigrid(Single)));
    }
    let told = itertools::join(failures.iter().map(|(_, error)| error), "; ");
    match (method, failures.iter().all(|(_, error)| error.kind() == ErrorKind::Limit)) {
        (Method::Auto, _) => Error::unproven(format!(
            "no method could prove a component of {states} states: {told}. Try fewer --measures, a looser --tolerance \
             or a larger --max-iterations"
        )),
        (_, true) => Error::limit(format!("{told}. Try --method auto")),
        (_, false) => Error::unproven(format!("{told}. Try --method auto, or a looser --tolerance")),
    }
}
