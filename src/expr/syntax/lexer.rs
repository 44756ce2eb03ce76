//! From text to tokens.

use super::texts::Place;
use super::tree::Relation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Whole,
    Decimal,
    Quoted,
    Relation(Relation),
    Arrow,
    Implies,
    Iff,
    Dots,
    /// Any other sign of one character.
    Sign(u8),
    /// What no token begins with, or a quote or comment that is never closed. Nothing after it is read.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: Place,
    pub end: Place,
}

/// The tokens of a text whose first byte is at `base`. The last is [`Kind::End`].
pub fn tokens(text: &str, base: Place) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 3);
    let (mut at, mut end) = (0, 0);
    while at < text.len() {
        let (kind, length) = first_token(&text[at..]);
        if let Some(kind) = kind {
            end = at + length;
            tokens.push(Token { kind, start: base + at as Place, end: base + end as Place });
            if kind == TokenKind::Stray {
                break;
            }
        }
        at += length;
    }
    tokens.push(Token { kind: TokenKind::End, start: base + end as Place, end: base + end as Place });
    tokens
}

/// The kind and length of what a text begins with. Spaces and comments have no kind.
#[inline]
fn first_token(text: &str) -> (Option<TokenKind>, usize) {
    let bytes = text.as_bytes();
    let (kind, length) = match bytes {
        [b' ' | b'\t' | b'\n' | b'\r', ..] => return (None, 1),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            (TokenKind::Word, bytes.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count())
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(bytes),
        [b'/', b'/', ..] => return (None, memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())),
        [b'/', b'*', rest @ ..] => match memchr::memmem::find(rest, b"*/") {
            Some(inside) => return (None, inside + 4),
            None => (TokenKind::Stray, 2),
        },
        [b'"', rest @ ..] => match memchr::memchr3(b'"', b'\n', b'\r', rest) {
            Some(inside) if rest[inside] == b'"' => (TokenKind::Quoted, inside + 2),
            _ => (TokenKind::Stray, 1),
        },
        [b'<', b'=', b'>', ..] => (TokenKind::Iff, 3),
        [b'<', b'=', ..] => (TokenKind::Relation(Relation::AtMost), 2),
        [b'>', b'=', ..] => (TokenKind::Relation(Relation::AtLeast), 2),
        [b'!', b'=', ..] => (TokenKind::Relation(Relation::Unequal), 2),
        [b'=', b'>', ..] => (TokenKind::Implies, 2),
        [b'-', b'>', ..] => (TokenKind::Arrow, 2),
        [b'.', b'.', ..] => (TokenKind::Dots, 2),
        [b'<', ..] => (TokenKind::Relation(Relation::Less), 1),
        [b'>', ..] => (TokenKind::Relation(Relation::Greater), 1),
        [b'=', ..] => (TokenKind::Relation(Relation::Equal), 1),
        [sign, ..] if b"()[]{}+-*/%^!&|?:;,'".contains(sign) => (TokenKind::Sign(*sign), 1),
        _ => {
            let stray = text.chars().next().unwrap_or_default();
            return ((!stray.is_whitespace()).then_some(TokenKind::Stray), stray.len_utf8());
        }
    };
    (Some(kind), length)
}

fn number(bytes: &[u8]) -> (TokenKind, usize) {
    let past_digits = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let whole = past_digits(0);
    let mut end = match bytes[whole..] {
        [b'.', b'.', ..] => whole,
        [b'.', ..] => past_digits(whole + 1),
        _ => whole,
    };
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = past_digits(end + 2),
        _ => {}
    }
    (if end == whole { TokenKind::Whole } else { TokenKind::Decimal }, end)
}
