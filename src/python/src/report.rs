//! A report, whose rows, tables and picture are made when they are asked for.

use std::path::PathBuf;
use std::sync::Arc;

use kumquat::render::{Table, View, show};
use kumquat::{Measure, Options, Question};
use pyo3::prelude::*;

use super::jobs;
use super::numbers::{array_of_places, column};
use super::question::Asked;
use super::words::{Result, warnings};

/// Hides the arithmetic of the chain that was solved.
trait Solved: Send + Sync {
    fn view<'a>(&'a self, report: &'a kumquat::Report) -> View<'a>;
    fn picture(&self, view: &View<'_>) -> kumquat::Result<String>;
}

impl<W: kumquat::Weight> Solved for (Arc<kumquat::Chain<W>>, Question<W>, Options) {
    fn view<'a>(&'a self, report: &'a kumquat::Report) -> View<'a> {
        View::new(&self.0, report)
    }

    fn picture(&self, view: &View<'_>) -> kumquat::Result<String> {
        view.picture(&self.0, &self.1, &self.2)
    }
}

#[pyclass(frozen, module = "kumquat._native")]
pub struct Report {
    report: kumquat::Report,
    solved: Box<dyn Solved>,
    is_exact: bool,
    threads: Option<usize>,
}

impl Report {
    pub fn of<W: kumquat::Weight>(chain: &Arc<kumquat::Chain<W>>, asked: &Asked) -> Result<Self> {
        let (question, options) = (asked.question(chain)?, asked.options()?);
        let report = chain.solve(&question, &options)?;
        let solved = Box::new((chain.clone(), question, options));
        Ok(Self { report, solved, is_exact: W::EXACT, threads: asked.threads })
    }

    fn view(&self) -> View<'_> {
        self.solved.view(&self.report)
    }

    fn table_of(&self, by_time: bool) -> Table<'_> {
        if by_time { self.view().table_by_time() } else { self.view().table() }
    }
}

#[pymethods]
impl Report {
    #[getter]
    fn error_bound(&self) -> f64 {
        self.report.error_bound
    }

    #[getter]
    fn guarantees(&self) -> Vec<(&str, f64)> {
        self.report.guarantees.iter().map(|guarantee| (guarantee.measure.name(), guarantee.error)).collect()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        warnings(&self.report.cautions)
    }

    #[getter]
    fn has_mix(&self) -> bool {
        self.report.has_mix
    }

    #[getter]
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        array_of_places(py, &self.report.states)
    }

    #[getter]
    fn targets<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        array_of_places(py, &self.report.targets)
    }

    #[getter]
    fn times(&self) -> Vec<f64> {
        self.report.at.iter().map(|snapshot| snapshot.time).collect()
    }

    #[getter]
    fn proof(&self) -> String {
        self.view().proof()
    }

    /// A measure that is one number, if it was asked for. One that failed is all NaN.
    fn column<'py>(&self, py: Python<'py>, measure: &str) -> Result<Option<Bound<'py, PyAny>>> {
        let measure: Measure = measure.parse()?;
        let values = self.report.column(measure);
        let value = |row: usize| values.map_or(kumquat::Value::Undefined, |values| values[row].clone());
        let is_asked = values.is_some() || self.report.missing.contains(&measure);
        Ok(is_asked.then(|| column(py, self.report.rows(), self.is_exact, &value)).transpose()?)
    }

    /// A row as JSON.
    fn row(&self, row: usize) -> String {
        self.view().json_row(row).to_string()
    }

    /// Every row, a line each.
    fn rows(&self, py: Python<'_>) -> String {
        let lines = |view: View<'_>| (0..self.report.rows()).map(|row| format!("{}\n", view.json_row(row))).collect();
        py.detach(|| lines(self.view()))
    }

    /// The headings, and the values column by column.
    fn table<'py>(&self, py: Python<'py>, by_time: bool) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let table = self.table_of(by_time);
        let values = |at: usize| column(py, table.lines(), self.is_exact, &|line| table.cell(line, at).into_owned());
        let columns = table.headings().enumerate().map(|(at, heading)| {
            py.check_signals()?;
            Ok((heading.into(), values(at)?))
        });
        columns.collect()
    }

    /// The headings and the first lines of a table as text, and how many columns it has in all.
    fn corner(&self, by_time: bool, lines: usize, columns: usize) -> (Vec<Vec<String>>, usize) {
        let error = self.report.guarantees.iter().map(|guarantee| guarantee.error).fold(0.0, f64::max);
        let (table, digits) = (self.table_of(by_time), show::digits(error, 6));
        let (width, mut corner) = (table.headings().count(), Vec::new());
        corner.push(table.headings().take(columns).map(String::from).collect());
        for line in 0..lines.min(table.lines()) {
            let digits = |at: usize| if by_time && at == 0 { 15 } else { digits };
            corner.push((0..columns.min(width)).map(|at| show::value(&table.cell(line, at), digits(at))).collect());
        }
        (corner, width)
    }

    fn text(&self, unit: &str, rows: usize) -> Result<String> {
        let (mut view, mut text) = (self.view(), Vec::new());
        view.unit = unit;
        view.write_text(&mut text, rows, ": see them all with to_pandas()")?;
        Ok(String::from_utf8_lossy(&text).trim_end().into())
    }

    fn picture(&self, py: Python<'_>, title: &str, unit: &str) -> Result<String> {
        jobs::run(py, self.threads, || {
            let mut view = self.view();
            (view.title, view.unit) = (show::plain(title), unit);
            Ok(self.solved.picture(&view)?)
        })
    }
}

#[pyfunction]
pub fn write_picture(py: Python<'_>, path: PathBuf, svg: &str) -> Result<()> {
    py.detach(|| Ok(kumquat::cli::save_picture(&path, svg)?))
}
