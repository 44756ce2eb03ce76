//! The one linear system, (D − W) x = b or its transpose, solved with a proof. Nothing here knows of chains, games or
//! files. `docs/method.md` gives the arguments that the bounds rest on.
//!
//! - `system` walks the components in order and hands each large one to `component`.
//! - `component` picks a method: `elimination` proves its own result, while `stationary`, `bicgstab` and `lu` only
//!   propose one.
//! - `refine` improves a proposal until `certificate` accepts it.

mod bicgstab;
mod certificate;
mod component;
mod elimination;
mod iterative;
mod lu;
mod matrix;
mod monitor;
mod multigrid;
mod operator;
mod ordering;
mod part;
mod refine;
mod schedule;
mod sliced;
mod stationary;
mod swept;
mod system;
mod vectors;

pub use component::Job;
pub use monitor::Trace;
pub use system::System;
pub use vectors::fill;

pub fn tune(name: &'static str, d: f64) -> f64 {
    static V: std::sync::OnceLock<Vec<(String, f64)>> = std::sync::OnceLock::new();
    V.get_or_init(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("KQ_")?.to_string(), v.parse().ok()?))).collect()
    })
    .iter()
    .find(|e| e.0 == name)
    .map_or(d, |e| e.1)
}
