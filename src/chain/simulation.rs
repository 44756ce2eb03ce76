//! Random paths of a chain, by Walker's alias method. Nothing here is proven.

use fastrand::Rng;

use super::{Chain, Mix, Time};
use crate::message::{Error, Result};
use crate::parallel::{self, pool};

/// About so many steps are one thread's share at a time.
const PIECE: usize = 1 << 15;

/// One of a row's equally likely slots, which is shared by two states.
#[derive(Clone, Copy, Debug)]
struct Slot {
    /// The share of the first state, out of 2^64.
    share: u64,
    states: [u32; 2],
}

/// A chain made ready to be sampled. A path depends only on the seed and on its own number, and not on the threads.
#[derive(Clone, Debug)]
pub struct Simulation<'a> {
    pub(crate) chain: &'a Chain,
    /// A row of slots for each state, which is empty where a path stops; and then one for the start.
    offsets: Vec<u32>,
    slots: Vec<Slot>,
    /// Empty in discrete time.
    exit_rates: Vec<f64>,
    seed: u64,
}

impl Chain {
    /// Paths from `start` until one of `targets`, which by default are the absorbing states.
    ///
    /// ```
    /// use kumquat::{Chain, Mix, Time};
    ///
    /// let die = Chain::from_transitions(2, [(0, 0, 5.0), (0, 1, 1.0)], Time::Discrete)?;
    /// let simulation = die.simulation(&Mix::new([(0, 1.0)])?, None, 7)?;
    /// let rolls: f64 = (0..10_000).filter_map(|number| simulation.path(number).last()).map(|(time, _)| time).sum();
    /// assert!((rolls / 10_000.0 - 6.0).abs() < 0.3);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn simulation(&self, start: &Mix, targets: Option<&[usize]>, seed: u64) -> Result<Simulation<'_>> {
        self.refuse_changes("simulated")?;
        let mut is_target = vec![false; self.state_count()];
        let targets = targets.map_or_else(|| self.absorbing_states(), <[usize]>::to_vec);
        self.check_states(&targets)?;
        start.weights.iter().try_for_each(|(state, _)| self.check_states(&[*state]))?;
        targets.into_iter().for_each(|state| is_target[state] = true);
        let has_rates = self.time == Time::Continuous;
        let slots = Vec::with_capacity(self.transition_count() + start.weights.len());
        let mut simulation = Simulation { chain: self, offsets: vec![0], slots, exit_rates: Vec::new(), seed };
        let (mut row, mut waiting) = (Vec::new(), Default::default());
        for (state, is_target) in is_target.into_iter().enumerate() {
            row.clear();
            if !is_target {
                row.extend(
                    self.transitions(state).filter(|(to, _)| !has_rates || *to != state).map(|(to, &w)| (to, w)),
                );
                row.extend((row.is_empty() && !has_rates).then_some((state, 1.0)));
            }
            let total = simulation.push_row(&mut row, &mut waiting);
            simulation.exit_rates.extend(has_rates.then_some(total));
        }
        simulation.push_row(&mut start.weights.clone(), &mut waiting);
        Ok(simulation)
    }
}

impl Simulation<'_> {
    /// Shares out (state, weight) among as many slots, as Vose does, and gives the total weight.
    fn push_row(&mut self, row: &mut [(usize, f64)], [light, heavy]: &mut [Vec<usize>; 2]) -> f64 {
        let (total, count): (f64, f64) = (row.iter().map(|entry| entry.1).sum(), row.len() as f64);
        let first = self.slots.len();
        light.clear();
        heavy.clear();
        for (at, (state, weight)) in row.iter_mut().enumerate() {
            *weight = *weight / total * count;
            if *weight < 1.0 {
                light.push(at)
            } else {
                heavy.push(at)
            }
            self.slots.push(Slot { share: u64::MAX, states: [*state as u32; 2] });
        }
        while let (Some(taker), Some(&giver)) = (light.pop(), heavy.last()) {
            let slot = &mut self.slots[first + taker];
            slot.share = (row[taker].1 * u64::MAX as f64) as u64;
            slot.states[1] = row[giver].0 as u32;
            row[giver].1 -= 1.0 - row[taker].1;
            if row[giver].1 < 1.0 {
                light.extend(heavy.pop());
            }
        }
        self.offsets.push(self.slots.len() as u32);
        total
    }

    #[inline(always)]
    fn draw(&self, row: usize, random: &mut Rng) -> Option<usize> {
        let slots = &self.slots[self.offsets[row] as usize..self.offsets[row + 1] as usize];
        // The product's high half picks the slot, and its low half is as uniform as the draw.
        let product = u128::from(random.u64(..)) * slots.len() as u128;
        let slot = slots.get((product >> 64) as usize)?;
        Some(slot.states[usize::from(product as u64 >= slot.share)] as usize)
    }

    /// A path's (time, state), from time 0 until a target, or for ever. With rates each is a jump to another state.
    pub fn path(&self, number: u64) -> impl Iterator<Item = (f64, usize)> {
        let mut random = Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ number).fork();
        let start = self.draw(self.offsets.len() - 2, &mut random).map(|state| (0.0, state));
        std::iter::successors(start, move |&(time, state)| {
            let next = self.draw(state, &mut random)?;
            let stay = self.exit_rates.get(state).map_or(1.0, |rate| -(-random.f64()).ln_1p() / rate);
            Some((time + stay, next))
        })
    }

    /// Fills rows of `steps` + 1 cells with the states of the first paths, on all threads. A path that has ended stays.
    pub fn fill_states(&self, steps: usize, cells: &mut [i64]) -> Result<()> {
        self.fill(steps, cells, |_, state| state as i64)
    }

    /// Likewise with the times at which those states are entered.
    pub fn fill_times(&self, steps: usize, cells: &mut [f64]) -> Result<()> {
        self.fill(steps, cells, |time, _| time)
    }

    fn fill<T: Clone + Send>(
        &self,
        steps: usize,
        cells: &mut [T],
        cell: impl Fn(f64, usize) -> T + Sync,
    ) -> Result<()> {
        let length = steps.checked_add(1).filter(|length| cells.len().is_multiple_of(*length));
        let length = length.ok_or_else(|| Error::input("the cells are not whole paths"))?;
        let each = PIECE.div_ceil(length);
        let work = |piece: usize, cells: &mut [T]| {
            for (number, row) in (piece * each..).zip(cells.chunks_mut(length)) {
                let (mut path, mut filled) = (self.path(number as u64), 0);
                for part in row.chunks_mut(PIECE) {
                    pool::check()?;
                    for (slot, (time, state)) in part.iter_mut().zip(&mut path) {
                        *slot = cell(time, state);
                        filled += 1;
                    }
                }
                let last = row[filled - 1].clone();
                row[filled..].fill(last);
            }
            Ok(())
        };
        parallel::side_by_side(cells.len() > 4 * PIECE, cells.chunks_mut(each * length), work).into_iter().collect()
    }
}
