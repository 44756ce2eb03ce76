//! How an answer moves with each weight. Its derivative by the weight's logarithm is the flow along that transition,
//! times how much better the transition is than the state's others.

use super::signed::Signed;
use crate::chain::{Chain, Time};
use crate::engine::{Engine, Gradient, Partition, Paths, Reward, Want};
use crate::graph::Reach;
use crate::message::Result;
use crate::number::{Bounded, Number, Proven, Weight, Wide};

/// An answer that has derivatives.
pub enum Quantity<'a, W: Weight> {
    /// The probability of reaching a target.
    Probability,
    /// That of reaching one of these.
    Absorption(Vec<usize>),
    /// The total of some gains, less that of some losses.
    Total([Option<Reward<'a, W>>; 2]),
}

pub struct Derivatives {
    /// The quantity itself.
    pub value: Signed,
    /// In the order of the chain's weights.
    pub by_transition: Vec<Signed>,
}

impl<W: Weight> Quantity<'_, W> {
    /// From the first row, without a time limit. `tolerance` is for the values whose differences are taken.
    pub fn derivatives(&self, engine: &mut Engine<'_, W>, tolerance: f64) -> Result<Derivatives> {
        let (values, mut by_transition) = self.per_visit(engine, tolerance)?;
        let chain = engine.chain();
        let visits = engine.visits(&each_state(chain), 1e-8)?;
        for state in engine.live_states() {
            let visits = Signed::of(visits.at::<W::Fine>(0, state));
            by_transition[chain.weights.span(state)]
                .iter_mut()
                .for_each(|derivative| *derivative = *derivative * visits);
        }
        let shares = engine.starts().shares::<W::Fine>(0);
        Ok(Derivatives {
            value: shares.into_iter().map(|(state, share)| values[state] * Signed::of(share)).sum(),
            by_transition,
        })
    }

    /// The quantity from each state, and each transition's derivative for one step or unit of time in its state.
    pub fn per_visit(&self, engine: &mut Engine<'_, W>, tolerance: f64) -> Result<(Vec<Signed>, Vec<Signed>)> {
        let values = self.values(engine, Want::everywhere(tolerance))?;
        let (chain, accrual) = (engine.chain(), engine.accrual());
        let growth = accrual.growth::<W::Fine>();
        let mut by_transition = vec![Signed::zero(); chain.transition_count()];
        // A sure state's probability is 1 whatever its weights, and any other state's total is not finite.
        let matters = |&state: &usize| match self {
            Self::Probability => engine.reach()[state] == Reach::Maybe,
            Self::Absorption(_) => engine.reach()[state].is_possible(),
            Self::Total(_) => engine.reach()[state] == Reach::One,
        };
        for state in engine.live_states().filter(matters) {
            let worth = |at: usize, to: usize| {
                let paid =
                    self.net(&|reward| Signed::of(accrual.on_jump(reward, state, Some(at), to) * growth.clone()));
                if to == state { paid } else { paid + (values[to] - values[state]) }
            };
            compare_transitions(chain, state, &worth, &mut by_transition);
        }
        Ok((values, by_transition))
    }

    /// From one row, by a time.
    pub fn derivatives_by(&self, engine: &Engine<'_, W>, row: usize, time: f64) -> Result<Derivatives> {
        let is_end = |state: usize| match self {
            Self::Absorption(ends) => ends.binary_search(&state).is_ok(),
            _ => engine.reach()[state] == Reach::Target,
        };
        let Self::Total([gains, losses]) = self else {
            let later = of_total(engine, row, &Reward::Entering(&is_end), time)?;
            let at_once = engine.starts().mean::<W::Fine>(row, &|state| Bounded::indicator(is_end(state)));
            return Ok(Derivatives { value: later.value + Signed::of(at_once), ..later });
        };
        let mut net = Derivatives {
            value: Signed::zero(),
            by_transition: vec![Signed::zero(); engine.chain().transition_count()],
        };
        for (reward, is_gain) in [(gains, true), (losses, false)] {
            let Some(reward) = reward else { continue };
            let Derivatives { value, by_transition } = of_total(engine, row, reward, time)?;
            for (sum, term) in net.by_transition.iter_mut().zip(by_transition).chain([(&mut net.value, value)]) {
                *sum = if is_gain { *sum + term } else { *sum - term };
            }
        }
        Ok(net)
    }

    /// Something of the gains, less the same of the losses.
    fn net(&self, of: &dyn Fn(&Reward<'_, W>) -> Signed) -> Signed {
        let Self::Total(sides) = self else { return Signed::zero() };
        let [gains, losses] = sides.each_ref().map(|side| side.as_ref().map_or_else(Signed::zero, of));
        gains - losses
    }

    fn values(&self, engine: &mut Engine<'_, W>, want: Want) -> Result<Vec<Signed>> {
        let count = engine.chain().state_count();
        let mut total = |side: &Option<_>| {
            side.as_ref().map(|reward| engine.total(std::slice::from_ref(reward), Paths::Sure, want)).transpose()
        };
        let [gains, losses] = match self {
            Self::Total([gains, losses]) => [total(gains)?, total(losses)?],
            Self::Probability => [Some(engine.probability(want)?), None],
            Self::Absorption(ends) => {
                [Some(engine.absorption(&Partition::of(count, ends.iter().copied()), want)?), None]
            }
        };
        let at = |side: &Option<Proven>, state| {
            side.as_ref().map_or_else(Signed::zero, |side| Signed::of(side.at::<W::Fine>(state, 0)))
        };
        Ok((0..count).map(|state| at(&gains, state) - at(&losses, state)).collect())
    }
}

pub fn each_state<W: Weight>(chain: &Chain<W>) -> Partition {
    Partition::each(chain.state_count(), 0..chain.state_count())
}

/// Of one reward's total before a time.
fn of_total<W: Weight>(engine: &Engine<'_, W>, row: usize, reward: &Reward<'_, W>, time: f64) -> Result<Derivatives> {
    let Gradient { moving, staying, time_in, rate, error, doubts } = engine.gradient(row, reward, time)?;
    let (chain, accrual) = (engine.chain(), engine.accrual());
    let signed = |value: Wide, doubt: Wide| Signed::of(Bounded { value, error }) + Signed { doubt, ..Signed::zero() };
    let per_step =
        Signed::of(Bounded::one() / (accrual.growth::<W::Fine>().to() * Bounded::exact(Wide::from_f64(rate))));
    let mut found =
        Derivatives { value: Signed::zero(), by_transition: vec![Signed::zero(); chain.transition_count()] };
    for state in engine.live_states() {
        let time_in = signed(time_in[state], doubts[0]);
        found.value = found.value + time_in * Signed::of(accrual.rate::<W::Fine>(reward, state));
        let worth = |at: usize, to: usize| {
            let paid = Signed::of(accrual.on_jump::<W::Fine>(reward, state, Some(at), to)) * time_in;
            if to == state {
                paid
            } else {
                paid + (signed(moving[at], doubts[1]) - signed(staying[state], doubts[1])) * per_step
            }
        };
        compare_transitions(chain, state, &worth, &mut found.by_transition);
    }
    Ok(found)
}

/// Sets the derivatives of one state's transitions, from what each is `worth` beyond staying there.
fn compare_transitions<W: Weight>(
    chain: &Chain<W>,
    state: usize,
    worth: &dyn Fn(usize, usize) -> Signed,
    derivatives: &mut [Signed],
) {
    let (span, is_discrete) = (chain.weights.span(state), chain.time == Time::Discrete);
    if is_discrete && span.len() < 2 {
        return;
    }
    let worths = Vec::from_iter(span.clone().zip(chain.weights.row(state)).map(|(at, (to, _))| worth(at, to)));
    let clock = chain.clock::<W::Fine>(state);
    let share = |weight: &W| Signed::of(chain.per_time(Bounded::exact(weight.lift()), clock.clone()));
    let shares = Vec::from_iter(chain.weights.values_of(state).iter().map(share));
    // In steps the row is scaled back to 1, so a transition counts only by how it differs from the row's mean.
    let mean = worths.iter().zip(&shares).filter(|_| is_discrete).map(|(worth, share)| *worth * *share).sum();
    for (derivative, (worth, share)) in derivatives[span].iter_mut().zip(worths.into_iter().zip(shares)) {
        *derivative = (worth - mean) * share;
    }
}
