//! The one way to make a chain. Whatever the source, what a [`Chain`] promises is checked here and trusted afterwards.

use std::ops::Range;

use itertools::Itertools;

use super::{Chain, Costs, Earned, Groups, Mix, Sample, Schedule, Time, Touches, check_weight};
use crate::matrix::Csr;
use crate::message::words::quoted;
use crate::message::{Error, Result, limits};
use crate::names::Names;
use crate::number::Weight;
use crate::parallel;
use crate::parallel::simd::vectorized;

/// A chain that has not been checked yet.
pub(crate) struct Builder<W>(Chain<W>);

impl<W: Weight> Builder<W> {
    /// Takes the rows without a copy. A row may be in any order, hold zeros, and repeat a column, which adds up.
    pub fn new(weights: Csr<W>, time: Time, names: Names) -> Self {
        Self(Chain::new(weights, time, names))
    }

    /// The states may be in any order, and repeat.
    pub fn label(mut self, label: impl Into<String>, states: Vec<u32>) -> Self {
        self.0.labels.insert(label.into(), states);
        self
    }

    /// Any part may be empty. Payoffs on transitions are in the order of the weights as they were given, and those of a
    /// repeated column are averaged by weight.
    pub fn payoff(mut self, name: impl Into<String>, costs: Costs<W>) -> Self {
        self.0.rewards.insert(name.into(), costs);
        self
    }

    /// The log error of each weight against the rules that it was worked out from.
    pub fn weight_error(mut self, error: f64) -> Self {
        self.0.weight_error = error;
        self
    }

    /// What the weights were counted from. Counts of their own need rows that are tidy already.
    pub fn counted(mut self, sample: Sample, first_states: Option<Mix<W>>) -> Self {
        (self.0.sample, self.0.observed) = (sample, first_states);
        self
    }

    /// The states that merely have no row, ascending.
    pub fn unobserved(mut self, states: Vec<u32>) -> Self {
        self.0.unobserved = states;
        self
    }

    pub fn touches(mut self, touches: Vec<Touches>) -> Self {
        self.0.touches = touches;
        self
    }

    pub fn groups(mut self, groups: Option<Groups>) -> Self {
        self.0.groups = groups;
        self
    }

    pub fn schedule(mut self, schedule: Option<Schedule<W>>) -> Self {
        self.0.schedule = schedule.map(Box::new);
        self
    }

    pub fn finish(self) -> Result<Chain<W>> {
        let Self(mut chain) = self;
        let (states, transitions) = (chain.state_count(), chain.transition_count());
        limits::check_states(states as u64).and(limits::check_transitions(transitions as u64))?;
        if let Names::Listed(names) = &chain.names
            && names.len() != states
        {
            return Err(Error::input(format!("{} names were given for {states} states", names.len())));
        }
        for (name, costs) in &mut chain.rewards {
            costs.fit(name, states, transitions)?;
        }
        if !parallel::in_ranges(states, |rows| are_sound(&chain.weights, rows)).into_iter().all(|is_sound| is_sound) {
            check_rows(&chain)?;
            for costs in chain.rewards.values_mut().filter(|costs| !costs.on_transition.is_empty()) {
                average(&chain.weights, costs);
            }
            chain.weights.tidy();
        }
        for (label, members) in &mut chain.labels {
            if !members.is_sorted_by(|a, b| a < b) {
                members.sort_unstable();
                members.dedup();
            }
            if let Some(state) = members.last().filter(|&&state| state as usize >= states) {
                return Err(Error::input(format!("{} labels state {state}, but there are {states}", quoted(label))));
            }
        }
        chain.groups.as_ref().map_or(Ok(()), |groups| chain.check_groups(groups))?;
        let has_all_counts = !matches!(&chain.sample, Sample::Counts(seen) if seen.len() != chain.transition_count());
        if !has_all_counts || chain.observed.iter().flat_map(|mix| &mix.weights).any(|(state, _)| *state >= states) {
            return Err(Error::input("the observations are not those of this chain"));
        }
        if chain.schedule.as_ref().is_some_and(|schedule| !schedule.fits(&chain.weights)) {
            return Err(Error::input("the rows by time are not those of this chain"));
        }
        Ok(chain)
    }
}

