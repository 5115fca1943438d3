//! The members that earlier records had, for records that have them in a new order or a new selection each time.

use fearless_simd::Simd;
use foldhash::HashMap;

use super::stencil::{Found, Take};
use super::{Depth, Kind, string, value};

/// Those of one object, by name.
pub(super) struct Known<K>(HashMap<Box<[u8]>, Member<K>>);

struct Member<K> {
    /// What to make of it where it is not an object, and where it is.
    takes: [Option<Take<K>>; 2],
    inside: Known<K>,
    /// The last record that had it.
    seen_in: usize,
}

impl<K> Default for Known<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Copy> Known<K> {
    /// Gives the members of this member. A name with a dot is not learnt, as it may repeat a nested member's path.
    pub fn learn(&mut self, name: &str, is_object: bool, take: Take<K>) -> Option<&mut Self> {
        let name = Some(name.as_bytes()).filter(|name| !name.contains(&b'.'))?;
        let unseen = || Member { takes: [None; 2], inside: Self::default(), seen_in: 0 };
        let member = self.0.entry(name.into()).or_insert_with(unseen);
        member.takes[usize::from(is_object)] = Some(take);
        Some(&mut member.inside)
    }

    /// Adds the values of a record to `found`, if it is valid and has only known members, each once. No two records
    /// may share a `number`, and none has 0.
    #[inline(always)]
    pub fn split(&mut self, simd: impl Simd, record: &[u8], number: usize, found: &mut Vec<Found<K>>) -> Option<()> {
        let end = self.object(simd, (record, number), 0, Depth::FIELD, found)?;
        record[end..].iter().all(|&byte| byte == b' ').then_some(())
    }

    fn object(
        &mut self,
        simd: impl Simd,
        (record, number): (&[u8], usize),
        start: usize,
        depth: Depth,
        found: &mut Vec<Found<K>>,
    ) -> Option<usize> {
        let past = |at: usize, mark: u8| {
            (*record.get(at)? == mark).then(|| at + 1 + usize::from(record.get(at + 1) == Some(&b' ')))
        };
        simd.vectorize(
            #[inline(always)]
            || {
                let mut at = past(start, b'{')?;
                if record.get(at) == Some(&b'}') {
                    return Some(at + 1);
                }
                loop {
                    past(at, b'"')?;
                    let (name_end, _) = string::end(simd, record, at).filter(|(_, kind)| *kind == Kind::Text)?;
                    let member = self.0.get_mut(&record[at + 1..name_end - 1]).filter(|it| it.seen_in != number)?;
                    member.seen_in = number;
                    let start = past(name_end, b':')?;
                    let (key, value) = match member.takes[usize::from(*record.get(start)? == b'{')]? {
                        Take::Opened(key) => {
                            at = member.inside.object(simd, (record, number), start, depth.inside().ok()?, found)?;
                            (key, None)
                        }
                        Take::Whole(key) => {
                            let (end, kind) = value::end(simd, record, start, depth)?;
                            at = end;
                            (key, Some((kind, start..end)))
                        }
                    };
                    found.push(Found { key, value });
                    match past(at, b',') {
                        Some(next) => at = next,
                        None => return past(at, b'}').map(|_| at + 1),
                    }
                }
            },
        )
    }
}
