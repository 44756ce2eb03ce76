//! How matrices are stored: in compressed rows, in slices for vector instructions, and in full.

mod csr;
pub mod sliced;

pub use self::csr::{Csr, sample};
