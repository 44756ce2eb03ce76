//! Reads payoffs: from a table, or from PRISM's or Storm's rewards.

use std::fs::File;
use std::path::Path;

use indexmap::IndexMap;

use super::exchange::rewards::{self, Rewarded, Rewards};
use super::notes::Notes;
use super::options::{Format, ReadOptions, without_gzip};
use super::stream::Stream;
use super::table::{self, Cells, Rest, Table};
use crate::chain::{COST, Chain, Costs, Payoffs};
use crate::message::{Result, message};
use crate::number::{Fraction, Weight, same, same_ref};

impl<W: Weight> Payoffs<W> {
    /// The payoffs in a file, which may be gzipped. `FILE.xlsx:SHEET` picks a sheet.
    ///
    /// A `state,NAME...` table gives a payoff for each column of numbers, and a `from,to,NAME...` table gives payoffs that
    /// are earned on a jump, where a `from` of `*` is any other state. A `.srew`, `.trew` or `.rew` file gives one named
    /// `cost`, as does a table without a header. Of the options, only the encoding and the decimal mark apply.
    pub fn read_file(path: impl AsRef<Path>, chain: &Chain<W>, options: &ReadOptions) -> Result<Self> {
        let (path, options) = (path.as_ref(), &options.for_side_table());
        if W::EXACT {
            same(read_exact(path, same_ref(chain), options))
        } else {
            same(read_floats(path, same_ref(chain), options))
        }
    }

    /// As [`Payoffs::read_file`], from a table in memory.
    pub fn read_table(table: &Table<'_>, chain: &Chain<W>) -> Result<Self> {
        let (mut cells, mut rest) = Cells::of_table(table)?;
        cells.complete(&mut rest)?;
        let mut notes = Notes::default();
        let named = of_cells(&cells, chain, &mut notes, &ReadOptions::default())?;
        Ok(Self { named, notes: notes.decided, warnings: notes.warnings })
    }
}

fn read_exact(spec: &Path, chain: &Chain<Fraction>, options: &ReadOptions) -> Result<Payoffs<Fraction>> {
    read(spec, chain, options).map_err(|error| error.in_file(spec))
}

fn read_floats(spec: &Path, chain: &Chain, options: &ReadOptions) -> Result<Payoffs> {
    read(spec, chain, options).map_err(|error| error.in_file(spec))
}

fn read<W: Weight>(spec: &Path, chain: &Chain<W>, options: &ReadOptions) -> Result<Payoffs<W>> {
    let path = file_and_sheet(spec).0;
    let name = without_gzip(path).to_string_lossy().to_lowercase();
    let (mut notes, states) = (Notes::default(), chain.state_count());
    let named = if name.ends_with("rew") {
        let on_jumps = name.ends_with(".trew") || name.ends_with(".trans.rew");
        let rewarded = if on_jumps { Rewarded::Transitions } else { Rewarded::States };
        let rewards = Rewards::new(rewarded, states, &chain.parallel, !name.ends_with(".rew"));
        let listed = rewards.of_file(&mut Stream::new(&mut File::open(path)?, None)?)?;
        notes.note(table::how_paid(&[COST], on_jumps, chain.time()));
        let costs = match rewarded {
            Rewarded::States => Costs::new(rewards::by_state(listed, states)),
            Rewarded::Transitions => {
                let jumps = listed.into_iter().map(|jump| (Some(jump.from as usize), jump.to as usize, jump.payoff));
                table::on_jumps(chain, jumps.collect(), &mut notes)?
            }
        };
        [(COST.into(), costs)].into()
    } else {
        let cells = side_table(spec, options)?;
        notes = cells.notes.clone();
        of_cells(&cells, chain, &mut notes, options).map_err(|error| cells.offer_sheets(error, "FILE:SHEET"))?
    };
    let file = path.file_name().unwrap_or_default().display();
    for warning in &mut notes.warnings {
        warning.message = message![format!("{file}: "), warning.message.clone()];
    }
    Ok(Payoffs { named, notes: vec![format!("{file}: {}", notes.decided.join("; "))], warnings: notes.warnings })
}

/// At a higher order, a name stands for every state that ends in it.
fn of_cells<W: Weight>(
    cells: &Cells,
    chain: &Chain<W>,
    notes: &mut Notes,
    options: &ReadOptions,
) -> Result<IndexMap<String, Costs<W>>> {
    match chain.by_observation()? {
        Some(observed) => Ok(observed.spread(table::read_payoffs(&cells.grid, &observed.chain, notes, options)?)),
        None => table::read_payoffs(&cells.grid, chain, notes, options),
    }
}

/// All the cells of a table that goes with a chain.
pub fn side_table(spec: &Path, options: &ReadOptions) -> Result<Cells> {
    let (path, sheet) = file_and_sheet(spec);
    let options = ReadOptions { sheet: sheet.map(String::from), ..options.for_side_table() };
    let mut file = File::open(path)?;
    let (mut cells, mut rest): (Cells, Rest<'_>) =
        Cells::open(&mut file, Format::of_path(path) == Some(Format::Xlsx), &options)?;
    cells.complete(&mut rest)?;
    Ok(cells)
}

/// Splits `FILE.xlsx:SHEET`, unless a file has that very name.
pub fn file_and_sheet(spec: &Path) -> (&Path, Option<&str>) {
    let split = spec.to_str().filter(|_| !spec.exists()).and_then(|text| text.rsplit_once(':'));
    let split = split.filter(|(file, _)| Format::of_path(Path::new(file)) == Some(Format::Xlsx));
    split.map_or((spec, None), |(file, sheet)| (Path::new(file), Some(sheet)))
}
