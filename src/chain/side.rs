//! Gains and losses. They are worked out apart, so that nothing in a proof is negative.

use super::Costs;
use crate::number::{Bounded, Number, Weight};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Gains,
    Losses,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Gains, Self::Losses];

    /// The part of a payoff that is on this side, as a number that is not negative.
    pub fn of<W: Weight, N: Number>(self, payoff: Option<&W>) -> Bounded<N> {
        match payoff {
            Some(payoff) if self == Self::Gains && *payoff > W::zero() => Bounded::exact(payoff.lift()),
            Some(payoff) if self == Self::Losses && *payoff < W::zero() => {
                Bounded::exact(W::zero().minus(payoff).lift())
            }
            _ => Bounded::zero(),
        }
    }
}

impl<W: Weight> Costs<W> {
    pub(crate) fn has(&self, side: Side) -> bool {
        let Self { per_time, per_jump, on_transition } = self;
        let is_on_side = |payoff: &W| if side == Side::Gains { *payoff > W::zero() } else { *payoff < W::zero() };
        [per_time, per_jump, on_transition].into_iter().flatten().any(is_on_side)
    }
}
