//! A study's report for a person.

use std::io::{self, Write};

use itertools::{Itertools, chain};
use unicode_width::UnicodeWidthStr;

use super::StudyView;
use crate::render::data_table::{DataCell, DataTable};
use crate::render::listing::Listing;
use crate::render::show;

/// The digits of what is proven, and of what is estimated.
const PROVEN_DIGITS: usize = 8;
const ESTIMATED_DIGITS: usize = 4;
/// Past this many, net benefits would make the table too wide to read.
const MOST_BENEFITS: usize = 3;

/// The first `most` rows, without the columns that are empty.
fn listing(caption: &str, table: DataTable<'_>, most: usize, shown: &dyn Fn(usize, f64) -> String) -> Listing {
    let cell = |(column, cell): (usize, DataCell<'_>)| match cell {
        DataCell::Text(text) => show::plain(&text),
        DataCell::Count(count) => count.to_string(),
        DataCell::Number(value) => shown(column, value),
        DataCell::Exact(_) | DataCell::Empty => String::new(),
    };
    let headings = table.headings.iter().map(|heading| show::plain(heading)).collect_vec();
    let rows = table.rows.map(|row| row.into_iter().take(headings.len()).enumerate().map(cell).collect_vec());
    let rows = rows.collect_vec();
    let used = (0..headings.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect_vec();
    let narrowed = chain!([&headings], &rows).map(|row| used.iter().map(|&column| row[column].clone()).collect());
    Listing::of(caption, narrowed.collect(), most)
}

/// Text stands to the left, and numbers on their points.
fn write_table(out: &mut dyn Write, listing: &Listing) -> io::Result<()> {
    let mut columns = Vec::new();
    for (at, heading) in listing.heading.iter().enumerate() {
        let mut cells = listing.rows.iter().map(|row| row[at].clone()).collect_vec();
        let is_text = cells.iter().any(|cell| !cell.is_empty() && cell.trim_start_matches('~').parse::<f64>().is_err());
        let decimals = |cell: &str| cell.len() - cell.find(['.', 'e']).unwrap_or(cell.len());
        let most_decimals = cells.iter().map(|cell| decimals(cell)).max().unwrap_or(0);
        for cell in cells.iter_mut().filter(|_| !is_text) {
            *cell += &" ".repeat(most_decimals - decimals(cell));
        }
        cells.insert(0, heading.clone());
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        for cell in &mut cells {
            cell.insert_str(if is_text { cell.len() } else { 0 }, &" ".repeat(width - cell.width()));
        }
        columns.push(cells);
    }
    (0..=listing.rows.len())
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

    pub(super) fn notes(self) -> String {
        format!("Notes: {}", show::plain(&self.report.notes.join("; ")))
    }

    /// Every table but that of each draw, each cut at `most` rows.
    pub(super) fn listings(self, most: usize) -> Vec<Listing> {
        let report = self.report;
        let as_proven = |_, value| show::proven(value, PROVEN_DIGITS, report.error_bound);
        let as_estimated = |_, value| show::proven(value, ESTIMATED_DIGITS, report.error_bound);

        let mut totals = self.table();
        if report.wtp.len() > MOST_BENEFITS {
            totals.headings.truncate(totals.headings.len() - report.wtp.len());
        }
        let ratio_bound = report.strategies.iter().filter_map(|own| own.icer_error_bound).fold(0.0, f64::max);
        let ratio_column = report.payoffs.len() + 2;
        let totals = listing("", totals, most, &|column, value| match column == ratio_column {
            true => show::proven(value, 6, ratio_bound),
            false => as_proven(column, value),
        });

        let estimates = report.draws.as_ref().map_or(String::new(), |sample| {
            let seed = sample.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
            format!("Estimates from {}{seed}", show::counted(sample.count, "draw"))
        });
        let choices = "The share of the draws in which each is best, and the value of perfect information";
        let listings = chain!(
            [totals],
            self.trace_table().map(|table| listing("The cohort", table, most, &as_proven)),
            self.tornado_table().map(|table| listing(
                "Each parameter at the ends of its range",
                table,
                most,
                &as_proven
            )),
            self.means_table().map(|table| listing(&estimates, table, most, &as_estimated)),
            self.choices_table().map(|table| listing(choices, table, most, &as_estimated)),
        );
        listings.collect()
    }

    /// Those tables, between the summary and the verdict.
    pub fn write_text(self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n{}", self.summary(), self.notes())?;
        for listing in self.listings(usize::MAX) {
            writeln!(out)?;
            if !listing.caption.is_empty() {
                writeln!(out, "{}", listing.caption)?;
            }
            write_table(out, &listing)?;
        }
        writeln!(out, "\n{}", self.verdict())
    }
}
