//! The spins that one player alone needs.

use itertools::Itertools;

use crate::analysis::{Measure, Question, Report};
use crate::chain::{Chain, Time};
use crate::engine::Options;
use crate::game::rules::{Outcome, Rules};
use crate::game::turns::Turns;
use crate::graph::Reach;
use crate::message::{ErrorKind, Result};

/// The plays in a sample, from each start, and the most spins in all of them: about a tenth of a second.
const PLAYS: usize = 40;
const SAMPLED_SPINS: usize = 2_000_000;

/// An upper bound on the spins that a player expects to need, from any square that `squares` lead to.
pub fn longest_mean(rules: &Rules, squares: &[usize]) -> Result<f64> {
    let reached = rules.decomposition(squares).reach.iter().positions(|&reach| reach == Reach::One).collect();
    let report = solve(rules, reached, &[Measure::Expected])?;
    // The tenth covers the solve's tolerance and the weights' rounding.
    Ok(1.1 * each_row(&report, Measure::Expected).fold(0.0, f64::max))
}

fn each_row(report: &Report, measure: Measure) -> impl Iterator<Item = f64> {
    report.array(measure).into_iter().flat_map(|array| (0..report.rows()).map(|row| array.float(row, 0)))
}

fn solve(rules: &Rules, from: Vec<usize>, measures: &[Measure]) -> Result<Report> {
    let (goal, turns) = (rules.squares(), Turns::<f64>::of_spins(rules));
    let spins = (0..goal).flat_map(|from| {
        turns.from(from).map(move |(outcome, &weight)| (from, outcome.square().unwrap_or(goal), weight))
    });
    let question = Question::measuring(measures).from_states(from).until([goal]);
    Chain::from_transitions(goal + 1, spins, Time::Discrete)?
        .solve(&question, &Options { tolerance: 0.01, ..Options::default() })
}

/// An estimate of the spins from one start.
#[derive(Clone, Copy)]
pub struct Moments {
    pub mean: f64,
    /// The standard deviation, or NaN.
    pub spread: f64,
}

pub fn solved(rules: &Rules, starts: &[usize]) -> Result<Vec<Moments>> {
    let report = match solve(rules, starts.to_vec(), &[Measure::Expected, Measure::StdDev]) {
        // Only a very long game defeats this solve, and a race could not be proven without it.
        Err(error) if error.kind() == ErrorKind::Unproven => return Ok(vec![Moments { mean: f64::MAX, spread: 0.0 }]),
        report => report?,
    };
    let columns = each_row(&report, Measure::Expected).zip(each_row(&report, Measure::StdDev));
    Ok(columns.map(|(mean, spread)| Moments { mean, spread }).collect())
}

pub struct Sample {
    pub moments: Vec<Moments>,
    /// The share of spins that ended a go.
    pub passing: f64,
    /// Whether some plays were stopped, so that the moments are too low.
    pub was_cut_short: bool,
}

/// Plays from each start. The spins are the same on every run, so a race is always refused or never.
pub fn sampled(rules: &Rules, starts: &[usize]) -> Sample {
    let thresholds = rules.chances::<f64>().into_iter().scan(0.0, |sum, chance| {
        *sum += chance;
        Some((*sum * u64::MAX as f64) as u64)
    });
    let (thresholds, most) =
        (thresholds.take(rules.faces.len() - 1).collect_vec(), SAMPLED_SPINS / (PLAYS * starts.len()));
    let (mut random, mut passes, mut all_spins, mut was_cut_short) = (1u64, 0, 0, false);
    let mut play = |mut square: usize| {
        let spins = (1..most).find(|_| {
            // Knuth's linear congruential generator, whose high bits decide the face.
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let outcome = rules.outcome(square, thresholds.partition_point(|&threshold| threshold < random));
            passes += usize::from(matches!(outcome, Outcome::Pass(_)));
            outcome.square().map(|next| square = next).is_none()
        });
        was_cut_short |= spins.is_none();
        all_spins += spins.unwrap_or(most);
        spins.unwrap_or(most) as f64
    };
    let moments = starts.iter().map(|&start| {
        let plays = [start; PLAYS].map(&mut play);
        let mean = plays.iter().sum::<f64>() / PLAYS as f64;
        Moments { mean, spread: (plays.iter().map(|spins| (spins - mean).powi(2)).sum::<f64>() / PLAYS as f64).sqrt() }
    });
    Sample { moments: moments.collect(), passing: passes as f64 / all_spins as f64, was_cut_short }
}
