//! Arithmetic on floats that carry a bound on their rounding.

use super::known::Known;
use crate::expr::syntax::{Arithmetic, Relation, Rounding};
use crate::number::Number;

/// Covers an underflow.
pub const TINY: f64 = 1e-305;

/// A value, and the most that it is off by. That is infinite or NaN where nothing is known.
pub type Rough = (f64, f64);

pub const UNDEFINED: Rough = (f64::NAN, f64::NAN);

impl Known {
    /// A Boolean counts as 0 or 1.
    pub fn rough(&self) -> Rough {
        let near = self.interval();
        match self {
            Self::Undecided => UNDEFINED,
            _ if near.low == near.high => (near.value, 0.0),
            _ if near.value.is_nan() => UNDEFINED,
            _ => (near.value, (near.high - near.value).max(near.value - near.low)),
        }
    }
}

/// None where rounding could change the outcome.
#[inline]
pub fn compare(a: Rough, relation: Relation, b: Rough) -> Option<bool> {
    let doubt = 2.0 * (a.1 + b.1);
    let order = a.0.partial_cmp(&b.0).filter(|_| doubt == 0.0 || (a.0 - b.0).abs() > doubt)?;
    Some(relation.holds(order))
}

/// None where rounding could change the outcome.
#[inline]
pub fn round((value, error): Rough, rounding: Rounding) -> Option<f64> {
    let [low, high] = [value - 4.0 * error, value + 4.0 * error].map(|end| rounding.on_float(end));
    (low == high && low.abs() < 1e15).then_some(low)
}

#[inline(always)]
pub fn apply((a, off_a): Rough, operation: Arithmetic, (b, off_b): Rough) -> Rough {
    let underflow = if (a, off_a) == (0.0, 0.0) || (b, off_b) == (0.0, 0.0) { 0.0 } else { TINY };
    let (value, inherited) = match operation {
        Arithmetic::Plus => (a + b, off_a + off_b),
        Arithmetic::Minus => (a - b, off_a + off_b),
        Arithmetic::Times => (a * b, a.abs() * off_b + (b.abs() + off_b) * off_a + underflow),
        Arithmetic::Over => (a / b, (off_a + (a / b).abs() * off_b) / (b.abs() - off_b).max(0.0) + underflow),
        Arithmetic::Min => return (a.min(b), off_a + off_b),
        Arithmetic::Max => return (a.max(b), off_a + off_b),
        Arithmetic::Power if (b, off_b) == (2.0, 0.0) => (a * a, (2.0 * a.abs() + off_a) * off_a + underflow),
        Arithmetic::Mod => return if off_a + off_b == 0.0 && b != 0.0 { (a.rem_euclid(b), 0.0) } else { UNDEFINED },
        _ => return transcendental((a, off_a), operation, (b, off_b)),
    };
    // Whole numbers that give one are not rounded, and `floor(x/2)` should not need fractions to know it.
    let is_whole = |number: f64| f64::from(number as i32) == number;
    let is_exact = off_a + off_b == 0.0 && is_whole(a) && is_whole(b) && is_whole(value);
    (value, if is_exact { 0.0 } else { inherited + value.abs() * f64::UNIT })
}

/// A power or a logarithm. The bound is twice the first-order one, and holds while the arguments are good to 1e-9.
fn transcendental((a, off_a): Rough, operation: Arithmetic, (b, off_b): Rough) -> Rough {
    if operation == Arithmetic::Log {
        let ln = |value: f64, off: f64| {
            let share = if off <= 1e-9 * value { off / value } else { f64::INFINITY };
            (value.ln(), 2.0 * share + 4.0 * f64::UNIT * value.ln().abs())
        };
        return apply(ln(a, off_a), Arithmetic::Over, ln(b, off_b));
    }
    let value = a.powf(b);
    if (a, off_a) == (0.0, 0.0) && (b > off_b || (b, off_b) == (0.0, 0.0)) {
        return (value, 0.0);
    }
    let share = b.abs() * off_a / a.abs() + if off_b == 0.0 { 0.0 } else { a.ln().abs() * off_b };
    let is_tame = share <= 1e-9 && off_a <= 1e-9 * a.abs();
    (value, if is_tame { value.abs() * (2.0 * share + 4.0 * f64::UNIT) + TINY } else { f64::INFINITY })
}
