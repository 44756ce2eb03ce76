//! When the probability of having stopped passes a level. A quantile is enclosed between the times at which an upper and a
//! lower bound on that probability pass it.

use super::margin::Margin;
use super::matrix::in_full;
use super::powers::Powers;
use super::series::terms_for;
use super::squaring::{LONG_WORK, WIDE_WORK};
use super::stepper::Stepper;
use super::trend::Trend;
use super::vectors::Vectors;
use super::walk::{Track, Walk};
use crate::matrix::{Csr, Dense};
use crate::message::Result;
use crate::number::{Long, Number, Weight, Wide, relative_error};
use crate::parallel::on_the_pool;
use crate::parallel::pool;

/// The work allowed to each way of searching: some seconds.
const MOST_WORK: f64 = 1e10;
/// With rates, every start's probability is kept for every step.
const MOST_KEPT: usize = 30_000_000;
/// Past 2^53, a float no longer holds every whole number.
const MOST_STEPS: f64 = 9e15;

/// A quantile to find: the least time at which the probability of having stopped since one start is at least `level`.
pub struct Quantile {
    /// The start's number.
    pub start: usize,
    /// It must be above the start's weight on stopped states.
    pub level: Wide,
    /// The time, and its relative error, once it is found.
    pub found: Option<(f64, f64)>,
}

/// One search: the starts by their places, with their weights on stopped states apart.
struct Search<'a> {
    starts: Csr<Wide>,
    stopped: Vec<Wide>,
    error: f64,
    rate: Option<f64>,
    tolerance: f64,
    quantiles: &'a mut [Quantile],
}

impl<W: Weight> Stepper<'_, W> {
    /// Finds those of `quantiles` that some seconds' work can prove: exactly in steps, and to `tolerance` with rates.
    pub fn quantiles(&self, starts: &Vectors<Wide>, quantiles: &mut [Quantile], tolerance: f64) -> Result<()> {
        if self.least_rate == Some(f64::INFINITY) {
            return Ok(());
        }
        let at_once = |start| {
            let ends = starts.rows.row(start).filter(|(state, _)| self.place(*state).is_none());
            ends.fold(Wide::zero(), |sum, (_, weight)| sum.plus(weight))
        };
        let (stopped, error) =
            ((0..starts.len()).map(at_once).collect(), starts.error + starts.rows.entries() as f64 * Wide::UNIT);
        let mut search =
            Search { starts: self.placed(&starts.rows), stopped, error, rate: self.least_rate, tolerance, quantiles };
        let size = self.live().len() as f64 + 1.0;
        let squaring = 60.0 * size * size * (size + 2.0 * search.quantiles.len() as f64);
        let can_square = squaring * WIDE_WORK <= 3.0 * MOST_WORK;
        let work = if can_square { 0.2 * squaring * WIDE_WORK } else { MOST_WORK };
        let mut flow = Vectors::default();
        flow.push(self.inflow());
        for is_double in [false, true] {
            let Some(track) = Track::new(self, &search.starts, false, is_double).filter(|_| search.is_open()) else {
                break;
            };
            let walk = Walk::new(&track, self.live().len(), &self.placed(&flow.rows), 0);
            if !on_the_pool(self.live().len(), || search.by_stepping(walk, flow.error, work / track.work))? {
                break;
            }
        }
        let terms = |unit| terms_for(self.live().len() + 1, unit);
        if search.is_open() && can_square {
            search.by_squaring(
                Powers::<Wide>::new(self, true, Some(&|_| true), terms(Wide::UNIT))?,
                3.0 * MOST_WORK / WIDE_WORK,
            )?;
        }
        if search.is_open() && squaring * LONG_WORK <= 3.0 * MOST_WORK {
            search.by_squaring(
                Powers::<Long>::new(self, true, Some(&|_| true), terms(Long::UNIT))?,
                6.0 * MOST_WORK / LONG_WORK,
            )?;
        }
        Ok(())
    }
}

