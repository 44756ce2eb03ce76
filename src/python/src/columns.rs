//! A frame's columns, borrowed from NumPy without a copy.

use kumquat::Column;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// As `kumquat/_columns.py` makes them.
#[derive(FromPyObject)]
pub enum Borrowed<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Texts(PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, u8>),
    Times(PyReadonlyArray1<'py, i64>, i64),
    Coded(PyReadonlyArray1<'py, i64>, Vec<String>),
}

impl Borrowed<'_> {
    pub fn column(&self) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::Floats(cells) => Column::Floats(cells.as_slice()?),
            Self::Integers(cells) => Column::Integers(cells.as_slice()?),
            Self::Texts(offsets, text) => Column::Texts { offsets: offsets.as_slice()?, text: text.as_slice()? },
            Self::Times(ticks, per_second) => Column::Times { ticks: ticks.as_slice()?, per_second: *per_second },
            Self::Coded(codes, texts) => Column::Coded { codes: codes.as_slice()?, texts },
        })
    }
}
