//! Splits records into their values, without reading the same keys a million times.
//!
//! One program wrote a run, so its records differ in little but their values. Parsing one leaves a stencil: the text
//! between its values, and what each value is for. A later record with that very text between its values is valid,
//! and has the same keys.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use jiter::{Jiter, Peek};

use super::token::{Token, TokenKind};
use super::{Depth, members, mended, not_an_object, parser, value};
use crate::base::problem::Problem;

/// Enough for a run's usual record, its errored one and a few with a field more or less.
const KEPT: usize = 6;

/// A member of a record, or of an opened object in it.
pub struct Member<'a, K> {
    /// The object that it is in, unless that is the record.
    pub within: Option<K>,
    pub name: &'a str,
    /// The names that lead to it, and its own, joined by dots.
    pub path: &'a str,
    pub is_object: bool,
}

/// What to make of a member, and the key to hand it over with.
#[derive(Clone, Copy)]
pub enum Take<K> {
    Whole(K),
    /// Only for an object: its own members come first, and then this key with no token.
    Opened(K),
}

struct Found<K> {
    key: K,
    /// `None` where it only marks the end of an opened object.
    value: Option<(TokenKind, Range<usize>)>,
}

struct Hole {
    /// Where the text before its value is, in the stencil's.
    before: Range<usize>,
    depth: Depth,
    /// Whether an object here is taken whole. If not, a record with one here needs another stencil.
    takes_object: bool,
}

struct Stencil<K> {
    text: Vec<u8>,
    holes: Vec<Hole>,
    /// What the last record had in each of `holes`.
    found: Vec<Found<K>>,
    /// Where the text after the last value is. A stencil whose record was not valid has none, and fits nothing.
    tail: Option<Range<usize>>,
}

/// The stencils that fitted last, the latest first. A key must mean the same for as long as this is used.
pub struct Splitter<K> {
    stencils: Vec<Stencil<K>>,
    path: String,
}

impl<K> Default for Splitter<K> {
    fn default() -> Self {
        Self { stencils: Vec::new(), path: String::new() }
    }
}

impl<K: Copy> Splitter<K> {
    /// Splits `record`, for [`Self::values`] to give. `take` is asked only about a record that no stencil fits.
    #[inline]
    pub fn split(
        &mut self,
        record: &str,
        take: impl FnMut(Member<K>) -> Result<Take<K>, Problem>,
    ) -> Result<(), Problem> {
        let fits =
            |stencil: &mut Stencil<K>| dispatch!(Level::new(), simd => stencil.fit(simd, record.as_bytes()).is_some());
        let Some(fitting) = self.stencils.iter_mut().position(fits) else { return self.cut(record, take) };
        if fitting > 0 {
            self.stencils[..=fitting].rotate_right(1);
        }
        Ok(())
    }

    /// The values of the record that was split last; after a problem, those that came before it.
    #[inline]
    pub fn values<'a>(&self, record: &'a str) -> impl Iterator<Item = (K, Option<Token<'a>>)> {
        let token = |(kind, range): (TokenKind, Range<usize>)| Token { kind, written: &record[range] };
        self.stencils[0].found.iter().map(move |found| (found.key, found.value.clone().map(token)))
    }

    #[inline(never)]
    fn cut(&mut self, record: &str, take: impl FnMut(Member<K>) -> Result<Take<K>, Problem>) -> Result<(), Problem> {
        if self.stencils.len() < KEPT {
            self.stencils.push(Stencil { text: Vec::new(), holes: Vec::new(), found: Vec::new(), tail: None });
        }
        self.stencils.rotate_right(1);
        let stencil = &mut self.stencils[0];
        stencil.text.clear();
        stencil.holes.clear();
        stencil.found.clear();
        stencil.tail = None;
        self.path.clear();

        // Mending moves no byte, so what is found in the mended record holds for this one.
        let whole = mended(record.as_bytes());
        let mut json = parser(&whole);
        if json.peek()? != Peek::Object {
            return Err(not_an_object());
        }
        let mut cutter = Cutter { record: record.as_bytes(), copied: 0, stencil, path: &mut self.path, take };
        cutter.object(&mut json, None, Depth::FIELD)?;
        json.finish()?;
        cutter.stencil.tail = Some(cutter.copy_until(record.len()));

        Ok(())
    }
}

impl<K> Stencil<K> {
    #[inline(always)]
    fn fit(&mut self, simd: impl Simd, record: &[u8]) -> Option<()> {
        let mut at = 0;
        for (hole, found) in self.holes.iter().zip(&mut self.found) {
            let Some(value) = &mut found.value else { continue };
            let start = at + hole.before.len();
            let is_opened = *record.get(start)? == b'{' && !hole.takes_object;
            if is_opened || !are_equal(&record[at..start], &self.text[hole.before.clone()]) {
                return None;
            }
            let (end, kind) = value::end(simd, record, start, hole.depth)?;
            (*value, at) = ((kind, start..end), end);
        }
        are_equal(&record[at..], &self.text[self.tail.clone()?]).then_some(())
    }
}

