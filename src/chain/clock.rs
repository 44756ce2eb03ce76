//! What turns a state's weights into steps, or into time.

use super::{Chain, Time};
use crate::number::{Bounded, Number, Weight};

impl<W: Weight> Chain<W> {
    /// A state's total weight, its loop included.
    #[inline(always)]
    pub(crate) fn jumps<N: Number>(&self, state: usize) -> Bounded<N> {
        Bounded::sum_of(self.weights.values_of(state))
    }

    /// A state's total weight without its loop. With rates, that is its exit rate.
    pub(crate) fn exit_weight<N: Number>(&self, state: usize) -> Bounded<N> {
        Bounded::sum(self.weights.row(state).filter(|(to, _)| *to != state).map(|(_, weight)| weight.lift()))
    }

    /// What a total of one state's weights comes to in one step, or in one unit of time, given that state's clock.
    pub(crate) fn per_time<N: Number>(&self, weight: Bounded<N>, clock: Bounded<N>) -> Bounded<N> {
        let Bounded { value, error } = weight / clock;
        Bounded { error: error + if value.is_zero() { 0.0 } else { 2.0 * self.weight_error }, value }
    }

    /// The right-hand side that counts steps, or time. A state with no transition takes steps too.
    #[inline(always)]
    pub(crate) fn clock<N: Number>(&self, state: usize) -> Bounded<N> {
        if self.time == Time::Discrete && !self.weights.span(state).is_empty() {
            self.jumps(state)
        } else {
            Bounded::one()
        }
    }
}
