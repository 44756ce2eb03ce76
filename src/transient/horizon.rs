//! Steps a walk until what its probes read at each of some times is proven.

use super::poisson::{self, LEFT_OUT_ROOT, Poisson};
use super::trend::{Decayed, Trend};
use super::vectors::Wanted;
use super::walk::{Gauge, TOP, Walk};
use crate::message::Result;
use crate::number::{Bounded, Double, Number, Wide, log_error};
use crate::parallel::in_chunks;
use crate::parallel::pool;

/// A value under 1e-320 need only be proven that small.
const TINY_ROOT: f64 = 1e-160;

/// Takes a time's place, and the values by then.
type Enter<'a> = &'a mut dyn FnMut(usize, &[Bounded<Wide>]) -> Result<()>;

/// The times to reach, and how.
pub struct Stopping<'a> {
    /// The steps to each time, ascending; with rates, their mean.
    pub steps: &'a [Wide],
    /// The steps in a unit of time, with rates.
    pub rate: Option<f64>,
    /// For each probe.
    pub wanted: &'a dyn Fn(usize) -> Wanted,
    /// The relative error that stopping early may add.
    pub tolerance: f64,
    /// Past this many steps, the walk goes on only while its shape is settling fast, and never past `most_steps`.
    pub trial_steps: f64,
    pub most_steps: f64,
}

/// A time whose Poisson probabilities have begun to matter: the next of them, and the readings so far, weighted by them.
struct Window {
    term: Poisson,
    sums: Vec<Gauge>,
}

impl Window {
    fn add(&mut self, readings: &[Gauge]) {
        // In two factors, since the probability may be under the range of a float while its product with a reading is not.
        let first = self.term.probability.nearest_f64().max(1e-280);
        let second = self.term.probability.over(&Wide::from_f64(first)).nearest_f64();
        in_chunks(&mut self.sums, |at, sums| {
            for (sum, reading) in sums.iter_mut().zip(&readings[at..]) {
                sum.now = sum.now + reading.now.high * first * second;
                sum.total = sum.total + reading.total.high * first * second;
            }
        });
        self.term.advance();
    }
}

/// What the steps still to come can make of a reading of 1.
struct Future {
    /// The probability that the time has not come yet.
    probability: Wide,
    least: Decayed,
    most: Option<Decayed>,
    /// Without any decay.
    level: Decayed,
}

