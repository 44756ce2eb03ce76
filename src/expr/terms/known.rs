//! What is known of a value: all of it where fractions can hold it, and else an interval.

use std::cmp::Ordering;
use std::sync::Arc;

use super::fractions::{floor, on_fractions, whole};
use super::interval::Interval;
use crate::expr::syntax::{Arithmetic, Relation, Rounding};
use crate::message::ErrorKind;
use crate::number::{Fraction, Number};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvaluationError {
    Overflow,
    NegativePower,
    ModuloZero,
    Unroundable,
    NotFinite,
    OutsideFloats,
    Irrational,
    Cancels,
    Undecided,
    BelowTable,
}

impl EvaluationError {
    pub fn kind(self) -> ErrorKind {
        if matches!(self, Self::Irrational | Self::Cancels | Self::Undecided) {
            ErrorKind::Unproven
        } else {
            ErrorKind::Input
        }
    }

    /// What to say of the expression.
    pub fn predicate(self) -> &'static str {
        match self {
            Self::Overflow => "has an integer overflow",
            Self::NegativePower => "raises an integer to a negative power (make one of them a double, as in 2.0)",
            Self::ModuloZero => "takes a number modulo 0",
            Self::Unroundable => "rounds a number that is infinite or undefined",
            Self::NotFinite => "is infinite or undefined",
            Self::OutsideFloats => "is outside the range of a float",
            Self::Irrational => "is no exact fraction (it has a log, a root or a very large power)",
            Self::Cancels => "is a difference of irrational numbers that are too close to tell apart",
            Self::Undecided => "compares numbers that are too close to tell apart",
            Self::BelowTable => "looks in a table below its least key",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Bool(bool),
    /// A Boolean that may be either.
    Undecided,
    Int(i64),
    Exact(Arc<Fraction>),
    Near(Interval),
}

impl From<Fraction> for Known {
    fn from(value: Fraction) -> Self {
        Self::Exact(Arc::new(value))
    }
}

impl Relation {
    #[inline(always)]
    pub fn holds(self, order: Ordering) -> bool {
        let orders: u8 = match self {
            Self::Less => 0b001,
            Self::Equal => 0b010,
            Self::AtMost => 0b011,
            Self::Greater => 0b100,
            Self::Unequal => 0b101,
            Self::AtLeast => 0b110,
        };
        orders >> (order as i8 + 1) & 1 == 1
    }

    /// The same, with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            symmetric => symmetric,
        }
    }
}

impl Arithmetic {
    #[inline(always)]
    pub fn on_integers(self, a: i64, b: i64) -> Result<i64, EvaluationError> {
        let result = match self {
            Self::Plus => a.checked_add(b),
            Self::Minus => a.checked_sub(b),
            Self::Times => a.checked_mul(b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Mod if b == 0 => return Err(EvaluationError::ModuloZero),
            Self::Mod => Some(a.wrapping_rem_euclid(b)),
            Self::Power if b < 0 => return Err(EvaluationError::NegativePower),
            // Only 0, 1 and -1 survive such a power, and for them its parity is enough.
            Self::Power => a.checked_pow(b.min(64 + b % 2) as u32),
            Self::Over | Self::Log => unreachable!("these give doubles"),
        };
        result.ok_or(EvaluationError::Overflow)
    }
}

impl Rounding {
    pub fn on_float(self, value: f64) -> f64 {
        match self {
            Self::Floor => value.floor(),
            Self::Ceil => value.ceil(),
            Self::Nearest => value.floor() + f64::from(value - value.floor() >= 0.5),
        }
    }
}

impl Known {
    pub const INFINITE: Self = Self::Near(Interval { value: f64::INFINITY, low: f64::INFINITY, high: f64::INFINITY });

    pub fn fraction(&self) -> Option<Arc<Fraction>> {
        match self {
            Self::Int(value) => Some(Arc::new(whole(*value))),
            Self::Exact(value) => Some(value.clone()),
            Self::Near(Interval { low, high, .. }) if low == high && low.is_finite() => {
                Some(Arc::new(Fraction::from_f64(*low)))
            }
            _ => None,
        }
    }

