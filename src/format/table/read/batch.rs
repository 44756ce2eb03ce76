//! Turns a table's rows into typed batches: names as numbers, numbers, and times. Text streams on all threads.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::format::draft::entries::{NO_LINE, on_line};
use crate::format::histories::{Moment, Moments};
use crate::format::notes::Notes;
use crate::format::numeral::Numeral;
use crate::format::stream::{Body, Seams, moved};
use crate::format::table::cells::{Column, Grid, Interner, Rest, Row, Table, split, whole_rows};
use crate::format::table::sniff::{Frame, is_footnote, is_lone, is_path};
use crate::format::table::spelling::{Spelling, failed_formula, is_failed_formula, is_number, without_point_zero};
use crate::format::table::times::TimeFormat;
use crate::format::vocabulary::{is_gap, is_total};
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, limits};
use crate::names::{NameList, NameSet};
use crate::number::Weight;
use crate::parallel::pool;

/// A program's columns are read so many cells at a time.
const TYPED_CELLS: usize = 1 << 15;

/// The columns to read, and as what.
#[derive(Default)]
pub struct Fields {
    pub states: Vec<usize>,
    /// Whether a state's cell may be empty.
    pub has_gaps: bool,
    /// Whose row it is.
    pub owner: Option<usize>,
    /// Where a last row would say `Total`.
    pub label: Option<usize>,
    pub numbers: Vec<(usize, Spelling)>,
    pub time: Option<(usize, Vec<TimeFormat>, Spelling)>,
    /// Further columns of the time, each of which follows it after a space.
    pub finer: Vec<usize>,
    /// Columns of which only a hash is kept.
    pub others: Vec<usize>,
    /// What a row holds, for a message.
    pub expected: &'static str,
}

/// Some rows. Each list goes row by row.
pub struct Batch<W> {
    pub lines: Vec<u32>,
    pub states: Vec<u32>,
    pub owners: Vec<u32>,
    pub numbers: Vec<Numeral<W>>,
    /// By each format, as far as it fits.
    pub times: Vec<Moments>,
    /// For each format, the error of the first time that it does not fit.
    pub misfits: Vec<Option<Error>>,
    /// Whether some time lacks a zone, and whether some has one.
    pub zones: [bool; 2],
    pub others: Vec<u64>,
}

impl<W> Batch<W> {
    fn new(fields: &Fields) -> Self {
        let formats = fields.time.as_ref().map_or(0, |time| time.1.len());
        let (lines, states, owners, numbers, others) = Default::default();
        let times = std::iter::repeat_with(Moments::default).take(formats).collect();
        Self { lines, states, owners, numbers, times, misfits: vec![None; formats], zones: [false; 2], others }
    }

    fn clear(&mut self) {
        self.lines.clear();
        self.numbers.clear();
        self.others.clear();
        self.times.iter_mut().for_each(Moments::clear);
    }

    /// Nothing is added unless some format fits.
    #[inline(always)]
    fn push_time(&mut self, cell: &str, formats: &[TimeFormat], spelling: Spelling, line: usize) -> Result<()> {
        let (mut unfit, mut is_read) = (0u64, false);
        for (at, format) in formats.iter().enumerate().filter(|(at, _)| self.misfits[*at].is_none()) {
            let Some(stamp) = format.read(cell, spelling) else {
                unfit |= 1 << at;
                continue;
            };
            self.times[at].push(stamp.moment);
            self.times[at].are_cut |= stamp.is_cut;
            self.zones[usize::from(stamp.has_zone)] = true;
            is_read = true;
        }
        for at in (0..formats.len()).filter(|at| unfit >> at & 1 == 1) {
            let error = no_time(cell, &formats[at], spelling);
            if !is_read {
                return Err(on_line(error, line));
            }
            self.misfits[at] = Some(on_line(error, line));
        }
        Ok(())
    }
}

