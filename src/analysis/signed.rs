//! A number of either sign, and how far it may be from the truth.

use std::ops::{Add, Mul, Sub};

use crate::number::{Bounded, Number, Wide, relative_error};

#[derive(Clone, Copy)]
pub struct Signed {
    pub value: Wide,
    pub doubt: Wide,
}

impl Signed {
    pub fn zero() -> Self {
        Self { value: Wide::zero(), doubt: Wide::zero() }
    }

    pub fn of<N: Number>(number: Bounded<N>) -> Self {
        let Bounded { value, error } = number.to::<Wide>();
        Self { value, doubt: value * Wide::from_f64(relative_error(error).min(1e300)) }
    }

    pub fn size(self) -> Wide {
        if self.value < Wide::zero() { Wide::zero() - self.value } else { self.value }
    }

    /// Whether it is proven not to be 0.
    pub fn is_clear(self) -> bool {
        self.size() > self.doubt
    }
}

impl Add for Signed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = Self { value: self.value + other.value, doubt: self.doubt + other.doubt };
        Self { doubt: sum.doubt + sum.size() * Wide::from_f64(Wide::UNIT), ..sum }
    }
}

impl Sub for Signed {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + Self { value: Wide::zero() - other.value, ..other }
    }
}

/// The factor on the right must not be negative.
impl Mul for Signed {
    type Output = Self;

    fn mul(self, factor: Self) -> Self {
        let spread = factor.doubt + factor.value * Wide::from_f64(Wide::UNIT);
        Self { value: self.value * factor.value, doubt: self.doubt * (factor.value + spread) + self.size() * spread }
    }
}

impl std::iter::Sum for Signed {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::zero(), Add::add)
    }
}
