//! A vector on its way through the steps, and what some probes read from it.

use super::kernel::{Iterate, Kernel};
use super::stepper::Stepper;
use crate::matrix::Csr;
use crate::number::{Double, Number, Weight, Wide};
use crate::parallel::in_chunks;

/// A walk's first vector is scaled to sum to this, which leaves room for totals above and for tiny probabilities below.
pub const TOP: f64 = 1e270;
/// A smaller probability or probe weight would leave too little of that room.
const LEAST_FACTOR: f64 = 1e-200;
/// A longer probe is summed in floats, this many terms at a time.
const BLOCK: usize = 32;

/// A chain laid out for stepping in one direction, with its probes.
pub struct Track {
    pub kernel: Kernel,
    /// Whether the vector is a distribution, and not a value for each start.
    pub is_forward: bool,
    /// Each probe's weights over the largest of them, which is in `probe_scales`.
    probes: Csr<Double>,
    probe_scales: Vec<Wide>,
    /// No positive entry of the vector is ever smaller, so no product with it underflows.
    pub floor: f64,
    /// The log errors of one step, and of one reading.
    pub step_error: f64,
    probe_error: f64,
    pub longest_probe: usize,
    /// The time of a step and a reading, in entries of a step in floats.
    pub work: f64,
}

impl Track {
    /// `None` where a probability or a probe's weight is too small for floats.
    pub fn new<W: Weight>(
        stepper: &Stepper<'_, W>,
        probes: &Csr<Wide>,
        is_forward: bool,
        is_double: bool,
    ) -> Option<Self> {
        let (size, mut least) = (stepper.live().len(), 1.0f64);
        let lows = |count: usize| if is_double { count } else { 0 };
        let (mut high, mut low) =
            (Csr::with_capacity(size, stepper.entries), Vec::with_capacity(lows(stepper.entries)));
        let mut stay = Iterate { high: vec![0.0; size], low: vec![0.0; lows(size)] };
        stepper.each_entry::<Wide>(stepper.least_rate, |from, to, probability| {
            let (Some(to), probability) = (stepper.place(to), probability.in_units_of(0)) else { return };
            least = least.min(probability.high);
            if to == from {
                stay.high[from] = probability.high;
                if is_double {
                    stay.low[from] = probability.low;
                }
            } else {
                (high.rows()..from).for_each(|_| high.end_row());
                high.push(to as u32, probability.high);
                low.extend(is_double.then_some(probability.low));
            }
        });
        (high.rows()..size).for_each(|_| high.end_row());
        let oriented = |rows: Csr<f64>| if is_forward { rows.transposed() } else { rows };
        let low = is_double
            .then(|| oriented(Csr { offsets: high.offsets.clone(), columns: high.columns.clone(), values: low }));
        let kernel = Kernel::new(&oriented(high), low.as_ref(), stay);
        let (probes, probe_scales) = normalised(probes);
        let least = probes.values.iter().fold(least, |least, weight| least.min(weight.high));
        let longest_probe = (0..probes.rows()).map(|probe| probes.span(probe).len()).max().unwrap_or(0);
        (least >= LEAST_FACTOR).then(|| Self {
            floor: 1e-270 / least,
            step_error: kernel.error() + stepper.entry_error::<Wide>(),
            probe_error: (BLOCK + 4) as f64 * if longest_probe > BLOCK { f64::UNIT } else { Wide::UNIT },
            work: Self::work(stepper, probes.rows(), probes.entries(), is_double),
            kernel,
            is_forward,
            probes,
            probe_scales,
            longest_probe,
        })
    }

    pub fn work<W: Weight>(stepper: &Stepper<'_, W>, probes: usize, probe_entries: usize, is_double: bool) -> f64 {
        ((stepper.entries + stepper.live().len()) * if is_double { 3 } else { 1 }
            + 2 * probe_entries
            + 8 * probes
            + 300) as f64
    }

    pub fn probes(&self) -> usize {
        self.probes.rows()
    }

