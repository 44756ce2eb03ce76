//! Picks the way to some times from a forecast of the work: stepping or squaring, forward or backward, and the digits.

use super::horizon::Stopping;
use super::runs::{Arrangement, Courses, Runs};
use super::series::terms_for;
use super::squaring::{LONG_WORK, WIDE_WORK};
use super::stepper::{Stepper, check_time};
use super::vectors::{Vectors, Wanted};
use super::walk::{Track, Walk};
use crate::chain::Time;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Long, Number, Weight, Wide};
use crate::parallel::{larger, on_the_pool};

/// Work is counted in entries of one step in floats, each about a third of a nanosecond on two cores.
const MOST_WORK: f64 = 1e12;
/// A job past that limit gets this much, some seconds, to show that it can stop early.
const TRIAL_WORK: f64 = 6e9;
/// Squaring is refused past this much work.
const MOST_SQUARING: f64 = 2e11;
/// Laying a chain out for stepping, and each reading that is entered, take about as long as this many entries.
const WIDE_ENTRY: f64 = 100.0;
/// The terms of the series in floats: enough for readings above about 1e-13, and then for all above the floor.
const FLOAT_TERMS: [usize; 2] = [25, 100];
/// Squaring in floats needs every weight of a vector, the rate and the times to be within this factor of 1.
const FLOAT_RANGE: f64 = 1e50;

