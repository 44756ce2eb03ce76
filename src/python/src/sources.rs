//! What takes a path: reading a source, checking properties, and asking about a game.

use std::path::PathBuf;

use itertools::Itertools;
use kumquat::cli::save_document;
use kumquat::render::{GameView, show};
use kumquat::{Constants, Finding, Findings, Fraction, Game, Properties, Query, ReadOptions, Source, SourceOptions};
use pyo3::prelude::*;

use super::chain::{Chain, Held};
use super::jobs;
use super::question::options;
use super::reading::{Flags, Read};
use super::report::unit_of;
use super::words::{Failure, Result, spelled, warnings};

#[derive(FromPyObject)]
pub struct Located {
    path: PathBuf,
    input_format: Option<String>,
    players: Option<usize>,
    flags: Flags,
}

/// Each constant's name, and its values.
type Settings = Vec<(String, Vec<String>)>;

fn constants(settings: &Settings) -> kumquat::Result<Constants> {
    settings.iter().try_fold(Constants::default(), |constants, (name, values)| {
        constants.with(name, &values.iter().map(String::as_str).collect_vec())
    })
}

#[derive(FromPyObject)]
pub enum Cases {
    /// The names, and each case's values.
    Listed(Vec<String>, Vec<Vec<String>>),
    File(PathBuf),
}

/// The cases, the other constants, and the one that is sought with its ends.
#[derive(FromPyObject)]
pub struct GivenConstants(Option<Cases>, Settings, Option<(String, String, String)>);

impl GivenConstants {
    fn read(&self, options: &ReadOptions) -> kumquat::Result<Constants> {
        let cases = match &self.0 {
            Some(Cases::Listed(names, cases)) => Constants::default().with_cases(names, cases)?,
            Some(Cases::File(path)) => Constants::read_cases(path, options)?,
            None => Constants::default(),
        };
        let all = cases.and(constants(&self.1)?)?;
        self.2.iter().try_fold(all, |all, (name, low, high)| all.find(name, low, high))
    }
}

impl Located {
    fn options(&self, constants: Constants) -> Result<SourceOptions> {
        let (mut options, format) = (SourceOptions::default(), self.input_format.as_deref().map(str::parse));
        options.format = format.transpose().map_err(Failure::of("input_format"))?;
        (options.file, options.players, options.constants) = (self.flags.0.clone(), self.players, constants);
        Ok(options)
    }
}

fn read<W>(source: Source<W>) -> (Read, Option<String>)
where
    Held: From<kumquat::Chain<W>>,
{
    let title = |game: Game| format!("{}, {}", game.name(), show::counted(game.players(), "player"));
    ((Chain(source.chain.into()), warnings(&source.warnings), source.notes, true, Vec::new()), source.game.map(title))
}

/// Also gives the title of a game.
#[pyfunction]
pub fn read_source(py: Python<'_>, source: Located, settings: Settings, exact: bool) -> Result<(Read, Option<String>)> {
    let (path, options) = (&source.path, source.options(constants(&settings)?)?);
    jobs::run(py, None, || {
        Ok(if exact {
            read(Source::<Fraction>::read(path, &options)?)
        } else {
            read(Source::<f64>::read(path, &options)?)
        })
    })
}

#[derive(FromPyObject)]
pub struct Effort {
    method: Option<String>,
    tolerance: f64,
    max_iterations: Option<usize>,
    exact: bool,
    threads: Option<usize>,
}

fn in_fractions(form: &Py<PyAny>) -> kumquat::Result<kumquat::Chain<Fraction>> {
    let exact = Python::attach(|py| Ok(form.call1(py, (true,))?.extract::<Py<Chain>>(py)?));
    match &exact.map_err(|error: PyErr| std::io::Error::other(error.to_string()))?.get().0 {
        Held::Exact(chain) => Ok(kumquat::Chain::clone(chain)),
        Held::Floats(_) => unreachable!("fractions were asked for"),
    }
}

#[pyclass(frozen, module = "kumquat._native")]
pub struct Checked(Findings);

