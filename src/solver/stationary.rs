//! Gauss–Seidel and Jacobi sweeps.

use super::matrix::Matrix;
use super::monitor::{Monitor, Proposer, Stall, noise_floor};
use super::vectors::{fill, largest};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sweep {
    /// Each state sees the new values of those before it. Successors come first, so a chain without cycles takes one.
    GaussSeidel,
    /// Each state sees only the last sweep's values.
    Jacobi,
}

pub struct Stationary<'a> {
    pub matrix: &'a Matrix,
    pub sweep: Sweep,
}

impl Stationary<'_> {
    fn sweep(&self, rhs: &[f64], x: &mut Vec<f64>, spare: &mut Vec<f64>) {
        // The reciprocal does not wait for the previous state's value, as a division would.
        let update =
            |row: usize, x: &[f64]| (rhs[row] + self.matrix.inflow(row, x)) * self.matrix.diagonal[row].recip();
        match self.sweep {
            Sweep::GaussSeidel => (0..x.len()).for_each(|row| x[row] = update(row, x)),
            Sweep::Jacobi => {
                fill(spare, |row| update(row, x));
                std::mem::swap(x, spare);
            }
        }
    }
}

impl Proposer for Stationary<'_> {
    fn propose(&mut self, rhs: &[f64], goal: &[f64], monitor: &mut Monitor) -> Result<Vec<f64>, Stall> {
        let (matrix, size) = (self.matrix, rhs.len());
        let (mut x, mut spare) = (vec![0.0; size], vec![0.0; size]);
        let mut next_look = 1;
        loop {
            monitor.step()?;
            self.sweep(rhs, &mut x, &mut spare);
            if self.sweep == Sweep::GaussSeidel && matrix.upper.entries() == 0 {
                return Ok(x);
            }
            // A look costs as much as a sweep, so looks grow rarer.
            if monitor.done() < next_look && !monitor.is_spent() {
                continue;
            }
            next_look = monitor.done() + 1 + monitor.done() / 8;
            matrix.rough_residual(rhs, &x, &mut spare);
            let change = |row: usize| spare[row].abs() / matrix.diagonal[row];
            let above_noise = largest(size, change) / (noise_floor(matrix) * largest(size, |row| x[row].abs()));
            let to_go = monitor.excess(goal, |row| spare[row]).min(above_noise);
            if to_go <= 1.0 {
                return Ok(x);
            }
            monitor.judge((0..size).map(change).sum(), to_go)?;
        }
    }
}
