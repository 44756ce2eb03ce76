//! What each name stands for under one setting of the constants.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::order::Order;
use super::program::PrismProgram;
use super::sweep::Binding;
use crate::expr::Lower;
use crate::expr::syntax::{Expr, Meaning, Parser, Place, Texts, Type};
use crate::expr::terms::{Careful, EvaluationError, FALSE, Known, Node, Term, Terms};
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::parallel::pool;

#[derive(Clone, Debug)]
pub struct ModelScope {
    pub program: Arc<PrismProgram>,
    pub texts: Arc<Texts>,
    pub order: Arc<Order>,
    pub terms: Terms,
    /// Each definition's term. A property's mistake waits here until it is asked for.
    pub(super) values: Vec<Result<Term>>,
    bindings: Option<Vec<Binding>>,
    /// The copy of a module whose renaming is in force, and the formulas that have been expanded for it.
    pub(super) instance: Option<usize>,
    pub(super) expanded: FxHashMap<usize, Term>,
    /// The terms of decimals, which are slow to read.
    pub(super) decimals: FxHashMap<crate::expr::syntax::Symbol, Term>,
    pub(super) depth: usize,
}

impl ModelScope {
    pub fn new(program: PrismProgram, texts: Texts, is_exact: bool) -> Result<Self> {
        Ok(Self {
            order: Arc::new(Order::of(&program, &texts)?),
            terms: Terms::new(is_exact),
            values: vec![Ok(FALSE); program.definitions.len()],
            program: Arc::new(program),
            texts: Arc::new(texts),
            bindings: None,
            instance: None,
            expanded: FxHashMap::default(),
            decimals: FxHashMap::default(),
            depth: 0,
        })
    }

    /// Sets the open constants, and works out each definition that this changes. Earlier terms stay valid.
    pub fn bind(&mut self, bindings: Vec<Binding>) -> Result<()> {
        let program = self.program.clone();
        let order = self.order.clone();
        let mut is_stale = vec![self.bindings.is_none(); self.values.len()];
        for (old, new) in self.bindings.iter().flatten().zip(&bindings) {
            is_stale[new.0] = old != new;
        }
        self.bindings = Some(bindings);
        for &index in &order.sequence {
            if is_stale[index] || order.uses[index].iter().any(|&used| is_stale[used]) {
                pool::check()?;
                (is_stale[index], self.depth) = (true, 0);
                self.values[index] = match self.define(&program, index) {
                    Err(error) if program.is_in_model(program.definitions[index].place) => return Err(error),
                    term => term.map(|term| self.terms.share(term)),
                };
            }
        }
        self.depth = 0;
        Ok(())
    }

    /// The first mistake in a definition that is no property, and uses none.
    pub fn check_definitions(&self) -> Result<()> {
        let mut is_excused = vec![false; self.values.len()];
        for &index in &self.order.sequence {
            is_excused[index] = matches!(self.program.definitions[index].meaning, Meaning::Property(..))
                || self.order.uses[index].iter().any(|&used| is_excused[used]);
            if !is_excused[index] {
                self.values[index].clone()?;
            }
        }
        Ok(())
    }

    fn define(&mut self, program: &PrismProgram, index: usize) -> Result<Term> {
        if let Some((_, value)) = self.bindings.iter().flatten().find(|binding| binding.0 == index) {
            return Ok(self.terms.constant(value.clone()));
        }
        match &program.definitions[index].meaning {
            Meaning::Constant(kind, None) => Ok(self.terms.make(Node::Open(index as u32), *kind)),
            Meaning::Constant(kind, Some(tree)) => {
                let term = self.typed(tree, *kind)?;
                match self.terms.facts(term).open {
                    Some(open) => Ok(self.terms.make(Node::Open(open), *kind)),
                    None => self.evaluated(term, tree.place).map(|value| self.terms.constant(value)),
                }
            }
            Meaning::Formula(tree) => self.lower(tree),
            Meaning::Label(tree) => self.typed(tree, Type::Bool),
            Meaning::Property(_, tree) => self.lower(tree.as_ref().map_err(Error::clone)?),
        }
    }

    /// A definition's term, which must need no open constant.
    pub fn definition(&self, index: usize) -> Result<Term> {
        self.closed(self.values[index].clone()?)
    }

    pub(super) fn closed(&self, term: Term) -> Result<Term> {
        let Some(open) = self.terms.facts(term).open else { return Ok(term) };
        let definitions = &self.program.definitions;
        let name = |index: usize| definitions[index].name.map_or("", |name| self.texts.name(name));
        let is_needed = |&index: &usize| {
            let is_open = matches!(self.values[index], Ok(term) if *self.terms.node(term) == Node::Open(index as u32));
            index == open as usize || is_open && self.order.shapes_chain[index]
        };
        let wanted =
            (0..definitions.len()).filter(is_needed).take(20).map(|index| format!("{}=VALUE", name(index))).join(",");
        let message =
            message!["the constant ", quoted(name(open as usize)), " has no value; give ", Setting::Const.to(wanted)];
        Err(self.texts.mistake(definitions[open as usize].place, message))
    }

    /// A term that the builder can evaluate on a state.
    pub(super) fn on_states(&mut self, tree: &Expr, kind: Type) -> Result<Term> {
        let term = self.typed(tree, kind)?;
        if self.terms.facts(term).has_query {
            return Err(self.texts.mistake(tree.place, "only properties can use the labels \"init\" and \"deadlock\""));
        }
        self.closed(term)
    }

    /// The value of an expression that must be constant.
    pub(super) fn fixed(&mut self, tree: &Expr, kind: Type) -> Result<Known> {
        let term = self.typed(tree, kind)?;
        self.evaluated(self.closed(term)?, tree.place)
    }

    fn evaluated(&self, term: Term, place: Place) -> Result<Known> {
        let facts = self.terms.facts(term);
        if facts.variables.is_some() || facts.has_query {
            return Err(self.texts.mistake(place, "this must be constant, but it depends on the state"));
        }
        let value = Careful::new(&self.terms).value(term, &|_| Known::Undecided);
        let is_decided = |value: &Known| facts.kind == Type::Double || value.whole().is_some();
        let value =
            value.and_then(|value| if is_decided(&value) { Ok(value) } else { Err(EvaluationError::Undecided) });
        value.map_err(|failure| self.evaluation_error(place, "this expression", failure, None))
    }

    /// The error for `subject` having no value, in some state or in all.
    #[cold]
    pub fn evaluation_error(
        &self,
        place: Place,
        subject: &str,
        failure: EvaluationError,
        state: Option<String>,
    ) -> Error {
        let state = state.map(|state| format!(" in the state {state}")).unwrap_or_default();
        self.texts.pointing(failure.kind(), place, format!("{subject} {}{state}", failure.predicate()).into())
    }

    /// The term of a condition that a user typed.
    pub fn condition(&mut self, text: &str) -> Result<(Term, Place)> {
        let tree = Parser::new(Arc::make_mut(&mut self.texts), &quoted(text), text.into())?.lone_expression()?;
        let term = self.typed(&tree, Type::Bool)?;
        Ok((self.closed(term)?, tree.place))
    }
}
