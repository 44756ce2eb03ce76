//! Cells from a worksheet.

use std::io::{Cursor, Read};

use calamine::{Data, DataRef, Dimensions, Ods, Range, Reader, Sheet, SheetType, SheetVisible, Xls, Xlsx};
use quick_xml::events::Event;

use super::grid::{Grid, MOST_BYTES, Merged};
use crate::format::stream::Input;
use crate::format::table::spelling::{UNCALCULATED, failed_formula};
use crate::message::words::{quoted, some_of, suggestion};
use crate::message::{Error, Result, Setting, message};
use crate::parallel::pool;
use crate::text;

/// Excel's own limit.
const MOST_COLUMNS: usize = 16_384;

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::input(format!("this is not a readable workbook ({error}); save it as .xlsx or .csv"))
}

/// The sheet's cells, and its name if the workbook has others. The kind of workbook is told by its content.
pub fn read(input: Input<'_>, sheet: Option<&str>) -> Result<(Grid, Option<String>)> {
    let mut bytes = Vec::new();
    input.take(MOST_BYTES).read_to_end(&mut bytes)?;
    if !text::may_be_workbook(&bytes) {
        return Err(not_a_workbook(&bytes));
    }
    let mut sheet = Filling { wanted: sheet, ..Filling::default() };
    let is_open_document = memchr::memmem::find(&bytes, b"META-INF/manifest.xml").is_some();
    let merged = if bytes[0] != b'P' {
        let mut workbook = Xls::new(Cursor::new(&bytes)).map_err(damaged)?;
        let name = sheet.choose(workbook.sheets_metadata())?;
        let formulas = workbook.worksheet_formula(&name).map_err(damaged)?;
        sheet.add_range(workbook.worksheet_range(&name).map_err(damaged)?, &formulas)?;
        workbook.merge_cells_by_sheet_name(&name).map_err(damaged)?
    } else if is_open_document {
        let mut workbook = Ods::new(Cursor::new(&bytes)).map_err(damaged)?;
        let name = sheet.choose(workbook.sheets_metadata())?;
        let formulas = workbook.worksheet_formula(&name).map_err(damaged)?;
        sheet.add_range(workbook.worksheet_range(&name).map_err(damaged)?, &formulas)?;
        let place = workbook.sheets_metadata().iter().position(|sheet| sheet.name == name);
        merged_in_open_document(&part(&bytes, "content.xml")?, place.unwrap_or(0))?
    } else {
        let mut workbook = Xlsx::new(Cursor::new(&bytes)).map_err(damaged)?;
        let name = sheet.choose(workbook.sheets_metadata())?;
        // A program that cannot calculate asks for that on opening, and saves 0 or nothing as each result.
        let settings = String::from_utf8_lossy(&part(&bytes, "xl/workbook.xml").unwrap_or_default()).into_owned();
        let is_stale = settings.contains("fullCalcOnLoad=\"1\"") || settings.contains("fullCalcOnLoad=\"true\"");
        let merged = workbook.merge_cells_by_sheet_name(&name).map_err(damaged)?;
        // Cell by cell, so that two far corners do not ask for all the space between them.
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let has_result = cell.value != DataRef::Empty;
            let mut text = text_of(&cell.value.into());
            if cell.formula.is_some() && (!has_result || is_stale && matches!(text.as_str(), "" | "0")) {
                text = uncalculated(cell.pos);
            }
            sheet.add(cell.pos.0 as usize, cell.pos.1 as usize, text)?;
        }
        merged
    };
    sheet.grid.push_row(sheet.line, &sheet.row)?;
    let cells = |Dimensions { start, end }| Merged {
        address: format!("{}:{}", address(start), address(end)),
        lines: start.0 as usize + 1..=end.0 as usize + 1,
        columns: start.1 as usize..=end.1 as usize,
    };
    sheet.grid.merged = merged.into_iter().map(cells).collect();
    Ok((sheet.grid, sheet.name))
}

/// Such as `C3`, from the row and the column.
fn address((row, column): (u32, u32)) -> String {
    let places = std::iter::successors(Some(column), |column| (column / 26).checked_sub(1));
    let letters: Vec<char> = places.map(|column| char::from(b'A' + (column % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}

fn uncalculated(place: (u32, u32)) -> String {
    format!("{UNCALCULATED}{}", address(place))
}

/// One file of a workbook's zip archive.
fn part(workbook: &[u8], name: &str) -> Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook)).map_err(damaged)?;
    let mut bytes = Vec::new();
    archive.by_name(name).map_err(damaged)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The merged cells of the sheet at this place, which calamine does not give for this format.
fn merged_in_open_document(content: &[u8], place: usize) -> Result<Vec<Dimensions>> {
    let mut reader = quick_xml::Reader::from_reader(content);
    let (mut merged, mut sheets, mut rows, mut columns, mut row) = (Vec::new(), 0, 0u32, 0u32, 0);
    loop {
        let element = match reader.read_event().map_err(damaged)? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Ok(merged),
            _ => continue,
        };
        let count = |name: &str| {
            let attribute = element.try_get_attribute(&format!("table:number-{name}")).ok().flatten();
            attribute.and_then(|attribute| attribute.value.parse::<u32>().ok()).unwrap_or(1).max(1)
        };
        match element.name().as_ref() {
            "table:table" => (sheets, rows) = (sheets + 1, 0),
            "table:table-row" => (row, rows, columns) = (rows, rows.saturating_add(count("rows-repeated")), 0),
            "table:table-cell" | "table:covered-table-cell" => {
                let start = (row, columns);
                let end = (
                    row.saturating_add(count("rows-spanned") - 1),
                    columns.saturating_add(count("columns-spanned") - 1),
                );
                if sheets == place + 1 && end != start {
                    merged.push(Dimensions { start, end });
                }
                columns = columns.saturating_add(count("columns-repeated"));
            }
            _ => {}
        }
    }
}

