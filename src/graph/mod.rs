//! What the graph alone settles: which states reach a target, and the order in which to solve them.

mod shortcut;
mod tarjan;

use std::ops::Range;

use crate::matrix::Csr;

/// What becomes of a walk from a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    /// It stays in its component for ever, or is to be avoided.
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

impl Components {
    /// Each component's states.
    pub fn each(&self) -> impl Iterator<Item = &[u32]> {
        let (mut next, mut cyclic) = (0, self.cyclic.iter().peekable());
        std::iter::from_fn(move || {
            let range = cyclic.next_if(|range| range.start == next).cloned().unwrap_or(next..next + 1);
            next = range.end;
            self.order.get(range)
        })
    }
}

/// The states that can be reached from some roots, sorted by fate.
pub struct Survey {
    pub fate: Vec<Fate>,
    pub sure: Components,
    pub unsure: Components,
    pub doomed: Components,
    /// The components that nothing leaves.
    pub closed: Components,
}

/// Where the transitions go. Their weights do not matter here, so the searches are compiled once.
#[derive(Clone, Copy)]
struct Graph<'a> {
    offsets: &'a [u32],
    columns: &'a [u32],
}

impl Graph<'_> {
    fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    fn columns_of(&self, row: usize) -> &[u32] {
        &self.columns[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

// What the ways out of a component lead to.
const REACHES: u32 = 1;
const FAILS: u32 = 2;

impl Survey {
    /// Surveys all that can be reached from `roots` without going on from a target. Linear time, and no recursion.
    pub fn new<T>(graph: &Csr<T>, targets: &[usize], roots: &[usize]) -> Self {
        Self::avoiding(graph, targets, &[], roots)
    }

    /// The same, without going on from an `avoided` state either. Each row's columns must ascend.
    pub fn avoiding<T>(graph: &Csr<T>, targets: &[usize], avoided: &[usize], roots: &[usize]) -> Self {
        Self::of(&Graph { offsets: &graph.offsets, columns: &graph.columns }, targets, avoided, roots)
    }

    fn of(graph: &Graph<'_>, targets: &[usize], avoided: &[usize], roots: &[usize]) -> Self {
        let (fate, none) = (vec![Fate::Unseen; graph.rows()], Components::default);
        let mut survey = Self { fate, sure: none(), unsure: none(), doomed: none(), closed: none() };
        targets.iter().for_each(|&target| survey.fate[target] = Fate::Target);
        avoided.iter().for_each(|&state| survey.fate[state] = Fate::Trapped);
        let stops = [targets, avoided].concat();
        if shortcut::survey(graph, &stops, roots, &mut survey).is_none() {
            tarjan::survey(graph, &stops, roots, &mut survey);
        }
        survey
    }

    /// The bits of a way into a target or an avoided state.
    fn bits_of_stop(&self, stop: usize) -> u32 {
        if self.fate[stop] == Fate::Target { REACHES } else { FAILS }
    }

    /// The fate of a component whose ways out have `bits`, and where it is listed.
    #[inline(always)]
    fn group(&mut self, bits: u32) -> (Fate, &mut Components) {
        match bits {
            0 => (Fate::Trapped, &mut self.closed),
            REACHES => (Fate::Sure, &mut self.sure),
            FAILS => (Fate::Doomed, &mut self.doomed),
            _ => (Fate::Unsure, &mut self.unsure),
        }
    }

    /// Records a component whose ways out have `bits`, and returns the bits of a way into it.
    #[inline(always)]
    fn settle(&mut self, states: &[u32], bits: u32) -> u32 {
        let (fate, group) = self.group(bits);
        if let [only] = states {
            group.order.push(*only);
        } else {
            group.cyclic.push(group.order.len()..group.order.len() + states.len());
            group.order.extend_from_slice(states);
        }
        states.iter().for_each(|&state| self.fate[state as usize] = fate);
        if bits == 0 { FAILS } else { bits }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// Compares with what the transitive closure says, on graphs that go one way, are one component, or are neither.
    #[test]
    fn fates_and_components_are_those_of_the_closure() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..1500 {
            let size = random.usize(4..14);
            let (targets, avoided) = (&[size - 1][..case % 2], &[size - 2][..case / 2 % 2]);
            let mut edges = Vec::from_iter((0..2 * size).map(|_| (random.usize(..size), random.usize(..size))));
            match case % 3 {
                0 => edges.retain(|(from, to)| from <= to),
                1 => edges.extend((0..size - 2).map(|from| (from, (from + 1) % (size - 2)))),
                _ => {}
            }
            let edges = edges.into_iter().sorted().dedup().collect_vec();
            let graph = Csr::grouped(size, (), edges.iter().map(|&(from, to)| (from, to as u32, ())));
            let roots = [0, random.usize(..size)];
            let survey = Survey::avoiding(&graph, targets, avoided, &roots);

            let is_stop = |state: usize| targets.contains(&state) || avoided.contains(&state);
            let mut reach = Vec::from_iter((0..size).map(|state| 1u32 << state));
            for (_, &(from, to)) in itertools::iproduct!(0..size, &edges).filter(|(_, edge)| !is_stop(edge.0)) {
                reach[from] |= reach[to];
            }
            let onward = |from: usize| (0..size).filter(|to| reach[from] >> to & 1 == 1).collect_vec();
            let can_end = |from: usize| onward(from).iter().any(|to| targets.contains(to));
            for state in (0..size).filter(|&state| !is_stop(state)) {
                let fate = match can_end(state) {
                    _ if roots.iter().all(|&root| reach[root] >> state & 1 == 0) => Fate::Unseen,
                    true if onward(state).into_iter().all(can_end) => Fate::Sure,
                    true => Fate::Unsure,
                    false if onward(state).iter().all(|&to| reach[to] == reach[state]) => Fate::Trapped,
                    false => Fate::Doomed,
                };
                assert_eq!(survey.fate[state], fate, "{state} in {edges:?}");
            }
            for group in [&survey.sure, &survey.unsure, &survey.doomed, &survey.closed] {
                let reach_of = |state: &u32| reach[*state as usize];
                assert!(group.each().all(|component| component.iter().map(reach_of).all_equal()));
                assert!(
                    group.each().array_combinations().all(|[first, later]| reach_of(&first[0]) >> later[0] & 1 == 0)
                );
            }
        }
    }
}
