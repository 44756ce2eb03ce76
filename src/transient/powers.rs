//! Repeated squaring of a small chain's matrix, whose work grows only with the digits of the time.

use dashu_base::BitTest;
use dashu_int::UBig;

use super::matrix::{Matrix, PACKING_GAIN, raise, raised};
use super::rounding::StepError;
use super::series::{Coefficients, Polynomials};
use super::stepper::Stepper;
use crate::matrix::{Csr, Dense, add_multiple};
use crate::message::{Error, Result, Setting, message};
use crate::number::{Number, Weight};

/// The work allowed on fractions, in about nanoseconds.
const MOST_EFFORT: f64 = 2e10;

/// The matrix for 1, 2, 4 and so on ticks. A tick is a step, or with rates the time that one step takes on average.
pub struct Powers<N> {
    /// With rates, the ticks in a unit of time, and the series within a tick.
    pub uniformised: Option<(f64, Polynomials<N>)>,
    pub levels: Vec<Matrix<N>>,
    pub rounding: StepError,
    effort: f64,
}

/// Some vectors at one time, and their totals over the ticks before if those are wanted.
#[derive(Clone)]
pub struct Progress<N> {
    pub now: Dense<N>,
    pub total: Option<Dense<N>>,
}

impl<W: Weight> Stepper<'_, W> {
    /// With rates, the uniformisation rate for squaring: a power of two, so that a time splits into ticks exactly.
    pub(super) fn binary_rate(&self) -> Option<f64> {
        let rounded_up = |rate: f64| f64::from_bits((rate.to_bits() + (1 << 52) - 1) >> 52 << 52);
        self.least_rate.map(|least| rounded_up(least.min(f64::MAX / 2.0)))
    }

    /// Whether one step is quicker as a full matrix.
    pub(super) fn is_full<N: Number>(&self) -> bool {
        self.entries * if N::NARROW { PACKING_GAIN } else { 2 } >= self.live().len().pow(2)
    }

    /// Forward, vectors are distributions. With `ends`, one more state stands for the stopped ones that it picks, and absorbs.
    fn matrix<N: Number>(&self, is_forward: bool, ends: Option<&dyn Fn(usize) -> bool>) -> Matrix<N> {
        let live = self.live().len();
        let size = live + usize::from(ends.is_some());
        let is_full = self.is_full::<N>();
        let mut full = Dense::<N>::zeros(if is_full { size } else { 0 }, size);
        let mut entries = Vec::new();
        let mut enter = |from: usize, to: usize, entry: N| {
            let (row, column) = if is_forward { (from, to) } else { (to, from) };
            if is_full {
                let cell = &mut full.cells[row * size + column];
                *cell = cell.plus(&entry);
            } else {
                entries.push((row, column as u32, entry));
            }
        };
        self.each_entry::<N>(self.binary_rate(), |from, to, entry| match self.place(to) {
            Some(to) => enter(from, to, raised(entry)),
            None if ends.is_some_and(|is_end| is_end(to)) => enter(from, live, raised(entry)),
            None => {}
        });
        if ends.is_some() {
            enter(live, live, N::one());
        }
        if is_full {
            return Matrix::Full(full);
        }
        let mut sparse = Csr::grouped(size, N::zero(), entries.into_iter());
        sparse.tidy();
        Matrix::Sparse(sparse)
    }
}

impl<N: Number> Powers<N> {
    /// With rates, the series for a tick has so many `terms`.
    pub fn new<W: Weight>(
        stepper: &Stepper<'_, W>,
        is_forward: bool,
        ends: Option<&dyn Fn(usize) -> bool>,
        terms: usize,
    ) -> Result<Self> {
        let step = stepper.matrix(is_forward, ends);
        let (uniformised, first) = match stepper.binary_rate() {
            Some(rate) => {
                let (series, exponential) = Polynomials::new(step, terms)?;
                (Some((rate, series)), Matrix::Full(exponential))
            }
            None => (None, step),
        };
        Ok(Self { uniformised, levels: vec![first], rounding: StepError::of::<W, N>(stepper, terms), effort: 0.0 })
    }

    pub fn size(&self) -> usize {
        self.levels[0].size()
    }

    pub fn rate(&self) -> Option<f64> {
        self.uniformised.as_ref().map(|(rate, _)| *rate)
    }

