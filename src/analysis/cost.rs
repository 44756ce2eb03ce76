//! The expected total of a payoff until a target, discounted or not.

use super::earnings::Earnings;
use super::inquiry::{Inquiry, Measured, in_enough_precision};
use super::ledger::Ledger;
use super::report::Totals;
use crate::chain::Side;
use crate::graph::Fate;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Value, Weight};
use crate::solver::{Ends, Problem, RightSide};

/// The logarithm of a discounted total is convex in the leak, and spans less than 2,500 within the range of floats. So
/// an error in every state's leak moves it by less than this many times as much, however many states there are.
const LEAK_SENSITIVITY: f64 = 5000.0;

impl<'a, W: Weight> Inquiry<'a, W> {
    /// The same inquiry with discounting as one more way out of every state.
    pub fn discounted(&self, discount: &W) -> Result<Self> {
        let (chain, mut rounding) = (self.chain, 0.0f64);
        let mut leak_of = |state| {
            let leak = chain.clock::<W>(state).times(&Bounded::exact(discount.clone()));
            rounding = rounding.max(if self.fate(state) == Fate::Unseen { 0.0 } else { leak.error });
            leak.value
        };
        let leak: Vec<W> = (0..chain.state_count()).map(&mut leak_of).collect();
        if !rounding.is_finite() {
            let fault = " times a row's weight is outside the range of floats; scale the weights, or try ";
            return Err(Error::unproven(message![Setting::Discount, fault, Setting::Exact]));
        }
        let problem = Problem::leaking(&chain.weights, &leak, self.targets, self.roots, self.job);
        let weight_error = self.weight_error + rounding * LEAK_SENSITIVITY.min(2.0 * leak.len() as f64);
        Ok(Self { problem, weight_error, ..*self })
    }

    /// On the inquiry that [`Inquiry::discounted`] gave, if the earnings have a discount.
    pub fn cost(&mut self, earnings: &Earnings<'_, W>) -> Measured<Totals> {
        let (mut totals, ledger) = in_enough_precision!(self.cost_in(earnings))?;
        if totals.net.contains(&Value::Infinite) && earnings.costs.has(Side::Losses) {
            let losing: Vec<usize> =
                self.live_states().filter(|&state| !earnings.at::<W>(state, Side::Losses).is_zero()).collect();
            let to_a_loss = Problem::new(
                &self.chain.weights,
                Ends { targets: &losing, avoided: self.targets },
                self.roots,
                self.job,
            );
            let may_lose = |state: usize| matches!(to_a_loss.fate()[state], Fate::Target | Fate::Sure | Fate::Unsure);
            for (net, origin) in totals.net.iter_mut().zip(self.origins) {
                if *net == Value::Infinite && origin.states().any(may_lose) {
                    *net = Value::Undefined;
                }
            }
        }
        Ok((totals, ledger))
    }

    fn cost_in<N: Number>(&mut self, earnings: &Earnings<'_, W>) -> Measured<Totals> {
        let (sides, mut ledger) = (self.totals_by_side::<N>(earnings, 0.9 * self.tolerance)?, Ledger::default());
        let rows = self.origins.iter().map(|&origin| {
            let mean = |x: &Vec<Bounded<N>>| {
                if x.is_empty() { Bounded::zero() } else { origin.mean(&|state| x[state].clone()) }
            };
            if self.is_sure(origin) {
                ledger.enter_net(&sides.each_ref().map(mean))
            } else {
                (Value::Infinite, Value::Infinite)
            }
        });
        Ok((Totals::new(earnings.name, rows), ledger))
    }

    /// The total of the gains from each sure state, and of the losses. A side that has no payoff is empty.
    pub fn totals_by_side<N: Number>(
        &mut self,
        earnings: &Earnings<'_, W>,
        share: f64,
    ) -> Result<[Vec<Bounded<N>>; 2]> {
        let growth = earnings.growth();
        let mut total = |side| match earnings.costs.has(side) {
            true => self.total(&RightSide::Each(&|state| earnings.at(state, side).times(&growth)), share),
            false => Ok(Vec::new()),
        };
        Ok([total(Side::Gains)?, total(Side::Losses)?])
    }
}
