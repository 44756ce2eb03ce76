//! The texts of a job and the names in them, and errors that point at a place as a compiler's do.

use std::io::Read;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::parser::NESTING;
use crate::message::{Error, ErrorKind, Message, Result, message};
use crate::text::decoded;

/// A byte's offset, as if all the texts were one.
pub type Place = u32;

/// A name. Equal names have equal symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

const MOST_BYTES: usize = 16 << 20;
/// The characters of a long line that are shown on each side of a mistake.
const CONTEXT: usize = 70;

/// All of a file. Authors' names in comments are often in an old encoding, which does no harm there.
pub fn read_text(input: &mut dyn Read) -> Result<Arc<str>> {
    let mut bytes = Vec::new();
    check_length(decoded(input, None)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn check_length(bytes: usize) -> Result<()> {
    if bytes > MOST_BYTES {
        return Err(Error::limit(format!("the text is past the limit of {} MB", MOST_BYTES >> 20)));
    }
    Ok(())
}

#[derive(Clone, Debug)]
struct Text {
    title: String,
    base: Place,
    content: Arc<str>,
}

#[derive(Clone, Debug, Default)]
pub struct Texts {
    texts: Vec<Text>,
    symbols: IndexSet<Box<str>, FxBuildHasher>,
    /// Whether each text is one formula, whose title says where it stands.
    are_formulas: bool,
}

impl Texts {
    pub fn of_formulas() -> Self {
        Self { are_formulas: true, ..Self::default() }
    }

    /// The place of the next text's first byte.
    pub fn end(&self) -> Place {
        self.texts.last().map_or(0, |last| last.base + last.content.len() as Place + 1)
    }

    pub fn add(&mut self, title: &str, content: Arc<str>) -> Result<Place> {
        let base = self.end();
        check_length(content.len().max(base as usize / 16))?;
        self.texts.push(Text { title: title.into(), base, content });
        Ok(base)
    }

    pub fn intern(&mut self, name: &str) -> Symbol {
        self.known(name).unwrap_or_else(|| Symbol(self.symbols.insert_full(name.into()).0 as u32))
    }

    pub fn known(&self, name: &str) -> Option<Symbol> {
        self.symbols.get_index_of(name).map(|index| Symbol(index as u32))
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol.0 as usize]
    }

    #[cold]
    pub fn mistake(&self, place: Place, message: impl Into<Message>) -> Error {
        self.pointing(ErrorKind::Input, place, message.into())
    }

    #[cold]
    pub fn too_deep(&self, place: Place) -> Error {
        let message = format!("expressions are nested past the limit of {NESTING} deep");
        self.pointing(ErrorKind::Limit, place, message.into())
    }

    /// The message after its file, line and column, and over the line's text.
    #[cold]
    pub fn pointing(&self, kind: ErrorKind, place: Place, message: Message) -> Error {
        let text = &self.texts[self.texts.partition_point(|text| text.base <= place) - 1];
        let (before, after) = text.content.split_at((place - text.base) as usize);
        let line_end = if text.content.contains('\n') { b'\n' } else { b'\r' };
        let line = 1 + memchr::memchr_iter(line_end, before.as_bytes()).count();
        let before = &before[memchr::memrchr(line_end, before.as_bytes()).map_or(0, |end| end + 1)..];
        let column = 1 + before.chars().count();
        let plain = |c: char| if c.is_control() { ' ' } else { c };
        let cut = before.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
        let before: String = before[cut..].chars().map(plain).collect();
        let after: String = after.chars().take_while(|c| !matches!(c, '\r' | '\n')).take(CONTEXT).map(plain).collect();
        if self.are_formulas {
            let shown = format!("\n | {before}{}\n | {:2$}^", after.trim_end(), "", before.chars().count());
            return Error::new(kind, message![&text.title, ": ", message, shown]);
        }
        let (indent, width) = (before.chars().count(), line.to_string().len());
        let shown = format!("\n {line} | {before}{}\n {:width$} | {:indent$}^", after.trim_end(), "", "");
        Error::new(kind, message![format!("{}: line {line}, column {column}: ", text.title), message, shown])
    }
}
