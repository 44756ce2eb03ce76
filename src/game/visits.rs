//! How often one player comes to each square.

use super::rules::Rules;
use super::turns::Turns;
use crate::analysis::{Measure, Part, Question};
use crate::chain::{Chain, Time};
use crate::engine::Options;
use crate::message::{Error, Result};
use crate::number::{Value, Weight};

/// The expected spins from each position, in the order of play, of a player who goes from `start` to the goal; and their
/// relative error.
pub fn visits<W: Weight>(rules: &Rules, start: usize, tolerance: f64) -> Result<(Vec<(i64, Value)>, f64)> {
    let (spins, goal) = (Turns::<W>::of_spins(rules), rules.squares());
    let moves = |from| spins.from(from).map(move |(end, weight)| (from, end.square().unwrap_or(goal), weight.clone()));
    let mut chain = Chain::from_transitions(goal + 1, (0..goal).flat_map(moves), Time::Discrete)?;
    chain.weight_error = spins.error;
    let question = Question::measuring(&[Measure::Visits]).from_states([start]).until([goal]);
    let report = chain.solve(&question, &Options { tolerance, ..Options::default() })?;
    let visits = report.array(Measure::Visits).ok_or_else(|| Error::unproven("the visits could not be proven"))?;
    let of = |square| match visits.parts().binary_search(&Part::State(square)) {
        Ok(column) => (rules.position(square), visits.value(0, column)),
        Err(_) => (rules.position(square), Value::Float(0.0)),
    };
    // A missed turn is no visit.
    Ok(((0..goal).rev().filter(|&square| !rules.owes_turns(square)).map(of).collect(), report.error_bound))
}
