//! Times in fixed point, so that their order and their differences are exact.

const PLACES: u32 = 18;
/// Parts to the unit: enough for all of a float's digits, unless it is small.
pub const PARTS: u64 = 10u64.pow(PLACES);

/// Dates are held in seconds.
pub const DAY: i64 = 86_400;

/// Nanoseconds since 1970 fit as whole units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment {
    pub whole: i64,
    pub part: u64,
}

impl Moment {
    pub const EARLIEST: Self = Self::at(i64::MIN);

    pub const fn at(whole: i64) -> Self {
        Self { whole, part: 0 }
    }

    /// From a count of ticks, of which a power of ten make one unit.
    #[inline(always)]
    pub fn of_ticks(ticks: i64, per_unit: i64) -> Self {
        Self { whole: ticks.div_euclid(per_unit), part: ticks.rem_euclid(per_unit) as u64 * (PARTS / per_unit as u64) }
    }

    /// How much later this is, in parts.
    #[inline(always)]
    pub fn since(self, earlier: Self) -> i128 {
        let wholes = i128::from(self.whole) - i128::from(earlier.whole);
        wholes * i128::from(PARTS) + i128::from(self.part) - i128::from(earlier.part)
    }

    /// From a plain decimal such as `-1.5` or `2e3`, unless it is past 9e18. Also says whether digits were left off.
    pub fn of_decimal(text: &str) -> Option<(Self, bool)> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(digits);
        let (whole, decimals) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        // The power of ten that the next digit is worth, plus one.
        let mut place = i64::from(exponent.parse::<i16>().ok()?) + whole.len() as i64;
        let (mut size, mut is_cut) = (Self::default(), false);
        for byte in whole.bytes().chain(decimals.bytes()) {
            let digit = char::from(byte).to_digit(10)?;
            place -= 1;
            match u32::try_from(place + i64::from(PLACES)) {
                Ok(power @ ..PLACES) => size.part += u64::from(digit) * POWERS[power as usize],
                Ok(_) if digit > 0 => {
                    let worth = i64::try_from(POWERS.get(place as usize)? * u64::from(digit)).ok()?;
                    size.whole = size.whole.checked_add(worth)?;
                }
                _ => is_cut |= digit > 0,
            }
        }
        if digits.starts_with('-') {
            size = Self { whole: -size.whole - i64::from(size.part > 0), part: (PARTS - size.part) % PARTS };
        }
        (whole.len() + decimals.len() > 0).then_some((size, is_cut))
    }
}

impl std::fmt::Display for Moment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.part == 0 {
            self.whole.fmt(formatter)
        } else {
            (self.whole as f64 + self.part as f64 / PARTS as f64).fmt(formatter)
        }
    }
}

const POWERS: [u64; PLACES as usize + 1] = {
    let (mut powers, mut at) = ([1; PLACES as usize + 1], 1);
    while at < powers.len() {
        (powers[at], at) = (10 * powers[at - 1], at + 1);
    }
    powers
};

/// A column of times. Most are whole numbers, and then take one word each.
#[derive(Default)]
pub struct Moments {
    pub wholes: Vec<i64>,
    /// Zeros at the end are left out.
    parts: Vec<u64>,
    /// Whether some time had digits beyond the last place.
    pub are_cut: bool,
    /// Whether they are seconds, of which rates are to be given by the day.
    pub are_dates: bool,
}

impl Moments {
    pub fn of_dates(are_dates: bool) -> Self {
        Self { are_dates, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.wholes.clear();
        self.parts.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, moment: Moment) {
        if moment.part > 0 {
            self.parts.resize(self.wholes.len(), 0);
            self.parts.push(moment.part);
        }
        self.wholes.push(moment.whole);
    }

    pub fn append(&mut self, later: &mut Self) {
        if !later.parts.is_empty() {
            self.parts.resize(self.wholes.len(), 0);
            self.parts.append(&mut later.parts);
        }
        self.wholes.append(&mut later.wholes);
        self.are_cut |= later.are_cut;
    }

    /// Any beyond the last is 0.
    #[inline(always)]
    pub fn get(&self, at: usize) -> Moment {
        Moment { whole: self.wholes.get(at).copied().unwrap_or(0), part: self.parts.get(at).copied().unwrap_or(0) }
    }

    /// Whether all are so near 0 that the digits which were left off may matter.
    pub fn are_too_fine(&self) -> bool {
        let is_tiny =
            |Moment { whole, part }| whole == 0 && part < PARTS / 1000 || whole == -1 && part > PARTS / 1000 * 999;
        self.are_cut && (0..self.wholes.len()).map(|at| self.get(at)).all(is_tiny)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_read_exactly() {
        let read = |text| Moment::of_decimal(text).map(|(moment, is_cut)| (moment.whole, moment.part, is_cut));
        assert_eq!(read("1711375509123456789"), Some((1_711_375_509_123_456_789, 0, false)));
        assert_eq!(read("-1.25"), Some((-2, PARTS / 4 * 3, false)));
        assert_eq!(read("0.0125e2"), Some((1, PARTS / 4, false)));
        assert_eq!(read("15e-19"), Some((0, 1, true)));
        assert_eq!([read("1e19"), read("."), read("1-2"), read("nan")], [None; 4]);
    }
}
