//! A block's solution in fractions, by p-adic lifting (Dixon, 1982).
//!
//! The rows are made whole, and factored once modulo a prime p. Each solve with those factors gives one more digit of x
//! in base p. Enough digits give back the fractions, and one exact product checks them. So nothing rests on the factors.

use dashu_base::{BitTest, DivRem, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::block::Block;
use super::direct::{Factors, Forecast};
use super::work::{MOST_EXACT, Work};
use crate::matrix::{Csr, Dense};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Fraction, Number, Residue, Scalar};
use crate::parallel::{pool, side_by_side};

const PRIME: u64 = Residue::PRIME;
/// A fraction is believed, and then checked, once the digits have this many bits to spare for it.
const SPARE_BITS: usize = 20;

/// The work on fractions so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort(Work);

impl Effort {
    /// Counts so many operations on fractions like `sample`.
    #[inline(always)]
    pub fn charge<N: Number>(&mut self, sample: &N, operations: usize) -> Result<()> {
        if N::EXACT {
            self.spend(operations as f64 * Fraction::work(sample.words()), 0.0, sample.words())
        } else {
            Ok(())
        }
    }

    /// Refuses if this work and that `to_come` pass the limit, with fractions of so many words.
    fn spend(&mut self, work: Work, to_come: Work, words: usize) -> Result<()> {
        self.0 += work;
        if self.0 + to_come > MOST_EXACT {
            return Err(Error::limit(message![
                "the job is past the limit of work for ",
                Setting::Exact,
                format!(": its fractions have {} digits and are still growing. Without ", 19 * (words + 1)),
                Setting::Exact,
                ", the answer comes with a proven bound"
            ]));
        }
        pool::check()
    }
}

pub struct Lifting {
    /// What each row has been multiplied by.
    scales: Vec<UBig>,
    /// W and D in whole numbers.
    weights: Csr<UBig>,
    diagonal: Vec<UBig>,
    factors: Factors<Residue>,
}

impl Lifting {
    pub fn new<W: Scalar>(block: &Block<'_, W>, effort: &mut Effort) -> Result<Self> {
        let size = block.size();
        let mut whole = Csr::with_capacity(size, block.entries());
        let (mut scales, mut diagonal, mut weights) =
            (Vec::new(), Vec::new(), Csr::with_capacity(size, block.entries()));
        for row in 0..size {
            let (columns, given): (Vec<usize>, Vec<Fraction>) =
                block.row(row).map(|(to, weight)| (to.min(size), weight.lift())).unzip();
            let (numerators, scale) = over_one_denominator(&given);
            diagonal.push(numerators.iter().sum());
            for (to, weight) in columns.into_iter().zip(numerators) {
                whole.push(to as u32, Fraction::from_parts(weight.clone().into(), UBig::ONE));
                if to < size {
                    weights.push(to as u32, weight);
                }
            }
            whole.end_row();
            weights.end_row();
            scales.push(scale);
        }
        let (whole, mut forecast) = (Block::whole(&whole), Forecast::default());
        forecast.look::<_, Residue>(&whole);
        let past_limit =
            |error: Error| Error::new(error.kind(), message!["with ", Setting::Exact, ", ", error.message()]);
        let factors = Factors::new(&whole, &forecast).map_err(past_limit)?;
        effort.spend(forecast.best::<Residue>(size).work::<Residue>(), 0.0, 0)?;
        Ok(Self { scales, weights, diagonal, factors })
    }

    /// With S for the scales, A x = b is (S A) x = S b; and Aᵀ x = b is (S A)ᵀ z = b, with x = S z.
    pub fn solve(&self, mut x: Dense<Fraction>, transposed: bool, effort: &mut Effort) -> Result<Dense<Fraction>> {
        let scale =
            |values: &mut [UBig]| values.iter_mut().zip(&self.scales).for_each(|(value, scale)| *value *= scale);
        for column in 0..x.width {
            let (mut b, below) = over_one_denominator(&x.column(column));
            if !transposed {
                scale(&mut b);
            }
            let (mut numerators, denominator) = self.solve_whole(&b, transposed, effort)?;
            if transposed {
                scale(&mut numerators);
            }
            let denominator = denominator * below;
            let words = denominator.bit_len() / 64;
            let work = b.len() as f64 * Fraction::work(words) / 2.0;
            effort.spend(work, 0.0, words)?;
            let reduced = side_by_side(work > 1e6, numerators.into_iter(), |_, numerator| {
                pool::check().map(|()| Fraction::from_parts(numerator.into(), denominator.clone()))
            });
            x.set_column(column, reduced.into_iter().collect::<Result<_>>()?);
        }
        Ok(x)
    }

