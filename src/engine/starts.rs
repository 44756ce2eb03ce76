//! Where the rows of a result start.

use std::borrow::Cow;

use crate::chain::Mix;
use crate::number::{Bounded, Number, Weight};

/// A row for each of some states, and then one for a mix of states.
#[derive(Clone, PartialEq)]
pub struct Starts<W> {
    pub states: Vec<usize>,
    pub mix: Option<Mix<W>>,
}

impl<W: Weight> Starts<W> {
    pub fn at(states: Vec<usize>) -> Self {
        Self { states, mix: None }
    }

    pub fn len(&self) -> usize {
        self.states.len() + usize::from(self.mix.is_some())
    }

    /// The first row alone.
    pub fn first(&self) -> Self {
        self.states.first().map_or_else(|| self.clone(), |&state| Self::at(vec![state]))
    }

    /// Every state that any row may start in.
    pub fn roots(&self) -> Cow<'_, [usize]> {
        match self.mix {
            None => Cow::Borrowed(&self.states),
            Some(_) => (0..self.len()).flat_map(|row| self.states_of(row)).collect(),
        }
    }

    fn mixed(&self, row: usize) -> &[(usize, W)] {
        self.mix.as_ref().filter(|_| row == self.states.len()).map_or(&[], |mix| &mix.weights)
    }

    /// The states that one row may start in.
    #[inline]
    pub fn states_of(&self, row: usize) -> impl Iterator<Item = usize> {
        self.states.get(row).copied().into_iter().chain(self.mixed(row).iter().map(|(state, _)| *state))
    }

    /// Those states, with their probabilities.
    pub fn shares<N: Number>(&self, row: usize) -> Vec<(usize, Bounded<N>)> {
        if let Some(&state) = self.states.get(row) {
            return vec![(state, Bounded::one())];
        }
        let weights = self.mixed(row).iter().map(|(_, weight)| Bounded { value: weight.lift::<N>(), error: N::UNIT });
        let total = Bounded::total(weights.clone());
        self.states_of(row).zip(weights.map(|weight| weight / total.clone())).collect()
    }

    /// The mean of a value over those states.
    #[inline]
    pub fn mean<N: Number>(&self, row: usize, value: &dyn Fn(usize) -> Bounded<N>) -> Bounded<N> {
        match self.states.get(row) {
            Some(&state) => value(state),
            None => Bounded::total(self.shares(row).into_iter().map(|(state, share)| share * value(state))),
        }
    }
}
