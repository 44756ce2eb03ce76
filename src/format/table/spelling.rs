//! Numbers as people and spreadsheets spell them: `0,25`, `25 %`, `1/4`, `1,250`, a dash.

use std::borrow::Cow;

use crate::format::numeral::{self, Numeral, UNROUNDED};
use crate::format::options::DecimalMark::{self, Comma, Point};
use crate::format::vocabulary::is_missing;
use crate::message::words::{needs_defusing, quoted};
use crate::message::{Error, Result, Setting};
use crate::number::Scalar;

/// Marks that only ever group digits.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
/// With a cell's address after it, stands for a formula whose result the workbook does not hold.
pub const UNCALCULATED: &str = "#FORMULA ";

/// Whether a cell stands for 0 without being a number.
pub fn is_nothing(cell: &str) -> bool {
    matches!(cell, "" | "-" | "--" | "–" | "—" | "−" | "." | "⋅")
}

/// Whether a cell is a spreadsheet's word for a formula that failed, in English, German, French or Spanish.
#[inline]
pub fn is_failed_formula(cell: &str) -> bool {
    if !cell.starts_with(['#', 'E']) {
        return false;
    }
    let is_shouted = |word: &str| word.len() > 1 && word.chars().all(|c| c.is_uppercase() || "/0_¡¿".contains(c));
    let code = cell.strip_prefix('#').and_then(|code| code.strip_suffix(['!', '?']));
    code.is_some_and(is_shouted)
        || cell.starts_with(UNCALCULATED)
        || ["#N/A", "#NV", "#N/D", "#NA"].contains(&cell)
        || cell.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

#[cold]
pub fn failed_formula(cell: &str) -> Error {
    Error::input(match cell.strip_prefix(UNCALCULATED) {
        Some(address) => format!(
            "the formula in {address} has never been calculated; open the workbook in a spreadsheet program, and save it"
        ),
        None => format!("{} is a formula that failed, not a value; correct it", quoted(cell)),
    })
}

/// Whether a cell was meant as a number, under either decimal mark. `NaN` and `#DIV/0!` were.
pub fn is_number(cell: &str) -> bool {
    let is_plain = |text: &str| fast_float2::parse::<f64, _>(text).is_ok();
    let is_spelt = |mark| plain(cell, mark, false).is_some_and(|text| text.split('/').all(is_plain));
    let is_foreign = |byte: u8| byte == b':' || byte.is_ascii_alphabetic() && byte | 0x20 != b'e';
    is_plain(cell)
        || is_failed_formula(cell)
        || !cell.bytes().any(is_foreign)
            && cell.contains(|c: char| c.is_ascii_digit())
            && (is_spelt(Point) || is_spelt(Comma))
}

pub fn truth_of(cell: &str) -> Option<bool> {
    let words = [("true", true), ("yes", true), ("false", false), ("no", false)];
    words.iter().find(|(word, _)| word.eq_ignore_ascii_case(cell)).map(|(_, truth)| *truth)
}

pub fn is_text(cell: &str) -> bool {
    !is_nothing(cell) && !is_number(cell)
}

/// Whether two cells may be the parts of a number such as `1,200` or `$1,200.50`.
pub fn may_be_thousands(high: &str, low: &str) -> bool {
    let high = high.trim_start_matches('-').trim_start_matches(CURRENCIES);
    let low = low.split_once('.').map_or(low, |(whole, _)| whole);
    high.len() <= 3 && small_whole(high).is_some_and(|high| high > 0) && low.len() == 3 && low.parse::<u16>().is_ok()
}

/// The digits of a whole number that pandas wrote as `7.0`, as it does once a column has held a gap.
pub fn without_point_zero(cell: &str) -> Option<&str> {
    cell.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok())
}

/// Whether a cell could name a state: text, or a whole number.
pub fn is_name(cell: &str) -> bool {
    without_point_zero(cell).unwrap_or(cell).parse::<u64>().is_ok() || is_text(cell)
}

