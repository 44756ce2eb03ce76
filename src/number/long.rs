//! A float of 384 bits, for squaring a matrix more often than 32 digits can bear. It is some thirty times slower.

use std::cmp::Ordering;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::IBig;

use super::wide::STEP;
use super::{Double, Fraction, Number, Wide};

const BITS: i64 = 384;

/// `digits × 2^exponent`, where `digits` is zero or has about [`BITS`] bits.
#[derive(Clone, Debug)]
pub struct Long {
    digits: IBig,
    exponent: i64,
}

impl Long {
    fn new(digits: IBig, exponent: i64) -> Self {
        if digits.is_zero() {
            return Self { digits, exponent: i64::MIN / 4 };
        }
        let excess = (&digits).unsigned_abs().bit_len() as i64 - BITS;
        Self { digits: shifted(&digits, -excess), exponent: exponent + excess }
    }
}

fn shifted(digits: &IBig, bits: i64) -> IBig {
    if bits < 0 { digits >> bits.unsigned_abs() as usize } else { digits << bits as usize }
}

impl PartialEq for Long {
    fn eq(&self, other: &Self) -> bool {
        self.minus(other).is_zero()
    }
}

impl PartialOrd for Long {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.minus(other).digits.partial_cmp(&IBig::ZERO)
    }
}

impl Number for Long {
    /// Over 2^-378. An operation loses at most 2^-382, and a fraction takes eight.
    const UNIT: f64 = 2e-114;

    fn from_f64(value: f64) -> Self {
        let (bits, sign) = (value.to_bits(), if value < 0.0 { -1 } else { 1 });
        let (exponent, fraction) = ((bits >> 52 & 0x7ff) as i64, (bits & ((1 << 52) - 1)) as i64);
        Self::new((sign * (fraction | i64::from(exponent > 0) << 52)).into(), exponent.max(1) - 1075)
    }

    /// Each round takes 52 more bits from what is left.
    fn from_fraction(value: &Fraction) -> Self {
        let (mut sum, mut left) = (Self::zero(), value.clone());
        for _ in 0..8 {
            let exponent = left.binary_exponent();
            let digits = left.shifted(-exponent).to_f64();
            let term = Self::from_f64(digits);
            sum = sum.plus(&Self { exponent: term.exponent + exponent, ..term });
            left = left.minus(&Fraction::from_f64(digits).shifted(exponent));
        }
        sum
    }

    fn from_wide(value: Wide) -> Self {
        if value.is_zero() {
            return Self::zero();
        }
        let Double { high, low } = value.in_units_of(value.scale());
        let sum = Self::from_f64(high).plus(&Self::from_f64(low));
        Self { exponent: sum.exponent + STEP * value.scale(), ..sum }
    }

    fn nearest_f64(&self) -> f64 {
        self.to_wide().nearest_f64()
    }

    fn to_wide(&self) -> Wide {
        let top = i128::try_from(shifted(&self.digits, 120 - BITS)).expect("the digits are normalised");
        let (high, exponent) = (top as f64, self.exponent + BITS - 120);
        let digits = Double::from(high) + (top - high as i128) as f64;
        Wide::from_binary(digits, exponent)
    }

    fn is_zero(&self) -> bool {
        self.digits.is_zero()
    }

    fn plus(&self, other: &Self) -> Self {
        let (larger, smaller) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        match larger.exponent - smaller.exponent {
            gap if gap > 2 * BITS => larger.clone(),
            gap => Self::new(shifted(&larger.digits, gap) + &smaller.digits, smaller.exponent),
        }
    }

    fn minus(&self, other: &Self) -> Self {
        self.plus(&Self { digits: -&other.digits, exponent: other.exponent })
    }

    fn times(&self, other: &Self) -> Self {
        Self::new(&self.digits * &other.digits, self.exponent + other.exponent)
    }

    fn over(&self, other: &Self) -> Self {
        Self::new(shifted(&self.digits, 2 * BITS) / &other.digits, self.exponent - other.exponent - 2 * BITS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hundred_digits_survive_and_wide_numbers_come_back() {
        let (third, tiny) = (Long::one().over(&Long::from_f64(3.0)), Long::from_f64(1e-100));
        assert!((third.plus(&tiny).minus(&third).nearest_f64() / 1e-100 - 1.0).abs() < 1e-14);
        assert!(third.times(&Long::from_f64(-3.0)).plus(&Long::one()).nearest_f64().abs() < 2.0 * Long::UNIT);
        let wide = Wide::from_f64(1e-300).over(&Wide::from_f64(7e250));
        assert!(Long::from_wide(wide).to_wide().minus(&wide).over(&wide).nearest_f64().abs() < Wide::UNIT);
    }
}
