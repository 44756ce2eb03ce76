//! Explores a model, or replays an earlier build of it, and hands the rows to the chain's builder.

use std::sync::Arc;

use super::compiled::Compiled;
use super::region::Region;
use super::replay::ModelPattern;
use super::rows::ModelRows;
use super::space::Space;
use super::table::StateTable;
use super::{explore, initial, rewards};
use crate::chain::{Builder, Chain, INITIAL};
use crate::expr::terms::{ACCURACY, Term};
use crate::language::model::{DEADLOCK, ModelRules, ModelScope, RewardItem};
use crate::matrix::Csr;
use crate::message::{ErrorKind, Result, Warning, WarningKind, limits};
use crate::names::Names;
use crate::number::{Weight, log_error};
use crate::parallel::pool;

/// How much of a model to build.
#[derive(Clone)]
pub struct BuildRequest {
    /// Where to go no further.
    pub stop: Term,
    /// Reward structures, by index.
    pub rewards: Vec<usize>,
    /// Those of them for which it matters which jump from a state earns.
    pub by_transition: Vec<usize>,
    pub most_states: usize,
}

impl BuildRequest {
    pub fn new(stop: Term, rewards: Vec<usize>) -> Self {
        Self { stop, rewards, by_transition: Vec::new(), most_states: limits::STATES }
    }
}

/// What a build shares with others.
#[derive(Clone, Copy)]
pub enum Reuse<'a> {
    Nothing,
    /// Keep the pattern for later builds.
    Record,
    /// Try an earlier build's pattern, and keep the new one if that does not fit.
    Replay(&'a ModelPattern),
    /// Go on only from the states of this region.
    Within(&'a Region),
}

pub struct Built<W> {
    /// With the labels `init` and `deadlock`, and the wanted rewards.
    pub chain: Chain<W>,
    pub space: Arc<Space>,
    /// The largest share by which rounding may have changed a weight or a reward.
    pub rounding: f64,
    pub warnings: Vec<Warning>,
    pub pattern: Option<ModelPattern>,
}

pub fn build<W: Weight>(
    scope: &ModelScope,
    rules: &ModelRules,
    request: &BuildRequest,
    reuse: Reuse<'_>,
) -> Result<Built<W>> {
    let structures = request.rewards.iter().map(|&index| rules.rewards[index].as_deref().map_err(Clone::clone));
    let structures: Vec<&[RewardItem]> = structures.collect::<Result<_>>()?;
    let compiled = Compiled::<W>::new(scope, rules, request.stop, &structures)?;
    let (mut rows, space, pattern) = rows(&compiled, request, reuse)?;
    let warnings = warnings(scope, rules, &space, rows.overlap.take());
    let mut payoffs = Vec::new();
    for (index, items, jumps) in itertools::izip!(&request.rewards, structures, rows.jumps) {
        let (per_state, worst) = rewards::of_states(scope, &rules.layout, &space.states, items)?;
        rows.worst = rows.worst.max(worst);
        payoffs.push(jumps.with_states(per_state, request.by_transition.contains(index)));
    }
    let factors = rules.events.iter().map(|event| event.groups.len()).max().unwrap_or(1);
    let rounding = (rows.worst + W::UNIT) * factors as f64 + rows.repeats as f64 * W::UNIT;
    let mut builder = Builder::new(rows.weights, scope.program.time, Names::Coded(space.clone()))
        .label(INITIAL, (0..space.initial).collect())
        .label(DEADLOCK, space.deadlocks.clone());
    // Where irrational numbers have cancelled, a weight lacks digits that every bound must allow for.
    if !W::EXACT && rows.worst > 2.0 * ACCURACY {
        builder = builder.weight_error(log_error(rounding));
    }
    for (&index, payoff) in request.rewards.iter().zip(payoffs) {
        builder = builder.payoff(&scope.program.rewards[index], payoff);
    }
    Ok(Built { chain: builder.finish()?, space, rounding, warnings, pattern })
}

fn rows<'a, W: Weight>(
    compiled: &'a Compiled<'a, W>,
    request: &BuildRequest,
    reuse: Reuse<'a>,
) -> Result<(ModelRows<W>, Arc<Space>, Option<ModelPattern>)> {
    let Compiled { scope, rules, .. } = compiled;
    let layout = &rules.layout;
    let starts = initial::states(scope, rules)?;
    let by_transition = Vec::from_iter(request.rewards.iter().map(|index| request.by_transition.contains(index)));
    if let Reuse::Replay(pattern) = reuse
        && pattern.space.begins_as(layout, &starts)
        && let Some(rows) = pattern.replay(compiled, &by_transition)
    {
        log::info!("gave {} known transitions new weights", rows.weights.entries());
        return Ok((rows, pattern.space.clone(), None));
    }
    let mut rows = ModelRows::new(compiled);
    if matches!(reuse, Reuse::Record | Reuse::Replay(_)) || by_transition.contains(&true) {
        rows.places = Some(Csr::with_capacity(0, 0));
    }
    let table = StateTable::new(layout, &starts, request.most_states)?;
    let initial = table.count() as u32;
    let region = if let Reuse::Within(region) = reuse { Some(region) } else { None };
    let (mut rows, states) = explore::explore(compiled, table, region, rows)?;
    let Csr { offsets, columns, .. } = &rows.weights;
    log::info!(
        "built {} states and {} transitions, in {} bytes a state",
        offsets.len() - 1,
        columns.len(),
        8 * layout.width
    );
    let deadlocks = std::mem::take(&mut rows.deadlocks);
    let space = Arc::new(Space { scope: (*scope).clone(), layout: layout.clone(), states, initial, deadlocks });
    let pattern = rows.places.take().map(|places| {
        let graph = Csr { offsets: offsets.clone(), columns: columns.clone(), values: vec![(); columns.len()] };
        ModelPattern { space: space.clone(), graph, places }
    });
    if let Some(pattern) = pattern.as_ref().filter(|_| by_transition.contains(&true)) {
        let again = pattern.replay(compiled, &by_transition);
        pool::check()?;
        rows = again.expect("a model has the transitions that it has just had");
    }
    Ok((rows, space, pattern))
}

fn warnings(scope: &ModelScope, rules: &ModelRules, space: &Space, overlap: Option<(u32, Vec<u64>)>) -> Vec<Warning> {
    let deadlock = space.deadlocks.split_first().map(|(&first, others)| {
        let first = space.layout.name(space.state(first as usize));
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        let text = format!(
            "no command is enabled in the state {first}{others}; each gets a loop, and the label \"{DEADLOCK}\""
        );
        Warning::new(WarningKind::Deadlock, text)
    });
    let overlap = overlap.map(|(command, state)| {
        let text = format!(
            "this guard overlaps with another of its module in the state {}; each enabled command is equally likely",
            space.layout.name(&state)
        );
        let place = rules.commands[command as usize].place;
        Warning::new(WarningKind::Overlap, scope.texts.pointing(ErrorKind::Input, place, text.into()).message())
    });
    deadlock.into_iter().chain(overlap).collect()
}
