//! Whether two methods' answers can both be right.

use crate::message::limits::SMALLEST_VALUE;
use crate::number::Value;

/// The largest relative difference between the values of any pair.
pub fn difference<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> f64 {
    let each = pairs.filter(|(a, b)| a != b).map(|pair| {
        let (a, b) = (pair.0.to_f64(), pair.1.to_f64());
        match pair {
            // Fractions that differ at all are too far apart.
            (Value::Exact(_), Value::Exact(_)) | (Value::Infinite, _) | (_, Value::Infinite) => 1.0,
            _ if a.max(b) < 2.0 * SMALLEST_VALUE => 0.0,
            _ => (a - b).abs() / a.max(b),
        }
    });
    each.fold(0.0, f64::max)
}

/// Whether two answers with these bounds can differ by so much.
pub fn is_within(difference: f64, bound: f64, other_bound: f64) -> bool {
    difference <= bound + other_bound + f64::EPSILON
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Fraction;

    #[test]
    fn a_difference_beyond_both_bounds_is_a_disagreement() {
        let apart = difference([(&Value::Float(4.0), &Value::Float(4.000_000_04))].into_iter());
        assert!(!is_within(apart, 1e-9, 1e-9));
        assert!(is_within(apart, 1e-8, 1e-9));
    }

    #[test]
    fn fractions_must_be_equal_and_infinity_is_far_from_everything() {
        let exact = |above| Value::Exact(Box::new(Fraction::new(above, u64::MAX).unwrap()));
        assert!(!is_within(difference([(&exact(i64::MAX), &exact(i64::MAX - 1))].into_iter()), 0.0, 0.0));
        assert!(!is_within(difference([(&Value::Infinite, &Value::Float(1e300))].into_iter()), 0.1, 0.1));
    }
}
