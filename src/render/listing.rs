//! A table for a person, cut to a length that one would read.

use std::io::{self, Write};

use itertools::chain;

use super::show;

/// Rows of text under a heading. The first column names the row, and the others hold numbers.
#[derive(Clone, Debug)]
pub struct Listing {
    /// What it holds, where the heading does not say.
    pub caption: String,
    /// A name for each column.
    pub heading: Vec<String>,
    /// The first rows.
    pub rows: Vec<Vec<String>>,
    /// How many more there are.
    pub left_out: usize,
    /// How many of the first columns say which row it is.
    pub(super) keys: usize,
}

impl Listing {
    /// The first `most` of `count` rows.
    pub(super) fn new(
        heading: Vec<String>,
        rows: &mut dyn Iterator<Item = Vec<String>>,
        count: usize,
        most: usize,
    ) -> Self {
        let rows = rows.take(most).collect();
        Self { caption: String::new(), heading, rows, left_out: count.saturating_sub(most), keys: 1 }
    }

    /// From rows, of which the first is the heading.
    pub(super) fn of(caption: &str, mut rows: Vec<Vec<String>>, most: usize) -> Self {
        let (heading, count) = (rows.remove(0), rows.len());
        Self { caption: caption.into(), ..Self::new(heading, &mut rows.into_iter(), count, most) }
    }

    /// After an empty line, and with `advice` on how to see the rows that are left out.
    pub(super) fn write(self, out: &mut dyn Write, advice: &str) -> io::Result<()> {
        writeln!(out)?;
        if !self.caption.is_empty() {
            writeln!(out, "{}", self.caption)?;
        }
        show::table(out, &Vec::from_iter(chain!([self.heading], self.rows)))?;
        if self.left_out > 0 { writeln!(out, "... and {} more rows{advice}", self.left_out) } else { Ok(()) }
    }
}
