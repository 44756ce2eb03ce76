//! One trip down the levels and up again.

use itertools::izip;

use super::coarsen::Coarsening;
use crate::solver::bicgstab::Preconditioned;
use crate::solver::elimination::{Dense, Gauge};
use crate::solver::kernels::{Pass, Sweeper, product};
use crate::solver::matrix::Matrix;
use crate::solver::vectors::{add_scaled, dot, in_chunks};

#[derive(Clone, Copy)]
struct Bottom<'a> {
    factors: &'a Dense<f64>,
    transposed: bool,
}

/// One level's matrix, the way down from it, and room for the level below.
struct Stage<'a> {
    sweeper: Sweeper<'a>,
    down: &'a Coarsening,
    /// Whether the level below is cheap enough to visit twice.
    twice: bool,
    /// x after the first sweep.
    smoothed: Vec<f64>,
    coarse_rhs: Vec<f64>,
    steps: [Vec<f64>; 2],
    images: [Vec<f64>; 2],
}

impl Stage<'_> {
    /// Leaves a guess at the coarse solution in `steps[0]`: the best mix of one or two cycles (Notay's K-cycle).
    fn solve_coarse(&mut self, below: &mut [Stage<'_>], bottom: Bottom<'_>) {
        let ([first, second], [first_image, second_image]) = (&mut self.steps, &mut self.images);
        if below.is_empty() {
            first.copy_from_slice(&self.coarse_rhs);
            return bottom.factors.solve(first, bottom.transposed, &mut Gauge::default());
        }
        cycle(below, bottom, &self.coarse_rhs, first, first_image);
        let energy = dot(first, first_image);
        let length = dot(first, &self.coarse_rhs) / energy;
        if !(self.twice && energy > 0.0 && length > 0.0) {
            return;
        }
        add_scaled(&mut self.coarse_rhs, -length, first_image);
        cycle(below, bottom, &self.coarse_rhs, second, second_image);
        let overlap = dot(first, second_image) / energy;
        let fresh_energy = dot(second, second_image) - overlap * dot(second, first_image);
        let extra = if fresh_energy > 0.0 { dot(second, &self.coarse_rhs) / fresh_energy } else { 0.0 };
        first.iter_mut().zip(second).for_each(|(a, b)| *a = (length - overlap * extra) * *a + extra * *b);
    }
}

/// Sweeps forward, corrects from the level below, and sweeps back. Sets `x` to the result and `image` to A x.
fn cycle(stages: &mut [Stage<'_>], bottom: Bottom<'_>, rhs: &[f64], x: &mut [f64], image: &mut [f64]) {
    let Some((stage, below)) = stages.split_first_mut() else { return };
    let (matrix, down) = (stage.sweeper.matrix, stage.down);
    // Within a slice a sweep is Jacobi's, which without damping leaves a zigzag as it is.
    let pass = Pass { b: Some(rhs), backward: false, damping: crate::solver::tune("DAMP", 0.9) };
    let copy = |_: usize, swept: &[f64], out: &mut [f64]| out.copy_from_slice(swept);
    stage.sweeper.sweep(pass, &mut stage.smoothed, |_, x| x.fill(0.0), copy);
    product(matrix, Some(rhs), &stage.smoothed, image);
    // The occupancies weight the equations; in the transposed system they weight the unknowns.
    let share = |occupancy: &f64, applies: bool| if applies { *occupancy } else { 1.0 };
    in_chunks(&mut stage.coarse_rhs, |first, sums| {
        for (group, sum) in (first..).zip(sums) {
            *sum = down
                .members
                .row(group)
                .map(|(state, occupancy)| image[state] * share(occupancy, !bottom.transposed))
                .sum();
        }
    });
    stage.solve_coarse(below, bottom);
    let correct = |first: usize, x: &mut [f64]| {
        for (x, smoothed, &group, occupancy) in
            izip!(x, &stage.smoothed[first..], &down.aggregate[first..], &down.occupancy[first..])
        {
            *x = smoothed
                + stage.steps[0].get(group as usize).map_or(0.0, |step| step * share(occupancy, bottom.transposed));
        }
    };
    stage.sweeper.sweep(Pass { backward: true, ..pass }, x, correct, copy);
    for k in 0..crate::solver::tune("POST", 0.0) as usize {
        stage.smoothed.copy_from_slice(x);
        stage.sweeper.sweep(
            Pass { backward: k % 2 == 1, ..pass },
            x,
            |f, x| x.copy_from_slice(&stage.smoothed[f..f + x.len()]),
            copy,
        );
    }
    product(matrix, None, x, image);
}

/// The system scaled by S = D⁻¹, with one cycle as its preconditioner.
pub struct Multigrid<'a> {
    stages: Vec<Stage<'a>>,
    bottom: Bottom<'a>,
    diagonal: &'a [f64],
    rhs: Vec<f64>,
    step: Vec<f64>,
}

impl<'a> Multigrid<'a> {
    /// `matrices` has the top level's and then each of `levels`'.
    pub(super) fn new(
        matrices: &[&'a Matrix],
        levels: &'a [Coarsening],
        factors: &'a Dense<f64>,
        transposed: bool,
    ) -> Self {
        let zeros = |matrix: &Matrix| vec![0.0; matrix.size()];
        let stages = izip!(levels, matrices, &matrices[1..]).map(|(down, matrix, coarse)| Stage {
            sweeper: Sweeper::new(matrix),
            down,
            twice: 5 * coarse.entries() <= 2 * matrix.entries(),
            smoothed: zeros(matrix),
            coarse_rhs: zeros(coarse),
            steps: [zeros(coarse), zeros(coarse)],
            images: [zeros(coarse), zeros(coarse)],
        });
        let (top, bottom) = (matrices[0], Bottom { factors, transposed });
        Self { stages: stages.collect(), bottom, diagonal: &top.diagonal, rhs: zeros(top), step: zeros(top) }
    }
}

impl Preconditioned for Multigrid<'_> {
    fn scale(&mut self, residual: &[f64]) -> Vec<f64> {
        residual.iter().zip(self.diagonal).map(|(r, diagonal)| r / diagonal).collect()
    }

    #[inline]
    fn unscale(&self, scaled: &[f64], row: usize) -> f64 {
        scaled[row] * self.diagonal[row]
    }

    fn apply(&mut self, input: &[f64], image: &mut [f64]) {
        let diagonal = self.diagonal;
        in_chunks(&mut self.rhs, |first, rhs| {
            izip!(rhs, &input[first..], &diagonal[first..]).for_each(|(rhs, r, d)| *rhs = r * d)
        });
        cycle(&mut self.stages, self.bottom, &self.rhs, &mut self.step, image);
        in_chunks(image, |first, image| image.iter_mut().zip(&diagonal[first..]).for_each(|(value, d)| *value /= d));
    }

    fn step(&self) -> Option<&[f64]> {
        Some(&self.step)
    }
}
