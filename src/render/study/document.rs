//! A study's report as a document.

use itertools::{Itertools, chain};

use super::StudyView;
use crate::message::Warning;
use crate::render::document::{Document, PAGE_ROWS};
use crate::render::show;
use crate::study::{Status, StrategyResult};

const MOST_SENTENCES: usize = 6;

impl<'a> StudyView<'a> {
    /// The report as a page, a workbook or CSV, which has the draws, or else the trace, the tornado or the totals.
    pub fn document(self) -> Document<'a> {
        let report = self.report;
        let summaries = chain!([self.table()], self.means_table(), self.choices_table()).collect_vec();
        let details = chain!(self.draws_table(), self.trace_table(), self.tornado_table()).collect_vec();
        Document {
            title: if report.name.is_empty() { "Study".into() } else { report.name.clone() },
            reading: vec![self.summary(), self.notes()],
            warnings: Warning::texts(&report.warnings),
            answer: self.sentences(),
            proof: vec![self.verdict()],
            listings: Box::new(move || self.listings(PAGE_ROWS)),
            pictures: Box::new(move || Ok(self.pictures()?.into_iter().map(|(_, svg)| svg).collect())),
            main_table: if details.is_empty() { 0 } else { summaries.len() },
            tables: chain!(summaries, details).collect(),
        }
    }

    /// The frontier from its cheapest strategy on; or where nothing is compared, each strategy's totals.
    fn sentences(self) -> Vec<String> {
        let report = self.report;
        let total = |own: &StrategyResult, payoff: usize| {
            format!("{} {}", report.payoffs[payoff], show::readable(own.totals[payoff], 4, report.error_bound))
        };
        let totals =
            |own: &StrategyResult| (0..report.payoffs.len().min(4)).map(|payoff| total(own, payoff)).join(", ");
        let frontier = report.strategies.iter().filter(|own| own.status == Some(Status::Frontier)).collect_vec();
        let Some([cost, effect]) = report.compare.filter(|_| report.strategies.len() > 1 && !frontier.is_empty())
        else {
            let told = report.strategies.iter().filter(|own| !own.totals.is_empty()).take(MOST_SENTENCES);
            return told.map(|own| format!("{} comes to {}.", own.name, totals(own))).collect();
        };
        let step = |own: &StrategyResult| match (own.icer, own.versus) {
            (Some(icer), Some(versus)) => format!(
                "Against {}, {} adds {} of {} for each {} that it gains.",
                report.strategies[versus].name,
                own.name,
                show::readable(icer, 4, own.icer_error_bound.unwrap_or(1.0)),
                report.payoffs[cost],
                report.payoffs[effect]
            ),
            _ => format!("{} is on the frontier, with {}.", own.name, totals(own)),
        };
        let ranked = frontier.into_iter().sorted_by(|a, b| a.totals[cost].total_cmp(&b.totals[cost]));
        ranked.take(MOST_SENTENCES).map(step).collect()
    }
}
