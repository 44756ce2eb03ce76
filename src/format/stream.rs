//! Streams a large file: its header line by line, and then its body in blocks, on all threads.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::cursor::Cursor;
use crate::message::{Error, Result};
use crate::parallel::pool;
use crate::text;

/// Small enough to stay in a core's cache while it is parsed.
const BLOCK: usize = 256 << 10;
const MOST_BLOCK: usize = 1 << 30;

pub type Input<'a> = &'a mut (dyn Read + Send);

/// Where a body may be cut into pieces.
pub trait Seams: Sync {
    /// The length of the whole pieces with which a block starts, if it has any.
    fn whole(&self, block: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', block).map(|end| end + 1)
    }

    /// Where the body ends, if it does so in this block and the file goes on.
    fn end(&self, _block: &[u8]) -> Option<usize> {
        None
    }
}

/// Parses a file's body piece by piece, in any order, and joins the pieces in the file's order.
pub trait Body: Seams {
    type Piece;
    type All: Send;

    fn piece(&self) -> Self::Piece;
    /// Reads whole lines, which are counted from 0, into an empty piece. Says how many there were.
    fn parse(&self, block: &[u8], piece: &mut Self::Piece) -> Result<usize>;
    /// Empties `piece` into `all`. Its first line is `first_line`.
    fn join(&self, all: &mut Self::All, piece: &mut Self::Piece, first_line: usize) -> Result<()>;
}

pub struct Stream<'a> {
    input: BufReader<Box<dyn Read + Send + 'a>>,
    /// The last line read; later, the start of the next block.
    held: Vec<u8>,
    /// The lines read so far.
    pub line: usize,
}

impl<'a> Stream<'a> {
    pub fn new(input: Input<'a>, encoding: Option<&str>) -> Result<Self> {
        Ok(Self { input: BufReader::new(Box::new(text::decoded(input, encoding)?)), held: Vec::new(), line: 0 })
    }

    /// The next line, blank or not.
    pub fn raw_line(&mut self) -> Result<Option<Cursor<'_>>> {
        pool::check()?;
        self.held.clear();
        let is_line = self.input.read_until(b'\n', &mut self.held)? > 0;
        self.line += usize::from(is_line);
        // A comment would otherwise run on over the lines after it.
        if self.held.trim_ascii().contains(&b'\r') {
            return Err(
                Error::input("lines end with a carriage return alone; save the file with line feeds").at(self.line)
            );
        }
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

