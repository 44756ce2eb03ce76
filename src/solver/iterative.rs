//! Runs a proposer under the certificate, and keeps what it sets up for the next right-hand side.

use super::bicgstab::Bicgstab;
use super::elimination::{Approximate, Factors};

use super::lu::Lu;
use super::matrix::Matrix;
use super::monitor::{Monitor, Proposer, Stall};
use super::multigrid::Hierarchy;
use super::refine::{FLOOR, Refiner};
use super::stationary::{Stationary, Sweep};
use super::swept::Swept;
use super::vectors::fill;
use crate::number::{Double, Number, Wide, log_error};

/// A method whose results need the certificate.
#[derive(Clone, Copy)]
pub enum Guess<'a> {
    Sweeps(Sweep),
    Lu,
    Swept,
    Multigrid,
    Factors(&'a Factors<f64>),
}

/// What one solve must deliver.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The log error allowed.
    pub tolerance: f64,
    pub transposed: bool,
    /// Whether x is at most 1, and an x under 2^-1100 may be given as anything that small.
    pub floored: bool,
}

pub struct Iterative {
    pub matrix: Matrix,
    /// Whether every state reaches every other.
    connected: bool,
    transpose: Option<Matrix>,
    lu: [Option<Lu>; 2],

    hierarchy: Option<Hierarchy>,
}

impl Iterative {
    pub fn new(matrix: Matrix, connected: bool) -> Self {
        Self { matrix, connected, transpose: None, lu: [None, None], hierarchy: None }
    }

    /// Returns x and its log error, for a b ≥ 0 that is not all zero.
    pub fn solve<N: Number>(
        &mut self,
        guess: Guess<'_>,
        b: &[N],
        demand: Demand,
        monitor: &mut Monitor,
    ) -> Result<(Vec<N>, f64), Stall> {
        let Demand { tolerance, transposed, floored } = demand;
        let support = (!self.connected && b.iter().any(N::is_zero)).then(|| {
            let mut support: Vec<bool> = b.iter().map(|value| !value.is_zero()).collect();
            let against =
                if transposed { &self.matrix } else { self.transpose.get_or_insert_with(|| self.matrix.transposed()) };
            against.spread(&mut support);
            support
        });
        let matrix =
            if transposed { self.transpose.get_or_insert_with(|| self.matrix.transposed()) } else { &self.matrix };
        let mut proposer: Box<dyn Proposer> = match guess {
            Guess::Sweeps(sweep) => Box::new(Stationary { matrix, sweep }),
            Guess::Lu => Box::new(&*self.lu[usize::from(transposed)].get_or_insert_with(|| Lu::new(matrix))),
            Guess::Swept => Box::new(Bicgstab(Swept::new(matrix))),
            Guess::Multigrid => {
                let hierarchy = self.hierarchy.get_or_insert_with(|| Hierarchy::new(&self.matrix));
                Box::new(Bicgstab(hierarchy.preconditioner(matrix, transposed)))
            }
            Guess::Factors(factors) => Box::new(Approximate { factors, transposed }),
        };
        // Scaled so that the largest b / D is about 2^256 or more: x has room to grow, and its small entries to shrink.
        let largest = (0..b.len()).map(|row| b[row].over(&N::from_f64(matrix.diagonal[row])));
        let largest = largest.reduce(|a, b| if b > a { b } else { a }).ok_or(Stall::Range)?.to_wide();
        let scale = if floored { largest.scale().min(0) } else { largest.scale() } - 1;
        let mut scaled = vec![Double::default(); b.len()];
        fill(&mut scaled, |row| b[row].to_wide().in_units_of(scale));
        let mut refiner = Refiner { matrix, proposer: &mut *proposer, monitor, support: support.as_deref() };
        let (x, bound) = refiner.solve(&scaled, -(-tolerance).exp_m1() * (1.0 - 1e-6))?;
        let is_zero = |row: usize| support.as_ref().is_some_and(|support| !support[row]);
        if !floored && (0..b.len()).any(|row| x[row].high < FLOOR && !is_zero(row)) {
            return Err(Stall::Range);
        }
        let mut values = vec![N::zero(); b.len()];
        fill(&mut values, |row| {
            let value = if x[row].high >= FLOOR || is_zero(row) { x[row] } else { FLOOR.into() };
            N::from_wide(Wide::new(value, scale))
        });
        Ok((values, log_error(bound) + N::UNIT))
    }
}
