//! What one counted turn does to one player, as weights for a chain.
//!
//! A chain's bound is for its weights as they stand. So they are made whole numbers wherever floats can hold those
//! exactly, and otherwise their rounding is counted.

use itertools::Itertools;

use super::rules::{Outcome, Rules};
use crate::analysis::{Measure, Part, Question};
use crate::chain::{Chain, Time};
use crate::engine::Options;
use crate::matrix::Csr;
use crate::message::limits::SMALLEST_VALUE;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Fraction, Number, Scalar, Value, Weight, log_error};

/// Folding takes a solve for each square.
const MOST_FOLDED_SQUARES: usize = 2_000;
/// On a longer board, folded weights are too long for a float in any case.
const MOST_SQUARES_FOLDED_EXACTLY: usize = 40;
/// Floats hold every whole number under this.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

/// One player's chain of turns: a state for each square to spin from, one for each to pass from, and one for the win.
pub struct Turns<W> {
    squares: usize,
    weights: Csr<W>,
    /// The log error of any weight, or of a sum of weights in a row.
    pub error: f64,
}

impl<W: Weight> Turns<W> {
    /// Every spin as a turn.
    pub fn of_spins(rules: &Rules) -> Self {
        let (faces, error) = held::<W>(&rules.faces.iter().map(|face| face.weight.clone()).collect_vec());
        let squares = rules.squares();
        let mut weights = Csr::with_capacity(squares, squares * faces.len());
        for square in 0..squares {
            for (outcome, weight) in rules.outcomes(square).zip(&faces) {
                let column = match outcome {
                    Outcome::Again(to) => to,
                    Outcome::Pass(to) => squares + to,
                    Outcome::Win => 2 * squares,
                };
                weights.push(column as u32, weight.clone());
            }
            weights.end_row();
        }
        weights.tidy();
        Self { squares, weights, error }
    }

    /// The turns as the rules count them.
    pub fn counted(rules: &Rules) -> Result<Self> {
        let (spins, squares) = (Self::of_spins(rules), rules.squares());
        if !rules.has_free_spins() {
            return Ok(spins);
        }
        let (endings, folding) = if spins.error == 0.0 && squares <= MOST_SQUARES_FOLDED_EXACTLY {
            Turns::<Fraction>::of_spins(rules).folded(rules)?
        } else {
            spins.folded(rules)?
        };
        if !W::EXACT && endings.values.iter().any(|chance| chance.to_f64() < SMALLEST_VALUE) {
            return Err(too_large());
        }
        let (mut weights, mut error) = (Csr::with_capacity(squares, 0), folding);
        for square in 0..squares {
            let chances = endings.values_of(square);
            let (row, rounding) =
                if folding == 0.0 { held(chances) } else { (chances.iter().map(Scalar::lift).collect(), 0.0) };
            endings.columns_of(square).iter().zip(row).for_each(|(&column, weight)| weights.push(column, weight));
            weights.end_row();
            error = error.max(rounding);
        }
        Ok(Self { squares, weights, error })
    }

    /// How a turn with free re-spins ends, which is a small absorbing chain of its own; and the chances' log error.
    fn folded(&self, rules: &Rules) -> Result<(Csr<Fraction>, f64)> {
        let squares = self.squares;
        if squares > MOST_FOLDED_SQUARES {
            return Err(too_large());
        }
        let entries =
            (0..squares).flat_map(|from| self.weights.row(from).map(move |(to, weight)| (from, to, weight.clone())));
        let chain = Chain::from_transitions(2 * squares + 1, entries, Time::Discrete)?;
        let all = Vec::from_iter(0..squares);
        let question =
            Question::measuring(&[Measure::Absorption]).from_states(all.clone()).until(squares..=2 * squares);
        let report = chain.solve(&question, &Options { tolerance: f64::EPSILON, ..Options::default() })?;
        if !report.warnings().is_empty() {
            rules.check_ends_from(&all)?;
            return Err(too_large());
        }
        let mut endings = Csr::with_capacity(squares, 0);
        let absorption = report.array(Measure::Absorption).expect("it was asked for");
        for row in 0..squares {
            for (column, part) in absorption.parts().iter().enumerate() {
                match (part, absorption.value(row, column)) {
                    (_, chance) if chance.is_zero() => {}
                    (&Part::State(end), Value::Exact(exact)) => endings.push(end as u32, *exact),
                    (&Part::State(end), chance) => endings.push(end as u32, chance.to_f64().lift()),
                    (Part::Group(_), _) => unreachable!("there are no groups"),
                }
            }
            endings.end_row();
        }
        // A chance is a ratio of sums of products, each with one weight from every row.
        Ok((endings, log_error(report.error_bound) + 2.0 * squares as f64 * self.error))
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

fn too_large() -> Error {
    let why = "with free re-spins this board is past the limit for a full chain; `query` with ";
    Error::limit(message![why, Setting::Method.to("race"), " needs none"])
}

/// Weights in the given proportion, and the log error of any sum of them.
fn held<W: Weight>(weights: &[Fraction]) -> (Vec<W>, f64) {
    let whole = if W::EXACT { None } else { in_whole_numbers(weights) };
    // One unit to round a weight, two to add up those of one outcome, and one to join two outcomes.
    let error = if whole.is_some() { 0.0 } else { 4.0 * W::UNIT };
    (whole.as_deref().unwrap_or(weights).iter().map(Scalar::lift).collect(), error)
}

/// Whole numbers in the same proportion, if floats can add them up exactly.
fn in_whole_numbers(weights: &[Fraction]) -> Option<Vec<Fraction>> {
    let (total, _) = Fraction::total(weights.iter());
    // Weights that are whole already stay as they were written.
    let is_whole = total.to_f64() < EXACT_FLOATS && weights.iter().all(|weight| denominator(weight) == Some(1));
    let mut scale = if is_whole { Fraction::one() } else { Fraction::one().over(&total) };
    for weight in weights {
        scale = scale.times(&Fraction::new(denominator(&weight.times(&scale))?, 1)?);
        (scale.times(&total).to_f64() < EXACT_FLOATS).then_some(())?;
    }
    Some(weights.iter().map(|weight| weight.times(&scale)).collect())
}

fn denominator(number: &Fraction) -> Option<i64> {
    number.to_string().split_once('/').map_or(Some(1), |(_, below)| below.parse().ok())
}
