//! Where a matrix has its labels, and which side is the "from" states.

use itertools::Itertools;

use super::frame::Frame;
use super::header::{holds_headings, is_footnote, is_lone};
use crate::format::options::{ReadOptions, Values};
use crate::format::table::cells::{Medium, Row};
use crate::format::table::labels::rows_of_columns;
use crate::format::table::spelling::{Mark, Spelling, is_name, is_text};
use crate::format::vocabulary::{Role, is_missing, is_total, words_of};
use crate::message::{Error, Result, Setting};

#[derive(Clone, Copy, PartialEq)]
enum Labels {
    Both,
    Top,
    Left,
    Nowhere,
}

#[derive(Clone)]
pub struct Matrix<'a> {
    labels: Labels,
    /// The rows that the frame holds, without comments and notes. With labels on the left, those are in column 0.
    pub rows: Vec<Row<'a>>,
    /// Each column of numbers, with any label.
    pub columns: Vec<(usize, &'a str)>,
    /// The line of the labels on top.
    pub header_line: usize,
    /// The columns of remarks.
    pub remarks: Vec<&'a str>,
    pub spelling: Spelling,
    /// Whether its labels show that it is no edge list.
    pub is_evident: bool,
    pub hints_at_percent: bool,
    is_in_memory: bool,
    /// What stands where the two sides of labels meet, and in the line above.
    corner: (&'a str, Vec<Row<'a>>),
}

fn labels_match(header: &Row<'_>, rows: &[Row<'_>]) -> bool {
    let labels = rows.iter().take(2000).map(|row| row.cell(0)).unique().collect_vec();
    rows_of_columns(&labels, &(1..header.width()).map(|at| header.cell(at)).collect_vec()).iter().any(Option::is_some)
}

/// pandas heads the column of missing values `NaN`, which makes its header look like a row of numbers.
fn refuse_missing_label(first: &Row<'_>) -> Result<()> {
    let labels = (1..first.width()).map(|at| first.cell(at));
    let mut others = labels.clone().filter(|label| !label.eq_ignore_ascii_case("nan"));
    if (1..labels.len()).contains(&others.clone().count()) && others.all(|label| is_text(label) && !is_missing(label)) {
        return Err(first.error("a column is labelled NaN; give that state a name, or remove its column and row"));
    }
    Ok(())
}

