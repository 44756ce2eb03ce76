//! Fills a table by repeated squaring, in any arithmetic, and forecasts the work of that.

use super::matrix::in_full;
use super::powers::{Powers, Progress};
use super::rounding::StepError;
use super::runs::{Courses, Runs};
use super::stepper::Stepper;
use super::vectors::Wanted;
use crate::matrix::{Csr, Dense};
use crate::message::Result;
use crate::number::{Number, Weight, log_error};

/// The work of a multiply-add, where an entry of one step in floats is 1: in a product of full matrices of floats, in
/// wide arithmetic, and in long.
const PACKED_WORK: f64 = 0.15;
pub const WIDE_WORK: f64 = 10.0;
pub const LONG_WORK: f64 = 600.0;
/// The work of any product, beside its multiply-adds.
const CALL_WORK: f64 = 200.0;
/// The limit on the matrices that are held at once.
const MOST_BYTES: f64 = 3e9;
/// The inputs go together, up to this many entries in all.
const MOST_TOGETHER: usize = 4_000_000;

/// How to square.
#[derive(Clone, Copy)]
pub struct Plan {
    levels: usize,
    terms: usize,
    pub work: f64,
    /// The log error from rounding.
    pub error: f64,
}

impl<W: Weight> Stepper<'_, W> {
    /// The number of squarings that makes the least work in the arithmetic `N`, where a multiply-add takes `each`.
    pub(super) fn plan<N: Number>(&self, runs: &Runs<'_, impl Number>, terms: usize, each: f64) -> Plan {
        let size = self.live().len() as f64;
        let inputs = runs.inputs.rows() as f64;
        let times = runs.layout.times.len() as f64;
        let ticks = runs.layout.last_time() * self.binary_rate().unwrap_or(1.0);
        let has_rates = self.least_rate.is_some();
        let full =
            |rows: f64| CALL_WORK + rows * size * size * if N::NARROW && rows > 5.0 { PACKED_WORK } else { each };
        let step = |rows: f64| match self.is_full::<N>() {
            true => full(rows),
            false => CALL_WORK + rows * (self.entries as f64 + size) * each.max(3.0),
        };
        let series = |rows: f64| match (has_rates, self.is_full::<N>()) {
            (false, _) => 0.0,
            (true, true) => 2.0 * (terms as f64).sqrt() * step(rows),
            (true, false) => terms as f64 * step(rows),
        };
        let parts = if runs.layout.has_totals() { 2.0 } else { 1.0 };
        let work = |levels: usize| {
            let is_stepped = levels == 0 && !has_rates;
            if !is_stepped && (levels as f64 + 15.0) * size * size * size_of::<N>() as f64 > MOST_BYTES {
                return f64::INFINITY;
            }
            let strides =
                ticks / 2f64.powi(levels as i32) + 0.5 * times * (ticks / times + 1.0).log2().min(levels as f64);
            let running = strides * if is_stepped { step(inputs) } else { full(inputs) } + times * series(inputs);
            let squaring = levels as f64 * (full(size) + (parts - 1.0) * full(inputs));
            series(size) + squaring + parts * running + times * inputs * runs.probes.entries() as f64 * each
        };
        let choices = (0..=ticks.log2().clamp(0.0, 1000.0) as usize).map(|levels| (levels, work(levels)));
        let (levels, work) = choices.fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best });
        Plan { levels, terms, work, error: StepError::of::<W, N>(self, terms).error(ticks) }
    }

    pub(super) fn by_squaring<N: Number>(&self, runs: &Runs<'_, N>, plan: Plan) -> Result<Courses<W>> {
        let (size, layout) = (self.live().len(), runs.layout);
        log::info!("{size} states: {} squarings with a rounding error of {:.1e}", plan.levels, plan.error);
        let mut powers = Powers::<N>::new(self, layout.is_forward, None, plan.terms)?;
        (0..plan.levels).rev().try_for_each(|more| powers.square(more))?;
        let mut reader = Reader {
            runs,
            courses: layout.blank(),
            rate: powers.rate(),
            rounding: powers.rounding,
            steps_per_tick: plan.terms as f64 - 1.0,
            input_sums: sums(&runs.inputs),
            probe_sums: sums(&runs.probes),
            doubt: 0.0,
        };
        let together = (MOST_TOGETHER / size.max(1)).max(1);
        for first in (0..runs.inputs.rows()).step_by(together) {
            let inputs = in_full(&runs.inputs, first..runs.inputs.rows().min(first + together), size);
            powers.run(inputs, layout.has_totals(), layout.times, &mut |time, at| reader.read(first, time, at))?;
        }
        Ok(Courses { error: plan.error + log_error(reader.doubt), ..reader.courses })
    }
}

