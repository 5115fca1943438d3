//! Cases that are not independent of one another, and what each of them weighs.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::matching::{Case, Matching};
use crate::base::pairs::{Side, Sides};
use crate::metric::naming;
use crate::policy::GroupBy;
use crate::run::{Row, SharedRows, StringColumn};

/// How the cases of one difference fall into groups.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GroupSizes {
    pub count: u64,
    /// How many cases the largest group has.
    pub largest: u64,
    pub heaviest: f64,
}

impl GroupSizes {
    #[inline]
    pub fn add(&mut self, cases: usize, weight: f64) {
        self.count += 1;
        self.largest = self.largest.max(cases as u64);
        self.heaviest = self.heaviest.max(weight);
    }
}

/// Cases that either run puts together are together, so runs may name their groups differently or only one may.
#[derive(Debug)]
pub struct Groups {
    /// For each case, the first case of its group.
    pub firsts: Vec<Case>,
    /// For each case, the first with the same input and expected answer. Empty if no input repeats.
    pub originals: Vec<Case>,
    /// The cases whose group holds another.
    shared: FixedBitSet,
    /// `group_id`, or the key that the policy names, joins some cases.
    pub are_stated: bool,
    /// The metadata keys that showed some cases to be turns of one conversation.
    pub conversation_keys: Vec<String>,
    /// How many cases repeat an earlier one's input and expected answer.
    pub repeats: u64,
}

/// Where a case stands in its group. In sorted order a group is together, and so are the repeats within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub group: Case,
    pub original: Case,
}

impl Groups {
    /// `None` if every case stands alone.
    pub fn of(matching: &Matching) -> Option<Self> {
        let (group_by, mut joined) = (&matching.rules.group_by, Joined::default());
        let stated = matching.runs.each_ref().map(|run| match group_by {
            GroupBy::Auto | GroupBy::GroupId => Some(&run.rows.groups),
            GroupBy::Metadata(key) => run.rows.metadata().get(key),
            GroupBy::Nothing => None,
        });
        let are_stated = joined.by_labels(matching, stated);
        let (mut conversation_keys, mut copies) = (Vec::new(), Joined::default());
        if *group_by == GroupBy::Auto {
            for (run, side) in matching.runs.with_sides() {
                for (key, labels) in run.rows.metadata().iter().filter(|(key, _)| naming::is_conversation_id(key)) {
                    // Each run numbers its own sessions, so one id in the two runs need not be one conversation.
                    let own = Sides::from_fn(|other| (other == side).then_some(labels));
                    if !names_the_whole_run(labels, &run.rows) && joined.by_labels(matching, own) {
                        conversation_keys.push(key.clone());
                    }
                }
            }
            let (ours, theirs) =
                rayon::join(|| repeats_in(matching, Side::Candidate), || repeats_in(matching, Side::Baseline));
            for cases in ours.into_iter().chain(theirs) {
                copies.join(matching, cases);
                joined.join(matching, cases);
            }
        }
        conversation_keys.sort();
        conversation_keys.dedup();
        let (firsts, originals) = (joined.firsts(), copies.firsts());
        let later = |firsts: &[Case]| {
            Vec::from_iter(matching.cases().zip(firsts.iter().copied()).filter(|(case, first)| case != first))
        };
        let shared: FixedBitSet =
            later(&firsts).into_iter().flat_map(|(case, first)| [case as usize, first as usize]).collect();
        let repeats = later(&originals).len() as u64;
        (!firsts.is_empty()).then_some(Self { firsts, originals, shared, are_stated, conversation_keys, repeats })
    }

    /// Whether some of them were found from the cases, and not named by the file or the policy.
    pub fn are_inferred(&self) -> bool {
        self.repeats > 0 || !self.conversation_keys.is_empty()
    }

    /// Whether each group is one input, and so weighs 1.
    pub fn are_only_repeats(&self) -> bool {
        !self.are_stated && self.conversation_keys.is_empty()
    }

    /// `None` for a case that stands alone.
    #[inline]
    pub fn place(&self, case: Case) -> Option<Place> {
        self.shared.contains(case as usize).then(|| Place {
            group: self.firsts[case as usize],
            original: self.originals.get(case as usize).copied().unwrap_or(case),
        })
    }

    /// Every case that shares a group, in rising order.
    pub fn members(&self) -> impl Iterator<Item = Case> {
        self.shared.ones().map(|case| case as Case)
    }
}

