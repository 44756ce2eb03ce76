//! What has happened by each of some times.

use super::array::{Array, Keys};
use super::inquiry::Inquiry;
use super::ledger::Ledger;
use super::measure::Measure;
use crate::engine::{Observable, Partition, Reward, Wanted};
use crate::message::Result;
use crate::number::{Bounded, Proven, Weight};

impl<W: Weight> Inquiry<'_, W> {
    pub fn by_time(&mut self) -> Result<()> {
        let times = &self.scope.times[..];
        if times.is_empty() {
            return Ok(());
        }
        let [expected, probability, absorption, occupancy] =
            [Measure::Expected, Measure::Probability, Measure::Absorption, Measure::Occupancy]
                .map(|measure| self.scope.wants(measure));
        let alive = match (probability, expected) {
            (true, true) => Some(Wanted::Both),
            (true, false) => Some(Wanted::Now),
            (false, true) => Some(Wanted::Total),
            (false, false) => None,
        };
        let ends = absorption.then(|| self.parts(self.engine.entered_targets()));
        let any_end = (probability && !absorption)
            .then(|| Partition::of(self.chain.state_count(), self.engine.entered_targets()));
        let everywhere = occupancy.then(|| self.reached_parts());
        let mut sides = self.sides(self.scope.question.half_cycle);
        let mut paid = Vec::from_iter(
            std::mem::take(&mut sides.rewards).into_iter().map(|reward| Observable::Reward(reward, Wanted::Total)),
        );
        let mut observables = Vec::from_iter(alive.map(|wanted| Observable::Reward(Reward::Time, wanted)));
        observables.extend(ends.iter().map(|ends| &ends.partition).chain(&any_end).map(Observable::Occupancy));
        observables.extend(everywhere.iter().map(|parts| Observable::Occupancy(&parts.partition)));
        // Without a discount, the payoffs share the run.
        let discounted = self
            .discounted
            .as_ref()
            .map(|engine| engine.transient(&std::mem::take(&mut paid), times, self.tolerance))
            .transpose()?;
        observables.append(&mut paid);
        let mut tables = self
            .engine
            .transient(&observables, times, self.tolerance)?
            .into_iter()
            .chain(discounted.into_iter().flatten());
        drop(observables);

        let alive = alive.and_then(|_| tables.next());
        let ended = if probability || absorption { tables.next() } else { None };
        let has_ended = |line: usize| alive.as_ref().filter(|_| probability).map(|alive| alive.is_zero(line, 0));
        if let (Some(alive), Some(ended), true) = (&alive, &ended, probability) {
            let ended = self.sums(ended);
            self.enter_by_time(Measure::Probability, Keys::Single, ended.clone(), &has_ended)?;
            self.enter_by_time(Measure::Survival, Keys::Single, alive.column(0), &|line| Some(ended.is_zero(line, 0)))?;
        }
        if let Some(alive) = alive.as_ref().filter(|_| expected) {
            let mut ledger = Ledger::default();
            let array = Array::new(Measure::Expected, Keys::Single, ledger.enter_all(alive.column(alive.width - 1)));
            self.vouch((Array { is_by_time: true, ..array }, ledger))?;
        }
        if let Some((ends, ended)) = ends.zip(ended) {
            self.enter_by_time(Measure::Absorption, Keys::Parts(ends.keys), ended, &has_ended)?;
        }
        if let Some((parts, shares)) = everywhere.and_then(|parts| Some((parts, tables.next()?))) {
            self.enter_by_time(Measure::Occupancy, Keys::Parts(parts.keys), shares, &|_| Some(true))?;
        }
        if self.scope.wants(Measure::Cost) {
            let totals = Vec::from_iter(tables);
            let (array, ledger) =
                sides.net(Measure::Cost, self.rows() * times.len(), &|line, reward| totals[reward].at(line, 0));
            self.vouch((Array { is_by_time: true, ..array }, ledger))?;
        }
        Ok(())
    }

    /// The sum of each line.
    fn sums(&self, table: &Proven) -> Proven {
        if table.width == 1 {
            return table.clone();
        }
        let sum = |line| Bounded::<W::Fine>::total((0..table.width).map(|column| table.at(line, column)));
        Proven::collect(1, (0..self.rows() * self.scope.times.len()).map(sum))
    }

    fn enter_by_time(
        &mut self,
        measure: Measure,
        keys: Keys,
        probabilities: Proven,
        is_whole: &dyn Fn(usize) -> Option<bool>,
    ) -> Result<()> {
        let mut ledger = Ledger::default();
        let array = Array::new(measure, keys, ledger.enter_probabilities(probabilities, is_whole));
        self.vouch((Array { is_by_time: true, ..array }, ledger))
    }
}
