//! From properties to proven results.
//!
//! `job` sorts the settings of the constants into cases, and `case` builds a chain for each, as far as `plan` says.
//! `checker` evaluates a property's terms, `filters` its filters, and `answers` its probabilities and rewards, which
//! `numerics` puts to the engine by way of `paths`, `rewards` and `products`. `verdict` accepts a value; or else
//! `precision` asks for more digits, `respondent` for fractions, or `truncation` for more states. `search` finds where
//! a verdict changes.

mod answers;
mod case;
mod checker;
mod escape;
mod filters;
mod findings;
mod job;
mod numerics;
mod paths;
mod plan;
mod precision;
mod products;
mod properties;
mod respondent;
mod rewards;
mod search;
mod truncation;
mod verdict;

pub use self::case::{Exactly, Target};
pub use self::findings::{Answer, Finding, Findings};
pub use self::job::run;
pub use self::properties::Properties;