#[pymethods]
impl Checked {
    fn save(&self, py: Python<'_>, path: PathBuf, title: &str, source: &str) -> Result<()> {
        jobs::run(py, None, || Ok(save_document(&path, self.0.document(&show::plain(title), source))?))
    }
}

/// Gives each result as JSON, the warnings, and what can save them. The `model` is a source, or a chain with its `Chain._form`.
#[pyfunction]
pub fn check(
    model: &Bound<'_, PyAny>,
    file: Option<PathBuf>,
    texts: Vec<String>,
    names: Vec<String>,
    given: GivenConstants,
    effort: Effort,
) -> Result<(Vec<String>, Vec<String>, Checked)> {
    let options = options(None, effort.tolerance, effort.max_iterations)?;
    let properties = file.map(Properties::read_file).transpose()?.unwrap_or_default();
    let properties = texts.iter().fold(properties, |properties, text| properties.and(text));
    let (py, properties) = (model.py(), names.iter().fold(properties, Properties::pick));
    let findings = if let Ok((built, form)) = model.extract::<(Py<Chain>, Py<PyAny>)>() {
        let constants = given.read(&ReadOptions::default())?;
        jobs::run(py, effort.threads, || {
            Ok(match &built.get().0 {
                Held::Floats(chain) => chain.check_rounded(&|| in_fractions(&form), &properties, &constants, &options),
                Held::Exact(chain) => chain.check(&properties, &constants, &options),
            }?)
        })?
    } else {
        let source: Located = model.extract()?;
        let check = if effort.exact { Source::<Fraction>::check } else { Source::<f64>::check };
        let reading = source.options(given.read(&source.flags.0)?)?;
        jobs::run(py, effort.threads, || Ok(check(&source.path, &reading, &properties, &options)?))?
    };
    let json = |result: &Finding| {
        let mut object = result.to_json();
        result.value.as_ref().err().inspect(|reason| object["refused"] = spelled(&reason.message()).into());
        object.to_string()
    };
    Ok((findings.results.iter().map(json).collect(), warnings(&findings.warnings), Checked(findings)))
}

#[derive(FromPyObject)]
pub struct Position {
    game: PathBuf,
    players: Option<usize>,
    position: Option<Vec<i64>>,
    turn: usize,
    quantiles: Option<Vec<f64>>,
    visits: bool,
}

/// A title, a unit of time, and the file to save a document to.
#[derive(FromPyObject)]
pub struct Drawing(Option<String>, Option<String>, Option<PathBuf>);

/// Gives the outlook as JSON and as text, the warnings, and the picture if there is a `drawing` with no file.
#[pyfunction]
pub fn query(
    py: Python<'_>,
    asked: Position,
    effort: Effort,
    drawing: Option<Drawing>,
) -> Result<(String, String, Vec<String>, Option<String>)> {
    let options = options(effort.method.as_deref(), effort.tolerance, effort.max_iterations)?;
    let mut query = Query::default();
    (query.position, query.turn, query.histogram) = (asked.position, asked.turn, drawing.is_some());
    query.visits = asked.visits;
    asked.quantiles.into_iter().for_each(|levels| query.levels = levels);
    jobs::run(py, effort.threads, || {
        let game = Game::open(&asked.game, asked.players)?;
        let outlook = if effort.exact { game.query_exact(&query, &options) } else { game.query(&query, &options) }?;
        let (mut view, mut text, mut picture) = (GameView::new(&game, &query, &options, &outlook), Vec::new(), None);
        view.write_text(&mut text)?;
        if let Some(Drawing(title, unit, path)) = drawing {
            view.title = title.unwrap_or(view.title);
            view.unit = unit.map_or(Ok(view.unit), |unit| unit_of(&unit))?;
            match path {
                Some(path) => save_document(&path, view.document())?,
                None => picture = Some(view.picture()?),
            }
        }
        let text = String::from_utf8_lossy(&text).trim_end().into();
        Ok((view.json().to_string(), text, warnings(&outlook.warnings), picture))
    })
}
