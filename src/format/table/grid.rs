//! A table's cells as trimmed text, with nothing yet known of what they mean.

use crate::error::{Error, Result};

/// Cells are found by 32-bit offsets.
pub const MOST_BYTES: u64 = 4_000 << 20;

/// Stands for a formula whose result the workbook does not hold.
pub const UNSAVED: &str = "#FORMULA!";

/// The rows that have something in them.
#[derive(Default)]
pub struct Grid {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    /// Each row's line in the file, and where its cells end in `ends`.
    rows: Vec<(u32, u32)>,
    /// Whether semicolons separate the cells, as they do where the decimal mark is a comma.
    pub has_semicolons: bool,
    /// Whether the numbers were stored as numbers, so that their spelling is not in doubt.
    pub is_workbook: bool,
}

impl Grid {
    pub fn push_row<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) -> Result<()> {
        let (text_before, cells_before) = (self.text.len(), self.ends.len());
        for cell in cells.map(str::trim) {
            let has_room =
                self.text.try_reserve(cell.len()).and(self.ends.try_reserve(1)).and(self.rows.try_reserve(1)).is_ok();
            if !has_room || (self.text.len() + cell.len()).max(self.ends.len()) as u64 > MOST_BYTES {
                return Err(Error::limit(
                    "the table is past the limit of 4 GB, or of memory; Matrix Market and DRN files stream",
                ));
            }
            self.text.push_str(cell);
            self.ends.push(self.text.len() as u32);
        }
        if self.text.len() == text_before {
            self.ends.truncate(cells_before);
        } else {
            self.rows.push((line as u32, self.ends.len() as u32));
        }
        Ok(())
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.rows.len()).map(|index| Row { grid: self, index: index as u32, skipped: 0 })
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    grid: &'a Grid,
    index: u32,
    /// How far the cells are moved left; -1 puts an empty one in front.
    skipped: i32,
}

impl<'a> Row<'a> {
    pub fn line(&self) -> usize {
        self.grid.rows[self.index as usize].0 as usize
    }

    fn span(&self) -> std::ops::Range<usize> {
        let first = self.index.checked_sub(1).map_or(0, |above| self.grid.rows[above as usize].1);
        first as usize..self.grid.rows[self.index as usize].1 as usize
    }

    pub fn moved_left(self, columns: i32) -> Self {
        Self { skipped: self.skipped + columns, ..self }
    }

    /// The cells that the file gives, empty ones included.
    pub fn written(&self) -> usize {
        self.span().len().saturating_add_signed(-self.skipped as isize)
    }

    /// Whether a line of text has fewer cells than `width`. A workbook never writes the empty ones.
    pub fn is_cut_short(&self, width: usize) -> bool {
        self.written() < width && !self.grid.is_workbook
    }

    /// Any cell beyond the row's end is empty.
    pub fn cell(&self, column: usize) -> &'a str {
        let span = self.span();
        match column
            .checked_add_signed(self.skipped as isize)
            .map(|column| span.start + column)
            .filter(|at| *at < span.end)
        {
            Some(at) => {
                &self.grid.text
                    [at.checked_sub(1).map_or(0, |before| self.grid.ends[before] as usize)..self.grid.ends[at] as usize]
            }
            None => "",
        }
    }

    /// The cells that are not empty, with their columns.
    pub fn filled(self) -> impl DoubleEndedIterator<Item = (usize, &'a str)> + Clone {
        (0..self.written()).map(move |column| (column, self.cell(column))).filter(|(_, cell)| !cell.is_empty())
    }

    /// The columns up to the last cell that is not empty.
    pub fn width(&self) -> usize {
        self.filled().next_back().map_or(0, |(column, _)| column + 1)
    }
}
