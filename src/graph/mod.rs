//! What the graph alone settles: which states reach a target, and the order in which to solve them.

mod sweeps;
mod tarjan;

use std::ops::Range;

use crate::sparse::Csr;

/// What becomes of a walk from a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The search did not come here.
    Unseen,
    Target,
    /// It reaches a target with chance 1.
    Sure,
    /// It may reach a target, and may not.
    Unsure,
    /// It reaches no target, but does leave its component.
    Doomed,
    /// It stays in its component for ever.
    Trapped,
}

/// Strongly connected components, each after all those that it leads to.
#[derive(Clone, Debug, Default)]
pub struct Components {
    /// The states, component by component. Within one, successors tend to come first.
    pub order: Vec<u32>,
    /// Where in `order` the components of more than one state are.
    pub cyclic: Vec<Range<usize>>,
}

/// The states that can be reached from some roots, sorted by fate.
pub struct Survey {
    pub fate: Vec<Fate>,
    pub sure: Components,
    pub unsure: Components,
    pub doomed: Components,
}

// What the ways out of a component lead to.
const REACHES: u32 = 1;
const FAILS: u32 = 2;

impl Survey {
    /// Surveys all that can be reached from `roots` without going on from a target. Linear time, and no recursion.
    pub fn new<T>(graph: &Csr<T>, targets: &[usize], roots: &[usize]) -> Self {
        let none = Components::default;
        let mut survey = Self { fate: vec![Fate::Unseen; graph.rows()], sure: none(), unsure: none(), doomed: none() };
        targets.iter().for_each(|&target| survey.fate[target] = Fate::Target);
        if sweeps::survey(graph, targets, roots, &mut survey).is_none() {
            tarjan::survey(graph, targets, roots, &mut survey);
        }
        survey
    }

    /// Records a component whose ways out have `bits`, and returns the bits of a way into it.
    #[inline(always)]
    fn settle(&mut self, states: &[u32], bits: u32) -> u32 {
        let (fate, group) = match bits {
            0 => (Fate::Trapped, None),
            REACHES => (Fate::Sure, Some(&mut self.sure)),
            FAILS => (Fate::Doomed, Some(&mut self.doomed)),
            _ => (Fate::Unsure, Some(&mut self.unsure)),
        };
        states.iter().for_each(|&state| self.fate[state as usize] = fate);
        match (group, states) {
            (None, _) => return FAILS,
            (Some(group), [only]) => group.order.push(*only),
            (Some(group), _) => {
                group.cyclic.push(group.order.len()..group.order.len() + states.len());
                group.order.extend_from_slice(states);
            }
        }
        bits
    }
}
