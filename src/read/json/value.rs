//! Where the value at a known place in a record ends, without a parser being set up for the usual kinds.
//!
//! jiter has the last word: a record with a value that is declined here goes to it.

use fearless_simd::Simd;
use jiter::Peek;

use super::{Depth, TokenKind, parser, string};

#[inline(always)]
pub(super) fn end(simd: impl Simd, record: &[u8], start: usize, depth: Depth) -> Option<(usize, TokenKind)> {
    let rest = &record[start..];
    let (length, kind) = match rest {
        [b'"', ..] => return string::end(simd, record, start),
        [b'0'..=b'9', ..] => unsigned_number(rest)?,
        [b't', b'r', b'u', b'e', ..] => (4, TokenKind::True),
        [b'f', b'a', b'l', b's', b'e', ..] => (5, TokenKind::False),
        _ => parsed(rest, depth)?,
    };
    Some((start + length, kind))
}

#[inline(always)]
fn unsigned_number(text: &[u8]) -> Option<(usize, TokenKind)> {
    let (number, length) = fast_float2::parse_partial(text).ok()?;
    // JSON has neither `01` nor `1.`.
    let whole = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_bare = text.get(whole) == Some(&b'.') && !text.get(whole + 1).is_some_and(u8::is_ascii_digit);
    (!is_bare && (whole == 1 || text[0] != b'0')).then_some((length, TokenKind::Number(number)))
}

#[inline(never)]
fn parsed(text: &[u8], depth: Depth) -> Option<(usize, TokenKind)> {
    let (first, mut json) = (text.first().filter(|byte| !byte.is_ascii_whitespace())?, parser(text));
    let kind = TokenKind::read(&mut json, Peek::new(*first), depth).ok()?;
    Some((json.current_index(), kind))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(5000))]
        #[test]
        fn numbers_agree_with_jiter(text in r"(0|[0-9]{1,3}|[0-9]{15,22})(\.[0-9]{0,20})?([eE][-+]?[0-9]{0,3})?[.e]?,") {
            let whole = |found: Option<(usize, TokenKind)>| found.filter(|(length, _)| *length == text.len() - 1);
            prop_assert_eq!(whole(unsigned_number(text.as_bytes())), whole(parsed(text.as_bytes(), Depth::FIELD)));
        }
    }
}
