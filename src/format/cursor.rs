//! Reads fields from lines of bytes, without allocating.

use std::borrow::Cow;

use super::numeral::{self, Numeral};
use super::recent::Recent;
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::number::Scalar;

#[derive(Clone)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    pub line: usize,
}

#[inline(always)]
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], line: usize) -> Self {
        Self { rest: text, line }
    }

    pub fn error(&self, message: impl Into<crate::message::Message>) -> Error {
        Error::input(message).at(self.line)
    }

    /// An error that says what should have come next, and what did.
    #[cold]
    pub fn expected(&mut self, what: &str) -> Error {
        let found = match self.word() {
            [] => "the end of the line".into(),
            word => quoted(&text(word)),
        };
        self.error(format!("expected {what}, but found {found}"))
    }

    /// The next byte that is not blank; a line end, if the text is used up.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        while let [first, rest @ ..] = self.rest {
            if !is_blank(*first) {
                return *first;
            }
            self.rest = rest;
        }
        b'\n'
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline(always)]
    pub fn at_line_end(&mut self) -> bool {
        self.peek() == b'\n'
    }

    /// Moves past `word`, if it comes next.
    #[inline(always)]
    pub fn take(&mut self, word: &[u8]) -> bool {
        self.peek();
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    /// The bytes before the first that `ends` the field or the line.
    #[inline]
    pub fn until(&mut self, ends: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(|&byte| byte == b'\n' || ends(byte)).unwrap_or(self.rest.len());
        let (field, rest) = self.rest.split_at(length);
        self.rest = rest;
        field
    }

    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        self.until(is_blank)
    }

    /// Skips what is left of the line.
    #[inline(always)]
    pub fn next_line(&mut self) {
        self.until(|_| false);
        (self.rest, self.line) = (self.rest.get(1..).unwrap_or_default(), self.line + 1);
    }

    /// Moves to the next line, which must be all that is left of this one.
    #[inline(always)]
    pub fn end_line(&mut self) -> Result<()> {
        if !self.at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.next_line();
        Ok(())
    }

    #[inline(always)]
    pub fn whole(&mut self, what: &str) -> Result<u64> {
        self.peek();
        let (mut value, mut length) = (0u64, 0);
        while let Some(digit @ b'0'..=b'9') = self.rest.get(length) {
            (value, length) = (value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')), length + 1);
        }
        if !(1..=19).contains(&length) || self.rest.get(length).is_some_and(|&next| next > b' ' && next != b':') {
            return Err(self.expected(what));
        }
        self.rest = &self.rest[length..];
        Ok(value)
    }

    /// One of `count` states that are numbered from `first`, as a number from 0.
    #[inline(always)]
    pub fn state(&mut self, first: u64, count: usize) -> Result<usize> {
        let number = self.whole("a state's number")?;
        if number.wrapping_sub(first) >= count as u64 {
            return Err(self.error(format!(
                "state {number} is out of range: it must be from {first} to {}",
                (first + count as u64).saturating_sub(1)
            )));
        }
        Ok((number - first) as usize)
    }

    /// As [`Cursor::numeral`], without parsing again a number that has been seen lately.
    #[inline(always)]
    pub fn remembered<W: Scalar>(&mut self, recent: &mut Recent<W>) -> Result<Numeral<W>> {
        self.peek();
        let Some((length, slot, key)) = recent.slot(self.rest) else { return self.numeral() };
        if slot.0 == key {
            self.rest = &self.rest[length..];
        } else {
            *slot = (key, self.numeral()?);
        }
        Ok(slot.1.clone())
    }

    /// A number that a blank or the line's end follows.
    #[inline(always)]
    pub fn numeral<W: Scalar>(&mut self) -> Result<Numeral<W>> {
        self.peek();
        match numeral::parse(self.rest) {
            Some((numeral, length)) if self.rest.get(length).is_none_or(|&next| next <= b' ') => {
                self.rest = &self.rest[length..];
                Ok(numeral)
            }
            _ if self.at_line_end() => Err(self.expected("a number")),
            _ => {
                let word = self.word();
                self.number_in(word)
            }
        }
    }

    pub fn number_in<W: Scalar>(&self, token: &[u8]) -> Result<Numeral<W>> {
        numeral::parse_all(token).ok_or_else(|| numeral::not_a_number(&text(token)).at(self.line))
    }

    pub fn name(&self, bytes: &'a [u8]) -> Result<&'a str> {
        std::str::from_utf8(bytes).map_err(|_| crate::text::not_text().at(self.line))
    }
}

/// Bytes as text for a message or a keyword.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
