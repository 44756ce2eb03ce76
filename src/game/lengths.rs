//! The distribution of a game's length, and what follows from it.

use crate::analysis::{Histogram, least_probability};
use crate::chain::Time;
use crate::number::{Number, Value, Wide, relative_error};

pub struct Lengths {
    /// P(the game lasts n turns), but for `lost`.
    pub chances: Vec<Wide>,
    /// Their log error.
    pub error: f64,
    /// At most this much mass is missing, by underflow too.
    pub lost: f64,
    /// The missing games' root mean square length is at most this, and so is every length in `chances`.
    pub reach: f64,
}

impl Lengths {
    fn total_of(&self, value: impl Fn(Wide) -> Wide) -> Wide {
        let terms =
            self.chances.iter().enumerate().map(|(turns, chance)| chance.times(&value(Wide::from_f64(turns as f64))));
        terms.fold(Wide::zero(), |sum, term| sum.plus(&term))
    }

    pub fn mean(&self) -> Wide {
        self.total_of(|turns| turns)
    }

    /// The standard deviation, if it is good to `allowed`. It is summed about the mean, so nothing cancels.
    pub fn std_dev(&self, allowed: f64) -> Value {
        if self.lost == 0.0 && self.chances.iter().filter(|chance| !chance.is_zero()).count() == 1 {
            return Value::Float(0.0);
        }
        let mean = self.mean().over(&self.total_of(|_| Wide::one()));
        let variance = self.total_of(|turns| turns.minus(&mean).times(&turns.minus(&mean))).nearest_f64();
        // Reweighting by e^±λ changes a variance by at most that factor, whatever it does to the mean.
        let doubt = 2.0 * relative_error(self.error) * variance
            + 2.0 * self.lost * self.reach * self.reach
            + (1e-24 * self.reach).powi(2);
        if doubt <= allowed.min(0.5) * variance { Value::Float(variance.sqrt()) } else { Value::Undefined }
    }

    pub fn quantile(&self, level: f64) -> Value {
        let (aim, mut ended) = (least_probability(level, Time::Discrete).to_wide(), Wide::zero());
        for (turns, &chance) in self.chances.iter().enumerate() {
            ended = ended + chance;
            let (margin, doubt) =
                ((ended - aim).nearest_f64(), (relative_error(self.error) + 1e-22) * ended.nearest_f64());
            if aim.is_zero() || margin > doubt {
                return Value::Float(turns as f64);
            }
            if turns > 0 && margin + self.lost >= -doubt {
                break;
            }
        }
        Value::Undefined
    }

    pub fn histogram(&self) -> Option<Histogram> {
        let mut rest = self.chances.get(1..)?;
        Histogram::collect(1.0, 1.0, |doublings| {
            let bin = rest.split_off(..rest.len().min(1 << doublings))?;
            (!bin.is_empty()).then(|| bin.iter().map(Wide::nearest_f64).sum())
        })
    }
}
