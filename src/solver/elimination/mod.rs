//! Subtraction-free elimination (Grassmann, Taksar and Heyman, 1985).
//!
//! A state is removed by passing its inflow on to its successors. Each pivot is the sum of what is left in its row,
//! so only non-negative numbers are ever added, multiplied and divided. Counting the roundings then bounds the error,
//! whatever the condition number.

mod band;
mod dense;
mod factors;
mod gauge;
mod order;
mod sparse;

pub use dense::Dense;
pub use factors::{Approximate, Factors, Plan};
pub use gauge::Gauge;

/// The units of error in a factorisation and one solve, plain or transposed. See `docs/method.md`.
fn roundings(states: usize, lower: usize, upper: usize, exits: usize, pivot_sums: usize) -> f64 {
    // A row is disturbed by 3 + `pivot_sums` units for each entry of L, and that moves any x by twice as much.
    (2 * (3 + pivot_sums) * lower + lower + upper + 2 * exits + (6 + pivot_sums) * states) as f64
}
