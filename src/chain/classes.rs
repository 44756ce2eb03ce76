//! A chain's communicating classes, which its graph alone settles.

use itertools::{Itertools, chain};

use super::{Chain, Time};
use crate::graph::{Decomposition, period};
use crate::matrix::Csr;
use crate::number::Weight;

/// States that all lead to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Class<'a> {
    /// Ascending.
    pub states: &'a [u32],
    /// Whether nothing leaves it, so that its states are recurrent. Those of any other class are transient.
    pub is_closed: bool,
    /// The greatest common divisor of its cycles' lengths. There is none with rates, or for a state on no cycle.
    pub period: Option<usize>,
}

/// All of a chain's classes, in the order of their first states.
#[derive(Clone, Debug)]
pub struct Classes {
    members: Csr<()>,
    /// Each state's class.
    numbers: Vec<u32>,
    is_closed: Vec<bool>,
    /// 0 for none.
    periods: Vec<u32>,
}

impl Classes {
    /// Each class.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Class<'_>> + Clone {
        (0..self.members.rows()).map(|class| Class {
            states: self.members.columns_of(class),
            is_closed: self.is_closed[class],
            period: Some(self.periods[class] as usize).filter(|&period| period > 0),
        })
    }

    /// The place of a state's class. Panics if there is no such state.
    pub fn class_of(&self, state: usize) -> usize {
        self.numbers[state] as usize
    }

    /// Whether every state leads to every other.
    pub fn is_irreducible(&self) -> bool {
        self.members.rows() == 1
    }
}

impl<W: Weight> Chain<W> {
    /// The communicating classes, in time that is linear in the transitions.
    ///
    /// ```
    /// use kumquat::{Chain, Time};
    ///
    /// let chain = Chain::from_transitions(3, [(0, 1, 1.0), (1, 2, 1.0), (2, 1, 1.0)], Time::Discrete)?;
    /// let found: Vec<_> = chain.classes().iter().map(|class| (class.is_closed, class.period)).collect();
    /// assert_eq!(found, [(false, None), (true, Some(2))]);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn classes(&self) -> Classes {
        let count = self.state_count();
        // With no target, a component is either closed or leads to one that is.
        let Decomposition { zero, bottom, .. } = Decomposition::new(&self.weights, &[], &(0..count).collect_vec());
        let components = chain!(zero.each().map(|states| (states, false)), bottom.each().map(|states| (states, true)));
        let components = components.sorted_by_cached_key(|(states, _)| states.iter().min().copied()).collect_vec();
        let mut numbers = vec![0; count];
        for (class, (states, _)) in (0..).zip(&components) {
            states.iter().for_each(|&state| numbers[state as usize] = class);
        }
        let mut depths = vec![0; count];
        let period_of = |&(states, is_closed): &(&[u32], bool)| {
            let first = states[0] as usize;
            let has_loop = |&state: &u32| self.place_of(state as usize, state as usize).is_some();
            match states.len() {
                _ if self.time == Time::Continuous => 0,
                // A state with no transition loops.
                1 => u32::from(is_closed || has_loop(&states[0])),
                _ if states.iter().any(has_loop) => 1,
                _ => period(&self.weights, first, &|to| numbers[to] == numbers[first], &mut depths).unwrap_or(0) as u32,
            }
        };
        let periods = components.iter().map(period_of).collect();
        let is_closed = components.iter().map(|component| component.1).collect();
        let members =
            Csr::grouped(components.len(), (), (0..).zip(&numbers).map(|(state, &class)| (class as usize, state, ())));
        Classes { members, numbers, is_closed, periods }
    }
}
