//! Runs a study, and hands over its report.

use std::path::PathBuf;
use std::time::Instant;

use itertools::Itertools;
use kumquat::cli::save_document;
use kumquat::render::{DataCell, StudyView};
use kumquat::{Draws, Options, Study, StudyQuestion, StudyReport, Table};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::columns::Borrowed;
use super::jobs;
use super::words::{Failure, Result, warnings};

/// As `kumquat/_study.py` makes it.
#[derive(FromPyObject)]
pub struct StudyRequest {
    /// The study's file, or the folder of its tables if it has a `text`.
    path: PathBuf,
    text: Option<String>,
    constants: Vec<(String, String)>,
    trace: bool,
    seed: u64,
    wtp: Vec<f64>,
    tornado: bool,
    tolerance: f64,
    threads: Option<usize>,
}

#[derive(FromPyObject)]
pub enum GivenDraws<'py> {
    Count(usize),
    File(PathBuf),
    Frame(Vec<String>, Vec<Borrowed<'py>>),
}

#[pyclass(frozen, module = "kumquat._native")]
pub struct FinishedStudy {
    report: StudyReport,
    seconds: (f64, f64),
}

#[pyfunction]
pub fn study(py: Python<'_>, asked: StudyRequest, draws: Option<GivenDraws<'_>>) -> Result<FinishedStudy> {
    let began = Instant::now();
    let mut question = StudyQuestion::default();
    question.draws = match draws {
        None => None,
        Some(GivenDraws::Count(count)) => Some(Draws::Sampled { count, seed: asked.seed }),
        Some(GivenDraws::File(path)) => {
            Some(jobs::run(py, asked.threads, || Draws::read_file(path).map_err(Failure::of("draws")))?)
        }
        Some(GivenDraws::Frame(headings, columns)) => {
            let columns: Vec<_> = columns.iter().map(Borrowed::column).try_collect()?;
            let table = Table::new(headings.into_iter().zip(columns))?;
            Some(jobs::run(py, asked.threads, || Draws::read_table(&table).map_err(Failure::of("draws")))?)
        }
    };
    (question.constants, question.wtp) = (asked.constants, asked.wtp);
    (question.trace, question.tornado) = (asked.trace, asked.tornado);
    let mut options = Options::default();
    options.tolerance = asked.tolerance;
    jobs::run(py, asked.threads, || {
        let study = match &asked.text {
            Some(text) => Study::parse_generated(text, &asked.path)?,
            None => Study::read_file(&asked.path)?,
        };
        let read = began.elapsed();
        let report = study.run(question, &options)?;
        Ok(FinishedStudy { report, seconds: (read.as_secs_f64(), (began.elapsed() - read).as_secs_f64()) })
    })
}

type Rows<'py> = Vec<Vec<Bound<'py, PyAny>>>;

#[pymethods]
impl FinishedStudy {
    fn json(&self) -> String {
        StudyView::new(&self.report).json(self.seconds).to_string()
    }

    fn warnings(&self) -> Vec<String> {
        warnings(&self.report.warnings)
    }

    fn text(&self) -> Result<String> {
        let mut text = Vec::new();
        StudyView::new(&self.report).write_text(&mut text)?;
        Ok(String::from_utf8_lossy(&text).trim_end().into())
    }

    fn picture(&self, py: Python<'_>) -> Result<String> {
        jobs::run(py, None, || Ok(StudyView::new(&self.report).picture()?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, title: Option<String>) -> Result<()> {
        jobs::run(py, None, || {
            let mut document = StudyView::new(&self.report).document();
            document.title = title.unwrap_or(document.title);
            Ok(save_document(&path, document)?)
        })
    }

    /// A table's headings and rows, if the report has it. That of the draws has only its headings.
    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<(Vec<String>, Rows<'py>)>> {
        let view = StudyView::new(&self.report);
        let table = match name {
            "draws" => return Ok(view.draws_table().map(|table| (table.headings, Vec::new()))),
            "trace" => view.trace_table(),
            "tornado" => view.tornado_table(),
            "means" => view.means_table(),
            "choices" => view.choices_table(),
            _ => Some(view.table()),
        };
        let Some(table) = table else { return Ok(None) };
        let object = |cell| match cell {
            DataCell::Text(text) => text.into_bound_py_any(py),
            DataCell::Count(count) => count.into_bound_py_any(py),
            DataCell::Number(number) => number.into_bound_py_any(py),
            _ => Ok(py.None().into_bound(py)),
        };
        let rows = table.rows.map(|row| row.into_iter().map(object).collect()).collect::<PyResult<_>>()?;
        Ok(Some((table.headings, rows)))
    }

    /// The numbers of the table of the draws, column by column.
    fn draws<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray1<f64>>> {
        let Some(sample) = &self.report.draws else { return Vec::new() };
        let rows = || (0..sample.count).cartesian_product(0..self.report.strategies.len());
        let totals = |payoff| PyArray1::from_iter(py, rows().map(|(draw, own)| sample.totals(own, payoff)[draw]));
        let values = |(_, values): &(_, Vec<f64>)| PyArray1::from_iter(py, rows().map(|(draw, _)| values[draw]));
        (0..self.report.payoffs.len()).map(totals).chain(sample.parameters.iter().map(values)).collect()
    }
}
