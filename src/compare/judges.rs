//! Whether both sides of every pair were graded by one judge.

use std::collections::BTreeSet;

use super::pairing::{BASELINE, CANDIDATE};
use super::pairs::Pairs;
use crate::run::{Cell, Judge};

#[derive(Clone, Debug, Default)]
pub struct JudgeCheck {
    /// Every judge that graded a paired case, by fingerprint.
    pub judges: Vec<Judge>,
    pub mismatch: Option<JudgeMismatch>,
}

#[derive(Clone, Debug, Default)]
pub struct JudgeMismatch {
    pub pairs: u64,
    /// Each field that differs, with its two values.
    pub changes: BTreeSet<String>,
    /// Among those pairs: how many have one output on both sides, and how many of these got another verdict.
    pub same_outputs: u64,
    pub changed_verdicts: u64,
}

impl JudgeCheck {
    pub(super) fn new(pairs: Pairs) -> Self {
        if !pairs.columns.iter().flatten().any(|column| column.is_judged()) {
            return Self::default();
        }
        let pairing = pairs.pairing;
        let mut all: Vec<_> = pairing.runs.iter().flat_map(|run| run.rows.judges()).collect();
        all.sort_by_key(|judge| judge.fingerprint());
        all.dedup();
        let numbers = pairing.runs.each_ref().map(|run| {
            let number = |judge: &Judge| all.partition_point(|other| other.fingerprint() < judge.fingerprint());
            run.rows.judges().iter().map(number).collect::<Vec<_>>()
        });

        let (mut used, mut clashes, mut mismatch) = (vec![false; all.len()], BTreeSet::new(), JudgeMismatch::default());
        for pair in pairs.iter().filter(|pair| pair.difference().is_some()) {
            let graded = [BASELINE, CANDIDATE].into_iter().flat_map(|side| {
                let scored = pairing
                    .rows(pair.case, side)
                    .iter()
                    .filter(move |&&row| matches!(pairs.cell(side, row), Cell::Value(_)));
                let numbers = &numbers[side];
                scored.map(move |&row| Some(numbers[pairs.columns[side]?.judge(row)?]))
            });
            graded.clone().flatten().for_each(|judge| used[judge] = true);
            let first = graded.clone().next().flatten();
            let Some(other) = graded.into_iter().find(|&judge| judge != first) else { continue };
            clashes.insert([first, other]);
            mismatch.pairs += 1;
            let [ours, theirs] =
                [CANDIDATE, BASELINE].map(|side| pairing.runs[side].rows.output(pairing.rows(pair.case, side)[0]));
            if ours.is_some() && ours == theirs {
                mismatch.same_outputs += 1;
                mismatch.changed_verdicts += u64::from(pair.difference() != Some(0.0));
            }
        }
        mismatch.changes =
            clashes.into_iter().flat_map(|clash| changes(clash.map(|judge| Some(all[judge?])))).collect();
        Self {
            judges: all.into_iter().zip(used).filter(|(_, used)| *used).map(|(judge, _)| judge.clone()).collect(),
            mismatch: (mismatch.pairs > 0).then_some(mismatch),
        }
    }

    pub fn unpinned(&self) -> impl Iterator<Item = &Judge> {
        self.judges.iter().filter(|judge| !judge.missing_pins().is_empty())
    }
}

fn changes(judges: [Option<&Judge>; 2]) -> Vec<String> {
    let [Some(from), Some(to)] = judges else {
        let [from, to] = judges.map(|judge| judge.map_or("none named", Judge::model));
        return vec![format!("judge {from} → {to}")];
    };
    let change = |field: &str| {
        let [from, to] =
            [from, to].map(|judge| crate::text::clipped(judge.fields().get(field).map_or("none", |value| value), 40));
        format!("{field} {from} → {to}")
    };
    from.differing_fields(to).into_iter().map(change).collect()
}
