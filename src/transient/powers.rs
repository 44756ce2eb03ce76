//! Repeated squaring of a small chain's matrix, whose work grows only with the digits of the time.

use dashu_base::BitTest;
use dashu_int::UBig;

use super::stepper::Stepper;
use super::vectors::Course;
use crate::matrix::Csr;
use crate::message::{Error, Result, Setting, message};
use crate::number::{Bounded, Number, Weight, Wide};
use crate::parallel::{on_each, pool};

/// The work allowed on fractions, in about nanoseconds.
const MOST_EFFORT: f64 = 2e10;

/// The matrix for 1, 2, 4 and so on ticks. A tick is a step, or with rates the time that one step takes on average.
pub struct Powers<N> {
    /// Vectors are rows, and are multiplied from the left.
    step: Csr<N>,
    /// With rates, the ticks in a unit of time: a power of two, so that a time splits into ticks exactly.
    pub pace: Option<f64>,
    pub levels: Vec<Csr<N>>,
    /// The log error that each tick adds, its share of the squarings included.
    pub tick_error: f64,
    effort: f64,
}

/// A vector at some time, and its total over the ticks before.
struct Progress<N> {
    now: Vec<N>,
    total: Vec<N>,
}

pub fn pace<W: Weight>(stepper: &Stepper<'_, W>) -> Option<f64> {
    stepper.least_pace.map(|least| f64::from_bits((least.min(f64::MAX / 2.0).to_bits() + (1 << 52) - 1) >> 52 << 52))
}

/// The terms of the exponential's series that leave out less than `unit` of each entry: a path has at most `size`
/// steps that are not part of a loop, and loops weigh at most 1.
pub fn terms(size: usize, unit: f64) -> usize {
    let factorials = (1..).scan(1.0, |product, count| Some(std::mem::replace(product, *product * f64::from(count))));
    size + 2 + factorials.take_while(|factorial| factorial * unit < 8.0).count()
}

/// About [`Powers::tick_error`], before any work.
pub fn tick_error<W: Weight>(stepper: &Stepper<'_, W>, unit: f64) -> f64 {
    let size = stepper.live().len() + 1;
    let step = 2.0 * stepper.chance_error(unit) + (size + 2) as f64 * unit;
    let series = if stepper.least_pace.is_some() { terms(size, unit) as f64 } else { 1.0 };
    series * (step + 8.0 * unit) + 4.0 * (size + 2) as f64 * unit
}

impl<N: Number> Powers<N> {
    /// Forward, vectors are distributions. With `ends`, one more state stands for the stopped ones that it picks, and absorbs.
    pub fn new<W: Weight>(
        stepper: &Stepper<'_, W>,
        is_forward: bool,
        ends: Option<&dyn Fn(usize) -> bool>,
    ) -> Result<Self> {
        let (live, pace, mut entries) = (stepper.live().len(), pace(stepper), Vec::new());
        stepper.each_chance::<N>(pace, &mut |from, to, chance| {
            let end = || ends.is_some_and(|is_end| is_end(to)).then_some(live);
            entries.extend(stepper.place(to).or_else(end).map(|to| (from, to as u32, chance)));
        });
        entries.extend(ends.map(|_| (live, live as u32, N::one())));
        let mut step = Csr::grouped(live + usize::from(ends.is_some()), N::zero(), entries.into_iter());
        step.tidy();
        let step = if is_forward { step } else { step.transposed() };
        let mut powers = Self { step, pace, levels: Vec::new(), tick_error: tick_error(stepper, N::UNIT), effort: 0.0 };
        let first = match pace {
            Some(_) => powers.by_rows(&|row| powers.within_a_tick(&powers.dense([(row, &N::one())]), &N::one()).now)?,
            None => powers.step.clone(),
        };
        powers.levels.push(first);
        Ok(powers)
    }

    pub fn size(&self) -> usize {
        self.step.rows()
    }

