//! A chain in either arithmetic.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use kumquat::{Fraction, Time};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use super::jobs;
use super::numbers::{array, array_of_places};
use super::question::Asked;
use super::report::Report;
use super::words::{Failure, Result, warnings};

pub enum Held {
    Floats(Arc<kumquat::Chain>),
    Exact(Arc<kumquat::Chain<Fraction>>),
}

impl From<kumquat::Chain> for Held {
    fn from(chain: kumquat::Chain) -> Self {
        Self::Floats(chain.into())
    }
}

impl From<kumquat::Chain<Fraction>> for Held {
    fn from(chain: kumquat::Chain<Fraction>) -> Self {
        Self::Exact(chain.into())
    }
}

/// Does the same with a chain of either kind.
macro_rules! either {
    ($held:expr, $chain:ident => $work:expr) => {
        match $held {
            Held::Floats($chain) => $work,
            Held::Exact($chain) => $work,
        }
    };
}

pub(crate) use either;

#[pyclass(frozen, module = "kumquat._native")]
pub struct Chain(pub Held);

#[pymethods]
impl Chain {
    fn __len__(&self) -> usize {
        either!(&self.0, chain => chain.state_count())
    }

    #[getter]
    fn transitions(&self) -> usize {
        either!(&self.0, chain => chain.transition_count())
    }

    #[getter]
    fn changes(&self) -> usize {
        either!(&self.0, chain => chain.changes().len())
    }

    #[getter]
    fn has_rates(&self) -> bool {
        either!(&self.0, chain => chain.time() == Time::Continuous)
    }

    #[getter]
    pub fn is_exact(&self) -> bool {
        matches!(self.0, Held::Exact(_))
    }

    #[getter]
    fn rewards(&self) -> Vec<&str> {
        either!(&self.0, chain => chain.reward_models().map(|(name, _)| name).collect())
    }

    /// The names of these states, or of all.
    fn names(&self, states: Option<Vec<usize>>) -> Vec<String> {
        let states = states.unwrap_or_else(|| (0..self.__len__()).collect());
        either!(&self.0, chain => states.iter().map(|&state| chain.name(state).into()).collect())
    }

    fn select(&self, py: Python<'_>, texts: Vec<String>) -> Result<Vec<usize>> {
        let select = |text: &String| either!(&self.0, chain => chain.select(text));
        jobs::run(py, None, || Ok(texts.iter().map(select).flatten_ok().try_collect()?))
    }

    fn starting_at(&self, states: Vec<usize>) -> Result<Self> {
        Ok(Self(either!(&self.0, chain => kumquat::Chain::clone(chain).with_label("init", &states)?.into())))
    }

    fn to_floats(&self, py: Python<'_>) -> Result<Self> {
        Ok(Self(Held::Floats(self.floats(py)?)))
    }

    fn to_exact(&self, py: Python<'_>) -> Result<Self> {
        let chain = self.floats(py)?;
        Ok(Self(py.detach(|| chain.to_exact()).into()))
    }

    /// The values, columns and row offsets of the stochastic matrix, or of the generator.
    fn to_sparse<'py>(&self, py: Python<'py>) -> Result<[Bound<'py, PyAny>; 3]> {
        self.refuse_changes()?;
        let chain = self.floats(py)?;
        let (offsets, columns, values) =
            py.detach(|| chain.to_generator().unwrap_or_else(|| chain.to_sparse()).disassemble());
        let values = array(py, values.len(), |at| values[at].to_ne_bytes())?;
        Ok([values, array_of_places(py, &columns)?, array_of_places(py, &offsets)?])
    }

    /// Gives what another program will need in order to read the file.
    fn write(&self, py: Python<'_>, path: PathBuf, format: Option<&str>) -> Result<Vec<String>> {
        let format = format.map(str::parse).transpose().map_err(Failure::of("format"))?;
        jobs::run(py, None, || {
            Ok(warnings(&either!(&self.0, chain => kumquat::cli::save_chain(chain, &path, format))?))
        })
    }

    fn closed_class_count(&self) -> usize {
        either!(&self.0, chain => chain.classes().iter().filter(|class| class.is_closed).count())
    }

    fn solve(&self, py: Python<'_>, asked: Asked) -> Result<Report> {
        let may_be_brief = asked.may_be_brief(self.__len__(), self.transitions(), self.is_exact());
        jobs::run_or_try(may_be_brief, py, asked.threads, || either!(&self.0, chain => Report::of(chain, &asked)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let bytes = py.detach(|| either!(&self.0, chain => chain.to_bytes()));
        let from_bytes = py.import("kumquat._native")?.getattr("from_bytes")?;
        (from_bytes, (PyBytes::new(py, &bytes), self.is_exact())).into_pyobject(py)
    }
}

impl Chain {
    pub fn refuse_changes(&self) -> Result<()> {
        match self.changes() {
            0 => Ok(()),
            _ => Err(Failure::input("a chain that changes with time has no one matrix or graph".into())),
        }
    }

    pub fn floats(&self, py: Python<'_>) -> Result<Arc<kumquat::Chain>> {
        Ok(match &self.0 {
            Held::Floats(chain) => chain.clone(),
            Held::Exact(chain) => py.detach(|| chain.to_floats())?.into(),
        })
    }
}

#[pyfunction]
pub fn from_bytes(py: Python<'_>, bytes: &[u8], exact: bool) -> Result<Chain> {
    Ok(Chain(py.detach(|| match exact {
        true => kumquat::Chain::<Fraction>::from_bytes(bytes).map(Held::from),
        false => kumquat::Chain::<f64>::from_bytes(bytes).map(Held::from),
    })?))
}
