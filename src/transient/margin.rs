//! How far a probability of having stopped is above a level, at any time.

use super::trend::{Decayed, Trend};
use super::walk::{TOP, Walk};
use crate::number::{Double, Number, Wide};

/// Bounds on how far one start's probability is above a level: from the steps so far, and from the trend beyond them. A
/// `side` of 1 gives the upper bound, and −1 the lower.
pub struct Margin<'a> {
    pub walk: &'a Walk<'a>,
    pub trend: &'a Trend,
    /// With rates, every start's total at every step so far.
    pub kept: &'a [Double],
    pub start: usize,
    pub level: Double,
    /// The relative error of the readings, and an absolute one beside it.
    pub error: f64,
    pub doubt: f64,
}

impl Margin<'_> {
    /// After the whole steps in `steps`.
    pub fn margin_at(&self, steps: f64, side: f64) -> f64 {
        let (steps, done) = (steps.floor().max(0.0), self.walk.steps as f64);
        if steps > done {
            return self.beyond(steps, side, &|decay| Decayed::after(steps - done, decay));
        }
        let kept = self.kept.get(steps as usize * self.walk.readings.len() + self.start);
        self.margin(kept.copied().unwrap_or(self.walk.readings[self.start].total), 0.0, side)
    }

    fn margin(&self, total: Double, more: f64, side: f64) -> f64 {
        let margin = (total + -self.level).high;
        margin
            + more
            + side * (1.01 * self.error * (total.high + more) + self.doubt + 4.0 * f64::UNIT * (margin.abs() + more))
    }

    fn beyond(&self, steps: f64, side: f64, decayed: &dyn Fn(f64) -> Decayed) -> f64 {
        let (trend, reading) = (self.trend, self.walk.readings[self.start]);
        let total = |decay: f64| decayed(decay).total.nearest_f64() * (1.0 + side * 200.0 * f64::UNIT);
        let stray = (trend.dust * steps + self.walk.raised()) * steps;
        let more = if side < 0.0 {
            (trend.lasting[self.start] * total(trend.most_decay) - stray).max(0.0)
        } else {
            let by_decay =
                (trend.least_decay * steps > -1e-3).then(|| reading.now.high * total(trend.least_decay) + stray);
            by_decay.unwrap_or(f64::INFINITY).min(trend.ceiling * total(0.0) + stray)
        };
        // No probability is above 1, and that keeps the sums below in range.
        self.margin(reading.total, more.min(1e300), side)
    }

    /// With rates, after a Poisson number of steps with this mean.
    pub fn margin_by(&self, mean: f64, side: f64) -> f64 {
        let done = self.walk.steps as f64;
        if Decayed::is_far(mean, done) {
            let nothing = Decayed { now: Wide::zero(), total: Wide::zero(), error: 0.0 };
            let decayed = |decay: f64| {
                if side < 0.0 && decay > 0.5 { nothing } else { Decayed::over_poisson(mean, done, decay.min(0.5)) }
            };
            return self.beyond(2.0 * mean, side, &decayed) + side * 1e-100 * self.walk.readings[self.start].total.high;
        }
        // The probabilities are in proportion to that of the mode, which does not change the sign.
        let (mode, mut sum, mut size, mut terms) = (mean.floor(), 0.0, 0.0, 0.0);
        for step in [1.0, -1.0] {
            let (mut count, mut probability) =
                if step > 0.0 { (mode, 1e-10) } else { (mode - 1.0, 1e-10 * mode / mean) };
            while count >= 0.0 && probability > 1e-60 {
                let term = probability * self.margin_at(count, side);
                (sum, size, terms) = (sum + term, size + term.abs(), terms + 1.0);
                probability *= if step > 0.0 { mean / (count + 1.0) } else { count / mean };
                count += step;
            }
        }
        // A margin that was cut off is at most the level below 0, or the whole first vector for each step above it.
        let cut = if side < 0.0 { self.level.high } else { TOP * (mean + 100.0) };
        sum + side * (4.0 * terms * f64::UNIT * size + 1e-60 * (mean + 100.0) * cut)
    }
}
