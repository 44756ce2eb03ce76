//! Reads payoffs from a table that may have a column of cases, and the column of a chain's times.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::keyed::{Reader, payoffs, state_of};
use crate::chain::{Calendar, Chain, Payoffs};
use crate::format::notes::Notes;
use crate::format::options::ReadOptions;
use crate::format::table::cells::{Grid, Row};
use crate::format::table::parted::KeyColumn;
use crate::format::table::sniff::{ANY_STATE, Frame, Keyed};
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result};
use crate::number::{Fraction, Weight};

/// The payoffs of each case, which is a value of the column `by` with its chain. A row for a state that only other cases
/// have is passed over.
pub fn read_payoffs<W: Weight>(
    grid: &mut Grid,
    by: Option<&str>,
    cases: &[(&str, &Chain<W>)],
    notes: &Notes,
    options: &ReadOptions,
) -> Result<Vec<Payoffs<W>>> {
    let mut take = |name: Option<&str>| match name {
        Some(name) if Frame::find(grid, options)?.column(name).is_ok() => {
            KeyColumn::take(grid, name, &mut options.clone()).map(Some)
        }
        _ => Ok(None),
    };
    let calendar = cases.first().and_then(|(_, chain)| Some(&chain.schedule.as_ref()?.calendar));
    let (of_cases, of_times) = (take(by)?, take(calendar.and_then(|calendar| calendar.column.as_deref()))?);
    let frame = &Frame::find(grid, options)?;
    let is_state = |name: &str| cases.iter().any(|(_, chain)| state_of(chain, name).is_some());
    let whole = Keyed::of(frame, &is_state, options)?;
    let is_unused =
        |row: &&Row<'_>| whole.rows.binary_search_by_key(&row.line(), Row::line).is_err() && !frame.is_comment(row);
    let first_line = whole.rows.first().map_or(0, Row::line);
    let unused = frame.body.iter().filter(is_unused).map(Row::line).filter(|&line| line > first_line);
    let skipped = frame.skipped_lines().chain(unused).collect_vec();
    let mut groups = vec![Vec::new(); cases.len()];
    for row in &whole.rows {
        let Some(column) = &of_cases else { break };
        let value = &column.values[column.of_row(row)?];
        let case = cases.iter().position(|case| case.0 == value);
        let fault = || row.error(format!("the chain has no {} {}", column.heading, quoted(value)));
        groups[case.ok_or_else(fault)?].push(*row);
    }

    let read = |(&(value, chain), rows): (&(&str, &Chain<W>), Vec<Row<'_>>)| {
        let mut rows = if of_cases.is_some() { rows } else { whole.rows.clone() };
        if rows.is_empty() && of_cases.is_some() {
            return Err(Error::input(format!("there is no row for {}; give it one, if only of 0", quoted(value))));
        }
        let applies = |name: &str| state_of(chain, name).is_some() || !is_state(name);
        rows.retain(|row| applies(row.cell(whole.key)) && whole.to.is_none_or(|to| applies(row.cell(to))));
        let numbers =
            whole.numbers.iter().copied().filter(|(_, heading)| !whole.is_matrix || applies(heading)).collect_vec();
        let payoffs_of = |rows| {
            let mut notes = notes.clone();
            let reader = Reader { chain, frame, schema: Keyed { rows, numbers: numbers.clone(), ..whole } };
            let named = payoffs(&reader, &mut notes)?;
            notes.skip_lines(skipped.iter().copied());
            Ok(Payoffs { named, later: Vec::new(), notes: notes.decided, warnings: notes.warnings })
        };
        let (Some(column), Some(calendar)) = (&of_times, calendar) else { return payoffs_of(rows) };
        let mut timeline = Vec::new();
        for_each_time(&rows, &whole, column, calendar, &mut |time, rows| {
            timeline.push((calendar.elapsed(time, chain.time)?, payoffs_of(rows)?));
            Ok(())
        })?;
        if !timeline.iter().map(|(_, own)| own.named.keys().collect_vec()).all_equal() {
            return Err(Error::input("a column has numbers at some times, and text at others"));
        }
        let mut payoffs = Payoffs::from_timeline(timeline);
        payoffs.notes.push(format!("by {}", quoted(&column.heading)));
        Ok(payoffs)
    };
    cases.iter().zip(groups).map(read).collect()
}

/// Gives the rows that are in force at the start, and at each later time. A state keeps its rows until it is next listed.
fn for_each_time<'a>(
    rows: &[Row<'a>],
    schema: &Keyed<'_>,
    column: &KeyColumn,
    calendar: &Calendar,
    take: &mut dyn FnMut(&Fraction, Vec<Row<'a>>) -> Result<()>,
) -> Result<()> {
    let times = column.times();
    let mut by_time = BTreeMap::from([(&calendar.start, Vec::new())]);
    for row in rows {
        let time = times[column.of_row(row)?].as_ref().map_err(|error| row.locate(error.clone()))?;
        by_time.entry(time).or_default().push(*row);
    }
    let mut in_force: BTreeMap<&str, Vec<Row<'a>>> = BTreeMap::new();
    for (time, rows) in by_time {
        let listed = rows.into_iter().into_group_map_by(|row| row.cell(schema.key));
        for (state, own) in listed.into_iter().sorted_by_key(|(_, own)| own[0].line()) {
            match in_force.get(state) {
                None if *time > calendar.start => return Err(own[0].locate(calendar.too_late(&quoted(state), time))),
                Some(old) if state == ANY_STATE => refuse_dropped_arrivals(old, &own, schema, time)?,
                _ => {}
            }
            in_force.insert(state, own);
        }
        if *time >= calendar.start {
            take(time, in_force.values().flatten().copied().sorted_by_key(Row::line).collect())?;
        }
    }
    Ok(())
}

/// `*` is no state, so a row of its that is not listed again may be meant to go on, or to stop.
fn refuse_dropped_arrivals(old: &[Row<'_>], new: &[Row<'_>], schema: &Keyed<'_>, time: &Fraction) -> Result<()> {
    let Some(to) = schema.to else { return Ok(()) };
    let is_paid = |row: &&Row<'_>| schema.numbers.iter().any(|&(at, _)| row.cell(at) != "0");
    match old.iter().filter(is_paid).find(|row| new.iter().all(|own| own.cell(to) != row.cell(to))) {
        Some(row) => Err(new[0].error(format!(
            "* is listed again at {}, but not to {}; repeat that row, or give it 0",
            figure(time.to_f64()),
            quoted(row.cell(to))
        ))),
        None => Ok(()),
    }
}
