//! A report in the making, with the engine that every measure shares.

use super::array::Array;
use super::ledger::Ledger;
use super::measure::Measure;
use super::parts::Parts;
use super::report::Report;
use super::scope::Scope;
use crate::chain::Chain;
use crate::engine::{Engine, Options};
use crate::message::{Error, ErrorKind, Message, Result, Setting, Warning, WarningKind, limits, message};
use crate::number::{Weight, relative_error};

/// For measures that take a solve for each start or target: the limit on solves × transitions.
const MOST_WORK: usize = 5_000_000_000;
/// Many columns of a full matrix are solved together, and take this many times less.
const FULL_GAIN: usize = 100;

/// A measure's values, with what is proven about them.
pub type Measured = Result<(Array, Ledger)>;

pub struct Inquiry<'a, W: Weight> {
    pub chain: &'a Chain<W>,
    pub scope: &'a Scope<'a, W>,
    pub options: &'a Options,
    /// The log error allowed in a reported value.
    pub tolerance: f64,
    pub engine: Engine<'a, W>,
    /// The engine for payoffs, where they have a discount.
    pub discounted: Option<Engine<'a, W>>,
    pub report: Report,
}

impl<'a, W: Weight> Inquiry<'a, W> {
    pub fn rows(&self) -> usize {
        self.engine.starts().len()
    }

    /// The columns for some states, which ascend.
    pub fn parts(&self, states: impl IntoIterator<Item = usize>) -> Parts {
        Parts::of(states, self.scope.groups, self.chain.state_count())
    }

    /// The columns for every state that a walk can be in.
    pub fn reached_parts(&self) -> Parts {
        self.parts(itertools::merge(self.engine.live_states(), self.engine.entered_targets()))
    }

    /// The engine that a measure is found by.
    pub fn engine_for(&mut self, measure: Measure) -> &mut Engine<'a, W> {
        self.discounted.as_mut().filter(|_| measure == Measure::Cost).unwrap_or(&mut self.engine)
    }

    pub fn warn(&mut self, kind: WarningKind, text: impl Into<Message>) {
        self.report.warnings.push(Warning::new(kind, text));
    }

    /// The one way into the report for a proven measure: refuses it if its bound is past the tolerance.
    pub fn vouch(&mut self, (array, ledger): (Array, Ledger)) -> Result<()> {
        ledger.check_range()?;
        let error = relative_error(ledger.error);
        // Those that stand apart have left out each value that could not be proven.
        let error = if array.measure.is_apart() { error } else { self.options.accept(error)? };
        self.report.arrays.push(Array { error, ..array });
        self.report.warnings.extend(ledger.warning());
        Ok(())
    }

    /// Takes a measure without a time limit, if it is wanted.
    pub fn take(&mut self, measure: Measure, find: fn(&mut Self) -> Measured) -> Result<()> {
        if !self.scope.wants(measure) {
            return Ok(());
        }
        find(self).and_then(|found| self.vouch(found)).or_else(|error| self.leave_out(measure, error))
    }

    /// Beside what has happened by a time, the failure of a measure without a time limit is only a warning.
    pub fn leave_out(&mut self, measure: Measure, error: Error) -> Result<()> {
        if self.scope.times.is_empty() || !matches!(error.kind(), ErrorKind::Unproven | ErrorKind::Limit) {
            return Err(error);
        }
        self.report.missing.push(measure);
        self.warn(
            WarningKind::Missing,
            message![format!("{measure} without a time limit is left undefined: "), error.message()],
        );
        Ok(())
    }

    /// Refuses a table of so many rows and columns if it is too large, or if a solve for each of the fewer takes too long.
    pub fn check_size(&self, measure: &str, rows: usize, columns: usize) -> Result<()> {
        let solves = rows.min(columns);
        if solves > 1 && rows * columns > limits::VALUES {
            return Err(past_the_limit(measure, solves));
        }
        self.check_work(measure, solves, solves * (self.chain.transition_count() + self.chain.state_count()))
    }

    /// The work is in solves × transitions.
    pub fn check_work(&self, measure: &str, solves: usize, work: usize) -> Result<()> {
        let is_full = 10 * self.chain.transition_count() >= self.chain.state_count().pow(2);
        if solves > 1 && work > MOST_WORK * if is_full { FULL_GAIN } else { 1 } {
            return Err(past_the_limit(measure, solves));
        }
        Ok(())
    }
}

fn past_the_limit(measure: &str, solves: usize) -> Error {
    let limit = format!("{measure} would take {solves} solves of this chain, which is past the limit; ");
    // Removal is always from one start.
    let fewer = match measure {
        "removal" => message!["sum the states with "],
        _ => message!["report fewer states with ", Setting::From, ", sum them with "],
    };
    Error::limit(message![limit, fewer, Setting::Group, ", or leave it out with ", Setting::Measures])
}
