//! The arithmetics that a job can run in: `f64`, [`Wide`] and [`Fraction`].
//!
//! Errors are *log errors*: a value has error λ when it is within a factor e^λ of the truth. They add under products
//! and quotients, and a sum of non-negative terms has the largest of its terms'.

pub mod agreement;
mod bounded;
pub mod double;
mod fraction;
mod long;
mod proven;
mod residue;
mod value;
mod wide;

use std::any::Any;
use std::fmt;

pub use bounded::{Bounded, log_error, relative_error};
pub use double::Double;
pub use fraction::Fraction;
pub use long::Long;
pub use proven::{Numbers, Proven};
pub use residue::Residue;
pub use value::Value;
pub use wide::{STEP, Wide, power_of_two};

/// The arithmetic that the solvers need.
pub trait Number: Clone + PartialOrd + Send + Sync + fmt::Debug + 'static {
    /// The log error of one operation. It is rounded up by enough to cover the rounding of the bounds themselves.
    const UNIT: f64;
    /// Whether results can overflow or underflow.
    const NARROW: bool = false;
    /// Whether nothing is ever rounded.
    const EXACT: bool = Self::UNIT == 0.0;

    /// Exact.
    fn from_f64(value: f64) -> Self;
    fn from_fraction(value: &Fraction) -> Self;
    fn from_wide(value: Wide) -> Self;
    fn nearest_f64(&self) -> f64;
    fn to_wide(&self) -> Wide;
    fn is_zero(&self) -> bool;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;

    fn zero() -> Self {
        Self::from_f64(0.0)
    }

    fn one() -> Self {
        Self::from_f64(1.0)
    }

    #[inline(always)]
    fn add_product(&mut self, a: &Self, b: &Self) {
        *self = self.plus(&a.times(b));
    }

    /// This number made ready to divide many others by, with [`Number::divided`].
    #[inline(always)]
    fn into_divisor(self) -> Self {
        self
    }

    #[inline(always)]
    fn divided(&self, divisor: &Self) -> Self {
        self.over(divisor)
    }

    /// The same numbers, if they are floats.
    #[inline(always)]
    fn floats(_: &[Self]) -> Option<&[f64]> {
        None
    }

    #[inline(always)]
    fn floats_mut(_: &mut [Self]) -> Option<&mut [f64]> {
        None
    }

    /// The sum of non-negative terms, and how many units of error it has.
    fn total<'a>(terms: impl Iterator<Item = &'a Self>) -> (Self, usize) {
        terms.fold((Self::zero(), 0), |(sum, count), term| (sum.plus(term), count + 1))
    }

    /// The same for a slice.
    fn total_of(terms: &[Self]) -> (Self, usize) {
        Self::total(terms.iter())
    }

    /// Whether a positive result is so far from underflow that no underflow among its terms can matter.
    #[inline(always)]
    fn in_range(&self) -> bool {
        true
    }

    /// The size in machine words, where that can grow.
    fn words(&self) -> usize {
        0
    }

    fn into_value(self) -> Value {
        Value::Float(self.nearest_f64())
    }
}

/// A number that can stand in a file.
pub trait Scalar: Number {
    /// The same number in another arithmetic: exact from `f64`, and within one unit from a fraction.
    fn lift<N: Number>(&self) -> N;
    /// The number that a program means by a float, if that is finite.
    fn of_float(value: f64) -> Option<Self>;
    /// The decimal at the start of `text`, and its length.
    fn decimal(text: &[u8]) -> Option<(Self, usize)>;
    /// Writes text that reads back as the same number.
    fn write(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result;
}

/// What a chain's weights are held as: `f64`, or [`Fraction`] for exact answers. No other type can implement it.
pub trait Weight: Scalar {
    /// The arithmetic in which results are combined: with more range and digits than a float, or exact.
    type Fine: Number;
}

impl Weight for f64 {
    type Fine = Wide;
}

impl Weight for Fraction {
    type Fine = Self;
}

/// Gives a type that is `Copy` the four operators.
macro_rules! operators {
    ($number:ty) => {
        operators!($number: Add add plus, Sub sub minus, Mul mul times, Div div over);
    };
    ($number:ty: $($name:ident $method:ident $by:ident),*) => {$(
        impl std::ops::$name for $number {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.$by(&other)
            }
        }
    )*};
}

operators!(Wide);

/// `value` as the type that it is known to have.
///
/// A public function that is generic over [`Weight`] would be compiled anew, with all that it calls, in every crate
/// that uses it. So it picks by `W::EXACT` between two that are not generic, and passes its arguments through this.
pub fn same<T: Any>(value: impl Any) -> T {
    <dyn Any>::downcast_mut::<Option<T>>(&mut Some(value))
        .and_then(Option::take)
        .expect("there are two kinds of weight")
}

/// As [`same`], for a reference.
pub fn same_ref<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("there are two kinds of weight")
}

impl Number for f64 {
    const UNIT: f64 = 1.12e-16;
    const NARROW: bool = true;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    fn from_fraction(value: &Fraction) -> Self {
        value.to_f64()
    }

    /// What underflows stays above zero, so that it shows as out of range.
    #[inline]
    fn from_wide(value: Wide) -> Self {
        if value.is_zero() { 0.0 } else { value.nearest_f64().max(f64::MIN_POSITIVE) }
    }

    #[inline(always)]
    fn nearest_f64(&self) -> f64 {
        *self
    }

    #[inline]
    fn to_wide(&self) -> Wide {
        Wide::from_f64(*self)
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn over(&self, other: &Self) -> Self {
        self / other
    }

    #[inline(always)]
    fn floats(values: &[Self]) -> Option<&[f64]> {
        Some(values)
    }

    #[inline(always)]
    fn floats_mut(values: &mut [Self]) -> Option<&mut [f64]> {
        Some(values)
    }

    /// Compensated: the error is u + n²u², under two units for any row that can be stored.
    #[inline]
    fn total<'a>(terms: impl Iterator<Item = &'a Self>) -> (Self, usize) {
        (Double::sum(terms.copied()).high, 2)
    }

    #[inline]
    fn total_of(terms: &[Self]) -> (Self, usize) {
        (Double::sum_of(terms).high, 2)
    }

    #[inline(always)]
    fn in_range(&self) -> bool {
        (1e-280..=1e305).contains(self)
    }
}

impl Scalar for f64 {
    #[inline(always)]
    fn lift<N: Number>(&self) -> N {
        N::from_f64(*self)
    }

    #[inline(always)]
    fn of_float(value: f64) -> Option<Self> {
        value.is_finite().then_some(value)
    }

    #[inline]
    fn decimal(text: &[u8]) -> Option<(Self, usize)> {
        fast_float2::parse_partial::<f64, _>(text).ok().filter(|(value, _)| value.is_finite())
    }

    fn write(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(*self);
        formatter.write_str(digits.strip_suffix(".0").unwrap_or(digits))
    }
}
