//! What a walk's present vector proves about all its later ones.
//!
//! M has no negative entry, so a x ≤ M x ≤ b x gives aʲ x ≤ Mʲ x ≤ bʲ x for every j (Collatz and Wielandt). Ratios are
//! held as *decays*, 1 − a and 1 − b, because they can be very near 1.

use super::kernel::Iterate;
use super::walk::Walk;
use crate::number::{Number, Wide};

/// An entry this near the floor has no ratio of its own, and counts as an absolute error instead.
const DUST: f64 = 1e30;

pub struct Trend {
    /// No probe will ever read more than this.
    pub ceiling: f64,
    /// Whether what is 0 now stays 0.
    pub is_closed: bool,
    /// Every reading falls by at least this share in each step, but for `dust`. It may be negative, or −∞.
    pub least_decay: f64,
    /// The most that a reading can gain or lose in each step beside its decay.
    pub dust: f64,
    /// The part of each probe's reading that falls by at most `most_decay` in each step.
    pub lasting: Vec<f64>,
    /// From 0 to 1.
    pub most_decay: f64,
}

impl Trend {
    /// Entries whose decay is past the least by more than `slack` of it are left out of the lasting part: a chain's
    /// passing phases die out at rates of their own. Without a `slack`, nothing is claimed to last.
    pub fn of(walk: &Walk<'_>, slack: Option<&dyn Fn(f64) -> f64>) -> Self {
        let (track, x, size) = (walk.track, &walk.x, walk.x.high.len());
        let (mut y, dust) = (x.clone(), DUST * track.floor);
        track.kernel.step(x, &mut y, 0.0);
        let norm = if track.is_forward {
            x.high.iter().sum()
        } else {
            x.high.iter().copied().fold(0.0, f64::max) * track.longest_probe as f64
        };
        let least =
            (0..size).filter(|&state| y.high[state] > dust).map(|state| decay(x, &y, state)).fold(1.0, f64::min);
        let doubt = |decay: f64| 1.01 * track.step_error * (1.0 - decay) + 4.0 * f64::UNIT * decay.abs();
        let mut trend = Self {
            ceiling: norm * 1.001,
            is_closed: (0..size).all(|state| x.high[state] > 0.0 || y.high[state] == 0.0),
            least_decay: least - doubt(least),
            dust: 2.0 * dust * size as f64,
            lasting: vec![0.0; track.probes()],
            most_decay: 1.0,
        };
        if let Some(slack) = slack.filter(|_| least.is_finite()) {
            let (mut kept, most) = (x.clone(), least + slack(least) + 4.0 * doubt(least));
            for state in (0..size).filter(|&state| x.high[state] > dust && decay(x, &y, state) > most) {
                kept.high[state] = 0.0;
                if let Some(low) = kept.low.get_mut(state) {
                    *low = 0.0;
                }
            }
            track.kernel.step(&kept, &mut y, 0.0);
            let decays = (0..size).filter(|&state| kept.high[state] > dust).map(|state| decay(&kept, &y, state));
            // Never a growth: that would also multiply the dust, which is counted once for each step.
            let most = decays.fold(least.max(0.0), f64::max);
            trend.most_decay = (most + doubt(most)).min(1.0);
            trend.lasting =
                (0..track.probes()).map(|probe| track.read(probe, &kept).high * (1.0 - f64::EPSILON)).collect();
        }
        trend
    }

    /// How far the entries that matter are from one common ratio; it falls quickly once the shape settles.
    pub fn spread(walk: &Walk<'_>) -> f64 {
        let (x, mut y) = (&walk.x, walk.x.clone());
        walk.track.kernel.step(x, &mut y, 0.0);
        let mut decays: Vec<f64> = (0..x.high.len())
            .filter(|&state| y.high[state] > DUST * walk.track.floor)
            .map(|state| decay(x, &y, state))
            .collect();
        let (least, middle) = (decays.iter().copied().fold(1.0, f64::min), decays.len() / 2);
        if decays.is_empty() { 0.0 } else { *decays.select_nth_unstable_by(middle, f64::total_cmp).1 - least }
    }
}

/// 1 − y / x at one state, within four units of itself and one of double-double.
fn decay(x: &Iterate, y: &Iterate, state: usize) -> f64 {
    let lows = x.low.get(state).map_or(0.0, |low| low - y.low[state]);
    (x.high[state] - y.high[state] + lows) / x.high[state]
}

/// What a reading of 1 that falls by a fixed decay comes to at a later time: then, and in total before then.
#[derive(Clone, Copy)]
pub struct Decayed {
    pub now: Wide,
    pub total: Wide,
    /// The relative error of both, or an absolute one of 1e-1200 in `now`.
    pub error: f64,
}

impl Decayed {
    /// After a positive number of steps.
    pub fn after(steps: f64, decay: f64) -> Self {
        Self::from_exponent(steps * (-decay).ln_1p(), decay, steps)
    }

    /// Over the steps from `done` to a Poisson number with this mean, where [`Decayed::is_far`] and `decay` ≤ 1/2.
    /// The formula also counts the Poisson numbers under `done`, which by Chernoff's bound add less than 1e-100 of it.
    pub fn over_poisson(mean: f64, done: f64, decay: f64) -> Self {
        Self::from_exponent(-mean * decay - done * (-decay).ln_1p(), decay, mean - done)
    }

    pub fn is_far(mean: f64, done: f64) -> bool {
        mean > 4.0 * done + 4000.0
    }

    fn from_exponent(exponent: f64, decay: f64, steps: f64) -> Self {
        let exponent = exponent.max(-2800.0);
        let root = Wide::from_f64((exponent / 4.0).exp());
        let total = if exponent.abs() < 1e-20 { steps } else { -exponent.exp_m1() / decay };
        let (now, error) = (root.times(&root).times(&root.times(&root)), 16.0 * f64::UNIT * (exponent.abs() + 4.0));
        Self { now, total: Wide::from_f64(total), error }
    }
}
