//! Tells a table's header from its titles, its notes and its first row.

use itertools::Itertools;

use crate::format::options::{Layout, ReadOptions};
use crate::format::table::cells::Row;
use crate::format::table::labels::rows_of_columns;
use crate::format::table::spelling::{is_number, is_text};
use crate::format::table::times::is_date;
use crate::format::vocabulary::{Role, is_missing};
use crate::names::NameSet;

/// Enough rows to tell what a column holds.
pub const SAMPLE: usize = 1000;
/// A header is not looked for further down.
const MOST_TITLES: usize = 40;

/// Whether a row holds nothing but text in its first cell: a note, or a state with no numbers.
pub fn is_lone(row: &Row<'_>) -> bool {
    row.width() == 1 && is_text(row.cell(0))
}

/// Whether a row is a note such as `Source: annual report, 2016`, whose comma does not make it a row of `width` cells.
#[inline(always)]
pub fn is_footnote(row: &Row<'_>, width: usize) -> bool {
    let is_note = || {
        let lead = row.filled().next().and_then(|(_, cell)| cell.split_once(':'));
        let is_word =
            |word: &str| ["source", "sources", "note", "notes"].iter().any(|own| own.eq_ignore_ascii_case(word));
        lead.is_some_and(|(word, rest)| is_word(word) && !rest.starts_with(|c| c != ' '))
    };
    // pandas prints `[9 rows x 9 columns]` under a frame.
    let is_shape = || row.cell(0).starts_with('[') && row.cell(1) == "rows" && row.cell(4) == "columns]";
    (row.written() != width || width <= 2) && is_note() || row.written() == 5 && is_shape()
}

/// Whether a cell has an arrow between two names, unlike `>90 days`.
pub fn is_path(cell: &str) -> bool {
    cell.split_once(['>', '→', '›'])
        .is_some_and(|(before, after)| !before.trim().is_empty() && !after.trim().is_empty())
}

/// The top of a grid, while its header is looked for.
pub struct Top<'a> {
    pub rows: Vec<Row<'a>>,
    /// The table's width.
    pub usual: usize,
    pub options: &'a ReadOptions,
    pub is_spaced: bool,
}

