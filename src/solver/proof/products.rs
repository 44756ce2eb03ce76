//! The certificate for many columns at once, by products of full matrices.
//!
//! It is the argument of `certificate`: if |b − A x̃| ≤ q in every row, then |x̃ − x| ≤ A⁻¹q.

use itertools::izip;

use crate::matrix::{Dense, add_multiple, add_product};
use crate::number::{Number, log_error};
use crate::parallel::larger;
use crate::solver::block::Block;

/// A product is summed from pieces of this many terms, which keeps its rounding small.
const PIECE: usize = 128;
/// More than underflow can take from a row's sum.
const UNDERFLOW: f64 = 1e-305;

/// An upper bound on |b − A x| in each entry, or on |b − Aᵀ x|. `weights` begins with the block's W.
fn residual_bounds(block: &Block<'_>, weights: &Dense<f64>, [b, x]: [&Dense<f64>; 2], transposed: bool) -> Dense<f64> {
    let size = block.size();
    let square = weights.window().part(0..size, 0..size);
    let (matrix, mut bounds, mut piece) =
        (if transposed { square.transposed() } else { square }, b.clone(), Dense::default());
    for terms in (0..size).step_by(PIECE).map(|first| first..size.min(first + PIECE)) {
        piece.reset(size, x.width);
        add_product(&mut piece.cells, x.width, matrix.part(0..size, terms.clone()), x.window().part(terms, 0..x.width));
        add_multiple(&mut bounds.cells, &1.0, &piece.cells);
    }
    // The inflow has the roundings of one piece and one for each piece. The outflow has three, and this line a few more.
    let rounding = (PIECE + size / PIECE + 10) as f64 * f64::UNIT;
    for row in 0..size {
        let diagonal = block.diagonal(row).high;
        for (inflow, x) in izip!(bounds.row_mut(row), x.row(row)) {
            let outflow = diagonal * x;
            *inflow = (*inflow - outflow).abs() + rounding * inflow.max(outflow) + UNDERFLOW;
        }
    }
    bounds
}

/// The log error of x, whose zeros must be exact. `solve` works in place, and returns its own log error.
pub fn certify_solutions(
    block: &Block<'_>,
    weights: &Dense<f64>,
    [b, x]: [&Dense<f64>; 2],
    transposed: bool,
    solve: &dyn Fn(&mut Dense<f64>) -> f64,
) -> f64 {
    let mut doubts = residual_bounds(block, weights, [b, x], transposed);
    // Where x is 0, so are b and every term of the residual.
    for (doubt, _) in izip!(&mut doubts.cells, &x.cells).filter(|(_, x)| **x == 0.0) {
        *doubt = 0.0;
    }
    let error = solve(&mut doubts);
    let shares = izip!(&doubts.cells, &x.cells).filter(|(_, x)| **x != 0.0).map(|(doubt, x)| doubt / x);
    log_error(shares.fold(0.0, larger) * error.exp())
}

/// The log error of a closed class's passage times. Column j solves the system without state j, whose b is the clock.
pub fn certify_passage(block: &Block<'_>, weights: &Dense<f64>, clock: &[f64], times: &Dense<f64>) -> f64 {
    let size = block.size();
    let cells = clock.iter().flat_map(|&clock| std::iter::repeat_n(clock, size)).collect();
    let doubts = residual_bounds(block, weights, [&Dense { rows: size, width: size, cells }, times], false);
    let of_row = |from: usize| {
        let others = doubts.row(from).iter().enumerate().filter(|(to, _)| *to != from);
        if times.row(from)[from] == 0.0 {
            others.map(|(_, doubt)| doubt / clock[from]).fold(0.0, larger)
        } else {
            f64::INFINITY
        }
    };
    log_error((0..size).map(of_row).fold(0.0, larger))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;

    /// The fair walk on 0..=300, whose inverse is known.
    #[test]
    fn a_wrong_entry_is_never_given_less_than_its_error() {
        let size = 299;
        let moves =
            (0..size as u32).flat_map(|at| [at.checked_sub(1).unwrap_or(299), at + 1].map(|to| (at as usize, to, 1.0)));
        let rows = Csr::grouped(size, 0.0, moves);
        let square = |entry: &dyn Fn(usize, usize) -> f64| Dense {
            rows: size,
            width: size,
            cells: Vec::from_iter((0..size * size).map(|at| entry(1 + at / size, 1 + at % size))),
        };
        let (weights, b) = (square(&|i, j| f64::from(i.abs_diff(j) == 1)), square(&|i, j| 300.0 * f64::from(i == j)));
        let truth = square(&|i, j| (i.min(j) * (300 - i.max(j))) as f64);
        let solve = |y: &mut Dense<f64>| {
            *y = Dense::product(truth.window(), y.window());
            y.cells.iter_mut().for_each(|y| *y /= 300.0);
            1e-13
        };
        for error in [0.0, 1e-7, 1e-3] {
            let mut x = truth.clone();
            x.row_mut(7)[250] *= 1.0 + error;
            let bound = certify_solutions(&Block::whole(&rows), &weights, [&b, &x], false, &solve);
            assert!(bound >= error && (error > 0.0 || bound < 2e-9), "{error} {bound}");
        }
    }
}
