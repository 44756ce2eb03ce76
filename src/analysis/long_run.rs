//! The long run: each state's share of all time, and the average payoff.

use itertools::Itertools;

use super::array::{Array, Keys};
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use super::parts::Parts;
use super::question::Start;
use super::report::LastRow;
use crate::engine::{Stops, Want};
use crate::graph::Reach;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, limits, message};
use crate::number::Weight;

const OF_THE_LONG_RUN: [Measure; 2] = [Measure::LongRun, Measure::AverageCost];

impl<W: Weight> Inquiry<'_, W> {
    pub fn in_the_long_run(&mut self) -> Result<()> {
        if !OF_THE_LONG_RUN.iter().any(|&measure| self.scope.wants(measure)) {
            return Ok(());
        }
        self.refuse_unobserved_end()?;
        self.take(Measure::LongRun, Self::long_run)?;
        self.take(Measure::AverageCost, Self::average_cost)
    }

    /// The states that a walk can end up in, ascending.
    fn last_states(&self) -> impl Iterator<Item = usize> + use<W> {
        let recurrent = self.engine.states(Reach::Bottom).iter().map(|&state| state as usize).sorted_unstable();
        itertools::merge(recurrent, self.engine.entered_targets())
    }

    /// A state at which the data merely stop would get all of the time, whatever the rest of the chain does.
    fn refuse_unobserved_end(&self) -> Result<()> {
        let is_unobserved = |&state: &usize| self.chain.unobserved.contains(&(state as u32));
        let Some(last) = self.last_states().exactly_one().ok().filter(is_unobserved) else { return Ok(()) };
        let name = self.chain.name(last);
        Err(Error::input(message![
            format!(
                "no step from {} was seen, so it would take all of the long run. If the data merely stop there, leave it out with ",
                quoted(&name)
            ),
            Setting::Drop.to(&*name),
            "; if it is a true end, say so with ",
            Setting::Ends.to(&*name)
        ]))
    }

    fn long_run(&mut self) -> Measured {
        let Parts { keys, partition } = self.parts(self.last_states());
        let is_shared = self.engine.has_one_long_run();
        let is_large = self.rows() > 1 && self.rows() * keys.len() > limits::VALUES;
        let may_merge = is_shared
            && matches!(self.scope.question.from, Start::Initial | Start::All)
            && self.scope.measures.iter().all(|measure| OF_THE_LONG_RUN.contains(measure));
        if is_large && !may_merge || !is_shared {
            self.check_size("long_run", self.rows(), keys.len())?;
        }
        let mut ledger = Ledger::default();
        let cells = ledger.enter_probabilities(self.engine.stationary(&partition, self.tolerance)?, &|_| Some(true));
        if is_large && may_merge {
            self.report.trace.append(self.engine.take_trace());
            self.engine = self.engine.with(self.engine.starts().first(), Stops::at(self.report.targets.clone()));
            (self.report.states, self.report.last_row) = (Vec::new(), Some(LastRow::Any));
        }
        Ok((Array { is_shared, ..Array::new(Measure::LongRun, Keys::Parts(keys), cells) }, ledger))
    }

    fn average_cost(&mut self) -> Measured {
        let sides = self.sides(false);
        let averages = self.engine.average(&sides.rewards, Want::at_starts(0.99 * self.tolerance))?;
        Ok(sides.net(Measure::AverageCost, self.rows(), &|row, reward| averages.at(row, reward)))
    }
}
