//! From a study's formulas to terms, under one setting of the parameters.

use indexmap::IndexMap;
use itertools::Itertools;

use super::definition::Definition;
use crate::expr::Lower;
use crate::expr::syntax::{Arithmetic, Expr, ExprKind, FUNCTIONS, NESTING, Place, Symbol, Texts, Type};
use crate::expr::terms::{FALSE, Function, Known, Node, TRUE, Term, Terms};
use crate::message::Result;
use crate::message::words::{quoted, suggestion};
use crate::number::{Fraction, Number};

pub const CYCLE: &str = "t";
pub const STAY: &str = "stay";
pub const REST: &str = "rest";
pub const OWN_FUNCTIONS: [&str; 5] = ["exp", "ln", "sqrt", "abs", "prob"];

/// The variables of a study's terms. One for each parameter that is drawn follows these.
pub const STAY_VARIABLE: u32 = 0;
pub const CYCLE_VARIABLE: u32 = 1;
pub const FIRST_DRAWN: u32 = 2;

/// What stands for a parameter in place of its own formula.
#[derive(Clone, Copy)]
pub enum Replacement<'a> {
    Formula(&'a Expr),
    Term(Term),
}

pub type Replacements<'a> = IndexMap<usize, Replacement<'a>>;

pub struct Formulas<'a> {
    study: &'a Definition,
    texts: &'a Texts,
    pub terms: &'a mut Terms,
    replaced: Replacements<'a>,
    /// Each parameter's term, once it has been needed.
    values: Vec<Option<Term>>,
    /// The parameters that are being lowered, each of which uses the next.
    open: Vec<usize>,
    depth: usize,
}

impl Lower for Formulas<'_> {
    const HAS_WHOLE_POWERS: bool = false;

    fn terms(&mut self) -> &mut Terms {
        self.terms
    }

    fn texts(&self) -> &Texts {
        self.texts
    }

    fn lower(&mut self, tree: &Expr) -> Result<Term> {
        if self.depth > NESTING {
            return Err(self.texts.too_deep(tree.place));
        }
        self.depth += 1;
        let term = match &tree.form {
            ExprKind::Bool(holds) => Ok(if *holds { TRUE } else { FALSE }),
            ExprKind::Int(value) => Ok(self.terms.constant(Known::Int(*value))),
            ExprKind::Decimal(digits) => self.decimal(*digits, tree.place),
            ExprKind::Name(name) => self.name(*name, tree.place),
            ExprKind::Call(name, arguments) => self.call(*name, arguments, tree.place),
            ExprKind::Run(first, rest) => self.run(first, rest),
            ExprKind::Cases(cases, last) => self.cases(cases, last),
            ExprKind::Not(inner) | ExprKind::Negative(inner) | ExprKind::Round(_, inner) => {
                self.unary(&tree.form, inner)
            }
            _ => Err(self.texts.mistake(tree.place, "a formula has no quotes inside it")),
        }?;
        self.depth -= 1;
        if self.terms.facts(term).height as usize > NESTING {
            return Err(self.texts.too_deep(tree.place));
        }
        Ok(term)
    }
}

impl<'a> Formulas<'a> {
    pub fn new(study: &'a Definition, texts: &'a Texts, terms: &'a mut Terms, replaced: Replacements<'a>) -> Self {
        Self { study, texts, terms, replaced, values: vec![None; study.parameters.len()], open: Vec::new(), depth: 0 }
    }

    pub fn number(&mut self, tree: &Expr) -> Result<Term> {
        self.typed(tree, Type::Double)
    }

    /// A number that is the same in every cycle.
    pub fn steady(&mut self, tree: &Expr) -> Result<Term> {
        let term = self.number(tree)?;
        match self.terms.facts(term).variables {
            Some((first, _)) if first < FIRST_DRAWN => {
                Err(self.texts.mistake(tree.place, "this must be one number, but it depends on t or stay"))
            }
            _ => Ok(term),
        }
    }

    pub fn fraction(&mut self, above: i64, below: u64) -> Term {
        self.terms.constant(Fraction::new(above, below).unwrap_or_else(Fraction::zero).into())
    }

