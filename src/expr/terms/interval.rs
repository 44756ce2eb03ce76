//! Intervals of floats that are sure to hold a true value.

use std::hash::{Hash, Hasher};

use crate::expr::syntax::Arithmetic;

/// The ulps allowed for the platform's `pow` and `ln`, which are good to one.
const LIBRARY_ULPS: usize = 4;

/// The truth is from `low` to `high`, and `value` is the best guess. A true infinity or NaN is all three.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn point(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// A number that was rounded to `value`.
    pub fn rounded(value: f64) -> Self {
        Self::point(value).widened(1)
    }

    /// A positive number within a factor 1 + `relative` of `value`.
    pub fn around(value: f64, relative: f64) -> Self {
        let factor = (1.0 + relative).next_up();
        Self { value, low: (value / factor).next_down().max(0.0), high: (value * factor).next_up() }
    }

    pub fn unknown(value: f64) -> Self {
        Self { value, low: f64::NEG_INFINITY, high: f64::INFINITY }
    }

    pub fn is_undefined(self) -> bool {
        self.low.is_nan()
    }

    pub fn is_infinite(self) -> bool {
        self.low == self.high && self.low.is_infinite()
    }

    fn has_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    /// The most that `value` can be off by, as a share of the truth.
    pub fn relative_error(self) -> f64 {
        match self {
            _ if self.low == self.high => 0.0,
            _ if self.has_zero() => f64::INFINITY,
            Self { value, low, high } => {
                ((value - low) / low.abs()).max((high - value) / high.abs().min(f64::MAX)) * (1.0 + 4.0 * f64::EPSILON)
            }
        }
    }

    pub fn hull(self, other: Self) -> Self {
        if self.is_undefined() || other.is_undefined() {
            return Self::unknown(self.value);
        }
        Self { value: self.value, low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn widened(self, ulps: usize) -> Self {
        (0..ulps).fold(self, |own, _| Self { low: own.low.next_down(), high: own.high.next_up(), ..own })
    }

    /// For an operation that is monotone in each argument here.
    fn by_corners(self, other: Self, operation: fn(f64, f64) -> f64) -> Self {
        let value = operation(self.value, other.value);
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let corners = corners.map(|(a, b)| operation(a, b));
        if corners.iter().all(|corner| corner.is_nan()) {
            return Self::point(f64::NAN);
        }
        if corners.iter().any(|corner| corner.is_nan()) {
            return Self::unknown(value);
        }
        let (low, high) =
            (corners.into_iter().fold(f64::INFINITY, f64::min), corners.into_iter().fold(-f64::INFINITY, f64::max));
        Self { value, low, high }
    }

    pub fn apply(self, operation: Arithmetic, other: Self) -> Self {
        if self.is_undefined() || other.is_undefined() {
            return Self::point(f64::NAN);
        }
        let is_zero = |number: Self| number.low == 0.0 && number.high == 0.0;
        let (result, ulps) = match operation {
            Arithmetic::Plus => (self.by_corners(other, |a, b| a + b), 1),
            Arithmetic::Minus => (self.by_corners(other, |a, b| a - b), 1),
            Arithmetic::Times if is_zero(self) || is_zero(other) => (self.by_corners(other, |a, b| a * b), 0),
            Arithmetic::Times => (self.by_corners(other, |a, b| a * b), 1),
            Arithmetic::Over if is_zero(other) => (self.by_corners(Self::point(0.0), |a, b| a / b), 0),
            Arithmetic::Over if other.has_zero() => return Self::unknown(self.value / other.value),
            Arithmetic::Over => (self.by_corners(other, |a, b| a / b), usize::from(!is_zero(self))),
            Arithmetic::Min => (self.by_corners(other, f64::min), 0),
            Arithmetic::Max => (self.by_corners(other, f64::max), 0),
            Arithmetic::Power => (self.power(other), if is_zero(self) { 0 } else { LIBRARY_ULPS }),
            Arithmetic::Log => return self.ln().apply(Arithmetic::Over, other.ln()),
            Arithmetic::Mod => return Self { value: 0.0, low: 0.0, high: other.high.max(-other.low) },
        };
        // What comes of a true infinity is exact, but one that comes of an overflow is not.
        let is_exact = (self.is_infinite() || other.is_infinite()) && result.low == result.high;
        let mut wider = result.widened(if is_exact { 0 } else { ulps });
        if self.low >= 0.0 && other.low >= 0.0 && operation != Arithmetic::Minus && wider.low < 0.0 {
            wider.low = 0.0;
        }
        wider
    }

    fn power(self, exponent: Self) -> Self {
        let is_whole = exponent.low == exponent.high && exponent.low.fract() == 0.0;
        let corners = self.by_corners(exponent, f64::powf);
        match self {
            _ if self.low >= 0.0 || self.high < 0.0 && (is_whole || exponent.low.ceil() > exponent.high) => corners,
            _ if is_whole && exponent.low >= 0.0 => corners.hull(Self::point(0.0)),
            _ => Self::unknown(corners.value),
        }
    }

    /// For a rising function of the platform's library, which is exact at 0.
    pub(super) fn through(self, function: fn(f64, f64) -> f64) -> Self {
        let is_zero = self.low == 0.0 && self.high == 0.0;
        self.by_corners(self, function).widened(if is_zero { 0 } else { LIBRARY_ULPS })
    }

    pub(super) fn ln(self) -> Self {
        let is_exact = self.low == self.high && [0.0, 1.0, f64::INFINITY].contains(&self.low);
        self.by_corners(self, |a, _| a.ln()).widened(if is_exact { 0 } else { LIBRARY_ULPS })
    }

    fn bits(self) -> [u64; 3] {
        [self.value, self.low, self.high].map(f64::to_bits)
    }
}

impl PartialEq for Interval {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Interval {}

impl Hash for Interval {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bits().hash(hasher);
    }
}
