//! How a column writes its times. Every format that fits is a reading, and the table is refused if they disagree.

mod iso;
mod pattern;

use std::sync::LazyLock;

use itertools::Itertools;

pub use self::iso::Stamp;
use self::iso::iso;
pub use self::pattern::month_of;
use self::pattern::{QUARTERS, by_pattern};
use super::spelling::{Spelling, is_number, small_whole, without_point_zero};
use crate::format::histories::{DAY, Moment};
use crate::format::vocabulary::{has_word, words_of};

const ISO: &str = "%Y-%m-%d";
/// In each, `_` stands for one of `-`, `/`, `.` and a space. A time of day may follow any of them.
#[rustfmt::skip]
const DATES: [&str; 23] = [
    "%Y_%m_%d", "%d_%m_%Y", "%m_%d_%Y", "%d_%m_%y", "%m_%d_%y", "%y-%m-%d", "%Y_%m", "%m_%Y", "%Y%m%d", "%Y_%b_%d",
    "%d_%b_%Y", "%d_%b_%y", "%b_%d_%Y", "%d%b%Y", "%b_%Y", "%Y_%b", "%G-W%V-%u", "%G-W%V", "%d. %m. %Y", "%d. %b %Y",
    "%YM%m", "%Ym%m", "",
];
/// What digits alone, or a decimal, may stand for.
#[rustfmt::skip]
const DIGITS: [&str; 18] = [
    "%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m", "%m%Y", "%y%m%d", "%d%m%y", "%m%d%y", "%m.%Y", "%Y.%m", "%H%M", "%H.%M",
    "%Y%-m", "%Y%m%d%H%M%S", "%Y%m%d%H%M", "%Y%m%d%H", "%G%V", QUARTERS,
];

#[derive(Clone, Debug, PartialEq)]
pub enum TimeFormat {
    Number,
    /// As `strptime` has it. Any time of day and zone that it leaves over are read too.
    Pattern(String),
}

impl TimeFormat {
    /// Digits such as 20240325, which in a file are a date whenever they all could be.
    pub fn run_together() -> Self {
        Self::given("%Y%m%d")
    }

    /// A time of day alone.
    pub fn clock() -> Self {
        Self::Pattern(String::new())
    }

    pub fn given(format: &str) -> Self {
        match format.to_lowercase().as_str() {
            "number" => Self::Number,
            "clock" => Self::clock(),
            _ => Self::Pattern(format.into()),
        }
    }

    /// As the setting takes it.
    pub fn name(&self) -> &str {
        match self {
            Self::Number => "number",
            Self::Pattern(pattern) if pattern.is_empty() => "clock",
            Self::Pattern(pattern) => pattern,
        }
    }

    /// After how long such times start again, if they do: a time of day, a year of two digits, a month without its year.
    pub fn cycle(&self, heading: &str) -> Option<i64> {
        const UNITS: [(&str, i64); 6] =
            [("year", 100), ("quarter", 4), ("month", 12), ("week", 53), ("day", 31), ("hour", 24)];
        match self {
            Self::Number => UNITS.iter().find(|(unit, _)| has_word(heading, &[unit])).map(|(_, cycle)| *cycle),
            Self::Pattern(pattern) if pattern.is_empty() => Some(DAY),
            Self::Pattern(pattern) => pattern.contains("%y").then_some(36_525 * DAY),
        }
    }

    /// In words, such as "month, year".
    pub fn meaning(&self) -> String {
        let Self::Pattern(pattern) = self else { return "plain numbers".into() };
        let fields = [
            ("YyG", "year"),
            ("q", "quarter"),
            ("mb", "month"),
            ("V", "week"),
            ("d", "day"),
            ("H", "hour"),
            ("M", "minute"),
            ("S", "second"),
        ];
        let word = |field: &str| fields.iter().find(|(letters, _)| field.starts_with(|c| letters.contains(c)));
        pattern.split('%').filter_map(word).map(|(_, word)| word).join(", ")
    }

    /// Every format that fits the first of these cells, and as many of the others as any does.
    pub fn fitting(cells: &[&str], heading: &str, spelling: Spelling) -> Vec<Self> {
        let Some(&first) = cells.first() else { return vec![Self::Number] };
        let mut formats = if is_number(first) && !is_date(first) {
            let patterns = DIGITS.into_iter().filter(|pattern| may_be_meant(pattern, cells, heading));
            std::iter::once(Self::Number).chain(patterns.map(Self::given)).collect_vec()
        } else {
            DATE_FORMATS.iter().filter(|format| format.read(first, spelling).is_some()).cloned().collect()
        };
        if formats.is_empty() {
            return vec![Self::given(ISO)];
        }
        for cell in cells {
            let fitting = formats.iter().filter(|format| format.read(cell, spelling).is_some()).cloned().collect_vec();
            if fitting.is_empty() {
                // Reading will stop at this cell, and say so.
                formats.truncate(1);
                break;
            }
            formats = fitting;
        }
        formats
    }

    #[inline(always)]
    pub fn read(&self, cell: &str, spelling: Spelling) -> Option<Stamp> {
        let plain = |whole| Stamp { moment: Moment::at(whole), has_zone: false, is_cut: false };
        match self {
            Self::Number => small_whole(cell).map(plain).or_else(|| {
                let (moment, is_cut) = Moment::of_decimal(&spelling.plain(cell).ok()?)?;
                Some(Stamp { moment, has_zone: false, is_cut })
            }),
            Self::Pattern(pattern) if pattern == ISO => iso(cell.as_bytes()).or_else(|| by_pattern(pattern, cell)),
            Self::Pattern(pattern) => by_pattern(pattern, cell),
        }
    }
}

