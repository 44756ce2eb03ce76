//! What the graph alone settles: which states reach a target, and the order in which to solve them.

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
    /// The states, component by component. Within one, they stand in the order in which the search finished them.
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

// A state's mark is 0 before the search meets it, then its number in the search, then `DONE` with these bits.
const DONE: u32 = 1 << 31;
const REACHES: u32 = 1;
const FAILS: u32 = 2;

struct Frame {
    state: u32,
    next_edge: u32,
    /// The lowest number of an unfinished state that this one is known to reach.
    lowest: u32,
    bits: u32,
}

impl Frame {
    #[inline(always)]
    fn learn(&mut self, mark: u32) {
        self.lowest = self.lowest.min(mark);
        self.bits |= if mark >= DONE { mark & !DONE } else { 0 };
    }
}

impl Survey {
    /// Tarjan's search with a stack of its own. It does not go on from a target. Linear time.
    pub fn new<T>(graph: &Csr<T>, targets: &[usize], roots: &[usize]) -> Self {
        let none = Components::default;
        let mut survey = Self { fate: vec![Fate::Unseen; graph.rows()], sure: none(), unsure: none(), doomed: none() };
        let mut marks = vec![0u32; graph.rows()];
        for &target in targets {
            (marks[target], survey.fate[target]) = (DONE | REACHES, Fate::Target);
        }
        let (mut path, mut waiting, mut count) = (Vec::<Frame>::new(), Vec::<u32>::new(), 0);
        let mut enter = |state: u32, marks: &mut [u32]| {
            count += 1;
            marks[state as usize] = count;
            Frame { state, next_edge: graph.offsets[state as usize], lowest: count, bits: 0 }
        };
        for &root in roots {
            if marks[root] != 0 {
                continue;
            }
            let mut frame = enter(root as u32, &mut marks);
            'search: loop {
                let end = graph.offsets[frame.state as usize + 1];
                for &next in &graph.columns[frame.next_edge as usize..end as usize] {
                    frame.next_edge += 1;
                    match marks[next as usize] {
                        0 => {
                            path.push(std::mem::replace(&mut frame, enter(next, &mut marks)));
                            continue 'search;
                        }
                        mark => frame.learn(mark),
                    }
                }
                waiting.push(frame.state);
                let number = marks[frame.state as usize];
                if frame.lowest == number {
                    let size = waiting.iter().rev().take_while(|&&state| marks[state as usize] >= number).count();
                    frame.bits = survey.settle(&waiting[waiting.len() - size..], frame.bits, &mut marks);
                    waiting.truncate(waiting.len() - size);
                }
                let Some(parent) = path.pop() else { break };
                frame = Frame { lowest: parent.lowest.min(frame.lowest), bits: parent.bits | frame.bits, ..parent };
            }
        }
        survey
    }

    /// Records a finished component whose exits have `bits`, and returns its own.
    #[inline(always)]
    fn settle(&mut self, states: &[u32], bits: u32, marks: &mut [u32]) -> u32 {
        let (fate, group) = match bits {
            0 => (Fate::Trapped, None),
            REACHES => (Fate::Sure, Some(&mut self.sure)),
            FAILS => (Fate::Doomed, Some(&mut self.doomed)),
            _ => (Fate::Unsure, Some(&mut self.unsure)),
        };
        let bits = if bits == 0 { FAILS } else { bits };
        for &state in states {
            (marks[state as usize], self.fate[state as usize]) = (DONE | bits, fate);
        }
        match (group, states) {
            (None, _) => {}
            (Some(group), [only]) => group.order.push(*only),
            (Some(group), _) => {
                group.cyclic.push(group.order.len()..group.order.len() + states.len());
                group.order.extend_from_slice(states);
            }
        }
        bits
    }
}
