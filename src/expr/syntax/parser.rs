//! The parser's cursor, and the definitions that both kinds of file hold.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lexer::{Token, TokenKind, tokens};
use super::texts::{Place, Symbol, Texts};
use super::tree::{Definition, Meaning, Name, Relation, Type};
use crate::message::words::quoted;
use crate::message::{Error, ErrorKind, Result};

/// How deep brackets, signs and calls may be nested.
pub const NESTING: usize = 250;

pub const EQUALS: TokenKind = TokenKind::Relation(Relation::Equal);

const KEYWORDS: &[&str] = &[
    "bool",
    "const",
    "double",
    "endinit",
    "endmodule",
    "endrewards",
    "endsystem",
    "false",
    "formula",
    "global",
    "init",
    "int",
    "label",
    "module",
    "rewards",
    "system",
    "true",
];

pub struct Parser<'a> {
    pub(super) texts: &'a mut Texts,
    text: Arc<str>,
    base: Place,
    tokens: Vec<Token>,
    pub(super) next: usize,
    /// The brackets, signs and calls that are open, and the expressions that are.
    pub(super) nesting: usize,
    pub(super) height: usize,
    /// Where `P`, `R`, `S` and `filter` are operators.
    pub(super) in_property: bool,
    /// Where `X`, `F`, `G`, `U`, `W` and `R` are.
    pub(super) in_path: bool,
    /// In a study, which has functions of its own and no keywords.
    pub(super) in_study: bool,
    /// The first token of the operand of an `X`, `F` or `G`, until a bracket opens in it.
    pub(super) bare_operand: Option<usize>,
    /// Those of `X`, `F` and `G` that the model uses as names.
    pub(super) taken: FxHashSet<Symbol>,
}

impl<'a> Parser<'a> {
    /// Adds a text to `texts`, and stands at its start.
    pub fn new(texts: &'a mut Texts, title: &str, text: Arc<str>) -> Result<Self> {
        let taken = FxHashSet::default();
        let base = texts.add(title, text.clone())?;
        let tokens = tokens(&text, base);
        Ok(Self {
            texts,
            text,
            base,
            tokens,
            next: 0,
            nesting: 0,
            height: 0,
            in_property: false,
            in_path: false,
            in_study: false,
            bare_operand: None,
            taken,
        })
    }

    #[inline]
    pub(super) fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub(super) fn kind(&self, ahead: usize) -> TokenKind {
        self.token(ahead).kind
    }

    pub(super) fn place(&self) -> Place {
        self.token(0).start
    }

    /// Where the last token that was read ends.
    pub(super) fn last_end(&self) -> Place {
        self.next.checked_sub(1).map_or(self.base, |last| self.tokens[last.min(self.tokens.len() - 1)].end)
    }

    pub(super) fn follows(&self, kind: TokenKind) -> bool {
        self.next.checked_sub(1).is_some_and(|last| self.tokens[last].kind == kind)
    }

    pub(super) fn has_only_negations_since(&self, start: usize) -> bool {
        self.tokens[start..self.next].iter().all(|token| token.kind == TokenKind::Sign(b'!'))
    }

    pub(super) fn between(&self, start: Place, end: Place) -> &str {
        &self.text[(start - self.base) as usize..(end - self.base) as usize]
    }

    pub(super) fn spelling(&self, ahead: usize) -> &str {
        let token = self.token(ahead);
        self.between(token.start, token.end)
    }

    pub(super) fn begins_a_line(&self) -> bool {
        self.between(self.last_end(), self.place()).contains(['\n', '\r'])
    }

    /// Reads the next token as a name, without any quotes.
    pub(super) fn symbol(&mut self) -> Name {
        let Token { start, end, .. } = self.token(0);
        let spelling = &self.text[(start - self.base) as usize..(end - self.base) as usize];
        self.next += 1;
        Name { symbol: self.texts.intern(spelling.trim_matches('"')), place: start }
    }

    #[inline]
    pub(super) fn take(&mut self, kind: TokenKind) -> bool {
        let is_next = self.kind(0) == kind;
        self.next += usize::from(is_next);
        is_next
    }

    #[inline]
    pub(super) fn take_sign(&mut self, sign: u8) -> bool {
        self.take(TokenKind::Sign(sign))
    }

    pub(super) fn take_word(&mut self, word: &str) -> bool {
        self.spelling(0) == word && self.take(TokenKind::Word)
    }

