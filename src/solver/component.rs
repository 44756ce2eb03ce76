//! One large component: takes each route that the strategy lists, and keeps what it set up for the next solve.

use super::direct::{Dense, Effort, Elimination};
use super::iterative::Precision::Double;
use super::iterative::refine::Refiner;
use super::iterative::{
    Drain, Factored, Lu, Monitor, Proposer, Stationary, Sweep, Trace, conjugate, lowered, magnitudes, multigrid, plain,
    swept,
};
use super::part::Part;
use super::proof::correction::solve_and_correct;
use super::proof::equations::{Equations, Rewritten, row_sums};
use super::proof::units::{Rescaled, Values, solve_in_one_unit};
use super::proof::{Demand, Solution};
use super::reversible::detailed_balance;
use super::shape::{Shape, is_a_deep_tree, is_a_strip, is_planar, is_shallow};
use super::split::Split;
use super::stall::Stall;
use super::strategy::{Facts, Route, Strategy, is_uneven};
use super::tuning::TUNING;
use crate::error::{Error, Result};
use crate::number::{Number, Scalar, Wide, same};

#[derive(Default)]
pub struct Component {
    shape: Shape,
    /// Whether every state reaches every other.
    is_connected: bool,
    is_reversible: Option<bool>,
    /// The states as the survey found them, successors first.
    surveyed: Vec<u32>,
    pub trace: Trace,
    /// The route that last succeeded, for the system and for its transpose.
    pub proven_by: [Option<Route>; 2],
    elimination: Elimination,
    diagonal: Vec<f64>,
    transpose: Option<Rewritten>,
    /// The latest proposer, for the system and for its transpose.
    proposers: [Option<(Route, Box<dyn Proposer>)>; 2],
    split: Option<Box<Split>>,
}

/// One solve.
struct Task<'a> {
    part: Part<'a>,
    /// b, until a route replaces it by x.
    values: Values,
    demand: Demand,
    strategy: &'a Strategy,
    facts: Facts,
    /// The component's iterations before this solve.
    began_at: usize,
    /// Whether a route has found the values too far apart.
    has_wide_range: bool,
}

impl Component {
    pub fn new(shape: Shape, is_connected: bool, surveyed: Vec<u32>) -> Self {
        Self { shape, is_connected, surveyed, ..Self::default() }
    }

    /// Returns x and its log error, for a b ≥ 0 that is not all zero.
    pub fn solve<W: Scalar, N: Number>(
        &mut self,
        part: &Part<'_, W>,
        mut b: Vec<N>,
        demand: Demand,
        strategy: &Strategy,
        effort: &mut Effort,
    ) -> Result<Solution<N>> {
        if W::EXACT || N::EXACT {
            let error = self.elimination.factors(part, effort)?.solve(&mut b, demand.transposed, effort)?;
            return Ok((b, error));
        }
        let is_uneven = demand.transposed || is_uneven(&b);
        let values = if N::NARROW { Values::Narrow(same(b)) } else { Values::Wide(same(b)) };
        let facts = Facts {
            states: part.size(),
            entries: part.entries(),
            shape: self.shape.within(&part.of_floats()),
            is_shallow: self.shape.is_diffusion() && is_shallow(&part.of_floats()),
            is_connected: self.is_connected,
            is_uneven,
        };
        let mut task = Task {
            part: part.of_floats(),
            values,
            demand,
            strategy,
            facts,
            began_at: self.trace.iterations,
            has_wide_range: false,
        };
        let error = self.try_routes(&mut task)?;
        // Among many small components, setting up again is quicker than fetching from far memory.
        if facts.states <= TUNING.small_system && strategy.crowd > TUNING.modest_component {
            (self.proposers, self.diagonal) = Default::default();
        }
        Ok(match task.values {
            Values::Narrow(x) => (same(x), error),
            Values::Wide(x) => (same(x), error),
        })
    }

