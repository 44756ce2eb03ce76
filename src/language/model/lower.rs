//! From an expression's tree to its term: what the names of a model and its properties stand for.

use super::program::{DEADLOCK, Named};
use super::scope::ModelScope;
use crate::chain::INITIAL;
use crate::expr::syntax::{Expr, ExprKind, Meaning, Place, Symbol, Texts, Type};
use crate::expr::terms::{FALSE, Known, Node, PropertyQuery, TRUE, Term, Terms};
use crate::expr::{HEIGHT, Lower};
use crate::message::words::{quoted, suggestion};
use crate::message::{Error, Result};

impl Lower for ModelScope {
    fn terms(&mut self) -> &mut Terms {
        &mut self.terms
    }

    fn texts(&self) -> &Texts {
        &self.texts
    }

    fn lower(&mut self, tree: &Expr) -> Result<Term> {
        if self.depth > HEIGHT {
            return Err(self.texts.too_deep(tree.place));
        }
        self.depth += 1;
        let term = match &tree.form {
            ExprKind::Run(first, rest) => self.run(first, rest),
            ExprKind::Name(symbol) => self.name(*symbol, tree.place),
            ExprKind::Cases(cases, last) => self.cases(cases, last),
            ExprKind::Query(query) => self.query(query, tree.place),
            ExprKind::Filter(filter) => self.filter(filter, tree.place),
            ExprKind::Not(inner) | ExprKind::Negative(inner) | ExprKind::Round(_, inner) => {
                self.unary(&tree.form, inner)
            }
            _ => self.leaf(tree),
        };
        self.depth -= 1;
        match term {
            Ok(term) if self.terms.facts(term).height as usize > HEIGHT => Err(self.texts.too_deep(tree.place)),
            term => term,
        }
    }
}

impl ModelScope {
    #[inline(never)]
    fn leaf(&mut self, tree: &Expr) -> Result<Term> {
        match tree.form {
            ExprKind::Bool(value) => Ok(if value { TRUE } else { FALSE }),
            ExprKind::Int(value) => Ok(self.terms.constant(Known::Int(value))),
            ExprKind::Decimal(digits) => {
                if !self.decimals.contains_key(&digits) {
                    let term = self.decimal(digits, tree.place)?;
                    self.decimals.insert(digits, term);
                }
                Ok(self.decimals[&digits])
            }
            ExprKind::Quoted(symbol) => self.label(symbol, tree.place),
            _ => Err(self.texts.mistake(tree.place, "a path formula cannot stand here; put it in P, R, E or A")),
        }
    }

    fn label(&mut self, symbol: Symbol, place: Place) -> Result<Term> {
        if let Some(index) = self.program.labelled(symbol, place) {
            return self.values[index].clone();
        }
        let (name, built_in) = (self.texts.name(symbol), [INITIAL, DEADLOCK]);
        if self.program.tree.is_none() || built_in.contains(&name) {
            return Ok(self.terms.query(PropertyQuery::Label(symbol), place, Type::Bool));
        }
        let help = suggestion(name, self.program.quoted.keys().map(|known| self.texts.name(*known)).chain(built_in));
        Err(self.texts.mistake(place, format!("no label or property is named {}{help}", quoted(name))))
    }

    /// The name that the renaming in force gives this one.
    pub(super) fn renamed(&self, symbol: Symbol) -> Symbol {
        let renamed = self.instance.and_then(|instance| self.program.instances[instance].renaming.get(&symbol));
        renamed.map_or(symbol, |name| name.symbol)
    }

    #[inline(never)]
    fn name(&mut self, symbol: Symbol, place: Place) -> Result<Term> {
        // A formula is expanded before its names are renamed.
        if self.instance.is_some()
            && let Some(Named::Definition(index)) = self.program.named(symbol, place)
            && let Meaning::Formula(tree) = &self.program.clone().definitions[index].meaning
        {
            if !self.expanded.contains_key(&index) {
                let term = self.lower(tree)?;
                self.expanded.insert(index, self.terms.share(term));
            }
            return Ok(self.expanded[&index]);
        }
        let symbol = self.renamed(symbol);
        match self.program.named(symbol, place) {
            Some(Named::Variable(index)) => {
                Ok(self.terms.make(Node::Variable(index), self.program.declaration(index).kind))
            }
            Some(Named::Definition(index)) => self.values[index].clone(),
            None => Err(self.unknown(symbol, place)),
        }
    }

    #[cold]
    pub(super) fn unknown(&self, symbol: Symbol, place: Place) -> Error {
        let name = self.texts.name(symbol);
        let help = match self.program.tree.is_none() || self.program.quoted.contains_key(&symbol) {
            true => format!("; a label or a state's name goes in double quotes, as \"{name}\""),
            false => {
                let visible = self.program.names.keys().filter(|known| self.program.named(**known, place).is_some());
                suggestion(name, visible.map(|known| self.texts.name(*known)))
            }
        };
        self.texts.mistake(place, format!("no variable, constant or formula is named {}{help}", quoted(name)))
    }
}
