//! How a column writes its times. Every format that fits is a reading, and the table is refused if they disagree.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use jiff::civil::{Date, Weekday};
use jiff::fmt::strtime::BrokenDownTime;

use super::spelling::{Spelling, is_number, small_whole, without_point_zero};
use crate::format::histories::{DAY, Moment};
use crate::format::vocabulary::{has_word, words_of};

const ISO: &str = "%Y-%m-%d";
/// In each, `_` stands for one of `-`, `/`, `.` and a space. A time of day may follow any of them.
#[rustfmt::skip]
const DATES: [&str; 22] = [
    "%Y_%m_%d", "%d_%m_%Y", "%m_%d_%Y", "%d_%m_%y", "%m_%d_%y", "%y-%m-%d", "%Y_%m", "%m_%Y", "%Y%m%d", "%Y_%b_%d",
    "%d_%b_%Y", "%d_%b_%y", "%b_%d_%Y", "%d%b%Y", "%b_%Y", "%Y_%b", "%G-W%V-%u", "%G-W%V", "%d. %m. %Y", "%d. %b %Y", "%YM%m", "",
];
/// What digits alone, or a decimal, may stand for.
const DIGITS: [&str; 13] = [
    "%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m", "%m%Y", "%y%m%d", "%d%m%y", "%m%d%y", "%m.%Y", "%Y.%m", "%H%M", "%H.%M",
    "%Y%-m",
];
const CLOCKS: [&str; 8] = ["%I:%M:%S%.f %p", "%I:%M %p", "%I %p", "%H:%M:%S%.f", "%H:%M", "%H%M%S%.f", "%H%M", "%H"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Clone, Debug, PartialEq)]
pub enum TimeFormat {
    Number,
    /// As `strptime` has it. Any time of day and zone that it leaves over are read too.
    Pattern(String),
}

pub struct Stamp {
    /// A number, or seconds since 1970.
    pub moment: Moment,
    pub has_zone: bool,
    /// Whether a number had more decimals than are kept.
    pub is_cut: bool,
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
        let fields = [("Yy", "year"), ("mb", "month"), ("d", "day"), ("H", "hour"), ("M", "minute")];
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

/// The number of a month from its name, which may be cut short to three letters.
pub fn month_of(word: &str) -> Option<i64> {
    let word = word.to_lowercase();
    (1..).zip(MONTHS).find(|(_, month)| word.len() >= 3 && month.starts_with(&word)).map(|(number, _)| number)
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
        _ => {
            let length = pattern.len() + if pattern.contains('Y') { 2 } else { 0 };
            let length_of = |cell: &str| without_point_zero(cell).unwrap_or(cell).len();
            all(&|cell| length_of(cell).next_multiple_of(2) == length)
                && cells.iter().any(|cell| length_of(cell) == length || pattern.contains('Y'))
        }
    }
}

/// The forms of nearly every large log: a date, or a date and a time with any decimals and any `Z`.
#[inline(always)]
fn iso(text: &[u8]) -> Option<Stamp> {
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

/// Years are counted from March, so that a leap day comes last. Unlike jiff's own difference, this is inlined.
#[inline(always)]
fn days_since_1970(date: Date) -> i64 {
    let year = i64::from(date.year()) + 400 - i64::from(date.month() <= 2);
    let month = (i64::from(date.month()) + 9) % 12;
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + i64::from(date.day()) - 865_566
}

fn by_pattern(pattern: &str, cell: &str) -> Option<Stamp> {
    let is_run_together = !pattern.is_empty() && pattern.as_bytes().chunks(2).all(|pair| pair[0] == b'%');
    let digits = without_point_zero(cell).unwrap_or(cell);
    let text = match small_whole(digits) {
        // A spreadsheet drops the 0 of 012022.
        Some(_) if is_run_together && digits.len() % 2 == 1 && !pattern.contains("%j") => format!("0{digits}").into(),
        Some(_) if is_run_together => digits.into(),
        _ if pattern.contains("%B") || pattern.contains("%a") || pattern.contains("%A") => cell.into(),
        _ => tidied(cell),
    };
    let parse = |text: &str| BrokenDownTime::parse_prefix(pattern, text).ok();
    let (parsed, rest) = match parse(cell).filter(|(_, length)| *length == cell.len() && !is_run_together) {
        Some((parsed, _)) => (parsed, ""),
        None => parse(&text).and_then(|(parsed, length)| Some((parsed, text.get(length..)?)))?,
    };
    if let Some(instant) = parsed.timestamp() {
        return Some(Stamp { moment: Moment::at(instant.as_second()), has_zone: true, is_cut: false });
    }
    let (clock, rest) = match parsed.hour() {
        None if !rest.is_empty() || pattern.is_empty() => clock(rest, pattern.is_empty())?,
        _ => (nanoseconds(&parsed), rest),
    };
    let offset = if rest.is_empty() { parsed.offset().map(|offset| offset.seconds()) } else { Some(zone(rest)?) };
    let within = Moment::of_ticks(clock, 1_000_000_000);
    let whole = days(parsed)? * DAY + within.whole - i64::from(offset.unwrap_or(0));
    Some(Stamp { moment: Moment { whole, part: within.part }, has_zone: offset.is_some(), is_cut: false })
}

/// A date in words as `strptime` takes it: `Mon, March 25th, 2024` is `Mar 25 2024`, and `2024Q2` is `Apr 2024`.
fn tidied(cell: &str) -> Cow<'_, str> {
    if cell.bytes().all(|byte| !byte.is_ascii_alphabetic() || b"TZW".contains(&byte)) {
        return cell.into();
    }
    let runs = cell.chars().chunk_by(|c| (c.is_ascii_alphabetic(), c.is_ascii_digit()));
    let mut runs = runs.into_iter().map(|(_, run)| run.collect::<String>()).collect_vec();
    let words = runs.iter().filter(|run| run.starts_with(char::is_alphanumeric)).map(String::as_str).collect_vec();
    if let [year, "Q" | "q", quarter] | ["Q" | "q", quarter, year] = words[..]
        && let Ok(quarter @ 1..=4) = quarter.parse::<usize>()
    {
        return format!("{} {year}", &MONTHS[3 * quarter - 3][..3]).into();
    }
    if runs.len() > 2 && BrokenDownTime::parse_prefix("%a", &runs[0]).is_ok() {
        runs.drain(..2);
    }
    for run in &mut runs {
        match run.as_str() {
            "st" | "nd" | "rd" | "th" | "at" => run.clear(),
            _ if month_of(run).is_some() => run.truncate(3),
            _ if run.contains(' ') || run.contains('\u{202f}') => *run = run.replace(',', "").replace('\u{202f}', " "),
            _ => {}
        }
    }
    runs.concat().into()
}

