//! What the user gets back.

use crate::number::Value;
use crate::options::Method;

/// Values by state, ascending. States whose value is exactly 0 are left out.
pub type ByState = Vec<(usize, Value)>;

/// The answer to a [`Question`](crate::Question). Each measure that was asked for has one entry for each of `states`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The states that are reported.
    pub states: Vec<usize>,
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
    /// Its bound is relative to `gross_cost`.
    pub cost: Option<Vec<Value>>,
    /// The expected total of the costs' absolute values.
    pub gross_cost: Option<Vec<Value>>,
    /// Rows of the fundamental matrix.
    pub visits: Option<Vec<ByState>>,
    /// A whole number for each level; undefined, with a warning, where it would take too long to find.
    pub quantiles: Option<Vec<Vec<Value>>>,
    /// P(steps = 0), P(steps = 1), and so on.
    pub distribution: Option<Vec<Vec<f64>>>,
    /// Missing where it would take too long, or no target can be reached.
    pub histogram: Option<Histogram>,
    /// The proven relative error of every expected time, probability, absorption, conditional time, cost and visit
    /// count. A value under 1e-290 is only proven to be that small.
    pub error_bound: f64,
    /// The method that was asked for.
    pub method: Method,
    /// The iterations of all iterative solves together.
    pub iterations: usize,
    /// (iterations so far, the bound that the residual gave then).
    pub history: Vec<(usize, f64)>,
    /// What the user should know about this answer.
    pub warnings: Vec<String>,
}

impl Report {
    pub(crate) fn new(states: Vec<usize>, targets: Vec<usize>, method: Method) -> Self {
        Self {
            states,
            targets,
            expected: None,
            std_dev: None,
            probability: None,
            absorption: None,
            conditional: None,
            cost: None,
            gross_cost: None,
            visits: None,
            quantiles: None,
            distribution: None,
            histogram: None,
            error_bound: 0.0,
            method,
            iterations: 0,
            history: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// The distribution of the time in equal bins, up to about its 99.5th percentile. It is for pictures, and is not proven.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Histogram {
    /// The steps, or time, in one bin.
    pub width: f64,
    /// Entry k is the chance that the time is above k widths and at most k + 1.
    pub mass: Vec<f64>,
}

impl Histogram {
    const MOST_BINS: usize = 240;

    /// Collects bins until they hold nearly all of `total`. `next(doublings)` gives the mass of the next bin, of
    /// `width × 2^doublings`, or `None` to give up.
    pub(crate) fn collect(width: f64, total: f64, mut next: impl FnMut(u32) -> Option<f64>) -> Option<Self> {
        let (mut histogram, mut doublings, mut held) = (Self { width, mass: Vec::new() }, 0, 0.0);
        while held < 0.995 * total {
            if histogram.mass.len() == Self::MOST_BINS {
                histogram.mass = histogram.mass.chunks(2).map(|pair| pair.iter().sum()).collect();
                (histogram.width, doublings) = (2.0 * histogram.width, doublings + 1);
            }
            let mass = next(doublings)?;
            histogram.mass.push(mass);
            held += mass;
        }
        Some(histogram)
    }
}
