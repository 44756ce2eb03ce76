//! A study's report as JSON, text, tables and pictures. Each is made from the report alone.

mod document;
mod json;
mod pictures;
mod tables;
mod text;

use crate::study::StudyReport;

/// A [`StudyReport`] made ready to be shown.
#[derive(Clone, Copy)]
pub struct StudyView<'a> {
    report: &'a StudyReport,
}

impl<'a> StudyView<'a> {
    /// A view of this report.
    pub fn new(report: &'a StudyReport) -> Self {
        Self { report }
    }

    fn strategy_names(self) -> impl Iterator<Item = &'a str> + Clone {
        self.report.strategies.iter().map(|strategy| strategy.name.as_str())
    }
}
