//! Payoffs that change with time.

use indexmap::IndexMap;
use itertools::Itertools;

use super::calendar::{Calendar, exact_times};
use super::{Chain, Costs, Payoffs};
use crate::message::{Error, Result};
use crate::number::Weight;

impl<W: Weight> Payoffs<W> {
    /// Payoffs that are each of these from its time on, and the last for ever. The times are in the terms of a chain by
    /// time; for any other chain the least is its start. A name that one of them lacks pays nothing then.
    pub fn by_time(chain: &Chain<W>, listed: Vec<(f64, Self)>) -> Result<Self> {
        let times = exact_times(listed.iter().map(|listed| listed.0))?;
        let first = times.iter().min().ok_or_else(|| Error::input("payoffs by time need some payoff"))?;
        let own = Calendar { column: None, start: first.clone() };
        let calendar = chain.schedule.as_ref().map_or(&own, |schedule| &schedule.calendar);
        if *first > calendar.start {
            return Err(calendar.too_late("the payoff", first));
        }
        let mut timeline = Vec::new();
        for (time, (_, payoffs)) in times.iter().zip(listed).sorted_by_key(|(time, _)| *time) {
            if !payoffs.later.is_empty() {
                return Err(Error::input("payoffs by time cannot be a part of others"));
            }
            let elapsed = calendar.elapsed(time, chain.time)?;
            timeline.pop_if(|(last, _)| *last == elapsed);
            timeline.push((elapsed, payoffs));
        }
        let names = timeline.iter().flat_map(|(_, own)| own.named.keys().cloned()).unique().collect_vec();
        for (_, own) in &mut timeline {
            let nothing = || Costs::new(vec![W::zero(); chain.state_count()]);
            own.named =
                names.iter().map(|name| (name.clone(), own.named.swap_remove(name).unwrap_or_else(nothing))).collect();
        }
        Ok(Self::from_timeline(timeline))
    }

    /// From payoffs with the same names, at times that ascend from 0.
    pub(crate) fn from_timeline(timeline: Vec<(f64, Self)>) -> Self {
        let notes = timeline.iter().flat_map(|(_, own)| own.notes.iter().cloned()).unique().collect();
        let warnings = timeline.iter().flat_map(|(_, own)| own.warnings.iter().cloned());
        let warnings = warnings.unique_by(ToString::to_string).collect();
        let mut later = timeline.into_iter().map(|(time, own)| (time, own.named));
        Self { named: later.next().unwrap_or_default().1, later: later.collect(), notes, warnings }
    }

    /// Those that are in force at a time, counted from the start.
    pub(crate) fn at_time(&self, time: f64) -> &IndexMap<String, Costs<W>> {
        let begun = self.later.partition_point(|(begins, _)| *begins <= time);
        begun.checked_sub(1).map_or(&self.named, |last| &self.later[last].1)
    }

    /// One of them, at the start and after each change.
    pub(crate) fn at_all_times(&self, name: &str) -> impl Iterator<Item = &Costs<W>> {
        std::iter::once(&self.named).chain(self.later.iter().map(|(_, named)| named)).map(move |named| &named[name])
    }

    /// The times at which they change.
    pub(crate) fn changes(&self) -> impl Iterator<Item = f64> {
        self.later.iter().map(|(time, _)| *time)
    }
}

impl<W: Weight> Costs<W> {
    /// The same payoffs, for a chain that has some of the transitions of the `whole` that they were made for.
    pub(crate) fn for_part(&self, whole: &Chain<W>, part: &Chain<W>) -> Self {
        if self.on_transition.is_empty() {
            return self.clone();
        }
        let jumps = (0..part.state_count()).flat_map(|from| part.transitions(from).map(move |(to, _)| (from, to)));
        let places = jumps.filter_map(|(from, to)| whole.place_of(from, to)).collect_vec();
        let picked = |all: &[W]| places.iter().filter_map(|&at| all.get(at).cloned()).collect();
        let [of_time, of_jumps, of_transitions] = &self.cancelled;
        Self {
            per_time: self.per_time.clone(),
            per_jump: self.per_jump.clone(),
            on_transition: picked(&self.on_transition),
            cancelled: [of_time.clone(), of_jumps.clone(), picked(of_transitions)],
        }
    }
}
