//! Whole numbers modulo one large prime, in which an exact system is factored.

use dashu_base::UnsignedAbs;
use dashu_int::IBig;

use super::{Fraction, Number, Wide};

/// What the prime lacks to 2^62.
const SHORTFALL: u64 = 57;

/// A residue from 0 to just under [`Residue::PRIME`]. Its order means nothing.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Residue(pub u64);

impl Residue {
    pub const PRIME: u64 = (1 << 62) - SHORTFALL;

    pub fn of(whole: &IBig) -> Self {
        let size = Self(whole.unsigned_abs() % Self::PRIME);
        if *whole < IBig::ZERO { Self(0).minus(&size) } else { size }
    }

    /// For a number under 2^125. Since 2^62 is the shortfall, the high bits fold onto the low ones.
    #[inline(always)]
    fn reduced(number: u128) -> Self {
        const LOW: u64 = (1 << 62) - 1;
        let once = u128::from((number >> 62) as u64) * u128::from(SHORTFALL) + u128::from(number as u64 & LOW);
        let twice = (once >> 62) as u64 * SHORTFALL + (once as u64 & LOW);
        Self(twice.min(twice.wrapping_sub(Self::PRIME)))
    }

    /// By Euclid's algorithm. That of 0 is 0.
    fn inverse(self) -> Self {
        let (mut remainders, mut factors) = ((Self::PRIME as i64, self.0 as i64), (0i64, 1i64));
        while remainders.1 != 0 {
            let quotient = remainders.0 / remainders.1;
            remainders = (remainders.1, remainders.0 % remainders.1);
            factors = (factors.1, factors.0 - quotient * factors.1);
        }
        Self(factors.0.rem_euclid(Self::PRIME as i64) as u64)
    }
}

impl Number for Residue {
    const UNIT: f64 = 0.0;

    fn from_f64(value: f64) -> Self {
        Self::from_fraction(&Fraction::from_f64(value))
    }

    fn from_fraction(value: &Fraction) -> Self {
        let (above, below) = value.parts();
        if below.is_one() { Self::of(above) } else { Self::of(above).over(&Self(below % Self::PRIME)) }
    }

    fn from_wide(_: Wide) -> Self {
        unreachable!("an exact job never takes a rounded result")
    }

    fn nearest_f64(&self) -> f64 {
        self.0 as f64
    }

    fn to_wide(&self) -> Wide {
        Wide::from_f64(self.nearest_f64())
    }

    #[inline(always)]
    fn zero() -> Self {
        Self(0)
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        let sum = self.0 + other.0;
        Self(sum.min(sum.wrapping_sub(Self::PRIME)))
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&Self(Self::PRIME - other.0))
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::reduced(u128::from(self.0) * u128::from(other.0))
    }

    fn over(&self, other: &Self) -> Self {
        self.times(&other.inverse())
    }

    #[inline(always)]
    fn add_product(&mut self, a: &Self, b: &Self) {
        *self = Self::reduced(u128::from(self.0) + u128::from(a.0) * u128::from(b.0));
    }

    fn into_divisor(self) -> Self {
        self.inverse()
    }

    #[inline(always)]
    fn divided(&self, divisor: &Self) -> Self {
        self.times(divisor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_operations_are_those_of_whole_numbers_modulo_the_prime() {
        let (prime, mut random) = (u128::from(Residue::PRIME), fastrand::Rng::with_seed(1));
        for case in 0..2000 {
            let mut draw =
                || if case % 2 == 0 { random.u64(1..Residue::PRIME) } else { Residue::PRIME - random.u64(1..99) };
            let [a, b, c] = [draw(), draw(), draw()];
            let mut sum = Residue(c);
            sum.add_product(&Residue(a), &Residue(b));
            assert_eq!(u128::from(sum.0), (u128::from(c) + u128::from(a) * u128::from(b)) % prime);
            assert_eq!(sum.minus(&Residue(c)).over(&Residue(b)), Residue(a));
        }
    }
}
