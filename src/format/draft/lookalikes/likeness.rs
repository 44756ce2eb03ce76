//! Whether two names are spelt alike.

use crate::format::vocabulary::words_of;
use itertools::Itertools;
use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A hash of a name's digits other than 0.
pub fn digits_of(name: &[u8]) -> u64 {
    let digits = name.iter().filter(|byte| matches!(byte, b'1'..=b'9'));
    digits.fold(0, |hash, &digit| hash.wrapping_mul(31).wrapping_add(digit.into()))
}

/// A name without its letter case, spaces, last full stop, or the zeros that change no number.
pub fn folded(name: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !byte.is_ascii_uppercase() && !b"_.".contains(&byte);
    let pads_number = |(before, digit): (u8, u8)| digit == b'0' && !before.is_ascii_digit();
    if name.bytes().all(is_plain) && !b" ".iter().copied().chain(name.bytes()).tuple_windows().any(pads_number) {
        return name.into();
    }
    let lower = name.nfkc().collect::<String>().to_lowercase();
    let lower = match lower.split_once('.') {
        Some(_) if lower.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => lower.trim_end_matches('0'),
        _ => &lower,
    };
    let mut plain = String::new();
    for word in lower.trim_end_matches('.').split(|c: char| c.is_whitespace() || c == '_') {
        if plain.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(|c: char| c.is_ascii_digit()) {
            plain.push(' ');
        }
        for c in word.chars() {
            let before_zero = plain.strip_suffix('0');
            if c.is_ascii_digit() && before_zero.is_some_and(|rest| !rest.ends_with(|c| matches!(c, '0'..='9' | '.'))) {
                plain.pop();
            }
            plain.push(c);
        }
    }
    if plain == name { name.into() } else { plain.into() }
}

/// Whether two names differ only in case, spaces or one slip of the hand.
pub fn are_spelt_alike(a: &str, b: &str) -> bool {
    folded(a) == folded(b) && !is_genotype(a) || is_slip(a, b)
}

/// Whether a name is one letter or pairs of letters, as `A` and `AaBb` are. Their case tells them apart.
pub fn is_genotype(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphabetic())
        && name.as_bytes().chunks(2).all(|pair| pair[0].eq_ignore_ascii_case(&pair[pair.len() - 1]))
        && (name.len() == 1 || name.len().is_multiple_of(2))
}

/// Whether `long` has `short` in it: as a word, or anywhere if it has three letters or more.
pub fn holds(long: &str, short: &str) -> bool {
    let has_letters = short.chars().filter(|c| c.is_alphabetic()).count() >= 3;
    let (long, short) = (words_of(long), words_of(short));
    let has_numbers = short.iter().any(|word| word.contains(|c: char| c.is_numeric()));
    !short.is_empty() && long.windows(short.len()).any(|words| words == short)
        || has_letters && !has_numbers && long.concat().contains(&short.concat())
}

/// Whether two names differ by one letter that is added, changed or swapped with the next, within a word.
/// `plan a` and `plan b`, or `HHTH` and `HHTT`, differ on purpose.
pub fn is_slip(a: &str, b: &str) -> bool {
    if a.len().abs_diff(b.len()) > 3 {
        return false;
    }
    let (short, long) = if a.chars().count() <= b.chars().count() { (a, b) } else { (b, a) };
    let is_same = |(a, b): &(char, char)| a == b || a.to_lowercase().eq(b.to_lowercase());
    let (short_length, long_length) = (short.chars().count(), long.chars().count());
    let head = short.chars().zip(long.chars()).take_while(is_same).count();
    let tail = short.chars().rev().zip(long.chars().rev()).take_while(is_same).count().min(short_length - head);
    let middles = (short_length - head - tail, long_length - head - tail);
    if !matches!(middles, (0 | 1, 1) | (2, 2)) {
        return false;
    }
    let [short, long] = [short, long].map(|name| name.chars().collect_vec());
    let (own, other) = (&short[head..head + middles.0], &long[head..head + middles.1]);
    let is_swap = middles.0 == 2 && own.iter().copied().zip(other.iter().copied().rev()).all(|pair| is_same(&pair));
    if middles.0 == 2 && !is_swap || !own.iter().chain(other).all(|c| c.is_alphabetic()) {
        return false;
    }
    let is_joined = |at: usize| {
        let (left, right) = (long[at], long[at + 1]);
        left.is_alphabetic() && right.is_alphabetic() && !(left.is_lowercase() && right.is_uppercase())
    };
    let start = head - (0..head).rev().take_while(|&at| is_joined(at)).count();
    let end = head + 1 + (head..long.len() - 1).take_while(|&at| is_joined(at)).count();
    let word = &long[start..end];
    let is_code = word.iter().flat_map(|c| c.to_lowercase()).unique().count() < 3;
    !is_code && (word.len() >= 4 || is_swap && word.iter().any(|c| c.is_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_and_spellings_are_alike_and_numbered_names_are_not() {
        let is_alike = |(a, b): &(&str, &str)| folded(a) == folded(b) || is_slip(a, b);
        let alike = [
            ("paid", "piad"),
            ("checkout", "chekout"),
            ("Paid plan", "paid\u{a0}plan"),
            ("caf\u{e9}", "cafe\u{301}"),
            ("2", "02"),
            ("2", "2.0"),
            ("stage 02", "Stage_2"),
        ];
        let apart = [
            ("v2", "v2.0"),
            ("stage 1", "stage 2"),
            ("plan a", "plan b"),
            ("endA", "endB"),
            ("HHTH", "HHTT"),
            ("AAA", "AA"),
            ("1.05", "1.5"),
            ("10", "1"),
            ("1 11", "11 1"),
        ];
        assert_eq!(alike.iter().find(|pair| !is_alike(pair)), None);
        assert_eq!(apart.iter().find(|pair| is_alike(pair)), None);
    }
}
