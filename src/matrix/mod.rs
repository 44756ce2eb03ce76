//! How matrices are stored: in compressed rows, in slices for vector instructions, and in full.

mod csr;
mod dense;
pub mod sliced;

pub use self::csr::{Csr, sample};
pub use self::dense::{Dense, Window, add_multiple, add_product, least_positive};
