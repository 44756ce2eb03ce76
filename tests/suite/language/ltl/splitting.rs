//! The chance of a formula by the method of Courcoubetis and Yannakakis, in fractions. It shares nothing with the library.
//!
//! For each temporal operator in turn, each state is split by whether the operator will hold from there.

use dashu_ratio::RBig;
use itertools::{Itertools, iproduct};

use super::formula::Formula;

#[derive(Clone)]
struct Half {
    state: usize,
    /// The chance of starting here.
    start: RBig,
    /// The values of the formulas that have been worked out and are still needed, as a stack.
    values: Vec<bool>,
}

struct Split {
    copies: Vec<Half>,
    chances: Vec<Vec<RBig>>,
}

/// From state 0. Each of a state's `moves` is equally likely.
pub fn chance(moves: &[Vec<usize>], formula: &Formula) -> RBig {
    let share = |row: &[usize], to| RBig::from(row.iter().filter(|&&next| next == to).count()) / RBig::from(row.len());
    let copies =
        (0..moves.len()).map(|state| Half { state, start: RBig::from(u8::from(state == 0)), values: Vec::new() });
    let chances = moves.iter().map(|row| (0..moves.len()).map(|to| share(row, to)).collect());
    let mut chain = Split { copies: copies.collect(), chances: chances.collect() };
    chain.push(formula);
    chain.copies.into_iter().filter(|copy| copy.values[0]).fold(RBig::ZERO, |sum, copy| sum + copy.start)
}

impl Split {
    fn pop(&mut self) -> Vec<bool> {
        self.copies.iter_mut().map(|copy| copy.values.pop().unwrap()).collect()
    }

    fn push(&mut self, formula: &Formula) {
        let values: Vec<bool> = match formula {
            Formula::In(states) => self.copies.iter().map(|copy| states >> copy.state & 1 == 1).collect(),
            Formula::Not(inner) => self.pushed([inner])[0].iter().map(|holds| !holds).collect(),
            Formula::And(left, right) => {
                let [left, right] = self.pushed([left, right]);
                left.iter().zip(right).map(|(left, right)| left & right).collect()
            }
            Formula::Next(inner) => {
                let [holds] = self.pushed([inner]);
                let mean = |row: &Vec<RBig>| {
                    row.iter().zip(&holds).filter(|own| *own.1).fold(RBig::ZERO, |sum, own| sum + own.0)
                };
                return self.split(&self.chances.iter().map(mean).collect_vec(), &|_, now, to, _| now == holds[to]);
            }
            Formula::Until(stay, goal) => {
                let [stay, goal] = self.pushed([stay, goal]);
                return self
                    .split(&self.until(&stay, &goal), &|from, now, _, then| now == (goal[from] || stay[from] && then));
            }
        };
        self.copies.iter_mut().zip(values).for_each(|(copy, value)| copy.values.push(value));
    }

    fn pushed<const N: usize>(&mut self, operands: [&Formula; N]) -> [Vec<bool>; N] {
        operands.iter().for_each(|operand| self.push(operand));
        let mut values = operands.map(|_| self.pop());
        values.reverse();
        values
    }

    /// `fits(from, value there, to, value there)` says which moves agree with the operator's meaning.
    fn split(&mut self, chances: &[RBig], fits: &dyn Fn(usize, bool, usize, bool) -> bool) {
        let halves = iproduct!(0..chances.len(), [false, true]);
        let halves =
            halves.map(|(at, holds)| (at, holds, if holds { chances[at].clone() } else { RBig::ONE - &chances[at] }));
        let halves = halves.filter(|half| !half.2.is_zero()).collect_vec();
        let row = |(from, now, own): &(usize, bool, RBig)| {
            let entry = |(to, then, theirs): &(usize, bool, RBig)| match fits(*from, *now, *to, *then) {
                true => &self.chances[*from][*to] * theirs / own,
                false => RBig::ZERO,
            };
            halves.iter().map(entry).collect()
        };
        self.chances = halves.iter().map(row).collect();
        let copy = |(at, holds, chance): &(usize, bool, RBig)| {
            let Half { state, start, values } = &self.copies[*at];
            Half { state: *state, start: start * chance, values: [&values[..], &[*holds]].concat() }
        };
        self.copies = halves.iter().map(copy).collect();
    }

    /// Takes out one state after another. One that then leads only to itself never reaches the goal.
    fn until(&self, stay: &[bool], goal: &[bool]) -> Vec<RBig> {
        let size = stay.len();
        let row = |at: usize| {
            let onward = if stay[at] && !goal[at] { self.chances[at].clone() } else { vec![RBig::ZERO; size] };
            [onward, vec![RBig::from(u8::from(goal[at]))]].concat()
        };
        let mut rows = (0..size).map(row).collect_vec();
        for pivot in 0..size {
            let leaves = RBig::ONE - std::mem::take(&mut rows[pivot][pivot]);
            if !leaves.is_zero() {
                rows[pivot].iter_mut().for_each(|chance| *chance /= &leaves);
            }
            let own = rows[pivot].clone();
            for row in rows.iter_mut().filter(|row| !row[pivot].is_zero()) {
                let through = std::mem::take(&mut row[pivot]);
                row.iter_mut().zip(&own).for_each(|(chance, onward)| *chance += &through * onward);
            }
        }
        rows.into_iter().map(|row| row[size].clone()).collect()
    }
}
