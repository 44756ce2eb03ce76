//! A prepared problem: one survey of the graph, and systems that keep their factors for the next right-hand side.

use std::borrow::Cow;

use super::iterative::Trace;
use super::odoni::quick_average;
use super::proof::average::by_shares;
use super::proof::{Form, Rhs, RightSide};
use super::renewal::Returns;
use super::strategy::{Job, Strategy};
use super::system::System;
use crate::graph::{Components, Fate, Survey};
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Number, Scalar, same, same_ref};
use crate::parallel::repeated;

/// Where a walk stops. Both lists ascend, and no state is in both.
#[derive(Clone, Copy, Default)]
pub struct Ends<'a> {
    pub targets: &'a [usize],
    /// Where it stops without having reached a target. Their fate is [`Fate::Trapped`].
    pub avoided: &'a [usize],
}

/// (D − W) x = b on all that some roots can reach. There is one system for each of the fates sure, unsure and doomed.
pub struct Problem<'a, W: Clone> {
    weights: Cow<'a, Csr<W>>,
    fate: Vec<Fate>,
    pub(super) systems: [System; 3],
    closed: Components,
    pub(super) returns: Option<Returns>,
    strategy: Strategy,
    /// The iterations that were no system's.
    trace: Trace,
}

impl<'a, W: Scalar> Problem<'a, W> {
    pub fn new(weights: &'a Csr<W>, ends: Ends<'_>, roots: &[usize], job: Job) -> Self {
        Self::of(Cow::Borrowed(weights), ends, roots, Strategy::new(job))
    }

    /// Each state also has the positive weight `leak[state]` to a target outside the chain, so every state is sure.
    pub fn leaking(weights: &'a Csr<W>, leak: &[W], targets: &[usize], roots: &[usize], job: Job) -> Self {
        let ends = Ends { targets: &[targets, &[weights.rows()]].concat(), avoided: &[] };
        Self::of(Cow::Owned(with_leak(weights, leak)), ends, roots, Strategy::new(job))
    }

    pub(super) fn of(weights: Cow<'a, Csr<W>>, ends: Ends<'_>, roots: &[usize], strategy: Strategy) -> Self {
        let Survey { fate, sure, unsure, doomed, closed } =
            Survey::avoiding(&weights, ends.targets, ends.avoided, roots);
        let systems = [sure, unsure, doomed].map(|components| System::new(components, strategy));
        Self { weights, fate, systems, closed, returns: None, strategy, trace: Trace::default() }
    }

    /// Each state's fate. There may be an entry past the last state.
    pub fn fate(&self) -> &[Fate] {
        &self.fate
    }

    /// The states that are sure, unsure or doomed, successors first; or those of the closed classes.
    pub fn states(&self, fate: Fate) -> &[u32] {
        if fate == Fate::Trapped { &self.closed.order } else { self.systems[index(fate)].states() }
    }

    /// A vector to solve into.
    pub fn zeros<N: Number>(&self) -> Vec<Bounded<N>> {
        repeated(Bounded::zero(), self.fate.len())
    }

    /// Fills in `x` on the states of one fate. Its other entries are the boundary values, so the sure and the doomed
    /// go before the unsure. The solve adds about `tolerance` to each value's log error, and each carries its own.
    ///
    /// With `floored`, x must be a chance, and one under 1e-320 may come back as any number that small.
    pub fn solve<N: Number>(
        &mut self,
        fate: Fate,
        x: &mut [Bounded<N>],
        b: &RightSide<'_, N>,
        tolerance: f64,
        floored: bool,
    ) -> Result<()> {
        self.systems[index(fate)].solve(&self.weights, x, Form::Direct(b), tolerance, floored)
    }

    /// The transposed system, in place. On entry `x` holds what enters each state. On return it holds the solution on
    /// the states of this fate, and all that flows out of them has been added to the others.
    pub fn solve_transposed<N: Number>(&mut self, fate: Fate, x: &mut [Bounded<N>], tolerance: f64) -> Result<()> {
        self.systems[index(fate)].solve(&self.weights, x, Form::Transposed, tolerance, false)
    }

