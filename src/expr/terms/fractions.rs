//! The language's operations on fractions, where their results are fractions too.

use crate::expr::syntax::Arithmetic;
use crate::number::{Fraction, Number};

pub fn whole(value: i64) -> Fraction {
    Fraction::new(value, 1).unwrap_or_else(Fraction::zero)
}

/// None past 64 bits.
pub fn floor(value: &Fraction) -> Option<i64> {
    let rough = Some(value.to_f64().floor()).filter(|rough| rough.abs() < 1e19)?;
    let rest = value.minus(&Fraction::from_f64(rough));
    let fine = rest.to_f64().floor();
    (rough as i128 + fine as i128 - i128::from(Fraction::from_f64(fine) > rest)).try_into().ok()
}

/// None where the result is no fraction, or would be much longer than `most_words`.
pub fn on_fractions(a: &Fraction, operation: Arithmetic, b: &Fraction, most_words: usize) -> Option<Fraction> {
    if a.words().max(b.words()) > most_words {
        return None;
    }
    match operation {
        Arithmetic::Plus => Some(a.plus(b)),
        Arithmetic::Minus => Some(a.minus(b)),
        Arithmetic::Times => Some(a.times(b)),
        Arithmetic::Over => (!b.is_zero()).then(|| a.over(b)),
        Arithmetic::Min => Some(a.min(b).clone()),
        Arithmetic::Max => Some(a.max(b).clone()),
        Arithmetic::Mod => None,
        Arithmetic::Power => {
            let (exponent, degree) = parts(b)?;
            if degree == 1 { power(a, exponent, most_words) } else { power(&root(a, degree)?, exponent, most_words) }
        }
        Arithmetic::Log => {
            let guess = Some(a.to_f64().log(b.to_f64()).round()).filter(|guess| guess.is_finite())? as i64;
            (!b.is_zero() && power(b, guess, most_words)? == *a).then(|| whole(guess))
        }
    }
}

/// The numerator and the denominator, if they are small.
fn parts(value: &Fraction) -> Option<(i64, i64)> {
    let text = (value.words() <= 2).then(|| value.to_string())?;
    let (above, below) = text.split_once('/').unwrap_or((&text, "1"));
    above.parse().ok().zip(below.parse().ok())
}

fn root(value: &Fraction, degree: i64) -> Option<Fraction> {
    let of_whole = |whole: i64| {
        let guess = (whole as f64).powf(1.0 / degree as f64).round() as i64;
        (whole >= 0 && Arithmetic::Power.on_integers(guess, degree) == Ok(whole)).then_some(guess)
    };
    let (above, below) = parts(value)?;
    Fraction::new(of_whole(above)?, of_whole(below)? as u64)
}

fn power(base: &Fraction, exponent: i64, most_words: usize) -> Option<Fraction> {
    let mut result = Fraction::one();
    for bit in (0..64 - exponent.unsigned_abs().leading_zeros()).rev() {
        if result.words() > most_words {
            return None;
        }
        result = result.times(&result);
        if exponent.unsigned_abs() >> bit & 1 == 1 {
            result = result.times(base);
        }
    }
    if exponent < 0 { (!result.is_zero()).then(|| Fraction::one().over(&result)) } else { Some(result) }
}
