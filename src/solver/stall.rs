//! Why an iteration stopped short of a proof.

use crate::message::{Error, Setting, message};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stall {
    /// The iterations are used up.
    Spent,
    /// One correction took all that its route allows for one.
    Lengthy,
    /// At its rate of progress it would need about this many iterations.
    Slow(f64),
    /// Corrections no longer shrink the residual.
    Stiff,
    /// The values are too far apart for one vector of floats, or for the corrections allowed: each gains some decades.
    Range,
    Cancelled,
}

impl Stall {
    /// What to say of a method that had reached `bound` after so many iterations.
    pub fn error(self, method: &str, iterations: usize, bound: f64) -> Error {
        let why = match self {
            Self::Spent => message!["that is all it is allowed (", Setting::MaxIterations, ")"],
            Self::Lengthy => "it converges too slowly".into(),
            Self::Slow(needed) if needed < 1e15 => format!("at this rate it would need about {needed:.0e}").into(),
            Self::Slow(_) => "it makes no progress".into(),
            Self::Stiff => "the chain is too stiff for its corrections to help".into(),
            Self::Range => "the values are too far apart for it".into(),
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
