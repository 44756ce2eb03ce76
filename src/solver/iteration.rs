//! The methods that go by the certificate: sets up each one's proposer, and keeps it for the next solve.

use super::block::Block;
use super::direct::Factors;
use super::failure::Failure;
use super::iterative::Precision::F64;
use super::iterative::refine::Refiner;
use super::iterative::{
    Deflation, Factored, Lu, Monitor, Proposer, Stationary, Sweep, conjugate, magnitudes, multigrid, plain, ssor,
};
use super::proof::Demand;
use super::proof::correction::solve_and_correct;
use super::proof::equations::{Equations, Rewritten, row_sums};
use super::proof::estimate::Estimate;
use super::proof::scaling::{Scaled, Vector, solve_in_one_unit};
use super::strategy::Step;

/// One solve.
pub struct Task {
    /// b, until a method replaces it by x.
    pub values: Vector,
    pub demand: Demand,
    pub is_uneven: bool,
    is_connected: bool,
    /// What the methods so far have made of x.
    estimate: Estimate,
    /// The sizes of x are known well enough for scaling once no sweep adds more than this to any log₂.
    settled: f64,
}

impl Task {
    pub fn new(values: Vector, demand: Demand, is_uneven: bool, is_connected: bool) -> Self {
        Self { values, demand, is_uneven, is_connected, estimate: Estimate::default(), settled: 0.25 }
    }

    /// Row k becomes what row `old[k]` was.
    pub fn renumber(&mut self, old: &[u32]) {
        fn picked<T: Copy>(values: &[T], old: &[u32]) -> Vec<T> {
            old.iter().filter_map(|&row| values.get(row as usize).copied()).collect()
        }
        self.estimate = Estimate::new(picked(self.estimate.high(), old));
        self.values = match &self.values {
            Vector::Narrow(values) => Vector::Narrow(picked(values, old)),
            Vector::Wide(values) => Vector::Wide(picked(values, old)),
        };
    }
}

#[derive(Default)]
pub struct Iteration {
    system: Derived,
    /// The latest proposer, for the system and for its transpose.
    proposers: [Option<(Step, Box<dyn Proposer>)>; 2],
}

/// What a block's equations need beside its rows.
#[derive(Default)]
struct Derived {
    diagonal: Vec<f64>,
    transpose: Option<Rewritten>,
}

/// The equations of one task.
struct Posed<'a> {
    chain: Equations<'a>,
    /// The chain's own, or their transpose.
    equations: Equations<'a>,
    /// The rows from which b can be reached, if those are not all.
    support: Option<Vec<bool>>,
}

impl Derived {
    fn pose<'a>(&'a mut self, block: &Block<'a>, task: &Task) -> Posed<'a> {
        if self.diagonal.is_empty() {
            self.diagonal = row_sums(block);
        }
        let chain = Equations::new(*block, &self.diagonal);
        let (transposed, needs_support) = (task.demand.transposed, !task.is_connected && task.values.has_zero());
        let transpose =
            (transposed || needs_support).then(|| self.transpose.get_or_insert_with(|| chain.transposed()).equations());
        let (equations, reversed) =
            if transposed { (transpose.unwrap_or(chain), Some(chain)) } else { (chain, transpose) };
        let support = reversed.filter(|_| needs_support).map(|reversed| task.values.support(&reversed));
        Posed { chain, equations, support }
    }
}

impl Posed<'_> {
    fn certify(&self, task: &mut Task, proposer: &mut dyn Proposer, monitor: &mut Monitor) -> Result<f64, Failure> {
        let Task { values, demand, estimate, .. } = task;
        let refiner = &mut Refiner::new(proposer, monitor);
        let outcome = solve_in_one_unit(self.equations, values, estimate, self.support.as_deref(), *demand, refiner);
        if !matches!(outcome, Err(Failure::Slow(_) | Failure::Spread)) {
            *estimate = Estimate::default();
        }
        outcome
    }
}

impl Iteration {
    pub fn drop_proposers(&mut self) {
        self.proposers = Default::default();
    }

    /// Replaces b by x, and returns its log error.
    pub fn prove(
        &mut self,
        step: Step,
        block: &Block<'_>,
        task: &mut Task,
        monitor: &mut Monitor,
    ) -> Result<f64, Failure> {
        // Setting up can take seconds. Factors take no iteration.
        if monitor.is_spent() && step != Step::Lu {
            return Err(Failure::Spent);
        }
        let posed = self.system.pose(block, task);
        let kept = &mut self.proposers[usize::from(task.demand.transposed)];
        // Another method's memory goes before this one takes its own.
        kept.take_if(|(last, _)| *last != step);
        if kept.is_none() {
            monitor.trace.work += step.profile().set_up * block.pass();
        }
        match step {
            Step::Plain => posed.certify(task, &mut plain(&posed.equations), monitor),
            Step::Scaled => {
                let settled = std::mem::replace(&mut task.settled, 0.015);
                let (exponents, guess) = magnitudes::guess(&posed.equations, &task.values, settled, monitor)?;
                let system = Scaled::new(posed.equations, &task.values, exponents);
                let mut proposer = ssor(&system.equations(), F64, Deflation::Exits);
                system.solve(guess, &mut task.values, task.demand.tolerance, &mut Refiner::new(&mut *proposer, monitor))
            }
            _ => posed.certify(task, &mut *kept.get_or_insert_with(|| (step, proposer(step, &posed))).1, monitor),
        }
    }

    /// By the factors' own bound, or with one correction; failing that under the certificate.
    pub fn prove_by_factors(
        &mut self,
        factors: &Factors<f64>,
        block: &Block<'_>,
        task: &mut Task,
        monitor: &mut Monitor,
    ) -> Result<f64, Failure> {
        let Demand { tolerance, transposed, .. } = task.demand;
        if let Vector::Narrow(b) = &mut task.values {
            if factors.error <= tolerance {
                let mut x = b.clone();
                if factors.solve(&mut x, transposed) <= tolerance {
                    *b = x;
                    return Ok(factors.error);
                }
            } else if !task.is_uneven
                && let Some(error) = solve_and_correct(*block, b, tolerance, &|x| factors.solve(x, false))
            {
                return Ok(error);
            }
        }
        // A poor estimate has errors of both signs, which would cost the factors their small entries.
        task.estimate = Estimate::default();
        let posed = self.system.pose(block, task);
        posed.certify(task, &mut Factored { factors, diagonal: posed.chain.diagonal, transposed }, monitor)
    }
}

fn proposer(step: Step, Posed { chain, equations, .. }: &Posed<'_>) -> Box<dyn Proposer> {
    match step {
        Step::Ssor(precision) => ssor(equations, precision, Deflation::Exits),
        Step::Multigrid(precision) => multigrid(chain, equations, precision),
        Step::Conjugate => conjugate(chain, equations),
        Step::GaussSeidel => Box::new(Stationary::new(equations, Sweep::GaussSeidel)),
        Step::Jacobi => Box::new(Stationary::new(equations, Sweep::Jacobi)),
        Step::Lu => Box::new(Lu::new(equations)),
        _ => unreachable!("{step:?} keeps no proposer"),
    }
}
