//! Which columns of a table of payoffs or weights name a chain's states, and which hold numbers.

use itertools::Itertools;

use super::edges::named_ends;
use super::frame::Frame;
use super::ragged::Ragged;
use crate::format::options::ReadOptions;
use crate::format::table::cells::Row;
use crate::format::table::spelling::{Spelling, is_number, is_text};
use crate::format::vocabulary::{Role, has_word, is_total};
use crate::message::{Error, Result};

/// Any other state.
pub const ANY_STATE: &str = "*";

pub struct Keyed<'a> {
    /// The column of states, or of the "from" states of jumps.
    pub key: usize,
    pub to: Option<usize>,
    /// Each column of numbers, with its heading.
    pub numbers: Vec<(usize, &'a str)>,
    /// Whether states head those columns, so that each cell is for a jump.
    pub is_matrix: bool,
    /// Without comments, notes and totals.
    pub rows: Vec<Row<'a>>,
    pub spelling: Spelling,
}

impl<'a> Keyed<'a> {
    pub fn of(frame: &Frame<'a>, is_state: &dyn Fn(&str) -> bool, options: &ReadOptions) -> Result<Self> {
        let mut rows = frame.rows();
        let mut header = frame.header;
        let heads_states = |row: &Row<'_>| frame.width > 2 && (1..frame.width).all(|at| is_state(row.cell(at)));
        if header.is_none()
            && rows.len() > 1
            && heads_states(&rows[0])
            && !is_state(rows[0].cell(0))
            && rows[0].cell(0) != ANY_STATE
        {
            header = Some(rows.remove(0));
        }
        // A header that names a state is a first row with a bad number.
        let is_matrix = header.as_ref().is_some_and(heads_states) && !rows.iter().any(|row| is_text(row.cell(1)));
        if let Some(row) =
            header.filter(|row| !is_matrix && is_state(row.cell(0)) && !Role::State.is_named_by(row.cell(0)))
        {
            return Err(row.expected("a state and its number, or a header that names no state"));
        }
        if let Some(row) = rows.iter().find(|row| row.is_wider_than(if header.is_some() { frame.width } else { 3 })) {
            return Err(too_wide(row));
        }
        let names_states = |at: usize| {
            let cells = rows.iter().map(|row| row.cell(at)).filter(|cell| !is_total(cell) || is_state(cell));
            let named = cells.clone().filter(|cell| *cell == ANY_STATE || is_state(cell)).count();
            if cells.clone().any(is_text) { named > 0 && 2 * named >= cells.count() } else { named == cells.count() }
        };
        let mut columns = frame.columns();
        if columns.first() != Some(&0)
            && (is_matrix
                || names_states(0)
                    && !columns.iter().any(|&at| {
                        names_states(at)
                            && (frame.mostly(at, is_text)
                                || frame.hints(at, Role::State)
                                || frame.hints(at, Role::From))
                    }))
        {
            columns.insert(0, 0);
        }
        let (key, to) = if is_matrix { (0, None) } else { keys(frame, &columns, &names_states)? };
        let has_numbers = |&at: &usize| at != key && Some(at) != to && rows.iter().any(|row| is_number(row.cell(at)));
        let mut numbers = columns.iter().copied().filter(has_numbers).collect_vec();
        if !is_matrix {
            // Alone, a column such as `customer` may be a count. One such as `customer id` never is.
            let is_alone = numbers.len() == 1;
            let is_id = |heading| Role::Id.is_named_by(heading) && (!is_alone || has_word(heading, &["id"]));
            numbers.retain(|&at| !is_id(frame.heading(at)));
        }
        if numbers.is_empty() || header.is_none() && numbers.len() > 1 {
            let widest = rows.iter().rev().max_by_key(|row| row.width());
            return Err(widest.map_or_else(|| Error::input("there are no numbers in it"), too_wide));
        }
        rows.retain(|row| is_state(row.cell(key)) || !is_total(row.cell(key)));
        frame.refuse_merged(&columns)?;
        if let Some(ragged) = Ragged::of(frame, numbers[0] + 1) {
            rows.iter().try_for_each(|row| ragged.refuse_split_number(row, numbers.iter().copied()))?;
        }
        let spelling = Spelling { mark: frame.mark(&numbers, options, frame.unchecked_mark(true)), ..Spelling::TYPED };
        let numbers = numbers.into_iter().map(|at| (at, header.map_or("", |row| row.cell(at)))).collect();
        Ok(Self { key, to, numbers, is_matrix, rows, spelling })
    }
}

/// An unquoted decimal comma makes a row too wide.
fn too_wide(row: &Row<'_>) -> Error {
    row.error("expected two columns, a state and its number; or from, to and a number; or a header for every column")
}

fn keys(frame: &Frame<'_>, columns: &[usize], names_states: &dyn Fn(usize) -> bool) -> Result<(usize, Option<usize>)> {
    let state = frame.named(columns, Role::State).into_iter().find(|&at| names_states(at));
    match named_ends(frame, columns) {
        [Some(from), Some(to)] => return Ok((from, Some(to))),
        [None, Some(to)] if !columns.iter().any(|&at| at != to && names_states(at)) => {
            return Err(Error::input("there is a column to, but none from; add one, with * for any other state"));
        }
        _ => {}
    }
    let is_amount = |at: usize| [Role::Value, Role::Weight, Role::Count].iter().any(|&role| frame.hints(at, role));
    let is_key = |&at: &usize| {
        names_states(at) && (frame.mostly(at, is_text) || state.is_none_or(|state| state == at) && !is_amount(at))
    };
    let mut naming = columns.iter().copied().filter(is_key).collect_vec();
    naming.dedup_by(|a, b| frame.header.is_some() && frame.sample.iter().all(|row| row.cell(*a) == row.cell(*b)));
    if naming.iter().any(|&at| frame.mostly(at, is_text)) && frame.header.is_some() {
        naming.retain(|&at| frame.mostly(at, is_text) || frame.hints(at, Role::From) || frame.hints(at, Role::To));
    }
    let is_turned = |from: usize, to: usize| frame.hints(from, Role::To) || frame.hints(to, Role::From);
    match (&naming[..], columns) {
        (&[key], _) | (&[key, _], [_, _]) => Ok((key, None)),
        ([], _) => Ok((
            columns.iter().copied().find(|&at| frame.mostly(at, is_text)).or(columns.first().copied()).unwrap_or(0),
            None,
        )),
        (&[from, to, ..], &[first, second, _])
            if [from, to] == [first, second]
                && !is_turned(from, to)
                && (frame.header.is_none() || frame.mostly(to, is_text) || frame.hints(to, Role::To)) =>
        {
            Ok((from, Some(to)))
        }
        (&[a, b, ..], _) => Err(Error::input(format!(
            "both {} and {} may hold states; head one state, or head the two from and to",
            frame.title(a),
            frame.title(b)
        ))),
    }
}
