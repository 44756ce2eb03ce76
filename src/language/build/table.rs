//! Numbers packed states in the order in which they are added.

use std::hint::black_box;

use crate::expr::terms::StateLayout;
use crate::message::{Error, Result, limits};

/// A slot holds a state's number plus one, under a few bits of its hash that spare most comparisons.
const NUMBER_BITS: u32 = 26;
const NUMBER: u32 = (1 << NUMBER_BITS) - 1;
const _: () = assert!(limits::STATES < NUMBER as usize);
/// All states together may take 4 GB.
const MOST_WORDS: usize = 1 << 29;
/// The slots that are read together, so that their cache misses overlap.
const AHEAD: usize = 32;

/// The number of a state that has none yet.
pub const UNKNOWN: u32 = u32::MAX;

/// Methods take `WIDTH`, the words of a state, as a constant. 0 stands for any.
pub struct StateTable {
    pub states: Vec<u64>,
    width: usize,
    count: usize,
    most: usize,
    slots: Vec<u32>,
    /// The bits of a state, if it is one word. With a slot for each such word, a state is its own hash.
    state_bits: u32,
    is_direct: bool,
}

#[inline(always)]
pub fn words<const WIDTH: usize>(width: usize) -> usize {
    if WIDTH == 0 { width } else { WIDTH }
}

pub fn most_states(layout: &StateLayout) -> usize {
    limits::STATES.min(MOST_WORDS / layout.width)
}

#[cold]
pub fn too_many(most: usize) -> Error {
    Error::limit(format!("the model has more than the limit of {most} states"))
}

impl StateTable {
    /// It begins with the `starts`, which are distinct and side by side, and refuses to grow past `most` states.
    pub fn new(layout: &StateLayout, starts: &[u64], most: usize) -> Result<Self> {
        let width = layout.width;
        let state_bits = if width == 1 { layout.last_bits } else { u64::BITS };
        let most = most.min(most_states(layout));
        let mut table =
            Self { states: Vec::new(), width, count: 0, most, slots: Vec::new(), state_bits, is_direct: false };
        table.grow::<0>();
        table.add_all(starts)?;
        Ok(table)
    }

    /// Numbers all of `states`, and adds those that are new.
    pub fn add_all(&mut self, states: &[u64]) -> Result<Vec<u32>> {
        let positions = Vec::from_iter(0..(states.len() / self.width) as u32);
        let mut numbers = vec![0; positions.len()];
        self.add::<0>(states, &positions, &mut numbers)?;
        Ok(numbers)
    }

    pub fn find(&self, state: &[u64]) -> Option<usize> {
        self.probe(state, self.hash(state)).ok().map(|number| number as usize)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The first slot to try, and the tag.
    #[inline(always)]
    fn hash(&self, state: &[u64]) -> (usize, u32) {
        if self.is_direct {
            return (state[0] as usize, 0);
        }
        let mix = |hash: u64, word: &u64| {
            let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
            (product >> 64) as u64 ^ product as u64
        };
        let hash = state.iter().fold(0x2545_F491_4F6C_DD1D, mix).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        ((hash >> 32) as usize & (self.slots.len() - 1), hash as u32 & !NUMBER)
    }

    /// A state's number, or else the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, state: &[u64], (mut at, tag): (usize, u32)) -> Result<u32, usize> {
        loop {
            let slot = self.slots[at];
            if slot == 0 {
                return Err(at);
            }
            let number = (slot & NUMBER) - 1;
            let is_same =
                || state.iter().zip(&self.states[number as usize * state.len()..][..state.len()]).all(|(a, b)| a == b);
            if self.is_direct || slot & !NUMBER == tag && is_same() {
                return Ok(number);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// Hashes a few states, and has their slots fetched.
    #[inline(always)]
    fn fetch<'a>(&self, states: impl Iterator<Item = &'a [u64]>, hashes: &mut [(usize, u32); AHEAD]) {
        let mut seen = 0;
        for (hash, state) in hashes.iter_mut().zip(states) {
            *hash = self.hash(state);
            seen |= self.slots[hash.0];
        }
        black_box(seen);
    }

    /// Gives each of `states` its number, or [`UNKNOWN`], and lists the positions of those.
    pub fn look_up<const WIDTH: usize>(&self, states: &[u64], numbers: &mut Vec<u32>, unknown: &mut Vec<u32>) {
        let (width, mut hashes) = (words::<WIDTH>(self.width), [(0, 0); AHEAD]);
        numbers.clear();
        if self.is_direct {
            numbers.extend(states.iter().map(|&state| self.slots[state as usize].wrapping_sub(1)));
        } else {
            for few in states.chunks(AHEAD * width) {
                self.fetch(few.chunks_exact(width), &mut hashes);
                numbers.extend(
                    few.chunks_exact(width)
                        .zip(&hashes)
                        .map(|(state, &hash)| self.probe(state, hash).unwrap_or(UNKNOWN)),
                );
            }
        }
        unknown.resize(numbers.len(), 0);
        let mut count = 0;
        for (position, &number) in numbers.iter().enumerate() {
            unknown[count] = position as u32;
            count += usize::from(number == UNKNOWN);
        }
        unknown.truncate(count);
    }

    /// Numbers the states at some `positions`, and adds those that are new.
    pub fn add<const WIDTH: usize>(&mut self, states: &[u64], positions: &[u32], numbers: &mut [u32]) -> Result<()> {
        let (width, mut hashes) = (words::<WIDTH>(self.width), [(0, 0); AHEAD]);
        let state = |position: &u32| &states[*position as usize * width..][..width];
        for few in positions.chunks(AHEAD) {
            if !self.is_direct && self.count > self.slots.len() / 2 {
                self.grow::<WIDTH>();
            }
            self.fetch(few.iter().map(state), &mut hashes);
            for (position, &hash) in few.iter().zip(&hashes) {
                numbers[*position as usize] = self.probe(state(position), hash).unwrap_or_else(|free| {
                    self.states.extend_from_slice(state(position));
                    self.count += 1;
                    self.slots[free] = hash.1 | self.count as u32;
                    self.count as u32 - 1
                });
            }
            if self.count > self.most {
                return Err(too_many(self.most));
            }
        }
        Ok(())
    }

    #[cold]
    fn grow<const WIDTH: usize>(&mut self) {
        let old = std::mem::take(&mut self.slots).len();
        let bits = old.max(256).ilog2() + if old < 1 << 21 { 2 } else { 1 };
        self.is_direct = self.state_bits <= bits + 2 && self.state_bits <= NUMBER_BITS;
        self.slots = vec![0; 1 << if self.is_direct { self.state_bits } else { bits }];
        let (width, mut hashes, mut number) = (words::<WIDTH>(self.width), [(0, 0); AHEAD], 0);
        for few in self.states.chunks(AHEAD * width) {
            self.fetch(few.chunks_exact(width), &mut hashes);
            for &(mut at, tag) in &hashes[..few.len() / width] {
                while self.slots[at] != 0 {
                    at = (at + 1) & (self.slots.len() - 1);
                }
                number += 1;
                self.slots[at] = tag | number;
            }
        }
    }
}
