//! Every strategy's totals, for one set of values or for many draws, each with a proven bound.
//!
//! Draws go through the cycles in blocks, eight to a vector, so memory does not grow with draws × cycles.

mod balls;
mod endless;
mod factors;
mod faults;
mod machine;
mod plan;
mod program;
mod stepping;
mod store;
mod tunnels;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;

use self::faults::Explainer;
use self::machine::{Code, Machine};
use self::plan::{CohortPlan, Planner};
use self::program::Program;
use self::stepping::Walker;
use super::cohort::Cohorts;
use super::definition::Definition;
use super::draws::Drawn;
use super::limits;
use crate::engine::Options;
use crate::expr::terms::{Rough, Terms};
use crate::message::{Error, Result};
use crate::parallel::simd::LANES;
use crate::parallel::{self, larger, pool};

/// A block's vectors fit in the second level of the cache, if the study allows.
const CACHED_VECTORS: usize = 2_048;
/// More than this in a block gains nothing.
const MOST_VECTORS: usize = 16;
/// The draws are split into about so many tasks.
const TASKS: usize = 256;
/// Covers the rounding of the bounds themselves.
const SLACK: f64 = 1.0 + 1e-5;
/// A total that is smaller than this is only proven to be this small.
const SMALLEST: f64 = 1e-250;

/// How well one account's totals are known, over all draws.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accuracy {
    /// The greatest relative error that is within the tolerance.
    pub relative: f64,
    /// The greatest absolute error of the other totals, and how many they are.
    pub excess: f64,
    pub unproven: usize,
    /// The greatest absolute error of all.
    pub absolute: f64,
}

impl Accuracy {
    fn of((value, error): Rough, tolerance: f64) -> Self {
        let absolute = larger(0.0, error * SLACK);
        let relative = absolute / (value.abs() - absolute).max(SMALLEST);
        match relative <= tolerance && value.is_finite() {
            true => Self { relative, absolute, ..Self::default() },
            false => Self { relative: 0.0, excess: absolute, unproven: 1, absolute },
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            relative: self.relative.max(other.relative),
            excess: self.excess.max(other.excess),
            unproven: self.unproven + other.unproven,
            absolute: self.absolute.max(other.absolute),
        }
    }
}

pub struct Outcomes {
    /// By strategy and payoff, the index of its total. Totals with one index are exactly equal.
    pub index: Vec<Vec<usize>>,
    /// By index and draw.
    pub totals: Vec<Vec<f64>>,
    pub accuracy: Vec<Accuracy>,
    /// By strategy, time and state, if a trace was asked for.
    pub traces: Vec<Vec<Vec<Rough>>>,
}

pub struct Run<'a> {
    pub study: &'a Definition,
    pub cohorts: &'a Cohorts,
    /// None for one set of values.
    pub drawn: &'a [Drawn<'a>],
    pub has_trace: bool,
    pub options: &'a Options,
}

/// What one task gives, besides the totals that it writes.
struct Finished {
    accuracy: Vec<Accuracy>,
    /// By cohort.
    traces: Vec<Vec<Vec<Rough>>>,
}

