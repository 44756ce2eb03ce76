//! The loops that unproven iterations spend their time in. Their vectors are padded with zeros to whole slices.

pub mod operator;
pub mod sections;
pub mod triangle;
pub mod vectors;
