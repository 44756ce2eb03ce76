//! Batches from cells of text, which stream on all threads. Comments and a footer are set aside.

use super::rows::{Batch, Fields, ROWS_AT_ONCE, Receiver, Roll, Sink};
use crate::format::notes::Notes;
use crate::format::stream::{Body, Seams, moved};
use crate::format::table::cells::{Grid, Rest, Row, split, whole_rows};
use crate::format::table::sniff::{Frame, Ragged, is_footnote, is_lone, is_path};
use crate::format::table::spelling::without_point_zero;
use crate::format::vocabulary::is_total;
use crate::message::{Error, Result};
use crate::names::NameList;
use crate::number::Weight;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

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
    receiver: Receiver<'a, W>,
    asides: Asides,
}

struct Reader<'a, W> {
    frame: &'a Frame<'a>,
    fields: &'a Fields,
    /// For each column of states, whether to read 7.0 as 7.
    point_zeros: Vec<bool>,
    /// The cells that a row must have.
    least_width: usize,
    ragged: Option<Ragged>,
    separator: u8,
    weight: std::marker::PhantomData<fn() -> W>,
}

impl<W: Weight> Reader<'_, W> {
    /// A row that is refused leaves the piece as it was, since it may turn out to be a footer.
    #[inline(always)]
    fn read(&self, row: &Row<'_>, piece: &mut Piece<W>) -> Result<()> {
        let Fields { states, has_gaps, owner, label, numbers, time, finer, others, expected } = self.fields;
        let owner_name = owner.map(|column| row.cell(column));
        if row.is_cut_short(self.least_width)
            || row.is_wider_than(self.frame.width)
            || !has_gaps && states.iter().any(|&at| row.is_empty_at(at))
            || owner_name == Some("")
            || label.is_some_and(|at| says_total(row.cell(at)))
            || is_footnote(row, self.frame.width)
        {
            return Err(row.expected(expected));
        }
        if let Some(ragged) = self.ragged {
            ragged.refuse_split_number(row, numbers.iter().map(|number| number.0))?;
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
        if let Some(cell) = owner_name {
            piece.owners.push(without_point_zero(cell).unwrap_or(cell));
        }
        for &column in others {
            batch.others.push(FxBuildHasher.hash_one(row.cell(column)));
        }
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
        let (batch, known) = (&mut piece.batch, [all.receiver.roll.states.len(), all.receiver.roll.owners.len()]);
        batch.lines.iter_mut().for_each(|line| *line = line.saturating_add(first_line as u32));
        batch.misfits.iter_mut().for_each(|misfit| *misfit = misfit.take().map(|error| moved(error, first_line)));
        batch.states = all.receiver.roll.states.intern_all(&mut piece.states);
        batch.owners = all.receiver.roll.owners.intern_all(&mut piece.owners);
        all.receiver.hand_over(batch, known, self.fields)
    }
}

pub fn read<W: Weight>(
    frame: &Frame<'_>,
    rest: Rest<'_>,
    fields: &Fields,
    notes: &mut Notes,
    sink: Sink<'_, W>,
) -> Result<Roll> {
    let mut all = All { receiver: Receiver { roll: Roll::default(), sink }, asides: Asides::default() };
    let needed =
        fields.numbers.iter().map(|number| number.0).chain(fields.owner).chain(fields.time.iter().map(|time| time.0));
    let needed = needed.chain(
        fields.states.iter().copied().filter(|_| fields.label.is_none() && fields.owner.is_some() || !fields.has_gaps),
    );
    let least_width = needed.max().map_or(0, |last| last + 1);
    let reader = Reader {
        frame,
        fields,
        point_zeros: frame.point_zeros(&fields.states),
        least_width,
        ragged: Ragged::of(frame, least_width),
        separator: if let Rest::Text { separator, .. } = rest { separator } else { b',' },
        weight: std::marker::PhantomData,
    };
    let mut piece = reader.piece();
    for rows in frame.body.chunks(ROWS_AT_ONCE) {
        rows.iter().try_for_each(|row| reader.take(row, &mut piece))?;
        reader.join(&mut all, &mut piece, 0)?;
    }
    if let Rest::Text { mut stream, .. } = rest {
        all = stream.body(&reader, all)?;
    }
    let All { receiver: Receiver { roll, .. }, asides } = all;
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
