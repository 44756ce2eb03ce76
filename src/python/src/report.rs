//! A report, whose rows, tables and picture are made when they are asked for.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::iproduct;
use kumquat::cli::{save_document, save_picture};
use kumquat::render::{Document, Unit, View, show};
use kumquat::{Keys, LastRow, Measure, Options, Part, Question, Value};
use numpy::PyArray1;
use pyo3::prelude::*;

use super::jobs;
use super::numbers::{array_of_places, column};
use super::question::Asked;
use super::words::{Failure, Result, warnings};

/// The limit on an array or a table, with its zeros.
const MOST_VALUES: usize = 500_000_000;

/// A heading, its rows, and the count of those that are left out.
type Listed = (Vec<String>, Vec<Vec<String>>, usize);

/// Hides the arithmetic of the chain that was solved.
trait Solved: Send + Sync {
    fn view<'a>(&'a self, report: &'a kumquat::Report) -> View<'a>;
    fn picture(&self, view: &View<'_>) -> kumquat::Result<String>;
    fn document<'a>(&'a self, view: &'a View<'_>) -> Document<'a>;
}

impl<W: kumquat::Weight> Solved for (Arc<kumquat::Chain<W>>, Question<W>, Options) {
    fn view<'a>(&'a self, report: &'a kumquat::Report) -> View<'a> {
        View::new(&self.0, report)
    }

    fn picture(&self, view: &View<'_>) -> kumquat::Result<String> {
        view.picture(&self.0, &self.1, &self.2)
    }

    fn document<'a>(&'a self, view: &'a View<'_>) -> Document<'a> {
        view.document(&self.0, &self.1, &self.2)
    }
}

/// The title, the unit of time, and what was noted and warned of in reading the chain.
#[derive(FromPyObject)]
pub struct Captions(String, Option<String>, Vec<String>, Vec<String>);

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

    fn captioned(&self, Captions(title, unit, notes, warned): Captions) -> Result<View<'_>> {
        let mut view = self.view();
        if let Some(unit) = unit {
            view.unit = unit_of(&unit)?.checked(&notes).map_err(Failure::of("unit"))?;
        }
        (view.title, view.reading) = (show::plain(&title), notes);
        view.warnings = [warned, self.warnings()].concat();
        Ok(view)
    }

    /// The keys that a measure's array has in Python, where those are states and groups: all that it could have.
    fn parts_of(&self, array: &kumquat::Array) -> Option<Vec<Part>> {
        match array.measure() {
            Measure::Absorption => Some(self.report.endings()),
            Measure::Visits | Measure::LongRun | Measure::Occupancy => Some(self.report.parts()),
            _ => None,
        }
    }
}

/// A state is its number, and the groups are −1, −2 and so on.
fn numbered<'py>(py: Python<'py>, parts: Vec<Part>) -> Bound<'py, PyArray1<i64>> {
    let number = |part| match part {
        Part::State(state) => state as i64,
        Part::Group(group) => -1 - group as i64,
    };
    PyArray1::from_iter(py, parts.into_iter().map(number))
}

fn check_size(lines: usize, width: usize) -> Result<()> {
    if lines.saturating_mul(width) <= MOST_VALUES {
        return Ok(());
    }
    Err(Failure::input(format!(
        "{lines} rows of {width} values is past the limit; report fewer states with states=, or sum them with group="
    )))
}

#[pymethods]
impl Report {
    #[getter]
    fn error_bound(&self) -> f64 {
        self.report.error_bound
    }

    #[getter]
    fn guarantees(&self) -> Vec<(&str, f64)> {
        self.report.guarantees().into_iter().map(|(measure, error)| (measure.name(), error)).collect()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        warnings(self.report.warnings())
    }

    #[getter]
    fn last_row(&self) -> Option<&str> {
        self.report.last_row().map(LastRow::name)
    }

