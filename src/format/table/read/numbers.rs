//! Reads columns of numbers under their headings: a study's tables, and its draws.

use std::fs::File;
use std::path::Path;

use itertools::Itertools;

use super::batch::{self, Batch, Fields};
use crate::format::draft::entries::on_line;
use crate::format::notes::Notes;
use crate::format::numeral::UNROUNDED;
use crate::format::options::file_and_sheet;
use crate::format::options::{Format, ReadOptions};
use crate::format::table::cells::{Cells, Rest, Table};
use crate::format::table::sniff::Frame;
use crate::format::table::spelling::Spelling;
use crate::message::{Error, Result};
use crate::number::Weight;

pub struct NumberColumns<W> {
    pub headings: Vec<String>,
    /// None is empty.
    pub columns: Vec<Vec<W>>,
    /// What was decided, such as which lines were left out.
    pub notes: Vec<String>,
}

impl<W: Weight> NumberColumns<W> {
    /// The columns with these headings, or else the whole table, of which nothing may then be left out.
    /// `FILE.xlsx:SHEET` picks a sheet.
    pub fn read_file(spec: &Path, wanted: Option<&[&str]>) -> Result<Self> {
        let (path, sheet) = file_and_sheet(spec);
        let options = ReadOptions { sheet: sheet.map(String::from), ..ReadOptions::default() };
        let read = || {
            let mut file = File::open(path)?;
            let (cells, rest) = Cells::open(&mut file, Format::of_path(path) == Some(Format::Xlsx), &options)?;
            Self::read(&cells, rest, wanted).map_err(|error| cells.offer_sheets(error, "FILE:SHEET"))
        };
        read().map_err(|error| error.in_file(spec))
    }

    pub fn read_table(table: &Table<'_>) -> Result<Self> {
        let (cells, rest) = Cells::of_table(table)?;
        Self::read(&cells, rest, None)
    }

    fn read(cells: &Cells, rest: Rest<'_>, wanted: Option<&[&str]>) -> Result<Self> {
        let empty = || Error::input("expected a header, and rows of numbers under it");
        cells.grid.rows().nth(1).ok_or_else(empty)?;
        let names = wanted.unwrap_or_default().iter().map(|name| name.to_string()).collect();
        let options = ReadOptions { columns: names, ..ReadOptions::default() };
        let mut frame = Frame::find(&cells.grid, &options)?;
        if frame.header.is_none() {
            // One heading beside pandas' row numbers looks like a title, but here there must be a header.
            frame.header = frame.titles.pop_if(|title| title.width() == frame.width);
        }
        frame.header.ok_or_else(empty)?;
        let picked = match wanted {
            Some(names) => names.iter().map(|name| frame.column(name)).try_collect()?,
            None => frame.columns(),
        };
        frame.refuse_merged(&picked)?;
        let spelling = Spelling { mark: frame.mark(&picked, &options, frame.unchecked_mark(true)), ..Spelling::TYPED };
        let numbers = picked.iter().map(|&column| (column, spelling)).collect();
        let fields = Fields { numbers, expected: "a number under each heading", ..Fields::default() };
        let mut columns = vec![Vec::new(); picked.len()];
        let mut notes = Notes::default();
        let titles = picked.iter().map(|&column| frame.title(column)).collect_vec();
        batch::read(&frame, rest, &fields, &mut notes, &mut |batch: &mut Batch<W>, _| {
            for (numeral, (row, at)) in batch.numbers.drain(..).zip((0..).cartesian_product(0..picked.len())) {
                // In a chain an empty cell is 0. Here it is a value that is missing.
                if numeral.places == UNROUNDED && numeral.value.is_zero() {
                    let fault = format!("there is no number under {}; fill it in, or remove the row", titles[at]);
                    return Err(on_line(Error::input(fault), batch.lines[row] as usize));
                }
                columns[at].push(numeral.value);
            }
            Ok(())
        })?;
        columns.first().and_then(|column| column.first()).ok_or_else(empty)?;
        if let (None, Some(skipped)) = (wanted, notes.decided.first()) {
            return Err(Error::input(format!(
                "every row must be numbers, but that would take {skipped}; remove what is no row"
            )));
        }
        let headings = picked.iter().map(|&column| frame.column_name(column)).collect();
        Ok(Self { headings, columns, notes: [&cells.notes.decided[..], &notes.decided].concat() })
    }
}
