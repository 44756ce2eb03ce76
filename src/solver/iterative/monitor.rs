//! Watches an iterative method: counts its work, and stops it once it cannot get there.

use crate::solver::stall::Stall;
use crate::solver::tuning::TUNING;

/// What the iterative methods did, over all their solves.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub iterations: usize,
    /// (iterations so far, the bound that the residual gave then).
    pub history: Vec<(usize, f64)>,
}

impl Trace {
    pub fn append(&mut self, later: Self) {
        self.history.extend(later.history.iter().map(|(at, bound)| (self.iterations + at, *bound)));
        self.iterations += later.iterations;
    }
}

/// How long to bear with a method.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Iterations for one linear system, all corrections together.
    pub total: usize,
    /// Iterations for one correction.
    pub each: usize,
    /// Iterations before the rate of progress is judged.
    pub grace: usize,
    /// Corrections for one claim.
    pub rounds: usize,
}

pub struct Monitor {
    pub trace: Trace,
    /// The last bound that the residual gave; infinite while there is none.
    pub bound: f64,
    pub patience: Patience,
    /// The bound that meeting the present goal would give, if it gives one by itself.
    goal_bound: Option<f64>,
    began_at: usize,
    /// (iterations, least norm so far) in the present correction.
    norms: Vec<(usize, f64)>,
}

impl Monitor {
    pub fn new(patience: Patience) -> Self {
        let trace = Trace::default();
        Self { trace, bound: f64::INFINITY, patience, goal_bound: None, began_at: 0, norms: Vec::new() }
    }

    pub fn begin_correction(&mut self, goal_bound: Option<f64>) {
        (self.goal_bound, self.began_at) = (goal_bound, self.trace.iterations);
        self.norms.clear();
    }

    /// Iterations in the present correction.
    pub fn done(&self) -> usize {
        self.trace.iterations - self.began_at
    }

    pub fn is_spent(&self) -> bool {
        self.trace.iterations >= self.patience.total || self.done() >= self.patience.each
    }

    /// Asks leave for one more iteration.
    pub fn step(&mut self) -> Result<(), Stall> {
        if self.is_spent() {
            return Err(if self.trace.iterations >= self.patience.total { Stall::Spent } else { Stall::Lengthy });
        }
        self.trace.iterations += 1;
        crate::parallel::pool::check().map_err(|_| Stall::Cancelled)
    }

    pub fn record(&mut self, bound: f64) {
        self.bound = bound;
        self.trace.history.pop_if(|last| last.0 == self.trace.iterations);
        self.trace.history.push((self.trace.iterations, bound));
        log::trace!("iteration {}, bound {bound:.1e}", self.trace.iterations);
    }

    /// Records the bound of a residual that misses the goal by this factor.
    pub fn record_excess(&mut self, excess: f64) {
        self.goal_bound.into_iter().for_each(|bound| self.record(excess * bound));
    }

    /// Gives up if `norm`, falling as it has over the latter half of this correction, will not fall by the factor
    /// `to_go` in anything like the iterations that are left.
    pub fn judge(&mut self, norm: f64, to_go: f64) -> Result<(), Stall> {
        let (done, least) = (self.done(), self.norms.last().map_or(norm, |last| last.1.min(norm)));
        self.norms.push((done, least));
        if done < self.patience.grace {
            return Ok(());
        }
        let (then, before) = self.norms[self.norms.partition_point(|entry| entry.0 <= done / 2).saturating_sub(1)];
        let needed = (to_go * least / norm).ln() / (before / least).ln() * (done - then) as f64;
        let left = (self.patience.total - self.trace.iterations).min(self.patience.each - done);
        if needed > TUNING.overrun * left as f64 {
            Err(Stall::Slow(self.trace.iterations as f64 + needed))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_total_is_blamed_on_the_users_limit() {
        let third_step = |total: usize, each: usize| {
            let mut monitor = Monitor::new(Patience { total, each, grace: 0, rounds: 1 });
            [(); 3].map(|()| monitor.step())[2]
        };
        assert_eq!(
            [third_step(3, 3), third_step(2, 2), third_step(9, 2)],
            [Ok(()), Err(Stall::Spent), Err(Stall::Lengthy)]
        );
    }
}