impl Search<'_> {
    fn is_open(&self) -> bool {
        self.quantiles.iter().any(|quantile| quantile.found.is_none())
    }

    /// The quantile, if the steps or ticks that enclose it are close enough.
    fn settle(&self, [early, late]: [f64; 2], rate: Option<f64>) -> Option<(f64, f64)> {
        let Some(rate) = rate else { return (early == late && late < MOST_STEPS).then_some((late, 0.0)) };
        let (time, error) = (0.5 * (early + late) / rate, 0.51 * (late - early).abs() / early + 256.0 * f64::UNIT);
        (error <= self.tolerance && time.is_normal()).then_some((time, error))
    }

    /// Says whether more digits might find more.
    fn by_stepping(&mut self, mut walk: Walk<'_>, flow_error: f64, most_steps: f64) -> Result<bool> {
        let starts = walk.readings.len();
        let mut most_steps = if self.rate.is_some() { most_steps.min((MOST_KEPT / starts) as f64) } else { most_steps };
        // Each level in the walk's own scale, less what has stopped from the first; and that level's own doubt.
        let aim = |quantile: &Quantile| {
            let unit = walk.unit(quantile.start).over(&Wide::from_f64(self.rate.unwrap_or(1.0)));
            let [level, stopped] =
                [quantile.level, self.stopped[quantile.start]].map(|probability| probability.over(&unit));
            (level.minus(&stopped).in_units_of(0), 2.0 * (self.error + Wide::UNIT) * level.nearest_f64())
        };
        let mut open: Vec<_> = (0..self.quantiles.len())
            .filter(|&at| self.quantiles[at].found.is_none())
            .map(|at| (at, aim(&self.quantiles[at])))
            .collect();
        let (mut kept, mut next_look, mut is_blunt) = (Vec::new(), 16, false);
        while !open.is_empty() && (walk.steps as f64) < most_steps {
            let (error, raised) =
                (relative_error(walk.error() + flow_error + self.error), walk.raised() * walk.steps as f64);
            if self.rate.is_some() {
                kept.extend(walk.readings.iter().map(|reading| reading.total));
            } else {
                open.retain(|&(at, (level, doubt))| {
                    let total = walk.readings[self.quantiles[at].start].total;
                    let (margin, doubt) = ((total + -level).high, 1.01 * error * total.high + raised + doubt);
                    self.quantiles[at].found = (margin > doubt).then_some((walk.steps as f64, 0.0));
                    is_blunt |= margin.abs() <= doubt;
                    margin < -doubt
                });
            }
            if walk.steps >= next_look {
                next_look += next_look / 4;
                let trend = Trend::of(&walk, Some(&|decay| 1e-12 * decay.abs()));
                let spread = trend.most_decay - trend.least_decay;
                let (is_settled, is_sharpest) = (
                    spread < 1e-5 * trend.least_decay,
                    spread < 16.0 * walk.track.step_error + 2e-12 * trend.least_decay,
                );
                for (at, (level, doubt)) in std::mem::take(&mut open) {
                    let start = self.quantiles[at].start;
                    let curve =
                        Margin { walk: &walk, trend: &trend, kept: &kept, start, level, error, doubt: doubt + raised };
                    let has_passed = self.rate.is_some()
                        && curve.margin_at(walk.steps as f64 - 4.0 * (walk.steps as f64).sqrt(), -1.0) > 0.0;
                    if has_passed || is_settled || is_sharpest {
                        // A search with rates sums some thousand Poisson terms, a hundred times over.
                        most_steps -= self.rate.map_or(0.0, |_| 1e4 * (walk.steps as f64).sqrt() / walk.track.work);
                        if most_steps < 0.0 {
                            return Ok(false);
                        }

                        let passing = |side| {
                            if self.rate.is_some() {
                                first_time(1e290, &|time| curve.margin_by(time, side) >= 0.0)
                            } else {
                                first_time(MOST_STEPS, &|steps| curve.margin_at(steps, side) >= 0.0).floor()
                            }
                        };
                        self.quantiles[at].found = self.settle([passing(1.0), passing(-1.0)], self.rate);
                        pool::check()?;
                    }
                    let is_hopeless = has_passed && curve.margin_at(0.25 * walk.steps as f64 - 100.0, -1.0) > 0.0
                        || is_sharpest && trend.lasting[start] >= 0.999 * walk.readings[start].now.high && !has_passed;
                    is_blunt |= self.quantiles[at].found.is_none() && is_hopeless;
                    open.extend((self.quantiles[at].found.is_none() && !is_hopeless).then_some((at, (level, doubt))));
                }
            }
            walk.step();
            pool::check()?;
        }
        Ok(is_blunt)
    }

    /// Squares until the level is passed, and then finds the time bit by bit.
    fn by_squaring<N: Number>(&mut self, mut powers: Powers<N>, most_operations: f64) -> Result<()> {
        let end = powers.size() - 1;
        let most_levels =
            (most_operations / (powers.size() as f64).powi(3)).min((4e-4 / powers.rounding.error(0.0)).log2());
        for at in (0..self.quantiles.len()).filter(|&at| self.quantiles[at].found.is_none()).collect::<Vec<_>>() {
            let Quantile { start, level, .. } = self.quantiles[at];
            let mut first = in_full(&self.starts, start..start + 1, end + 1);
            first.cells[end] = self.stopped[start];
            let first =
                Dense { rows: 1, width: end + 1, cells: Vec::from_iter(first.cells.into_iter().map(N::from_wide)) };
            let level = |powers: &Powers<N>, top: usize, side: f64| {
                let doubt = 2.0 * (self.error + Wide::UNIT + powers.rounding.error(2f64.powi(top as i32)));
                N::from_wide(level).times(&N::one().plus(&N::from_f64(side * doubt)))
            };
            let mut top = 0;
            while top as f64 <= most_levels
                && powers.levels[top].applied_to(&first)?.cells[end] < level(&powers, top, 1.0)
            {
                top += 1;
                if top == powers.levels.len() {
                    powers.square(0)?;
                }
            }
            if top as f64 <= most_levels {
                let passing = |side| passing(&powers, &first, top, &level(&powers, top, side));
                self.quantiles[at].found = self.settle([passing(-1.0)?, passing(1.0)?], powers.rate());
            }
            pool::check()?;
        }
        Ok(())
    }
}

