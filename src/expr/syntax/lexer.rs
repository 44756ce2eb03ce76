//! From text to tokens.

use super::texts::Place;
use super::tree::Relation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
    pub kind: Kind,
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
            if kind == Kind::Stray {
                break;
            }
        }
        at += length;
    }
    tokens.push(Token { kind: Kind::End, start: base + end as Place, end: base + end as Place });
    tokens
}

/// The kind and length of what a text begins with. Spaces and comments have no kind.
#[inline]
fn first_token(text: &str) -> (Option<Kind>, usize) {
    let bytes = text.as_bytes();
    let (kind, length) = match bytes {
        [b' ' | b'\t' | b'\n' | b'\r', ..] => return (None, 1),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            (Kind::Word, bytes.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count())
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(bytes),
        [b'/', b'/', ..] => return (None, memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())),
        [b'/', b'*', rest @ ..] => match memchr::memmem::find(rest, b"*/") {
            Some(inside) => return (None, inside + 4),
            None => (Kind::Stray, 2),
        },
        [b'"', rest @ ..] => match memchr::memchr3(b'"', b'\n', b'\r', rest) {
            Some(inside) if rest[inside] == b'"' => (Kind::Quoted, inside + 2),
            _ => (Kind::Stray, 1),
        },
        [b'<', b'=', b'>', ..] => (Kind::Iff, 3),
        [b'<', b'=', ..] => (Kind::Relation(Relation::AtMost), 2),
        [b'>', b'=', ..] => (Kind::Relation(Relation::AtLeast), 2),
        [b'!', b'=', ..] => (Kind::Relation(Relation::Unequal), 2),
        [b'=', b'>', ..] => (Kind::Implies, 2),
        [b'-', b'>', ..] => (Kind::Arrow, 2),
        [b'.', b'.', ..] => (Kind::Dots, 2),
        [b'<', ..] => (Kind::Relation(Relation::Less), 1),
        [b'>', ..] => (Kind::Relation(Relation::Greater), 1),
        [b'=', ..] => (Kind::Relation(Relation::Equal), 1),
        [sign, ..] if b"()[]{}+-*/^!&|?:;,'".contains(sign) => (Kind::Sign(*sign), 1),
        _ => {
            let stray = text.chars().next().unwrap_or_default();
            return ((!stray.is_whitespace()).then_some(Kind::Stray), stray.len_utf8());
        }
    };
    (Some(kind), length)
}

fn number(bytes: &[u8]) -> (Kind, usize) {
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
    (if end == whole { Kind::Whole } else { Kind::Decimal }, end)
}
