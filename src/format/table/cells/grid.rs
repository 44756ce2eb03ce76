//! A table's cells as trimmed text, with nothing yet known of what they mean.

use std::ops::RangeInclusive;

use crate::message::{Error, Result};

/// Cells are found by 32-bit offsets.
pub const MOST_BYTES: u64 = 4_000 << 20;

/// Where a grid's cells came from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Medium {
    /// Text, with this separator.
    Text(u8),
    /// It never writes the empty cells at a row's end, and has numbers as numbers.
    #[default]
    Workbook,
    /// A program's columns, with a header if the first line is 1.
    Memory,
}

#[derive(Clone, Copy)]
pub struct Span {
    pub line: u32,
    /// Where the row's bounds begin.
    pub first: u32,
    pub cells: u32,
    /// Whether the line starts with a quote, so that it is no comment.
    pub is_quoted: bool,
}

/// Cells of a worksheet that show as one.
pub struct Merged {
    pub address: String,
    pub lines: RangeInclusive<usize>,
    pub columns: RangeInclusive<usize>,
}

/// The rows that have something in them.
#[derive(Default)]
pub struct Grid {
    pub text: String,
    /// For each row, where each cell starts in `text`, and where one more would. A byte stands between two cells.
    pub bounds: Vec<u32>,
    pub spans: Vec<Span>,
    pub medium: Medium,
    pub merged: Vec<Merged>,
}

pub fn too_large() -> Error {
    Error::limit("the table is past the limit of 4 GB; edge lists, histories, Matrix Market and DRN files stream")
}

impl Grid {
    pub fn push_row(&mut self, line: usize, cells: &[impl AsRef<str>]) -> Result<()> {
        if self.medium != Medium::Memory && cells.iter().all(|cell| cell.as_ref().trim().is_empty()) {
            return Ok(());
        }
        let first = self.bounds.len() as u32;
        self.spans.push(Span { line: line as u32, first, cells: cells.len() as u32, is_quoted: false });
        for cell in cells {
            self.bounds.push(self.text.len() as u32);
            self.text.extend([cell.as_ref(), "\n"]);
        }
        self.bounds.push(self.text.len() as u32);
        if self.text.len().max(self.bounds.len()) as u64 > MOST_BYTES { Err(too_large()) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn row(&self, span: &Span) -> Row<'_> {
        let bounds = &self.bounds[span.first as usize..][..span.cells as usize + 1];
        Row { grid: self, bounds, line: span.line, skipped: 0, is_quoted: span.is_quoted }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.spans.iter().map(|span| self.row(span))
    }

    /// Whether any number of spaces part the cells, so that an empty one cannot be written.
    pub fn is_spaced(&self) -> bool {
        self.medium == Medium::Text(b' ')
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    grid: &'a Grid,
    bounds: &'a [u32],
    line: u32,
    /// How far the cells are moved left; -1 puts an empty one in front.
    skipped: i16,
    is_quoted: bool,
}

impl<'a> Row<'a> {
    pub fn line(&self) -> usize {
        self.line as usize
    }

    pub fn moved_left(self, columns: i16) -> Self {
        Self { skipped: self.skipped.saturating_add(columns), ..self }
    }

    /// The cells that the file gives, empty ones included.
    #[inline(always)]
    pub fn written(&self) -> usize {
        (self.bounds.len() - 1).saturating_add_signed(-isize::from(self.skipped))
    }

    /// Whether a line of text has fewer cells than `width`.
    #[inline(always)]
    pub fn is_cut_short(&self, width: usize) -> bool {
        self.written() < width && self.grid.medium != Medium::Workbook
    }

    #[inline(always)]
    pub fn is_wider_than(&self, width: usize) -> bool {
        self.written() > width && self.width() > width
    }

    /// Any cell beyond the row's end is empty.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> &'a str {
        let Some(&[start, next, ..]) = self.bounds.get(column.wrapping_add_signed(self.skipped.into())..) else {
            return "";
        };
        let cell = &self.grid.text[start as usize..next as usize - 1];
        let is_solid = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        if is_solid(cell.as_bytes().first()) && is_solid(cell.as_bytes().last()) { cell } else { trimmed(cell) }
    }

    #[inline(always)]
    pub fn is_empty_at(&self, column: usize) -> bool {
        let start = self.bounds.get(column.wrapping_add_signed(self.skipped.into())..).and_then(<[u32]>::first_chunk);
        let is_solid = |&[start, next]: &[u32; 2]| {
            next > start + 1 && self.grid.text.as_bytes()[start as usize].is_ascii_graphic()
        };
        !start.is_some_and(is_solid) && self.cell(column).is_empty()
    }

    /// Whether a program's column has no value here. In a file, an empty cell is 0.
    pub fn is_missing_at(&self, column: usize) -> bool {
        self.grid.medium == Medium::Memory && self.is_empty_at(column)
    }

    /// The cells that are not empty, with their columns.
    pub fn filled(self) -> impl DoubleEndedIterator<Item = (usize, &'a str)> + Clone {
        (0..self.written()).map(move |column| (column, self.cell(column))).filter(|(_, cell)| !cell.is_empty())
    }

    /// The columns up to the last cell that is not empty.
    pub fn width(&self) -> usize {
        self.filled().next_back().map_or(0, |(column, _)| column + 1)
    }

    /// Whether a line of text starts as a comment does: `# a`, but not `#1,b,c` or `"# a"`.
    #[inline(always)]
    pub fn starts_as_comment(&self) -> bool {
        self.grid.text.as_bytes().get(self.bounds[0] as usize) == Some(&b'#') && self.has_comment_mark()
    }

    fn has_comment_mark(&self) -> bool {
        let row = Self { skipped: 0, ..*self };
        let after = &row.cell(0)[1..];
        let is_marked = after.starts_with([' ', '#', '-', '='])
            || row.written() == 1
            || self.grid.is_spaced() && !after.starts_with(|c: char| c.is_ascii_digit());
        is_marked && !self.is_quoted && matches!(self.grid.medium, Medium::Text(_))
    }

    pub fn error(&self, message: impl Into<crate::message::Message>) -> Error {
        self.locate(Error::input(message))
    }

    /// Puts an error on this row's line, if it is on one.
    pub fn locate(&self, error: Error) -> Error {
        if self.grid.medium == Medium::Memory { error } else { error.at(self.line()) }
    }

    /// An error that says what the row should hold, and what it does.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let found = crate::message::words::some_of((0..self.width()).map(|column| self.cell(column)), self.width());
        self.error(format!("expected {what}, but found {found}"))
    }
}

/// Pasted text brings spaces of no width with it, and joined files their byte-order marks.
#[inline(never)]
fn trimmed(cell: &str) -> &str {
    cell.trim_ascii().trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}'))
}
