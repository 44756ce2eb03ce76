//! From a tally to its chain.

use super::contexts::Contexts;
use super::tally::StepCounts;
use crate::chain::{Builder, Chain, Groups, INITIAL, Mix, Sample, Time};
use crate::format::draft::lookalikes::Roster;
use crate::format::draft::renaming;
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading, Values};
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::names::{NameSet, Names};
use crate::number::Weight;
use itertools::Itertools;

impl<W: Weight> StepCounts<W> {
    /// With `contexts`, it is those that were counted, and `names` are those of their observations.
    pub fn finish(
        self,
        names: NameSet,
        contexts: Option<Contexts>,
        notes: Notes,
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        self.finish_with(names, contexts, notes, options, |chain, _| Ok(chain))
    }

    /// `complete` is given the chain before any state is dropped, and the state of each that was counted.
    pub fn finish_with(
        mut self,
        mut names: NameSet,
        contexts: Option<Contexts>,
        mut notes: Notes,
        options: &ReadOptions,
        complete: impl FnOnce(Chain<W>, &[u32]) -> Result<Chain<W>>,
    ) -> Result<Reading<W>> {
        if self.steps.entries() == 0 {
            return Err(Error::input(
                "no history has two states in a row, so there is no step to count; check the columns",
            ));
        }
        let has_rates = options.values == Some(Values::Rates);
        if has_rates && self.spent.is_empty() {
            let needs = " needs the time of each change, as an event log has it";
            return Err(Error::input(message![Setting::Values.to("rates"), needs]));
        }
        notes.note(self.summary(names.len()));
        let observation = |state: usize| contexts.as_ref().map_or(state, |contexts| contexts.last(state));
        let (mut has_row, mut moves) = (vec![false; names.len()], vec![false; names.len()]);
        for (from, own) in (0..self.steps.rows()).map(|from| (from, observation(from))) {
            has_row[own] |= !self.steps.span(from).is_empty();
            moves[own] |= self.steps.row(from).any(|(to, _)| observation(to) != own);
        }
        Roster { names: &names, has_row: &has_row, options }.check_list(false)?;
        let mut numbers = (0..names.len() as u32).collect_vec();
        // The name that each state is grouped under, at a higher order.
        let mut groups = Vec::new();
        if let Some(contexts) = &contexts {
            let observations = std::mem::take(&mut names);
            (names, numbers) = contexts.states(&observations, &moves)?;
            self = self.joined(&numbers, names.len());
            let lasts =
                (0..contexts.len()).unique_by(|&context| numbers[context]).map(|context| contexts.last(context));
            (groups, moves) = lasts.map(|last| (observations[last].to_owned(), moves[last])).unzip();
            notes.note(format!("of order {}, with {} states", contexts.order(), names.len()));
        }
        if let Some(exit) = &options.exit {
            self.add_exit(names.intern(exit), &moves);
            notes.note(format!("a history that just stops goes on to {}", quoted(exit)));
        }
        self.refuse_unseen_contexts(&names, &groups, &moves, options)?;
        let names = Names::Listed(names);
        let mut unobserved = renaming::unobserved(&self.steps, &names, options);
        unobserved.retain(|&state| groups.get(state as usize).is_none_or(|group| !options.is_end(group)));
        let (builder, sample) = if has_rates {
            let (rates, jumps) = self.rates(&names)?;
            notes.has_derived_weights = true;
            (Builder::new(rates, Time::Continuous, names), Sample::Counts(jumps))
        } else {
            (Builder::new(self.steps, Time::Discrete, names), Sample::Weights)
        };
        let builder = match self.first {
            Some(first) => builder.counted(sample, Some(Mix::new(first.into_iter().enumerate())?)),
            None => {
                // A conversion and a null are ends by their making.
                unobserved.retain(|&state| state > 2);
                builder.counted(sample, None).label(INITIAL, vec![0])
            }
        };
        let mut chain = builder.unobserved(unobserved).finish()?;
        if !groups.is_empty() {
            chain = grouped(chain, &groups)?;
        }
        let mut chain = complete(chain, &numbers)?;
        renaming::check_ends(&chain, options)?;
        renaming::drop_from(&mut chain, &options.drop, options, &mut notes)?;
        Ok(notes.with(chain))
    }

    /// A context that was only seen last would be an end, though its observation is none.
    fn refuse_unseen_contexts(
        &self,
        names: &NameSet,
        groups: &[String],
        moves: &[bool],
        options: &ReadOptions,
    ) -> Result<()> {
        let is_unseen = |&state: &usize| {
            let group = &groups[state];
            moves[state] && self.steps.span(state).is_empty() && !options.is_end(group) && !options.is_dropped(group)
        };
        let Some(state) = (0..groups.len()).find(is_unseen) else { return Ok(()) };
        let fault = format!("no step from {} was seen, as the histories are too few for this ", quoted(&names[state]));
        Err(Error::input(message![fault, Setting::Order, "; lower it"])
            .offer("a history that just stops has ended", Setting::Exit.to("NAME"))
            .offer("such states are to be ends", Setting::Ends.to("*")))
    }
}

/// Puts each state in the group of that name. As labels too, they pick states in properties and in a model checker's file.
fn grouped<W: Weight>(chain: Chain<W>, names: &[String]) -> Result<Chain<W>> {
    let members = (0..names.len()).into_group_map_by(|&state| &names[state]);
    let members = members.into_iter().sorted_by_key(|(_, states)| states[0]).collect_vec();
    let groups = Groups::new(&chain, members.iter().cloned())?;
    members.iter().try_fold(chain.with_groups(groups)?, |chain, (name, states)| chain.with_label(*name, states))
}