/// Whether these rows need nothing done to them, as those of most sources do.
fn are_sound<W: Weight>(weights: &Csr<W>, rows: Range<usize>) -> bool {
    let span = weights.offsets[rows.start] as usize..weights.offsets[rows.end] as usize;
    let (zero, columns) = (W::zero(), &weights.columns[span.clone()]);
    let is_fit = |weight: &W| (*weight > zero) & (W::EXACT || weight.nearest_f64() <= limits::WEIGHT);
    // Without a branch for each entry: the columns may fall only where a row begins.
    let (falls, last, are_fit) = vectorized!(|_| {
        let pairs = columns.iter().zip(columns.get(1..).unwrap_or_default());
        let falls: u32 = pairs.map(|(a, b)| u32::from(a >= b)).sum();
        let fit: usize = weights.values[span.clone()].iter().map(|weight| usize::from(is_fit(weight))).sum();
        (falls as usize, columns.iter().fold(0, |most, &column| most.max(column)) as usize, fit == span.len())
    });
    let falls_at = |row: &usize| {
        let row = weights.span(*row);
        row.start > span.start && !row.is_empty() && weights.columns[row.start - 1] >= weights.columns[row.start]
    };
    are_fit && last < weights.rows() && falls == rows.filter(falls_at).count()
}

fn check_rows<W: Weight>(chain: &Chain<W>) -> Result<()> {
    let states = chain.state_count();
    for from in 0..states {
        for (to, weight) in chain.weights.row(from) {
            if to >= states {
                return Err(Error::input(format!("the transition from {from} to {to} is outside {states} states")));
            }
            check_weight(weight, || format!("from {} to {}", chain.name(from), chain.name(to)))?;
        }
    }
    Ok(())
}

/// Gives each entry that [`Csr::tidy`] will leave the mean of its payoffs.
fn average<W: Weight>(weights: &Csr<W>, costs: &mut Costs<W>) {
    let payoffs = std::mem::replace(&mut costs.on_transition, vec![W::zero(); weights.entries()]);
    let mut place = 0;
    for row in 0..weights.rows() {
        let entries = weights.span(row).filter(|&at| !weights.values[at].is_zero());
        let entries = entries.sorted_by_key(|&at| weights.columns[at]).collect_vec();
        for same in entries.chunk_by(|&a, &b| weights.columns[a] == weights.columns[b]) {
            let (total, _) = W::total(same.iter().map(|&at| &weights.values[at]));
            if same.iter().all(|&at| payoffs[at] == payoffs[same[0]]) {
                costs.on_transition[place] = payoffs[same[0]].clone();
            } else {
                same.iter().for_each(|&at| {
                    costs.add(Earned::OnTransition, place, &weights.values[at].over(&total).times(&payoffs[at]))
                });
            }
            place += 1;
        }
    }
    costs.on_transition.truncate(place);
    costs.cancelled[Earned::OnTransition as usize].truncate(place);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn builder(offsets: &[u32], columns: &[u32], values: &[f64]) -> Builder<f64> {
        let rows = Csr { offsets: offsets.into(), columns: columns.into(), values: values.into() };
        Builder::new(rows, Time::Discrete, Names::Numbered(0))
    }

    #[test]
    fn rows_are_tidied_and_their_payoffs_averaged_by_weight() {
        let costs = Costs { on_transition: vec![8.0, 5.0, 4.0, 9.0], ..Costs::new(Vec::new()) };
        let rows = builder(&[0, 3, 4], &[1, 0, 1, 0], &[1.0, 2.0, 3.0, 0.0]);
        let chain = rows.payoff("fee", costs).label("all", vec![1, 0, 1]).finish().unwrap();
        assert_eq!(chain.weights, Csr { offsets: vec![0, 2, 2], columns: vec![0, 1], values: vec![2.0, 4.0] });
        assert_eq!((&chain.rewards[0].on_transition, &chain.labels[0]), (&vec![5.0, 5.0], &vec![0, 1]));
    }

    #[test]
    fn what_no_chain_may_hold_is_refused() {
        let sound = || builder(&[0, 1, 1], &[1], &[1.0]);
        let faulty = [
            builder(&[0, 1, 1], &[2], &[1.0]),
            builder(&[0, 1, 1], &[1], &[f64::NAN]),
            builder(&[0, 1, 1], &[1], &[-1.0]),
            sound().label("far", vec![2]),
            sound().payoff("short", Costs::new(vec![1.0])),
            sound().payoff("endless", Costs::new(vec![f64::INFINITY, 0.0])),
        ];
        assert!(sound().finish().is_ok() && faulty.into_iter().all(|builder| builder.finish().is_err()));
    }
}
