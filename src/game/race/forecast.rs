//! Refuses a race that would pass its limit of work, from a forecast where it can. No answer's bound rests on this.

use itertools::Itertools;

use super::lone::{Moments, sampled, solved};
use super::{MOST_DROPPED, negligible};
use crate::game::rules::Rules;
use crate::message::{Error, Result};

/// What a spin costs apart from its multiply-adds.
pub const WORK_PER_SPIN: usize = 200;
/// The work before the first forecast: under a tenth of a second, in which most races are over.
const TRIAL_WORK: usize = 30_000_000;
/// About what a solve costs for each square and face. None is made until the race has cost as much.
const SOLVE_WORK: usize = 300;

/// How many spins the race will follow. Both figures err low.
#[derive(Default)]
struct Forecast {
    /// Until then the game goes on with too large a chance to drop.
    sure: f64,
    /// The tail is likely to last until then.
    likely: f64,
    /// The race ends when the chance that the game is still on is e to the minus this.
    decay: f64,
}

impl Forecast {
    /// From the spins that a lone player needs from each start.
    fn new(starts: &[Moments], players: usize) -> Self {
        let players = players as f64;
        let reach = players * starts.iter().map(|start| start.mean).fold(1.0, f64::max).min(1e100);
        let decay = -MOST_DROPPED.min(negligible(reach)).ln();
        // By Cantelli's inequality, all players outlast their mean less so many deviations with a chance of e^-decay.
        let deviations = (decay / players).exp_m1().sqrt().recip();
        let (mut sure, mut likely) = (f64::INFINITY, f64::INFINITY);
        for &Moments { mean, spread } in starts {
            sure = sure.min((mean - deviations * spread).max(0.0));
            // The tail of a gamma distribution. A wider spread is a sign of a rare trap, which tells nothing.
            let scale = if spread <= 1.3 * mean { spread.min(mean) * (spread / mean).min(1.0) } else { 0.0 };
            likely = likely.min(0.7 * decay * scale / players);
        }
        Self { sure, likely: likely.max(sure), decay }
    }
}

/// Counts the work of one race.
pub struct Meter<'a> {
    rules: &'a Rules,
    squares: &'a [usize],
    budget: usize,
    pub work: usize,
    forecast: Forecast,
    /// The work at which a better forecast is due.
    next_forecast: usize,
    /// The share of spins that end a go, once a sample has been taken.
    passing: Option<f64>,
    /// The work before this round, and the cost of the last two rounds whose numbers were powers of two.
    before: usize,
    marks: [f64; 2],
}

impl<'a> Meter<'a> {
    pub fn new(rules: &'a Rules, squares: &'a [usize], budget: usize) -> Self {
        let (forecast, next_forecast) = (Forecast::default(), TRIAL_WORK);
        Self { rules, squares, budget, work: 0, forecast, next_forecast, passing: None, before: 0, marks: [0.0; 2] }
    }

    /// To be called after each spin, since a single go can be too long.
    pub fn check(&mut self) -> Result<()> {
        if self.work >= self.next_forecast {
            self.improve_forecast()?;
            self.allow(self.forecast.sure * WORK_PER_SPIN as f64)?;
        }
        self.allow(self.work as f64)?;
        crate::parallel::pool::check()
    }

    /// To be called after each round that leaves the game `still_on` with too large a chance.
    pub fn check_round(&mut self, round: usize, still_on: f64) -> Result<()> {
        let cost = (self.work - std::mem::replace(&mut self.before, self.work)) as f64;
        if round.is_power_of_two() {
            self.marks = [self.marks[1], cost];
        }
        let Some(passing) = self.passing else { return Ok(()) };
        // Where the game has been ending faster than was forecast, that rate is believed instead.
        let (done, decayed) = (round as f64, (-still_on.ln()).max(f64::MIN_POSITIVE));
        let rounds_left = |spins: f64| (spins * passing).min(done * self.forecast.decay / decayed) - done;
        // The walks may narrow before the tail, so it is priced as this round only once the cost has settled.
        let is_settled = (self.marks[0] - cost).abs() <= 0.05 * cost;
        let tail_cost = if is_settled { cost } else { WORK_PER_SPIN as f64 };
        let left = (cost * rounds_left(self.forecast.sure)).max(tail_cost * rounds_left(self.forecast.likely));
        self.allow(self.work as f64 + left)
    }

    /// First from a sample of plays; later from a solve, if the plays were too long to finish.
    fn improve_forecast(&mut self) -> Result<()> {
        let starts = self.squares.iter().copied().sorted().dedup().collect_vec();
        self.next_forecast = usize::MAX;
        let moments = if self.passing.is_none() {
            let sample = sampled(self.rules, &starts);
            if sample.was_cut_short {
                self.next_forecast = self.work + SOLVE_WORK * self.rules.squares() * self.rules.faces.len();
            }
            self.passing = Some(sample.passing);
            sample.moments
        } else {
            solved(self.rules, &starts)?
        };
        self.forecast = Forecast::new(&moments, self.squares.len());
        Ok(())
    }

    fn allow(&self, work: f64) -> Result<()> {
        if work <= self.budget as f64 {
            return Ok(());
        }
        Err(Error::limit(format!(
            "race {} its limit of {:.1e} operations: the game is too long, or its board too large for its re-spins",
            if self.work > self.budget { "has passed" } else { "is forecast to pass" },
            self.budget as f64
        )))
    }
}
