//! A number as an answer gives it.

use std::fmt;

use super::{Fraction, Number};

/// One figure of an answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A number within the answer's error bound.
    Float(f64),
    /// An exact number.
    Exact(Box<Fraction>),
    /// Infinity, known from the chain's graph.
    Infinite,
    /// No value: there is none, or a warning says why it could not be had.
    Undefined,
}

impl Value {
    pub(crate) fn is_zero(&self) -> bool {
        match self {
            Self::Exact(value) => value.is_zero(),
            other => *other == Self::Float(0.0),
        }
    }

    /// The nearest `f64`: infinity for [`Value::Infinite`], and NaN for [`Value::Undefined`].
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Float(value) => *value,
            Self::Exact(value) => value.to_f64(),
            Self::Infinite => f64::INFINITY,
            Self::Undefined => f64::NAN,
        }
    }
}

/// Every digit of the float, a fraction such as `3/2`, `inf` or `undefined`.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => value.fmt(formatter),
            Self::Exact(value) => value.fmt(formatter),
            Self::Infinite => formatter.pad("inf"),
            Self::Undefined => formatter.pad("undefined"),
        }
    }
}