impl<'a> Top<'a> {
    fn below(&self, at: usize) -> impl Iterator<Item = &Row<'a>> + Clone {
        self.rows[at + 1..].iter().filter(|row| !row.starts_as_comment())
    }

    /// numpy writes `# ` before a header.
    pub fn bare(&self, at: usize) -> Row<'a> {
        let row = self.rows[at];
        row.moved_left((self.is_spaced && row.starts_as_comment() && row.cell(0) == "#").into())
    }

    /// Whether some text of this row stands below it too, as a state's name does.
    fn recurs(&self, at: usize) -> bool {
        let words: NameSet = self.rows[at].filled().map(|(_, cell)| cell).filter(|cell| is_text(cell)).collect();
        let is_step = |cell: &str| {
            self.options.layout == Some(Layout::Paths)
                && cell.split(['>', '→', '›']).any(|step| words.contains(step.trim_matches([' ', '-', '='])))
        };
        // The rest of a wide matrix's row is numbers.
        self.below(at).any(|row| row.filled().take(50).any(|(_, cell)| words.contains(cell) || is_step(cell)))
    }

    /// Whether a row is shown to be the header: by the names of `--columns`, by the vocabulary, or as a matrix's is.
    fn is_surely_header(&self, at: usize) -> bool {
        let row = self.bare(at);
        let cells = || row.filled().map(|(_, cell)| cell);
        let has = |role: Role| cells().any(|cell| role.is_named_by(cell));
        let names = self.options.columns.iter().map(|name| name.trim());
        if names.clone().any(|name| name.parse::<usize>().map_or(true, |place| place > self.usual)) {
            return names.clone().all(|name| !headed(&row, name).is_empty());
        }
        let is_wordy = cells().all(|cell| is_text(cell) || cell == "0") && row.width() + 1 >= self.usual;
        match self.options.layout {
            Some(Layout::Events) => {
                is_wordy && [Role::Id, Role::Time, Role::State].into_iter().filter(|&role| has(role)).count() > 1
            }
            Some(Layout::Panel) => {
                row.width() >= self.usual.max(3) && cells().take(2).any(|cell| Role::Id.is_named_by(cell))
            }
            Some(Layout::Paths) => is_wordy && has(Role::Path) && !cells().any(is_path),
            _ if !is_wordy || cells().count() < 2 => false,
            _ if row.cell(0).is_empty() && row.width() >= self.usual && cells().all_unique() => true,
            _ => has(Role::From) && has(Role::To) && !self.recurs(at) || self.labels_rows(at),
        }
    }

    /// Whether a row's words label rows of numbers below it.
    fn labels_rows(&self, at: usize) -> bool {
        let labels: NameSet = self.bare(at).filled().map(|(_, cell)| cell.to_lowercase()).collect();
        let is_labelled = |row: &&Row<'_>| {
            let mut cells = row.filled().map(|(_, cell)| cell).skip_while(|cell| Role::From.is_named_by(cell));
            let is_label = cells.next().is_some_and(|label| labels.contains(&label.to_lowercase()));
            is_label && cells.take(50).map(is_text).all_equal_value().is_ok_and(|is_text| !is_text)
        };
        let rows = self.below(at).filter(|row| row.filled().count() > 1).take(50);
        !self.bare(at).filled().any(|(_, cell)| is_missing(cell) && cell != "NA")
            && 2 * rows.clone().filter(is_labelled).count() > rows.count()
    }

    /// Whether a row is too narrow to be one of the table's, or ends as `P =` does.
    fn is_title(&self, at: usize) -> bool {
        let row = self.bare(at);
        let (count, first) = (row.filled().count(), row.filled().next().map_or("", |(_, cell)| cell));
        let has_text = row.filled().any(|(_, cell)| is_text(cell));
        let is_lone_path = self.options.layout == Some(Layout::Paths) && is_path(first);
        let is_announcing = row.filled().next_back().is_some_and(|(_, cell)| cell.ends_with([':', '=']));
        let is_out_of_line = match self.is_spaced {
            true => row.written() != self.usual,
            false => row.width() < self.usual && !row.filled().any(|(_, cell)| is_number(cell)),
        };
        has_text
            && !is_lone_path
            && (count == 1 && self.usual > 1 || is_announcing || is_out_of_line && !self.recurs(at))
    }

    /// R's `write.table` gives the column of row names no heading, not even an empty one.
    pub fn is_short_header(&self, at: usize) -> bool {
        let row = self.bare(at);
        let mut names = self.below(at).map(|row| row.cell(0));
        let counts_up = || names.clone().zip(1..).all(|(name, number)| name.parse() == Ok(number));
        row.written() + 1 == self.usual
            && row.filled().count() == row.written()
            && row.written() > 1
            && (counts_up() && self.below(at).nth(1).is_some()
                || self.labels_rows(at)
                || self.is_spaced && names.all(is_text) && self.below(at).count() == row.written())
    }

    /// Whether a row is all words that no row below has. Over a panel, they may be numbers.
    fn has_new_words(&self, at: usize) -> bool {
        let row = self.bare(at);
        let cells = || row.filled().map(|(_, cell)| cell);
        if self.options.layout == Some(Layout::Panel) {
            let below: NameSet = self.below(at).flat_map(|row| row.filled().skip(1).map(|(_, cell)| cell)).collect();
            let periods = || (1..row.width()).map(|column| row.cell(column));
            let counts_up =
                periods().map(|cell| cell.parse::<i64>().ok()).tuple_windows().all(|(a, b)| a.is_some() && a < b);
            let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
            let is_no_id = !has_digit(row.cell(0)) && self.below(at).all(|row| has_digit(row.cell(0)));
            return below.len() > 0
                && (periods().all(|cell| !below.contains(cell) && !is_missing(cell)) || counts_up && is_no_id);
        }
        // pandas heads a column of numbers that has no name with 0.
        let is_unnamed = |(column, cell): (usize, &str)| {
            cell == "0"
                && column + 1 == row.width()
                && (column == 2 && cells().count() == 3 || column == 1 && row.cell(0).is_empty() && self.usual == 2)
        };
        let is_word = |cell: &str| is_text(cell) && !is_missing(cell) && !is_path(cell);
        let has_time = self.options.layout == Some(Layout::Events) && cells().any(is_date);
        let is_alone = self.below(at).next().is_none();
        row.filled().all(|cell| is_word(cell.1) || is_unnamed(cell)) && !has_time && !is_alone && !self.recurs(at)
    }

    /// The place of the header, if there is one, and of the first row of the body.
    pub fn header(&self) -> (Option<usize>, usize) {
        let places = || 0..self.rows.len().min(MOST_TITLES);
        let is_data = |&at: &usize| {
            let row = self.rows[at];
            let is_full = row.width() >= self.usual.min(3) && !row.starts_as_comment();
            is_full && (!row.filled().any(|(_, cell)| is_text(cell)) || self.recurs(at))
        };
        let mut leading = places().take_while_inclusive(|at| !is_data(at));
        if let Some(at) = leading.find(|&at| self.is_surely_header(at)) {
            return (Some(at), at + 1);
        }
        let is_title =
            |&at: &usize| self.rows[at].starts_as_comment() || self.is_title(at) && !self.is_short_header(at);
        let first = places().find(|at| !is_title(at)).unwrap_or(0);
        if self.is_short_header(first) && self.bare(first).filled().all(|(_, cell)| is_text(cell))
            || self.has_new_words(first)
        {
            return (Some(first), first + 1);
        }
        let above = first.checked_sub(1).filter(|&at| self.rows[at].starts_as_comment());
        let is_header = |&at: &usize| self.usual > 1 && self.bare(at).written() == self.usual && self.has_new_words(at);
        (above.filter(is_header), first)
    }
}

