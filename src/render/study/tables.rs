//! A study's report as rows of cells, for text, CSV, a data frame or a spreadsheet.

use itertools::{Itertools, chain, iproduct};

use super::StudyView;
use crate::message::words::figure;
use crate::render::data_table::DataCell::{self, Count, Empty, Number};
use crate::render::data_table::DataTable;

fn headings(first: &[&str], names: &[String]) -> Vec<String> {
    chain!(first.iter().map(|heading| heading.to_string()), names.iter().cloned()).collect()
}

fn numbers<'a>(values: &[f64]) -> impl Iterator<Item = DataCell<'a>> {
    values.iter().copied().map(Number)
}

impl<'a> StudyView<'a> {
    /// A row for each strategy: its totals, its status, its ratio and its net benefits.
    pub fn table(self) -> DataTable<'a> {
        let report = self.report;
        let mut names = headings(&["strategy"], &report.payoffs);
        names.extend(headings(&["status", "icer", "versus"], &[]).into_iter().filter(|_| report.compare.is_some()));
        names.extend(report.wtp.iter().map(|&wtp| format!("net benefit at {}", figure(wtp))));
        let rows = report.strategies.iter().map(move |own| {
            let ranking = [
                own.status.map_or(Empty, |status| DataCell::text(status.name())),
                own.icer.map_or(Empty, Number),
                own.versus.map_or(Empty, |versus| DataCell::text(&report.strategies[versus].name)),
            ];
            let ranking = ranking.into_iter().filter(|_| report.compare.is_some());
            let benefits = report.wtp.iter().filter_map(|&wtp| report.net_benefit(&own.totals, wtp)).map(Number);
            chain!([DataCell::text(&own.name)], numbers(&own.totals), ranking, benefits).collect()
        });
        DataTable::new("Totals", names, rows)
    }

    /// A row for each strategy and time, with the amount in each state.
    pub fn trace_table(self) -> Option<DataTable<'a>> {
        let report = self.report;
        report.strategies.first()?.trace.first()?;
        let rows = report.strategies.iter().flat_map(|own| {
            let row = |(time, amounts): (usize, &Vec<f64>)| {
                chain!([DataCell::text(&own.name), Count(time)], numbers(amounts)).collect()
            };
            own.trace.iter().enumerate().map(row)
        });
        Some(DataTable::new("Cohort", headings(&["strategy", "t"], &report.states), rows))
    }

    /// A row for each parameter, end of its range, and strategy.
    pub fn tornado_table(self) -> Option<DataTable<'a>> {
        let report = self.report;
        report.tornado.first()?;
        let rows =
            iproduct!(&report.tornado, 0..2, self.strategy_names().enumerate()).map(|(swing, end, (at, name))| {
                let first = [
                    DataCell::text(&swing.parameter),
                    DataCell::text(["low", "high"][end]),
                    Number(swing.range[end]),
                    DataCell::text(name),
                ];
                chain!(first, numbers(&swing.totals[end][at])).collect()
            });
        let names = headings(&["parameter", "end", "value", "strategy"], &report.payoffs);
        Some(DataTable::new("Tornado", names, rows))
    }

    /// A row for each draw and strategy, with the totals and then the parameters that vary.
    pub fn draws_table(self) -> Option<DataTable<'a>> {
        let (report, sample) = (self.report, self.report.draws.as_ref()?);
        let mut names = headings(&["draw", "strategy"], &report.payoffs);
        names.extend(sample.parameters.iter().map(|(name, _)| name.clone()));
        let rows = iproduct!(0..sample.count, self.strategy_names().enumerate()).map(|(draw, (at, name))| {
            let totals = (0..report.payoffs.len()).map(|payoff| Number(sample.totals(at, payoff)[draw]));
            let values = sample.parameters.iter().map(|(_, values)| Number(values[draw]));
            chain!([Count(draw + 1), DataCell::text(name)], totals, values).collect()
        });
        Some(DataTable::new("Draws", names, rows))
    }

    /// A row for each strategy and payoff, with its mean and its middle 95% over the draws.
    pub fn means_table(self) -> Option<DataTable<'a>> {
        let (report, sample) = (self.report, self.report.draws.as_ref()?);
        let pairs = iproduct!(self.strategy_names().enumerate(), report.payoffs.iter().enumerate());
        let rows = pairs.map(|((at, name), (payoff, paid))| {
            let first = [DataCell::text(name), DataCell::text(paid), Number(sample.means[at][payoff])];
            chain!(first, numbers(&sample.intervals[at][payoff])).collect()
        });
        Some(DataTable::new("Means", headings(&["strategy", "payoff", "mean", "2.5%", "97.5%"], &[]), rows))
    }

    /// A row for each willingness to pay, with each strategy's share of the draws and the value of information.
    pub fn choices_table(self) -> Option<DataTable<'a>> {
        let choices = &self.report.draws.as_ref()?.choices;
        choices.first()?;
        let names = chain!(["wtp"], self.strategy_names(), ["evpi"]).map(String::from).collect_vec();
        let rows =
            choices.iter().map(|own| chain!([Number(own.wtp)], numbers(&own.best), [Number(own.evpi)]).collect());
        Some(DataTable::new("Choices", names, rows))
    }
}
