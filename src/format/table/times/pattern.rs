//! A time by a pattern of `strptime`, with any time of day and zone that follow it.

use super::iso::{Stamp, days_since_1970, is_plausible};
use crate::format::histories::{DAY, Moment};
use crate::format::table::spelling::{small_whole, without_point_zero};
use itertools::Itertools;
use jiff::civil::Weekday;
use jiff::fmt::strtime::BrokenDownTime;
use std::borrow::Cow;

/// A year and its quarter, as in `20243`. `strftime` writes this, but `strptime` does not read it.
pub const QUARTERS: &str = "%Y%q";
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

/// The number of a month from its name, which may be cut short to three letters.
pub fn month_of(word: &str) -> Option<i64> {
    let word = word.to_lowercase();
    (1..).zip(MONTHS).find(|(_, month)| word.len() >= 3 && month.starts_with(&word)).map(|(number, _)| number)
}

pub fn by_pattern(pattern: &str, cell: &str) -> Option<Stamp> {
    if pattern == QUARTERS {
        let (year, quarter) = cell.split_at_checked(4)?;
        return by_pattern("%b %Y", &format!("{year}Q{quarter}"));
    }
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
