//! The incomplete factorisation (E − L) E⁻¹ (E − U), which differs from A only through its diagonal E.
//!
//! Eisenstat's rearrangement makes the preconditioner and the product together cost one pass over the matrix.

use super::bicgstab::Preconditioned;
use super::matrix::Matrix;

/// The share of the dropped fill that is moved to the diagonal. All of it would be exact for a constant x, which
/// slowly mixing chains nearly have, but would let pivots vanish.
fn compensation() -> f64 {
    std::env::var("KQ_OM").map_or(0.9, |v| v.parse().unwrap())
}

/// E⁻¹, found without subtracting. The transposed system has the same.
pub fn inverse_pivots(matrix: &Matrix) -> Vec<f64> {
    /// A finished row's pivot is `onward + surplus`.
    struct Row {
        onward: f64,
        surplus: f64,
    }
    let om = compensation();
    let (mut rows, mut inverse) = (Vec::<Row>::with_capacity(matrix.size()), Vec::<f64>::with_capacity(matrix.size()));
    for index in 0..matrix.size() {
        let mut surplus = matrix.leak[index];
        for (earlier, weight) in matrix.lower.row(index) {
            let found = matrix.upper.columns_of(earlier).binary_search(&(index as u32));
            let back = found.map_or(0.0, |at| matrix.upper.values_of(earlier)[at]);
            let dropped = (rows[earlier].onward - back).max(0.0);
            surplus += weight * ((rows[earlier].surplus + (1.0 - om) * dropped) * inverse[earlier]);
        }
        let onward: f64 = matrix.upper.values_of(index).iter().sum();
        // A pivot near zero would magnify the rounding of everything else.
        let surplus = surplus.max(1e-8 * matrix.diagonal[index]);
        inverse.push((onward + surplus).recip());
        rows.push(Row { onward, surplus });
    }
    inverse
}

/// The system scaled by S = (E − L)⁻¹.
pub struct Incomplete<'a> {
    pub matrix: &'a Matrix,
    pub inverse_pivots: &'a [f64],
}

impl Preconditioned for Incomplete<'_> {
    fn scale(&self, residual: &[f64]) -> Vec<f64> {
        let mut scaled = vec![0.0; residual.len()];
        for row in 0..residual.len() {
            scaled[row] = (residual[row] + self.matrix.lower.dot(row, &scaled)) * self.inverse_pivots[row];
        }
        scaled
    }

    #[inline]
    fn unscale(&self, scaled: &[f64], row: usize) -> f64 {
        scaled[row] / self.inverse_pivots[row] - self.matrix.lower.dot(row, scaled)
    }

    fn apply(&mut self, input: &[f64], step: &mut [f64], image: &mut [f64]) {
        let (matrix, inverse) = (self.matrix, self.inverse_pivots);
        for row in (0..input.len()).rev() {
            step[row] = input[row] + matrix.upper.dot(row, step) * inverse[row];
        }
        // A = (E − L) + (E − U) + (D − 2E), and (E − U) step = E input.
        for row in 0..input.len() {
            let own = input[row] + (matrix.diagonal[row] * inverse[row] - 2.0) * step[row];
            image[row] = own + matrix.lower.dot(row, image) * inverse[row];
        }
        super::vectors::add_scaled(image, 1.0, step);
    }
}
