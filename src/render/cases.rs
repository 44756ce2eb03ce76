//! The reports of several cases side by side: in one JSON object, one table and one picture.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
use itertools::{Itertools, chain, iproduct};
use serde_json::json;

use super::data_table::{DataCell, DataTable};
use super::document::{Document, PAGE_ROWS};
use super::listing::Listing;
use super::plot::{self, Bars, Curve, Curves};
use super::view::View;
use super::{attribution, show};
use crate::analysis::{Array, Attribution, Keys, Measure};
use crate::message::{Error, Result};

const MOST_CURVES: usize = 12;

/// Each value of a column, with the view of its report. All must answer the same question.
pub struct CasesView<'a> {
    column: String,
    cases: Vec<(String, View<'a>)>,
}

impl<'a> CasesView<'a> {
    /// From the column's heading, and each case.
    pub fn new(column: impl Into<String>, cases: Vec<(String, View<'a>)>) -> Self {
        Self { column: column.into(), cases }
    }

    /// The greatest of the cases' bounds.
    pub fn error_bound(&self) -> f64 {
        self.cases.iter().map(|(_, view)| view.report.error_bound).fold(0.0, f64::max)
    }

    /// Each warning once, with its case unless all have it.
    pub fn warnings(&self) -> Vec<String> {
        let mut cases_of = IndexMap::<&str, Vec<&str>>::new();
        for (value, view) in &self.cases {
            view.warnings.iter().for_each(|warning| cases_of.entry(warning).or_default().push(value));
        }
        let said = |(warning, cases): (&str, Vec<&str>)| match cases.len() {
            count if count >= self.cases.len() => warning.into(),
            count => format!("for {}: {warning}", crate::message::words::some_of(cases.iter(), count)),
        };
        cases_of.into_iter().map(said).collect()
    }

    /// One object that holds each case's own, with the seconds that reading and solving took in all.
    pub fn write_json(&self, out: &mut dyn Write, seconds: (f64, f64)) -> io::Result<()> {
        write!(out, "{{\"by\":{},\"error_bound\":{},\"cases\":{{", json!(self.column), json!(self.error_bound()))?;
        for (at, (value, view)) in self.cases.iter().enumerate() {
            let mut own = Vec::new();
            view.write_json(&mut own, seconds)?;
            write!(out, "{}{}:", if at == 0 { "" } else { "," }, json!(value))?;
            out.write_all(own.trim_ascii_end())?;
        }
        writeln!(out, "}}}}")
    }

    /// The cases' tables of each kind as one, cut at `most` rows. A column that a case lacks is empty.
    pub fn listings(&self, most: usize) -> Vec<Listing> {
        let mut kinds = IndexMap::<_, Vec<(&str, Listing)>>::new();
        for (value, view) in &self.cases {
            for listing in view.listings(most) {
                let kind = (listing.heading[0].clone(), listing.keys);
                let mut taken = 0..;
                let is_free =
                    |&nth: &usize| kinds.get(&(kind.clone(), nth)).is_none_or(|own| own[own.len() - 1].0 != value);
                let nth = taken.find(is_free).unwrap_or(0);
                kinds.entry((kind, nth)).or_default().push((value, listing));
            }
        }
        kinds.into_values().map(|own| self.joined(&own, most)).collect()
    }

    fn joined(&self, listings: &[(&str, Listing)], most: usize) -> Listing {
        // A heading may come twice, as `to` does.
        let keys = |listing: &Listing| {
            let earlier =
                |at: usize| listing.heading[..at].iter().filter(|other| **other == listing.heading[at]).count();
            (1..listing.heading.len()).map(|at| (listing.heading[at].clone(), earlier(at))).collect_vec()
        };
        let columns: IndexSet<_> = listings.iter().flat_map(|(_, listing)| keys(listing)).collect();
        let width = listings.iter().map(|(value, _)| value.chars().count()).chain([self.column.chars().count()]).max();
        let lead = |case: &str, row: &str| format!("{:1$}  {row}", show::plain(case), width.unwrap_or(0));
        let heading = chain!([lead(&self.column, &listings[0].1.heading[0])], columns.iter().map(|key| key.0.clone()));
        let mut rows = listings.iter().flat_map(|(value, listing)| {
            let own = keys(listing);
            let places = columns.iter().map(|key| own.iter().position(|other| other == key)).collect_vec();
            listing.rows.iter().map(move |row| {
                let cells =
                    places.iter().map(|place| place.and_then(|at| row.get(at + 1)).cloned().unwrap_or_default());
                chain!([lead(value, &row[0])], cells).collect()
            })
        });
        let count = listings.iter().map(|(_, listing)| listing.rows.len() + listing.left_out).sum();
        Listing { keys: listings[0].1.keys, ..Listing::new(heading.collect(), &mut rows, count, most) }
    }

    /// The targets, the tables and what is proven, as [`View::write_text`] has them.
    pub fn write_text(&self, out: &mut dyn Write, most_rows: usize, advice: &str) -> io::Result<()> {
        self.targets(most_rows).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        self.listings(most_rows).into_iter().try_for_each(|listing| listing.write(out, advice))?;
        self.assurance().iter().try_for_each(|line| writeln!(out, "\n{line}"))
    }

    fn targets(&self, most: usize) -> Vec<String> {
        let own = |(value, view): &(String, View<'_>)| format!("Targets of {}: {}", show::plain(value), view.targets());
        match self.cases.iter().map(|(_, view)| view.targets()).all_equal_value() {
            Ok(targets) => vec![format!("Targets: {targets}")],
            Err(_) => self.cases.iter().take(most).map(own).collect(),
        }
    }

    fn assurance(&self) -> Vec<String> {
        let guarantees = self.cases.iter().flat_map(|(_, view)| view.report.guarantees());
        let worst = guarantees.into_grouping_map().reduce(|a, _, b| a.max(b));
        let guarantees = Measure::ALL.iter().filter_map(|measure| Some((*measure, *worst.get(measure)?))).collect();
        self.cases.first().map(|(_, first)| first.assurance(guarantees)).unwrap_or_default()
    }

    /// The cases as a page, a workbook or CSV. `reading` says what was read.
    pub fn document(&self, mut reading: Vec<String>) -> Document<'_> {
        reading.extend(self.targets(PAGE_ROWS));
        let first_sentence =
            |(value, view): &(String, View<'_>)| Some(format!("{value}: {}", view.sentences().first()?));
        let is_by_time = self.cases.iter().any(|(_, view)| !view.report.times().is_empty());
        let mut tables = Vec::from_iter(chain!(self.channels(), is_by_time.then(|| self.table("By time", true))));
        let plain = self.table("Results", false);
        if tables.is_empty() || plain.headings.len() > 2 {
            tables.push(plain);
        }
        Document {
            title: self.cases.first().map(|(_, view)| view.title.clone()).unwrap_or_default(),
            reading,
            warnings: self.warnings(),
            answer: self.cases.iter().take(MOST_CURVES).filter_map(first_sentence).collect(),
            proof: self.assurance(),
            listings: Box::new(|| self.listings(PAGE_ROWS)),
            pictures: Box::new(|| Ok(vec![self.picture()?])),
            tables,
            main_table: 0,
        }
    }

    fn attributions(&self) -> impl Iterator<Item = (&str, &Attribution)> {
        self.cases.iter().filter_map(|(value, view)| Some((value.as_str(), view.report.attribution()?)))
    }

    /// Each case's credit by channel, under one header. A case whose conversions have no value leaves that empty.
    fn channels(&self) -> Option<DataTable<'_>> {
        let tables = self.attributions().map(|(value, own)| (value, attribution::table(own))).collect_vec();
        let columns = tables.iter().map(|(_, table)| table.headings.clone()).max_by_key(Vec::len)?;
        let headings = chain!([self.column.clone()], columns.clone());
        let rows = tables.into_iter().flat_map(move |(value, table)| {
            let places = columns.iter().map(|column| table.headings.iter().position(|own| own == column)).collect_vec();
            table.rows.map(move |row| {
                let cells = places.iter().map(|place| place.map_or(DataCell::Empty, |at| row[at].clone()));
                chain!([DataCell::text(value)], cells).collect()
            })
        });
        Some(DataTable::new("Channels", headings, rows))
    }

    /// Each case's table, under one header. A state that a case never reaches has 0; any other column that it lacks is
    /// empty.
    fn table(&self, title: &str, is_by_time: bool) -> DataTable<'_> {
        let sheets = self.cases.iter().map(|(_, view)| view.sheet(is_by_time, false)).collect_vec();
        let columns: IndexSet<String> = sheets.iter().flat_map(|sheet| sheet.headings()).map(String::from).collect();
        let headings = chain!([self.column.clone(), "state".into()], columns.clone());
        let shares = [Measure::Absorption, Measure::Visits, Measure::Occupancy, Measure::LongRun];
        let rows = self.cases.iter().zip(sheets).flat_map(move |((value, view), sheet)| {
            let own: IndexSet<&str> = sheet.headings().collect();
            let place = |heading: &String| {
                let is_share = shares.iter().any(|share| heading.starts_with(share.name()));
                own.get_index_of(&**heading).ok_or(if is_share { DataCell::Number(0.0) } else { DataCell::Empty })
            };
            let places = columns.iter().map(place).collect_vec();
            (0..sheet.lines()).map(move |line| {
                let cells =
                    places.iter().map(|place| place.clone().map_or_else(|lack| lack, |at| sheet.cell(line, at).into()));
                chain!([DataCell::text(value), DataCell::text(view.row_name(sheet.row_of(line)))], cells).collect()
            })
        });
        DataTable::new(title, headings, rows)
    }