    /// The next line that is not blank, unless it starts with `#` and so begins another section.
    pub fn line_of_section(&mut self) -> Result<Option<Cursor<'_>>> {
        while let Some(&first) = self.input.fill_buf()?.first() {
            if first == b'#' {
                break;
            }
            if self.raw_line()?.is_some_and(|mut cursor| !cursor.at_line_end()) {
                return Ok(Some(Cursor::new(&self.held, self.line)));
            }
        }
        Ok(None)
    }

    /// Adds up to `wanted` bytes to `block`. Says whether more may follow.
    pub fn fill(&mut self, block: &mut Vec<u8>, wanted: usize) -> Result<bool> {
        pool::check()?;
        block.try_reserve(wanted).map_err(|_| Error::limit("the chain does not fit in memory"))?;
        Ok(self.input.by_ref().take(wanted as u64).read_to_end(block)? == wanted)
    }

    /// Has these bytes come next.
    pub fn put_back(&mut self, bytes: Vec<u8>) {
        let rest = std::mem::replace(&mut self.input, BufReader::new(Box::new(io::empty())));
        self.input = BufReader::new(Box::new(io::Cursor::new(bytes).chain(rest)));
    }

    /// Fills `block` with whole pieces. Says whether more may follow.
    fn next_block(&mut self, block: &mut Vec<u8>, seams: &dyn Seams) -> Result<bool> {
        block.clear();
        block.append(&mut self.held);
        loop {
            let is_more = self.fill(block, BLOCK.max(block.len()))?;
            if let Some(end) = seams.end(block) {
                self.put_back(block.split_off(end));
                return Ok(false);
            }
            if !is_more {
                return Ok(false);
            }
            if let Some(end) = seams.whole(block) {
                self.held.extend(block.drain(end..));
                return Ok(true);
            }
            if block.len() > MOST_BLOCK {
                return Err(Error::limit("one state's lines, or one quoted cell, are past the limit of 1 GB").at(0));
            }
        }
    }

    /// Reads the body, and adds it to `all`.
    pub fn body<B: Body>(&mut self, body: &B, all: B::All) -> Result<B::All> {
        let all = Mutex::new(all);
        self.work_through(body, &|| Box::new(Hand { body, piece: body.piece(), all: &all }))?;
        Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Not generic, so that the threads' part is compiled once.
    fn work_through<'b>(&mut self, seams: &dyn Seams, hire: &(dyn Fn() -> Box<dyn Worker + 'b> + Sync)) -> Result<()> {
        self.held.clear();
        let joined = Mutex::new(Joined { line: self.line + 1, turn: 0, fault: None });
        let shared = Shared { source: Mutex::new((&mut *self, Some(0))), seams, joined, next_turn: Condvar::new() };
        // A file of one block starts no threads.
        if shared.work(&mut *hire(), &mut Vec::new()) {
            rayon::broadcast(|_| {
                let (mut worker, mut block) = (hire(), Vec::new());
                while shared.work(&mut *worker, &mut block) {}
            });
        }
        let joined = shared.joined.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.line = joined.line - 1;
        joined.fault.map_or(Ok(()), Err)
    }
}

/// One thread's share of a [`Body`].
trait Worker {
    fn parse(&mut self, block: &[u8]) -> Result<usize>;
    fn join(&mut self, first_line: usize) -> Result<()>;
}

struct Hand<'a, B: Body> {
    body: &'a B,
    piece: B::Piece,
    all: &'a Mutex<B::All>,
}

impl<B: Body> Worker for Hand<'_, B> {
    fn parse(&mut self, block: &[u8]) -> Result<usize> {
        self.body.parse(block, &mut self.piece)
    }

    fn join(&mut self, first_line: usize) -> Result<()> {
        self.body.join(&mut locked(self.all), &mut self.piece, first_line)
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Joined {
    /// The first line of the next piece.
    line: usize,
    /// The number of the block to be joined next.
    turn: usize,
    fault: Option<Error>,
}

struct Shared<'a, 'b> {
    /// The stream, and the number of its next block if there is one.
    source: Mutex<(&'b mut Stream<'a>, Option<usize>)>,
    seams: &'b dyn Seams,
    joined: Mutex<Joined>,
    next_turn: Condvar,
}

impl Shared<'_, '_> {
    /// Reads, parses and joins one block. Says whether to go on.
    fn work(&self, worker: &mut dyn Worker, block: &mut Vec<u8>) -> bool {
        let mut source = locked(&self.source);
        let Some(number) = source.1 else { return false };
        let read = source.0.next_block(block, self.seams);
        let is_more = matches!(read, Ok(true));
        source.1 = is_more.then_some(number + 1);
        drop(source);
        let parsed = read.and_then(|_| worker.parse(block));
        let waiting = self.next_turn.wait_while(locked(&self.joined), |joined| joined.turn != number);
        let mut joined = waiting.unwrap_or_else(PoisonError::into_inner);
        if joined.fault.is_none() {
            let first = joined.line;
            joined.line += parsed.as_ref().unwrap_or(&0);
            joined.fault = parsed.map_err(|error| moved(error, first)).and_then(|_| worker.join(first)).err();
        }
        joined.turn = number + 1;
        self.next_turn.notify_all();
        is_more && joined.fault.is_none()
    }
}

/// The error of a piece, with its line counted as the file counts it.
pub fn moved(error: Error, first_line: usize) -> Error {
    match error.line() {
        Some(line) => error.at(first_line + line),
        None => error,
    }
}
