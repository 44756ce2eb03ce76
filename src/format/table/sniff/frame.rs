//! A table without the titles and margins around it, and what its columns show.

use itertools::Itertools;

use super::header::{
    SAMPLE, Top, has_hash_names, headed, holds_headings, is_footnote, is_lone, is_path, margin, unmarked, usual_width,
};
use crate::format::options::{DecimalMark, Layout, ReadOptions};
use crate::format::table::cells::{Grid, Medium, Row};
use crate::format::table::spelling::{Mark, is_number, is_text, without_point_zero};
use crate::format::vocabulary::{Role, is_missing};
use crate::message::words::{quoted, suggestion};
use crate::message::{Error, Hint, Result, Setting, message};

pub struct Frame<'a> {
    pub grid: &'a Grid,
    /// The lines above the header.
    pub titles: Vec<Row<'a>>,
    /// A row that names the columns. One of numbers, as a matrix may have, is left in the body.
    pub header: Option<Row<'a>>,
    /// With its comments and notes.
    pub body: Vec<Row<'a>>,
    pub width: usize,
    /// The columns left of the table, which the rows no longer show.
    pub margin: i16,
    /// Whether a line that starts `# ` is a row, as where states are named `# 1` and `# 2`.
    pub has_hash_names: bool,
    /// The first rows of the body that are neither comments nor notes.
    pub sample: Vec<Row<'a>>,
}

impl<'a> Frame<'a> {
    pub fn find(grid: &'a Grid, options: &'a ReadOptions) -> Result<Self> {
        let frame = Self::beyond(0, grid, options)?;
        let may_be_matrix = matches!(options.layout, None | Some(Layout::Matrix)) && options.columns.is_empty();
        if may_be_matrix && grid.medium != Medium::Memory && frame.has_row_numbers_before_labels() {
            return Self::beyond(1, grid, options);
        }
        Ok(frame)
    }