impl<W: Weight> Stepper<'_, W> {
    /// The course of each of `values` from each of `starts` at each of `times`, which ascend. `wanted` has an entry for
    /// each value.
    ///
    /// The error is within `tolerance`, beside that of the vectors, if any way can do so.
    pub fn evaluate(
        &self,
        starts: &Vectors<W::Fine>,
        values: &Vectors<W::Fine>,
        wanted: &[Wanted],
        times: &[f64],
        tolerance: f64,
    ) -> Result<Courses<W>> {
        let kind = if self.least_rate.is_some() { Time::Continuous } else { Time::Discrete };
        times.iter().try_for_each(|&time| check_time(time, kind))?;
        if W::EXACT && kind == Time::Continuous {
            let why = " cannot serve a time limit on a chain with rates, whose answer is no fraction";
            return Err(Error::input(message![Setting::Exact, why]));
        }
        let work = |inputs: &Vectors<_>, probes: &Vectors<_>| {
            inputs.len() as f64 * Track::work(self, probes.len(), probes.rows.entries(), false)
        };
        // A distribution's shape tends to settle sooner than a value's, but it needs the transpose.
        let is_forward =
            work(starts, values) < work(values, starts) || self.is_full::<f64>() && starts.len() <= values.len();
        let (inputs, probes) = if is_forward { (starts, values) } else { (values, starts) };
        let mut columns = vec![0];
        wanted.iter().for_each(|wanted| columns.push(columns[columns.len() - 1] + wanted.count()));
        let layout = Arrangement { is_forward, starts: starts.len(), times, wanted, columns, tolerance };
        if starts.len() * values.len() * times.len() == 0 {
            return Ok(layout.blank());
        }
        let runs = Runs { inputs: self.placed(&inputs.rows), probes: self.placed(&probes.rows), layout: &layout };
        if W::EXACT {
            return self.by_squaring(&runs, self.plan::<W>(&runs, 1, 1.0));
        }
        let courses = self.in_floats(&runs.converted())?;
        Ok(Courses { error: courses.error + starts.error + values.error + f64::UNIT, ..courses })
    }

    fn in_floats(&self, runs: &Runs<'_, Wide>) -> Result<Courses<W>> {
        let (size, tolerance) = (self.live().len(), runs.layout.tolerance);
        let is_met = |courses: &Courses<W>| courses.error <= tolerance;
        let tries = if !self.suits_floats(runs) { 0 } else { 1 + usize::from(self.least_rate.is_some()) };
        for terms in FLOAT_TERMS.into_iter().take(tries) {
            let plan = self.plan::<f64>(runs, terms, 1.0);
            if plan.error > 0.9 * tolerance || plan.work > MOST_SQUARING {
                break;
            }
            if let Some(courses) = self.by_stepping(runs, plan.work)?.filter(is_met) {
                return Ok(courses);
            }
            let courses = self.by_squaring(&runs.converted::<f64>(), plan)?;
            if is_met(&courses) {
                return Ok(courses);
            }
        }
        let wide = self.plan::<Wide>(runs, terms_for(size + 1, Wide::UNIT), WIDE_WORK);
        let long = self.plan::<Long>(runs, terms_for(size + 1, Long::UNIT), LONG_WORK);
        let is_long = wide.error > 0.5 * tolerance && long.error <= 0.5 * tolerance;
        let plan = if is_long { long } else { wide };
        let squaring = if is_long || plan.error < 1e-3 { plan.work } else { f64::INFINITY };
        match self.by_stepping(runs, squaring)? {
            Some(courses) if is_met(&courses) || squaring > MOST_SQUARING => Ok(courses),
            None if squaring > MOST_SQUARING => Err(self.too_far(runs.layout.last_time())),
            _ if is_long => self.by_squaring(&runs.converted::<Long>(), plan),
            _ => self.by_squaring(runs, plan),
        }
    }

    fn suits_floats(&self, runs: &Runs<'_, Wide>) -> bool {
        let weights = runs.inputs.values.iter().chain(&runs.probes.values).map(Wide::nearest_f64);
        let times = runs.layout.times.iter().copied().filter(|&time| time > 0.0);
        weights.chain(times).chain(self.least_rate).all(|number| (1.0 / FLOAT_RANGE..FLOAT_RANGE).contains(&number))
    }

    fn too_far(&self, time: f64) -> Error {
        Error::limit(format!(
            "a time of {time:e} takes about {:.0e} steps of {} states, which is past the limit of work, and the chain \
             does not settle soon enough to stop early; ask for an earlier time",
            self.steps_in(time).nearest_f64(),
            self.live().len()
        ))
    }

    /// `None` where stepping cannot get there, or would take more than the `rival` way's work.
    fn by_stepping(&self, runs: &Runs<'_, Wide>, rival: f64) -> Result<Option<Courses<W>>> {
        let Arrangement { is_forward, times, tolerance, .. } = *runs.layout;
        let (size, inputs) = (self.live().len(), runs.inputs.rows());
        let last = self.steps_in(runs.layout.last_time()).nearest_f64();
        let needed = if self.least_rate.is_some() { last + 10.0 * last.sqrt() + 30.0 } else { last };
        let each = Track::work(self, runs.probes.rows(), runs.probes.entries(), false);
        let fixed = WIDE_ENTRY * (self.entries + 100 + inputs * runs.probes.rows() * times.len()) as f64;
        if rival <= MOST_SQUARING && fixed + needed.min(100.0) * inputs as f64 * each > rival || last >= 1e290 {
            return Ok(None);
        }
        let Some(mut track) = Track::new(self, &runs.probes, is_forward, false) else { return Ok(None) };
        if (needed + 64.0) * track.step_error > 0.3 * tolerance {
            track = Track::new(self, &runs.probes, is_forward, true).unwrap_or(track);
        }
        let steps = Vec::from_iter(times.iter().map(|&time| self.steps_in(time)));
        // Each time weights every reading for a while.
        let weighting = self
            .least_rate
            .map_or(0.0, |_| steps.iter().map(|time| 55.0 * time.nearest_f64().sqrt() + 30.0).sum::<f64>());
        let work = inputs as f64 * (track.work + (weighting / needed.max(1.0)) * (100 + 8 * track.probes()) as f64);
        let (trial_steps, most_steps) = match needed * work {
            all if all <= rival.min(MOST_WORK) => (f64::INFINITY, f64::INFINITY),
            _ if rival <= MOST_SQUARING => (0.25 * rival / work, rival / work),
            _ => (TRIAL_WORK / work, MOST_WORK / work),
        };
        let digits = if track.kernel.is_double() { "double-double" } else { "floats" };
        let way = if is_forward { "forward" } else { "backward" };
        log::info!("{size} states: {inputs} runs of up to {needed:.0} steps {way}, in {digits}");
        on_the_pool(size, || {
            let mut courses = runs.layout.blank::<W>();
            for input in 0..inputs {
                let wanted = |probe: usize| runs.layout.place(input, probe, 0).0;
                let horizon = Stopping {
                    steps: &steps,
                    rate: self.least_rate,
                    wanted: &wanted,
                    tolerance: 0.45 * tolerance,
                    trial_steps,
                    most_steps,
                };
                let walk = Walk::new(&track, size, &runs.inputs, input);
                let is_done = horizon.reach(walk, &mut |time, readings| {
                    let mut readings = readings.iter();
                    for probe in 0..runs.probes.rows() {
                        let (wanted, first) = runs.layout.place(input, probe, time);
                        for (place, reading) in (first..first + wanted.count()).zip(&mut readings) {
                            courses.error = larger(courses.error, reading.error);
                            courses.set(place, reading.value)?;
                        }
                    }
                    Ok(())
                })?;
                if !is_done {
                    return Ok(None);
                }
            }
            Ok(Some(courses))
        })
    }
}