    /// The classes that a walk can enter and never leave, each ascending, in the order of their first states. Targets
    /// and avoided states are not among them.
    pub fn closed_classes(&self) -> Vec<Vec<u32>> {
        let mut classes = Vec::from_iter(self.closed.each().map(<[u32]>::to_vec));
        classes.iter_mut().for_each(|class| class.sort_unstable());
        classes.sort_unstable_by_key(|class| class[0]);
        classes
    }

    /// A positive y with yᵀ (D − W) = 0 on each of `classes`, in a scale of the class's own, and 0 elsewhere. A
    /// state's long-run share of time is in proportion to its y times its clock.
    pub fn balance<N: Number>(&mut self, classes: &[impl AsRef<[u32]>], tolerance: f64) -> Result<Vec<Bounded<N>>> {
        let (classes, mut y) = (&Vec::from_iter(classes.iter().map(AsRef::as_ref)), self.zeros());
        let is_same = |returns: &Returns| returns.firsts.iter().eq(classes.iter().map(|class| &class[0]));
        let returns = match self.returns.take().filter(is_same) {
            Some(returns) => returns,
            None => Returns::new(&self.weights, classes, self.strategy)?,
        };
        let returns = self.returns.insert(returns);
        let outcome = returns.balance(&self.weights, &mut y, tolerance);
        returns.system.take_trace(&mut self.trace);
        outcome.map(|()| y)
    }

    /// For each of `classes`, yᵀ `earned` / yᵀ `clock` with the y of [`Problem::balance`]: the long-run average.
    pub fn averages<N: Number>(
        &mut self,
        classes: &[Vec<u32>],
        earned: Rhs<'_, N>,
        clock: Rhs<'_, N>,
        tolerance: f64,
    ) -> Result<Vec<Bounded<N>>> {
        let quick = Vec::from_iter(classes.iter().map(|class| self.quick_average(class, [earned, clock], tolerance)));
        let others = classes.iter().zip(&quick).filter(|(_, quick)| quick.is_none()).map(|(class, _)| &class[..]);
        let others = Vec::from_iter(others);
        let y = if others.is_empty() { Vec::new() } else { self.balance(&others, 0.45 * tolerance)? };
        Ok(classes
            .iter()
            .zip(quick)
            .map(|(class, quick)| quick.unwrap_or_else(|| by_shares(class, &y, [earned, clock])))
            .collect())
    }

    /// Only in `f64`: wide arithmetic is asked for when that has fallen short.
    fn quick_average<N: Number>(
        &mut self,
        class: &[u32],
        sides: [Rhs<'_, N>; 2],
        tolerance: f64,
    ) -> Option<Bounded<N>> {
        if W::EXACT || !N::NARROW {
            return None;
        }
        let [earned, clock] = sides.map(|side| move |state: usize| same::<Bounded<f64>>(side(state)));
        let records = (&self.strategy, &mut self.trace);
        quick_average(same_ref(&*self.weights), class, [&earned, &clock], 0.9 * tolerance, records).map(same)
    }

    /// Hands over what the iterative methods have done since the last call.
    pub fn take_trace(&mut self) -> Trace {
        let mut trace = std::mem::take(&mut self.trace);
        self.systems.iter_mut().for_each(|system| system.take_trace(&mut trace));
        trace
    }
}

fn index(fate: Fate) -> usize {
    match fate {
        Fate::Sure => 0,
        Fate::Unsure => 1,
        Fate::Doomed => 2,
        _ => unreachable!("{fate:?} states have no system"),
    }
}

/// The weights, with the leak to one more state.
fn with_leak<W: Scalar>(weights: &Csr<W>, leak: &[W]) -> Csr<W> {
    let mut rows = Csr::with_capacity(weights.rows() + 1, weights.entries() + leak.len());
    for state in 0..weights.rows() {
        weights.row(state).for_each(|(to, weight)| rows.push(to as u32, weight.clone()));
        leak.get(state).into_iter().for_each(|leak| rows.push(weights.rows() as u32, leak.clone()));
        rows.end_row();
    }
    rows.end_row();
    rows
}
