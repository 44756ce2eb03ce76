//! Random path formulas, as text and in a core of five operators, and what they say of paths that are written out.

use fastrand::Rng;

#[derive(Clone)]
pub enum Formula {
    /// The states that it holds in, as bits.
    In(u32),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Next(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
}

use Formula::{And, In, Next, Not, Until};

const TRUE: Formula = In(u32::MAX);

fn not(inner: Formula) -> Formula {
    Not(inner.into())
}

fn and(left: Formula, right: Formula) -> Formula {
    And(left.into(), right.into())
}

fn or(left: Formula, right: Formula) -> Formula {
    not(and(not(left), not(right)))
}

/// With the goal counting from step `first`, and up to step `last`.
fn until(stay: Formula, goal: Formula, first: usize, last: Option<usize>) -> Formula {
    let later =
        |first| and(stay.clone(), Next(until(stay.clone(), goal.clone(), first, last.map(|last| last - 1)).into()));
    match (first, last) {
        (0, None) => Until(stay.into(), goal.into()),
        (0, Some(0)) => goal,
        (0, _) => or(goal.clone(), later(0)),
        _ => later(first - 1),
    }
}

/// A co-safe formula is one without negations, `G`, `W` or `R`.
pub fn random(random: &mut Rng, states: usize, depth: usize, is_co_safe: bool) -> (String, Formula) {
    if depth == 0 || random.usize(..8) == 0 {
        let bits = random.u32(..1 << states);
        let members: String =
            (0..states).filter(|state| bits >> state & 1 == 1).map(|state| format!("x={state} | ")).collect();
        return (format!("({members}x<0)"), In(bits));
    }
    let (a, left) = self::random(random, states, depth - 1, is_co_safe);
    let (b, right) = self::random(random, states, depth - 1, is_co_safe);
    let (window, first, last) = match random.usize(..12) {
        0 => ("<=2", 0, Some(2)),
        1 => ("[1,2]", 1, Some(2)),
        2 => (">=1", 1, None),
        3 => ("<2", 0, Some(1)),
        _ => ("", 0, None),
    };
    let until = |stay, goal| until(stay, goal, first, last);
    let (text, formula) = match random.usize(..if is_co_safe { 6 } else { 14 }) {
        0 => (format!("{a} & {b}"), and(left, right)),
        1 => (format!("{a} | {b}"), or(left, right)),
        2 => (format!("X {a}"), Next(left.into())),
        3 | 4 => (format!("F{window} {a}"), until(TRUE, left)),
        5 => (format!("{a} U{window} {b}"), until(left, right)),
        6..=8 => (format!("G{window} {a}"), not(until(TRUE, not(left)))),
        9 => (format!("{a} R{window} {b}"), not(until(not(left), not(right)))),
        10 => (
            format!("{a} W {b}"),
            or(Until(left.clone().into(), right.into()), not(Until(TRUE.into(), not(left).into()))),
        ),
        11 => (format!("!{a}"), not(left)),
        12 => (format!("{a} => {b}"), or(not(left), right)),
        _ => (format!("{a} <=> {b}"), or(and(left.clone(), right.clone()), and(not(left), not(right)))),
    };
    (format!("({text})"), formula)
}

impl Formula {
    /// The positions at which it holds, as bits, of a path that goes on from its end to position `back`. Without one,
    /// nothing is known past the end: that is where a co-safe formula has been settled as true.
    pub fn on_path(&self, path: &[usize], back: Option<usize>) -> u64 {
        let all = (1 << path.len()) - 1;
        let before = |bits: u64| bits >> 1 | back.map_or(0, |back| (bits >> back & 1) << (path.len() - 1));
        match self {
            In(states) => path.iter().enumerate().map(|(at, state)| u64::from(states >> state & 1) << at).sum(),
            Not(inner) => all & !inner.on_path(path, back),
            And(left, right) => left.on_path(path, back) & right.on_path(path, back),
            Next(inner) => before(inner.on_path(path, back)),
            Until(stay, goal) => {
                let stay = stay.on_path(path, back);
                path.iter().fold(goal.on_path(path, back), |holds, _| holds | stay & before(holds))
            }
        }
    }
}