#[cold]
fn no_time(cell: &str, format: &TimeFormat, spelling: Spelling) -> Error {
    let others =
        TimeFormat::fitting(&[cell], "", spelling).into_iter().any(|other| other.read(cell, spelling).is_some());
    if is_number(cell) && *format == TimeFormat::Number {
        return spelling
            .plain(cell)
            .err()
            .unwrap_or_else(|| Error::input(format!("{} is no time under 9e18", quoted(cell))));
    }
    if others {
        let fault = "is another kind of time than those above it, or has its day and month in another order";
        return Error::input(format!("{} {fault}; write all the times alike", quoted(cell)));
    }
    let example = "write a number, or a date such as 2024-01-31 14:05:00+01:00";
    let error = Error::input(format!("{} is not a time; {example}", quoted(cell)));
    // A spreadsheet shows a month as `Jan-24`, which could be a day too.
    let months = ["%b-%y", "%b %y", "%y-%b"].map(TimeFormat::given);
    match months.iter().find(|month| month.read(cell, spelling).is_some()) {
        Some(month) => error.offer(format!("it is {}", month.meaning()), Setting::TimeFormat.to(month.name())),
        None => error.offer("it is one in another format, as strptime has them", Setting::TimeFormat.to("FORMAT")),
    }
}

/// The names that the batches' numbers stand for.
#[derive(Default)]
pub struct Roll {
    pub states: NameSet,
    pub owners: NameSet,
}

/// Takes the batches, in the order of the table.
pub type Sink<'a, W> = &'a mut (dyn FnMut(&mut Batch<W>, &Roll) -> Result<()> + Send);

/// What some rows hold besides data.
#[derive(Default)]
struct Asides {
    has_data: bool,
    /// Why the first row of the footer is no data. It is an error if data follows.
    fault: Option<Error>,
    footer: Vec<usize>,
    /// The line and first cell of each comment that looks like a row.
    commented: Vec<(usize, String)>,
}

struct Piece<W> {
    batch: Batch<W>,
    states: NameList,
    owners: NameList,
    asides: Asides,
    grid: Grid,
}

struct All<'a, W> {
    roll: Roll,
    asides: Asides,
    sink: Sink<'a, W>,
}

struct Reader<'a, W> {
    frame: &'a Frame<'a>,
    fields: &'a Fields,
    /// For each column of states, whether to read 7.0 as 7.
    point_zeros: Vec<bool>,
    /// The cells that a row must have.
    least_width: usize,
    separator: u8,
    weight: std::marker::PhantomData<fn() -> W>,
}

