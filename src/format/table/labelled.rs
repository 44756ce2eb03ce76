//! A matrix with its labels, from a table or from a program: its totals are set aside, and its labels become states.

use itertools::Itertools;

use super::labels::rows_of_columns;
use super::spelling::{failed_formula, is_failed_formula};
use crate::format::draft::entries::{Entries, on_line};
use crate::format::draft::{Draft, Origin};
use crate::format::notes::Notes;
use crate::format::numeral::{self, AS_SHORTEST, Numeral};
use crate::format::options::{ReadOptions, Values};
use crate::format::vocabulary::is_total;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, limits};
use crate::names::{NameSet, Names};
use crate::number::Weight;
use crate::parallel::pool;

#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub line: usize,
    pub text: &'a str,
}

/// Adds a row's cells to a list, as (column, number). Zeros may be left out.
pub type Cells<'a, W> = &'a dyn Fn(usize, &mut Vec<(usize, Numeral<W>)>) -> Result<()>;

pub struct Labelled<'a, W> {
    pub rows: Vec<Label<'a>>,
    pub columns: Vec<Label<'a>>,
    /// Whether the rows have labels, and whether the columns do. The text of any others means nothing.
    pub has_labels: [bool; 2],
    pub cells: Cells<'a, W>,
}

/// Numbers that may add up to another, to the last digit shown.
#[derive(Clone, Copy, Default)]
struct Sum {
    parts: f64,
    total: f64,
    /// What the rounding of the numbers, and that of floats, can explain.
    slack: f64,
}

impl Sum {
    fn add<W: Weight>(&mut self, numeral: &Numeral<W>, is_total: bool) {
        let value = numeral.value.nearest_f64();
        let places = if numeral.places == AS_SHORTEST { numeral::shortest_places(value) } else { numeral.places };
        self.slack += 1e-12 * value.abs() + if places > 0 { 0.5 * 10f64.powi(-i32::from(places)) } else { 0.0 };
        *if is_total { &mut self.total } else { &mut self.parts } += value;
    }

    /// Whole per cent may miss 100 by their rounding too.
    fn holds(&self) -> bool {
        (self.parts - self.total).abs()
            <= self.slack.min(0.02 * self.total.abs()).max(1e-12 * self.parts.abs()).max(if self.total == 100.0 {
                2.0
            } else {
                0.0
            })
            || self.total == 0.0 && self.parts.abs() <= self.slack
    }
}

