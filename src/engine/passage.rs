//! Mean first passage and return times. They take the chain as it is, so the engine must have no stops.

use super::precision::{Want, in_enough_precision};
use super::prepared::{Engine, Stops};
use super::reward::Reward;
use super::starts::Starts;
use super::total::Paths;
use crate::chain::Time;
use crate::graph::Reach;
use crate::matrix::Dense;
use crate::message::Result;
use crate::number::{Bounded, Number, Proven, Weight};
use crate::parallel::larger;
use crate::solver::{Problem, RightSide};

impl<W: Weight> Engine<'_, W> {
    /// From each start, the mean time until each state is first reached. It is 0 where that is the start itself, and
    /// also where it is not sure.
    pub fn passage(&mut self, tolerance: f64) -> Result<Proven> {
        in_enough_precision!(tolerance, self.passage_in(tolerance)).map(|found| self.with_weight_error(2.0, found))
    }

    /// For each state, the mean time from entering it, or from a step in it, until the next such. It is 0 where that
    /// is not sure.
    pub fn return_times(&mut self, tolerance: f64) -> Result<Proven> {
        in_enough_precision!(tolerance, self.return_times_in(tolerance)).map(|found| self.with_weight_error(2.0, found))
    }

    fn return_times_in<N: Number>(&mut self, tolerance: f64) -> Result<Proven> {
        let (chain, classes) = (self.chain, self.closed_classes());
        let mut times = vec![Bounded::<N>::zero(); chain.state_count()];
        for (class, shares) in classes.iter().zip(self.class_shares::<N>(&classes, tolerance)?) {
            for (state, share) in class.iter().map(|&state| state as usize).zip(shares) {
                let entries = if chain.time == Time::Discrete { share } else { share * chain.exit_weight(state) };
                if !entries.is_zero() {
                    times[state] = Bounded::one() / entries;
                }
            }
        }
        Ok(Proven::collect(1, times.into_iter()))
    }

    fn passage_in<N: Number>(&mut self, tolerance: f64) -> Result<Proven> {
        let size = self.chain.state_count();
        let roots = self.starts.roots().into_owned();
        // A row for each state that a start may be in.
        let (mut times, mut worst) = (Dense::<N>::zeros(roots.len(), size), 0.0);
        for class in self.closed_classes() {
            let (found, error) = self.passage_into::<N>(&class, &roots, tolerance)?;
            worst = larger(worst, error);
            for row in 0..roots.len() {
                class.iter().zip(found.row(row)).for_each(|(&to, time)| times.row_mut(row)[to as usize] = time.clone());
            }
        }
        for to in self.states(Reach::Zero).iter().map(|&state| state as usize) {
            let mut engine = self.with(Starts::at(roots.clone()), Stops::at(vec![to]));
            let found = engine.total_in::<N>(
                &[Reward::Time],
                Paths::Sure,
                Want { floored: false, ..Want::at_starts(tolerance) },
            )?;
            worst = larger(worst, found.error);
            (0..roots.len()).for_each(|row| times.row_mut(row)[to] = found.at(row, 0).value);
        }
        let own = self.starts.states.len();
        if self.starts.mix.is_some() {
            let shares = self.starts.shares::<N>(own);
            for to in 0..size {
                let time = |at: usize| Bounded::new(times.row(own + at)[to].clone(), worst);
                let is_sure =
                    shares.iter().enumerate().all(|(at, (state, _))| *state == to || !time(at).value.is_zero());
                let terms =
                    shares.iter().enumerate().filter(|_| is_sure).map(|(at, (_, share))| share.clone() * time(at));
                let mean = Bounded::total(terms);
                worst = if mean.error.is_finite() { worst } else { f64::INFINITY };
                times.row_mut(own)[to] = mean.value;
            }
            worst += 12.0 * N::UNIT;
            times.cells.truncate((own + 1) * size);
        }
        Ok(Proven::new(times.cells, size, worst))
    }

    /// From each root to each state of a closed class: the time to get there, and then that within it.
    fn passage_into<N: Number>(&self, class: &[u32], roots: &[usize], tolerance: f64) -> Result<(Dense<N>, f64)> {
        let chain = self.chain;
        let members = Vec::from_iter(class.iter().map(|&state| state as usize));
        let clocks = Vec::from_iter(members.iter().map(|&state| chain.clock::<N>(state)));
        let of_clocks = clocks.iter().map(|clock| clock.error).fold(0.0, larger);
        let clocks = Vec::from_iter(clocks.into_iter().map(|clock| clock.value));
        let (within, error) = Problem::passage(&chain.weights, class, &clocks, 0.45 * tolerance)?;
        if roots == members {
            let error =
                if within.cells.iter().all(|time| time.is_zero() || time.in_range()) { error } else { f64::INFINITY };
            return Ok((within, error + of_clocks));
        }
        let mut engine = self.with(Starts::at(roots.to_vec()), Stops::at(members.clone()));
        let want = Want { floored: false, ..Want::at_starts(0.5 * tolerance) };
        let found = engine.tabulate::<N>(class.len(), want, &mut |engine, columns| {
            let mut x = engine.zeros(columns.len());
            for (place, &state) in members.iter().enumerate() {
                x.values.row_mut(state).clone_from_slice(&within.row(place)[columns.clone()]);
                x.errors[state] = error + of_clocks;
            }
            let clock = if chain.time == Time::Discrete { RightSide::RowSums } else { RightSide::Ones };
            engine.solve(&[Reach::One], &mut x, &clock, want).map(|()| x)
        })?;
        let cells =
            itertools::iproduct!(0..roots.len(), 0..class.len()).map(|(row, column)| found.at(row, column).value);
        Ok((Dense { rows: roots.len(), width: class.len(), cells: cells.collect() }, found.error))
    }
}