impl<W: Weight> Reader<'_, W> {
    /// A row that is refused leaves the piece as it was, since it may turn out to be a footer.
    #[inline(always)]
    fn read(&self, row: &Row<'_>, piece: &mut Piece<W>) -> Result<()> {
        let Fields { states, has_gaps, owner, label, numbers, time, finer, others, expected } = self.fields;
        if row.is_cut_short(self.least_width)
            || row.is_wider_than(self.frame.width)
            || !has_gaps && states.iter().any(|&at| row.is_empty_at(at))
            || owner.is_some_and(|at| row.is_empty_at(at))
            || label.is_some_and(|at| says_total(row.cell(at)))
            || is_footnote(row, self.frame.width)
        {
            return Err(row.expected(expected));
        }
        let batch = &mut piece.batch;
        for &(column, spelling) in numbers {
            match spelling.number(row.cell(column)) {
                Ok(numeral) => batch.numbers.push(numeral),
                Err(error) => {
                    batch.numbers.truncate(batch.lines.len() * numbers.len());
                    return Err(row.locate(error));
                }
            }
        }
        if let Some((column, formats, spelling)) = time {
            let joined;
            let mut cell = row.cell(*column);
            if !finer.is_empty() {
                joined = format!("{cell} {}", finer.iter().map(|&at| row.cell(at)).format(" "));
                cell = &joined;
            }
            batch.push_time(cell, formats, *spelling, row.line())?;
        }
        for (&column, &has_point_zero) in states.iter().zip(&self.point_zeros) {
            let cell = row.cell(column);
            piece.states.push(if has_point_zero { without_point_zero(cell).unwrap_or(cell) } else { cell });
        }
        if let Some(column) = owner {
            let cell = row.cell(*column);
            piece.owners.push(without_point_zero(cell).unwrap_or(cell));
        }
        batch.others.extend(others.iter().map(|&column| FxBuildHasher.hash_one(row.cell(column))));
        batch.lines.push(row.line() as u32);
        Ok(())
    }

    #[inline(always)]
    fn take(&self, row: &Row<'_>, piece: &mut Piece<W>) -> Result<()> {
        if self.frame.is_comment(row) {
            piece.asides.commented.extend(self.frame.commented_name(row).map(|name| (row.line(), name.into())));
            return Ok(());
        }
        match self.read(row, piece) {
            Ok(()) if piece.asides.fault.is_none() => piece.asides.has_data = true,
            Err(fault) if self.may_be_footer(row) => {
                piece.asides.fault.get_or_insert(fault);
                piece.asides.footer.push(row.line());
            }
            read => return piece.asides.fault.take().map_or(read, Err),
        }
        Ok(())
    }

    /// Whether a row that is no data is a note, or totals.
    #[cold]
    fn may_be_footer(&self, row: &Row<'_>) -> bool {
        let Fields { states, owner, label, .. } = self.fields;
        let mut names =
            label.map_or_else(|| owner.iter().chain(states).copied().collect(), |label| vec![label]).into_iter();
        row.width() == 0
            || is_lone(row) && !is_path(row.cell(0))
            || is_footnote(row, self.frame.width)
            || names.clone().any(|at| row.is_empty_at(at) || label.is_some())
                && names.all(|at| row.is_empty_at(at) || is_total(row.cell(at)))
    }
}

#[inline]
fn says_total(label: &str) -> bool {
    let is_it = |word: &&str| label.trim_end_matches(':').eq_ignore_ascii_case(word);
    label.len() <= 12 && ["total", "totals", "grand total", "sum"].iter().any(is_it)
}

/// Whether a long number has been cut short, as a spreadsheet or a float cuts `1.23457E+15`.
fn is_rounded(cell: &str) -> bool {
    cell.to_lowercase().contains("e+") && is_number(cell)
}

impl<W> Seams for Reader<'_, W> {
    fn whole(&self, block: &[u8]) -> Option<usize> {
        whole_rows(block, self.separator)
    }
}

impl<'a, W: Weight> Body for Reader<'a, W> {
    type Piece = Piece<W>;
    type All = All<'a, W>;

    fn piece(&self) -> Piece<W> {
        let (states, owners, asides, grid) = Default::default();
        Piece { batch: Batch::new(self.fields), states, owners, asides, grid }
    }

    fn parse(&self, block: &[u8], piece: &mut Piece<W>) -> Result<usize> {
        let mut grid = std::mem::take(&mut piece.grid);
        let lines = split(block, self.separator, 0, &mut grid)?;
        for row in grid.rows() {
            self.take(&row.moved_left(self.frame.margin), piece)?;
        }
        piece.grid = grid;
        Ok(lines)
    }

    fn join(&self, all: &mut All<'a, W>, piece: &mut Piece<W>, first_line: usize) -> Result<()> {
        let Asides { has_data, fault, footer, commented } = std::mem::take(&mut piece.asides);
        if let Some(fault) = all.asides.fault.take_if(|_| has_data) {
            return Err(fault);
        }
        all.asides.fault = all.asides.fault.take().or(fault.map(|fault| moved(fault, first_line)));
        all.asides.footer.extend(footer.iter().map(|line| first_line + line));
        all.asides.commented.extend(commented.into_iter().map(|(line, name)| (first_line + line, name)));
        let (batch, known) = (&mut piece.batch, [all.roll.states.len(), all.roll.owners.len()]);
        batch.lines.iter_mut().for_each(|line| *line = line.saturating_add(first_line as u32));
        batch.misfits.iter_mut().for_each(|misfit| *misfit = misfit.take().map(|error| moved(error, first_line)));
        batch.states = all.roll.states.intern_all(&mut piece.states);
        batch.owners = all.roll.owners.intern_all(&mut piece.owners);
        all.hand_over(batch, known, self.fields)
    }
}

