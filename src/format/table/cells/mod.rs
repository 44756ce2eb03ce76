//! From bytes, or from a program's columns, to cells. A long text is read only as far as needed to tell what it is, and
//! the rest is left to stream.

mod grid;
mod printed;
mod separator;
mod split;
mod typed;
mod workbook;

pub use self::grid::{Grid, Medium, Row};
use self::grid::{MOST_BYTES, too_large};
use self::separator::SAMPLE_LINES;
pub use self::split::{split, whole_rows};
pub use self::typed::{Column, Interner, Table};
use crate::format::notes::Notes;
use crate::format::options::ReadOptions;
use crate::format::stream::{Input, Stream};
use crate::message::words::quoted;
use crate::message::{Error, Message, Result, Setting, message};
use crate::text;

/// A few thousand rows.
const START: usize = 128 << 10;
/// The types of a program's columns are known, so fewer rows show the rest.
const TYPED_START: usize = 100;

/// A table, or the start of one.
#[derive(Default)]
pub struct Cells {
    pub grid: Grid,
    pub notes: Notes,
    /// The sheet that was read for want of a name, where the workbook has others.
    first_sheet: Option<String>,
}

/// Where a table's rows are, besides those of its [`Cells`].
#[derive(Default)]
pub enum Rest<'a> {
    #[default]
    Nothing,
    /// What follows the start of a text, and that start.
    Text { stream: Box<Stream<'a>>, separator: u8, start: Vec<u8> },
    /// All the rows, of which the cells show the first.
    Typed(&'a Table<'a>),
}

impl Cells {
    pub fn open<'a>(input: Input<'a>, is_workbook: bool, options: &ReadOptions) -> Result<(Self, Rest<'a>)> {
        if is_workbook {
            let (grid, sheet) = workbook::read(input, options.sheet.as_deref())?;
            let mut notes = Notes::default();
            notes.decided.extend(sheet.iter().map(|sheet| format!("sheet {}", quoted(sheet))));
            return Ok((Self { grid, notes, first_sheet: sheet.filter(|_| options.sheet.is_none()) }, Rest::Nothing));
        }
        let (mut stream, mut start) = (Stream::new(input, options.encoding.as_deref())?, Vec::new());
        let is_more = stream.fill(&mut start, START)?;
        refuse_other_formats(&start)?;
        if printed::is_printed(&start) {
            read_to_end(&mut stream, &mut start)?;
            let (plain, separator) = printed::plain(&text::from_bytes(start, 1).map_err(split::offer_encoding)?);
            let mut plain = plain.into_bytes();
            let separator = separator.unwrap_or_else(|| separator::find(&mut plain, options));
            return Ok((Self::of_text(&plain, separator)?.0, Rest::Nothing));
        }
        let is_tall = is_more && memchr::memchr2_iter(b'\n', b'\r', &start).nth(2 * SAMPLE_LINES).is_some();
        if is_more && !is_tall {
            // Long rows: a wide matrix, or long histories.
            stream.fill(&mut start, 32 * START)?;
        }
        let separator = separator::find(&mut start, options);
        let Some(end) = is_more.then(|| whole_rows(&start, separator)).flatten() else {
            read_to_end(&mut stream, &mut start)?;
            return Ok((Self::of_text(&start, separator)?.0, Rest::Nothing));
        };
        stream.put_back(start.split_off(end));
        let (cells, lines) = Self::of_text(&start, separator)?;
        stream.line = lines;
        Ok((cells, Rest::Text { stream: Box::new(stream), separator, start }))
    }

    pub fn of_table<'a>(table: &'a Table<'a>) -> Result<(Self, Rest<'a>)> {
        // A wide matrix shows what it is in a few rows.
        let rows = (TYPED_START * 20 / table.columns().len().max(20)).max(5);
        Ok((Self { grid: table.grid(rows)?, ..Self::default() }, Rest::Typed(table)))
    }

    fn of_text(text: &[u8], separator: u8) -> Result<(Self, usize)> {
        let mut cells = Self::default();
        let lines = split(text, separator, 1, &mut cells.grid)?;
        Ok((cells, lines))
    }

    /// Makes these the cells of the whole table.
    pub fn complete(&mut self, rest: &mut Rest<'_>) -> Result<()> {
        match std::mem::take(rest) {
            Rest::Nothing => {}
            Rest::Text { mut stream, separator, mut start } => {
                read_to_end(&mut stream, &mut start)?;
                self.grid = Self::of_text(&start, separator)?.0.grid;
            }
            Rest::Typed(table) => self.grid = table.grid(usize::MAX)?,
        }
        Ok(())
    }

    /// Says that another sheet can be picked, and how.
    pub fn offer_sheets(&self, error: Error, remedy: impl Into<Message>) -> Error {
        let Some(sheet) = &self.first_sheet else { return error };
        error.with_remark(message![format!("This is the first sheet, {}; ", quoted(sheet)), remedy, " picks another"])
    }
}

fn read_to_end(stream: &mut Stream<'_>, text: &mut Vec<u8>) -> Result<()> {
    while stream.fill(text, 8 * START)? {
        if text.len() as u64 > MOST_BYTES {
            return Err(too_large());
        }
    }
    Ok(())
}

fn refuse_other_formats(start: &[u8]) -> Result<()> {
    let holds = |sign: &str| memchr::memmem::find(start, sign.as_bytes()).is_some();
    if holds("\\begin{") {
        return Err(Error::input("this is LaTeX, which is not read; give the table's cells alone, parted by commas"));
    }
    let prism = if holds("\n# Labels") || holds("\n# States") { "pexp" } else { "tra" };
    let signs = [("%%MatrixMarket", "mtx"), ("@type", "drn"), ("// Exported by", "drn"), ("# Transitions (", prism)];
    match signs.iter().find(|(sign, _)| start.trim_ascii_start().starts_with(sign.as_bytes())) {
        Some((_, format)) => {
            Err(Error::input(message!["this is not a table; read it with ", Setting::InputFormat.to(*format)]))
        }
        None => Ok(()),
    }
}
