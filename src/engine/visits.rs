//! The fundamental matrix: how long a walk spends in each state before it stops.

use super::partition::Partition;
use super::precision::{Want, in_enough_precision};
use super::prepared::{Engine, Solving};
use super::until::solve_each;
use crate::graph::{Decomposition, Reach};
use crate::matrix::{Csr, Dense};
use crate::message::Result;
use crate::number::{Bounded, Number, Proven, Weight};
use crate::parallel::larger;
use crate::solver::{Problem, RightSide, Unknowns};

const ALL_KINDS: [Reach; 3] = [Reach::One, Reach::Zero, Reach::Maybe];

impl<W: Weight> Engine<'_, W> {
    /// For each start and column, the expected steps or time in its states. Targets and closed classes count as 0.
    pub fn visits(&mut self, parts: &Partition, tolerance: f64) -> Result<Proven> {
        if self.has_epochs() {
            return self.visits_by_epochs(parts, tolerance);
        }
        in_enough_precision!(tolerance, self.visits_in(parts, tolerance))
            .map(|found| self.with_weight_error(1.0, found))
    }

    /// For each of some states that may reach a target, the expected steps or time in it when it is itself the start.
    pub fn own_visits(&mut self, states: &[usize], tolerance: f64) -> Result<Proven> {
        in_enough_precision!(tolerance, self.own_visits_in(states, tolerance))
            .map(|found| self.with_weight_error(1.0, found))
    }

    /// The work of [`Engine::own_visits`], in transitions × solves: an entry depends only on its state's component.
    pub fn own_visits_work(&self, states: &[usize]) -> usize {
        let transitions =
            |component: &[u32]| component.iter().map(|&state| self.weights.span(state as usize).len()).sum::<usize>();
        let wanted = Partition::of(self.weights.rows(), states.iter().copied());
        let solves =
            |component: &[u32]| component.iter().filter(|&&state| wanted.column_of(state as usize).is_some()).count();
        self.components().iter().map(|component| solves(component) * transitions(component)).sum()
    }

    fn visits_in<N: Number>(&mut self, parts: &Partition, tolerance: f64) -> Result<Proven> {
        let chain = self.chain;
        let is_left = Vec::from_iter(self.reach().iter().map(|reach| ALL_KINDS.contains(reach)));
        let clock = |state: usize| if is_left[state] { chain.clock::<N>(state) } else { Bounded::zero() };
        let solves = (0..parts.len()).filter(|&column| parts.members(column).any(|state| is_left[state])).count();
        if solves > self.starts.len() {
            return self.by_flows(parts, &ALL_KINDS, tolerance, &clock);
        }
        let want = Want { floored: false, ..Want::at_starts(tolerance) };
        self.tabulate::<N>(parts.len(), want, &mut |engine, columns| {
            let fill = |state: usize, row: &mut [N]| {
                let Some(column) = parts.column_of(state).filter(|column| columns.contains(column)) else { return 0.0 };
                let Bounded { value, error } = clock(state);
                row[column - columns.start] = value;
                error
            };
            let mut x = engine.zeros(columns.len());
            engine.solve(&ALL_KINDS, &mut x, &RightSide::Each(&fill), want).map(|()| x)
        })
    }

    /// By the transposed system from each start: for each column, the sum over its states of a factor times the
    /// solution. At a state that is not of these `kinds`, that is the probability of entering it.
    pub(super) fn by_flows<N: Number>(
        &mut self,
        parts: &Partition,
        kinds: &[Reach],
        tolerance: f64,
        factor: &dyn Fn(usize) -> Bounded<N>,
    ) -> Result<Proven> {
        let kinds = Vec::from_iter(kinds.iter().rev().copied().filter(|&reach| !self.states(reach).is_empty()));
        let share = tolerance * if kinds.len() > 1 { 0.45 } else { 0.9 };
        let (mut table, mut worst) = (Dense::zeros(self.starts.len(), parts.len()), 0.0);
        for rows in self.pieces::<N>(self.starts.len()) {
            let mut x = self.zeros::<N>(rows.len());
            for (at, row) in rows.clone().enumerate() {
                self.starts.shares(row).into_iter().for_each(|(state, share)| x.set(state, at, share));
            }
            let Solving { problem, weights, .. } = self.solving();
            kinds.iter().try_for_each(|&reach| problem.solve_transposed(weights, reach, &mut x, share))?;
            let mut factors = Vec::new();
            for column in 0..parts.len() {
                factors.clear();
                factors.extend(parts.members(column).map(|state| (state, factor(state))));
                for (at, row) in rows.clone().enumerate() {
                    let sum = Bounded::total(factors.iter().map(|(state, factor)| x.at(*state, at) * factor.clone()));
                    worst = larger(worst, sum.error);
                    table.row_mut(row)[column] = sum.value;
                }
            }
        }
        Ok(Proven::new(table.cells, parts.len(), worst))
    }

    /// The strongly connected components that may reach a target.
    fn components(&self) -> Vec<Vec<u32>> {
        let found =
            Decomposition::avoiding(&self.weights, &self.stops.targets, &self.stops.avoided, &self.starts.roots());
        found
            .one
            .each()
            .chain(found.maybe.each())
            .filter(|component| component.len() > 1)
            .map(<[u32]>::to_vec)
            .collect()
    }

    fn own_visits_in<N: Number>(&mut self, states: &[usize], tolerance: f64) -> Result<Proven> {
        let chain = self.chain;
        let wanted = Partition::each(chain.state_count(), states.iter().copied());
        let mut found = Vec::from_iter(states.iter().map(|&state| chain.clock::<N>(state) / chain.exit_weight(state)));
        let mut places = vec![u32::MAX; chain.state_count()];
        for mut component in self.components() {
            component.sort_unstable();
            let weights = alone(&self.weights, &component, &mut places);
            let size = component.len();
            let mut problem = Problem::new(&weights, &Vec::from_iter(size..weights.rows()), &[], &[0], self.job);
            let column_of = |place: usize| Some((place, wanted.column_of(component[place] as usize)?));
            let columns = Vec::from_iter((0..size).filter_map(column_of));
            for piece in columns.chunks((4_000_000 / weights.rows()).max(1)) {
                let unit = |place: usize, row: &mut [N]| {
                    if let Ok(at) = piece.binary_search_by_key(&place, |(place, _)| *place) {
                        row[at] = N::one();
                    }
                    0.0
                };
                let mut x = Unknowns::zeros(weights.rows(), piece.len());
                solve_each(
                    &mut problem,
                    &weights,
                    &[Reach::One],
                    &mut x,
                    &RightSide::Each(&unit),
                    Want::everywhere(tolerance),
                )?;
                for (at, &(place, column)) in piece.iter().enumerate() {
                    found[column] = x.at(place, at) * chain.clock(states[column]);
                }
            }
        }
        Ok(Proven::collect(1, found.into_iter()))
    }
}

/// The rows of some states, which ascend. Each row's ways out lead to further states, the first to the first, so that
/// no weights are added up. `places` is room that is all `u32::MAX`, before and after.
fn alone<W: Weight>(weights: &Csr<W>, states: &[u32], places: &mut [u32]) -> Csr<W> {
    (0..).zip(states).for_each(|(place, &state)| places[state as usize] = place);
    let (mut rows, mut most_exits) = (Csr::with_capacity(states.len(), 0), 0);
    for &state in states {
        let row = weights.row(state as usize).map(|(to, weight)| (places[to], weight.clone()));
        let (inner, exits): (Vec<_>, Vec<_>) = row.partition(|(place, _)| *place != u32::MAX);
        most_exits = most_exits.max(exits.len());
        inner.into_iter().for_each(|(place, weight)| rows.push(place, weight));
        (states.len() as u32..).zip(exits).for_each(|(place, (_, weight))| rows.push(place, weight));
        rows.end_row();
    }
    (0..most_exits).for_each(|_| rows.end_row());
    states.iter().for_each(|&state| places[state as usize] = u32::MAX);
    rows
}