/// Calls `visit` with each group's members and their weights, and with the group's own weight. Cases that repeat one
/// input share a weight of 1, and so does a whole group if all are to count `equally`.
pub fn each_weighed<T: Copy>(mut cases: Vec<(Place, T)>, equally: bool, mut visit: impl FnMut(&[(T, f64)], f64)) {
    cases.sort_by_key(|(place, _)| *place);
    let mut members = Vec::new();
    for group in cases.chunk_by(|a, b| a.0.group == b.0.group) {
        let inputs = group.chunk_by(|a, b| a.0 == b.0);
        let input_count = inputs.clone().count() as f64;
        let weight = if equally { 1.0 } else { input_count };
        members.clear();
        for repeats in inputs {
            members.extend(repeats.iter().map(|(_, member)| (*member, weight / input_count / repeats.len() as f64)));
        }
        visit(&members, weight);
    }
}

/// One id on every case that did not error is the run's own, and says nothing of its cases.
fn names_the_whole_run(labels: &StringColumn, rows: &SharedRows) -> bool {
    labels.names().len() == 1 && (0..rows.len() as Row).all(|row| labels.get(row).or(rows.errors.get(row)).is_some())
}

/// Each case of one run whose input and expected answer an earlier case has too, with that case.
fn repeats_in(matching: &Matching, side: Side) -> Vec<[Case; 2]> {
    let (rows, index) = (&matching.runs[side].rows, matching.cases_in(side));
    if !rows.has_inputs() || matching.rules.on_input {
        return Vec::new();
    }
    let content = |row: Row| {
        let input = rows.input(row).filter(|input| !input.is_of_nothing())?;
        Some(input.bits() ^ rows.expected(row).map_or(0, |expected| expected.bits().rotate_left(21)))
    };
    let with_content = |case| index.rows_of(case).iter().copied().find(|&row| content(row).is_some());
    let one_of_each: Vec<_> = match index.has_replicates() {
        true => (0..index.len()).filter_map(with_content).collect(),
        false => (0..rows.len() as Row).collect(),
    };
    // Few inputs repeat. A table of bits, which fits in the cache, rules out most of them before any goes in a map.
    let slots = (16 * one_of_each.len()).next_power_of_two();
    let slotted = || one_of_each.iter().filter_map(|&row| Some((row, content(row)? as usize & (slots - 1))));
    let (mut seen, mut crowded) = (FixedBitSet::with_capacity(slots), Vec::new());
    slotted().for_each(|(_, slot)| crowded.extend(seen.put(slot).then_some(slot)));
    seen.clear();
    seen.extend(crowded);
    let mut suspects: Vec<_> = slotted().filter(|&(_, slot)| seen[slot]).map(|(row, _)| (content(row), row)).collect();
    suspects.sort_unstable();
    let repeated = suspects.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).flatten();
    let repeated: FixedBitSet = repeated.map(|&(_, row)| row as usize).collect();
    if repeated.is_empty() {
        return Vec::new();
    }
    let mut first_with = HashMap::default();
    let repeat = |case| {
        let &row = matching.rows(case, side).iter().find(|&&row| repeated.contains(row as usize))?;
        Some([case, *first_with.entry(content(row)).or_insert(case)]).filter(|[case, first]| case != first)
    };
    matching.cases().filter_map(repeat).collect()
}

/// Disjoint sets of cases, which take no room until two are joined.
#[derive(Default)]
struct Joined {
    parents: Vec<Case>,
}

impl Joined {
    fn join(&mut self, matching: &Matching, cases: [Case; 2]) {
        if self.parents.is_empty() {
            self.parents = matching.cases().collect();
        }
        let [one, other] = cases.map(|case| self.root(case));
        self.parents[one.max(other) as usize] = one.min(other);
    }

    /// Joins the cases that share a label, in one run or across the two. Gives whether any do.
    fn by_labels(&mut self, matching: &Matching, labels: Sides<Option<&StringColumn>>) -> bool {
        let (mut first_with, mut found) = (HashMap::default(), false);
        for (labels, side) in labels.with_sides() {
            let Some(labels) = labels.filter(|labels| !labels.is_empty()) else { continue };
            let codes = labels.codes(matching.runs[side].rows.len());
            let names: Vec<_> = labels.names().collect();
            let mut first_with_code = vec![None; names.len()];
            for case in matching.cases() {
                for code in matching.rows(case, side).iter().filter_map(|&row| codes[row as usize]) {
                    let first = &mut first_with_code[code as usize];
                    let first = *first.get_or_insert_with(|| *first_with.entry(names[code as usize]).or_insert(case));
                    if first != case {
                        self.join(matching, [case, first]);
                        found = true;
                    }
                }
            }
        }
        found
    }

    fn root(&mut self, mut case: Case) -> Case {
        while self.parents[case as usize] != case {
            self.parents[case as usize] = self.parents[self.parents[case as usize] as usize];
            case = self.parents[case as usize];
        }
        case
    }

    /// For each case, the first of its set. Empty if none were joined.
    fn firsts(mut self) -> Vec<Case> {
        (0..self.parents.len() as Case).map(|case| self.root(case)).collect()
    }
}
