//! What was counted in some histories, and the chain that it gives.

use crate::chain::{Builder, INITIAL, Mix, Sample, Time};
use crate::format::draft::lookalikes::Roster;
use crate::format::draft::renaming;
use crate::format::notes::Notes;
use crate::format::options::{ReadOptions, Reading, Values};
use crate::matrix::Csr;
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result, Setting, message};
use crate::names::{NameSet, Names};
use crate::number::{Fraction, Weight};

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
    pub fn finish(mut self, mut names: NameSet, mut notes: Notes, options: &ReadOptions) -> Result<Reading<W>> {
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
        let has_row: Vec<bool> = (0..names.len()).map(|state| !self.steps.span(state).is_empty()).collect();
        Roster { names: &names, has_row: &has_row, options }.check_list(false)?;
        if let Some(exit) = &options.exit {
            self.add_exit(names.intern(exit));
            notes.note(format!("a history that just stops goes on to {}", quoted(exit)));
        }
        let names = Names::Listed(names);
        let mut unobserved = renaming::unobserved(&self.steps, &names, options);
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
        renaming::check_ends(&chain, options)?;
        renaming::drop_from(&mut chain, &options.drop, options, &mut notes)?;
        Ok(notes.with(chain))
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

    /// Has each history go on to `exit`, which may be a new last state, unless no history ever leaves its last state.
    fn add_exit(&mut self, exit: usize) {
        let states = self.steps.rows();
        let mut steps = Csr::with_capacity(states + 1, self.steps.entries() + states);
        for (from, stopped) in self.last.iter().enumerate() {
            self.steps.row(from).for_each(|(to, count)| steps.push(to as u32, count.clone()));
            if from != exit && !stopped.is_zero() && self.steps.row(from).any(|(to, _)| to != from) {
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
