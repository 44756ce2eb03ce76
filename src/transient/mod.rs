//! What has happened by a given time, with a proof. `docs/method-time.md` gives the arguments.
//!
//! Every such measure is uᵀ Mᵗ v, or its total over the times before t, where M is one step's chances among the states
//! that are not stopped at, u is a start and v a value for each state. Nothing in it is negative, so counted roundings
//! bound its relative error.
//!
//! - `stepper` makes M from a chain, by uniformisation where it has rates.
//! - `powers` squares a small M. `walk` steps a large one with the `kernel`, and `horizon` weights those steps by
//!   `poisson` and stops once the `trend` encloses all that is to come.
//! - `evaluate` picks between them, and `quantiles` turns the question round.
//!
//! P(a U≤t b), for instance, stops at every state that is b or not a, and is the `total` of [`Stepper::inflow`] into b.

mod evaluate;
mod horizon;
mod kernel;
mod margin;
mod poisson;
mod powers;
mod quantiles;
mod stepper;
mod trend;
mod vectors;
mod walk;

pub use self::evaluate::Table;
pub use self::quantiles::{Quantile, TIE};
pub use self::stepper::{Stepper, check_time};
pub use self::vectors::{Vectors, Wanted};
