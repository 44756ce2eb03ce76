//! Watches an iterative method: counts its work, and stops it once another would be quicker.

use crate::parallel::pool;
use crate::solver::failure::Failure;
use crate::solver::work::{Trace, Work};

/// The iterations of a correction before its rate of progress means anything.
const GRACE: usize = 5;

/// How long to bear with a method.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The work before its progress is judged.
    pub granted: Work,
    /// It then goes on while it seems to need less than this.
    pub rival: Work,
    /// But never past this much in all.
    pub most: Work,
    /// The work of one iteration.
    pub each: Work,
    /// The iterations that the user allows.
    pub iterations: usize,
    /// The corrections for one claim.
    pub rounds: usize,
}

pub struct Monitor {
    pub trace: Trace,
    /// The last bound that the residual gave; infinite while there is none.
    pub bound: f64,
    pub budget: Budget,
    /// The bound that meeting the present goal would give, if it gives one by itself.
    goal_bound: Option<f64>,
    began_at: usize,
    /// (iterations, least norm so far) in the present correction.
    norms: Vec<(usize, f64)>,
}

impl Monitor {
    pub fn new(budget: Budget) -> Self {
        let trace = Trace::default();
        Self { trace, bound: f64::INFINITY, budget, goal_bound: None, began_at: 0, norms: Vec::new() }
    }

    /// The residual that a correction starts from has taken about one iteration's work.
    pub fn begin_correction(&mut self, goal_bound: Option<f64>) {
        (self.goal_bound, self.began_at) = (goal_bound, self.trace.iterations);
        self.trace.work += self.budget.each;
        self.norms.clear();
    }

    /// Iterations in the present correction.
    pub fn done(&self) -> usize {
        self.trace.iterations - self.began_at
    }

    pub fn is_spent(&self) -> bool {
        self.trace.iterations >= self.budget.iterations
    }

    /// Asks leave for one more iteration.
    pub fn step(&mut self) -> Result<(), Failure> {
        if self.is_spent() {
            return Err(Failure::Spent);
        }
        if self.trace.work >= self.budget.most {
            return Err(Failure::Slow(self.trace.work));
        }
        self.trace.iterations += 1;
        self.trace.work += self.budget.each;
        pool::check().map_err(|_| Failure::Cancelled)
    }

    pub fn record(&mut self, bound: f64) {
        self.bound = bound;
        self.trace.history.pop_if(|last| last.0 == self.trace.iterations);
        self.trace.history.push((self.trace.iterations, bound));
        log::trace!("iteration {}, bound {bound:.1e}", self.trace.iterations);
    }

    /// Records the bound of a residual that misses the goal by this factor.
    pub fn record_excess(&mut self, excess: f64) {
        if let Some(bound) = self.goal_bound {
            self.record(excess * bound);
        }
    }

    /// Gives up if `norm`, falling as it has over the latter half of this correction, would take more than the rival's
    /// work to fall by the factor `to_go`.
    pub fn judge(&mut self, norm: f64, to_go: f64) -> Result<(), Failure> {
        let (done, least) = (self.done(), self.norms.last().map_or(norm, |last| last.1.min(norm)));
        self.norms.push((done, least));
        // A later correction often stalls at first, however well the last one went.
        let grace = if self.began_at == 0 { GRACE } else { 2 * GRACE };
        if done < grace || self.trace.work < self.budget.granted {
            return Ok(());
        }
        let (then, before) = self.norms[self.norms.partition_point(|entry| entry.0 <= done / 2).saturating_sub(1)];
        let needed = (to_go * least / norm).ln() / (before / least).ln() * (done - then) as f64 * self.budget.each;
        if needed > self.budget.rival { Err(Failure::Slow(needed)) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many iterations a method gets whose residual must fall by 1e9, and falls by `rate` in each.
    fn outcome(rate: f64, iterations: usize) -> (usize, Result<(), Failure>) {
        let mut monitor =
            Monitor::new(Budget { granted: 10.0, rival: 40.0, most: 160.0, each: 1.0, iterations, rounds: 1 });
        let mut norms = std::iter::successors(Some(1e9), |norm| Some(norm * rate)).take_while(|&norm| norm > 1.0);
        let outcome = norms.try_for_each(|norm| monitor.step().and_then(|()| monitor.judge(norm, norm)));
        (monitor.trace.iterations, outcome)
    }

    #[test]
    fn a_method_outlasts_its_grant_only_while_it_beats_its_rival() {
        assert_eq!(outcome(0.5, 1_000), (30, Ok(())));
        assert!(matches!(outcome(0.9, 1_000), (10, Err(Failure::Slow(185.0..189.0)))));
        assert_eq!(outcome(0.5, 7), (7, Err(Failure::Spent)));
    }
}
