//! A stiff chain, cut at the few states where it spends its time.
//!
//! With the hubs made absorbing, the rest is left quickly, so the chance of each way out can be proven entry by entry,
//! however small. Those chances make a small chain on the hubs, which is eliminated. Nothing is ever subtracted.

use super::propagation::{gather, send, tabulated};
use super::rounding::of_disturbed_rows;
use super::{Form, RightSide, Solution};
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Number, Wide};
use crate::solver::batch::Grain;

type Entry = Bounded<Wide>;

/// Proven solves for a chain whose last state stands for all that is outside it.
pub trait Pieces {
    fn weights(&self) -> &Csr<f64>;
    /// Fills in x on the states that are neither hubs nor outside.
    fn solve_rest(&mut self, x: &mut [Entry], form: Form<'_, Wide>, tolerance: f64) -> Result<()>;
    /// Solves a small chain for `b`, in place, and returns the log error. Each row's last weight is its leak.
    fn eliminate(&self, rows: &[Vec<Wide>], b: &mut [Wide], transposed: bool) -> Result<f64>;
}

pub struct Hubs {
    states: Vec<usize>,
    /// For each hub, every state's chance that it is the first hub reached.
    chances: Vec<Solution<Wide>>,
    /// The hubs' weights to each other and to the outside, by way of the rest.
    rows: Vec<Vec<Wide>>,
    rows_error: f64,
    /// The log error allowed in each solve of the rest.
    share: f64,
    /// The log error that the solutions are to have.
    pub tolerance: f64,
}

impl Hubs {
    pub fn new(pieces: &mut dyn Pieces, states: Vec<usize>, tolerance: f64) -> Result<Self> {
        // Each hub's row counts twice, and two more solves lie on the way to any value.
        let (size, share) = (pieces.weights().rows(), tolerance / (2 * states.len() + 3) as f64);
        let (mut chances, mut rows, mut rows_error) = (Vec::new(), vec![Vec::new(); states.len()], 0.0f64);
        // The chance of the outside is the likeliest to fail, so it goes first.
        for &end in std::iter::once(&(size - 1)).chain(states.iter().rev()) {
            let mut x = vec![Entry::zero(); size];
            x[end] = Entry::exact(Wide::one());
            pieces.solve_rest(&mut x, Form::Direct(&RightSide::Zeros), share)?;
            for (row, &hub) in rows.iter_mut().zip(&states) {
                // A way back to the same hub is a loop, and no part of the system.
                let weight = gather(&x, Entry::zero(), pieces.weights().row(hub).filter(|_| hub != end));
                rows_error = rows_error.max(weight.error);
                row.insert(0, weight.value);
            }
            if end < size - 1 {
                chances.insert(0, tabulated(Grain::new(size - 1, 0), |state| x[state].clone()));
            }
        }
        Ok(Self { states, chances, rows, rows_error, share, tolerance })
    }

    /// x is what is earned before the first hub, and then that hub's x.
    pub fn solve(&self, pieces: &mut dyn Pieces, b: &(dyn Fn(usize) -> Wide + Sync)) -> Result<Solution<Wide>> {
        let size = pieces.weights().rows();
        let mut before = vec![Entry::zero(); size];
        pieces.solve_rest(&mut before, Form::Direct(&RightSide::Each(&|state| Entry::exact(b(state)))), self.share)?;
        let earned = |hub: usize| gather(&before, Entry::exact(b(hub)), pieces.weights().row(hub));
        let at_hubs = self.on_hubs(pieces, &earned, false)?;
        Ok(tabulated(Grain::new(size - 1, 0), |state| {
            let terms = at_hubs.iter().enumerate().map(|(hub, x)| x.times(&self.chance(hub, state)));
            terms.fold(before[state].clone(), |sum, term| sum.plus(&term))
        }))
    }

    /// What enters anywhere is carried to the hubs, and the rest is then fed by them too.
    pub fn solve_transposed(&self, pieces: &mut dyn Pieces, b: &dyn Fn(usize) -> Wide) -> Result<Solution<Wide>> {
        let size = pieces.weights().rows();
        let mut x = Vec::from_iter((0..size - 1).map(b).chain([Wide::zero()]).map(Entry::exact));
        let arriving = |hub: usize| {
            let hub = self.states.partition_point(|&other| other < hub);
            (0..size - 1).fold(Entry::zero(), |sum, state| sum.plus(&x[state].times(&self.chance(hub, state))))
        };
        let at_hubs = self.on_hubs(pieces, &arriving, true)?;
        self.states.iter().zip(&at_hubs).for_each(|(&hub, value)| send(&mut x, value, pieces.weights().row(hub)));
        pieces.solve_rest(&mut x, Form::Transposed, self.share)?;
        self.states.iter().zip(at_hubs).for_each(|(&hub, value)| x[hub] = value);
        Ok(tabulated(Grain::new(size - 1, 0), |state| x[state].clone()))
    }

    fn chance(&self, hub: usize, state: usize) -> Entry {
        Bounded::new(self.chances[hub].0[state], self.chances[hub].1)
    }

    fn on_hubs(&self, pieces: &dyn Pieces, b: &dyn Fn(usize) -> Entry, transposed: bool) -> Result<Vec<Entry>> {
        let (mut x, errors): (Vec<Wide>, Vec<f64>) =
            self.states.iter().map(|&hub| b(hub)).map(|b| (b.value, b.error)).unzip();
        let own = pieces.eliminate(&self.rows, &mut x, transposed)? + of_disturbed_rows(x.len(), self.rows_error);
        let error = errors.into_iter().fold(0.0, f64::max) + own;
        Ok(x.into_iter().map(|value| Bounded::new(value, error)).collect())
    }
}