    /// Adds the next level, with `more` to follow.
    pub fn square(&mut self, more: usize) -> Result<()> {
        let level = &self.levels[self.levels.len() - 1];
        if N::EXACT {
            // Fractions that have begun to grow double their digits with each squaring, and so take four times the work.
            let work = 4.0 * (level.entries().iter().filter(|entry| !entry.is_zero()).count() * self.size()) as f64;
            let is_growing = level.entries().iter().any(|value| value.words() > 400);
            let to_come = if is_growing { work * 4f64.powi(more as i32) } else { 0.0 };
            self.effort = charged(self.effort, level.entries(), work, to_come)?;
        }
        log::trace!("squaring {}", self.levels.len());
        self.levels.push(level.squared()?);
        Ok(())
    }

    /// With rates, where some vectors are after this share of a tick more.
    fn within_a_tick(series: &Polynomials<N>, from: &Progress<N>, share: &N) -> Result<Progress<N>> {
        let coefficients = Coefficients::of(share, series.terms);
        let first_steps = series.first_steps(from.now.clone())?;
        let further = |before| Ok(sum(series.evaluate(&first_steps, &coefficients.total)?, before));
        let total: Result<_> = from.total.as_ref().map(further).transpose();
        Ok(Progress { now: series.evaluate(&first_steps, &coefficients.now)?, total: total? })
    }

    /// Some vectors' totals over the ticks of each level.
    fn totals_by_level(&self, starts: &Dense<N>) -> Result<Vec<Dense<N>>> {
        let mut totals = vec![match &self.uniformised {
            Some((_, series)) => series
                .evaluate(&series.first_steps(starts.clone())?, &Coefficients::of(&N::one(), series.terms).total)?,
            None => starts.clone(),
        }];
        for (below, level) in self.levels[..self.levels.len() - 1].iter().enumerate() {
            totals.push(sum(level.applied_to(&totals[below])?, &totals[below]));
        }
        Ok(totals)
    }

    /// Shows `read` where some vectors are at each of `times`, which ascend.
    pub fn run(
        &mut self,
        starts: Dense<N>,
        with_totals: bool,
        times: &[f64],
        read: &mut dyn FnMut(usize, &Progress<N>) -> Result<()>,
    ) -> Result<()> {
        let totals = if with_totals { self.totals_by_level(&starts)? } else { Vec::new() };
        let rate = self.rate().unwrap_or(1.0);
        let top = self.levels.len() - 1;
        let mut strides_left = times.last().map_or(0.0, |time| time * rate / 2f64.powi(top as i32));
        let mut at = Progress { total: with_totals.then(|| Dense::zeros(starts.rows, starts.width)), now: starts };
        let mut ticks = UBig::ZERO;
        for (number, &time) in times.iter().enumerate() {
            let whole = (time * rate).floor();
            let due = UBig::try_from(whole).expect("times are checked to be within reach");
            while ticks < due {
                let level = ((&due - &ticks).bit_len() - 1).min(top);
                let matrix = &self.levels[level];
                strides_left -= f64::from(level == top);
                if N::EXACT {
                    let rows = at.total.as_ref().unwrap_or(&at.now);
                    let reached = rows.cells.iter().filter(|cell| !cell.is_zero()).count();
                    let work =
                        (2 * reached * matrix.entries().len() / self.size().max(1) + rows.cells.len() / 10) as f64;
                    self.effort = charged(self.effort, &rows.cells, work, work * strides_left.max(0.0))?;
                }
                at.now = matrix.applied_to(&at.now)?;
                if let Some(total) = &mut at.total {
                    *total = sum(matrix.applied_to(total)?, &totals[level]);
                }
                ticks += UBig::ONE << level;
            }
            let share = || N::from_f64(time).times(&N::from_f64(rate)).minus(&N::from_f64(whole));
            match &self.uniformised {
                Some((_, series)) if !share().is_zero() => read(number, &Self::within_a_tick(series, &at, &share())?)?,
                _ => read(number, &at)?,
            }
        }
        Ok(())
    }
}

fn sum<N: Number>(mut first: Dense<N>, second: &Dense<N>) -> Dense<N> {
    add_multiple(&mut first.cells, &N::one(), &second.cells);
    raise(&mut first.cells);
    first
}

/// Counts operations on fractions as long as `values`, and refuses if those and the ones `to_come` pass the limit.
fn charged<N: Number>(effort: f64, values: &[N], operations: f64, to_come: f64) -> Result<f64> {
    let words = values.iter().map(N::words).max().unwrap_or(0);
    let each = crate::number::Fraction::work(words);
    if effort + (operations + to_come) * each <= MOST_EFFORT {
        return Ok(effort + operations * each);
    }
    let digits = format!(
        ": its fractions have {} digits and are still growing. Without it, the answer comes with a proven bound",
        19 * (words + 1)
    );
    Err(Error::limit(message!["this time is past the limit of work for ", Setting::Exact, digits]))
}
