//! What has happened by a time, and the time by which it has.

use super::partition::Partition;
use super::prepared::Engine;
use super::reward::Reward;
use crate::matrix::Dense;
use crate::message::{Error, Result, Setting, limits, message};
use crate::number::{Bounded, Number, Proven, Weight, Wide};
use crate::transient::{Gradient, Quantile, Stepper, Vectors, Wanted};

/// What to read at each time.
pub enum Observable<'a, W: Weight> {
    /// A reward's rate at that time, its total before then, or both. Once a walk has stopped it earns nothing.
    Reward(Reward<'a, W>, Wanted),
    /// The probability of being in each column's states. A walk stays where it has stopped.
    Occupancy(&'a Partition),
    /// The steps, or the time, spent in each column's states until then, while the walk has not stopped.
    TimeIn(&'a Partition),
}

/// The values to run through time.
struct Probes<N> {
    vectors: Vectors<N>,
    wanted: Vec<Wanted>,
    /// The columns that they take.
    width: usize,
}

impl<N: Number> Probes<N> {
    /// Gives the value's first column, unless it is all zeros.
    fn push(&mut self, wanted: Wanted, entries: impl Iterator<Item = (usize, Bounded<N>)>) -> Option<usize> {
        let mut entries = entries.filter(|(_, value)| !value.is_zero()).peekable();
        entries.peek()?;
        self.vectors.push(entries);
        self.wanted.push(wanted);
        self.width += wanted.count();
        Some(self.width - wanted.count())
    }
}

/// For each column of a result, the columns of the run that add up to it.
type Sources = Vec<[Option<usize>; 2]>;

impl<'a, W: Weight> Engine<'a, W> {
    /// A table for each observable, with a line for each start and each of `times`, which ascend.
    ///
    /// A result of 0 is exact. A subnormal one is positive, and may be off by a further 2e-320.
    pub fn transient(&self, observables: &[Observable<'_, W>], times: &[f64], tolerance: f64) -> Result<Vec<Proven>> {
        if self.has_epochs() {
            return self.transient_by_epochs(observables, times, tolerance);
        }
        let stepper = self.stepper();
        let mut probes = Probes { vectors: Vectors::default(), wanted: Vec::new(), width: 0 };
        let sources = Vec::from_iter(observables.iter().map(|observable| match observable {
            Observable::Reward(reward, wanted) => {
                let first = probes.push(*wanted, self.rates(&stepper, reward));
                (0..wanted.count()).map(|part| [first.map(|first| first + part), None]).collect()
            }
            Observable::Occupancy(parts) => self.push_occupancy(&stepper, parts, &mut probes),
            Observable::TimeIn(parts) => {
                let live = |column| parts.members(column).filter(|&state| stepper.place(state).is_some());
                let mut push = |column| probes.push(Wanted::Total, live(column).map(|state| (state, Bounded::one())));
                (0..parts.len()).map(|column| [push(column), None]).collect()
            }
        }));
        let lines = self.starts.len().saturating_mul(times.len());
        if let Some(count) =
            sources.iter().map(|columns| lines.saturating_mul(columns.len())).find(|&count| count > limits::VALUES)
        {
            let limit = format!(
                "{count} values is past the limit of {}; ask for fewer times, or report fewer states with ",
                limits::VALUES
            );
            return Err(Error::limit(message![limit, Setting::From]));
        }
        let courses =
            stepper.evaluate(&self.start_vectors(), &probes.vectors, &probes.wanted, times, 0.9 * tolerance)?;
        let table = |(observable, sources): (&Observable<'_, W>, &Sources)| {
            let mut table = gathered(&courses.table, sources);
            let mut error = courses.error + W::UNIT;
            if let Observable::Occupancy(parts) = observable {
                error = error.max(self.add_stopped_starts(&stepper, parts, times.len(), &mut table)) + W::UNIT;
            }
            let mut table = Proven::new(table.cells, sources.len(), error);
            if self.starts.underflows > 0 {
                table.error += self.starts.underflow_error(&table, self.most(&stepper, observable, times));
            }
            table
        };
        Ok(observables.iter().zip(&sources).map(table).collect())
    }

    /// No reading is greater than this.
    fn most(&self, stepper: &Stepper<'_, W>, observable: &Observable<'_, W>, times: &[f64]) -> f64 {
        let span = times.last().map_or(1.0, |last| last.max(1.0));
        match observable {
            Observable::Reward(reward, _) => {
                span * self.rates::<Wide>(stepper, reward).map(|(_, rate)| rate.value.nearest_f64()).fold(0.0, f64::max)
            }
            Observable::Occupancy(_) => 1.0,
            Observable::TimeIn(_) => span,
        }
    }

    /// Finds those quantiles of the time until a stop that some seconds' work can prove: exactly in steps, and to a
    /// relative `tolerance` with rates.
    pub fn quantiles(&self, quantiles: &mut [Quantile], tolerance: f64) -> Result<()> {
        if self.has_epochs() {
            return self.quantiles_by_epochs(quantiles, tolerance);
        }
        self.stepper().quantiles(&self.start_vectors(), quantiles, tolerance)
    }

    /// How a reward's total before a time, from one start, moves with one step's matrix.
    pub fn gradient(&self, row: usize, reward: &Reward<'_, W>, time: f64) -> Result<Gradient> {
        let (stepper, mut start, mut value) = (self.stepper(), Vectors::default(), Vectors::default());
        start.push(self.starts.shares::<W::Fine>(row).into_iter().map(|(state, share)| (state, share.to())));
        value.push(self.rates::<W::Fine>(&stepper, reward).map(|(state, rate)| (state, rate.to::<Wide>())));
        stepper.gradient(&start, &value, time)
    }

    /// About the multiply-adds of that, for each of some times.
    pub fn gradient_work(&self, times: &[f64]) -> f64 {
        let stepper = self.stepper();
        times.iter().map(|&time| stepper.gradient_work(time)).sum()
    }

    fn stepper(&self) -> Stepper<'a, W> {
        let mut is_stopped = vec![false; self.chain.state_count()];
        self.targets().iter().chain(&self.stops.avoided).for_each(|&state| is_stopped[state] = true);
        let discount = self.discount.as_ref().map(|(rate, _)| rate.clone());
        Stepper::new(self.chain, &|state| is_stopped[state], &self.starts.roots(), discount)
    }

    fn start_vectors<N: Number>(&self) -> Vectors<N> {
        let mut vectors = Vectors::default();
        (0..self.starts.len()).for_each(|row| _ = vectors.push(self.starts.shares(row)));
        vectors
    }

    fn rates<N: Number>(
        &self,
        stepper: &Stepper<'_, W>,
        reward: &Reward<'_, W>,
    ) -> impl Iterator<Item = (usize, Bounded<N>)> {
        let accrual = self.accrual();
        stepper.live().iter().map(move |&state| (state, accrual.rate(reward, state)))
    }

    /// What is in a column's live states now, and the total of what has flowed into its stopped ones.
    fn push_occupancy(&self, stepper: &Stepper<'_, W>, parts: &Partition, probes: &mut Probes<W::Fine>) -> Sources {
        let mut inflows = vec![Vec::<(usize, Bounded<W::Fine>)>::new(); parts.len()];
        let has_stops = !self.targets().is_empty() || !self.stops.avoided.is_empty();
        for &state in stepper.live().iter().filter(|_| has_stops) {
            let mut clock = None;
            for (to, weight) in self.chain.weights.row(state).filter(|(to, _)| stepper.place(*to).is_none()) {
                let Some(inflow) = parts.column_of(to).map(|column| &mut inflows[column]) else { continue };
                let clock = clock.get_or_insert_with(|| self.chain.clock(state)).clone();
                let mut flow = self.chain.per_time(Bounded::exact(weight.lift()), clock);
                if let Some((_, earlier)) = inflow.pop_if(|(from, _)| *from == state) {
                    flow = flow + earlier;
                }
                inflow.push((state, flow));
            }
        }
        let push = |(column, inflow): (usize, Vec<_>)| {
            let live = parts.members(column).filter(|&state| stepper.place(state).is_some());
            [
                probes.push(Wanted::Now, live.map(|state| (state, Bounded::one()))),
                probes.push(Wanted::Total, inflow.into_iter()),
            ]
        };
        inflows.into_iter().enumerate().map(push).collect()
    }

    /// Adds what starts in a stopped state, and returns the log error of that.
    fn add_stopped_starts(
        &self,
        stepper: &Stepper<'_, W>,
        parts: &Partition,
        times: usize,
        table: &mut Dense<W>,
    ) -> f64 {
        let mut worst = 0.0f64;
        for row in
            (0..self.starts.len()).filter(|&row| self.starts.states_of(row).any(|state| stepper.place(state).is_none()))
        {
            let mut shares = std::collections::BTreeMap::<usize, Bounded<W::Fine>>::new();
            for (state, share) in self.starts.shares(row) {
                if let Some(column) = parts.column_of(state).filter(|_| stepper.place(state).is_none()) {
                    let sum = shares.entry(column).or_insert_with(Bounded::zero);
                    *sum = sum.clone() + share;
                }
            }
            for (column, share) in shares {
                worst = worst.max(share.error + W::UNIT);
                let share = share.to::<W>().value;
                for line in row * times..(row + 1) * times {
                    table.row_mut(line)[column] = table.row(line)[column].plus(&share);
                }
            }
        }
        worst
    }
}

fn gathered<W: Weight>(run: &Dense<W>, sources: &Sources) -> Dense<W> {
    let mut cells = Vec::with_capacity(run.rows * sources.len());
    for line in (0..run.rows).map(|line| run.row(line)) {
        cells.extend(sources.iter().map(|source| match *source {
            [Some(first), Some(second)] => line[first].plus(&line[second]),
            [Some(only), None] | [None, Some(only)] => line[only].clone(),
            [None, None] => W::zero(),
        }));
    }
    Dense { rows: run.rows, width: sources.len(), cells }
}
