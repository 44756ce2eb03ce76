//! Numbers and tables for people.

use std::io::{self, Write};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::unit::Unit;
use crate::analysis::Question;
use crate::number::{Value, Weight};

/// Past this many, a number is easier to read with an exponent.
const MOST_WHOLE_DIGITS: usize = 12;
/// Up to this many characters, one sees a fraction's size.
const SHORT_FRACTION: usize = 7;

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
pub(crate) fn value(value: &Value, digits: usize) -> String {
    match value {
        Value::Float(number) => rounded(*number, digits),
        Value::Exact(fraction) => fraction.to_string(),
        Value::Infinite => "inf".into(),
        _ => "-".into(),
    }
}

/// A float to `most` digits, or to all its whole ones, as far as a relative `bound` proves them.
pub(crate) fn proven(number: f64, most: usize, bound: f64) -> String {
    let whole_digits = number.abs().log10() as usize + 1;
    rounded(number, digits(bound, if whole_digits <= MOST_WHOLE_DIGITS { most.max(whole_digits) } else { most }))
}

/// Likewise any value. A long fraction has its decimal beside it.
pub(crate) fn answer(answer: &Value, most: usize, bound: f64) -> String {
    match (answer, answer.to_f64()) {
        (Value::Float(number), _) => proven(*number, most, bound),
        (Value::Exact(fraction), number) => match fraction.to_string() {
            text if text.len() > SHORT_FRACTION && text.contains('/') && number.is_normal() => {
                format!("{text} ({})", under(1.0, number, proven(number, most, 0.0), most))
            }
            text => text,
        },
        _ => value(answer, most),
    }
}

/// Likewise a probability, which is never shown as 1 unless it is.
pub(crate) fn probability(chance: &Value, most: usize, bound: f64) -> String {
    under(1.0, chance.to_f64(), answer(chance, most, bound), digits(bound, most))
}

/// Likewise one in per cent.
pub(crate) fn share(per_cent: f64, most: usize, bound: f64) -> String {
    under(100.0, per_cent, rounded(per_cent, digits(bound, most)), digits(bound, most))
}

/// The `text` of a number, unless its `digits` have rounded it up to the `whole`.
fn under(whole: f64, number: f64, text: String, digits: usize) -> String {
    if number >= whole || text.parse() != Ok(whole) {
        return text;
    }
    format!(">{}", rounded(whole * (1.0 - 10f64.powi(-(digits as i32))), digits))
}

/// A float for a sentence or a label, such as 2,003.
pub(crate) fn readable(number: f64, most: usize, bound: f64) -> String {
    grouped(&proven(number, most, bound))
}

/// A plain number with a comma between its thousands; any other text as it is.
pub(crate) fn grouped(text: &str) -> String {
    if text.contains('e') || text.parse::<f64>().is_err() {
        return text.into();
    }
    let first = text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len());
    let (mut end, mut text) = (text.find('.').unwrap_or(text.len()), text.to_owned());
    while end > first + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

/// With a capital and a full stop.
pub(crate) fn sentence(claim: &str) -> String {
    let mut letters = claim.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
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

/// The size of a chain.
pub fn size(states: usize, transitions: usize) -> String {
    format!("{}, {}", counted(states, "state"), counted(transitions, "transition"))
}

/// The line that says how a source was understood.
pub fn read_as(notes: &[String]) -> Option<String> {
    (!notes.is_empty()).then(|| format!("Read as: {}", plain(&notes.join("; "))))
}

/// The line that says how each payoff was read, and how they are counted.
pub fn payoffs<W: Weight>(question: &Question<W>, unit: &Unit) -> Option<String> {
    let discounted = |rate: &W| format!("discounted at {} for {}", per_cent(rate.nearest_f64()), unit.each());
    let half_cycle = question.half_cycle.then(|| "half-cycle corrected".into());
    // The reader of payoffs knows no unit by name.
    let named = |note: String| match unit.one() {
        "time" => note,
        one => ["per step in", "per unit of time in"]
            .iter()
            .fold(note, |note, own| note.replace(own, &format!("per {one} in"))),
    };
    let notes = question.payoffs.notes.iter().map(|note| named(plain(note)));
    let notes = notes.chain(question.discount.as_ref().map(discounted)).chain(half_cycle).join("; ");
    (!notes.is_empty()).then(|| format!("Payoffs: {notes}"))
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