impl<W> All<'_, W> {
    /// Checks the names that are new, of which so many were `known`, and gives the batch to the sink.
    fn hand_over(&mut self, batch: &mut Batch<W>, known: [usize; 2], fields: &Fields) -> Result<()> {
        let line_of = |places: &[u32], name: usize| {
            let at = places.iter().position(|&place| place as usize == name).unwrap_or(0);
            batch.lines[at / (places.len() / batch.lines.len())] as usize
        };
        for (names, known, places, is_owner) in
            [(&self.roll.states, known[0], &batch.states, false), (&self.roll.owners, known[1], &batch.owners, true)]
        {
            // Only a short name is a gap, and only one that starts so a failed formula or a rounded number.
            let is_odd = |&name: &usize| {
                matches!(names.bytes(name), [b'#' | b'E', ..] | [_, b'.' | b',' | b'E', ..])
                    || names.bytes(name).len() <= 4
            };
            for name in (known..names.len()).filter(is_odd) {
                let error = match &names[name] {
                    cell if is_gap(cell) && !is_owner && fields.has_gaps => continue,
                    cell if is_failed_formula(cell) => failed_formula(cell),
                    cell if is_owner && is_rounded(cell) => Error::input(format!(
                        "the ID {} has lost its last digits, so several histories may share it; give the IDs as text",
                        quoted(cell)
                    )),
                    cell if cell.is_empty() || is_owner && is_gap(cell) => Error::input(format!(
                        "expected {}, but one is missing; remove that row, or fill it in",
                        fields.expected
                    )),
                    _ => continue,
                };
                return Err(on_line(error, line_of(places, name)));
            }
        }
        limits::check_states(self.roll.states.len() as u64).and_then(|()| pool::check())?;
        (self.sink)(batch, &self.roll)?;
        batch.clear();
        Ok(())
    }
}

/// Reads the frame's rows and then the rest of the table's, and gives their names.
pub fn read<W: Weight>(
    frame: &Frame<'_>,
    rest: Rest<'_>,
    fields: &Fields,
    notes: &mut Notes,
    sink: Sink<'_, W>,
) -> Result<Roll> {
    let mut all = All { roll: Roll::default(), asides: Asides::default(), sink };
    if let Rest::Typed(table) = rest {
        return read_typed(table, fields, &mut all).map(|()| all.roll);
    }
    let needed =
        fields.numbers.iter().map(|number| number.0).chain(fields.owner).chain(fields.time.iter().map(|time| time.0));
    let needed = needed.chain(
        fields.states.iter().copied().filter(|_| fields.label.is_none() && fields.owner.is_some() || !fields.has_gaps),
    );
    let reader = Reader {
        frame,
        fields,
        point_zeros: frame.point_zeros(&fields.states),
        least_width: needed.max().map_or(0, |last| last + 1),
        separator: if let Rest::Text { separator, .. } = rest { separator } else { b',' },
        weight: std::marker::PhantomData,
    };
    let mut piece = reader.piece();
    for rows in frame.body.chunks(TYPED_CELLS) {
        rows.iter().try_for_each(|row| reader.take(row, &mut piece))?;
        reader.join(&mut all, &mut piece, 0)?;
    }
    if let Rest::Text { mut stream, .. } = rest {
        all = stream.body(&reader, all)?;
    }
    let All { roll, asides, .. } = all;
    let is_known = |name: &str| roll.states.contains(name) || roll.owners.contains(name) || is_path(name);
    frame.check_comments(&asides.commented, &is_known)?;
    let mut headings =
        fields.states.iter().map(|&at| (at, &roll.states)).chain(fields.owner.map(|at| (at, &roll.owners)));
    if let Some(header) = frame.header.filter(|_| {
        !fields.has_gaps && fields.numbers.is_empty() && headings.all(|(at, names)| names.contains(frame.heading(at)))
    }) {
        return Err(
            header.error("this line was taken for the header, but it comes again below; give the table one header")
        );
    }
    notes
        .skip_lines(frame.skipped_lines().chain(asides.footer).chain(asides.commented.iter().map(|comment| comment.0)));
    Ok(roll)
}

