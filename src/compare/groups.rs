//! Cases that are not independent of one another.

use super::pairing::{Case, Pairing};
use crate::run::Run;

/// How the cases of one difference fall into groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupSizes {
    pub count: u64,
    pub smallest: u64,
    pub largest: u64,
}

impl GroupSizes {
    pub(super) fn of(sizes: impl Iterator<Item = usize>) -> Self {
        let none = Self { count: 0, smallest: u64::MAX, largest: 0 };
        sizes.map(|size| size as u64).fold(none, |all, size| Self {
            count: all.count + 1,
            smallest: all.smallest.min(size),
            largest: all.largest.max(size),
        })
    }

    pub fn are_unequal(self) -> bool {
        self.smallest < self.largest
    }
}

/// For each case, the first case of its group; `None` if no two cases share one.
///
/// Cases that either run puts together are together, so runs may name their groups differently or only one may.
pub(super) fn of(pairing: &Pairing) -> Option<Vec<Case>> {
    let labels = |run| {
        let run: &Run = run;
        pairing.rules.group_by.as_ref().map_or(Some(&run.rows.groups), |key| run.rows.metadata().get(key))
    };
    let labels = pairing.runs.each_ref().map(|run| labels(run).filter(|labels| !labels.is_empty()));
    labels.iter().flatten().next()?;

    let mut parents: Vec<Case> = pairing.cases().collect();
    let mut first_with = foldhash::HashMap::default();
    for (side, labels) in labels.into_iter().enumerate().filter_map(|(side, labels)| Some((side, labels?))) {
        let codes = labels.codes(pairing.runs[side].rows.len());
        let names: Vec<_> = labels.names().collect();
        let mut first_with_code = vec![None; names.len()];
        for case in pairing.cases() {
            for code in pairing.rows(case, side).iter().filter_map(|&row| codes[row as usize]).map(|code| code as usize)
            {
                let first =
                    *first_with_code[code].get_or_insert_with(|| *first_with.entry(names[code]).or_insert(case));
                let [one, other] = [case, first].map(|case| root(&mut parents, case));
                parents[one.max(other) as usize] = one.min(other);
            }
        }
    }
    let groups: Vec<_> = pairing.cases().map(|case| root(&mut parents, case)).collect();
    groups.iter().copied().ne(pairing.cases()).then_some(groups)
}

fn root(parents: &mut [Case], mut case: Case) -> Case {
    while parents[case as usize] != case {
        parents[case as usize] = parents[parents[case as usize] as usize];
        case = parents[case as usize];
    }
    case
}