    /// With so many of the table's first columns taken as margin.
    fn beyond(skipped: i16, grid: &'a Grid, options: &'a ReadOptions) -> Result<Self> {
        let mut rows = grid.rows().collect_vec();
        if rows.is_empty() {
            return Err(Error::input("there is nothing in it; expected a matrix, or rows of from, to and a number"));
        }
        let mut frame = Self {
            grid,
            titles: Vec::new(),
            header: None,
            body: Vec::new(),
            width: 0,
            margin: 0,
            has_hash_names: false,
            sample: Vec::new(),
        };
        if grid.medium == Medium::Memory {
            frame.width = rows[0].written();
            frame.header = (rows[0].line() == 1).then(|| rows.remove(0));
            frame.sample = rows.iter().copied().take(SAMPLE).collect();
            frame.body = rows;
            return Ok(frame);
        }
        frame.margin = margin(&rows).saturating_add(skipped);
        let (outside, rows): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|row| (row, row.moved_left(frame.margin))).partition(|(_, row)| row.width() == 0);
        let mut rows = rows.into_iter().map(|(_, row)| row).collect_vec();
        let top = rows.iter().take(SAMPLE).copied().collect_vec();
        frame.has_hash_names = has_hash_names(&top);
        let usual = usual_width(&top, frame.has_hash_names, grid.is_spaced());
        let top = Top { rows: top, usual, options, is_spaced: grid.is_spaced() };
        let (header, mut start) = top.header();
        frame.header = header.map(|at| top.bare(at).moved_left(-i16::from(top.is_short_header(at))));
        if header.is_none() {
            // A comment above the first row may be a row too.
            start = (0..start).rfind(|&at| !rows[at].starts_as_comment()).map_or(0, |at| at + 1);
        }
        frame.body = rows.split_off(start);
        frame.titles =
            rows.into_iter().take(header.unwrap_or(start)).chain(outside.into_iter().map(|(row, _)| row)).collect();
        frame.width = frame.header.map_or(usual, |header| header.width());
        frame.sample = frame.rows();
        frame.sample.truncate(SAMPLE);
        frame.refuse_scale_factors()?;
        Ok(frame)
    }

    /// Whether it is a matrix with its labels in a column, which pandas or R has saved with its row numbers.
    fn has_row_numbers_before_labels(&self) -> bool {
        let (header, rows) = match (&self.header, &self.sample[..]) {
            (Some(header), rows) | (None, [header, rows @ ..]) => (header, rows),
            (None, []) => return false,
        };
        let (first, second) = (header.cell(0), header.cell(1));
        let is_unnamed = ["", "Unnamed: 0"].contains(&first) || Role::Id.is_hinted_by(first);
        let may_hold_labels = is_text(second)
            && (self.mostly(1, is_text) || Role::From.is_named_by(second))
            && !Role::To.is_hinted_by(second);
        is_unnamed
            && may_hold_labels
            && are_row_numbers(rows.iter().map(|row| row.cell(0)))
            && rows.iter().map(|row| row.cell(1)).all_unique()
            && holds_headings(header, rows, 1)
    }

    /// MATLAB prints `1.0e+03 *` above a matrix, and `Columns 1 through 5` above each part of a wide one.
    fn refuse_scale_factors(&self) -> Result<()> {
        let is_factor = |row: &&Row<'_>| {
            is_number(row.cell(0)) && row.cell(1) == "*" && row.width() == 2
                || row.cell(0) == "Columns" && row.cell(2) == "through"
        };
        match self.titles.iter().chain(self.body.first()).find(is_factor) {
            Some(row) => {
                Err(row.error("this listing is scaled or in parts; save the matrix with writematrix or mat2str"))
            }
            None => Ok(()),
        }
    }

    /// Refuses merged cells among the data in these columns, since all but the first would be read as empty.
    pub fn refuse_merged(&self, columns: &[usize]) -> Result<()> {
        let (Some(first), Some(last)) = (self.header.as_ref().or(self.body.first()), self.body.last()) else {
            return Ok(());
        };
        for merged in &self.grid.merged {
            let is_used = columns.iter().any(|column| merged.columns.contains(&(column + self.margin as usize)));
            let row = self.body.iter().chain(&self.header).find(|row| merged.lines.contains(&row.line()));
            let is_note = row.is_some_and(|row| row.line() > self.sample.last().map_or(0, Row::line) && is_lone(row));
            let is_corner = *merged.lines.end() <= first.line() && *merged.columns.end() <= self.margin as usize;
            if is_used
                && !is_note
                && !is_corner
                && *merged.lines.end() >= first.line()
                && *merged.lines.start() <= last.line()
            {
                let fault = format!("the cells {} are merged; unmerge them, and give each its value", merged.address);
                return Err(Error::input(fault).at(*merged.lines.start()));
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn is_comment(&self, row: &Row<'_>) -> bool {
        row.starts_as_comment() && !(self.has_hash_names && row.written() >= self.width)
    }

    /// The first name of a comment that looks like a row.
    pub fn commented_name<'b>(&self, comment: &Row<'b>) -> Option<&'b str> {
        let has_number = |row: &Row<'_>| row.filled().any(|(_, cell)| is_number(cell));
        let is_alike = comment.written() == self.width
            && self.width > 1
            && self.sample.first().is_some_and(|row| has_number(row) == has_number(comment));
        comment.cell(0).strip_prefix("# ").filter(|_| is_alike).map(str::trim)
    }

    /// A comment that looks like a row has been commented out if its name `is_known`. Any other may be a row.
    pub fn check_comments(&self, commented: &[(usize, String)], is_known: &dyn Fn(&str) -> bool) -> Result<()> {
        let Some((line, name)) = commented.iter().find(|(_, name)| !is_known(name)) else { return Ok(()) };
        let fault = format!(
            "this may be a comment, or a row for {}; remove it, or put that name in quotes",
            quoted(&format!("# {name}"))
        );
        Err(Error::input(fault).at(*line))
    }

    /// The rows of the body that are neither comments nor notes.
    pub fn rows(&self) -> Vec<Row<'a>> {
        let is_note =
            |row: &Row<'_>| is_footnote(row, self.width) || self.width > 1 && is_lone(row) && !is_path(row.cell(0));
        let is_data = |row: &&Row<'_>| self.grid.medium == Medium::Memory || !self.is_comment(row) && !is_note(row);
        self.body.iter().filter(is_data).copied().collect()
    }

    /// The titles that may have held data. One cell of text above a header holds none.
    pub fn skipped_lines(&self) -> impl Iterator<Item = usize> {
        let may_hold_data =
            |row: &&Row<'_>| !row.starts_as_comment() && (self.header.is_none() || row.filled().count() > 1);
        self.titles.iter().filter(may_hold_data).map(Row::line)
    }

    pub fn heading(&self, column: usize) -> &'a str {
        self.header.map_or("", |header| unmarked(header.cell(column)))
    }

    /// A column's heading, or else its number.
    pub fn column_name(&self, column: usize) -> String {
        if self.heading(column).is_empty() { (column + 1).to_string() } else { self.heading(column).into() }
    }

    /// A column as a message names it.
    pub fn title(&self, column: usize) -> String {
        if self.heading(column).is_empty() { format!("column {}", column + 1) } else { quoted(self.heading(column)) }
    }

    /// The sample's cells in a column, but for the empty ones.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.sample.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// Whether at least half of a column's cells are of a kind.
    pub fn mostly(&self, column: usize, is_it: impl Fn(&str) -> bool) -> bool {
        let cells = self.cells(column).take(100);
        let count = cells.clone().filter(|cell| is_it(cell)).count();
        count > 0 && 2 * count >= cells.count()
    }

    /// The columns that have a heading or a cell, without the row numbers that pandas and R write first.
    pub fn columns(&self) -> Vec<usize> {
        let is_used = |&column: &usize| !self.heading(column).is_empty() || self.cells(column).next().is_some();
        let mut columns = (0..self.width).filter(is_used).collect_vec();
        let is_unnamed = ["", "Unnamed: 0"].contains(&self.heading(0)) && self.header.is_some();
        if is_unnamed
            && columns.len() > 1
            && !self.heading(1).is_empty()
            && (columns.len() > 3 || are_row_numbers(self.cells(0)))
        {
            columns.retain(|&column| column > 0);
        }
        columns
    }

    /// The columns that hold something, but are not `used`.
    pub fn unused(&self, used: &[usize]) -> Vec<usize> {
        let is_unused = |column: &usize| !used.contains(column) && self.cells(*column).next().is_some();
        if used.len() >= self.width { Vec::new() } else { self.columns().into_iter().filter(is_unused).collect() }
    }

    /// Those of `columns` whose headings name this role.
    pub fn named(&self, columns: &[usize], role: Role) -> Vec<usize> {
        columns.iter().copied().filter(|&column| role.is_named_by(self.heading(column))).collect()
    }

    /// The first of `columns` that may say how many rows each stands for.
    pub fn weights_among(&self, columns: &[usize]) -> Option<usize> {
        let is_named = |heading: &str| Role::Count.is_named_by(heading) || heading.eq_ignore_ascii_case("weight");
        columns.iter().copied().find(|&at| is_named(self.heading(at)) && self.mostly(at, is_number))
    }

    pub fn hints(&self, column: usize, role: Role) -> bool {
        role.is_hinted_by(self.heading(column))
    }

    /// The columns that the user has picked, by heading or by number from 1.
    pub fn picked(&self, names: &[String]) -> Result<Vec<usize>> {
        let place = |name: &String| Some(name.trim().parse().ok().filter(|at| (1..=self.width).contains(at))? - 1);
        names
            .iter()
            .map(place)
            .collect::<Option<_>>()
            .map_or_else(|| names.iter().map(|name| self.column(name)).collect(), Ok)
    }

    /// The one column with this heading.
    pub fn column(&self, name: &str) -> Result<usize> {
        let header =
            self.header.or(self.body.first().copied()).ok_or_else(|| Error::input("there is nothing in it"))?;
        let all = || header.filled().map(|(_, heading)| heading);
        match headed(&header, name)[..] {
            [column] if self.header.is_some() => Ok(column),
            [_, _, ..] => {
                Err(header.error(format!("two columns are headed {}; pick the columns by number", quoted(name))))
            }
            _ => {
                let (listed, near) = (all().take(40).map(quoted).join(", "), suggestion(name, all()));
                Err(header.error(format!("no column is headed {} (the headings are {listed}){near}", quoted(name))))
            }
        }
    }

    /// The setting that picks these columns.
    pub fn picking(&self, columns: &[usize]) -> Hint {
        let is_usable = |&column: &usize| {
            let heading = self.heading(column);
            !heading.is_empty() && !heading.contains(',') && self.column(heading).is_ok()
        };
        let by_heading = columns.iter().all(is_usable) && columns.iter().any(|&at| is_text(self.heading(at)));
        let name = |&column: &usize| if by_heading { self.heading(column).into() } else { (column + 1).to_string() };
        Setting::Columns.to(columns.iter().map(name).join(","))
    }

    /// An error for columns whose roles are not clear, which lists the headings and asks for `wanted`.
    pub fn unclear(&self, what: &str, wanted: &str) -> Error {
        let columns = self.columns().into_iter().take(20).map(|column| self.title(column)).join(", ");
        Error::input(message![
            format!("it is not clear {what} (among {columns}); pick them with "),
            Setting::Columns.to(wanted)
        ])
    }

    /// An error for rows that a column shows to be of different chains. `fault` leads up to that column's name.
    pub fn mixed_cases(&self, fault: &str, column: usize) -> Error {
        let (title, heading) = (self.title(column), self.heading(column));
        let remedy = "keep the rows of one of its values, or remove that column to add them up";
        let mut error = Error::input(format!("{fault} {title}; {remedy}"));
        if heading.is_empty() {
            return error;
        }
        if self.mostly(column, is_number) {
            error = error.offer("it is the time from which a row holds", Setting::Time.to(heading));
        }
        error.offer("each value is a case to solve apart", Setting::By.to(heading))
    }

    /// The decimal mark: as the user gives it, as the numbers in `columns` show it, or else as in `otherwise`.
    pub fn mark(&self, columns: &[usize], options: &ReadOptions, otherwise: Mark) -> Mark {
        if let Some(mark) = options.decimal {
            return Mark::Known(mark);
        }
        let rows = self.body.iter().filter(|row| !self.is_comment(row));
        let cells = rows.flat_map(|row| columns.iter().map(|&column| row.cell(column)));
        match (self.grid.medium, Mark::shown_by(cells, otherwise)) {
            // A cell that holds a number is given with a point, whatever the text beside it has.
            (Medium::Workbook | Medium::Memory, Mark::Known(DecimalMark::Comma) | Mark::Unknown)
                if otherwise == Mark::Either =>
            {
                Mark::Either
            }
            (Medium::Workbook | Medium::Memory, Mark::Known(DecimalMark::Comma)) => Mark::Unknown,
            (_, Mark::Unknown) if otherwise == Mark::Either => Mark::Either,
            (_, mark) => mark,
        }
    }

    /// What `1.234` is among numbers that no row sum checks. Where they `may_be_large`, as counts and money may, only
    /// commas between the cells show that it is a decimal.
    pub fn unchecked_mark(&self, may_be_large: bool) -> Mark {
        match self.grid.medium {
            Medium::Text(b';') => Mark::Unknown,
            Medium::Text(separator) if separator != b',' && may_be_large => Mark::Unknown,
            _ => Mark::Usual,
        }
    }

    /// For each of these columns of states, whether it has 7.0 throughout where another has 7.
    pub fn point_zeros(&self, columns: &[usize]) -> Vec<bool> {
        let numbers = |column: usize| self.cells(column).filter(|cell| is_number(cell) && !is_missing(cell));
        let has_points = |&column: &usize| {
            numbers(column).next().is_some() && numbers(column).all(|cell| without_point_zero(cell).is_some())
        };
        let with_points = columns.iter().map(has_points).collect_vec();
        let is_plain = |(&column, has_points): (&usize, &bool)| {
            !has_points && numbers(column).next().is_some() && numbers(column).all(|cell| !cell.contains('.'))
        };
        let has_plain = with_points.contains(&true) && columns.iter().zip(&with_points).any(is_plain);
        with_points.into_iter().map(|has_points| has_points && has_plain).collect()
    }
}

fn are_row_numbers<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    cells.clone().all(|cell| cell.parse::<u64>().is_ok()) && cells.all_unique()
}
