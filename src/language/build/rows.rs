//! A run of states on their way to being rows of the chain.

use std::ops::Range;

use super::compiled::Compiled;
use super::firing::Successors;
use super::moves::Mover;
use super::region::Region;
use super::rewards::JumpRewards;
use super::table::{StateTable, words};
use crate::matrix::Csr;
use crate::message::{Result, limits};
use crate::number::Weight;
use crate::parallel::pool;

/// A run ends early once it has this many moves, so that a few huge rows cannot take all memory.
const MOST_MOVES: usize = 1 << 20;
/// Up to this length a row is sorted by counting, which has no branches to mispredict.
const SHORT: usize = 32;

/// The rows of a chain, and what was learnt in making them.
pub struct ModelRows<W> {
    pub weights: Csr<W>,
    pub deadlocks: Vec<u32>,
    /// For each reward structure that is wanted.
    pub jumps: Vec<JumpRewards<W>>,
    /// The largest share by which an evaluated weight or reward is off.
    pub worst: f64,
    /// The most moves of one state that were added into others.
    pub repeats: usize,
    pub overlap: Option<(u32, Vec<u64>)>,
    /// If it is asked for: each state's moves in the order of firing, each as the place of its transition in the row.
    pub places: Option<Csr<()>>,
}

impl<W: Weight> ModelRows<W> {
    pub fn new(compiled: &Compiled<'_, W>) -> Self {
        Self {
            weights: Csr::with_capacity(0, 0),
            deadlocks: Vec::new(),
            jumps: vec![JumpRewards::new(); compiled.earns_on_firing.len()],
            worst: compiled.rounding,
            repeats: 0,
            overlap: None,
            places: None,
        }
    }
}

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
    jumps: Vec<JumpRewards<W>>,
}

impl<'a, W: Weight> StateBatch<'a, W> {
    pub fn new(compiled: &'a Compiled<'a, W>) -> Self {
        Self {
            mover: Mover::new(compiled),
            states: 0..0,
            is_cut_short: false,
            outcome: Ok(()),
            moves: Successors::new(),
            ends: Vec::new(),
            columns: Vec::new(),
            unknown: Vec::new(),
            deadlocks: Vec::new(),
            jumps: vec![JumpRewards::new(); compiled.earns_on_firing.len()],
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
        region: Option<&Region>,
        looks_up: bool,
    ) -> Result<()> {
        let (layout, moves) = (&compiled.rules.layout, &mut self.moves);
        let width = words::<WIDTH>(layout.width);
        moves.truncate(0, width);
        self.ends.clear();
        self.deadlocks.clear();
        self.jumps.iter_mut().for_each(JumpRewards::clear);
        let earns = compiled.earns_on_firing.contains(&true);
        let states = &table.states[self.states.start * width..self.states.end * width];
        for (number, state) in self.states.clone().zip(states.chunks_exact(width)) {
            let first = moves.weights.len();
            if first * width > MOST_MOVES {
                break;
            }
            if number % 16 == 0 {
                pool::check()?;
            }
            let goes_on = !self.mover.stops_at(state) && region.is_none_or(|region| region.contains(state));
            if self.mover.row::<WIDTH>(state, goes_on, moves)? {
                self.deadlocks.push(number as u32);
            }
            self.ends.push(moves.weights.len() as u32);
            if earns {
                let (total, _) = W::total(moves.weights[first..].iter());
                for (at, jumps) in self.jumps.iter_mut().enumerate().filter(|(at, _)| compiled.earns_on_firing[*at]) {
                    jumps.push_state(self.mover.firings_in(at), &moves.weights, &total);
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

    pub fn append_to(&self, rows: &mut ModelRows<W>) -> Result<()> {
        let mut start = 0;
        for &end in &self.ends {
            let moves = start..end as usize;
            let columns = &self.columns[moves.clone()];
            rows.repeats = rows.repeats.max(append_row(&mut rows.weights, columns, &self.moves.weights[moves]));
            if let Some(places) = &mut rows.places {
                let row = rows.weights.columns_of(places.rows());
                columns.iter().for_each(|column| places.push(row.partition_point(|other| other < column) as u32, ()));
                places.end_row();
                limits::check_transitions(places.entries() as u64)?;
            }
            start = end as usize;
        }
        rows.deadlocks.extend(&self.deadlocks);
        rows.worst = rows.worst.max(self.mover.evaluator.worst);
        if rows.overlap.is_none() {
            rows.overlap.clone_from(&self.mover.overlap);
        }
        rows.jumps.iter_mut().zip(&self.jumps).for_each(|(all, own)| all.extend(own));
        limits::check_transitions(rows.weights.entries() as u64)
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
