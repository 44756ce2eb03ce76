//! Quantiles of the number of steps. One is reported only where rounding cannot have moved it.

use itertools::{Itertools, iproduct};

use super::setting::Setting;
use super::stepper::Stepper;
use crate::error::Result;
use crate::number::{Number, Value, Weight, Wide, relative_error};

/// A chance this close under a level counts as reaching it, so that ties fall the same way on every machine.
const TIE: f64 = 1e-12;
/// Past 2^53, a float no longer holds every whole number.
const MOST_DOUBLINGS: usize = 53;
/// The wide multiply-adds that repeated squaring may take.
const SQUARING_BUDGET: usize = 500_000_000;

pub const TOO_SLOW: &str = "some quantiles would take too long to find, and are left undefined";

/// Whether a chance that is known to within `doubt` reaches a level, if that can be told.
pub fn reaches<N: Number>(chance: &N, doubt: f64, level: f64) -> Option<bool> {
    if level <= TIE {
        return Some(true);
    }
    let margin = chance.minus(&N::from_f64(level)).nearest_f64() + TIE;
    (margin.abs() > doubt + 1e-27).then_some(margin > 0.0)
}

impl<W: Weight> Setting<'_, W> {
    pub fn quantiles(&mut self, levels: &[f64]) -> Result<Vec<Vec<Value>>> {
        let (chances, ledger) = self.probability(self.starts)?;
        let doubt = relative_error(ledger.error) + f64::EPSILON;
        let never =
            |chance: &Value, level: f64| reaches(&chance.to_f64(), doubt * chance.to_f64(), level) == Some(false);
        let row = |chance| {
            levels.iter().map(|&level| if never(chance, level) { Value::Infinite } else { Value::Undefined }).collect()
        };
        let mut table: Vec<Vec<Value>> = chances.iter().map(row).collect();
        let stepper = Stepper::<f64>::new(self, 1.0);
        let size = stepper.end() + 2;
        let can_square = MOST_DOUBLINGS * size * size <= SQUARING_BUDGET / (size + table.len() * levels.len());
        let met_a_tie = by_stepping(&stepper, if can_square { 4096 } else { stepper.most_steps() }, levels, &mut table);
        if table.iter().flatten().contains(&Value::Undefined) && (can_square || met_a_tie) {
            let stepper = Stepper::<Wide>::new(self, 1.0);
            if can_square {
                by_squaring(&stepper, levels, &mut table);
            } else {
                by_stepping(&stepper, stepper.most_steps(), levels, &mut table);
            }
        }
        Ok(table)
    }
}

fn open_cells(table: &[Vec<Value>], levels: &[f64]) -> Vec<(usize, usize)> {
    iproduct!(0..table.len(), 0..levels.len())
        .filter(|&(start, level)| table[start][level] == Value::Undefined)
        .collect()
}

/// Fills in what `most` steps can find. Says whether some chance was too near its level to tell.
fn by_stepping<N: Number>(stepper: &Stepper<N>, most: usize, levels: &[f64], table: &mut [Vec<Value>]) -> bool {
    let (mut open, mut met_a_tie) = (open_cells(table, levels), false);
    let (mut ended, mut spare) = (stepper.ended(), Vec::new());
    for steps in 0..most {
        let doubt = relative_error((steps + 1) as f64 * stepper.error);
        open.retain(|&(start, level)| {
            let verdict = reaches(&ended[stepper.starts[start]], doubt, levels[level]);
            if verdict == Some(true) {
                table[start][level] = Value::Float(steps as f64);
            }
            met_a_tie |= verdict.is_none();
            verdict == Some(false)
        });
        if open.is_empty() {
            break;
        }
        stepper.step(&mut ended, &mut spare);
    }
    met_a_tie
}

/// For a small chain: squares the matrix until it passes the level, then finds the quantile bit by bit.
fn by_squaring(stepper: &Stepper<Wide>, levels: &[f64], table: &mut [Vec<Value>]) {
    let (end, size) = (stepper.end(), stepper.end() + 2);
    let unit = |state: usize| (0..size).map(|at| if at == state { Wide::one() } else { Wide::zero() }).collect_vec();
    let times = |row: &[Wide], matrix: &[Vec<Wide>]| {
        let mut product = vec![Wide::zero(); size];
        for (weight, onward) in row.iter().zip(matrix).filter(|(weight, _)| !weight.is_zero()) {
            product.iter_mut().zip(onward).for_each(|(sum, chance)| sum.add_product(weight, chance));
        }
        product
    };
    let mut one_step = vec![vec![Wide::zero(); size]; end];
    for (from, row) in one_step.iter_mut().enumerate() {
        stepper.chances.row(from).for_each(|(to, chance)| row[to] = row[to].plus(chance));
    }
    one_step.extend([unit(end), unit(end + 1)]);
    let (mut powers, error) = (vec![one_step], stepper.error + 2.0 * (size + 1) as f64 * Wide::UNIT);
    for (start, level) in open_cells(table, levels) {
        let verdict =
            |row: &[Wide], steps: u64| reaches(&row[end], relative_error(steps as f64 * error), levels[level]);
        let from = stepper.starts[start];
        while powers.len() <= MOST_DOUBLINGS
            && verdict(&powers[powers.len() - 1][from], 1 << (powers.len() - 1)) != Some(true)
        {
            let last = &powers[powers.len() - 1];
            powers.push(last.iter().map(|row| times(row, last)).collect());
        }
        // The most steps that are proven to fall short; the quantile is the next, if that is proven to suffice.
        let (mut row, mut short) = (unit(from), 0u64);
        for (bit, power) in powers.iter().enumerate().rev() {
            let further = times(&row, power);
            if verdict(&further, short + (1 << bit)) == Some(false) {
                (row, short) = (further, short + (1 << bit));
            }
        }
        if short < 1 << MOST_DOUBLINGS && verdict(&times(&row, &powers[0]), short + 1) == Some(true) {
            table[start][level] = Value::Float((short + 1) as f64);
        }
    }
}
