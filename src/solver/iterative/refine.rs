//! Iterative refinement: corrections from any proposer, summed until a proof holds.

use itertools::izip;

use super::{Monitor, Proposer};
use crate::number::Bounded;
use crate::parallel::{in_chunks, largest};
use crate::solver::failure::Failure;
use crate::solver::proof::average::{Enclosure, Rewards};
use crate::solver::proof::certificate::{Claim, Corrector, Reference, ResidualBound};
use crate::solver::proof::equations::Equations;
use crate::solver::proof::estimate::Estimate;

/// No correction in `f64` gains more than this.
const DEEPEST: f64 = 1e-13;
/// The corrections in a row that may fail to halve the residual.
const IDLE_ROUNDS: usize = 2;
/// A correction that misses its goal by less than this probably believed that it had met it.
const NEAR_MISS: f64 = 100.0;

pub struct Refiner<'a> {
    proposer: &'a mut dyn Proposer,
    monitor: &'a mut Monitor,
    progress: Progress,
    /// The ratio that the present claim's corrections are to leave.
    aim: f64,
}

/// Counts the rounds that failed to halve the largest change.
struct Progress {
    least: f64,
    misses: usize,
}

impl Progress {
    const START: Self = Self { least: f64::INFINITY, misses: 0 };

    fn check(&mut self, change: f64) -> Result<(), Failure> {
        *self = if change < 0.5 * self.least {
            Self { least: change, misses: 0 }
        } else {
            Self { misses: self.misses + 1, ..*self }
        };
        if self.misses > IDLE_ROUNDS || !change.is_normal() { Err(Failure::Stiff) } else { Ok(()) }
    }
}

impl Corrector for Refiner<'_> {
    fn record(&mut self, bound: f64) {
        self.monitor.record(bound);
    }

    fn correct(
        &mut self,
        claim: &Claim<'_>,
        round: usize,
        finding: ResidualBound,
        x: &mut Estimate,
        change: &mut [f64],
    ) -> Result<(), Failure> {
        let (follows_x, unit) = (matches!(claim.against, Reference::Flow), finding.largest_change);
        if round == 0 {
            (self.progress, self.aim) = (Progress::START, 0.5 * claim.delta);
        }
        if finding.is_noisy && !follows_x {
            return Err(Failure::Range);
        }
        if round == self.monitor.budget.rounds {
            return Err(Failure::Spread);
        }
        self.progress.check(unit)?;
        // A proposer judges rows by its own residual, which can hide what lax rows pass on to strict ones.
        if round > 1 && !follows_x && finding.ratio < NEAR_MISS * claim.delta {
            self.aim *= 0.25 * claim.delta / finding.ratio;
        }
        let (aim, depth) = (self.aim, if follows_x { DEEPEST.max(0.1 * claim.delta) } else { DEEPEST });
        self.monitor.begin_correction(claim.is_final.then_some(aim));
        let outcome = self.propose(change, unit, &|first, out| {
            claim.references(first..first + out.len(), x, out);
            izip!(out, &claim.equations.diagonal[first..])
                .for_each(|(q, diagonal)| *q = (diagonal * unit / (aim * *q)).min(depth.recip()));
        });
        if outcome.is_err_and(|failure| !matches!(failure, Failure::Slow(_))) {
            return outcome;
        }
        let rows = izip!(claim.support.unwrap_or_default(), &mut *change);
        rows.filter(|(is_supported, _)| !**is_supported).for_each(|(_, change)| *change = 0.0);
        x.add(unit, change, finding.needs_low);
        outcome
    }
}

impl<'a> Refiner<'a> {
    pub fn new(proposer: &'a mut dyn Proposer, monitor: &'a mut Monitor) -> Self {
        Self { proposer, monitor, progress: Progress::START, aim: 0.0 }
    }

    /// The long-run average on a closed class. The proposer must solve for its right-hand side less some multiple of the clock.
    pub fn average(&mut self, class: &Equations<'_>, of: &Rewards, tolerance: f64) -> Result<Bounded<f64>, Failure> {
        let (mut h, mut allowed, mut change) = (Estimate::default(), f64::INFINITY, vec![0.0; class.size()]);
        for round in 0..=self.monitor.budget.rounds {
            let enclosure = Enclosure::new(class, of, &h, allowed / 8.0, &mut change);
            let (average, middle) = (enclosure.average(), enclosure.middle());
            self.monitor.record(average.error);
            if average.error <= tolerance {
                return Ok(average);
            }
            allowed = 0.5
                * (tolerance - of.inherited)
                * if enclosure.least > 0.0 { enclosure.least } else { 0.2 * enclosure.most };
            // Taking off what is known of the average leaves the digits for the rest.
            let known = if round == 0 { enclosure.least.max(0.0) } else { middle };
            let holding = |row: usize| of.clock[row] / class.diagonal[row];
            in_chunks(&mut change, |first, ratios| {
                (first..).zip(ratios).for_each(|(row, ratio)| *ratio = (*ratio - known) * holding(row));
            });
            let unit = largest(class.size(), |row| change[row].abs());
            self.progress.check(unit)?;
            self.monitor.begin_correction(None);
            self.propose(&mut change, unit, &|first, out| {
                (first..).zip(out).for_each(|(row, out)| *out = DEEPEST.max(allowed * holding(row) / unit).recip())
            })?;
            // The first correction is all of h, so it loses nothing in `f64`.
            h.add(unit, &change, round > 0);
        }
        Err(Failure::Range)
    }

    /// Replaces a residual over D, whose largest entry is `unit`, by its correction in that unit.
    fn propose(&mut self, change: &mut [f64], unit: f64, goal: super::Goal<'_>) -> Result<(), Failure> {
        let scale = unit.recip();
        in_chunks(change, |_, change| change.iter_mut().for_each(|change| *change *= scale));
        self.proposer.propose(change, goal, self.monitor)
    }
}
