//! Cells from text, whatever separates them.

use std::io::Read;

use itertools::Itertools;

use super::grid::{Grid, MOST_BYTES};
use super::spelling::is_number;
use crate::error::{Error, Result};
use crate::text;

pub fn read(input: impl Read) -> Result<Grid> {
    let whole = text::read_all(input, MOST_BYTES)?;
    let start = whole.trim_start();
    for (sign, format) in
        [("%%MatrixMarket", "mtx"), ("@type", "drn"), ("// Exported by", "drn"), ("# Transitions (", "tra")]
    {
        if start.starts_with(sign) {
            return Err(Error::input(format!("this is not a table; read it with --input-format {format}")));
        }
    }
    let (separator, text) = match whole.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator @ ..=127, b'\r' | b'\n', ..] => {
            (*separator, &whole[5..])
        }
        _ => (separator(&whole), whole.as_str()),
    };
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut grid, mut record) = (Grid::default(), csv::StringRecord::new());
    grid.has_semicolons = separator == b';';
    let (mut line, mut counted, mut in_preamble) = (1, 0, true);
    while reader.read_record(&mut record).map_err(|error| Error::input(error.to_string()))? {
        // A record's position lies before any empty lines above it.
        let rest =
            text[record.position().map_or(0, |position| position.byte() as usize)..].trim_start_matches(['\r', '\n']);
        let start = text.len() - rest.len();
        line += (counted..start)
            .filter(|&at| {
                matches!(text.as_bytes()[at..], [b'\n', ..])
                    || matches!(text.as_bytes()[at..], [b'\r', next, ..] if next != b'\n')
            })
            .count();
        counted = start;
        // numpy puts "# " before a header and a footer.
        let is_comment = rest.starts_with("# ");
        in_preamble &= is_comment;
        if is_comment && !(in_preamble && record.iter().all(|cell| !is_number(cell.trim_start_matches('#').trim()))) {
            continue;
        }
        let cells = record
            .iter()
            .enumerate()
            .map(|(column, cell)| if is_comment && column == 0 { &cell[1..] } else { unquoted(cell) });
        grid.push_row(line, cells.filter(|cell| separator != b' ' || !cell.is_empty()))?;
    }
    Ok(grid)
}

/// A quote that follows a space is not taken as one by the CSV grammar, but was meant as one.
fn unquoted(cell: &str) -> &str {
    let inner = cell.starts_with([' ', '\t']).then(|| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    inner.flatten().unwrap_or(cell)
}

/// The separator that sets a number apart on the most lines. Those that are rarer inside a cell win a tie.
fn separator(text: &str) -> u8 {
    let sample = &text[..(0..=text.len().min(1 << 20)).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)];
    // What is quoted is one cell, so only whether it is a number matters.
    let parts = sample.split('"').enumerate().map(|(index, part)| {
        if index % 2 == 0 {
            part
        } else if is_number(part) {
            "0"
        } else {
            "q"
        }
    });
    let bare: String = parts.collect();
    let lines = bare.split(['\r', '\n']).filter(|line| !line.trim().is_empty()).take(200).collect_vec();
    let score = |separator: char| {
        let is_split = |line: &str| {
            let cells = || line.split(separator).map(str::trim);
            let is_two_numbers =
                |cell: &str| cell.contains(' ') && !is_number(cell) && cell.split_whitespace().all(is_number);
            line.contains(separator) && cells().any(is_number) && !cells().any(is_two_numbers)
        };
        lines.iter().filter(|line| is_split(line)).count()
    };
    let scores = ['\t', ';', ',', '|', ' '].map(|separator| (separator, score(separator)));
    let best = scores.iter().map(|(_, score)| *score).max().unwrap_or(0);
    // A title or a header can give a wrong separator a line or two more.
    let is_near = |score: usize| score > 0 && 2 * score >= best;
    scores.iter().find(|(_, score)| is_near(*score)).map_or(b',', |(separator, _)| *separator as u8)
}
