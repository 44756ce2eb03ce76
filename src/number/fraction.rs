//! Exact fractions of any size.

use std::fmt;
use std::str::FromStr;

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Number, Scalar, Value, Wide};
use crate::message::Error;
use crate::message::words::{figure, quoted};

/// A few bytes of exponent must not ask for gigabytes of digits.
const LARGEST_EXPONENT: u32 = 5_000;

/// An exact rational number. It prints as `3/2` or `4`, and parses from those and from decimals.
///
/// ```
/// use kumquat::Fraction;
///
/// let tenth: Fraction = "0.1".parse()?;
/// assert_eq!(Some(tenth), Fraction::new(1, 10));
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fraction(RBig);

impl Fraction {
    /// `numerator / denominator`, unless the denominator is 0.
    pub fn new(numerator: i64, denominator: u64) -> Option<Self> {
        (denominator != 0).then(|| Self(RBig::from_parts(numerator.into(), denominator.into())))
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// The number that a finite float was most likely written as: its decimal, if that has up to 15 digits, and
    /// otherwise the simplest fraction that rounds to it. So 0.1 is a tenth, and `1.0 / 6.0` a sixth.
    pub fn from_float(value: f64) -> Option<Self> {
        if value.fract() == 0.0 && value.abs() < 1e15 {
            return Some(Self::from_whole(value as i128));
        }
        let mut buffer = zmij::Buffer::new();
        let shortest = buffer.format(value);
        let digits = shortest.split('e').next()?.replace(['-', '.'], "");
        if digits.trim_matches('0').len() <= 15 || value.fract() == 0.0 {
            return Some(Self::decimal(shortest.as_bytes())?.0);
        }
        RBig::simplest_from_f64(value).map(Self)
    }

    /// A discount such as `0.035` or `3.5%`. One above 1 must have its sign, since `3.5` is more likely a slip than 350%.
    pub fn from_rate(typed: &str) -> Result<Self, Error> {
        let typed = typed.trim();
        let in_percent = typed.strip_suffix('%').map(|number| format!("{}/100", number.trim()));
        let unknown = |_| Error::input(format!("{} is not a rate such as 0.035 or 3.5%", quoted(typed)));
        let rate: Self = in_percent.as_deref().unwrap_or(typed).parse().map_err(unknown)?;
        if in_percent.is_none() && rate > Self::one() {
            let (number, whole) = (figure(rate.to_f64()), figure(100.0 * rate.to_f64()));
            return Err(Error::input(format!(
                "a rate of {number} is {whole}%; write {number}% or {whole}%, whichever is meant"
            )));
        }
        Ok(rate)
    }

    pub(crate) fn from_whole(value: i128) -> Self {
        Self(value.into())
    }

    /// The denominator must not be 0.
    pub(crate) fn from_parts(numerator: IBig, denominator: UBig) -> Self {
        Self(RBig::from_parts(numerator, denominator))
    }

    /// About the nanoseconds of one multiply-add on fractions of so many words: mostly greatest common divisors.
    pub(crate) fn work(words: usize) -> f64 {
        120.0 + 250.0 * words as f64 + 1.5 * (words as f64).powi(2)
    }

    /// In lowest terms.
    pub(crate) fn parts(&self) -> (&IBig, &UBig) {
        (self.0.numerator(), self.0.denominator())
    }

    /// log2 of this number, give or take one.
    pub(crate) fn binary_exponent(&self) -> i64 {
        self.0.numerator().bit_len() as i64 - self.0.denominator().bit_len() as i64
    }

    /// This number times 2^bits.
    pub(crate) fn shifted(&self, bits: i64) -> Self {
        let power = RBig::from(UBig::ONE << bits.unsigned_abs() as usize);
        Self(if bits < 0 { &self.0 / power } else { &self.0 * power })
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl FromStr for Fraction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let whole = |part: &str| Self::decimal(part.as_bytes()).filter(|(_, used)| *used == part.len()).map(|(n, _)| n);
        let (above, below) = text.split_once('/').unwrap_or((text, "1"));
        match (whole(above), whole(below)) {
            (Some(above), Some(below)) if !below.is_zero() => Ok(above.over(&below)),
            _ => Err(Error::input(format!("{} is not a number such as 0.25 or 1/4", quoted(text)))),
        }
    }
}

impl Number for Fraction {
    const UNIT: f64 = 0.0;

    fn from_f64(value: f64) -> Self {
        Self(RBig::try_from(value).expect("weights and costs are checked to be finite"))
    }

    fn from_fraction(value: &Fraction) -> Self {
        value.clone()
    }

    fn from_wide(_: Wide) -> Self {
        unreachable!("an exact job never takes a rounded result")
    }

    fn nearest_f64(&self) -> f64 {
        self.to_f64()
    }

    fn to_wide(&self) -> Wide {
        Wide::from_fraction(self)
    }

    fn zero() -> Self {
        Self(RBig::ZERO)
    }

    fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    fn plus(&self, other: &Self) -> Self {
        Self(&self.0 + &other.0)
    }

    fn minus(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    fn times(&self, other: &Self) -> Self {
        Self(&self.0 * &other.0)
    }

    fn over(&self, other: &Self) -> Self {
        Self(&self.0 / &other.0)
    }

    fn words(&self) -> usize {
        (self.0.numerator().bit_len() + self.0.denominator().bit_len()) / 64
    }

    fn into_value(self) -> Value {
        Value::Exact(Box::new(self))
    }
}

impl Scalar for Fraction {
    fn lift<N: Number>(&self) -> N {
        N::from_fraction(self)
    }

    fn of_float(value: f64) -> Option<Self> {
        Self::from_float(value)
    }

    fn decimal(text: &[u8]) -> Option<(Self, usize)> {
        // The float parser finds where the number ends, so both kinds of weight accept the same spellings.
        let (_, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        let token = std::str::from_utf8(&text[..length]).ok()?;
        let (digits, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
        let exponent = exponent.parse::<i32>().ok().filter(|e| e.unsigned_abs() <= LARGEST_EXPONENT)?;
        let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
        let digits: IBig = format!("{whole}{decimals}").parse().ok()?;
        let shift = i64::from(exponent) - decimals.len() as i64;
        let power = UBig::from(10u8).pow(shift.unsigned_abs() as usize);
        Some((Self(if shift < 0 { RBig::from_parts(digits, power) } else { RBig::from(digits * power) }), length))
    }

    fn write(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}
