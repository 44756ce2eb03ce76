//! States that agree on all of a formula's conditions are one letter to its automaton.

use crate::expr::terms::{TRUE, Term};

pub struct Letters<'a> {
    truths: &'a [(Term, &'a [bool])],
    of_state: Vec<u32>,
    /// A state that has each letter.
    examples: Vec<usize>,
}

impl<'a> Letters<'a> {
    /// `truths` says where each condition holds.
    pub fn new(truths: &'a [(Term, &'a [bool])], states: usize) -> Self {
        let mut of_state = vec![0; states];
        let mut examples = vec![0];
        for (_, truth) in truths {
            let mut halves = vec![[None; 2]; examples.len()];
            examples.clear();
            for (state, letter) in of_state.iter_mut().enumerate() {
                *letter = *halves[*letter as usize][usize::from(truth[state])].get_or_insert_with(|| {
                    examples.push(state);
                    examples.len() as u32 - 1
                });
            }
        }
        Self { truths, of_state, examples }
    }

    #[inline]
    pub fn of(&self, state: u32) -> u32 {
        self.of_state[state as usize]
    }

    pub fn satisfies(&self, letter: u32, condition: Term) -> bool {
        let example = self.examples[letter as usize];
        condition == TRUE || self.truths.iter().any(|(term, truth)| *term == condition && truth[example])
    }
}
