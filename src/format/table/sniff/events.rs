//! Which columns of an event log say who, when, and the state; and how it writes its times.

use itertools::{Itertools, chain};

use super::frame::Frame;
use crate::format::options::{ReadOptions, Values};
use crate::format::table::cells::{Medium, Row};
use crate::format::table::spelling::{Spelling, is_number, small_whole};
use crate::format::table::times::{TimeFormat, is_date};
use crate::format::vocabulary::{Role, counts_back, has_word, is_duration};
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};

const ROLES: [Role; 3] = [Role::Id, Role::Time, Role::State];
const WANTED: &str = "ID,TIME,STATE";

#[derive(Clone)]
pub struct EventLog {
    pub id: usize,
    pub time: usize,
    /// Further columns of the time, such as the time of day beside a date.
    pub finer: Vec<usize>,
    pub state: usize,
    /// Each that fits the start of the column.
    pub formats: Vec<TimeFormat>,
    pub spelling: Spelling,
}

impl EventLog {
    pub fn of(frame: &Frame<'_>, picked: &[usize], options: &ReadOptions) -> Result<Self> {
        let ([id, time, state], finer) = match *picked {
            [] => (by_headings(frame)?, Vec::new()),
            [id, time, ref finer @ .., state] if picked.iter().all_unique() => ([id, time, state], finer.to_vec()),
            _ => return Err(Error::input(message!["an event log takes three columns: ", Setting::Columns.to(WANTED)])),
        };
        if let Some(row) = frame.sample.iter().find(|row| is_cut_short(row.cell(time))) {
            let fault =
                format!("the time {} has lost its last digits; export the times as text", quoted(row.cell(time)));
            return Err(row.error(fault));
        }
        let is_no_month = |&at: &usize| has_word(frame.heading(at), &["quarter", "week"]);
        if options.values == Some(Values::Rates) && options.time_format.is_none() && finer.iter().any(is_no_month) {
            return Err(Error::input(
                "rates need one column of times, or a date; a year and a week or quarter are neither",
            ));
        }
        let joined = |row: &Row<'_>| chain!([time], finer.iter().copied()).map(|at| row.cell(at)).join(" ");
        let cells = frame.sample.iter().map(joined).filter(|cell| !cell.is_empty()).take(200).collect_vec();
        let cells = cells.iter().map(String::as_str).collect_vec();
        let spelling = Spelling { mark: frame.mark(&[time], options, frame.unchecked_mark(false)), ..Spelling::TYPED };
        let mut formats = match &options.time_format {
            Some(format) => vec![TimeFormat::given(format)],
            None => TimeFormat::fitting(&cells, frame.heading(time), spelling),
        };
        // A program's integers may as well be what their type says.
        if formats.contains(&TimeFormat::run_together()) && frame.grid.medium != Medium::Memory {
            formats.retain(|format| *format != TimeFormat::Number);
        }
        Ok(Self { id, time, finer, state, formats, spelling })
    }

    pub fn description(&self, frame: &Frame<'_>) -> String {
        let [id, state] = [self.id, self.state].map(|column| frame.title(column));
        let time = chain!([&self.time], &self.finer).map(|&column| frame.title(column)).join(" and ");
        format!("an event log of {state} by {id}, in the order of {time}")
    }
}

/// A spreadsheet writes a number of twelve digits or more as `1.71138E+12`.
fn is_cut_short(cell: &str) -> bool {
    let Some((digits, exponent)) = cell.split_once("E+") else { return false };
    is_number(cell) && exponent.parse().is_ok_and(|exponent: usize| exponent >= 11 && digits.len() <= exponent)
}

