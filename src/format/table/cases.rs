//! Reads a table that has a column of cases, of times, or both. It is sniffed once, as a whole, without them.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::cells::{Cells, Rest, Row};
use super::parted::KeyColumn;
use super::read;
use super::read::timing::Timing;
use super::sniff::{self, Frame, Schema};
use crate::format::job::{Readable, in_arithmetic};
use crate::format::notes::Notes;
use crate::format::options::{Layout, ReadOptions, Reading};
use crate::format::vocabulary::is_total;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::number::Weight;

const MOST_CASES: usize = 10_000;

/// One case's rows.
struct Part<'a> {
    frame: Frame<'a>,
    schema: &'a Schema<'a>,
    timing: Option<&'a Timing>,
    notes: Notes,
}

impl Readable for Part<'_> {
    fn read<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        match (self.schema, self.timing) {
            (Schema::Edges(edges), Some(timing)) => {
                read::schedule::read(&self.frame, edges, timing, self.notes, options)
            }
            _ => read::schema(&self.frame, self.schema.clone(), Rest::Nothing, self.notes, options),
        }
    }
}

/// A chain for each value of the column `by`; without it, one chain with no name.
pub fn read_cases<W: Weight>(
    (mut cells, mut rest): (Cells, Rest<'_>),
    by: Option<&str>,
    options: &ReadOptions,
) -> Result<Vec<(String, Reading<W>)>> {
    cells.complete(&mut rest)?;
    read_parts(&mut cells, by, options).map_err(|error| cells.offer_sheets(error, Setting::Sheet.to("NAME")))
}

fn read_parts<W: Weight>(
    cells: &mut Cells,
    by: Option<&str>,
    options: &ReadOptions,
) -> Result<Vec<(String, Reading<W>)>> {
    let mut options = options.clone();
    let cases = by.map(|name| KeyColumn::take(&mut cells.grid, name, &mut options)).transpose()?;
    let times = options.time.clone().map(|name| KeyColumn::take(&mut cells.grid, &name, &mut options)).transpose()?;
    let taken = times.iter().chain(&cases).map(|column| column.place).collect_vec();
    let timing = times.map(|column| Timing::new(column, &options)).transpose()?;
    let frame = Frame::find(&cells.grid, &options)?;
    let layout = sniff::layout(&frame, None, &options)?;
    match layout {
        Layout::Edges => {}
        _ if timing.is_some() => return Err(Error::input(message![Setting::Time, " applies only to an edge list"])),
        Layout::Matrix => {
            return Err(Error::input(message![Setting::By, " needs an edge list or histories, not a matrix"]));
        }
        _ => {}
    }
    let schema = &Schema::of(&frame, layout, None, &options)?;
    let mut notes = cells.notes.clone();
    schema.describe(&frame, &mut notes);
    let as_given = |&column: &usize| taken.iter().fold(column, |column, &place| column + usize::from(column >= place));
    let state_columns = notes.state_columns.clone();
    notes.state_columns = state_columns.iter().map(as_given).collect();
    let Some(cases) = cases else {
        let part = Part { frame, schema, timing: timing.as_ref(), notes };
        return Ok(vec![(String::new(), in_arithmetic(part, &options)?)]);
    };

    refuse_twins(&cases, &options)?;
    let groups = grouped(&frame, &cases, &state_columns, &mut notes)?;
    if let Schema::Events(log) = schema {
        refuse_shared_histories(&groups, log.id, &cases)?;
    }
    let is_in = |rows: &[Row<'_>], name: &str| {
        let fits = |cell: &str| {
            cell == name
                || layout == Layout::Paths
                    && cell.split(['>', '→', '›']).any(|step| step.trim_matches([' ', '-', '=']) == name)
        };
        rows.iter().any(|row| state_columns.iter().any(|&column| fits(row.cell(column))))
    };
    let mut readings = Vec::new();
    for (index, rows) in groups.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
        // A setting may name a state that only other cases have.
        let applies = |name: &String| is_in(&rows, name) || !is_in(&frame.body, name);
        let mut own = options.clone();
        own.rename.retain(|(old, _)| applies(old));
        own.drop.retain(applies);
        own.ends.retain(applies);
        let frame = Frame { titles: frame.titles.clone(), sample: frame.sample.clone(), body: rows, ..frame };
        let reading = in_arithmetic(Part { frame, schema, timing: timing.as_ref(), notes: notes.clone() }, &own);
        let value = &cases.values[index];
        readings.push((value.clone(), reading.map_err(|error| error.in_case(&cases.heading, value))?));
    }
    refuse_mixed_units(&readings)?;
    Ok(readings)
}

