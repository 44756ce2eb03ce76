//! A study's report as one JSON object.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::StudyView;
use crate::message::Warning;
use crate::study::{DrawResults, Status, StrategyResult};

fn keyed<T: Into<Json>>(keys: &[String], values: impl IntoIterator<Item = T>) -> Json {
    keys.iter().cloned().zip(values).collect()
}

impl StudyView<'_> {
    /// The object that `kumquat study --json` prints, with the seconds that reading and solving took.
    pub fn json(self, (read, solve): (f64, f64)) -> Json {
        let report = self.report;
        let mut object = json!({
            "error_bound": report.error_bound,
            "warnings": Warning::texts(&report.warnings),
            "seconds": {"read": read, "solve": solve},
            "strategies": self.by_strategy(report.strategies.iter().map(|strategy| self.strategy_json(strategy))),
        });
        if let Some(sample) = &report.draws {
            object["draws"] = self.sample_json(sample);
        }
        for swing in &report.tornado {
            let [low, high] = swing.totals.each_ref().map(|totals| self.totals_json(totals));
            object["tornado"][&swing.parameter] = json!({"low": low, "high": high});
        }
        object
    }

    fn by_strategy<T: Into<Json>>(self, values: impl Iterator<Item = T>) -> Json {
        self.strategy_names().zip(values).collect()
    }

    fn totals_json<T: Into<Json> + Copy>(self, totals: &[Vec<T>]) -> Json {
        self.by_strategy(totals.iter().map(|own| keyed(&self.report.payoffs, own.iter().copied())))
    }

    fn strategy_json(self, strategy: &StrategyResult) -> Json {
        let report = self.report;
        let mut object = json!({
            "totals": keyed(&report.payoffs, strategy.totals.iter().copied()),
            "status": strategy.status.map(Status::name),
            "icer": strategy.icer,
        });
        if let Some(versus) = strategy.versus {
            object["versus"] = json!(report.strategies[versus].name);
            object["icer_error_bound"] = json!(strategy.icer_error_bound);
        }
        if let Some(reason) = &strategy.reason {
            object["reason"] = json!(reason);
        }
        if !report.wtp.is_empty() {
            object["net_benefit"] = report.wtp.iter().map(|&wtp| report.net_benefit(&strategy.totals, wtp)).collect();
        }
        if !strategy.trace.is_empty() {
            object["trace"] = strategy.trace.iter().map(|at| keyed(&report.states, at.iter().copied())).collect();
        }
        object
    }

    fn sample_json(self, sample: &DrawResults) -> Json {
        let choices = sample.choices.iter().map(|choice| {
            json!({"wtp": choice.wtp, "best": self.by_strategy(choice.best.iter().copied()), "evpi": choice.evpi})
        });
        json!({
            "count": sample.count,
            "seed": sample.seed,
            "note": "these are estimates from the draws; the error bound covers each draw's totals",
            "means": self.totals_json(&sample.means),
            "intervals": self.totals_json(&sample.intervals),
            "choices": choices.collect_vec(),
        })
    }
}