/// Digits alone, few enough for a float to hold exactly.
#[inline(always)]
pub fn small_whole(cell: &str) -> Option<i64> {
    let add = |sum: i64, byte: u8| byte.is_ascii_digit().then(|| 10 * sum + i64::from(byte - b'0'));
    (1..=15).contains(&cell.len()).then(|| cell.bytes().try_fold(0, add)).flatten()
}

/// The cell as a plain decimal or fraction, if `mark` is its decimal mark and any grouping is in threes. Among numbers
/// that are `in_percent`, a per cent sign changes nothing.
fn plain(cell: &str, mark: DecimalMark, in_percent: bool) -> Option<String> {
    let cell = cell.replace('−', "-").replace(CURRENCIES, "").replace("//", "/");
    let (body, has_percent) = cell.strip_suffix('%').map_or((&*cell, false), |body| (body, true));
    if let Some((above, below)) = body.split_once('/') {
        let fraction = format!("{}/{}", plain(above, mark, false)?, plain(below, mark, false)?);
        return Some(fraction).filter(|_| !has_percent && !below.contains('/'));
    }
    let (digits, exponent) = body.trim().split_once(['e', 'E']).unwrap_or((body.trim(), "0"));
    let (whole, decimals) = digits.split_once(if mark == Point { '.' } else { ',' }).unwrap_or((digits, ""));
    let mut groups = whole.split(|c| c == '.' || c == ',' || GROUPING.contains(&c));
    let (lead, rest) = (groups.next()?, groups.collect::<Vec<_>>());
    let lead_digits = lead.trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&lead_digits.len())
        && !lead_digits.starts_with('0')
        && !body.contains(['e', 'E'])
        && rest.iter().all(|group| group.len() == 3);
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(if has_percent && !in_percent { 2 } else { 0 })?;
    ((rest.is_empty() || is_grouped) && !decimals.contains(['.', ',']))
        .then(|| format!("{lead}{}.{decimals}e{exponent}", rest.concat()))
}

/// The decimal mark that a cell shows. `1.234` and `1,234` show none.
fn mark_of(cell: &str) -> Option<DecimalMark> {
    if !cell.contains(['.', ',']) || !is_number(cell) {
        return None;
    }
    match [Point, Comma].map(|mark| plain(cell, mark, false).is_some()) {
        [true, false] => Some(Point),
        [false, true] => Some(Comma),
        _ => None,
    }
}

/// How a table spells its numbers.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub mark: Mark,
    /// Whether the numbers are per cent, with or without the sign.
    pub in_percent: bool,
    /// Whether `true` is 1, and `false` 0.
    pub has_truths: bool,
}

/// What a number such as `1.234` or `1,234` is.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// The user, or the table's other numbers, say that this is the decimal mark.
    Known(DecimalMark),
    /// A point is a decimal one, but not in a sum of money. That is so where commas part the cells.
    Usual,
    /// Either is a decimal mark, since no probability is in the thousands.
    Either,
    Unknown,
}

impl Mark {
    /// What some of a table's numbers show, or else `otherwise`.
    pub fn shown_by<'a>(cells: impl Iterator<Item = &'a str>, otherwise: Self) -> Self {
        const ENOUGH: usize = 200;
        let mut marks = cells.filter_map(mark_of).take(ENOUGH);
        match marks.next() {
            Some(first) if marks.all(|mark| mark == first) => Self::Known(first),
            Some(_) => Self::Unknown,
            None => otherwise,
        }
    }
}

impl Spelling {
    /// That of a number which is typed by itself.
    pub const TYPED: Self = Self { mark: Mark::Known(Point), in_percent: false, has_truths: false };

    #[inline(always)]
    pub fn number<W: Scalar>(self, cell: &str) -> Result<Numeral<W>> {
        match small_whole(cell) {
            Some(whole) => Ok(Numeral { value: W::from_f64(whole as f64), places: 0 }),
            None => self.any_number(cell),
        }
    }

