//! Chains from what Python holds in memory.

use std::str::FromStr;

use itertools::Itertools;
use kumquat::{Fraction, ReadOptions, Reading, Table, Weight};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::chain::{Chain, Held};
use super::columns::Borrowed;
use super::jobs;
use super::words::{Failure, Result, warnings};

/// So many cells are read in about a millisecond at most.
const BRIEF: usize = 100_000;

/// A chain, its warnings, how it was understood, whether its weights were derived, and the columns that name its states.
pub type Read = (Chain, Vec<String>, Vec<String>, bool, Vec<usize>);

/// The keywords of reading that were given.
pub struct Flags(pub ReadOptions);

impl<'py> FromPyObject<'_, 'py> for Flags {
    type Error = PyErr;

    fn extract(given: pyo3::Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        fn parsed<T: FromStr<Err = kumquat::Error>>(
            keyword: &'static str,
            value: &Bound<'_, PyAny>,
        ) -> PyResult<Option<T>> {
            Ok(Some(value.str()?.to_str()?.parse().map_err(Failure::of(keyword))?))
        }
        let mut options = ReadOptions::default();
        for (keyword, value) in given.cast::<pyo3::types::PyDict>()?.iter() {
            match keyword.extract::<&str>()? {
                "values" => options.values = parsed("values", &value)?,
                "layout" => options.layout = parsed("layout", &value)?,
                "ties" => options.ties = parsed("ties", &value)?,
                "decimal" => options.decimal = parsed("decimal", &value)?,
                "by_column" => options.by_column = value.is_truthy()?,
                "by_row" => options.by_row = value.is_truthy()?,
                "stay" => options.stay = value.is_truthy()?,
                "changes" => options.changes = value.is_truthy()?,
                "exit" => options.exit = value.extract()?,
                "drop" => options.drop = value.extract()?,
                "ends" => options.ends = value.extract()?,
                "targets" => options.targets = value.extract()?,
                "keep" => options.keep = value.extract()?,
                "rename" => options.rename = value.extract()?,
                "columns" => options.columns = value.extract()?,
                "time" => options.time = value.extract()?,
                "start_time" => options.start_time = value.extract()?,
                "sheet" => options.sheet = value.extract()?,
                "time_format" => options.time_format = value.extract()?,
                "order" => options.order = value.extract()?,
                "has_conversions" => options.has_conversions = value.is_truthy()?,
                "encoding" => options.encoding = value.extract()?,
                other => {
                    return Err(pyo3::exceptions::PyTypeError::new_err(format!(
                        "unexpected keyword argument '{other}'"
                    )));
                }
            }
        }
        Ok(Self(options))
    }
}

fn read<W>(reading: kumquat::Result<Reading<W>>) -> Result<Read>
where
    Held: From<kumquat::Chain<W>>,
{
    let reading = reading?;
    Ok((
        Chain(reading.chain.into()),
        warnings(&reading.warnings),
        reading.notes,
        reading.has_derived_weights,
        reading.state_columns,
    ))
}

/// What the rows and the columns of some entries stand for.
#[derive(FromPyObject)]
pub enum Sides {
    /// So many states, and any names.
    Square(usize, Option<Vec<String>>),
    /// The states of edges, and whether a person typed them.
    Edges(Vec<String>, bool),
    Labelled(Vec<String>, Vec<String>),
}

impl Sides {
    fn width(&self) -> usize {
        match self {
            Self::Square(states, _) => *states,
            Self::Edges(names, _) | Self::Labelled(_, names) => names.len(),
        }
    }

    fn read<W: Weight>(
        &self,
        at: Option<[&[i64]; 2]>,
        numbers: impl Iterator<Item = W>,
        options: &ReadOptions,
    ) -> kumquat::Result<Reading<W>> {
        let width = self.width();
        let entries: &mut dyn Iterator<Item = _> = match at {
            Some([rows, columns]) => &mut itertools::izip!(rows, columns, numbers)
                .map(|(&row, &to, number)| (row as usize, to as usize, number)),
            None => {
                let filled = numbers.enumerate().filter(|(_, number)| !number.is_zero());
                &mut filled.map(|(at, number)| (at / width, at % width, number))
            }
        };
        match self {
            Self::Square(states, names) => kumquat::Chain::read_matrix(*states, names.as_deref(), entries, options),
            Self::Edges(names, are_typed) => kumquat::Chain::read_edges(names, *are_typed, entries, options),
            Self::Labelled(rows, columns) => kumquat::Chain::read_labelled(rows, columns, entries, options),
        }
    }
}

/// Floats, or exact numbers as text.
#[derive(FromPyObject)]
pub enum Weights<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Texts(Vec<String>),
}

