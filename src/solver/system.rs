//! One linear system over a set of states, solved stage by stage. Each value carries its own bound, so errors add up
//! only along real paths.

use std::ops::Range;
use std::sync::OnceLock;

use super::component::Component;
use super::direct::{Dense, Effort};
use super::iterative::Trace;
use super::part::Part;
use super::proof::propagation::{
    SoleExit, inheriting, pass_through, record, record_before, right_hand_side, sole_exit, substitute,
};
use super::proof::{Demand, Form, RightSide};
use super::schedule::{Schedule, Stage};
use super::strategy::{Strategy, is_uneven};
use super::tuning::TUNING;
use crate::graph::Components;
use crate::matrix::Csr;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Scalar};
use crate::parallel::{CHUNK, on_the_pool, side_by_side};
use crate::solver::Method;

/// (D − W) x = b on states that all lead out of the set, so that it is never singular.
pub struct System {
    schedule: Schedule,
    /// The components, until a first solve has them scheduled. Many a system is never solved.
    unscheduled: Option<Components>,
    strategy: Strategy,
    effort: Effort,
    /// The passes made so far, where each is a Gauss–Seidel sweep.
    lone_sweeps: Option<usize>,
}

impl System {
    pub fn new(components: Components, strategy: Strategy) -> Self {
        let (states, cyclic, job) = (components.order.len(), components.cyclic.len(), strategy.job);
        if states > 0 {
            let singles = states - components.cyclic.iter().map(Range::len).sum::<usize>();
            log::info!("states to solve: {states}; on no cycle: {singles}; components with cycles: {cyclic}");
        }
        // Without cycles the first sweep is substitution, and leaves no residual but its own rounding.
        let is_one_sweep =
            job.method == Method::GaussSeidel && states > 0 && cyclic == 0 && job.max_iterations != Some(0);
        let (schedule, effort) = (Schedule::default(), Effort::default());
        Self { schedule, unscheduled: Some(components), strategy, effort, lone_sweeps: is_one_sweep.then_some(0) }
    }

    fn make_schedule<W: Scalar>(&mut self, weights: &Csr<W>) {
        let Some(components) = self.unscheduled.take() else { return };
        self.schedule = match self.strategy.job.method {
            Method::Auto | Method::Elimination => Schedule::by_component(weights, components),
            _ if self.lone_sweeps.is_some() => Schedule::by_component(weights, components),
            method => Schedule::whole(weights, components, method == Method::Bicgstab),
        };
        self.strategy.large_states = self.schedule.large().flatten().map(|(range, _)| range.len()).sum();
    }

    /// The states, successors first.
    pub fn states(&self) -> &[u32] {
        self.unscheduled.as_ref().map_or(&self.schedule.order, |components| &components.order)
    }

    pub fn components(&mut self) -> impl Iterator<Item = &mut Component> {
        self.schedule.large().flatten().map(|(_, component)| component)
    }

    /// Hands over what the iterative methods have done since the last call.
    pub fn take_trace(&mut self, into: &mut Trace) {
        into.iterations += self.lone_sweeps.as_mut().map_or(0, std::mem::take);
        self.components().for_each(|component| into.append(std::mem::take(&mut component.trace)));
    }

