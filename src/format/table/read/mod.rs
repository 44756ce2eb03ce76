//! Reads a table as its schema says.

mod batch;
pub mod edges;
pub mod groups;
pub mod histories;
pub mod keyed;
pub mod matrix;
pub mod numbers;
pub mod paths;
pub mod schedule;
pub mod timed_payoffs;
