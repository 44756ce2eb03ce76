//! Typed expressions over a state, and two ways to evaluate them.
//!
//! - `careful` works in fractions and intervals. It folds constants, and does the arithmetic on results.
//! - `quick` works in machine numbers on packed states, and turns to `careful` where rounding could change the outcome.

mod careful;
mod fractions;
mod functions;
mod interval;
mod known;
mod layout;
mod path;
mod query;
mod quick;
pub mod roughly;
mod store;

pub use self::careful::{Careful, Leaf};
pub use self::functions::{Function, StepFunction};
pub use self::interval::Interval;
pub use self::known::{EvaluationError, Known};
pub use self::layout::{Field, StateLayout, Variable};
pub use self::path::{Ltl, LtlNode, LtlStore};
pub use self::query::{Horizon, PropertyQuery, TimeBound, Until};
pub use self::quick::{ACCURACY, Evaluator};
pub use self::roughly::{Rough, UNDEFINED};
pub use self::store::{FALSE, Node, TRUE, Term, Terms};