/// Each row's sum, where there is an absolute error for it to scale.
fn sums<N: Number>(rows: &Csr<N>) -> Vec<f64> {
    let sum = |row| rows.values_of(row).iter().map(N::nearest_f64).sum();
    if N::NARROW { (0..rows.rows()).map(sum).collect() } else { Vec::new() }
}

/// Enters what the probes read.
struct Reader<'a, W, N> {
    runs: &'a Runs<'a, N>,
    courses: Courses<W>,
    rate: Option<f64>,
    rounding: StepError,
    /// With rates, the longest path that the series for one tick has.
    steps_per_tick: f64,
    input_sums: Vec<f64>,
    probe_sums: Vec<f64>,
    /// In floats, the largest share of any reading that its absolute error is.
    doubt: f64,
}

impl<W: Weight, N: Number> Reader<'_, W, N> {
    /// `at` is for the inputs from `first` on.
    fn read(&mut self, first: usize, time: usize, at: &Progress<N>) -> Result<()> {
        let rate = self.rate.unwrap_or(1.0);
        let ticks = self.runs.layout.times[time] * rate;
        self.read_part(first, time, &at.now, None)?;
        at.total.as_ref().map_or(Ok(()), |total| self.read_part(first, time, total, Some(((ticks + 2.0) / rate, rate))))
    }

    /// Totals come with the factor of their absolute error, and the ticks in a unit of time.
    fn read_part(&mut self, first: usize, time: usize, rows: &Dense<N>, total: Option<(f64, f64)>) -> Result<()> {
        let Runs { probes, layout, .. } = self.runs;
        let ticks = layout.times[time] * self.rate.unwrap_or(1.0);
        let (span, rate) = total.unwrap_or((1.0, 1.0));
        let unit = N::one().over(&N::from_f64(rate));
        let doubt = self.rounding.doubt(ticks) * span;
        // A 0 is a true one if the paths that were followed are long enough to get anywhere.
        let are_zeros_true =
            self.rate.is_none() || ticks == 0.0 || self.steps_per_tick * ticks.floor().max(1.0) >= rows.width as f64;
        for (input, row) in (first..first + rows.rows).zip(0..).map(|(input, at)| (input, rows.row(at))) {
            for probe in 0..probes.rows() {
                let place = match (layout.place(input, probe, time), total) {
                    ((Wanted::Now | Wanted::Both, place), None) | ((Wanted::Total, place), Some(_)) => place,
                    ((Wanted::Both, place), Some(_)) => place + 1,
                    _ => continue,
                };
                let mut sum = N::zero();
                probes.row(probe).for_each(|(state, weight)| sum.add_product(weight, &row[state]));
                let reading = sum.times(&unit);
                if N::NARROW && !(reading.is_zero() && (are_zeros_true || self.input_sums[input] == 0.0)) {
                    let own = doubt * self.input_sums[input].max(1.0) * self.probe_sums[probe];
                    if own > self.doubt * reading.nearest_f64() || reading.is_zero() && own > 0.0 {
                        self.doubt = own / reading.nearest_f64();
                    }
                }
                self.courses.set(place, reading)?;
            }
        }
        Ok(())
    }
}
