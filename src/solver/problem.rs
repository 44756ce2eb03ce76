//! A prepared problem: one decomposition of the graph, and systems that keep their factors for the next solve.
//!
//! It holds no weights. Those of each call must be the ones that it was made for.

use super::block::Block;
use super::censored::censor;
use super::component::Setting;
use super::method::Method;
use super::odoni::quick_average;
use super::passage::passage_times;
use super::proof::average::by_shares;
use super::proof::propagation::Unknowns;
use super::proof::{Form, Rhs, RightSide, Solution};
use super::renewal::{Renewal, SMALL_CLASS};
use super::strategy::Job;
use super::system::System;
use super::work::Trace;
use crate::graph::{Components, Decomposition, Reach};
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Number, Scalar};
use crate::parallel::on_the_pool;

/// (D − W) x = b on all that some roots can reach. The states of probability one, maybe and zero each have a system.
pub struct Problem {
    reach: Vec<Reach>,
    systems: [System; 3],
    bottom: Components,
    renewal: Option<Renewal>,
    setting: Setting,
    /// The work that was no system's.
    trace: Trace,
}

impl Problem {
    /// A walk stops at the `targets`, and at the states that are `avoided`. Both ascend, and no state is in both.
    pub fn new<W>(weights: &Csr<W>, targets: &[usize], avoided: &[usize], roots: &[usize], job: Job) -> Self {
        Self::of(Decomposition::avoiding(weights, targets, avoided, roots), Setting::new(job, Some(censor)))
    }

    pub(super) fn of(Decomposition { reach, one, maybe, zero, bottom }: Decomposition, setting: Setting) -> Self {
        let systems = [one, maybe, zero].map(|components| System::new(components, setting));
        Self { reach, systems, bottom, renewal: None, setting, trace: Trace::default() }
    }

    pub fn reach(&self) -> &[Reach] {
        &self.reach
    }

    /// The states of one kind, successors first.
    pub fn states(&self, reach: Reach) -> &[u32] {
        if reach == Reach::Bottom { &self.bottom.order } else { self.systems[index(reach)].states() }
    }

    /// Fills in `x` on the states of one kind. Its other rows are the boundary values, so probability one and zero go
    /// before maybe. The solve adds about `tolerance` to each row's log error.
    ///
    /// With `floored`, x must be a probability, and one under 1e-320 may come back as any number that small.
    pub fn solve<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        reach: Reach,
        x: &mut Unknowns<N>,
        b: &RightSide<'_, N>,
        tolerance: f64,
        floored: bool,
    ) -> Result<()> {
        self.systems[index(reach)].solve(weights, x, Form::Direct(b), tolerance, floored)
    }

    /// The transposed system, in place. On entry `x` holds what enters each state. On return it holds the solution on
    /// the states of this kind, and all that flows out of them has been added to the others.
    pub fn solve_transposed<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        reach: Reach,
        x: &mut Unknowns<N>,
        tolerance: f64,
    ) -> Result<()> {
        self.systems[index(reach)].solve(weights, x, Form::Transposed, tolerance, false)
    }

    /// The classes that a walk can enter and never leave, each ascending, in the order of their first states. Targets
    /// and avoided states are not among them.
    pub fn closed_classes(&self) -> Vec<Vec<u32>> {
        let mut classes = Vec::from_iter(self.bottom.each().map(<[u32]>::to_vec));
        classes.iter_mut().for_each(|class| class.sort_unstable());
        classes.sort_unstable_by_key(|class| class[0]);
        classes
    }

    pub fn closed_class_count(&self) -> usize {
        self.bottom.each().count()
    }

    /// A positive y with yᵀ (D − W) = 0 on each of `classes`, in a scale of the class's own, and 0 elsewhere. A
    /// state's stationary probability is in proportion to its y times its clock.
    pub fn balance<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        classes: &[&[u32]],
        tolerance: f64,
    ) -> Result<Unknowns<N>> {
        let is_same = |renewal: &Renewal| renewal.firsts.iter().eq(classes.iter().map(|class| &class[0]));
        let renewal = match self.renewal.take().filter(is_same) {
            Some(renewal) => renewal,
            None => Renewal::new(weights, classes, self.setting)?,
        };
        let renewal = self.renewal.insert(renewal);
        let y = renewal.balance(weights, tolerance);
        self.trace.append(renewal.system.take_trace());
        y
    }

    /// For each of `classes`, yᵀ `earned` / yᵀ `clock` with the y of [`Problem::balance`]: the long-run average.
    pub fn averages<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        classes: &[&[u32]],
        sides: [Rhs<'_, N>; 2],
        tolerance: f64,
    ) -> Result<Vec<Bounded<N>>> {
        let (job, mut place) = (self.setting.job, Vec::new());
        // Only in `f64`: wide arithmetic is asked for when that has fallen short.
        let may_iterate = N::NARROW && matches!(job.method, Method::Auto | Method::Bicgstab) && self.renewal.is_none();
        let [earned, clock] = sides.map(|side| move |state: usize| side(state).to::<f64>());
        let mut quickly = |class: &&[u32]| {
            if !may_iterate || class.len() <= SMALL_CLASS {
                return None;
            }
            let (block, trace) = (Block::of_class(weights, class, &mut place).of_floats(), &mut self.trace);
            on_the_pool(class.len(), || quick_average(&block, [&earned, &clock], 0.9 * tolerance, job, trace))
        };
        let quick = Vec::from_iter(classes.iter().map(&mut quickly));
        let others =
            Vec::from_iter(classes.iter().zip(&quick).filter(|(_, quick)| quick.is_none()).map(|(class, _)| *class));
        let y =
            if others.is_empty() { Unknowns::zeros(0, 1) } else { self.balance(weights, &others, 0.45 * tolerance)? };
        let average = |(class, quick): (&&[u32], Option<Bounded<f64>>)| {
            quick.map_or_else(|| by_shares(class, &y, sides), |quick| quick.to())
        };
        Ok(classes.iter().zip(quick).map(average).collect())
    }

    /// The mean first passage times within a closed class, which ascends.
    pub fn passage<W: Scalar, N: Number>(
        weights: &Csr<W>,
        class: &[u32],
        clock: &[N],
        tolerance: f64,
    ) -> Result<Solution<N>> {
        passage_times(&Block::of_class(weights, class, &mut Vec::new()), clock, tolerance)
    }

    /// Hands over what has been done since the last call.
    pub fn take_trace(&mut self) -> Trace {
        let mut trace = std::mem::take(&mut self.trace);
        self.systems.iter_mut().for_each(|system| trace.append(system.take_trace()));
        trace
    }
}

fn index(reach: Reach) -> usize {
    match reach {
        Reach::One => 0,
        Reach::Maybe => 1,
        Reach::Zero => 2,
        _ => unreachable!("{reach:?} states have no system"),
    }
}
