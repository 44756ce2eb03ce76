//! The one linear system, (D − W) x = b or its transpose, solved with a proof. Nothing here knows of chains, games or
//! files. `docs/method.md` gives the arguments that the bounds rest on.
//!
//! A [`Problem`] has a `system` for each kind of state. A system goes through its components in the order of a
//! `stages`, and each large `component` runs the methods that `strategy` picks until one is proven.

// Each group uses only those above it.
mod method;
mod work;

mod block;
mod failure;

mod batch;

mod proof;
mod reversible;

mod kernels;
mod order;

mod direct;
mod iterative;
mod metastable;

mod exact;
mod passage;
mod strategy;

mod iteration;

mod elimination;

mod component;
mod stages;
mod system;

mod censored;
mod odoni;
mod renewal;

mod problem;

#[cfg(test)]
mod tests;

pub use method::Method;
pub use problem::Problem;
pub use proof::RightSide;
pub use proof::propagation::Unknowns;
pub use proof::rounding::of_disturbed_rows;
pub use strategy::Job;
pub use work::Trace;
