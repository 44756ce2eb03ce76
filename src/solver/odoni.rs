//! The long-run average of a large closed class in one solve, without its stationary distribution.

use super::block::Block;
use super::failure::Failure;
use super::iterative::Precision::{self, F32, F64};
use super::iterative::refine::Refiner;
use super::iterative::{Budget, Deflation, Monitor, ssor};
use super::order::Reordered;
use super::proof::Rhs;
use super::proof::average::Rewards;
use super::proof::equations::{Equations, row_sums};
use super::strategy::{Job, LEAST_SINGLE_ENTRIES, Step};
use super::work::Trace;
use crate::number::Bounded;

/// The passes before an attempt is judged, and those that it may then seem to need. The second is the last before the
/// stationary distribution, and must outlast a plateau: along a flow, the residual falls only once the far end is reached.
const PATIENCE: [[f64; 2]; 2] = [[30.0, 150.0], [400.0, 600.0]];

/// The average on one class by Odoni's bounds, if SSOR is quick on it.
pub fn quick_average(
    class: &Block<'_>,
    sides: [Rhs<'_, f64>; 2],
    tolerance: f64,
    job: Job,
    trace: &mut Trace,
) -> Option<Bounded<f64>> {
    let mut rewards = Rewards::new(class, sides);
    if rewards.inherited >= tolerance {
        return None;
    }
    let mut attempt = |block: &Block<'_>, rewards: &Rewards, precision: Precision, [granted, rival]: [f64; 2]| {
        let (step, pass) = (Step::Ssor(precision), block.pass());
        let each = step.profile().iteration * pass;
        let (rival, iterations) = (rival * pass, job.max_iterations.unwrap_or(usize::MAX));
        let mut monitor =
            Monitor::new(Budget { granted: granted * pass, rival, most: 4.0 * rival, each, iterations, rounds: 8 });
        let diagonal = row_sums(block);
        let equations = Equations::new(*block, &diagonal);
        let mut proposer = ssor(&equations, precision, Deflation::Clock(&rewards.clock));
        let outcome = Refiner::new(&mut *proposer, &mut monitor).average(&equations, rewards, tolerance);
        let (states, count) = (block.size(), monitor.trace.iterations);
        match &outcome {
            Ok(Bounded { error, .. }) => {
                log::info!(
                    "{states} states: {} proved their average to {error:.1e} in {count} iterations",
                    step.name()
                );
            }
            Err(failure) => log::info!("{states} states: {}", failure.error(step.name(), (count, each), monitor.bound)),
        }
        trace.append(monitor.trace);
        outcome
    };
    let precision = if class.entries() >= LEAST_SINGLE_ENTRIES { F32 } else { F64 };
    match attempt(class, &rewards, precision, PATIENCE[0]) {
        Ok(average) => return Some(average),
        Err(Failure::Spent | Failure::Cancelled) => return None,
        Err(_) => {}
    }
    let reordered = Reordered::if_better(class);
    if let Some(Reordered { order, .. }) = &reordered {
        for values in [&mut rewards.b, &mut rewards.clock] {
            *values = order.iter().map(|&row| values[row as usize]).collect();
        }
    }
    attempt(&reordered.as_ref().map_or(*class, Reordered::block), &rewards, F64, PATIENCE[1]).ok()
}
