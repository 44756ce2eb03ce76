//! The few operations that every question comes down to.

mod options;

pub use self::options::Options;
pub use crate::solver::Method;
