//! What the user gets back.

use itertools::Itertools;

use super::histogram::Histogram;
use super::question::Measure;
use crate::engine::Method;
use crate::message::Warning;
use crate::number::Value;

/// Values by state, ascending. States whose value is exactly 0 are left out.
pub type ByState = Vec<(usize, Value)>;

/// The answer to a [`Question`](crate::Question). Each measure that was asked for has one entry for each row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The states that are reported.
    pub states: Vec<usize>,
    /// Whether one more row follows theirs, for the mix of states to start from.
    pub has_mix: bool,
    /// The states that were stopped at, ascending.
    pub targets: Vec<usize>,
    /// Infinite where a target may never be reached.
    pub expected: Option<Vec<Value>>,
    /// Undefined, with a warning, where it could not be proven.
    pub std_dev: Option<Vec<Value>>,
    /// The chance of ever reaching a target.
    pub probability: Option<Vec<Value>>,
    /// The chance of each target being the one reached.
    pub absorption: Option<Vec<ByState>>,
    /// Undefined where no target can be reached.
    pub conditional: Option<Vec<Value>>,
    /// The total of the payoff named `cost`, or else of the first. Its bound is relative to `gross_cost`.
    pub cost: Option<Vec<Value>>,
    /// The expected total of the costs' absolute values.
    pub gross_cost: Option<Vec<Value>>,
    /// The total of every payoff, that of `cost` first.
    pub costs: Vec<Totals>,
    /// Rows of the fundamental matrix.
    pub visits: Option<Vec<ByState>>,
    /// The levels of the quantiles.
    pub levels: Vec<f64>,
    /// A time for each level; undefined, with a warning, where it would take too long to find.
    pub quantiles: Option<Vec<Vec<Value>>>,
    /// P(steps = 0), P(steps = 1), and so on.
    pub distribution: Option<Vec<Vec<f64>>>,
    /// The same in fractions, for a chain of fractions.
    pub exact_distribution: Option<Vec<Vec<Value>>>,
    /// Missing where it would take too long, or no target can be reached.
    pub histogram: Option<Histogram>,
    /// What has happened by each time that was asked for, in rising order.
    pub at: Vec<Snapshot>,
    /// Each state's share of all time.
    pub long_run: Option<Vec<ByState>>,
    /// Each payoff per step, or per unit of time, in the long run.
    pub average_costs: Vec<Totals>,
    /// The share of the chance of reaching a target that is lost if each state led nowhere.
    pub removal: Option<Vec<ByState>>,
    /// The elasticities from the one row.
    pub sensitivity: Option<Sensitivity>,
    /// The sampling error, which is no part of any bound.
    pub standard_errors: Option<StandardErrors>,
    /// Measures that failed without a time limit, but did not spoil `at`. A warning says why.
    pub missing: Vec<Measure>,
    /// What is proven about each measure. A value under 1e-290 is only proven to be that small.
    pub guarantees: Vec<Guarantee>,
    /// The largest error among the `guarantees`, but for those of `std_dev` and `quantiles`, which may be looser.
    pub error_bound: f64,
    /// The method that was asked for.
    pub method: Method,
    /// The iterations of all iterative solves together.
    pub iterations: usize,
    /// (iterations so far, the bound that the residual gave then).
    pub history: Vec<(usize, f64)>,
    /// What the user should know about this answer.
    pub warnings: Vec<String>,
    /// The same, as values.
    pub cautions: Vec<Warning>,
}

/// What is proven about one measure of a report, at every time too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guarantee {
    /// The measure.
    pub measure: Measure,
    /// The relative error of each of its values; 0 where they are exact.
    pub error: f64,
}

/// One payoff's total, or its average, for each row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Totals {
    /// The payoff's name.
    pub name: String,
    /// The gains less the losses. Its bound is relative to `gross`.
    pub net: Vec<Value>,
    /// The same for the payoff's absolute value.
    pub gross: Vec<Value>,
}

impl Totals {
    pub(super) fn new(name: &str, rows: impl Iterator<Item = (Value, Value)>) -> Self {
        let (net, gross) = rows.unzip();
        Self { name: name.into(), net, gross }
    }

    pub(super) fn undefined(name: &str, rows: usize) -> Self {
        Self::new(name, std::iter::repeat_n((Value::Undefined, Value::Undefined), rows))
    }
}

/// What has happened by one time t, for each row. T is the time at which a target is reached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// The time t.
    pub time: f64,
    /// P(T ≤ t).
    pub probability: Option<Vec<Value>>,
    /// P(T > t), which is proven for itself.
    pub survival: Option<Vec<Value>>,
    /// The mean of min(T, t).
    pub expected: Option<Vec<Value>>,
    /// For each target, P(T ≤ t, and it is that one).
    pub absorption: Option<Vec<ByState>>,
    /// The chance of being in each state at t, targets included.
    pub occupancy: Option<Vec<ByState>>,
    /// What each payoff earns before min(T, t).
    pub costs: Vec<Totals>,
}

