//! Reads payoffs: from a table, or from PRISM's or Storm's rewards.

use std::fs::File;
use std::path::Path;

use itertools::Itertools;

use super::exchange::rewards::{self, Rewarded, Rewards};
use super::notes::Notes;
pub use super::options::file_and_sheet;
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
    /// `cost`, as does a table without a header. For a chain by time, a table with its column of times is by time too.
    /// Of the options, only the encoding and the decimal mark apply.
    pub fn read_file(path: impl AsRef<Path>, chain: &Chain<W>, options: &ReadOptions) -> Result<Self> {
        Ok(Self::read_for_cases(path, None, &[("", chain)], options)?.remove(0))
    }

    /// As [`Payoffs::read_file`], for each of some cases: a value of the column `by`, and its chain. If the table has that
    /// column, each case gets its own rows. A row for a state that only other cases have is passed over.
    pub fn read_for_cases(
        path: impl AsRef<Path>,
        by: Option<&str>,
        cases: &[(&str, &Chain<W>)],
        options: &ReadOptions,
    ) -> Result<Vec<Self>> {
        let (path, options) = (path.as_ref(), &options.for_side_table());
        if W::EXACT {
            same(read_exact(
                path,
                by,
                &cases.iter().map(|&(value, chain)| (value, same_ref(chain))).collect_vec(),
                options,
            ))
        } else {
            same(read_floats(
                path,
                by,
                &cases.iter().map(|&(value, chain)| (value, same_ref(chain))).collect_vec(),
                options,
            ))
        }
    }

    /// As [`Payoffs::read_file`], from a table in memory.
    pub fn read_table(table: &Table<'_>, chain: &Chain<W>) -> Result<Self> {
        let (mut cells, mut rest) = Cells::of_table(table)?;
        cells.complete(&mut rest)?;
        Ok(of_cells(&mut cells, None, &[("", chain)], &ReadOptions::default())?.remove(0))
    }
}

type Cases<'a, W> = &'a [(&'a str, &'a Chain<W>)];

fn read_exact(
    spec: &Path,
    by: Option<&str>,
    cases: Cases<'_, Fraction>,
    options: &ReadOptions,
) -> Result<Vec<Payoffs<Fraction>>> {
    read(spec, by, cases, options).map_err(|error| error.in_file(spec))
}

fn read_floats(spec: &Path, by: Option<&str>, cases: Cases<'_, f64>, options: &ReadOptions) -> Result<Vec<Payoffs>> {
    read(spec, by, cases, options).map_err(|error| error.in_file(spec))
}

fn read<W: Weight>(
    spec: &Path,
    by: Option<&str>,
    cases: Cases<'_, W>,
    options: &ReadOptions,
) -> Result<Vec<Payoffs<W>>> {
    let path = file_and_sheet(spec).0;
    let name = without_gzip(path).to_string_lossy().to_lowercase();
    let mut all: Vec<Payoffs<W>> = if name.ends_with("rew") {
        cases.iter().map(|(_, chain)| read_rewards(path, &name, chain)).try_collect()?
    } else {
        let mut cells = side_table(spec, options)?;
        let read = of_cells(&mut cells, by, cases, options);
        read.map_err(|error| cells.offer_sheets(error, "FILE:SHEET"))?
    };
    let file = path.file_name().unwrap_or_default().display();
    for payoffs in &mut all {
        for warning in &mut payoffs.warnings {
            warning.message = message![format!("{file}: "), warning.message.clone()];
        }
        payoffs.notes = vec![format!("{file}: {}", payoffs.notes.join("; "))];
    }
    Ok(all)
}

/// A model checker's file, whose `name` in lower case tells its kind.
fn read_rewards<W: Weight>(path: &Path, name: &str, chain: &Chain<W>) -> Result<Payoffs<W>> {
    let (mut notes, states) = (Notes::default(), chain.state_count());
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
    Ok(Payoffs { notes: notes.decided, warnings: notes.warnings, ..Payoffs::named(COST, costs) })
}

/// At a higher order, a name stands for every state that ends in it.
fn of_cells<W: Weight>(
    cells: &mut Cells,
    by: Option<&str>,
    cases: Cases<'_, W>,
    options: &ReadOptions,
) -> Result<Vec<Payoffs<W>>> {
    let observed: Vec<_> = cases.iter().map(|(_, chain)| chain.by_observation()).try_collect()?;
    let named =
        cases.iter().zip(&observed).map(|(&(value, chain), own)| (value, own.as_ref().map_or(chain, |own| &own.chain)));
    let mut all = table::read_payoffs(&mut cells.grid, by, &named.collect_vec(), &cells.notes, options)?;
    for (payoffs, observed) in all.iter_mut().zip(&observed) {
        if let Some(observed) = observed {
            payoffs.named = observed.spread(std::mem::take(&mut payoffs.named));
        }
    }
    Ok(all)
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
