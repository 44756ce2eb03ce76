//! What every reader of weights produces, and how it becomes a chain.

mod advice;
pub mod entries;
mod filling;
pub mod lookalikes;
mod meaning;
pub mod renaming;
pub mod strays;
pub mod sums;

use indexmap::IndexMap;
use itertools::Itertools;

use self::entries::{Entries, Run};
use self::lookalikes::Roster;
pub use self::meaning::Claim;
use self::meaning::Numbers;
use self::renaming::Renaming;
use self::sums::RowSums;
use super::notes::Notes;
use super::options::{ReadOptions, Reading, Values};
use crate::chain::{Builder, Chain, Costs, Sample};
use crate::matrix::Csr;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, limits, message};
use crate::names::Names;
use crate::number::Weight;

/// What a draft was read from, as far as its checks depend on that.
#[derive(Clone, PartialEq, Eq)]
pub enum Origin {
    /// A matrix in which every state has a row, if only of zeros.
    Square,
    /// A matrix with labels on both sides. These are the states of its rows, and of its columns.
    Labelled([Vec<u32>; 2]),
    /// Names with a weight for each pair.
    Edges,
    /// The same, where a program has told its states apart, so that no name is a slip.
    Rules,
    /// A model checker's file, which always goes by rows.
    Model,
}

/// A payoff on a jump.
pub struct JumpPayoff<W> {
    pub from: u32,
    pub to: u32,
    /// How much of the transition's weight earns it, where that may be less than all.
    pub weight: Option<W>,
    pub payoff: W,
}

/// A file's contents before its rows are checked.
pub struct Draft<W> {
    pub entries: Entries<W>,
    pub states: usize,
    pub names: Names,
    pub origin: Origin,
    pub claim: Claim,
    pub labels: IndexMap<String, Vec<u32>>,
    pub rewards: IndexMap<String, Costs<W>>,
    pub jump_payoffs: IndexMap<String, Vec<JumpPayoff<W>>>,
    /// The labels of totals, which are no states, but which `--drop` may name.
    pub set_aside: Vec<String>,
    pub notes: Notes,
}

impl<W: Weight> Draft<W> {
    pub fn new(entries: Entries<W>, states: usize, names: Names, origin: Origin) -> Self {
        let claim = Claim { is_export: origin == Origin::Model, ..Claim::default() };
        let (labels, rewards, jump_payoffs, set_aside, notes) = Default::default();
        Self { entries, states, names, origin, claim, labels, rewards, jump_payoffs, set_aside, notes }
    }

    pub fn holding(mut self, values: Option<Values>) -> Self {
        self.claim.values = values;
        self
    }

    pub fn finish(mut self, options: &ReadOptions) -> Result<Reading<W>> {
        limits::check_states(self.states as u64)?;
        if self.states == 0 {
            return Err(Error::input("there are no states"));
        }
        let entries = std::mem::replace(&mut self.entries, Entries::new(false));
        let (negative, subnormal) = (entries.negative, entries.subnormal);
        let (mut weights, mut runs) = entries.into_rows(self.states);
        let listed = runs.iter().map(|run| run.length as usize).sum::<usize>();
        let joined = self.rename(&mut weights, &mut runs, options)?;
        let numbers = Numbers {
            sums: RowSums::of(&weights, &runs),
            negative,
            names: &self.names,
            claim: &self.claim,
            options,
            is_matrix: matches!(self.origin, Origin::Square | Origin::Labelled(_)),
            may_be_turned: self.origin != Origin::Model || options.by_column,
        };
        let (values, total) = numbers.settle(&mut self.notes)?;
        if let (Some(state), Values::Rates) = (joined, values) {
            let name = quoted(&self.names.name(state));
            let why = "though their mean needs the time spent in each; join them in the table";
            return Err(Error::input(message![
                Setting::Rename,
                format!(" would add up two rows of rates for {name}, {why}")
            ]));
        }
        if let Some(line) = subnormal {
            numbers.check_subnormal(line, &mut self.notes)?;
        }
        if options.by_column {
            self.notes.note("columns as the \"from\" states");
        }
        let has_row = self.rows_given(&runs, options);
        std::mem::drop(runs);
        self.check_names(&weights, &has_row, values, total.is_some() && !options.fills_rows(), options)?;
        self.notes.has_derived_weights = options.fills_rows() || weights.entries() < listed && values != Values::Counts;
        if let Some(total) = total.filter(|_| options.fills_rows()) {
            self.fill(&mut weights, total.value(), &has_row, options)?;
        }
        if negative.is_some() {
            filling::drop_negative_loops(&mut weights);
        }
        let mut notes = std::mem::take(&mut self.notes);
        let drop = options.drop.iter().filter(|name| !self.set_aside.contains(name)).cloned().collect_vec();
        let mut chain = self.build(weights, values, options)?;
        renaming::check_ends(&chain, options)?;
        renaming::drop_from(&mut chain, &drop, options, &mut notes)?;
        Ok(notes.with(chain))
    }

