//! Reads a table of state and group.

use crate::chain::Chain;
use crate::format::options::ReadOptions;
use crate::format::table::cells::{Grid, Row};
use crate::format::table::sniff::Frame;
use crate::format::table::spelling::without_point_zero;
use crate::format::vocabulary::Role;
use crate::message::{Error, Result};
use crate::number::Weight;

/// Each row's group and state. A state whose group is left empty is in none.
pub fn read_groups<W: Weight>(
    grid: &Grid,
    chain: &Chain<W>,
    options: &ReadOptions,
) -> Result<Vec<(String, Vec<usize>)>> {
    let frame = Frame::find(grid, options)?;
    let find = |name: &str| chain.names.find(name, chain.state_count());
    let state_of = |name: &str| find(name).or_else(|| find(without_point_zero(name)?));
    let mut rows = Vec::from_iter(frame.header.into_iter().chain(frame.rows()));
    let Some(&first) = rows.first() else { return Err(Error::input("there are no rows in it")) };
    let headed = |is_it: &dyn Fn(&str) -> bool| {
        (0..frame.width).find(|&at| is_it(first.cell(at)) && state_of(first.cell(at)).is_none())
    };
    let (state, group) =
        match (headed(&|cell| Role::State.is_named_by(cell)), headed(&|cell| cell.eq_ignore_ascii_case("group"))) {
            (Some(state), Some(group)) => (state, group),
            (Some(state), None) if frame.width == 2 => (state, 1 - state),
            (None, Some(group)) if frame.width == 2 => (1 - group, group),
            _ if frame.width == 2 => (0, 1),
            _ => {
                return Err(
                    first.error("expected two columns, a state and its group; or head those two state and group")
                );
            }
        };
    // A first row is a header if it names no state, and no group that another row has.
    if state_of(first.cell(state)).is_none() && rows[1..].iter().all(|row| row.cell(group) != first.cell(group)) {
        rows.remove(0);
    }
    frame.refuse_merged(&[state, group])?;
    let entry = |row: &Row<'_>| match state_of(row.cell(state)) {
        Some(state) => Ok((row.cell(group).to_owned(), vec![state])),
        None => Err(row.locate(chain.unknown(row.cell(state)))),
    };
    rows.iter().filter(|row| !row.is_empty_at(group)).map(entry).collect()
}
