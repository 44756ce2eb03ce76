//! The few operations that every question comes down to. Nothing above this module touches `solver` or `transient`.
//!
//! An [`Engine`] is a chain with its [`Starts`] and [`Stops`]. Each operation takes many columns at once, and gives a
//! [`Proven`](crate::number::Proven) table: a row for each start, and one bound.
//!
//! | Operation | File |
//! |---|---|
//! | The probability of reaching a target, or each of some; and the worth of where it stops | `until` |
//! | The total reward until a target | `total` |
//! | The visits to each state, and the diagonal of the fundamental matrix | `visits` |
//! | The stationary distribution, and the long-run average reward | `long_run` |
//! | First passage and return times | `passage` |
//! | What has happened by a time, and when a probability is reached | `timed` |
//! | The mean after one jump | `next` |
//!
//! `precision` picks the arithmetic and counts the error of rounded weights, for all of them. Where the chain or its
//! payoffs change with time, `epochs` serves `probability`, `absorption`, `total`, `visits`, `transient` and `quantiles`.

mod epochs;
mod kept;
mod long_run;
mod next;
mod options;
mod partition;
mod passage;
mod precision;
mod prepared;
mod reward;
mod starts;
mod step_ranges;
mod timed;
mod total;
mod until;
mod visits;

pub use self::kept::Engines;
pub use self::next::next;
pub use self::options::Options;
pub use self::partition::Partition;
pub use self::precision::Want;
pub use self::prepared::{Engine, Stops};
pub use self::reward::Reward;
pub use self::starts::Starts;
pub use self::step_ranges::{StepRange, widest};
pub use self::timed::Observable;
pub use self::total::Paths;
pub use crate::solver::{Job, Method, Trace};
pub use crate::transient::{Gradient, Quantile, Wanted, check_time};
