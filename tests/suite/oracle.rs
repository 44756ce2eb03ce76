//! The textbook answers in exact fractions, by inverting I − Q. It shares nothing with the library.

use dashu_ratio::RBig;
use itertools::Itertools;

pub fn exact(value: f64) -> RBig {
    RBig::try_from(value).unwrap()
}

pub struct Oracle {
    /// One step's chances. A target has none.
    chances: Vec<Vec<RBig>>,
    /// The mean time of one step.
    stay: Vec<RBig>,
    targets: Vec<usize>,
    /// The expected visits, on the states that can reach a target.
    fundamental: Vec<Vec<RBig>>,
}

impl Oracle {
    pub fn new(size: usize, edges: &[(usize, usize, f64)], targets: &[usize], has_rates: bool) -> Self {
        let mut chances = vec![vec![RBig::ZERO; size]; size];
        for &(from, to, weight) in edges.iter().filter(|edge| !targets.contains(&edge.0)) {
            chances[from][to] += exact(weight);
        }
        let mut stay = vec![RBig::ONE; size];
        for (row, stay) in chances.iter_mut().zip(&mut stay) {
            let total = sum(row.iter().cloned());
            if !total.is_zero() {
                row.iter_mut().for_each(|weight| *weight /= &total);
                *stay = if has_rates { RBig::ONE / total } else { RBig::ONE };
            }
        }
        let mut can_end = (0..size).map(|state| targets.contains(&state)).collect_vec();
        for (_, from, to) in itertools::iproduct!(0..size, 0..size, 0..size) {
            can_end[from] |= can_end[to] && !chances[from][to].is_zero();
        }
        let live = (0..size).filter(|state| can_end[*state] && !targets.contains(state)).collect_vec();
        let unit = |a: usize, b: usize| RBig::from(u8::from(a == b));
        let augmented = |&from: &usize| {
            let left = live.iter().map(|&to| unit(from, to) - &chances[from][to]);
            left.chain((0..size).map(|to| unit(from, to))).collect_vec()
        };
        let mut rows = live.iter().map(augmented).collect_vec();
        for pivot in 0..live.len() {
            let scaled = rows[pivot].iter().map(|cell| cell / &rows[pivot][pivot]).collect_vec();
            for row in &mut rows {
                let factor = row[pivot].clone();
                row.iter_mut().zip(&scaled).for_each(|(cell, step)| *cell -= &factor * step);
            }
            rows[pivot] = scaled;
        }
        let mut fundamental = vec![vec![RBig::ZERO; size]; size];
        live.iter().zip(rows).for_each(|(&state, row)| fundamental[state] = row[live.len()..].to_vec());
        Self { chances, stay, targets: targets.to_vec(), fundamental }
    }

    fn total(&self, from: usize, value: impl Fn(usize) -> RBig) -> RBig {
        let visited = self.fundamental[from].iter().enumerate().filter(|(_, visits)| !visits.is_zero());
        sum(visited.map(|(state, visits)| visits * value(state)))
    }

    pub fn absorption(&self, from: usize, target: usize) -> RBig {
        self.total(from, |state| self.chances[state][target].clone())
    }

    pub fn probability(&self, from: usize) -> RBig {
        sum(self.targets.iter().map(|&target| self.absorption(from, target)))
    }

    /// `None` where a target may never be reached.
    pub fn cost(&self, from: usize, cost: impl Fn(usize) -> f64) -> Option<RBig> {
        self.probability(from).is_one().then(|| self.total(from, |state| &self.stay[state] * exact(cost(state))))
    }

    pub fn expected(&self, from: usize) -> Option<RBig> {
        self.cost(from, |_| 1.0)
    }

    pub fn variance(&self, from: usize, has_rates: bool) -> Option<RBig> {
        let mean = self.expected(from)?;
        let to_go = self.total(from, |state| &self.stay[state] * self.total(state, |next| self.stay[next].clone()));
        Some(&to_go + &to_go - &mean * &mean - if has_rates { RBig::ZERO } else { mean })
    }

    /// `None` where no target can be reached.
    pub fn conditional(&self, from: usize) -> Option<RBig> {
        let chance = self.probability(from);
        (!chance.is_zero()).then(|| self.total(from, |state| &self.stay[state] * self.probability(state)) / chance)
    }

    /// `None` for a state that reaches no target.
    pub fn visits(&self, from: usize, state: usize) -> Option<RBig> {
        (!self.fundamental[state][state].is_zero()).then(|| &self.fundamental[from][state] * &self.stay[state])
    }
}

fn sum(terms: impl Iterator<Item = RBig>) -> RBig {
    terms.fold(RBig::ZERO, |sum, term| sum + term)
}
