//! One step's probabilities among the states that a walk can reach without being stopped.

use crate::chain::{Chain, Time};
use crate::matrix::Csr;
use crate::message::words::figure;
use crate::message::{Error, Result};
use crate::number::{Bounded, Double, Number, Weight, Wide};

const MOST_STEPS: f64 = 1e15;
/// The uniformisation rate is at least this times the fastest state's rate. Every state then keeps a probability of staying,
/// which loses at most two digits to its subtraction.
const HEADROOM: f64 = 1.02;
const STOPPED: u32 = u32::MAX;

/// Refuses a time that is negative, or in discrete time no whole number of steps.
pub fn check_time(time: f64, kind: Time) -> Result<()> {
    let fault = match kind {
        _ if !(time >= 0.0 && time.is_finite()) => "a time must be a finite number, and not negative",
        Time::Discrete if time.fract() != 0.0 => "this chain moves in steps, so a time must be a whole number",
        Time::Discrete if time > MOST_STEPS => {
            return Err(Error::limit(format!("{time:e} is past the limit of 1e15 steps")));
        }
        _ => return Ok(()),
    };
    Err(Error::input(format!("{fault}, not {}", figure(time))))
}

/// A chain made ready to be run through time.
pub struct Stepper<'a, W> {
    pub(super) chain: &'a Chain<W>,
    discount: Option<W>,
    /// The states that are stepped, ascending.
    live: Vec<usize>,
    /// Each state's place in `live`.
    place: Vec<u32>,
    /// The transitions from the live states, and the most from one.
    pub(super) entries: usize,
    widest: usize,
    /// With rates, the fewest steps that a unit of time may take.
    pub(super) least_rate: Option<f64>,
}

impl<'a, W: Weight> Stepper<'a, W> {
    /// Steps all that `roots` can reach before a state that `is_stopped`. Every start must lie among the roots.
    ///
    /// With a `discount` R, a value at time t counts (1 + R)^−t, or e^−Rt with rates.
    pub fn new(chain: &'a Chain<W>, is_stopped: &dyn Fn(usize) -> bool, roots: &[usize], discount: Option<W>) -> Self {
        let (weights, mut place) = (&chain.weights, vec![STOPPED; chain.state_count()]);
        let mut is_new = |state: &usize| !is_stopped(*state) && std::mem::replace(&mut place[*state], 0) == STOPPED;
        let mut pending: Vec<usize> = roots.iter().copied().filter(&mut is_new).collect();
        if pending.len() == (0..chain.state_count()).filter(|&state| !is_stopped(state)).count() {
            pending.clear();
        }
        while let Some(state) = pending.pop() {
            pending.extend(weights.columns_of(state).iter().map(|&to| to as usize).filter(&mut is_new));
        }
        let live: Vec<usize> = (0..place.len()).filter(|&state| place[state] != STOPPED).collect();
        (0..).zip(&live).for_each(|(at, &state)| place[state] = at);
        let lengths = live.iter().map(|&state| weights.span(state).len());
        let least_rate = (chain.time == Time::Continuous).then(|| {
            let leaving = |&state: &usize| {
                weights.row(state).filter(|(to, _)| *to != state).map(|(_, rate)| rate.nearest_f64()).sum::<f64>()
            };
            let fastest = live.iter().map(leaving).fold(0.0, f64::max) + discount.as_ref().map_or(0.0, W::nearest_f64);
            HEADROOM * fastest.max(1e-300)
        });
        let (entries, widest) = (lengths.clone().sum(), lengths.max().unwrap_or(0));
        Self { chain, discount, live, place, entries, widest, least_rate }
    }

    /// The states that are stepped, ascending.
    pub fn live(&self) -> &[usize] {
        &self.live
    }

    /// For each live state, its probability in one step, or its rate, of entering a stopped state.
    pub(super) fn inflow(&self) -> Vec<(usize, Bounded<Wide>)> {
        let from = |&state: &usize| {
            let entering = self.chain.weights.row(state).filter(|(to, _)| self.place[*to] == STOPPED);
            let flow = Bounded::<Wide>::sum(entering.map(|(_, weight)| weight.lift()));
            (!flow.is_zero()).then(|| (state, self.chain.per_time(flow, self.chain.clock(state))))
        };
        self.live.iter().filter_map(from).collect()
    }

