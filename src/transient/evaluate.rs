//! Picks the way to some times from a forecast of the work: stepping or squaring, forward or backward, and the digits.

use super::horizon::Horizon;
use super::powers::{self, Powers, converted};
use super::stepper::{Stepper, check_time};
use super::vectors::{Course, Vectors, Wanted};
use super::walk::{Track, Walk};
use crate::chain::Time;
use crate::matrix::Csr;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Long, Number, Weight, Wide};
use crate::parallel::on_the_pool;

/// Work is counted in entries of one step in floats, each about a third of a nanosecond on two cores.
const MOST_WORK: f64 = 1e12;
/// A job past that limit gets this much, some seconds, to show that it can stop early.
const TRIAL_WORK: f64 = 6e9;
/// The work of a multiply-add in wide arithmetic, and in long.
pub const WIDE_WORK: f64 = 10.0;
pub const LONG_WORK: f64 = 600.0;
/// Squaring is taken without a second thought up to this much work, and refused past the other.
const LITTLE_WORK: f64 = 1e6;
const MOST_SQUARING: f64 = 2e11;
const MOST_VALUES: usize = 50_000_000;

/// The course of each value, from each start, at each time.
pub struct Table<N> {
    /// By input, time and probe.
    courses: Vec<Vec<Vec<Course<N>>>>,
    is_forward: bool,
}

impl<N> Table<N> {
    pub fn get(&self, start: usize, value: usize, time: usize) -> &Course<N> {
        if self.is_forward { &self.courses[start][time][value] } else { &self.courses[value][time][start] }
    }
}

/// One run for each input, which serves every probe and time.
struct Runs<'a, N> {
    inputs: Csr<N>,
    probes: Csr<N>,
    is_forward: bool,
    times: &'a [f64],
    wanted: &'a [Wanted],
    tolerance: f64,
}

type Courses<N> = Vec<Vec<Vec<Course<N>>>>;

