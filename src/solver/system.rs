//! One linear system over a set of states, solved stage by stage. Each value carries its own bound, so errors add up
//! only along real paths.

use std::ops::Range;
use std::sync::OnceLock;

use super::block::Block;
use super::component::{Component, Setting, is_uneven};
use super::direct::Front;
use super::exact::Effort;
use super::method::Method;
use super::proof::propagation::{SoleExit, Unknowns, inheriting, sole_exit};
use super::proof::{Demand, Form, RightSide};
use super::stages::{Stage, Stages};
use super::work::Trace;
use crate::graph::Components;
use crate::matrix::Csr;
use crate::message::{self, Error, Result, message};
use crate::number::{Number, Scalar};
use crate::parallel::{CHUNK, on_the_pool, pool, side_by_side};

/// Components go side by side from this many states in all.
const THREADED_STATES: usize = 8_000;
/// The limit for dense LU.
const MOST_LU_STATES: usize = 2_000;

/// (D − W) x = b on states that all lead out of the set, so that it is never singular.
pub struct System {
    stages: Stages,
    /// The components, until a first solve has them scheduled. Many a system is never solved.
    unscheduled: Option<Components>,
    pub setting: Setting,
    /// The passes made so far, where each is a Gauss–Seidel sweep.
    lone_sweeps: Option<usize>,
}

impl System {
    pub fn new(components: Components, setting: Setting) -> Self {
        let (states, cyclic, job) = (components.order.len(), components.cyclic.len(), setting.job);
        if states > 0 {
            let singles = states - components.cyclic.iter().map(Range::len).sum::<usize>();
            log::info!("states to solve: {states}; on no cycle: {singles}; components with cycles: {cyclic}");
        }
        // Without cycles the first sweep is substitution, and leaves no residual but its own rounding.
        let is_one_sweep =
            job.method == Method::GaussSeidel && states > 0 && cyclic == 0 && job.max_iterations != Some(0);
        Self {
            stages: Stages::default(),
            unscheduled: Some(components),
            setting,
            lone_sweeps: is_one_sweep.then_some(0),
        }
    }

    fn make_schedule<W: Scalar>(&mut self, weights: &Csr<W>) {
        let Some(components) = self.unscheduled.take() else { return };
        self.stages = match self.setting.job.method {
            Method::Auto | Method::Elimination => Stages::by_component(weights, components),
            _ if self.lone_sweeps.is_some() => Stages::by_component(weights, components),
            method => Stages::whole(weights, components, method == Method::Bicgstab),
        };
        self.setting.large_states = self.stages.large().flatten().map(|(range, _)| range.len()).sum();
    }

    /// The states, successors first.
    pub fn states(&self) -> &[u32] {
        self.unscheduled.as_ref().map_or(&self.stages.order, |components| &components.order)
    }

    fn components(&mut self) -> impl Iterator<Item = &mut Component> {
        self.stages.large().flatten().map(|(_, component)| component)
    }

    /// Hands over what has been done since the last call.
    pub fn take_trace(&mut self) -> Trace {
        let mut trace = Trace { iterations: self.lone_sweeps.as_mut().map_or(0, std::mem::take), ..Trace::default() };
        self.components().for_each(|component| trace.append(std::mem::take(&mut component.trace)));
        trace
    }

