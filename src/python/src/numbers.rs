//! Numbers on their way to the library and back.

use kumquat::{Fraction, Value, Weight};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyFloat, PyList, PyString};

/// Floats, or exact numbers as text.
pub enum Numbers {
    Floats(Vec<f64>),
    Texts(Vec<String>),
}

impl<'py> FromPyObject<'_, 'py> for Numbers {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if given.is_instance_of::<PyList>() {
            return Ok(Self::Texts(given.extract()?));
        }
        Ok(Self::Floats(given.extract::<PyReadonlyArray1<'_, f64>>()?.as_slice()?.to_vec()))
    }
}

/// The number that a float of more than 15 digits stands for. Any other stands for its decimal.
#[pyfunction]
pub fn fraction_of(float: f64) -> Option<String> {
    let fraction = Fraction::from_float(float)?;
    (Some(&fraction) != float.to_string().parse().ok().as_ref()).then(|| fraction.to_string())
}

impl Numbers {
    pub fn to_vec<W: Weight>(&self) -> kumquat::Result<Vec<W>> {
        match self {
            Self::Floats(floats) => floats
                .iter()
                .map(|&float| {
                    W::of_float(float).ok_or_else(|| std::io::Error::from(std::io::ErrorKind::InvalidData).into())
                })
                .collect(),
            Self::Texts(texts) => texts.iter().map(|text| Ok(W::from_fraction(&text.parse()?))).collect(),
        }
    }
}

/// The bytes of an array of `count` items, which NumPy takes over as they are.
pub fn array<const N: usize>(
    py: Python<'_>,
    count: usize,
    item: impl Fn(usize) -> [u8; N],
) -> PyResult<Bound<'_, PyAny>> {
    let bytes = PyByteArray::new_with(py, count * N, |bytes| {
        bytes.as_chunks_mut().0.iter_mut().enumerate().for_each(|(at, slot)| *slot = item(at));
        Ok(())
    });
    Ok(bytes?.into_any())
}

pub fn array_of_places<'py>(py: Python<'py>, places: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    array(py, places.len(), |at| (places[at] as u32).to_ne_bytes())
}

/// Values as an array of floats; or if some may be fractions, as a list in which those are text.
pub fn column<'py>(
    py: Python<'py>,
    may_be_exact: bool,
    values: impl Iterator<Item = Value>,
) -> PyResult<Bound<'py, PyAny>> {
    if !may_be_exact {
        return Ok(numpy::PyArray1::from_iter(py, values.map(|value| value.to_f64())).into_any());
    }
    let item = |value: Value| match value {
        Value::Exact(fraction) => PyString::new(py, &fraction.to_string()).into_any(),
        other => PyFloat::new(py, other.to_f64()).into_any(),
    };
    Ok(PyList::new(py, Vec::from_iter(values.map(item)))?.into_any())
}
