//! How long until it ends, how does it end, what has happened by a given time, and at what cost? Kumquat answers that
//! for Markov chains. Every answer comes with a proven error bound, or is refused.
//!
//! A [`Chain`] comes from a [`Model`] of your own, a [`Game`], a [`PrismModel`], a file ([`Chain::read_file`]) or a
//! matrix ([`Chain::from_dense`]). [`Chain::solve`] takes a [`Question`] and gives a [`Report`], and [`Chain::check`]
//! answers [`Properties`].
//!
//! How many tosses of a coin until heads, tails, heads?
//!
//! ```
//! use kumquat::{Measure, Model, Options, Question, enumerate};
//!
//! struct WaitFor(&'static str);
//!
//! impl Model for WaitFor {
//!     /// The longest run of recent tosses that begins the pattern.
//!     type State = String;
//!
//!     fn start(&self) -> String {
//!         String::new()
//!     }
//!
//!     fn successors(&self, seen: &String, next: &mut Vec<(String, f64)>) {
//!         for toss in ["H", "T"].into_iter().filter(|_| seen != self.0) {
//!             let mut run = format!("{seen}{toss}");
//!             while !self.0.starts_with(&run) {
//!                 run.remove(0);
//!             }
//!             next.push((run, 1.0));
//!         }
//!     }
//! }
//!
//! let report = enumerate(&WaitFor("HTH"), 100)?.solve(&Question::default(), &Options::default())?;
//! let tosses = report.value(0, Measure::Expected).unwrap().to_f64();
//! assert!((tosses - 10.0).abs() <= 10.0 * report.error_bound);
//! # Ok::<(), kumquat::Error>(())
//! ```
//!
//! The library prints nothing. It tells what it chose through the `log` crate at `info` level, and its progress at
//! `trace`. Turn off the default feature `cli` to build it without the command-line tool.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

// Each group uses only those above it.
mod error;
mod limits;
mod message;
mod warning;
mod words;

mod number;
mod options;
mod simd;

mod parallel;
mod pool;
mod sparse;
mod text;

mod sliced;

mod agreement;
mod graph;
mod names;

mod chain;
mod solver;
mod transient;

mod analysis;
mod enumerate;
mod format;
mod matrices;

mod game;
mod language;

mod compare;
mod source;

#[cfg(feature = "render")]
pub mod render;

#[cfg(feature = "cli")]
pub mod cli;

pub use analysis::{
    ByState, DEFAULT_LEVELS, Elasticity, Guarantee, Histogram, Measure, Question, Report, Sensitivity, Snapshot,
    StandardErrors, Start, Totals,
};
pub use chain::{Chain, Costs, Mix, Payoffs, Time};
pub use compare::{Comparison, Trial};
pub use enumerate::{Model, enumerate};
pub use error::{Error, ErrorKind, Result};
pub use format::{Column, DecimalMark, Format, Layout, ReadOptions, Reading, Table, Ties, Values};
pub use game::{CrossCheck, Game, Outlook, Query};
pub use language::{Answer, Constants, Finding, Findings, PrismModel, Properties};
pub use message::{Hint, Message, Setting};
pub use number::{Fraction, Value, Weight};
pub use options::{Method, Options};
pub use pool::Pool;
pub use source::{InputFormat, Source, SourceOptions};
pub use warning::{Warning, WarningKind};
pub use {nalgebra, nalgebra_sparse};
