//! A file of properties. Their operators are letters, which are also usual names, so what follows one decides.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::expression::{SUM, operator};
use super::lexer::TokenKind;
use super::parser::{EQUALS, Parser};
use super::texts::{Place, Symbol};
use super::tree::{
    Definition, Expr, ExprKind, Filter, Meaning, QuerySubject, QueryTree, Reduction, Relation, RewardChoice, Temporal,
};
use crate::message::{ErrorKind, Result};

const REDUCTIONS: &[(&str, Reduction)] = &[
    ("min", Reduction::Min),
    ("max", Reduction::Max),
    ("count", Reduction::Count),
    ("sum", Reduction::Sum),
    ("avg", Reduction::Average),
    ("first", Reduction::First),
    ("range", Reduction::Range),
    ("forall", Reduction::ForAll),
    ("exists", Reduction::Exists),
    ("state", Reduction::State),
    ("argmin", Reduction::ArgMin),
    ("argmax", Reduction::ArgMax),
    ("print", Reduction::Print),
    ("printall", Reduction::PrintAll),
    ("+", Reduction::Sum),
    ("&", Reduction::ForAll),
    ("|", Reduction::Exists),
];

impl Parser<'_> {
    /// Reads properties, and the definitions among them. `taken` are those of `X`, `F` and `G` that are names.
    pub fn properties(mut self, taken: FxHashSet<Symbol>, definitions: &mut Vec<Definition>) -> Result<()> {
        (self.in_property, self.taken) = (true, taken);
        while self.kind(0) != TokenKind::End {
            if let Some(definition) = self.definition()? {
                self.taken.extend(definition.name.filter(|_| !matches!(definition.meaning, Meaning::Label(_))));
                definitions.push(definition);
            } else if !self.take_sign(b';') {
                definitions.push(self.property()?);
            }
        }
        Ok(())
    }

    fn is_at_title(&self) -> bool {
        self.kind(0) == TokenKind::Quoted && self.kind(1) == TokenKind::Sign(b':')
    }

    fn property(&mut self) -> Result<Definition> {
        let name = self.is_at_title().then(|| self.symbol().symbol);
        self.next += usize::from(name.is_some());
        let (first, place) = (self.next, self.place());
        let tree = match self.expression() {
            Err(error) if error.kind() != ErrorKind::Unproven => return Err(error),
            tree => tree,
        };
        let is_at_end = |parser: &Self| {
            matches!(parser.kind(0), TokenKind::Sign(b';') | TokenKind::End)
                || parser.begins_a_line()
                || parser.is_at_title()
        };
        if tree.is_err() {
            (self.next, self.height, self.in_path) = (first, 0, false);
            while self.next == first || !is_at_end(self) {
                self.next += self.past_brackets(0);
            }
        } else if !is_at_end(self) {
            return Err(self.expected("an operator or ';'"));
        }
        let lines = self.between(place, self.last_end()).lines();
        let text = lines.map(|line| line.split("//").next().unwrap_or(line).trim()).join(" ");
        Ok(Definition { name, place, meaning: Meaning::Property(text, tree) })
    }

    /// How far ahead the token after this one is, or after its closing bracket if it opens one.
    pub(super) fn past_brackets(&self, mut ahead: usize) -> usize {
        let mut open = 0;
        loop {
            match self.kind(ahead) {
                TokenKind::Sign(b'(' | b'[' | b'{') => open += 1,
                TokenKind::Sign(b')' | b']' | b'}') => open -= 1,
                TokenKind::End => return ahead,
                _ => {}
            }
            ahead += 1;
            if open <= 0 {
                return ahead;
            }
        }
    }

    /// Whether a sum and then `[` follow the relation that is next but one.
    fn has_threshold(&self) -> bool {
        let (mut ahead, mut wants_operand) = (2, true);
        loop {
            match self.kind(ahead) {
                TokenKind::Sign(b'[') => return !wants_operand,
                TokenKind::Sign(b'(') => wants_operand = false,
                TokenKind::Word | TokenKind::Whole | TokenKind::Decimal | TokenKind::Quoted if wants_operand => {
                    wants_operand = false
                }
                kind if operator(kind).is_some_and(|(_, power)| power >= SUM) => wants_operand = true,
                _ => return false,
            }
            ahead = self.past_brackets(ahead);
        }
    }

    #[inline(never)]
    pub(super) fn is_at_property_operator(&self) -> bool {
        match self.spelling(0) {
            "filter" | "multi" | "quantile" => self.kind(1) == TokenKind::Sign(b'('),
            "E" | "A" => self.kind(1) == TokenKind::Sign(b'['),
            letter @ ("X" | "F" | "G") => {
                let is_name = self.texts.known(letter).is_some_and(|symbol| self.taken.contains(&symbol));
                let opens_the_path = self.follows(TokenKind::Sign(b'[')) && letter != "X";
                let is_operand =
                    operator(self.kind(1)).is_some() || matches!(self.kind(1), TokenKind::Sign(b']' | b')'));
                self.in_path && (!is_name || opens_the_path || !is_operand)
            }
            "P" | "Pmin" | "Pmax" | "R" | "Rmin" | "Rmax" | "S" | "T" | "Tmin" | "Tmax" | "LRA" | "LRAmin"
            | "LRAmax" => match self.kind(1) {
                EQUALS if self.kind(2) == TokenKind::Sign(b'?') => true,
                TokenKind::Relation(_) => self.has_threshold(),
                _ => {
                    self.kind(1) == TokenKind::Sign(b'{') && self.spelling(0).starts_with('R')
                        || matches!(self.spelling(1), "min" | "max") && self.kind(2) == EQUALS
                }
            },
            _ => false,
        }
    }

    pub(super) fn property_operator(&mut self) -> Result<Expr> {
        let operator = match self.spelling(0) {
            "X" => Temporal::Next,
            "F" => Temporal::Eventually,
            "G" => Temporal::Always,
            "multi" | "quantile" => return Err(self.unsupported("multi-objective and quantile queries are")),
            word => {
                let read = match word {
                    "filter" => Self::filter,
                    "E" | "A" => Self::quantified,
                    _ => Self::query,
                };
                let outer = std::mem::replace(&mut self.in_path, false);
                let inside = read(self);
                self.in_path = outer;
                return inside;
            }
        };
        self.prefix_temporal(operator)
    }

    fn filter(&mut self) -> Result<Expr> {
        let place = self.place();
        self.next += 2;
        let reduction = REDUCTIONS.iter().find(|(name, _)| *name == self.spelling(0));
        let reduction = reduction.ok_or_else(|| self.expected("a filter such as min, max, avg, count or forall"))?.1;
        self.next += 1;
        self.expect_sign(b',')?;
        let of = self.expression()?;
        let states = if self.take_sign(b',') { Some(self.expression()?) } else { None };
        self.expect_sign(b')')?;
        Ok(Expr { place, form: ExprKind::Filter(Box::new(Filter { reduction, of, states })) })
    }

    /// `E [ path ]` or `A [ path ]`.
    fn quantified(&mut self) -> Result<Expr> {
        let place = self.place();
        let quantifier = if self.spelling(0) == "E" { QuerySubject::Exists } else { QuerySubject::ForAll };
        self.next += 2;
        let subject = quantifier(self.bracketed_path()?);
        self.close_query(place, Box::new(QueryTree { subject, condition: None, threshold: None }))
    }

    fn query(&mut self) -> Result<Expr> {
        let (place, letter) = (self.place(), self.spelling(0).as_bytes()[0]);
        self.next += 1;
        let choice = if letter == b'T' { RewardChoice::Clock } else { self.reward_choice()? };
        let threshold = self.threshold()?;
        let subject = match letter {
            b'P' => QuerySubject::Probability(self.bracketed_path()?),
            b'S' | b'L' => QuerySubject::Share(self.bracketed_path()?),
            _ => QuerySubject::Reward(choice, self.horizon()?),
        };
        let condition = self.condition()?;
        self.close_query(place, Box::new(QueryTree { subject, condition, threshold }))
    }

    #[inline(never)]
    fn reward_choice(&mut self) -> Result<RewardChoice> {
        if !self.take_sign(b'{') {
            return Ok(RewardChoice::First);
        }
        let is_named = self.kind(0) == TokenKind::Quoted;
        let choice =
            if is_named { RewardChoice::Named(self.symbol()) } else { RewardChoice::Numbered(self.expression()?) };
        self.expect_sign(b'}')?;
        if self.kind(0) == TokenKind::Sign(b'/') {
            return Err(self.unsupported("ratios of rewards are"));
        }
        Ok(choice)
    }

    /// `=? [` or `>=p [`.
    #[inline(never)]
    fn threshold(&mut self) -> Result<Option<(Relation, Expr)>> {
        _ = self.take_word("min") || self.take_word("max");
        let threshold = match self.kind(0) {
            TokenKind::Relation(relation) if !matches!(relation, Relation::Equal | Relation::Unequal) => {
                self.next += 1;
                Some((relation, self.operators(SUM)?))
            }
            _ if self.take(EQUALS) && self.take_sign(b'?') => None,
            _ => return Err(self.expected("'=?' or a bound such as >=0.5")),
        };
        self.expect_sign(b'[').map(|()| threshold)
    }

    /// The old form of a filter, `{states}{min}{max}`, and then `]`.
    #[inline(never)]
    fn close_query(&mut self, place: Place, query: Box<QueryTree>) -> Result<Expr> {
        let is_quantified = matches!(query.subject, QuerySubject::Exists(_) | QuerySubject::ForAll(_));
        let mut reduction =
            if is_quantified || query.threshold.is_some() { Reduction::ForAll } else { Reduction::State };
        let of = Expr { place, form: ExprKind::Query(query) };
        if !self.take_sign(b'{') {
            return self.expect_sign(b']').map(|()| of);
        }
        let states = Some(self.expression()?);
        self.expect_sign(b'}')?;
        while self.take_sign(b'{') {
            reduction = match (reduction, self.spelling(0)) {
                (Reduction::ForAll, "min" | "max") => reduction,
                (Reduction::State, "min") => Reduction::Min,
                (Reduction::State, "max") => Reduction::Max,
                (Reduction::Min, "max") | (Reduction::Max, "min") => Reduction::Range,
                _ => return Err(self.expected("min or max, once each")),
            };
            self.next += 1;
            self.expect_sign(b'}')?;
        }
        self.expect_sign(b']')?;
        Ok(Expr { place, form: ExprKind::Filter(Box::new(Filter { reduction, of, states })) })
    }
}
