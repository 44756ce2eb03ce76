//! Reads groups of states.

use std::path::Path;

use super::options::{Format, ReadOptions};
use super::payoffs::{file_and_sheet, side_table};
use super::table;
use crate::chain::{Chain, Groups};
use crate::message::words::quoted;
use crate::message::{Error, Result};
use crate::number::Weight;

impl Groups {
    /// Each text is `NAME=X`, where X is a state, a label or a model's condition; or else a table of state and group
    /// (`FILE.xlsx:SHEET` picks a sheet).
    pub fn read<W: Weight>(texts: &[impl AsRef<str>], chain: &Chain<W>, options: &ReadOptions) -> Result<Self> {
        let mut groups = Vec::new();
        for text in texts.iter().map(AsRef::as_ref) {
            let path = file_and_sheet(Path::new(text)).0;
            match text.split_once('=').filter(|_| !path.is_file()) {
                Some((name, states)) if !name.trim().is_empty() => match chain.select(states.trim())? {
                    picked if picked.is_empty() => {
                        return Err(Error::input(format!("{} picks no state", quoted(states))));
                    }
                    picked => groups.push((name.trim().to_owned(), picked)),
                },
                None if path.exists() || Format::of_path(path).is_some() => {
                    let read = || {
                        let cells = side_table(Path::new(text), options)?;
                        of_cells(&cells, chain, &options.for_side_table())
                            .map_err(|error| cells.offer_sheets(error, "FILE:SHEET"))
                    };
                    groups.extend(read().map_err(|error| error.in_file(Path::new(text)))?);
                }
                _ => {
                    return Err(Error::input(format!(
                        "expected NAME=STATE or a table of state and group, but found {}",
                        quoted(text)
                    )));
                }
            }
        }
        Self::new(chain, groups)
    }
}

/// At a higher order, a name stands for every state that ends in it.
fn of_cells<W: Weight>(
    cells: &table::Cells,
    chain: &Chain<W>,
    options: &ReadOptions,
) -> Result<Vec<(String, Vec<usize>)>> {
    let Some(observed) = chain.by_observation()? else { return table::read_groups(&cells.grid, chain, options) };
    let spread = |(name, members): (String, Vec<usize>)| {
        (name, members.into_iter().flat_map(|own| observed.states(own)).collect())
    };
    Ok(table::read_groups(&cells.grid, &observed.chain, options)?.into_iter().map(spread).collect())
}
