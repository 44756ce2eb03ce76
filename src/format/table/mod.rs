//! Tables, from text or a workbook, in four steps:
//!
//! 1. cells: `delimited` and `workbook` fill a `grid`;
//! 2. layout: `frame` finds the table, and `edges` and `matrix` each try to make a `sketch` of it;
//! 3. numbers: `spelling` reads the cells that the sketch points to;
//! 4. the row checks, which every format shares.

mod costs;
mod delimited;
mod edges;
mod frame;
mod grid;
mod matching;
mod matrix;
mod sketch;
mod spelling;
mod totals;
mod workbook;

use std::borrow::Cow;
use std::io::{Read, Write};

pub use self::costs::read as read_costs;
use self::edges::Columns;
use self::frame::{Frame, is_text};
use self::grid::Grid;
use self::matrix::{Labels, Shape};
use self::sketch::Sketch;
use self::spelling::Spelling;
use super::draft::Draft;
use super::entries::Entries;
use super::numeral::Digits;
use super::options::{Layout, ReadOptions, Reading, Values};
use crate::chain::{Chain, Time};
use crate::error::{Error, Result};
use crate::number::Weight;
use crate::words::quoted;

pub fn read<W: Weight>(input: impl Read, is_workbook: bool, options: &ReadOptions) -> Result<Reading<W>> {
    if !is_workbook {
        return understand(&delimited::read(input)?, options);
    }
    let (grid, sheet) = workbook::read(input, options.sheet.as_deref())?;
    let Some(sheet) = sheet.as_deref().map(quoted) else { return understand(&grid, options) };
    let mut reading = understand(&grid, options).map_err(|error| match options.sheet {
        None => error.with_remark(&format!("This is the first sheet, {sheet}; --sheet NAME picks another")),
        Some(_) => error,
    })?;
    reading.notes.insert(0, format!("sheet {sheet}"));
    Ok(reading)
}

fn understand<W: Weight>(grid: &Grid, options: &ReadOptions) -> Result<Reading<W>> {
    let frame = Frame::find(grid)?;
    let edges = Columns::find(&frame, options.values);
    let as_edges = |columns| finish(grid, edges::sketch(&frame, columns)?, options);
    let is_plainly_edges = |columns: &Columns| {
        let is_exact =
            frame.header.is_some_and(|header| (header.cell(columns.from), header.cell(columns.to)) == ("from", "to"));
        is_exact
            || columns.have_text(&frame)
                && (columns.are_named || frame.body.iter().all(|row| !row.cell(columns.from).is_empty()))
    };
    match (options.layout, &edges) {
        (Some(Layout::Edges), _) => return as_edges(edges?),
        (None, Err(_)) if edges::is_announced(&frame) => return as_edges(edges?),
        (None, Ok(columns)) if is_plainly_edges(columns) && !has_numbered_header(&frame) => return as_edges(*columns),
        _ => {}
    }
    let shape = Shape::find(&frame);
    let as_matrix = |shape: &Shape<'_, '_>| {
        let cells = frame.body.iter().flat_map(|row| row.filled().skip(1)).map(|(_, cell)| cell);
        finish(grid, shape.sketch(&Spelling::of(grid, cells, false))?, options)
    };
    let has_matrix_labels = shape.as_ref().is_ok_and(|shape| match shape.labels {
        Labels::Both { header, matched } => matched || header.cell(0).is_empty() && frame.width == 3,
        _ => false,
    });
    let edges = edges.ok().filter(|columns| {
        options.layout.is_none()
            && !has_matrix_labels
            && (columns.have_names(&frame) || columns.are_named && shape.is_err())
    });
    match (shape, edges) {
        (shape, None) => as_matrix(&shape?),
        (Err(_), Some(columns)) => as_edges(columns),
        (Ok(shape), Some(columns)) => match (as_matrix(&shape), as_edges(columns)) {
            (_, edges @ Ok(_)) if columns.are_named => edges,
            (Ok(_), Ok(_)) => Err(Error::input(
                "the table reads both as a matrix and as an edge list; say which with --layout matrix or --layout edges",
            )),
            (Ok(reading), Err(_)) | (Err(_), Ok(reading)) => Ok(reading),
            (Err(of_matrix), Err(of_edges)) => Err(if columns.are_named { of_edges } else { of_matrix }),
        },
    }
}

/// Whether the only text after the first column is in the first row, as in a matrix of states `0`, `1` and `dead`.
fn has_numbered_header(frame: &Frame<'_>) -> bool {
    let has_text = |row: &grid::Row<'_>| (1..frame.width).any(|column| is_text(row.cell(column)));
    frame.header.is_none() && frame.body.len() > 1 && !frame.body[1..].iter().any(has_text)
}

fn finish<W: Weight>(grid: &Grid, sketch: Sketch<'_>, options: &ReadOptions) -> Result<Reading<W>> {
    let declared = sketch.says_rates.then_some(Values::Rates);
    let is_unchecked = matches!(options.values.or(declared), Some(Values::Counts | Values::Rates));
    let spelling = Spelling::of(grid, sketch.numbers().map(|(.., cell)| cell), is_unchecked);
    let mut entries = Entries::new(options.by_column);
    for (line, from, to, cell) in sketch.numbers() {
        entries.push(from, to, spelling.number(cell).map_err(|error| error.at(line))?, line)?;
    }
    let Sketch { states, names, notes, mut warnings, doubts, .. } = sketch;
    warnings.extend(doubts.into_iter().filter(|_| is_unchecked));
    let mut reading = Draft { declared, notes, warnings, ..Draft::new(entries, states, names) }.finish(options)?;
    if declared.is_some() && options.values.is_none() && could_be_chances(&reading.chain) {
        let doubt = "the heading says rates, but every row adds up as probabilities do; say which with --values";
        reading.warnings.push(doubt.into());
    }
    Ok(reading)
}

/// A "conversion rate" is a probability. True rates seldom sum to 1 in every row.
fn could_be_chances<W: Weight>(chain: &Chain<W>) -> bool {
    let rows = || (0..chain.state_count()).filter(|&state| chain.weights.row(state).any(|(to, _)| to != state));
    let sum = |state: usize| chain.weights.values_of(state).iter().map(W::nearest_f64).sum::<f64>();
    rows().any(|state| chain.weights.span(state).len() > 1)
        && [1.0, 100.0].iter().any(|total| rows().all(|state| (sum(state) / total - 1.0).abs() < 1e-8))
}

/// An edge list that reads back with the same names.
pub fn write<W: Weight>(chain: &Chain<W>, out: &mut impl Write) -> Result<()> {
    // Anything that a reader might take for a separator or a comment is quoted.
    let field = |state: usize| match chain.name(state) {
        name if name.contains([',', ';', '|', '"', '#', '\t', '\r', '\n']) => {
            Cow::from(format!("\"{}\"", name.replace('"', "\"\"")))
        }
        name => name,
    };
    writeln!(out, "from,to,{}", if chain.time() == Time::Continuous { "rate" } else { "probability" })?;
    for from in 0..chain.state_count() {
        let name = field(from);
        chain
            .written_row(from)
            .try_for_each(|(to, weight)| writeln!(out, "{name},{},{}", field(to), Digits(&weight)))?;
    }
    Ok(())
}
