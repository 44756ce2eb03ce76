//! Dense LU with partial pivoting, through nalgebra.

use nalgebra::{DMatrix, DVector, Dyn, LU};

use super::matrix::Matrix;
use super::monitor::{Monitor, Proposer, Stall};

pub const MOST_STATES: usize = 2_000;

/// The factors of D⁻¹A.
pub struct Lu {
    factors: LU<f64, Dyn, Dyn>,
    diagonal: DVector<f64>,
}

impl Lu {
    pub fn new(matrix: &Matrix) -> Self {
        let mut dense = DMatrix::identity(matrix.size(), matrix.size());
        for row in 0..matrix.size() {
            matrix.row(row).for_each(|(column, weight)| dense[(row, column)] = -weight / matrix.diagonal[row]);
        }
        Self { factors: dense.lu(), diagonal: DVector::from_column_slice(&matrix.diagonal) }
    }
}

impl Proposer for &Lu {
    fn propose(&mut self, rhs: &[f64], _: &[f64], _: &mut Monitor) -> Result<Vec<f64>, Stall> {
        let scaled = DVector::from_column_slice(rhs).component_div(&self.diagonal);
        self.factors.solve(&scaled).map(|x| x.data.into()).ok_or(Stall::Stiff)
    }
}
