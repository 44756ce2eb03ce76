//! The full chain of a game: every position with every turn, then a win for each seat.

use std::sync::Arc;

use itertools::Itertools;

use super::rules::{Outcome, Rules, Situation};
use super::turns::Turns;
use crate::chain;
use crate::chain::{Builder, Chain, INITIAL, Time};
use crate::matrix::Csr;
use crate::message::{Error, Result, Setting, limits, message};
use crate::names::{Names, Naming};
use crate::number::Weight;

/// Numbers the states in mixed radix: the players' squares in seat order, then the turn.
#[derive(Clone, Debug)]
pub struct Numbering {
    rules: Arc<Rules>,
    players: usize,
    /// The states in which the game is still on.
    pub playing: usize,
}

impl Numbering {
    pub fn new(rules: &Arc<Rules>, players: usize) -> Result<Self> {
        let count = rules.squares().checked_pow(players as u32).and_then(|positions| positions.checked_mul(players));
        match count.filter(|count| *count <= limits::STATES - players) {
            Some(playing) => Ok(Self { rules: rules.clone(), players, playing }),
            None => Err(Error::limit(message![
                format!("the full chain would have {}^{players} × {players} states, ", rules.squares()),
                format!("past the limit of {} states. Use fewer ", limits::STATES),
                Setting::Players,
                ", or `query`, which needs no chain"
            ])),
        }
    }

    pub fn state(&self, situation: &Situation) -> usize {
        situation.squares.iter().fold(0, |code, square| code * self.rules.squares() + square) * self.players
            + situation.turn
    }

    pub fn situation(&self, state: usize) -> Situation {
        let squares = (0..self.players).map(|seat| state / self.stride(seat) % self.rules.squares());
        Situation { squares: squares.collect(), turn: state % self.players }
    }

    fn stride(&self, seat: usize) -> usize {
        self.players * self.rules.squares().pow((self.players - 1 - seat) as u32)
    }

    pub fn transitions<W: Weight>(&self, turns: &Turns<W>) -> usize {
        self.playing / self.rules.squares() * turns.entries() + self.players
    }

    pub fn chain<W: Weight>(&self, turns: &Turns<W>) -> Result<Chain<W>> {
        let start = self.state(&Situation { squares: vec![self.rules.start(); self.players], turn: 0 });
        Builder::new(self.rows(turns)?, Time::Discrete, Names::Coded(Arc::new(self.clone())))
            .label(INITIAL, vec![start as u32])
            .label("done", (self.playing as u32..(self.playing + self.players) as u32).collect())
            .weight_error(turns.error)
            .finish()
    }

    /// The chain for a query, which never leaves it and is checked by a second method. The rows are tidy as they are
    /// made, and the builder's look at them would add a quarter to the time of a small query.
    pub fn bare_chain<W: Weight>(&self, turns: &Turns<W>) -> Result<Chain<W>> {
        let mut chain = Chain::new(self.rows(turns)?, Time::Discrete, Names::Coded(Arc::new(self.clone())));
        chain.weight_error = turns.error;
        Ok(chain)
    }

    fn rows<W: Weight>(&self, turns: &Turns<W>) -> Result<Csr<W>> {
        let (players, squares, playing) = (self.players, self.rules.squares(), self.playing);
        limits::check_transitions(self.transitions(turns) as u64)?;
        let moves = (0..players)
            .map(|seat| (0..squares).map(|square| self.moves(turns, seat, square)).collect_vec())
            .collect_vec();
        let mut at = Situation { squares: vec![0; players], turn: 0 };
        chain::rows(playing + players, self.transitions(turns), |state, row| {
            if state.is_multiple_of(1 << 16) {
                crate::parallel::pool::check()?;
            }
            if state >= playing {
                row.push(state as u32, W::one());
                return Ok(playing + players);
            }
            let (moves, win) = (&moves[at.turn][at.squares[at.turn]], playing + at.turn);
            let column = |shift: Option<isize>| shift.map_or(win, |shift| state.wrapping_add_signed(shift)) as u32;
            row.columns.extend(moves.iter().map(|(shift, _)| column(*shift)));
            row.values.extend(moves.iter().map(|(_, weight)| weight.clone()));
            at.turn = if at.turn + 1 < players { at.turn + 1 } else { 0 };
            if at.turn == 0 {
                for square in at.squares.iter_mut().rev() {
                    *square = if *square + 1 < squares { *square + 1 } else { 0 };
                    if *square > 0 {
                        break;
                    }
                }
            }
            Ok(playing + players)
        })
    }

    /// How far each outcome of a turn shifts the state's number, ascending; then the win, as `None`.
    fn moves<W: Weight>(&self, turns: &Turns<W>, seat: usize, square: usize) -> Vec<(Option<isize>, W)> {
        let shift = |to: usize, next: usize| {
            (to as isize - square as isize) * self.stride(seat) as isize + next as isize - seat as isize
        };
        let moves = turns.from(square).map(|(outcome, weight)| match outcome {
            Outcome::Again(to) => (Some(shift(to, seat)), weight.clone()),
            Outcome::Pass(to) => (Some(shift(to, (seat + 1) % self.players)), weight.clone()),
            Outcome::Win => (None, weight.clone()),
        });
        // For a lone player, passing and spinning again come to the same.
        let sorted = moves.sorted_by_key(|(shift, _)| shift.unwrap_or(isize::MAX));
        sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1.plus(&b.1))) } else { Err((a, b)) }).collect()
    }
}

impl Naming for Numbering {
    fn name(&self, state: usize) -> String {
        if state >= self.playing {
            return format!("win-{}", state - self.playing + 1);
        }
        let Situation { squares, turn } = self.situation(state);
        format!("{}/{}", squares.iter().map(|&square| self.rules.square_name(square)).format("-"), turn + 1)
    }

    fn find(&self, name: &str) -> Option<usize> {
        let seat = |text: &str| text.parse::<usize>().ok()?.checked_sub(1).filter(|&seat| seat < self.players);
        if let Some(winner) = name.strip_prefix("win-") {
            return Some(self.playing + seat(winner)?);
        }
        let (positions, turn) = name.split_once('/')?;
        let squares: Vec<usize> =
            positions.split('-').map(|text| self.rules.square_named(text)).collect::<Option<_>>()?;
        (squares.len() == self.players).then_some(())?;
        Some(self.state(&Situation { squares, turn: seat(turn)? }))
    }
}
