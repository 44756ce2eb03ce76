//! A study's report as rows of cells, for text, CSV, a data frame or a spreadsheet.

use std::io::{self, Write};

use itertools::{Itertools, chain, iproduct};

use super::StudyView;
use crate::message::words::figure;
use crate::render::table::defused;

/// One cell of a [`StudyTable`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum StudyCell<'a> {
    /// A name.
    Text(&'a str),
    /// A draw's number, or a time.
    Count(usize),
    /// A number with every digit.
    Number(f64),
    /// Nothing.
    Empty,
}

use StudyCell::{Count, Empty, Number, Text};

/// A title, headings, and rows that are made as they are read.
pub struct StudyTable<'a> {
    /// What it holds.
    pub title: String,
    /// The columns' names.
    pub headings: Vec<String>,
    /// Its cells, row by row.
    pub rows: Box<dyn Iterator<Item = Vec<StudyCell<'a>>> + 'a>,
}

impl<'a> StudyTable<'a> {
    /// Where a user's name is also a heading of ours, the later one gets a number.
    fn new(title: &str, names: Vec<String>, rows: impl Iterator<Item = Vec<StudyCell<'a>>> + 'a) -> Self {
        let mut headings = indexmap::IndexSet::new();
        for name in names {
            let mut spellings = chain!([name.clone()], (2..).map(|number| format!("{name} ({number})")));
            _ = spellings.any(|spelling| headings.insert(spelling));
        }
        Self { title: title.into(), headings: headings.into_iter().collect(), rows: Box::new(rows) }
    }

    /// With every digit. No cell is one that a spreadsheet would run.
    pub fn write_csv(self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        let mut digits = zmij::Buffer::new();
        // Unwrapped, so that a closed pipe is still known as one.
        let plain = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        writer.write_record(self.headings.iter().map(|heading| defused(heading))).map_err(plain)?;
        for row in self.rows {
            for cell in row {
                let written = match cell {
                    Text(text) => writer.write_field(defused(text)),
                    Count(count) => writer.write_field(count.to_string()),
                    Number(number) => writer.write_field(digits.format(number)),
                    Empty => writer.write_field(""),
                };
                written.map_err(plain)?;
            }
            writer.write_record(None::<&str>).map_err(plain)?;
        }
        writer.flush()
    }
}

fn headings(first: &[&str], names: &[String]) -> Vec<String> {
    chain!(first.iter().map(|heading| heading.to_string()), names.iter().cloned()).collect()
}

fn numbers<'a>(values: &[f64]) -> impl Iterator<Item = StudyCell<'a>> {
    values.iter().copied().map(Number)
}

impl<'a> StudyView<'a> {
    /// What `-o` writes: the draws, or else the trace, or else the tornado, or else the strategies.
    pub fn main_table(self) -> StudyTable<'a> {
        self.draws_table()
            .or_else(|| self.trace_table())
            .or_else(|| self.tornado_table())
            .unwrap_or_else(|| self.table())
    }

    /// A row for each strategy: its totals, its status, its ratio and its net benefits.
    pub fn table(self) -> StudyTable<'a> {
        let report = self.report;
        let mut names = headings(&["strategy"], &report.payoffs);
        names.extend(headings(&["status", "icer", "versus"], &[]).into_iter().filter(|_| report.compare.is_some()));
        names.extend(report.wtp.iter().map(|&wtp| format!("net benefit at {}", figure(wtp))));
        let rows = report.strategies.iter().map(move |own| {
            let ranking = [
                own.status.map_or(Empty, |status| Text(status.name())),
                own.icer.map_or(Empty, Number),
                own.versus.map_or(Empty, |versus| Text(&report.strategies[versus].name)),
            ];
            let ranking = ranking.into_iter().filter(|_| report.compare.is_some());
            let benefits = report.wtp.iter().filter_map(|&wtp| report.net_benefit(&own.totals, wtp)).map(Number);
            chain!([Text(&own.name)], numbers(&own.totals), ranking, benefits).collect()
        });
        StudyTable::new("Totals", names, rows)
    }

    /// A row for each strategy and time, with the amount in each state.
    pub fn trace_table(self) -> Option<StudyTable<'a>> {
        let report = self.report;
        report.strategies.first()?.trace.first()?;
        let rows = report.strategies.iter().flat_map(|own| {
            let row = |(time, amounts): (usize, &Vec<f64>)| {
                chain!([Text(&own.name), Count(time)], numbers(amounts)).collect()
            };
            own.trace.iter().enumerate().map(row)
        });
        Some(StudyTable::new("The cohort", headings(&["strategy", "t"], &report.states), rows))
    }

    /// A row for each parameter, end of its range, and strategy.
    pub fn tornado_table(self) -> Option<StudyTable<'a>> {
        let report = self.report;
        report.tornado.first()?;
        let rows =
            iproduct!(&report.tornado, 0..2, self.strategy_names().enumerate()).map(|(swing, end, (at, name))| {
                let first = [Text(&swing.parameter), Text(["low", "high"][end]), Number(swing.range[end]), Text(name)];
                chain!(first, numbers(&swing.totals[end][at])).collect()
            });
        let names = headings(&["parameter", "end", "value", "strategy"], &report.payoffs);
        Some(StudyTable::new("Each parameter at the ends of its range", names, rows))
    }

    /// A row for each draw and strategy, with the totals and then the parameters that vary.
    pub fn draws_table(self) -> Option<StudyTable<'a>> {
        let (report, sample) = (self.report, self.report.draws.as_ref()?);
        let mut names = headings(&["draw", "strategy"], &report.payoffs);
        names.extend(sample.parameters.iter().map(|(name, _)| name.clone()));
        let rows = iproduct!(0..sample.count, self.strategy_names().enumerate()).map(|(draw, (at, name))| {
            let totals = (0..report.payoffs.len()).map(|payoff| Number(sample.totals(at, payoff)[draw]));
            let values = sample.parameters.iter().map(|(_, values)| Number(values[draw]));
            chain!([Count(draw + 1), Text(name)], totals, values).collect()
        });
        Some(StudyTable::new("Each draw", names, rows))
    }

    /// A row for each strategy and payoff, with its mean and its middle 95% over the draws.
    pub fn means_table(self) -> Option<StudyTable<'a>> {
        let (report, sample) = (self.report, self.report.draws.as_ref()?);
        let pairs = iproduct!(self.strategy_names().enumerate(), report.payoffs.iter().enumerate());
        let rows = pairs.map(|((at, name), (payoff, paid))| {
            let first = [Text(name), Text(paid), Number(sample.means[at][payoff])];
            chain!(first, numbers(&sample.intervals[at][payoff])).collect()
        });
        let seed = sample.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let title = format!("Estimates from {}{seed}", crate::render::show::counted(sample.count, "draw"));
        Some(StudyTable::new(&title, headings(&["strategy", "payoff", "mean", "2.5%", "97.5%"], &[]), rows))
    }

    /// A row for each willingness to pay, with each strategy's share of the draws and the value of information.
    pub fn choices_table(self) -> Option<StudyTable<'a>> {
        let choices = &self.report.draws.as_ref()?.choices;
        choices.first()?;
        let names = chain!(["wtp"], self.strategy_names(), ["evpi"]).map(String::from).collect_vec();
        let rows =
            choices.iter().map(|own| chain!([Number(own.wtp)], numbers(&own.best), [Number(own.evpi)]).collect());
        Some(StudyTable::new(
            "The share of the draws in which each is best, and the value of perfect information",
            names,
            rows,
        ))
    }
}
