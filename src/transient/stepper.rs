//! One step's chances among the states that a walk can reach without being stopped.

use crate::chain::{Chain, Time};
use crate::matrix::Csr;
use crate::message::words::figure;
use crate::message::{Error, Result};
use crate::number::{Bounded, Number, Weight, Wide};

const MOST_STEPS: f64 = 1e15;
/// Uniformisation's pace is at least this times the fastest state's rate. Every state then keeps a chance of staying,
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
    chain: &'a Chain<W>,
    discount: Option<W>,
    /// The states that are stepped, ascending.
    live: Vec<usize>,
    /// Each state's place in `live`.
    place: Vec<u32>,
    /// The transitions from the live states, and the most from one.
    pub(super) entries: usize,
    widest: usize,
    /// With rates, the fewest steps that a unit of time may take.
    pub(super) least_pace: Option<f64>,
}

impl<'a, W: Weight> Stepper<'a, W> {
    /// Steps all that `roots` can reach before a state that `is_stopped`. Every start must lie among the roots.
    ///
    /// With a `discount` R, a value at time t counts (1 + R)^−t, or e^−Rt with rates.
    pub fn new(chain: &'a Chain<W>, is_stopped: &dyn Fn(usize) -> bool, roots: &[usize], discount: Option<W>) -> Self {
        let (weights, mut place) = (&chain.weights, vec![STOPPED; chain.state_count()]);
        let mut is_new = |state: &usize| !is_stopped(*state) && std::mem::replace(&mut place[*state], 0) == STOPPED;
        let mut pending: Vec<usize> = roots.iter().copied().filter(&mut is_new).collect();
        while let Some(state) = pending.pop() {
            pending.extend(weights.columns_of(state).iter().map(|&to| to as usize).filter(&mut is_new));
        }
        let live: Vec<usize> = (0..place.len()).filter(|&state| place[state] != STOPPED).collect();
        (0..).zip(&live).for_each(|(at, &state)| place[state] = at);
        let lengths = live.iter().map(|&state| weights.span(state).len());
        let least_pace = (chain.time == Time::Continuous).then(|| {
            let leaving = |&state: &usize| {
                weights.row(state).filter(|(to, _)| *to != state).map(|(_, rate)| rate.nearest_f64()).sum::<f64>()
            };
            let fastest = live.iter().map(leaving).fold(0.0, f64::max) + discount.as_ref().map_or(0.0, W::nearest_f64);
            HEADROOM * fastest.max(1e-300)
        });
        let (entries, widest) = (lengths.clone().sum(), lengths.max().unwrap_or(0));
        Self { chain, discount, live, place, entries, widest, least_pace }
    }

    /// The states that are stepped, ascending.
    pub fn live(&self) -> &[usize] {
        &self.live
    }

    /// For each live state, its chance in one step, or its rate, of entering a stopped state that `counts`.
    pub fn inflow<N: Number>(&self, counts: &dyn Fn(usize) -> bool) -> Vec<(usize, Bounded<N>)> {
        let from = |&state: &usize| {
            let entering = self.chain.weights.row(state).filter(|(to, _)| self.place[*to] == STOPPED && counts(*to));
            let flow = Bounded::<N>::sum(entering.map(|(_, weight)| weight.lift()));
            (!flow.is_zero()).then(|| (state, self.per_time(state, &flow)))
        };
        self.live.iter().filter_map(from).collect()
    }

    /// What a total of weights from `state` comes to in one step, or one unit of time.
    pub fn per_time<N: Number>(&self, state: usize, weight: &Bounded<N>) -> Bounded<N> {
        let Bounded { value, error } = weight.over(&self.chain.clock(state));
        Bounded { value, error: error + if weight.is_zero() { 0.0 } else { 2.0 * self.chain.weight_error } }
    }

    /// A state's place among the live ones.
    pub(super) fn place(&self, state: usize) -> Option<usize> {
        Some(self.place[state]).filter(|&place| place != STOPPED).map(|place| place as usize)
    }

    /// Gives each positive entry of M, row by row: (the place it is from, the state it goes to, its chance). With rates, a
    /// unit of time takes `pace` steps.
    pub(super) fn each_chance<N: Number>(&self, pace: Option<f64>, take: &mut dyn FnMut(usize, usize, N)) {
        let discount = self.discount.as_ref().map_or_else(N::zero, W::lift);
        for (from, &state) in self.live.iter().enumerate() {
            let moves = self.chain.weights.row(state).filter(|(to, _)| pace.is_none() || *to != state);
            let total = moves.clone().fold(N::zero(), |sum, (_, weight)| sum.plus(&weight.lift()));
            let share = match pace {
                Some(pace) => N::one().over(&N::from_f64(pace)),
                None if total.is_zero() => {
                    take(from, state, N::one().over(&N::one().plus(&discount)));
                    continue;
                }
                None => N::one().over(&total.times(&N::one().plus(&discount))),
            };
            moves.for_each(|(to, weight)| take(from, to, weight.lift::<N>().times(&share)));
            if pace.is_some() {
                take(from, state, N::one().minus(&total.plus(&discount).times(&share)));
            }
        }
    }

    /// The log error of what [`Stepper::each_chance`] gives in an arithmetic with this unit.
    pub(super) fn chance_error(&self, unit: f64) -> f64 {
        let error = (self.widest + 6) as f64 * unit + 2.0 * self.chain.weight_error;
        if self.least_pace.is_some() { error * 1.1 / (HEADROOM - 1.0) } else { error }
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

    /// The steps, or their mean, that a time takes at the least pace.
    pub(super) fn steps_in(&self, time: f64) -> Wide {
        Wide::from_f64(time).times(&Wide::from_f64(self.least_pace.unwrap_or(1.0)))
    }
}
