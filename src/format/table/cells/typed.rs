//! A table that a program holds, as typed columns.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

use super::grid::{Grid, Medium};
use crate::format::numeral::{AS_SHORTEST, Digits, Numeral};
use crate::format::table::spelling::Spelling;
use crate::message::words::figure;
use crate::message::{Error, Result};
use crate::names::{NameList, NameSet};
use crate::number::Scalar;

/// One column of a [`Table`]. What is missing reads as an empty cell does in a file, but NaN is never taken for 0.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Column<'a> {
    /// NaN is missing. As a name, 7.0 is `7`.
    Floats(&'a [f64]),
    /// Whole numbers.
    Integers(&'a [i64]),
    /// Each cell is a place in `texts`. Any other code is missing.
    Coded {
        /// A place for each row.
        codes: &'a [i64],
        /// What the codes stand for.
        texts: &'a [String],
    },
    /// Text as Arrow holds it.
    Texts {
        /// Where each row's text starts in `text`, and where one more would.
        offsets: &'a [i64],
        /// All the rows' text, in UTF-8.
        text: &'a [u8],
    },
    /// Dates, or durations. The least number is missing.
    Times {
        /// The ticks since 1970.
        ticks: &'a [i64],
        /// A power of ten.
        per_second: i64,
    },
}

impl<'a> Column<'a> {
    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(cells) => cells.len(),
            Self::Integers(cells) | Self::Coded { codes: cells, .. } | Self::Times { ticks: cells, .. } => cells.len(),
            Self::Texts { offsets, .. } => offsets.len().saturating_sub(1),
        }
    }

    /// The cell as a file would have it.
    #[inline]
    pub(crate) fn text(&self, row: usize) -> Cow<'a, str> {
        match *self {
            Self::Floats(cells) if cells[row].is_nan() => "".into(),
            Self::Floats(cells) => Digits(&(cells[row] + 0.0)).to_string().into(),
            Self::Integers(cells) => cells[row].to_string().into(),
            Self::Coded { codes, texts } => texts.get(codes[row] as usize).map_or("", |text| text).into(),
            Self::Texts { offsets, text } => {
                let bytes = text.get(offsets[row] as usize..offsets[row + 1] as usize).unwrap_or_default();
                std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
            }
            Self::Times { ticks, per_second } => {
                let instant =
                    jiff::Timestamp::from_nanosecond(i128::from(ticks[row]) * 1_000_000_000 / i128::from(per_second));
                instant
                    .ok()
                    .filter(|_| ticks[row] != i64::MIN)
                    .map(|instant| instant.to_string())
                    .unwrap_or_default()
                    .into()
            }
        }
    }

    /// The text of some rows as one string, which is checked at once, and their offsets.
    fn joined_texts(&self, rows: Range<usize>) -> Option<(&'a str, &'a [i64])> {
        let Self::Texts { offsets, text } = *self else { return None };
        let bytes = text.get(offsets[rows.start] as usize..offsets[rows.end] as usize)?;
        Some((std::str::from_utf8(bytes).ok()?, &offsets[rows.start..=rows.end]))
    }

    #[inline(always)]
    pub(crate) fn number<W: Scalar>(&self, row: usize, spelling: Spelling) -> Result<Numeral<W>> {
        match *self {
            Self::Floats(cells) => match W::of_float(cells[row]) {
                Some(value) => Ok(Numeral { value, places: AS_SHORTEST }),
                None => Err(no_number(cells[row])),
            },
            Self::Integers(cells) if cells[row].unsigned_abs() < 1 << 53 => {
                Ok(Numeral { value: W::from_f64(cells[row] as f64), places: 0 })
            }
            Self::Coded { codes, texts } if codes[row] as usize >= texts.len() => Err(no_number(f64::NAN)),
            _ => spelling.number(self.text(row).trim()),
        }
    }
}

#[cold]
fn no_number(value: f64) -> Error {
    let remedy = if value.is_nan() { "; if that means 0, fill it in" } else { "" };
    Error::input(format!("{} is not a number that a chain can hold{remedy}", figure(value)))
}

/// Numbers one column's cells by their names, without making the same name twice.
pub struct Interner<'a> {
    column: Column<'a>,
    /// For codes and for integers within a small range: the least, and each one's number once it has been seen.
    known: Option<(i64, Vec<u32>)>,
}

impl<'a> Interner<'a> {
    const UNSEEN: u32 = u32::MAX;

    pub fn new(column: Column<'a>) -> Self {
        let range = match column {
            Column::Coded { texts, .. } => Some((-1, texts.len() as i64 - 1)),
            Column::Integers(cells) => {
                // A guess from a sample: what falls outside it is only slower.
                let margin = |least: i64, most: i64| 1024 + (most.abs_diff(least) / 32) as i64;
                let sample = cells.iter().step_by(cells.len() / 512 + 1).copied().minmax().into_option();
                sample.map(|(least, most)| {
                    (least.saturating_sub(margin(least, most)), most.saturating_add(margin(least, most)))
                })
            }
            _ => None,
        };
        let fits = |&(least, most): &(i64, i64)| most.abs_diff(least) < 4 * column.len() as u64 + 100_000;
        let known =
            range.filter(fits).map(|(least, most)| (least, vec![Self::UNSEEN; most.abs_diff(least) as usize + 1]));
        Self { column, known }
    }

