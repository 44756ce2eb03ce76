//! How an answer moves with each weight: its derivative by the weight's logarithm is the flow along that transition,
//! times how much better the transition is than the state's others.

use super::earnings::Earnings;
use super::inquiry::Inquiry;
use crate::chain::{Side, Time};
use crate::graph::Fate;
use crate::message::Result;
use crate::number::{Bounded, Number, Weight, Wide, relative_error};

/// An answer that has slopes.
pub enum Quantity<'a, W> {
    Expected,
    Probability,
    /// The chance of one target.
    Absorption(usize),
    /// On the discounted inquiry, where it has a discount.
    Cost(&'a Earnings<'a, W>),
}

/// A number of either sign, and how far it may be from the truth.
#[derive(Clone, Copy)]
pub struct Signed {
    pub value: Wide,
    pub doubt: Wide,
}

impl Signed {
    pub fn zero() -> Self {
        Self { value: Wide::zero(), doubt: Wide::zero() }
    }

    pub fn of<N: Number>(number: &Bounded<N>) -> Self {
        let value = number.value.to_wide();
        Self { value, doubt: value.times(&Wide::from_f64(relative_error(number.error).min(1e300))) }
    }

    pub fn size(&self) -> Wide {
        if self.value < Wide::zero() { Wide::zero().minus(&self.value) } else { self.value }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let sum = Self { value: self.value.plus(&other.value), doubt: self.doubt.plus(&other.doubt) };
        Self { doubt: sum.doubt.plus(&sum.size().times(&Wide::from_f64(Wide::UNIT))), ..sum }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&Self { value: Wide::zero().minus(&other.value), ..*other })
    }

    /// Times a factor that is not negative.
    pub fn times(&self, factor: &Self) -> Self {
        let spread = factor.doubt.plus(&factor.value.times(&Wide::from_f64(Wide::UNIT)));
        let doubt = self.doubt.times(&factor.value.plus(&spread)).plus(&self.size().times(&spread));
        Self { value: self.value.times(&factor.value), doubt }
    }
}

/// A quantity from each state, and each transition's slope for one unit of the transposed solution at its state.
pub struct Slopes {
    pub values: Vec<Signed>,
    /// In the order of the chain's weights.
    pub by_transition: Vec<Signed>,
}

impl<W: Weight> Inquiry<'_, W> {
    /// `share` is the log error allowed to the solves.
    pub fn slopes(&mut self, quantity: &Quantity<'_, W>, share: f64) -> Result<Slopes> {
        let values =
            if W::EXACT { self.values_of::<W>(quantity, share) } else { self.values_of::<Wide>(quantity, share) }?;
        let (chain, is_discrete) = (self.chain, self.chain.time == Time::Discrete);
        let earnings = if let Quantity::Cost(earnings) = quantity { Some(earnings) } else { None };
        let growth = earnings.map_or(Bounded::exact(Wide::one()), |earnings| earnings.growth());
        let weight_of = |weight: &W| Bounded { value: weight.to_wide(), error: chain.weight_error + Wide::UNIT };
        let mut by_transition = vec![Signed::zero(); chain.transition_count()];
        let is_chance = matches!(quantity, Quantity::Probability | Quantity::Absorption(_));
        for state in self
            .live_states()
            .filter(|&state| self.fate(state) == Fate::Sure || is_chance && self.fate(state) == Fate::Unsure)
        {
            // A sure state's chance is 1 whatever its weights.
            if matches!(quantity, Quantity::Probability) && self.fate(state) == Fate::Sure {
                continue;
            }
            let span = chain.weights.span(state);
            let worth = |(at, (to, _)): (usize, (usize, &W))| {
                let paid = |side| {
                    Signed::of(&earnings.map_or_else(Bounded::zero, |earnings| {
                        earnings.on_jump(state, Some(at), to, side).times(&growth)
                    }))
                };
                let paid = paid(Side::Gains).minus(&paid(Side::Losses));
                if to == state { paid } else { paid.plus(&values[to].minus(&values[state])) }
            };
            let worths: Vec<Signed> = span.clone().zip(chain.weights.row(state)).map(worth).collect();
            let weights = chain.weights.values_of(state).iter().map(weight_of);
            // In steps the row is scaled back to 1, so a transition counts only by how it differs from the row's mean.
            let total = Bounded::total(weights.clone());
            let shares = weights
                .clone()
                .zip(&worths)
                .filter(|_| is_discrete)
                .map(|(weight, worth)| worth.times(&Signed::of(&weight.over(&total))));
            let mean = shares.fold(Signed::zero(), |sum, term| sum.plus(&term));
            for ((slope, weight), worth) in
                by_transition[span].iter_mut().zip(weights).zip(&worths).filter(|_| !is_discrete || worths.len() > 1)
            {
                *slope = worth.minus(&mean).times(&Signed::of(&weight));
            }
        }
        Ok(Slopes { values, by_transition })
    }

    fn values_of<N: Number>(&mut self, quantity: &Quantity<'_, W>, share: f64) -> Result<Vec<Signed>> {
        let chain = self.chain;
        let [gains, losses] = match quantity {
            Quantity::Expected => [self.total::<N>(&chain.clocks(), share)?, Vec::new()],
            Quantity::Probability => [self.chances(share, false)?, Vec::new()],
            Quantity::Absorption(end) => [self.chances_of(*end, share, false)?, Vec::new()],
            Quantity::Cost(earnings) => self.totals_by_side(earnings, share)?,
        };
        let signed = |x: &[Bounded<N>], state: usize| {
            x.get(state).map_or_else(Signed::zero, |x| {
                Signed::of(&Bounded {
                    value: x.value.to_wide(),
                    error: x.error + if N::EXACT { Wide::UNIT } else { 0.0 },
                })
            })
        };
        Ok((0..chain.state_count()).map(|state| signed(&gains, state).minus(&signed(&losses, state))).collect())
    }

    /// The transposed solution from one row's origin, in wide arithmetic.
    pub fn flow_of_row(&mut self, row: usize, share: f64) -> Result<Vec<Signed>> {
        if W::EXACT {
            return Ok(self.flow_from::<W>(self.origins[row], false, share)?.iter().map(Signed::of).collect());
        }
        Ok(self.flow_from::<Wide>(self.origins[row], false, share)?.iter().map(Signed::of).collect())
    }
}
