//! Cuts text into cells, whole or a block at a time.
//!
//! Text with quotes goes through `csv_core`. Text without is cut at its separators, which is several times as fast,
//! and which the benchmark of long tables needs.

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::grid::{Grid, MOST_BYTES, Medium, Span, too_large};
use crate::message::words::needs_defusing;
use crate::message::{Error, Result, Setting, message};
use crate::text;

const WINDOW: usize = 64;

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn count_lines(text: &[u8]) -> usize {
    let is_last_of_end = |at: &usize| text[*at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', text).filter(is_last_of_end).count()
}

/// Fills `grid` with the rows of `text`, which starts on `first_line`. Says how many lines it has.
///
/// Where spaces separate, any number of them do.
pub fn split(text: &[u8], separator: u8, first_line: usize, grid: &mut Grid) -> Result<usize> {
    if text.len() as u64 > MOST_BYTES {
        return Err(too_large());
    }
    let mut bytes = std::mem::take(&mut grid.text).into_bytes();
    grid.bounds.clear();
    grid.spans.clear();
    grid.medium = Medium::Text(separator);
    let lines = if memchr::memchr(b'"', text).is_some() {
        with_quotes(text, separator, first_line, grid, &mut bytes)?
    } else {
        text.clone_into(&mut bytes);
        without_quotes(text, separator, first_line, grid)
    };
    // Only the text as it came has the line of a fault.
    let located = |error| offer_encoding(text::from_bytes(text.into(), first_line).err().unwrap_or(error));
    grid.text = text::from_bytes(bytes, first_line).map_err(located)?;
    let is_solid = |span: &Span| {
        grid.text.as_bytes().get(grid.bounds[span.first as usize] as usize).is_some_and(u8::is_ascii_alphanumeric)
    };
    if !grid.spans.iter().all(is_solid) {
        let mut spans = std::mem::take(&mut grid.spans);
        spans.retain(|span| grid.row(span).filled().next().is_some());
        grid.spans = spans;
    }
    Ok(lines)
}

pub fn offer_encoding(error: Error) -> Error {
    error.with_remark(message!["Or name its encoding, as in ", Setting::Encoding.to("windows-1252")])
}

/// A bit for each separator and line end among 64 bytes.
#[inline(always)]
fn marks(window: &[u8; WINDOW], separator: u8) -> u64 {
    let hits = window.map(|byte| u8::from((byte == separator) | (byte == b'\n') | (byte == b'\r')));
    // The product gathers the lowest bit of each byte in the highest byte.
    let gathered = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    hits.as_chunks().0.iter().rev().fold(0, |found, bytes| found << 8 | gathered(bytes))
}

fn without_quotes(text: &[u8], separator: u8, first_line: usize, grid: &mut Grid) -> usize {
    let (windows, rest) = text.as_chunks::<WINDOW>();
    // The text's end counts as a line end.
    let mut last = [b'x'; WINDOW];
    last[..rest.len()].copy_from_slice(rest);
    last[rest.len()] = if text.last().is_none_or(is_line_end) { b'x' } else { b'\n' };
    let (mut start, mut first, mut line) = (0, 0, first_line);
    for (index, window) in windows.iter().chain([&last]).enumerate() {
        let mut found = marks(window, separator);
        while found != 0 {
            let within = found.trailing_zeros() as usize;
            let (mark, stop) = (window[within], index * WINDOW + within);
            found &= found - 1;
            if mark == b'\n' && stop == start && stop > 0 && text[stop - 1] == b'\r' {
                start += 1;
                continue;
            }
            if separator != b' ' || !text[start..stop].trim_ascii().is_empty() {
                grid.bounds.push(start as u32);
            }
            start = stop + 1;
            if mark != separator {
                let cells = (grid.bounds.len() - first) as u32;
                grid.spans.push(Span { line: line as u32, first: first as u32, cells, is_quoted: false });
                grid.bounds.push(start as u32);
                (first, line) = (grid.bounds.len(), line + 1);
            }
        }
    }
    line - first_line
}

fn with_quotes(text: &[u8], separator: u8, first_line: usize, grid: &mut Grid, cells: &mut Vec<u8>) -> Result<usize> {
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && (**byte != separator || separator == b' ');
    cells.clear();
    cells.resize(text.len() + 2, 0);
    let (mut at, mut written, mut line) = (0, 0, first_line);
    loop {
        let blank = text[at..].iter().take_while(|byte| is_line_end(byte) || is_padding(byte)).count();
        line += count_lines(&text[at..at + blank]);
        at += blank;
        if at == text.len() {
            cells.truncate(written);
            return Ok(line - first_line);
        }
        let (row_start, first) = (at, grid.bounds.len());
        let mut span = Span { line: line as u32, first: first as u32, cells: 0, is_quoted: text[at] == b'"' };
        let mut is_last = false;
        while !is_last {
            // By the grammar a quote after a space opens nothing, but it was meant to.
            at += text[at..].iter().take_while(is_padding).count();
            let (result, read, mut length) = reader.read_field(&text[at..], &mut cells[written..]);
            is_last = result != ReadFieldResult::Field { record_end: false };
            if result == ReadFieldResult::InputEmpty {
                reader.reset();
            }
            // The line end is left for the next row to count.
            let is_ended = matches!(result, ReadFieldResult::Field { .. }) && read > 0;
            let raw = &text[at..at + read - usize::from(is_ended)];
            if raw.starts_with(b"\"") {
                line += check_quotes(text, row_start, at, raw, separator).map_err(|error| error.at(line))?;
            }
            if raw.starts_with(b"\"'")
                && std::str::from_utf8(&cells[written + 1..written + length]).is_ok_and(needs_defusing)
            {
                cells[written] = b' ';
            }
            at += raw.len() + usize::from(!is_last);
            if separator != b' ' || !raw.is_empty() {
                grid.bounds.push(written as u32);
                cells[written + length] = b' ';
                length += 1;
            }
            written += length;
        }
        span.cells = (grid.bounds.len() - first) as u32;
        grid.spans.push(span);
        grid.bounds.push(written as u32);
    }
}

/// Refuses a quoted cell, `raw` at `open`, that is a stray quote and the rows after it. Says how many line ends it has.
fn check_quotes(text: &[u8], row_start: usize, open: usize, raw: &[u8], separator: u8) -> Result<usize> {
    let inner = &raw.trim_ascii_end()[1..];
    let lines = if inner.iter().any(is_line_end) { count_lines(inner) } else { 0 };
    if open + raw.len() == text.len() && memchr::memchr_iter(b'"', raw).count() % 2 == 1 {
        return Err(Error::input("a quote opens here and is never closed; close it or remove it"));
    }
    if lines == 0 {
        return Ok(0);
    }
    // Were the quotes plain text, would a later line be a row like the one in which they open?
    let rest_of_line = text[open + raw.len()..].iter().take_while(|byte| !is_line_end(byte)).count();
    let cells = |line: &[u8]| memchr::memchr_iter(separator, line).count();
    let mut counts = text[row_start..open + raw.len() + rest_of_line].split(is_line_end).map(cells);
    let first = counts.next().unwrap_or(0);
    if inner.ends_with(b"\"") && !(first > 0 && cells(inner) >= first && counts.any(|count| count == first)) {
        return Ok(lines);
    }
    Err(Error::input(format!(
        "a quote opens here and closes only {lines} line{} down, so it would swallow the rows between; if it is a \
         ditto mark, write out what it stands for, and otherwise close it or remove it",
        if lines == 1 { "" } else { "s" }
    )))
}

/// The length of the whole rows with which a block starts, if it has any.
pub fn whole_rows(block: &[u8], separator: u8) -> Option<usize> {
    let opens = |at: usize| {
        let before = block[..at].iter().rfind(|&&byte| !matches!(byte, b' ' | b'\t') || byte == separator);
        before.is_none_or(|byte| *byte == separator || is_line_end(byte))
    };
    // A last carriage return may be half of a line end.
    let block_end = block.len() - usize::from(block.ends_with(b"\r"));
    let (mut outside, mut quotes) = (Vec::new(), memchr::memchr_iter(b'"', block).peekable());
    let mut from = 0;
    while let Some(open) = quotes.find(|&at| opens(at)) {
        outside.push(from..open);
        from = block_end;
        while let Some(at) = quotes.next() {
            if quotes.next_if_eq(&(at + 1)).is_none() {
                from = at;
                break;
            }
        }
    }
    outside.push(from.min(block_end)..block_end);
    outside.into_iter().rev().find_map(|text| Some(text.start + memchr::memrchr2(b'\n', b'\r', &block[text])? + 1))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn what_is_written_reads_back_however_it_is_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["a", "é", " ", "long enough to cross a window of sixty-four", "\"", ",", "\n", "\r\n"];
        for round in 0..600 {
            let kinds = [4, 8][round % 2];
            let mut cell =
                |_: u32| format!("x{}y", (0..random.usize(..3)).map(|_| pieces[random.usize(..kinds)]).join(""));
            // A cell with both a separator and a line end can look like swallowed rows, and is then refused.
            let is_clear = |cell: &String| !(cell.contains(',') && cell.contains('\n'));
            let rows = (0..20).map(|_| (0..).map(&mut cell).filter(is_clear).take(4).collect_vec()).collect_vec();
            let field = |cell: &String| match cell.contains([',', '\n']) {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.clone(),
            };
            let line_end = ["\n", "\r\n", "\r"][random.usize(..3)];
            let text = rows.iter().map(|row| row.iter().map(field).join(",")).join(line_end);
            let cut = whole_rows(&text.as_bytes()[..random.usize(..text.len())], b',').unwrap_or(0);
            let (mut read, mut lines) = (Vec::new(), 0);
            for part in [&text[..cut], &text[cut..], line_end] {
                let mut grid = Grid::default();
                lines += split(part.as_bytes(), b',', 1, &mut grid).unwrap();
                read.extend(grid.rows().map(|row| row.filled().map(|(_, cell)| cell.to_owned()).collect_vec()));
            }
            assert_eq!(read, rows, "{text:?}");
            assert!(lines.abs_diff(count_lines(text.as_bytes()) + 1) <= 1);
        }
    }
}