    #[inline]
    pub fn read(&self, probe: usize, x: &Iterate) -> Double {
        let (states, weights) = (self.probes.columns_of(probe), self.probes.values_of(probe));
        let entry = |state: u32| Double {
            high: x.high[state as usize],
            low: x.low.get(state as usize).copied().unwrap_or(0.0),
        };
        match states {
            [only] => entry(*only),
            _ if states.len() <= BLOCK => {
                states.iter().zip(weights).fold(Double::default(), |sum, (&state, &weight)| sum + weight * entry(state))
            }
            _ => {
                let blocks = states.chunks(BLOCK).zip(weights.chunks(BLOCK));
                blocks.fold(Double::default(), |sum, (states, weights)| sum + dot(states, weights, &x.high))
            }
        }
    }
}

/// In four sums, which do not wait for each other.
#[inline(always)]
fn dot(states: &[u32], weights: &[Double], x: &[f64]) -> f64 {
    let ((states, last_states), (weights, last_weights)) = (states.as_chunks::<4>(), weights.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (states, weights) in states.iter().zip(weights) {
        (0..4).for_each(|k| sums[k] += weights[k].high * x[states[k] as usize]);
    }
    let last = last_states.iter().zip(last_weights).map(|(&state, weight)| weight.high * x[state as usize]);
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + last.sum::<f64>()
}

/// Each row over its largest entry, and those entries.
fn normalised(rows: &Csr<Wide>) -> (Csr<Double>, Vec<Wide>) {
    let (mut scaled, mut scales) = (Csr::with_capacity(rows.rows(), rows.entries()), Vec::with_capacity(rows.rows()));
    for row in 0..rows.rows() {
        let largest =
            rows.values_of(row).iter().fold(Wide::zero(), |most, next| if *next > most { *next } else { most });
        rows.row(row).for_each(|(state, weight)| scaled.push(state as u32, weight.over(&largest).in_units_of(0)));
        scaled.end_row();
        scales.push(largest);
    }
    (scaled, scales)
}

/// What a probe reads after some steps, and the total of what it read before, in the walk's own scale.
#[derive(Clone, Copy, Default)]
pub struct Gauge {
    pub now: Double,
    pub total: Double,
}

pub struct Walk<'a> {
    pub track: &'a Track,
    pub x: Iterate,
    spare: Iterate,
    /// What the entries of x stand for.
    scale: Wide,
    pub steps: u64,
    pub readings: Vec<Gauge>,
}

impl<'a> Walk<'a> {
    /// Starts from one row of `inputs`.
    pub fn new(track: &'a Track, size: usize, inputs: &Csr<Wide>, input: usize) -> Self {
        let scale = Wide::total(inputs.values_of(input).iter()).0.over(&Wide::from_f64(TOP));
        let mut x = Iterate { high: vec![0.0; size], low: vec![0.0; if track.kernel.is_double() { size } else { 0 }] };
        for (state, value) in inputs.row(input) {
            let Double { high, low } = value.over(&scale).in_units_of(0);
            x.high[state] = high.max(track.floor);
            if let Some(slot) = x.low.get_mut(state) {
                *slot = low;
            }
        }
        let readings = (0..track.probes()).map(|probe| Gauge { now: track.read(probe, &x), total: Double::default() });
        Self { track, readings: readings.collect(), spare: x.clone(), x, scale, steps: 0 }
    }

    pub fn step(&mut self) {
        self.track.kernel.step(&self.x, &mut self.spare, self.track.floor);
        std::mem::swap(&mut self.x, &mut self.spare);
        self.steps += 1;
        let (track, x) = (self.track, &self.x);
        in_chunks(&mut self.readings, |first, readings| {
            for (probe, reading) in (first..).zip(readings) {
                *reading = Gauge { now: track.read(probe, x), total: reading.total + reading.now };
            }
        });
    }

    /// What 1 in a probe's reading stands for.
    pub fn unit(&self, probe: usize) -> Wide {
        self.scale.times(&self.track.probe_scales[probe])
    }

    /// The log error of every reading so far, but for [`Walk::raised`].
    pub fn error(&self) -> f64 {
        (self.steps + 4) as f64 * (self.track.step_error + Wide::UNIT) + self.track.probe_error
    }

    /// The most that raising entries to the floor has added to what a probe reads at any step.
    pub fn raised(&self) -> f64 {
        2.0 * (self.steps + 1) as f64 * self.x.high.len() as f64 * self.track.floor
    }
}
