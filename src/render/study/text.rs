//! A study's report for a terminal.

use std::io::{self, Write};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{StudyCell, StudyTable, StudyView};
use crate::render::show;

/// The digits of what is proven, and of what is estimated.
const PROVEN_DIGITS: usize = 8;
const ESTIMATED_DIGITS: usize = 4;
/// Past this many, net benefits would make the table too wide to read.
const MOST_BENEFITS: usize = 3;

/// Sums of money are read more easily in full, so all their whole digits are given where `proven` ones allow.
fn number(value: f64, digits: usize, proven: usize) -> String {
    let whole_digits = value.abs().log10() as usize + 1;
    show::rounded(value, digits.max(whole_digits).min(proven))
}

/// Text stands to the left, and numbers on their points.
fn write_table(out: &mut dyn Write, table: StudyTable<'_>, shown: &dyn Fn(usize, f64) -> String) -> io::Result<()> {
    let rows = table.rows.collect_vec();
    let mut columns = Vec::new();
    for (at, heading) in table.headings.iter().enumerate() {
        let cells = rows.iter().map(|row| match row[at] {
            StudyCell::Text(text) => show::plain(text),
            StudyCell::Count(count) => count.to_string(),
            StudyCell::Number(value) => shown(at, value),
            StudyCell::Empty => String::new(),
        });
        let mut cells = cells.collect_vec();
        let is_text = rows.iter().any(|row| matches!(row[at], StudyCell::Text(_)));
        let decimals = |cell: &str| cell.len() - cell.find(['.', 'e']).unwrap_or(cell.len());
        let most_decimals = cells.iter().map(|cell| decimals(cell)).max().unwrap_or(0);
        for cell in cells.iter_mut().filter(|_| !is_text) {
            *cell += &" ".repeat(most_decimals - decimals(cell));
        }
        cells.insert(0, show::plain(heading));
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        for cell in &mut cells {
            cell.insert_str(if is_text { cell.len() } else { 0 }, &" ".repeat(width - cell.width()));
        }
        if rows.iter().any(|row| row[at] != StudyCell::Empty) {
            columns.push(cells);
        }
    }
    (0..=rows.len())
        .try_for_each(|row| writeln!(out, "{}", columns.iter().map(|cells| &cells[row]).join("  ").trim_end()))
}

impl StudyView<'_> {
    /// The study's name and size, in one line.
    pub fn summary(self) -> String {
        let report = self.report;
        let name = if report.name.is_empty() { "Study" } else { &report.name };
        let count = report.strategies.len();
        let strategies = format!("{count} {}", if count == 1 { "strategy" } else { "strategies" });
        let horizon = match report.cycles {
            None => "to the end".into(),
            Some(cycles) if report.unit == "cycle" => show::counted(cycles, "cycle"),
            Some(cycles) => format!("{} ({})", show::counted(cycles, "cycle"), report.unit),
        };
        show::plain(&format!("{name}: {strategies}, {}, {horizon}", show::counted(report.states.len(), "state")))
    }

    /// What is proven, and what is not.
    pub fn verdict(self) -> String {
        let bound = show::bound(self.report.error_bound);
        match self.report.draws {
            None => format!("Every total is proven to a relative error of {bound}."),
            Some(_) => format!(
                "Every total, in every draw, is proven to a relative error of {bound}. Means, intervals, shares and the \
                 value of information come from sampling."
            ),
        }
    }

    /// Every table but that of each draw, between the summary and the verdict.
    pub fn write_text(self, out: &mut dyn Write) -> io::Result<()> {
        let report = self.report;
        let proven = show::digits(report.error_bound, 15);
        let as_proven = |_, value| number(value, PROVEN_DIGITS, proven);
        let as_estimated = |_, value| number(value, ESTIMATED_DIGITS, proven);
        writeln!(out, "{}\nNotes: {}\n", self.summary(), show::plain(&report.notes.join("; ")))?;

        let mut totals = self.table();
        if report.wtp.len() > MOST_BENEFITS {
            totals.headings.truncate(totals.headings.len() - report.wtp.len());
        }
        let ratio_bound = report.strategies.iter().filter_map(|own| own.icer_error_bound).fold(0.0, f64::max);
        let ratio_column = report.payoffs.len() + 2;
        write_table(out, totals, &|column, value| match column == ratio_column {
            true => number(value, 6, show::digits(ratio_bound, 15)),
            false => as_proven(column, value),
        })?;

        let proven_tables = [self.trace_table(), self.tornado_table()].map(|table| (table, true));
        let estimates = [self.means_table(), self.choices_table()].map(|table| (table, false));
        for (table, is_proven) in proven_tables.into_iter().chain(estimates) {
            let Some(table) = table else { continue };
            writeln!(out, "\n{}", table.title)?;
            write_table(out, table, if is_proven { &as_proven } else { &as_estimated })?;
        }
        writeln!(out, "\n{}", self.verdict())
    }
}
