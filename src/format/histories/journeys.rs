//! Paths with their counts: how often each was seen, or how often it converted and did not.

use super::observations::Observations;
use super::tally::Tally;
use crate::format::draft::entries::{Entries, NO_LINE};
use crate::format::notes::Notes;
use crate::format::numeral::{Numeral, UNROUNDED};
use crate::format::options::{ReadOptions, Reading};
use crate::message::Result;
use crate::names::NameSet;
use crate::number::Weight;

/// Where every path starts, and its two ends, if conversions and nulls are counted. They are states 0, 1 and 2.
pub const ENDS: [&str; 3] = ["(start)", "(conversion)", "(null)"];

pub struct Journeys<W> {
    has_ends: bool,
    has_value: bool,
    /// Each step's place among the names, and how often it is taken in a row.
    steps: Vec<(u32, u32)>,
    /// Where each path's steps end; and how often it was seen, or its conversions, its nulls and their value.
    paths: Vec<(usize, [W; 3])>,
}

impl<W: Weight> Journeys<W> {
    pub fn new(has_ends: bool, has_value: bool) -> Self {
        Self { has_ends, has_value, steps: Vec::new(), paths: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    /// Adds the path whose steps `fill` gives.
    pub fn push(&mut self, fill: impl FnOnce(&mut Vec<(u32, u32)>) -> Result<()>) -> Result<()> {
        fill(&mut self.steps)?;
        self.paths.push((self.steps.len(), [W::zero(), W::zero(), W::zero()]));
        Ok(())
    }

    pub fn count(&mut self, path: usize, numbers: &[W]) {
        self.paths[path].1.iter_mut().zip(numbers).for_each(|(sum, number)| *sum = sum.plus(number));
    }

    pub fn finish(self, names: &NameSet, mut notes: Notes, options: &ReadOptions) -> Result<Reading<W>> {
        let _ = self.has_value;
        let mut observations = Observations::new(options, false);
        let mut seen: NameSet = ENDS.iter().filter(|_| self.has_ends).collect();
        let mut places = vec![None; names.len()];
        let (mut entries, mut ends, mut states) = (Entries::new(false), [Vec::new(), Vec::new()], Vec::new());
        let mut start = 0;
        for (end, [converted, lost, _]) in &self.paths {
            let (steps, count) = (&self.steps[std::mem::replace(&mut start, *end)..*end], converted.plus(lost));
            // A name that only paths with no count have is no state.
            if count.is_zero() {
                continue;
            }
            states.clear();
            states.extend(steps.iter().map(|&(name, _)| {
                *places[name as usize].get_or_insert_with(|| seen.intern(&names[name as usize]) as u32)
            }));
            observations.translate(&seen, &mut states)?;
            ends.iter_mut().for_each(|counts| counts.resize(observations.states.len(), W::zero()));
            let mut step = |from: u32, to: u32, value: W| {
                entries.push(from as usize, to as usize, Numeral { value, places: UNROUNDED }, NO_LINE)
            };
            let mut from = self.has_ends.then_some(0);
            for (&to, &(_, repeats)) in states.iter().zip(steps) {
                from.map_or(Ok(()), |from| step(from, to, count.clone()))?;
                if repeats > 1 {
                    step(to, to, count.times(&W::from_f64((repeats - 1).into())))?;
                }
                from = Some(to);
            }
            let (first, last) = (if self.has_ends { 0 } else { states[0] }, states[states.len() - 1]);
            ends[0][first as usize] = ends[0][first as usize].plus(&count);
            if self.has_ends {
                step(last, 1, converted.clone()).and_then(|()| step(last, 2, lost.clone()))?;
            } else {
                ends[1][last as usize] = ends[1][last as usize].plus(&count);
            }
            entries.merge_repeats()?;
        }
        let states = observations.finish(&seen, &mut notes)?;
        let [first, last] = ends;
        let has_start = states.find(ENDS[0]) == Some(0) && first.iter().skip(1).all(W::is_zero);
        let steps = entries.into_rows(states.len()).0;
        Tally { steps, first: (!has_start).then_some(first), last, spent: Vec::new() }.finish(states, notes, options)
    }
}