    pub fn dense<'a>(&self, entries: impl IntoIterator<Item = (usize, &'a N)>) -> Vec<N> {
        let mut row = vec![N::zero(); self.size()];
        entries.into_iter().for_each(|(at, value)| row[at] = row[at].plus(value));
        row
    }

    fn by_rows(&self, row: &(dyn Fn(usize) -> Vec<N> + Sync)) -> Result<Csr<N>> {
        let (size, mut matrix) = (self.size(), Csr::with_capacity(self.size(), 0));
        for values in on_each(size.saturating_pow(3) / 4, 0..size, |_, index| pool::check().map(|()| row(index))) {
            (0..).zip(values?).filter(|(_, value)| !value.is_zero()).for_each(|(to, value)| matrix.push(to, value));
            matrix.end_row();
        }
        Ok(matrix)
    }

    /// Adds the next level, with `more` to follow.
    pub fn square(&mut self, more: usize) -> Result<()> {
        let last = self.levels.len() - 1;
        let level = &self.levels[last];
        // Fractions that have begun to grow double their digits with each squaring, and so take four times the work.
        let work = 4.0 * (level.entries() * self.size()) as f64;
        let is_growing = level.values.iter().any(|value| value.words() > 400);
        self.effort =
            charged(self.effort, &level.values, work, if is_growing { work * 4f64.powi(more as i32) } else { 0.0 })?;
        log::trace!("squaring {}", last + 1);
        let squared = self.by_rows(&|row| product(&self.dense(level.row(row)), level))?;
        self.levels.push(squared);
        Ok(())
    }

    /// A vector after 0, 1, 2 and so on steps of the uniformised chain, for as long as that matters within a tick.
    pub fn series(&self, start: &[N]) -> impl Iterator<Item = Vec<N>> {
        let next = |x: &Vec<N>| Some(product(x, &self.step));
        std::iter::successors(Some(start.to_vec()), next).take(terms(self.size(), N::UNIT))
    }

    /// With rates, where a vector is after this share of a tick.
    fn within_a_tick(&self, start: &[N], share: &N) -> Progress<N> {
        let zeros = || vec![N::zero(); start.len()];
        let (mut sums, mut before, mut weight, mut all) =
            (Progress { now: zeros(), total: zeros() }, zeros(), N::one(), N::zero());
        for (count, x) in (1..).zip(self.series(start)) {
            for state in
                (0..x.len()).filter(|&state| !x[state].is_zero() || !before[state].is_zero()).collect::<Vec<_>>()
            {
                sums.now[state].add_product(&weight, &x[state]);
                sums.total[state].add_product(&weight, &before[state]);
                before[state] = before[state].plus(&x[state]);
            }
            (all, weight) = (all.plus(&weight), weight.times(share).over(&N::from_f64(f64::from(count))));
        }
        sums.now.iter_mut().chain(&mut sums.total).for_each(|sum| *sum = sum.over(&all));
        sums
    }

    /// The course of each probe at each of `times`, which ascend, from one vector.
    pub fn courses(&mut self, start: Vec<N>, probes: &Csr<N>, times: &[f64]) -> Result<Vec<Vec<Course<N>>>> {
        // The total over the ticks of each level.
        let mut totals =
            vec![if self.pace.is_some() { self.within_a_tick(&start, &N::one()).total } else { start.clone() }];
        for level in &self.levels[..self.levels.len() - 1] {
            totals.push(sum(&totals[totals.len() - 1], &product(&totals[totals.len() - 1], level)));
        }
        let (pace, top) = (self.pace.unwrap_or(1.0), self.levels.len() - 1);
        let last = times.last().map_or(0.0, |time| time * pace / 2f64.powi(top as i32));
        let mut at = Progress { total: vec![N::zero(); start.len()], now: start };
        let (mut ticks, mut strides, mut courses) = (UBig::ZERO, 0.0, Vec::with_capacity(times.len()));
        for &time in times {
            let whole = (time * pace).floor();
            let due = UBig::try_from(whole).expect("times are checked to be within reach");
            while ticks < due {
                let level = ((&due - &ticks).bit_len() - 1).min(top);
                let matrix = &self.levels[level];
                strides += f64::from(level == top);
                let reached = (0..matrix.rows()).filter(|&state| N::EXACT && !at.total[state].is_zero());
                let work = reached.map(|state| 2 * matrix.span(state).len()).sum::<usize>() as f64
                    + 0.1 * matrix.rows() as f64;
                self.effort = charged(self.effort, &at.total, work, work * (last - strides).max(0.0))?;
                at =
                    Progress { now: product(&at.now, matrix), total: sum(&totals[level], &product(&at.total, matrix)) };
                ticks += UBig::ONE << level;
                pool::check()?;
            }
            let share = N::from_f64(time).times(&N::from_f64(pace)).minus(&N::from_f64(whole));
            let rest = (!share.is_zero()).then(|| self.within_a_tick(&at.now, &share));
            let total = rest.as_ref().map(|rest| sum(&at.total, &rest.total));
            let (now, total) = (rest.as_ref().map_or(&at.now, |rest| &rest.now), total.as_ref().unwrap_or(&at.total));
            let read = |probe: usize, x: &[N], unit: f64| {
                let value =
                    probes.row(probe).fold(N::zero(), |sum, (state, weight)| sum.plus(&weight.times(&x[state])));
                let error = if value.is_zero() { 0.0 } else { (whole + 4.0) * self.tick_error };
                Bounded { value: value.over(&N::from_f64(unit)), error }
            };
            courses.push(
                (0..probes.rows())
                    .map(|probe| Course { now: read(probe, now, 1.0), total: read(probe, total, pace) })
                    .collect(),
            );
            pool::check()?;
        }
        Ok(courses)
    }
}

/// A row times a matrix.
pub fn product<N: Number>(row: &[N], matrix: &Csr<N>) -> Vec<N> {
    let mut product = vec![N::zero(); row.len()];
    for (from, weight) in row.iter().enumerate().filter(|(_, weight)| !weight.is_zero()) {
        matrix.row(from).for_each(|(to, chance)| product[to].add_product(weight, chance));
    }
    product
}

fn sum<N: Number>(a: &[N], b: &[N]) -> Vec<N> {
    a.iter().zip(b).map(|(a, b)| a.plus(b)).collect()
}

/// Counts operations on fractions as long as `values`, and refuses if those and the ones `to_come` pass the limit.
fn charged<N: Number>(effort: f64, values: &[N], operations: f64, to_come: f64) -> Result<f64> {
    if !N::EXACT {
        return Ok(0.0);
    }
    let words = values.iter().map(N::words).max().unwrap_or(0) as f64;
    let each = 120.0 + 250.0 * words + 1.5 * words * words;
    if effort + (operations + to_come) * each <= MOST_EFFORT {
        return Ok(effort + operations * each);
    }
    let digits = format!(
        ": its fractions have {} digits and are still growing. Without it, the answer comes with a proven bound",
        19.0 * (words + 1.0)
    );
    Err(Error::limit(message!["this time is past the limit of work for ", Setting::Exact, digits]))
}

/// A vector of wide numbers in another arithmetic.
pub fn converted<N: Number>(rows: &Csr<Wide>) -> Csr<N> {
    rows.clone().map(N::from_wide)
}
