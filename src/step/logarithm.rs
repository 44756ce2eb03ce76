//! A generator for a stochastic matrix: its principal logarithm, mended where that has negative rates.

use nalgebra::DMatrix;

use crate::matrix::Csr;
use crate::message::Result;
use crate::parallel::pool;

type Matrix = DMatrix<f64>;

/// Enough for an eigenvalue of 1e-11. One on the negative axis never converges.
const MOST_ITERATIONS: usize = 25;
const MOST_ROOTS: i32 = 12;
/// A negative rate that is smaller than this is the rounding of a zero.
const ROUNDING: f64 = 1e-12;

pub struct Generator {
    /// Without the diagonal.
    pub rates: Csr<f64>,
    /// How many negative rates were set to 0.
    pub mended: usize,
}

/// There is none if an eigenvalue is 0 or negative.
pub fn generator(probabilities: &Matrix) -> Result<Option<Generator>> {
    let Some(logarithm) = logarithm(probabilities.clone())? else { return Ok(None) };
    let size = logarithm.nrows();
    let mut generator = Generator { rates: Csr::with_capacity(size, size * size), mended: 0 };
    for (from, leads_to) in reachable(probabilities).iter().enumerate() {
        // Where no path leads the rate is 0, and its rounding must not open a way out of a closed class.
        let others = (0..size).filter(|&to| to != from && leads_to[to / 64] >> (to % 64) & 1 == 1);
        let rates = others.map(|to| (to, logarithm[(from, to)]));
        let positive: f64 = rates.clone().map(|(_, rate)| rate.max(0.0)).sum();
        let negative: f64 = rates.clone().map(|(_, rate)| (-rate).max(0.0)).sum();
        // Israel, Rosenthal and Wei (2001): the others, the diagonal among them, pay in proportion to their sizes.
        let kept = 1.0 - negative / (positive + (positive - negative).abs());
        for (to, rate) in rates {
            generator.mended += usize::from(rate < -ROUNDING);
            if rate > 0.0 && kept > 0.0 {
                generator.rates.push(to as u32, kept * rate);
            }
        }
        generator.rates.end_row();
    }
    Ok(Some(generator))
}

/// For each state, a bit for each that it leads to, by Warshall's algorithm.
fn reachable(matrix: &Matrix) -> Vec<Vec<u64>> {
    let size = matrix.nrows();
    let mut rows = vec![vec![0u64; size.div_ceil(64)]; size];
    for (to, column) in matrix.column_iter().enumerate() {
        rows.iter_mut().zip(column).for_each(|(row, &entry)| row[to / 64] |= u64::from(entry > 0.0) << (to % 64));
    }
    for middle in 0..size {
        let onward = rows[middle].clone();
        for row in rows.iter_mut().filter(|row| row[middle / 64] >> (middle % 64) & 1 == 1) {
            row.iter_mut().zip(&onward).for_each(|(bits, more)| *bits |= more);
        }
    }
    rows
}

/// The greatest sum of a row's sizes, or infinity if one is no number.
fn norm(matrix: &Matrix) -> f64 {
    matrix.abs().column_sum().iter().copied().fold(0.0, crate::parallel::larger)
}

/// By inverse scaling and squaring: square roots bring P near I, where log P = 2 atanh Z for Z = (P + I)⁻¹ (P − I).
fn logarithm(mut matrix: Matrix) -> Result<Option<Matrix>> {
    let identity = Matrix::identity(matrix.nrows(), matrix.ncols());
    for roots in 0..MOST_ROOTS {
        // The diagonal of P − I comes from the rest of its row, as 1 − 1e-20 has lost it.
        let mut change = matrix.clone();
        change.fill_diagonal(0.0);
        change.set_diagonal(&-change.column_sum());
        let Some(ratio) = (&matrix + &identity).lu().solve(&change) else { break };
        let square = &ratio * &ratio;
        if norm(&(&square * &square)) < 0.1 {
            return Ok(Some(inverse_tanh(ratio, &square)? * 2f64.powi(roots + 1)));
        }
        let Some(root) = square_root(matrix, &identity)? else { break };
        matrix = root;
    }
    Ok(None)
}

/// Z + Z³/3 + Z⁵/5 and so on.
fn inverse_tanh(ratio: Matrix, square: &Matrix) -> Result<Matrix> {
    let (mut sum, negligible) = (ratio.clone(), f64::EPSILON * norm(&ratio));
    let mut power = ratio;
    for exponent in (3..).step_by(2) {
        pool::check()?;
        power = &power * square;
        sum.zip_apply(&power, |sum, term| *sum += term / f64::from(exponent));
        if norm(&power) <= negligible {
            break;
        }
    }
    Ok(sum)
}

/// The principal one, by the product form of Denman and Beavers' iteration.
fn square_root(mut root: Matrix, identity: &Matrix) -> Result<Option<Matrix>> {
    let mut product = root.clone();
    for _ in 0..MOST_ITERATIONS {
        pool::check()?;
        let is_last = norm(&(&product - identity)) < 1e-8;
        let factors = product.clone().lu();
        let sign = factors.p().determinant::<f64>() * factors.u().diagonal().map(f64::signum).product();
        let Some(inverse) = factors.try_inverse().filter(|_| sign > 0.0) else { break };
        root = &root * (identity + &inverse) / 2.0;
        if is_last {
            return Ok(Some(root));
        }
        product = (product + inverse + identity * 2.0) / 4.0;
    }
    Ok(None)
}