fn read_typed<W: Weight>(table: &Table<'_>, fields: &Fields, all: &mut All<'_, W>) -> Result<()> {
    let columns = table.columns();
    all.roll.states = table.states().iter().collect();
    let mut states = fields.states.iter().map(|&at| Interner::new(columns[at])).collect_vec();
    let mut owners = fields.owner.map(|at| Interner::new(columns[at]));
    let mut others = fields.others.iter().map(|&at| (Interner::new(columns[at]), NameSet::default())).collect_vec();
    let (mut batch, step) = (Batch::new(fields), (TYPED_CELLS / states.len().max(1)).max(1));
    for start in (0..table.height()).step_by(step) {
        let rows = start..table.height().min(start + step);
        let known = [all.roll.states.len(), all.roll.owners.len()];
        batch.lines.resize(rows.len(), NO_LINE as u32);
        batch.states =
            side_by_side(states.iter_mut().map(|own| own.numbers(rows.clone(), &mut all.roll.states, true)).collect());
        batch.owners =
            owners.as_mut().map(|own| own.numbers(rows.clone(), &mut all.roll.owners, true)).unwrap_or_default();
        let hashes = side_by_side(others.iter_mut().map(|(own, seen)| own.numbers(rows.clone(), seen, true)).collect());
        batch.others.extend(hashes.into_iter().map(u64::from));
        for row in rows.clone().filter(|_| !fields.numbers.is_empty()) {
            for &(at, spelling) in &fields.numbers {
                batch.numbers.push(columns[at].number(row, spelling).map_err(|error| table.locate(error, row, at))?);
            }
        }
        if let Some((at, formats, spelling)) = &fields.time {
            for row in rows {
                match (columns[*at], &formats[..]) {
                    _ if !fields.finer.is_empty() => {
                        let parts = [at].into_iter().chain(&fields.finer).map(|&at| columns[at].text(row));
                        let joined = parts.format(" ").to_string().replace("T00:00:00Z ", " ");
                        let pushed = batch.push_time(&joined, formats, *spelling, NO_LINE);
                        pushed.map_err(|error| table.locate(error, row, *at))?;
                    }
                    (Column::Times { ticks, per_second }, [_]) if ticks[row] != i64::MIN => {
                        batch.times[0].push(Moment::of_ticks(ticks[row], per_second));
                    }
                    (Column::Integers(numbers), [TimeFormat::Number]) => batch.times[0].push(Moment::at(numbers[row])),
                    (column, _) => {
                        let pushed = batch.push_time(column.text(row).trim(), formats, *spelling, NO_LINE);
                        pushed.map_err(|error| table.locate(error, row, *at))?;
                    }
                }
            }
        }
        all.hand_over(&mut batch, known, fields)?;
    }
    Ok(())
}

/// Columns of one length, row by row.
fn side_by_side(mut columns: Vec<Vec<u32>>) -> Vec<u32> {
    if columns.len() <= 1 {
        return columns.pop().unwrap_or_default();
    }
    let mut cells = vec![0; columns.len() * columns[0].len()];
    for (at, column) in columns.iter().enumerate() {
        cells[at..].iter_mut().step_by(columns.len()).zip(column).for_each(|(cell, &number)| *cell = number);
    }
    cells
}
