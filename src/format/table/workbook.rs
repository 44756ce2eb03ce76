//! Cells from a worksheet.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, Xlsx};

use super::grid::{Grid, MOST_BYTES, UNSAVED};
use crate::error::{Error, Result};
use crate::words::{quoted, some_of, suggestion};

/// Excel's own limit.
const MOST_COLUMNS: usize = 16_384;

/// The sheet's cells, and its name if the workbook has others.
pub fn read(input: impl Read, sheet: Option<&str>) -> Result<(Grid, Option<String>)> {
    let damaged = |error: calamine::XlsxError| {
        Error::input(format!("this is not a readable xlsx workbook ({error}); save it as .xlsx or .csv"))
    };
    let mut bytes = Vec::new();
    input.take(MOST_BYTES).read_to_end(&mut bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let names = workbook.sheet_names();
    let found =
        sheet.map_or(names.first(), |sheet| names.iter().find(|name| name.to_lowercase() == sheet.to_lowercase()));
    let name = found.ok_or_else(|| {
        let (sheet, all) = (sheet.unwrap_or_default(), some_of(names.iter(), names.len()));
        Error::input(format!(
            "no sheet is named {} (the sheets are {all}){}",
            quoted(sheet),
            suggestion(sheet, names.iter())
        ))
    })?;
    // Cell by cell, so that two far corners do not ask for all the space between them.
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut grid, mut row, mut line) = (Grid::default(), Vec::<String>::new(), 0);
    grid.is_workbook = true;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let (cell_line, column) = (cell.pos.0 as usize + 1, cell.pos.1 as usize);
        if cell_line != line {
            grid.push_row(std::mem::replace(&mut line, cell_line), row.iter().map(String::as_str))?;
            row.clear();
        }
        let text =
            if cell.formula.is_some() && cell.value == DataRef::Empty { UNSAVED.into() } else { text(&cell.value) };
        if column < MOST_COLUMNS && !text.is_empty() {
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text;
        }
    }
    grid.push_row(line, row.iter().map(String::as_str))?;
    Ok((grid, (names.len() > 1).then(|| name.clone())))
}

/// A number becomes its shortest decimal.
fn text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Float(number) if number.abs() < 1e-5 && *number != 0.0 => format!("{number:e}"),
        // A spreadsheet turns a typed 1/4 into a date, whose serial number must not pass as a weight.
        DataRef::DateTime(date) => format!("date {}", date.as_f64()),
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
