//! A number as a file spells it: a decimal, or a fraction.

use std::fmt;

use crate::message::words::quoted;
use crate::message::{Error, Setting, message};
use crate::number::{Fraction, Number, Scalar};

/// The places of a number that was not rounded.
pub const UNROUNDED: i16 = i16::MIN;

/// The places of a number from memory, which are those of its shortest decimal.
pub const AS_SHORTEST: i16 = i16::MIN + 1;

#[derive(Clone, Debug)]
pub struct Numeral<W> {
    pub value: W,
    /// Its last digit's place after the decimal point.
    pub places: i16,
}

/// The number at the start of `text`, and its length. One that is not 0 but would round to 0 is refused.
#[inline]
pub fn parse<W: Scalar>(text: &[u8]) -> Option<(Numeral<W>, usize)> {
    let (value, length) = W::decimal(text)?;
    if text.get(length) == Some(&b'/') {
        return fraction(text, value, length);
    }
    let token = &text[..length];
    // An exponent is short, so it is looked for from the end.
    let mark = token.iter().rev().take(6).position(|byte| byte | 0x20 == b'e').map_or(length, |back| length - back - 1);
    let (digits, exponent) = token.split_at(mark);
    if value.is_zero() && digits.iter().any(|byte| matches!(byte, b'1'..=b'9')) {
        return None;
    }
    let size =
        exponent.iter().filter(|byte| byte.is_ascii_digit()).fold(0, |size, digit| 10 * size + i64::from(digit - b'0'));
    let decimals = digits.iter().position(|&byte| byte == b'.').map_or(0, |point| mark - point - 1) as i64;
    let places = if exponent.get(1) == Some(&b'-') { decimals + size } else { decimals - size };
    Some((Numeral { value, places: places.clamp(-9_999, 9_999) as i16 }, length))
}

fn fraction<W: Scalar>(text: &[u8], above: W, slash: usize) -> Option<(Numeral<W>, usize)> {
    let (below, length) = W::decimal(&text[slash + 1..])?;
    let token = &text[..slash + 1 + length];
    let is_small = slash <= 15 && length <= 15 && token.iter().all(|byte| byte.is_ascii_digit() || *byte == b'/');
    let value = if is_small && !below.is_zero() { above.over(&below) } else { rounded(token)? };
    Some((Numeral { value, places: UNROUNDED }, token.len()))
}

/// Any fraction, with one rounding. Its two parts may each be too large for a float.
fn rounded<W: Scalar>(token: &[u8]) -> Option<W> {
    let exact: Fraction = std::str::from_utf8(token).ok()?.parse().ok()?;
    let value: W = exact.lift();
    (W::EXACT || exact.is_zero() || value.nearest_f64().is_normal()).then_some(value)
}

/// A whole token as a number.
pub fn parse_all<W: Scalar>(token: &[u8]) -> Option<Numeral<W>> {
    let whole = parse(token).filter(|(_, length)| *length == token.len()).map(|(numeral, _)| numeral);
    whole.or_else(|| {
        token.contains(&b'/').then(|| rounded(token)).flatten().map(|value| Numeral { value, places: UNROUNDED })
    })
}

pub fn shortest_places(value: f64) -> i16 {
    parse_all::<f64>(Digits(&value).to_string().as_bytes()).map_or(UNROUNDED, |numeral| numeral.places)
}

/// The error for a token that [`parse_all`] does not take.
pub fn not_a_number(token: &str) -> Error {
    let is_decimal = token.contains(|c: char| c.is_ascii_digit()) && fast_float2::parse::<f64, _>(token).is_ok();
    let outside = format!("{} is outside the range of a float", quoted(token));
    Error::input(match token.parse::<Fraction>() {
        Ok(_) if token.starts_with('-') => message![outside, ", and negative"],
        Ok(_) => message![outside, "; ", Setting::Exact, " can read it"],
        Err(_) if is_decimal => message![quoted(token), " is past the limit of 5000 for an exponent"],
        Err(_) if token.starts_with('[') && token.contains(',') => {
            "interval models are not supported: each transition needs one number".into()
        }
        Err(_) => message![quoted(token), " is not a number; write one such as 0.25, 2.5e-1 or 1/4"],
    })
}

/// Shows a number so that it reads back the same.
pub struct Digits<'a, W>(pub &'a W);

impl<W: Scalar> fmt::Display for Digits<'_, W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(formatter)
    }
}