/// The ticks until the last state holds `level`, which it does after 2^top.
fn passing<N: Number>(powers: &Powers<N>, first: &Dense<N>, top: usize, level: &N) -> Result<f64> {
    let (mut row, mut ticks, end) = (first.clone(), 0.0, first.width - 1);
    for (bit, matrix) in powers.levels[..top].iter().enumerate().rev() {
        let further = matrix.applied_to(&row)?;
        if further.cells[end] < *level {
            (row, ticks) = (further, ticks + 2f64.powi(bit as i32));
        }
    }
    let Some((_, series)) = &powers.uniformised else { return Ok(ticks + f64::from(row.cells[end] < *level)) };
    let mut margins = Vec::new();
    for _ in 0..series.terms {
        margins.push(row.cells[end].minus(level).to_wide());
        row = series.step().applied_to(&row)?;
    }
    // The Poisson probabilities' common factor does not change the sign.
    let mean = |share: f64| {
        let term = |sum: Wide, (count, margin): (usize, &Wide)| {
            margin.plus(&sum.times(&Wide::from_f64(share)).over(&Wide::from_f64((count + 1) as f64)))
        };
        margins.iter().enumerate().rev().fold(Wide::zero(), term)
    };
    Ok(ticks + first_time(1.0, &|share| mean(share) >= Wide::zero()).min(1.0))
}

/// The least float up to `most` at which a rising test holds, or infinity.
fn first_time(most: f64, holds: &dyn Fn(f64) -> bool) -> f64 {
    let (mut early, mut late) = (0, most.to_bits());
    while late - early > 1 {
        let middle = early + (late - early) / 2;
        *(if holds(f64::from_bits(middle)) { &mut late } else { &mut early }) = middle;
    }
    if late == most.to_bits() && !holds(most) { f64::INFINITY } else { f64::from_bits(late) }
}
