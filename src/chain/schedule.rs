//! A chain that changes with time. Each row is kept once, with the time from which it holds.

use indexmap::IndexMap;
use itertools::Itertools;

use super::calendar::{Calendar, exact_times};
use super::{Builder, Chain, Costs, Payoffs, Time};
use crate::matrix::Csr;
use crate::message::words::{figure, quoted};
use crate::message::{Error, Message, Result, limits, message};
use crate::names::Names;
use crate::number::{Fraction, Number, Weight};

#[derive(Clone, Debug)]
pub struct Schedule<W> {
    pub calendar: Calendar,
    /// When each epoch begins, ascending from 0. The last lasts for ever.
    pub times: Vec<f64>,
    /// Each state's rows, in the order of time: the first epoch of each, and its place in `rows`.
    pub listings: Csr<u32>,
    pub rows: Csr<W>,
    /// Payoffs that came with the rows, one for each entry.
    pub on_jumps: IndexMap<String, Vec<W>>,
}

/// A state's row from some time on, as a row of another chain.
pub struct TimedRow<'a, W> {
    pub state: usize,
    pub time: Fraction,
    pub source: &'a Chain<W>,
    pub row: usize,
    /// The state that each of the source's stands for.
    pub states: &'a [u32],
}

impl<W: Weight> Chain<W> {
    /// A chain that is each of these from its time on, and the last for ever. It starts at the least time. They must have
    /// the same states, in any order.
    ///
    /// ```
    /// use kumquat::{Chain, Measure, Options, Question, Time};
    ///
    /// let failing = |rate| Chain::from_transitions(2, [(0, 1, rate)], Time::Continuous);
    /// let aging = Chain::by_time(&[(60.0, &failing(0.0)?), (65.0, &failing(0.25)?)])?;
    /// let report = aging.solve(&Question::default(), &Options::default())?;
    /// assert!((report.value(0, Measure::Expected).unwrap().to_f64() - 9.0).abs() < 1e-9);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn by_time(chains: &[(f64, &Self)]) -> Result<Self> {
        let Some((_, first)) = chains.first() else { return Err(Error::input("a chain by time needs some chain")) };
        let times = exact_times(chains.iter().map(|listed| listed.0))?;
        let count = first.state_count();
        let mut numbers = Vec::new();
        for &(time, chain) in chains {
            chain.refuse_changes("a part of another chain by time")?;
            let find = |state| first.names.find(&chain.name(state), count).map(|found| found as u32);
            let own: Option<Vec<u32>> = (0..chain.state_count()).map(find).collect();
            let fault =
                || format!("the chain at {} differs from the first in its states or its kind of time", figure(time));
            numbers.push(
                own.filter(|own| own.len() == count && chain.time == first.time)
                    .ok_or_else(|| Error::input(fault()))?,
            );
        }
        let listings = itertools::izip!(&times, chains, &numbers).flat_map(|(time, &(_, source), states)| {
            (0..count).map(move |row| TimedRow { state: states[row] as usize, time: time.clone(), source, row, states })
        });
        let calendar = Calendar { column: None, start: times.iter().min().cloned().unwrap_or_else(Fraction::zero) };
        let mut chain =
            Self::scheduled(first.names.clone(), count, first.time, calendar, listings.collect(), Vec::new())?;
        chain.labels.clone_from(&first.labels);
        chain.groups.clone_from(&first.groups);
        chain.weight_error = chains.iter().map(|(_, own)| own.weight_error).fold(0.0, f64::max);
        Ok(chain)
    }

    /// From each state's rows, of which no two have one time. `paid` names the sources' payoffs on jumps that are kept.
    pub(crate) fn scheduled(
        names: Names,
        count: usize,
        kind: Time,
        calendar: Calendar,
        mut listed: Vec<TimedRow<'_, W>>,
        paid: Vec<String>,
    ) -> Result<Self> {
        listed.sort_by(|a, b| (a.state, &a.time).cmp(&(b.state, &b.time)));
        let mut kept = Vec::new();
        for own in listed.chunk_by(|a, b| a.state == b.state) {
            let too_late =
                || calendar.too_late(&format!("the state {}", quoted(&names.name(own[0].state))), &own[0].time);
            let in_force = own.iter().rposition(|listing| listing.time <= calendar.start).ok_or_else(too_late)?;
            for listing in &own[in_force..] {
                kept.push((calendar.elapsed(&listing.time, kind)?, listing));
            }
        }
        let times = kept.iter().map(|kept| kept.0).chain([0.0]).sorted_by(f64::total_cmp).dedup().collect_vec();
        let mut rows = Csr::with_capacity(kept.len(), 0);
        let mut on_jumps: IndexMap<String, Vec<W>> = paid.into_iter().map(|name| (name, Vec::new())).collect();
        for &(_, &TimedRow { source, row, states, .. }) in &kept {
            let to = |at: usize| states[source.weights.columns[at] as usize];
            for at in source.weights.span(row).sorted_by_key(|&at| to(at)) {
                rows.push(to(at), source.weights.values[at].clone());
                for (name, payoffs) in &mut on_jumps {
                    payoffs.push(source.rewards[name].on_transition.get(at).cloned().unwrap_or_else(W::zero));
                }
            }
            rows.end_row();
            limits::check_transitions(rows.entries() as u64)?;
        }
        let epoch = |time: f64| times.partition_point(|&begins| begins < time) as u32;
        let places = kept.iter().zip(0..).map(|(&(time, listing), row)| (listing.state, epoch(time), row));
        let listings = Csr::grouped(count, 0, places);
        let schedule = Schedule { calendar, times, listings, rows, on_jumps };
        Builder::new(schedule.every_transition(), kind, names).schedule(Some(schedule)).finish()
    }

    /// The times at which the chain changes, counted from its start. If there are any, [`Chain::transitions`] and the
    /// matrices have every transition that it ever makes, each with its first weight; see [`Chain::at_time`].
    pub fn changes(&self) -> &[f64] {
        self.schedule.as_ref().map_or(&[], |schedule| &schedule.times[1..])
    }

    /// The time at which it starts, in the terms that it was given in; 0 unless it is a chain by time.
    pub fn start_time(&self) -> f64 {
        self.schedule.as_ref().map_or(0.0, |schedule| schedule.calendar.start.to_f64())
    }

    /// The chain that is in force at a time, counted from the start.
    pub fn at_time(&self, time: f64) -> Self {
        Self { names: self.names.clone(), labels: self.labels.clone(), ..self.unnamed_at(time) }
    }

    /// The same without names, which is quicker.
    pub(crate) fn unnamed_at(&self, time: f64) -> Self {
        let weights = match &self.schedule {
            None => self.weights.clone(),
            Some(schedule) => {
                let mut weights = Csr::with_capacity(self.state_count(), self.transition_count());
                for state in 0..self.state_count() {
                    for at in schedule.entries_at(state, time) {
                        weights.push(schedule.rows.columns[at], schedule.rows.values[at].clone());
                    }
                    weights.end_row();
                }
                weights
            }
        };
        Self { weight_error: self.weight_error, ..Self::new(weights, self.time, Names::Numbered(0)) }
    }

    /// One of the chain's reward models, as a payoff of the same name; of `cost`, if that is empty. The payoffs that came
    /// with a chain by time are found only so.
    pub fn payoffs_named(&self, name: &str) -> Option<Payoffs<W>> {
        if let Some(costs) = self.rewards.get(name) {
            return Some(Payoffs::named(if name.is_empty() { super::COST } else { name }, costs.clone()));
        }
        let schedule = self.schedule.as_ref()?;
        let paid = schedule.on_jumps.get(name)?;
        let at_time = |&time: &f64| {
            let entries =
                (0..self.state_count()).flat_map(|state| schedule.entries_at(state, time).map(move |at| (state, at)));
            let place = |(state, at): (usize, usize)| {
                Some((self.place_of(state, schedule.rows.columns[at] as usize)?, paid[at].clone()))
            };
            let costs = Costs::new(vec![W::zero(); self.state_count()]);
            (
                time,
                Payoffs::named(name, costs.with_shares(self.transition_count(), entries.filter_map(place).collect())),
            )
        };
        Some(Payoffs::from_timeline(schedule.times.iter().map(at_time).collect()))
    }

    /// Refuses a chain that changes, for a use that needs one that does not.
    pub(crate) fn refuse_changes(&self, what: impl Into<Message>) -> Result<()> {
        match self.changes() {
            [] => Ok(()),
            _ => Err(Error::input(message![
                "a chain that changes with time cannot be ",
                what,
                "; solve it, or keep the rows of one time"
            ])),
        }
    }
}

