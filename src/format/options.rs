//! How to read a file, and what reading gives.

use std::path::Path;
use std::str::FromStr;

use crate::chain::Chain;
use crate::error::{Error, Result};
use crate::words::choose;

/// A kind of file. `docs/formats.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A text table with any separator: a matrix or an edge list.
    Csv,
    /// An Excel workbook. It can only be read.
    Xlsx,
    /// Matrix Market.
    Mtx,
    /// PRISM's or Storm's explicit transitions.
    Tra,
    /// Storm's DRN.
    Drn,
    /// Graphviz. It can only be written.
    Dot,
}

impl Format {
    /// The format that a file's extension stands for, if any.
    pub fn of_path(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Format::{Csv, Dot, Drn, Mtx, Tra, Xlsx};
        let tables = [("csv", Csv), ("tsv", Csv), ("txt", Csv), ("xlsx", Xlsx), ("xlsm", Xlsx)];
        choose(name, &[tables, [("mtx", Mtx), ("tra", Tra), ("drn", Drn), ("dot", Dot), ("gv", Dot)]].concat())
    }
}

/// What the numbers in a file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Values {
    /// Each row sums to 1, or to 100.
    Probabilities,
    /// Each row is taken in proportion.
    Counts,
    /// Transitions per unit of time.
    Rates,
}

impl FromStr for Values {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose(name, &[("probabilities", Self::Probabilities), ("counts", Self::Counts), ("rates", Self::Rates)])
    }
}

/// How a table is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// A row for each "from" state, and a column for each "to" state.
    Matrix,
    /// A row for each transition: from, to and a number.
    Edges,
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose(name, &[("matrix", Self::Matrix), ("edges", Self::Edges)])
    }
}

/// How to read a chain. Start from [`ReadOptions::default`] and set what you need.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// By default probabilities or per cent; rates where the file says so, or where a negative diagonal makes every
    /// row sum to 0.
    pub values: Option<Values>,
    /// Whether columns, not rows, are the "from" states.
    pub by_column: bool,
    /// The name of a new absorbing state that takes what each row lacks.
    pub exit: Option<String>,
    /// States to remove; each row is scaled back to 1.
    pub drop: Vec<String>,
    /// Settles a table that reads both ways.
    pub layout: Option<Layout>,
    /// The worksheet; by default the first.
    pub sheet: Option<String>,
}

/// A chain that has been read, and what was done to it on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading<W = f64> {
    /// The chain.
    pub chain: Chain<W>,
    /// How the file was understood, such as "an edge list" or "per cent".
    pub notes: Vec<String>,
    /// What may be a mistake in the file.
    pub warnings: Vec<String>,
}
