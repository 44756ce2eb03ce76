//! Where a state leads, and with what weights.
//!
//! Each command that is enabled in a `dtmc` has weights that sum to 1, and a chain takes a row in proportion. So
//! nothing is divided by the number of commands.

use std::ops::Range;

use super::compiled::{Compiled, Joint, is_valid};
use super::firing::{Successors, fire, multiply};
use super::rewards::{Firing, sum_of};
use super::state_error::StateError;
use super::table::{most_states, words};
use crate::chain::Time;
use crate::expr::terms::{EvaluationError, Evaluator};
use crate::language::model::RewardItem;
use crate::message::Result;
use crate::number::Weight;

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
            evaluator: Evaluator::new(&compiled.scope.terms, &compiled.rules.layout),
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
