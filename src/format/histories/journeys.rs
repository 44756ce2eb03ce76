//! Paths with their counts: how often each was seen, or how often it converted and did not.

use itertools::Itertools;

use super::contexts::Contexts;
use super::observations::{GAP, Observations};
use super::tally::StepCounts;
use crate::chain::{Chain, Costs, Credit, PATH_ENDS, Touches, VALUE};
use crate::format::draft::entries::{Entries, NO_LINE};
use crate::format::notes::Notes;
use crate::format::numeral::{Numeral, UNROUNDED};
use crate::format::options::{ReadOptions, Reading};
use crate::message::Result;
use crate::names::NameSet;
use crate::number::Weight;

/// How often a path was seen; or its conversions, its nulls, and what those conversions were worth in all.
pub type Outcomes<W> = [W; 3];

pub struct Journeys<W> {
    has_ends: bool,
    has_value: bool,
    /// Each step's place among the names, and how often it is taken in a row.
    steps: Vec<(u32, u32)>,
    /// Where each path's steps end.
    paths: Vec<(usize, Outcomes<W>)>,
    /// What rounding has added to each path's value.
    excess: Vec<W>,
}

impl<W: Weight> Journeys<W> {
    pub fn new(has_ends: bool, has_value: bool) -> Self {
        Self { has_ends, has_value, steps: Vec::new(), paths: Vec::new(), excess: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn are_single_steps(&self) -> bool {
        self.steps.len() == self.paths.len() && self.steps.iter().all(|step| step.1 == 1)
    }

    /// Adds the path whose steps `fill` gives.
    pub fn push(&mut self, fill: impl FnOnce(&mut Vec<(u32, u32)>) -> Result<()>) -> Result<()> {
        fill(&mut self.steps)?;
        self.paths.push((self.steps.len(), [W::zero(), W::zero(), W::zero()]));
        self.excess.extend(self.has_value.then(W::zero));
        Ok(())
    }

    pub fn count(&mut self, path: usize, outcomes: &Outcomes<W>) {
        let [converted, lost, value] = &mut self.paths[path].1;
        *converted = converted.plus(&outcomes[0]);
        *lost = lost.plus(&outcomes[1]);
        if self.has_value {
            add_closely(value, &mut self.excess[path], &outcomes[2]);
        }
    }

    pub fn finish(self, names: &NameSet, mut notes: Notes, options: &ReadOptions) -> Result<Reading<W>> {
        let mut observations = Observations::new(options, false);
        let mut seen: NameSet = PATH_ENDS.iter().filter(|_| self.has_ends).collect();
        let mut counts = Counts::new(self.has_ends, options);
        let (mut places, mut states, mut start) = (vec![None; names.len()], Vec::new(), 0);
        for (end, outcomes) in &self.paths {
            let steps = &self.steps[std::mem::replace(&mut start, *end)..*end];
            // A name that only paths with no count have is no state.
            if outcomes[0].is_zero() && outcomes[1].is_zero() {
                continue;
            }
            states.clear();
            states.extend(steps.iter().map(|&(name, _)| {
                *places[name as usize].get_or_insert_with(|| seen.intern(&names[name as usize]) as u32)
            }));
            observations.translate(&seen, &mut states)?;
            let path = states.iter().copied().zip(steps.iter().map(|step| step.1));
            counts.add(path.clone(), outcomes, observations.states.len())?;
            counts.credit(path, outcomes, observations.states.len());
        }
        let states = observations.finish(&seen, &mut notes)?;
        let Counts { entries, contexts, first, last, values, mut touches, .. } = counts;
        for (own, channel) in touches.iter_mut().zip(states.iter()) {
            own.channel = channel.into();
        }
        let has_start = states.find(PATH_ENDS[0]) == Some(0) && first.iter().skip(1).all(W::is_zero);
        let steps = entries.into_rows(first.len()).0;
        notes.has_derived_weights |= self.has_value;
        let tally = StepCounts { steps, first: (!has_start).then_some(first), last, spent: Vec::new() };
        tally.finish_with(states, contexts, notes, options, |mut chain, numbers| {
            chain.touches = touches.iter().skip(PATH_ENDS.len()).cloned().collect();
            if self.has_value { with_values(chain, &values, numbers) } else { Ok(chain) }
        })
    }
}

/// Kahan's summation, so that a million sums of money are within two roundings of their total.
fn add_closely<W: Weight>(sum: &mut W, excess: &mut W, term: &W) {
    let term = term.minus(excess);
    let next = sum.plus(&term);
    *excess = next.minus(sum).minus(&term);
    *sum = next;
}

/// Has each conversion earn the mean value of those from the same state.
fn with_values<W: Weight>(chain: Chain<W>, values: &[W], numbers: &[u32]) -> Result<Chain<W>> {
    let mean = |(total, &state): (&W, &u32)| {
        let place = chain.place_of(state as usize, 1)?;
        Some((place, total.over(&chain.weights.values[place])))
    };
    let means = values.iter().zip(numbers).filter_map(mean).collect();
    let rewards = Costs::new(Vec::new()).with_shares(chain.transition_count(), means);
    chain.with_reward_model(VALUE, rewards)
}

/// What the paths have given so far.
struct Counts<W> {
    has_ends: bool,
    entries: Entries<W>,
    contexts: Option<Contexts>,
    /// For each state: the paths that began there, those that stopped there, and the value of its conversions.
    first: Vec<W>,
    last: Vec<W>,
    values: Vec<W>,
    excess: Vec<W>,
    /// For each observation.
    touches: Vec<Touches>,
}

impl<W: Weight> Counts<W> {
    fn new(has_ends: bool, options: &ReadOptions) -> Self {
        let mut contexts = Contexts::of(options);
        if let Some(contexts) = contexts.as_mut().filter(|_| has_ends) {
            for end in 0..PATH_ENDS.len() as u32 {
                contexts.after(GAP, end);
            }
        }
        let (first, last, values, excess, touches) = Default::default();
        Self { has_ends, entries: Entries::new(false), contexts, first, last, values, excess, touches }
    }

    fn step(&mut self, from: u32, to: u32, value: W) -> Result<()> {
        self.entries.push(from as usize, to as usize, Numeral { value, places: UNROUNDED }, NO_LINE)
    }

    /// Counts a path of (observation, how often in a row).
    fn add(
        &mut self,
        path: impl Iterator<Item = (u32, u32)>,
        outcomes: &Outcomes<W>,
        observations: usize,
    ) -> Result<()> {
        let [converted, lost, value] = outcomes;
        let count = converted.plus(lost);
        let mut first = self.has_ends.then_some(0);
        let mut latest = GAP;
        for (observed, repeats) in path {
            for left in (1..=repeats).rev() {
                let next = self.contexts.as_mut().map_or(observed, |contexts| contexts.after(latest, observed));
                if next == latest {
                    self.step(next, next, count.times(&W::from_f64(left.into())))?;
                    break;
                }
                if let Some(from) = if latest == GAP { first } else { Some(latest) } {
                    self.step(from, next, count.clone())?;
                }
                first.get_or_insert(next);
                latest = next;
            }
        }
        let states = self.contexts.as_ref().map_or(observations, Contexts::len);
        for sums in [&mut self.first, &mut self.last, &mut self.values, &mut self.excess] {
            sums.resize(states, W::zero());
        }
        let add = |sums: &mut [W], state: u32, term: &W| sums[state as usize] = sums[state as usize].plus(term);
        add(&mut self.first, first.unwrap_or(latest), &count);
        if self.has_ends {
            add_closely(&mut self.values[latest as usize], &mut self.excess[latest as usize], value);
            self.step(latest, 1, converted.clone())?;
            self.step(latest, 2, lost.clone())?;
        } else {
            add(&mut self.last, latest, &count);
        }
        self.entries.merge_repeats()
    }

    /// Shares out a path's conversions by the rules of thumb.
    fn credit(&mut self, path: impl Iterator<Item = (u32, u32)> + Clone, outcomes: &Outcomes<W>, observations: usize) {
        if !self.has_ends {
            return;
        }
        self.touches.resize_with(observations, Touches::default);
        let [conversions, _, value] = outcomes.each_ref().map(W::nearest_f64);
        let add = |credit: &mut Credit, share: f64| {
            credit.conversions += share * conversions;
            credit.value += share * value;
        };
        let length: f64 = path.clone().map(|(_, repeats)| f64::from(repeats)).sum();
        for (place, (channel, repeats)) in path.with_position() {
            let own = &mut self.touches[channel as usize];
            add(&mut own.first, f64::from(u8::from(place.is_first())));
            add(&mut own.last, f64::from(u8::from(place.is_last())));
            add(&mut own.linear, f64::from(repeats) / length);
        }
    }
}
