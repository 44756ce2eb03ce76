//! Closed classes: their shares of time, and long-run averages.

use super::direct::Forecast;
use super::iterative::refine::Refiner;
use super::iterative::{Drain, Monitor, Trace, swept};
use super::order::arrange;
use super::part::{Part, places};
use super::proof::average::Rewards;
use super::proof::equations::{Equations, row_sums};
use super::proof::propagation::send;
use super::proof::{Form, Rhs};
use super::reversible::detailed_balance;
use super::shape::Shape;
use super::strategy::{Facts, Route, Strategy};
use super::system::System;
use super::tuning::TUNING;
use super::wells;
use crate::error::Result;
use crate::graph::Survey;
use crate::number::{Bounded, Number, Scalar, same_ref};
use crate::options::Method;
use crate::parallel::on_the_pool;
use crate::sparse::Csr;

/// Some closed classes, each with a renewal state made absorbing. The visits between returns to it are the shares.
pub struct Returns {
    /// The first state of each class, by which the same classes are known again.
    pub firsts: Vec<u32>,
    renewals: Vec<usize>,
    pub system: System,
}

impl Returns {
    pub fn new<W: Scalar>(weights: &Csr<W>, classes: &[&[u32]], strategy: Strategy) -> Result<Self> {
        let mut renewals = Vec::from_iter(classes.iter().map(|class| class[0] as usize));
        if !W::EXACT {
            choose_renewals(same_ref(weights), classes, &mut renewals)?;
        }
        let members = Vec::from_iter(classes.iter().copied().flatten().map(|&state| state as usize));
        let system = System::new(Survey::new(weights, &renewals, &members).sure, strategy);
        Ok(Self { firsts: classes.iter().map(|class| class[0]).collect(), renewals, system })
    }

    /// Sets `y`, which is zero on entry, to a solution of yᵀ (D − W) = 0 that is 1 at each renewal state.
    pub fn balance<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        y: &mut [Bounded<N>],
        tolerance: f64,
    ) -> Result<()> {
        let one = Bounded::exact(N::one());
        self.renewals.iter().for_each(|&renewal| send(y, &one, weights.row(renewal)));
        self.system.solve(weights, y, Form::Transposed, tolerance, false)?;
        self.renewals.iter().for_each(|&renewal| y[renewal] = one.clone());
        Ok(())
    }
}

/// A large class gets a likely state: returns to a rare one would be a stiff problem. Elimination does not mind.
fn choose_renewals(weights: &Csr<f64>, classes: &[&[u32]], renewals: &mut [usize]) -> Result<()> {
    let mut place = Vec::new();
    for (class, renewal) in classes.iter().zip(renewals).filter(|(class, _)| class.len() > TUNING.small_system) {
        place.resize(weights.rows(), u32::MAX);
        // A closed class never looks at another's places.
        (0..).zip(*class).for_each(|(at, &state)| place[state as usize] = at);
        let part = Part::new(weights, class, &place, &(0..class.len()));
        let diagonal = row_sums(&part);
        // A few sweeps do not see a drift that is far slower than the other moves.
        let flows = match detailed_balance(&part) {
            Some(shares) => shares.iter().zip(&diagonal).map(|(share, outflow)| share * outflow).collect(),
            None => wells::flows(&Equations::new(part, &diagonal), TUNING.renewal_rounds)?,
        };
        *renewal = part.state(wells::busiest(&flows));
    }
    Ok(())
}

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
            let mut proposer = swept(&equations, precision, Drain::Clock(&rewards.clock));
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
