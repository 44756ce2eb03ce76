//! From a checked model to its chain.
//!
//! `guards` finds a state's enabled commands, `moves` fires them, `table` numbers the states that they lead to, and
//! `explore` does so on all cores, straight into the chain's rows.

mod compiled;
mod explore;
mod guards;
mod initial;
mod moves;
mod rows;
mod space;
mod state_error;
mod switches;
mod table;

use std::sync::Arc;

use self::compiled::Compiled;
use self::explore::Explored;
use self::guards::Index;
pub use self::space::Space;
use self::state_error::StateError;
use super::model::{DEADLOCK, ModelRules, ModelScope, RewardItem};
use crate::chain::{Builder, Chain, Costs, INITIAL};
use crate::expr::terms::{Evaluator, Term};
use crate::message::{Result, Warning, WarningKind};
use crate::names::Names;
use crate::number::Weight;
use crate::parallel;
use crate::parallel::pool;

/// How much of a model to build.
pub struct BuildRequest {
    /// Where to go no further.
    pub stop: Term,
    /// Reward structures, by index.
    pub rewards: Vec<usize>,
}

pub struct Built<W> {
    /// With the labels `init` and `deadlock`, and the wanted rewards.
    pub chain: Chain<W>,
    pub space: Arc<Space>,
    /// The largest share by which rounding may have changed a weight or a reward.
    pub rounding: f64,
    pub warning: Option<Warning>,
}

pub fn build<W: Weight>(scope: &ModelScope, rules: &ModelRules, wanted: &BuildRequest) -> Result<Built<W>> {
    let structures = wanted.rewards.iter().map(|&index| rules.rewards[index].as_deref().map_err(Clone::clone));
    let structures: Vec<&[RewardItem]> = structures.collect::<Result<_>>()?;
    let compiled = Compiled::<W>::new(scope, rules, wanted.stop, &structures)?;
    let starts = initial::states(scope, rules)?;
    let initial = (starts.len() / rules.layout.width) as u32;
    let Explored { weights, states, deadlocks, per_jump, mut rounding, .. } = explore::explore(&compiled, &starts)?;
    log::info!(
        "built {} states and {} transitions, in {} bytes a state",
        weights.rows(),
        weights.entries(),
        8 * rules.layout.width
    );
    let space = Arc::new(Space { scope: scope.clone(), layout: rules.layout.clone(), states, initial, deadlocks });
    let warning = space.deadlocks.first().map(|&first| {
        let (first, others) = (space.layout.name(space.state(first as usize)), space.deadlocks.len() - 1);
        let others = if others > 0 { format!(" and {others} more") } else { String::new() };
        let message = format!(
            "no command is enabled in the state {first}{others}; each gets a loop, and the label \"{DEADLOCK}\""
        );
        Warning::new(WarningKind::Deadlock, message)
    });
    let mut builder = Builder::new(weights, scope.program.time, Names::Coded(space.clone()));
    builder = builder.label(INITIAL, (0..initial).collect()).label(DEADLOCK, space.deadlocks.clone());
    for ((&index, items), per_jump) in wanted.rewards.iter().zip(structures).zip(per_jump) {
        let mut costs = Costs::new(state_rewards(&space, items, &mut rounding)?);
        costs.per_jump = per_jump;
        builder = builder.payoff(&scope.program.rewards[index], costs);
    }
    Ok(Built { chain: builder.finish()?, space, rounding, warning })
}

fn state_rewards<W: Weight>(space: &Space, items: &[RewardItem], rounding: &mut f64) -> Result<Vec<W>> {
    let items: Vec<&RewardItem> = items.iter().filter(|item| item.action.is_none()).collect();
    if items.is_empty() {
        return Ok(Vec::new());
    }
    let Space { scope, layout, .. } = space;
    let guards = Index::of(&scope.terms, layout, &Vec::from_iter(items.iter().map(|item| item.guard)));
    let mut rewards = vec![W::zero(); space.count()];
    let errors = parallel::in_chunks(&mut rewards, |first, chunk| {
        let (mut evaluator, mut earning, mut most) = (Evaluator::new(&scope.terms, layout, true), Vec::new(), 0);
        for (index, reward) in (first..).zip(chunk) {
            pool::check()?;
            let state = space.state(index);
            let evaluation_error = |(at, failure): (u32, _)| {
                StateError::of_reward(items[at as usize], failure).error(scope, layout, state)
            };
            guards.enabled(state, &mut evaluator, &mut earning).map_err(evaluation_error)?;
            for &at in &earning {
                *reward = reward.plus(
                    &evaluator
                        .amount(items[at as usize].amount, state)
                        .map_err(|failure| evaluation_error((at, failure)))?,
                );
            }
            most = most.max(earning.len());
        }
        Result::<f64>::Ok(evaluator.worst + most as f64 * W::UNIT)
    });
    errors.into_iter().try_for_each(|error| error.map(|error| *rounding = rounding.max(error)))?;
    Ok(rewards)
}
