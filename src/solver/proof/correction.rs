//! One correction by elimination, where its count of roundings is past the tolerance. It needs no second residual.
//!
//! Let r = b − A x̃ with |r| ≤ δ b / 2. Then r + δ b is positive, so elimination solves for it within its own error ε,
//! and the solution is x − x̃ + δ x. That is at most 3δ x / 2, so ε counts only for that share of x.

use itertools::izip;

use super::equations::Equations;
use super::estimate::Estimate;
use super::residual::Residuals;
use crate::number::{Double, Number, log_error, relative_error};
use crate::parallel::{in_chunk_pairs, in_chunks, larger};
use crate::solver::batch::Grain;
use crate::solver::block::Block;

/// Replaces a positive b by x and returns its log error, if that is within `tolerance`. `solve` works in place, and
/// returns its log error.
pub fn solve_and_correct(
    block: Block<'_>,
    b: &mut Vec<f64>,
    tolerance: f64,
    solve: &dyn Fn(&mut [f64]) -> f64,
) -> Option<f64> {
    let (mut x, mut rest) = (b.clone(), vec![0.0; b.len()]);
    if !solve(&mut x).is_finite() {
        return None;
    }
    let (x, grain) = (Estimate::new(x), Grain::of(&block));
    let each = grain.in_chunks(&mut rest, |first, rest| {
        let (mut residuals, mut most) = (Residuals::default(), (0.0, 0.0));
        for (rows, rest) in grain.batches_of(first, rest) {
            let (own, quiet): (Vec<_>, Vec<_>) =
                b[rows.clone()].iter().map(|&b| (Double::from(b), 0.25 * tolerance * b)).unzip();
            residuals.compute(&Equations::new(block, &[]), rows.clone(), &own, &x, &quiet);
            rest.copy_from_slice(&residuals.values);
            for (b, value, noise) in izip!(&b[rows], &residuals.values, &residuals.noises) {
                most = (larger(most.0, value.abs() / b), larger(most.1, noise / b));
            }
        }
        most
    });
    let (ratio, noise) = each.into_iter().fold((0.0, 0.0), |all, next| (larger(all.0, next.0), larger(all.1, next.1)));
    let shift = 2.0 * ratio;
    if noise >= tolerance || !shift.is_finite() {
        return None;
    }
    in_chunks(&mut rest, |first, rest| izip!(rest, &b[first..]).for_each(|(rest, b)| *rest += shift * b));
    // 1.6 is 3/2 and its rounding. The residual's last rounding and the shift's two add 3u δ; the three below add 3u.
    let own = 1.6 * relative_error(solve(&mut rest)) + 3.0 * f64::UNIT;
    let error = log_error(noise + shift * own) + 3.0 * f64::UNIT;
    if error > tolerance || error.is_nan() {
        return None;
    }
    let mut x = x.into_high();
    in_chunk_pairs(&mut x, &mut rest, |_, x, rest| {
        izip!(x, rest).for_each(|(x, rest)| *x = (*x + *rest) / (1.0 + shift))
    });
    *b = x;
    Some(error)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Csr;

    /// The fair walk on 0..=100, solved by its Green's function and then put off by up to `error` in each entry.
    #[test]
    fn a_rough_solver_is_corrected_to_within_the_bound_or_refused() {
        let moves =
            (0..99u32).flat_map(|at| [at.checked_sub(1).unwrap_or(99), at + 1].map(|to| (at as usize, to, 1.0)));
        let weights = Csr::grouped(99, 0.0, moves);
        for (error, spread, is_proven) in [(1e-9, 1, true), (1e-9, 3, true), (1e-6, 1, true), (1e-4, 3, false)] {
            let solve = |x: &mut [f64]| {
                let b = x.to_vec();
                for (i, x) in (1..).zip(x) {
                    let green = |j: usize| (j.min(i) * (100 - j.max(i))) as f64 / 100.0;
                    let off = 0.99 * error * if i % spread == 0 { 1.0 } else { -1.0 };
                    *x = (1..).zip(&b).map(|(j, b)| green(j) * b).sum::<f64>() * (1.0 + off);
                }
                error
            };
            let mut x = vec![2.0; 99];
            let bound = solve_and_correct(Block::whole(&weights), &mut x, 1e-10, &solve);
            assert_eq!(bound.is_some(), is_proven);
            for (i, x) in (1..).zip(x) {
                assert!(bound.map_or(x == 2.0, |bound| (x / f64::from(i * (100 - i)) - 1.0).abs() <= bound));
            }
        }
    }
}
