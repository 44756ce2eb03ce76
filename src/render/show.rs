//! Numbers and tables for people.

use std::io::{self, Write};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::number::Value;

/// The significant digits that a relative bound proves, up to `most`.
pub fn digits(bound: f64, most: usize) -> usize {
    ((-(2.0 * bound).log10()).floor().max(0.0) as usize).min(most)
}

/// A number to so many significant digits, without trailing zeros. With none proven, it is marked as rough.
pub(crate) fn rounded(number: f64, digits: usize) -> String {
    let short: f64 = format!("{number:.*e}", digits.max(1) - 1).parse().unwrap_or(number);
    let rough = if digits == 0 && number != 0.0 { "~" } else { "" };
    // Zeros before the point would pass for proven digits.
    let is_plain = short == 0.0 || (1e-4..10f64.powi(digits.max(3) as i32)).contains(&short.abs());
    if is_plain { format!("{rough}{short}") } else { format!("{rough}{short:e}") }
}

/// A value to so many significant digits.
pub fn value(value: &Value, digits: usize) -> String {
    match value {
        Value::Float(number) => rounded(*number, digits),
        Value::Exact(fraction) => fraction.to_string(),
        Value::Infinite => "inf".into(),
        _ => "-".into(),
    }
}

/// The same for a probability, which is never shown as 1 unless it is.
pub(crate) fn probability(probability: &Value, digits: usize) -> String {
    match value(probability, digits) {
        one if one == "1" && probability.to_f64() < 1.0 => format!(">0.{}", "9".repeat(digits)),
        text => text,
    }
}

/// One of a unit of time that is named in the plural.
pub(crate) fn singular(unit: &str) -> &str {
    unit.strip_suffix('s').unwrap_or(unit)
}

/// A level as a percentage.
pub fn per_cent(level: f64) -> String {
    format!("{}%", rounded(100.0 * level, 14))
}

/// A bound, rounded up.
pub(crate) fn bound(bound: f64) -> String {
    if bound == 0.0 { "0".into() } else { format!("{:.1e}", bound * 1.05) }
}

/// A count with its noun, in the plural where that is due.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text without the characters that a terminal obeys or XML forbids.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', " ")
}

/// Prints rows in columns: the first to the left, the others lined up on their decimal points. The first row is the
/// heading. A cell past the heading's last column is a remark on its row.
pub(crate) fn table(out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
    let Some((heading, body)) = rows.split_first() else { return Ok(()) };
    let point = |cell: &str| cell.find(['.', 'e', '%']).filter(|_| !cell.contains('/')).unwrap_or(cell.len());
    let widths = (0..heading.len()).map(|column| {
        let cells = || body.iter().filter_map(|row| row.get(column));
        let after = if column == 0 { 0 } else { cells().map(|cell| cell.len() - point(cell)).max().unwrap_or(0) };
        let before = cells().map(|cell| if column == 0 { cell.width() } else { point(cell) }).max().unwrap_or(0);
        ((before + after).max(heading[column].width()), after)
    });
    let widths = widths.collect_vec();
    for (index, row) in rows.iter().enumerate() {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let Some(&(width, after)) = widths.get(column) else { return cell.clone() };
            let spare = width - cell.width();
            let right = if column == 0 {
                spare
            } else if index == 0 {
                0
            } else {
                after + point(cell) - cell.len()
            };
            format!("{}{cell}{}", " ".repeat(spare - right), " ".repeat(right))
        });
        writeln!(out, "{}", cells.collect_vec().join("  ").trim_end())?;
    }
    Ok(())
}
