//! A stiff chain, censored to the few states where it spends its time: its hubs.
//!
//! With the hubs made absorbing, the rest is left quickly, so the probability of each way out can be proven entry by
//! entry, however small. Those make a small chain on the hubs, which is eliminated. Nothing is ever subtracted.

use super::propagation::{Unknowns, listed};
use super::rounding::of_disturbed_rows;
use super::{Form, RightSide};
use crate::matrix::Csr;
use crate::message::Result;
use crate::number::{Bounded, Wide};
use crate::solver::batch::Grain;

type Entry = Bounded<Wide>;
/// A vector, and the log error of its every entry.
type Column = (Vec<Wide>, f64);

/// Proven solves for a chain whose last state stands for all that is outside it.
pub trait Pieces {
    fn weights(&self) -> &Csr<f64>;
    /// Fills in x on the states that are neither hubs nor outside.
    fn solve_rest(&mut self, x: &mut Unknowns<Wide>, form: Form<'_, Wide>, tolerance: f64) -> Result<()>;
    /// Solves a small chain for `b`. Each row's last weight is its exit weight.
    fn eliminate(&self, rows: &[Vec<Wide>], b: Vec<Wide>, transposed: bool) -> Result<Column>;
}

pub struct Hubs {
    states: Vec<usize>,
    /// For each hub, every state's probability that it is the first hub reached.
    probabilities: Vec<Column>,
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
        let (mut probabilities, mut rows, mut rows_error) = (Vec::new(), vec![Vec::new(); states.len()], 0.0f64);
        // The solve for the outside is the likeliest to fail, so it goes first.
        for &end in std::iter::once(&(size - 1)).chain(states.iter().rev()) {
            let mut x = Unknowns::zeros(size, 1);
            x.set(end, 0, Entry::one());
            pieces.solve_rest(&mut x, Form::Direct(&RightSide::Zeros), share)?;
            for (row, &hub) in rows.iter_mut().zip(&states) {
                // A way back to the same hub is a loop, and no part of the system.
                let weight = x.weighted(0, Entry::zero(), pieces.weights().row(hub).filter(|_| hub != end));
                rows_error = rows_error.max(weight.error);
                row.insert(0, weight.value);
            }
            if end < size - 1 {
                probabilities.insert(0, listed(Grain::new(size - 1, 0), |state| x.at(state, 0)));
            }
        }
        Ok(Self { states, probabilities, rows, rows_error, share, tolerance })
    }

    /// x is what is earned before the first hub, and then that hub's x.
    pub fn solve(&self, pieces: &mut dyn Pieces, b: &(dyn Fn(usize) -> Wide + Sync)) -> Result<Column> {
        let size = pieces.weights().rows();
        let mut before = Unknowns::zeros(size, 1);
        let each = |state: usize, row: &mut [Wide]| {
            row[0] = b(state);
            0.0
        };
        pieces.solve_rest(&mut before, Form::Direct(&RightSide::Each(&each)), self.share)?;
        let earned = |hub: usize| before.weighted(0, Entry::exact(b(hub)), pieces.weights().row(hub));
        let at_hubs = self.on_hubs(pieces, &earned, false)?;
        Ok(listed(Grain::new(size - 1, 0), |state| {
            let terms = at_hubs.iter().enumerate().map(|(hub, &x)| x * self.probability(hub, state));
            terms.fold(before.at(state, 0), |sum, term| sum + term)
        }))
    }

    /// What enters anywhere is carried to the hubs, and the rest is then fed by them too.
    pub fn solve_transposed(&self, pieces: &mut dyn Pieces, b: &dyn Fn(usize) -> Wide) -> Result<Column> {
        let size = pieces.weights().rows();
        let mut x = Unknowns::zeros(size, 1);
        for state in 0..size - 1 {
            x.set(state, 0, Entry::exact(b(state)));
        }
        let arriving = |hub: usize| {
            let hub = self.states.partition_point(|&other| other < hub);
            (0..size - 1).fold(Entry::zero(), |sum, state| sum + x.at(state, 0) * self.probability(hub, state))
        };
        let at_hubs = self.on_hubs(pieces, &arriving, true)?;
        for (&hub, own) in self.states.iter().zip(&at_hubs) {
            x.send(&[own.value], own.error, pieces.weights().row(hub));
        }
        pieces.solve_rest(&mut x, Form::Transposed, self.share)?;
        for (&hub, own) in self.states.iter().zip(at_hubs) {
            x.set(hub, 0, own);
        }
        Ok(listed(Grain::new(size - 1, 0), |state| x.at(state, 0)))
    }

    fn probability(&self, hub: usize, state: usize) -> Entry {
        Bounded::new(self.probabilities[hub].0[state], self.probabilities[hub].1)
    }

    fn on_hubs(&self, pieces: &dyn Pieces, b: &dyn Fn(usize) -> Entry, transposed: bool) -> Result<Vec<Entry>> {
        let (b, errors): (Vec<Wide>, Vec<f64>) =
            self.states.iter().map(|&hub| b(hub)).map(|b| (b.value, b.error)).unzip();
        let (x, own) = pieces.eliminate(&self.rows, b, transposed)?;
        let error = errors.into_iter().fold(0.0, f64::max) + own + of_disturbed_rows(x.len(), self.rows_error);
        Ok(x.into_iter().map(|value| Bounded::new(value, error)).collect())
    }
}
