//! Where a state leads, and with what weights.
//!
//! Each command that is enabled in a `dtmc` has weights that sum to 1, and a chain takes a row in proportion. So
//! nothing is divided by the number of commands.

use super::compiled::{Compiled, Joint, VariableUpdate, is_valid, sums_to_one};
use super::state_error::StateError;
use super::table::{most_states, words};
use crate::expr::terms::{EvaluationError, Evaluator};
use crate::language::model::{Assignment, RewardItem};
use crate::number::Weight;

/// The sum of the items whose guards hold.
#[inline]
fn earned<W: Weight>(items: &[&RewardItem], evaluator: &mut Evaluator<'_>, state: &[u64]) -> Result<W, StateError> {
    let mut sum = W::zero();
    for item in items {
        let mistake = |failure| StateError::of_reward(item, failure);
        if evaluator.holds(item.guard, state).map_err(mistake)? {
            sum = sum.plus(&evaluator.amount(item.amount, state).map_err(mistake)?);
        }
    }
    Ok(sum)
}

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

/// One thread's means of firing commands.
pub struct Mover<'a, W> {
    compiled: &'a Compiled<'a, W>,
    pub evaluator: Evaluator<'a>,
    leaders: Vec<u32>,
    partners: Vec<u32>,
    /// The moves of a joint command's followers, and where each follower's end.
    parts: Successors<W>,
    ends: Vec<usize>,
    /// For each reward structure, the last state's sum of weight times reward.
    pub earned: Vec<W>,
}

impl<'a, W: Weight> Mover<'a, W> {
    pub fn new(compiled: &'a Compiled<'a, W>) -> Self {
        let evaluator = Evaluator::new(&compiled.scope.terms, &compiled.rules.layout, true);
        let (leaders, partners, ends, earned) =
            (Vec::new(), Vec::new(), Vec::new(), vec![W::zero(); compiled.earns_on_firing.len()]);
        Self { compiled, evaluator, leaders, partners, parts: Successors::new(), ends, earned }
    }

    /// Whether every property is decided here. A condition that fails is reported when its property is answered.
    #[inline(always)]
    pub fn stops_at(&mut self, state: &[u64]) -> bool {
        self.compiled.stop.holds(state, &mut self.evaluator, &mut self.leaders) == Ok(true)
    }

    /// Adds all the moves from a state.
    #[inline(always)]
    pub fn expand<const WIDTH: usize>(&mut self, state: &[u64], out: &mut Successors<W>) -> Result<(), StateError> {
        let compiled = self.compiled;
        compiled
            .leaders
            .enabled(state, &mut self.evaluator, &mut self.leaders)
            .map_err(|failure| self.of_guard(failure))?;
        for at in 0..self.leaders.len() {
            let command = self.leaders[at];
            for joint in &compiled.led[compiled.commands[command as usize].group] {
                let first = out.weights.len();
                match joint.followers {
                    [] => fire::<W, WIDTH>(compiled, command, &mut self.evaluator, state, out)?,
                    followers => self.join::<WIDTH>(command, followers, state, out)?,
                }
                if !joint.rewards.is_empty() && out.weights.len() > first {
                    self.earn(joint, state, &out.weights[first..])?;
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn of_guard(&self, (command, failure): (u32, EvaluationError)) -> StateError {
        StateError::Evaluation(
            self.compiled.rules.commands[command as usize].place,
            "the guard of this command",
            failure,
        )
    }

    fn earn(&mut self, joint: &Joint<'_>, state: &[u64], weights: &[W]) -> Result<(), StateError> {
        let (weight, _) = W::total(weights.iter());
        for (structure, items) in &joint.rewards {
            self.earned[*structure].add_product(&weight, &earned(items, &mut self.evaluator, state)?);
        }
        Ok(())
    }

    /// Fires a command together with each choice of one enabled command from each of `followers`.
    #[inline(always)]
    fn join<const WIDTH: usize>(
        &mut self,
        leader: u32,
        followers: &[usize],
        state: &[u64],
        out: &mut Successors<W>,
    ) -> Result<(), StateError> {
        let (compiled, width, first) = (self.compiled, words::<WIDTH>(state.len()), out.weights.len());
        let (mut mistake, mut choices) = (None, 1usize);
        self.parts.truncate(0, width);
        self.ends.clear();
        for &group in followers {
            compiled.followers[group]
                .enabled(state, &mut self.evaluator, &mut self.partners)
                .map_err(|failure| self.of_guard(failure))?;
            let (start, mut has_failed) = (self.parts.weights.len(), false);
            for &command in &self.partners {
                if let Err(own) = fire::<W, WIDTH>(compiled, command, &mut self.evaluator, state, &mut self.parts) {
                    (mistake, has_failed) = (mistake.or(Some(own)), true);
                }
            }
            if self.parts.weights.len() == start && !has_failed {
                return Ok(());
            }
            choices = choices.saturating_mul(self.parts.weights.len() - start);
            self.ends.push(self.parts.weights.len());
        }
        fire::<W, WIDTH>(compiled, leader, &mut self.evaluator, state, out)?;
        if out.weights.len() == first {
            return Ok(());
        }
        mistake.map_or(Ok(()), Err)?;
        let place = || compiled.rules.commands[leader as usize].place;
        if choices > 1
            && choices.saturating_mul(out.weights.len() - first).saturating_add(first)
                > most_states(&compiled.rules.layout)
        {
            return Err(StateError::TooMany(place()));
        }
        // Followers with one move go first, while there is least to apply them to.
        for wants_single in [true, false].into_iter().take(1 + usize::from(choices > 1)) {
            let mut start = 0;
            for &end in &self.ends {
                if (end - start == 1) == wants_single {
                    multiply::<W, WIDTH>(
                        out,
                        first,
                        &self.parts.states[start * width..end * width],
                        &self.parts.weights[start..end],
                        state,
                    );
                }
                start = end;
            }
        }
        let are_valid = out.weights[first..].iter().fold(true, |all, weight| all & is_valid(weight));
        if are_valid { Ok(()) } else { Err(StateError::Weight(place(), 0.0)) }
    }
}

/// Combines each move from `first` on with each of a follower's. They set different variables, so their changes add.
#[inline(always)]
fn multiply<W: Weight, const WIDTH: usize>(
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
fn fire<W: Weight, const WIDTH: usize>(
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
