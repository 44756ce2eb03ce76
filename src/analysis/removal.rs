//! The removal effect: of the probability of reaching a target, the share that passes through each state or group.

use itertools::Itertools;

use super::array::{Array, Keys};
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use super::parts::{Part, Parts};
use crate::chain::PATH_ENDS;
use crate::engine::{Partition, Stops, Want};
use crate::message::{Error, Result};
use crate::number::{Bounded, Proven, Weight};

impl<W: Weight> Inquiry<'_, W> {
    /// From the one row: the effects, and then their standard errors if those are wanted.
    pub fn take_removal(&mut self) -> Result<()> {
        if !self.scope.wants(Measure::Removal) {
            return Ok(());
        }
        // A conversion is the target that counts, unless another is named.
        let conversion = self
            .chain
            .names
            .find(PATH_ENDS[1], self.chain.state_count())
            .filter(|_| self.scope.question.targets.is_none());
        let converting = conversion.map(|end| self.engine.with(self.engine.starts().clone(), Stops::at(vec![end])));
        let own = converting.map(|engine| std::mem::replace(&mut self.engine, engine));
        self.take(Measure::Removal, Self::removal)?;
        if self.scope.question.standard_errors && self.report.array(Measure::Removal).is_some() {
            self.take_errors_of_removal()?;
        }
        if let Some(own) = own {
            self.report.trace.append(std::mem::replace(&mut self.engine, own).take_trace());
        }
        Ok(())
    }

    /// What can be removed: whatever holds a state on the way to a target, other than a single start.
    pub fn removable(&self) -> Parts {
        let is_on_the_way = |state: &usize| {
            self.engine.is_live(*state)
                && self.engine.reach()[*state].is_possible()
                && self.engine.starts().states != [*state]
        };
        let group_of = |state: usize| self.scope.groups?.of(state);
        let mut is_removable = vec![false; self.scope.groups.map_or(0, |groups| groups.names().len())];
        self.engine
            .live_states()
            .filter(is_on_the_way)
            .filter_map(group_of)
            .for_each(|group| is_removable[group] = true);
        self.parts(
            (0..self.chain.state_count())
                .filter(|state| group_of(*state).map_or_else(|| is_on_the_way(state), |group| is_removable[group])),
        )
    }

    fn removal(&mut self) -> Measured {
        let share = 0.15 * self.tolerance;
        let ending = self.engine.probability(Want::everywhere(share))?;
        let whole = self.engine.starts().mean::<W::Fine>(0, &|state| ending.at(state, 0));
        if whole.is_zero() {
            return Err(Error::input("no target can be reached from the start, so there is no removal effect"));
        }
        let parts = self.removable();
        let effects = self.passing_through(&parts, &ending, 4.0 * share)?.into_iter().map(|lost| lost / whole.clone());
        let mut ledger = Ledger::default();
        let cells = ledger.enter_probabilities(Proven::collect(parts.keys.len(), effects), &|_| None);
        Ok((Array::new(Measure::Removal, Keys::Parts(parts.keys), cells), ledger))
    }

    /// For each part, the mean worth of the first of its states that the one row's walk is in, or 0 if it is in none.
    /// `worth` has a row for each state.
    pub fn passing_through(&mut self, parts: &Parts, worth: &Proven, tolerance: f64) -> Result<Vec<Bounded<W::Fine>>> {
        let groups = parts.keys.partition_point(|part| matches!(part, Part::Group(_)));
        let states = Vec::from_iter((groups..parts.keys.len()).flat_map(|column| parts.partition.members(column)));
        let work = 5 * groups * (self.chain.transition_count() + self.chain.state_count())
            + self.engine.own_visits_work(&states);
        self.check_work("removal", parts.keys.len(), work)?;
        let mut found = Vec::with_capacity(parts.keys.len());
        for group in 0..groups {
            let stops = Stops::at(
                itertools::merge(parts.partition.members(group), self.engine.targets().iter().copied())
                    .dedup()
                    .collect(),
            );
            let mut stopped = self.engine.with(self.engine.starts().clone(), stops);
            let is_member = |state| parts.partition.column_of(state) == Some(group);
            found.push(stopped.until(worth, &is_member, Want::at_starts(tolerance))?.at(0, 0));
            self.report.trace.append(stopped.take_trace());
        }
        if !states.is_empty() {
            // The probability of ever being in a state is its visits from the start, over its visits from itself.
            let each = Partition::each(self.chain.state_count(), states.iter().copied());
            let visits = self.engine.visits(&each, 0.3 * tolerance)?;
            let own = self.engine.own_visits(&states, 0.7 * tolerance)?;
            found.extend(
                states.iter().enumerate().map(|(at, &state)| visits.at(0, at) / own.at(at, 0) * worth.at(state, 0)),
            );
        }
        Ok(found)
    }
}
