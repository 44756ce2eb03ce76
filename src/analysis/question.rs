//! What a user asks of a chain.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::chain::{Costs, Mix, Payoffs};
use crate::message::words::choose;
use crate::message::{Error, Result};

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
    /// The expected total of each payoff until a target.
    Cost,
    /// The expected steps, or time, spent in each state.
    Visits,
    /// For each of [`Question::levels`], the least n with P(steps ≤ n) ≥ level − 1e-12; or with rates the least t with
    /// P(time ≤ t) ≥ level, good to 1e-6 or the tolerance. Level 1 is infinite unless the time is bounded.
    Quantiles,
    /// P(steps = n) for each n, until less than 1e-9 is left to come. Discrete time only.
    Distribution,
    /// The chance of being in each state at each time of [`Question::at`].
    Occupancy,
    /// Each state's share of all time.
    LongRun,
    /// Each payoff per step, or per unit of time, in the long run.
    AverageCost,
    /// Of the chance of reaching a target from one start, the share that is lost if each state led nowhere.
    Removal,
}

impl Measure {
    /// The measures of the way to the targets, which can all be asked at once.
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

    /// The other measures, each of which needs something more of the question.
    pub const FURTHER: &'static [Self] = &[Self::Occupancy, Self::LongRun, Self::AverageCost, Self::Removal];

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
            Self::Occupancy => "occupancy",
            Self::LongRun => "long_run",
            Self::AverageCost => "average_cost",
            Self::Removal => "removal",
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
        choose(name, &Self::ALL.iter().chain(Self::FURTHER).map(|&measure| (measure.name(), measure)).collect_vec())
    }
}

/// The states to report on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// The states labelled `init`; or if there are none, all, and then the observed mix if the chain has one.
    #[default]
    Initial,
    /// Every state that is not a target.
    All,
    /// These states, in this order. One that is listed twice is reported once.
    States(Vec<usize>),
}

/// The quartiles and the 95th percentile.
pub const DEFAULT_LEVELS: &[f64] = &[0.25, 0.5, 0.75, 0.95];

/// What to find out. Start from [`Question::default`] or [`Question::measuring`], and set or chain what you need.
///
/// ```
/// use kumquat::{Costs, Measure, Payoffs, Question};
///
/// let question = Question::measuring(&[Measure::Probability])
///     .from_states([0])
///     .until([2])
///     .at([1.0, 5.0])
///     .paying(Payoffs::named("fees", Costs::new(vec![30.0, 10.0, 0.0])))
///     .discounted(0.035);
/// ```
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
    /// More payoffs, by name. Giving any adds [`Measure::Cost`].
    pub payoffs: Payoffs<W>,
    /// A rate R: a payoff at time t counts (1 + R)^−t, or e^−Rt with rates.
    pub discount: Option<W>,
    /// Whether state payoffs are summed by the trapezoid rule. Discrete time only.
    pub half_cycle: bool,
    /// The times to report on, in [`Report::at`](crate::Report::at).
    pub at: Vec<f64>,
    /// A mix of states to start from, as the one row of the report. `from` must then be left as it is.
    pub mix: Option<Mix<W>>,
    /// The measure whose elasticities to find, from one start: expected, probability or cost.
    pub sensitivity: Option<Measure>,
    /// How many of the greatest elasticities to keep, or 0 for all; 100 by default.
    pub top: usize,
    /// Whether to estimate the sampling error. The chain must come from counts or histories.
    pub standard_errors: bool,
}

impl<W> Default for Question<W> {
    fn default() -> Self {
        Self {
            targets: None,
            from: Start::Initial,
            measures: None,
            costs: None,
            levels: None,
            histogram: false,
            payoffs: Payoffs::default(),
            discount: None,
            half_cycle: false,
            at: Vec::new(),
            mix: None,
            sensitivity: None,
            top: 100,
            standard_errors: false,
        }
    }
}

impl<W> Question<W> {
    /// The default question, for these measures only.
    pub fn measuring(measures: &[Measure]) -> Self {
        Self { measures: Some(measures.to_vec()), ..Self::default() }
    }

    /// Reports on these states.
    pub fn from_states(self, states: impl IntoIterator<Item = usize>) -> Self {
        Self { from: Start::States(states.into_iter().collect()), ..self }
    }

    /// Reports on this mix of states.
    pub fn from_mix(self, mix: Mix<W>) -> Self {
        Self { mix: Some(mix), ..self }
    }

    /// Stops at these states.
    pub fn until(self, targets: impl IntoIterator<Item = usize>) -> Self {
        Self { targets: Some(targets.into_iter().collect()), ..self }
    }

    /// Also reports what has happened by these times.
    pub fn at(self, times: impl IntoIterator<Item = f64>) -> Self {
        Self { at: times.into_iter().collect(), ..self }
    }

    /// Also finds the quantiles at these levels.
    pub fn with_quantiles(self, levels: impl IntoIterator<Item = f64>) -> Self {
        Self { levels: Some(levels.into_iter().collect()), ..self }
    }

    /// Also finds the totals of these payoffs.
    pub fn paying(self, payoffs: Payoffs<W>) -> Self {
        Self { payoffs, ..self }
    }

    /// Discounts the payoffs at this rate.
    pub fn discounted(self, rate: W) -> Self {
        Self { discount: Some(rate), ..self }
    }
}

pub fn check_levels(levels: &[f64]) -> Result<()> {
    match levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
        Some(level) => Err(Error::input(format!("a quantile's level must be from 0 to 1, such as 0.95, not {level}"))),
        None => Ok(()),
    }
}
