//! One trip down the levels and up again.

use fearless_simd::prelude::*;
use itertools::izip;

use super::Hierarchy;
use crate::parallel::simd::{Float, LANES, lanes, slices, slices_mut, vectorized};
use crate::parallel::{fill_from, tabulate};
use crate::solver::direct::Front;
use crate::solver::iterative::krylov::Preconditioned;
use crate::solver::kernels::operator::Operator;
use crate::solver::kernels::operator::Way::{Back, Forward};
use crate::solver::kernels::vectors::{dots, mix, padded, weighted_dots, zeros};
use crate::solver::proof::equations::Equations;
use crate::solver::proof::rounding::Watch;

/// The second sweep's damping of the transitions that it can only take as Jacobi would.
const DAMPING: f64 = 0.25;
/// A level is visited twice if it is this many times smaller than the one above.
const CHEAP_LEVEL: f64 = 2.5;

/// The smallest chain, which is eliminated.
struct Bottom {
    factors: Front<f64>,
    diagonal: Vec<f64>,
    transposed: bool,
}

/// One level's system, the way down from it, and room for the level below.
struct Level<F> {
    operator: Operator<F>,
    /// A state that has none has a coarse row of the padding, which stays 0.
    aggregate: Vec<u32>,
    /// Each state's share in its aggregate's residual.
    shares: Vec<F>,
    /// Each state's share of its aggregate's correction. Empty if they all get the whole.
    spreads: Vec<F>,
    /// Each aggregate's outflow. With these weights, I − P is symmetric for a reversible chain.
    flows: Vec<F>,
    /// Whether the level below is cheap enough to visit twice.
    twice: bool,
    coarse_rhs: Vec<F>,
    steps: [Vec<F>; 2],
    images: [Vec<F>; 2],
}

impl<F: Float> Level<F> {
    /// Leaves a guess at the coarse solution in `steps[0]`: the best mix of one or two cycles (Notay's K-cycle).
    fn solve_coarse(&mut self, below: &mut [Self], bottom: &Bottom) {
        let ([first, second], [first_image, second_image]) = (&mut self.steps, &mut self.images);
        let (rhs, flows) = (&mut self.coarse_rhs, &self.flows);
        let Some(size) = below.first().map(|level| level.aggregate.len()) else {
            let mut x: Vec<f64> = rhs.iter().zip(&bottom.diagonal).map(|(&rhs, flow)| rhs.into() * flow).collect();
            bottom.factors.solve(&mut x, bottom.transposed, &mut Watch::default());
            return first.iter_mut().zip(x).for_each(|(step, x)| *step = F::of(x));
        };
        cycle(below, bottom, rhs, &mut first[..size], &mut first_image[..size]);
        let [energy, pull] = weighted_dots(flows, first, [first_image, rhs]);
        let length = pull / energy;
        if !(self.twice && energy > 0.0 && length > 0.0) {
            return;
        }
        mix(rhs, 1.0, [(-length, first_image)]);
        cycle(below, bottom, rhs, &mut second[..size], &mut second_image[..size]);
        let [forth, own] = weighted_dots(flows, second_image, [first, second]);
        let [back, pull] = weighted_dots(flows, second, [first_image, rhs]);
        let fresh_energy = own - forth * back / energy;
        let extra = if fresh_energy > 0.0 { pull / fresh_energy } else { 0.0 };
        mix(first, length - forth / energy * extra, [(extra, second)]);
    }
}

