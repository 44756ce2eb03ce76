//! Tables that were made to be looked at: Markdown and other ruled tables, matrices as R prints them, and matrices in
//! brackets.
//!
//! Each is rewritten as a plain table. Every line keeps its number.

use itertools::Itertools;

use crate::format::table::spelling::{is_nothing, is_number};

const BARS: [char; 4] = ['│', '┃', '║', '┆'];

fn is_drawing(c: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&c)
}

/// Whether a line only rules off others. Lone dashes between spaces are a row of zeros.
fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| c == '-' || c == '=' || is_drawing(c) && !BARS.contains(&c);
    line.chars().all(|c| is_stroke(c) || BARS.contains(&c) || "+|: \t".contains(c))
        && line.contains(is_stroke)
        && (["---", "===", ":-", "-:", "+-", "-+"].iter().any(|run| line.contains(run))
            || line.contains(|c| is_drawing(c) && is_stroke(c))
            || line.contains('|') && !line.trim().contains(' '))
}

/// The number in a heading such as `[,2]`.
fn column_number(word: &str) -> Option<&str> {
    word.strip_prefix("[,")?.strip_suffix(']').filter(|digits| digits.parse::<usize>().is_ok())
}

/// The number in a line that starts such as `[2,]`, and the rest of the line.
fn row_number(line: &str) -> Option<(&str, &str)> {
    line.trim_start().strip_prefix('[')?.split_once(",]").filter(|(digits, _)| digits.parse::<usize>().is_ok())
}

fn is_r_header(line: &str) -> bool {
    !line.trim().is_empty() && line.split_whitespace().all(|word| column_number(word).is_some())
}

/// Where the brackets open, if a text is numbers in brackets after any name or title.
fn brackets_start(text: &str) -> Option<usize> {
    let is_number_next = |&at: &usize| {
        let inner = text[at..].trim_start_matches(|c: char| "[{".contains(c) || c.is_whitespace());
        let before = text[..at].trim_end_matches(' ');
        let (first, rest) = inner.split_at(inner.find([' ', ',', ';', ']', '}', '\t', '\r', '\n']).unwrap_or(0));
        // `[0, 30)` is the name of a state, and `[1,]` one of R's rows.
        let line = rest.lines().next().unwrap_or_default();
        let is_label = line.starts_with(",]") || !line.contains("])") && !line.contains("], ") && line.contains(')');
        (before.is_empty() || before.ends_with(['=', '(', '\n', '\r'])) && is_number(first) && !is_label
    };
    let start = text.find(['[', '{']).filter(is_number_next)?;
    let is_cell = |word: &str| is_nothing(word) || is_number(word) || word == "...";
    let body = text[start..].split(|c: char| "[]{},;()".contains(c) || c.is_whitespace());
    body.take_while(|word| !word.starts_with("dtype") && !word.starts_with("shape"))
        .take(200)
        .all(is_cell)
        .then_some(start)
}

/// Inner brackets hold the rows, or else semicolons and line ends part them. A row stays on the line where it starts,
/// unless another has taken that.
fn from_brackets(text: &str, start: usize) -> String {
    let end = text.rfind([']', '}']).map_or(text.len(), |end| end + 1).max(start);
    let body = &text[start..end];
    let rows: Vec<&str> = match body.matches(['[', '{']).count() {
        1 => body.split_inclusive([';', '\n']).collect(),
        _ => body.split_inclusive([']', '}']).collect(),
    };
    let (mut plain, mut owed) = (String::new(), text[..start].matches('\n').count());
    for row in rows {
        let cells = row.split(|c: char| "[]{},;".contains(c) || c.is_whitespace()).filter(|cell| !cell.is_empty());
        let lead = &row[..row.find(|c: char| c.is_ascii_digit()).unwrap_or(row.len())];
        if cells.clone().next().is_some() {
            let line_ends =
                (std::mem::take(&mut owed) + lead.matches('\n').count()).max(usize::from(!plain.is_empty()));
            plain += &"\n".repeat(line_ends);
            plain += &cells.format(" ").to_string();
            owed += row[lead.len()..].matches('\n').count();
        } else {
            owed += row.matches('\n').count();
        }
    }
    plain
}

