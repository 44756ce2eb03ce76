//! The values that a user types for a constant: one, a range by a step, or a range by a factor.

use crate::expr::syntax::Rounding;
use crate::expr::terms::Known;
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::number::{Fraction, Number};

/// The most results of one job.
pub const MOST_RESULTS: usize = 100_000;

/// A value of a range by a factor that is longer than this, in words, is rounded to a float's digits.
const LONGEST_PRODUCT: usize = 40;

pub fn too_many_results() -> Error {
    Error::limit(format!("the job is past the limit of {MOST_RESULTS} results"))
}

pub fn one_value(typed: &str) -> Result<Known> {
    match typed.trim().to_lowercase().parse() {
        Ok(holds) => Ok(Known::Bool(holds)),
        Err(_) => number(typed).map(Known::from),
    }
}

pub fn number(typed: &str) -> Result<Fraction> {
    typed.trim().parse()
}

/// More than `room` values are refused before any is made.
pub fn values(typed: &str, room: usize) -> Result<Vec<Known>> {
    let complaint = |text: &str| Err(Error::input(format!("the range {} {text}", quoted(typed))));
    let (first, step, last) = match typed.split(':').map(str::trim).collect::<Vec<_>>()[..] {
        [_] if room == 0 => return Err(too_many_results()),
        [only] => return Ok(vec![one_value(only)?]),
        [first, last] => (number(first)?, None, number(last)?),
        [first, step, last] => (number(first)?, Some(step), number(last)?),
        _ => return complaint("is not first:last, first:step:last or first:*factor:last"),
    };
    let values = match step.and_then(|step| step.strip_prefix('*')) {
        Some(factor) => by_factor(&first, &number(factor)?, &last, room)?,
        None => by_step(&first, &number(step.unwrap_or("1"))?, &last, room)?,
    };
    match (&values[..], step) {
        ([], _) => complaint("is empty"),
        ([.., end], None) if *end != last => {
            complaint("does not reach its end in steps of 1; give a step, as in first:step:last")
        }
        // Python and R put the step last.
        ([_], Some(step)) if step != "1" => {
            complaint("has only one value; the step goes in the middle: first:step:last")
        }
        _ => Ok(values.into_iter().map(Known::from).collect()),
    }
}

fn by_step(first: &Fraction, step: &Fraction, last: &Fraction, room: usize) -> Result<Vec<Fraction>> {
    if step.is_zero() {
        return Err(Error::input("the step of a range cannot be 0"));
    }
    match Known::from(last.minus(first).over(step)).round(Rounding::Floor) {
        Ok(Known::Int(steps)) if steps < room as i64 => {
            Ok((0..=steps).map(|count| first.plus(&step.times(&Fraction::from_f64(count as f64)))).collect())
        }
        _ => Err(too_many_results()),
    }
}

fn by_factor(first: &Fraction, factor: &Fraction, last: &Fraction, room: usize) -> Result<Vec<Fraction>> {
    let is_positive = |number: &Fraction| number.to_f64().is_normal() && *number > Fraction::zero();
    if ![first, factor, last].into_iter().all(is_positive) || factor.to_f64() == 1.0 {
        return Err(Error::input("a range by a factor needs numbers above 0, and a factor other than 1"));
    }
    if (last.to_f64().ln() - first.to_f64().ln()) / factor.to_f64().ln() >= room as f64 {
        return Err(too_many_results());
    }
    let rises = *factor > Fraction::one();
    let next = |value: &Fraction| match value.times(factor) {
        product if product.words() > LONGEST_PRODUCT => Fraction::from_float(product.to_f64()),
        product => Some(product),
    };
    let is_within = |value: &Fraction| if rises { value <= last } else { value >= last };
    Ok(std::iter::successors(Some(first.clone()), next).take_while(is_within).take(room + 1).collect())
}
