//! A document as an Excel workbook: a sheet for each table, and one that says what they are.

use std::io::Write;

use itertools::chain;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::Document;
use crate::message::{Error, Result};
use crate::parallel::pool;
use crate::render::data_table::{DataCell, DataTable};

/// A sheet's own limits, and ours: a workbook is made in memory.
const MOST_ROWS: usize = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
const MOST_CELLS: usize = 2_000_000;
/// In characters.
const COLUMN_WIDTHS: [usize; 2] = [14, 40];

impl Document<'_> {
    /// Numbers are numbers, with every digit. Names and fractions are text, and nothing is a formula.
    pub fn write_xlsx(mut self, out: &mut dyn Write) -> Result<()> {
        let (mut workbook, mut room) = (Workbook::new(), MOST_CELLS);
        for table in std::mem::take(&mut self.tables) {
            let DataTable { title, headings, rows } = table;
            let most = MOST_ROWS.min(room / headings.len());
            let rows = Vec::from_iter(rows.take(most + 1));
            if rows.len() > most || headings.len() > MOST_COLUMNS {
                return Err(Error::limit(format!(
                    "the tables are past the limit for a workbook, of {MOST_CELLS} cells, and of {MOST_ROWS} rows and \
                     {MOST_COLUMNS} columns on a sheet; write CSV instead"
                )));
            }
            room -= rows.len() * headings.len();
            fill(workbook.add_worksheet(), &title, &headings, rows).map_err(failure)?;
            pool::check()?;
        }
        self.describe(workbook.add_worksheet()).map_err(failure)?;
        Ok(out.write_all(&workbook.save_to_buffer().map_err(failure)?)?)
    }

    fn describe(&self, sheet: &mut Worksheet) -> std::result::Result<(), XlsxError> {
        sheet.set_name("About")?.set_column_width(0, 120)?;
        sheet.write_string_with_format(0, 0, &self.title, &Format::new().set_bold())?;
        let warnings = Vec::from_iter(self.warnings.iter().map(|warning| format!("Warning: {warning}")));
        let lines = chain!(&self.answer, &warnings, &self.reading).map(String::as_str);
        let wrapped = Format::new().set_text_wrap();
        for (row, line) in (1..).zip(lines.chain(self.scope_of_proof())) {
            sheet.write_string_with_format(row, 0, line, &wrapped)?;
        }
        Ok(())
    }
}

fn failure(error: XlsxError) -> Error {
    Error::limit(format!("a workbook cannot hold this, so write CSV instead: {error}"))
}

fn fill(
    sheet: &mut Worksheet,
    name: &str,
    headings: &[String],
    rows: Vec<Vec<DataCell<'_>>>,
) -> std::result::Result<(), XlsxError> {
    sheet.set_name(name)?.set_freeze_panes(1, 1)?;
    let bold = Format::new().set_bold();
    for (column, heading) in (0..).zip(headings) {
        let texts = rows.iter().filter_map(|row| match &row[usize::from(column)] {
            DataCell::Text(text) => Some(text.len()),
            _ => None,
        });
        let width = (texts.fold(heading.len(), usize::max) + 2).clamp(COLUMN_WIDTHS[0], COLUMN_WIDTHS[1]);
        sheet.set_column_width(column, width as f64)?.write_string_with_format(0, column, heading, &bold)?;
    }
    for (row, cells) in (1..).zip(rows) {
        for (column, cell) in (0..).zip(cells) {
            match cell {
                DataCell::Text(text) => sheet.write_string(row, column, text),
                DataCell::Count(count) => sheet.write_number(row, column, count as f64),
                DataCell::Number(number) if number.is_finite() => sheet.write_number(row, column, number),
                DataCell::Number(number) => sheet.write_string(row, column, number.to_string()),
                DataCell::Exact(fraction) => sheet.write_string(row, column, fraction.to_string()),
                DataCell::Empty => continue,
            }?;
        }
    }
    Ok(())
}
