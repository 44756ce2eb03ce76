//! From histories to a chain. Sequences are counted into a `StepCounts` at once; a `Log` is first put in the order of time.

mod contexts;
mod estimate;
mod follower;
mod journeys;
mod log;
mod moment;
mod observations;
mod steps;
mod tally;

pub use self::journeys::{Journeys, Outcomes};
pub use self::log::{Log, Tie};
pub use self::moment::{DAY, Moment, Moments};
pub use self::observations::{GAP, Observations};
pub use self::steps::Sequences;
