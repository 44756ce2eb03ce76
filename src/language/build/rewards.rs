//! What a model's reward structures give in each state, and for a jump from it.

use std::ops::Range;

use super::guards::Index;
use super::state_error::StateError;
use crate::chain::{Costs, Earned};
use crate::expr::syntax::Arithmetic;
use crate::expr::terms::{Evaluator, Known, StateLayout};
use crate::language::model::{ModelScope, RewardItem};
use crate::message::Result;
use crate::number::{Fraction, Number, Weight};
use crate::parallel::{self, pool};

/// The sum of some items' amounts. Where they differ in sign it is worked out in fractions, so that nothing cancels.
#[inline]
pub fn sum_of<'a, W: Weight>(
    items: impl Iterator<Item = &'a RewardItem> + Clone,
    evaluator: &mut Evaluator<'_>,
    state: &[u64],
) -> Result<W, StateError> {
    let mut sum = W::zero();
    for item in items.clone() {
        let amount: W = evaluator.amount(item.amount, state).map_err(|failure| StateError::of_reward(item, failure))?;
        if !W::EXACT && !sum.is_zero() && !amount.is_zero() && (amount < W::zero()) != (sum < W::zero()) {
            return exact_sum(&Vec::from_iter(items), evaluator, state);
        }
        sum = sum.plus(&amount);
    }
    Ok(sum)
}

#[cold]
fn exact_sum<W: Weight>(items: &[&RewardItem], evaluator: &mut Evaluator<'_>, state: &[u64]) -> Result<W, StateError> {
    let mut sum = Known::from(Fraction::zero());
    for item in items {
        let next =
            evaluator.known(item.amount, state).and_then(|amount| sum.apply(Arithmetic::Plus, &amount, usize::MAX));
        sum = next.map_err(|failure| StateError::of_reward(item, failure))?;
    }
    evaluator.rounded(&sum).map_err(|failure| StateError::of_reward(items[0], failure))
}

/// Each state's reward, and the largest share by which one is off. Empty if no item is for states.
pub fn of_states<W: Weight>(
    scope: &ModelScope,
    layout: &StateLayout,
    states: &[u64],
    items: &[RewardItem],
) -> Result<(Vec<W>, f64)> {
    let items = Vec::from_iter(items.iter().filter(|item| item.action.is_none()));
    if items.is_empty() {
        return Ok((Vec::new(), 0.0));
    }
    let guards = Index::of(&scope.terms, layout, &Vec::from_iter(items.iter().map(|item| item.guard)));
    let mut rewards = vec![W::zero(); states.len() / layout.width];
    let errors = parallel::in_chunks(&mut rewards, |first, chunk| {
        let mut evaluator = Evaluator::new(&scope.terms, layout);
        let mut enabled = Vec::new();
        let mut most = 0;
        for (reward, state) in chunk.iter_mut().zip(states[first * layout.width..].chunks_exact(layout.width)) {
            pool::check()?;
            *reward = guards
                .enabled(state, &mut evaluator, &mut enabled)
                .map_err(|(at, failure)| StateError::of_reward(items[at as usize], failure))
                .and_then(|()| sum_of(enabled.iter().map(|&at| items[at as usize]), &mut evaluator, state))
                .map_err(|mistake| mistake.error(scope, layout, state))?;
            most = most.max(enabled.len());
        }
        Result::<f64>::Ok(evaluator.worst + most as f64 * W::UNIT)
    });
    let worst = errors.into_iter().try_fold(0.0, |worst, error| error.map(|error| error.max(worst)))?;
    Ok((rewards, worst))
}

/// An event that has fired, and what it earns in one reward structure.
pub struct Firing<W> {
    pub structure: usize,
    /// Its moves among the successors.
    pub moves: Range<usize>,
    pub reward: W,
}

/// What the jumps earn in one reward structure: the mean for each state, or for each transition. Empty where no firing
/// earns.
#[derive(Clone)]
pub struct JumpRewards<W> {
    means: Vec<W>,
    /// What gains and losses cancelled in each mean, as far as the last in which any did.
    cancelled: Vec<W>,
}

impl<W: Weight> JumpRewards<W> {
    pub fn new() -> Self {
        Self { means: Vec::new(), cancelled: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.means.clear();
        self.cancelled.clear();
    }

    #[inline]
    fn push(&mut self, [gain, loss]: [W; 2], weight: &W) {
        self.means.push(gain.plus(&loss).over(weight));
        if !W::EXACT && !gain.is_zero() && !loss.is_zero() {
            self.cancelled.resize(self.means.len() - 1, W::zero());
            self.cancelled.push(W::from_f64(gain.nearest_f64().min(-loss.nearest_f64())).over(weight));
        }
    }

    /// Adds the next state. `firings` are its own in this structure, and its moves' `weights` sum to `total`.
    #[inline]
    pub fn push_state<'a>(&mut self, firings: impl Iterator<Item = &'a Firing<W>>, weights: &[W], total: &W) {
        let mut sides = [W::zero(), W::zero()];
        for Firing { moves, reward, .. } in firings {
            sides[usize::from(*reward < W::zero())].add_product(&W::total(weights[moves.clone()].iter()).0, reward);
        }
        self.push(sides, total);
    }

    /// Adds each transition of the next state's `row`, where its moves have these `places`.
    pub fn push_transitions<'a>(
        &mut self,
        firings: impl Iterator<Item = &'a Firing<W>>,
        weights: &[W],
        places: &[u32],
        row: &[W],
    ) {
        let mut sides = vec![[W::zero(), W::zero()]; row.len()];
        for Firing { moves, reward, .. } in firings {
            for at in moves.clone() {
                sides[places[at] as usize][usize::from(*reward < W::zero())].add_product(&weights[at], reward);
            }
        }
        sides.into_iter().zip(row).for_each(|(sides, weight)| self.push(sides, weight));
    }

    pub fn extend(&mut self, later: &Self) {
        if !later.cancelled.is_empty() {
            self.cancelled.resize(self.means.len(), W::zero());
            self.cancelled.extend_from_slice(&later.cancelled);
        }
        self.means.extend_from_slice(&later.means);
    }

    pub fn with_states(mut self, per_state: Vec<W>, is_by_transition: bool) -> Costs<W> {
        if !self.cancelled.is_empty() {
            self.cancelled.resize(self.means.len(), W::zero());
        }
        let mut costs = Costs::new(per_state);
        let (earned, means) = match is_by_transition {
            true => (Earned::OnTransition, &mut costs.on_transition),
            false => (Earned::PerJump, &mut costs.per_jump),
        };
        *means = self.means;
        costs.cancelled[earned as usize] = self.cancelled;
        costs
    }
}