    /// The numerators of x, and their common denominator.
    fn solve_whole(&self, b: &[UBig], transposed: bool, effort: &mut Effort) -> Result<(Vec<UBig>, UBig)> {
        let mut rest = Vec::from_iter(b.iter().map(|b| IBig::from(b.clone())));
        let (mut digits, mut next_try) = (Vec::<Vec<Residue>>::new(), 1);
        let size = b.iter().chain(&self.diagonal).map(|b| 1 + b.bit_len() / 64).max().unwrap_or(1);
        let each = self.factors.work + (10 + 2 * size) as f64 * (self.weights.entries() + 8 * b.len()) as f64;
        loop {
            // What is left to do after the last digit takes as long as a few operations on each fraction.
            effort.spend(each, b.len() as f64 * Fraction::work(digits.len() / 2), digits.len() / 2)?;
            let mut digit = Vec::from_iter(rest.iter().map(Residue::of));
            self.factors.solve(&mut digit, transposed);
            self.subtract_product(&mut rest, &|row, weight| weight * digit[row].0, transposed);
            for rest in &mut rest {
                let (quotient, remainder) = std::mem::take(rest).div_rem(PRIME as i64);
                if remainder != 0 {
                    // The chance of that is one in 4e18 for each state, unless the weights were chosen for it.
                    return Err(Error::unproven(message![
                        Setting::Exact,
                        format!(" failed: a pivot is a multiple of {PRIME}")
                    ]));
                }
                *rest = quotient;
            }
            digits.push(digit);
            if digits.len() < next_try {
                continue;
            }
            next_try += 1 + next_try / 6;
            if let Some((numerators, denominator)) = fractions_of(&digits) {
                let mut residual = Vec::from_iter(b.iter().map(|b| IBig::from(b * &denominator)));
                self.subtract_product(&mut residual, &|row, weight| weight * &numerators[row], transposed);
                if residual.iter().all(IBig::is_zero) {
                    return Ok((numerators, denominator));
                }
            }
        }
    }

    /// Takes A x or Aᵀ x from `rest`, where `times(row, weight)` is that multiple of x's entry.
    fn subtract_product(&self, rest: &mut [IBig], times: &impl Fn(usize, &UBig) -> UBig, transposed: bool) {
        for (from, diagonal) in self.diagonal.iter().enumerate() {
            rest[from] -= times(from, diagonal);
            for (to, weight) in self.weights.row(from) {
                let (own, other) = if transposed { (to, from) } else { (from, to) };
                rest[own] += times(other, weight);
            }
        }
    }
}

/// The numerators of fractions that are not negative, over their least common denominator.
fn over_one_denominator(fractions: &[Fraction]) -> (Vec<UBig>, UBig) {
    let mut common = UBig::ONE;
    for (_, denominator) in fractions.iter().map(Fraction::parts) {
        if !(&common % denominator).is_zero() {
            common = denominator / (&common).gcd(denominator) * common;
        }
    }
    let numerators =
        fractions.iter().map(Fraction::parts).map(|(above, below)| above.unsigned_abs() * (&common / below));
    (numerators.collect(), common)
}

/// The simplest fractions that have these digits, over one denominator; or `None` if the digits are too few to tell.
fn fractions_of(digits: &[Vec<Residue>]) -> Option<(Vec<UBig>, UBig)> {
    let squares = std::iter::successors(Some(UBig::from(PRIME)), |power| Some(power.sqr()));
    let powers = Vec::from_iter(squares.take(digits.len().next_power_of_two().ilog2() as usize));
    let modulus = UBig::from(PRIME).pow(digits.len());
    let (mut numerators, mut denominator) = (Vec::<UBig>::new(), UBig::ONE);
    for row in 0..digits[0].len() {
        let mut numerator = assembled(digits, row, &powers) * &denominator % &modulus;
        // Most entries share the denominator of those before them.
        if numerator.bit_len() + denominator.bit_len() + SPARE_BITS > modulus.bit_len() {
            let (above, below) = simplest(numerator, &modulus, denominator.bit_len())?;
            numerators.iter_mut().for_each(|numerator| *numerator *= &below);
            numerator = above;
            denominator *= below;
        }
        numerators.push(numerator);
        pool::check().ok()?;
    }
    Some((numerators, denominator))
}

/// One row's digits as a number, by halves. `powers` are the prime's repeated squares.
fn assembled(digits: &[Vec<Residue>], row: usize, powers: &[UBig]) -> UBig {
    if let [only] = digits {
        return only[row].0.into();
    }
    let level = (digits.len() - 1).ilog2() as usize;
    let (low, high) = digits.split_at(1 << level);
    assembled(high, row, powers) * &powers[level] + assembled(low, row, powers)
}

/// A positive fraction that is `residue` modulo `modulus`, and leaves `taken` bits and some more unused (Wang, 1981).
fn simplest(residue: UBig, modulus: &UBig, taken: usize) -> Option<(UBig, UBig)> {
    let (mut remainders, mut factors) = ((modulus.clone(), residue), (UBig::ZERO, UBig::ONE));
    // The factors alternate in sign.
    for is_positive in [true, false].into_iter().cycle() {
        if is_positive && remainders.1.bit_len() + factors.1.bit_len() + taken + SPARE_BITS <= modulus.bit_len() {
            break;
        }
        if remainders.1.is_zero() {
            return None;
        }
        let (quotient, remainder) = remainders.0.div_rem(&remainders.1);
        remainders = (remainders.1, remainder);
        let next = factors.0 + quotient * &factors.1;
        factors = (factors.1, next);
    }
    Some((remainders.1, factors.1))
}
