//! What a user asks of a chain.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::chain::Costs;
use crate::error::{Error, Result};
use crate::words::choose;

/// Something to find out about the way from a state to the targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The expected steps, or time, until a target.
    Expected,
    /// Their standard deviation, good to 1e-6 or the tolerance, whichever is looser.
    StdDev,
    /// The chance of ever reaching a target.
    Probability,
    /// The chance of each target being the one reached.
    Absorption,
    /// The expected steps, given that a target is reached.
    Conditional,
    /// The expected total of [`Question::costs`] until a target.
    Cost,
    /// The expected steps, or time, spent in each state.
    Visits,
    /// For each of [`Question::levels`], the least n with P(steps ≤ n) ≥ level − 1e-12. Discrete time only.
    Quantiles,
    /// P(steps = n) for each n, until less than 1e-9 is left to come. Discrete time only.
    Distribution,
}

impl Measure {
    /// Every measure.
    pub const ALL: &'static [Self] = &[
        Self::Expected,
        Self::StdDev,
        Self::Probability,
        Self::Absorption,
        Self::Conditional,
        Self::Cost,
        Self::Visits,
        Self::Quantiles,
        Self::Distribution,
    ];

    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Expected => "expected",
            Self::StdDev => "std_dev",
            Self::Probability => "probability",
            Self::Absorption => "absorption",
            Self::Conditional => "conditional",
            Self::Cost => "cost",
            Self::Visits => "visits",
            Self::Quantiles => "quantiles",
            Self::Distribution => "distribution",
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose(name, &Self::ALL.iter().map(|&measure| (measure.name(), measure)).collect_vec())
    }
}

/// The states to report on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// The states labelled `init`, or all if there are none.
    #[default]
    Initial,
    /// Every state that is not a target.
    All,
    /// These states, in this order. One that is listed twice is reported once.
    States(Vec<usize>),
}

/// The quartiles and the 95th percentile.
pub const DEFAULT_LEVELS: &[f64] = &[0.25, 0.5, 0.75, 0.95];

/// What to find out. Start from [`Question::default`] or [`Question::measuring`] and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question<W = f64> {
    /// Where to stop. By default, at every absorbing state.
    pub targets: Option<Vec<usize>>,
    /// Where to start.
    pub from: Start,
    /// By default the expected time, its standard deviation, the probability and, unless both the targets and the
    /// reported states number more than 100, the absorption.
    pub measures: Option<Vec<Measure>>,
    /// What the states cost. Giving costs adds [`Measure::Cost`].
    pub costs: Option<Costs<W>>,
    /// The levels of the quantiles; by default [`DEFAULT_LEVELS`]. Giving levels adds [`Measure::Quantiles`].
    pub levels: Option<Vec<f64>>,
    /// Whether to sketch the distribution of the time from the first reported state, for a plot.
    pub histogram: bool,
}

impl<W> Default for Question<W> {
    fn default() -> Self {
        Self { targets: None, from: Start::Initial, measures: None, costs: None, levels: None, histogram: false }
    }
}

impl<W> Question<W> {
    /// The default question, for these measures only.
    pub fn measuring(measures: &[Measure]) -> Self {
        Self { measures: Some(measures.to_vec()), ..Self::default() }
    }
}

pub fn check_levels(levels: &[f64]) -> Result<()> {
    match levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
        Some(level) => Err(Error::input(format!("a quantile's level must be from 0 to 1, such as 0.95, not {level}"))),
        None => Ok(()),
    }
}
