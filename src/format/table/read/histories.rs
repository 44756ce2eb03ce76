//! Reads an event log or a panel.

use itertools::Itertools;

use super::batch::{self, Batch, Fields, Roll};
use crate::format::histories::{GAP, Log, Moments, Observations, Sequences, Tie};
use crate::format::notes::{Notes, RATES_PER_DAY};
use crate::format::options::{ReadOptions, Reading, Values};
use crate::format::table::cells::{Column, Rest};
use crate::format::table::sniff::{EventLog, Frame, Panel};
use crate::format::table::times::TimeFormat;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, WarningKind};
use crate::number::Weight;

pub fn read_panel<W: Weight>(
    frame: &Frame<'_>,
    panel: Panel,
    rest: Rest<'_>,
    mut notes: Notes,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    let expected = "an ID, and a state for each period of the header";
    let fields = &Fields { states: panel.periods, has_gaps: true, label: panel.id, expected, ..Fields::default() };
    let (mut observations, mut sequences) = (Observations::new(options, true), Sequences::new(options));
    let roll = batch::read(frame, rest, fields, &mut notes, &mut |batch: &mut Batch<f64>, roll: &Roll| {
        let header: Option<Vec<u32>> =
            fields.states.iter().map(|&at| Some(roll.states.find(frame.heading(at))? as u32)).collect();
        let is_header = |history: &[u32]| frame.header.is_some() && header.as_deref() == Some(history);
        let has_worded_header = frame.heading(fields.states[0]).parse::<u8>().is_err();
        if let Some(row) = batch.states.chunks(fields.states.len()).position(is_header).filter(|_| has_worded_header) {
            return Err(Error::input("the header comes again; give the table one header").at(batch.lines[row] as usize));
        }
        observations.translate(&roll.states, &mut batch.states)?;
        for history in batch.states.chunks_mut(fields.states.len()) {
            sequences.extend(history, observations.states.len());
            sequences.end_history();
        }
        Ok(())
    })?;
    let states = observations.finish(&roll.states, &mut notes)?;
    sequences.finish(states, notes, options)
}

/// What a log's rows have given so far.
struct Events<'a> {
    log: Log,
    observations: Observations<'a>,
    /// By each format, unless some time did not fit it.
    times: Vec<Option<Moments>>,
    zones: [bool; 2],
    /// The line of the first row without a state.
    gap: Option<u32>,
}

impl Events<'_> {
    fn add(&mut self, batch: &mut Batch<f64>, roll: &Roll) -> Result<()> {
        self.observations.translate(&roll.states, &mut batch.states)?;
        if self.gap.is_none() && self.observations.states.len() < roll.states.len() {
            self.gap = batch.states.iter().position(|&state| state == GAP).map(|row| batch.lines[row]);
        }
        let mut misfit = None;
        for ((all, own), fault) in self.times.iter_mut().zip(&mut batch.times).zip(&batch.misfits) {
            match (all.as_mut(), fault) {
                (Some(all), None) => all.append(own),
                (Some(_), Some(fault)) => {
                    misfit = misfit.into_iter().chain([fault]).max_by_key(|fault: &&Error| fault.line());
                    *all = None;
                }
                (None, _) => {}
            }
        }
        if let Some(misfit) = misfit.filter(|_| self.times.iter().all(Option::is_none)) {
            return Err(misfit.clone());
        }
        self.zones = [0, 1].map(|at| self.zones[at] | batch.zones[at]);
        self.log.states.extend(&batch.states);
        self.log.owners.extend(&batch.owners);
        match &self.times[0] {
            Some(times) => self.log.catch_up(times, roll.owners.len(), self.observations.states.len()),
            None => self.log.forget(),
        }
        Ok(())
    }
}

