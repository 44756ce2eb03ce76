//! Names that may not be what they seem: two spellings of one state, or a missing value.

mod likeness;

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::likeness::are_spelt_alike;
use self::likeness::{digits_of, folded, holds, is_genotype, is_slip};
use crate::format::options::ReadOptions;
use crate::format::vocabulary::{MAYBE_MISSING, Role, words_of};
use crate::message::words::{quoted, some_of};
use crate::message::{Error, Hint, Message, Result, Setting, message};
use crate::names::NameSet;
use crate::parallel;

/// More names than this were made by a program, so those that have rows are not compared with each other.
pub const MOST_TYPED: usize = 100_000;
/// Among more pairs than this, as in the words of a book, a slip cannot be told from another word.
const MOST_PAIRS: usize = 50_000_000;

/// A chain's names, and which of them have a row.
pub struct Roster<'a> {
    pub names: &'a NameSet,
    pub has_row: &'a [bool],
    pub options: &'a ReadOptions,
}

impl Roster<'_> {
    /// The states with no row that the user has said nothing of.
    pub fn unexplained_ends(&self) -> Vec<usize> {
        let without_row = self.has_row.iter().positions(|has_row| !has_row);
        without_row.filter(|&state| !self.options.is_end(&self.names[state]) && !self.is_settled(state)).collect()
    }

    fn is_settled(&self, state: usize) -> bool {
        let name = &self.names[state];
        self.options.is_state(name) || self.options.is_dropped(name)
    }

    /// The setting which says that a name is a state of its own.
    fn keeping(&self, state: usize) -> Hint {
        if self.has_row[state] { Setting::Keep } else { Setting::Ends }.to(&self.names[state])
    }

    /// For an edge list or histories. Where row sums `are_checked`, a name with a whole row of its own is a state.
    pub fn check_list(&self, are_checked: bool) -> Result<()> {
        let ends = self.unexplained_ends();
        if let Some((end, other)) = self.find_slip(&ends) {
            let fault = format!("{} has no row, and is spelt like {}", self.shown(end), self.shown(other));
            return Err(self.one_or_two(fault, end, other));
        }
        if !are_checked && let Some((later, first)) = self.find_twins() {
            let fault = format!("{} and {} are spelt almost alike", self.shown(first), self.shown(later));
            return Err(self.one_or_two(fault, later, first));
        }
        let is_open = |&state: &usize| !(self.is_settled(state) || are_checked && self.has_row[state]);
        match MAYBE_MISSING.iter().filter_map(|name| self.names.find(name)).find(is_open) {
            Some(state) => Err(self.state_or_not(state, "a missing value")),
            None => Ok(()),
        }
    }

    /// For a matrix, where a row with no column is a start and a column with no row an end, unless they may be one state.
    pub fn check_sides(&self, has_column: &[bool]) -> Result<()> {
        let starts = (0..self.names.len()).filter(|&state| !has_column[state] && !self.is_settled(state)).collect_vec();
        let ends = self.unexplained_ends();
        if starts.is_empty() || ends.is_empty() {
            return Ok(());
        }
        let spelt = |states: &[usize]| states.iter().map(|&state| (state, folded(&self.names[state]))).collect_vec();
        let (rows, columns) = (spelt(&starts), spelt(&ends));
        let pairs = rows.iter().cartesian_product(&columns).take(MOST_PAIRS / 50);
        let alike = pairs.filter(|((start, row), (end, column))| {
            let (start, end) = (&self.names[*start], &self.names[*end]);
            row == column || is_slip(start, end) || holds(start, end) || holds(end, start)
        });
        let alike = alike.map(|(row, column)| (row.0, column.0)).collect_vec();
        let has_match = has_column.iter().zip(self.has_row).any(|(column, row)| *column && *row);
        // One column that is meant to be an end shows that the two sides are meant to differ.
        let is_explained = self.has_row.iter().filter(|has_row| !**has_row).count() > ends.len();
        if !alike.is_empty() {
            return Err(self.unmatched(&alike, alike.iter().map(|pair| pair.1).unique().collect()));
        }
        if has_match || is_explained {
            return Ok(());
        }
        let by_place = starts.iter().copied().zip(ends.iter().copied()).collect_vec();
        Err(self.unmatched(&by_place, ends))
    }

    fn unmatched(&self, pairs: &[(usize, usize)], ends: Vec<usize>) -> Error {
        // Of several columns that a row may be, the one with the nearest name.
        let distance = |&&(row, column): &&(usize, usize)| self.names[row].len().abs_diff(self.names[column].len());
        let pairs = pairs.iter().sorted_by_key(distance).unique_by(|pair| pair.0).unique_by(|pair| pair.1).sorted();
        let (rows, columns): (Vec<usize>, Vec<usize>) = pairs.copied().unzip();
        let list = |states: &[usize]| some_of(states.iter().map(|&state| &self.names[state]), states.len());
        let fault = format!("no column is labelled {}, and no row {}", list(&rows), list(&columns));
        // A column `To Fit` is the row `Fit`, but a row `CCC/C` is the column `CCC`.
        let joining = rows.iter().zip(&columns).map(|(&row, &column)| {
            let (row, column) = (&self.names[row], &self.names[column]);
            if column.len() > row.len() { renaming(column, row) } else { renaming(row, column) }
        });
        let leads_with_to = |&row: &usize| words_of(&self.names[row]).first().is_some_and(|w| Role::To.is_named_by(w));
        let turning = (rows.iter().all(leads_with_to) && !self.options.by_column).then(|| Setting::ByColumn.into());
        Error::input(fault)
            .offer("they are the same states", spaced(joining.map(Message::from).chain(turning)))
            .offer("such a column is an end", spaced(ends.iter().map(|&end| self.keeping(end).into())))
    }

    fn shown(&self, state: usize) -> String {
        quoted(&self.names[state])
    }

    fn one_or_two(&self, fault: String, odd: usize, other: usize) -> Error {
        Error::input(fault)
            .offer("they are one state", renaming(&self.names[odd], &self.names[other]))
            .offer("they are two", self.keeping(odd))
    }

    pub fn state_or_not(&self, state: usize, what: &str) -> Error {
        Error::input(format!("{} may be a state, or {what}", self.shown(state)))
            .offer("it is a state", self.keeping(state))
            .offer("it is none, and its steps do not count", Setting::Drop.to(&self.names[state]))
    }

    /// One of `ends`, and another state that it may be a misspelling of.
    fn find_slip(&self, ends: &[usize]) -> Option<(usize, usize)> {
        // Names that are alike have the same digits, which rules out nearly all of a million at once.
        let key = |state: usize| digits_of(self.names.bytes(state));
        let wanted: FxHashSet<u64> = ends.iter().map(|&end| key(end)).collect();
        let count = if ends.is_empty() { 0 } else { self.names.len() };
        let near = parallel::in_ranges(count, |states| states.filter(|&at| wanted.contains(&key(at))).collect_vec());
        let near = near.into_iter().flatten().sorted_by_cached_key(|&state| key(state)).collect_vec();
        for group in near.chunk_by(|&a, &b| key(a) == key(b)).filter(|group| group.len() > 1) {
            let spelt =
                group.iter().map(|&state| (state, &self.names[state], folded(&self.names[state]))).collect_vec();
            let own_ends = spelt.iter().filter(|(state, ..)| ends.binary_search(state).is_ok()).collect_vec();
            if own_ends.len() * group.len() > MOST_PAIRS {
                continue;
            }
            for (end, name, plain) in own_ends {
                let is_alike = |(state, other, other_plain): &&(usize, &str, Cow<'_, str>)| {
                    // Of two ends, one that the user has named settles that they differ.
                    let is_open = state != end && (self.has_row[*state] || !self.is_settled(*state));
                    (plain == other_plain || is_slip(name, other)) && is_open
                };
                if let Some((other, ..)) = spelt.iter().find(is_alike) {
                    return Some((*end, *other));
                }
            }
        }
        None
    }

    /// Two states that differ only in case, spaces or the spelling of a number: the later, and the first.
    fn find_twins(&self) -> Option<(usize, usize)> {
        let mut first_with = FxHashMap::default();
        for (state, name) in self.names.iter().enumerate().take(MOST_TYPED) {
            let Cow::Owned(plain) = folded(name) else { continue };
            let other = self.names.find(&plain).unwrap_or_else(|| *first_with.entry(plain).or_insert(state));
            let is_settled = |state: usize| self.is_settled(state) || !self.has_row[state];
            if other != state && !is_genotype(name) && !is_settled(state) && !is_settled(other) {
                return Some((state.max(other), state.min(other)));
            }
        }
        None
    }
}

fn renaming(old: &str, new: &str) -> Hint {
    Setting::Rename.to(format!("{old}={new}"))
}

/// The first few settings, side by side.
fn spaced(settings: impl Iterator<Item = Message>) -> Message {
    const MOST: usize = 30;
    let settings = settings.take(MOST + 1).enumerate().map(|(at, one)| if at < MOST { one } else { "...".into() });
    settings.reduce(|all, next| message![all, " ", next]).unwrap_or_default()
}
