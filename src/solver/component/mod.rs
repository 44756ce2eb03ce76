//! One large component: runs the methods that the strategy picks, and keeps what they set up for the next solve.

mod columns;

use super::block::Block;
use super::elimination::Elimination;
use super::exact::{Effort, Lifting};
use super::failure::Failure;
use super::iteration::{Iteration, Task};
use super::iterative::{Budget, Monitor};
use super::order::Reordered;
use super::proof::scaling::Vector;
use super::proof::{Demand, Solution};
use super::strategy::{Job, Ladder, Outset, Step};
use super::work::{MOST_PASSES, MOST_TRYING, Trace, Work};
use crate::matrix::Dense;
use crate::message::{Error, ErrorKind, Result};
use crate::number::{Number, Scalar, Wide, same};
use crate::parallel::pool;

/// Half a millisecond, for all the components of a system together.
const TRIFLE: Work = 5e5;
/// An entry of b that is this many times smaller than another is as good as a zero: x may span as many decades.
const EVEN_SPREAD: f64 = 1e20;
/// Among many components, one of up to this size sets up again sooner than it fetches from far memory.
const SMALL: usize = 2_000;

/// A stiff component, solved by way of a few of its states. That takes systems of its own, and so stands above them.
pub trait Censored: Send + Sync {
    /// No one solve within may take more than `most` work.
    fn solve(&mut self, b: &Vector, demand: Demand, most: Work) -> Result<(Vec<Wide>, f64)>;
    fn take_trace(&mut self) -> Trace;
}

pub type Censor = fn(&Block<'_>, Job) -> Result<Box<dyn Censored>>;

/// What the components of one system have in common.
#[derive(Clone, Copy)]
pub struct Setting {
    pub job: Job,
    /// The states of all the large ones.
    pub large_states: usize,
    pub censor: Option<Censor>,
    /// The work for all that may fail, where it is not the usual.
    pub most: Option<Work>,
    #[cfg(test)]
    pub only: Option<Step>,
}

impl Setting {
    pub fn new(job: Job, censor: Option<Censor>) -> Self {
        Self {
            job,
            large_states: 0,
            censor,
            most: None,
            #[cfg(test)]
            only: None,
        }
    }
}

#[derive(Default)]
pub struct Component {
    /// Whether every state reaches every other.
    is_connected: bool,
    pub trace: Trace,
    /// The method that last succeeded and its work, for the system and for its transpose.
    last: [Option<(Step, Work)>; 2],
    has_tried_reordering: bool,
    reordered: Option<Reordered>,
    kept: Kept,
    lifting: Option<Lifting>,
}

/// What has been set up for the rows in their present order.
#[derive(Default)]
struct Kept {
    elimination: Elimination,
    iteration: Iteration,
    censored: Option<Box<dyn Censored>>,
}

impl Component {
    pub fn new(is_connected: bool) -> Self {
        Self { is_connected, ..Self::default() }
    }

    /// Drops all that depends on the weights, and keeps what the pattern alone has given.
    fn forget_weights(&mut self) {
        self.kept.elimination.drop_factors();
        (self.kept.iteration, self.kept.censored, self.lifting) = Default::default();
        if self.reordered.take().is_some() {
            (self.kept, self.has_tried_reordering) = Default::default();
        }
    }

    /// Returns x and its log error, for a b ≥ 0.
    pub fn solve<W: Scalar, N: Number>(
        &mut self,
        block: &Block<'_, W>,
        b: Dense<N>,
        demand: Demand,
        setting: &Setting,
        effort: &mut Effort,
    ) -> Result<Solution<N>> {
        if N::EXACT {
            let lifting = match &mut self.lifting {
                Some(lifting) => lifting,
                empty => empty.insert(Lifting::new(block, effort)?),
            };
            return Ok((same(lifting.solve(same(b), demand.transposed, effort)?), 0.0));
        }
        let solution = self.solve_columns(block.of_floats(), b, demand, setting);
        if block.size() <= SMALL && setting.large_states > 5 * SMALL {
            self.forget_weights();
        }
        solution
    }

    /// So many `columns` are still to be solved, this one included.
    fn solve_column<N: Number>(
        &mut self,
        block: Block<'_>,
        b: Vec<N>,
        columns: usize,
        demand: Demand,
        setting: &Setting,
    ) -> Result<(Vec<N>, f64)> {
        let is_uneven = demand.transposed || is_uneven(&b);
        let values = if N::NARROW { Vector::Narrow(same(b)) } else { Vector::Wide(same(b)) };
        let mut task = Task::new(values, demand, is_uneven, self.is_connected);
        if let Some(reordered) = &self.reordered {
            task.renumber(&reordered.order);
        }
        let error = self.prove(block, &mut task, columns, setting)?;
        if let Some(reordered) = &self.reordered {
            task.renumber(&reordered.place);
        }
        Ok(match task.values {
            Vector::Narrow(x) => (same(x), error),
            Vector::Wide(x) => (same(x), error),
        })
    }

    /// Replaces the task's b by x, and returns its log error.
    fn prove(&mut self, given: Block<'_>, task: &mut Task, columns: usize, setting: &Setting) -> Result<f64> {
        let (states, side) = (given.size(), usize::from(task.demand.transposed));
        let outset = Outset {
            job: setting.job,
            is_uneven: task.is_uneven,
            is_connected: self.is_connected,
            may_censor: setting.censor.is_some(),
            trifle: TRIFLE * states as f64 / setting.large_states.max(states) as f64,
            most: setting.most.unwrap_or(MOST_TRYING.max(MOST_PASSES * given.pass())),
            last: self.last[side],
        };
        let mut ladder = Ladder::new(&given, outset);
        #[cfg(test)]
        if let Some(step) = setting.only {
            ladder = ladder.only(step);
        }
        loop {
            let block = self.reordered.as_ref().map_or(given, Reordered::block);
            for step in [Step::Elimination, Step::WideElimination] {
                ladder.revise(step, |_| self.kept.elimination.forecast(&block, step, columns));
            }
            if self.has_tried_reordering {
                ladder.rule_out(Step::Reordering);
            }
            let Some((step, budget)) = ladder.next() else { return Err(ladder.refusal(states)) };
            let mut monitor = Monitor::new(budget);
            let outcome = if step == Step::Reordering {
                self.has_tried_reordering = true;
                monitor.trace.work += step.profile().set_up * given.pass();
                self.reordered = Reordered::if_better(&given);
                if let Some(reordered) = &self.reordered {
                    task.renumber(&reordered.order);
                    self.kept = Kept::default();
                    ladder.note_new_order();
                }
                Ok(None)
            } else {
                self.kept.run(step, &block, task, setting, &mut monitor)
            };
            let Trace { work, iterations, .. } = monitor.trace;
            ladder.charge(work, iterations);
            self.trace.append(monitor.trace);
            pool::check()?;
            match outcome {
                Ok(None) => {}
                Ok(Some(error)) => {
                    log::info!("{states} states: {} proved {error:.1e} in {iterations} iterations", step.name());
                    self.last[side] = Some((step, work));
                    return Ok(error);
                }
                Err(Stop { failure, error }) => {
                    let error =
                        error.unwrap_or_else(|| failure.error(step.name(), (iterations, budget.each), monitor.bound));
                    log::info!("{states} states: {error}");
                    ladder.learn(step, failure, work, error);
                }
            }
        }
    }
}

/// How a method failed, and what to say of it where that is not the usual.
struct Stop {
    failure: Failure,
    error: Option<Error>,
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self { failure, error: None }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self { failure: Failure::Stiff, error: Some(error) }
    }
}

