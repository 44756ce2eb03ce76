//! How the rows of a sweep are shared among threads.

use std::ops::Range;

use crate::matrix::sample;
use crate::parallel::CHUNK;
use crate::solver::part::Part;
use crate::solver::shape::mean_chance;
use crate::solver::tuning::TUNING;

/// The rows are cut into *sections*, one for each thread.
pub struct Sections {
    /// The rows in each section but the last.
    pub section: usize,
    /// In a twisted cut, the rows about the cut, which one thread takes after both sections. Else empty.
    pub middle: Range<usize>,
}

impl Sections {
    /// What crosses between the sections is not swept, so there are several only if that is little.
    pub fn loose(part: &Part<'_>) -> Self {
        let cuts_little = |&section: &usize| {
            mean_chance(part, &|row, to| to < part.size() && to / section != row / section) <= TUNING.most_cut
        };
        let section = (2..=threads(part)).rev().map(|threads| length(part, threads)).find(cuts_little);
        Self { section: section.unwrap_or(length(part, 1)), middle: 0..0 }
    }

    /// Two sections that are swept from the ends toward each other, if the transitions are short. Then nearly all
    /// that crosses the cut is swept.
    pub fn twisted(part: &Part<'_>) -> Self {
        let steps = || sample(part.size()).flat_map(|row| part.inner(row).map(move |(to, _)| to.abs_diff(row)));
        let reach = (threads(part) > 1).then(|| steps().fold(1, usize::max).next_multiple_of(CHUNK));
        match (length(part, 2), reach.filter(|&reach| (2 * reach) as f64 <= TUNING.most_middle * part.size() as f64)) {
            (section, Some(reach)) => Self { section, middle: section - reach..section + reach },
            _ => Self { section: length(part, 1), middle: 0..0 },
        }
    }

    /// Whether a row's section goes forward from its last row.
    pub fn is_mirrored(&self, row: usize) -> bool {
        !self.middle.is_empty() && row >= self.section
    }

    /// The columns that a row's sweeps can use.
    pub fn columns(&self, row: usize, size: usize) -> Range<usize> {
        let start = row / self.section * self.section;
        let (own, middle) = (start..size.min(start + self.section), &self.middle);
        if middle.contains(&row) { own.start.min(middle.start)..own.end.max(middle.end) } else { own }
    }
}

fn threads(part: &Part<'_>) -> usize {
    let most = part.size() / TUNING.least_section;
    if most < 2 { 1 } else { most.min(rayon::current_num_threads()) }
}

fn length(part: &Part<'_>, threads: usize) -> usize {
    part.size().div_ceil(threads).next_multiple_of(CHUNK)
}
