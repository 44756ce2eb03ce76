//! Studies: strategies compared on a cohort whose transitions and payoffs are formulas.
//!
//! `file` reads a study, `formulas` and `cohort` turn each strategy into terms, `run` finds their totals, and `inquiry`
//! asks it for what the report needs.

mod cohort;
mod definition;
mod draws;
mod file;
mod formulas;
mod frontier;
mod inquiry;
mod limits;
mod report;
mod run;

use std::fs::File;
use std::path::{Path, PathBuf};

use self::definition::Definition;
pub use self::draws::Draws;
pub use self::report::{Choice, DrawResults, Status, StrategyResult, StudyReport, Swing};
use crate::engine::Options;
use crate::message::{Error, Result};
use crate::text::read_all;

/// Strategies, and the cohort on which they are compared. `docs/studies.md` describes its file.
///
/// ```
/// use kumquat::{Options, Study, StudyQuestion};
///
/// let study = Study::parse(
///     r#"cycles = 2
///        start = { Well = 100 }
///        parameters = { risk = 0.5, price = 0 }
///        transitions.Well = { Dead = "risk", Well = "rest" }
///        payoffs = { cost = { Well = "price" }, years = { Well = 1 } }
///        strategies = { usual = {}, drug = { risk = 0.25, price = 2 } }"#,
///     ".",
/// )?;
/// let report = study.run(StudyQuestion::default(), &Options::default())?;
/// assert_eq!(report.strategies[1].totals, [350.0, 175.0]);
/// assert_eq!(report.strategies[1].icer, Some(14.0));
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Debug)]
pub struct Study {
    definition: Definition,
    path: Option<PathBuf>,
}

/// What to find besides each strategy's totals. Start from [`StudyQuestion::default`] and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StudyQuestion {
    /// Parameters, each with a number or a formula to replace it. Such a parameter is not drawn.
    pub constants: Vec<(String, String)>,
    /// Whether to keep the cohort at each time.
    pub trace: bool,
    /// The draws, if any.
    pub draws: Option<Draws>,
    /// What a unit of the second payoff is worth.
    pub wtp: Vec<f64>,
    /// Whether to set each parameter that has a range to either end.
    pub tornado: bool,
}

impl Study {
    /// From the text of a study file, whose tables are found from `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::of_text(text, folder.as_ref(), true)
    }

    /// As [`Study::parse`], for a text that a program wrote: errors name keys, but no lines.
    pub fn parse_generated(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::of_text(text, folder.as_ref(), false)
    }

    /// Reads a study file, and the tables beside it. Errors name the file.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || Self::parse(&read_all(File::open(path)?, limits::BYTES)?, path.parent().unwrap_or(path));
        Ok(Self { path: Some(path.into()), ..read().map_err(|error| error.in_file(path))? })
    }

    fn of_text(text: &str, folder: &Path, has_lines: bool) -> Result<Self> {
        if text.len() as u64 > limits::BYTES {
            return Err(Error::limit(format!("the study is past the limit of {} MB", limits::BYTES >> 20)));
        }
        Ok(Self { definition: file::parse(text, folder, has_lines)?, path: None })
    }

    /// The files of its tables.
    pub fn table_files(&self) -> &[PathBuf] {
        &self.definition.files
    }

    /// Finds the totals and the frontier, and whatever else is asked. Of the options, the method and the iterations
    /// matter only to a study without cycles.
    pub fn run(&self, question: StudyQuestion, options: &Options) -> Result<StudyReport> {
        options.check()?;
        inquiry::answer(&self.definition, question, options).map_err(|error| match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        })
    }
}
