//! All that a study file says, checked as far as it can be without evaluating anything.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use crate::expr::syntax::{Expr, Parser, Texts};
use crate::expr::terms::StepFunction;
use crate::message::{Result, Warning};

/// When in a cycle a state's payoff is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Count {
    #[default]
    Start,
    End,
    HalfCycle,
    LifeTable,
}

impl Count {
    pub const NAMES: [(&str, Self); 4] =
        [("start", Self::Start), ("end", Self::End), ("half-cycle", Self::HalfCycle), ("life-table", Self::LifeTable)];
}

#[derive(Debug)]
pub struct Parameter {
    pub value: Expr,
    pub draw: Option<Expr>,
    pub range: Option<[Expr; 2]>,
}

#[derive(Debug)]
pub struct StateRow {
    /// Where it is in the file.
    pub title: String,
    /// Each destination, with its probability; None for the rest.
    pub moves: Vec<(usize, Option<Expr>)>,
}

#[derive(Debug, Default)]
pub struct Payoff {
    pub states: Vec<(usize, Expr)>,
    /// A formula, and the jumps that earn it.
    pub jumps: Vec<(Vec<(usize, usize)>, Expr)>,
    pub discount: Option<Expr>,
}

#[derive(Debug, Default)]
pub struct Definition {
    pub name: String,
    pub unit: String,
    pub cycles: Option<usize>,
    pub count: Count,
    pub texts: Texts,
    /// Those that have rows come first, in the order of `rows`.
    pub states: IndexSet<String>,
    pub rows: Vec<StateRow>,
    pub start: Vec<(usize, Expr)>,
    pub tables: IndexMap<String, StepFunction>,
    pub parameters: IndexMap<String, Parameter>,
    pub payoffs: IndexMap<String, Payoff>,
    /// What each sets, by the parameter's index.
    pub strategies: IndexMap<String, IndexMap<usize, Expr>>,
    pub compare: Option<[usize; 2]>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
    pub warnings: Vec<Warning>,
}

pub fn parse_formula(texts: &mut Texts, title: &str, text: &str) -> Result<Expr> {
    let start = texts.end();
    let parser = Parser::new(texts, title, text.into())?;
    // In the language this starts a comment, so `a // b` would quietly be `a`.
    match text.find("//") {
        Some(at) => Err(texts.mistake(start + at as u32, "there is no // in a formula; write floor(a / b)")),
        None => parser.formula(),
    }
}
