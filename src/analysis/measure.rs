//! The things that can be found out about a chain, and their names.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::message::words::choose;
use crate::message::{Error, Result};

/// Something to find out about the way from a state to the targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The mean hitting time: the expected steps, or time, until a target.
    Expected,
    /// Their standard deviation, good to 1e-6 or the tolerance, whichever is looser.
    StdDev,
    /// The probability of ever reaching a target.
    Probability,
    /// The probability of each target being the one reached.
    Absorption,
    /// The expected steps, given that a target is reached.
    Conditional,
    /// The expected total of each payoff until a target.
    Cost,
    /// The expected steps, or time, spent in each state: the fundamental matrix.
    Visits,
    /// For each level, the least n with P(steps ≤ n) ≥ level; or with rates the least such time, good to 1e-6 or the
    /// tolerance. Level 1 is infinite unless the time is bounded.
    Quantiles,
    /// P(steps = n) for each n, until less than 1e-9 is left to come. Discrete time only.
    Distribution,
    /// The probability of being in each state at each time that is asked for.
    Occupancy,
    /// Each state's share of all time: the stationary distribution.
    LongRun,
    /// Each payoff per step, or per unit of time, in the long run.
    AverageCost,
    /// Of the probability of reaching a target from one start, the share that is lost if each state led nowhere.
    Removal,
    /// For paths with conversions: those, and their value, shared among the channels by their removal effects.
    Attribution,
    /// The mean first passage time to each state, whatever the targets.
    Passage,
    /// The mean time from entering a state, or from a step in it, until the next such, whatever the targets.
    ReturnTime,
    /// By a time, the probability of not having reached a target. It comes with [`Measure::Probability`].
    Survival,
}

impl Measure {
    /// The measures that can be asked for, in the order in which a report has them.
    pub const ALL: &'static [Self] = &[
        Self::Expected,
        Self::StdDev,
        Self::Probability,
        Self::Conditional,
        Self::ReturnTime,
        Self::Cost,
        Self::AverageCost,
        Self::Absorption,
        Self::Visits,
        Self::Occupancy,
        Self::LongRun,
        Self::Removal,
        Self::Attribution,
        Self::Passage,
        Self::Quantiles,
        Self::Distribution,
    ];

    /// The field's own names for some, which are taken wherever a measure is named.
    pub const ALIASES: &'static [(&'static str, Self)] = &[
        ("stationary", Self::LongRun),
        ("steady_state", Self::LongRun),
        ("hitting_time", Self::Expected),
        ("mttf", Self::Expected),
        ("fundamental", Self::Visits),
    ];

    /// Whether it may be proven less closely than the tolerance, and so stands apart from a report's `error_bound`.
    pub(crate) fn is_apart(self) -> bool {
        matches!(self, Self::StdDev | Self::Quantiles)
    }

    /// The measure that is asked for to get this one.
    pub(crate) fn asked_as(self) -> Self {
        if self == Self::Survival { Self::Probability } else { self }
    }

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
            Self::Attribution => "attribution",
            Self::Passage => "passage",
            Self::ReturnTime => "return_time",
            Self::Survival => "survival",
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
        let own = Self::ALL.iter().map(|&measure| (measure.name(), measure));
        choose(name, &own.chain(Self::ALIASES.iter().copied()).collect_vec())
    }
}