    #[getter]
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        array_of_places(py, self.report.states())
    }

    #[getter]
    fn groups(&self) -> Vec<&str> {
        self.report.groups().into_iter().flat_map(kumquat::Groups::names).collect()
    }

    #[getter]
    fn endings<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        numbered(py, self.report.endings())
    }

    #[getter]
    fn parts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        numbered(py, self.report.parts())
    }

    #[getter]
    fn times(&self) -> Vec<f64> {
        self.report.times().to_vec()
    }

    /// Each array's measure, and whether it is by time.
    #[getter]
    fn contents(&self) -> Vec<(&str, bool)> {
        let arrays = self.report.arrays().iter().filter(|array| !array.is_standard_error());
        let missing = self.report.missing().iter().map(|measure| (measure.name(), false));
        arrays.map(|array| (array.measure().name(), array.is_by_time())).chain(missing).collect()
    }

    #[getter]
    fn proof(&self) -> String {
        self.view().proof()
    }

    /// A measure's values line by line, and its shape, if it was asked for. One that failed is all NaN.
    fn array<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        by_time: bool,
    ) -> Result<Option<(Bound<'py, PyAny>, Vec<usize>)>> {
        let mut shape = vec![self.report.rows()];
        shape.extend(by_time.then(|| self.report.times().len()));
        let lines = shape.iter().product();
        let is_it = |array: &&kumquat::Array| {
            array.measure().name() == name && array.is_by_time() == by_time && !array.is_standard_error()
        };
        let Some(array) = self.report.arrays().iter().find(is_it) else {
            let has_failed = !by_time && self.report.missing().iter().any(|measure| measure.name() == name);
            return Ok(has_failed.then(|| (PyArray1::from_vec(py, vec![f64::NAN; lines]).into_any(), shape)));
        };
        let (own, parts) = (array.parts(), self.parts_of(array));
        let is_scalar = matches!(array.keys(), Keys::Single | Keys::Payoffs(_));
        let width = parts.as_ref().map_or(if is_scalar { 1 } else { array.keys().count() }, Vec::len);
        shape.extend((!is_scalar).then_some(width));
        check_size(lines, width)?;
        if !array.is_exact() && parts.as_ref().is_none_or(|parts| parts.len() == own.len()) {
            let mut floats = Vec::with_capacity(lines * width);
            (0..lines).for_each(|line| floats.extend_from_slice(&array.line(line)[..width]));
            return Ok(Some((PyArray1::from_vec(py, floats).into_any(), shape)));
        }
        let columns = Vec::from_iter(
            (0..width).map(|at| parts.as_ref().map_or(Some(at), |parts| own.binary_search(&parts[at]).ok())),
        );
        let zero = if array.is_exact() { Value::Exact(Box::new("0".parse()?)) } else { Value::Float(0.0) };
        let values =
            iproduct!(0..lines, &columns).map(|(line, at)| at.map_or_else(|| zero.clone(), |at| array.value(line, at)));
        Ok(Some((column(py, array.is_exact(), values)?, shape)))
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

    /// The headings, and the values line by line.
    fn table<'py>(&self, py: Python<'py>, by_time: bool) -> Result<(Vec<String>, Bound<'py, PyAny>)> {
        let sheet = self.view().sheet(by_time, true);
        let headings = Vec::from_iter(sheet.headings().map(String::from));
        check_size(sheet.lines(), headings.len())?;
        let values = iproduct!(0..sheet.lines(), 0..headings.len()).map(|(line, at)| sheet.cell(line, at));
        Ok((headings, column(py, self.is_exact, values)?))
    }

    /// The tables of the text.
    fn listings(&self, captions: Captions, rows: usize) -> Result<Vec<Listed>> {
        let listings = self.captioned(captions)?.listings(rows);
        Ok(listings.into_iter().map(|listing| (listing.heading, listing.rows, listing.left_out)).collect())
    }

    fn text(&self, captions: Captions, rows: usize) -> Result<String> {
        let mut text = Vec::new();
        self.captioned(captions)?.write_text(&mut text, rows, ": see them all with to_pandas()")?;
        Ok(String::from_utf8_lossy(&text).trim_end().into())
    }

    fn picture(&self, py: Python<'_>, captions: Captions) -> Result<String> {
        jobs::run(py, self.threads, || Ok(self.solved.picture(&self.captioned(captions)?)?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, captions: Captions) -> Result<()> {
        jobs::run(py, self.threads, || Ok(save_document(&path, self.solved.document(&self.captioned(captions)?))?))
    }
}

pub fn unit_of(typed: &str) -> Result<Unit> {
    typed.parse().map_err(Failure::of("unit"))
}

#[pyfunction]
pub fn write_picture(py: Python<'_>, path: PathBuf, svg: &str) -> Result<()> {
    py.detach(|| Ok(save_picture(&path, svg)?))
}