    /// Fills in `x` on this system's states. The large components together add at most `tolerance` to the log error.
    pub fn solve<W: Scalar, N: Number>(
        &mut self,
        weights: &Csr<W>,
        x: &mut Unknowns<N>,
        form: Form<'_, N>,
        tolerance: f64,
        floored: bool,
    ) -> Result<()> {
        debug_assert!(N::EXACT || !W::EXACT, "no bound counts the rounding of a weight");
        self.make_schedule(weights);
        self.begin()?;
        let mut demand = Demand { tolerance: 0.5 * tolerance, transposed: matches!(form, Form::Transposed), floored };
        let early =
            if let Form::Direct(b) = form { self.solve_early(weights, b, x.values.width, demand) } else { Vec::new() };
        // A path meets at most one component of each stage, and those solved early count as one.
        let left = if early.iter().any(Option::is_some) { 0.5 * tolerance } else { tolerance };
        demand.tolerance = left / self.stages.large().count().max(1) as f64;
        let Self { stages: Stages { order, place, stages }, setting, .. } = self;
        let effort = &mut Effort::default();
        let (block, mut tiny) = (|range: &Range<usize>| Block::new(weights, order, place, range), Front::default());
        let (mut stages, mut early) = (stages.iter_mut(), early.into_iter());
        while let Some(stage) = if demand.transposed { stages.next_back() } else { stages.next() } {
            pool::check()?;
            match stage {
                Stage::Singles(range) => solve_singles(weights, &order[range.clone()], x, &form, effort)?,
                Stage::Tiny(range) => {
                    let block = block(range);
                    let solution = inheriting(x.right_hand_side(&block, &form), |mut b| {
                        if N::EXACT {
                            return Component::new(true).solve(&block, b, demand, setting, effort);
                        }
                        tiny.load(&block);
                        tiny.solve_once(&mut b, demand.transposed).map(|error| (b, error))
                    });
                    x.record(&block, solution?, demand.transposed);
                }
                Stage::Large(all) => {
                    let mut blocks = Vec::new();
                    for large in all {
                        match early.next().flatten() {
                            Some((exit, own)) => x.record_before(&order[large.0.clone()], own, exit),
                            None => blocks.push(large),
                        }
                    }
                    let solve = |(range, component): &mut (Range<usize>, Component), effort: &mut Effort| {
                        let block = block(range);
                        let own = |values| component.solve(&block, values, demand, setting, effort);
                        Ok((block, on_the_pool(block.size(), || inheriting(x.right_hand_side(&block, &form), own))?))
                    };
                    let solved: Vec<Result<_>> = if N::EXACT {
                        blocks.into_iter().map(|block| solve(block, effort).map(Ok)).collect::<Result<_>>()?
                    } else {
                        let states = blocks.iter().map(|block| block.0.len()).sum::<usize>();
                        let is_worthwhile = blocks.len() > 1 && states > THREADED_STATES;
                        side_by_side(is_worthwhile, blocks.into_iter(), |_, block| solve(block, &mut Effort::default()))
                    };
                    for solved in solved {
                        solved.map(|(block, solution)| x.record(&block, solution, demand.transposed))?;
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
        width: usize,
        demand: Demand,
    ) -> Vec<Option<SoleExit<N>>> {
        if N::EXACT || self.stages.large().count() < 2 {
            return Vec::new();
        }
        let (Self { stages: Stages { order, place, stages }, setting, .. }, failure) = (self, OnceLock::new());
        let blocks = stages.iter_mut().filter_map(Stage::large).flatten();
        side_by_side(setting.large_states > THREADED_STATES, blocks, |_, (range, component)| {
            let block = Block::new(weights, order, place, range);
            // With an uneven b, the block's own total could span far more decades than x does.
            let (exit, b) =
                sole_exit(&block, b, width).filter(|(_, (b, _))| !is_uneven(&b.cells) && failure.get().is_none())?;
            let solve = |b| component.solve(&block, b, demand, setting, &mut Effort::default());
            let own = pool::check().and_then(|()| inheriting(b, solve));
            Some((exit, own.map_err(|_| failure.set(())).ok()?))
        })
    }

    fn begin(&mut self) -> Result<()> {
        self.lone_sweeps = self.lone_sweeps.map(|count| count + 1);
        let (states, most) = (self.states().len(), MOST_LU_STATES);
        if self.setting.job.method == Method::Lu && states > most {
            let said = format!("{states} states is past the dense limit of {most} for lu. Try ");
            return Err(Error::limit(message![said, message::Setting::Method.to("auto")]));
        }
        Ok(())
    }
}

fn solve_singles<W: Scalar, N: Number>(
    weights: &Csr<W>,
    states: &[u32],
    x: &mut Unknowns<N>,
    form: &Form<'_, N>,
    effort: &mut Effort,
) -> Result<()> {
    let mut chunks = states.chunks(CHUNK);
    while let Some(chunk) = if let Form::Transposed = form { chunks.next_back() } else { chunks.next() } {
        pool::check()?;
        // The first copy of the loop is compiled for one column.
        match x.values.width {
            1 => substitute(weights, chunk, x, form, &mut [N::zero()], effort)?,
            width => substitute(weights, chunk, x, form, &mut vec![N::zero(); width], effort)?,
        }
    }
    Ok(())
}

#[inline(always)]
fn substitute<W: Scalar, N: Number>(
    weights: &Csr<W>,
    states: &[u32],
    x: &mut Unknowns<N>,
    form: &Form<'_, N>,
    row: &mut [N],
    effort: &mut Effort,
) -> Result<()> {
    let states = states.iter().map(|&state| state as usize);
    if let Form::Direct(b) = form {
        for state in states {
            x.substitute(weights, state, b, row);
            effort.charge(&row[0], row.len() * (weights.span(state).len() + 1))?;
        }
    } else {
        for state in states.rev() {
            x.pass_through(weights, state, row);
            effort.charge(&row[0], row.len() * (weights.span(state).len() + 1))?;
        }
    }
    Ok(())
}
