//! The moves of one command, and how those of commands that fire together combine.

use super::compiled::{Compiled, VariableUpdate, is_valid, sums_to_one};
use super::state_error::StateError;
use super::table::words;
use crate::expr::terms::{EvaluationError, Evaluator};
use crate::language::model::Assignment;
use crate::number::Weight;

/// Successors side by side, each with its weight.
pub struct Successors<W> {
    pub states: Vec<u64>,
    pub weights: Vec<W>,
}

impl<W> Successors<W> {
    pub fn new() -> Self {
        Self { states: Vec::new(), weights: Vec::new() }
    }

    #[inline(always)]
    pub fn truncate(&mut self, count: usize, width: usize) {
        self.states.truncate(count * width);
        self.weights.truncate(count);
    }
}

/// Combines each move from `first` on with each of a follower's. They set different variables, so their changes add.
#[inline(always)]
pub fn multiply<W: Weight, const WIDTH: usize>(
    out: &mut Successors<W>,
    first: usize,
    states: &[u64],
    weights: &[W],
    from: &[u64],
) {
    let (width, own, theirs) = (words::<WIDTH>(from.len()), out.weights.len() - first, weights.len());
    if theirs > 1 {
        out.states.resize((first + own * theirs) * width, 0);
        out.weights.resize(first + own * theirs, W::zero());
    }
    let (joint_states, joint_weights) = (&mut out.states[first * width..], &mut out.weights[first..]);
    for old in (0..own).rev() {
        for choice in (0..theirs).rev() {
            let new = old * theirs + choice;
            joint_weights[new] = joint_weights[old].times(&weights[choice]);
            for word in 0..width {
                joint_states[new * width + word] =
                    joint_states[old * width + word] ^ states[choice * width + word] ^ from[word];
            }
        }
    }
}

/// Adds the moves of one command alone.
#[inline(always)]
pub fn fire<W: Weight, const WIDTH: usize>(
    compiled: &Compiled<'_, W>,
    command: u32,
    evaluator: &mut Evaluator<'_>,
    state: &[u64],
    out: &mut Successors<W>,
) -> Result<(), StateError> {
    let (ready, first, state) =
        (&compiled.commands[command as usize], out.weights.len(), &state[..words::<WIDTH>(state.len())]);
    for outcome in &ready.outcomes {
        let weight = match &outcome.fixed {
            Some(weight) => weight.clone(),
            None => match evaluator.amount::<W>(outcome.weight, state) {
                Ok(weight) if is_valid(&weight) => weight,
                Ok(weight) if weight.is_zero() => continue,
                Ok(weight) => return Err(StateError::Weight(outcome.place, weight.nearest_f64())),
                Err(failure) => return Err(StateError::Evaluation(outcome.place, "this weight", failure)),
            },
        };
        let start = out.states.len();
        out.weights.push(weight);
        out.states.extend_from_slice(state);
        let next = &mut out.states[start..];
        for patch in &outcome.patches {
            next[patch.word] = next[patch.word] & patch.kept | patch.bits;
        }
        for VariableUpdate { field, increment, assignment } in &outcome.steps {
            let value = match increment {
                Some(increment) => field.get(state).checked_add(*increment).ok_or(EvaluationError::Overflow),
                None => evaluator.whole(assignment.value, state),
            };
            let Some(distance) = value.ok().and_then(|value| field.distance_of(value)) else {
                let Assignment { place, variable, .. } = assignment;
                return Err(StateError::Update(*place, *variable, value));
            };
            field.put(next, distance);
        }
    }
    if ready.checks_sum {
        let sum = out.weights[first..].iter().fold(0.0, |sum, weight| sum + weight.nearest_f64());
        if !sums_to_one(sum) {
            return Err(StateError::Sum(compiled.rules.commands[command as usize].place, sum));
        }
    }
    Ok(())
}
