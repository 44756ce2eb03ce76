//! Double-double: a number held as the unevaluated sum of two `f64`, good to about 32 digits.
//!
//! With u = 2^-53, the relative errors are at most 3u² for a sum, 7u² for a product and 16u² for a quotient
//! (Joldes, Muller and Popescu, 2017).

use std::ops::{Add, Div, Mul, Neg};

use crate::parallel::simd::{LANES, vectorized};

/// `high + low`, where `high` is the nearest `f64` to that sum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Double {
    pub high: f64,
    pub low: f64,
}

/// `a + b`, exactly.
#[inline(always)]
pub fn two_sum(a: f64, b: f64) -> Double {
    let high = a + b;
    let from_b = high - a;
    Double { high, low: (a - (high - from_b)) + (b - from_b) }
}

/// `a * b`, exactly unless it underflows.
#[inline(always)]
pub fn two_product(a: f64, b: f64) -> Double {
    let high = a * b;
    Double { high, low: a.mul_add(b, -high) }
}

#[inline(always)]
fn ordered_sum(larger: f64, smaller: f64) -> Double {
    let high = larger + smaller;
    Double { high, low: smaller - (high - larger) }
}

impl Double {
    /// Compensated: n terms of one sign leave a relative error of n²u².
    #[inline]
    pub fn sum(terms: impl Iterator<Item = f64>) -> Self {
        let (sum, lost) = terms.fold((0.0, 0.0), |(sum, lost), term| {
            let next = two_sum(sum, term);
            (next.high, lost + next.low)
        });
        two_sum(sum, lost)
    }

    /// The same for a slice. A long one is taken in several sums, which do not wait for each other.
    #[inline]
    pub fn sum_of(terms: &[f64]) -> Self {
        let (chunks, rest) = terms.as_chunks::<LANES>();
        if chunks.len() < 3 {
            return Self::sum(terms.iter().copied());
        }
        let (mut sums, mut lost) = ([0.0; LANES], [0.0; LANES]);
        vectorized!(|_| for chunk in chunks {
            for lane in 0..LANES {
                let next = two_sum(sums[lane], chunk[lane]);
                (sums[lane], lost[lane]) = (next.high, lost[lane] + next.low);
            }
        });
        let Self { high, low } = Self::sum(sums.iter().chain(rest).copied());
        two_sum(high, low + lost.iter().sum::<f64>())
    }

    /// Exact for a power of two, short of underflow.
    #[inline(always)]
    pub fn scaled(self, factor: f64) -> Self {
        Self { high: self.high * factor, low: self.low * factor }
    }
}

impl From<f64> for Double {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Neg for Double {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.scaled(-1.0)
    }
}

impl Add<f64> for Double {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: f64) -> Self {
        let sum = two_sum(self.high, other);
        ordered_sum(sum.high, sum.low + self.low)
    }
}

impl Add for Double {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (highs, lows) = (two_sum(self.high, other.high), two_sum(self.low, other.low));
        let partial = ordered_sum(highs.high, highs.low + lows.high);
        ordered_sum(partial.high, partial.low + lows.low)
    }
}

impl Mul for Double {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = two_product(self.high, other.high);
        ordered_sum(product.high, product.low + (self.high * other.low + self.low * other.high))
    }
}

impl Div for Double {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let first = self.high / other.high;
        let back = other * Self::from(first);
        ordered_sum(first, ((self.high - back.high) + (self.low - back.low)) / other.high)
    }
}
