//! A value of a study file, with its place. Numbers keep the digits that they were written with.

use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::message::words::{quoted, suggestion};
use crate::message::{Error, Result};

pub struct Document<'a> {
    root: Spanned<DeValue<'a>>,
    /// Where each line ends. None for a text that a program wrote, whose lines mean nothing to the user.
    line_ends: Option<Vec<usize>>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str, has_lines: bool) -> Result<Self> {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect_vec();
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().unwrap_or_default().start;
            let help = if error.message().contains("duplicate") { "" } else { QUOTES };
            Error::input(format!("{}{help}", error.message())).at(line_at(&line_ends, offset))
        })?;
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        Ok(Self { root, line_ends: has_lines.then_some(line_ends) })
    }

    pub fn root(&self) -> Entry<'_> {
        Entry { key: "", path: String::new(), value: &self.root, line_ends: self.line_ends.as_deref() }
    }
}

const QUOTES: &str = ". A study is TOML: formulas, rates such as \"3%\" and keys such as \"A -> B\" go in quotes";

fn line_at(line_ends: &[usize], offset: usize) -> usize {
    1 + line_ends.partition_point(|&end| end < offset)
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub key: &'a str,
    /// Such as `transitions.Well.Ill`.
    path: String,
    value: &'a Spanned<DeValue<'a>>,
    line_ends: Option<&'a [usize]>,
}

impl<'a> Entry<'a> {
    /// Its line and its keys, as a message starts.
    pub fn title(&self) -> String {
        match self.line_ends {
            _ if self.path.is_empty() => "the study".into(),
            Some(ends) => format!("line {}: {}", line_at(ends, self.value.span().start), self.path),
            None => self.path.clone(),
        }
    }

    pub fn error(&self, fault: impl AsRef<str>) -> Error {
        Error::input(format!("{}: {}", self.title(), fault.as_ref()))
    }

    pub fn limit(&self, fault: impl AsRef<str>) -> Error {
        Error::limit(format!("{}: {}", self.title(), fault.as_ref()))
    }

    pub fn expected(&self, wanted: &str) -> Error {
        self.error(format!("expected {wanted}, but this is of the type {}", self.value.get_ref().type_str()))
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    fn child(&self, key: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        let is_bare = !key.is_empty() && key.len() <= 60 && key.chars().all(|c| c.is_alphanumeric() || c == '_');
        let shown = if is_bare { key.into() } else { quoted(key) };
        let path = if self.path.is_empty() { shown } else { format!("{}.{shown}", self.path) };
        Self { key, path, value, line_ends: self.line_ends }
    }

    /// A table's entries, in the order of the file.
    pub fn entries(&self, wanted: &str) -> Result<Vec<Self>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected(wanted))?;
        let in_order = table.iter().sorted_by_key(|(key, _)| key.span().start);
        Ok(in_order.map(|(key, value)| self.child(key.get_ref(), value)).collect())
    }

    /// The entries under these keys, of a table that has no others.
    pub fn fields<const N: usize>(&self, keys: [&str; N]) -> Result<[Option<Self>; N]> {
        let entries = self.entries(&format!("a table of {}", keys.join(", ")))?;
        if let Some(stray) = entries.iter().find(|entry| !keys.contains(&entry.key)) {
            let help = match suggestion(stray.key, keys.iter()) {
                near if near.is_empty() => format!("; the keys here are {}", keys.join(", ")),
                near => near,
            };
            return Err(stray.error(format!("there is no such key{help}")));
        }
        Ok(keys.map(|key| entries.iter().find(|entry| entry.key == key).cloned()))
    }

    pub fn pair(&self, wanted: &str) -> Result<[Self; 2]> {
        match self.value.get_ref().as_array().map(|items| &items[..]) {
            Some([first, second]) => Ok([first, second].map(|value| Self { value, ..self.clone() })),
            _ => Err(self.error(format!("expected {wanted}"))),
        }
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn whole(&self) -> Result<i128> {
        let number = self.value.get_ref().as_integer().ok_or_else(|| self.expected("a whole number"))?;
        i128::from_str_radix(number.as_str(), number.radix()).map_err(|_| self.limit("this is past any limit"))
    }

    /// A number or a formula, as the language spells it.
    pub fn formula_text(&self) -> Result<String> {
        match self.value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(_) => Ok(self.whole()?.to_string()),
            DeValue::Boolean(holds) => Ok(holds.to_string()),
            DeValue::Float(number) if number.as_str().contains('n') => Err(self.error("this is no finite number")),
            DeValue::Float(number) => Ok(number.as_str().trim_start_matches('+').into()),
            _ => Err(self.expected("a number, or a formula in quotes")),
        }
    }
}
