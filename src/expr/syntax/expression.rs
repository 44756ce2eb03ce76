//! Expressions: one table of binding powers, and one loop for all operators.

use super::lexer::TokenKind;
use super::parser::{NESTING, Parser};
use super::texts::Place;
use super::tree::{Arithmetic, BinaryOperator, Expr, ExprKind, Relation, Rounding};
use crate::message::Result;
use crate::message::words::{quoted, suggestion};

const IMPLICATION: u8 = 1;
const NEGATION: u8 = 5;
pub const SUM: u8 = 8;
const SIGN: u8 = 11;

pub const FUNCTIONS: [&str; 8] = ["min", "max", "pow", "mod", "log", "floor", "ceil", "round"];

#[inline]
pub fn operator(kind: TokenKind) -> Option<(BinaryOperator, u8)> {
    Some(match kind {
        TokenKind::Implies => (BinaryOperator::Implies, IMPLICATION),
        TokenKind::Iff => (BinaryOperator::Iff, 2),
        TokenKind::Sign(b'|') => (BinaryOperator::Or, 3),
        TokenKind::Sign(b'&') => (BinaryOperator::And, 4),
        TokenKind::Relation(relation @ (Relation::Equal | Relation::Unequal)) => (BinaryOperator::Compare(relation), 6),
        TokenKind::Relation(relation) => (BinaryOperator::Compare(relation), 7),
        TokenKind::Sign(b'+') => (BinaryOperator::Arithmetic(Arithmetic::Plus), SUM),
        TokenKind::Sign(b'-') => (BinaryOperator::Arithmetic(Arithmetic::Minus), SUM),
        TokenKind::Sign(b'*') => (BinaryOperator::Arithmetic(Arithmetic::Times), 9),
        TokenKind::Sign(b'/') => (BinaryOperator::Arithmetic(Arithmetic::Over), 9),
        TokenKind::Sign(b'%') => (BinaryOperator::Arithmetic(Arithmetic::Mod), 9),
        TokenKind::Sign(b'^') => (BinaryOperator::Arithmetic(Arithmetic::Power), 10),
        _ => return None,
    })
}

