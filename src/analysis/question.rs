//! What a user asks of a chain.

use super::measure::Measure;
use crate::chain::{Groups, Mix, Payoffs};
use crate::message::{Error, Result};

/// The rows to report.
#[derive(Clone, Debug)]
pub enum Start<W> {
    /// The states labelled `init`; or if there are none, all, and then the observed mix if the chain has one.
    Initial,
    /// Every state that is not a target.
    All,
    States(Vec<usize>),
    Mix(Mix<W>),
}

/// The quartiles and the 95th percentile.
pub const DEFAULT_LEVELS: &[f64] = &[0.25, 0.5, 0.75, 0.95];

/// What to find out. Start from [`Question::default`] or [`Question::measuring`], and chain what you need.
///
/// By default it stops at every absorbing state, and reports on the states labelled `init`, or else on all. It finds the
/// expected time, its standard deviation, the probability and, unless both the targets and the reported states number
/// more than 100, the absorption.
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
pub struct Question<W = f64> {
    pub(crate) targets: Option<Vec<usize>>,
    pub(crate) from: Start<W>,
    pub(crate) measures: Option<Vec<Measure>>,
    pub(crate) groups: Option<Groups>,
    pub(crate) levels: Option<Vec<f64>>,
    pub(crate) histogram: bool,
    pub(crate) payoffs: Payoffs<W>,
    pub(crate) discount: Option<W>,
    pub(crate) half_cycle: bool,
    pub(crate) at: Vec<f64>,
    /// The measure, and how many of its greatest elasticities to keep.
    pub(crate) sensitivity: Option<(Measure, usize)>,
    pub(crate) standard_errors: bool,
}

impl<W> Default for Question<W> {
    fn default() -> Self {
        Self {
            targets: None,
            from: Start::Initial,
            measures: None,
            groups: None,
            levels: None,
            histogram: false,
            payoffs: Payoffs::default(),
            discount: None,
            half_cycle: false,
            at: Vec::new(),
            sensitivity: None,
            standard_errors: false,
        }
    }
}

impl<W> Question<W> {
    /// The default question, for these measures only.
    pub fn measuring(measures: &[Measure]) -> Self {
        Self { measures: Some(measures.iter().map(|measure| measure.asked_as()).collect()), ..Self::default() }
    }

    /// Reports on these states, in this order. One that is listed twice is reported once.
    pub fn from_states(self, states: impl IntoIterator<Item = usize>) -> Self {
        Self { from: Start::States(states.into_iter().collect()), ..self }
    }

    /// Reports on every state that is not a target.
    pub fn from_all(self) -> Self {
        Self { from: Start::All, ..self }
    }

    /// Reports on this mix of states, as one row.
    pub fn from_mix(self, mix: Mix<W>) -> Self {
        Self { from: Start::Mix(mix), ..self }
    }

    /// Stops at these states.
    pub fn until(self, targets: impl IntoIterator<Item = usize>) -> Self {
        Self { targets: Some(targets.into_iter().collect()), ..self }
    }

    /// Sums absorption, visits, occupancy and the long run by these groups, and removes a group at a time.
    pub fn grouped(self, groups: Groups) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// Also reports what has happened by these times.
    pub fn at(self, times: impl IntoIterator<Item = f64>) -> Self {
        Self { at: times.into_iter().collect(), ..self }
    }

    /// Also finds the quantiles at these levels.
    pub fn with_quantiles(self, levels: impl IntoIterator<Item = f64>) -> Self {
        Self { levels: Some(levels.into_iter().collect()), ..self }
    }

    /// Also sketches the distribution of the time from the first reported row, for a picture.
    pub fn with_histogram(self) -> Self {
        Self { histogram: true, ..self }
    }

    /// Also finds the totals of these payoffs.
    pub fn paying(self, payoffs: Payoffs<W>) -> Self {
        Self { payoffs, ..self }
    }

    /// Discounts the payoffs at a rate R: one at time t counts (1 + R)^−t, or e^−Rt with rates.
    pub fn discounted(self, rate: W) -> Self {
        Self { discount: Some(rate), ..self }
    }

    /// Sums the states' payoffs by the trapezoid rule. For discrete time only.
    pub fn with_half_cycle(self) -> Self {
        Self { half_cycle: true, ..self }
    }

    /// Also finds, from one start, the `top` greatest elasticities of the expected time, the probability or the cost; or
    /// all, if `top` is 0. With times, they are for the last.
    pub fn with_sensitivity(self, measure: Measure, top: usize) -> Self {
        Self { sensitivity: Some((measure, top)), ..self }
    }

    /// Also estimates the sampling error. The chain must come from counts or histories.
    pub fn with_standard_errors(self) -> Self {
        Self { standard_errors: true, ..self }
    }
}

pub fn check_levels(levels: &[f64]) -> Result<()> {
    match levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
        Some(level) => Err(Error::input(format!("a quantile's level must be from 0 to 1, such as 0.95, not {level}"))),
        None => Ok(()),
    }
}
