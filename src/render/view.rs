//! A report together with the words that its chain gives it.

use std::borrow::Cow;

use super::document::{Document, PAGE_ROWS};
use super::show;
use super::unit::Unit;
use crate::analysis::{Array, Keys, Measure, Part, Question, Report};
use crate::chain::{Chain, Time};
use crate::engine::Options;
use crate::message::Warning;
use crate::number::Weight;

/// A [`Report`] made ready to be shown.
///
/// ```
/// use kumquat::{Chain, Options, Question, Time, render::View};
///
/// let chain = Chain::from_transitions(2, [(0, 0, 3.0), (0, 1, 1.0)], Time::Discrete)?.with_names(["open", "closed"])?;
/// let report = chain.solve(&Question::default(), &Options::default())?;
/// assert_eq!(View::new(&chain, &report).json_row(0)["expected"], 4.0);
/// # Ok::<(), kumquat::Error>(())
/// ```
#[non_exhaustive]
pub struct View<'a> {
    /// What a picture or a page is headed.
    pub title: String,
    /// What the time is counted in: by default `steps`, or `time` with rates.
    pub unit: Unit,
    /// How each level of the quantiles is written.
    pub levels: Vec<String>,
    /// How the source was understood.
    pub reading: Vec<String>,
    /// What the user should know: at first, the report's own warnings.
    pub warnings: Vec<String>,
    pub(super) report: &'a Report,
    pub(super) is_discrete: bool,
    names: Box<dyn Fn(usize) -> Cow<'a, str> + 'a>,
}

impl<'a> View<'a> {
    /// The report must be this chain's.
    pub fn new<W: Weight>(chain: &'a Chain<W>, report: &'a Report) -> Self {
        let is_discrete = chain.time() == Time::Discrete;
        let levels = match report.array(Measure::Quantiles).map(Array::keys) {
            Some(Keys::Levels(levels)) => levels.iter().map(f64::to_string).collect(),
            _ => Vec::new(),
        };
        Self {
            title: String::new(),
            unit: Unit::of(chain.time()),
            levels,
            reading: Vec::new(),
            warnings: Warning::texts(report.warnings()),
            report,
            is_discrete,
            names: Box::new(|state| chain.name(state)),
        }
    }

    /// The report as a page, a workbook or CSV. The arguments are those that gave it.
    pub fn document<'b, W: Weight>(
        &'b self,
        chain: &'b Chain<W>,
        question: &'b Question<W>,
        options: &'b Options,
    ) -> Document<'b> {
        let counted = show::payoffs(question, &self.unit);
        let reading = itertools::chain!(
            [show::size(chain.state_count(), chain.transition_count())],
            show::read_as(&self.reading),
            counted,
            [format!("Targets: {}", self.targets())]
        );
        let tables = self.tables();
        Document {
            title: if self.title.is_empty() { "A Markov chain".into() } else { self.title.clone() },
            reading: reading.collect(),
            warnings: self.warnings.clone(),
            answer: self.sentences(),
            proof: self.assurance(self.report.guarantees()),
            listings: Box::new(|| self.listings(PAGE_ROWS)),
            pictures: Box::new(|| self.pictures(chain, question, options, usize::MAX)),
            main_table: 0,
            tables,
        }
    }

    pub(super) fn name(&self, state: usize) -> Cow<'a, str> {
        (self.names)(state)
    }

    pub(super) fn part_name(&self, part: Part) -> Cow<'a, str> {
        match part {
            Part::State(state) => self.name(state),
            Part::Group(group) => self.report.groups().map_or("", |groups| groups.name(group)).into(),
        }
    }

    pub(super) fn row_name(&self, row: usize) -> Cow<'a, str> {
        match self.report.states().get(row) {
            Some(&state) => self.name(state),
            None => self.report.last_row().map_or("", |last| last.name()).into(),
        }
    }

    /// The names as a terminal or a picture may show them.
    pub(super) fn plain_name(&self, state: usize) -> String {
        show::plain(&self.name(state))
    }

    pub(super) fn plain_part_name(&self, part: Part) -> String {
        show::plain(&self.part_name(part))
    }

    pub(super) fn plain_row_name(&self, row: usize) -> String {
        show::plain(&self.row_name(row))
    }

    /// The lines that each row has: its times, or one.
    pub(super) fn lines_per_row(&self, is_by_time: bool) -> usize {
        if is_by_time { self.report.times().len() } else { 1 }
    }

    /// The measures by time, or those without a time limit.
    pub(super) fn measures(&self, is_by_time: bool) -> impl Iterator<Item = &'a Array> + Clone + use<'a> {
        self.report.arrays().iter().filter(move |array| array.is_by_time() == is_by_time && !array.is_standard_error())
    }

    /// Likewise their standard errors.
    pub(super) fn standard_errors(&self, is_by_time: bool) -> impl Iterator<Item = &'a Array> + Clone + use<'a> {
        self.report.arrays().iter().filter(move |array| array.is_by_time() == is_by_time && array.is_standard_error())
    }

    /// An array's columns that are not all zeros.
    pub(super) fn used_columns(&self, array: &Array) -> Vec<usize> {
        let lines = if array.is_shared() { 1 } else { self.report.rows() * self.lines_per_row(array.is_by_time()) };
        let mut is_used = vec![false; array.keys().count()];
        for line in 0..lines {
            is_used
                .iter_mut()
                .enumerate()
                .for_each(|(column, is_used)| *is_used = *is_used || !array.is_zero(line, column));
        }
        (0..is_used.len()).filter(|&column| is_used[column]).collect()
    }
}