impl Parser<'_> {
    /// A text that is one expression over a model's variables and labels.
    pub fn lone_expression(mut self) -> Result<Expr> {
        let expression = self.expression()?;
        self.expect(TokenKind::End, "an operator")?;
        Ok(expression)
    }

    /// A text that is one of a study's formulas.
    pub fn formula(mut self) -> Result<Expr> {
        self.in_study = true;
        self.lone_expression()
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let first = self.operators(IMPLICATION)?;
        if self.kind(0) == TokenKind::Sign(b'?') { self.cases(first) } else { Ok(first) }
    }

    #[inline(never)]
    fn cases(&mut self, mut last: Expr) -> Result<Expr> {
        let (place, mut cases) = (last.place, Vec::new());
        while self.take_sign(b'?') {
            cases.push((last, self.nested(Self::expression)?));
            self.expect_sign(b':')?;
            last = self.operators(IMPLICATION)?;
        }
        Ok(Expr { place, form: ExprKind::Cases(cases, Box::new(last)) })
    }

    /// An expression whose operators bind at least as tightly as `least`.
    pub(super) fn operators(&mut self, least: u8) -> Result<Expr> {
        let mut left = self.operand()?;
        while let Some((_, power)) = self.binary_operator().filter(|(_, power)| *power >= least) {
            left = self.run(left, power)?;
        }
        Ok(left)
    }

    /// In a path, `||` is none: it stands before a condition.
    fn binary_operator(&self) -> Option<(BinaryOperator, u8)> {
        operator(self.kind(0)).filter(|_| !self.is_at_condition())
    }

    /// Refuses a further operator of one precedence where programs differ on which goes first.
    #[inline(never)]
    fn check_grouping(&self, earlier: BinaryOperator, later: BinaryOperator) -> Result<()> {
        let is_among = |operation| [earlier, later].contains(&BinaryOperator::Arithmetic(operation));
        if is_among(Arithmetic::Power) {
            return Err(self.texts.mistake(self.place(), "a^b^c needs brackets: write (a^b)^c or a^(b^c)"));
        }
        if is_among(Arithmetic::Mod) && earlier != later {
            return Err(self.texts.mistake(self.place(), "% beside * or / needs brackets, as in (a*b) % c"));
        }
        Ok(())
    }

    fn run(&mut self, first: Expr, power: u8) -> Result<Expr> {
        self.height += 1;
        if self.height > 2 * NESTING {
            return Err(self.too_deep());
        }
        let mut rest = Vec::with_capacity(1);
        while let Some((operator, _)) = self.binary_operator().filter(|(_, next)| *next == power) {
            if let Some(&(earlier, _)) = rest.last() {
                self.check_grouping(earlier, operator)?;
            }
            self.next += 1;
            rest.push((operator, self.operators(power + 1)?));
        }
        self.height -= 1;
        Ok(Expr { place: first.place, form: ExprKind::Run(Box::new(first), rest) })
    }

    #[inline(always)]
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let inside = inner(self);
        self.nesting -= 1;
        inside
    }

    fn operand(&mut self) -> Result<Expr> {
        match self.kind(0) {
            TokenKind::Sign(b'(') => {
                self.next += 1;
                let inside = self.nested(if self.in_path { Self::enclosed_path } else { Self::expression })?;
                self.expect_sign(b')').map(|()| inside)
            }
            TokenKind::Sign(b'!') => self.prefixed(NEGATION, ExprKind::Not),
            TokenKind::Sign(b'-') => self.prefixed(SIGN, ExprKind::Negative),
            TokenKind::Word if self.in_property && self.is_at_property_operator() => {
                self.nested(Self::property_operator)
            }
            TokenKind::Word if self.is_at_call() => self.nested(Self::call),
            TokenKind::Word if self.in_study && self.kind(1) == TokenKind::Sign(b'(') => self.nested(Self::other_call),
            _ => self.atom(),
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, power: u8, form: fn(Box<Expr>) -> ExprKind) -> Result<Expr> {
        let place = self.place();
        self.next += 1;
        let inside = self.nested(|parser| parser.operators(power))?;
        // In the language a sign binds tighter than a power, which nobody who writes exp(-x^2) expects.
        if self.in_study && self.kind(0) == TokenKind::Sign(b'^') {
            return Err(self.texts.mistake(place, "-a^b has two readings; write -(a^b) or (-a)^b"));
        }
        Ok(Expr { place, form: form(Box::new(inside)) })
    }

    #[inline(never)]
    fn atom(&mut self) -> Result<Expr> {
        let place = self.place();
        let form = match self.kind(0) {
            TokenKind::Whole => {
                let too_large =
                    || self.texts.mistake(place, "this integer overflows 64 bits; add .0 to make it a double");
                let value = self.spelling(0).parse().map_err(|_| too_large())?;
                self.next += 1;
                ExprKind::Int(value)
            }
            TokenKind::Decimal => ExprKind::Decimal(self.symbol().symbol),
            TokenKind::Quoted => ExprKind::Quoted(self.symbol().symbol),
            _ if self.is_at_name() => {
                // A bracket after a name is no call in `F<=T (a)`, nor where an update has lost its colon.
                let may_be_a_call = !self.in_property || !self.in_path && self.token(0).end == self.token(1).start;
                if self.kind(1) == TokenKind::Sign(b'(') && self.kind(3) != TokenKind::Sign(b'\'') && may_be_a_call {
                    let (name, help) = (quoted(self.spelling(0)), suggestion(self.spelling(0), FUNCTIONS.iter()));
                    return Err(self.texts.mistake(place, format!("there is no function {name}{help}")));
                }
                ExprKind::Name(self.symbol().symbol)
            }
            _ if self.take_word("true") => ExprKind::Bool(true),
            _ if self.take_word("false") => ExprKind::Bool(false),
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr { place, form })
    }

    fn is_at_call(&self) -> bool {
        self.kind(1) == TokenKind::Sign(b'(') && (FUNCTIONS.contains(&self.spelling(0)) || self.spelling(0) == "func")
    }

    #[inline(never)]
    fn call(&mut self) -> Result<Expr> {
        let place = self.place();
        let is_old = self.take_word("func") && self.take_sign(b'(');
        let function = FUNCTIONS.iter().find(|name| **name == self.spelling(0));
        let function = function.ok_or_else(|| self.expected("the name of a function"))?;
        self.next += 1;
        self.expect_sign(if is_old { b',' } else { b'(' })?;
        let arguments = self.list(b')', Self::expression)?;
        self.applied(function, place, arguments)
    }

    #[inline(never)]
    fn other_call(&mut self) -> Result<Expr> {
        let name = self.symbol();
        self.expect_sign(b'(')?;
        Ok(Expr { place: name.place, form: ExprKind::Call(name.symbol, self.list(b')', Self::expression)?.into()) })
    }

    #[inline(never)]
    fn applied(&self, function: &str, place: Place, arguments: Vec<Expr>) -> Result<Expr> {
        let (count, mut arguments) = (arguments.len(), arguments.into_iter());
        let first = arguments.next().map(Box::new);
        let run = |operation| arguments.map(|argument| (BinaryOperator::Arithmetic(operation), argument)).collect();
        let form = match (function, first, count) {
            ("min", Some(first), _) => ExprKind::Run(first, run(Arithmetic::Min)),
            ("max", Some(first), _) => ExprKind::Run(first, run(Arithmetic::Max)),
            ("pow", Some(first), 2) => ExprKind::Run(first, run(Arithmetic::Power)),
            ("mod", Some(first), 2) => ExprKind::Run(first, run(Arithmetic::Mod)),
            ("log", Some(first), 2) => ExprKind::Run(first, run(Arithmetic::Log)),
            ("floor", Some(only), 1) => ExprKind::Round(Rounding::Floor, only),
            ("ceil", Some(only), 1) => ExprKind::Round(Rounding::Ceil, only),
            ("round", Some(only), 1) => ExprKind::Round(Rounding::Nearest, only),
            _ => {
                let wanted = match function {
                    "min" | "max" => "at least one argument",
                    "pow" | "mod" | "log" => "two arguments",
                    _ => "one argument",
                };
                return Err(self.texts.mistake(place, format!("{function} takes {wanted}, not {count}")));
            }
        };
        Ok(Expr { place, form })
    }
}
