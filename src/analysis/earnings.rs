//! A payoff as right-hand sides.

use crate::chain::{Chain, Costs, Side, Time};
use crate::number::{Bounded, Number, Weight};

/// One payoff, and how it is counted.
pub struct Earnings<'a, W> {
    pub name: &'a str,
    pub costs: &'a Costs<W>,
    pub chain: &'a Chain<W>,
    pub targets: &'a [usize],
    /// Positive, where there is one.
    pub discount: Option<&'a W>,
    pub half_cycle: bool,
}

impl<W: Weight> Earnings<'_, W> {
    /// What a step's payoff is divided by, for each step that it is later.
    pub fn growth<N: Number>(&self) -> Bounded<N> {
        match self.discount.filter(|_| self.chain.time == Time::Discrete) {
            Some(discount) => Bounded::sum([N::one(), discount.lift()].into_iter()),
            None => Bounded::exact(N::one()),
        }
    }

    /// What a state earns in a step, or a unit of time, times its clock.
    pub fn at<N: Number>(&self, state: usize, side: Side) -> Bounded<N> {
        let (chain, span) = (self.chain, self.chain.weights.span(state));
        let mut sum = chain.clock(state).times(&self.while_in(state, side));
        if self.half_cycle || !self.costs.on_transition.is_empty() || !self.costs.per_jump.is_empty() {
            // A state with no transition loops.
            if span.is_empty() && chain.time == Time::Discrete {
                return sum.plus(&self.on_jump(state, None, state, side));
            }
            for (at, (to, weight)) in span.zip(chain.weights.row(state)) {
                let earned = self.on_jump(state, Some(at), to, side).times(&Bounded::exact(weight.lift()));
                sum = if earned.is_zero() { sum } else { sum.plus(&earned) };
            }
        }
        sum
    }

    fn while_in<N: Number>(&self, state: usize, side: Side) -> Bounded<N> {
        let whole = side.of(self.costs.per_time.get(state));
        if self.half_cycle { whole.times(&Bounded::exact(N::from_f64(0.5))) } else { whole }
    }

    /// What the jump along the transition `at` earns. By the trapezoid rule, each step earns half of the payoff of the
    /// state that it leaves, and half of that of the state that it enters, a step later.
    pub fn on_jump<N: Number>(&self, from: usize, at: Option<usize>, to: usize, side: Side) -> Bounded<N> {
        let own =
            side.of(self.costs.per_jump.get(from)).plus(&side.of(at.and_then(|at| self.costs.on_transition.get(at))));
        if self.half_cycle && self.targets.binary_search(&to).is_err() {
            own.plus(&self.while_in(to, side).over(&self.growth()))
        } else {
            own
        }
    }
}