    /// Fills in `x` on this system's states. The large components together add at most `tolerance` to the log error.
    pub fn solve<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        x: &mut [Bounded<N>],
        form: Form<'_, N>,
        tolerance: f64,
        floored: bool,
    ) -> Result<()> {
        debug_assert!(N::EXACT || !W::EXACT, "no bound counts the rounding of a weight");
        self.make_schedule(weights);
        self.begin()?;
        let mut demand = Demand { tolerance: 0.5 * tolerance, transposed: matches!(form, Form::Transposed), floored };
        let early = if let Form::Direct(b) = form { self.solve_early(weights, b, demand) } else { Vec::new() };
        // A path meets at most one component of each stage, and those solved early count as one.
        let left = if early.iter().any(Option::is_some) { 0.5 * tolerance } else { tolerance };
        demand.tolerance = left / self.schedule.large().count().max(1) as f64;
        let Self { schedule: Schedule { order, place, stages }, strategy, effort, .. } = self;
        let (part, mut tiny) = (|range: &Range<usize>| Part::new(weights, order, place, range), Dense::default());
        let (mut stages, mut early) = (stages.iter_mut(), early.into_iter());
        while let Some(stage) = if demand.transposed { stages.next_back() } else { stages.next() } {
            crate::parallel::pool::check()?;
            match stage {
                Stage::Singles(range) => solve_singles(weights, &order[range.clone()], x, &form, effort)?,
                Stage::Tiny(range) => {
                    let part = part(range);
                    let solution = inheriting(right_hand_side(&part, x, &form), |mut values| {
                        tiny.load(&part);
                        tiny.solve_once(&mut values, demand.transposed, effort).map(|error| (values, error))
                    });
                    record(&part, solution?, x, demand.transposed);
                }
                Stage::Large(all) => {
                    let mut parts = Vec::new();
                    for large in all {
                        match early.next().flatten() {
                            Some((exit, own)) => record_before(&order[large.0.clone()], own, exit, x),
                            None => parts.push(large),
                        }
                    }
                    let solve = |(range, component): &mut (Range<usize>, Component), effort: &mut Effort| {
                        let part = part(range);
                        let own = |values| component.solve(&part, values, demand, strategy, effort);
                        Ok((part, on_the_pool(part.size(), || inheriting(right_hand_side(&part, x, &form), own))?))
                    };
                    let solved: Vec<Result<_>> = if N::EXACT {
                        parts.into_iter().map(|part| solve(part, effort).map(Ok)).collect::<Result<_>>()?
                    } else {
                        let states = parts.iter().map(|part| part.0.len()).sum::<usize>();
                        let is_worthwhile = parts.len() > 1 && states > TUNING.threaded_components;
                        side_by_side(is_worthwhile, parts.into_iter(), |_, part| solve(part, &mut Effort::default()))
                    };
                    for solved in solved {
                        solved.map(|(part, solution)| record(&part, solution, x, demand.transposed))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Large components in a row wait for each other, and their errors add up. Those with a sole exit need do neither.
    /// After a failure, what is left waits for its turn.
    fn solve_early<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        b: &RightSide<'_, N>,
        demand: Demand,
    ) -> Vec<Option<SoleExit<N>>> {
        if N::EXACT || self.schedule.large().count() < 2 {
            return Vec::new();
        }
        let (Self { schedule: Schedule { order, place, stages }, strategy, .. }, failure) = (self, OnceLock::new());
        let parts = stages.iter_mut().filter_map(Stage::large).flatten();
        side_by_side(strategy.large_states > TUNING.threaded_components, parts, |_, (range, component)| {
            let part = Part::new(weights, order, place, range);
            // With an uneven b, the part's own total could span far more decades than x does.
            let (exit, b) = sole_exit(&part, b).filter(|(_, (b, _))| !is_uneven(b) && failure.get().is_none())?;
            let solve = |b| component.solve(&part, b, demand, strategy, &mut Effort::default());
            let own = crate::parallel::pool::check().and_then(|()| inheriting(b, solve));
            Some((exit, own.map_err(|_| failure.set(())).ok()?))
        })
    }

    fn begin(&mut self) -> Result<()> {
        self.lone_sweeps = self.lone_sweeps.map(|count| count + 1);
        let (states, most) = (self.states().len(), TUNING.most_lu_states);
        if self.strategy.job.method == Method::Lu && states > most {
            let said = format!("{states} states is past the dense limit of {most} for lu. Try ");
            return Err(Error::limit(message![said, Setting::Method.to("auto")]));
        }
        Ok(())
    }
}

fn solve_singles<W: Scalar, N: Number>(
    weights: &Csr<W>,
    states: &[u32],
    x: &mut [Bounded<N>],
    form: &Form<'_, N>,
    effort: &mut Effort,
) -> Result<()> {
    let mut chunks = states.chunks(CHUNK);
    while let Some(chunk) = if let Form::Transposed = form { chunks.next_back() } else { chunks.next() } {
        crate::parallel::pool::check()?;
        let states = chunk.iter().map(|&state| state as usize);
        if let Form::Direct(b) = form {
            for state in states {
                x[state] = substitute(weights, state, b, x);
                effort.charge(&x[state].value, weights.span(state).len() + 1, 0.0)?;
            }
        } else {
            for state in states.rev() {
                pass_through(weights, state, x);
                effort.charge(&x[state].value, weights.span(state).len() + 1, 0.0)?;
            }
        }
    }
    Ok(())
}