fn by_headings(frame: &Frame<'_>) -> Result<[usize; 3]> {
    let columns = frame.columns();
    let unclear = || frame.unclear("which columns hold the ID, the time and the state", WANTED);
    let named = ROLES.map(|role| frame.named(&columns, role).into_iter().exactly_one().ok());
    if let [Some(id), time, Some(state)] = named {
        refuse_split_time(frame, id, time, state)?;
    }
    let mut others = columns.iter().copied().filter(|at| !named.contains(&Some(*at)));
    let chosen = match (named, &columns[..]) {
        (_, [] | [_] | [_, _]) => {
            let count = columns.len();
            return Err(Error::input(format!(
                "an event log needs three columns, an ID, a time and a state, but this has {count}"
            )));
        }
        ([Some(id), Some(time), Some(state)], _) => [id, time, state],
        (_, &[id, time, state]) => match others.clone().count() {
            1 => named.map(|column| column.or_else(|| others.next()).unwrap_or(id)),
            _ => [id, time, state],
        },
        _ => return Err(unclear()),
    };
    // Where place decides, a heading or a column of dates may still speak against it.
    let [id, time, state] = chosen;
    let is_misplaced = |(role, column): (Role, Option<usize>), own: usize| {
        column.is_some_and(|column| column != own) && role != Role::Id
    };
    let seems = |column: usize, role: Role| frame.hints(column, role) && !named.contains(&Some(column));
    let is_doubtful = ROLES.into_iter().zip(named).zip(chosen).any(|(named, own)| is_misplaced(named, own))
        || !frame.hints(id, Role::Id)
            && [time, state].into_iter().any(|at| frame.hints(at, Role::Id) && !frame.hints(at, Role::State))
        || !frame.mostly(time, is_date)
            && [id, state].into_iter().any(|at| {
                frame.mostly(at, is_date)
                    || seems(at, Role::Time) && !frame.hints(at, Role::Id) && !frame.hints(at, Role::State)
            })
        || frame.mostly(state, is_date);
    if is_duration(frame.heading(time)) || counts_back(frame.heading(time)) {
        let fault =
            format!("{} does not seem to say when each row happened; give a time that rises", frame.title(time));
        return Err(Error::input(fault).offer("it does", frame.picking(&chosen)));
    }
    if let Some(column) = frame.weights_among(&frame.unused(&chosen)) {
        let fault = format!("{} may say how often each row counts, which a log cannot", frame.title(column));
        return Err(Error::input(fault).offer("each row counts once", frame.picking(&chosen)));
    }
    if is_doubtful || !chosen.iter().all_unique() { Err(unclear()) } else { Ok(chosen) }
}

/// Refuses a log with a date in one column and a time of day in another, or a year and a month. Either alone would
/// put rows in the wrong order.
fn refuse_split_time(frame: &Frame<'_>, id: usize, named: Option<usize>, state: usize) -> Result<()> {
    /// These say when a history began, which is the same in all its rows.
    const ORIGINS: [&str; 9] =
        ["birth", "dob", "origination", "vintage", "cohort", "signup", "joined", "start", "model"];
    let mut others = frame.unused(&[id, state]);
    others.retain(|&at| !has_word(frame.heading(at), &ORIGINS));
    let first = |is_it: &dyn Fn(usize) -> bool| {
        named.into_iter().chain(others.iter().copied()).find(|&at| is_it(at) && !is_duration(frame.heading(at)))
    };
    let headed = |words: &[&str], most: i64| {
        let is_small = |cell: &str| small_whole(cell).is_none_or(|number| number <= most) && !is_date(cell);
        first(&|at| has_word(frame.heading(at), words) && frame.cells(at).all(is_small))
    };
    let is_clock = |cell: &str| TimeFormat::clock().read(cell, Spelling::TYPED).is_some();
    let clock = first(&|at| frame.mostly(at, is_clock));
    let date = first(&|at| frame.mostly(at, |cell| !cell.contains(':') && is_date(cell)));
    let calendar = [headed(&["year"], 2200), headed(&["month", "quarter"], 12), headed(&["day"], 31)];
    for parts in [vec![date, clock], calendar.into()] {
        let parts = parts.into_iter().map_while(|part| part).unique().collect_vec();
        if parts.len() > 1 && named.is_none_or(|named| parts.contains(&named)) {
            let titles = parts.iter().map(|&at| frame.title(at)).join(" and ");
            return Err(Error::input(format!("the time may be split over {titles}"))
                .offer("it is", frame.picking(&chain!([id], parts, [state]).collect_vec()))
                .offer("one column holds it", Setting::Columns.to(WANTED)));
        }
    }
    Ok(())
}
