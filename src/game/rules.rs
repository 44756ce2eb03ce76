//! The table of moves that every method reads: where each face takes a player from each square.

use itertools::Itertools;

use super::board::{Board, Effect, Ending, EndlessMove, Face, Moves};
use crate::graph::Decomposition;
use crate::matrix::Csr;
use crate::message::{Error, Result};
use crate::number::{Fraction, Number, Scalar};

/// All that one player's future depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square {
    /// The distance from the goal.
    pub place: usize,
    /// The turns still to be missed.
    pub owed: usize,
}

/// What a spin does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// On this square, with the next spin as well.
    Again(usize),
    /// On this square, passing the spinner on.
    Pass(usize),
    Win,
}

impl Outcome {
    #[inline]
    pub fn square(self) -> Option<usize> {
        match self {
            Self::Again(square) | Self::Pass(square) => Some(square),
            Self::Win => None,
        }
    }

    fn packed(self) -> u32 {
        match self {
            Self::Again(square) => 2 * square as u32,
            Self::Pass(square) => 2 * square as u32 + 1,
            Self::Win => u32::MAX,
        }
    }

    #[inline]
    fn unpacked(code: u32) -> Self {
        match code {
            u32::MAX => Self::Win,
            _ if code.is_multiple_of(2) => Self::Again(code as usize / 2),
            _ => Self::Pass(code as usize / 2),
        }
    }
}

/// Checked rules. Squares are numbered from the one nearest the goal. A missed turn is a spin like any other, in which
/// every face leads to the square that owes one turn less, so no method needs to know of it.
#[derive(Clone, Debug)]
pub struct Rules {
    pub board: Board,
    pub faces: Vec<Face>,
    pub respin_counts: bool,
    /// Ascending.
    squares: Vec<Square>,
    /// Square by square, the packed outcome of each face.
    outcomes: Vec<u32>,
    has_respins: bool,
}

impl Rules {
    pub fn new(board: Board, faces: Vec<Face>, respin_counts: bool) -> Result<Self, EndlessMove> {
        let (mut squares, mut first_square) = (Vec::new(), vec![0; board.length() + 1]);
        for place in (1..=board.length()).filter(|&place| board.is_resting_place(place, &faces)) {
            let most_owed = if let Some(&Effect::Miss(turns)) = board.effects.get(&place) { turns } else { 0 };
            first_square[place] = squares.len();
            squares.extend((0..=most_owed).map(|owed| Square { place, owed }));
        }
        let mut moves = faces.iter().map(|face| Moves::new(&board, face)).collect_vec();
        let (mut outcomes, mut has_respins) = (Vec::with_capacity(squares.len() * faces.len()), false);
        for &Square { place, owed } in &squares {
            for moves in &mut moves {
                let ending =
                    if owed > 0 { Ending { place, owed: owed - 1, again: false } } else { moves.from(place)? };
                let outcome = match ending {
                    Ending { place: 0, .. } => Outcome::Win,
                    Ending { place, again: true, .. } => Outcome::Again(first_square[place]),
                    Ending { place, owed, .. } => Outcome::Pass(first_square[place] + owed),
                };
                has_respins |= matches!(outcome, Outcome::Again(_));
                outcomes.push(outcome.packed());
            }
        }
        Ok(Self { board, faces, respin_counts, squares, outcomes, has_respins })
    }

    pub fn squares(&self) -> usize {
        self.squares.len()
    }

    pub fn start(&self) -> usize {
        self.squares.partition_point(|square| square.place < self.board.length())
    }

    #[inline]
    pub fn outcome(&self, square: usize, face: usize) -> Outcome {
        Outcome::unpacked(self.outcomes[square * self.faces.len() + face])
    }

    /// What each face does on a square.
    #[inline]
    pub fn outcomes(&self, square: usize) -> impl Iterator<Item = Outcome> + Clone {
        self.outcomes[square * self.faces.len()..][..self.faces.len()].iter().map(|&code| Outcome::unpacked(code))
    }

