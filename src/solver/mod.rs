//! The one linear system, (D − W) x = b or its transpose, solved with a proof. Nothing here knows of chains, games or
//! files. `docs/method.md` gives the arguments that the bounds rest on.
//!
//! A [`Problem`] has a `system` for each fate. A system goes through its components in the order of a `schedule`, and
//! each large `component` tries the routes that `strategy` lists until one is proven.

// Each group uses only those above it, except that `split` solves a smaller system.
mod method;
mod part;
mod stall;
mod tuning;

mod batch;

mod proof;
mod reversible;
mod shape;

mod kernels;
mod order;

mod direct;
mod iterative;
mod strategy;
mod wells;

mod iteration;

mod component;
mod schedule;
mod split;
mod system;

mod odoni;
mod renewal;

mod problem;

#[cfg(test)]
mod tests;

pub use problem::{Ends, Problem};
pub use proof::rounding::of_disturbed_rows;
pub use proof::{Rhs, RightSide};
pub use strategy::Job;

pub use self::method::Method;
