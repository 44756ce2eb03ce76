//! The files that other programs exchange chains in: Matrix Market, PRISM's, Storm's, and Graphviz.

pub mod dot;
pub mod drn;
pub mod labels;
pub mod matrix_market;
pub mod pexp;
pub mod rewards;
pub mod tra;
mod triplets;
pub mod umb;
