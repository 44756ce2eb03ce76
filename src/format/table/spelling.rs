//! Numbers as people and spreadsheets spell them: `0,25`, `25 %`, `1/4`, `1,250`, a dash.

use super::grid::{Grid, UNSAVED};
use crate::error::{Error, Result};
use crate::format::numeral::{self, Numeral, UNROUNDED};
use crate::number::Scalar;
use crate::words::quoted;

/// Marks that only ever group digits.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

/// Whether a cell stands for 0 without being a number.
pub fn is_nothing(cell: &str) -> bool {
    matches!(cell, "" | "-" | "--" | "–" | "—" | "−" | ".")
}

/// Whether a cell was meant as a number, under either decimal mark. `NaN` and `#DIV/0!` were.
pub fn is_number(cell: &str) -> bool {
    let is_plain = |text: &str| fast_float2::parse::<f64, _>(text).is_ok();
    let is_spelt = |mark| plain(cell, mark).is_some_and(|text| text.split('/').all(is_plain));
    is_plain(cell)
        || cell.starts_with('#') && cell.ends_with(['!', 'A'])
        || cell.contains(|c: char| c.is_ascii_digit()) && (is_spelt('.') || is_spelt(','))
}

/// The cell as a plain decimal or fraction, if `mark` is its decimal mark and any grouping is in threes.
fn plain(cell: &str, mark: char) -> Option<String> {
    let cell = cell.replace('−', "-").replace(CURRENCIES, "");
    let (body, is_per_cent) = cell.strip_suffix('%').map_or((&*cell, false), |body| (body, true));
    if let Some((above, below)) = body.split_once('/') {
        return Some(format!("{}/{}", plain(above, mark)?, plain(below, mark)?))
            .filter(|_| !is_per_cent && !below.contains('/'));
    }
    let (digits, exponent) = body.trim().split_once(['e', 'E']).unwrap_or((body.trim(), "0"));
    let (whole, decimals) = digits.split_once(mark).unwrap_or((digits, ""));
    let mut groups = whole.split(|c| c == '.' || c == ',' || GROUPING.contains(&c));
    let (lead, rest) = (groups.next()?, groups.collect::<Vec<_>>());
    let lead_digits = lead.trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&lead_digits.len())
        && !lead_digits.starts_with('0')
        && rest.iter().all(|group| group.len() == 3);
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(if is_per_cent { 2 } else { 0 })?;
    ((rest.is_empty() || is_grouped) && !decimals.contains(['.', ',']))
        .then(|| format!("{lead}{}.{decimals}e{exponent}", rest.concat()))
}

/// How one table spells its numbers.
pub struct Spelling {
    /// The decimal mark, where the table's own numbers show it.
    shown: Option<char>,
    has_semicolons: bool,
    is_workbook: bool,
    /// Whether a misread number would pass unnoticed, because no row sum checks it.
    is_unchecked: bool,
}

impl Spelling {
    pub fn of<'a>(grid: &Grid, cells: impl Iterator<Item = &'a str>, is_unchecked: bool) -> Self {
        let only_mark = |cell: &str| match (plain(cell, '.'), plain(cell, ',')) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        };
        let shown = cells.filter(|cell| cell.contains(['.', ',']) && !is_nothing(cell)).find_map(only_mark);
        Self { shown, has_semicolons: grid.has_semicolons, is_workbook: grid.is_workbook, is_unchecked }
    }

    pub fn number<W: Scalar>(&self, cell: &str) -> Result<Numeral<W>> {
        if is_nothing(cell) {
            return Ok(Numeral { value: W::zero(), places: UNROUNDED });
        }
        let expects_point = self.shown.map_or(!self.has_semicolons, |mark| mark == '.') || self.is_workbook;
        if let Some(numeral) = numeral::parse_all(cell.as_bytes()).filter(|_| expects_point || !cell.contains('.')) {
            return Ok(numeral);
        }
        let read = |mark: char| plain(cell, mark).and_then(|text| numeral::parse_all::<W>(text.as_bytes()));
        match (read('.'), read(','), self.shown) {
            (Some(numeral), None, _)
            | (None, Some(numeral), _)
            | (Some(numeral), _, Some('.'))
            | (_, Some(numeral), Some(_)) => Ok(numeral),
            (Some(point), Some(comma), None) if point.value == comma.value => Ok(point),
            (Some(_), Some(_), None) if self.is_unchecked => Err(Error::input(format!(
                "{} reads both as a decimal and as thousands; write the numbers without thousands separators, or add a 0 to a decimal",
                quoted(cell)
            ))),
            // No probability is in the thousands.
            (Some(point), Some(comma), None) => Ok(if cell.contains(',') { comma } else { point }),
            (None, None, _) if cell == UNSAVED => Err(Error::input(
                "a formula has no saved result; open the workbook in a spreadsheet program, and save it again",
            )),
            (None, None, _) if ["NA", "N/A"].contains(&&*cell.to_uppercase()) => {
                Err(numeral::not_a_number(cell).with_remark("If it means 0, leave the cell empty"))
            }
            (None, None, _) => Err(numeral::not_a_number(cell)),
        }
    }
}
