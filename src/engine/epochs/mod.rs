//! The engine's operations on a chain, or payoffs, that change with time: step through the changes, and solve the rest.
//!
//! Between two changes lies an epoch, in which a plain engine runs the chain of that time. The last epoch lasts for ever.
//! `backward` carries values from it to the start, and `forward` carries the starts to it. Both only add and multiply
//! what is not negative, so the log errors of the epochs add up. A share that underflows on the way forward adds an
//! absolute error too, which a large reward can magnify.
//!
//! The engine's own chain has every transition that there ever is. It serves only to tell which states can matter.

mod backward;
mod forward;
mod moments;

use itertools::{Itertools, chain};

use super::prepared::Engine;
use super::reward::Reward;
use super::starts::Starts;
use crate::chain::{Chain, Costs, Payoffs, Time};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Double, Number, Weight};
use crate::solver::Trace;

/// The limit on epochs × vectors × transitions: some minutes.
const MOST_WORK: f64 = 1e10;
/// No run through an epoch is asked for less than this, which floats can give.
const LEAST_SHARE: f64 = 2e-14;

pub struct Epochs {
    /// When each begins, ascending from 0.
    times: Vec<f64>,
    /// For each state that can matter, whether a walk that starts there is sure to reach a target.
    pub(super) is_sure: Vec<bool>,
    pub(super) trace: Trace,
}

impl Epochs {
    /// The same for another engine.
    pub(super) fn fresh(&self) -> Self {
        Self { times: self.times.clone(), is_sure: self.is_sure.clone(), trace: Trace::default() }
    }
}

/// An epoch, or a part of one, with its chain.
struct Epoch<W> {
    begins: f64,
    length: f64,
    chain: Chain<W>,
}

impl<'a, W: Weight> Engine<'a, W> {
    /// The same engine, made aware of the changes of its chain and of these payoffs, if there are any.
    pub fn through_changes(mut self, payoffs: &Payoffs<W>, half_cycle: bool) -> Result<Self> {
        // By the trapezoid rule, the step before a change earns a part of the new payoff.
        let before = payoffs.changes().filter(|_| half_cycle).map(|time| time - 1.0);
        let times = chain!([0.0], self.chain.changes().iter().copied(), payoffs.changes(), before);
        let times = times.sorted_by(f64::total_cmp).dedup().collect_vec();
        if times.len() == 1 {
            return Ok(self);
        }
        if W::EXACT && self.chain.time == Time::Continuous {
            let why =
                " cannot serve a chain whose rates or payoffs change with time, since its answers are no fractions";
            return Err(Error::input(message![Setting::Exact, why]));
        }
        self.epochs = Some(Epochs { times, is_sure: Vec::new(), trace: Trace::default() });
        let is_sure = self.sure_states()?;
        self.epochs = self.epochs.map(|epochs| Epochs { is_sure, ..epochs });
        Ok(self)
    }

    /// Whether the chain or the payoffs change with time.
    pub fn has_epochs(&self) -> bool {
        self.epochs.is_some()
    }

    /// The states from which no target can be reached after the last change, if some start can be there then.
    pub fn stuck_at_last(&self) -> Vec<u32> {
        use crate::graph::Reach::{Bottom, Zero};
        if (0..self.starts.len()).all(|row| self.is_sure(row)) {
            return Vec::new();
        }
        let last = self.last_epoch();
        let engine = self.stepping(&last, self.everywhere());
        [engine.states(Bottom), engine.states(Zero)].concat()
    }

    pub(super) fn last_closed_classes(&self) -> Vec<Vec<u32>> {
        self.stepping(&self.last_epoch(), self.everywhere()).closed_classes()
    }

    fn epoch_times(&self) -> &[f64] {
        self.epochs.as_ref().map_or(&[0.0], |epochs| &epochs.times)
    }

    /// The beginning and the end of each epoch before `horizon`, which ends the last of them.
    fn spans(&self, horizon: f64) -> Vec<(f64, f64)> {
        let begun = self.epoch_times().iter().copied().take_while(|&time| time < horizon);
        begun.chain([horizon]).tuple_windows().collect()
    }

    fn last_change(&self) -> f64 {
        self.epoch_times().last().copied().unwrap_or_default()
    }

