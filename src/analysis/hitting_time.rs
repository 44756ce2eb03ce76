//! How long it takes to reach a target: the mean, and the spread about it.

use super::array::{Array, Entries, Keys};
use super::inquiry::{Inquiry, Measured};
use super::ledger::Ledger;
use super::measure::Measure;
use crate::chain::Time;
use crate::engine::{Paths, Reward, StepRange, Want, widest};
use crate::message::{Result, WarningKind};
use crate::number::{Bounded, Fraction, Number, Numbers, Proven, Value, Weight, Wide, log_error, relative_error};

/// The relative error of a standard deviation, or of a quantile with rates, unless the tolerance is looser.
pub const SPREAD_TOLERANCE: f64 = 1e-6;
pub const NO_SPREAD: &str = "a standard deviation could not be proven, and is left undefined";

/// Each row's standard deviation, or NaN while it is unproven; and their largest relative error.
struct Spreads {
    values: Vec<f64>,
    error: f64,
}

impl<W: Weight> Inquiry<'_, W> {
    pub fn take_hitting_time(&mut self) -> Result<()> {
        if !self.scope.wants(Measure::StdDev) {
            return self.take(Measure::Expected, Self::expected);
        }
        self.take_moments().or_else(|error| {
            let mut wanted =
                [Measure::Expected, Measure::StdDev].into_iter().filter(|&measure| self.scope.wants(measure));
            wanted.try_for_each(|measure| self.leave_out(measure, error.clone()))
        })
    }

    /// The relative error that a standard deviation is proven to.
    pub fn spread_tolerance(&self) -> f64 {
        relative_error(self.tolerance).clamp(SPREAD_TOLERANCE, 0.5)
    }

    fn expected(&mut self) -> Measured {
        let means = self.engine.total(&[Reward::Time], Paths::Sure, Want::at_starts(self.tolerance))?;
        Ok(self.infinite_unless_sure(means))
    }

    fn infinite_unless_sure(&self, means: Proven) -> (Array, Ledger) {
        let mut ledger = Ledger::default();
        let mut cells = ledger.enter_all(means);
        (0..self.rows()).filter(|&row| !self.engine.is_sure(row)).for_each(|row| cells.set(row, Value::Infinite));
        (Array::new(Measure::Expected, Keys::Single, cells), ledger)
    }

    fn take_moments(&mut self) -> Result<()> {
        let unproven = |row| if self.engine.is_sure(row) { f64::NAN } else { f64::INFINITY };
        let mut spreads = Spreads { values: (0..self.rows()).map(unproven).collect(), error: 0.0 };
        let means = self.moments(0.45 * self.tolerance, &mut spreads)?;
        let (expected, ledger) = self.infinite_unless_sure(means);
        if self.scope.wants(Measure::Expected) { self.vouch((expected, ledger)) } else { ledger.check_range() }?;
        if spreads.is_open() {
            self.sharpen(&mut spreads);
        }
        if spreads.is_open() {
            self.warn(WarningKind::Missing, NO_SPREAD);
        }
        let ledger = Ledger { error: log_error(spreads.error), ..Ledger::default() };
        self.vouch((Array::new(Measure::StdDev, Keys::Single, Entries::Floats(spreads.values)), ledger))
    }

    /// The variance is a difference of moments, so where it is small beside the mean they need more digits.
    fn sharpen(&mut self, spreads: &mut Spreads) {
        let ranges = self.step_ranges().unwrap_or_default();
        for (value, range) in spreads.values.iter_mut().zip(ranges) {
            if range.is_some_and(|(least, most)| least == most) {
                *value = 0.0;
            }
        }
        let exact = self.engine.may_be_exact().then_some(0.0);
        for tolerance in [(self.tolerance * 1e-6).clamp(1e-20, 1e-15), 1e-23].into_iter().chain(exact) {
            if W::EXACT || !spreads.is_open() {
                return;
            }
            log::info!("the standard deviation needs more range or more digits; solving again");
            if self.moments(tolerance, spreads).is_err() {
                return;
            }
        }
    }

    /// For each row.
    pub fn step_ranges(&self) -> Result<Vec<StepRange>> {
        let steps = self.engine.step_ranges()?;
        Ok((0..self.rows()).map(|row| widest(self.engine.starts().states_of(row).map(|state| steps[state]))).collect())
    }

    /// Gives each row's mean, and fills in the standard deviations that this tolerance can prove.
    fn moments(&mut self, tolerance: f64, spreads: &mut Spreads) -> Result<Proven> {
        let [first, second] = if self.engine.has_epochs() {
            self.engine.moments_by_epochs(tolerance)?
        } else {
            let first = self.engine.total(&[Reward::Time], Paths::Sure, Want::everywhere(tolerance))?;
            // The total of the time still to go is E[T²] / 2, or E[T² + T] / 2 in steps.
            let second = self.engine.total(&[Reward::Values(&first)], Paths::Sure, Want::at_starts(tolerance))?;
            [first, second]
        };
        Ok(match first.numbers {
            Numbers::Exact(_) => self.spreads_in::<Fraction>(&first, &second, spreads),
            _ => self.spreads_in::<Wide>(&first, &second, spreads),
        })
    }

    fn spreads_in<N: Number>(&self, first: &Proven, second: &Proven, spreads: &mut Spreads) -> Proven {
        let allowed = self.spread_tolerance();
        let mean_of = |row: usize| {
            let mean = self.engine.starts().mean::<N>(row, &|state| first.at(state, 0));
            if spreads.values[row].is_nan() {
                let square = mean.clone() * mean.clone();
                let square = if self.chain.time == Time::Discrete { square + mean.clone() } else { square };
                let found = deviation(&(second.at(row, 0) + second.at(row, 0)), &square);
                if let Some((root, error)) = found.filter(|(_, error)| *error <= allowed) {
                    (spreads.values[row], spreads.error) = (root, spreads.error.max(error));
                }
            }
            mean
        };
        Proven::collect(1, (0..self.rows()).map(mean_of))
    }
}

impl Spreads {
    fn is_open(&self) -> bool {
        self.values.iter().any(|value| value.is_nan())
    }
}

/// √(larger − smaller), and its relative error.
fn deviation<N: Number>(larger: &Bounded<N>, smaller: &Bounded<N>) -> Option<(f64, f64)> {
    let variance = larger.value.minus(&smaller.value);
    if larger.is_zero() || N::EXACT && variance.is_zero() {
        return Some((0.0, 0.0));
    }
    // Both errors are shares of at most `larger`. A share r of the variance is under r (1/2 + 2 r) of its root.
    let doubt = relative_error(larger.error) + relative_error(smaller.error);
    let share = || doubt / variance.over(&larger.value).nearest_f64();
    let root = (variance > N::zero()).then(|| variance.to_wide().root()).filter(|root| root.is_normal())?;
    Some((root, if N::EXACT { 0.0 } else { share() * (0.5 + 2.0 * share()) } + 4.0 * f64::UNIT))
}
