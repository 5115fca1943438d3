//! The cases that have each value of one metadata key.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::pairing::{BASELINE, CANDIDATE, Case, Pairing};

#[derive(Debug, Default)]
pub struct Slice {
    /// In rising order.
    pub cases: Vec<Case>,
    /// Those that the runs label differently. They are missing in each slice that claims them, or a candidate
    /// could move its failures out of one.
    pub disputed: Vec<Case>,
}

#[derive(Debug)]
pub struct Slicing {
    pub slices: BTreeMap<String, Arc<Slice>>,
    /// How many cases have no value for the key.
    pub unlabelled: u64,
}

impl Slicing {
    pub(super) fn new(pairing: &Pairing, key: &str) -> Self {
        let mut slices = IndexMap::<&str, Slice, foldhash::fast::RandomState>::default();
        let slice_of_row = pairing.runs.each_ref().map(|run| {
            let Some(labels) = run.rows.metadata().get(key) else { return vec![None; run.rows.len()] };
            let numbered = labels.names().map(|name| {
                let entry = slices.entry(name);
                let number = entry.index() as u32;
                entry.or_default();
                number
            });
            let numbers: Vec<_> = numbered.collect();
            labels.codes(run.rows.len()).into_iter().map(|code| Some(numbers[code? as usize])).collect()
        });
        let (mut claims, mut unlabelled) = (Vec::new(), 0);
        for case in pairing.cases() {
            claims.clear();
            for side in [CANDIDATE, BASELINE] {
                claims.extend(pairing.rows(case, side).iter().filter_map(|&row| slice_of_row[side][row as usize]));
            }
            claims.sort_unstable();
            claims.dedup();
            unlabelled += u64::from(claims.is_empty());
            for &claim in &claims {
                let slice = &mut slices[claim as usize];
                slice.cases.push(case);
                slice.disputed.extend((claims.len() > 1).then_some(case));
            }
        }
        Self { slices: slices.into_iter().map(|(value, slice)| (value.into(), Arc::new(slice))).collect(), unlabelled }
    }
}
