//! A first guess at the size of each entry of x, however many decades they span: Gauss–Seidel from zero, in floats
//! with a long exponent. It never subtracts, so each entry has its own few digits.

use super::Monitor;
use crate::number::{Number, STEP};
use crate::solver::failure::Failure;
use crate::solver::proof::equations::Equations;
use crate::solver::proof::scaling::Vector;

/// The bits of a positive float, moved down so that the exponent has 32. That is nearly its log₂ in fixed point.
type Size = i64;

const DOUBLING: Size = 1 << 32;
const ONE: Size = 1023 * DOUBLING;
const ZERO: Size = Size::MIN / 4;

#[inline(always)]
fn size_of(value: f64) -> Size {
    (value.to_bits() >> 20) as Size - ONE
}

/// What is negligible beside 1 becomes 0, and what is far larger is cut down so that no sum overflows.
#[inline(always)]
fn value_of(size: Size) -> f64 {
    if size < -900 * DOUBLING { 0.0 } else { f64::from_bits(((size.min(30 * DOUBLING) + ONE) as u64) << 20) }
}

/// Each entry's exponent, and the guess in those units, once no round adds more than `settled` to any log₂.
/// Every row must lead to one where b is not zero.
pub fn guess(
    equations: &Equations<'_>,
    b: &Vector,
    settled: f64,
    monitor: &mut Monitor,
) -> Result<(Vec<i64>, Vec<f64>), Failure> {
    let Equations { rows, diagonal, .. } = *equations;
    let own = Vec::from_iter((0..rows.size()).map(|row| match b.at(row).over(&diagonal[row].to_wide()) {
        own if own.is_zero() => ZERO,
        own => size_of(own.in_units_of(own.scale()).high) + STEP * own.scale() * DOUBLING,
    }));
    // While values leap, each row's unit is its largest term's. Later its own last value will do.
    let (mut x, mut is_leaping) = (own.clone(), true);
    monitor.begin_correction(None);
    loop {
        monitor.step()?;
        // A sweep here takes three times as long as an iteration in plain floats.
        monitor.trace.work += 2.0 * monitor.budget.each;
        let (mut growth, size) = (0, rows.size());
        for step in 0..2 * size {
            let row = step.min(2 * size - 1 - step);
            let (mut unit, inverse) = (x[row], diagonal[row].recip());
            if unit == ZERO || is_leaping {
                unit = rows.inner(row).fold(own[row], |most, (to, _)| most.max(x[to]));
            }
            if unit > ZERO {
                let unit = unit & -DOUBLING;
                let onward = rows.inner(row).fold(0.0, |sum, (to, weight)| sum + weight * value_of(x[to] - unit));
                let new = size_of(onward * inverse + value_of(own[row] - unit)) + unit;
                (growth, x[row]) = (growth.max(new - x[row]), new);
            }
        }
        is_leaping = growth > 20 * DOUBLING;
        if growth as f64 <= settled * DOUBLING as f64 {
            return Ok(x.into_iter().map(|size| (size >> 32, value_of(size & (DOUBLING - 1)))).unzip());
        }
    }
}
