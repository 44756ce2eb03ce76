//! A table with every digit, whose rows are made as they are written.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::chain;

use crate::message::words::needs_defusing;
use crate::number::{Fraction, Value};

/// One cell of a [`DataTable`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DataCell<'a> {
    /// A name or a word.
    Text(Cow<'a, str>),
    /// How many there are, or which one it is.
    Count(usize),
    /// A float, which may be infinite.
    Number(f64),
    /// A fraction.
    Exact(Box<Fraction>),
    /// Nothing.
    Empty,
}

impl<'a> DataCell<'a> {
    pub(super) fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }
}

impl From<Value> for DataCell<'_> {
    fn from(value: Value) -> Self {
        match value {
            Value::Float(number) => Self::Number(number),
            Value::Exact(fraction) => Self::Exact(fraction),
            Value::Infinite => Self::Number(f64::INFINITY),
            Value::Undefined => Self::Empty,
        }
    }
}

/// A title, headings and rows, for CSV, a workbook or a data frame.
pub struct DataTable<'a> {
    /// What it holds.
    pub title: String,
    /// The columns' names.
    pub headings: Vec<String>,
    /// Its cells, row by row.
    pub rows: Box<dyn Iterator<Item = Vec<DataCell<'a>>> + 'a>,
}

impl<'a> DataTable<'a> {
    /// Where a user's name is also a heading of ours, the later one gets a number.
    pub(super) fn new(
        title: &str,
        names: impl IntoIterator<Item = impl Into<String>>,
        rows: impl Iterator<Item = Vec<DataCell<'a>>> + 'a,
    ) -> Self {
        let mut headings = indexmap::IndexSet::new();
        for name in names.into_iter().map(Into::into) {
            let mut spellings = chain!([name.clone()], (2..).map(|number| format!("{name} ({number})")));
            _ = spellings.any(|spelling| headings.insert(spelling));
        }
        Self { title: title.into(), headings: headings.into_iter().collect(), rows: Box::new(rows) }
    }

    /// No cell is one that a spreadsheet would run.
    pub fn write_csv(self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
        let mut digits = zmij::Buffer::new();
        // Unwrapped, so that a closed pipe is still known as one.
        let plain = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        writer.write_record(self.headings.iter().map(|heading| defused(heading).into_owned())).map_err(plain)?;
        for row in self.rows {
            for cell in row {
                let written = match cell {
                    DataCell::Text(text) => writer.write_field(&*defused(&text)),
                    DataCell::Count(count) => writer.write_field(count.to_string()),
                    DataCell::Number(number) => {
                        let shortest = digits.format(number);
                        writer.write_field(shortest.strip_suffix(".0").unwrap_or(shortest))
                    }
                    DataCell::Exact(fraction) => writer.write_field(fraction.to_string()),
                    DataCell::Empty => writer.write_field(""),
                };
                written.map_err(plain)?;
            }
            writer.write_record(None::<&str>).map_err(plain)?;
        }
        writer.flush()
    }
}

/// A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first.
fn defused(text: &str) -> Cow<'_, str> {
    if needs_defusing(text) { format!("'{text}").into() } else { text.into() }
}
