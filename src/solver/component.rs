//! One large component: takes the routes that the strategy chooses, and keeps what it set up for the next solve.

use super::direct::{Dense, Effort, Elimination};
use super::iteration::Iteration;
use super::iterative::{Monitor, Trace};
use super::part::Part;
use super::proof::correction::solve_and_correct;
use super::proof::units::Values;
use super::proof::{Demand, Solution};
use super::shape::Shape;
use super::split::Split;
use super::stall::Stall;
use super::strategy::{Facts, Route, Strategy, is_uneven};
use super::tuning::TUNING;
use crate::message::Result;
use crate::number::{Number, Scalar, Wide, same};

#[derive(Default)]
pub struct Component {
    shape: Shape,
    /// Whether every state reaches every other.
    is_connected: bool,
    pub trace: Trace,
    /// The route that last succeeded, for the system and for its transpose.
    pub proven_by: [Option<Route>; 2],
    elimination: Elimination,
    iteration: Iteration,
    split: Option<Box<Split>>,
}

/// One solve.
struct Task<'a> {
    facts: Facts<'a>,
    /// b, until a route replaces it by x.
    values: Values,
    demand: Demand,
    strategy: &'a Strategy,
    /// The iterations so far of the routes that [count](Route::counts_against_others).
    spent: usize,
}

impl Component {
    pub fn new(shape: Shape, is_connected: bool, surveyed: Vec<u32>) -> Self {
        Self { shape, is_connected, iteration: Iteration::new(surveyed), ..Self::default() }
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
        let facts = Facts::new(part.of_floats(), self.shape, self.is_connected, is_uneven);
        let mut task = Task { facts, values, demand, strategy, spent: 0 };
        let error = self.try_routes(&mut task)?;
        // Among many small components, setting up again is quicker than fetching from far memory.
        if part.size() <= TUNING.small_system && strategy.large_states > TUNING.modest_component {
            self.iteration.drop_proposers();
        }
        Ok(match task.values {
            Values::Narrow(x) => (same(x), error),
            Values::Wide(x) => (same(x), error),
        })
    }

    fn try_routes(&mut self, task: &mut Task<'_>) -> Result<f64> {
        let (states, side, strategy) = (task.facts.part.size(), usize::from(task.demand.transposed), task.strategy);
        let (mut routes, mut failures) = (strategy.routes(&task.facts), Vec::new());
        routes.sort_by_key(|&route| Some(route) != self.proven_by[side]);
        task.facts.has_wide_range = self.proven_by[side] == Some(Route::Rescaled);
        while !routes.is_empty() {
            let (route, before) = (routes.remove(0), self.trace.iterations);
            let outcome = match route {
                _ if !strategy.suits(route, &task.facts, &self.elimination.forecast) => continue,
                Route::DenseElimination => match eliminate_densely(task)? {
                    Some(error) => Ok(error),
                    None => continue,
                },
                Route::StripElimination => self.eliminate_a_strip(task),
                Route::QuickElimination | Route::CheapElimination | Route::Elimination => self.eliminate(task),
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
                    crate::parallel::pool::check()?;
                    log::info!("{states} states: {error}");
                    failures.push((route, error));
                }
            }
            let hastened = strategy.hastened(route, &task.facts, &self.elimination.forecast);
            routes.sort_by_key(|route| !hastened.contains(route));
        }
        Err(strategy.refusal(states, failures))
    }

    fn eliminate(&mut self, task: &mut Task<'_>) -> Result<f64> {
        if let Some(error) = self.eliminate_in_floats(task)? {
            return Ok(error);
        }
        let (effort, mut x) =
            (&mut Effort::default(), Vec::from_iter((0..task.facts.part.size()).map(|row| task.values.at(row))));
        let error = self.elimination.factors::<_, Wide>(&task.facts.part, effort)?.solve(
            &mut x,
            task.demand.transposed,
            effort,
        )?;
        Ok(task.values.set(error, |row| x[row]))
    }

    /// Only in floats: cutting a stiff strip at its hubs is quicker than wide arithmetic, and needs the factors' room.
    fn eliminate_a_strip(&mut self, task: &mut Task<'_>) -> Result<f64> {
        self.eliminate_in_floats(task)?.ok_or_else(|| {
            self.elimination.drop_factors();
            Stall::Stiff.error("elimination in f64", 0, f64::INFINITY)
        })
    }

    /// By its own bound, or with one correction; failing that under the certificate.
    fn eliminate_in_floats(&mut self, task: &mut Task<'_>) -> Result<Option<f64>> {
        let (effort, Demand { tolerance, transposed, .. }) = (&mut Effort::default(), task.demand);
        let factors = self.elimination.factors::<_, f64>(&task.facts.part, effort)?;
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
            && let Some(error) = solve_and_correct(task.facts.part, b, tolerance, &solve)
        {
            return Ok(Some(error));
        }
        let is_worthwhile = self.elimination.forecast.cost(&task.facts.part) > TUNING.trifling_work;
        Ok(is_worthwhile.then(|| self.iterate(Route::Elimination, task)).and_then(Result::ok))
    }

    fn cut(&mut self, task: &mut Task<'_>) -> Result<f64> {
        self.iteration.drop_proposers();
        let split = match &mut self.split {
            Some(split) => split,
            empty => empty.insert(Box::new(Split::new(&task.facts.part, task.strategy.job)?)),
        };
        let solved = split.solve(&task.values, task.demand);
        split.take_trace(&mut self.trace);
        solved.map(|(x, error)| task.values.set(error, |row| x[row]))
    }

    fn iterate(&mut self, route: Route, task: &mut Task<'_>) -> Result<f64> {
        let mut monitor = Monitor::new(task.strategy.patience(route, &task.facts, task.spent));
        let outcome = self.iteration.prove(
            route,
            &task.facts,
            (&mut task.values, task.demand),
            &mut self.elimination,
            &mut monitor,
        );
        task.spent += if route.counts_against_others() { monitor.trace.iterations } else { 0 };
        task.facts.has_wide_range |= outcome == Err(Stall::Range);
        let outcome = outcome.map_err(|stall| stall.error(route.name(), monitor.trace.iterations, monitor.bound));
        self.trace.append(monitor.trace);
        outcome
    }
}

/// `None` if its bound would not do.
fn eliminate_densely(task: &mut Task<'_>) -> Result<Option<f64>> {
    let (Values::Narrow(b), mut dense) = (&mut task.values, Dense::default()) else { return Ok(None) };
    dense.load(&task.facts.part);
    if dense.tally().error::<f64>() > task.demand.tolerance {
        return Ok(None);
    }
    let mut x = b.clone();
    let error = dense.solve_once(&mut x, task.demand.transposed, &mut Effort::default())?;
    Ok((error <= task.demand.tolerance).then(|| *b = x).map(|()| error))
}
