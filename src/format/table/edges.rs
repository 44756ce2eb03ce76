//! A table as an edge list: from, to and a number.

use itertools::Itertools;

use super::frame::{Frame, is_lone, is_name, is_text};
use super::grid::Row;
use super::sketch::{Cells, Sketch};
use super::totals::is_total;
use crate::error::{Error, Result};
use crate::format::options::Values;
use crate::names::{NameSet, Names};
use crate::words::{quoted, some_of};

const FROM: &[&str] =
    &["from", "source", "src", "origin", "current", "previous", "prev", "before", "old", "start", "von"];
const TO: &[&str] = &["to", "target", "dst", "dest", "destination", "next", "after", "new", "end", "nach"];
const CHANCES: &[&str] = &["probability", "probabilities", "prob", "p", "chance", "percent", "share", "proportion"];
const COUNTS: &[&str] = &["count", "counts", "n", "freq", "frequency"];
const RATES: &[&str] = &["rate", "rates", "intensity"];
const NEUTRAL: &[&str] = &["weight", "value"];

/// Which column is which.
#[derive(Clone, Copy)]
pub struct Columns {
    pub from: usize,
    pub to: usize,
    value: usize,
    /// Whether the header names both states' columns.
    pub are_named: bool,
}

/// Whether a heading such as `from_state` or `NextState` has one of `words` in it.
fn says(heading: &str, words: &[&str]) -> bool {
    let heading = heading.to_lowercase().replace("state", " ");
    heading.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word))
}

impl Columns {
    /// By the header where it tells, and otherwise by place.
    pub fn find(frame: &Frame<'_>, values: Option<Values>) -> Result<Self> {
        let heading = |column: usize| frame.header.map_or("", |header| header.cell(column));
        // pandas and R put row numbers first, under an empty heading.
        let has_index = frame.header.is_some() && heading(0).is_empty() && frame.width > 3;
        let is_used = |column: usize| heading(column) == TO[0] || frame.has_cells_in(column);
        let mut free = (usize::from(has_index)..frame.width).filter(|&column| is_used(column)).collect_vec();
        let mut claim = |words: &[&str], not: &[&str]| {
            let is_exactly = |&column: &usize| heading(column).eq_ignore_ascii_case(words[0]);
            let is_like = |&column: &usize| says(heading(column), words) && !says(heading(column), not);
            let found = free.iter().position(is_exactly).or_else(|| free.iter().position(is_like));
            found.map(|at| free.remove(at))
        };
        let (from, to) = (claim(FROM, TO), claim(TO, FROM));
        let kinds = match values {
            Some(Values::Counts) => [COUNTS, NEUTRAL, CHANCES, RATES],
            Some(Values::Rates) => [RATES, NEUTRAL, COUNTS, CHANCES],
            _ => [CHANCES, RATES, NEUTRAL, COUNTS],
        };
        let value = kinds.iter().find_map(|words| claim(words, &[]));
        let are_named = from.is_some() && to.is_some();
        if are_named && free.len() > 1 {
            free.retain(|&column| frame.body.iter().all(|row| !is_text(row.cell(column))));
        }
        let (unknown, mut free) = ([from, to, value].iter().filter(|role| role.is_none()).count(), free.into_iter());
        match (unknown == 0 || unknown == free.len(), [from, to, value].map(|role| role.or_else(|| free.next()))) {
            (true, [Some(from), Some(to), Some(value)]) => Ok(Self { from, to, value, are_named }),
            _ => Err(Error::input(
                "an edge list needs three columns, or a header that names them from, to and probability (or count, or rate)",
            )),
        }
    }

    fn rows<'a>(&self, frame: &'a Frame<'a>) -> impl Iterator<Item = &'a Row<'a>> {
        frame.body.iter().filter(|row| !is_lone(row))
    }

    /// Whether most "to" cells are text, which no matrix has.
    pub fn have_text(&self, frame: &Frame<'_>) -> bool {
        2 * self.rows(frame).take(1000).filter(|row| is_text(row.cell(self.to))).count()
            >= self.rows(frame).take(1000).count()
    }

    /// Whether the two states' cells all look like names.
    pub fn have_names(&self, frame: &Frame<'_>) -> bool {
        self.rows(frame).take(1000).all(|row| is_name(row.cell(self.from)) && is_name(row.cell(self.to)))
    }
}

pub fn sketch<'a>(frame: &Frame<'a>, columns: Columns) -> Result<Sketch<'a>> {
    let is_footer =
        |row: &&Row<'_>| is_lone(row) || row.cell(columns.to).is_empty() && is_total(row.cell(columns.from));
    let (body, footer) = frame.body.split_at(frame.body.len() - frame.body.iter().rev().take_while(is_footer).count());
    let mut names = NameSet::default();
    let mut state = |name: &str| names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0) as u32;
    // The states that have rows come first, in the order of their rows.
    let sources = body.iter().map(|row| state(row.cell(columns.from))).collect_vec();
    let mut rows = Vec::with_capacity(body.len());
    for (row, from) in body.iter().zip(sources) {
        let is_too_wide = frame.header.is_some_and(|header| row.width() > header.width());
        if row.cell(columns.from).is_empty()
            || row.cell(columns.to).is_empty()
            || row.written() <= columns.value && !frame.is_workbook
            || is_too_wide
        {
            let found = some_of((0..row.width()).map(|column| row.cell(column)), row.width());
            return Err(Error::input(format!("expected from, to and a number, but found {found}")).at(row.line()));
        }
        rows.push((*row, from, state(row.cell(columns.to))));
    }
    if let Some(header) = frame.header.filter(|_| !columns.are_named)
        && [columns.from, columns.to].iter().any(|&column| names.contains(header.cell(column)))
    {
        let message = format!(
            "{} is not a number; if this line is a header, name its columns from, to and p",
            quoted(header.cell(columns.value))
        );
        return Err(Error::input(message).at(header.line()));
    }
    let mut sketch = Sketch::new(names.len(), Names::Listed(names), Cells::Edges(rows, columns.value), "an edge list");
    sketch.says_rates = frame.header.is_some_and(|header| says(header.cell(columns.value), RATES));
    sketch.notes.extend(footer.first().map(|row| format!("ignoring line {} and on", row.line())));
    Ok(sketch)
}
