//! What separates a text table's cells.

use itertools::Itertools;

use crate::format::options::{Layout, ReadOptions};
use crate::format::table::spelling::is_number;

/// Those that are rarer inside a cell come first, and win a tie.
const SEPARATORS: [char; 5] = ['\t', ';', ',', '|', ' '];
/// Enough lines to tell the separator.
pub const SAMPLE_LINES: usize = 200;

/// The separator that a `sep=` line names, or else the one that the first lines show.
pub fn find(text: &mut [u8], options: &ReadOptions) -> u8 {
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator @ ..=127, b'\r' | b'\n', ..] = *text
        && !b"\"\r\n".contains(&separator)
    {
        text[..5].fill(b' ');
        return separator;
    }
    let sample = String::from_utf8_lossy(&text[..text.len().min(1 << 20)]);
    // What is quoted is one cell, so only whether it is a number matters.
    let stand_in = |(index, part)| match index % 2 {
        0 => part,
        _ if is_number(part) => "0",
        _ => "q",
    };
    let (mut bare, mut line_ends) = (String::new(), 0);
    for part in sample.split('"').enumerate().map(stand_in) {
        bare += part;
        line_ends += usize::from(part.contains('\n'));
        if line_ends > 2 * SAMPLE_LINES {
            break;
        }
    }
    let mut lines = bare.split(['\r', '\n']).filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES).collect_vec();
    if !lines.iter().all(|line| line.starts_with('#')) {
        lines.retain(|line| !line.starts_with('#'));
    }
    let (by_numbers, by_counts) = (setting_numbers_apart(&lines), splitting_evenly(&lines));
    let has_spaced_paths = options.layout == Some(Layout::Paths)
        && lines.iter().any(|line| ["> ", "→ ", "› "].iter().any(|arrow| line.contains(arrow)));
    let found = match (options.layout, by_numbers) {
        (Some(Layout::Paths), _) => by_counts.or(by_numbers.filter(|&found| found != ' ' || !has_spaced_paths)),
        (Some(Layout::Events | Layout::Panel), _) | (_, None | Some(' ')) => by_counts.or(by_numbers),
        _ => by_numbers,
    };
    let is_spaced = 2 * lines.iter().filter(|line| line.trim().contains(' ')).count() > lines.len();
    let is_spaced = is_spaced && options.layout != Some(Layout::Paths) && !bare.contains([',', '>']);
    found.unwrap_or(if is_spaced { ' ' } else { ',' }) as u8
}

/// The separator that sets a number apart on the most lines.
fn setting_numbers_apart(lines: &[&str]) -> Option<char> {
    let score = |separator: char| {
        let is_split = |line: &str| {
            let cells = || line.split(separator).map(str::trim);
            let is_two_numbers =
                |cell: &str| cell.contains(' ') && !is_number(cell) && cell.split_whitespace().all(is_number);
            line.contains(separator) && cells().any(is_number) && !cells().any(is_two_numbers)
        };
        lines.iter().filter(|line| is_split(line)).count()
    };
    let scores = SEPARATORS.map(|separator| (separator, score(separator)));
    let best = scores.iter().map(|(_, score)| *score).max().unwrap_or(0);
    // A title or a header can give a wrong separator a line or two more.
    scores.iter().find(|(_, score)| *score > 0 && 2 * score >= best).map(|(separator, _)| *separator)
}

/// The separator, other than a space, that most lines have. Where numbers are parted by spaces, a comma is a decimal one.
fn splitting_evenly(lines: &[&str]) -> Option<char> {
    let has_two_numbers =
        |cell: &str| cell.split_whitespace().tuple_windows().any(|(a, b)| is_number(a) && is_number(b));
    let is_split = |line: &str, separator: char| {
        line.contains(separator) && !line.split(separator).any(|cell| has_two_numbers(cell) && !cell.contains(':'))
    };
    let count = |separator: char| lines.iter().filter(|line| is_split(line, separator)).count();
    let best = SEPARATORS[..4].iter().map(|&separator| count(separator)).max().unwrap_or(0);
    SEPARATORS[..4].iter().copied().find(|&separator| 2 * best > lines.len() && 10 * count(separator) >= 8 * best)
}
