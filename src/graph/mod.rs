//! What the graph alone settles: which states reach a target, and the order in which to solve them.

mod period;
mod shortcut;
mod tarjan;

use std::ops::Range;

pub use self::period::period;
use crate::matrix::Csr;

/// The probability of reaching a target from a state, as far as the graph settles it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The search did not come here.
    Unseen,
    Target,
    /// It reaches a target with probability 1.
    One,
    /// It may reach a target, and may not.
    Maybe,
    /// It reaches no target, but does leave its component.
    Zero,
    /// It is in a bottom component, which nothing leaves; or it is to be avoided.
    Bottom,
}

impl Reach {
    /// Whether the probability is 1.
    #[inline]
    pub fn is_sure(self) -> bool {
        matches!(self, Self::Target | Self::One)
    }

    /// Whether it is above 0.
    #[inline]
    pub fn is_possible(self) -> bool {
        matches!(self, Self::Target | Self::One | Self::Maybe)
    }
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

/// The strongly connected components (SCCs) that can be reached from some roots, sorted by their [`Reach`].
#[derive(Clone)]
pub struct Decomposition {
    pub reach: Vec<Reach>,
    pub one: Components,
    pub maybe: Components,
    pub zero: Components,
    /// The components that nothing leaves.
    pub bottom: Components,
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

impl Decomposition {
    /// Decomposes all that can be reached from `roots` without going on from a target. Linear time, and no recursion.
    pub fn new<T>(graph: &Csr<T>, targets: &[usize], roots: &[usize]) -> Self {
        Self::avoiding(graph, targets, &[], roots)
    }

    /// The same, without going on from an `avoided` state either. Each row's columns must ascend.
    pub fn avoiding<T>(graph: &Csr<T>, targets: &[usize], avoided: &[usize], roots: &[usize]) -> Self {
        Self::of(&Graph { offsets: &graph.offsets, columns: &graph.columns }, targets, avoided, roots)
    }

    fn of(graph: &Graph<'_>, targets: &[usize], avoided: &[usize], roots: &[usize]) -> Self {
        let (reach, none) = (vec![Reach::Unseen; graph.rows()], Components::default);
        let mut found = Self { reach, one: none(), maybe: none(), zero: none(), bottom: none() };
        targets.iter().for_each(|&target| found.reach[target] = Reach::Target);
        avoided.iter().for_each(|&state| found.reach[state] = Reach::Bottom);
        let stops = [targets, avoided].concat();
        if shortcut::decompose(graph, &stops, roots, &mut found).is_none() {
            tarjan::decompose(graph, &stops, roots, &mut found);
        }
        found
    }

    /// The bits of a way into a target or an avoided state.
    fn bits_of_stop(&self, stop: usize) -> u32 {
        if self.reach[stop] == Reach::Target { REACHES } else { FAILS }
    }

    /// The reach of a component whose ways out have `bits`, and where it is listed.
    #[inline(always)]
    fn group(&mut self, bits: u32) -> (Reach, &mut Components) {
        match bits {
            0 => (Reach::Bottom, &mut self.bottom),
            REACHES => (Reach::One, &mut self.one),
            FAILS => (Reach::Zero, &mut self.zero),
            _ => (Reach::Maybe, &mut self.maybe),
        }
    }

    /// Records a component whose ways out have `bits`, and returns the bits of a way into it.
    #[inline(always)]
    fn settle(&mut self, states: &[u32], bits: u32) -> u32 {
        let (reach, group) = self.group(bits);
        if let [only] = states {
            group.order.push(*only);
        } else {
            group.cyclic.push(group.order.len()..group.order.len() + states.len());
            group.order.extend_from_slice(states);
        }
        states.iter().for_each(|&state| self.reach[state as usize] = reach);
        if bits == 0 { FAILS } else { bits }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// Compares with what the transitive closure says, on graphs that go one way, are one component, or are neither.
    #[test]
    fn reach_and_components_are_those_of_the_closure() {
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
            let found = Decomposition::avoiding(&graph, targets, avoided, &roots);

            let is_stop = |state: usize| targets.contains(&state) || avoided.contains(&state);
            let mut closure = Vec::from_iter((0..size).map(|state| 1u32 << state));
            for (_, &(from, to)) in itertools::iproduct!(0..size, &edges).filter(|(_, edge)| !is_stop(edge.0)) {
                closure[from] |= closure[to];
            }
            let onward = |from: usize| (0..size).filter(|to| closure[from] >> to & 1 == 1).collect_vec();
            let can_end = |from: usize| onward(from).iter().any(|to| targets.contains(to));
            for state in (0..size).filter(|&state| !is_stop(state)) {
                let reach = match can_end(state) {
                    _ if roots.iter().all(|&root| closure[root] >> state & 1 == 0) => Reach::Unseen,
                    true if onward(state).into_iter().all(can_end) => Reach::One,
                    true => Reach::Maybe,
                    false if onward(state).iter().all(|&to| closure[to] == closure[state]) => Reach::Bottom,
                    false => Reach::Zero,
                };
                assert_eq!(found.reach[state], reach, "{state} in {edges:?}");
            }
            for group in [&found.one, &found.maybe, &found.zero, &found.bottom] {
                let closure_of = |state: &u32| closure[*state as usize];
                assert!(group.each().all(|component| component.iter().map(closure_of).all_equal()));
                assert!(
                    group.each().array_combinations().all(|[first, later]| closure_of(&first[0]) >> later[0] & 1 == 0)
                );
            }
        }
    }
}
