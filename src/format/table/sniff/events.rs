//! Which columns of an event log say who, when, and the state; and how it writes its times.

use itertools::Itertools;

use super::frame::Frame;
use crate::format::options::ReadOptions;
use crate::format::table::cells::Medium;
use crate::format::table::spelling::Spelling;
use crate::format::table::times::{TimeFormat, is_date};
use crate::format::vocabulary::Role;
use crate::message::{Error, Result, Setting, message};

const ROLES: [Role; 3] = [Role::Id, Role::Time, Role::State];
const WANTED: &str = "ID,TIME,STATE";

pub struct EventLog {
    pub id: usize,
    pub time: usize,
    pub state: usize,
    /// Each that fits the start of the column.
    pub formats: Vec<TimeFormat>,
    pub spelling: Spelling,
}

impl EventLog {
    pub fn of(frame: &Frame<'_>, picked: &[usize], options: &ReadOptions) -> Result<Self> {
        let [id, time, state] = match *picked {
            [] => by_headings(frame)?,
            [id, time, state] if picked.iter().all_unique() => [id, time, state],
            _ => return Err(Error::input(message!["an event log takes three columns: ", Setting::Columns.to(WANTED)])),
        };
        let spelling = Spelling { mark: frame.mark(&[time], options, frame.unchecked_mark(false)), in_percent: false };
        let mut formats = match &options.time_format {
            Some(format) => vec![TimeFormat::given(format)],
            None => TimeFormat::fitting(&frame.cells(time).take(200).collect_vec(), frame.heading(time), spelling),
        };
        // A program's integers may as well be what their type says.
        if formats.contains(&TimeFormat::run_together()) && frame.grid.medium != Medium::Memory {
            formats.retain(|format| *format != TimeFormat::Number);
        }
        Ok(Self { id, time, state, formats, spelling })
    }

    pub fn description(&self, frame: &Frame<'_>) -> String {
        let [id, time, state] = [self.id, self.time, self.state].map(|column| frame.title(column));
        format!("an event log of {state} by {id}, in the order of {time}")
    }
}

fn by_headings(frame: &Frame<'_>) -> Result<[usize; 3]> {
    let columns = frame.columns();
    let unclear = || frame.unclear("which columns hold the ID, the time and the state", WANTED);
    let named = ROLES.map(|role| frame.named(&columns, role).into_iter().exactly_one().ok());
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
    if is_doubtful || !chosen.iter().all_unique() { Err(unclear()) } else { Ok(chosen) }
}