/// How a measure moves with the weights.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The measure.
    pub measure: Measure,
    /// The greatest in size first.
    pub elasticities: Vec<Elasticity>,
    /// Each is proven to within this share of the greatest.
    pub error: f64,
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

/// How far each measure would move with another sample of the same size. These are estimates, and are not proven.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StandardErrors {
    /// Undefined where the time is infinite.
    pub expected: Option<Vec<Value>>,
    /// Of the chance of ever reaching a target.
    pub probability: Option<Vec<Value>>,
    /// Of the first payoff's total.
    pub cost: Option<Vec<Value>>,
    /// Of each chance in [`Report::absorption`].
    pub absorption: Option<Vec<ByState>>,
    /// Of each effect in [`Report::removal`].
    pub removal: Option<Vec<ByState>>,
}

impl Report {
    pub(super) fn new(method: Method) -> Self {
        Self {
            states: Vec::new(),
            has_mix: false,
            targets: Vec::new(),
            expected: None,
            std_dev: None,
            probability: None,
            absorption: None,
            conditional: None,
            cost: None,
            gross_cost: None,
            costs: Vec::new(),
            visits: None,
            levels: Vec::new(),
            quantiles: None,
            distribution: None,
            exact_distribution: None,
            histogram: None,
            at: Vec::new(),
            long_run: None,
            average_costs: Vec::new(),
            removal: None,
            sensitivity: None,
            standard_errors: None,
            missing: Vec::new(),
            guarantees: Vec::new(),
            error_bound: 0.0,
            method,
            iterations: 0,
            history: Vec::new(),
            warnings: Vec::new(),
            cautions: Vec::new(),
        }
    }

    /// How many entries each measure has: one for each of `states`, and then one for the mix.
    pub fn rows(&self) -> usize {
        self.states.len() + usize::from(self.has_mix)
    }

    /// Each row's value of a measure that is one number. For a cost, that of the first payoff.
    pub fn column(&self, measure: Measure) -> Option<&[Value]> {
        match measure {
            Measure::Expected => self.expected.as_deref(),
            Measure::StdDev => self.std_dev.as_deref(),
            Measure::Probability => self.probability.as_deref(),
            Measure::Conditional => self.conditional.as_deref(),
            Measure::Cost => self.cost.as_deref(),
            Measure::AverageCost => self.average_costs.first().map(|totals| &totals.net[..]),
            _ => None,
        }
    }

    /// The value of such a measure from a reported state.
    pub fn value(&self, state: usize, measure: Measure) -> Option<&Value> {
        self.column(measure)?.get(self.row_of(state)?)
    }

    /// The probability, expected time or cost from a reported state by one of the times that were asked for.
    pub fn value_at(&self, state: usize, measure: Measure, time: f64) -> Option<&Value> {
        let snapshot = self.at.iter().find(|snapshot| snapshot.time == time)?;
        let column = match measure {
            Measure::Expected => snapshot.expected.as_ref(),
            Measure::Probability => snapshot.probability.as_ref(),
            Measure::Cost => snapshot.costs.first().map(|totals| &totals.net),
            _ => None,
        };
        column?.get(self.row_of(state)?)
    }

    /// The row of a reported state. It is quick where the states ascend, as they do by default.
    pub fn row_of(&self, state: usize) -> Option<usize> {
        self.states.binary_search(&state).ok().or_else(|| self.states.iter().position(|&other| other == state))
    }

    pub(super) fn guarantee(&mut self, guarantee: Guarantee) {
        match self.guarantees.iter_mut().find(|other| other.measure == guarantee.measure) {
            Some(other) => other.error = other.error.max(guarantee.error),
            None => self.guarantees.push(guarantee),
        }
    }

    /// Fills in the fields that follow from the others.
    pub(super) fn finished(mut self, tolerance: f64) -> Self {
        let is_apart = |guarantee: &&Guarantee| matches!(guarantee.measure, Measure::StdDev | Measure::Quantiles);
        let (apart, covered): (Vec<&Guarantee>, Vec<_>) = self.guarantees.iter().partition(is_apart);
        // A report that has nothing else must not pass for exact.
        let covered = if covered.is_empty() { apart } else { covered };
        self.error_bound = covered.iter().map(|guarantee| guarantee.error.min(tolerance)).fold(0.0, f64::max);
        (self.cost, self.gross_cost) = self.costs.first().map(|first| (first.net.clone(), first.gross.clone())).unzip();
        self.cautions = self.cautions.into_iter().unique_by(Warning::to_string).collect();
        self.warnings = Warning::texts(&self.cautions);
        self
    }
}