    /// One measure of every case and start, as SVG: as curves where there are several times, and otherwise as bars.
    pub fn picture(&self) -> Result<String> {
        let nothing = || Error::input("there is no measure to plot for these cases");
        let (_, first) = self.cases.first().ok_or_else(nothing)?;
        let mut caption = format!("By {}", show::plain(&self.column));
        let credits = self.attributions().flat_map(|(value, own)| {
            let name = move |channel: &str| show::plain(&format!("{value}: {channel}"));
            own.channels.iter().map(move |channel| (name(&channel.touches.channel), channel.conversions.to_f64()))
        });
        if first.report.attribution().is_some() {
            return plot::bar_chart(&first.title, &Bars::new(&caption, "conversions", "channel", credits.collect()));
        }
        let times = first.report.times();
        let preferred = match times {
            [] => [Measure::Cost, Measure::Expected, Measure::Probability],
            _ => [Measure::Probability, Measure::Cost, Measure::Expected],
        };
        let arrays = first.measures(!times.is_empty()).filter(|array| array.keys().count() > 0);
        let rank = |array: &&Array| preferred.iter().position(|&own| own == array.measure()).unwrap_or(usize::MAX);
        let drawn = arrays.min_by_key(rank).ok_or_else(nothing)?;

        let has_one_start = self.cases.iter().all(|(_, view)| view.report.rows() == 1);
        let mut series = Vec::new();
        for (value, view) in &self.cases {
            let Some(array) = view.report.find(drawn.measure(), !times.is_empty(), false) else { continue };
            let each = times.len().max(1);
            let parts = if let Keys::Parts(parts) = array.keys() { &parts[..] } else { &[] };
            for (row, column) in iproduct!(0..view.report.rows(), 0..parts.len().max(1).min(array.keys().count())) {
                let start = (!has_one_start).then(|| view.plain_row_name(row));
                let name =
                    chain!([show::plain(value)], start, parts.get(column).map(|&part| view.plain_part_name(part)));
                series.push((
                    { name }.join(": "),
                    (0..each).map(|at| array.float(row * each + at, column)).collect_vec(),
                ));
            }
        }
        let is_by_part = matches!(drawn.keys(), Keys::Parts(_));
        let axis = if is_by_part { first.heading(drawn.measure()) } else { first.column_heading(drawn, 0) };
        if times.len() < 2 {
            let axis = times.iter().fold(axis, |axis, time| format!("{axis}, by {time}"));
            let bars = series.into_iter().map(|(name, values)| (name, values[0])).collect();
            return plot::bar_chart(&first.title, &Bars::new(&caption, &axis, "case", bars));
        }
        if series.len() > MOST_CURVES {
            caption += &format!(": the first {MOST_CURVES} of {} curves", series.len());
        }
        let curve = |(name, values): (String, Vec<f64>)| Curve::new(&name, times.iter().copied().zip(values).collect());
        let curves = series.into_iter().take(MOST_CURVES).map(curve).collect();
        plot::curves(&first.title, &Curves::new(&caption, first.unit.axis(), &axis, curves))
    }
}
