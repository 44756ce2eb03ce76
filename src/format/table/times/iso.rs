//! Times in ISO 8601, without a general parser.

use jiff::civil::Date;

use crate::format::histories::{DAY, Moment};

pub struct Stamp {
    /// A number, or seconds since 1970.
    pub moment: Moment,
    pub has_zone: bool,
    /// Whether a number had more decimals than are kept.
    pub is_cut: bool,
}

/// The forms of nearly every large log: a date, or a date and a time with any decimals and any `Z`.
#[inline(always)]
pub fn iso(text: &[u8]) -> Option<Stamp> {
    let Some((whole, rest)) = text.split_first_chunk::<19>() else {
        let mut midnight = *b"0000-00-00T00:00:00";
        midnight[..10].copy_from_slice(<&[u8; 10]>::try_from(text).ok()?);
        return Some(Stamp { moment: Moment::at(iso_seconds(&midnight)?), has_zone: false, is_cut: false });
    };
    let (rest, has_zone) = rest.strip_suffix(b"Z").map_or((rest, false), |rest| (rest, true));
    let part = match rest {
        [] => 0,
        [b'.', decimals @ ..] if (1..=9).contains(&decimals.len()) && decimals.iter().all(u8::is_ascii_digit) => {
            decimals.iter().fold(0, |sum, digit| 10 * sum + u64::from(digit - b'0'))
                * 10u64.pow(18 - decimals.len() as u32)
        }
        _ => return None,
    };
    Some(Stamp { moment: Moment { whole: iso_seconds(whole)?, part }, has_zone, is_cut: false })
}

/// The seconds of `2024-01-31T14:05:00`, without a branch for each byte.
#[inline(always)]
fn iso_seconds(text: &[u8; 19]) -> Option<i64> {
    const ZEROS: u128 = u128::from_le_bytes(*b"0000-00-00T00:00");
    const LIMITS: u128 = u128::from_le_bytes([9, 9, 9, 9, 0, 9, 9, 0, 9, 9, 0x7f, 9, 9, 0, 5, 9]);
    const TOPS: u128 = u128::from_le_bytes([0x80; 16]);
    let digits = u128::from_le_bytes(*text.first_chunk()?) ^ ZEROS;
    let (tens, ones) = (text[17] ^ b'0', text[18] ^ b'0');
    // A byte that is over its limit borrows its top bit.
    let are_within = (LIMITS | TOPS).wrapping_sub(digits) & !digits & TOPS == TOPS;
    let digits = digits.to_le_bytes();
    let pair = |at: usize| 10 * i16::from(digits[at]) + i16::from(digits[at + 1]);
    if !are_within || !matches!(text[10], b'T' | b' ') || text[16] != b':' || tens > 5 || ones > 9 || pair(11) > 23 {
        return None;
    }
    let date = Date::new(100 * pair(0) + pair(2), pair(5) as i8, pair(8) as i8).ok().filter(is_plausible)?;
    let clock = 3600 * i64::from(pair(11)) + i64::from(60 * pair(14)) + i64::from(10 * tens + ones);
    Some(DAY * days_since_1970(date) + clock)
}

/// For a plausible date. Years are counted from March, so that a leap day comes last. Unlike jiff's own difference, this is inlined.
#[inline(always)]
pub fn days_since_1970(date: Date) -> i64 {
    let (year, month) = (date.year() as u32, date.month() as u32);
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + date.day() as u32;
    i64::from(days) - 719_469
}

/// `%Y` would take the 24 of 24-03-25, or the 0101 of 20120101; and 9999 stands for no date at all.
pub fn is_plausible(date: &Date) -> bool {
    (1800..2200).contains(&date.year())
}
