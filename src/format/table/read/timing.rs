//! A table's column of times, by which each state's rows of one time get a name of their own.

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::batch::{Batch, Roll};
use crate::chain::Calendar;
use crate::format::draft::entries::on_line;
use crate::format::options::ReadOptions;
use crate::format::table::parted::KeyColumn;
use crate::format::table::times::{TimeFormat, may_be_dates};
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Fraction, Number};

/// A column of times, and where the chain starts in it.
pub struct Timing {
    pub column: KeyColumn,
    times: Vec<Result<Fraction>>,
    pub calendar: Calendar,
}

impl Timing {
    pub fn new(column: KeyColumn, options: &ReadOptions) -> Result<Self> {
        if options.time_format.as_deref().map(TimeFormat::given) != Some(TimeFormat::Number) {
            refuse_dates(&column)?;
        }
        let times = column.times();
        let start = match options.start_time {
            Some(start) => Fraction::from_float(start)
                .ok_or_else(|| Error::input(message![Setting::StartTime, " is no finite number"]))?,
            None => times.iter().flatten().min().cloned().unwrap_or_else(Fraction::zero),
        };
        let calendar = Calendar { column: Some(column.heading.clone()), start };
        Ok(Self { column, times, calendar })
    }

    fn on_line(&self, line: usize) -> Result<&Fraction> {
        let time = self.column.on_line(line).map(|index| self.times[index].as_ref().map_err(Error::clone));
        time.unwrap_or_else(|| Err(Error::input("this row has no time"))).map_err(|error| on_line(error, line))
    }
}

/// From 202312 to 202401 is one month, and not 89 steps. Where each is 1 after the last, both readings agree.
fn refuse_dates(column: &KeyColumn) -> Result<()> {
    let values = column.values.iter().map(String::as_str).sorted().collect_vec();
    let count_up = values.iter().filter_map(|value| value.parse::<u64>().ok()).tuple_windows().all(|(a, b)| a + 1 == b);
    if count_up || !may_be_dates(&values) {
        return Ok(());
    }
    let (first, heading) = (quoted(values[0]), quoted(&column.heading));
    Err(Error::input(format!("times such as {first} under {heading} may be dates; if so, count the steps as 0, 1, 2"))
        .offer("they are plain numbers", Setting::TimeFormat.to("number")))
}

/// Gives each state at each time a name of its own.
pub struct Relabeller<'a> {
    pub timing: &'a Timing,
    pub options: &'a ReadOptions,
    /// The states, and the states at their times.
    pub roll: Roll,
    /// Each state at a time, with its number among those.
    pub listed: indexmap::IndexMap<(usize, &'a Fraction), usize, FxBuildHasher>,
    /// The name that each state's rows have in the table.
    pub written: FxHashMap<usize, u32>,
}

impl<'a> Relabeller<'a> {
    pub fn relabel<W>(&mut self, batch: &mut Batch<W>, given: &Roll) -> Result<()> {
        for (pair, &line) in batch.states.as_chunks_mut::<2>().0.iter_mut().zip(&batch.lines) {
            let [from, to] =
                pair.map(|state| self.roll.states.intern(self.options.renamed(&given.states[state as usize])));
            if *self.written.entry(from).or_insert(pair[0]) != pair[0] {
                let fault = " cannot join two states that both have rows by time; join them in the table";
                return Err(Error::input(message![Setting::Rename, fault]));
            }
            let (time, names) = (self.timing.on_line(line as usize)?, &mut self.roll.states);
            let own = *self.listed.entry((from, time)).or_insert_with(|| {
                // A message puts a name in quotes, which makes this 'B' at year '2026'.
                let name = format!("{}' at {} '{}", &names[from], self.timing.column.heading, figure(time.to_f64()));
                let name = if names.contains(&name) { format!("{name} ({time})") } else { name };
                names.intern(&name)
            });
            *pair = [own as u32, if to == from { own } else { to } as u32];
        }
        Ok(())
    }
}
