//! Lines of `from to value`: the body of Matrix Market's coordinate form and of `.tra` files.

use std::io::Write;

use crate::chain::Chain;
use crate::format::cursor::Cursor;
use crate::format::draft::entries::Entries;
use crate::format::numeral::{Digits, Numeral};
use crate::format::recent::Recent;
use crate::format::stream::{Body, Seams};
use crate::message::{Error, Result};
use crate::number::{Scalar, Weight};

pub struct Triplets<W> {
    /// The number of the first state.
    pub first: u64,
    pub states: usize,
    pub comment: u8,
    /// Every entry's value, where the lines have none.
    pub pattern: Option<Numeral<W>>,
    pub symmetric: bool,
    /// Whether an action's name may follow the value.
    pub has_actions: bool,
    pub by_column: bool,
    /// Whether a comment is the heading of another section, and so the end.
    pub is_section: bool,
}

impl<W: Scalar> Seams for Triplets<W> {
    fn end(&self, block: &[u8]) -> Option<usize> {
        let starts_line = |&at: &usize| at == 0 || block[at - 1] == b'\n';
        self.is_section.then(|| memchr::memchr_iter(self.comment, block).find(starts_line)).flatten()
    }
}

impl<W: Scalar> Body for Triplets<W> {
    type Piece = Entries<W>;
    type All = Entries<W>;

    fn piece(&self) -> Entries<W> {
        Entries::new(self.by_column)
    }

    fn parse(&self, block: &[u8], entries: &mut Entries<W>) -> Result<usize> {
        let (mut cursor, mut recent) = (Cursor::new(block, 0), Recent::new());
        while !cursor.is_done() {
            if [b'\n', self.comment].contains(&cursor.peek()) {
                cursor.next_line();
                continue;
            }
            let from = cursor.state(self.first, self.states)?;
            if self.has_actions && cursor.line == 0 && cursor.clone().word().contains(&b':') {
                return Err(cursor.error("PRISM's `rows` form is not supported; export one transition a line"));
            }
            let to = cursor.state(self.first, self.states)?;
            let numeral = match &self.pattern {
                Some(one) => one.clone(),
                None => cursor.remembered(&mut recent)?,
            };
            if self.symmetric && from != to {
                entries.push(to, from, numeral.clone(), cursor.line)?;
                entries.seen -= 1;
            }
            entries.push(from, to, numeral, cursor.line)?;
            if self.has_actions && !matches!(cursor.peek(), b'\n' | b'0'..=b'9' | b'.') {
                cursor.word();
            }
            cursor.end_line()?;
        }
        Ok(cursor.line)
    }

    fn join(&self, all: &mut Entries<W>, piece: &mut Entries<W>, first_line: usize) -> Result<()> {
        all.append(piece, first_line)
    }
}

/// Refuses a file that holds more or fewer entries than its header says.
pub fn check_count(promised: u64, found: usize, header_line: usize) -> Result<()> {
    if promised == found as u64 {
        return Ok(());
    }
    let why = if promised > found as u64 { "it may have been cut short" } else { "correct the count" };
    Err(Error::input(format!("the header promises {promised} entries, but the file holds {found}; {why}"))
        .at(header_line))
}

/// Writes every transition, with the states numbered from `first`.
pub fn write<W: Weight>(chain: &Chain<W>, first: usize, out: &mut impl Write) -> Result<()> {
    for from in 0..chain.state_count() {
        crate::parallel::pool::check()?;
        for (to, weight) in chain.written_row(from) {
            writeln!(out, "{} {} {}", from + first, to + first, Digits(&weight))?;
        }
    }
    Ok(())
}
