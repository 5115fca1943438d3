//! The cases that have each value of one metadata key.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::matching::{Case, Matching};
use crate::base::pairs::Side;

#[derive(Debug, Default)]
pub struct Slice {
    /// In rising order.
    pub cases: Vec<Case>,
    /// The cases that the runs label differently. They are missing in each slice that claims them, or a candidate
    /// could move its failures out of one.
    pub disputed: Vec<Case>,
    /// The cases that errored before anything recorded their label. They could be in any slice, so they are missing
    /// in all.
    pub unplaced: Arc<[Case]>,
}

#[derive(Debug)]
pub struct Slicing {
    pub slices: BTreeMap<String, Arc<Slice>>,
    /// How many cases have no value for the key.
    pub unlabelled: u64,
}

impl Slicing {
    pub fn new(matching: &Matching, key: &str) -> Self {
        let mut slices = IndexMap::<&str, Slice, foldhash::fast::RandomState>::default();
        let slice_of_row = matching.runs.each_ref().map(|run| {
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
        let only_errored = |case| {
            Side::BOTH.into_iter().all(|side| {
                matching.rows(case, side).iter().all(|&row| matching.runs[side].rows.errors.get(row).is_some())
            })
        };
        let (mut claims, mut unplaced, mut unlabelled) = (Vec::new(), Vec::new(), 0);
        for case in matching.cases() {
            claims.clear();
            for side in Side::BOTH {
                claims.extend(matching.rows(case, side).iter().filter_map(|&row| slice_of_row[side][row as usize]));
            }
            claims.sort_unstable();
            claims.dedup();
            match claims.is_empty() {
                true if only_errored(case) => unplaced.push(case),
                is_unlabelled => unlabelled += u64::from(is_unlabelled),
            }
            for &claim in &claims {
                let slice = &mut slices[claim as usize];
                slice.cases.push(case);
                slice.disputed.extend((claims.len() > 1).then_some(case));
            }
        }
        let unplaced = Arc::<[Case]>::from(unplaced);
        if !unplaced.is_empty() {
            for slice in slices.values_mut() {
                slice.cases.extend(unplaced.iter());
                slice.cases.sort();
                slice.unplaced = unplaced.clone();
            }
        }
        Self { slices: slices.into_iter().map(|(value, slice)| (value.into(), Arc::new(slice))).collect(), unlabelled }
    }
}
