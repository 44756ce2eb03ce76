//! How long it takes: the mean, and the spread about it.

use super::inquiry::{Inquiry, Measured, in_enough_precision};
use super::ledger::Ledger;
use super::origin::Origin;
use crate::chain::Time;
use crate::engine::Method;
use crate::graph::Fate;
use crate::message::Result;
use crate::number::{Bounded, Fraction, Number, Value, Weight, Wide, relative_error};
use crate::solver::RightSide;

/// The relative error of a standard deviation, or of a quantile with rates, unless the tolerance is looser.
pub const SPREAD_TOLERANCE: f64 = 1e-6;
/// Up to this size, what 32 digits cannot resolve is worked out in fractions.
const EXACT_STATES: usize = 200;

pub struct Duration {
    pub expected: Vec<Value>,
    /// Empty unless it was asked for.
    pub std_dev: Vec<Value>,
    /// The largest relative error of those.
    pub spread_error: f64,
}

impl<W: Weight> Inquiry<'_, W> {
    pub fn duration(&mut self, with_spread: bool) -> Measured<Duration> {
        let share = self.tolerance * if with_spread { 0.4 } else { 0.9 };
        let (mut duration, ledger) = in_enough_precision!(self.moments(share, with_spread))?;
        if duration.std_dev.contains(&Value::Undefined) && ledger.overflow.is_none() {
            self.sharpen(&mut duration);
        }
        Ok((duration, ledger))
    }

    /// The relative error that a standard deviation is proven to.
    pub fn spread_tolerance(&self) -> f64 {
        relative_error(self.tolerance).clamp(SPREAD_TOLERANCE, 0.5)
    }

    /// Whether a solve in fractions is quick, and would be the truth.
    pub fn may_be_exact(&self) -> bool {
        let size = self.problem.states(Fate::Sure).len() + self.problem.states(Fate::Unsure).len();
        matches!(self.job.method, Method::Auto | Method::Elimination)
            && size <= EXACT_STATES
            && self.weight_error == 0.0
    }

    /// The variance is a difference of moments, so where it is small beside the mean they need more digits.
    fn sharpen(&mut self, Duration { std_dev, spread_error, .. }: &mut Duration) {
        let steps = self.step_ranges();
        for (value, &origin) in std_dev.iter_mut().zip(self.origins) {
            if step_range(&steps, origin).is_some_and(|(least, most)| least == most) {
                *value = Value::Float(0.0);
            }
        }
        for attempt in 0..2 + usize::from(self.may_be_exact()) {
            if W::EXACT || !std_dev.contains(&Value::Undefined) {
                return;
            }
            log::info!("the standard deviation needs more range or more digits; solving again");
            let sharper = match attempt {
                0 => self.moments::<Wide>((self.tolerance * 1e-5).max(1e-20), true),
                1 => self.moments::<Wide>(1e-23, true),
                _ => self.moments::<Fraction>(0.0, true),
            };
            let Ok((sharper, _)) = sharper else { return };
            *spread_error = spread_error.max(sharper.spread_error);
            std_dev
                .iter_mut()
                .zip(sharper.std_dev)
                .filter(|(old, _)| **old == Value::Undefined)
                .for_each(|(old, new)| *old = new);
        }
    }

    /// The fewest and the most steps from each state whose time is bounded.
    pub fn step_ranges(&self) -> Vec<Option<(u32, u32)>> {
        let mut steps = vec![None; self.chain.state_count()];
        self.targets.iter().for_each(|&target| steps[target] = Some((0, 0)));
        if self.chain.time == Time::Discrete {
            // Successors come first, so a state on a cycle always finds one that has none.
            for state in self.problem.states(Fate::Sure).iter().map(|&state| state as usize) {
                let onward = widest(self.chain.weights.row(state).map(|(to, _)| steps[to]));
                steps[state] = onward.map(|(least, most)| (least + 1, most + 1));
            }
        }
        steps
    }

    fn moments<N: Number>(&mut self, share: f64, with_spread: bool) -> Measured<Duration> {
        let (chain, mut ledger) = (self.chain, Ledger::default());
        let mean = self.total::<N>(&chain.clocks(), share)?;
        let mean_from = |origin: Origin<'_, W>| origin.mean(&|state| mean[state].clone());
        let expected = self.where_sure(&mut |origin| ledger.enter(&mean_from(origin)));
        if !with_spread {
            return Ok((Duration { expected, std_dev: Vec::new(), spread_error: 0.0 }, ledger));
        }
        // The total of the time still to go is E[T²] / 2, or E[T² + T] / 2 in steps.
        let second = self.total::<N>(&RightSide::Each(&|state| chain.clock(state).times(&mean[state])), share)?;
        let mut spread_error = 0.0f64;
        let std_dev = self.where_sure(&mut |origin| {
            let (mean, second) = (mean_from(origin), origin.mean(&|state| second[state].clone()));
            let square = if chain.time == Time::Discrete { mean.times(&mean).plus(&mean) } else { mean.times(&mean) };
            let found =
                deviation(&second.plus(&second), &square).filter(|(_, error)| *error <= self.spread_tolerance());
            found.map_or(Value::Undefined, |(root, error)| {
                spread_error = spread_error.max(error);
                Value::Float(root)
            })
        });
        Ok((Duration { expected, std_dev, spread_error }, ledger))
    }

    /// The expected total of `b` until a target, on the states that are sure to reach one.
    pub fn total<N: Number>(&mut self, b: &RightSide<'_, N>, share: f64) -> Result<Vec<Bounded<N>>> {
        let mut x = self.problem.zeros();
        if self.any_root_is(Fate::Sure) {
            self.solve(&[Fate::Sure], &mut x, b, share, false)?;
        }
        Ok(x)
    }

    fn where_sure(&self, value: &mut dyn FnMut(Origin<'_, W>) -> Value) -> Vec<Value> {
        self.origins.iter().map(|&origin| if self.is_sure(origin) { value(origin) } else { Value::Infinite }).collect()
    }
}

/// As [`Inquiry::step_ranges`], from an origin.
pub fn step_range<W: Weight>(steps: &[Option<(u32, u32)>], origin: Origin<'_, W>) -> Option<(u32, u32)> {
    widest(origin.states().map(|state| steps[state]))
}

fn widest(ranges: impl Iterator<Item = Option<(u32, u32)>>) -> Option<(u32, u32)> {
    ranges.reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))).flatten()
}

/// √(larger − smaller), and its relative error.
fn deviation<N: Number>(larger: &Bounded<N>, smaller: &Bounded<N>) -> Option<(f64, f64)> {
    let variance = larger.value.minus(&smaller.value);
    if larger.is_zero() || N::EXACT && variance.is_zero() {
        return Some((0.0, 0.0));
    }
    // Both errors are shares of at most `larger`, and the root about halves their effect.
    let doubt = relative_error(larger.error) + relative_error(smaller.error);
    let root = (variance > N::zero()).then(|| variance.to_wide().root()).filter(|root| root.is_normal())?;
    Some((root, if N::EXACT { 0.0 } else { doubt / variance.over(&larger.value).nearest_f64() } + 4.0 * f64::UNIT))
}
