//! From properties to proven results.
//!
//! `job` builds a chain for each setting of the model's constants, as far as `plan` says. `checker` evaluates a
//! property's terms, `filters` its filters, and `numerics` its probabilities and rewards. `verdict` accepts a value, or
//! else `precision` asks for more digits.

mod checker;
mod filters;
mod findings;
mod job;
mod numerics;
mod paths;
mod plan;
mod precision;
mod properties;
mod rewards;
mod verdict;

pub use self::findings::{Answer, Finding, Findings};
pub use self::job::{Exactly, Target, run};
pub use self::properties::Properties;
