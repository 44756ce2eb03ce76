//! Reads a table as its schema says.

mod batch;
pub mod edges;
pub mod groups;
pub mod histories;
pub mod keyed;
pub mod matrix;
pub mod numbers;
pub mod paths;
pub mod schedule;
pub mod timed_payoffs;
pub mod timing;

use super::cells::Rest;
use super::sniff::{Frame, Schema};
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading};
use crate::message::Result;
use crate::number::Weight;

pub fn schema<W: Weight>(
    frame: &Frame<'_>,
    schema: Schema<'_>,
    rest: Rest<'_>,
    notes: Notes,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    match schema {
        Schema::Matrix(matrix) => matrix::read(frame, matrix, rest, notes, options),
        Schema::Edges(edges) => edges::read(frame, edges, rest, None, notes, options),
        Schema::Events(log) => histories::read_events(frame, log, rest, notes, options),
        Schema::Panel(panel) => histories::read_panel(frame, panel, rest, notes, options),
        Schema::Paths(paths) => paths::read(frame, paths, rest, notes, options),
    }
}