    pub fn apply(&mut self, left: Term, operation: Arithmetic, right: Term) -> Term {
        self.terms.run(left, vec![(operation, right)])
    }

    pub fn absolute(&mut self, term: Term) -> Term {
        let (zero, term) = (self.fraction(0, 1), self.terms.share(term));
        let negative = self.apply(zero, Arithmetic::Minus, term);
        self.apply(term, Arithmetic::Max, negative)
    }

    /// Lowers every parameter, so that a mistake shows even in one that nothing uses.
    pub fn check_parameters(&mut self) -> Result<()> {
        for (index, parameter) in self.study.parameters.values().enumerate() {
            self.parameter(index, parameter.value.place)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn name(&mut self, symbol: Symbol, place: Place) -> Result<Term> {
        let name = self.texts.name(symbol);
        if let Some(index) = self.study.parameters.get_index_of(name) {
            return self.parameter(index, place);
        }
        let fault = match name {
            CYCLE | STAY if self.study.cycles.is_none() => {
                format!("without cycles the study runs to the end, and nothing may depend on {name}; give cycles = N")
            }
            CYCLE => return Ok(self.terms.make(Node::Variable(CYCLE_VARIABLE), Type::Int)),
            STAY => return Ok(self.terms.make(Node::Variable(STAY_VARIABLE), Type::Int)),
            REST => "rest stands alone, as one entry of a row of the transitions".into(),
            _ if self.study.tables.contains_key(name) => format!("{name} is a table; write {name}(KEY)"),
            _ => {
                let known = self.study.parameters.keys().map(String::as_str).chain([STAY, REST]);
                format!("no parameter is named {}{}", quoted(name), suggestion(name, known))
            }
        };
        Err(self.texts.mistake(place, fault))
    }

    fn parameter(&mut self, index: usize, place: Place) -> Result<Term> {
        if let Some(term) = self.values[index] {
            return Ok(term);
        }
        if let Some(first) = self.open.iter().position(|&open| open == index) {
            return Err(self.circle(first, place));
        }
        let tree = match self.replaced.get(&index) {
            Some(&Replacement::Term(term)) => return Ok(term),
            Some(&Replacement::Formula(tree)) => tree,
            None => &self.study.parameters[index].value,
        };
        self.open.push(index);
        let term = self.lower(tree)?;
        self.open.pop();
        Ok(*self.values[index].insert(self.terms.share(term)))
    }

    #[cold]
    fn circle(&self, first: usize, place: Place) -> crate::Error {
        let circle = self.open[first..].iter().chain([&self.open[first]]);
        let names = circle.filter_map(|&index| self.study.parameters.get_index(index)).map(|named| named.0);
        let help = match self.replaced.contains_key(&self.open[first]) {
            true => ". What replaces a parameter cannot use it; keep the old value under another name",
            false => "",
        };
        self.texts.mistake(place, format!("these parameters form a circle: {}{help}", names.format(" uses ")))
    }

    #[inline(never)]
    fn call(&mut self, symbol: Symbol, arguments: &[Expr], place: Place) -> Result<Term> {
        let name = self.texts.name(symbol);
        let table = self.study.tables.get_index_of(name);
        if table.is_none() && !OWN_FUNCTIONS.contains(&name) {
            let known = self.study.tables.keys().map(String::as_str).chain(OWN_FUNCTIONS).chain(FUNCTIONS);
            let fault = format!("no function or table is named {}{}", quoted(name), suggestion(name, known));
            return Err(self.texts.mistake(place, fault));
        }
        let [argument] = arguments else {
            return Err(self.texts.mistake(place, format!("{name} takes one argument, not {}", arguments.len())));
        };
        let argument = self.number(argument)?;
        let function = match (table, name) {
            (Some(index), _) => Function::Table(index as u32),
            (_, "exp") => Function::Exp,
            (_, "ln") => Function::Ln,
            (_, "prob") => Function::Prob,
            (_, "sqrt") => {
                let half = self.fraction(1, 2);
                return Ok(self.apply(argument, Arithmetic::Power, half));
            }
            _ => return Ok(self.absolute(argument)),
        };
        Ok(self.terms.make(Node::Call(function, argument), Type::Double))
    }
}
