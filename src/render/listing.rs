//! A table for a person, cut to a length that one would read.

use std::io::{self, Write};

use itertools::chain;

use super::show;

/// Rows of text under a heading. The first column names the row, and the others hold numbers.
#[derive(Clone, Debug)]
pub struct Listing {
    /// A name for each column.
    pub heading: Vec<String>,
    /// The first rows.
    pub rows: Vec<Vec<String>>,
    /// How many more there are.
    pub left_out: usize,
}

impl Listing {
    /// The first `most` of `count` rows.
    pub(super) fn new(
        heading: Vec<String>,
        rows: &mut dyn Iterator<Item = Vec<String>>,
        count: usize,
        most: usize,
    ) -> Self {
        Self { heading, rows: rows.take(most).collect(), left_out: count.saturating_sub(most) }
    }

    /// After an empty line, and with `advice` on how to see the rows that are left out.
    pub(super) fn write(self, out: &mut dyn Write, advice: &str) -> io::Result<()> {
        writeln!(out)?;
        show::table(out, &Vec::from_iter(chain!([self.heading], self.rows)))?;
        if self.left_out > 0 { writeln!(out, "... and {} more rows{advice}", self.left_out) } else { Ok(()) }
    }
}