impl<W: Weight> Schedule<W> {
    /// Where a state's entries at this time are among the rows.
    fn entries_at(&self, state: usize, time: f64) -> std::ops::Range<usize> {
        let begun =
            self.listings.columns_of(state).partition_point(|&epoch| self.times[epoch as usize] <= time.max(0.0));
        begun.checked_sub(1).map_or(0..0, |last| self.rows.span(self.listings.values_of(state)[last] as usize))
    }

    /// Each transition that there ever is, with its first weight.
    fn every_transition(&self) -> Csr<W> {
        let mut all = Csr::with_capacity(self.listings.rows(), 0);
        for state in 0..self.listings.rows() {
            let entries = self.listings.values_of(state).iter().flat_map(|&row| self.rows.row(row as usize));
            for (to, weight) in entries.sorted_by_key(|entry| entry.0).dedup_by(|a, b| a.0 == b.0) {
                all.push(to as u32, weight.clone());
            }
            all.end_row();
        }
        all
    }

    pub(super) fn converted<V>(&self, convert: &dyn Fn(&W) -> V) -> Schedule<V> {
        let all = |values: &Vec<W>| values.iter().map(convert).collect();
        Schedule {
            calendar: self.calendar.clone(),
            times: self.times.clone(),
            listings: self.listings.clone(),
            rows: Csr {
                offsets: self.rows.offsets.clone(),
                columns: self.rows.columns.clone(),
                values: all(&self.rows.values),
            },
            on_jumps: self.on_jumps.iter().map(|(name, paid)| (name.clone(), all(paid))).collect(),
        }
    }

    /// Whether it holds what it promises, for a chain with these weights.
    pub(super) fn fits(&self, weights: &Csr<W>) -> bool {
        let is_within = |values: &[u32], count: usize| values.iter().all(|&value| (value as usize) < count);
        let ascends = |columns: &[u32]| columns.is_sorted_by(|a, b| a < b);
        self.times.first() == Some(&0.0)
            && self.times.is_sorted_by(|a, b| a < b && b.is_finite())
            && self.listings.rows() == weights.rows()
            && is_within(&self.listings.columns, self.times.len())
            && is_within(&self.listings.values, self.rows.rows())
            && (0..self.rows.rows()).all(|row| ascends(self.rows.columns_of(row)))
            && self
                .rows
                .values
                .iter()
                .all(|weight| *weight > W::zero() && super::check_weight(weight, String::new).is_ok())
            && self.on_jumps.values().all(|paid| paid.len() == self.rows.entries())
            && self.every_transition() == *weights
    }
}
