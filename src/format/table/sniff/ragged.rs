//! Where rows may leave out their last cells, a bare `1,200` between commas does not make its row too wide.

use super::frame::Frame;
use crate::format::table::cells::{Medium, Row};
use crate::format::table::spelling::{is_number, may_be_thousands};
use crate::message::Result;

/// A table whose cells are parted by commas, and some of whose rows end early.
#[derive(Clone, Copy)]
pub struct Ragged {
    /// The cells of its shortest row.
    shortest: usize,
}

impl Ragged {
    /// A row of fewer than `least_width` cells is no data.
    pub fn of(frame: &Frame<'_>, least_width: usize) -> Option<Self> {
        let shortest = frame.sample.iter().map(Row::written).filter(|&width| width >= least_width).min()?;
        (shortest < frame.width && frame.grid.medium == Medium::Text(b',')).then_some(Self { shortest })
    }

    /// Refuses a row that may be longer than others only because a number in one of these columns has a comma.
    pub fn refuse_split_number(self, row: &Row<'_>, columns: impl Iterator<Item = usize>) -> Result<()> {
        let mut pairs = columns.map(|column| (row.cell(column), row.cell(column + 1)));
        match pairs.find(|(high, low)| may_be_thousands(high, low) && is_number(row.cell(self.shortest))) {
            Some((high, low)) => Err(row.error(format!(
                "{high},{low} may be one number or two cells; write it without the comma, or give every row all its cells"
            ))),
            None => Ok(()),
        }
    }
}
