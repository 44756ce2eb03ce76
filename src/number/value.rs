//! A number as an answer gives it.

use super::Fraction;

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