impl Run<'_> {
    pub fn outcomes(&self, terms: &mut Terms) -> Result<Outcomes> {
        let last = self.study.cycles.unwrap_or(1);
        let follows_all = self.has_trace || self.study.cycles.is_none();
        let mut planner = Planner { terms, program: Program::default(), last, follows_all };
        let plans = self.cohorts.all.iter().map(|(dynamics, cohort)| planner.plan(dynamics, cohort)).collect_vec();
        let longest = plans.iter().flat_map(|plan| &plan.lengths).copied().max().unwrap_or(1);
        let mut code = Code::new(planner.terms, planner.program, self.drawn, longest);
        let draws = self.drawn.first().map_or(1, |drawn| drawn.values.len());
        let vectors = self.block_size(&code, &plans, draws)?;
        if draws > vectors * LANES {
            code.keep_common(last);
        }

        let accounts = plans.iter().map(|plan| plan.accounts).sum();
        let mut totals = vec![vec![0.0; draws]; accounts];
        let share = draws.div_ceil(TASKS).next_multiple_of(vectors * LANES);
        let mut pieces = totals.iter_mut().map(|total| total.chunks_mut(share)).collect_vec();
        let tasks = (0..draws).step_by(share).map(|_| pieces.iter_mut().filter_map(Iterator::next).collect_vec());
        // Only the first fault is told, so later tasks need not run once there is one.
        let first_failed = AtomicUsize::new(usize::MAX);
        let finished = parallel::side_by_side(draws > share, tasks, |task, mut out| {
            if task > first_failed.load(Ordering::Relaxed) {
                return Err(Error::cancelled());
            }
            let finished = self.task(&code, &plans, vectors, task * share..draws.min((task + 1) * share), &mut out);
            finished.inspect_err(|_| _ = first_failed.fetch_min(task, Ordering::Relaxed))
        });
        let finished: Vec<Finished> = finished.into_iter().try_collect()?;

        let accuracy =
            |at: usize| finished.iter().map(|task| task.accuracy[at]).fold(Accuracy::default(), Accuracy::and);
        let before = |cohort: usize| plans[..cohort].iter().map(|plan| plan.accounts).sum::<usize>();
        let index = |own: &Vec<(usize, usize)>| own.iter().map(|&(cohort, account)| before(cohort) + account).collect();
        Ok(Outcomes {
            index: self.cohorts.of_total.iter().map(index).collect(),
            totals,
            accuracy: (0..accounts).map(accuracy).collect(),
            traces: self.cohorts.of_strategy.iter().map(|&cohort| finished[0].traces[cohort].clone()).collect(),
        })
    }

    /// The vectors of draws in a block, unless the run is past a limit.
    fn block_size(&self, code: &Code<'_>, plans: &[CohortPlan<'_>], draws: usize) -> Result<usize> {
        let work: f64 = plans.iter().map(|plan| plan.work(self.study.cycles.unwrap_or(1))).sum();
        let (work, most) = if draws == 1 { (work, limits::WORK_OF_ONE) } else { (work * draws as f64, limits::WORK) };
        let registers: usize = code.program.steps.iter().map(|step| code.stays(step.1)).sum();
        let size = registers + plans.iter().map(CohortPlan::size).sum::<usize>();
        let fault = match () {
            () if work > most => format!("{work:.1e} steps, which is past the limit of {most:.0e}"),
            () if size > limits::VECTORS => {
                format!("{size} values at once, which is past the limit of {}", limits::VECTORS)
            }
            () => {
                return Ok((CACHED_VECTORS / size)
                    .clamp(4, MOST_VECTORS)
                    .min(limits::VECTORS / size)
                    .min(draws.div_ceil(LANES)));
            }
        };
        let help = if code.longest > 1 { ", or cap the tunnels with min(stay, N)" } else { "" };
        Err(Error::limit(format!("the study takes {fault}; use fewer cycles or draws{help}")))
    }

    fn task(
        &self,
        code: &Code<'_>,
        plans: &[CohortPlan<'_>],
        vectors: usize,
        draws: std::ops::Range<usize>,
        out: &mut [&mut [f64]],
    ) -> Result<Finished> {
        let mut machine = Machine::new(code, vectors);
        let mut walkers = plans.iter().map(|plan| Walker::new(plan, vectors)).collect_vec();
        let mut finished =
            Finished { accuracy: vec![Accuracy::default(); out.len()], traces: vec![Vec::new(); plans.len()] };
        for first in draws.clone().step_by(vectors * LANES) {
            let count = (draws.end - first).min(vectors * LANES);
            machine.draws = [first, first + count - 1];
            self.block(&mut machine, &mut walkers, &mut finished.traces, None)?;
            let is_undefined = |&at: &usize| {
                let mut totals = walkers.iter().flat_map(|walker| &walker.totals);
                totals.any(|total| !total.balls[at / LANES].errors[at % LANES].is_finite())
            };
            if let Some(at) = (0..count).find(is_undefined) {
                self.block(&mut machine, &mut walkers, &mut finished.traces, Some(at))?;
                return Err(Error::unproven("a total is outside the range of floats, or its rounding has no bound"));
            }
            let totals = walkers.iter().flat_map(|walker| &walker.totals);
            for (total, out, accuracy) in itertools::izip!(totals, &mut *out, &mut finished.accuracy) {
                for (at, out) in out[first - draws.start..][..count].iter_mut().enumerate() {
                    let rough = total.balls[at / LANES].lane(at % LANES);
                    *out = rough.0;
                    *accuracy = accuracy.and(Accuracy::of(rough, self.options.tolerance));
                }
            }
        }
        Ok(finished)
    }

    /// Where the draw at some place in the block is a `suspect`, its payoffs are checked on the way.
    fn block(
        &self,
        machine: &mut Machine<'_>,
        walkers: &mut [Walker<'_>],
        traces: &mut [Vec<Vec<Rough>>],
        suspect: Option<usize>,
    ) -> Result<()> {
        let explainer = Explainer { study: self.study, code: machine.code };
        let last = self.study.cycles.unwrap_or(1);
        for time in 0..=last {
            pool::check()?;
            machine.advance(time);
            for (walker, trace) in walkers.iter_mut().zip(&mut *traces) {
                let plan = walker.plan;
                let explain = |violation| explainer.explain(plan, violation);
                if time == 0 {
                    walker.begin(machine);
                }
                if time < last {
                    walker.check(machine, time).map_err(explain)?;
                }
                if let (0, Some(discount)) = (time, plan.discount) {
                    endless::replace_by_visits(walker, machine, discount, &explainer, self.options)?;
                }
                if self.has_trace {
                    trace.push(walker.snapshot().collect());
                }
                if time < last {
                    walker.step(machine, time);
                }
                walker.earn(machine, time);
                if let Some(at) = suspect {
                    walker.check_payoffs(machine, time, at).map_err(explain)?;
                }
                walker.move_on();
            }
        }
        for walker in walkers {
            walker.finish(machine);
        }
        Ok(())
    }
}
