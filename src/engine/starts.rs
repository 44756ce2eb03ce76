//! Where the rows of a result start.

use std::borrow::Cow;

use crate::chain::Mix;
use crate::message::limits::SMALLEST_VALUE;
use crate::number::{Bounded, Number, Proven, Weight, log_error};

/// The most that a share is off by once it has underflowed, in units of the smallest value that is proven.
const UNDERFLOW: f64 = 3e-30;

/// A row for each of some states, and then one for a mix of states.
#[derive(Clone, PartialEq)]
pub struct Starts<W> {
    pub states: Vec<usize>,
    pub mix: Option<Mix<W>>,
    /// Or else a row for each of some distributions, which are taken as they are; and their log error.
    spread: (Vec<Vec<(usize, W)>>, f64),
    /// How many shares have underflowed on the way to those distributions.
    pub(super) underflows: usize,
}

impl<W: Weight> Starts<W> {
    pub fn at(states: Vec<usize>) -> Self {
        Self::new(states, None)
    }

    pub fn new(states: Vec<usize>, mix: Option<Mix<W>>) -> Self {
        Self { states, mix, spread: (Vec::new(), 0.0), underflows: 0 }
    }

    /// From each line of a table that has a column for each of `states`.
    pub(super) fn spread(table: &Proven, states: &[usize]) -> Self {
        let line = |line: usize| {
            let held = states.iter().enumerate().filter(|&(column, _)| !table.is_zero(line, column));
            held.map(|(column, &state)| (state, table.at::<W>(line, column).value)).collect::<Vec<_>>()
        };
        let rows: Vec<_> = (0..table.len() / states.len().max(1)).map(line).collect();
        let underflows =
            rows.iter().flatten().filter(|(_, share)| !W::EXACT && !share.nearest_f64().is_normal()).count();
        Self { states: Vec::new(), mix: None, spread: (rows, table.error), underflows }
    }

    /// The log error that those underflows add to a table, to which a whole walk adds `most` at most.
    pub(super) fn underflow_error(&self, table: &Proven, most: f64) -> f64 {
        let least = table.positive_floats().fold(f64::INFINITY, f64::min).max(SMALLEST_VALUE);
        log_error(self.underflows as f64 * UNDERFLOW * most * (SMALLEST_VALUE / least))
    }

    pub fn len(&self) -> usize {
        self.states.len() + usize::from(self.mix.is_some()) + self.spread.0.len()
    }

    /// The first row alone.
    pub fn first(&self) -> Self {
        self.states.first().map_or_else(|| self.clone(), |&state| Self::at(vec![state]))
    }

    /// Every state that any row may start in.
    pub fn roots(&self) -> Cow<'_, [usize]> {
        match self.len() == self.states.len() {
            true => Cow::Borrowed(&self.states),
            false => (0..self.len()).flat_map(|row| self.states_of(row)).collect(),
        }
    }

    fn mixed(&self, row: usize) -> &[(usize, W)] {
        let mix = self.mix.as_ref().filter(|_| row == self.states.len()).map(|mix| &mix.weights);
        mix.or(self.spread.0.get(row)).map_or(&[], |weights| weights)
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
        if let (Some(shares), error) = (self.spread.0.get(row), self.spread.1) {
            return shares.iter().map(|(state, share)| (*state, Bounded { value: share.lift(), error })).collect();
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
