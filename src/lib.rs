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
mod message;

mod parallel;

mod number;

mod matrix;
mod text;

mod graph;
mod names;

mod chain;
mod solver;
mod transient;

mod engine;
mod expr;

mod analysis;
mod format;
mod step;

mod game;
mod language;
mod study;

mod source;

#[cfg(feature = "render")]
pub mod render;

#[cfg(feature = "cli")]
pub mod cli;

pub use analysis::{
    Array, Attribution, Channel, DEFAULT_LEVELS, Elasticity, Histogram, Keys, LastRow, Measure, Part, Question, Report,
    Sensitivity,
};
pub use chain::{
    Chain, Class, Classes, Costs, Credit, Groups, Mix, Model, Payoffs, Simulation, Time, Touches, enumerate,
};
pub use engine::{Method, Options};
pub use format::{Column, DecimalMark, Format, Layout, ReadOptions, Reading, Table, Ties, Values};
pub use game::{CrossCheck, Game, Outlook, Query};
pub use language::{Answer, Constants, Finding, Findings, PrismModel, Properties};
pub use message::{Error, ErrorKind, Hint, Message, Result, Setting, Warning, WarningKind};
pub use nalgebra;
pub use nalgebra_sparse;
pub use number::{Fraction, Value, Weight};
pub use parallel::pool::Pool;
pub use source::{Comparison, InputFormat, Source, SourceOptions, Trial};
pub use step::Stepped;
pub use study::{Choice, DrawResults, Draws, Status, StrategyResult, Study, StudyQuestion, StudyReport, Swing};
