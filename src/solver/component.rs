//! Solves one large part: tries the methods in turn, and remembers which one worked.

use std::any::Any;

use super::elimination::{Factors, Plan};
use super::iterative::Precision::{Double, Single};
use super::iterative::{Demand, Guess, Iterative};
use super::ladder::{Rung, refusal};
use super::matrix::Matrix;
use super::monitor::{Monitor, Stall, Trace};
use super::ordering::Character;
use super::part::Part;
use crate::error::{Error, Result};
use crate::number::{Number, Scalar, Wide};
use crate::options::Method;

/// Elimination's limits: the entries of L, and the multiply-adds in each arithmetic. Each is some tens of seconds.
const MOST_FILL: usize = 60_000_000;
const MOST_FLOAT_COST: f64 = 2e10;
const MOST_WIDE_WORK: f64 = 4e9;
/// `auto` looks for a fill-reducing order at once up to this size, and eliminates if it is this cheap.
const SMALL_ENOUGH: usize = 10_000;
const CHEAP: f64 = 3e7;
/// A smaller part fits in the cache, so `f32` gains it little.
const SINGLE_STATES: usize = 20_000;

/// How a job is to be solved.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub method: Method,
    pub max_iterations: Option<usize>,
}

#[derive(Default)]
pub struct Component {
    /// Whether every state reaches every other.
    pub connected: bool,
    /// The work done on fractions, here and before.
    pub effort: f64,
    pub trace: Trace,
    /// Where on the ladder the last solve succeeded.
    rung: usize,
    plan: Option<Option<Plan>>,
    /// `Factors<N>` for each arithmetic that has been used.
    factors: Vec<Box<dyn Any + Send + Sync>>,
    iterative: Option<Iterative>,
}

/// x, and its log error.
pub type Solution<N> = (Vec<N>, f64);

impl Component {
    pub fn new(connected: bool) -> Self {
        Self { connected, ..Self::default() }
    }

    /// Returns x and its log error, for a b ≥ 0 that is not all zero.
    pub fn solve<W: Scalar, N: Number>(
        &mut self,
        part: &Part<'_, W>,
        b: &[N],
        job: Job,
        demand: Demand,
    ) -> Result<Solution<N>> {
        if N::EXACT {
            return self.eliminate(part, b, demand);
        }
        let (ladder, began_at) = (Rung::ladder(job.method), self.trace.iterations);
        let mut failures = Vec::new();
        for (index, &rung) in ladder.iter().enumerate().cycle().skip(self.rung).take(ladder.len()) {
            let before = self.trace.iterations;
            let left = job.max_iterations.map(|most| most.saturating_sub(before - began_at));
            let outcome = match rung {
                Rung::CheapElimination if !self.is_cheap(part) => continue,
                Rung::BriefBicgstab(Single) | Rung::Multigrid(Single) if part.size() < SINGLE_STATES => {
                    continue;
                }
                Rung::BriefBicgstab(precision) if Character::of(part.weights, part.states).is_diffusive() => {
                    if precision == Double {
                        log::info!("{} states: their moves are mostly reversible, which suits multigrid", part.size());
                    }
                    continue;
                }
                Rung::CheapElimination | Rung::Elimination => self.eliminate(part, b, demand),
                _ => self.iterate(rung, part, b, demand, left),
            };
            match outcome {
                Ok(solution) => {
                    let iterations = self.trace.iterations - before;
                    let work = if iterations > 0 { format!(" in {iterations} iterations") } else { String::new() };
                    log::info!("{} states: {} proved {:.1e}{work}", part.size(), rung.name(), solution.1);
                    self.rung = index;
                    return Ok(solution);
                }
                Err(error) => {
                    log::info!("{} states: {error}", part.size());
                    failures.push((rung, error));
                }
            }
        }
        Err(refusal(job.method, part.size(), failures))
    }

    fn is_cheap<W: Sync>(&mut self, part: &Part<'_, W>) -> bool {
        if self.plan.is_none() {
            self.plan = Plan::banded(part).map(Some);
            if self.plan.is_some() {
                log::info!("{} states: their transitions keep to a narrow band", part.size());
                return true;
            }
        }
        let cheap = |plan: &Plan| plan.float_cost() <= CHEAP.max(600.0 * part.size() as f64);
        let planned = self.plan.is_some() || part.size() <= SMALL_ENOUGH;
        let is_cheap = planned && self.plan(part).is_some_and(cheap);
        log::info!("{} states: {} fill is expected", part.size(), if is_cheap { "little" } else { "much" });
        is_cheap
    }

    fn plan<W: Sync>(&mut self, part: &Part<'_, W>) -> Option<&Plan> {
        self.plan.get_or_insert_with(|| Plan::banded(part).or_else(|| Plan::fill_reducing(part, MOST_FILL))).as_ref()
    }

