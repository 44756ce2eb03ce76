//! Tables, from text, a workbook or a program's columns: `cells`, then `sniff` for a schema, then `read`.
//!
//! What comes of that goes through the row checks or the tally, which every source shares.

mod cases;
mod cells;
pub mod labelled;
mod labels;
mod log;
mod parted;
mod read;
mod sniff;
mod spelling;
mod times;

use std::io::Write;

pub use self::cases::read_cases;
pub use self::cells::{Cells, Column, Interner, Medium, Rest, Table};
pub use self::read::groups::read_groups;
pub use self::read::keyed::{how_paid, on_jumps, read_weights};
pub use self::read::numbers::NumberColumns;
pub use self::read::timed_payoffs::read_payoffs;
use self::sniff::{Frame, Schema};
use self::spelling::field;
pub use self::spelling::{Mark, Spelling};
use super::numeral::Digits;
use super::options::{Layout, ReadOptions, Reading};
use crate::chain::{Chain, Time};
use crate::message::{Result, Setting};
use crate::number::Weight;

pub fn read<W: Weight>((mut cells, rest): (Cells, Rest<'_>), options: &ReadOptions) -> Result<Reading<W>> {
    if options.time.is_some() {
        return Ok(read_cases((cells, rest), None, options)?.remove(0).1);
    }
    read_cells(&mut cells, rest, options).map_err(|error| cells.offer_sheets(error, Setting::Sheet.to("NAME")))
}

fn read_cells<W: Weight>(cells: &mut Cells, mut rest: Rest<'_>, options: &ReadOptions) -> Result<Reading<W>> {
    let height = if let Rest::Typed(table) = rest { Some(table.height()) } else { None };
    let mut frame = Frame::find(&cells.grid, options)?;
    let mut layout = sniff::layout(&frame, height, options)?;
    // Only all the rows show the shape of a matrix, or the width of a panel without a header.
    if matches!(rest, Rest::Text { .. })
        && (layout == Layout::Matrix || layout == Layout::Panel && frame.header.is_none())
    {
        cells.complete(&mut rest)?;
        frame = Frame::find(&cells.grid, options)?;
        layout = sniff::layout(&frame, height, options)?;
    }
    let schema = Schema::of(&frame, layout, height, options)?;
    let mut notes = cells.notes.clone();
    schema.describe(&frame, &mut notes);
    read::schema(&frame, schema, rest, notes, options)
}

/// An edge list that reads back with the same names.
pub fn write<W: Weight>(chain: &Chain<W>, out: &mut impl Write) -> Result<()> {
    writeln!(out, "from,to,{}", if chain.time() == Time::Continuous { "rate" } else { "probability" })?;
    for from in 0..chain.state_count() {
        crate::parallel::pool::check()?;
        let name = chain.name(from);
        let name = field(&name);
        for (to, weight) in chain.written_row(from) {
            writeln!(out, "{name},{},{}", field(&chain.name(to)), Digits(&weight))?;
        }
    }
    Ok(())
}
