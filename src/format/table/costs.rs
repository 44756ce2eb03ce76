//! A table of states and their costs.

use std::io::Read;

use itertools::Itertools;

use super::frame::{Frame, is_lone, is_text};
use super::grid::Row;
use super::spelling::{Spelling, is_number};
use super::totals::is_total;
use super::{delimited, workbook};
use crate::chain::Chain;
use crate::error::{Error, Result};
use crate::number::Weight;

/// (line, state, cost).
pub fn read<W: Weight>(input: impl Read, is_workbook: bool, chain: &Chain<W>) -> Result<Vec<(usize, usize, W)>> {
    let grid = if is_workbook { workbook::read(input, None)?.0 } else { delimited::read(input)? };
    let frame = Frame::find(&grid)?;
    let (name, cost) =
        columns(&frame).ok_or_else(|| {
            Error::input("expected two columns, a state and its cost, or a header that names them state and cost")
                .at(frame.body.iter().find(|row| row.width() == frame.width).map_or(1, Row::line))
        })?;
    let state = |row: &Row<'_>| chain.names.find(row.cell(name), chain.state_count());
    // A header that names a state is a first row with a bad number.
    let rows = frame.header.iter().filter(|header| state(header).is_some()).chain(&frame.body);
    let rows = rows.filter(|row| !is_lone(row) && (state(row).is_some() || !is_total(row.cell(name))));
    let spelling = Spelling::of(&grid, frame.body.iter().map(|row| row.cell(cost)), true);
    let read = |row: &Row<'_>| {
        let state = state(row).ok_or_else(|| chain.unknown(row.cell(name)))?;
        Ok((row.line(), state, spelling.number(row.cell(cost))?.value))
    };
    rows.map(|row| read(row).map_err(|error: Error| error.at(row.line()))).try_collect()
}

/// The columns of the states and of the costs: by the header where it tells, and otherwise by what they hold.
fn columns(frame: &Frame<'_>) -> Option<(usize, usize)> {
    let heading = |column: usize| frame.header.map_or("", |header| header.cell(column));
    // An unquoted decimal comma makes a row too wide.
    frame.header.is_none_or(|header| header.width() == frame.width).then_some(())?;
    let has_index = frame.header.is_some() && heading(0).is_empty() && frame.width > 2;
    let used = (usize::from(has_index)..frame.width).filter(|&column| frame.has_cells_in(column)).collect_vec();
    let headed = |word: &str| used.iter().copied().find(|&column| heading(column).eq_ignore_ascii_case(word));
    let has_numbers = |column: &usize| frame.body.iter().any(|row| is_number(row.cell(*column)));
    let is_all_text = |column: &usize| frame.body.iter().all(|row| is_lone(row) || is_text(row.cell(*column)));
    let mut others = used.iter().copied().filter(|&column| Some(column) != headed("cost"));
    let name = headed("state").or_else(|| others.clone().find(is_all_text)).or_else(|| others.next())?;
    let numbers = used.iter().copied().filter(|&column| column != name).filter(has_numbers);
    Some((name, headed("cost").or_else(|| numbers.exactly_one().ok())?))
}
