//! What one counted turn does to one player.

use super::rules::Rules;
use crate::analysis::{Measure, Question, Start};
use crate::chain::{Chain, Time};
use crate::error::{Error, Result};
use crate::number::{Fraction, Scalar, Value, Weight};
use crate::options::Options;
use crate::sparse::Csr;

/// Folding takes a solve for each square.
const MOST_FOLDED_SQUARES: usize = 2_000;

/// How a turn ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// On this square, with the next spin as well.
    Again(usize),
    /// On this square, passing the spinner on.
    Pass(usize),
    Win,
}

/// One player's chain of spins: a state for each square to spin from, one for each to pass from, and one for the win.
pub struct Turns<W> {
    squares: usize,
    weights: Csr<W>,
}

impl<W: Weight> Turns<W> {
    /// Every spin as a turn.
    pub fn of_spins(rules: &Rules) -> Self {
        let squares = rules.squares();
        let mut weights = Csr::with_capacity(squares, squares * rules.faces.len());
        for square in 0..squares {
            for (to, face) in rules.landings(square).zip(&rules.faces) {
                let column = to.map_or(2 * squares, |to| if face.again { to } else { squares + to });
                weights.push(column as u32, face.weight.lift());
            }
            weights.end_row();
        }
        weights.tidy();
        Self { squares, weights }
    }

    /// The turns as the rules count them. A turn with free re-spins is a small absorbing chain of its own.
    pub fn counted(rules: &Rules) -> Result<Self> {
        let (spins, squares) = (Self::of_spins(rules), rules.squares());
        if !rules.has_free_spins() {
            return Ok(spins);
        }
        let too_large = || {
            Error::limit(
                "with free re-spins this board is past the limit for a full chain; `query --method race` needs none",
            )
        };
        if squares > MOST_FOLDED_SQUARES {
            return Err(too_large());
        }
        if rules.faces.iter().all(|face| face.again) {
            rules.check_ends_from(&Vec::from_iter(0..squares))?;
        }
        let entries =
            (0..squares).flat_map(|from| spins.weights.row(from).map(move |(to, weight)| (from, to, weight.clone())));
        let chain = Chain::from_transitions(2 * squares + 1, entries, Time::Discrete)?;
        let question =
            Question { from: Start::States((0..squares).collect()), ..Question::measuring(&[Measure::Absorption]) };
        let report = chain.solve(&question, &Options { tolerance: f64::EPSILON, ..Options::default() })?;
        if !report.warnings.is_empty() {
            return Err(too_large());
        }
        let mut weights = Csr::with_capacity(squares, 0);
        for row in report.absorption.unwrap_or_default() {
            for (end, chance) in row {
                weights.push(
                    end as u32,
                    if let Value::Exact(exact) = chance { Fraction::lift(&exact) } else { chance.to_f64().lift() },
                );
            }
            weights.end_row();
        }
        Ok(Self { squares, weights })
    }

    pub fn from(&self, square: usize) -> impl Iterator<Item = (Outcome, &W)> {
        let outcome = |column: usize| match column / self.squares {
            0 => Outcome::Again(column),
            1 => Outcome::Pass(column - self.squares),
            _ => Outcome::Win,
        };
        self.weights.row(square).map(move |(column, weight)| (outcome(column), weight))
    }

    pub fn entries(&self) -> usize {
        self.weights.entries()
    }
}
