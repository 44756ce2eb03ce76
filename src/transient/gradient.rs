//! How a total up to a time moves with each entry of one step's matrix M.
//!
//! The total is Σ ωₘ sᵀ Mᵐ v, where ωₘ is the time spent after exactly m steps. Its derivative by Mᵢⱼ is Σ πₐ(i) Vₐ(j),
//! where πₐ is the distribution after a steps and Vₐ = ωₐ₊₁ v + M Vₐ₊₁. So one run each way serves every entry.

use super::poisson::{self, LEFT_OUT_ROOT, Poisson};
use super::stepper::Stepper;
use super::vectors::Vectors;
use crate::message::{Error, Result};
use crate::number::{Number, Weight, Wide};
use crate::parallel::pool;

/// The limit on steps × states, as every step's distribution is kept.
const MOST_KEPT: f64 = 2e7;

/// Nothing in it is negative.
pub struct Gradient {
    /// For each transition of the chain, the derivative by its entry of M. That of a stopped state is 0.
    pub moving: Vec<Wide>,
    /// For each state, the derivative by its entry on the diagonal.
    pub staying: Vec<Wide>,
    /// For each state, the time spent in it, which is the derivative by its v.
    pub time_in: Vec<Wide>,
    /// The steps in a unit of time.
    pub rate: f64,
    /// The log error of all those; and an absolute error beside it, of `time_in` and of the others.
    pub error: f64,
    pub doubts: [Wide; 2],
}

impl<W: Weight> Stepper<'_, W> {
    /// About the multiply-adds of one [`Stepper::gradient`].
    pub fn gradient_work(&self, time: f64) -> f64 {
        3.0 * self.most_steps(time) * (self.entries + self.live().len()) as f64
    }

    fn most_steps(&self, time: f64) -> f64 {
        let mean = self.steps_in(time).nearest_f64();
        if self.least_rate.is_some() && time > 0.0 { Poisson::last_count(mean) } else { mean }
    }

    /// ω, for each number of steps that matters.
    fn stays(&self, time: f64) -> Vec<Wide> {
        let count = self.most_steps(time) as usize;
        let Some(rate) = self.least_rate.filter(|_| count > 0) else { return vec![Wide::one(); count] };
        let (mut term, mut probabilities) = (Poisson::first(self.steps_in(time)), vec![Wide::zero(); count + 1]);
        while let Some(probability) = probabilities.get_mut(term.count as usize) {
            *probability = term.probability;
            term.advance();
        }
        let mut stays = vec![Wide::zero(); count + 1];
        for steps in (0..count).rev() {
            stays[steps] = stays[steps + 1] + probabilities[steps + 1] / Wide::from_f64(rate);
        }
        stays
    }

    /// For the first of `starts`, and the first of `values`.
    pub fn gradient(&self, starts: &Vectors<Wide>, values: &Vectors<Wide>, time: f64) -> Result<Gradient> {
        let (weights, size) = (&self.chain.weights, self.live().len());
        if self.most_steps(time) * size as f64 > MOST_KEPT {
            return Err(Error::limit(format!(
                "the derivatives by a time of {time} are past the limit of work; ask for an earlier time"
            )));
        }
        let mut entries = Vec::with_capacity(self.entries + size);
        self.each_entry::<Wide>(self.least_rate, |from, to, entry| {
            entries.extend(self.place(to).map(|to| (from, to, entry)))
        });
        let [start, value] =
            [starts, values].map(|vectors| super::matrix::in_full(&self.placed(&vectors.rows), 0..1, size).cells);
        let (stays, zeros) = (self.stays(time), vec![Wide::zero(); size]);
        let mut distributions = vec![start];
        for steps in 1..stays.len() {
            let mut next = zeros.clone();
            entries.iter().for_each(|(from, to, entry)| next[*to].add_product(&distributions[steps - 1][*from], entry));
            distributions.push(next);
            pool::check()?;
        }
        let rate = self.least_rate.unwrap_or(1.0);
        let steps = stays.len() as f64 + 2.0;
        let left_out = self.least_rate.map_or(0.0, |_| LEFT_OUT_ROOT * steps);
        let doubt = Wide::from_f64(left_out) * Wide::from_f64(left_out) / Wide::from_f64(rate);
        let mut gradient = Gradient {
            moving: vec![Wide::zero(); weights.entries()],
            staying: vec![Wide::zero(); weights.rows()],
            time_in: vec![Wide::zero(); weights.rows()],
            rate,
            error: starts.error
                + values.error
                + poisson::ERROR
                + 2.0 * steps * (self.entry_error::<Wide>() + (size + 8) as f64 * Wide::UNIT),
            doubts: [doubt, doubt * Wide::from_f64(steps) * Wide::total(value.iter()).0],
        };
        let mut worth = zeros;
        for (stay, distribution) in stays.iter().zip(&distributions).rev() {
            for ((&state, share), own) in self.live().iter().zip(distribution).zip(&worth) {
                gradient.time_in[state].add_product(share, stay);
                gradient.staying[state].add_product(share, own);
                for (sum, &to) in gradient.moving[weights.span(state)].iter_mut().zip(weights.columns_of(state)) {
                    if let Some(to) = self.place(to as usize) {
                        sum.add_product(share, &worth[to]);
                    }
                }
            }
            let mut earlier = Vec::from_iter(value.iter().map(|value| *value * *stay));
            entries.iter().for_each(|(from, to, entry)| earlier[*from].add_product(entry, &worth[*to]));
            worth = earlier;
            pool::check()?;
        }
        Ok(gradient)
    }
}
