//! A report as pictures. They ask the chain for what they draw, whichever measures were reported.

use itertools::Itertools;

use super::attribution;
use super::plot::{self, Bars};
use super::rankings::{interval, ranked};
use super::show;
use super::view::View;
use crate::analysis::{Array, DEFAULT_LEVELS, Keys, Measure, Question, Report};
use crate::chain::Chain;
use crate::engine::Options;
use crate::message::{Error, Result};
use crate::number::Weight;

const MOST_BARS: usize = 20;
const MOST_ENDINGS: usize = 12;

/// Asks for these measures at these times, from the first so many rows; and for a histogram, if there are no times.
pub(super) type Ask<'a> = &'a dyn Fn(&[Measure], Vec<f64>, usize) -> Result<Report>;

impl View<'_> {
    /// The first of [`View::pictures`].
    pub fn picture<W: Weight>(&self, chain: &Chain<W>, question: &Question<W>, options: &Options) -> Result<String> {
        let nothing = || Error::input("every state is a target, so there is nothing to plot");
        self.pictures(chain, question, options, 1)?.pop().ok_or_else(nothing)
    }

    /// Up to `most` pictures as SVG, of those that apply: what matters most, the curves through time, the intervals, the
    /// other measures that were asked for, and how long it takes. The arguments are those that gave the report.
    pub fn pictures<W: Weight>(
        &self,
        chain: &Chain<W>,
        question: &Question<W>,
        options: &Options,
        most: usize,
    ) -> Result<Vec<String>> {
        let report = self.report;
        let ask = |measures: &[Measure], times: Vec<f64>, rows: usize| {
            let mut sketch = Question::measuring(measures).until(report.targets().iter().copied());
            if times.is_empty() {
                sketch = sketch
                    .with_histogram()
                    .with_quantiles(question.levels.as_deref().unwrap_or(DEFAULT_LEVELS).to_vec());
            }
            if measures.contains(&Measure::Cost) {
                (sketch.payoffs, sketch.discount) = (question.payoffs.clone(), question.discount.clone());
                sketch.half_cycle = question.half_cycle;
            }
            (sketch.from, sketch.groups) = (question.from.clone(), question.groups.clone());
            if rows < report.rows() {
                sketch = sketch.from_states(report.states().iter().copied().take(rows));
            }
            chain.solve(&sketch.at(times), options)
        };
        self.draw(&ask, most)
    }

    fn draw(&self, ask: Ask<'_>, most: usize) -> Result<Vec<String>> {
        use Measure::*;
        let report = self.report;
        let chart = |bars: Option<Bars>, rows: usize| bars.map(|bars| plot::bar_chart(&self.title_from(rows), &bars));
        let of_measure = |measure| report.array(measure).and_then(|array| chart(self.bars(array), report.rows()));
        let has_duration = [Expected, StdDev, Quantiles, Distribution, Probability, Absorption]
            .iter()
            .any(|&measure| report.array(measure).is_some());
        let drawings: [&dyn Fn() -> Option<Result<String>>; 6] = [
            &|| report.attribution().map(|credit| attribution::picture(credit, &self.title)),
            &|| chart(self.elasticities(), 1),
            &|| chart(self.removal_effects(), 1),
            &|| (!report.times().is_empty()).then(|| self.through_time(ask)),
            &|| chart(self.with_intervals(), report.rows()),
            &|| match report.rows() {
                _ if report.targets().is_empty() || !has_duration => None,
                1 => Some(
                    ask(&[Expected, Probability, Absorption], Vec::new(), 1).and_then(|drawn| self.one_start(&drawn)),
                ),
                _ => [Expected, Quantiles, Probability, Absorption, StdDev].into_iter().find_map(of_measure),
            },
        ];
        let (first, last) = drawings.split_at(5);
        // These are in a report only if they were asked for by name.
        let named =
            [LongRun, AverageCost, Cost, Visits, Passage, ReturnTime, Conditional].into_iter().filter_map(of_measure);
        let pictures = first.iter().filter_map(|draw| draw()).chain(named).chain(last.iter().filter_map(|draw| draw()));
        pictures.take(if report.rows() == 0 { 0 } else { most }).collect()
    }

    /// The title of a picture of so many rows.
    pub(super) fn title_from(&self, rows: usize) -> String {
        match (rows, self.title.as_str()) {
            (1, "") => format!("From {}", self.plain_row_name(0)),
            (1, title) => format!("{title}, from {}", self.plain_row_name(0)),
            (_, title) => title.into(),
        }
    }

    fn elasticities(&self) -> Option<Bars> {
        let sensitivity = self.report.sensitivity()?;
        let greatest = sensitivity.elasticities.iter().take(MOST_BARS);
        let bars = greatest
            .map(|one| (format!("{} → {}", self.plain_name(one.from), self.plain_name(one.to)), one.elasticity));
        let axis = format!("change in {} (%) for 1% more weight", self.moved(sensitivity));
        Some(Bars::new("Which transition matters most", &axis, "transition", bars.collect()))
    }

    fn removal_effects(&self) -> Option<Bars> {
        let effects = self.report.array(Measure::Removal)?;
        let errors = self.report.standard_errors(effects);
        let greatest = ranked(effects, 0).into_iter().take(MOST_BARS);
        let bars =
            greatest.clone().map(|(column, effect)| (self.plain_part_name(effects.parts()[column]), 100.0 * effect));
        let intervals = greatest.filter_map(|(column, effect)| {
            Some(interval(Measure::Removal, effect, errors?.float(0, column)).map(|end| 100.0 * end))
        });
        let axis = format!(
            "share of the chance that is lost without it (%){}",
            if errors.is_some() { ", with 95% intervals" } else { "" }
        );
        Some(Bars { intervals: intervals.collect(), ..Bars::new("Removal effects", &axis, "state", bars.collect()) })
    }

    /// The first measure that sampling moves at all, by row; or for one row, its endings.
    fn with_intervals(&self) -> Option<Bars> {
        let report = self.report;
        let with_errors =
            |measure| report.array(measure).and_then(|array| Some((array, report.standard_errors(array)?)));
        let is_moved = |(_, errors): &(&Array, &Array)| (0..report.rows()).any(|row| errors.float(row, 0) > 0.0);
        let endings =
            with_errors(Measure::Absorption).filter(|(array, _)| report.rows() == 1 && array.parts().len() > 1);
        let (array, errors) = endings.or_else(|| {
            [Measure::Cost, Measure::Expected, Measure::Probability].into_iter().filter_map(with_errors).find(is_moved)
        })?;
        let (kind, cells) = match endings {
            Some(_) => (
                "ending",
                array.parts().iter().enumerate().map(|(at, &part)| (self.plain_part_name(part), 0, at)).collect_vec(),
            ),
            None => ("state", (0..report.rows()).map(|row| (self.plain_row_name(row), row, 0)).collect_vec()),
        };
        let entries =
            cells.into_iter().map(|(name, row, column)| (name, array.float(row, column), errors.float(row, column)));
        let entries = entries.filter(|entry| entry.2.is_finite()).sorted_by(|a, b| b.1.total_cmp(&a.1)).take(MOST_BARS);
        let (bars, intervals) =
            entries.map(|(name, value, error)| ((name, value), interval(array.measure(), value, error))).unzip();
        Some(Bars {
            intervals,
            ..Bars::new("Estimates, with statistical 95% intervals", &self.axis(array), kind, bars)
        })
    }

    fn axis(&self, array: &Array) -> String {
        let unit = self.unit.axis();
        match (array.measure(), array.keys()) {
            (
                Measure::Expected | Measure::Conditional | Measure::Visits | Measure::Passage | Measure::ReturnTime,
                _,
            ) => format!("expected {unit}"),
            (Measure::StdDev, _) => format!("standard deviation, in {unit}"),
            (Measure::Quantiles, Keys::Levels(levels)) => {
                format!("{unit} by which {} have ended", show::per_cent(levels[0]))
            }
            (Measure::Cost, Keys::Payoffs(names)) => format!("total {}", show::plain(&names[0])),
            (Measure::AverageCost, _) => format!("{} for {}", self.column_heading(array, 0), self.unit.each()),
            (measure, _) => self.heading(measure),
        }
    }

    /// A bar for each row; or for each state or group, from the first row.
    fn bars(&self, array: &Array) -> Option<Bars> {
        let from = if self.report.rows() == 1 || array.is_shared() {
            String::new()
        } else {
            format!(" from {}", self.plain_row_name(0))
        };
        let scaled = |caption: &str, axis: &str, scale: f64| {
            let bars = (0..self.report.rows()).map(|row| (self.plain_row_name(row), scale * array.float(row, 0)));
            Bars::new(caption, axis, "state", bars.collect())
        };
        let by_row = |caption: &str| scaled(caption, &self.axis(array), 1.0);
        let by_part = |caption: &str, axis: &str, scale| {
            Bars::new(&format!("{caption}{from}"), axis, "state", self.greatest(array, MOST_BARS, scale))
        };
        Some(match array.measure() {
            _ if array.keys().count() == 0 => return None,
            Measure::LongRun => by_part("The long run", "share of all time (%)", 100.0),
            Measure::Absorption => by_part("How it ends", "chance (%)", 100.0),
            Measure::Visits => by_part("Where the time is spent", &self.axis(array), 1.0),
            Measure::Passage => by_part("How long until each state is reached", &self.axis(array), 1.0),
            Measure::AverageCost => by_row("The long run"),
            Measure::Cost => by_row("What it is worth"),
            Measure::ReturnTime => by_row("How long until it comes back"),
            Measure::Probability => scaled("Whether it ends", "chance (%)", 100.0),
            Measure::Conditional => by_row("How long until it ends, if it does"),
            _ => by_row("How long until it ends"),
        })
    }

    /// The greatest of the first row's values that are not 0, times a scale; and the others as one, where they add up.
    fn greatest(&self, array: &Array, most: usize, scale: f64) -> Vec<(String, f64)> {
        let ranked = ranked(array, 0).into_iter().filter(|(_, value)| *value > 0.0).collect_vec();
        let (first, others) = ranked.split_at(ranked.len().min(most));
        let rest = (!others.is_empty() && array.measure() != Measure::Passage)
            .then(|| (format!("({} others)", others.len()), others.iter().map(|(_, value)| scale * value).sum()));
        first
            .iter()
            .map(|&(column, value)| (self.plain_part_name(array.parts()[column]), scale * value))
            .chain(rest)
            .collect()
    }

    fn one_start(&self, drawn: &Report) -> Result<String> {
        let only = |measure| drawn.array(measure).map_or(f64::NAN, |array| array.float(0, 0));
        let quantiles = match drawn.array(Measure::Quantiles).map(|array| (array.keys(), array.line(0))) {
            Some((Keys::Levels(levels), times)) => levels.iter().copied().zip(times.iter().copied()).collect(),
            _ => Vec::new(),
        };
        let time = plot::Time {
            histogram: drawn.histogram(),
            axis: self.unit.axis(),
            is_discrete: self.is_discrete,
            mean: only(Measure::Expected),
            quantiles,
        };
        let mut bars = drawn
            .array(Measure::Absorption)
            .map(|endings| self.greatest(endings, MOST_ENDINGS, 100.0))
            .unwrap_or_default();
        bars.extend(
            time.mean.is_infinite().then(|| ("(never ends)".into(), 100.0 * (1.0 - only(Measure::Probability)))),
        );
        plot::outcome(&self.title_from(1), &time, &Bars::new("How it ends", "chance (%)", "ending", bars))
    }
}
