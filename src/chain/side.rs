//! Gains and losses. They are worked out apart, so that nothing in a proof is negative.

use super::payoffs::{Costs, Earned};
use crate::number::{Bounded, Number, Weight};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Gains,
    Losses,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Gains, Self::Losses];
}

impl<W: Weight> Costs<W> {
    pub(crate) fn has(&self, side: Side) -> bool {
        let is_on_side = |payoff: &W| if side == Side::Gains { *payoff > W::zero() } else { *payoff < W::zero() };
        self.cancelled.iter().any(|cancelled| !cancelled.is_empty())
            || self.parts().into_iter().flatten().any(is_on_side)
    }

    /// What is on one side of the payoff of a state, or of a transition. It is never negative.
    #[inline]
    pub(crate) fn on_side<N: Number>(&self, side: Side, earned: Earned, at: usize) -> Bounded<N> {
        let own = match self.parts()[earned as usize].get(at) {
            Some(payoff) if side == Side::Gains && *payoff > W::zero() => Bounded::exact(payoff.lift()),
            Some(payoff) if side == Side::Losses && *payoff < W::zero() => {
                Bounded::exact(W::zero().minus(payoff).lift())
            }
            _ => Bounded::zero(),
        };
        self.cancelled[earned as usize].get(at).map_or(own.clone(), |cancelled| own + Bounded::exact(cancelled.lift()))
    }
}
