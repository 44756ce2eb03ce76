//! The fewest and the most steps until a target.

use super::prepared::Engine;
use crate::chain::Time;
use crate::graph::Reach;
use crate::message::Result;
use crate::number::Weight;

/// None where they are not bounded.
pub type StepRange = Option<(u32, u32)>;

pub fn widest(ranges: impl Iterator<Item = StepRange>) -> StepRange {
    ranges.reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))).flatten()
}

impl<W: Weight> Engine<'_, W> {
    /// For each state.
    pub fn step_ranges(&self) -> Result<Vec<StepRange>> {
        if self.has_epochs() {
            return self.step_ranges_by_epochs();
        }
        let mut steps = vec![None; self.chain.state_count()];
        self.targets().iter().for_each(|&target| steps[target] = Some((0, 0)));
        if self.chain.time == Time::Discrete {
            // Successors come first, so a state on a cycle always finds one that has none.
            for state in self.states(Reach::One).iter().map(|&state| state as usize) {
                let onward = widest(self.chain.weights.row(state).map(|(to, _)| steps[to]));
                steps[state] = onward.map(|(least, most)| (least + 1, most + 1));
            }
        }
        Ok(steps)
    }
}