impl Stopping<'_> {
    /// Shows `enter` the parts that are wanted of each probe, at each time. False if the steps that are allowed do not
    /// suffice.
    pub fn reach(&self, mut walk: Walk<'_>, enter: Enter<'_>) -> Result<bool> {
        let mut done = 0;
        let mut windows = std::collections::VecDeque::<Window>::new();
        let (mut next_look, mut next_trial, mut spread) = (8, self.trial_steps / 2.0, f64::INFINITY);
        let last = self.steps.last().map_or(0.0, Wide::nearest_f64);
        loop {
            let steps = walk.steps as f64;
            let is_now = |time: &Wide| time.nearest_f64() == steps && (self.rate.is_none() || time.is_zero());
            while self.steps.get(done).is_some_and(is_now) {
                enter(done, &self.as_read(&walk))?;
                done += 1;
            }
            if walk.steps >= next_look && done < self.steps.len() {
                next_look += 8.max(walk.steps / 24);
                let slack = |_| 0.25 * self.tolerance / last;
                let trend = Trend::of(&walk, (last > 1.25 * steps).then_some(&slack));
                while let Some(courses) =
                    self.steps.get(done).and_then(|time| self.enclose(&walk, &trend, *time, windows.front()))
                {
                    enter(done, &courses)?;
                    done += 1;
                    windows.pop_front();
                    pool::check()?;
                }
            }
            if done == self.steps.len() {
                return Ok(true);
            }
            if steps >= next_trial {
                let before = std::mem::replace(&mut spread, Trend::spread(&walk));
                if steps >= self.most_steps
                    || steps >= self.trial_steps
                        && (8.0 * spread).partial_cmp(&before) != Some(std::cmp::Ordering::Less)
                {
                    return Ok(false);
                }
                next_trial = (2.0 * steps).max(self.trial_steps).min(self.most_steps);
            }
            let is_due = |time: &&Wide| self.rate.is_some() && Poisson::first_count(time.nearest_f64()) <= walk.steps;
            while let Some(time) = self.steps.get(done + windows.len()).filter(is_due) {
                windows.push_back(Window {
                    term: Poisson::first(*time),
                    sums: vec![Gauge::default(); walk.readings.len()],
                });
            }
            windows.iter_mut().for_each(|window| window.add(&walk.readings));
            walk.step();
            pool::check()?;
            if walk.steps.is_multiple_of(64) {
                log::trace!("step {} of at most about {last:.0}", walk.steps);
            }
        }
    }

    /// The courses at the walk's own step.
    fn as_read(&self, walk: &Walk<'_>) -> Vec<Bounded<Wide>> {
        let mut parts = Vec::with_capacity(walk.readings.len());
        for (probe, reading) in walk.readings.iter().enumerate() {
            for &is_total in (self.wanted)(probe).parts() {
                let (value, count) = if is_total { (reading.total, walk.steps as f64) } else { (reading.now, 1.0) };
                let doubt = Wide::from_f64(if value.high == 0.0 { 0.0 } else { count * walk.raised() });
                parts.push(bounded(wide(value), Wide::zero(), doubt, walk.unit(probe), walk.error()));
            }
        }
        parts
    }

    fn future(&self, done: u64, trend: &Trend, time: Wide, window: Option<&Window>) -> Option<Future> {
        let (mean, steps) = (time.nearest_f64(), done as f64);
        let least_decay = Some(trend.least_decay).filter(|decay| *decay >= -1e-3 / (mean + 1000.0));
        let (probability, [least, most, level]) = if self.rate.is_none() {
            (
                Wide::one(),
                [trend.most_decay, least_decay.unwrap_or(0.0), 0.0].map(|decay| Decayed::after(mean - steps, decay)),
            )
        } else if Decayed::is_far(mean, steps) {
            let far = |decay: f64| Decayed::over_poisson(mean, steps, decay.min(0.5));
            let at_once = Decayed { now: Wide::zero(), total: Wide::one(), error: poisson::ERROR };
            let least = if trend.most_decay <= 0.5 { far(trend.most_decay) } else { at_once };
            (Wide::one(), [least, far(least_decay.unwrap_or(0.0)), far(0.0)])
        } else if steps >= mean || (trend.most_decay - trend.least_decay) * (mean - steps) < 1e-3 {
            let term = window.map_or_else(|| Poisson::first(time), |window| window.term);
            let (probability, sums) = term.rest(done, &[trend.most_decay, least_decay.unwrap_or(0.0), 0.0]);
            (probability, [sums[0], sums[1], sums[2]])
        } else {
            return None;
        };
        Some(Future { probability, least, most: least_decay.map(|_| most), level })
    }

    /// The courses at a later time, if the trend leaves little enough doubt about them.
    fn enclose(
        &self,
        walk: &Walk<'_>,
        trend: &Trend,
        time: Wide,
        window: Option<&Window>,
    ) -> Option<Vec<Bounded<Wide>>> {
        let future = self.future(walk.steps, trend, time, window)?;
        let (float, span) = (Wide::from_f64, time.plus(&Wide::from_f64(walk.steps as f64 + 1000.0)));
        // What the floor and the dust add, what the Poisson probabilities leave out, and what underflows in their products.
        let left_out = float(TOP * LEFT_OUT_ROOT * LEFT_OUT_ROOT * walk.x.high.len() as f64);
        let stray = float(walk.raised()).plus(&left_out).plus(&float(trend.dust).times(&span));
        let error = walk.error() + 8.0 * f64::UNIT + poisson::ERROR;
        let mut parts = Vec::new();
        for (probe, reading) in walk.readings.iter().enumerate() {
            let (sums, now) = (window.map(|window| window.sums[probe]).unwrap_or_default(), wide(reading.now));
            let has_ended = now.is_zero() && (trend.is_closed || walk.unit(probe).is_zero());
            let part = |is_total: bool| {
                let of = |decayed: &Decayed, reading: Wide, side: f64| {
                    let share = if is_total { decayed.total } else { decayed.now };
                    // A total is not sensitive to its exponent.
                    let error = if is_total { decayed.error.min(200.0 * f64::UNIT) } else { decayed.error };
                    reading.times(&share).times(&float(1.0 + side * error))
                };
                let least = of(&future.least, float(trend.lasting[probe]), -1.0);
                let mut most = of(&future.level, float(if has_ended { 0.0 } else { trend.ceiling }), 1.0);
                let by_decay = future.most.map(|most| of(&most, now, 1.0));
                if let Some(bound) = by_decay.filter(|bound| *bound < most) {
                    most = bound;
                }
                let known = if is_total {
                    wide(sums.total).plus(&wide(reading.total).times(&future.probability))
                } else {
                    wide(sums.now)
                };
                if has_ended && (reading.total.high == 0.0 || !is_total && self.rate.is_none()) {
                    return Some(Bounded::zero());
                }
                let unit = walk.unit(probe).over(&float(self.rate.filter(|_| is_total).unwrap_or(1.0)));
                let value = known.plus(&least.plus(&most).times(&float(0.5)));
                // The two ends can cross by as much as the dust.
                let gap = if most > least { most.minus(&least) } else { least.minus(&most) }.times(&float(0.5));
                let stray = if is_total { stray.times(&span) } else { stray };
                let is_enough = gap <= value.times(&float(self.tolerance))
                    || gap <= stray
                    || is_tiny(value.plus(&gap).plus(&stray), unit);
                // Only steps can tell 0 from a tiny value.
                let is_known = reading.total.high > 0.0 || !now.is_zero();
                (is_enough && (is_known || self.rate.is_some())).then(|| bounded(value, gap, stray, unit, error))
            };
            for &is_total in (self.wanted)(probe).parts() {
                parts.push(part(is_total)?);
            }
        }
        Some(parts)
    }
}

fn wide(value: Double) -> Wide {
    Wide::new(value, 0)
}

fn tiny() -> Wide {
    Wide::from_f64(TINY_ROOT).times(&Wide::from_f64(TINY_ROOT))
}

fn is_tiny(value: Wide, unit: Wide) -> bool {
    value.times(&unit).times(&Wide::from_f64(2.0)) < tiny()
}

/// `value` units, give or take `gap` and `stray`, and then a log `error`.
fn bounded(value: Wide, gap: Wide, stray: Wide, unit: Wide, error: f64) -> Bounded<Wide> {
    let doubt = gap.plus(&stray);
    if doubt.is_zero() && value.is_zero() || unit.is_zero() {
        return Bounded::zero();
    }
    if is_tiny(value.plus(&doubt), unit) {
        return Bounded::exact(tiny().times(&Wide::from_f64(0.5)));
    }
    let share = if value.is_zero() { 1.0 } else { doubt.over(&value).nearest_f64() };
    Bounded { value: value.times(&unit), error: error + log_error(share) + 4.0 * Wide::UNIT }
}
