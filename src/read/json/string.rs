//! The texts of a run, which are most of its bytes, passed over and decoded without stopping at each escape.
//!
//! jiter has the last word: whatever is declined here goes to it, and the tests hold the two to one result.

use fearless_simd::{Level, Simd, dispatch};

use super::TokenKind;
use crate::read::bytes::simd::{Escaping, Scratch, WIDTH, Window};

/// Where the string that opens at `start` has ended, if it is valid. Half a character counts as valid.
#[inline(always)]
pub fn end(simd: impl Simd, bytes: &[u8], start: usize) -> Option<(usize, TokenKind)> {
    let (mut escaping, mut any_hidden, mut any_long, mut digits_owed) = (Escaping::default(), 0, false, 0);
    let mut at = start + 1;
    loop {
        let window = Window::at(simd, bytes, at);
        let (_, hidden) = escaping.next(window.any_of(*b"\\"));
        let closing = window.any_of(*b"\"") & !hidden;
        let inside = closing ^ closing.wrapping_sub(1);
        let (hidden, mut faults) = (hidden & inside, window.between(0, 31));
        let long = hidden & !window.any_of(*b"\"\\/bfnrt");
        if long | digits_owed != 0 {
            let digits = (1..=4).fold(u128::from(digits_owed), |all, step| all | u128::from(long) << step);
            let hex = window.between(b'0', b'9') | window.between(b'a', b'f') | window.between(b'A', b'F');
            faults |= long & !window.any_of(*b"u") | digits as u64 & !hex;
            (any_long, digits_owed) = (true, (digits >> WIDTH) as u64);
        }
        any_hidden |= hidden;
        if faults & inside != 0 {
            return None;
        } else if closing != 0 {
            let light = if any_hidden == 0 { TokenKind::Text } else { TokenKind::LightlyEscaped };
            return Some((
                at + closing.trailing_zeros() as usize + 1,
                if any_long { TokenKind::Escaped } else { light },
            ));
        }
        at += WIDTH;
    }
}

/// What stands between the quotes of a [`TokenKind::LightlyEscaped`] string, decoded.
#[inline]
pub fn unescaped<'a>(level: Level, inner: &[u8], scratch: &'a mut Scratch) -> &'a [u8] {
    let mut escaping = Escaping::default();
    dispatch!(level, simd => scratch.decoded(simd, inner, #[inline(always)] |mut window| {
        let (escapes, hidden) = escaping.next(window.any_of(*b"\\"));
        for (letter, meaning) in [(b'n', b'\n'), (b't', b'\t'), (b'r', b'\r'), (b'b', 8), (b'f', 12)] {
            window = window.replacing(letter, meaning, hidden);
        }
        (window, escapes)
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::read::bytes::simd::levels;
    use crate::read::json::{mended, parser};

    fn soup() -> impl Strategy<Value = String> {
        let piece = prop_oneof![
            20 => "[a-u é배/]{0,30}",
            20 => r#"(\\["\\/bfnrt]){1,3}"#,
            2 => r"(\\\\){1,70}",
            2 => r"\\u([0-9a-fA-F]{4}|d83d)",
            1 => "\\\\u[0-9g@G`:/]{0,4}|\\\\|\"|[\0\n\x1f\x7f]",
        ];
        prop::collection::vec(piece, 0..16).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(crate::seeded(3000))]
        #[test]
        fn agrees_with_jiter(before in " {0,70}", inner in soup(), after in "(\",\n)?") {
            let text = format!("{before}\"{inner}{after}");
            let whole = mended(text.as_bytes());
            let mut json = parser(&whole);
            let decoded = json.next_str().ok().map(String::from);
            for level in levels() {
                let found = dispatch!(level, simd => end(simd, text.as_bytes(), before.len()));
                prop_assert_eq!(found.map(|(end, _)| end), decoded.as_ref().map(|_| json.current_index()));
                let Some(((end, kind), decoded)) = found.zip(decoded.as_ref()) else { continue };
                let (inner, scratch) = (&text[before.len() + 1..end - 1], &mut Scratch::default());
                match kind {
                    TokenKind::Text => prop_assert_eq!(inner, decoded),
                    TokenKind::LightlyEscaped => prop_assert_eq!(unescaped(level, inner.as_bytes(), scratch), decoded.as_bytes()),
                    _ => prop_assert!(inner.contains("\\u")),
                }
            }
        }
    }
}
