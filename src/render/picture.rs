//! A report as a picture. It asks the chain for what it draws, whichever measures were reported.

use itertools::Itertools;

use super::fields::{interval, value_at};
use super::plot::{self, Bars};
use super::view::View;
use crate::analysis::{ByState, DEFAULT_LEVELS, Measure, Question, Report};
use crate::chain::Chain;
use crate::engine::Options;
use crate::message::{Error, Result};
use crate::number::{Value, Weight};

const MOST_BARS: usize = 20;
const MOST_ENDINGS: usize = 12;

/// Asks for these measures at these times, from the first so many rows; and for a histogram, if there are no times.
pub(super) type Ask<'a> = &'a dyn Fn(&[Measure], Vec<f64>, usize) -> Result<Report>;

impl View<'_> {
    /// The report as SVG: what matters most if that was asked, else its curves through time, its intervals, its long
    /// run, or how long it takes. The arguments are those that gave the report.
    pub fn picture<W: Weight>(&self, chain: &Chain<W>, question: &Question<W>, options: &Options) -> Result<String> {
        let report = self.report;
        self.draw(&|measures, times, rows| {
            let mut sketch = Question::measuring(measures).until(report.targets.iter().copied());
            sketch.histogram = times.is_empty() && report.rows() == 1;
            sketch.levels = sketch
                .histogram
                .then(|| if report.levels.is_empty() { DEFAULT_LEVELS } else { &report.levels }.to_vec());
            if measures.contains(&Measure::Cost) {
                (sketch.costs, sketch.payoffs) = (question.costs.clone(), question.payoffs.clone());
                (sketch.discount, sketch.half_cycle) = (question.discount.clone(), question.half_cycle);
            }
            (sketch.from, sketch.mix) = (question.from.clone(), question.mix.clone());
            if rows < report.rows() {
                sketch = sketch.from_states(report.states.iter().copied().take(rows));
            }
            chain.solve(&sketch.at(times), options)
        })
    }

    fn draw(&self, ask: Ask<'_>) -> Result<String> {
        let report = self.report;
        if report.rows() == 0 {
            return Err(Error::input("every state is a target, so there is nothing to plot"));
        }
        match self.what_matters() {
            Some(bars) => plot::bar_chart(&self.title_from(1), &bars),
            None if !report.at.is_empty() => self.through_time(ask),
            None => match self.with_intervals().or_else(|| self.long_run()) {
                Some(bars) => plot::bar_chart(&self.title_from(report.rows()), &bars),
                None if report.rows() == 1 => self.one_start(&ask(
                    &[Measure::Expected, Measure::Probability, Measure::Absorption],
                    Vec::new(),
                    1,
                )?),
                None => self.many_starts(ask),
            },
        }
    }

    /// The title of a picture of so many rows.
    pub(super) fn title_from(&self, rows: usize) -> String {
        match (rows, self.title.as_str()) {
            (1, "") => format!("From {}", self.plain_row_name(0)),
            (1, title) => format!("{title}, from {}", self.plain_row_name(0)),
            (_, title) => title.into(),
        }
    }

    fn what_matters(&self) -> Option<Bars> {
        if let Some(sensitivity) = &self.report.sensitivity {
            let bars =
                sensitivity.elasticities.iter().take(MOST_BARS).map(|one| {
                    (format!("{} → {}", self.plain_name(one.from), self.plain_name(one.to)), one.elasticity)
                });
            let axis = format!("change in {} (%) for 1% more weight", sensitivity.measure);
            return Some(Bars::new("Which transition matters most", &axis, "transition", bars.collect()));
        }
        let ranked = ranked(self.report.removal.as_ref()?.first()?);
        let errors = self.report.standard_errors.as_ref().and_then(|errors| errors.removal.as_ref()?.first());
        let bars = ranked.iter().take(MOST_BARS).map(|&(state, effect)| (self.plain_name(state), 100.0 * effect));
        let axis = format!(
            "share of the chance that is lost without it (%){}",
            if errors.is_some() { ", with 95% intervals" } else { "" }
        );
        let intervals = errors.into_iter().flat_map(|errors| {
            ranked.iter().map(|&(state, effect)| {
                interval(Measure::Removal, effect, value_at(errors, state).to_f64()).map(|end| 100.0 * end)
            })
        });
        Some(Bars {
            intervals: intervals.take(MOST_BARS).collect(),
            ..Bars::new("Removal effects", &axis, "state", bars.collect())
        })
    }

    /// The first measure that sampling moves at all, by row; or for one row, its endings.
    fn with_intervals(&self) -> Option<Bars> {
        let (report, errors) = (self.report, self.report.standard_errors.as_ref()?);
        let endings = report
            .absorption
            .as_ref()
            .zip(errors.absorption.as_ref())
            .filter(|(rows, _)| rows.len() == 1 && rows[0].len() > 1);
        let (measure, kind, entries): (_, _, Vec<(String, &Value, &Value)>) = match endings {
            Some((chances, errors)) => (
                Measure::Absorption,
                "ending",
                chances[0]
                    .iter()
                    .zip(&errors[0])
                    .map(|((end, chance), (_, error))| (self.plain_name(*end), chance, error))
                    .collect(),
            ),
            None => {
                let columns = [
                    (Measure::Cost, &errors.cost),
                    (Measure::Expected, &errors.expected),
                    (Measure::Probability, &errors.probability),
                ];
                let (measure, errors) = columns.into_iter().find_map(|(measure, errors)| {
                    Some((measure, errors.as_ref().filter(|errors| errors.iter().any(|error| error.to_f64() > 0.0))?))
                })?;
                (
                    measure,
                    "state",
                    report
                        .column(measure)?
                        .iter()
                        .zip(errors)
                        .enumerate()
                        .map(|(row, (value, error))| (self.plain_row_name(row), value, error))
                        .collect(),
                )
            }
        };
        let entries = entries
            .into_iter()
            .filter(|entry| entry.2.to_f64().is_finite())
            .sorted_by(|a, b| b.1.to_f64().total_cmp(&a.1.to_f64()));
        let (bars, intervals) = entries
            .take(MOST_BARS)
            .map(|(name, value, error)| ((name, value.to_f64()), interval(measure, value.to_f64(), error.to_f64())))
            .unzip();
        let axis = if measure == Measure::Expected {
            format!("expected {}", plot::axis_name(self.unit))
        } else {
            measure.to_string()
        };
        Some(Bars { intervals, ..Bars::new("Estimates, with statistical 95% intervals", &axis, kind, bars) })
    }

    fn long_run(&self) -> Option<Bars> {
        let report = self.report;
        if let Some([first, ..]) = report.long_run.as_deref() {
            let title = if report.rows() == 1 {
                "The long run".into()
            } else {
                format!("The long run from {}", self.plain_row_name(0))
            };
            return Some(Bars::new(&title, "share of all time (%)", "state", self.greatest(first, MOST_BARS)));
        }
        let (totals, title, axis) = match (report.average_costs.first(), report.costs.first()) {
            (Some(totals), _) => (totals, "The long run", "average"),
            (_, Some(totals)) if report.targets.is_empty() => (totals, "What it is worth", "total"),
            _ => return None,
        };
        Some(Bars::new(
            title,
            &format!("{axis} {}", super::show::plain(&totals.name)),
            "state",
            self.by_row(&totals.net),
        ))
    }

    fn by_row(&self, values: &[Value]) -> Vec<(String, f64)> {
        values.iter().enumerate().map(|(row, value)| (self.plain_row_name(row), value.to_f64())).collect()
    }

    /// The greatest shares in per cent, and the others as one.
    fn greatest(&self, shares: &ByState, most: usize) -> Vec<(String, f64)> {
        let ranked = ranked(shares);
        let (first, others) = ranked.split_at(ranked.len().min(most));
        let rest = (!others.is_empty())
            .then(|| (format!("({} others)", others.len()), others.iter().map(|entry| 100.0 * entry.1).sum()));
        first.iter().map(|&(state, share)| (self.plain_name(state), 100.0 * share)).chain(rest).collect()
    }

    fn one_start(&self, report: &Report) -> Result<String> {
        let only = |measure| report.column(measure).map_or(f64::NAN, |values| values[0].to_f64());
        let quantiles =
            report.levels.iter().copied().zip(report.quantiles.iter().flatten().flatten().map(Value::to_f64)).collect();
        let time = plot::Time {
            histogram: report.histogram.as_ref(),
            unit: self.unit,
            mean: only(Measure::Expected),
            quantiles,
        };
        let mut bars =
            report.absorption.iter().flatten().flat_map(|endings| self.greatest(endings, MOST_ENDINGS)).collect_vec();
        bars.extend(
            time.mean.is_infinite().then(|| ("(never ends)".into(), 100.0 * (1.0 - only(Measure::Probability)))),
        );
        plot::outcome(&self.title_from(1), &time, &Bars::new("How it ends", "chance (%)", "ending", bars))
    }

    fn many_starts(&self, ask: Ask<'_>) -> Result<String> {
        let expected = match &self.report.expected {
            Some(expected) => expected.clone(),
            None => ask(&[Measure::Expected], Vec::new(), usize::MAX)?.expected.unwrap_or_default(),
        };
        let axis = format!("expected {}", plot::axis_name(self.unit));
        plot::bar_chart(&self.title, &Bars::new("How long until it ends", &axis, "state", self.by_row(&expected)))
    }
}

fn ranked(values: &ByState) -> Vec<(usize, f64)> {
    values.iter().map(|(state, value)| (*state, value.to_f64())).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect()
}