impl Kept {
    /// The log error of x; or `None` if this was only a look for an order of elimination.
    fn run(
        &mut self,
        step: Step,
        block: &Block<'_>,
        task: &mut Task,
        setting: &Setting,
        monitor: &mut Monitor,
    ) -> Result<Option<f64>, Stop> {
        let Self { elimination, iteration, censored } = self;
        Ok(Some(match (step, setting.censor) {
            (Step::Elimination | Step::WideElimination, _) if elimination.look(block, step, &mut monitor.trace) => {
                return Ok(None);
            }
            (Step::Elimination, _) => {
                iteration.drop_proposers();
                let factors = elimination.narrow(block, &mut monitor.trace)?;
                iteration.prove_by_factors(factors, block, task, monitor)?
            }
            (Step::WideElimination, _) => elimination.solve_wide(block, task, &mut monitor.trace)?,
            (Step::Censored, Some(censor)) => {
                iteration.drop_proposers();
                monitor.trace.work += step.profile().set_up * block.pass();
                let censored = match censored {
                    Some(censored) => censored,
                    empty => empty.insert(censor(block, setting.job)?),
                };
                let Budget { most, .. } = monitor.budget;
                let solved = censored.solve(&task.values, task.demand, most);
                monitor.trace.append(censored.take_trace());
                let (x, error) = solved.map_err(|error| match error.kind() {
                    ErrorKind::Cancelled => Stop::from(error),
                    _ => Stop::from(Failure::Slow(f64::INFINITY)),
                })?;
                task.values.set(error, |row| x[row])
            }
            _ => iteration.prove(step, block, task, monitor)?,
        }))
    }
}

/// Whether b has zeros among other entries, or one that is very many decades from its first.
pub fn is_uneven<N: Number>(b: &[N]) -> bool {
    let (first, spread) = (&b[0], N::from_f64(EVEN_SPREAD));
    let most = first.times(&spread);
    b.iter().fold(false, |any, entry| any | (*entry > most) | (entry.times(&spread) < *first))
}
