//! How the rows of a sweep are shared among threads.

use std::ops::Range;

use crate::parallel::CHUNK;
use crate::solver::part::Part;
use crate::solver::shape::mean_chance;
use crate::solver::tuning::TUNING;
use crate::sparse::sample;

/// The rows are cut into *sections*, each of which one thread takes.
pub struct Cut {
    /// The rows in each section but the last.
    pub section: usize,
    /// In a twisted cut, the rows about the cut, which one thread takes after both sections. Else empty.
    pub middle: Range<usize>,
    /// The sections that go abreast, if not all do. Such a *wave* sweeps only what leads to the waves before it.
    pub abreast: Option<usize>,
}

impl Cut {
    /// What crosses between sections that go abreast is not swept, so there are several only if that is little. Long
    /// transitions cross any cut, but few of them stay within one of many waves.
    pub fn loose(part: &Part<'_>) -> Self {
        let whole = |threads| Self { section: length(part, threads), middle: 0..0, abreast: None };
        let waved = |threads| Self { abreast: Some(threads), ..whole(threads * TUNING.most_waves) };
        let loses_little = |cut: &Self| {
            let is_left_out = |row: usize, to: usize| match cut.abreast {
                None => to / cut.section != row / cut.section,
                Some(_) => to.abs_diff(row) > 1 && cut.wave(row).contains(&to),
            };
            mean_chance(part, &|row, to| to < part.size() && is_left_out(row, to)) <= TUNING.most_cut
        };
        let counts = (2..=threads(part)).rev();
        counts.clone().map(whole).chain(counts.map(waved)).find(loses_little).unwrap_or(whole(1))
    }

    /// Two sections that are swept from the ends toward each other, if the transitions are short. Then nearly all
    /// that crosses the cut is swept.
    pub fn twisted(part: &Part<'_>) -> Self {
        let steps = || sample(part.size()).flat_map(|row| part.inner(row).map(move |(to, _)| to.abs_diff(row)));
        let reach = (threads(part) > 1).then(|| steps().fold(1, usize::max).next_multiple_of(CHUNK));
        match (length(part, 2), reach.filter(|&reach| (2 * reach) as f64 <= TUNING.most_middle * part.size() as f64)) {
            (section, Some(reach)) => Self { section, middle: section - reach..section + reach, abreast: None },
            _ => Self { section: length(part, 1), middle: 0..0, abreast: None },
        }
    }

    /// Whether a row's section goes forward from its last row.
    pub fn is_mirrored(&self, row: usize) -> bool {
        !self.middle.is_empty() && row >= self.section
    }

    /// The rows of a row's wave.
    pub fn wave(&self, row: usize) -> Range<usize> {
        let length = self.abreast.map_or(usize::MAX, |abreast| abreast * self.section);
        row / length * length..(row / length + 1) * length
    }

    /// The columns that a row's sweeps can use, besides those of other waves.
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

fn length(part: &Part<'_>, sections: usize) -> usize {
    part.size().div_ceil(sections).next_multiple_of(CHUNK)
}