    fn try_routes(&mut self, task: &mut Task<'_>) -> Result<f64> {
        let (states, side) = (task.part.size(), usize::from(task.demand.transposed));
        let (mut routes, mut failures) = (task.strategy.routes(task.facts), Vec::new());
        if let Some(last) = routes.iter().position(|&route| Some(route) == self.proven_by[side]) {
            routes[..=last].rotate_right(1);
        }
        for route in routes {
            let before = self.trace.iterations;
            let outcome = match route {
                Route::DenseElimination => match eliminate_densely(task)? {
                    Some(error) => Ok(error),
                    None => continue,
                },
                Route::QuickElimination if !self.is_quick_to_eliminate(task) => continue,
                Route::CheapElimination if !self.costs_at_most(TUNING.cheap_work, task) => continue,
                Route::PlanarElimination
                    if !(is_planar(&task.part) && self.costs_at_most(TUNING.planar_work, task)) =>
                {
                    continue;
                }
                Route::StripElimination
                    if !(is_a_strip(&task.part) && self.costs_at_most(TUNING.planar_work, task)) =>
                {
                    continue;
                }
                Route::StripElimination => self.eliminate_a_strip(task),
                Route::QuickElimination | Route::CheapElimination | Route::PlanarElimination | Route::Elimination => {
                    self.eliminate(task)
                }
                Route::Rescaled if !is_due_for_units(task, &failures) => continue,
                Route::Conjugate if !self.is_reversible(task) => continue,
                Route::Retuned if self.is_reversible(task) => continue,
                Route::Hubs => self.cut(task),
                _ => self.iterate(route, task),
            };
            match outcome {
                Ok(error) => {
                    match self.trace.iterations - before {
                        0 => log::info!("{states} states: {} proved {error:.1e}", route.name()),
                        count => {
                            log::info!("{states} states: {} proved {error:.1e} in {count} iterations", route.name())
                        }
                    }
                    self.proven_by[side] = Some(route);
                    return Ok(error);
                }
                Err(error) => {
                    crate::pool::check()?;
                    log::info!("{states} states: {error}");
                    failures.push((route, error));
                }
            }
        }
        Err(task.strategy.refusal(states, failures))
    }

    fn is_reversible(&mut self, task: &Task<'_>) -> bool {
        *self.is_reversible.get_or_insert_with(|| detailed_balance(&task.part).is_some())
    }

    fn costs_at_most(&mut self, work: f64, task: &Task<'_>) -> bool {
        self.elimination.cost::<_, f64>(&task.part) <= work
    }

    fn is_quick_to_eliminate(&mut self, task @ Task { part, strategy, .. }: &Task<'_>) -> bool {
        let is_dense_cheap = (part.size() as f64).powi(3) <= 3.0 * TUNING.dense_speedup * TUNING.cheap_work;
        let may_be_cheap = || is_dense_cheap || part.entries() <= TUNING.long_row * part.size();
        self.elimination.is_banded(part)
            || (strategy.crowd <= TUNING.small_system && may_be_cheap() || is_a_deep_tree(part))
                && self.costs_at_most(TUNING.cheap_work, task)
    }

    fn eliminate(&mut self, task: &mut Task<'_>) -> Result<f64> {
        if let Some(error) = self.eliminate_in_floats(task)? {
            return Ok(error);
        }
        let (effort, mut x) =
            (&mut Effort::default(), Vec::from_iter((0..task.part.size()).map(|row| task.values.at(row))));
        let error =
            self.elimination.factors::<_, Wide>(&task.part, effort)?.solve(&mut x, task.demand.transposed, effort)?;
        Ok(task.values.set(error, |row| x[row]))
    }

    /// Only in floats: cutting a stiff strip at its hubs is quicker than wide arithmetic, and needs the factors' room.
    fn eliminate_a_strip(&mut self, task: &mut Task<'_>) -> Result<f64> {
        self.eliminate_in_floats(task)?.ok_or_else(|| {
            self.elimination = Elimination::default();
            Stall::Stiff.error("elimination in f64", 0, f64::INFINITY)
        })
    }

    /// By its own bound, or with one correction; failing that under the certificate.
    fn eliminate_in_floats(&mut self, task: &mut Task<'_>) -> Result<Option<f64>> {
        let (effort, Demand { tolerance, transposed, .. }) = (&mut Effort::default(), task.demand);
        let factors = self.elimination.factors::<_, f64>(&task.part, effort)?;
        if let Values::Narrow(b) = &mut task.values
            && factors.error <= tolerance
        {
            let mut x = b.clone();
            if factors.solve(&mut x, transposed, effort)? <= tolerance {
                *b = x;
                return Ok(Some(factors.error));
            }
        }
        let solve = |x: &mut [f64]| factors.solve(x, false, &mut Effort::default()).unwrap_or(f64::INFINITY);
        if let Values::Narrow(b) = &mut task.values
            && !(transposed || task.facts.is_uneven)
            && factors.error > tolerance
            && let Some(error) = solve_and_correct(task.part, b, tolerance, &solve)
        {
            return Ok(Some(error));
        }
        let is_worthwhile = !self.costs_at_most(TUNING.trifling_work, task);
        Ok(is_worthwhile.then(|| self.iterate(Route::Elimination, task)).and_then(Result::ok))
    }

    fn cut(&mut self, task: &mut Task<'_>) -> Result<f64> {
        self.proposers = [None, None];
        let split = match &mut self.split {
            Some(split) => split,
            empty => empty.insert(Box::new(Split::new(&task.part, task.strategy.job)?)),
        };
        let solved = split.solve(&task.values, task.demand);
        split.take_trace(&mut self.trace);
        solved.map(|(x, error)| task.values.set(error, |row| x[row]))
    }

