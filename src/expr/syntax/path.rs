//! What stands in the brackets of `P` and `R`.

use super::expression::SUM;
use super::lexer::TokenKind;
use super::parser::{EQUALS, Parser};
use super::tree::{Expr, ExprKind, Limit, Path, Relation, RewardPath, Temporal, TimeWindow};
use crate::message::Result;

impl Parser<'_> {
    pub(super) fn path(&mut self) -> Result<Expr> {
        let left = self.expression()?;
        let operator = match self.spelling(0) {
            "U" => Temporal::Until,
            "W" => Temporal::WeakUntil,
            "R" => Temporal::Release,
            _ => return Ok(left),
        };
        self.temporal(operator, Some(left), |parser| parser.nested(Self::path))
    }

    /// A path in brackets of any kind.
    pub(super) fn enclosed_path(&mut self) -> Result<Expr> {
        let outer = self.bare_operand.take();
        let path = self.path();
        self.bare_operand = outer;
        path
    }

    /// `X a`, `F a` or `G a`. The operand reaches as far as it can, so `F a & F b` would not mean what it seems to.
    pub(super) fn prefix_temporal(&mut self, operator: Temporal) -> Result<Expr> {
        if self.bare_operand.is_some_and(|start| !self.has_only_negations_since(start)) {
            let message = "add brackets to say how far each temporal operator reaches: (F a) & (F b), or F (a & F b)";
            return Err(self.texts.mistake(self.place(), message));
        }
        self.temporal(operator, None, |parser| {
            let outer = parser.bare_operand.replace(parser.next);
            let operand = parser.expression();
            parser.bare_operand = outer;
            operand
        })
    }

    pub(super) fn is_at_condition(&self) -> bool {
        self.in_path && self.kind(0) == TokenKind::Sign(b'|') && self.kind(1) == TokenKind::Sign(b'|')
    }

    /// `|| path`, if that is next.
    #[inline(never)]
    pub(super) fn condition(&mut self) -> Result<Option<Expr>> {
        if self.kind(0) != TokenKind::Sign(b'|') {
            return Ok(None);
        }
        self.next += 2;
        self.bracketed_path().map(Some)
    }

    #[inline(never)]
    fn temporal(
        &mut self,
        operator: Temporal,
        left: Option<Expr>,
        right: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let place = self.place();
        self.next += 1;
        let window = if operator == Temporal::Next { Box::default() } else { self.window()? };
        let right = right(self)?;
        Ok(Expr { place, form: ExprKind::Path(Box::new(Path { operator, window, left, right })) })
    }

    #[inline(never)]
    fn window(&mut self) -> Result<Box<TimeWindow>> {
        let mut window = Box::<TimeWindow>::default();
        match self.kind(0) {
            TokenKind::Sign(b'{' | b'^') => return Err(self.unsupported("reward-bounded paths are")),
            TokenKind::Sign(b'[') => {
                self.next += 1;
                window.from = Some(Limit { time: self.expression()?, is_strict: false });
                self.expect_sign(b',')?;
                window.to = Some(Limit { time: self.expression()?, is_strict: false });
                self.expect_sign(b']')?;
            }
            TokenKind::Relation(relation) if relation != Relation::Unequal => {
                self.next += 1;
                let is_strict = matches!(relation, Relation::Less | Relation::Greater);
                let end = if matches!(relation, Relation::Less | Relation::AtMost) {
                    &mut window.to
                } else {
                    &mut window.from
                };
                *end = Some(Limit { time: self.operators(SUM)?, is_strict });
                window.is_instant = relation == Relation::Equal;
            }
            _ => {}
        }
        Ok(window)
    }

    pub(super) fn bracketed_path(&mut self) -> Result<Expr> {
        self.in_path = true;
        let path = self.enclosed_path();
        self.in_path = false;
        path
    }

    #[inline(never)]
    pub(super) fn horizon(&mut self) -> Result<RewardPath> {
        Ok(if self.take_word("S") || self.take_word("LRA") {
            RewardPath::LongRun
        } else if self.take_word("I") {
            self.expect(EQUALS, "'=' and a time")?;
            RewardPath::At(self.expression()?)
        } else if !self.take_word("C") {
            RewardPath::Reaching(self.bracketed_path()?)
        } else if self.kind(0) == TokenKind::Sign(b'^')
            || matches!(self.kind(self.past_brackets(0)), TokenKind::Relation(_))
                && self.kind(0) == TokenKind::Sign(b'{')
        {
            return Err(self.unsupported("reward-bounded paths are"));
        } else if self.take(TokenKind::Relation(Relation::AtMost)) {
            RewardPath::Within(self.expression()?)
        } else {
            RewardPath::Forever
        })
    }
}
