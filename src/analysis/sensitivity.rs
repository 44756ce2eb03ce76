//! Which transition moves an answer most.

use super::derivatives::{Derivatives, Quantity};
use super::inquiry::Inquiry;
use super::measure::Measure;
use super::report::{Elasticity, Sensitivity};
use super::signed::Signed;
use crate::engine::Reward;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Weight, Wide};

/// Each elasticity is good to this share of the greatest.
const TOLERANCE: f64 = 1e-6;
/// Where all are this small, they are given as 0. Rounding cannot tell that from an answer that the weights do not move.
const NEGLIGIBLE: f64 = 1e-17;
/// The limit on multiply-adds for derivatives by a time: some seconds.
pub const MOST_TIMED_WORK: f64 = 1.5e9;

impl<'a, W: Weight> Inquiry<'a, W> {
    /// What a measure that is one number is, for its derivatives. A cost is that of the first payoff.
    pub fn quantity(&self, measure: Measure) -> Quantity<'a, W> {
        match measure {
            Measure::Expected => Quantity::Total([Some(Reward::Time), None]),
            Measure::Cost => Quantity::Total(self.scope.sides(0, self.scope.question.half_cycle)),
            _ => Quantity::Probability,
        }
    }

    /// The `top` greatest elasticities from the one row, or all if that is 0.
    pub fn sensitivity(&mut self, measure: Measure, top: usize) -> Result<Sensitivity> {
        let no_elasticity =
            |why: &str| Error::input(message![Setting::Sensitivity.to(measure.name()), " has no answer here: ", why]);
        let (quantity, time) = (self.quantity(measure), self.scope.times.last().copied());
        if time.is_none() && measure != Measure::Probability && !self.engine_for(measure).is_sure(0) {
            return Err(no_elasticity("a target may never be reached, so the total is not finite"));
        }
        if self.engine_for(measure).gradient_work(time.as_slice()) > MOST_TIMED_WORK {
            return Err(Error::limit(message![
                Setting::Sensitivity,
                " by this time is past the limit of work; ask for an earlier time"
            ]));
        }
        // The derivatives are differences, so they may need far more digits than the answer. By a time they have all.
        for tolerance in [1e-10, 1e-15, 1e-23].into_iter().take(if time.is_some() { 1 } else { 3 }) {
            let engine = self.engine_for(measure);
            let derivatives = match time {
                Some(time) => quantity.derivatives_by(engine, 0, time)?,
                None => quantity.derivatives(engine, tolerance)?,
            };
            if derivatives.value.value.is_zero() && derivatives.value.doubt.nearest_f64() == 0.0 {
                return Err(no_elasticity("the value is 0, and no share of 0 can be taken"));
            }
            if let Some(mut elasticities) = self.elasticities(&derivatives) {
                elasticities.truncate(if top == 0 { usize::MAX } else { top });
                let mut found = Sensitivity { measure, time, elasticities, error: TOLERANCE };
                if found.greatest() == 0.0 {
                    found.error = NEGLIGIBLE;
                }
                return Ok(found);
            }
        }
        Err(Error::unproven(message!["too many digits cancel for ", Setting::Sensitivity, " to be proven"]))
    }

    /// The greatest first, if they are known well enough.
    fn elasticities(&self, Derivatives { value, by_transition }: &Derivatives) -> Option<Vec<Elasticity>> {
        let error = (value.doubt / value.size()).nearest_f64();
        if value.value.is_zero() || error > 1e-7 {
            return None;
        }
        let inverse = Signed::of(Bounded { value: Wide::one() / value.size(), error: 2.0 * error + Wide::UNIT });
        let sign = if value.value < Wide::zero() { -1.0 } else { 1.0 };
        let (mut found, mut doubt) = (Vec::new(), 0.0f64);
        for from in self.engine.live_states() {
            for (at, (to, _)) in self.chain.weights.span(from).zip(self.chain.weights.row(from)) {
                let elasticity = by_transition[at] * inverse;
                doubt = doubt.max(elasticity.doubt.nearest_f64());
                found.push(Elasticity {
                    from,
                    to,
                    elasticity: if elasticity.is_clear() { sign * elasticity.value.nearest_f64() } else { 0.0 },
                });
            }
        }
        found.sort_by(|a, b| b.elasticity.abs().total_cmp(&a.elasticity.abs()));
        let greatest = found.first().map_or(0.0, |first| first.elasticity.abs());
        (doubt <= 0.4 * TOLERANCE * greatest || greatest == 0.0 && doubt <= 0.4 * NEGLIGIBLE).then_some(found)
    }
}
