//! A double-double with an exponent of its own, so that nothing overflows or underflows.

use std::cmp::Ordering;

use super::{Double, Fraction, Number};

/// The exponent moves in steps of this many bits, so most operations never touch it.
pub const STEP: i64 = 256;
const UP: f64 = power_of_two(STEP);
const DOWN: f64 = power_of_two(-STEP);
const TOP: f64 = power_of_two(STEP / 2);
const BOTTOM: f64 = power_of_two(-STEP / 2);
/// Below every other scale, so a sum drops a zero as it drops any negligible term.
const ZERO: Wide = Wide { digits: Double { high: 0.0, low: 0.0 }, scale: i64::MIN / 4 };

/// 2^exponent, for the exponent of a normal `f64`.
#[inline(always)]
pub const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// `digits × 2^(256 scale)`, with `digits` in `BOTTOM..TOP` or zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    digits: Double,
    scale: i64,
}

impl Wide {
    /// `digits × 2^(256 scale)`.
    #[inline(always)]
    pub fn new(digits: Double, scale: i64) -> Self {
        if (BOTTOM..TOP).contains(&digits.high.abs()) { Self { digits, scale } } else { Self::rescaled(digits, scale) }
    }

    /// `digits × 2^exponent`.
    pub fn from_binary(digits: Double, exponent: i64) -> Self {
        Self::new(digits.scaled(power_of_two(exponent.rem_euclid(STEP))), exponent.div_euclid(STEP))
    }

    #[inline]
    fn rescaled(mut digits: Double, mut scale: i64) -> Self {
        if digits.high == 0.0 {
            return ZERO;
        }
        while digits.high.is_finite() && digits.high.abs() >= TOP {
            (digits, scale) = (digits.scaled(DOWN), scale + 1);
        }
        while digits.high.abs() < BOTTOM {
            (digits, scale) = (digits.scaled(UP), scale - 1);
        }
        Self { digits, scale }
    }

    /// The power of 2^256 that is nearest to this number.
    pub fn scale(&self) -> i64 {
        self.scale
    }

    /// This number over 2^(256 scale). It may overflow or underflow.
    #[inline(always)]
    pub fn in_units_of(&self, scale: i64) -> Double {
        match (self.scale - scale).clamp(-6, 6) {
            steps @ -3..=3 => self.digits.scaled(power_of_two(steps * STEP)),
            steps => {
                self.digits.scaled(power_of_two(steps / 2 * STEP)).scaled(power_of_two((steps - steps / 2) * STEP))
            }
        }
    }

    /// The square root, to the precision and within the range of `f64`.
    pub fn root(&self) -> f64 {
        let half = self.scale.div_euclid(2);
        Self::new(self.in_units_of(2 * half).high.sqrt().into(), half).nearest_f64()
    }

    /// About log10 of this number.
    pub fn decades(&self) -> f64 {
        self.digits.high.log10() + (self.scale as f64 * STEP as f64) * std::f64::consts::LOG10_2
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.minus(other).digits.high.partial_cmp(&0.0)
    }
}

impl Number for Wide {
    /// 64u², four times the error of the worst operation.
    const UNIT: f64 = 7.9e-31;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        Self::new(value.into(), 0)
    }

    fn from_fraction(value: &Fraction) -> Self {
        let scale = value.binary_exponent() / STEP;
        let digits = value.shifted(-scale * STEP);
        let high = digits.to_f64();
        Self::new(Double::from(high) + digits.minus(&Fraction::from_f64(high)).to_f64(), scale)
    }

    #[inline(always)]
    fn from_wide(value: Wide) -> Self {
        value
    }

    #[inline]
    fn nearest_f64(&self) -> f64 {
        self.in_units_of(0).high
    }

    #[inline(always)]
    fn to_wide(&self) -> Wide {
        *self
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.digits.high == 0.0
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        match self.scale - other.scale {
            0 => Self::new(self.digits + other.digits, self.scale),
            1 => Self::new(self.digits + other.digits.scaled(DOWN), self.scale),
            -1 => Self::new(self.digits.scaled(DOWN) + other.digits, other.scale),
            2.. => *self,
            _ => *other,
        }
    }

    #[inline]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&Self { digits: -other.digits, scale: other.scale })
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::new(self.digits * other.digits, self.scale + other.scale)
    }

    #[inline]
    fn over(&self, other: &Self) -> Self {
        Self::new(self.digits / other.digits, self.scale - other.scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(value: Wide) -> Fraction {
        if value.is_zero() {
            return Fraction::zero();
        }
        Fraction::from_f64(value.digits.high).plus(&Fraction::from_f64(value.digits.low)).shifted(value.scale * STEP)
    }

    #[test]
    fn every_operation_is_within_a_unit_of_the_exact_fraction() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = |spread: i64| {
            let ratio = Fraction::new(random.i64(1..), random.u64(1..)).unwrap();
            Wide::from_fraction(&ratio.shifted(random.i64(-spread..=spread) + 1500))
        };
        for case in 0..3000 {
            let spread = [2, 60, 700][case % 3];
            let (a, b) = (draw(spread), draw(spread));
            let (x, y) = (exact(a), exact(b));
            let results = [
                (a.plus(&b), x.plus(&y)),
                (a.minus(&b), x.minus(&y)),
                (a.times(&b), x.times(&y)),
                (a.over(&b), x.over(&y)),
            ];
            for (got, want) in results {
                assert!(exact(got).minus(&want).over(&want).to_f64().abs() < Wide::UNIT / 2.0, "{a:?} {b:?}");
            }
        }
    }
}
