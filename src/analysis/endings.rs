//! Whether it ends, where, and where it has been on the way.

use super::array::{Array, Keys};
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use super::parts::Parts;
use crate::engine::{Partition, Paths, Reward, Want};
use crate::message::Result;
use crate::number::{Bounded, Proven, Value, Weight};

impl<W: Weight> Inquiry<'_, W> {
    pub fn probability(&mut self) -> Measured {
        let found = self.engine.probability(Want::at_starts(self.tolerance))?;
        Ok(self.of_ending(Measure::Probability, Keys::Single, found))
    }

    pub fn absorption(&mut self) -> Measured {
        let Parts { keys, partition } = self.parts(self.engine.entered_targets());
        self.check_size("absorption", self.rows(), keys.len())?;
        let want = Want::at_starts(self.tolerance);
        let found =
            if keys.len() == 1 { self.engine.probability(want) } else { self.engine.absorption(&partition, want) }?;
        Ok(self.of_ending(Measure::Absorption, Keys::Parts(keys), found))
    }

    fn of_ending(&self, measure: Measure, keys: Keys, found: Proven) -> (Array, Ledger) {
        let mut ledger = Ledger::default();
        let cells = ledger.enter_probabilities(found, &|row| Some(self.engine.is_sure(row)));
        (Array::new(measure, keys, cells), ledger)
    }

    /// Each step counts by the probability of ending from where it is taken. The total is then divided by that of the start.
    pub fn conditional(&mut self) -> Measured {
        // The probabilities' error enters twice.
        let ending = self.engine.probability(Want::everywhere(0.2 * self.tolerance))?;
        let weighted =
            self.engine.total(&[Reward::Values(&ending)], Paths::Possible, Want::at_starts(0.45 * self.tolerance))?;
        let of_row = |row| self.engine.starts().mean::<W::Fine>(row, &|state| ending.at(state, 0));
        let quotient = |row| if of_row(row).is_zero() { Bounded::zero() } else { weighted.at(row, 0) / of_row(row) };
        let mut ledger = Ledger::default();
        let mut cells = ledger.enter_all(Proven::collect(1, (0..self.rows()).map(quotient)));
        (0..self.rows()).filter(|&row| of_row(row).is_zero()).for_each(|row| cells.set(row, Value::Undefined));
        Ok((Array::new(Measure::Conditional, Keys::Single, cells), ledger))
    }

    pub fn visits(&mut self) -> Measured {
        let Parts { keys, partition } = self.reached_parts();
        self.check_size("visits", self.rows(), keys.len())?;
        let mut ledger = Ledger::default();
        let mut cells = ledger.enter_all(self.engine.visits(&partition, self.tolerance)?);
        for (row, column) in self.visited_for_ever(&partition)? {
            cells.set(row * keys.len() + column, Value::Infinite);
        }
        Ok((Array::new(Measure::Visits, Keys::Parts(keys), cells), ledger))
    }

    /// Each row, with each column that has a state of a closed class which it can enter.
    fn visited_for_ever<'p>(
        &mut self,
        parts: &'p Partition,
    ) -> Result<impl Iterator<Item = (usize, usize)> + use<'p, W>> {
        let mut classes = Partition::new(self.chain.state_count());
        self.engine.closed_classes().iter().for_each(|class| classes.push(class.iter().map(|&state| state as usize)));
        let entering = self.engine.absorption(&classes, Want::at_starts(0.1))?;
        let entered = itertools::iproduct!(0..self.rows(), 0..classes.len())
            .filter(move |&(row, class)| !entering.is_zero(row, class));
        Ok(entered.flat_map(move |(row, class)| {
            Vec::from_iter(classes.members(class).filter_map(|state| Some((row, parts.column_of(state)?))))
        }))
    }
}