    /// The squares that a spin can lead to.
    pub fn successors(&self, square: usize) -> impl Iterator<Item = usize> + Clone {
        self.outcomes(square).filter_map(Outcome::square)
    }

    /// Surveys one player's moves from `squares`. The goal is the state after the last square.
    pub fn decomposition(&self, squares: &[usize]) -> Decomposition {
        let goal = self.squares();
        self.survey_along(squares, &|from, row| {
            row.extend(self.outcomes(from).map(|outcome| outcome.square().unwrap_or(goal) as u32));
        })
    }

    /// As [`Rules::decomposition`], along the ways that `fill` lists for each square.
    pub fn survey_along(&self, squares: &[usize], fill: &dyn Fn(usize, &mut Vec<u32>)) -> Decomposition {
        let (goal, mut row) = (self.squares(), Vec::new());
        let mut graph = Csr::with_capacity(goal + 1, self.outcomes.len());
        for from in 0..goal {
            fill(from, &mut row);
            // A decomposition needs each row's columns to ascend strictly.
            row.sort_unstable();
            row.drain(..).dedup().for_each(|to| graph.push(to, ()));
            graph.end_row();
        }
        graph.end_row();
        Decomposition::new(&graph, &[goal], squares)
    }

    /// Each face's chance, within one rounding.
    pub fn chances<N: Number>(&self) -> Vec<N> {
        let (total, _) = Fraction::total(self.faces.iter().map(|face| &face.weight));
        self.faces.iter().map(|face| face.weight.over(&total).lift()).collect()
    }

    /// Whether the chance of some run of this many spins is too small for an `f64`.
    pub fn may_underflow(&self, spins: usize) -> bool {
        self.chances::<f64>().into_iter().fold(1.0, f64::min).powf(spins as f64) < 1e-300
    }

    /// Whether some spin is not counted as a turn.
    pub fn has_free_spins(&self) -> bool {
        self.has_respins && !self.respin_counts
    }

    /// Whether a player can take several turns in a row.
    pub fn has_extra_turns(&self) -> bool {
        self.has_respins && self.respin_counts
    }

    pub fn place(&self, square: usize) -> usize {
        self.squares[square].place
    }

    pub fn owes_turns(&self, square: usize) -> bool {
        self.squares[square].owed > 0
    }

    pub fn position(&self, square: usize) -> i64 {
        self.board.position(self.place(square))
    }

    /// The square of a player who is at a position and owes no turns.
    pub fn square_at(&self, position: i64) -> Result<usize> {
        let (start, last) = (self.board.start, self.board.position(1));
        let (low, high) = (start.min(last), start.max(last));
        if !(low..=high).contains(&position) {
            return Err(Error::input(format!(
                "the position {position} is out of range: it must be from {low} to {high}"
            )));
        }
        let place = position.abs_diff(self.board.goal) as usize;
        self.squares.binary_search(&Square { place, owed: 0 }).map_err(|_| {
            let what = if self.board.effects.get(&place) == Some(&Effect::Repeat) { "repeat" } else { "jump" };
            Error::input(format!("no player can rest on {position}: a {what} starts there, so give where it ends"))
        })
    }

    /// `19`, or `19+1` for a player there who owes a turn.
    pub fn square_name(&self, square: usize) -> String {
        match self.squares[square].owed {
            0 => self.position(square).to_string(),
            owed => format!("{}+{owed}", self.position(square)),
        }
    }

    pub fn square_named(&self, name: &str) -> Option<usize> {
        let (position, owed) = name.split_once('+').unwrap_or((name, "0"));
        let place = self.place(self.square_at(position.parse().ok()?).ok()?);
        self.squares.binary_search(&Square { place, owed: owed.parse().ok()? }).ok()
    }
}

/// A moment in a game: each player's square, and whose turn it is, from 0.
#[derive(Clone, Debug)]
pub struct Situation {
    pub squares: Vec<usize>,
    pub turn: usize,
}