/// From numbers `at` these rows and columns, or else from all those of a matrix, row by row.
#[pyfunction]
pub fn read_entries(
    py: Python<'_>,
    sides: Sides,
    at: Option<[PyReadonlyArray1<'_, i64>; 2]>,
    weights: Weights<'_>,
    flags: Flags,
    exact: bool,
) -> Result<Read> {
    let at = match &at {
        Some([rows, columns]) => {
            Some([rows.as_slice().map_err(PyErr::from)?, columns.as_slice().map_err(PyErr::from)?])
        }
        None => None,
    };
    let options = &flags.0;
    match &weights {
        Weights::Texts(texts) => jobs::run(py, None, || {
            let fractions: Vec<Fraction> = texts.iter().map(|text| text.parse()).try_collect()?;
            read(sides.read(at, fractions.into_iter(), options))
        }),
        Weights::Floats(floats) => {
            let floats = floats.as_slice().map_err(PyErr::from)?;
            jobs::run_unless(!exact && floats.len().max(sides.width()) <= BRIEF / 5, py, None, || match exact {
                // They have been read as floats before, and so are finite.
                true => read(sides.read(at, floats.iter().filter_map(|&float| Fraction::from_float(float)), options)),
                false => read(sides.read(at, floats.iter().copied(), options)),
            })
        }
    }
}

/// From all the cells of a matrix, row by row.
#[pyfunction]
pub fn read_dense(
    py: Python<'_>,
    states: usize,
    names: Option<Vec<String>>,
    cells: PyReadonlyArray1<'_, f64>,
    flags: Flags,
    exact: bool,
) -> Result<Read> {
    let (cells, names) = (cells.as_slice().map_err(PyErr::from)?, names.as_deref());
    jobs::run_unless(!exact && cells.len() <= 4 * BRIEF && flags.0.rename.is_empty(), py, None, || match exact {
        true => read::<Fraction>(kumquat::Chain::read_dense(states, names, cells, &flags.0)),
        false => read::<f64>(kumquat::Chain::read_dense(states, names, cells, &flags.0)),
    })
}

#[pyfunction]
pub fn read_compressed(
    py: Python<'_>,
    names: Option<Vec<String>>,
    offsets: PyReadonlyArray1<'_, u32>,
    columns: PyReadonlyArray1<'_, u32>,
    values: PyReadonlyArray1<'_, f64>,
    flags: Flags,
    exact: bool,
) -> Result<Read> {
    let offsets = offsets.as_slice().map_err(PyErr::from)?;
    let columns = columns.as_slice().map_err(PyErr::from)?;
    let (values, names) = (values.as_slice().map_err(PyErr::from)?, names.as_deref());
    let is_brief = !exact && values.len() <= BRIEF && offsets.len() <= BRIEF / 5 && flags.0.rename.is_empty();
    jobs::run_unless(is_brief, py, None, || match exact {
        true => read::<Fraction>(kumquat::Chain::read_compressed(names, offsets, columns, values, &flags.0)),
        false => read::<f64>(kumquat::Chain::read_compressed(names, offsets, columns, values, &flags.0)),
    })
}

#[pyfunction]
pub fn read_table(
    py: Python<'_>,
    headings: Vec<String>,
    columns: Vec<Borrowed<'_>>,
    states: Vec<String>,
    flags: Flags,
    exact: bool,
) -> Result<Read> {
    let columns: Vec<_> = columns.iter().map(Borrowed::column).try_collect()?;
    let cells = columns.iter().map(kumquat::Column::len).sum::<usize>();
    let table = Table::new(headings.into_iter().zip(columns))?.with_states(states);
    jobs::run_unless(!exact && cells <= BRIEF / 5, py, None, || match exact {
        true => read::<Fraction>(kumquat::Chain::read_table(&table, &flags.0)),
        false => read::<f64>(kumquat::Chain::read_table(&table, &flags.0)),
    })
}

/// From histories of these `lengths`, which stand one after another.
#[pyfunction]
pub fn read_sequences(
    py: Python<'_>,
    states: Borrowed<'_>,
    lengths: Vec<usize>,
    flags: Flags,
    exact: bool,
) -> Result<Read> {
    let column = states.column()?;
    let is_brief = !exact && column.len() <= if matches!(states, Borrowed::Integers(_)) { BRIEF } else { BRIEF / 5 };
    jobs::run_unless(is_brief, py, None, || match exact {
        true => read::<Fraction>(kumquat::Chain::read_sequences(column, &lengths, &flags.0)),
        false => read::<f64>(kumquat::Chain::read_sequences(column, &lengths, &flags.0)),
    })
}
