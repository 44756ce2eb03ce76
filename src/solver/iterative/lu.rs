//! Dense LU with partial pivoting, through nalgebra.

use nalgebra::{DMatrix, DVector, Dyn, LU};

use super::{Goal, Monitor, Proposer};
use crate::solver::failure::Failure;
use crate::solver::proof::equations::Equations;

/// The factors of I − P.
pub struct Lu(LU<f64, Dyn, Dyn>);

impl Lu {
    pub fn new(equations: &Equations<'_>) -> Self {
        let mut dense = DMatrix::identity(equations.size(), equations.size());
        for (row, diagonal) in equations.diagonal.iter().enumerate() {
            equations.rows.inner(row).for_each(|(column, weight)| dense[(row, column)] = -weight / diagonal);
        }
        Self(dense.lu())
    }
}

impl Proposer for Lu {
    fn propose(&mut self, b: &mut [f64], _: Goal<'_>, _: &mut Monitor) -> Result<(), Failure> {
        b.copy_from_slice(self.0.solve(&DVector::from_column_slice(b)).ok_or(Failure::Stiff)?.as_slice());
        Ok(())
    }
}
