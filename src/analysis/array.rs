//! One measure's values, in a flat array.

use std::borrow::Cow;

use super::measure::Measure;
use super::parts::Part;
use crate::number::Value;

/// What an [`Array`]'s columns stand for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Keys {
    /// There is one column.
    Single,
    /// Groups and states, ascending. Any other has only zeros.
    Parts(Vec<Part>),
    /// The payoffs' names, with `cost` first if there is one.
    Payoffs(Vec<String>),
    /// The quantiles' levels.
    Levels(Vec<f64>),
    /// So many steps, from 0. A line's values are undefined past its own last step.
    Steps(usize),
}

impl Keys {
    /// How many columns there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Single => 1,
            Self::Parts(parts) => parts.len(),
            Self::Payoffs(names) => names.len(),
            Self::Levels(levels) => levels.len(),
            Self::Steps(count) => *count,
        }
    }
}

/// Values, line by line.
#[derive(Clone, Debug)]
pub enum Entries {
    /// An undefined value is NaN.
    Floats(Vec<f64>),
    Exact(Vec<Value>),
}

impl Entries {
    pub fn of(values: Vec<Value>) -> Self {
        if values.iter().any(|value| matches!(value, Value::Exact(_))) {
            return Self::Exact(values);
        }
        Self::Floats(values.iter().map(Value::to_f64).collect())
    }

    pub fn set(&mut self, at: usize, value: Value) {
        match self {
            Self::Floats(floats) => floats[at] = value.to_f64(),
            Self::Exact(values) => values[at] = value,
        }
    }
}

/// One measure of a [`Report`](crate::Report), with its bound.
///
/// It has a line for each row of the report; or if it is by time, for each row and time, with a row's times together.
#[derive(Clone, Debug)]
pub struct Array {
    pub(crate) measure: Measure,
    pub(crate) keys: Keys,
    pub(crate) cells: Entries,
    /// For a payoff, the same for its absolute value.
    pub(crate) gross: Vec<f64>,
    pub(crate) error: f64,
    pub(crate) is_by_time: bool,
    pub(crate) is_standard_error: bool,
    /// Whether every row has the same line, which is held once.
    pub(crate) is_shared: bool,
}

impl Array {
    pub(super) fn new(measure: Measure, keys: Keys, cells: Entries) -> Self {
        Self {
            measure,
            keys,
            cells,
            gross: Vec::new(),
            error: 0.0,
            is_by_time: false,
            is_standard_error: false,
            is_shared: false,
        }
    }

    /// What it holds.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// What its columns stand for.
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// Its groups and states, if that is what its columns stand for.
    pub fn parts(&self) -> &[Part] {
        if let Keys::Parts(parts) = &self.keys { parts } else { &[] }
    }

    /// The proven relative error of each value, or 0 where they are exact. For a payoff of both signs it is relative to
    /// [`Array::gross`]. A value under 1e-290 is only proven to be that small. Standard errors have none.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// Whether it has a line for each row and time.
    pub fn is_by_time(&self) -> bool {
        self.is_by_time
    }

    /// Whether it holds the measure's standard errors, which are estimates, and not its values.
    pub fn is_standard_error(&self) -> bool {
        self.is_standard_error
    }

    /// Whether the chain's graph shows that every row has the same line.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Whether it may hold fractions.
    pub fn is_exact(&self) -> bool {
        matches!(self.cells, Entries::Exact(_))
    }

    /// Whether a line is one number, or one for each payoff.
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.keys, Keys::Single | Keys::Payoffs(_))
    }

    #[inline]
    fn first_of(&self, line: usize) -> usize {
        if self.is_shared { 0 } else { line * self.keys.count() }
    }

    /// One value. Panics if there is no such line or column.
    #[inline]
    pub fn value(&self, line: usize, column: usize) -> Value {
        let at = self.first_of(line) + column;
        match &self.cells {
            Entries::Floats(floats) if floats[at].is_nan() => Value::Undefined,
            Entries::Floats(floats) if floats[at] == f64::INFINITY => Value::Infinite,
            Entries::Floats(floats) => Value::Float(floats[at]),
            Entries::Exact(values) => values[at].clone(),
        }
    }

    /// The same as [`Value::to_f64`] gives it.
    #[inline]
    pub fn float(&self, line: usize, column: usize) -> f64 {
        match &self.cells {
            Entries::Floats(floats) => floats[self.first_of(line) + column],
            Entries::Exact(values) => values[self.first_of(line) + column].to_f64(),
        }
    }

    /// One line's values as floats. Panics if there is no such line.
    pub fn line(&self, line: usize) -> Cow<'_, [f64]> {
        let span = self.first_of(line)..self.first_of(line) + self.keys.count();
        match &self.cells {
            Entries::Floats(floats) => Cow::Borrowed(&floats[span]),
            Entries::Exact(values) => values[span].iter().map(Value::to_f64).collect(),
        }
    }

    /// For a payoff, the same total of its absolute value; and otherwise the value itself.
    pub fn gross(&self, line: usize, column: usize) -> f64 {
        self.gross.get(self.first_of(line) + column).copied().unwrap_or_else(|| self.float(line, column))
    }

    #[inline]
    #[cfg(feature = "render")]
    pub(crate) fn is_zero(&self, line: usize, column: usize) -> bool {
        match &self.cells {
            Entries::Floats(floats) => floats[self.first_of(line) + column] == 0.0,
            Entries::Exact(values) => values[self.first_of(line) + column].is_zero(),
        }
    }
}
