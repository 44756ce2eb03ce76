//! Steps a walk until what its probes read at each of some times is proven.

use super::poisson::{self, LEFT_OUT_ROOT, Poisson};
use super::trend::{Decayed, Trend};
use super::vectors::{Course, Wanted};
use super::walk::{Reading, TOP, Walk};
use crate::message::Result;
use crate::number::{Bounded, Double, Number, Wide, log_error};
use crate::parallel::{in_chunks, pool};

/// A value under 1e-320 need only be proven that small.
const TINY_ROOT: f64 = 1e-160;

/// The times to reach, and how.
pub struct Horizon<'a> {
    /// The steps to each time, ascending; with rates, their mean.
    pub steps: &'a [Wide],
    /// The steps in a unit of time, with rates.
    pub pace: Option<f64>,
    /// For each probe.
    pub wanted: &'a dyn Fn(usize) -> Wanted,
    /// The relative error that stopping early may add.
    pub tolerance: f64,
    /// Past this many steps, the walk goes on only while its shape is settling fast, and never past `most_steps`.
    pub trial_steps: f64,
    pub most_steps: f64,
}

/// A time whose Poisson chances have begun to matter: the next of them, and the readings so far, weighted by them.
struct Window {
    term: Poisson,
    sums: Vec<Reading>,
}

impl Window {
    fn add(&mut self, readings: &[Reading]) {
        // In two factors, since the chance may be under the range of a float while its product with a reading is not.
        let first = self.term.chance.nearest_f64().max(1e-280);
        let second = self.term.chance.over(&Wide::from_f64(first)).nearest_f64();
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
    /// The chance that the time has not come yet.
    chance: Wide,
    least: Decayed,
    most: Option<Decayed>,
    /// Without any decay.
    level: Decayed,
}

impl Horizon<'_> {
    /// Each time's course for each probe, or `None` if the steps that are allowed do not suffice.
    pub fn reach(&self, mut walk: Walk<'_>) -> Result<Option<Vec<Vec<Course<Wide>>>>> {
        let (mut done, mut windows) =
            (Vec::with_capacity(self.steps.len()), std::collections::VecDeque::<Window>::new());
        let (mut next_look, mut next_trial, mut spread) = (8, self.trial_steps / 2.0, f64::INFINITY);
        let last = self.steps.last().map_or(0.0, Wide::nearest_f64);
        loop {
            let steps = walk.steps as f64;
            let is_now = |time: &Wide| time.nearest_f64() == steps && (self.pace.is_none() || time.is_zero());
            while self.steps.get(done.len()).is_some_and(is_now) {
                done.push(self.as_read(&walk));
            }
            if walk.steps >= next_look && done.len() < self.steps.len() {
                next_look += 8.max(walk.steps / 24);
                let slack = |_| 0.25 * self.tolerance / last;
                let trend = Trend::of(&walk, (last > 1.25 * steps).then_some(&slack));
                while let Some(courses) =
                    self.steps.get(done.len()).and_then(|time| self.enclose(&walk, &trend, *time, windows.front()))
                {
                    done.push(courses);
                    windows.pop_front();
                    pool::check()?;
                }
            }
            if done.len() == self.steps.len() {
                return Ok(Some(done));
            }
            if steps >= next_trial {
                let before = std::mem::replace(&mut spread, Trend::spread(&walk));
                if steps >= self.most_steps
                    || steps >= self.trial_steps
                        && (8.0 * spread).partial_cmp(&before) != Some(std::cmp::Ordering::Less)
                {
                    return Ok(None);
                }
                next_trial = (2.0 * steps).max(self.trial_steps).min(self.most_steps);
            }
            let is_due = |time: &&Wide| self.pace.is_some() && Poisson::first_count(time.nearest_f64()) <= walk.steps;
            while let Some(time) = self.steps.get(done.len() + windows.len()).filter(is_due) {
                windows.push_back(Window {
                    term: Poisson::first(*time),
                    sums: vec![Reading::default(); walk.readings.len()],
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
    fn as_read(&self, walk: &Walk<'_>) -> Vec<Course<Wide>> {
        let course = |(probe, reading): (usize, &Reading)| {
            let [now, total] = [(reading.now, 1.0), (reading.total, walk.steps as f64)].map(|(value, count)| {
                let doubt = Wide::from_f64(if value.high == 0.0 { 0.0 } else { count * walk.raised() });
                bounded(wide(value), Wide::zero(), doubt, walk.unit(probe), walk.error())
            });
            Course { now, total }
        };
        walk.readings.iter().enumerate().map(course).collect()
    }

    fn future(&self, done: u64, trend: &Trend, time: Wide, window: Option<&Window>) -> Option<Future> {
        let (mean, steps) = (time.nearest_f64(), done as f64);
        let least_decay = Some(trend.least_decay).filter(|decay| *decay >= -1e-3 / (mean + 1000.0));
        let (chance, [least, most, level]) = if self.pace.is_none() {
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
            let (chance, sums) = term.rest(done, &[trend.most_decay, least_decay.unwrap_or(0.0), 0.0]);
            (chance, [sums[0], sums[1], sums[2]])
        } else {
            return None;
        };
        Some(Future { chance, least, most: least_decay.map(|_| most), level })
    }

    /// The courses at a later time, if the trend leaves little enough doubt about them.
    fn enclose(
        &self,
        walk: &Walk<'_>,
        trend: &Trend,
        time: Wide,
        window: Option<&Window>,
    ) -> Option<Vec<Course<Wide>>> {
        let future = self.future(walk.steps, trend, time, window)?;
        let (float, span) = (Wide::from_f64, time.plus(&Wide::from_f64(walk.steps as f64 + 1000.0)));
        // What the floor and the dust add, what the Poisson chances leave out, and what underflows in their products.
        let left_out = float(TOP * LEFT_OUT_ROOT * LEFT_OUT_ROOT * walk.x.high.len() as f64);
        let stray = float(walk.raised()).plus(&left_out).plus(&float(trend.dust).times(&span));
        let error = walk.error() + 8.0 * f64::UNIT + poisson::ERROR;
        let course = |(probe, reading): (usize, &Reading)| {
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
                by_decay.filter(|bound| *bound < most).into_iter().for_each(|bound| most = bound);
                let known = if is_total {
                    wide(sums.total).plus(&wide(reading.total).times(&future.chance))
                } else {
                    wide(sums.now)
                };
                if has_ended && (reading.total.high == 0.0 || !is_total && self.pace.is_none()) {
                    return Some(Bounded::zero());
                }
                let unit = walk.unit(probe).over(&float(self.pace.filter(|_| is_total).unwrap_or(1.0)));
                let (value, gap) =
                    (known.plus(&least.plus(&most).times(&float(0.5))), most.minus(&least).times(&float(0.5)));
                let (gap, stray) = (
                    if gap > Wide::zero() { gap } else { Wide::zero() },
                    if is_total { stray.times(&span) } else { stray },
                );
                let is_enough = gap <= value.times(&float(self.tolerance))
                    || gap <= stray
                    || is_tiny(value.plus(&gap).plus(&stray), unit);
                // Only steps can tell 0 from a tiny value.
                let is_known = reading.total.high > 0.0 || !now.is_zero();
                let is_wanted = (self.wanted)(probe).parts()[usize::from(is_total)];
                (!is_wanted || is_enough && (is_known || self.pace.is_some()))
                    .then(|| bounded(value, gap, stray, unit, error))
            };
            Some(Course { now: part(false)?, total: part(true)? })
        };
        walk.readings.iter().enumerate().map(course).collect()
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