impl<W: Weight> Stepper<'_, W> {
    /// The course of each of `values` from each of `starts` at each of `times`, which ascend. `wanted` has an entry for
    /// each value. `N` is [`Wide`], or the fractions of an exact chain.
    ///
    /// Each result carries its own log error. It is within `tolerance`, beside that of the vectors, if any way can do so.
    pub fn evaluate<N: Number>(
        &self,
        starts: &Vectors<N>,
        values: &Vectors<N>,
        wanted: &[Wanted],
        times: &[f64],
        tolerance: f64,
    ) -> Result<Table<N>> {
        let kind = if self.least_pace.is_some() { Time::Continuous } else { Time::Discrete };
        times.iter().try_for_each(|&time| check_time(time, kind))?;
        if N::EXACT && kind == Time::Continuous {
            let why = " cannot serve a time limit on a chain with rates, whose answer is no fraction";
            return Err(Error::input(message![Setting::Exact, why]));
        }
        let count = starts.len().saturating_mul(values.len()).saturating_mul(times.len());
        if count > MOST_VALUES {
            let limit = format!(
                "{count} values is past the limit of {MOST_VALUES}; ask for fewer times, or report fewer states with "
            );
            return Err(Error::limit(message![limit, Setting::From]));
        }
        let work = |inputs: &Vectors<N>, probes: &Vectors<N>| {
            inputs.len() as f64 * Track::work(self, probes.len(), probes.rows.entries(), false)
        };
        // A distribution's shape tends to settle sooner than a value's, but it needs the transpose.
        let is_forward = work(starts, values) < work(values, starts);
        let (inputs, probes) = if is_forward { (starts, values) } else { (values, starts) };
        let (inputs, probes) = (self.placed(&inputs.rows), self.placed(&probes.rows));
        let mut courses = if N::EXACT {
            let runs = Runs { inputs, probes, is_forward, times, wanted, tolerance };
            self.by_powers(&runs, self.squaring(&runs).0)?
        } else {
            let [inputs, probes] = [inputs, probes].map(|rows| rows.map(|value| value.to_wide()));
            let courses = self.in_floats(&Runs { inputs, probes, is_forward, times, wanted, tolerance })?;
            convert(courses, |Bounded { value, error }| {
                if value.is_zero() {
                    Bounded { value: N::zero(), error }
                } else {
                    Bounded::positive(N::from_wide(value), error + N::UNIT)
                }
            })
        };
        for part in courses.iter_mut().flatten().flatten().flat_map(|course| [&mut course.now, &mut course.total]) {
            part.error += if part.value.is_zero() && (starts.error + values.error).is_finite() {
                0.0
            } else {
                starts.error + values.error
            };
        }
        Ok(Table { courses, is_forward })
    }

    fn in_floats(&self, runs: &Runs<'_, Wide>) -> Result<Courses<Wide>> {
        let last = runs.times.last().copied().unwrap_or(0.0);
        let ticks = last * powers::pace(self).unwrap_or(1.0);
        let is_enough = |unit: f64| (ticks + 4.0) * powers::tick_error(self, unit) <= 0.5 * runs.tolerance;
        let ((levels, operations), is_long) = (self.squaring(runs), !is_enough(Wide::UNIT) && is_enough(Long::UNIT));
        let is_possible =
            is_long || is_enough(Wide::UNIT) || (ticks + 4.0) * powers::tick_error(self, Wide::UNIT) < 1e-3;
        let squaring =
            if is_possible { operations * if is_long { LONG_WORK } else { WIDE_WORK } } else { f64::INFINITY };
        let stepped = if squaring > LITTLE_WORK { self.by_stepping(runs, squaring)? } else { None };
        if let Some(courses) = stepped.filter(|courses| runs.are_met(courses) || squaring > MOST_SQUARING) {
            return Ok(courses);
        }
        if squaring > MOST_SQUARING {
            return Err(Error::limit(format!(
                "a time of {last:e} takes about {:.0e} steps of {} states, which is past the limit of work, and the chain \
                 does not settle soon enough to stop early; ask for an earlier time",
                self.steps_in(last).nearest_f64(),
                self.live().len()
            )));
        }
        log::info!(
            "{} states: {levels} squarings in {} arithmetic",
            self.live().len(),
            if is_long { "long" } else { "wide" }
        );
        if !is_long {
            return self.by_powers(runs, levels);
        }
        let Runs { is_forward, times, wanted, tolerance, .. } = *runs;
        let long = Runs::<Long> {
            inputs: converted(&runs.inputs),
            probes: converted(&runs.probes),
            is_forward,
            times,
            wanted,
            tolerance,
        };
        let narrowed = |part: Bounded<Long>| Bounded {
            value: part.value.to_wide(),
            error: part.error + if part.is_zero() { 0.0 } else { Wide::UNIT },
        };
        Ok(convert(self.by_powers(&long, levels)?, narrowed))
    }

    /// The number of squarings that makes the least work, and the multiply-adds with it.
    fn squaring<N>(&self, runs: &Runs<'_, N>) -> (usize, f64) {
        let (size, entries, inputs) =
            (self.live().len() as f64, (self.entries + self.live().len()) as f64, runs.inputs.rows() as f64);
        let (ticks, times) =
            (runs.times.last().map_or(0.0, |time| time * powers::pace(self).unwrap_or(1.0)), runs.times.len() as f64);
        let series = self
            .least_pace
            .map_or(0.0, |_| powers::terms(self.live().len(), Wide::UNIT) as f64 * (entries + 3.0 * size));
        let operations = |levels: usize| {
            let stride = if levels == 0 && self.least_pace.is_none() { entries } else { size * size };
            let strides =
                ticks / 2f64.powi(levels as i32) + 0.5 * times * (ticks / times + 1.0).log2().min(levels as f64);
            size * (series + levels as f64 * size * size)
                + inputs * (2.0 * strides * (stride + 20.0) + times * (series + runs.probes.entries() as f64))
        };
        (0..=ticks.log2().clamp(0.0, 1000.0) as usize)
            .map(|levels| (levels, operations(levels)))
            .fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
    }

    fn by_powers<N: Number>(&self, runs: &Runs<'_, N>, levels: usize) -> Result<Courses<N>> {
        let mut powers = Powers::<N>::new(self, runs.is_forward, None)?;
        (0..levels).rev().try_for_each(|more| powers.square(more))?;
        (0..runs.inputs.rows())
            .map(|input| powers.courses(powers.dense(runs.inputs.row(input)), &runs.probes, runs.times))
            .collect()
    }

    /// `None` where stepping cannot get there, or would take more than the `rival` way's work.
    fn by_stepping(&self, runs: &Runs<'_, Wide>, rival: f64) -> Result<Option<Courses<Wide>>> {
        let steps: Vec<Wide> = runs.times.iter().map(|&time| self.steps_in(time)).collect();
        let last = steps.last().map_or(0.0, Wide::nearest_f64);
        let needed = if self.least_pace.is_some() { last + 10.0 * last.sqrt() + 30.0 } else { last };
        let Some(mut track) = Track::new(self, &runs.probes, runs.is_forward, false).filter(|_| last < 1e290) else {
            return Ok(None);
        };
        if (needed + 64.0) * track.step_error > 0.3 * runs.tolerance {
            track = Track::new(self, &runs.probes, runs.is_forward, true).unwrap_or(track);
        }
        // Each time weights every reading for a while.
        let weighting = self
            .least_pace
            .map_or(0.0, |_| steps.iter().map(|time| 55.0 * time.nearest_f64().sqrt() + 30.0).sum::<f64>());
        let work = runs.inputs.rows() as f64
            * (track.work + (weighting / needed.max(1.0)) * (100 + 8 * track.probes()) as f64);
        let (trial_steps, most_steps) = match needed * work {
            all if all <= rival.min(MOST_WORK) => (f64::INFINITY, f64::INFINITY),
            _ if rival <= MOST_SQUARING => (0.25 * rival / work, rival / work),
            _ => (TRIAL_WORK / work, MOST_WORK / work),
        };
        let (size, digits) = (self.live().len(), if track.kernel.is_double() { "double-double" } else { "floats" });
        let way = if runs.is_forward { "forward" } else { "backward" };
        log::info!("{size} states: {} runs of up to {needed:.0} steps {way}, in {digits}", runs.inputs.rows());
        on_the_pool(size, || {
            let run = |input: usize| {
                let wanted = |probe: usize| runs.wanted[if runs.is_forward { probe } else { input }];
                let horizon = Horizon {
                    steps: &steps,
                    pace: self.least_pace,
                    wanted: &wanted,
                    tolerance: 0.45 * runs.tolerance,
                    trial_steps,
                    most_steps,
                };
                horizon.reach(Walk::new(&track, size, &runs.inputs, input)).transpose()
            };
            (0..runs.inputs.rows()).map(run).collect::<Option<Result<_>>>().transpose()
        })
    }
}

impl Runs<'_, Wide> {
    fn are_met(&self, courses: &Courses<Wide>) -> bool {
        courses.iter().enumerate().all(|(input, by_time)| {
            by_time.iter().flat_map(|by_probe| by_probe.iter().enumerate()).all(|(probe, course)| {
                let [now, total] = self.wanted[if self.is_forward { probe } else { input }].parts();
                (!now || course.now.error <= self.tolerance) && (!total || course.total.error <= self.tolerance)
            })
        })
    }
}

fn convert<A, B>(courses: Courses<A>, part: impl Fn(Bounded<A>) -> Bounded<B>) -> Courses<B> {
    let by_probe = |courses: Vec<Course<A>>| courses.into_iter().map(|course| course.map(&part)).collect();
    courses.into_iter().map(|by_time| by_time.into_iter().map(by_probe).collect()).collect()
}