/// Days since 1970. A month or a week stands for its first day, and a time of day alone for the first day of all.
fn days(mut parsed: BrokenDownTime) -> Option<i64> {
    if parsed.iso_week().is_some() {
        parsed.set_weekday(parsed.weekday().or(Some(Weekday::Monday)));
    } else if parsed.year().is_none() && parsed.month().is_none() && parsed.day().is_none() {
        return Some(0);
    } else if parsed.day_of_year().is_none() {
        parsed.set_month(parsed.month().or(Some(1))).ok()?;
        parsed.set_day(parsed.day().or(Some(1))).ok()?;
    }
    let date = parsed.to_date().ok().filter(is_plausible)?;
    Some(days_since_1970(date))
}

/// `%Y` would take the 24 of 24-03-25, or the 0101 of 20120101; and 9999 stands for no date at all.
fn is_plausible(date: &Date) -> bool {
    (1800..2200).contains(&date.year())
}

fn nanoseconds(parsed: &BrokenDownTime) -> i64 {
    parsed.to_time().map_or(0, |time| time.duration_since(jiff::civil::Time::MIN).as_nanos() as i64)
}

/// The time of day at the start of `text` in nanoseconds, and what follows it. One that stands `alone` may be a duration.
fn clock(text: &str, alone: bool) -> Option<(i64, &str)> {
    if alone {
        let (hours, rest) = text.split_once(':')?;
        if let Some(hours @ 24..100_000) = small_whole(hours) {
            let (within, _) = clock(&format!("0:{rest}"), true).filter(|(_, rest)| rest.is_empty())?;
            return Some((hours * 3_600_000_000_000 + within, ""));
        }
    }
    let bare = text.trim_start_matches([' ', 'T', ',', ':', '_']);
    if bare.len() == text.len() && !alone {
        return None;
    }
    // Digits that run together, or an hour alone, are a time only in ISO 8601.
    let patterns = if text.starts_with('T') { &CLOCKS[3..] } else { &CLOCKS[..5] };
    let has_meridiem = bare.bytes().any(|byte| byte | 0x20 == b'm');
    let mut patterns = patterns.iter().filter(|pattern| has_meridiem || !pattern.ends_with('p'));
    let (parsed, length) = patterns.find_map(|pattern| BrokenDownTime::parse_prefix(pattern, bare).ok())?;
    Some((nanoseconds(&parsed), bare.get(length..)?))
}

/// The seconds by which a zone is ahead of UTC. Its name may follow its offset.
fn zone(text: &str) -> Option<i32> {
    let text = text.split(['[', '(']).next()?.trim();
    let offset = ["Z", "UTC", "GMT"].iter().find_map(|name| text.strip_prefix(name)).unwrap_or(text);
    if offset.is_empty() {
        return (!text.is_empty()).then_some(0);
    }
    let offset = offset.trim_end_matches(" UTC");
    let parsed = ["%:z", "%z", "%:::z"].iter().find_map(|pattern| BrokenDownTime::parse(pattern, offset).ok())?;
    Some(parsed.offset()?.seconds())
}

#[cfg(test)]
mod tests {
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
