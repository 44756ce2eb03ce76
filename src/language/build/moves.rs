//! Where a state leads, and with what weights.
//!
//! Each command that is enabled in a `dtmc` has weights that sum to 1, and a chain takes a row in proportion. So
//! nothing is divided by the number of commands.

use std::ops::Range;

use super::compiled::{Compiled, Joint, VariableUpdate, is_valid, sums_to_one};
use super::rewards::{Firing, sum_of};
use super::state_error::StateError;
use super::table::{most_states, words};
use crate::chain::Time;
use crate::expr::terms::{EvaluationError, Evaluator};
use crate::language::model::{Assignment, RewardItem};
use crate::message::Result;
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

/// One thread's means of firing commands.
pub struct Mover<'a, W> {
    compiled: &'a Compiled<'a, W>,
    pub evaluator: Evaluator<'a>,
    leaders: Vec<u32>,
    partners: Vec<u32>,
    /// The moves of a joint command's followers, and where each follower's end.
    parts: Successors<W>,
    ends: Vec<usize>,
    earning: Vec<&'a RewardItem>,
    /// The events of the last state that earn a reward.
    firings: Vec<Firing<W>>,
    /// How many states have been expanded, and for each group the last of them in which it led.
    visits: usize,
    last_led: Vec<usize>,
    /// The first command of a `dtmc` that was enabled beside another of its group, and the state.
    pub overlap: Option<(u32, Vec<u64>)>,
}

impl<'a, W: Weight> Mover<'a, W> {
    pub fn new(compiled: &'a Compiled<'a, W>) -> Self {
        Self {
            compiled,
            evaluator: Evaluator::new(&compiled.scope.terms, &compiled.rules.layout, false),
            leaders: Vec::new(),
            partners: Vec::new(),
            parts: Successors::new(),
            ends: Vec::new(),
            earning: Vec::new(),
            firings: Vec::new(),
            visits: 0,
            last_led: vec![0; compiled.rules.groups],
            overlap: None,
        }
    }

    /// Whether every property is decided here. A condition that fails is reported when its property is answered.
    #[inline(always)]
    pub fn stops_at(&mut self, state: &[u64]) -> bool {
        self.compiled.stop.holds(state, &mut self.evaluator, &mut self.leaders) == Ok(true)
    }

    /// Adds a state's row to `out`: its moves if it `goes_on`, or else a loop. Says whether it is a deadlock.
    #[inline(always)]
    pub fn row<const WIDTH: usize>(&mut self, state: &[u64], goes_on: bool, out: &mut Successors<W>) -> Result<bool> {
        let first = out.weights.len();
        self.firings.clear();
        if goes_on {
            let Compiled { scope, rules, .. } = self.compiled;
            self.expand::<WIDTH>(state, out).map_err(|mistake| mistake.error(scope, &rules.layout, state))?;
        }
        if out.weights.len() > first {
            return Ok(false);
        }
        out.states.extend_from_slice(state);
        out.weights.push(W::one());
        Ok(goes_on)
    }

    /// The firings of the last state in one reward structure.
    pub fn firings_in(&self, structure: usize) -> impl Iterator<Item = &Firing<W>> {
        self.firings.iter().filter(move |firing| firing.structure == structure)
    }

    #[inline(always)]
    fn note_overlap(&mut self, command: u32, state: &[u64]) {
        if self.overlap.is_none() && self.compiled.scope.program.time == Time::Discrete {
            self.overlap = Some((command, state.to_vec()));
        }
    }

    /// Adds all the moves from a state.
    #[inline(always)]
    fn expand<const WIDTH: usize>(&mut self, state: &[u64], out: &mut Successors<W>) -> Result<(), StateError> {
        let compiled = self.compiled;
        compiled
            .leaders
            .enabled(state, &mut self.evaluator, &mut self.leaders)
            .map_err(|failure| self.of_guard(failure))?;
        self.visits += 1;
        for at in 0..self.leaders.len() {
            let command = self.leaders[at];
            let group = compiled.commands[command as usize].group;
            for joint in &compiled.led[group] {
                let first = out.weights.len();
                match joint.followers {
                    [] => fire::<W, WIDTH>(compiled, command, &mut self.evaluator, state, out)?,
                    followers => self.join::<WIDTH>(command, followers, state, out)?,
                }
                if !joint.rewards.is_empty() && out.weights.len() > first {
                    self.earn(joint, state, first..out.weights.len())?;
                }
            }
            if std::mem::replace(&mut self.last_led[group], self.visits) == self.visits {
                self.note_overlap(command, state);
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

    fn earn(&mut self, joint: &Joint<'a>, state: &[u64], moves: Range<usize>) -> Result<(), StateError> {
        for (structure, items) in &joint.rewards {
            self.earning.clear();
            for item in items {
                if self.evaluator.holds(item.guard, state).map_err(|failure| StateError::of_reward(item, failure))? {
                    self.earning.push(item);
                }
            }
            let reward = sum_of(self.earning.iter().copied(), &mut self.evaluator, state)?;
            self.firings.push(Firing { structure: *structure, moves: moves.clone(), reward });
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
            if let [_, second, ..] = self.partners[..] {
                self.note_overlap(second, state);
            }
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
