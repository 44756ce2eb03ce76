//! Why an iteration stopped short of a proof.

use super::work::Work;
use crate::message::{Error, Setting, message};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// The iterations that the user allows are used up.
    Spent,
    /// At its rate of progress it would need about this much more work.
    Slow(Work),
    /// Corrections no longer shrink the residual.
    Stiff,
    /// Each correction gains some decades, and the values span more than those allowed have gained.
    Spread,
    /// The values are too far apart for one vector of floats.
    Range,
    Cancelled,
}

impl Failure {
    /// What to say of a method that had reached `bound` after so many iterations, which took `each` work.
    pub fn error(self, method: &str, (iterations, each): (usize, Work), bound: f64) -> Error {
        let why = match self {
            Self::Spent => message!["that is all it is allowed (", Setting::MaxIterations, ")"],
            Self::Slow(needed) if needed < 1e15 * each => {
                format!("at this rate it would need about {:.0e}", iterations as f64 + needed / each).into()
            }
            Self::Slow(_) => "it makes too little progress".into(),
            Self::Stiff => "the chain is too stiff for its corrections to help".into(),
            Self::Spread | Self::Range => "the values are too far apart for it".into(),
            Self::Cancelled => return Error::cancelled(),
        };
        let reached = if bound < 1.0 { format!("a bound of {bound:.1e}") } else { "no bound yet".into() };
        let when = match iterations {
            0 => String::new(),
            1 => " after 1 iteration".into(),
            _ => format!(" after {iterations} iterations"),
        };
        Error::unproven(message![format!("{method} gave up{when} with {reached}: "), why])
    }
}