    /// Gives a state into which two that each have a way out were joined, if there is one.
    fn rename(&mut self, weights: &mut Csr<W>, runs: &mut [Run], options: &ReadOptions) -> Result<Option<usize>> {
        let Some(renaming) = Renaming::of(&self.names, self.states, options, &mut self.notes)? else { return Ok(None) };
        if renaming.names.len() < self.states && !self.rewards.is_empty() {
            return Err(Error::input(message![Setting::Rename, " cannot join states that have rewards"]));
        }
        let joined = renaming.joined_rows(weights);
        let are_probabilities = !matches!(options.values.or(self.claim.values), Some(Values::Counts | Values::Rates));
        *weights = renaming.rows(weights, are_probabilities);
        let sides: &mut [Vec<u32>] = if let Origin::Labelled(sides) = &mut self.origin { sides } else { &mut [] };
        let jumps = self.jump_payoffs.values_mut().flatten().flat_map(|jump| [&mut jump.from, &mut jump.to]);
        let lists = self.labels.values_mut().chain(sides).flatten();
        for state in runs.iter_mut().map(|run| &mut run.row).chain(lists).chain(jumps) {
            *state = renaming.numbers[*state as usize];
        }
        self.states = renaming.names.len();
        self.names = Names::Listed(renaming.names);
        Ok(joined)
    }

    /// Whether each state has a row, if only of zeros.
    fn rows_given(&self, runs: &[Run], options: &ReadOptions) -> Vec<bool> {
        match &self.origin {
            Origin::Square => vec![true; self.states],
            Origin::Labelled(sides) => self.mask(sides[usize::from(options.by_column)].iter().copied()),
            _ => self.mask(runs.iter().map(|run| run.row)),
        }
    }

    fn mask(&self, states: impl Iterator<Item = u32>) -> Vec<bool> {
        let mut mask = vec![false; self.states];
        for state in states {
            mask[state as usize] = true;
        }
        mask
    }

    fn check_names(
        &self,
        weights: &Csr<W>,
        has_row: &[bool],
        values: Values,
        are_checked: bool,
        options: &ReadOptions,
    ) -> Result<()> {
        let Names::Listed(names) = &self.names else { return Ok(()) };
        let roster = Roster { names, has_row, options };
        match &self.origin {
            Origin::Labelled(sides) => {
                roster.check_sides(&self.mask(sides[usize::from(!options.by_column)].iter().copied()))?;
                if are_checked { Ok(()) } else { strays::refuse_columns(&roster) }
            }
            Origin::Edges if values == Values::Probabilities => roster.check_list(are_checked),
            Origin::Edges => {
                roster.check_list(self.claim.is_export).and_then(|()| strays::refuse_totals(&roster, weights))
            }
            _ => Ok(()),
        }
    }

    /// Gives what each row lacks to `total` to its own state, or else to a new one.
    fn fill(&mut self, weights: &mut Csr<W>, total: f64, has_row: &[bool], options: &ReadOptions) -> Result<()> {
        filling::fill(weights, total, has_row, (!options.stay).then_some(self.states as u32));
        let Some(exit) = &options.exit else {
            self.notes.note("what a row lacks stays where it is");
            return Ok(());
        };
        let mut names = self.names.listed(0..self.states);
        if self.labels.contains_key(exit) || self.names.find(exit, self.states).is_some() || !names.insert(exit) {
            let taken = format!(" makes a new state, but {} is taken; pick another name", quoted(exit));
            return Err(Error::input(message![Setting::Exit, taken]));
        }
        self.names = Names::Listed(names);
        self.notes.note(format!("what a row lacks leads to {}", quoted(exit)));
        weights.end_row();
        Ok(())
    }

    fn build(self, weights: Csr<W>, values: Values, options: &ReadOptions) -> Result<Chain<W>> {
        let count = weights.rows();
        let mut unobserved = Vec::new();
        if values == Values::Counts && !matches!(self.origin, Origin::Rules | Origin::Model) {
            unobserved = renaming::unobserved(&weights, &self.names, options);
        }
        let sample = if values == Values::Counts { Sample::Weights } else { Sample::Unknown };
        let mut builder = Builder::new(weights, values.time(), self.names).counted(sample, None).unobserved(unobserved);
        for (label, states) in self.labels {
            builder = builder.label(label, states);
        }
        for (name, costs) in self.rewards {
            builder = builder.payoff(name, costs.padded(count));
        }
        let mut chain = builder.finish()?;
        for (name, jumps) in self.jump_payoffs {
            let of_states = chain.rewards.get(&name).cloned().unwrap_or_else(|| Costs::new(Vec::new()));
            let shares = jumps.into_iter().filter_map(|JumpPayoff { from, to, weight, payoff }| {
                let place = chain.place_of(from as usize, to as usize)?;
                let share = weight.map_or_else(W::one, |weight| weight.over(&chain.weights.values[place]));
                Some((place, share.times(&payoff)))
            });
            let costs = of_states.with_shares(chain.transition_count(), shares.collect_vec());
            chain = chain.with_reward_model(name, costs)?;
        }
        Ok(chain)
    }
}
