//! The states of a DRN file, with their labels, rewards and transitions.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;

use crate::format::cursor::Cursor;
use crate::format::draft::entries::Entries;
use crate::format::exchange::tra::decision_process;
use crate::format::numeral::Numeral;
use crate::format::recent::Recent;
use crate::format::stream::{Body, Seams};
use crate::message::words::figure;
use crate::message::{Error, Result};
use crate::number::Scalar;

const MOST_REWARD_MODELS: usize = 100;

pub struct States<W> {
    pub count: usize,
    pub has_rates: bool,
    pub placeholders: HashMap<Vec<u8>, Numeral<W>>,
}

/// A reward that is not zero.
pub struct Reward<W> {
    pub model: usize,
    pub state: usize,
    pub per_jump: bool,
    pub value: W,
}

pub struct Piece<W> {
    pub entries: Entries<W>,
    pub states: Range<usize>,
    pub labels: IndexMap<String, Vec<u32>>,
    pub rewards: Vec<Reward<W>>,
    pub reward_models: usize,
}

/// The state whose lines are being read.
struct Open {
    state: usize,
    line: usize,
    actions: usize,
    /// The exit rate as declared, and as the transitions add up.
    exit_rate: Option<(f64, f64)>,
}

impl Open {
    /// Storm rounds what it writes, so only a real mismatch is refused.
    fn close(&self) -> Result<()> {
        match self.exit_rate {
            Some((declared, sum)) if (declared - sum).abs() > 1e-3 * declared => {
                let (state, declared, sum) = (self.state, figure(declared), figure(sum));
                Err(Error::input(format!("state {state} has the exit rate {declared}, but its rates sum to {sum}"))
                    .at(self.line))
            }
            _ => Ok(()),
        }
    }
}

impl<W: Scalar> Seams for States<W> {
    fn whole(&self, block: &[u8]) -> Option<usize> {
        memchr::memrchr_iter(b'\n', block).map(|end| end + 1).find(|&end| Cursor::new(&block[end..], 0).take(b"state"))
    }
}

impl<W: Scalar> Body for States<W> {
    type Piece = Piece<W>;
    type All = Piece<W>;

    fn piece(&self) -> Piece<W> {
        Piece {
            entries: Entries::new(false),
            states: 0..0,
            labels: IndexMap::new(),
            rewards: Vec::new(),
            reward_models: 0,
        }
    }

    fn parse(&self, block: &[u8], piece: &mut Piece<W>) -> Result<usize> {
        let cursor = &mut Cursor::new(block, 0);
        let (mut open, mut recent) = (None::<Open>, Recent::new());
        while !cursor.is_done() {
            match (cursor.peek(), &mut open) {
                (b'0'..=b'9', Some(open)) => {
                    let to = cursor.state(0, self.count)?;
                    if !cursor.take(b":") {
                        return Err(cursor.expected("a colon"));
                    }
                    let numeral =
                        if cursor.peek() == b'$' { self.value(cursor) } else { cursor.remembered(&mut recent) }?;
                    open.exit_rate.iter_mut().for_each(|(_, sum)| *sum += numeral.value.nearest_f64());
                    piece.entries.push(open.state, to, numeral, cursor.line)?;
                }
                (b'a', Some(open)) if cursor.take(b"action") => {
                    open.actions += 1;
                    if open.actions > 1 {
                        return Err(decision_process("an MDP: a state has two actions", cursor));
                    }
                    cursor.until(|byte| byte == b'[');
                    self.rewards(cursor, open.state, true, piece)?;
                }
                (b's', _) if cursor.take(b"state") => {
                    open.as_ref().map_or(Ok(()), Open::close)?;
                    open = Some(self.open(cursor, piece)?);
                }
                (b'\n', _) => {}
                _ if cursor.take(b"//") => _ = cursor.until(|_| false),
                _ => return Err(cursor.expected("`state`, `action` or a transition")),
            }
            cursor.end_line()?;
        }
        open.as_ref().map_or(Ok(()), Open::close).map(|()| cursor.line)
    }

    fn join(&self, all: &mut Piece<W>, piece: &mut Piece<W>, first_line: usize) -> Result<()> {
        let states = std::mem::take(&mut piece.states);
        if !states.is_empty() {
            check_next(all.states.end, states.start).map_err(|error| error.at(first_line))?;
            all.states.end = states.end;
        }
        piece.labels.drain(..).for_each(|(label, states)| all.labels.entry(label).or_default().extend(states));
        all.rewards.append(&mut piece.rewards);
        all.reward_models = all.reward_models.max(piece.reward_models);
        all.entries.append(&mut piece.entries, first_line)
    }
}

fn check_next(expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::input(format!(
        "expected state {expected}, but found state {found}; they must run 0, 1, 2 without a gap"
    )))
}

impl<W: Scalar> States<W> {
    /// The rest of a `state` line.
    fn open(&self, cursor: &mut Cursor<'_>, piece: &mut Piece<W>) -> Result<Open> {
        let state = cursor.state(0, self.count)?;
        if piece.states.is_empty() {
            piece.states = state..state;
        }
        check_next(piece.states.end, state).map_err(|error| error.at(cursor.line))?;
        piece.states.end += 1;
        // A label may start with `!` too.
        let mut ahead = cursor.clone();
        let has_rate = ahead.take(b"!") && (self.has_rates || matches!(ahead.peek(), b'0'..=b'9' | b'$'));
        let exit_rate = (has_rate && cursor.take(b"!"))
            .then(|| self.value(cursor))
            .transpose()?
            .map(|rate| (rate.value.nearest_f64(), 0.0));
        self.rewards(cursor, state, false, piece)?;
        while !cursor.at_line_end() {
            let label = if cursor.take(b"\"") {
                (cursor.until(|byte| byte == b'"'), cursor.take(b"\"")).0
            } else {
                cursor.word()
            };
            match piece.labels.get_mut(cursor.name(label)?) {
                Some(states) => states.push(state as u32),
                None => _ = piece.labels.insert(cursor.name(label)?.into(), vec![state as u32]),
            }
        }
        Ok(Open { state, line: cursor.line, actions: 0, exit_rate })
    }

    #[inline(always)]
    fn value(&self, cursor: &mut Cursor<'_>) -> Result<Numeral<W>> {
        if cursor.peek() == b'$' {
            let name = cursor.word();
            return self.value_of(name, cursor);
        }
        cursor.numeral()
    }

    fn value_of(&self, token: &[u8], at: &Cursor<'_>) -> Result<Numeral<W>> {
        self.placeholders.get(token).map_or_else(|| at.number_in(token), |numeral| Ok(numeral.clone()))
    }

    /// A list such as `[1, 0.5]`, if one comes next.
    #[inline]
    fn rewards(&self, cursor: &mut Cursor<'_>, state: usize, per_jump: bool, piece: &mut Piece<W>) -> Result<()> {
        if !cursor.take(b"[") {
            return Ok(());
        }
        for model in 0..MOST_REWARD_MODELS {
            let token = cursor.until(|byte| byte == b',' || byte == b']').trim_ascii();
            let value = self.value_of(token, cursor)?.value;
            piece.rewards.extend((!value.is_zero()).then_some(Reward { model, state, per_jump, value }));
            piece.reward_models = piece.reward_models.max(model + 1);
            if !cursor.take(b",") {
                return if cursor.take(b"]") { Ok(()) } else { Err(cursor.expected("`]`")) };
            }
        }
        Err(Error::limit(format!("there are more than the limit of {MOST_REWARD_MODELS} reward models"))
            .at(cursor.line))
    }
}
