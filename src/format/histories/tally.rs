//! What was counted in some histories, and the chain that it gives.

use itertools::Itertools;

use super::contexts::Contexts;
use crate::chain::{Builder, Chain, Groups, INITIAL, Mix, Sample, Time};
use crate::format::draft::lookalikes::Roster;
use crate::format::draft::renaming;
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading, Values};
use crate::matrix::Csr;
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result, Setting, message};
use crate::names::{NameSet, Names};
use crate::number::{Fraction, Number, Weight};

#[derive(PartialEq)]
pub struct Tally<W> {
    /// How often each state followed each. Its rows are tidy.
    pub steps: Csr<W>,
    /// How many histories began in each state. Without this, all began in state 0.
    pub first: Option<Vec<W>>,
    /// How many ended in each.
    pub last: Vec<W>,
    /// The time that was spent in each state, where rates are wanted.
    pub spent: Vec<Fraction>,
}

impl Tally<f64> {
    pub fn lifted<W: Weight>(self) -> Tally<W> {
        let Self { steps, first, last, spent } = self;
        let lift = |counts: Vec<f64>| counts.into_iter().map(W::from_f64).collect();
        Tally { steps: steps.map(W::from_f64), first: first.map(lift), last: lift(last), spent }
    }
}

impl<W: Weight> Tally<W> {
    /// With `contexts`, it is those that were counted, and `names` are those of their observations.
    pub fn finish(
        self,
        names: NameSet,
        contexts: Option<Contexts>,
        notes: Notes,
        options: &ReadOptions,
    ) -> Result<Reading<W>> {
        self.finish_with(names, contexts, notes, options, &mut |chain, _| Ok(chain))
    }

    /// `complete` is given the chain before any state is dropped, and the state of each that was counted.
    pub fn finish_with(
        mut self,
        mut names: NameSet,
        contexts: Option<Contexts>,
        mut notes: Notes,
        options: &ReadOptions,
        complete: &mut dyn FnMut(Chain<W>, &[u32]) -> Result<Chain<W>>,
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
            let members = (0..groups.len()).into_group_map_by(|&state| &groups[state]);
            let members = members.into_iter().sorted_by_key(|(_, states)| states[0]).collect_vec();
            let groups = Groups::new(&chain, members.iter().cloned())?;
            // As labels they pick states, in properties and in a model checker's file too.
            chain = members
                .iter()
                .try_fold(chain.with_groups(groups)?, |chain, (name, states)| chain.with_label(*name, states))?;
        }
        let mut chain = complete(chain, &numbers)?;
        renaming::check_ends(&chain, options)?;
        renaming::drop_from(&mut chain, &options.drop, options, &mut notes)?;
        Ok(notes.with(chain))
    }

    /// The same counts, where state `k` has become `numbers[k]`.
    fn joined(self, numbers: &[u32], states: usize) -> Self {
        fn sums<N: Number>(values: Vec<N>, numbers: &[u32], states: usize) -> Vec<N> {
            let mut sums = vec![N::zero(); states];
            for (value, &state) in values.iter().zip(numbers) {
                sums[state as usize] = sums[state as usize].plus(value);
            }
            sums
        }
        let row = |from: usize| {
            self.steps.row(from).map(move |(to, count)| (numbers[from] as usize, numbers[to], count.clone()))
        };
        let mut steps = Csr::grouped(states, W::zero(), (0..self.steps.rows()).flat_map(row));
        steps.tidy();
        Self {
            steps,
            first: self.first.map(|first| sums(first, numbers, states)),
            last: sums(self.last, numbers, states),
            spent: if self.spent.is_empty() { Vec::new() } else { sums(self.spent, numbers, states) },
        }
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

    fn summary(&self, states: usize) -> String {
        let total = |counts: &[W]| counts.iter().map(W::nearest_f64).sum();
        let counts = [
            (total(self.first.as_deref().unwrap_or(self.steps.values_of(0))), "history", "histories"),
            (total(&self.steps.values), "step", "steps"),
            (states as f64, "state", "states"),
        ];
        counts
            .map(|(count, one, many)| format!("{} {}", figure(count), if count == 1.0 { one } else { many }))
            .join(", ")
    }

    /// Has each history go on to `exit`, which may be a new last state, if its last state is one that some history `moves` on from.
    fn add_exit(&mut self, exit: usize, moves: &[bool]) {
        let states = self.steps.rows();
        let mut steps = Csr::with_capacity(states + 1, self.steps.entries() + states);
        for (from, stopped) in self.last.iter().enumerate() {
            self.steps.row(from).for_each(|(to, count)| steps.push(to as u32, count.clone()));
            if from != exit && !stopped.is_zero() && moves[from] {
                steps.push(exit as u32, stopped.clone());
            }
            steps.end_row();
        }
        if exit == states {
            steps.end_row();
        }
        steps.tidy();
        self.steps = steps;
    }

    /// The jumps from each state over the time spent in it, and the jumps themselves.
    fn rates(&self, names: &Names) -> Result<(Csr<W>, Vec<f64>)> {
        let (mut rates, mut jumps) = (Csr::with_capacity(self.steps.rows(), self.steps.entries()), Vec::new());
        for from in 0..self.steps.rows() {
            let spent = self.spent.get(from).map_or_else(W::zero, W::from_fraction);
            for (to, count) in self.steps.row(from).filter(|(to, _)| *to != from) {
                if spent.is_zero() {
                    let fault = format!(
                        "{} is always left at the moment it is entered, so it has no rate; ",
                        quoted(&names.name(from))
                    );
                    return Err(Error::input(message![
                        fault,
                        "give finer times, or count steps without ",
                        Setting::Values.to("rates")
                    ]));
                }
                rates.push(to as u32, count.over(&spent));
                jumps.push(count.nearest_f64());
            }
            rates.end_row();
        }
        Ok((rates, jumps))
    }
}
