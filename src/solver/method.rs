//! The methods that a user can name.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::message::words::choose;
use crate::message::{Error, Result};

/// A way to an answer. A named method is the one that runs, or the job is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Picks a method for each strongly connected component, and changes it when progress stalls.
    Auto,
    /// Gauss–Seidel sweeps, successors first.
    GaussSeidel,
    /// Jacobi sweeps.
    Jacobi,
    /// Preconditioned BiCGSTAB.
    Bicgstab,
    /// Sparse, subtraction-free elimination.
    Elimination,
    /// Dense LU, for up to 2,000 states.
    Lu,
    /// Dynamic programming on a game's rules, for games without cycles.
    Dp,
    /// The product of a game's one-player walks.
    Race,
}

impl Method {
    /// Every method.
    pub const ALL: &'static [Self] = &[
        Self::Auto,
        Self::GaussSeidel,
        Self::Jacobi,
        Self::Bicgstab,
        Self::Elimination,
        Self::Lu,
        Self::Dp,
        Self::Race,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::GaussSeidel => "gauss-seidel",
            Self::Jacobi => "jacobi",
            Self::Bicgstab => "bicgstab",
            Self::Elimination => "elimination",
            Self::Lu => "lu",
            Self::Dp => "dp",
            Self::Race => "race",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose(name, &Self::ALL.iter().map(|&method| (method.name(), method)).collect_vec())
    }
}