    /// A state's place among the live ones.
    #[inline]
    pub fn place(&self, state: usize) -> Option<usize> {
        Some(self.place[state]).filter(|&place| place != STOPPED).map(|place| place as usize)
    }

    /// Gives each positive entry of M, row by row: (the place it is from, the state it goes to, its probability). With
    /// rates, a unit of time takes `rate` steps.
    pub(super) fn each_entry<N: Number>(&self, rate: Option<f64>, mut take: impl FnMut(usize, usize, N)) {
        for (from, &state) in self.live.iter().enumerate() {
            let moves = self.chain.weights.row(state).filter(|(to, _)| rate.is_none() || *to != state);
            let weights = moves.clone().map(|(_, weight)| weight);
            let whole_row = W::floats(self.chain.weights.values_of(state)).filter(|_| rate.is_none());
            // Floats get what a row has in common from wide arithmetic, so their error does not grow with its length.
            let (share, stay) = if N::NARROW {
                let total = whole_row.map_or_else(|| Double::sum(weights.map(W::nearest_f64)), Double::sum_of);
                let (share, stay) = self.shares(Wide::new(total, 0), rate);
                (share.nearest_f64().is_normal().then(|| N::from_wide(share)).ok_or(share), stay.map(N::from_wide))
            } else {
                let (share, stay) = self.shares(weights.fold(N::zero(), |sum, weight| sum.plus(&weight.lift())), rate);
                (Ok(share), stay)
            };
            match share {
                Ok(share) => moves.for_each(|(to, weight)| take(from, to, weight.lift::<N>().times(&share))),
                Err(share) => moves.for_each(|(to, weight)| take(from, to, N::from_wide(weight.to_wide() * share))),
            }
            if let Some(stay) = stay {
                take(from, state, stay);
            }
        }
    }

    /// For a row of this total weight: what turns a weight into its entry of M, and an entry to add on the diagonal.
    fn shares<N: Number>(&self, total: N, rate: Option<f64>) -> (N, Option<N>) {
        let discount = self.discount.as_ref().map_or_else(N::zero, W::lift);
        let growth = N::one().plus(&discount);
        match rate {
            Some(rate) => {
                let share = N::one().over(&N::from_f64(rate));
                let stay = N::one().minus(&total.plus(&discount).times(&share));
                (share, Some(stay))
            }
            None if total.is_zero() => (N::one(), Some(N::one().over(&growth))),
            None => (N::one().over(&total.times(&growth)), None),
        }
    }

    /// The log error of what [`Stepper::each_entry`] gives.
    pub(super) fn entry_error<N: Number>(&self) -> f64 {
        let terms = (self.widest + 6) as f64;
        // A compensated sum is within (terms × u)² of the truth.
        let of_row = if N::NARROW { terms * (Wide::UNIT + terms * f64::UNIT * f64::UNIT) } else { terms * N::UNIT };
        let loss = if self.least_rate.is_some() { 1.1 / (HEADROOM - 1.0) } else { 1.0 };
        (of_row + 2.0 * self.chain.weight_error) * loss + if N::NARROW { 3.0 * N::UNIT } else { 0.0 }
    }

    /// The entries of `vectors` at the live states, by their places.
    pub(super) fn placed<N: Number>(&self, vectors: &Csr<N>) -> Csr<N> {
        let mut rows = Csr::with_capacity(vectors.rows(), vectors.entries());
        for row in 0..vectors.rows() {
            let live = vectors.row(row).filter_map(|(state, value)| Some((self.place(state)?, value)));
            live.for_each(|(place, value)| rows.push(place as u32, value.clone()));
            rows.end_row();
        }
        rows
    }

    /// The steps, or their mean, that a time takes at the least rate.
    pub(super) fn steps_in(&self, time: f64) -> Wide {
        Wide::from_f64(time).times(&Wide::from_f64(self.least_rate.unwrap_or(1.0)))
    }
}
