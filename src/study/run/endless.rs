//! A study without cycles: the engine finds the discounted visits to each state, and they are counted as one cycle.
//!
//! With the discount d, the visits y solve y (d + D - W) = (1 + d) m(0), where W has the jumps between different states
//! and D their row sums. That is the time spent in a chain of rates, with one more way out of each state at the rate d.

use itertools::Itertools;

use super::balls::Balls;
use super::faults::Explainer;
use super::machine::{Machine, Point};
use super::plan::{Check, CohortPlan, Formula, Purpose};
use super::stepping::Walker;
use crate::chain::{Chain, Time};
use crate::engine::{Engine, Options, Partition, Starts, Stops};
use crate::expr::terms::{Rough, Term};
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::number::{Bounded, Number, log_error, relative_error};
use crate::parallel::simd::LANES;

/// A weight that floats leave rougher than this is worked out in fractions.
const ACCURACY: f64 = 1e-14;

/// One draw of a block.
struct Lane<'a> {
    machine: &'a Machine<'a>,
    plan: &'a CohortPlan<'a>,
    vector: usize,
    lane: usize,
}

pub fn replace_by_visits(
    walker: &mut Walker<'_>,
    machine: &Machine<'_>,
    discount: Formula,
    explainer: &Explainer<'_>,
    options: &Options,
) -> Result<()> {
    for store in &mut walker.now {
        store.balls.fill(Balls::ZERO);
    }
    for at in 0..=machine.draws[1] - machine.draws[0] {
        let draw = Lane { machine, plan: walker.plan, vector: at / LANES, lane: at % LANES };
        for (store, visits) in walker.now.iter_mut().zip(draw.visits(discount, explainer, options)?) {
            store.at_mut(draw.vector, 0).set(draw.lane, visits);
        }
    }
    Ok(())
}

impl Lane<'_> {
    fn value(&self, formula: Formula) -> Rough {
        let rough = self.machine.registers[formula.register].at(self.vector, 0).lane(self.lane);
        if rough.1 <= ACCURACY * rough.0.abs() {
            return rough;
        }
        self.carefully(formula.term).unwrap_or(rough)
    }

    fn carefully(&self, term: Term) -> Option<Rough> {
        let point = Point { draw: self.machine.draw(self.vector, self.lane), cycle: 0, stay: 1 };
        self.machine.code.carefully(term, point).ok().map(|known| known.rough())
    }

    /// A probability that is under 0 by no more than rounding hides counts as 0.
    fn weight(&self, formula: Formula) -> Bounded<f64> {
        match self.value(formula) {
            (value, error) if value + error <= 0.0 => Bounded::zero(),
            (value, error) => Bounded { value: value.max(0.0), error: log_error(error / value.max(0.0)) },
        }
    }

    fn visits(&self, discount: Formula, explainer: &Explainer<'_>, options: &Options) -> Result<Vec<Rough>> {
        let states = self.plan.lengths.len();
        let (source, sink) = (states, states + 1);
        let rate = self.weight(discount);
        let start = self.plan.start.iter().map(|&(to, amount)| (source, to, self.weight(amount))).collect_vec();
        let jumps = self.plan.flows.iter().filter(|flow| flow.from != flow.to);
        let jumps = jumps.map(|flow| (flow.from, flow.to, self.weight(flow.probability)));
        let rates = jumps.chain((0..states).map(|from| (from, sink, rate))).chain(start.iter().copied()).collect_vec();
        let place = || explainer.place(self.plan.strategy, self.machine.draw(self.vector, self.lane));
        let weight_error = rates.iter().map(|rate| rate.2.error).fold(0.0, crate::parallel::larger);
        if weight_error > 1.0 {
            return Err(Error::unproven(format!("in {}, a probability is too close to 0 to tell it from 0", place())));
        }
        let rates = rates.iter().map(|&(from, to, rate)| (from, to, rate.value));
        let chain = Chain { weight_error, ..Chain::from_transitions(states + 2, rates, Time::Continuous)? };
        let mut engine = Engine::new(&chain, Starts::at(vec![source]), Stops::at(vec![sink]), options.job(false)?);

        let closed = engine.closed_classes().concat();
        let mut payoffs = self.plan.items.iter().map(|item| item.payoff);
        let is_earned =
            |check: &Check| closed.contains(&(check.state as u32)) && self.carefully(check.term) != Some((0.0, 0.0));
        if let Some(check) = payoffs.find(is_earned)
            && let Purpose::Payoff { holder, .. } = check.purpose
        {
            let (payoff, state) = (explainer.payoff(holder.payoff), quoted(&explainer.study.states[check.state]));
            let fault = format!("in {}, {payoff} is earned in {state} for ever, so it has no total", place());
            return Err(Error::input(fault + "; give the study cycles = N, or a discount"));
        }

        let each = Partition::each(states + 2, 0..states);
        // Ratios of differences need more digits than the totals do.
        let times = engine.visits(&each, (1e-3 * options.log_tolerance()).max(1e-14))?;
        let scale = Bounded::total(start.iter().map(|start| start.2)) * (Bounded::one() + rate);
        let visits = |state| {
            let Bounded { value, error } = times.at::<f64>(0, state) * scale;
            (value, value * relative_error(error + f64::UNIT))
        };
        Ok((0..states).map(visits).collect())
    }
}
