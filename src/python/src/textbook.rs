//! A chain's classes, its picture, another length of step, and random paths.

use kumquat::render::Description;
use kumquat::{Fraction, Mix, Stepped};
use numpy::{PyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::chain::{Chain, Held, either};
use super::jobs;
use super::question::Starts;
use super::reading::Read;
use super::words::{Failure, Result};

/// So many transitions, or steps of a path, take about a millisecond.
const BRIEF: usize = 100_000;

/// The states class by class; and for each class its size, whether it is closed, and its period.
type Classes<'py> = (Bound<'py, PyArray1<u32>>, Vec<(usize, bool, Option<usize>)>);

#[pyfunction]
pub fn classes<'py>(py: Python<'py>, chain: &Chain) -> Result<Classes<'py>> {
    chain.refuse_changes()?;
    let is_brief = either!(&chain.0, chain => chain.state_count() + chain.transition_count()) < BRIEF / 10;
    let classes = jobs::run_unless(is_brief, py, None, || Ok(either!(&chain.0, chain => chain.classes())))?;
    let states = PyArray1::from_iter(py, classes.iter().flat_map(|class| class.states).copied());
    Ok((states, classes.iter().map(|class| (class.states.len(), class.is_closed, class.period)).collect()))
}

#[pyfunction]
pub fn graph(chain: &Chain, title: &str) -> Result<String> {
    chain.refuse_changes()?;
    Ok(either!(&chain.0, chain => Description::new(chain).picture(title))?)
}

#[pyfunction]
pub fn step(py: Python<'_>, chain: &Chain, length: &str) -> Result<Read> {
    fn read<W>(stepped: Stepped<W>) -> Read
    where
        Held: From<kumquat::Chain<W>>,
    {
        (Chain(stepped.chain.into()), Vec::new(), vec![stepped.note], true, Vec::new())
    }
    let length: Fraction = length.parse().map_err(Failure::of("step"))?;
    let may_be_brief = !chain.is_exact() && either!(&chain.0, chain => chain.state_count()) <= 64;
    jobs::run_or_try(may_be_brief, py, None, || Ok(either!(&chain.0, chain => read(chain.step(&length)?))))
}

#[derive(FromPyObject)]
pub struct Draws {
    start: Starts,
    target: Option<Vec<usize>>,
    steps: usize,
    seed: u64,
    threads: Option<usize>,
}

/// Fills `places`, and any `times`, path by path.
#[pyfunction]
pub fn simulate(
    py: Python<'_>,
    chain: &Chain,
    draws: Draws,
    mut places: PyReadwriteArray1<'_, i64>,
    mut times: Option<PyReadwriteArray1<'_, f64>>,
) -> Result<()> {
    let chain = chain.floats(py)?;
    let places = places.as_slice_mut().map_err(PyErr::from)?;
    let times = times.as_mut().map(|times| times.as_slice_mut()).transpose().map_err(PyErr::from)?;
    jobs::run_unless(places.len() + chain.transition_count() <= BRIEF, py, draws.threads, || {
        let start: Mix = draws.start.mix(&chain).map_err(Failure::of("start"))?;
        let simulation = chain.simulation(&start, draws.target.as_deref(), draws.seed)?;
        simulation.fill_states(draws.steps, places)?;
        Ok(times.map_or(Ok(()), |times| simulation.fill_times(draws.steps, times))?)
    })
}
