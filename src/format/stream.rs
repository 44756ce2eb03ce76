//! Streams a large file: its header line by line, and then its body in blocks, on all threads.

use std::io::{BufRead, BufReader, Read};
use std::sync::{Condvar, Mutex, PoisonError};

use super::cursor::Cursor;
use crate::error::{Error, Result};
use crate::text;

/// Small enough to stay in a core's cache while it is parsed.
const BLOCK: usize = 512 << 10;
const MOST_BLOCK: usize = 1 << 30;

/// Parses a file's body piece by piece, in any order, and joins the pieces in the file's order.
pub trait Body: Sync {
    type Piece: Send;

    fn piece(&self) -> Self::Piece;
    /// Reads whole lines, which are counted from 0, into an empty piece.
    fn parse(&self, cursor: &mut Cursor<'_>, piece: &mut Self::Piece) -> Result<()>;
    /// Empties `piece` into `all`. Its first line is `first_line`.
    fn join(&self, all: &mut Self::Piece, piece: &mut Self::Piece, first_line: usize) -> Result<()>;

    /// Whether a piece may start with this text.
    fn may_start(&self, _text: &[u8]) -> bool {
        true
    }
}

pub struct Stream<'a> {
    input: BufReader<Box<dyn Read + Send + 'a>>,
    /// The last line read; later, the start of the next block.
    held: Vec<u8>,
    /// The lines read so far.
    pub line: usize,
}

impl<'a> Stream<'a> {
    pub fn new(input: impl Read + Send + 'a) -> Self {
        Self { input: BufReader::new(Box::new(text::decoded(input))), held: Vec::new(), line: 0 }
    }

    /// The next line, blank or not.
    pub fn raw_line(&mut self) -> Result<Option<Cursor<'_>>> {
        self.held.clear();
        let is_line = self.input.read_until(b'\n', &mut self.held)? > 0;
        self.line += usize::from(is_line);
        Ok(is_line.then(|| Cursor::new(&self.held, self.line)))
    }

    /// The next line that is neither blank nor starts with `comment`.
    pub fn next_line(&mut self, comment: Option<&[u8]>) -> Result<Option<Cursor<'_>>> {
        while let Some(mut cursor) = self.raw_line()? {
            if !cursor.at_line_end() && !comment.is_some_and(|comment| cursor.take(comment)) {
                return Ok(Some(Cursor::new(&self.held, self.line)));
            }
        }
        Ok(None)
    }

    /// As [`Stream::next_line`], where the file must go on to give `what`.
    pub fn needed_line(&mut self, comment: Option<&[u8]>, what: &str) -> Result<Cursor<'_>> {
        self.next_line(comment)?.ok_or_else(|| Error::input(format!("the file ends before {what}")))
    }

    /// Fills `block` with whole pieces. Says whether more may follow.
    fn next_block(&mut self, block: &mut Vec<u8>, body: &impl Body) -> Result<bool> {
        block.clear();
        block.append(&mut self.held);
        loop {
            let wanted = BLOCK.max(block.len());
            block.try_reserve(wanted).map_err(|_| Error::limit("the chain does not fit in memory"))?;
            if self.input.by_ref().take(wanted as u64).read_to_end(block)? < wanted {
                return Ok(false);
            }
            if let Some(end) = memchr::memrchr_iter(b'\n', block).find(|end| body.may_start(&block[end + 1..])) {
                self.held.extend(block.drain(end + 1..));
                return Ok(true);
            }
            if block.len() > MOST_BLOCK {
                return Err(Error::limit("one state's lines are past the limit of 1 GB"));
            }
        }
    }

    /// Reads all that is left.
    pub fn body<B: Body>(mut self, body: &B) -> Result<B::Piece> {
        self.held.clear();
        let joined = Joined { all: body.piece(), line: self.line + 1, turn: 0, fault: None };
        let shared =
            Shared { source: Mutex::new((self, Some(0))), joined: Mutex::new(joined), next_turn: Condvar::new() };
        // A file of one block starts no threads.
        if shared.work(body, &mut Vec::new(), &mut body.piece()) {
            rayon::broadcast(|_| {
                let (mut block, mut piece) = (Vec::new(), body.piece());
                while shared.work(body, &mut block, &mut piece) {}
            });
        }
        let joined = shared.joined.into_inner().unwrap_or_else(PoisonError::into_inner);
        joined.fault.map_or(Ok(joined.all), Err)
    }
}

struct Joined<P> {
    all: P,
    /// The first line of the next piece.
    line: usize,
    /// The number of the block to be joined next.
    turn: usize,
    fault: Option<Error>,
}

struct Shared<'a, P> {
    /// The stream, and the number of its next block if there is one.
    source: Mutex<(Stream<'a>, Option<usize>)>,
    joined: Mutex<Joined<P>>,
    next_turn: Condvar,
}

impl<P> Shared<'_, P> {
    /// Reads, parses and joins one block. Says whether to go on.
    fn work(&self, body: &impl Body<Piece = P>, block: &mut Vec<u8>, piece: &mut P) -> bool {
        let mut source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(number) = source.1 else { return false };
        let read = source.0.next_block(block, body);
        let is_more = matches!(read, Ok(true));
        source.1 = is_more.then_some(number + 1);
        drop(source);
        let mut cursor = Cursor::new(block, 0);
        let parsed = read.and_then(|_| body.parse(&mut cursor, piece));
        let joined = self.joined.lock().unwrap_or_else(PoisonError::into_inner);
        let mut joined =
            self.next_turn.wait_while(joined, |joined| joined.turn != number).unwrap_or_else(PoisonError::into_inner);
        if joined.fault.is_none() {
            let first = joined.line;
            let placed = |error: Error| error.line().into_iter().fold(error, |error, line| error.at(first + line));
            joined.fault = parsed.map_err(placed).and_then(|()| body.join(&mut joined.all, piece, first)).err();
        }
        (joined.line, joined.turn) = (joined.line + cursor.line, number + 1);
        self.next_turn.notify_all();
        is_more && joined.fault.is_none()
    }
}
