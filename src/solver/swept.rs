//! One Gauss–Seidel sweep as a preconditioner. The sweep and the product together cost one pass over the matrix.

use super::bicgstab::Preconditioned;
use super::kernels::{Pass, Sweeper};
use super::matrix::Matrix;

/// The system x = G x + S b, where G is a sweep with no right-hand side and S is a sweep from zero.
pub struct Swept<'a> {
    sweeper: Sweeper<'a>,
    backward: bool,
}

impl<'a> Swept<'a> {
    /// Sweeps in the direction that puts more of the successors first.
    pub fn new(matrix: &'a Matrix) -> Self {
        let lean = |from: usize| {
            matrix.row(from).map(|(to, weight)| if to > from { weight } else { -weight }).sum::<f64>()
                / matrix.diagonal[from]
        };
        Self {
            sweeper: Sweeper::new(matrix),
            backward: super::vectors::sample(matrix.size()).map(lean).sum::<f64>() > 0.0,
        }
    }
}

impl Preconditioned for Swept<'_> {
    fn scale(&mut self, residual: &[f64]) -> Vec<f64> {
        let (pass, mut scaled) =
            (Pass { b: Some(residual), backward: self.backward, damping: 1.0 }, vec![0.0; residual.len()]);
        self.sweeper.sweep(pass, &mut scaled, |_, x| x.fill(0.0), |_, x, out| out.copy_from_slice(x));
        scaled
    }

    /// S⁻¹ is D less a part of W, so this is right within a factor of two or so.
    #[inline]
    fn unscale(&self, scaled: &[f64], row: usize) -> f64 {
        1.5 * scaled[row] * self.sweeper.matrix.diagonal[row]
    }

    fn apply(&mut self, input: &[f64], image: &mut [f64]) {
        let start = |first: usize, x: &mut [f64]| x.copy_from_slice(&input[first..first + x.len()]);
        let finish = |first: usize, x: &[f64], out: &mut [f64]| {
            itertools::izip!(out, &input[first..], x).for_each(|(out, old, new)| *out = old - new)
        };
        self.sweeper.sweep(Pass { b: None, backward: self.backward, damping: 1.0 }, image, start, finish);
    }

    fn step(&self) -> Option<&[f64]> {
        None
    }
}
