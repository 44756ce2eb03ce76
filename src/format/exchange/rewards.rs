//! PRISM's and Storm's rewards, in files of their own or as sections of a `.pexp`.

use itertools::Itertools;

use super::triplets::check_count;
use crate::format::cursor::{Cursor, text};
use crate::format::draft::JumpPayoff;
use crate::format::stream::Stream;
use crate::message::{Error, Result};
use crate::number::Weight;

/// What the lines of a list of rewards give them to.
#[derive(Clone, Copy, PartialEq)]
pub enum Rewarded {
    States,
    Transitions,
}

/// The name in a line such as `# Reward structure "time"`, which may be empty.
pub fn structure_name(mut cursor: Cursor<'_>) -> Option<String> {
    let is_heading = cursor.take(b"#") && cursor.take(b"Reward structure");
    is_heading.then(|| text(cursor.until(|_| false)).trim().trim_start_matches(':').trim().trim_matches('"').into())
}

/// The lines of one file or section. A state's reward is given as that of a jump to itself.
pub struct Rewards<'a, W> {
    rewarded: Rewarded,
    /// The chain's parallel transitions.
    parallel: &'a [[u32; 2]],
    states: usize,
    /// PRISM's lists start with the numbers of states and of rewards; Storm's need not.
    needs_counts: bool,
    promised: Option<(u64, usize)>,
    listed: Vec<(usize, JumpPayoff<W>)>,
}

impl<'a, W: Weight> Rewards<'a, W> {
    pub fn new(rewarded: Rewarded, states: usize, parallel: &'a [[u32; 2]], needs_counts: bool) -> Self {
        Self { rewarded, parallel, states, needs_counts, promised: None, listed: Vec::new() }
    }

    pub fn of_file(mut self, stream: &mut Stream<'_>) -> Result<Vec<JumpPayoff<W>>> {
        while let Some(cursor) = stream.next_line(Some(b"#"))? {
            self.read_line(cursor)?;
        }
        self.finish()
    }

    pub fn of_section(mut self, stream: &mut Stream<'_>) -> Result<Vec<JumpPayoff<W>>> {
        while let Some(cursor) = stream.line_of_section()? {
            self.read_line(cursor)?;
        }
        self.finish()
    }

    fn read_line(&mut self, mut cursor: Cursor<'_>) -> Result<()> {
        let (line, states, first) = (cursor.line, self.states, cursor.clone().whole("a state's number")?);
        if self.promised.is_none() && self.listed.is_empty() && (self.needs_counts || first == states as u64) {
            if cursor.whole("the number of states")? != states as u64 {
                return Err(cursor.error(format!(
                    "expected the numbers of states and of rewards, but the chain has {states} states, not {first}"
                )));
            }
            self.promised = Some((cursor.whole("the number of rewards")?, line));
        } else {
            let from = cursor.state(0, states)? as u32;
            let to = if self.rewarded == Rewarded::States { from } else { cursor.state(0, states)? as u32 };
            self.listed.push((line, JumpPayoff { from, to, weight: None, payoff: cursor.numeral()?.value }));
        }
        cursor.end_line()
    }

    fn finish(mut self) -> Result<Vec<JumpPayoff<W>>> {
        if self.needs_counts && self.promised.is_none() {
            return Err(Error::input("the rewards end before the numbers of states and of rewards"));
        }
        self.promised.map_or(Ok(()), |(promised, line)| check_count(promised, self.listed.len(), line))?;
        self.listed.sort_by_key(|(_, jump)| (jump.from, jump.to));
        let are_same = |a: &JumpPayoff<W>, b: &JumpPayoff<W>| (a.from, a.to) == (b.from, b.to);
        for same in self.listed.chunk_by(|a, b| are_same(&a.1, &b.1)) {
            let (line, JumpPayoff { from, to, payoff, .. }) = &same[same.len() - 1];
            let place = |pair: [u32; 2]| self.parallel.partition_point(|other| *other < pair);
            let transitions = 1 + place([*from, to + 1]) - place([*from, *to]);
            let remedy = "give their mean by weight on each line, or read the model itself";
            let fault = match self.rewarded {
                Rewarded::States if same.len() > 1 => format!("state {from} is given a cost twice; remove one"),
                Rewarded::States => continue,
                // PRISM gives a line for each action, but leaves out those that earn 0.
                _ if same.iter().any(|(_, other)| other.payoff != *payoff) => {
                    format!("the jump from {from} to {to} has two rewards; {remedy}")
                }
                _ if same.len() < transitions => {
                    format!("{transitions} transitions lead from {from} to {to}, but not all have a reward; {remedy}")
                }
                _ => continue,
            };
            return Err(Error::input(fault).at(*line));
        }
        Ok(self.listed.into_iter().map(|(_, jump)| jump).dedup_by(are_same).collect())
    }
}

/// A reward for each state.
pub fn by_state<W: Weight>(listed: Vec<JumpPayoff<W>>, states: usize) -> Vec<W> {
    let mut rewards = vec![W::zero(); states];
    listed.into_iter().for_each(|reward| rewards[reward.from as usize] = reward.payoff);
    rewards
}
