//! The methods side by side, as text, JSON and SVG.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::{json, plot, show};
use crate::chain::Chain;
use crate::engine::Method;
use crate::message::Result;
use crate::source::Comparison;

/// A [`Comparison`] made ready to be shown.
pub struct ComparisonView<'a> {
    comparison: &'a Comparison,
    state: String,
}

impl<'a> ComparisonView<'a> {
    /// The comparison must be this chain's.
    pub fn new(chain: &Chain, comparison: &'a Comparison) -> Self {
        Self { comparison, state: chain.name(comparison.state).into() }
    }

    /// The object that `kumquat compare --json` prints.
    pub fn json(&self) -> serde_json::Value {
        let methods = self.comparison.methods.iter().map(|(method, trial)| match trial {
            Ok(trial) => json!({
                "method": method.name(),
                "expected": json::value(&trial.expected),
                "error_bound": trial.error_bound,
                "max_difference": trial.max_difference,
                "iterations": trial.iterations,
                "seconds": trial.seconds,
            }),
            Err(reason) => json!({"method": method.name(), "skipped": reason.to_string()}),
        });
        json!({"state": self.state, "agree": self.comparison.agree, "methods": methods.collect_vec()})
    }

    /// A line for each method, and the verdict. `unit` is what the time is counted in.
    pub fn write_text(&self, out: &mut dyn Write, unit: &str) -> io::Result<()> {
        writeln!(out, "Expected {unit} from {}\n", show::plain(&self.state))?;
        let heading = ["method", "expected", "error bound", "difference", "iterations", "seconds"];
        let (mut rows, mut skipped) = (vec![heading.map(String::from).to_vec()], String::new());
        for (method, trial) in &self.comparison.methods {
            match trial {
                Ok(trial) => rows.push(vec![
                    method.to_string(),
                    show::value(&trial.expected, show::digits(trial.error_bound, 12)),
                    show::bound(trial.error_bound),
                    show::bound(trial.max_difference),
                    trial.iterations.to_string(),
                    format!("{:.3}", trial.seconds),
                ]),
                Err(reason) => skipped += &format!("Skipped {method}: {reason}\n"),
            }
        }
        show::table(out, &rows)?;
        let verdict = match (rows.len() - 1, self.comparison.agree) {
            (0 | 1, _) => "There are no two results to compare",
            (_, true) => "All results agree within their bounds",
            (_, false) => "The results DISAGREE",
        };
        writeln!(out, "\n{skipped}{verdict}.")
    }

    /// Each method's error bound against its iterations, as SVG.
    pub fn picture(&self, title: &str, tolerance: f64) -> Result<String> {
        let named = self.comparison.methods.iter().filter(|(method, _)| *method != Method::Auto);
        let lines = named.filter_map(|(method, trial)| {
            let trial = trial.as_ref().ok()?;
            let on_the_way = trial.history.iter().copied().filter(|(at, _)| *at < trial.iterations);
            Some((method.name(), on_the_way.chain([(trial.iterations, trial.error_bound)]).collect()))
        });
        plot::convergence(title, &lines.collect_vec(), tolerance)
    }
}
