//! No preconditioner but the balancing constant. The chain's rows are used where they lie, so nothing is set up.

use fearless_simd::prelude::*;
use itertools::izip;

use super::Proposer;
use super::bicgstab::Bicgstab;
use super::deflation::{Balance, Deflation};
use super::krylov::Preconditioned;
use crate::parallel::fill_from;
use crate::parallel::simd::{Float, LANES, lanes, vectorized};
use crate::solver::batch::Grain;
use crate::solver::block::Block;
use crate::solver::kernels::vectors::{dots, mix, zeros};
use crate::solver::proof::equations::Equations;

/// BiCGSTAB on the rows as they are.
pub fn plain<'a>(equations: &Equations<'a>) -> impl Proposer + use<'a> {
    let balance = Balance::new(equations, Deflation::Exits, |_| {});
    Bicgstab(Box::new(Plain { equations: *equations, balance, step: zeros(equations.size() + 1) }))
}

struct Plain<'a> {
    equations: Equations<'a>,
    balance: Balance<f64>,
    /// The input less its constant's image. The last entry is a zero, which stands for every state outside.
    step: Vec<f64>,
}

impl Preconditioned<f64> for Plain<'_> {
    fn apply(&mut self, input: &[f64], image: &mut [f64], shadow: &[f64], other: Option<&[f64]>) -> [f64; 3] {
        let (Equations { rows, diagonal, .. }, step) = (self.equations, &mut self.step[..input.len()]);
        step.copy_from_slice(input);
        let constant = self.balance.take_from(step);
        let (x, is_a_chain) = (&self.step[..=rows.size()], self.equations.is_a_chain());
        Grain::of(&rows).in_chunks(&mut image[..rows.size()], |first, image| {
            vectorized!(|simd| for (row, out) in (first..).zip(image) {
                // Measured from the row's own value, a loop adds nothing.
                let (origin, own) = if is_a_chain { (x[row], 0.0) } else { (0.0, x[row]) };
                *out = own - flow(simd, rows, row, x, origin) / diagonal[row];
            })
        });
        if let Some(deflated) = self.balance.image() {
            mix(image, 1.0, [(constant, deflated)]);
        }
        dots(image, shadow, other.unwrap_or(image))
    }

    fn has_free_step(&self) -> bool {
        true
    }

    fn finish(&mut self, steps: &mut [f64], x: &mut [f64]) {
        let constant = self.balance.take_from(steps);
        fill_from(x, steps, |value| value + constant);
    }
}

/// Σ w (xⱼ − `origin`) over a row.
#[inline(always)]
fn flow<S: Simd>(simd: S, rows: Block<'_>, row: usize, x: &[f64], origin: f64) -> f64 {
    let (state, Some(last)) = (rows.state(row), x.len().checked_sub(1)) else { return 0.0 };
    let at = |to: u32| x[rows.column(to as usize).min(last)];
    let (columns, weights) =
        (rows.weights.columns_of(state).as_chunks::<LANES>(), rows.weights.values_of(state).as_chunks());
    let mut sums = <f64 as Float>::splat(simd, 0.0);
    for (columns, weights) in izip!(columns.0, weights.0) {
        // Eight states in a row, as in a full matrix, take one load.
        let is_run = rows.first_state().is_some() && columns[LANES - 1].wrapping_sub(columns[0]) == LANES as u32 - 1;
        let run = x[..last].get(rows.column(columns[0] as usize)..).and_then(<[f64]>::first_chunk).filter(|_| is_run);
        let onward = run.copied().unwrap_or_else(|| lanes(|lane| at(columns[lane])));
        sums = (f64::load(simd, &onward) - origin).mul_add(f64::load(simd, weights), sums);
    }
    izip!(columns.1, weights.1).fold(0.0, |sum, (&to, weight)| sum + weight * (at(to) - origin)) + sums.reduce_sum()
}
