//! The rules of a race game: where one spin takes one player.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::number::{Fraction, Number, Scalar};
use crate::sparse::Csr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// Toward the goal; a negative number goes back.
    Squares(i64),
    Half,
    Restart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Overshoot {
    #[default]
    Win,
    Stay,
    Bounce,
}

#[derive(Clone, Debug)]
pub struct Face {
    pub step: Move,
    pub weight: Fraction,
    pub again: bool,
}

/// The part of a rule file that moves a player, with places given as distances from the goal.
pub struct Layout {
    pub start: i64,
    pub goal: i64,
    pub overshoot: Overshoot,
    pub jumps: BTreeMap<i64, i64>,
}

impl Layout {
    fn land(&self, distance: i64, step: Move) -> i64 {
        let length = (self.goal - self.start).abs();
        let reached = match step {
            Move::Squares(squares) => distance.saturating_sub(squares),
            Move::Half => distance - (distance / 2).max(1),
            Move::Restart => length,
        };
        let reached = match self.overshoot {
            _ if reached >= 0 => reached,
            Overshoot::Win => 0,
            Overshoot::Stay => distance,
            Overshoot::Bounce => reached.saturating_neg(),
        };
        let reached = reached.min(length);
        self.jumps.get(&reached).copied().unwrap_or(reached)
    }
}

/// Checked rules. The *squares* are the positions that a player can rest on, numbered from the one nearest the goal
/// to the start.
#[derive(Clone, Debug)]
pub struct Rules {
    pub name: String,
    pub respin_counts: bool,
    pub faces: Vec<Face>,
    pub goal: i64,
    /// Each square's position, as the user numbers it.
    pub positions: Vec<i64>,
    /// Square by square, where each face leads. `GOAL` wins.
    landings: Vec<u32>,
}

const GOAL: u32 = u32::MAX;

impl Rules {
    pub fn new(name: String, respin_counts: bool, faces: Vec<Face>, layout: &Layout) -> Self {
        let (length, direction) = ((layout.goal - layout.start).abs(), (layout.start - layout.goal).signum());
        let distances: Vec<i64> = (1..=length).filter(|distance| !layout.jumps.contains_key(distance)).collect();
        let mut square_at = vec![GOAL; length as usize + 1];
        (0..).zip(&distances).for_each(|(square, &distance)| square_at[distance as usize] = square);
        let spins = itertools::iproduct!(&distances, &faces);
        let landings = spins.map(|(&distance, face)| square_at[layout.land(distance, face.step) as usize]).collect();
        let positions = distances.iter().map(|distance| layout.goal + direction * distance).collect();
        Self { name, respin_counts, faces, goal: layout.goal, positions, landings }
    }

    pub fn squares(&self) -> usize {
        self.positions.len()
    }

    pub fn start(&self) -> usize {
        self.squares() - 1
    }

    /// Where each face leads from a square; `None` is the goal.
    #[inline]
    pub fn landings(&self, square: usize) -> impl Iterator<Item = Option<usize>> + Clone {
        self.landings[square * self.faces.len()..][..self.faces.len()]
            .iter()
            .map(|&to| (to != GOAL).then_some(to as usize))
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
        !self.respin_counts && self.faces.iter().any(|face| face.again)
    }

    pub fn square_at(&self, position: i64) -> Result<usize> {
        let start = self.positions[self.start()];
        let last = self.goal + (start - self.goal).signum();
        let (low, high) = (start.min(last), start.max(last));
        if !(low..=high).contains(&position) {
            return Err(Error::input(format!(
                "the position {position} is out of range: it must be from {low} to {high}"
            )));
        }
        let found = self.positions.binary_search_by_key(&position.abs_diff(self.goal), |at| at.abs_diff(self.goal));
        found.map_err(|_| {
            Error::input(format!("no player can rest on {position}: a jump starts there, so give where it ends"))
        })
    }

    /// How far the full chain's answers can be from the rules', because its weights are floats.
    pub fn weight_rounding(&self, players: usize) -> f64 {
        let is_whole = |face: &Face| face.weight.to_f64().fract() == 0.0 && face.weight.to_f64() < 1e12;
        let states = (self.squares() as f64).powi(players as i32) * players as f64;
        if self.faces.iter().all(is_whole) && !self.has_free_spins() { 0.0 } else { 8.0 * states * f64::UNIT }
    }

    /// Which squares a player on one of `squares` can come to.
    pub fn reachable(&self, squares: &[usize]) -> Vec<bool> {
        search(self.squares(), squares, |from| self.landings(from).flatten())
    }

    /// Refuses rules under which a player on one of `squares` can get stuck for ever.
    pub fn check_ends_from(&self, squares: &[usize]) -> Result<()> {
        let (goal, spins) = (self.squares(), |from| self.landings(from).map(move |to| (from, to)));
        let backward = (0..goal).flat_map(spins).map(|(from, to)| (to.unwrap_or(goal), from as u32, ()));
        let backward = Csr::grouped(goal + 1, (), backward);
        let can_end = search(goal + 1, &[goal], |to| backward.row(to).map(|(from, ())| from));
        let is_reached = self.reachable(squares);
        match (0..goal).find(|&square| is_reached[square] && !can_end[square]) {
            Some(stuck) => Err(Error::input(format!(
                "a player can get stuck for ever on {}: no spins lead from there to the goal. Add a face that moves \
                 toward it (a positive move always does), or change overshoot",
                self.positions[stuck]
            ))),
            None => Ok(()),
        }
    }
}

fn search<I: Iterator<Item = usize>>(count: usize, roots: &[usize], next: impl Fn(usize) -> I) -> Vec<bool> {
    let (mut is_found, mut pending) = (vec![false; count], roots.to_vec());
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_found[node], true) {
            pending.extend(next(node));
        }
    }
    is_found
}

/// A moment in a game: each player's square, and whose turn it is, from 0.
#[derive(Clone, Debug)]
pub struct Situation {
    pub squares: Vec<usize>,
    pub turn: usize,
}
