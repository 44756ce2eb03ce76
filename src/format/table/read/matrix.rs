//! Reads a matrix from a table's cells.

use itertools::Itertools;

use crate::format::draft::Origin;
use crate::format::draft::entries::NO_LINE;
use crate::format::notes::Notes;
use crate::format::numeral::Numeral;
use crate::format::options::{ReadOptions, Reading, Values};
use crate::format::table::cells::{Rest, Row};
use crate::format::table::labelled::{Label, Labelled};
use crate::format::table::sniff::{Frame, Matrix, is_lone};
use crate::format::table::spelling::is_text;
use crate::format::vocabulary::is_missing;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, WarningKind, message};
use crate::number::Weight;

pub fn read<W: Weight>(
    frame: &Frame<'_>,
    matrix: Matrix<'_>,
    rest: Rest<'_>,
    mut notes: Notes,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    let options = &ReadOptions { by_column: matrix.goes_by_column(options)?, ..options.clone() };
    let Matrix { rows, columns, spelling, .. } = &matrix;
    let table = if let Rest::Typed(table) = rest { Some(table) } else { None };
    let is_checked = !matches!(options.values, Some(Values::Counts | Values::Rates)) && !options.fills_rows();
    // Between spaces, a cell that is left out moves the others.
    let may_be_short = |row: &Row<'_>| is_lone(row) || is_checked && !frame.grid.is_spaced();
    let width = columns.last().map_or(0, |column| column.0 + 1);
    if let Some(row) = rows.iter().find(|row| row.is_cut_short(width) && !may_be_short(row)) {
        return Err(row.expected(&format!("{width} cells, with a 0 for each that is empty")));
    }
    let row_labels: Vec<(usize, String)> = match table {
        Some(table) => (0..table.height()).map(|row| (NO_LINE, table.columns()[0].text(row).trim().into())).collect(),
        None => rows.iter().map(|row| (row.line(), row.cell(0).into())).collect(),
    };
    let number = |row: usize, column: usize| -> Result<Numeral<W>> {
        let (at, label) = columns[column];
        match table {
            Some(table) => table.columns()[at].number(row, *spelling).map_err(|error| table.locate(error, row, at)),
            None => spelling.number(rows[row].cell(at)).map_err(|error| {
                let is_on_diagonal = if matrix.has_labels()[0] && matrix.has_labels()[1] {
                    label == rows[row].cell(0)
                } else {
                    row == column
                };
                rows[row].locate(explained(error, rows[row].cell(at), is_on_diagonal, options))
            }),
        }
    };
    let header_line = if table.is_some() { NO_LINE } else { matrix.header_line };
    let labelled = Labelled {
        rows: row_labels.iter().map(|(line, text)| Label { line: *line, text }).collect(),
        columns: columns.iter().map(|&(_, text)| Label { line: header_line, text }).collect(),
        has_labels: matrix.has_labels(),
        cells: &|row, cells| {
            (0..columns.len()).try_for_each(|column| number(row, column).map(|numeral| cells.push((column, numeral))))
        },
    };
    for label in &matrix.remarks {
        notes.warn(WarningKind::Unused, format!("the column {} holds only text, and is ignored", quoted(label)));
    }
    let is_unused =
        |row: &&Row<'_>| row.line() != matrix.header_line && rows.binary_search_by_key(&row.line(), Row::line).is_err();
    let (comments, unused): (Vec<&Row<'_>>, Vec<_>) =
        frame.body.iter().filter(is_unused).partition(|row| frame.is_comment(row));
    let commented =
        comments.iter().filter_map(|row| Some((row.line(), frame.commented_name(row)?.into()))).collect_vec();
    frame
        .check_comments(&commented, &|name| !matrix.has_labels()[0] || columns.iter().any(|column| column.1 == name))?;
    notes.skip_lines(
        frame
            .skipped_lines()
            .chain(unused.iter().map(|row| row.line()))
            .chain(commented.iter().map(|comment| comment.0)),
    );
    let mut draft = labelled.draft(notes, options)?;
    if matrix.has_numbered_rows() && draft.origin != Origin::Square && !options.is_end(columns[columns.len() - 1].1) {
        let fault =
            "the first column may be labels or only the row numbers, which count from 0; if it is those, remove it";
        return Err(Error::input(fault).offer("it is labels", Setting::Ends.to(columns[columns.len() - 1].1)));
    }
    draft.claim.hints_at_percent = matrix.hints_at_percent;
    draft.finish(options)
}

/// Health economists write `C`, for the complement, on a diagonal; others `*` or `#`.
fn explained(error: Error, cell: &str, is_on_diagonal: bool, options: &ReadOptions) -> Error {
    let has_probabilities = !matches!(options.values, Some(Values::Counts | Values::Rates)) && options.exit.is_none();
    if is_on_diagonal && has_probabilities && is_text(cell) && !is_missing(cell) && !cell.contains(char::is_numeric) {
        return error
            .with_remark(message!["If it stands for what its row lacks, empty the cell and use ", Setting::Stay]);
    }
    error
}