/// Where `name` stands in a header, in any letter case unless that leaves a choice.
pub fn headed(header: &Row<'_>, name: &str) -> Vec<usize> {
    let like = |is_like: &dyn Fn(&str) -> bool| {
        header.filled().filter(|cell| is_like(unmarked(cell.1))).map(|cell| cell.0).collect_vec()
    };
    let exact = like(&|heading| heading == name.trim());
    if exact.is_empty() { like(&|heading| heading.to_lowercase() == name.trim().to_lowercase()) } else { exact }
}

/// Whether at least half of a column's cells are the headings of other columns.
pub fn holds_headings(header: &Row<'_>, rows: &[Row<'_>], column: usize) -> bool {
    let cells = rows.iter().take(SAMPLE).map(|row| row.cell(column)).collect_vec();
    let headings = header.filled().filter(|(at, _)| *at != column).map(|(_, heading)| heading).collect_vec();
    2 * rows_of_columns(&cells, &headings).iter().flatten().count() >= cells.len().max(1)
}

/// A heading without numpy's `# `.
pub fn unmarked(heading: &str) -> &str {
    heading.strip_prefix("# ").filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(heading)
}

/// The empty columns left of the table, and one that only has the word `from` beside a matrix's labels.
pub fn margin(rows: &[Row<'_>]) -> i16 {
    let rows = || rows.iter().take(SAMPLE);
    let first = |row: &Row<'_>| row.filled().next().map_or(0, |(column, _)| column);
    let of_full_rows = rows().filter(|row| row.filled().count() > 1).map(first).min();
    let margin = of_full_rows.or_else(|| rows().map(first).min()).unwrap_or(0);
    let beside = rows().filter(|row| row.filled().count() > 1 && !row.cell(margin).is_empty()).at_most_one();
    let has_banner = beside.ok().flatten().is_some_and(|row| {
        Role::From.is_named_by(row.cell(margin))
            && row.filled().any(|(_, cell)| is_number(cell))
            && is_text(row.cell(margin + 1))
    });
    (margin + usize::from(has_banner)).min(i16::MAX as usize) as i16
}

/// Where cells may be empty, the widest row shows the table's width, unless that is one row among many.
pub fn usual_width(rows: &[Row<'_>], has_hash_names: bool, is_spaced: bool) -> usize {
    let is_plain = |row: &&Row<'_>| has_hash_names || !row.starts_as_comment();
    let has_number = |row: &&Row<'_>| row.filled().take(50).any(|(_, cell)| is_number(cell));
    let are_numbered =
        2 * rows.iter().filter(is_plain).filter(has_number).count() >= rows.iter().filter(is_plain).count();
    let widths = rows.iter().filter(is_plain).filter(|row| !are_numbered || has_number(row)).map(Row::width);
    let commonest = widths.clone().counts().into_iter().max_by_key(|&(width, count)| (count, width));
    if is_spaced { commonest.map(|(width, _)| width) } else { widths.max() }.unwrap_or(1)
}

/// A first cell such as `# 1` is a name if it stands in another column too, or if most rows start so.
pub fn has_hash_names(rows: &[Row<'_>]) -> bool {
    let (marked, plain): (Vec<&Row<'_>>, Vec<_>) =
        rows.iter().filter(|row| row.width() > 1).partition(|row| row.starts_as_comment());
    let leads: NameSet = marked.iter().map(|row| row.cell(0)).filter(|lead| *lead != "#").collect();
    let are_numbered =
        || marked.iter().filter(|row| row.cell(0)[1..].trim().parse::<u64>().is_ok()).count() > plain.len();
    leads.len() > 0
        && (are_numbered() || rows.iter().any(|row| row.filled().skip(1).any(|(_, cell)| leads.contains(cell))))
}
