//! A report as one table with every digit, for a spreadsheet or a data frame.

use itertools::chain;

use super::attribution;
use super::data_table::{DataCell, DataTable};
use super::view::View;
use crate::analysis::{Array, Keys, Measure, Part};
use crate::chain::COST;
use crate::number::Value;

/// Up to this many targets get a column each, whether they are reached or not.
const MOST_TARGETS: usize = 1000;

/// Where a column's values come from.
enum Origin<'a> {
    Times(&'a [f64]),
    Of(&'a Array, usize),
    Constant(f64),
}

/// Columns of values. A line stands for a row of the report, or for a row and a time; its cells are made on demand.
pub struct Sheet<'a> {
    columns: Vec<(String, Origin<'a>)>,
    rows: usize,
    /// The lines of each row.
    times: usize,
}

impl Sheet<'_> {
    /// The columns' names.
    pub fn headings(&self) -> impl ExactSizeIterator<Item = &str> {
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
    #[inline]
    pub fn cell(&self, line: usize, column: usize) -> Value {
        match self.columns[column].1 {
            Origin::Times(times) => Value::Float(times[line % times.len()]),
            Origin::Of(array, column) => array.value(line, column),
            Origin::Constant(number) => Value::Float(number),
        }
    }
}

impl<'a> View<'a> {
    /// A line for each row and time; or for each row, with the measures that have no time limit. `with_zeros` keeps the
    /// states' columns that have nothing else.
    pub fn sheet(&self, is_by_time: bool, with_zeros: bool) -> Sheet<'a> {
        let report = self.report;
        let mut columns = Vec::from_iter(is_by_time.then(|| ("time".into(), Origin::Times(report.times()))));
        columns.extend(self.measures(is_by_time).flat_map(|array| self.columns(array, with_zeros)));
        for one in report.sensitivity().iter().filter(|_| !is_by_time).flat_map(|sensitivity| &sensitivity.elasticities)
        {
            columns.push((
                format!("sensitivity {} -> {}", self.name(one.from), self.name(one.to)),
                Origin::Constant(one.elasticity),
            ));
        }
        let errors = self.standard_errors(is_by_time).flat_map(|array| self.columns(array, with_zeros));
        columns.extend(errors.map(|(heading, cells)| (format!("standard_error {heading}"), cells)));
        Sheet { columns, rows: report.rows(), times: self.lines_per_row(is_by_time) }
    }

    fn columns(&self, array: &'a Array, with_zeros: bool) -> Vec<(String, Origin<'a>)> {
        let measure = array.measure();
        let heading = |column: usize| match array.keys() {
            Keys::Payoffs(names) if names.len() > 1 && names[column] != COST => format!("{measure} {}", names[column]),
            Keys::Levels(_) => format!("quantile {}", self.levels[column]),
            Keys::Steps(_) => format!("{measure} {column}"),
            _ => measure.to_string(),
        };
        let Keys::Parts(parts) = array.keys() else {
            return (0..array.keys().count()).map(|column| (heading(column), Origin::Of(array, column))).collect();
        };
        let wanted: Vec<Part> = match measure {
            Measure::Removal | Measure::Passage => parts.clone(),
            Measure::Absorption if with_zeros || self.report.targets().len() <= MOST_TARGETS => self.report.endings(),
            _ if with_zeros => self.report.parts(),
            _ => self.used_columns(array).into_iter().map(|column| parts[column]).collect(),
        };
        let cells = |part| parts.binary_search(&part).map_or(Origin::Constant(0.0), |column| Origin::Of(array, column));
        wanted.into_iter().map(|part| (format!("{measure} {}", self.part_name(part)), cells(part))).collect()
    }

    /// The tables by channel, by time and without a time limit, as far as there are any; the main one first.
    pub fn tables(&self) -> Vec<DataTable<'_>> {
        let by_time = (!self.report.times().is_empty()).then(|| self.table("By time", true));
        let mut tables = Vec::from_iter(chain!(self.report.attribution().map(attribution::table), by_time));
        let plain = self.table("Results", false);
        if tables.is_empty() || plain.headings.len() > 1 {
            tables.push(plain);
        }
        tables
    }

    fn table(&self, title: &str, is_by_time: bool) -> DataTable<'_> {
        let sheet = self.sheet(is_by_time, false);
        let headings = Vec::from_iter(chain!(["state"], sheet.headings()).map(String::from));
        let rows = (0..sheet.lines()).map(move |line| {
            let values = (0..sheet.columns.len()).map(|column| sheet.cell(line, column).into());
            chain!([DataCell::text(self.row_name(sheet.row_of(line)))], values).collect()
        });
        DataTable::new(title, headings, rows)
    }
}
