//! Turns a table's rows into typed batches, from text or from a program's columns.

mod rows;
mod text;
mod typed;

use self::rows::Sink;
pub use self::rows::{Batch, Fields, Roll};
use crate::format::notes::Notes;
use crate::format::table::cells::Rest;
use crate::format::table::sniff::Frame;
use crate::message::Result;
use crate::number::Weight;

/// Reads the frame's rows and then the rest of the table's, and gives their names.
pub fn read<W: Weight>(
    frame: &Frame<'_>,
    rest: Rest<'_>,
    fields: &Fields,
    notes: &mut Notes,
    sink: Sink<'_, W>,
) -> Result<Roll> {
    match rest {
        Rest::Typed(table) => typed::read(table, fields, sink),
        rest => text::read(frame, rest, fields, notes, sink),
    }
}
