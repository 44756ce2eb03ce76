//! Some of a table's rows, typed: names as numbers, numbers, and times.

use crate::format::draft::entries::on_line;
use crate::format::histories::Moments;
use crate::format::numeral::Numeral;
use crate::format::table::spelling::{Spelling, failed_formula, is_failed_formula, is_number};
use crate::format::table::times::{Stamp, TimeFormat};
use crate::format::vocabulary::is_gap;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, limits};
use crate::names::NameSet;
use crate::parallel::pool;

/// So many rows, or cells of a program's columns, make a batch.
pub const ROWS_AT_ONCE: usize = 1 << 15;

/// The columns to read, and as what.
#[derive(Default)]
pub struct Fields {
    pub states: Vec<usize>,
    /// Whether a state's cell may be empty.
    pub has_gaps: bool,
    /// Whose row it is.
    pub owner: Option<usize>,
    /// Where a last row would say `Total`.
    pub label: Option<usize>,
    pub numbers: Vec<(usize, Spelling)>,
    pub time: Option<(usize, Vec<TimeFormat>, Spelling)>,
    /// Further columns of the time, each of which follows it after a space.
    pub finer: Vec<usize>,
    /// Columns of which only a hash is kept.
    pub others: Vec<usize>,
    /// What a row holds, for a message.
    pub expected: &'static str,
}

/// Some rows. Each list goes row by row.
pub struct Batch<W> {
    pub lines: Vec<u32>,
    pub states: Vec<u32>,
    pub owners: Vec<u32>,
    pub numbers: Vec<Numeral<W>>,
    /// By each format, as far as it fits.
    pub times: Vec<Moments>,
    /// For each format, the error of the first time that it does not fit.
    pub misfits: Vec<Option<Error>>,
    /// Whether some time lacks a zone, and whether some has one.
    pub zones: [bool; 2],
    pub others: Vec<u64>,
}

impl<W> Batch<W> {
    pub fn new(fields: &Fields) -> Self {
        let formats = fields.time.as_ref().map_or(0, |time| time.1.len());
        let (lines, states, owners, numbers, others) = Default::default();
        let times = std::iter::repeat_with(Moments::default).take(formats).collect();
        Self { lines, states, owners, numbers, times, misfits: vec![None; formats], zones: [false; 2], others }
    }

    fn clear(&mut self) {
        self.lines.clear();
        self.numbers.clear();
        self.others.clear();
        self.times.iter_mut().for_each(Moments::clear);
    }

    /// Nothing is added unless some format fits.
    #[inline(always)]
    pub fn push_time(&mut self, cell: &str, formats: &[TimeFormat], spelling: Spelling, line: usize) -> Result<()> {
        if let [only] = formats {
            let stamp = only.read(cell, spelling).ok_or_else(|| on_line(no_time(cell, only, spelling), line))?;
            self.push_stamp(0, stamp);
            return Ok(());
        }
        self.push_unclear_time(cell, formats, spelling, line)
    }

    #[inline(always)]
    fn push_stamp(&mut self, format: usize, stamp: Stamp) {
        self.times[format].push(stamp.moment);
        self.times[format].are_cut |= stamp.is_cut;
        self.zones[usize::from(stamp.has_zone)] = true;
    }

    #[inline(never)]
    fn push_unclear_time(&mut self, cell: &str, formats: &[TimeFormat], spelling: Spelling, line: usize) -> Result<()> {
        let (mut unfit, mut is_read) = (0u64, false);
        for (at, format) in formats.iter().enumerate() {
            if self.misfits[at].is_some() {
                continue;
            }
            let Some(stamp) = format.read(cell, spelling) else {
                unfit |= 1 << at;
                continue;
            };
            self.push_stamp(at, stamp);
            is_read = true;
        }
        for at in (0..formats.len()).filter(|at| unfit >> at & 1 == 1) {
            let error = no_time(cell, &formats[at], spelling);
            if !is_read {
                return Err(on_line(error, line));
            }
            self.misfits[at] = Some(on_line(error, line));
        }
        Ok(())
    }
}