    /// The numbers among `names` of these rows' cells. Text is `trimmed` where it stands for a file's.
    pub fn numbers(&mut self, rows: Range<usize>, names: &mut NameSet, trimmed: bool) -> Vec<u32> {
        let column = self.column;
        let name = |row: usize| match column.text(row) {
            Cow::Borrowed(text) if trimmed => text.trim().into(),
            text => text,
        };
        if let (Some((least, known)), Column::Integers(cells) | Column::Coded { codes: cells, .. }) =
            (&mut self.known, column)
        {
            let look_up =
                |cell: &i64| known.get(cell.wrapping_sub(*least) as usize).map_or(Self::UNSEEN, |number| *number);
            let mut numbers = cells[rows.clone()].iter().map(look_up).collect_vec();
            if numbers.iter().fold(false, |any, &number| any | (number == Self::UNSEEN)) {
                for (row, number) in rows.zip(&mut numbers).filter(|(_, number)| **number == Self::UNSEEN) {
                    let mut outside = Self::UNSEEN;
                    let slot = known.get_mut(cells[row].wrapping_sub(*least) as usize).unwrap_or(&mut outside);
                    if *slot == Self::UNSEEN {
                        *slot = names.intern(&name(row)) as u32;
                    }
                    *number = *slot;
                }
            }
            return numbers;
        }
        let mut list = NameList::default();
        match column.joined_texts(rows.clone()) {
            Some((text, offsets)) => {
                for (row, ends) in rows.zip(offsets.windows(2)) {
                    let [start, end] = [ends[0], ends[1]].map(|end| end.wrapping_sub(offsets[0]) as usize);
                    let is_solid = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
                    match text.get(start..end) {
                        Some(cell) if is_solid(cell.as_bytes().first()) && is_solid(cell.as_bytes().last()) => {
                            list.push(cell)
                        }
                        _ => list.push(&name(row)),
                    }
                }
            }
            None => rows.for_each(|row| list.push(&name(row))),
        }
        names.intern_all(&mut list)
    }
}

/// A table in memory, such as a data frame. It means what the same table means in a file.
///
/// ```
/// use kumquat::{Chain, Column, ReadOptions, Table};
///
/// let table = Table::new([
///     ("to", Column::Integers(&[1, 2])),
///     ("count", Column::Floats(&[3.0, 1.0])),
///     ("from", Column::Integers(&[1, 1])),
/// ])?;
/// let chain: Chain = Chain::read_table(&table, &ReadOptions::default())?.chain;
/// assert!(chain.transitions(0).eq([(0, &3.0), (1, &1.0)]));
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table<'a> {
    headings: Vec<String>,
    columns: Vec<Column<'a>>,
    states: Vec<String>,
}

impl<'a> Table<'a> {
    /// From each column's heading and cells. If every heading is empty, the table has no header.
    pub fn new(columns: impl IntoIterator<Item = (impl Into<String>, Column<'a>)>) -> Result<Self> {
        let (headings, columns): (Vec<String>, Vec<_>) =
            columns.into_iter().map(|(name, own)| (name.into(), own)).unzip();
        if !columns.iter().map(Column::len).all_equal() {
            return Err(Error::input("the table's columns differ in length"));
        }
        let is_sound = |column: &Column<'_>| match *column {
            Column::Times { per_second, .. } => per_second > 0 && 1_000_000_000 % per_second == 0,
            _ => true,
        };
        if !columns.iter().all(is_sound) {
            return Err(Error::input("a tick of time must be from a second to a nanosecond"));
        }
        Ok(Self { headings, columns, states: Vec::new() })
    }

    /// For an edge list: all of the chain's states, in order.
    pub fn with_states(self, states: Vec<String>) -> Self {
        Self { states, ..self }
    }

    pub(crate) fn states(&self) -> &[String] {
        &self.states
    }

    pub(crate) fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    pub(crate) fn height(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    /// Says in which row, counted from 1, a fault is.
    pub(crate) fn locate(&self, error: Error, row: usize, column: usize) -> Error {
        let heading = self.headings.get(column).filter(|heading| !heading.is_empty());
        let column = heading.map_or_else(|| (column + 1).to_string(), |heading| crate::message::words::quoted(heading));
        error.with_remark(format!("It is in row {} of the column {column}", row + 1))
    }

    /// The header as line 1, and the first rows from line 2, as text.
    pub(super) fn grid(&self, rows: usize) -> Result<Grid> {
        let mut grid = Grid { medium: Medium::Memory, ..Grid::default() };
        if self.headings.iter().any(|heading| !heading.is_empty()) {
            grid.push_row(1, &self.headings)?;
        }
        for row in 0..rows.min(self.height()) {
            grid.push_row(row + 2, &self.columns.iter().map(|column| column.text(row)).collect_vec())?;
        }
        Ok(grid)
    }
}
