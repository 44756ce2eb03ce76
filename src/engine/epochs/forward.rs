//! Each start's distribution, carried from one epoch to the next. The work does not grow with the times that are read.

use itertools::{Itertools, iproduct};

use super::{Epoch, in_epoch};
use crate::chain::Time;
use crate::engine::{Engine, Observable, Partition, Quantile, Reward, Starts, Wanted};
use crate::message::{Error, Result, Setting, limits, message};
use crate::number::{Bounded, Number, Proven, Weight, Wide, relative_error};
use crate::parallel::pool;

impl<W: Weight> Engine<'_, W> {
    /// The log error allowed to each of so many runs from every start.
    fn forward_share(&self, tolerance: f64, runs: usize) -> Result<f64> {
        if self.starts.len() > 1 && self.starts.len() * self.live_states().count() > limits::VALUES / 5 {
            let fault =
                "following each of these starts through the changes is past the limit; report fewer states with ";
            return Err(Error::limit(message![fault, Setting::From]));
        }
        self.share(tolerance, runs, self.starts.len())
    }

    /// Where the starts are at an epoch's end, from where they were at its beginning.
    fn carry(&self, epoch: &Epoch<W>, starts: Starts<W>, share: f64) -> Result<Starts<W>> {
        pool::check()?;
        let states = itertools::merge(self.live_states(), self.entered_targets()).collect_vec();
        let each = Partition::each(self.chain.state_count(), states.iter().copied());
        let engine = self.stepping(epoch, starts);
        let tables = engine.transient(&[Observable::Occupancy(&each)], &[epoch.length], share)?;
        let mut later = Starts::spread(&tables[0], &states);
        later.underflows += engine.starts.underflows;
        Ok(later)
    }

    /// Where the starts are when the last epoch begins. Adds the time that they have spent in each column to `visits`.
    pub(super) fn carried_to_last(
        &self,
        tolerance: f64,
        mut visits: Option<(&Partition, &mut [Bounded<W::Fine>])>,
    ) -> Result<Starts<W>> {
        let spans = self.spans(self.last_change());
        let share = self.forward_share(tolerance, spans.len() + 1)?;
        let mut starts = self.starts.clone();
        for epoch in spans.into_iter().map(|span| self.epoch(span)) {
            if let Some((parts, sums)) = &mut visits {
                let engine = self.stepping(&epoch, starts.clone());
                add_to(sums, &engine.transient(&[Observable::TimeIn(parts)], &[epoch.length], share)?[0]);
            }
            starts = self.carry(&epoch, starts, share)?;
        }
        Ok(starts)
    }

    pub(in crate::engine) fn visits_by_epochs(&mut self, parts: &Partition, tolerance: f64) -> Result<Proven> {
        let mut sums = vec![Bounded::zero(); self.starts.len() * parts.len()];
        let starts = self.carried_to_last(0.5 * tolerance, Some((parts, &mut sums)))?;
        let mut last = self.at_last(starts.clone(), |engine, _| engine.visits(parts, 0.4 * tolerance))?;
        if starts.underflows > 0 {
            let held = starts.roots().iter().copied().sorted().dedup().collect_vec();
            let in_each = Starts::spread(&Proven::new(vec![W::one(); held.len()], held.len(), 0.0), &held);
            let most = self.at_last(in_each, |engine, _| engine.visits(parts, 0.1))?;
            last.error += starts.underflow_error(&last, most.error.exp() * most.positive_floats().fold(0.0, f64::max));
        }
        add_to(&mut sums, &last);
        Ok(Proven::collect(parts.len(), sums.into_iter()))
    }

    pub(in crate::engine) fn transient_by_epochs(
        &self,
        observables: &[Observable<'_, W>],
        times: &[f64],
        tolerance: f64,
    ) -> Result<Vec<Proven>> {
        let width: usize = observables.iter().map(Observable::width).sum();
        if self.starts.len().saturating_mul(times.len()).saturating_mul(width) > limits::VALUES {
            let fault = format!(
                "that is past the limit of {} values; ask for fewer times, or report fewer states with ",
                limits::VALUES
            );
            return Err(Error::limit(message![fault, Setting::From]));
        }
        let backward = |observable: &Observable<'_, W>| match observable {
            Observable::Reward(reward, wanted) => Some(self.reward_backward(reward, *wanted, times, 0.9 * tolerance)),
            Observable::Occupancy(ends) if self.live_states().all(|state| ends.column_of(state).is_none()) => {
                Some(self.endings_backward(ends, times, 0.9 * tolerance))
            }
            _ => None,
        };
        let is_backward = times.len() * width < self.starts.len();
        match is_backward.then(|| observables.iter().map(backward).collect::<Option<Result<_>>>()).flatten() {
            Some(tables) => tables,
            None => self.transient_forward(observables, times, 0.9 * tolerance),
        }
    }

    fn transient_forward(
        &self,
        observables: &[Observable<'_, W>],
        times: &[f64],
        tolerance: f64,
    ) -> Result<Vec<Proven>> {
        let (rows, horizon) = (self.starts.len(), times.last().copied().unwrap_or_default());
        let spans = self.spans(f64::INFINITY).into_iter().take_while(|span| span.0 <= horizon).collect_vec();
        let share = self.forward_share(tolerance, spans.len())?;
        let zeros = |lines: usize| {
            observables.iter().map(|own| vec![Bounded::<W::Fine>::zero(); lines * own.width()]).collect_vec()
        };
        // The results, and the totals up to the present epoch.
        let (mut tables, mut before) = (zeros(rows * times.len()), zeros(rows));
        let mut starts = self.starts.clone();
        for (begins, ends) in spans {
            let within = times.partition_point(|&time| time < begins)..times.partition_point(|&time| time < ends);
            let mut epoch = self.epoch((begins, ends));
            let goes_on = ends <= horizon;
            let mut local = epoch.elapsed(&times[within.clone()]);
            local.extend(goes_on.then_some(epoch.length));
            let rewards = observables
                .iter()
                .map(|own| if let Observable::Reward(reward, _) = own { reward } else { &Reward::Time });
            let costs = self.costs_in(&epoch, &rewards.collect_vec());
            let own = observables.iter().zip(&costs).map(|(observable, costs)| match observable {
                Observable::Reward(reward, wanted) => Observable::Reward(in_epoch(reward, costs), *wanted),
                Observable::Occupancy(parts) => Observable::Occupancy(parts),
                Observable::TimeIn(parts) => Observable::TimeIn(parts),
            });
            let found = self.stepping(&epoch, starts.clone()).transient(&own.collect_vec(), &local, share)?;
            for (observable, found, table, before) in itertools::izip!(observables, found, &mut tables, &mut before) {
                let width = observable.width();
                for (row, column) in iproduct!(0..rows, 0..width) {
                    let so_far = &mut before[row * width + column];
                    let value = |at: usize| found.at(row * local.len() + at, column) + so_far.clone();
                    for (at, time) in within.clone().enumerate() {
                        table[(row * times.len() + time) * width + column] = value(at);
                    }
                    if goes_on && observable.is_total(column) {
                        *so_far = value(within.len());
                    }
                }
            }
            if goes_on {
                starts = self.carry(&epoch, starts, share)?;
            }
        }
        Ok(observables.iter().zip(tables).map(|(own, table)| Proven::collect(own.width(), table.into_iter())).collect())
    }

    /// Each quantile is looked for in the epoch by whose end it has surely been reached. One that may have been is left.
    pub(in crate::engine) fn quantiles_by_epochs(&self, quantiles: &mut [Quantile], tolerance: f64) -> Result<()> {
        let spans = self.spans(f64::INFINITY);
        let share = self.forward_share(1e-13, spans.len())?;
        let mut open = quantiles.iter_mut().collect_vec();
        let mut starts = self.starts.clone();
        for epoch in spans.into_iter().map(|span| self.epoch(span)) {
            let later = epoch.length.is_finite().then(|| self.carry(&epoch, starts.clone(), share)).transpose()?;
            let mut due = Vec::new();
            for quantile in std::mem::take(&mut open) {
                match later.as_ref().map_or(Some(true), |later| self.has_reached(later, quantile)) {
                    Some(true) => due.push(quantile),
                    Some(false) => open.push(quantile),
                    None => {}
                }
            }
            let is_one_step = self.chain.time == Time::Discrete && epoch.length == 1.0;
            let mut own =
                due.iter().map(|due| Quantile { found: is_one_step.then_some((1.0, 0.0)), ..**due }).collect_vec();
            if !is_one_step && !own.is_empty() {
                self.stepping(&epoch, starts).quantiles(&mut own, 0.9 * tolerance)?;
            }
            let rounding = if self.chain.time == Time::Discrete { 0.0 } else { f64::UNIT };
            for (quantile, own) in due.into_iter().zip(own) {
                quantile.found = own.found.map(|(time, error)| (epoch.begins + time, error + rounding));
            }
            match later {
                Some(later) if !open.is_empty() => starts = later,
                _ => break,
            }
        }
        Ok(())
    }

    /// Whether the probability of having stopped is at the level, if that can be told. The smaller of it and its
    /// complement has the digits.
    fn has_reached(&self, starts: &Starts<W>, quantile: &Quantile) -> Option<bool> {
        let is_high = quantile.level.nearest_f64() > 0.5;
        let shares =
            starts.shares::<W::Fine>(quantile.start).into_iter().filter(|(state, _)| self.is_live(*state) == is_high);
        let Bounded { value, error } = Bounded::total(shares.map(|(_, share)| share)).to::<Wide>();
        let level = if is_high { Wide::one().minus(&quantile.level) } else { quantile.level };
        let margin = value.minus(&level).over(&level).nearest_f64();
        (margin.abs() > 2.0 * relative_error(error) + 1e-15 * f64::EPSILON).then_some((margin > 0.0) != is_high)
    }
}

fn add_to<N: Number>(sums: &mut [Bounded<N>], table: &Proven) {
    for (at, sum) in sums.iter_mut().enumerate() {
        *sum = sum.clone() + table.at(at / table.width, at % table.width);
    }
}

impl<W: Weight> Observable<'_, W> {
    fn width(&self) -> usize {
        match self {
            Self::Reward(_, wanted) => wanted.count(),
            Self::Occupancy(parts) | Self::TimeIn(parts) => parts.len(),
        }
    }

    fn is_total(&self, column: usize) -> bool {
        match self {
            Self::Reward(_, wanted) => *wanted == Wanted::Total || column == 1,
            Self::Occupancy(_) => false,
            Self::TimeIn(_) => true,
        }
    }
}
