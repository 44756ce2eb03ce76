//! What the user gets back.

use itertools::Itertools;

use super::array::Array;
use super::attribution::Attribution;
use super::histogram::Histogram;
use super::measure::Measure;
use super::parts::{Part, Parts};
use crate::chain::Groups;
use crate::engine::{Method, Trace};
use crate::message::Warning;
use crate::number::Value;

/// A row of a [`Report`] that is for no one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LastRow {
    /// The mix of states to start from.
    Mix,
    /// Any state of a large chain, as all have the same long run.
    Any,
}

impl LastRow {
    /// What the output calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mix => "start mix",
            Self::Any => "any",
        }
    }
}

/// The answer to a [`Question`](crate::Question): an [`Array`] for each measure, with a row for each start.
#[derive(Clone, Debug)]
pub struct Report {
    /// The proven relative error of every value, but for `std_dev` and `quantiles`, which may be looser.
    pub error_bound: f64,
    pub(crate) state_count: usize,
    pub(crate) states: Vec<usize>,
    pub(crate) last_row: Option<LastRow>,
    pub(crate) targets: Vec<usize>,
    pub(crate) groups: Option<Groups>,
    pub(crate) times: Vec<f64>,
    pub(crate) arrays: Vec<Array>,
    pub(crate) missing: Vec<Measure>,
    pub(crate) sensitivity: Option<Sensitivity>,
    pub(crate) attribution: Option<Attribution>,
    pub(crate) histogram: Option<Histogram>,
    pub(crate) method: Method,
    pub(crate) trace: Trace,
    pub(crate) warnings: Vec<Warning>,
}

/// How a measure moves with the weights.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The measure.
    pub measure: Measure,
    /// The time by which it is taken, if any.
    pub time: Option<f64>,
    /// The greatest in size first.
    pub elasticities: Vec<Elasticity>,
    /// Each is proven to within this share of the greatest; or where all are given as 0, to within this much.
    pub error: f64,
}

impl Sensitivity {
    /// The size of the greatest elasticity.
    pub fn greatest(&self) -> f64 {
        self.elasticities.first().map_or(0.0, |first| first.elasticity.abs())
    }
}

/// The per cent by which a measure moves when one weight grows by one per cent, and in steps its row is scaled back.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Elasticity {
    /// The state that the transition leaves.
    pub from: usize,
    /// The state that it enters.
    pub to: usize,
    /// That per cent.
    pub elasticity: f64,
}

impl Report {
    /// The states that have a row.
    pub fn states(&self) -> &[usize] {
        &self.states
    }

    /// The row that follows theirs, if any.
    pub fn last_row(&self) -> Option<LastRow> {
        self.last_row
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.states.len() + usize::from(self.last_row.is_some())
    }

    /// The row of a reported state. It is quick where the states ascend, as they do by default.
    pub fn row_of(&self, state: usize) -> Option<usize> {
        let own =
            self.states.binary_search(&state).ok().or_else(|| self.states.iter().position(|&other| other == state));
        own.or((self.last_row == Some(LastRow::Any) && state < self.state_count).then_some(0))
    }

    /// The states that were stopped at, ascending.
    pub fn targets(&self) -> &[usize] {
        &self.targets
    }

    /// The groups that results are summed by.
    pub fn groups(&self) -> Option<&Groups> {
        self.groups.as_ref()
    }

    /// The groups that hold a target, and then the targets that are in none.
    pub fn endings(&self) -> Vec<Part> {
        Parts::of(self.targets.iter().copied(), self.groups(), self.state_count).keys
    }

    /// The groups, and then the states that are in none.
    pub fn parts(&self) -> Vec<Part> {
        Parts::of(0..self.state_count, self.groups(), self.state_count).keys
    }

