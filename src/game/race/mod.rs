//! The product method. Players never affect each other, so a game is a product of one-player walks: it ends at a
//! player's go if that player finishes, those before have survived this round, and those after the last.

mod forecast;
mod lone;
mod series;
mod walk;

use itertools::Itertools;

use self::forecast::Meter;
use self::series::Series;
use self::walk::{Spinner, Walk};
use super::lengths::Lengths;
use super::rules::{Rules, Situation};
use crate::message::Result;
use crate::message::limits::SMALLEST_VALUE;
use crate::number::{Bounded, Number, Wide, log_error};

/// The multiply-adds in `f64` for an answer: some tens of seconds.
pub const BUDGET: usize = 12_000_000_000;
/// The games that are left unplayed weigh at most this share of the least chance of winning.
const MOST_DROPPED: f64 = 1e-15;

pub struct Race {
    pub expected: Bounded<Wide>,
    pub wins: Vec<Bounded<Wide>>,
    pub lengths: Lengths,
    /// The share of the log error that is rounding; the rest comes from dropped mass.
    rounding: f64,
}

impl Race {
    /// Runs until the log error is within `tolerance`, or as near as it gets.
    pub fn run(rules: &Rules, situation: &Situation, tolerance: f64, budget: usize) -> Result<Self> {
        let mut longest = None;
        let (mut is_wide, mut depths) = (false, [32, 100, 270, 340].into_iter().peekable());
        loop {
            let decades = *depths.peek().unwrap_or(&340);
            let least = (0..decades).fold(Wide::one(), |least, _| least.times(&Wide::from_f64(0.1)));
            let race = if is_wide || decades > 300 {
                play(rules, situation, least, tolerance, &mut longest, budget / 8)?
            } else {
                play(rules, situation, least.nearest_f64(), tolerance, &mut longest, budget)?
            };
            if race.wins.iter().chain([&race.expected]).all(|value| value.error + f64::UNIT <= tolerance) {
                return Ok(race);
            }
            if !is_wide && race.rounding > 0.5 * tolerance {
                is_wide = true;
            } else if depths.next().is_none_or(|_| depths.peek().is_none()) {
                return Ok(race);
            }
        }
    }
}

/// The chance under which games of about `reach` turns hardly move the variance.
fn negligible(reach: f64) -> f64 {
    1e-10 / (reach * reach)
}

/// What the rounds so far have added up to.
struct RaceSums<N> {
    lengths: Series<N>,
    /// By seat: the chance of winning, and its terms each times their units of error.
    wins: Vec<(N, N)>,
    /// The mean length's terms, each times their units of error.
    mean_roundings: f64,
    /// The mass that was cut off products.
    lost: N,
    roundings: usize,
}

/// `longest` keeps the bound on a lone player's spins. It takes a solve, so it is not found until the end is near.
fn play<N: Number>(
    rules: &Rules,
    situation: &Situation,
    least: N,
    tolerance: f64,
    longest: &mut Option<f64>,
    budget: usize,
) -> Result<Race> {
    let players = situation.squares.len();
    // Players on the same square share a walk.
    let squares = situation.squares.iter().copied().sorted().dedup().collect_vec();
    let seats = (0..players).map(|order| (situation.turn + order) % players);
    let seats =
        seats.map(|seat| (seat, squares.partition_point(|&square| square < situation.squares[seat]))).collect_vec();
    let mut walks = squares.iter().map(|&square| Walk::new(square)).collect_vec();
    let mut spinner = Spinner::new(rules, least, Meter::new(rules, &situation.squares, budget));
    let wins = vec![(N::zero(), N::zero()); players];
    let mut tally = RaceSums { lengths: Series::default(), wins, mean_roundings: 0.0, lost: N::zero(), roundings: 0 };
    let mut round = 0;
    loop {
        round += 1;
        walks.iter_mut().try_for_each(|walk| walk.advance(&mut spinner))?;
        let goes = seats.iter().map(|&(seat, walk)| (seat, &walks[walk])).collect_vec();
        let still_on = tally.add_round(&goes, &mut spinner);
        let least_win = tally.wins.iter().map(|win| win.0.nearest_f64()).fold(1.0, f64::min);
        if still_on.is_zero() || still_on.nearest_f64() < MOST_DROPPED.min(1e-3 * tolerance) * least_win {
            let longest = *longest.insert(longest.map_or_else(|| lone::longest_mean(rules, &squares), Ok)?);
            // A dropped path has taken at most these turns, and no player needs more than `longest` on average.
            let reach = goes.iter().map(|(_, walk)| walk.most_turns as f64 + 1.5 * longest).sum::<f64>();
            if still_on.is_zero() || still_on.nearest_f64() < negligible(reach) {
                let lost = goes.iter().fold(tally.lost.plus(&still_on), |sum, (_, walk)| sum.plus(&walk.lost));
                let may_underflow = N::NARROW && rules.may_underflow(goes.iter().map(|(_, walk)| walk.spins).sum());
                return Ok(tally.finish(lost.to_wide(), may_underflow, reach, round));
            }
        }
        spinner.meter.check_round(round, still_on.nearest_f64())?;
    }
}

