//! Flexible conjugate gradients (Notay, 2000) around the cycle.
//!
//! With each row weighted by its state's flow, a reversible chain's system is symmetric, and no step can make the error's
//! energy grow. BiCGSTAB has no such floor, and can failure where the cycle depends much on its input.

use super::Hierarchy;
use super::cycle::Multigrid;
use crate::parallel::largest;
use crate::solver::failure::Failure;
use crate::solver::iterative::krylov::{Distance, Iterate, Preconditioned};
use crate::solver::iterative::{Goal, Monitor, Proposer};
use crate::solver::kernels::operator::Operator;
use crate::solver::kernels::vectors::{dots, in_one_pass, mix, padded, weighted_dots, zeros};
use crate::solver::proof::equations::Equations;

pub struct Conjugate {
    system: Multigrid<f64>,
    flows: Vec<f64>,
}

impl Conjugate {
    /// `top` is the chain that the hierarchy was built on, or its transpose.
    pub(super) fn new(top: &Equations<'_>, operator: Operator<f64>, hierarchy: Hierarchy) -> Self {
        // The transposed system's unknowns have the occupancy in them, twice over in a product.
        let shares = &hierarchy.levels[0].occupancy;
        let flow = |row: usize| top.diagonal[row] * if top.is_a_chain() { shares[row] } else { shares[row].recip() };
        let most = largest(top.size(), flow);
        Self { flows: padded(top.size(), |row| flow(row) / most), system: Multigrid::new(top, operator, hierarchy) }
    }
}

impl Proposer for Conjugate {
    fn propose(&mut self, b: &mut [f64], goal: Goal<'_>, monitor: &mut Monitor) -> Result<(), Failure> {
        let (mut at, distance) = Iterate::start(&mut self.system, b, goal);
        let first_norm = at.r_norm;
        let outcome = self.iterate(&mut at, distance, monitor);
        if at.has_gained(outcome, first_norm) {
            self.system.finish(&mut at.x, b)
        } else {
            b.fill(0.0)
        }
        outcome
    }
}

impl Conjugate {
    fn iterate(
        &mut self,
        at: &mut Iterate<f64>,
        mut distance: Distance<'_>,
        monitor: &mut Monitor,
    ) -> Result<(), Failure> {
        let Self { system, flows } = self;
        let ([mut direction, mut image, mut step_image], mut energy) = ([(); 3].map(|()| zeros(at.r.len())), 1.0);
        loop {
            monitor.step()?;
            let step = system.cycle(&at.r, &mut step_image);
            let overlap = weighted_dots(flows, &direction, [&step_image])[0] / energy;
            let [new_energy, pull] = in_one_pass(&mut direction, &mut image, &|first, direction, image| {
                mix(direction, -overlap, [(1.0, &step[first..])]);
                mix(image, -overlap, [(1.0, &step_image[first..])]);
                weighted_dots(direction, &flows[first..], [image, &at.r[first..]])
            });
            let length = Some(pull / new_energy).filter(|length| length.is_finite()).ok_or(Failure::Stiff)?;
            let squares = in_one_pass(&mut at.x, &mut at.r, &|first, x, r| {
                mix(x, 1.0, [(length, &direction[first..])]);
                mix(r, 1.0, [(-length, &image[first..])]);
                [x, r].map(|values| dots(values, values, values)[0])
            });
            (energy, [at.x_norm, at.r_norm]) = (new_energy, squares.map(f64::sqrt));
            match distance.of(at, system, monitor)? {
                ..=1.0 => break,
                to_go => monitor.judge(at.r_norm, to_go)?,
            }
        }
        Ok(())
    }
}
