//! A report as CSV for a spreadsheet: a row for each state, with every digit.

use std::io::Write;

use anyhow::Result;
use itertools::{Itertools, chain};
use kumquat::{Measure, Value, Weight};

use super::{Answer, keys, value_at};

impl<W: Weight> Answer<'_, W> {
    pub fn write_table(&self, out: &mut dyn Write) -> Result<()> {
        let (report, name) = (&self.report, |state: usize| self.source.chain.name(state));
        let has_all_targets = |measure: Measure| measure == Measure::Absorption && report.targets.len() <= 1000;
        let maps = self.maps().map(|(measure, rows)| {
            (measure, rows, if has_all_targets(measure) { report.targets.clone() } else { keys(rows) })
        });
        let (maps, steps) = (maps.collect_vec(), report.distribution.iter().flatten().map(Vec::len).max().unwrap_or(0));
        let mut table = csv::Writer::from_writer(out);
        let heading = chain!(
            ["state".into()],
            self.scalars().map(|(measure, _)| measure.to_string()),
            maps.iter()
                .flat_map(|(measure, _, states)| states.iter().map(move |&state| format!("{measure} {}", name(state)))),
            self.levels.iter().filter(|_| report.quantiles.is_some()).map(|level| format!("quantile {}", level.typed)),
            (0..steps).map(|step| format!("distribution {step}")),
        );
        table.write_record(heading)?;
        for (row, &state) in report.states.iter().enumerate() {
            let chance = |step: usize| report.distribution.as_ref().and_then(|rows| rows[row].get(step));
            table.write_record(chain!(
                [defused(&name(state))],
                self.scalars().map(|(_, values)| cell(&values[row])),
                maps.iter().flat_map(|(_, rows, states)| states.iter().map(|&state| cell(value_at(&rows[row], state)))),
                report.quantiles.iter().flat_map(|rows| &rows[row]).map(cell),
                (0..steps).map(|step| chance(step).map(|&chance| cell(&Value::Float(chance))).unwrap_or_default()),
            ))?;
        }
        Ok(table.flush()?)
    }
}

fn cell(value: &Value) -> String {
    if *value == Value::Undefined { String::new() } else { crate::show::value(value, 17) }
}

/// A spreadsheet runs a cell that starts with one of these, unless it is a plain number.
fn defused(name: &str) -> String {
    let is_number = name.parse::<f64>().is_ok_and(f64::is_finite);
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number { format!("'{name}") } else { name.into() }
}