impl<N: Number> RaceSums<N> {
    /// Adds the games that end in this round, and returns the chance that the game goes on.
    fn add_round(&mut self, goes: &[(usize, &Walk<N>)], spinner: &mut Spinner<'_, N>) -> N {
        let (mut ended, mut survived) = (Series::default(), Series::certain(0));
        let mut roundings = 0;
        for (_, walk) in goes {
            let (mut next_ended, mut next_survived) = (Series::default(), Series::default());
            next_ended.add_convolution(&ended, &walk.before);
            next_ended.add_convolution(&survived, &walk.finished);
            next_survived.add_convolution(&survived, &walk.after);
            let terms = walk.before.terms.len() + walk.finished.terms.len() + walk.after.terms.len();
            spinner.meter.work += (ended.terms.len() + survived.terms.len() + 20) * terms / 4 + 100;
            (ended, survived, roundings) = (next_ended, next_survived, roundings + walk.roundings + terms + 32);
            ended.trim(&spinner.least, &mut self.lost);
            survived.trim(&spinner.least, &mut self.lost);
        }
        self.lengths.add(&ended, &N::one(), 0);
        self.mean_roundings +=
            ended.entries().map(|(turns, chance)| (turns * roundings) as f64 * chance.nearest_f64()).sum::<f64>();
        self.roundings = self.roundings.max(roundings);
        // Who wins needs only the totals.
        let mut later = vec![N::one(); goes.len()];
        for order in (1..goes.len()).rev() {
            later[order - 1] = later[order].times(&goes[order].1.before.sum());
        }
        let mut earlier = N::one();
        for ((seat, walk), later) in goes.iter().zip(later) {
            let (chance, win) = (earlier.times(&walk.finished.sum()).times(&later), &mut self.wins[*seat]);
            *win = (win.0.plus(&chance), win.1.plus(&chance.times(&N::from_f64(roundings as f64))));
            earlier = earlier.times(&walk.after.sum());
        }
        survived.sum()
    }

    fn finish(self, lost: Wide, may_underflow: bool, reach: f64, rounds: usize) -> Race {
        let is_complete = lost.is_zero();
        // Twice the computed mass covers its own rounding; underflow in `f64` takes far less than the rest.
        let lost = lost.plus(&lost).plus(&Wide::from_f64(if may_underflow { 1e-305 } else { 0.0 }));
        let units = |count: f64| 1.01 * (count + rounds as f64) * N::UNIT;
        let mut rounding = 0.0f64;
        let mut bounded = |value: Wide, roundings: f64, missing: Wide| {
            rounding = rounding.max(units(roundings));
            let is_tiny = value.plus(&missing).nearest_f64() < 0.5 * SMALLEST_VALUE;
            let share = if is_tiny {
                0.0
            } else if value.is_zero() {
                1.0
            } else {
                missing.over(&value).nearest_f64()
            };
            // A chance that may have been dropped is not known to be 0.
            let value = if value.is_zero() && !is_complete { missing } else { value };
            Bounded { value, error: log_error(units(roundings) + share) }
        };
        let wins = self.wins.iter().map(|(win, weighted)| {
            // Only wide arithmetic can tell a true 0 from an underflow.
            let of_zero = if is_complete && may_underflow { f64::INFINITY } else { 0.0 };
            bounded(win.to_wide(), if win.is_zero() { of_zero } else { weighted.over(win).nearest_f64() }, lost)
        });
        let wins = wins.collect();
        let chances =
            std::iter::repeat_n(Wide::zero(), self.lengths.first).chain(self.lengths.terms.iter().map(N::to_wide));
        let lengths = Lengths {
            chances: chances.collect(),
            error: units(self.roundings as f64),
            lost: f64::from_wide(lost),
            reach,
        };
        let mean = lengths.mean();
        let expected =
            bounded(mean, self.mean_roundings / mean.nearest_f64().max(1.0) + 1.0, lost.times(&Wide::from_f64(reach)));
        Race { expected, wins, lengths, rounding }
    }
}
