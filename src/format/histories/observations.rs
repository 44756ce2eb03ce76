//! From the names in a history to states: a gap is none, and a name that is renamed is another's.

use crate::format::draft::renaming::check_renames;
use crate::format::notes::Notes;
use crate::format::options::ReadOptions;
use crate::format::vocabulary::is_gap;
use crate::message::{Error, Result, limits};
use crate::names::NameSet;

/// In place of a state that was not observed.
pub const GAP: u32 = u32::MAX;

pub struct Observations<'a> {
    pub states: NameSet,
    /// The state of each name that has been seen.
    numbers: Vec<u32>,
    options: &'a ReadOptions,
    /// Whether words such as `NA` are gaps, as in a table. An empty name always is one.
    has_gap_words: bool,
    count: usize,
}

impl<'a> Observations<'a> {
    pub fn new(options: &'a ReadOptions, has_gap_words: bool) -> Self {
        Self { states: NameSet::default(), numbers: Vec::new(), options, has_gap_words, count: 0 }
    }

    /// Turns places among `names` into states, in place.
    pub fn translate(&mut self, names: &NameSet, places: &mut [u32]) -> Result<()> {
        self.count += places.len();
        if self.count > limits::OBSERVATIONS {
            let limit = limits::OBSERVATIONS;
            return Err(Error::limit(format!("the histories are past the limit of {limit} observations")));
        }
        for place in self.numbers.len()..names.len() {
            let name = self.options.renamed(&names[place]);
            let is_gap = name.is_empty() || self.has_gap_words && is_gap(name) && !self.is_kept(name);
            self.numbers.push(if is_gap { GAP } else { self.states.intern(name) as u32 });
        }
        if self.states.len() < self.numbers.len() {
            places.iter_mut().for_each(|place| *place = self.numbers[*place as usize]);
        }
        limits::check_states(self.states.len() as u64).and_then(|()| crate::parallel::pool::check())
    }

    fn is_kept(&self, name: &str) -> bool {
        self.options.keep.iter().chain(&self.options.ends).any(|kept| kept == name)
    }

    /// The states, once all of `names` have been seen.
    pub fn finish(self, names: &NameSet, notes: &mut Notes) -> Result<NameSet> {
        check_renames(names, self.options, notes)?;
        let gaps = names.iter().zip(&self.numbers).filter(|(name, state)| **state == GAP && !name.is_empty());
        for (name, _) in gaps {
            notes.note(format!("{} as a gap", crate::message::words::quoted(name)));
        }
        Ok(self.states)
    }
}
