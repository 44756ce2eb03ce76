//! Matrix Market.

use std::io::Write;

use super::triplets::{self, Triplets, check_count};
use crate::chain::{Chain, Time};
use crate::format::cursor::text;
use crate::format::draft::entries::Entries;
use crate::format::draft::{Draft, Origin};
use crate::format::numeral::{Numeral, UNROUNDED};
use crate::format::options::{ReadOptions, Values};
use crate::format::stream::Stream;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, limits, message};
use crate::names::Names;
use crate::number::Weight;

/// The format has no way to say this, so it is said in a comment that other readers skip.
const RATES: &str = "% values: rates";

pub fn read<W: Weight>(stream: &mut Stream<'_>, options: &ReadOptions) -> Result<Draft<W>> {
    let mut cursor = stream.needed_line(None, "the line %%MatrixMarket")?;
    let banner = text(cursor.until(|_| false)).to_lowercase();
    let words: Vec<&str> = banner.trim_start_matches(['%', ' ']).split_whitespace().collect();
    let ["matrixmarket", "matrix", form @ ("coordinate" | "array"), field, symmetry] = words[..] else {
        return Err(cursor.error("expected a first line such as `%%MatrixMarket matrix coordinate real general`"));
    };
    let is_real =
        matches!((form, field), (_, "real" | "double" | "integer" | "unsigned-integer") | ("coordinate", "pattern"));
    if let Some(word) =
        (!is_real).then_some(field).or((!matches!(symmetry, "general" | "symmetric")).then_some(symmetry))
    {
        return Err(cursor
            .error(format!("a {} matrix cannot be a chain; it must be real, and general or symmetric", quoted(word))));
    }
    let mut declared = None;
    let (rows, columns, count, size_line) = loop {
        let mut cursor = stream.needed_line(None, "the matrix's size")?;
        if cursor.take(RATES.as_bytes()) {
            declared = Some(Values::Rates);
        } else if cursor.peek() != b'%' {
            let (rows, columns) = (cursor.whole("the number of rows")?, cursor.whole("the number of columns")?);
            let (count, line) =
                ((form == "coordinate").then(|| cursor.whole("the number of entries")).transpose()?, cursor.line);
            cursor.end_line()?;
            break (rows, columns, count, line);
        }
    };
    if rows != columns {
        return Err(Error::input(format!("the matrix is {rows} by {columns}; a chain's must be square")).at(size_line));
    }
    limits::check_states(rows).map_err(|error| error.at(size_line))?;
    let (states, symmetric) = (rows as usize, symmetry == "symmetric");
    let promised = count.unwrap_or(if symmetric { rows * (rows + 1) / 2 } else { rows * rows });
    limits::check_transitions(promised).map_err(|error| error.at(size_line))?;
    let entries = if count.is_some() {
        let pattern = (field == "pattern").then(|| Numeral { value: W::one(), places: UNROUNDED });
        let body = Triplets {
            first: 1,
            states,
            comment: b'%',
            pattern,
            symmetric,
            has_actions: false,
            by_column: options.by_column,
            is_section: false,
        };
        stream.body(&body, Entries::new(options.by_column))?
    } else {
        read_array(stream, states, symmetric, options.by_column)?
    };
    check_count(promised, entries.seen, size_line)?;
    let mut draft = Draft::new(entries, states, Names::Numbered(1), Origin::Square).holding(declared);
    draft.claim.is_export = declared.is_some();
    Ok(draft)
}

/// The values come column after column; in a symmetric matrix, each from its diagonal down.
fn read_array<W: Weight>(
    stream: &mut Stream<'_>,
    states: usize,
    symmetric: bool,
    by_column: bool,
) -> Result<Entries<W>> {
    let mut places =
        (0..states).flat_map(|column| (if symmetric { column } else { 0 }..states).map(move |row| (row, column)));
    let (mut entries, mut seen) = (Entries::new(by_column), 0);
    while let Some(mut cursor) = stream.next_line(Some(b"%"))? {
        let (numeral, line) = (cursor.numeral::<W>()?, cursor.line);
        let (row, column) =
            places.next().ok_or_else(|| cursor.error("the matrix is full before this value; correct its size"))?;
        cursor.end_line()?;
        seen += 1;
        if !numeral.value.is_zero() {
            if symmetric && row != column {
                entries.push(column, row, numeral.clone(), line)?;
            }
            entries.push(row, column, numeral, line)?;
        }
    }
    entries.seen = seen;
    Ok(entries)
}

pub fn write<W: Weight>(chain: &Chain<W>, out: &mut impl Write) -> Result<()> {
    if W::EXACT {
        return Err(Error::input(message![
            "Matrix Market cannot hold fractions; leave out ",
            Setting::Exact,
            ", or write csv, drn or tra"
        ]));
    }
    writeln!(out, "%%MatrixMarket matrix coordinate real general")?;
    if chain.time() == Time::Continuous {
        writeln!(out, "{RATES}")?;
    }
    writeln!(out, "{0} {0} {1}", chain.state_count(), chain.written_count())?;
    triplets::write(chain, 1, out)
}
