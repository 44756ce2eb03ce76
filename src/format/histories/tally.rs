//! What was counted in some histories.

use crate::matrix::Csr;
use crate::message::words::{figure, quoted};
use crate::message::{Error, Result, Setting, message};
use crate::names::Names;
use crate::number::{Fraction, Number, Weight};

#[derive(PartialEq)]
pub struct StepCounts<W> {
    /// How often each state followed each. Its rows are tidy.
    pub steps: Csr<W>,
    /// How many histories began in each state. Without this, all began in state 0.
    pub first: Option<Vec<W>>,
    /// How many ended in each.
    pub last: Vec<W>,
    /// The time that was spent in each state, where rates are wanted.
    pub spent: Vec<Fraction>,
}

impl StepCounts<f64> {
    pub fn lifted<W: Weight>(self) -> StepCounts<W> {
        let Self { steps, first, last, spent } = self;
        let lift = |counts: Vec<f64>| counts.into_iter().map(W::from_f64).collect();
        StepCounts { steps: steps.map(W::from_f64), first: first.map(lift), last: lift(last), spent }
    }
}

impl<W: Weight> StepCounts<W> {
    /// The same counts, where state `k` has become `numbers[k]`.
    pub fn joined(self, numbers: &[u32], states: usize) -> Self {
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

    pub fn summary(&self, states: usize) -> String {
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

    /// Has each history go on to `exit`, which may be a new last state, if some history `moves` on from where it stopped.
    pub fn add_exit(&mut self, exit: usize, moves: &[bool]) {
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
    pub fn rates(&self, names: &Names) -> Result<(Csr<W>, Vec<f64>)> {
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
