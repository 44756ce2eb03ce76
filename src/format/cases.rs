//! Reads a table of cases: a column for each constant, and a row for each setting of them.

use std::path::Path;

use super::options::ReadOptions;
use super::payoffs::side_table;
use super::table::{Mark, Medium, Spelling};
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::number::Fraction;

/// The constants' names, and each case's values as they would be typed.
pub fn read_cases(path: &Path, options: &ReadOptions) -> Result<(Vec<String>, Vec<Vec<String>>)> {
    let cells = side_table(path, options)?;
    let mut rows = cells.grid.rows().filter(|row| !row.starts_as_comment());
    let Some(header) = rows.next() else { return Ok(Default::default()) };
    // pandas and R number their rows, in a first column with no heading.
    let columns = usize::from(header.is_empty_at(0))..header.width();
    let mark = match (options.decimal, cells.grid.medium) {
        (Some(mark), _) => Mark::Known(mark),
        (None, medium) => {
            let usual =
                if matches!(medium, Medium::Text(b',') | Medium::Workbook) { Mark::Usual } else { Mark::Unknown };
            Mark::shown_by(rows.clone().flat_map(|row| row.filled().map(|(_, cell)| cell)), usual)
        }
    };
    let value = |name: &str, cell: &str| match cell.to_lowercase().as_str() {
        "" | "-" => Err(Error::input(format!("this case has no value for {}", quoted(name)))),
        word @ ("true" | "false") => Ok(word.to_owned()),
        _ => Ok(Spelling { mark, ..Spelling::TYPED }.number::<Fraction>(cell)?.value.to_string()),
    };
    let mut cases = Vec::new();
    for row in rows {
        if row.is_wider_than(columns.end) {
            return Err(Error::input("this case has more values than the first row has names").at(row.line()));
        }
        let case = columns.clone().map(|column| value(header.cell(column), row.cell(column)));
        cases.push(case.collect::<Result<_>>().map_err(|error| error.at(row.line()))?);
    }
    Ok((columns.map(|column| header.cell(column).into()).collect(), cases))
}
