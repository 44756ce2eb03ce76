//! Gauss–Seidel and Jacobi sweeps, as the textbooks have them.

use super::{Goal, Monitor, Proposer};
use crate::matrix::Csr;
use crate::parallel::{fill, largest};
use crate::solver::failure::Failure;
use crate::solver::proof::equations::Equations;

pub enum Sweep {
    /// Each row sees the new values of those before it. A transposed system is swept from its last row.
    GaussSeidel,
    /// Each row sees only the last sweep's values.
    Jacobi,
}

pub struct Stationary {
    chances: Csr<f64>,
    sweep: Sweep,
    is_transposed: bool,
    /// The change, as a share of x, under which `f64` sees only its own rounding.
    noise: f64,
}

impl Stationary {
    pub fn new(equations: &Equations<'_>, sweep: Sweep) -> Self {
        let (Equations { rows, diagonal, .. }, is_transposed) = (equations, !equations.is_a_chain());
        let (mut chances, mut widest) = (Csr::with_capacity(rows.size(), rows.entries()), 0);
        for (row, diagonal) in diagonal.iter().enumerate() {
            rows.inner(row).for_each(|(to, weight)| chances.push(to as u32, weight / diagonal));
            chances.end_row();
            widest = chances.span(row).len().max(widest);
        }
        Self { chances, sweep, is_transposed, noise: f64::EPSILON * (4.0 + (widest as f64).sqrt()) }
    }

    #[inline(always)]
    fn value(&self, row: usize, b: &[f64], x: &[f64]) -> f64 {
        self.chances.row(row).fold(b[row], |sum, (to, chance)| sum + chance * x[to])
    }
}

impl Proposer for Stationary {
    fn propose(&mut self, b: &mut [f64], goal: Goal<'_>, monitor: &mut Monitor) -> Result<(), Failure> {
        let mut x = vec![0.0; b.len()];
        let outcome = self.iterate(b, &mut x, goal, monitor);
        b.copy_from_slice(&x);
        outcome
    }
}

impl Stationary {
    fn iterate(&self, b: &[f64], x: &mut Vec<f64>, goal: Goal<'_>, monitor: &mut Monitor) -> Result<(), Failure> {
        let (mut spare, mut next_look) = (vec![0.0; b.len()], 1);
        let mut strictness = spare.clone();
        goal(0, &mut strictness);
        loop {
            monitor.step()?;
            if let Sweep::GaussSeidel = self.sweep {
                for row in (0..b.len()).map(|at| if self.is_transposed { b.len() - 1 - at } else { at }) {
                    x[row] = self.value(row, b, x);
                }
            } else {
                fill(&mut spare, |row| self.value(row, b, x));
                std::mem::swap(x, &mut spare);
            }
            // A look costs as much as a sweep, so looks grow rarer.
            if monitor.done() < next_look && !monitor.is_spent() {
                continue;
            }
            next_look = monitor.done() + 1 + monitor.done() / 8;
            fill(&mut spare, |row| (self.value(row, b, x) - x[row]).abs());
            let excess = largest(b.len(), |row| spare[row] * strictness[row]);
            monitor.record_excess(excess);
            let [change, size] = [&spare, &*x].map(|values| largest(b.len(), |row| values[row].abs()));
            match excess.min(change / (self.noise * size)) {
                ..=1.0 => break,
                to_go => monitor.judge(spare.iter().sum(), to_go)?,
            }
        }
        Ok(())
    }
}
