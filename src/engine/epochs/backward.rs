//! Values from every state, carried from a later time back to the start. The work does not grow with the starts.

use itertools::{Itertools, iproduct};

use super::{Epoch, in_epoch};
use crate::engine::{Engine, Observable, Partition, Paths, Reward, Want, Wanted};
use crate::message::Result;
use crate::number::{Bounded, Proven, Weight};
use crate::parallel::pool;

impl<W: Weight> Engine<'_, W> {
    /// The values at an epoch's beginning, from those at its end and from what is earned in it. Each column has a reward,
    /// unless there are none. A target keeps its value.
    pub(super) fn back_through(
        &self,
        epoch: &Epoch<W>,
        later: &Proven,
        rewards: &[Reward<'_, W>],
        share: f64,
    ) -> Result<Proven> {
        pool::check()?;
        let costs = self.costs_in(epoch, &rewards.iter().collect_vec());
        let columns =
            (0..later.width).map(|column| move |state: usize| later.at::<W::Fine>(state, column)).collect_vec();
        let carried = columns.iter().map(|column| Observable::Reward(Reward::Each(column), Wanted::Now));
        let earned = rewards
            .iter()
            .zip(&costs)
            .map(|(reward, costs)| Observable::Reward(in_epoch(reward, costs), Wanted::Total));
        let engine = self.stepping(epoch, self.everywhere());
        let tables = engine.transient(&carried.chain(earned).collect_vec(), &[epoch.length], share)?;
        let (carried, earned) = tables.split_at(later.width);
        let mut lines = vec![None; self.chain.state_count()];
        for (line, &state) in engine.starts.states.iter().enumerate() {
            lines[state] = Some(line);
        }
        let value = |(state, column): (usize, usize)| match (lines[state], earned.get(column)) {
            (None, _) => later.at::<W::Fine>(state, column),
            (Some(line), None) => carried[column].at(line, 0),
            (Some(line), Some(earned)) => carried[column].at(line, 0) + earned.at(line, 0),
        };
        Ok(Proven::collect(later.width, iproduct!(0..lines.len(), 0..later.width).map(value)))
    }

    /// For each start, the mean of some values at the `horizon`, plus the rewards until then.
    fn back_from(&self, horizon: f64, values: Proven, rewards: &[Reward<'_, W>], tolerance: f64) -> Result<Proven> {
        self.back_everywhere(horizon, values, rewards, tolerance).map(|values| self.at_starts(&values))
    }

    /// The same for each state.
    fn back_everywhere(
        &self,
        horizon: f64,
        mut values: Proven,
        rewards: &[Reward<'_, W>],
        tolerance: f64,
    ) -> Result<Proven> {
        let spans = self.spans(horizon);
        let share = self.share(tolerance, spans.len(), values.width)?;
        for span in spans.into_iter().rev() {
            values = self.back_through(&self.epoch(span), &values, rewards, share)?;
        }
        Ok(values)
    }

    pub(super) fn at_starts(&self, values: &Proven) -> Proven {
        let mean = |(row, column)| self.starts.mean::<W::Fine>(row, &|state| values.at(state, column));
        Proven::collect(values.width, iproduct!(0..self.starts.len(), 0..values.width).map(mean))
    }

    /// A column that is 1 where something holds, and else 0.
    fn indicator(&self, holds: impl Fn(usize) -> bool) -> Proven {
        Proven::collect(1, (0..self.chain.state_count()).map(|state| Bounded::<W>::indicator(holds(state))))
    }

    /// Zeros are exact, so any bound will do to tell where the probability of being lost is one.
    pub(super) fn sure_states(&self) -> Result<Vec<bool>> {
        let last = self.last_epoch();
        let engine = self.stepping(&last, self.everywhere());
        let may_fail = |state: usize| engine.is_live(state) && !engine.reach()[state].is_sure();
        if !(0..self.chain.state_count()).any(may_fail) {
            return Ok(vec![true; self.chain.state_count()]);
        }
        let lost = self.back_everywhere(self.last_change(), self.indicator(may_fail), &[], 0.1)?;
        Ok((0..self.chain.state_count()).map(|state| lost.is_zero(state, 0)).collect())
    }

    pub(in crate::engine) fn probability_by_epochs(&mut self, tolerance: f64) -> Result<Proven> {
        if (0..self.starts.len()).all(|row| self.is_sure(row)) {
            return Ok(Proven::new(vec![W::one(); self.starts.len()], 1, 0.0));
        }
        self.absorption_by_epochs(&Partition::of(self.chain.state_count(), self.targets().iter().copied()), tolerance)
    }

    /// A closed class is one of the last epoch.
    pub(in crate::engine) fn absorption_by_epochs(&mut self, ends: &Partition, tolerance: f64) -> Result<Proven> {
        if ends.len() > self.starts.len() {
            let starts = self.carried_to_last(0.5 * tolerance, None)?;
            return self.at_last(starts, |engine, _| engine.absorption(ends, Want::at_starts(0.4 * tolerance)));
        }
        let want = Want { floored: true, ..Want::everywhere(0.4 * tolerance) };
        let last = self.at_last(self.everywhere(), |engine, _| engine.absorption(ends, want))?;
        let is_target = |state: usize| self.targets().binary_search(&state).is_ok();
        let value = |(state, column)| match is_target(state) {
            true => Bounded::indicator(ends.column_of(state) == Some(column)),
            false => last.at::<W::Fine>(state, column),
        };
        let values = Proven::collect(ends.len(), iproduct!(0..self.chain.state_count(), 0..ends.len()).map(value));
        let ends_in = |column| move |state: usize| ends.column_of(state) == Some(column) && is_target(state);
        let entering = (0..ends.len()).map(ends_in).collect_vec();
        let rewards = entering.iter().map(|is_end| Reward::Entering(is_end)).collect_vec();
        self.back_from(self.last_change(), values, &rewards, 0.5 * tolerance)
    }

    /// The rows that are not sure to reach a target have no meaning.
    pub(in crate::engine) fn total_by_epochs(&mut self, rewards: &[Reward<'_, W>], tolerance: f64) -> Result<Proven> {
        let costs = self.costs_in(&self.last_epoch(), &rewards.iter().collect_vec());
        let own = rewards.iter().zip(&costs).map(|(reward, costs)| in_epoch(reward, costs)).collect_vec();
        let last = self.at_last(self.everywhere(), |engine, _| {
            engine.total(&own, Paths::Sure, Want::everywhere(0.4 * tolerance))
        })?;
        self.back_from(self.last_change(), last, rewards, 0.5 * tolerance)
    }

    /// One pass for each time and part, which suits many starts and few times.
    pub(super) fn reward_backward(
        &self,
        reward: &Reward<'_, W>,
        wanted: Wanted,
        times: &[f64],
        tolerance: f64,
    ) -> Result<Proven> {
        let mut tables = Vec::new();
        for &time in times {
            if wanted != Wanted::Total {
                let epoch = self.epoch((time, f64::INFINITY));
                let (costs, engine) = (self.costs_in(&epoch, &[reward]), self.stepping(&epoch, self.everywhere()));
                let rate = |state| match self.is_live(state) {
                    true => engine.accrual().rate::<W::Fine>(&in_epoch(reward, &costs[0]), state),
                    false => Bounded::zero(),
                };
                tables.push(self.back_from(
                    time,
                    Proven::collect(1, (0..self.chain.state_count()).map(rate)),
                    &[],
                    tolerance,
                )?);
            }
            if wanted != Wanted::Now {
                tables.push(self.back_from(time, self.indicator(|_| false), &[*reward], tolerance)?);
            }
        }
        let cells = iproduct!(0..self.starts.len(), &tables).map(|(row, table)| table.at::<W::Fine>(row, 0));
        Ok(Proven::collect(wanted.count(), cells))
    }

    /// The same for the probability of having stopped in each column's states, which are all targets.
    pub(super) fn endings_backward(&self, ends: &Partition, times: &[f64], tolerance: f64) -> Result<Proven> {
        let entering =
            (0..ends.len()).map(|column| move |state: usize| ends.column_of(state) == Some(column)).collect_vec();
        let rewards = entering.iter().map(|is_end| Reward::Entering(is_end)).collect_vec();
        let there = iproduct!(0..self.chain.state_count(), &entering)
            .map(|(state, is_end)| Bounded::<W>::indicator(is_end(state)));
        let there = Proven::collect(ends.len(), there);
        let tables: Vec<Proven> =
            times.iter().map(|&time| self.back_from(time, there.clone(), &rewards, tolerance)).try_collect()?;
        let cells = iproduct!(0..self.starts.len(), &tables, 0..ends.len());
        Ok(Proven::collect(ends.len(), cells.map(|(row, table, column)| table.at::<W::Fine>(row, column))))
    }
}