/// Whether a table that starts like this needs [`plain`].
pub fn is_printed(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&start[..start.len().min(1 << 14)]);
    let is_drawn =
        |line: &str| is_rule(line) || is_r_header(line) || row_number(line).is_some() || line.starts_with(BARS);
    start.split(['\r', '\n']).take(60).any(is_drawn) || brackets_start(&start).is_some()
}

/// The table as plain text, and its separator where the print settles that.
pub fn plain(text: &str) -> (String, Option<u8>) {
    let text = text.replace(BARS, "|").replace("\r\n", "\n").replace('\r', "\n");
    let lines = text.lines().collect_vec();
    if lines.iter().any(|line| is_r_header(line) || row_number(line).is_some()) {
        return (from_r(&lines), Some(b' '));
    }
    if let Some(start) = brackets_start(&text) {
        return (from_brackets(&text, start), Some(b' '));
    }
    let rule = lines.iter().find(|line| is_rule(line)).copied().unwrap_or_default();
    let rows = lines.iter().map(|line| if is_rule(line) { "" } else { line });
    let has_bars = rows.clone().filter(|line| line.contains('|')).count() > 1;
    if has_bars && (rule.is_empty() || rule.contains(|c| c == '|' || c == '+' || is_drawing(c))) {
        let cells = |line: &str| line.trim().strip_prefix('|').unwrap_or(line).split('|').map(unmarked).join("|");
        return (rows.map(cells).join("\n"), Some(b'|'));
    }
    // A rule with gaps shows where the columns part, so that a name may have spaces.
    let gaps = rule.chars().tuple_windows().positions(|(stroke, gap)| stroke != ' ' && gap == ' ').map(|at| at + 1);
    let gaps = gaps.take_while(|&gap| gap < rule.trim_end().chars().count()).collect_vec();
    let parted = |line: &str| {
        let fits = line.chars().enumerate().all(|(at, c)| c == ' ' || !gaps.contains(&at));
        line.chars().enumerate().map(|(at, c)| if fits && gaps.contains(&at) { '\t' } else { c }).collect::<String>()
    };
    let has_columns = 2 * rows.clone().filter(|line| parted(line).contains('\t')).count()
        > rows.clone().filter(|line| !line.is_empty()).count();
    if has_columns && !gaps.is_empty() {
        (rows.map(parted).join("\n"), Some(b'\t'))
    } else {
        (rows.format("\n").to_string(), None)
    }
}

/// A cell without Markdown's bold or code marks.
fn unmarked(cell: &str) -> &str {
    let inner = |mark: &str| cell.trim().strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.is_empty());
    inner("**").or_else(|| inner("`")).unwrap_or(cell)
}

/// R prints a wide matrix as several blocks of columns, which are joined here on the lines of the first.
fn from_r(lines: &[&str]) -> String {
    let has_numbered_rows = lines.iter().any(|line| row_number(line).is_some());
    let (mut joined, mut first_header, mut next) = (vec![String::new(); lines.len()], None, 0);
    for (at, line) in lines.iter().enumerate() {
        let is_above_first_row = lines.get(at + 1).and_then(|below| row_number(below)).is_some_and(|row| row.0 == "1");
        if is_r_header(line) || is_above_first_row && line.starts_with(' ') {
            next = *first_header.get_or_insert(at);
            // Numbers for the columns say nothing beside names for the rows.
            let words = line.split_whitespace().filter(|word| has_numbered_rows || column_number(word).is_none());
            joined[next].extend(words.flat_map(|word| [" ", column_number(word).unwrap_or(word)]));
        } else {
            let (label, rest) = row_number(line).or_else(|| line.trim_start().split_once(' ')).unwrap_or((line, ""));
            if first_header.is_some() && next < at && joined[next].split(' ').next() == Some(label) {
                joined[next].extend([" ", rest]);
            } else {
                joined[at] = format!("{label} {rest}");
            }
        }
        next += 1;
    }
    joined.join("\n")
}
