//! The long-run average of a large closed class in one solve, without its shares of time.

use super::direct::Forecast;
use super::iterative::refine::Refiner;
use super::iterative::{Drain, Monitor, Trace, with_sweeps};
use super::order::arrange;
use super::part::{Part, places};
use super::proof::Rhs;
use super::proof::average::Rewards;
use super::proof::equations::{Equations, row_sums};
use super::shape::Shape;
use super::strategy::{Facts, Route, Strategy};
use super::tuning::TUNING;
use crate::matrix::Csr;
use crate::number::Bounded;
use crate::parallel::on_the_pool;
use crate::solver::Method;

/// The average on one class by Odoni's bounds, which take one solve. `None` leaves it to the shares.
pub fn quick_average(
    weights: &Csr<f64>,
    class: &[u32],
    sides: [Rhs<'_, f64>; 2],
    tolerance: f64,
    (strategy, trace): (&Strategy, &mut Trace),
) -> Option<Bounded<f64>> {
    let states = class.len();
    let is_worthwhile = states > TUNING.small_system.max(weights.rows() / TUNING.most_marks);
    (is_worthwhile && matches!(strategy.job.method, Method::Auto | Method::Bicgstab)).then_some(())?;
    let mut order = class.to_vec();
    // Multigrid has no form for a closed class, so a diffusive one gets sweeps too.
    let shape = Some(arrange(weights, &mut order)).filter(|&shape| shape != Shape::Diffusive).unwrap_or(Shape::Mixing);
    let place = places(weights.rows(), &order);
    let part = Part::new(weights, &order, &place, &(0..states));
    on_the_pool(states, || {
        let (rewards, forecast) = (Rewards::new(&part, sides), Forecast::default());
        (rewards.inherited < tolerance && !forecast.is_banded(&part)).then_some(())?;
        if rewards.b.iter().all(|&b| b == 0.0) {
            return Some(Bounded::zero());
        }
        let (diagonal, facts) = (row_sums(&part), Facts::new(part, shape, true, false));
        let equations = Equations::new(part, &diagonal);
        strategy.routes(&facts).into_iter().find_map(|route| {
            let Route::Bicgstab(precision) = route else { return None };
            strategy.suits(route, &facts, &forecast).then_some(())?;
            let mut monitor = Monitor::new(strategy.patience(route, &facts, 0));
            let mut proposer = with_sweeps(&equations, precision, Drain::Clock(&rewards.clock));
            let outcome = Refiner::new(&mut *proposer, &mut monitor).average(&equations, &rewards, tolerance);
            let count = monitor.trace.iterations;
            match &outcome {
                Ok(Bounded { error, .. }) => {
                    log::info!(
                        "{states} states: {} proved their average to {error:.1e} in {count} iterations",
                        route.name()
                    );
                }
                Err(stall) => log::info!("{states} states: {}", stall.error(route.name(), count, monitor.bound)),
            }
            trace.append(monitor.trace);
            outcome.ok()
        })
    })
}