impl<W: Weight> Labelled<'_, W> {
    fn each_cell(&self, row: usize, mut visit: impl FnMut(usize, &Numeral<W>)) -> Result<()> {
        let mut cells = Vec::new();
        (self.cells)(row, &mut cells)?;
        cells.iter().for_each(|(column, numeral)| visit(*column, numeral));
        Ok(())
    }

    /// If a column is the sum of the others in each of `rows`, whether those others sum to 1, to 100 or to 0 in each.
    fn column_adds_up(&self, column: usize, rows: std::ops::Range<usize>) -> Result<Option<bool>> {
        let mut are_whole = true;
        for row in rows {
            let mut sum = Sum::default();
            self.each_cell(row, |at, numeral| sum.add(numeral, at == column))?;
            if !sum.holds() {
                return Ok(None);
            }
            are_whole &= [0.0, 1.0, 100.0].iter().any(|whole| (sum.total - whole).abs() <= 0.02 * whole);
        }
        Ok(Some(are_whole))
    }

    /// Whether several rows have numbers, and each sums to 100 without a column, which is too large to be part of that.
    fn others_are_per_cent(&self, column: usize, rows: std::ops::Range<usize>) -> Result<bool> {
        let mut count = 0;
        for row in rows {
            let (mut others, mut own) = (Sum { total: 100.0, ..Sum::default() }, 0.0);
            self.each_cell(row, |at, numeral| match at == column {
                true => own = numeral.value.nearest_f64(),
                false => others.add(numeral, false),
            })?;
            if others.parts != 0.0 && !others.holds() {
                return Ok(false);
            }
            count += usize::from(others.parts != 0.0 && !Sum { parts: others.parts + own, ..others }.holds());
        }
        Ok(count > 1)
    }

    fn last_row_adds_up(&self) -> Result<bool> {
        let mut sums = vec![Sum::default(); self.columns.len()];
        for row in 0..self.rows.len() {
            self.each_cell(row, |at, numeral| sums[at].add(numeral, row + 1 == self.rows.len()))?;
        }
        Ok(sums.iter().all(Sum::holds) && sums.iter().any(|sum| sum.total != 0.0))
    }

    /// The column of totals, and whether the last row holds totals. A heading and the arithmetic must agree, unless
    /// only one reading adds up.
    fn totals(&self, options: &ReadOptions) -> Result<(Option<usize>, bool)> {
        let (Some(last_row), true) =
            (self.rows.last().map(|label| label.text), self.has_labels[1] && self.columns.len() > 1)
        else {
            return Ok((None, false));
        };
        let last_row = if self.has_labels[0] { last_row } else { "?" };
        let is_checked = !matches!(options.values, Some(Values::Counts | Values::Rates)) && !options.fills_rows();
        let unclear = |label: Label<'_>, fault: &str, keeping: Setting| {
            let error = Error::input(format!("{} {fault}", quoted(label.text)));
            Err(on_line(error, label.line)
                .offer("it is a state", keeping.to(label.text))
                .offer("it is none", Setting::Drop.to(label.text)))
        };
        let (height, width) = (self.rows.len(), self.columns.len());
        let is_settled = |label: &Label<'_>| options.is_state(label.text) || options.is_dropped(label.text);
        let early_total = self.rows[..height - 1].iter().find(|row| is_total(row.text) && !is_settled(row));
        if let Some(&row) = early_total.filter(|_| self.has_labels[0] && !is_checked) {
            return unclear(row, "may label a row of totals, though it is not the last", Setting::Keep);
        }
        let is_paired = self.has_labels[0] && self.columns[width - 1].text == last_row;
        let mut total = None;
        for column in [width - 1, 0] {
            let label = self.columns[column];
            let own_rows = 0..height - usize::from(is_paired && column > 0);
            let has_row = match self.has_labels[0] {
                true => self.rows[own_rows.clone()].iter().any(|row| row.text.eq_ignore_ascii_case(label.text)),
                false => height == width && !is_total(label.text),
            };
            let is_named = is_total(label.text) || label.text.is_empty();
            if has_row
                || options.is_state(label.text)
                || total.is_some()
                || own_rows.is_empty()
                || width < 3 && !is_named
            {
                continue;
            }
            let adds_up = self.column_adds_up(column, own_rows.clone())?;
            let is_paired = is_paired && column > 0;
            total = match adds_up {
                Some(_) if is_named || is_paired && self.last_row_adds_up()? => Some(column),
                Some(true) if is_checked => Some(column),
                _ if options.is_dropped(label.text) && (adds_up.is_some() || is_named) => Some(column),
                Some(_) if !is_checked && !is_paired => {
                    return unclear(label, "heads a column that is the sum of the others", Setting::Ends);
                }
                None if is_total(label.text) && !is_checked => {
                    return unclear(
                        label,
                        "heads a column that is not the sum of the others",
                        if is_paired { Setting::Keep } else { Setting::Ends },
                    );
                }
                None if !is_checked && !is_settled(&label) && self.others_are_per_cent(column, own_rows)? => {
                    return unclear(label, "may head each row's size, as the other columns sum to 100", Setting::Ends);
                }
                _ => None,
            };
        }
        if !self.has_labels[0] {
            return Ok((total, total.is_some() && height == width));
        }
        let has_column = self
            .columns
            .iter()
            .enumerate()
            .any(|(at, label)| label.text.eq_ignore_ascii_case(last_row) && Some(at) != total);
        let is_named = is_total(last_row) || last_row.is_empty();
        let has_total_row = match total {
            _ if has_column || options.is_state(last_row) || height < 2 => false,
            Some(column) if self.columns[column].text == last_row || is_named => true,
            _ if height < 3 && !is_named || !self.last_row_adds_up()? => false,
            _ if is_named || is_checked || options.is_dropped(last_row) => true,
            _ => return unclear(self.rows[height - 1], "labels a row that is the sum of the others", Setting::Keep),
        };
        Ok((total, has_total_row))
    }

    /// The rows' states come first, in order, and then those that have only a column.
    pub fn draft(mut self, mut notes: Notes, options: &ReadOptions) -> Result<Draft<W>> {
        limits::check_states(self.rows.len().max(self.columns.len()) as u64)?;
        let (total, has_total_row) = self.totals(options)?;
        let mut set_aside = Vec::from_iter(total.map(|column| self.columns.remove(column).text));
        set_aside.extend(self.rows.pop_if(|_| has_total_row).map(|label| label.text));
        match (has_total_row, total.is_some()) {
            (true, true) => notes.note("without its row and column of totals"),
            (true, false) => notes.note("without its row of totals"),
            (false, true) => notes.note("without its column of totals"),
            (false, false) => {}
        }
        let (names, origin, states) = self.states(&mut notes)?;
        let (mut entries, mut cells) = (Entries::new(options.by_column), Vec::new());
        for (row, label) in self.rows.iter().enumerate() {
            pool::check()?;
            (self.cells)(row, &mut cells)?;
            for (column, numeral) in cells.drain(..).filter(|(column, _)| Some(*column) != total) {
                let column = column - usize::from(total.is_some_and(|total| total < column));
                entries.push(row, states[column] as usize, numeral, label.line)?;
            }
            entries.merge_repeats()?;
        }
        let count = if let Names::Listed(names) = &names { names.len() } else { self.rows.len() };
        let set_aside = set_aside.into_iter().map(String::from).collect();
        Ok(Draft { notes, set_aside, ..Draft::new(entries, count, names, origin) })
    }

    /// The names, and each column's state.
    fn states(&self, notes: &mut Notes) -> Result<(Names, Origin, Vec<u32>)> {
        let in_order = (0..self.columns.len() as u32).collect_vec();
        let is_square = self.rows.len() == self.columns.len();
        let names = match self.has_labels {
            [true, true] => None,
            _ if !is_square => {
                let fault = format!("there are {} columns for {} rows", self.columns.len(), self.rows.len());
                return Err(on_line(Error::input(fault), self.columns.first().map_or(1, |label| label.line)));
            }
            [true, false] => Some(Names::Listed(distinct(&self.rows, "row")?)),
            [false, true] => Some(Names::Listed(distinct(&self.columns, "column")?)),
            [false, false] => Some(Names::Numbered(1)),
        };
        if let Some(names) = names {
            return Ok((names, Origin::Square, in_order));
        }
        let [rows, columns] =
            [&self.rows, &self.columns].map(|labels| labels.iter().map(|label| label.text).collect_vec());
        let (column_names, matched) = (distinct(&self.columns, "column")?, rows_of_columns(&rows, &columns));
        let counts_from = |first: usize| rows.iter().zip(first..).all(|(label, number)| label.parse() == Ok(number));
        if is_square && matched.iter().all(Option::is_none) && (counts_from(0) || counts_from(1)) {
            // These are the row numbers that pandas and R write, not labels.
            notes.note("its rows numbered, and its labels on top");
            return Ok((Names::Listed(column_names), Origin::Square, in_order));
        }
        let mut names = distinct(&self.rows, "row")?;
        let states = columns
            .iter()
            .zip(matched)
            .map(|(label, row)| row.unwrap_or_else(|| names.intern(label)) as u32)
            .collect_vec();
        let origin = Origin::Labelled([(0..rows.len() as u32).collect(), states.clone()]);
        Ok((Names::Listed(names), origin, states))
    }
}

/// The labels of one `side`, which must all differ.
fn distinct(labels: &[Label<'_>], side: &str) -> Result<NameSet> {
    let mut names = NameSet::default();
    for &Label { line, text } in labels {
        let error = match text {
            _ if is_failed_formula(text) => failed_formula(text),
            "" => Error::input(format!("a {side} has numbers but no label; label it or remove it")),
            _ if names.insert(text) => continue,
            _ => Error::input(format!("there is a second {side} for {}; merge them or rename one", quoted(text))),
        };
        return Err(on_line(error, line));
    }
    Ok(names)
}
