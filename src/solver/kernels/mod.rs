//! The loops that unproven iterations spend their time in. Their vectors are padded with zeros to whole slices.

pub mod cut;
pub mod operator;
pub mod triangle;
pub mod vectors;
