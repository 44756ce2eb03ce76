//! A run of states on their way to being rows of the chain.

use std::ops::Range;

use super::compiled::Compiled;
use super::explore::Explored;
use super::moves::{Mover, Successors};
use super::table::{StateTable, words};
use crate::matrix::Csr;
use crate::message::{Result, limits};
use crate::number::Weight;
use crate::parallel::pool;

/// A run ends early once it has this many moves, so that a few huge rows cannot take all memory.
const MOST_MOVES: usize = 1 << 20;
/// Up to this length a row is sorted by counting, which has no branches to mispredict.
const SHORT: usize = 32;

pub struct StateBatch<'a, W> {
    mover: Mover<'a, W>,
    /// The states to expand, and then those that were.
    pub states: Range<usize>,
    pub is_cut_short: bool,
    pub outcome: Result<()>,
    moves: Successors<W>,
    /// Where each state's moves end.
    ends: Vec<u32>,
    columns: Vec<u32>,
    /// The moves to states that had no number when they were looked up.
    unknown: Vec<u32>,
    deadlocks: Vec<u32>,
    per_jump: Vec<Vec<W>>,
}

impl<'a, W: Weight> StateBatch<'a, W> {
    pub fn new(compiled: &'a Compiled<'a, W>) -> Self {
        let (mover, moves, per_jump) =
            (Mover::new(compiled), Successors::new(), vec![Vec::new(); compiled.earns_on_firing.len()]);
        let (ends, columns, unknown, deadlocks) = Default::default();
        Self {
            mover,
            states: 0..0,
            is_cut_short: false,
            outcome: Ok(()),
            moves,
            ends,
            columns,
            unknown,
            deadlocks,
            per_jump,
        }
    }

    pub fn moves(&self) -> usize {
        self.moves.weights.len()
    }

    /// Finds the moves of this run's states. With `looks_up`, also the numbers that their ends have already.
    pub fn expand<const WIDTH: usize>(
        &mut self,
        compiled: &Compiled<'_, W>,
        table: &StateTable,
        looks_up: bool,
    ) -> Result<()> {
        let (layout, moves) = (&compiled.rules.layout, &mut self.moves);
        let width = words::<WIDTH>(layout.width);
        moves.truncate(0, width);
        self.ends.clear();
        self.deadlocks.clear();
        self.per_jump.iter_mut().for_each(Vec::clear);
        let (earns, states) = (
            compiled.earns_on_firing.contains(&true),
            &table.states[self.states.start * width..self.states.end * width],
        );
        for (number, state) in self.states.clone().zip(states.chunks_exact(width)) {
            let first = moves.weights.len();
            if first * width > MOST_MOVES {
                break;
            }
            if number % 16 == 0 {
                pool::check()?;
            }
            let stops = self.mover.stops_at(state);
            if !stops {
                self.mover
                    .expand::<WIDTH>(state, moves)
                    .map_err(|mistake| mistake.error(compiled.scope, layout, state))?;
            }
            if moves.weights.len() == first {
                self.deadlocks.extend((!stops).then_some(number as u32));
                moves.states.extend_from_slice(state);
                moves.weights.push(W::one());
            }
            self.ends.push(moves.weights.len() as u32);
            if earns {
                let (total, _) = W::total(moves.weights[first..].iter());
                for (per_jump, earned) in self.per_jump.iter_mut().zip(&mut self.mover.earned) {
                    per_jump.push(std::mem::replace(earned, W::zero()).over(&total));
                }
            }
        }
        self.is_cut_short = self.ends.len() < self.states.len();
        self.states.end = self.states.start + self.ends.len();
        if looks_up {
            table.look_up::<WIDTH>(&moves.states, &mut self.columns, &mut self.unknown);
        } else {
            self.columns.resize(moves.weights.len(), 0);
            self.unknown.clear();
            self.unknown.extend(0..moves.weights.len() as u32);
        }
        Ok(())
    }

    pub fn number<const WIDTH: usize>(&mut self, table: &mut StateTable) -> Result<()> {
        table.add::<WIDTH>(&self.moves.states, &self.unknown, &mut self.columns)
    }

    pub fn append_to(&self, compiled: &Compiled<'_, W>, explored: &mut Explored<W>) -> Result<()> {
        let (rows, mut start) = (&mut explored.weights, 0);
        for &end in &self.ends {
            let repeats =
                append_row(rows, &self.columns[start..end as usize], &self.moves.weights[start..end as usize]);
            (start, explored.repeats) = (end as usize, explored.repeats.max(repeats));
        }
        explored.deadlocks.extend(&self.deadlocks);
        explored.rounding = explored.rounding.max(self.mover.evaluator.worst);
        for ((all, own), &earns) in explored.per_jump.iter_mut().zip(&self.per_jump).zip(&compiled.earns_on_firing) {
            all.extend_from_slice(if earns { own } else { &[] });
        }
        limits::check_transitions(rows.entries() as u64)
    }
}

/// Adds a row in the order of its columns. Says how many moves were added into others.
#[inline(always)]
fn append_row<W: Weight>(rows: &mut Csr<W>, columns: &[u32], weights: &[W]) -> usize {
    let first = rows.entries();
    let mut add = |at: usize| match (rows.columns[first..].last(), rows.values.last_mut()) {
        (Some(&last), Some(sum)) if last == columns[at] => *sum = sum.plus(&weights[at]),
        _ => rows.push(columns[at], weights[at].clone()),
    };
    if columns.len() <= 2 {
        let is_swapped = usize::from(columns[0] > columns[columns.len() - 1]);
        (0..columns.len()).for_each(|at| add(at ^ is_swapped));
    } else if columns.len() <= SHORT {
        // A state's number leaves room for the position, which makes the keys differ.
        let (mut keys, mut order) = ([i32::MAX; SHORT], [0u8; SHORT]);
        keys.iter_mut()
            .zip(columns)
            .zip(0..)
            .for_each(|((key, &column), at)| *key = (column * SHORT as u32 + at) as i32);
        let padded = &keys.as_chunks::<8>().0[..columns.len().div_ceil(8)];
        for (at, &own) in keys[..columns.len()].iter().enumerate() {
            let rank: u32 = padded.iter().map(|keys| keys.iter().map(|&key| u32::from(key < own)).sum::<u32>()).sum();
            order[rank as usize % SHORT] = at as u8;
        }
        order[..columns.len()].iter().for_each(|&at| add(at.into()));
    } else if columns.is_sorted_by(|a, b| a < b) {
        rows.columns.extend_from_slice(columns);
        rows.values.extend_from_slice(weights);
    } else {
        let mut keys: Vec<u64> = columns.iter().zip(0..).map(|(&column, at)| u64::from(column) << 32 | at).collect();
        keys.sort_unstable();
        keys.into_iter().for_each(|key| add(key as u32 as usize));
    }
    rows.end_row();
    columns.len() - (rows.entries() - first)
}