    pub(super) fn expect(&mut self, kind: TokenKind, wanted: &str) -> Result<()> {
        if self.take(kind) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    pub(super) fn expect_sign(&mut self, sign: u8) -> Result<()> {
        if self.take_sign(sign) { Ok(()) } else { Err(self.lacks(&format!("'{}'", char::from(sign)))) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.take_word(word) { Ok(()) } else { Err(self.expected(&quoted(word))) }
    }

    pub(super) fn is_at_name(&self) -> bool {
        let keywords = if self.in_study { &["true", "false"] } else { KEYWORDS };
        self.kind(0) == TokenKind::Word && !keywords.contains(&self.spelling(0))
    }

    pub(super) fn name(&mut self) -> Result<Name> {
        if self.is_at_name() { Ok(self.symbol()) } else { Err(self.expected("a name")) }
    }

    pub(super) fn quoted_name(&mut self) -> Result<Name> {
        if self.kind(0) == TokenKind::Quoted {
            Ok(self.symbol())
        } else {
            Err(self.expected("a name in double quotes"))
        }
    }

    /// Items with commas between them, and then `close`.
    pub(super) fn list<T>(&mut self, close: u8, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.take_sign(close) {
            if !items.is_empty() && !self.take_sign(b',') {
                return Err(self.lacks(&format!("',' or '{}'", char::from(close))));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    #[cold]
    pub(super) fn expected(&self, wanted: &str) -> Error {
        self.texts.mistake(self.place(), self.complaint(wanted))
    }

    /// For a closing sign, which belongs on the line before if the next token is on another.
    #[cold]
    pub(super) fn lacks(&self, wanted: &str) -> Error {
        let is_left_behind = self.begins_a_line() && self.kind(0) != TokenKind::Stray;
        self.texts.mistake(if is_left_behind { self.last_end() } else { self.place() }, self.complaint(wanted))
    }

    fn complaint(&self, wanted: &str) -> String {
        match (self.kind(0), self.spelling(0)) {
            (TokenKind::End, _) => format!("expected {wanted}, but the text ends here"),
            (TokenKind::Stray, "\"") => "this quote is not closed on its line".into(),
            (TokenKind::Stray, "/*") => "this comment is never closed".into(),
            (TokenKind::Stray, "\u{fffd}" | "\0") => "this is not UTF-8 text; save it as UTF-8".into(),
            (TokenKind::Stray, "“" | "”" | "’" | "′") => {
                "this is a typographic quote; type \" or ' instead".into()
            }
            (_, found) => format!("expected {wanted}, but found {}", quoted(found)),
        }
    }

    /// In a model that is a mistake. A property is only refused, and the others are answered.
    #[cold]
    pub(super) fn unsupported(&self, what: &str) -> Error {
        let kind = if self.in_property { ErrorKind::Unproven } else { ErrorKind::Input };
        self.texts.pointing(kind, self.place(), format!("{what} not supported").into())
    }

    #[cold]
    pub(super) fn too_deep(&self) -> Error {
        self.texts.too_deep(self.place())
    }

    /// A `const`, `formula` or `label`, if one is next.
    pub(super) fn definition(&mut self) -> Result<Option<Definition>> {
        // `rate r = 1;` and `prob p;` are old spellings of `const double`.
        let is_old = |parser: &Self| matches!(parser.spelling(0), "rate" | "prob") && parser.kind(1) == TokenKind::Word;
        let (name, meaning) = if self.take_word("const") || is_old(self) {
            let kind = match self.spelling(0) {
                "int" => Some(Type::Int),
                "bool" => Some(Type::Bool),
                word => (word == "double" || is_old(self)).then_some(Type::Double),
            };
            self.next += usize::from(kind.is_some());
            let name = self.name()?;
            let value = if self.take(EQUALS) { Some(self.expression()?) } else { None };
            (name, Meaning::Constant(kind.unwrap_or(Type::Int), value))
        } else if self.take_word("formula") {
            let name = self.name()?;
            self.expect(EQUALS, "'='")?;
            (name, Meaning::Formula(self.expression()?))
        } else if self.take_word("label") {
            let name = self.quoted_name()?;
            self.expect(EQUALS, "'='")?;
            (name, Meaning::Label(self.expression()?))
        } else {
            return Ok(None);
        };
        self.expect_sign(b';')?;
        Ok(Some(Definition { name: Some(name.symbol), place: name.place, meaning }))
    }
}
