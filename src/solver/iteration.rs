//! A large component's routes that go by the certificate: sets up each one's proposer, and keeps it for the next solve.

use super::direct::{Effort, Elimination};
use super::iterative::Precision::F64;
use super::iterative::refine::Refiner;
use super::iterative::{
    Drain, Factored, Lu, Monitor, Proposer, Stationary, Sweep, conjugate, magnitudes, multigrid, plain,
    with_lowered_pivots, with_sweeps,
};
use super::proof::Demand;
use super::proof::equations::{Equations, Rewritten, row_sums};
use super::proof::units::{Rescaled, Values, solve_in_one_unit};
use super::stall::Stall;
use super::strategy::{Facts, Route};
use super::tuning::TUNING;

#[derive(Default)]
pub struct Iteration {
    /// The states as the survey found them, successors first.
    surveyed: Vec<u32>,
    diagonal: Vec<f64>,
    transpose: Option<Rewritten>,
    /// The latest proposer, for the system and for its transpose.
    proposers: [Option<(Route, Box<dyn Proposer>)>; 2],
}

impl Iteration {
    pub fn new(surveyed: Vec<u32>) -> Self {
        Self { surveyed, ..Self::default() }
    }

    pub fn drop_proposers(&mut self) {
        (self.proposers, self.diagonal) = Default::default();
    }

    /// Replaces b by x, and returns its log error.
    pub fn prove(
        &mut self,
        route: Route,
        Facts { part, is_connected, .. }: &Facts<'_>,
        (values, demand): (&mut Values, Demand),
        elimination: &mut Elimination,
        monitor: &mut Monitor,
    ) -> Result<f64, Stall> {
        let transposed = demand.transposed;
        // Setting up can take seconds. Factors take no iteration.
        if monitor.is_spent() && !matches!(route, Route::Elimination | Route::Lu) {
            return Err(Stall::Spent);
        }
        if self.diagonal.is_empty() {
            self.diagonal = row_sums(part);
        }
        let (chain, needs_support) = (Equations::new(*part, &self.diagonal), !is_connected && values.has_zero());
        let transpose =
            (transposed || needs_support).then(|| self.transpose.get_or_insert_with(|| chain.transposed()).equations());
        let (equations, reversed) =
            if transposed { (transpose.unwrap_or(chain), Some(chain)) } else { (chain, transpose) };
        let support = reversed.filter(|_| needs_support).map(|reversed| values.support(&reversed));
        let kept = &mut self.proposers[usize::from(transposed)];
        // Another route's memory goes before this one takes its own.
        kept.take_if(|(last, _)| *last != route);
        let (mut factored, mut unpreconditioned);
        let proposer: &mut dyn Proposer = match route {
            Route::Rescaled | Route::PatientRescaled => {
                let settled = TUNING.settled_growth[usize::from(route == Route::PatientRescaled)];
                let (exponents, guess) = magnitudes::guess(&equations, values, settled, monitor)?;
                let system = Rescaled::new(equations, values, exponents);
                let mut proposer = with_sweeps(&system.equations(), F64, Drain::Leak);
                return system.solve(guess, values, demand.tolerance, &mut Refiner::new(&mut *proposer, monitor));
            }
            Route::Plain => {
                unpreconditioned = plain(&equations);
                &mut unpreconditioned
            }
            Route::Elimination => {
                let factors = elimination.factors(part, &mut Effort::default()).map_err(|_| Stall::Stiff)?;
                factored = Factored { factors, diagonal: chain.diagonal, transposed };
                &mut factored
            }
            _ => &mut *kept.get_or_insert_with(|| (route, proposer(route, &chain, &equations, &self.surveyed))).1,
        };
        solve_in_one_unit(equations, values, support.as_deref(), demand, &mut Refiner::new(proposer, monitor))
    }
}

/// `equations` are the chain's own, or their transpose.
fn proposer(route: Route, chain: &Equations<'_>, equations: &Equations<'_>, surveyed: &[u32]) -> Box<dyn Proposer> {
    match route {
        Route::Bicgstab(precision) => with_sweeps(equations, precision, Drain::Leak),
        Route::Lowered(precision) => with_lowered_pivots(chain, equations, precision),
        Route::Multigrid(precision) => multigrid(chain, equations, precision),
        Route::Conjugate | Route::Retuned => conjugate(chain, equations),
        Route::GaussSeidel => {
            let mut order = Vec::from_iter(surveyed.iter().map(|&state| chain.rows.column(state as usize) as u32));
            if !equations.is_a_chain() {
                order.reverse();
            }
            Box::new(Stationary::new(equations, Sweep::GaussSeidel(order)))
        }
        Route::Jacobi => Box::new(Stationary::new(equations, Sweep::Jacobi)),
        Route::Lu => Box::new(Lu::new(equations)),
        _ => with_sweeps(equations, F64, Drain::Leak),
    }
}