/// A call to `memcmp` costs more than comparing the usual key does.
#[inline(always)]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    match b.len() {
        length if length != a.len() => false,
        1..=2 => ends::<1>(a, b),
        8..=16 => ends::<8>(a, b),
        17..=32 => ends::<16>(a, b),
        _ => a == b,
    }
}

struct Cutter<'a, K, T> {
    record: &'a [u8],
    /// How much of the record is in the stencil or in its holes.
    copied: usize,
    stencil: &'a mut Stencil<K>,
    path: &'a mut String,
    take: T,
}

impl<K: Copy, T: FnMut(Member<K>) -> Result<Take<K>, Problem>> Cutter<'_, K, T> {
    fn object(&mut self, json: &mut Jiter, within: Option<K>, depth: Depth) -> Result<(), Problem> {
        let prefix = self.path.len();
        let name = |this: &mut Self, name: &str| {
            this.path.truncate(prefix);
            this.path.push_str(name);
            Ok(())
        };
        members(json, self, name, |this, (), json, peek| {
            let is_object = peek == Peek::Object;
            let member = Member { within, name: &this.path[prefix..], path: this.path, is_object };
            let (before, found) = match (this.take)(member)? {
                Take::Opened(key) => {
                    this.path.push('.');
                    this.object(json, Some(key), depth.inside()?)?;
                    (0..0, Found { key, value: None })
                }
                Take::Whole(key) => {
                    let start = json.current_index();
                    let value = Some((TokenKind::read(json, peek, depth)?, start..json.current_index()));
                    let before = this.copy_until(start);
                    this.copied = json.current_index();
                    (before, Found { key, value })
                }
            };
            this.stencil.holes.push(Hole { before, depth, takes_object: is_object });
            this.stencil.found.push(found);
            Ok(())
        })
    }

    fn copy_until(&mut self, end: usize) -> Range<usize> {
        let start = self.stencil.text.len();
        self.stencil.text.extend_from_slice(&self.record[self.copied..end]);
        start..self.stencil.text.len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// Each value under its path, with `m` and the objects in it opened.
    fn split(splitter: &mut Splitter<usize>, paths: &mut Vec<String>, record: &str) -> Result<Vec<String>, Problem> {
        let first = paths.len();
        splitter.split(record, |member| {
            if paths[first..].iter().any(|path| path == member.path) {
                return Err(crate::read::json::given_twice(member.path));
            }
            paths.push(member.path.into());
            let take = if member.is_object && member.path.starts_with('m') { Take::Opened } else { Take::Whole };
            Ok(take(paths.len() - 1))
        })?;
        let shown = |token: Token| {
            (token.written.to_owned(), token.text().map(String::from), token.digest(&mut <_>::default()))
        };
        Ok(splitter.values(record).map(|(key, token)| format!("{} {:?}", paths[key], token.map(shown))).collect())
    }

    fn record() -> impl Strategy<Value = String> {
        let value = || {
            prop_oneof![
                12 => r#"null|true|false|NaN|-Infinity|-?[1-9](\.5)?(e3)?|"(a|é|\\n|\\"|\\u00e9|\\ud83d){0,3}""#,
                3 => r#"\{\}|\{"x": 1\}|\["\\ud83d"\]|\[1, \{\}\]"#,
                1 => r#"| 1|1 |01|1\.|-|tru|nulll|"|"\\x"|\[|1, "z": 2|1\}"#,
            ]
        };
        (value(), value(), value(), "(| |x|,)", any::<bool>()).prop_map(|(a, b, c, end, is_nested)| match is_nested {
            true => format!(r#"{{"a": {a}, "m": {{"b": {b}}}, "c": {c}}}{end}"#),
            false => format!(r#"{{"a": {a}, "m": {b}}}"#),
        })
    }

    /// Members in any order, some of them twice.
    fn shuffled() -> impl Strategy<Value = String> {
        let inner = r#"\{("[bc]": ?(1|\{"d":2\}),?){0,2}\}"#;
        let member = format!(r#""([a-e]|\\u0061|m\.b)": ?(-?1|"x"|\{{\}})|"m":({inner}|null)"#);
        prop::string::string_regex(&format!(r"\{{(({member}), ?){{0,3}}({member})\}}( |\}}|){{1}}")).unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn earlier_records_change_nothing(records in prop_oneof![vec(record(), 1..40), vec(shuffled(), 1..120)]) {
            let (mut splitter, mut paths) = (Splitter::default(), Vec::new());
            for record in &records {
                let alone = split(&mut Splitter::default(), &mut Vec::new(), record);
                prop_assert_eq!(split(&mut splitter, &mut paths, record), alone, "{}", record);
            }
        }
    }
}
