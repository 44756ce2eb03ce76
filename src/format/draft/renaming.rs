//! Renaming, joining and dropping states, whatever they were read from.

use itertools::Itertools;

use crate::chain::{Chain, Time};
use crate::format::notes::Notes;
use crate::format::options::ReadOptions;
use crate::matrix::Csr;
use crate::message::words::{quoted, some_of, suggestion};
use crate::message::{Error, Result, Setting, message};
use crate::names::{NameSet, Names};
use crate::number::Weight;

/// New names, of which several old states may share one.
pub struct Renaming {
    pub names: NameSet,
    /// Each old state's new number.
    pub numbers: Vec<u32>,
}

impl Renaming {
    /// What the options ask for, if anything.
    pub fn of(names: &Names, states: usize, options: &ReadOptions, notes: &mut Notes) -> Result<Option<Self>> {
        if options.rename.is_empty() {
            return Ok(None);
        }
        let old_names = names.listed(0..states);
        check_renames(&old_names, options, notes)?;
        let mut names = NameSet::default();
        let numbers = old_names.iter().map(|name| names.intern(options.renamed(name)) as u32).collect();
        Ok(Some(Self { names, numbers }))
    }

    /// The rows of joined states add up. Where they `are_probabilities`, absorbing states make one absorbing state.
    pub fn rows<W: Weight>(&self, weights: &Csr<W>, are_probabilities: bool) -> Csr<W> {
        let new = |state: usize| self.numbers[state];
        let mut is_looped = vec![false; self.names.len()];
        let is_kept = |&from: &usize| {
            let is_absorbing = are_probabilities && weights.columns_of(from) == [from as u32];
            !is_absorbing || !std::mem::replace(&mut is_looped[new(from) as usize], true)
        };
        let kept = (0..weights.rows()).filter(is_kept).collect_vec();
        let row = |&from: &usize| weights.row(from).map(move |(to, w)| (new(from) as usize, new(to), w.clone()));
        let mut rows = Csr::grouped(self.names.len(), W::zero(), kept.iter().flat_map(row));
        rows.tidy();
        rows
    }

    /// A new state into which two that each have a way out are joined.
    pub fn joined_rows<W>(&self, weights: &Csr<W>) -> Option<usize> {
        let moving = (0..weights.rows()).filter(|&from| weights.columns_of(from).iter().any(|&to| to as usize != from));
        moving.map(|from| self.numbers[from] as usize).duplicates().next()
    }
}

/// Refuses a renaming that does not fit these names, and notes the others.
pub fn check_renames(names: &NameSet, options: &ReadOptions, notes: &mut Notes) -> Result<()> {
    for (old, new) in &options.rename {
        let fault = if !names.contains(old) {
            format!(": no state is named {}{}", quoted(old), suggestion(old, names.iter()))
        } else if new.is_empty() || options.renamed(old) != new {
            format!(" must give {} one new name", quoted(old))
        } else {
            notes.note(format!("{} as {}", quoted(old), quoted(new)));
            continue;
        };
        return Err(Error::input(message![Setting::Rename, fault]));
    }
    Ok(())
}

/// Refuses an end that is no state, or that has a way out.
pub fn check_ends<W: Weight>(chain: &Chain<W>, options: &ReadOptions) -> Result<()> {
    for name in options.ends.iter().filter(|name| *name != "*") {
        let unknown = || Error::input(message![Setting::Ends, ": ", chain.unknown(name).message()]);
        let state = chain.names.find(name, chain.state_count()).ok_or_else(unknown)?;
        let is_way_out = |&(to, _): &(usize, &W)| to != state && !options.is_dropped(&chain.name(to));
        if let Some((to, _)) = chain.transitions(state).find(is_way_out) {
            let fault = format!(" names {}, which leads to {}", quoted(name), quoted(&chain.name(to)));
            return Err(
                Error::input(message![Setting::Ends, fault]).offer("it is a state of its own", Setting::Keep.to(name))
            );
        }
    }
    Ok(())
}

/// The states of a counted chain that have no row, and that the user has not called ends.
pub fn unobserved<W>(weights: &Csr<W>, names: &Names, options: &ReadOptions) -> Vec<u32> {
    let is_meant = |state: usize| {
        let name = names.name(state);
        options.is_end(&name) || options.exit.as_deref() == Some(&name)
    };
    let without_row = (0..weights.rows()).filter(|&state| weights.span(state).is_empty());
    without_row.filter(|&state| !is_meant(state)).map(|state| state as u32).collect()
}

/// Removes the states of these names. It is refused if that takes another's only way out, unless that is an end.
pub fn drop_from<W: Weight>(
    chain: &mut Chain<W>,
    names: &[String],
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let mut is_kept = vec![true; chain.state_count()];
    for name in names {
        chain.select(name)?.into_iter().for_each(|state| is_kept[state] = false);
    }
    let kept = is_kept.iter().positions(|&is_kept| is_kept).collect_vec();
    if kept.is_empty() {
        return Err(Error::input(message![Setting::Drop, " leaves no state"]));
    }
    let scaled = if chain.time == Time::Discrete { " and each row scaled back to 1" } else { "" };
    notes.note(format!("{} dropped{scaled}", some_of(names.iter(), names.len())));
    let absorbing = chain.absorbing_states();
    *chain = chain.among(&kept)?;
    let is_stranded =
        |&state: &usize| absorbing.binary_search(&kept[state]).is_err() && !options.is_end(&chain.name(state));
    let Some(state) = chain.absorbing_states().into_iter().find(is_stranded) else { return Ok(()) };
    let name = chain.name(state);
    Err(Error::input(message![Setting::Drop, format!(" leaves no way out of {}", quoted(&name))])
        .offer("it is to be an end", Setting::Ends.to(&*name))
        .offer("it is to go too", Setting::Drop.to(&*name)))
}
