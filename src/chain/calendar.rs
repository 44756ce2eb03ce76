//! Times as a user gives them, and as a chain counts them: from its start.

use itertools::Itertools;

use super::Time;
use crate::message::words::figure;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Fraction, Number};

/// What a chain's times are counted in.
#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    /// The heading of the times, where they came from a table.
    pub column: Option<String>,
    /// The time at which the chain begins.
    pub start: Fraction,
}

impl Calendar {
    /// How long after the start a time is; 0 for any before it.
    pub fn elapsed(&self, time: &Fraction, kind: Time) -> Result<f64> {
        let is_whole =
            |time: &Fraction| time.to_f64().abs() < 1e15 && Fraction::from_f64(time.to_f64().round()) == *time;
        if let Some(odd) = [time, &self.start].into_iter().find(|time| kind == Time::Discrete && !is_whole(time)) {
            let odd = figure(odd.to_f64());
            return Err(Error::input(format!(
                "this chain moves in steps, so a time is a whole number under 1e15, not {odd}"
            )));
        }
        let elapsed = time.minus(&self.start).to_f64().max(0.0);
        if elapsed.is_finite() { Ok(elapsed) } else { Err(Error::input("a time is outside the range of a float")) }
    }

    /// The error for something that is first listed after the start.
    pub fn too_late(&self, subject: &str, first: &Fraction) -> Error {
        let [first, start] = [first, &self.start].map(|time| figure(time.to_f64()));
        Error::input(message![
            format!(
                "{subject} is first listed at {first}, but the chain starts at {start}; list it from then too, or give "
            ),
            Setting::StartTime.to(first)
        ])
    }
}

/// Each as the decimal that it stands for. They must all differ.
pub(super) fn exact_times(times: impl Iterator<Item = f64>) -> Result<Vec<Fraction>> {
    let times: Option<Vec<Fraction>> = times.map(Fraction::from_float).collect();
    times
        .filter(|times| times.iter().all_unique())
        .ok_or_else(|| Error::input("the times must be finite, and all differ"))
}
