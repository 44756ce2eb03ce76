//! A report for a person: aligned tables, and no more digits than are proven.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use itertools::{Itertools, chain};
use kumquat::{Measure, Value, Weight};

use super::{Answer, keys, value_at};
use crate::show;

const MOST_DIGITS: usize = 7;
/// More targets than this get a table of their own instead of a column each.
const MOST_COLUMNS: usize = 8;
const TERMINAL_ROWS: usize = 100;

impl<W: Weight> Answer<'_, W> {
    pub fn write_text(&self, out: &mut dyn Write) -> Result<()> {
        let (report, source) = (&self.report, self.source);
        let targets = report.targets.iter().take(20).map(|&target| source.name(target)).join(", ");
        let more =
            if report.targets.len() > 20 { format!(" and {} more", report.targets.len() - 20) } else { String::new() };
        writeln!(out, "{}\nTargets: {targets}{more}", source.summary())?;
        let ends = report.absorption.as_deref().map(keys).filter(|ends| ends.len() <= MOST_COLUMNS);
        self.write_main_table(out, ends.as_deref().unwrap_or_default())?;
        let from = |row: usize| source.name(report.states[row]);
        for (measure, rows) in self.maps().filter(|(measure, _)| *measure == Measure::Visits || ends.is_none()) {
            let heading =
                if measure == Measure::Visits { format!("{} spent in", source.unit()) } else { "ends in".into() };
            let pairs = rows
                .iter()
                .enumerate()
                .flat_map(|(row, values)| values.iter().map(move |(state, value)| (row, *state, value)));
            let rows = pairs.map(|(row, state, value)| {
                vec![format!("{} -> {}", from(row), source.name(state)), show::value(value, self.digits())]
            });
            write_rows(out, vec![format!("from -> {heading}"), measure.to_string()], rows)?;
        }
        for (row, chances) in report.distribution.iter().flatten().enumerate() {
            let rows = chances
                .iter()
                .enumerate()
                .map(|(step, &chance)| vec![step.to_string(), show::rounded(chance, self.digits().min(5))]);
            write_rows(out, vec![format!("{} from {}", source.unit(), from(row)), "chance".into()], rows)?;
        }
        let proof = if self.args.exact {
            "Exact".into()
        } else {
            format!("Proven to a relative error of {}", show::bound(report.error_bound))
        };
        Ok(writeln!(out, "\n{proof}, by {}.", report.method)?)
    }

    fn digits(&self) -> usize {
        show::digits(self.report.error_bound, MOST_DIGITS)
    }

    fn write_main_table(&self, out: &mut dyn Write, ends: &[usize]) -> io::Result<()> {
        let (report, source) = (&self.report, self.source);
        let title = |measure: Measure| match measure {
            Measure::Expected | Measure::Conditional => format!("{measure} {}", source.unit()),
            Measure::StdDev => "std dev".into(),
            _ => measure.to_string(),
        };
        let heading = chain!(
            ["state".into()],
            self.scalars().map(|(measure, _)| title(measure)),
            ends.iter().map(|&end| format!("ends in {}", source.name(end))),
            self.levels
                .iter()
                .filter(|_| report.quantiles.is_some())
                .map(|level| format!("{} by", show::per_cent(level.value))),
        );
        let rows = report.states.iter().enumerate().map(|(row, &state)| {
            let cells = chain!(
                [source.name(state)],
                self.scalars()
                    .map(|(measure, values)| show::value(&values[row], self.digits_of(measure, &values[row], row))),
                report
                    .absorption
                    .iter()
                    .flat_map(|rows| ends.iter().map(|&end| show::value(value_at(&rows[row], end), self.digits()))),
                report.quantiles.iter().flat_map(|rows| &rows[row]).map(show::whole),
            );
            cells.collect()
        });
        let heading = heading.collect_vec();
        if heading.len() > 1 { write_rows(out, heading, rows) } else { Ok(()) }
    }

    fn digits_of(&self, measure: Measure, value: &Value, row: usize) -> usize {
        let bound = match (measure, &self.report.gross_cost) {
            (Measure::StdDev, _) => show::SPREAD_BOUND.max(self.args.common.tolerance),
            // Gains and losses that cancel take digits with them.
            (Measure::Cost, Some(gross)) => self.report.error_bound * gross[row].to_f64() / value.to_f64().abs(),
            _ => self.report.error_bound,
        };
        show::digits(bound, MOST_DIGITS)
    }
}

/// A terminal gets only the first rows of a long table.
fn write_rows(
    out: &mut dyn Write,
    heading: Vec<String>,
    mut rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let most = if io::stdout().is_terminal() { TERMINAL_ROWS } else { usize::MAX };
    writeln!(out)?;
    show::table(out, &chain!([heading], rows.by_ref().take(most)).collect_vec())?;
    match rows.count() {
        0 => Ok(()),
        more => {
            writeln!(out, "... and {more} more rows: see them all with -o FILE, --json or a pipe, or pick with --from")
        }
    }
}
