//! The spread of the time until a target: its first two moments, and its least and greatest value.
//!
//! Let x be the mean time still to go, and g the total of x along the way. Over an epoch of length L, with the survival
//! S and the step M,
//!
//! g = h + M^L (L x' + g'), where h is the integral of t S(t), or in steps the sum of (t + 1) S(t).
//!
//! No run through time gives h. But in a chain that moves to a copy of itself at a tiny rate r, the copy holds r t S(t).

use itertools::{Itertools, chain, iproduct};

use super::Epoch;
use crate::chain::{Chain, Time};
use crate::engine::{Engine, Observable, Paths, Reward, Starts, StepRange, Stops, Want, Wanted, widest};
use crate::message::{Error, Result};
use crate::number::{Bounded, Number, Proven, Weight};

/// The share of a walk that moves to the copy in a whole epoch, at most. It is also the error of that device.
const TINY_SHARE: f64 = 1.0 / (1u128 << 70) as f64;
/// The limit on steps × transitions, where each step is taken by itself.
const MOST_STEP_WORK: f64 = 1e9;

impl<W: Weight> Engine<'_, W> {
    /// The mean time from each state; and from each start, the total of the time still to go.
    pub fn moments_by_epochs(&mut self, tolerance: f64) -> Result<[Proven; 2]> {
        let want = Want::everywhere((0.2 * tolerance).max(1e-15));
        let [mut first, mut second] = self.at_last(self.everywhere(), |engine, _| {
            let first = engine.total(&[Reward::Time], Paths::Sure, want)?;
            engine.total(&[Reward::Values(&first)], Paths::Sure, want).map(|second| [first, second])
        })?;
        // Fractions have no tiny rate, but in one step h is 1.
        let spans = match W::EXACT {
            true => self.steps()?.map(|step| (step, step + 1.0)).collect(),
            false => self.spans(self.last_change()),
        };
        let share = self.share(0.5 * tolerance, spans.len(), 2)?;
        let states = self.chain.state_count();
        for epoch in spans.into_iter().rev().map(|span| self.epoch(span)) {
            let length = Bounded::exact(W::Fine::from_f64(epoch.length));
            let later = (0..states)
                .flat_map(|state| [first.at(state, 0), first.at(state, 0) * length.clone() + second.at(state, 0)]);
            let both = self.back_through(&epoch, &Proven::collect(2, later), &[Reward::Time], share)?;
            let own = self.weighted_survival(&epoch, share)?;
            first = both.column(0);
            second = Proven::collect(1, own.into_iter().enumerate().map(|(state, own)| own + both.at(state, 1)));
        }
        Ok([first, self.at_starts(&second)])
    }

    /// h, for each state.
    fn weighted_survival(&self, epoch: &Epoch<W>, share: f64) -> Result<Vec<Bounded<W::Fine>>> {
        let (states, kind) = (self.chain.state_count(), self.chain.time);
        let mut all = (0..states).map(|state| Bounded::indicator(self.is_live(state))).collect_vec();
        if kind == Time::Discrete && epoch.length == 1.0 {
            return Ok(all);
        }
        // A power of two, so that it rounds nothing.
        let rate = W::from_f64(TINY_SHARE / epoch.length.log2().ceil().exp2());
        let mut moves = Vec::new();
        for from in self.live_states() {
            let row = epoch.chain.transitions(from).map(|(to, weight)| (to, weight.clone()));
            let is_empty = kind == Time::Discrete && epoch.chain.weights.span(from).is_empty();
            for (to, weight) in chain!(row, is_empty.then(|| (from, W::one()))) {
                moves.extend((kind == Time::Discrete).then(|| (from, states + to, weight.times(&rate))));
                moves.extend([(from, to, weight.clone()), (states + from, states + to, weight)]);
            }
            moves.extend((kind == Time::Continuous).then(|| (from, states + from, rate.clone())));
        }
        if !moves.iter().all(|(.., weight)| weight.nearest_f64().is_normal()) {
            return Err(Error::unproven("a weight is too small for the standard deviation of a chain by time"));
        }
        let doubled =
            Chain { weight_error: epoch.chain.weight_error, ..Chain::from_transitions(2 * states, moves, kind)? };
        let stops = Stops::at(iproduct!([0, states], self.targets()).map(|(copy, target)| copy + target).collect());
        let engine = Engine::new(&doubled, Starts::at(self.live_states().collect()), stops, self.job);
        let in_copy = |state: usize| state >= states;
        let observables =
            [Reward::TimeIn(&in_copy), Reward::Time].map(|reward| Observable::Reward(reward, Wanted::Total));
        let found = engine.transient(&observables, &[epoch.length], share)?;
        let rate = Bounded { value: rate.lift::<W::Fine>(), error: 2.0 * TINY_SHARE };
        for (line, state) in self.live_states().enumerate() {
            let whole_steps = if kind == Time::Discrete { found[1].at(line, 0) } else { Bounded::zero() };
            all[state] = found[0].at(line, 0) / rate.clone() + whole_steps;
        }
        Ok(all)
    }

    /// Each step before the last change.
    fn steps(&self) -> Result<impl DoubleEndedIterator<Item = f64> + use<W>> {
        if self.last_change() * (100 + self.chain.transition_count()) as f64 > MOST_STEP_WORK {
            return Err(Error::limit(
                "the last change is past the limit for a measure that takes each step until then",
            ));
        }
        Ok((0..self.last_change() as u32).map(f64::from))
    }

    /// For each state, the fewest and the most steps until a target.
    pub(in crate::engine) fn step_ranges_by_epochs(&self) -> Result<Vec<StepRange>> {
        let mut epoch = self.last_epoch();
        let mut ranges = self.stepping(&epoch, self.everywhere()).step_ranges()?;
        if self.chain.time == Time::Continuous {
            return Ok(ranges);
        }
        let live = self.live_states().collect_vec();
        for step in self.steps()?.rev() {
            if step < epoch.begins {
                let begins = self.epoch_times()[self.epoch_times().partition_point(|&time| time <= step) - 1];
                epoch = self.epoch((begins, step + 1.0));
            }
            let later = ranges.clone();
            for &state in &live {
                let onward = match epoch.chain.weights.columns_of(state) {
                    [] => later[state],
                    columns => widest(columns.iter().map(|&to| later[to as usize])),
                };
                ranges[state] = onward.map(|(least, most)| (least + 1, most + 1));
            }
        }
        Ok(ranges)
    }
}
