//! The removal effect: of the chance of reaching a target, the share that passes through each state.

use super::inquiry::{Inquiry, Measured, in_enough_precision};
use super::ledger::Ledger;
use super::origin::Origin;
use super::report::ByState;
use crate::message::Error;
use crate::number::{Number, Weight};

impl<W: Weight> Inquiry<'_, W> {
    /// From the one origin.
    pub fn removal(&mut self) -> Measured<Vec<ByState>> {
        in_enough_precision!(self.removal_in())
    }

    /// The chance of ever being in a state is its visits from the start, over its visits from itself.
    fn removal_in<N: Number>(&mut self) -> Measured<Vec<ByState>> {
        let (origin, share, mut ledger) = (self.origins[0], 0.1 * self.tolerance, Ledger::default());
        let (chances, flow) = (self.chances::<N>(share, false)?, self.flow_from::<N>(origin, false, share)?);
        let chance = origin.mean(&|state| chances[state].clone());
        if chance.is_zero() {
            return Err(Error::input("no target can be reached from the start, so there is no removal effect"));
        }
        let is_start = |state| matches!(origin, Origin::State(start) if start == state);
        let states: Vec<usize> =
            self.live_states().filter(|&state| !is_start(state) && !chances[state].is_zero()).collect();
        let returns = self.inverse_diagonal::<N>(4.0 * share)?;
        let effect = |state: usize| {
            (state, ledger.enter_chance(&flow[state].over(&returns[state]).times(&chances[state]).over(&chance)))
        };
        Ok((vec![states.into_iter().map(effect).collect()], ledger))
    }
}
