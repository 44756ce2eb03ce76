//! Which transition moves an answer most.

use super::inquiry::Inquiry;
use super::question::Measure;
use super::report::Elasticity;
use super::slopes::{Quantity, Signed};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Weight, Wide};

/// Each elasticity is good to this share of the greatest.
pub const SENSITIVITY_TOLERANCE: f64 = 1e-6;
/// Where all are this small, they are given as 0: the answer does not depend on the weights.
const NEGLIGIBLE: f64 = 1e-17;

impl<W: Weight> Inquiry<'_, W> {
    /// The `top` greatest elasticities from the one origin, or all if that is 0.
    pub fn sensitivity(&mut self, measure: Measure, quantity: &Quantity<'_, W>, top: usize) -> Result<Vec<Elasticity>> {
        let origin = self.origins[0];
        let no_elasticity =
            |why: &str| Error::input(message![Setting::Sensitivity.to(measure.name()), " has no answer here: ", why]);
        if measure != Measure::Probability && !self.is_sure(origin) {
            return Err(no_elasticity("a target may never be reached, so the total is not finite"));
        }
        // The slopes are differences, so they may need far more digits than the answer.
        for share in [1e-10, 1e-15, 1e-23] {
            let (slopes, flow) = (self.slopes(quantity, share)?, self.flow_of_row(0, 1e-8)?);
            let terms = origin
                .shares::<Wide>()
                .into_iter()
                .map(|(state, share)| slopes.values[state].times(&Signed::of(&share)));
            let answer = terms.fold(Signed::zero(), |sum, term| sum.plus(&term));
            if answer.value.is_zero() && answer.doubt.is_zero() {
                return Err(no_elasticity("the value is 0, and no share of 0 can be taken"));
            }
            let error = answer.doubt.over(&answer.size()).nearest_f64();
            let inverse = Signed::of(&Bounded { value: Wide::one().over(&answer.size()), error: 2.0 * error });
            if answer.value.is_zero() || error > 1e-7 {
                continue;
            }
            let (mut found, mut doubt, sign) = (Vec::new(), 0.0f64, answer.value.nearest_f64().signum());
            for from in self.live_states() {
                let scale = flow[from].times(&inverse);
                for (at, (to, _)) in self.chain.weights.span(from).zip(self.chain.weights.row(from)) {
                    let elasticity = slopes.by_transition[at].times(&scale);
                    doubt = doubt.max(elasticity.doubt.nearest_f64());
                    let is_known = elasticity.size() > elasticity.doubt;
                    found.push(Elasticity {
                        from,
                        to,
                        elasticity: if is_known { sign * elasticity.value.nearest_f64() } else { 0.0 },
                    });
                }
            }
            found.sort_by(|a, b| b.elasticity.abs().total_cmp(&a.elasticity.abs()));
            let greatest = found.first().map_or(0.0, |first| first.elasticity.abs());
            if doubt <= 0.4 * SENSITIVITY_TOLERANCE * greatest || greatest == 0.0 && doubt <= NEGLIGIBLE {
                found.truncate(if top == 0 { usize::MAX } else { top });
                return Ok(found);
            }
        }
        Err(Error::unproven(message!["too many digits cancel for ", Setting::Sensitivity, " to be proven"]))
    }
}