/// Two spellings of one value would each get a part of its rows.
fn refuse_twins(cases: &KeyColumn, options: &ReadOptions) -> Result<()> {
    let mut first_with = FxHashMap::default();
    for value in cases.values.iter().filter(|value| !options.keep.contains(value)) {
        let plain = value.nfkc().filter(|&c| !c.is_whitespace() && c != '_').collect::<String>().to_lowercase();
        if let Some(first) = first_with.insert(plain.trim_end_matches('.').to_owned(), value) {
            let fault = format!(
                "{} and {} under {} are spelt almost alike; write them alike",
                quoted(first),
                quoted(value),
                quoted(&cases.heading)
            );
            return Err(Error::input(fault).offer("they are two cases", Setting::Keep.to(value)));
        }
    }
    Ok(())
}

/// The rows of each case.
fn grouped<'a>(
    frame: &Frame<'a>,
    cases: &KeyColumn,
    state_columns: &[usize],
    notes: &mut Notes,
) -> Result<Vec<Vec<Row<'a>>>> {
    if cases.values.len() > MOST_CASES {
        let fault = format!(
            "{} has {} values, which is past the limit of {MOST_CASES} cases",
            quoted(&cases.heading),
            cases.values.len()
        );
        return Err(Error::limit(fault));
    }
    let (mut groups, mut skipped) = (vec![Vec::new(); cases.values.len()], Vec::new());
    for (at, row) in frame.body.iter().enumerate().filter(|(_, row)| !frame.is_comment(row)) {
        let case = cases.on_line(row.line()).map(|index| cases.values[index].as_str());
        let has_no_state = state_columns.iter().all(|&column| row.is_empty_at(column) || is_total(row.cell(column)));
        let is_last_total =
            at + 1 == frame.body.len() && has_no_state && case.is_some_and(|case| case.is_empty() || is_total(case));
        match cases.of_row(row) {
            _ if case.is_none() || is_last_total => skipped.push(row.line()),
            Ok(index) => groups[index].push(*row),
            Err(error) => return Err(error),
        }
    }
    if groups.iter().all(Vec::is_empty) {
        return Err(Error::input("there are no rows under the header"));
    }
    notes.skip_lines(skipped);
    Ok(groups)
}

/// Parted by case, such a history would lose steps, and gain some that were never taken.
fn refuse_shared_histories(groups: &[Vec<Row<'_>>], id: usize, cases: &KeyColumn) -> Result<()> {
    let mut case_of = FxHashMap::default();
    for (index, row) in groups.iter().enumerate().flat_map(|(index, rows)| rows.iter().map(move |row| (index, row))) {
        let first = *case_of.entry(row.cell(id)).or_insert(index);
        if first != index {
            let [a, b] = [first, index].map(|index| quoted(&cases.values[index]));
            return Err(row.error(format!(
                "the history {} has rows for both {a} and {b}; give it one {}, or if they are two histories, two IDs",
                quoted(row.cell(id)),
                quoted(&cases.heading)
            )));
        }
    }
    Ok(())
}

/// Each case's rows settle for themselves whether they are per cent or rates, but one column holds one kind.
fn refuse_mixed_units<W: Weight>(readings: &[(String, Reading<W>)]) -> Result<()> {
    let kind = |reading: &Reading<W>| (reading.chain.time(), reading.notes.iter().any(|note| note == "per cent"));
    match readings.iter().tuple_windows().find(|(a, b)| kind(&a.1) != kind(&b.1)) {
        Some((a, b)) => Err(Error::input(message![
            format!(
                "the numbers of {} and of {} seem to be of different kinds; say what they are with ",
                quoted(&a.0),
                quoted(&b.0)
            ),
            Setting::Values
        ])),
        None => Ok(()),
    }
}