static DATE_FORMATS: LazyLock<Vec<TimeFormat>> = LazyLock::new(|| {
    let patterns = DATES.iter().cartesian_product(["-", "/", ".", " "]).map(|(date, mark)| date.replace('_', mark));
    patterns.unique().map(TimeFormat::Pattern).collect()
});

/// Whether a cell is a date or a time of day, and no plain number.
pub fn is_date(cell: &str) -> bool {
    let is_decimal = cell.matches(['.', ',']).count() < 2 && cell.chars().all(|c| matches!(c, '0'..='9' | '.' | ','));
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    !is_decimal && digits > 2 && DATE_FORMATS.iter().any(|format| format.read(cell, Spelling::TYPED).is_some())
}

/// Whether whole numbers could all be dates that start with their year, as `202401` could.
pub fn may_be_dates(cells: &[&str]) -> bool {
    let starts_with_year = |format: &TimeFormat| format.name().starts_with("%Y") || format.name().starts_with("%G");
    cells.iter().all(|cell| small_whole(cell).is_some())
        && TimeFormat::fitting(cells, "", Spelling::TYPED).iter().any(starts_with_year)
}

/// Whether numbers are written as this pattern would have them. Time that has passed, as in `0.00`, is no time of day.
fn may_be_meant(pattern: &str, cells: &[&str], heading: &str) -> bool {
    let all = |is_it: &dyn Fn(&str) -> bool| cells.iter().all(|cell| is_it(cell));
    let names_unit = || words_of(heading).iter().any(|word| word == "age" || word.ends_with('s') && word.len() > 3);
    match pattern {
        "%H.%M" => {
            !names_unit()
                && all(&|cell| cell.len() > 3 && cell.find('.') == Some(cell.len() - 3) && !cell.starts_with("0."))
        }
        "%H%M" => all(&|cell| cell.len() == 4) && cells.iter().any(|cell| cell.starts_with('0')),
        "%Y%-m" => {
            all(&|cell| matches!(cell.len(), 5 | 6))
                && !cells.iter().map(|cell| cell.len()).all_equal()
                && !names_unit()
        }
        "%m.%Y" | "%Y.%m" => !names_unit(),
        "%G%V" => all(&|cell| cell.len() == 6),
        QUARTERS => all(&|cell| cell.len() == 5),
        _ => {
            let length = pattern.len() + if pattern.contains('Y') { 2 } else { 0 };
            let length_of = |cell: &str| without_point_zero(cell).unwrap_or(cell).len();
            all(&|cell| length_of(cell).next_multiple_of(2) == length)
                && cells.iter().any(|cell| length_of(cell) == length || pattern.contains('Y'))
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::Date;

    use super::iso::days_since_1970;
    use super::*;

    fn readings(cell: &str) -> Vec<i64> {
        let formats = TimeFormat::fitting(&[cell], "", Spelling::TYPED);
        formats.iter().filter_map(|format| Some(format.read(cell, Spelling::TYPED)?.moment.whole)).unique().collect()
    }

    #[test]
    fn every_spelling_of_a_moment_gives_its_unix_time() {
        // From `date -u -d '2024-03-25 14:05:09' +%s`.
        let (moment, midnight, first) = (1_711_375_509, 1_711_324_800, 1_709_251_200);
        let spellings = [
            ("2024-03-25T14:05:09", moment),
            ("2024-03-25 14:05:09.000Z", moment),
            ("2024-03-25T16:35:09+02:30", moment),
            ("2024-03-25 09:05:09 -0500", moment),
            ("2024-03-25 15:05:09+01", moment),
            ("20240325T140509Z", moment),
            ("25.03.2024, 14:05:09", moment),
            ("3/25/24 2:05:09 PM", moment),
            ("Mon, 25 Mar 2024 14:05:09 GMT", moment),
            ("25/Mar/2024:07:05:09 -0700", moment),
            ("March 25th, 2024 12:00 am", midnight),
            ("25MAR2024", midnight),
            ("2024/3/25", midnight),
            ("2024-W13-1", midnight),
            ("2024-W13", midnight),
            ("2024-03", first),
            ("Mar 2024", first),
            ("2024Q2", first + 31 * DAY),
            ("100:00:01", 360_001),
            ("14:05", 50_700),
        ];
        for (text, seconds) in spellings {
            assert_eq!(readings(text), [seconds], "{text}");
        }
        for text in ["2023-02-29", "13/13/2024", "2024-03-25 25:00", "2024-03-25 14:05 CET", "25.3.2024 14.30", "soon"]
        {
            assert_eq!(readings(text), [0; 0], "{text}");
        }
    }

    #[test]
    fn the_quick_way_reads_what_strptime_does() {
        let epoch = Date::constant(1970, 1, 1);
        for date in Date::constant(1895, 1, 1).series(jiff::Span::new().days(17)).take(5000) {
            assert_eq!(DAY * days_since_1970(date), date.duration_since(epoch).as_secs());
            for text in ["", " 23:59:07", "T04:05:06.25", "T04:05:06.123456789Z"].map(|clock| format!("{date}{clock}"))
            {
                let parts = |stamp: Stamp| (stamp.moment, stamp.has_zone);
                assert_eq!(iso(text.as_bytes()).map(parts), Some(parts(by_pattern(ISO, &text).unwrap())));
            }
        }
    }

    #[test]
    fn digits_are_a_number_and_every_date_that_they_could_be() {
        assert_eq!(readings("17"), [17]);
        assert_eq!(readings("032024")[..2], [32_024, 1_709_251_200]);
        assert_eq!(readings("14.30"), [14, 52_200]);
    }
}
