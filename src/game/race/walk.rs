//! One player alone, stepped go by go. A *go* lasts until the spinner is passed on.

use std::collections::VecDeque;

use super::forecast::{Meter, WORK_PER_SPIN};
use super::series::Series;
use crate::game::rules::{Outcome, Rules};
use crate::message::Result;
use crate::number::Number;

/// What all walks on one board share.
pub struct Spinner<'a, N> {
    pub rules: &'a Rules,
    chances: Vec<N>,
    /// Chances under this are dropped, and counted as lost.
    pub least: N,
    /// Where a spin's results gather, by whether the go is over; all zero between spins.
    scratch: [Vec<N>; 2],
    pub meter: Meter<'a>,
    /// The units of error that a spin adds to a square's chance.
    roundings: usize,
}

impl<'a, N: Number> Spinner<'a, N> {
    pub fn new(rules: &'a Rules, least: N, meter: Meter<'a>) -> Self {
        let mut arrivals = vec![0; rules.squares() + 1];
        (0..rules.squares())
            .flat_map(|from| rules.outcomes(from))
            .for_each(|outcome| arrivals[outcome.square().unwrap_or(rules.squares())] += 1);
        let scratch = [(); 2].map(|()| vec![N::zero(); rules.squares()]);
        Self {
            rules,
            chances: rules.chances(),
            least,
            scratch,
            meter,
            roundings: arrivals.into_iter().max().unwrap_or(0) + 4,
        }
    }

    /// Spins once from `mass`. Gives the mass that spins again, the mass that passes, and the chance of winning.
    fn spin(&mut self, mass: &Series<N>) -> ([Series<N>; 2], N) {
        let (mut won, mut reach) = (N::zero(), [(usize::MAX, 0); 2]);
        for (square, mass) in mass.entries().filter(|(_, mass)| !mass.is_zero()) {
            for (outcome, chance) in self.rules.outcomes(square).zip(&self.chances) {
                let Some(to) = outcome.square() else {
                    won.add_product(mass, chance);
                    continue;
                };
                let side = usize::from(matches!(outcome, Outcome::Pass(_)));
                self.scratch[side][to].add_product(mass, chance);
                reach[side] = (reach[side].0.min(to), reach[side].1.max(to + 1));
            }
        }
        self.meter.work += mass.terms.len() * self.chances.len() + WORK_PER_SPIN;
        let gathered = std::array::from_fn(|side| {
            let (first, end) = (reach[side].0.min(reach[side].1), reach[side].1);
            let terms = self.scratch[side][first..end].iter_mut().map(|slot| std::mem::replace(slot, N::zero()));
            Series { first, terms: terms.collect() }
        });
        (gathered, won)
    }
}

pub struct Walk<N> {
    /// The chance of each square, for each number of turns taken from `turns` up.
    layers: VecDeque<Series<N>>,
    turns: usize,
    /// By turns taken: the chance of not having finished before the last go, after it, and of finishing in it.
    pub before: Series<N>,
    pub after: Series<N>,
    pub finished: Series<N>,
    /// All the mass that has been dropped.
    pub lost: N,
    /// The units of error in any of the chances.
    pub roundings: usize,
    /// The most spins on a path, and the most turns on one, dropped paths included.
    pub spins: usize,
    pub most_turns: usize,
}

impl<N: Number> Walk<N> {
    pub fn new(square: usize) -> Self {
        let (before, after, finished) = (Series::default(), Series::certain(0), Series::default());
        let layers = [Series::certain(square)].into();
        Self { layers, turns: 0, before, after, finished, lost: N::zero(), roundings: 0, spins: 0, most_turns: 0 }
    }

    /// Takes one go, unless the work passes its limit first.
    pub fn advance(&mut self, spinner: &mut Spinner<'_, N>) -> Result<()> {
        let counts = spinner.rules.respin_counts;
        let (mut waiting, mut again) = (std::mem::take(&mut self.layers), Series::default());
        let (mut layer, mut spins) = (0, 0);
        self.finished = Series::default();
        while !(waiting.is_empty() && again.is_empty()) {
            again.add(&waiting.pop_front().unwrap_or_default(), &N::one(), 0);
            let ([kept, passed], won) = spinner.spin(&again);
            self.layers.resize_with(layer + 1, Series::default);
            self.layers[layer].add(&passed, &N::one(), 0);
            self.finished.add(&Series::certain(self.turns + layer + 1), &won, 0);
            self.most_turns = self.most_turns.max(self.turns + layer + 1);
            again = kept;
            again.trim(&spinner.least, &mut self.lost);
            (layer, spins) = (layer + usize::from(counts), spins + 1);
            spinner.meter.check()?;
        }
        self.turns += 1;
        self.layers.iter_mut().for_each(|layer| layer.trim(&spinner.least, &mut self.lost));
        while self.layers.front().is_some_and(Series::is_empty) {
            self.layers.pop_front();
            self.turns += 1;
        }
        while self.layers.back().is_some_and(Series::is_empty) {
            self.layers.pop_back();
        }
        let after = Series { first: self.turns, terms: self.layers.iter().map(Series::sum).collect() };
        self.before = std::mem::replace(&mut self.after, after);
        self.spins = if counts { self.most_turns } else { self.spins + spins };
        self.roundings = self.spins * spinner.roundings + 30;
        Ok(())
    }
}
