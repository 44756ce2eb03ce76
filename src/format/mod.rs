//! Reading and writing chains. A reader of weights makes a `Draft`, whose rows are checked in one place, and a reader of
//! histories a `StepCounts`. Both end in the chain's builder.

mod arrays;
mod cases;
mod cursor;
mod draft;
mod exchange;
mod grouped;
mod groups;
mod histories;
mod job;
mod memory;
mod notes;
mod numeral;
mod options;
mod payoffs;
mod recent;
mod start;
mod stream;
mod table;
mod vocabulary;
mod writing;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use self::cases::read_cases;
pub use self::draft::lookalikes::are_spelt_alike;
use self::exchange::{drn, labels, matrix_market, pexp, tra, umb};
use self::job::{Readable, in_arithmetic};
#[cfg(feature = "render")]
pub use self::notes::RATES_PER_DAY;
use self::options::without_gzip;
pub use self::options::{DecimalMark, Format, Layout, ReadOptions, Reading, Ties, Values};
pub use self::payoffs::file_and_sheet;
use self::stream::{Input, Stream};
pub use self::table::{Column, NumberColumns, Table};
use crate::chain::Chain;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Fraction, Weight, same};

impl<W: Weight> Chain<W> {
    /// Reads a chain. A chain of [`Fraction`]s takes each decimal exactly as it is written. Text may be gzipped.
    ///
    /// ```
    /// use kumquat::{Chain, Format, ReadOptions};
    ///
    /// let table = "from,to,p\nwait,wait,60%\nwait,done,40%\n";
    /// let chain: Chain = Chain::read(table.as_bytes(), Format::Csv, &ReadOptions::default())?.chain;
    /// let mut written = Vec::new();
    /// chain.write(&mut written, Format::Tra)?;
    /// assert_eq!(written, b"2 3\n0 0 0.6\n0 1 0.4\n1 1 1\n");
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn read(mut input: impl Read + Send, format: Format, options: &ReadOptions) -> Result<Reading<W>> {
        Bytes { input: &mut input, format, labels: None }.read_as(options)
    }

    /// Reads a file, and for `.tra` the `.lab` file beside it if there is one. Errors name the file.
    ///
    /// Without a `format` the extension decides, and an unknown one means a text table.
    pub fn read_file(path: impl AsRef<Path>, format: Option<Format>, options: &ReadOptions) -> Result<Reading<W>> {
        let path = path.as_ref();
        let format = format.or(Format::of_path(path)).unwrap_or(Format::Csv);
        let labels = labels_beside(path).filter(|_| format == Format::Tra);
        let read = |mut file: File| Bytes { input: &mut file, format, labels }.read_as(options);
        let reading = File::open(path).map_err(Error::from).and_then(read);
        reading.map_err(|error| error.in_file(path))
    }
}

/// A `.lab` file that is packed as `path` is comes first.
fn labels_beside(path: &Path) -> Option<PathBuf> {
    let plain = without_gzip(path);
    let extensions = if plain == path { ["lab", "LAB", "lab.gz"] } else { ["lab.gz", "lab", "LAB"] };
    extensions.into_iter().map(|extension| plain.with_extension(extension)).find(|labels| labels.is_file())
}

struct Bytes<'a> {
    input: Input<'a>,
    format: Format,
    labels: Option<PathBuf>,
}

impl Bytes<'_> {
    fn read_as<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        if W::EXACT { same(self.read_exact(options)) } else { same(self.read_floats(options)) }
    }

    fn read_exact(self, options: &ReadOptions) -> Result<Reading<Fraction>> {
        in_arithmetic(self, options)
    }

    fn read_floats(self, options: &ReadOptions) -> Result<Reading> {
        in_arithmetic(self, options)
    }
}

impl Readable for Bytes<'_> {
    fn read<W: Weight>(self, options: &ReadOptions) -> Result<Reading<W>> {
        let Self { input, format, labels } = self;
        if options.sheet.is_some() && format != Format::Xlsx {
            return Err(Error::input(message![Setting::Sheet, " applies only to a workbook"]));
        }
        if matches!(format, Format::Csv | Format::Xlsx) {
            return table::read(table::Cells::open(input, format == Format::Xlsx, options)?, options);
        }
        if options.time.is_some() {
            return Err(Error::input(message![Setting::Time, " applies only to an edge list"]));
        }
        if options.has_histories() || !options.columns.is_empty() {
            let setting = if options.has_histories() { Setting::Layout } else { Setting::Columns };
            return Err(Error::input(message![setting, " applies only to a table"]));
        }
        if format == Format::Umb {
            return umb::read(input, options)?.finish(options);
        }
        let encoding = options.encoding.as_deref();
        let stream = &mut Stream::new(input, encoding)?;
        let mut draft = match format {
            Format::Mtx => matrix_market::read(stream, options)?,
            Format::Tra => tra::read(stream, options, false)?,
            Format::Pexp => pexp::read(stream, options)?,
            Format::Drn => drn::read(stream, options)?,
            _ => return Err(Error::input("DOT can only be written; read the file that it was made from")),
        };
        if let Some(path) = &labels {
            let read = || labels::read(&mut Stream::new(&mut File::open(path)?, encoding)?, draft.states);
            draft.labels = read().map_err(|error| error.in_file(path))?;
        }
        let parallel = if format == Format::Tra { draft.entries.repeated_pairs() } else { Vec::new() };
        let mut reading = draft.finish(options)?;
        reading.chain.parallel = parallel;
        Ok(reading)
    }
}