    /// A Boolean counts as 0 or 1.
    pub fn interval(&self) -> Interval {
        match self {
            Self::Bool(value) => Interval::point(f64::from(*value)),
            Self::Undecided => Interval { value: 0.0, low: 0.0, high: 1.0 },
            Self::Int(value) if value.unsigned_abs() <= 1 << 53 => Interval::point(*value as f64),
            Self::Int(value) => Interval::rounded(*value as f64),
            Self::Exact(exact) => match exact.to_f64() {
                value if value.is_finite() && Fraction::from_f64(value) == **exact => Interval::point(value),
                value => Interval::rounded(value),
            },
            Self::Near(interval) => *interval,
        }
    }

    /// An integer, or a Boolean as 0 or 1.
    pub fn whole(&self) -> Option<i64> {
        match self {
            Self::Bool(holds) => Some(i64::from(*holds)),
            Self::Int(value) => Some(*value),
            _ => None,
        }
    }

    pub fn is_one(&self) -> bool {
        self.fraction().is_some_and(|value| *value == Fraction::one())
    }

    /// The same number as a double.
    pub fn into_double(self) -> Self {
        if let Self::Int(value) = self { whole(value).into() } else { self }
    }

    /// The result is a fraction if it is one of at most about `most_words` words.
    pub fn apply(&self, operation: Arithmetic, other: &Self, most_words: usize) -> Result<Self, EvaluationError> {
        let exact = match (self, other) {
            (Self::Int(a), Self::Int(b)) if !matches!(operation, Arithmetic::Over | Arithmetic::Log) => {
                return operation.on_integers(*a, *b).map(Self::Int);
            }
            (Self::Near(near), _) | (_, Self::Near(near)) if near.low != near.high => None,
            _ => self.fraction().zip(other.fraction()).and_then(|(a, b)| on_fractions(&a, operation, &b, most_words)),
        };
        Ok(exact.map_or_else(|| Self::Near(self.interval().apply(operation, other.interval())), Self::from))
    }

    pub fn compare(&self, relation: Relation, other: &Self) -> Self {
        let order = match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Near(near), _) | (_, Self::Near(near)) if near.low != near.high => None,
            _ => self.fraction().zip(other.fraction()).map(|(a, b)| a.cmp(&b)),
        };
        if let Some(order) = order {
            return Self::Bool(relation.holds(order));
        }
        let (a, b) = (self.interval(), other.interval());
        let on_floats =
            |a: f64, b: f64| a.partial_cmp(&b).map_or(relation == Relation::Unequal, |order| relation.holds(order));
        let ends = [on_floats(a.low, b.high), on_floats(a.high, b.low)];
        let may_be_equal = a.low <= b.high && b.low <= a.high;
        let is_settled = ends[0] == ends[1] && (!may_be_equal || relation.holds(Ordering::Equal) == ends[0]);
        if is_settled { Self::Bool(ends[0]) } else { Self::Undecided }
    }

    pub fn round(&self, rounding: Rounding) -> Result<Self, EvaluationError> {
        if let Some(exact) = self.fraction() {
            return match rounding {
                Rounding::Floor => floor(&exact),
                Rounding::Ceil => floor(&Fraction::zero().minus(&exact)).and_then(i64::checked_neg),
                Rounding::Nearest => floor(&exact.plus(&Fraction::from_f64(0.5))),
            }
            .map(Self::Int)
            .ok_or(EvaluationError::Overflow);
        }
        let near = self.interval();
        let [value, low, high] = [near.value, near.low, near.high].map(|end| rounding.on_float(end));
        match low == high {
            _ if near.is_undefined() || near.is_infinite() => Err(EvaluationError::Unroundable),
            true if value.abs() < i64::MAX as f64 => Ok(Self::Int(value as i64)),
            true => Err(EvaluationError::Overflow),
            false => Ok(Self::Near(Interval { value, low, high })),
        }
    }

    /// What is known of a value that is one of these two.
    pub fn either(self, other: &Self) -> Self {
        match self {
            _ if self == *other => self,
            Self::Bool(_) | Self::Undecided => Self::Undecided,
            _ => Self::Near(self.interval().hull(other.interval())),
        }
    }
}
