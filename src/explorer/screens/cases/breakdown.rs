//! Counts the listed cases by a metadata key.

use crate::cases::Filter;
use crate::compare::Difference;

/// Where a filter's cases come from: each value of a metadata key with how many of its cases the filter keeps, out of
/// how many. The largest count comes first.
#[derive(Debug)]
pub struct Breakdown(pub Vec<(String, u64, u64)>);

impl Breakdown {
    pub fn of(difference: &Difference, filter: Filter, key: &str) -> Self {
        let kept = difference.pairs().iter().filter(|pair| filter.keeps(pair));
        let kept: fixedbitset::FixedBitSet = kept.map(|pair| pair.case as usize).collect();
        let slicing = difference.pairing.slicing(key);
        let counted = slicing.slices.iter().map(|(value, slice)| {
            (
                value,
                slice.cases.iter().filter(|&&case| kept.contains(case as usize)).count() as u64,
                slice.cases.len() as u64,
            )
        });
        let mut counted: Vec<_> = counted.filter(|(_, listed, _)| *listed > 0).collect();
        counted.sort_by_key(|&(_, listed, _)| std::cmp::Reverse(listed));
        Self(counted.into_iter().take(200).map(|(value, listed, all)| (value.clone(), listed, all)).collect())
    }
}
