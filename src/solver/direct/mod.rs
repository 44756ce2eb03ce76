//! Subtraction-free elimination (Grassmann, Taksar and Heyman, 1985).
//!
//! A state is removed by passing its inflow on to its successors. Each pivot is the sum of what is left in its row,
//! so only non-negative numbers are ever added, multiplied and divided. Each layout tallies what it did, and
//! `proof::rounding` makes a bound of that.

mod band;
mod dense;
mod factors;
mod forecast;
mod line;
mod sparse;
mod symbolic;

pub use self::dense::Front;
pub use self::factors::Factors;
pub use self::forecast::Forecast;
