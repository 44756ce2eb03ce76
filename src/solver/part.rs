//! A view of some states' equations.

use std::ops::Range;

use crate::sparse::Csr;

/// A run of consecutive states in the solving order, numbered from 0.
pub struct Part<'a, W> {
    pub weights: &'a Csr<W>,
    pub states: &'a [u32],
    /// Every state's place in the solving order, or `u32::MAX`. `None` where this part's states count up by one.
    place: Option<&'a [u32]>,
    /// The place of `states[0]`, or else its number.
    first: u32,
}

impl<'a, W> Part<'a, W> {
    pub fn new(weights: &'a Csr<W>, order: &'a [u32], place: &'a [u32], range: &Range<usize>) -> Self {
        let states = &order[range.clone()];
        let counts_up = (states[0]..).zip(states).fold(true, |all, (number, &state)| all & (number == state));
        let (place, first) = if counts_up { (None, states[0]) } else { (Some(place), range.start as u32) };
        Self { weights, states, place, first }
    }

    pub fn size(&self) -> usize {
        self.states.len()
    }

    #[inline(always)]
    pub fn local(&self, state: usize) -> Option<usize> {
        let index = self.place.map_or(state as u32, |place| place[state]).wrapping_sub(self.first) as usize;
        (index < self.size()).then_some(index)
    }

    /// Row `index` without its loop. `None` stands for any state outside the part.
    #[inline(always)]
    pub fn row(&self, index: usize) -> impl Iterator<Item = (Option<usize>, &'a W)> + Clone {
        let state = self.states[index] as usize;
        self.weights.row(state).filter(move |(to, _)| *to != state).map(|(to, weight)| (self.local(to), weight))
    }

    /// The transitions from row `index` that leave the part.
    #[inline(always)]
    pub fn exits(&self, index: usize) -> impl Iterator<Item = (usize, &'a W)> {
        self.weights.row(self.states[index] as usize).filter(|(to, _)| self.local(*to).is_none())
    }
}