/// Sweeps forward, corrects from the level below, and sweeps back. Sets `x` to the result and `image` to (I − P) x.
fn cycle<F: Float>(levels: &mut [Level<F>], bottom: &Bottom, rhs: &[F], x: &mut [F], image: &mut [F]) {
    let Some((level, below)) = levels.split_first_mut() else { return };
    level.operator.sweep(Forward, Some(rhs), x);
    // What is left is what that sweep did not see.
    level.operator.times_upper(x, image);
    let sums = &mut level.coarse_rhs[..];
    sums.fill(F::default());
    for (&group, &share, &residual) in izip!(&level.aggregate, &level.shares, &*image) {
        sums[group as usize] += share * residual;
    }
    // R is swept as by Jacobi, which without this damping leaves a zigzag as it is.
    level.operator.each_panel(Forward, image, &|panel, out| {
        out[panel.rows.clone()].copy_from_slice(&rhs[panel.first..][panel.rows.clone()]);
        panel.add_rest(-DAMPING, x, out);
    });
    level.solve_coarse(below, bottom);
    let (steps, operator) = (&level.steps[0][..], &level.operator);
    operator.each_panel(Back, x, &|panel, x| {
        let (first, x) = (panel.start(), &mut x[panel.rows.clone()]);
        vectorized!(|simd| {
            let mut spreads = slices(level.spreads.get(first..).unwrap_or_default()).iter();
            for (x, groups) in izip!(slices_mut(x), slices(&level.aggregate[first..])) {
                let step = F::load(simd, &lanes(|lane| steps[groups[lane] as usize]));
                *x = *step.mul_add(F::load(simd, spreads.next().unwrap_or(&[F::of(1.0); LANES])), F::load(simd, x));
            }
        })
    });
    // `image` is (I − U) x from here, until the other entries are taken off.
    operator.add_lower(None, 1.0, x, image);
    operator.sweep(Back, Some(image), x);
    operator.add_lower(None, -1.0, x, image);
}

/// The system, with one cycle as its preconditioner.
pub struct Multigrid<F> {
    levels: Vec<Level<F>>,
    bottom: Bottom,
    step: Vec<F>,
}

impl<F: Float> Multigrid<F> {
    /// `top` is the chain that the hierarchy was built on, or its transpose.
    pub(super) fn new(top: &Equations<'_>, operator: Operator<F>, hierarchy: Hierarchy) -> Self {
        let (transposed, mut top_operator, mut levels) = (!top.is_a_chain(), Some(operator), Vec::new());
        let mut fine = *top;
        for down in &hierarchy.levels {
            let coarse = down.coarse();
            let operator = top_operator.take().unwrap_or_else(|| {
                let transpose = transposed.then(|| fine.transposed());
                let rows = transpose.as_ref().map_or(fine, |transpose| transpose.equations()).rows;
                Operator::new(&rows, fine.diagonal)
            });
            // The occupancies weight the equations; in the transposed system they weight the unknowns.
            let share = |state: usize| {
                let flow = fine.diagonal[state] * if transposed { 1.0 } else { down.occupancy[state] };
                F::of(coarse.diagonal.get(down.aggregate[state] as usize).map_or(0.0, |outflow| flow / outflow))
            };
            let (last, most_flow) = (coarse.size() as u32, coarse.diagonal.iter().fold(0.0, |a, &b| b.max(a)));
            let zeros = || zeros(coarse.size() + 1);
            levels.push(Level {
                operator,
                aggregate: tabulate(fine.size().next_multiple_of(LANES), |row| {
                    down.aggregate.get(row).map_or(last, |&group| group.min(last))
                }),
                shares: tabulate(fine.size(), share),
                spreads: padded(if transposed { fine.size() } else { 0 }, |row| down.occupancy[row]),
                flows: padded(coarse.size() + 1, |row| coarse.diagonal.get(row).map_or(0.0, |flow| flow / most_flow)),
                twice: CHEAP_LEVEL * (coarse.rows.entries() + coarse.size()) as f64
                    <= (fine.rows.entries() + fine.size()) as f64,
                coarse_rhs: zeros(),
                steps: [zeros(), zeros()],
                images: [zeros(), zeros()],
            });
            fine = coarse;
        }
        let bottom = Bottom { factors: hierarchy.coarsest, diagonal: fine.diagonal.to_vec(), transposed };
        Self { levels, bottom, step: zeros(top.size()) }
    }

    /// A guess at the solution for `input`. `image` is set to the matrix times it.
    pub fn cycle(&mut self, input: &[F], image: &mut [F]) -> &[F] {
        cycle(&mut self.levels, &self.bottom, input, &mut self.step, image);
        &self.step
    }
}

impl<F: Float> Preconditioned<F> for Multigrid<F> {
    fn apply(&mut self, input: &[F], image: &mut [F], shadow: &[F], other: Option<&[F]>) -> [f64; 3] {
        self.cycle(input, image);
        dots(image, shadow, other.unwrap_or(image))
    }

    fn step(&self) -> Option<&[F]> {
        Some(&self.step)
    }

    fn finish(&mut self, steps: &mut [F], x: &mut [f64]) {
        fill_from(x, steps, F::into);
    }
}
