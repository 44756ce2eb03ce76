//! The parameters' values in each draw: sampled, or given as a table.

use std::path::Path;

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Beta, Distribution, Gamma, LogNormal, Normal, Uniform};

use super::formulas::Formulas;
use super::limits;
use crate::expr::Lower;
use crate::expr::syntax::{Expr, ExprKind, Type};
use crate::expr::terms::Known;
use crate::format::{NumberColumns, Table};
use crate::message::words::{figure, quoted, suggestion};
use crate::message::{Error, Result};
use crate::number::{Fraction, Number};
use crate::parallel;

/// Each with its arguments, and what they must be.
const LAWS: [(&str, &str, &str); 5] = [
    ("normal", "mean, sd", "the sd must not be negative"),
    ("lognormal", "meanlog, sdlog", "the sdlog must not be negative"),
    ("gamma", "shape, scale", "both must be above 0"),
    ("beta", "a, b", "both must be above 0"),
    ("uniform", "a, b", "a must not be above b"),
];

/// Where a study's draws come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Draws {
    /// Each parameter that has a `draw` is sampled. A seed gives the same draws on any number of threads.
    Sampled {
        /// How many.
        count: usize,
        /// Any number.
        seed: u64,
    },
    /// Each parameter that varies, with its value in each draw.
    Given(Vec<(String, Vec<f64>)>),
}

impl Draws {
    /// Reads a table with a row for each draw, and a column for each parameter that varies.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self> {
        NumberColumns::read_file(path.as_ref(), None).map(Self::given)
    }

    /// As [`Draws::read_file`], from a table in memory.
    pub fn read_table(table: &Table<'_>) -> Result<Self> {
        NumberColumns::read_table(table).map(Self::given)
    }

    fn given(read: NumberColumns<f64>) -> Self {
        Self::Given(read.headings.into_iter().zip(read.columns).collect())
    }
}

pub fn check_count(count: usize) -> Result<()> {
    match count {
        0 => Err(Error::input("there must be at least one draw")),
        1..=limits::DRAWS => Ok(()),
        _ => Err(Error::limit(format!("{count} draws is past the limit of {} draws", limits::DRAWS))),
    }
}

/// One parameter's draws. Each stands for the shortest decimal that rounds to it, so a given 0.3 is not below 3/10.
pub struct Drawn<'a> {
    pub name: &'a str,
    pub values: &'a [f64],
    pub kind: Type,
}

impl<'a> Drawn<'a> {
    pub fn new(name: &'a str, values: &'a [f64]) -> Self {
        let are_whole = values.iter().all(|&value| f64::from(value as i32) == value);
        Self { name, values, kind: if are_whole { Type::Int } else { Type::Double } }
    }

    pub fn known(&self, draw: usize) -> Known {
        let value = self.values[draw];
        match self.kind {
            Type::Int => Known::Int(value as i64),
            _ => Fraction::from_float(value).map_or(Known::Undecided, Known::from),
        }
    }

    /// The most that a draw is off by.
    pub fn error(&self, value: f64) -> f64 {
        if f64::from(value as i32) == value { 0.0 } else { f64::UNIT * value.abs() }
    }
}

pub struct Law(Box<dyn Fn(&mut Xoshiro256PlusPlus) -> f64 + Sync>);

impl Law {
    fn of<E>(law: Result<impl Distribution<f64> + Sync + 'static, E>) -> Option<Self> {
        let law = law.ok()?;
        Some(Self(Box::new(move |random| law.sample(random))))
    }

    /// From a `draw`. Other parameters that are drawn must be variables in `formulas`.
    pub fn new(tree: &Expr, formulas: &mut Formulas<'_>) -> Result<Self> {
        let all = LAWS.iter().map(|(name, arguments, _)| format!("{name}({arguments})")).join(", ");
        let ExprKind::Call(symbol, arguments) = &tree.form else {
            return Err(formulas.texts().mistake(tree.place, format!("a draw is one of {all}")));
        };
        let name = formulas.texts().name(*symbol);
        let Some(&(name, wanted, rule)) = LAWS.iter().find(|law| law.0 == name) else {
            let help = suggestion(name, LAWS.iter().map(|law| law.0));
            return Err(formulas.texts().mistake(tree.place, format!("{} is none of {all}{help}", quoted(name))));
        };
        let [a, b] = &arguments[..] else {
            return Err(formulas.texts().mistake(tree.place, format!("{name} takes two arguments: {wanted}")));
        };
        let (a, b) = (constant(a, formulas)?, constant(b, formulas)?);
        let law = match name {
            "normal" if b >= 0.0 => Self::of(Normal::new(a, b)),
            "lognormal" if b >= 0.0 => Self::of(LogNormal::new(a, b)),
            "gamma" => Self::of(Gamma::new(a, b)),
            "beta" => Self::of(Beta::new(a, b)),
            "uniform" => Self::of(Uniform::new_inclusive(a, b)),
            _ => None,
        };
        let fault = || format!("this is {name}({}, {}), but in {name}({wanted}) {rule}", figure(a), figure(b));
        law.ok_or_else(|| formulas.texts().mistake(tree.place, fault()))
    }

    /// Each parameter and each run of draws has a stream of its own. So the draws depend neither on the threads nor on
    /// the other parameters, and more draws begin with the same ones.
    pub fn sample(&self, name: &str, count: usize, seed: u64) -> Vec<f64> {
        const RUN: usize = 8_192;
        // FNV-1a, since the standard library's hash may change.
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let own = seed.to_le_bytes().into_iter().chain(name.bytes()).fold(0xcbf2_9ce4_8422_2325, mix);
        let mut values = vec![0.0; count];
        parallel::side_by_side(count > RUN, values.chunks_mut(RUN), |run, values| {
            let mut random = Xoshiro256PlusPlus::seed_from_u64((run as u64).to_le_bytes().into_iter().fold(own, mix));
            values.fill_with(|| self.0(&mut random));
        });
        values
    }
}

/// The value of a formula that must be one finite number.
pub fn constant(tree: &Expr, formulas: &mut Formulas<'_>) -> Result<f64> {
    let term = formulas.steady(tree)?;
    let fault = match formulas.terms.value(term).map(|known| known.interval().value) {
        Some(value) if value.is_finite() => return Ok(value),
        None if formulas.terms.facts(term).variables.is_some() => {
            "a distribution cannot depend on another draw; draw each part, and join them in a formula"
        }
        _ => "this is infinite or undefined",
    };
    Err(formulas.texts().mistake(tree.place, fault))
}