fn not_a_workbook(bytes: &[u8]) -> Error {
    if bytes.starts_with(b"\x1f\x8b") {
        return Error::input("this workbook is gzipped; unpack it first");
    }
    match text::read_all(&bytes[..bytes.len().min(1 << 12)], 1 << 20) {
        Ok(start) if start.trim().is_empty() => Error::input("there is nothing in it"),
        Ok(start) if start.trim_start().starts_with('<') => damaged("it is HTML or XML"),
        Ok(_) => Error::input(message!["this is text, not a workbook; read it with ", Setting::InputFormat.to("csv")]),
        Err(_) => damaged("it starts as none does"),
    }
}

/// A grid that is filled cell by cell, row after row.
#[derive(Default)]
struct Filling<'a> {
    wanted: Option<&'a str>,
    name: Option<String>,
    grid: Grid,
    row: Vec<String>,
    line: usize,
}

impl Filling<'_> {
    /// The sheet that is wanted, or else the first that a user sees and that has cells.
    fn choose(&mut self, sheets: &[Sheet]) -> Result<String> {
        let with_cells = || sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let found = match self.wanted {
            Some(wanted) => sheets.iter().find(|sheet| sheet.name.to_lowercase() == wanted.to_lowercase()),
            None => with_cells().find(|sheet| sheet.visible == SheetVisible::Visible),
        };
        let names = || with_cells().map(|sheet| &sheet.name);
        let all = some_of(names(), names().count());
        let fault = match (found, self.wanted) {
            (Some(sheet), _) if sheet.typ == SheetType::WorkSheet => {
                self.name = (sheets.len() > 1).then(|| sheet.name.clone());
                return Ok(sheet.name.clone());
            }
            (Some(sheet), _) => format!("the sheet {} has no cells (those that have are {all})", quoted(&sheet.name)),
            (None, Some(wanted)) => {
                format!("no sheet is named {} (the sheets are {all}){}", quoted(wanted), suggestion(wanted, names()))
            }
            (None, None) if all.is_empty() => "the workbook has no sheet of cells".into(),
            (None, None) => format!("every sheet of cells is hidden; name one of {all}"),
        };
        Err(Error::input(fault))
    }

    /// Rows and columns count from 0.
    fn add(&mut self, row: usize, column: usize, text: String) -> Result<()> {
        if row + 1 != self.line {
            pool::check()?;
            self.grid.push_row(std::mem::replace(&mut self.line, row + 1), &self.row)?;
            self.row.clear();
        }
        if column < MOST_COLUMNS && !text.is_empty() {
            self.row.resize(self.row.len().max(column + 1), String::new());
            self.row[column] = text;
        }
        Ok(())
    }

    fn add_range(&mut self, mut values: Range<Data>, formulas: &Range<String>) -> Result<()> {
        let (top, left) = formulas.start().unwrap_or_default();
        for (row, column, _) in formulas.used_cells() {
            let place = (top + row as u32, left + column as u32);
            if values.get_value(place).is_none_or(|value| text_of(value).is_empty()) {
                if values.start().is_none_or(|start| place.0 < start.0 || place.1 < start.1) {
                    return Err(failed_formula(&uncalculated(place)));
                }
                values.set_value(place, Data::String(uncalculated(place)));
            }
        }
        let (top, left) = values.start().unwrap_or_default();
        let mut cells = values.used_cells();
        cells.try_for_each(|(row, column, value)| self.add(top as usize + row, left as usize + column, text_of(value)))
    }
}

/// A number becomes its shortest decimal, and a date ISO 8601, so that a typed 1/4 which became one is no weight.
fn text_of(value: &Data) -> String {
    match value {
        Data::Float(number) if number.abs() < 1e-5 && *number != 0.0 => format!("{number:e}"),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let millis = (time.as_f64() * 86_400_000.0).round() as i64;
            format!("{}:{:02}:{:02}.{:03}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60, millis % 1000)
        }
        Data::DateTime(date) => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, millis) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millis:03}")
            }
        },
        Data::DurationIso(span) => span.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":"),
        other => other.to_string(),
    }
}