    fn iterate(&mut self, route: Route, task: &mut Task<'_>) -> Result<f64> {
        let spent = self.trace.iterations - task.began_at;
        let mut monitor = Monitor::new(task.strategy.patience(route, task.facts, spent));
        let outcome = self.propose_and_prove(route, task, &mut monitor);
        task.has_wide_range |= outcome == Err(Stall::Range);
        let outcome = outcome.map_err(|stall| stall.error(route.name(), monitor.trace.iterations, monitor.bound));
        self.trace.append(monitor.trace);
        outcome
    }

    fn propose_and_prove(&mut self, route: Route, task: &mut Task<'_>, monitor: &mut Monitor) -> Result<f64, Stall> {
        let Task { part, values, demand, .. } = task;
        let (size, transposed) = (part.size(), demand.transposed);
        // Setting up can take seconds. Factors take no iteration.
        if monitor.is_spent() && !matches!(route, Route::Elimination | Route::Lu) {
            return Err(Stall::Spent);
        }
        if self.diagonal.is_empty() {
            self.diagonal = row_sums(part);
        }
        let (chain, needs_support) = (Equations::new(*part, &self.diagonal), !self.is_connected && values.has_zero());
        let transpose =
            (transposed || needs_support).then(|| self.transpose.get_or_insert_with(|| chain.transposed()).equations());
        let (equations, reversed) =
            if transposed { (transpose.unwrap_or(chain), Some(chain)) } else { (chain, transpose) };
        let support = reversed.filter(|_| needs_support).map(|reversed| values.support(&reversed));
        let kept = &mut self.proposers[usize::from(transposed)];
        // Another route's memory goes before this one takes its own.
        kept.take_if(|(last, _)| *last != route);
        let (mut factored, mut unswept);
        let proposer: &mut dyn Proposer = match route {
            Route::Rescaled | Route::PatientRescaled => {
                let settled = TUNING.settled_growth[usize::from(route == Route::PatientRescaled)];
                let (exponents, guess) = magnitudes::guess(&equations, values, settled, monitor)?;
                let system = Rescaled::new(equations, values, exponents);
                let mut proposer = swept(&system.equations(), Double, Drain::Leak);
                let mut refiner = Refiner::new(size, &mut *proposer, monitor);
                return system.solve(guess, values, demand.tolerance, &mut |claim, x| refiner.refine(claim, x));
            }
            Route::Plain => {
                unswept = plain(&equations);
                &mut unswept
            }
            Route::Elimination => {
                let factors = self.elimination.factors(part, &mut Effort::default()).map_err(|_| Stall::Stiff)?;
                factored = Factored { factors, diagonal: chain.diagonal, transposed };
                &mut factored
            }
            _ => &mut *kept.get_or_insert_with(|| (route, proposer(route, &chain, &equations, &self.surveyed))).1,
        };
        let mut refiner = Refiner::new(size, proposer, monitor);
        solve_in_one_unit(equations, values, support.as_deref(), *demand, &mut |claim, x| refiner.refine(claim, x))
    }
}

/// Units seldom hasten sweeps that are merely slow, so multigrid then has its turn first. Under drift they still may.
fn is_due_for_units(task: &Task<'_>, failures: &[(Route, Error)]) -> bool {
    let has_failed = |route: Route| failures.iter().any(|(failed, _)| *failed == route);
    let is_left = has_failed(Route::Multigrid(Double)) && !task.facts.shape.is_diffusion();
    // With no failure yet, the route was forced or proved the last solve.
    failures.is_empty() || (task.has_wide_range || is_left) && !has_failed(Route::Rescaled)
}

/// `None` if its bound would not do.
fn eliminate_densely(task: &mut Task<'_>) -> Result<Option<f64>> {
    let (Values::Narrow(b), mut dense) = (&mut task.values, Dense::default()) else { return Ok(None) };
    dense.load(&task.part);
    if dense.tally().error::<f64>() > task.demand.tolerance {
        return Ok(None);
    }
    let mut x = b.clone();
    let error = dense.solve_once(&mut x, task.demand.transposed, &mut Effort::default())?;
    Ok((error <= task.demand.tolerance).then(|| *b = x).map(|()| error))
}

/// `equations` are the chain's own, or their transpose.
fn proposer(route: Route, chain: &Equations<'_>, equations: &Equations<'_>, surveyed: &[u32]) -> Box<dyn Proposer> {
    match route {
        Route::Bicgstab(precision) => swept(equations, precision, Drain::Leak),
        Route::Lowered(precision) => lowered(chain, equations, precision),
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
        _ => swept(equations, Double, Drain::Leak),
    }
}