impl<'a> Matrix<'a> {
    pub fn of(frame: &Frame<'a>, height: Option<usize>, options: &ReadOptions) -> Result<Self> {
        let is_row = |row: &&Row<'_>| !frame.is_comment(row) && !is_footnote(row, frame.width);
        let mut rows = frame.body.iter().filter(is_row).copied().collect_vec();
        let numbered = |rows: &[Row<'a>]| rows.iter().copied().filter(|row| !is_lone(row)).collect_vec();
        let mut width = numbered(&rows).iter().map(Row::width).max().unwrap_or(0).max(frame.width);
        let mut header = frame.header;
        if let (None, [first, rest @ ..]) = (header, &rows[..])
            && let Some(first) = numbered_header(*first, &numbered(rest), width, options)
        {
            header = Some(first);
            rows.remove(0);
        }
        if let (None, Some(first)) = (header, rows.first()) {
            refuse_missing_label(first)?;
        }
        let filled = numbered(&rows);
        let count = height.unwrap_or(filled.len());
        let has_text_labels =
            2 * filled.iter().take(1000).filter(|row| is_text(row.cell(0))).count() >= filled.len().min(1000);
        let is_matched = header.is_some_and(|header| labels_match(&header, &rows));
        let written = filled.iter().map(|row| row.written() + frame.margin as usize).all_equal_value();
        let labels = match header {
            _ if filled.is_empty() => {
                return Err(Error::input(
                    "there are no numbers in it; expected a matrix, or rows of from, to and a number",
                ));
            }
            Some(header) if has_text_labels || header.cell(0).is_empty() || is_matched && count != width => {
                Labels::Both
            }
            Some(header)
                if count == width || count + 1 >= width && count <= width && is_total(header.cell(width - 1)) =>
            {
                Labels::Top
            }
            None if has_text_labels && count + 1 == width => Labels::Left,
            None if !has_text_labels && count == width => Labels::Nowhere,
            None if !has_text_labels && written.is_ok_and(|written| written == count) => {
                // Its first or last columns are empty.
                rows.iter_mut().for_each(|row| *row = row.moved_left(-frame.margin));
                width = count;
                Labels::Nowhere
            }
            _ => {
                return Err(Error::input(format!(
                    "the table has {count} rows of {width} columns: it is no edge list of from, to and a number, and a \
                     matrix that is not square needs labels on both sides"
                ))
                .offer("it is an edge list with further columns", Setting::Columns.to("FROM,TO,NUMBER")));
            }
        };
        let label = |column: usize| {
            if frame.header.is_some() { frame.heading(column) } else { header.map_or("", |row| row.cell(column)) }
        };
        let first = usize::from(matches!(labels, Labels::Both | Labels::Left));
        let is_used = |&(at, label): &(usize, &str)| {
            labels != Labels::Both || !label.is_empty() || rows.iter().any(|row| !row.cell(at).is_empty())
        };
        let mut columns = (first..width).map(|at| (at, label(at))).filter(is_used).collect_vec();
        // A lone label that no column has is a note.
        let column_labels = columns.iter().map(|column| column.1).collect_vec();
        let with_column = rows_of_columns(&rows.iter().map(|row| row.cell(0)).collect_vec(), &column_labels);
        let is_state =
            |&(at, row): &(usize, &Row<'_>)| !is_lone(row) || labels == Labels::Both && with_column.contains(&Some(at));
        let rows = rows.iter().enumerate().filter(is_state).map(|(_, row)| *row).collect_vec();
        let is_checked = matches!(options.values, None | Some(Values::Probabilities | Values::Percent));
        let holds_remarks = |&mut (at, label): &mut (usize, &str)| {
            let mut cells = rows.iter().map(|row| row.cell(at)).filter(|cell| !cell.is_empty());
            // A cell with a digit in it may be a mistyped number.
            let is_remark = |cell: &str| is_text(cell) && !is_missing(cell) && !cell.contains(char::is_numeric);
            let is_all_text = || cells.clone().all(is_remark) && is_checked && !options.fills_rows();
            // Rows that are only numbered may have their true labels in such a column.
            let holds_labels =
                || !has_text_labels && !is_matched && header.is_some_and(|header| holds_headings(&header, &rows, at));
            labels == Labels::Both
                && (Role::Remark.is_named_by(label) && cells.clone().any(is_text)
                    || is_all_text() && cells.nth(1).is_some())
                && rows.iter().all(|row| row.cell(0) != label)
                && !holds_labels()
        };
        let remarks = columns.extract_if(.., holds_remarks).map(|column| column.1).collect();
        let places = columns.iter().map(|column| column.0).collect_vec();
        let otherwise =
            if is_checked { Mark::Either } else { frame.unchecked_mark(options.values == Some(Values::Counts)) };
        let corner = if labels == Labels::Both { label(0) } else { "" };
        let is_marked = corner.is_empty()
            || corner.contains(['/', '\\'])
            || [Role::From, Role::To, Role::State].iter().any(|role| role.is_named_by(corner));
        let texts = || frame.titles.iter().flat_map(|row| row.filled().map(|(_, cell)| cell)).chain([corner]);
        let has_signs = rows.iter().take(10).any(|row| places.iter().any(|&at| row.cell(at).ends_with('%')));
        Ok(Self {
            is_evident: labels == Labels::Both
                && (is_matched && (frame.header.is_some() || is_marked || width > 3)
                    || corner.is_empty() && width == 3)
                && !places
                    .iter()
                    .take(2)
                    .any(|&at| rows.iter().take(100).all(|row| is_text(row.cell(at))) && rows.len() > 1 && !is_matched),
            hints_at_percent: !has_signs && texts().any(|text| Role::Percent.is_hinted_by(text)),
            spelling: Spelling {
                mark: frame.mark(&places, options, otherwise),
                in_percent: options.values == Some(Values::Percent),
                ..Spelling::TYPED
            },
            is_in_memory: frame.grid.medium == Medium::Memory,
            header_line: header.map_or(1, |header| header.line()),
            // pandas prints the columns' name in the corner, and the rows' name alone on the next line.
            corner: (
                corner,
                frame.titles.last().into_iter().chain(frame.body.first().filter(|row| is_lone(row))).copied().collect(),
            ),
            labels,
            rows,
            columns,
            remarks,
        })
    }

    /// Whether it has no label on the left.
    pub fn is_square(&self) -> bool {
        matches!(self.labels, Labels::Top | Labels::Nowhere)
    }

    /// Whether the rows have labels, and whether the columns do.
    pub fn has_labels(&self) -> [bool; 2] {
        [Labels::Left, Labels::Top].map(|side| self.labels == side || self.labels == Labels::Both)
    }

    /// Whether it may be a frame with the states 1 to n as its columns, saved with its row numbers.
    pub fn has_numbered_rows(&self) -> bool {
        let counts_from =
            |labels: Vec<&str>, first: usize| labels.iter().zip(first..).all(|(label, at)| label.parse() == Ok(at));
        self.labels == Labels::Both
            && self.corner.0.is_empty()
            && self.rows.len() == self.columns.len()
            && counts_from(self.rows.iter().map(|row| row.cell(0)).collect(), 0)
            && counts_from(self.columns.iter().map(|column| column.1).collect(), 1)
    }

    /// Whether the columns are the "from" states.
    pub fn goes_by_column(&self, options: &ReadOptions) -> Result<bool> {
        if options.by_column || options.by_row {
            return Ok(options.by_column);
        }
        let (corner, beside) = &self.corner;
        let says = |text: &str, role: Role| words_of(text).iter().position(|word| role.is_named_by(word));
        let is_alone = |row: &&Row<'_>| row.filled().count() == 1;
        let says_from = |row: &Row<'_>| row.filled().any(|(_, cell)| Role::From.is_named_by(cell));
        let (below, above): (Vec<&Row<'_>>, Vec<_>) =
            beside.iter().filter(is_alone).partition(|row| row.line() > self.header_line);
        let are_rows_to = match (says(corner, Role::To), says(corner, Role::From)) {
            (Some(to), Some(from)) if to < from && !corner.contains(['→', '↓', '>']) => return Ok(true),
            (Some(_), None) => !below.into_iter().any(says_from),
            (None, Some(_)) => below.iter().any(|row| Role::To.is_named_by(row.cell(0))),
            (Some(to), Some(from)) => to < from,
            (None, None) => {
                above.into_iter().any(|row| says_from(row) && row.cell(0).is_empty() && row.line() < self.header_line)
            }
        };
        // `state\previous` names the rows, and then the columns.
        let seems_turned = corner.split_once(['/', '\\']).is_some_and(|(rows, columns)| {
            let leans = |side: &str, own: Role, other: Role| own.is_hinted_by(side) && !other.is_hinted_by(side);
            leans(columns, Role::From, Role::To) && !Role::From.is_hinted_by(rows)
                || leans(rows, Role::To, Role::From) && !Role::To.is_hinted_by(columns)
        });
        let is_plain = corner.split_once(['/', '\\']).is_some_and(|(_, columns)| Role::To.is_named_by(columns));
        if !seems_turned && (!are_rows_to || is_plain) {
            return Ok(false);
        }
        let fault = Error::input("the matrix's corner suggests that its rows are the \"to\" states");
        Err(if self.is_in_memory { fault } else { fault.at(self.header_line) }
            .offer("they are", Setting::ByColumn)
            .offer("they are the \"from\" states", Setting::ByRow))
    }

    pub fn description(&self) -> &'static str {
        match self.labels {
            Labels::Both => "a matrix",
            Labels::Top => "a matrix with labels on top",
            Labels::Left => "a matrix with labels on the left",
            Labels::Nowhere => "a matrix without labels",
        }
    }
}

/// The first row, lined up with the others, if it labels them though it has numbers: states are often numbered.
fn numbered_header<'a>(first: Row<'a>, rest: &[Row<'a>], width: usize, options: &ReadOptions) -> Option<Row<'a>> {
    let is_short =
        first.written() + 1 == width && !first.cell(0).is_empty() && rest.iter().all(|row| row.written() == width);
    let row = first.moved_left(-i16::from(is_short));
    let labels = || (1..width).map(|column| row.cell(column));
    if rest.is_empty() || row.width() != width || !labels().all_unique() || !labels().all(is_name) {
        return None;
    }
    // In an edge list, a column of names goes on below.
    if (1..width.min(3))
        .any(|at| 2 * rest.iter().take(100).filter(|row| is_text(row.cell(at))).count() >= rest.len().min(100))
    {
        return None;
    }
    if row.cell(0).is_empty() || is_text(row.cell(0)) && width > 2 {
        let has_text = || labels().any(is_text) && (width > 3 || labels().all(is_text));
        return Some(row).filter(|row| {
            labels_match(row, rest)
                || has_text()
                || row.cell(0).is_empty() && rest.len() + 1 == width && is_text(rest[0].cell(0))
        });
    }
    // Among counts no sum would show up a row that was taken for labels, so they must count up.
    let counts_up =
        (0..width).filter_map(|at| row.cell(at).parse::<u64>().ok()).tuple_windows().all(|(a, b)| a + 1 == b);
    let is_checked = matches!(options.values, None | Some(Values::Probabilities | Values::Percent));
    (rest.len() == width && is_name(row.cell(0)) && (counts_up || is_checked) && !is_text(rest[0].cell(0)))
        .then_some(row)
}
