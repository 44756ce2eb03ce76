//! A question about one position of a game, and its answer.

use crate::analysis::{DEFAULT_LEVELS, Histogram};
use crate::engine::Method;
use crate::message::Warning;
use crate::number::Value;

/// What to find out about a game. Start from [`Query::default`] or [`Query::at`] and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// Each player's position. By default, the start.
    pub position: Option<Vec<i64>>,
    /// Whose turn it is, from 1.
    pub turn: usize,
    /// The levels of the quantiles.
    pub levels: Vec<f64>,
    /// Whether to find nothing but the expected length, which is quicker.
    pub expected_only: bool,
    /// Whether to sketch the distribution of the length, for a plot.
    pub histogram: bool,
    /// Whether to find how often each square is visited.
    pub visits: bool,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            position: None,
            turn: 1,
            levels: DEFAULT_LEVELS.to_vec(),
            expected_only: false,
            histogram: false,
            visits: false,
        }
    }
}

impl Query {
    /// The default query at this position and turn.
    pub fn at(position: &[i64], turn: usize) -> Self {
        Self { position: Some(position.to_vec()), turn, ..Self::default() }
    }
}

/// How long a game will last, and who will win it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outlook {
    /// Each player's position.
    pub position: Vec<i64>,
    /// The turns to come, the present one and the last included.
    pub expected: Value,
    /// Their standard deviation, good to 1e-6 or the tolerance, whichever is looser.
    pub std_dev: Value,
    /// The chance of winning by seat, player 1 first.
    pub win: Vec<Value>,
    /// For each level, the least n with P(turns ≤ n) ≥ level. Level 1 gives the most turns that the game can
    /// last, which may be infinite.
    pub quantiles: Vec<Value>,
    /// The distribution of the length, if it was asked for and could be had.
    pub histogram: Option<Histogram>,
    /// If they were asked for, each position with the spins that are expected from it, of the player whose turn it is,
    /// playing on to the goal whatever the others do.
    pub visits: Vec<(i64, Value)>,
    /// The proven relative error of `expected`, `win` and `visits`.
    pub error_bound: f64,
    /// The method that gave the answer.
    pub method: Method,
    /// The independent method that confirmed it, if one ran.
    pub cross_check: Option<CrossCheck>,
    /// What the user should know about this answer.
    pub warnings: Vec<Warning>,
}

impl Outlook {
    pub(super) fn new(method: Method, expected: Value) -> Self {
        Self {
            position: Vec::new(),
            expected,
            std_dev: Value::Undefined,
            win: Vec::new(),
            quantiles: Vec::new(),
            histogram: None,
            visits: Vec::new(),
            error_bound: 0.0,
            method,
            cross_check: None,
            warnings: Vec::new(),
        }
    }
}

/// A second method's verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrossCheck {
    /// The second method.
    pub method: Method,
    /// The largest relative difference between the two, in the expected length and the chances of winning.
    pub difference: f64,
}
