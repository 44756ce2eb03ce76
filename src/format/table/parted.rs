//! Takes a column out of a table, and keeps each row's value in it: its time, or its case.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::cells::{Grid, Row};
use super::sniff::Frame;
use super::spelling::{Spelling, failed_formula, is_failed_formula, is_nothing, without_point_zero};
use crate::format::options::ReadOptions;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::number::Fraction;

/// The column that was taken out.
pub struct KeyColumn {
    pub heading: String,
    /// Where it stood.
    pub place: usize,
    /// In the order in which they first come.
    pub values: IndexSet<String, FxBuildHasher>,
    /// The index of each line's value, if it is a row's.
    by_line: Vec<Option<u32>>,
    spelling: Spelling,
}

impl KeyColumn {
    /// Leaves `grid` without the column, and `options` counting columns as they then are.
    pub fn take(grid: &mut Grid, name: &str, options: &mut ReadOptions) -> Result<Self> {
        let given = options.clone();
        let frame = Frame::find(grid, &given)?;
        let column = frame.column(name)?;
        frame.refuse_merged(&frame.columns())?;
        let mut picked = frame.picked(&given.columns)?;
        if picked.contains(&column) {
            return Err(Error::input(message![
                Setting::Columns,
                format!(" must not name {} too", frame.title(column))
            ]));
        }
        if given.columns.iter().all(|name| name.trim().parse::<usize>().is_ok()) {
            options.columns = picked.drain(..).map(|at| (at + usize::from(at < column)).to_string()).collect();
        }
        let spelling = Spelling { mark: frame.mark(&[column], &given, frame.unchecked_mark(true)), ..Spelling::TYPED };
        let heading = frame.heading(column).into();
        let mut own = Self { heading, place: column, values: IndexSet::default(), by_line: Vec::new(), spelling };
        for row in frame.rows() {
            let cell = row.cell(column);
            let value = without_point_zero(cell).unwrap_or(cell);
            let index = own.values.get_index_of(value).unwrap_or_else(|| own.values.insert_full(value.into()).0);
            own.by_line.resize(row.line() + 1, None);
            own.by_line[row.line()] = Some(index as u32);
        }

        let mut rest = Grid { medium: grid.medium, ..Grid::default() };
        for row in frame.titles.iter().chain(&frame.header).chain(&frame.body) {
            let has_key = own.on_line(row.line()).is_some() || frame.header.is_some_and(|own| own.line() == row.line());
            let cells = (0..row.written()).filter(|&at| !has_key || at != column).map(|at| row.cell(at)).collect_vec();
            let rows = rest.spans.len();
            rest.push_row(row.line(), &cells)?;
            match rest.spans.get_mut(rows) {
                // The cell that now comes first makes no comment of a row.
                Some(span) => span.is_quoted = has_key || !row.starts_as_comment(),
                None if has_key => return Err(row.error(format!("there is nothing here but {}", frame.title(column)))),
                None => {}
            }
        }
        *grid = rest;
        Ok(own)
    }

    /// The index of the value on this line, if it is a row's.
    pub fn on_line(&self, line: usize) -> Option<usize> {
        Some((*self.by_line.get(line)?)? as usize)
    }

    /// The same for a row that must have one.
    pub fn of_row(&self, row: &Row<'_>) -> Result<usize> {
        let index = self.on_line(row.line()).filter(|&index| !self.values[index].is_empty());
        let index = index.ok_or_else(|| row.error(format!("a row has no {}; fill it in", quoted(&self.heading))))?;
        if is_failed_formula(&self.values[index]) {
            Err(row.locate(failed_formula(&self.values[index])))
        } else {
            Ok(index)
        }
    }

    /// Each value as a time, or why it is none.
    pub fn times(&self) -> Vec<Result<Fraction>> {
        let time = |cell: &String| {
            let fault = format!("{} under {} is no time; write a number", quoted(cell), quoted(&self.heading));
            let number =
                self.spelling.number::<Fraction>(cell).ok().filter(|_| !is_nothing(cell) && !cell.contains(['/', '%']));
            number.map(|numeral| numeral.value).ok_or_else(|| Error::input(fault))
        };
        self.values.iter().map(time).collect()
    }
}