    fn any_number<W: Scalar>(self, cell: &str) -> Result<Numeral<W>> {
        let takes_points = matches!(self.mark, Mark::Known(Point) | Mark::Usual | Mark::Either);
        if let Some(numeral) = numeral::parse_all(cell.as_bytes()).filter(|_| takes_points || !cell.contains('.')) {
            return Ok(numeral);
        }
        if let Some(truth) = truth_of(cell).filter(|_| self.has_truths) {
            return Ok(Numeral { value: W::from_f64(u8::from(truth).into()), places: 0 });
        }
        if is_nothing(cell) {
            return Ok(Numeral { value: W::zero(), places: UNROUNDED });
        }
        numeral::parse_all(self.plain(cell)?.as_bytes()).ok_or_else(|| not_a_number(cell))
    }

    /// The cell with a point for its decimal mark, and no grouping.
    pub fn plain(self, cell: &str) -> Result<Cow<'_, str>> {
        let is_simple = cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') && cell.matches('.').count() < 2;
        if is_simple && matches!(self.mark, Mark::Known(Point) | Mark::Usual | Mark::Either) {
            return Ok(cell.into());
        }
        let [by_point, by_comma] = [Point, Comma].map(|mark| plain(cell, mark, self.in_percent));
        let chosen = match (self.mark, by_point, by_comma) {
            _ if !is_number(cell) || is_failed_formula(cell) => return Err(not_a_number(cell)),
            (_, None, None) => return Err(not_a_number(cell)),
            (Mark::Known(Point), Some(text), _) | (Mark::Known(Comma), _, Some(text)) => Some(text),
            (Mark::Known(_) | Mark::Usual, None, Some(_)) | (Mark::Known(_), Some(_), None) => {
                let fault = "has another decimal mark than the table's other numbers; write them all alike";
                return Err(Error::input(format!("{} {fault}", quoted(cell))));
            }
            (_, Some(text), None) | (_, None, Some(text)) => Some(text),
            (_, Some(by_point), Some(by_comma)) if by_point == by_comma => Some(by_point),
            (Mark::Either, by_point, by_comma) => {
                if cell.contains('.') {
                    by_point
                } else {
                    by_comma
                }
            }
            (Mark::Usual, by_point, _) if !cell.contains(CURRENCIES) && !cell.contains(',') => by_point,
            _ => None,
        };
        chosen.map(Cow::from).ok_or_else(|| {
            let [decimal, thousands] = if cell.contains('.') { ["point", "comma"] } else { ["comma", "point"] };
            Error::input(format!("{} reads both as a decimal and as thousands", quoted(cell)))
                .offer("it is a decimal", Setting::Decimal.to(decimal))
                .offer("it is in the thousands", Setting::Decimal.to(thousands))
        })
    }
}

#[cold]
fn not_a_number(cell: &str) -> Error {
    match cell {
        _ if is_failed_formula(cell) => failed_formula(cell),
        _ if is_missing(cell) => numeral::not_a_number(cell).with_remark("If it means 0, leave the cell empty"),
        // One such as 1,5e-400 is a number, but out of range.
        _ if is_number(cell) && cell.contains(['e', 'E']) => {
            numeral::not_a_number(&cell.replace(',', ".").replace('%', ""))
        }
        _ => numeral::not_a_number(cell),
    }
}

/// A name as a cell that reads back as that name, and that a spreadsheet does not run.
pub fn field(name: &str) -> Cow<'_, str> {
    // Anything that a reader might take for a separator or a comment is quoted.
    if !name.contains([',', ';', '|', '"', '#', '\t', '\r', '\n']) && !needs_defusing(name) {
        return name.into();
    }
    format!("\"{}{}\"", if needs_defusing(name) { "'" } else { "" }, name.replace('"', "\"\"")).into()
}