    /// In `f64` by its own bound; failing that under the certificate; failing that in wide arithmetic.
    fn eliminate<W: Scalar, N: Number>(&mut self, part: &Part<'_, W>, b: &[N], demand: Demand) -> Result<Solution<N>> {
        if N::EXACT {
            let factors = self.factor::<W, N>(part)?;
            return Ok((factors_in::<N>(&self.factors, factors).solve(b, demand.transposed, &mut self.effort)?.0, 0.0));
        }
        let floats = self.factor::<W, f64>(part)?;
        let error = factors_in::<f64>(&self.factors, floats).error();
        if N::NARROW && error <= demand.tolerance {
            let (x, is_clean) = factors_in::<N>(&self.factors, floats).solve(b, demand.transposed, &mut 0.0)?;
            if is_clean {
                return Ok((x, error));
            }
        }
        // A small factorisation is redone in wide arithmetic sooner than refined, and more surely.
        if self.plan(part).is_some_and(|plan| plan.work() > 1e6) {
            let iterative = self.iterative.get_or_insert_with(|| Iterative::new(Matrix::new(part), self.connected));
            let mut monitor = Monitor::new(Rung::Elimination.patience(part, &iterative.matrix, None));
            if let Ok(solution) =
                iterative.solve(Guess::Factors(factors_in(&self.factors, floats)), b, demand, &mut monitor)
            {
                return Ok(solution);
            }
        }
        let wide = self.factor::<W, Wide>(part)?;
        let (factors, b) = (factors_in::<Wide>(&self.factors, wide), b.iter().map(N::to_wide).collect::<Vec<_>>());
        let (x, _) = factors.solve(&b, demand.transposed, &mut 0.0)?;
        Ok((x.into_iter().map(N::from_wide).collect(), factors.error() + N::UNIT))
    }

    /// Factors in arithmetic `N`, once, and says where the factors are kept.
    fn factor<W: Scalar, N: Number>(&mut self, part: &Part<'_, W>) -> Result<usize> {
        if let Some(found) = self.factors.iter().position(|factors| factors.is::<Factors<N>>()) {
            return Ok(found);
        }
        let (what, mut effort) = (if N::EXACT { "exact elimination (--exact)" } else { "elimination" }, self.effort);
        let Some(plan) = self.plan(part) else {
            return Err(Error::limit(format!("{what} would fill in more than its limit of {MOST_FILL} entries")));
        };
        let (work, most) = if N::NARROW { (plan.float_cost(), MOST_FLOAT_COST) } else { (plan.work(), MOST_WIDE_WORK) };
        if work > most {
            return Err(Error::limit(format!("{what} would take {work:.0e} operations, past its limit of {most:e}")));
        }
        log::info!("{} states: factoring in {work:.1e} operations", part.size());
        let factors = Factors::<N>::new(part, plan, &mut effort)?;
        self.effort = effort;
        self.factors.push(Box::new(factors));
        Ok(self.factors.len() - 1)
    }

    fn iterate<W: Scalar, N: Number>(
        &mut self,
        rung: Rung,
        part: &Part<'_, W>,
        b: &[N],
        demand: Demand,
        allowed: Option<usize>,
    ) -> Result<Solution<N>> {
        let guess = match rung {
            Rung::Sweeps(sweep) => Guess::Sweeps(sweep),
            Rung::Lu => Guess::Lu,
            Rung::Multigrid(precision) => Guess::Multigrid(precision),
            Rung::BriefBicgstab(precision) => Guess::Swept(precision),
            _ => Guess::Swept(Double),
        };
        let iterative = self.iterative.get_or_insert_with(|| Iterative::new(Matrix::new(part), self.connected));
        let mut monitor = Monitor::new(rung.patience(part, &iterative.matrix, allowed));
        let outcome = iterative.solve(guess, b, demand, &mut monitor);
        let (done, bound) = (monitor.trace.iterations, monitor.bound);
        self.trace.append(monitor.trace);
        outcome.map_err(|stall| {
            let why = match stall {
                Stall::Spent => "that is all it is allowed (--max-iterations)".into(),
                Stall::Slow(needed) if needed < 1e15 => format!("at this rate it would need about {needed:.0e}"),
                Stall::Slow(_) => "it makes no progress".into(),
                Stall::Stiff => "the chain is too stiff for its corrections to help".into(),
                Stall::Range => "the values are too far apart for it".into(),
            };
            let reached = if bound < 1.0 { format!("a bound of {bound:.1e}") } else { "no bound yet".into() };
            let when = if done > 0 { format!(" after {done} iterations") } else { String::new() };
            Error::unproven(format!("{} gave up{when} with {reached}: {why}", rung.name()))
        })
    }
}

fn factors_in<N: Number>(kept: &[Box<dyn Any + Send + Sync>], index: usize) -> &Factors<N> {
    kept[index].downcast_ref().expect("`factor` gave this index for this arithmetic")
}