    /// The times that were asked for, ascending.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// Everything that was found.
    pub fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    pub(crate) fn find(&self, measure: Measure, is_by_time: bool, is_standard_error: bool) -> Option<&Array> {
        self.arrays.iter().find(|array| {
            (array.measure, array.is_by_time, array.is_standard_error) == (measure, is_by_time, is_standard_error)
        })
    }

    /// A measure without a time limit.
    pub fn array(&self, measure: Measure) -> Option<&Array> {
        self.find(measure, false, false)
    }

    /// A measure by each of the times.
    pub fn array_by_time(&self, measure: Measure) -> Option<&Array> {
        self.find(measure, true, false)
    }

    /// How far each value of one of the arrays would move with another sample of the same size.
    pub fn standard_errors(&self, of: &Array) -> Option<&Array> {
        self.find(of.measure, of.is_by_time, true)
    }

    /// The value from a reported state of a measure that is one number. For a cost, that of the first payoff.
    pub fn value(&self, state: usize, measure: Measure) -> Option<Value> {
        Some(self.array(measure).filter(|array| array.is_scalar())?.value(self.row_of(state)?, 0))
    }

    /// The same by one of the times that were asked for.
    pub fn value_at(&self, state: usize, measure: Measure, time: f64) -> Option<Value> {
        let line = self.row_of(state)? * self.times.len() + self.times.iter().position(|&own| own == time)?;
        Some(self.array_by_time(measure).filter(|array| array.is_scalar())?.value(line, 0))
    }

    /// Each measure's proven relative error, at every time too.
    pub fn guarantees(&self) -> Vec<(Measure, f64)> {
        let proven = || self.arrays.iter().filter(|array| !array.is_standard_error);
        let error = |measure| match measure {
            Measure::Attribution => self.attribution.as_ref().map(|attribution| attribution.error),
            _ => proven().filter(|array| array.measure.asked_as() == measure).map(Array::error).reduce(f64::max),
        };
        Measure::ALL.iter().filter_map(|&measure| Some((measure, error(measure)?))).collect()
    }

    /// The measures that failed without a time limit, but did not spoil those by time. A warning says why.
    pub fn missing(&self) -> &[Measure] {
        &self.missing
    }

    /// The elasticities from the one row.
    pub fn sensitivity(&self) -> Option<&Sensitivity> {
        self.sensitivity.as_ref()
    }

    /// The channels' credit, which has no [`Array`].
    pub fn attribution(&self) -> Option<&Attribution> {
        self.attribution.as_ref()
    }

    /// There is none where it would take too long, or no target can be reached.
    pub fn histogram(&self) -> Option<&Histogram> {
        self.histogram.as_ref()
    }

    /// The method that was asked for.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The iterations of all iterative solves together.
    pub fn iterations(&self) -> usize {
        self.trace.iterations
    }

    /// The work on components with cycles, in entries of a matrix that were touched. It is the same on every machine.
    pub fn work(&self) -> f64 {
        self.trace.work
    }

    /// What the user should know about this answer.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Puts the arrays in order, and fills in what follows from them.
    pub(super) fn finished(mut self) -> Self {
        let rank = |array: &Array| match array.measure {
            // By a time, the probabilities come first.
            Measure::Probability | Measure::Survival if array.is_by_time => None,
            measure => Measure::ALL.iter().position(|&other| other == measure),
        };
        self.arrays.sort_by_key(|array| (array.is_standard_error, array.is_by_time, rank(array)));
        let worst = |is_apart: bool| {
            let covered =
                self.arrays.iter().filter(|array| !array.is_standard_error && array.measure.is_apart() == is_apart);
            let attributed = self.attribution.iter().filter(|_| !is_apart).map(|attribution| attribution.error);
            covered.map(Array::error).chain(attributed).reduce(f64::max)
        };
        // A report that has nothing else must not pass for exact.
        self.error_bound = worst(false).or(worst(true)).unwrap_or(0.0);
        self.warnings = self.warnings.into_iter().unique_by(Warning::to_string).collect();
        self
    }
}
