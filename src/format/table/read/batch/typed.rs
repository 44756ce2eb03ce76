//! Batches from a program's columns.

use super::rows::{Batch, Fields, ROWS_AT_ONCE, Receiver, Roll, Sink};
use crate::format::draft::entries::NO_LINE;
use crate::format::histories::Moment;
use crate::format::table::cells::{Column, Interner, Table};
use crate::format::table::times::TimeFormat;
use crate::message::Result;
use crate::names::NameSet;
use crate::number::Weight;
use itertools::Itertools;

pub fn read<W: Weight>(table: &Table<'_>, fields: &Fields, sink: Sink<'_, W>) -> Result<Roll> {
    let mut receiver = Receiver { roll: Roll::default(), sink };
    let columns = table.columns();
    receiver.roll.states = table.states().iter().collect();
    let mut states = fields.states.iter().map(|&at| Interner::new(columns[at])).collect_vec();
    let mut owners = fields.owner.map(|at| Interner::new(columns[at]));
    let mut others = fields.others.iter().map(|&at| (Interner::new(columns[at]), NameSet::default())).collect_vec();
    let (mut batch, step) = (Batch::new(fields), (ROWS_AT_ONCE / states.len().max(1)).max(1));
    for start in (0..table.height()).step_by(step) {
        let rows = start..table.height().min(start + step);
        let known = [receiver.roll.states.len(), receiver.roll.owners.len()];
        batch.lines.resize(rows.len(), NO_LINE as u32);
        batch.states = side_by_side(
            states.iter_mut().map(|own| own.numbers(rows.clone(), &mut receiver.roll.states, true)).collect(),
        );
        batch.owners =
            owners.as_mut().map(|own| own.numbers(rows.clone(), &mut receiver.roll.owners, true)).unwrap_or_default();
        let hashes = side_by_side(others.iter_mut().map(|(own, seen)| own.numbers(rows.clone(), seen, true)).collect());
        batch.others.extend(hashes.into_iter().map(u64::from));
        for row in rows.clone().filter(|_| !fields.numbers.is_empty()) {
            for &(at, spelling) in &fields.numbers {
                batch.numbers.push(columns[at].number(row, spelling).map_err(|error| table.locate(error, row, at))?);
            }
        }
        if let Some((at, formats, spelling)) = &fields.time {
            for row in rows {
                match (columns[*at], &formats[..]) {
                    _ if !fields.finer.is_empty() => {
                        let parts = [at].into_iter().chain(&fields.finer).map(|&at| columns[at].text(row));
                        let joined = parts.format(" ").to_string().replace("T00:00:00Z ", " ");
                        let pushed = batch.push_time(&joined, formats, *spelling, NO_LINE);
                        pushed.map_err(|error| table.locate(error, row, *at))?;
                    }
                    (Column::Times { ticks, per_second }, [_]) if ticks[row] != i64::MIN => {
                        batch.times[0].push(Moment::of_ticks(ticks[row], per_second));
                    }
                    (Column::Integers(numbers), [TimeFormat::Number]) => batch.times[0].push(Moment::at(numbers[row])),
                    (column, _) => {
                        let pushed = batch.push_time(column.text(row).trim(), formats, *spelling, NO_LINE);
                        pushed.map_err(|error| table.locate(error, row, *at))?;
                    }
                }
            }
        }
        receiver.hand_over(&mut batch, known, fields)?;
    }
    Ok(receiver.roll)
}

/// Columns of one length, row by row.
fn side_by_side(mut columns: Vec<Vec<u32>>) -> Vec<u32> {
    if columns.len() <= 1 {
        return columns.pop().unwrap_or_default();
    }
    let mut cells = vec![0; columns.len() * columns[0].len()];
    for (at, column) in columns.iter().enumerate() {
        cells[at..].iter_mut().step_by(columns.len()).zip(column).for_each(|(cell, &number)| *cell = number);
    }
    cells
}
