//! What is earned on the way. It is never negative: gains and losses are two rewards.

use crate::chain::{Chain, Costs, Earned, Payoffs, Side, Time};
use crate::number::{Bounded, Number, Proven, Weight};

pub enum Reward<'a, W: Weight> {
    /// 1 for each step, or unit of time.
    Time,
    /// The same, but only in the states that are picked.
    TimeIn(&'a (dyn Fn(usize) -> bool + Sync)),
    /// 1 for each jump into a state that is picked.
    Entering(&'a (dyn Fn(usize) -> bool + Sync)),
    /// For each step or unit of time in a state, the first number in its row.
    Values(&'a Proven),
    /// The same from a function.
    Each(&'a (dyn Fn(usize) -> Bounded<W::Fine> + Sync)),
    /// One side of a reward model. With `half_cycle`, its states' rewards are summed by the trapezoid rule.
    Model { costs: &'a Costs<W>, side: Side, half_cycle: bool },
    /// The same by the trapezoid rule, where the states' rewards are those of `after` at the end of each step.
    Trapezoid { costs: &'a Costs<W>, after: &'a Costs<W>, side: Side },
    /// One side of a payoff, for an engine with epochs, which takes each epoch's as one of the two above.
    ByTime { payoffs: &'a Payoffs<W>, name: &'a str, side: Side, half_cycle: bool },
}

// A derived one would ask that weights be copied too.
impl<W: Weight> Copy for Reward<'_, W> {}

impl<W: Weight> Clone for Reward<'_, W> {
    fn clone(&self) -> Self {
        *self
    }
}

/// What it takes to work out a reward.
pub struct Accrual<'a, W> {
    pub chain: &'a Chain<W>,
    /// Ascending.
    pub targets: &'a [usize],
    pub discount: Option<&'a W>,
}

impl<W: Weight> Accrual<'_, W> {
    /// What a step's reward is divided by, for each step that it is later.
    pub fn growth<N: Number>(&self) -> Bounded<N> {
        match self.discount.filter(|_| self.chain.time == Time::Discrete) {
            Some(discount) => Bounded::sum([N::one(), discount.lift()].into_iter()),
            None => Bounded::one(),
        }
    }

    /// What a state earns in a step, or in a unit of time.
    pub fn rate<N: Number>(&self, reward: &Reward<'_, W>, state: usize) -> Bounded<N> {
        let jumps = self.on_jumps(reward, state);
        let steady = self.while_in(reward, state);
        if jumps.is_zero() { steady } else { steady + self.chain.per_time(jumps, self.chain.clock(state)) }
    }

    /// That rate times the state's clock: the right-hand side of its equation.
    #[inline]
    pub fn weighted<N: Number>(&self, reward: &Reward<'_, W>, state: usize) -> Bounded<N> {
        let steady = self.while_in(reward, state);
        let steady = if steady.is_zero() { steady } else { steady * self.chain.clock(state) };
        steady + self.on_jumps(reward, state)
    }

    #[inline]
    fn while_in<N: Number>(&self, reward: &Reward<'_, W>, state: usize) -> Bounded<N> {
        match reward {
            Reward::Time => Bounded::one(),
            Reward::TimeIn(is_picked) => Bounded::indicator(is_picked(state)),
            Reward::Entering(_) => Bounded::zero(),
            Reward::Values(values) => values.at(state, 0),
            Reward::Each(value) => value(state).to(),
            Reward::Model { costs, side, half_cycle: false } => costs.on_side(*side, Earned::PerTime, state),
            Reward::ByTime { .. } => unreachable!("it is taken epoch by epoch"),
            Reward::Model { costs, side, .. } | Reward::Trapezoid { costs, side, .. } => {
                costs.on_side(*side, Earned::PerTime, state) * Bounded::exact(N::from_f64(0.5))
            }
        }
    }

    /// The sum over a state's transitions of each one's weight times its reward.
    #[inline]
    fn on_jumps<N: Number>(&self, reward: &Reward<'_, W>, state: usize) -> Bounded<N> {
        let pays_on_jumps = match reward {
            Reward::Entering(_) | Reward::Trapezoid { .. } => true,
            Reward::Model { costs, half_cycle, .. } => {
                *half_cycle || !costs.on_transition.is_empty() || !costs.per_jump.is_empty()
            }
            _ => false,
        };
        if !pays_on_jumps {
            return Bounded::zero();
        }
        let span = self.chain.weights.span(state);
        // A state with no transition loops.
        if span.is_empty() && self.chain.time == Time::Discrete {
            return self.on_jump(reward, state, None, state);
        }
        let terms = span.zip(self.chain.weights.row(state));
        terms.fold(Bounded::zero(), |sum, (at, (to, weight))| {
            sum + self.on_jump(reward, state, Some(at), to) * Bounded::exact(weight.lift())
        })
    }

    /// What the jump along the transition `at` earns. By the trapezoid rule, each step earns half of the reward of the
    /// state that it leaves, and half of that of the state that it enters, a step later.
    #[inline]
    pub fn on_jump<N: Number>(&self, reward: &Reward<'_, W>, from: usize, at: Option<usize>, to: usize) -> Bounded<N> {
        let (costs, side, after) = match reward {
            Reward::Model { costs, side, half_cycle } => (costs, side, half_cycle.then_some(costs)),
            Reward::Trapezoid { costs, after, side } => (costs, side, Some(after)),
            _ => return Bounded::indicator(matches!(reward, Reward::Entering(is_picked) if is_picked(to))),
        };
        let own = costs.on_side(*side, Earned::PerJump, from)
            + at.map_or_else(Bounded::zero, |at| costs.on_side(*side, Earned::OnTransition, at));
        match after.filter(|_| self.targets.binary_search(&to).is_err()) {
            Some(costs) => {
                own + self.while_in(&Reward::Model { costs, side: *side, half_cycle: true }, to) / self.growth()
            }
            None => own,
        }
    }
}
