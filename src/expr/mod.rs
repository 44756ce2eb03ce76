//! The language's text and its expressions, which models, properties and studies share.
//!
//! `syntax` reads the text, `terms` holds and evaluates typed expressions, and `lower` leads from the one to the other.

mod lower;
pub mod syntax;
pub mod terms;

pub use self::lower::{HEIGHT, Lower};