    fn epoch(&self, (begins, ends): (f64, f64)) -> Epoch<W> {
        let mut epoch = Epoch { begins, length: f64::INFINITY, chain: self.chain.unnamed_at(begins) };
        if ends.is_finite() {
            epoch.length = epoch.elapsed(&[ends])[0];
        }
        epoch
    }

    fn last_epoch(&self) -> Epoch<W> {
        self.epoch((self.last_change(), f64::INFINITY))
    }

    /// A start in each state that can matter.
    fn everywhere(&self) -> Starts<W> {
        Starts::at(self.live_states().collect())
    }

    /// An epoch's engine for runs through time, which need no weights for the discount.
    fn stepping<'e>(&self, epoch: &'e Epoch<W>, starts: Starts<W>) -> Engine<'e, W> {
        Engine { discount: self.discount.clone(), ..Engine::new(&epoch.chain, starts, self.stops.clone(), self.job) }
    }

    /// What `solve` finds in the last epoch.
    fn at_last<T>(
        &mut self,
        starts: Starts<W>,
        solve: impl FnOnce(&mut Engine<'_, W>, &Epoch<W>) -> Result<T>,
    ) -> Result<T> {
        let last = self.last_epoch();
        let stops = super::Stops { targets: self.targets().to_vec(), avoided: self.stops.avoided.clone() };
        let mut engine = Engine::new(&last.chain, starts, stops, self.job);
        if let Some((rate, _)) = &self.discount {
            engine = engine.discounted(rate)?;
        }
        let found = solve(&mut engine, &last);
        let trace = engine.take_trace();
        if let Some(epochs) = &mut self.epochs {
            epochs.trace.append(trace);
        }
        found
    }

    /// The log error allowed to each of so many runs of so many vectors, unless they are past the limit of work.
    fn share(&self, tolerance: f64, runs: usize, vectors: usize) -> Result<f64> {
        let size = self.chain.transition_count() + self.chain.state_count();
        if runs as f64 * vectors as f64 * size as f64 > MOST_WORK {
            let fault =
                format!("taking {vectors} vectors through {runs} changes of this chain is past the limit of work; ");
            return Err(Error::limit(message![fault, "report fewer states with ", Setting::From, ", or fewer times"]));
        }
        Ok((tolerance / runs.max(1) as f64).max(LEAST_SHARE))
    }

    /// The payoffs of each reward that has its own by time: in this epoch, and just after it if it is one step.
    fn costs_in<'r>(&self, epoch: &Epoch<W>, rewards: &[&Reward<'r, W>]) -> Vec<EpochCosts<'r, W>> {
        let of = |reward: &&Reward<'r, W>| {
            let Reward::ByTime { payoffs, name, .. } = reward else { return None };
            let next = if epoch.length == 1.0 { epoch.begins + 1.0 } else { epoch.begins };
            Some((
                payoffs.at_time(epoch.begins)[*name].for_part(self.chain, &epoch.chain),
                &payoffs.at_time(next)[*name],
            ))
        };
        rewards.iter().map(of).collect()
    }
}

type EpochCosts<'r, W> = Option<(Costs<W>, &'r Costs<W>)>;

/// A reward as one epoch's engine takes it.
fn in_epoch<'r, W: Weight>(reward: &Reward<'r, W>, costs: &'r EpochCosts<'r, W>) -> Reward<'r, W> {
    match (*reward, costs) {
        (Reward::ByTime { side, half_cycle: true, .. }, Some((costs, after))) => {
            Reward::Trapezoid { costs, after, side }
        }
        (Reward::ByTime { side, .. }, Some((costs, _))) => Reward::Model { costs, side, half_cycle: false },
        _ => *reward,
    }
}

impl<W: Weight> Epoch<W> {
    /// How long after its beginning these times are. To round one is to scale every rate a little.
    fn elapsed(&mut self, times: &[f64]) -> Vec<f64> {
        let exact = times.iter().map(|&time| Double::from(time) + -self.begins).collect_vec();
        if exact.iter().any(|elapsed| elapsed.low != 0.0) {
            self.chain.weight_error += 2.0 * f64::UNIT;
        }
        exact.iter().map(|elapsed| elapsed.high).collect()
    }
}
