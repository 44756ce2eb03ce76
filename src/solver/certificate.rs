//! The proof. A⁻¹ has no negative entry, so if |b − A x̃| ≤ δ q in every row, then |x̃ − x| ≤ δ A⁻¹q.
//!
//! With q = b that is a relative bound by itself. Any other q needs an upper bound on A⁻¹q, which is the same
//! argument once more.

use std::array::from_fn;

use multiversion::multiversion;

use super::matrix::{LANES, Lanes, Matrix, load, store};
use super::vectors::{in_chunks, largest};
use crate::number::Double;
use crate::number::double::{two_product, two_sum};

const U_SQUARED: f64 = 1.24e-32;
/// More than underflow can take from one row, and large enough that no quotient with it is slow.
const UNDERFLOW: f64 = 1e-305;

/// One row of b − A x̃: within `noise`, and one rounding, of `value`.
#[derive(Clone, Copy, Default)]
pub struct Residual {
    pub value: f64,
    pub noise: f64,
}

/// Evaluates b − A x̃ as compensated dot products.
pub fn residual(matrix: &Matrix, b: &[Double], x: &[Double], out: &mut [Residual]) {
    in_chunks(out, |first, chunk| residual_rows(matrix, b, x, first, chunk));
}

#[multiversion(targets("x86_64+avx512f+avx2+fma", "x86_64+avx2+fma"))]
fn residual_rows(matrix: &Matrix, b: &[Double], x: &[Double], first: usize, out: &mut [Residual]) {
    for at in (0..out.len()).step_by(LANES) {
        let (row, zero) = (first + at, Double::default());
        let (b, own, diagonal_low) = (load(b, row, zero), load(x, row, zero), load(&matrix.diagonal_low, row, 0.0));
        let mut sums = Sums {
            sum: b.map(|b| b.high),
            lost: from_fn(|k| b[k].low - diagonal_low[k] * own[k].high),
            size: b.map(|b| b.high.abs()),
        };
        sums.add(&load(&matrix.diagonal, row, 1.0).map(|d| -d), own);
        for (columns, weights) in matrix.slice(row) {
            sums.add(weights, columns.map(|column| x[column as usize]));
        }
        let roundings = 2.0 * ((matrix.slice(row).len() + 4) as f64).powi(2) + (matrix.widest as f64).powi(2);
        let result = |k: usize| Residual {
            value: sums.sum[k] + sums.lost[k],
            noise: roundings * U_SQUARED * sums.size[k] + UNDERFLOW,
        };
        store(out, at, from_fn(result));
    }
}

/// For each row of a slice: a sum, what its roundings lost, and the sum of its terms' sizes.
struct Sums {
    sum: Lanes<f64>,
    lost: Lanes<f64>,
    size: Lanes<f64>,
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, weights: &Lanes<f64>, x: Lanes<Double>) {
        let (high, low) = (x.map(|x| x.high), x.map(|x| x.low));
        for k in 0..LANES {
            let product = two_product(weights[k], high[k]);
            let next = two_sum(self.sum[k], product.high);
            (self.sum[k], self.size[k]) = (next.high, self.size[k] + product.high.abs());
            self.lost[k] += next.low + weights[k].mul_add(low[k], product.low);
        }
    }
}

/// The least δ with |b − A x̃| ≤ δ q. `q` gives `None` for a row in which b and every x̃ are exactly 0.
pub fn ratio(residual: &[Residual], q: impl Fn(usize) -> Option<f64> + Sync) -> f64 {
    let share =
        |row: usize, q: f64| if q.is_finite() { (residual[row].value.abs() + residual[row].noise) / q } else { q };
    largest(residual.len(), |row| q(row).map_or(0.0, |q| share(row, q)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fair walk on 0..=n, where state i takes i (n − i) steps.
    fn bound_for(n: usize, steps: impl Fn(usize) -> Double) -> f64 {
        let row = |i: usize| [(i.checked_sub(1), 1.0), ((i + 2 < n).then_some(i + 1), 1.0)].into_iter();
        let matrix = Matrix::from_rows(n - 1, |_| 2, row);
        let x: Vec<Double> = (1..n).map(steps).collect();
        let mut rows = vec![Residual::default(); n - 1];
        residual(&matrix, &vec![2.0.into(); n - 1], &x, &mut rows);
        ratio(&rows, |_| Some(2.0))
    }

    fn truth(i: usize) -> Double {
        Double::from((i * (1000 - i)) as f64)
    }

    #[test]
    fn accepts_the_true_vector() {
        assert!(bound_for(1000, truth) < 1e-22);
    }

    #[test]
    fn never_claims_less_than_the_error_of_a_slightly_wrong_vector() {
        for error in [1e-3, 1e-8, 1e-15, 1e-20] {
            let one_wrong = |i| truth(i) + if i == 400 { truth(i).high * error } else { 0.0 };
            assert!(bound_for(1000, one_wrong) >= error);
            // Scaling the whole vector is the error that leaves the smallest residual.
            let all_wrong = bound_for(1000, |i| truth(i) + truth(i).high * error);
            assert!(all_wrong >= error * (1.0 - 1e-12) && all_wrong < error * 1.01);
        }
    }

    #[test]
    fn rejects_what_is_not_a_number() {
        for bad in [f64::NAN, f64::INFINITY] {
            assert_eq!(bound_for(1000, |i| if i == 7 { bad.into() } else { truth(i) }), f64::INFINITY);
        }
    }
}