pub fn read_events<W: Weight>(
    frame: &Frame<'_>,
    schema: EventLog,
    rest: Rest<'_>,
    mut notes: Notes,
    options: &ReadOptions,
) -> Result<Reading<W>> {
    let EventLog { id, time, finer, state, formats, spelling } = schema;
    let is_typed = matches!(rest, Rest::Typed(table) if matches!(table.columns()[time], Column::Times { .. }));
    let fields = &Fields {
        states: vec![state],
        has_gaps: true,
        owner: Some(id),
        time: Some((time, formats.clone(), spelling)),
        finer,
        expected: "an ID, a time and a state",
        ..Fields::default()
    };
    let empty = |format: &TimeFormat| Some(Moments::of_dates(*format != TimeFormat::Number));
    let (log, observations) = (Log::new(options), Observations::new(options, true));
    let mut events =
        Events { log, observations, times: formats.iter().map(empty).collect(), zones: [false; 2], gap: None };
    let Roll { states, owners } =
        batch::read(frame, rest, fields, &mut notes, &mut |batch, roll| events.add(batch, roll))?;
    let Events { mut log, observations, times, zones, gap } = events;
    let states = observations.finish(&states, &mut notes)?;
    if zones == [true; 2] {
        return Err(Error::input("some times name their zone and others do not; write all the times alike"));
    }
    let mut readings = Vec::new();
    for (format, times) in formats.iter().zip(times) {
        if let Some(times) = times {
            let cycle = format.cycle(frame.heading(time)).filter(|_| options.time_format.is_none());
            readings.push((format, log.follow(&times, cycle, owners.len(), states.len())?));
        }
    }
    let contexts = log.into_contexts();
    if !readings.iter().map(|(_, followed)| &followed.tally).all_equal() {
        return Err(unclear_times(frame, time, &readings.iter().map(|reading| reading.0).collect_vec()));
    }
    let is_sole = readings.len() == 1;
    let Some((format, followed)) = readings.into_iter().next() else {
        return Err(Error::input("there is nothing in it"));
    };
    if let Some(history) = followed.wrapped {
        let fault =
            format!("the times of {} seem to wrap round, as at midnight or a year's end", quoted(&owners[history]));
        return Err(Error::input(format!("{fault}; write them in full"))
            .offer("those rows are only out of order", Setting::TimeFormat.to(format.name())));
    }
    if let Some(Tie { history, time }) = followed.tie {
        let when = if followed.are_dates {
            jiff::Timestamp::from_second(time.whole).unwrap_or_default().to_string()
        } else {
            time.to_string()
        };
        let fault =
            format!("{} has two states at {when}, and its rows do not run oldest first", quoted(&owners[history]));
        return Err(Error::input(fault)
            .offer("such rows stand as they happened", Setting::Ties.to("oldest-first"))
            .offer("the last to happen stands first", Setting::Ties.to("newest-first")));
    }
    if let (TimeFormat::Pattern(pattern), true) = (format, is_sole && !is_typed && *format != TimeFormat::clock()) {
        notes.note(format!("times as {pattern}"));
    }
    if options.values == Some(Values::Rates) {
        if !options.changes {
            followed.refuse_visits(&states, contexts.as_ref())?;
        }
        notes.note(if followed.are_dates { RATES_PER_DAY } else { "rates per unit of the times" });
    }
    if let Some(line) = gap {
        let first = if line == u32::MAX { String::new() } else { format!("; the first is on line {line}") };
        notes.warn(WarningKind::Unused, format!("a row without a state is a gap, which no step spans{first}"));
    }
    followed.tally.lifted().finish(states, contexts, notes, options)
}

fn unclear_times(frame: &Frame<'_>, column: usize, formats: &[&TimeFormat]) -> Error {
    let first = frame.sample.first().map_or("", |row| row.cell(column));
    let fault = format!(
        "times such as {} read in several ways, as with the day or the month first, and the answer depends on it",
        quoted(first)
    );
    let error = frame.sample.first().map_or_else(|| Error::input(&fault), |row| row.error(&fault));
    formats.iter().fold(error, |error, format| {
        error.offer(format!("they are {}", format.meaning()), Setting::TimeFormat.to(format.name()))
    })
}
