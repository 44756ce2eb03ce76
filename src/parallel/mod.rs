//! Threads and vector instructions.

mod loops;
pub mod pool;
pub mod simd;

pub use self::loops::*;
