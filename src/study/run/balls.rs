//! Eight values at a time, each with a bound on its absolute error.
//!
//! A value that is undefined has an error that is NaN, which every operation passes on.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, f64x8, mask64x8};

use crate::expr::terms::Rough;
use crate::expr::terms::roughly::TINY;
use crate::number::Number;
use crate::parallel::simd::{LANES, Lanes};

/// Less of a cohort than this is taken for an error around nothing, since subnormal numbers are slow.
const NEGLIGIBLE: f64 = 1e-280;

/// As they are stored.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Balls {
    pub values: Lanes<f64>,
    pub errors: Lanes<f64>,
}

impl Balls {
    pub const ZERO: Self = Self { values: [0.0; LANES], errors: [0.0; LANES] };

    #[inline(always)]
    pub fn all((value, error): Rough) -> Self {
        Self { values: [value; LANES], errors: [error; LANES] }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Rough {
        (self.values[lane], self.errors[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, rough: Rough) {
        (self.values[lane], self.errors[lane]) = rough;
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Ball<S> {
        Ball { value: f64x8::load_array_ref(simd, &self.values), error: f64x8::load_array_ref(simd, &self.errors) }
    }
}

/// As they are worked on.
#[derive(Clone, Copy)]
pub struct Ball<S: Simd> {
    value: f64x8<S>,
    error: f64x8<S>,
}

impl<S: Simd> Ball<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { value: f64x8::splat(simd, 0.0), error: f64x8::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn store(self) -> Balls {
        Balls { values: self.value.to_array(), errors: self.error.to_array() }
    }

    /// The result of one operation, with the error that it inherits.
    #[inline(always)]
    fn rounded(value: f64x8<S>, inherited: f64x8<S>) -> Self {
        Self { value, error: value.abs().mul_add(f64::UNIT, inherited) }
    }

    /// The most that the absolute value can be.
    #[inline(always)]
    fn size(self) -> f64x8<S> {
        self.value.abs() + self.error
    }

    /// Covers the underflow of a product of numbers of these sizes, and that of its error. It is 0 if either is.
    #[inline(always)]
    fn underflow(first: f64x8<S>, second: f64x8<S>) -> f64x8<S> {
        first.min(second).min(TINY)
    }

    #[inline(always)]
    fn either(is_first: mask64x8<S>, first: Self, second: Self) -> Self {
        Self { value: is_first.select(first.value, second.value), error: is_first.select(first.error, second.error) }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self::rounded(self.value + other.value, self.error + other.error)
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self::rounded(self.value - other.value, self.error + other.error)
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let underflow = Self::underflow(self.size(), other.size());
        let inherited = other.size().mul_add(self.error, self.value.abs().mul_add(other.error, underflow));
        Self::rounded(self.value * other.value, inherited)
    }

    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        let value = self.value / other.value;
        let least = (other.value.abs() - other.error).max(0.0);
        let inherited = value.abs().mul_add(other.error, self.error) / least + self.size().min(TINY);
        // What is surely not zero, over an exact zero, is an exact infinity, which `min` may still do away with.
        let is_infinite = other.size().simd_eq(0.0) & self.value.abs().simd_gt(self.error);
        let infinite = Self { value: self.value * f64::INFINITY, error: other.error };
        Self::either(is_infinite, infinite, Self::rounded(value, inherited))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.chosen(other, self.value.simd_lt(other.value))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.chosen(other, self.value.simd_gt(other.value))
    }

    /// Where the two are surely apart, the error of the one that lost does not count.
    #[inline(always)]
    fn chosen(self, other: Self, is_first: mask64x8<S>) -> Self {
        let (chosen, both) = (Self::either(is_first, self, other), self.error + other.error);
        let are_apart = (self.value - other.value).abs().simd_gt(both + both);
        Self { error: are_apart.select(chosen.error, both), ..chosen }
    }

    /// For a condition, which is an exact 0 or 1 unless it is undefined.
    #[inline(always)]
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        let chosen = Self::either(self.value.simd_gt(0.0), then, otherwise);
        Self { error: chosen.error + self.error, ..chosen }
    }

    /// Whether every value is finite, and may be in this range.
    #[inline(always)]
    pub fn may_be_within(self, [low, high]: [f64; 2]) -> bool {
        let is_finite = self.error.simd_lt(f64::INFINITY);
        (is_finite & (self.value + self.error).simd_ge(low) & (self.value - self.error).simd_le(high)).all_true()
    }

    /// This + an amount × a probability, where neither this nor the amount is negative. A probability that is undefined
    /// does no harm where the amount is 0.
    #[inline(always)]
    pub fn plus_share(self, amount: Self, probability: Self) -> Self {
        let share = probability.value.max_precise(0.0).min(1.0);
        let doubt = probability.error.min_precise(1.0);
        let value = amount.value.mul_add(share, self.value);
        let so_far = self.error + Self::underflow(amount.value + amount.error, share + doubt);
        let inherited = amount.error.mul_add(share + doubt, amount.value.mul_add(doubt, so_far));
        // Twice, for a processor that rounds the product too.
        Self { value, error: value.mul_add(2.0 * f64::UNIT, inherited) }
    }

    /// This + an amount that is not negative × a rate. The rate does not matter where the amount is exactly 0.
    #[inline(always)]
    pub fn plus_earned(self, amount: Self, rate: Self) -> Self {
        let rate = Self::either((amount.value + amount.error).simd_gt(0.0), rate, amount);
        let value = amount.value.mul_add(rate.value, self.value);
        let with_product = amount.value.mul_add(f64::UNIT, amount.error);
        let so_far = self.error + Self::underflow(amount.value + amount.error, rate.size());
        let inherited = with_product.mul_add(rate.size(), amount.value.mul_add(rate.error, so_far));
        Self::rounded(value, inherited)
    }

    /// This × a factor, which does not matter where this is exactly 0.
    #[inline(always)]
    pub fn scaled(self, factor: Self) -> Self {
        Self::either(self.size().simd_eq(0.0), self, self.times(factor))
    }

    /// The same amount, without any tiny value or error.
    #[inline(always)]
    pub fn flushed(self) -> Self {
        let size = self.value + self.error;
        let is_tiny = size.simd_lt(NEGLIGIBLE) & size.simd_gt(0.0);
        let simd = self.value.simd;
        Self::either(is_tiny, Self { error: f64x8::splat(simd, NEGLIGIBLE), ..Self::zero(simd) }, self)
    }
}
