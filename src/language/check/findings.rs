//! The results of checking properties.

use crate::message::{Result, Warning};
use crate::number::Value;

/// The value of a property, or of a constant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// A proven verdict.
    Bool(bool),
    /// An integer, such as a count. An exact job gives its results as fractions instead.
    Integer(i64),
    /// A number within the error bound.
    Number(Value),
    /// The least and the greatest value over several states.
    Range(Value, Value),
    /// Two close values of the constant that was [sought](crate::Constants::find), with opposite proven verdicts.
    Between(Box<[Answer; 2]>),
}

impl Answer {
    /// The nearest `f64` to a number, or 0 or 1 for a verdict. A pair has none.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Bool(holds) => Some(f64::from(*holds)),
            Self::Integer(value) => Some(*value as f64),
            Self::Number(value) => Some(value.to_f64()),
            Self::Range(..) | Self::Between(_) => None,
        }
    }
}

/// One property, for one setting of the constants.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The property's name.
    pub name: Option<String>,
    /// Its text.
    pub property: String,
    /// The constants that were given, in their order.
    pub constants: Vec<(String, Answer)>,
    /// How many states were built. A model is not followed past the states where every property is decided.
    pub states: usize,
    /// How many transitions were.
    pub transitions: usize,
    /// The value, or why none could be proven.
    pub value: Result<Answer>,
    /// The proven relative error.
    pub error_bound: f64,
    /// For `filter(print, ...)` and `filter(printall, ...)`, states' names and their values.
    pub listed: Vec<(String, Answer)>,
    #[cfg_attr(not(feature = "render"), allow(dead_code))]
    pub(crate) is_probability: bool,
}

/// All the results of a job.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// By constants, and then by property.
    pub results: Vec<Finding>,
    /// The largest of their bounds.
    pub error_bound: f64,
    /// What a user should know.
    pub warnings: Vec<Warning>,
    /// The time spent on reading and building.
    pub build_seconds: f64,
    /// The time spent on answering.
    pub solve_seconds: f64,
    /// The constant that was [sought](crate::Constants::find).
    pub sought: Option<String>,
    /// How many results each setting of the constants has.
    #[cfg_attr(not(feature = "render"), allow(dead_code))]
    pub(crate) properties: usize,
}