#[cold]
fn no_time(cell: &str, format: &TimeFormat, spelling: Spelling) -> Error {
    let others =
        TimeFormat::fitting(&[cell], "", spelling).into_iter().any(|other| other.read(cell, spelling).is_some());
    if is_number(cell) && *format == TimeFormat::Number {
        return spelling
            .plain(cell)
            .err()
            .unwrap_or_else(|| Error::input(format!("{} is no time under 9e18", quoted(cell))));
    }
    if others {
        let fault = "is another kind of time than those above it, or has its day and month in another order";
        return Error::input(format!("{} {fault}; write all the times alike", quoted(cell)));
    }
    let example = "write a number, or a date such as 2024-01-31 14:05:00+01:00";
    let error = Error::input(format!("{} is not a time; {example}", quoted(cell)));
    // A spreadsheet shows a month as `Jan-24`, which could be a day too.
    let months = ["%b-%y", "%b %y", "%y-%b"].map(TimeFormat::given);
    match months.iter().find(|month| month.read(cell, spelling).is_some()) {
        Some(month) => error.offer(format!("it is {}", month.meaning()), Setting::TimeFormat.to(month.name())),
        None => error.offer("it is one in another format, as strptime has them", Setting::TimeFormat.to("FORMAT")),
    }
}

/// The names that the batches' numbers stand for.
#[derive(Default)]
pub struct Roll {
    pub states: NameSet,
    pub owners: NameSet,
}

/// Takes the batches, in the order of the table.
pub type Sink<'a, W> = &'a mut (dyn FnMut(&mut Batch<W>, &Roll) -> Result<()> + Send);

/// The names so far, and where the batches go.
pub struct Receiver<'a, W> {
    pub roll: Roll,
    pub sink: Sink<'a, W>,
}

impl<W> Receiver<'_, W> {
    /// Checks the names that are new, of which so many were `known`, and gives the batch to the sink.
    pub fn hand_over(&mut self, batch: &mut Batch<W>, known: [usize; 2], fields: &Fields) -> Result<()> {
        let line_of = |places: &[u32], name: usize| {
            let at = places.iter().position(|&place| place as usize == name).unwrap_or(0);
            batch.lines[at / (places.len() / batch.lines.len())] as usize
        };
        for (names, known, places, is_owner) in
            [(&self.roll.states, known[0], &batch.states, false), (&self.roll.owners, known[1], &batch.owners, true)]
        {
            // Only a short name is a gap, and only one that starts so a failed formula or a rounded number.
            let is_odd = |&name: &usize| {
                matches!(names.bytes(name), [b'#' | b'E', ..] | [_, b'.' | b',' | b'E', ..])
                    || names.bytes(name).len() <= 4
            };
            for name in (known..names.len()).filter(is_odd) {
                let error = match &names[name] {
                    cell if is_gap(cell) && !is_owner && fields.has_gaps => continue,
                    cell if is_failed_formula(cell) => failed_formula(cell),
                    cell if is_owner && is_rounded(cell) => Error::input(format!(
                        "the ID {} has lost its last digits, so several histories may share it; give the IDs as text",
                        quoted(cell)
                    )),
                    cell if cell.is_empty() || is_owner && is_gap(cell) => Error::input(format!(
                        "expected {}, but one is missing; remove that row, or fill it in",
                        fields.expected
                    )),
                    _ => continue,
                };
                return Err(on_line(error, line_of(places, name)));
            }
        }
        limits::check_states(self.roll.states.len() as u64).and_then(|()| pool::check())?;
        (self.sink)(batch, &self.roll)?;
        batch.clear();
        Ok(())
    }
}

/// Whether a long number has been cut short, as a spreadsheet or a float cuts `1.23457E+15`.
fn is_rounded(cell: &str) -> bool {
    cell.to_lowercase().contains("e+") && is_number(cell)
}
