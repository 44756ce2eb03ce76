//! A report as one table with every digit, for a spreadsheet or a data frame.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::{Itertools, chain};

use super::fields::{Fields, keys, value_at};
use super::show;
use super::view::View;
use crate::analysis::Measure;
use crate::number::Value;

/// Up to this many targets get a column each, whether they are reached or not.
const MOST_TARGETS: usize = 1000;

/// What a line of a [`Table`] holds in one column.
pub type Cell<'a> = Cow<'a, Value>;

type Column<'a> = (String, Box<dyn Fn(usize, usize) -> Cell<'a> + 'a>);

/// Columns of values. A line stands for a row of the report, or for a row and a time; its cells are made on demand.
pub struct Table<'a> {
    columns: Vec<Column<'a>>,
    rows: usize,
    /// The lines of each row.
    times: usize,
}

impl<'a> Table<'a> {
    /// The columns' names.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.0.as_str())
    }

    /// How many lines there are.
    pub fn lines(&self) -> usize {
        self.rows * self.times
    }

    /// The row of the report that a line is for.
    pub fn row_of(&self, line: usize) -> usize {
        line / self.times
    }

    /// One value. Panics if there is no such line or column.
    pub fn cell(&self, line: usize, column: usize) -> Cell<'a> {
        self.columns[column].1(line / self.times, line % self.times)
    }

    fn push(&mut self, heading: String, cell: impl Fn(usize, usize) -> Cell<'a> + 'a) {
        self.columns.push((heading, Box::new(cell)));
    }
}

impl<'a> View<'a> {
    /// A line for each row, with the measures that have no time limit.
    pub fn table(&self) -> Table<'a> {
        let (report, mut table) = (self.report, Table { columns: Vec::new(), rows: self.report.rows(), times: 1 });
        self.push_fields(&mut table, "", &[Fields::of_report(report)]);
        for (rows, (at, level)) in report.quantiles.iter().cartesian_product(self.levels.iter().enumerate()) {
            table.push(format!("quantile {level}"), move |row, _| Cow::Borrowed(&rows[row][at]));
        }
        for step in 0..report.distribution.iter().flatten().map(Vec::len).max().unwrap_or(0) {
            table.push(format!("distribution {step}"), move |row, _| {
                let exact = report.exact_distribution.as_ref().and_then(|rows| rows[row].get(step).cloned());
                let float =
                    || report.distribution.as_ref().and_then(|rows| rows[row].get(step).copied().map(Value::Float));
                Cow::Owned(exact.or_else(float).unwrap_or(Value::Undefined))
            });
        }
        for one in report.sensitivity.iter().flat_map(|sensitivity| &sensitivity.elasticities) {
            table.push(format!("sensitivity {} -> {}", self.name(one.from), self.name(one.to)), |_, _| {
                Cow::Owned(Value::Float(one.elasticity))
            });
        }
        report
            .standard_errors
            .iter()
            .for_each(|errors| self.push_fields(&mut table, "standard_error ", &[Fields::of_errors(errors)]));
        table
    }

    /// A line for each row and time.
    pub fn table_by_time(&self) -> Table<'a> {
        let (at, mut table) =
            (&self.report.at, Table { columns: Vec::new(), rows: self.report.rows(), times: self.report.at.len() });
        table.push("time".into(), |_, time| Cow::Owned(Value::Float(at[time].time)));
        self.push_fields(&mut table, "", &at.iter().map(Fields::of_snapshot).collect_vec());
        table
    }

    /// Every time has the same fields.
    fn push_fields(&self, table: &mut Table<'a>, prefix: &str, by_time: &[Fields<'a>]) {
        let Some(first) = by_time.first() else { return };
        let mut push = |heading: String, values: Vec<&'a [Value]>| {
            table.push(format!("{prefix}{heading}"), move |row, time| Cow::Borrowed(&values[time][row]))
        };
        for (at, scalar) in first.scalars.iter().enumerate() {
            push(scalar.key.into(), by_time.iter().map(|fields| fields.scalars[at].values).collect());
        }
        for (at, (measure, totals)) in first.payoffs.iter().enumerate() {
            for (which, one) in totals.iter().enumerate() {
                let is_plain = totals.len() == 1 || one.name == "cost";
                let heading = if is_plain { measure.to_string() } else { format!("{measure} {}", one.name) };
                push(heading, by_time.iter().map(|fields| &fields.payoffs[at].1[which].net[..]).collect());
            }
        }
        for (at, (measure, _)) in first.maps.iter().enumerate() {
            let rows: std::rc::Rc<[_]> = by_time.iter().map(|fields| fields.maps[at].1).collect();
            let has_all_targets = *measure == Measure::Absorption && self.report.targets.len() <= MOST_TARGETS;
            for state in
                if has_all_targets { self.report.targets.clone() } else { keys(rows.iter().copied().flatten()) }
            {
                let rows = rows.clone();
                table.push(format!("{prefix}{measure} {}", self.name(state)), move |row, time| {
                    Cow::Borrowed(value_at(&rows[time][row], state))
                });
            }
        }
    }

    /// The table by time if there are times, and otherwise the plain one.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let table = if self.report.at.is_empty() { self.table() } else { self.table_by_time() };
        write_record(out, &mut chain!(["state"], table.headings()).map(String::from))?;
        (0..table.lines()).try_for_each(|line| {
            let values = (0..table.columns.len()).map(|column| cell(&table.cell(line, column)));
            write_record(out, &mut chain!([defused(&self.row_name(table.row_of(line)))], values))
        })
    }
}

/// One line of CSV.
pub fn write_record(out: &mut dyn Write, cells: &mut dyn Iterator<Item = String>) -> io::Result<()> {
    let mut line = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    line.write_record(cells)?;
    out.write_all(&line.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// A value with every digit, or nothing where it is undefined.
pub fn cell(value: &Value) -> String {
    if *value == Value::Undefined { String::new() } else { show::value(value, 17) }
}

/// A spreadsheet runs a cell that starts with one of these, unless it is a plain number.
pub fn defused(name: &str) -> String {
    if crate::message::words::needs_defusing(name) { format!("'{name}") } else { name.into() }
}
