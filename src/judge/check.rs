//! Who graded the cases of one difference, and whether both sides of every pair had one judge.

use std::collections::BTreeSet;

use super::audit::agreement::family_of;
use super::evidence::JudgeEvidence;
use super::identity::{FieldChange, REVIEWERS, judge_changes};
use super::migration::shift::JudgeShift;
use crate::base::pairs::{Side, Sides};
use crate::pairing::{Case, Pairs};
use crate::run::{Cell, Judge, Row};

#[derive(Clone, Debug, Default)]
pub struct JudgeCheck {
    /// Every judge that gave a score, by fingerprint.
    pub judges: Vec<Judge>,
    /// The judges of each run. `None` stands for scores that name no judge.
    pub sides: Sides<Vec<Option<Judge>>>,
    /// The pairs whose two sides had different judges. They are listed even if a migration note accounts for them.
    pub mismatch: Option<JudgeMismatch>,
    /// Set where there is both a mismatch and a migration note.
    pub crossing: Option<JudgeShift>,
    /// Who graded which family, for a score that is audited.
    pub graded: Vec<GradedFamily>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JudgeMismatch {
    pub pairs: u64,
    /// Each field that differs, with its two values.
    pub changes: BTreeSet<FieldChange>,
    /// Among those pairs: how many have one output on both sides, and how many of these got another verdict.
    pub same_outputs: u64,
    pub changed_verdicts: u64,
}

#[derive(Clone, Debug)]
pub struct GradedFamily {
    pub family: String,
    pub side: Side,
    pub judge: Option<Judge>,
}

/// The judges of both runs under one numbering.
struct Roster<'a> {
    pairs: Pairs<'a>,
    all: Vec<&'a Judge>,
    numbers: Sides<Vec<usize>>,
}

impl<'a> Roster<'a> {
    fn new(pairs: Pairs<'a>) -> Self {
        let mut all: Vec<_> = pairs.pairing.runs.iter().flat_map(|run| run.rows.judges()).collect();
        all.sort_by_key(|judge| judge.fingerprint());
        all.dedup();
        let numbers = pairs.pairing.runs.each_ref().map(|run| {
            let number = |judge: &Judge| all.partition_point(|other| other.fingerprint() < judge.fingerprint());
            run.rows.judges().iter().map(number).collect()
        });
        Self { pairs, all, numbers }
    }

    fn judge(&self, number: Option<usize>) -> Option<&'a Judge> {
        Some(self.all[number?])
    }

    /// The side and the judge of each score that a case has, the baseline's first.
    fn grades(&self, case: Case) -> impl Iterator<Item = (Side, Option<usize>)> + Clone {
        let scored = self.rows(case).filter(|&(side, row)| matches!(self.pairs.cell(side, row), Cell::Value(_)));
        scored.map(|(side, row)| (side, self.number(side, row)))
    }

    fn number(&self, side: Side, row: Row) -> Option<usize> {
        Some(self.numbers[side][self.pairs.columns[side]?.judge(row)?])
    }

    /// The one judge of every score in both runs, if each run has a score. In the files' order that is quick to see.
    fn sole_judge(&self) -> Option<usize> {
        let Sides { candidate: ours, baseline: theirs } = Sides::from_fn(|side| {
            let rows = 0..self.pairs.pairing.runs[side].rows.len() as Row;
            let scored = rows.filter(|&row| matches!(self.pairs.cell(side, row), Cell::Value(_)));
            let mut judges = scored.map(|row| self.number(side, row));
            judges.next()?.filter(|&first| judges.all(|judge| judge == Some(first)))
        });
        if ours == theirs { ours } else { None }
    }

    fn rows(&self, case: Case) -> impl Iterator<Item = (Side, Row)> + Clone {
        let of_side = move |side| self.pairs.pairing.rows(case, side).iter().map(move |&row| (side, row));
        [Side::Baseline, Side::Candidate].into_iter().flat_map(of_side)
    }

    /// A case is in every family that either run puts it in, or a candidate could relabel its way past the audit.
    fn graded(&self, key: Option<&str>) -> Vec<GradedFamily> {
        let (runs, mut found) = (&self.pairs.pairing.runs, BTreeSet::new());
        for pair in self.pairs.iter() {
            let rows = self.rows(pair.case).map(|(side, row)| (&*runs[side], row));
            for own in rows.clone() {
                let family = family_of(key, [own].into_iter().chain(rows.clone()));
                found.extend(self.grades(pair.case).map(|(side, judge)| (family, side, judge)));
            }
        }
        let graded = |(family, side, judge): (&str, _, _)| GradedFamily {
            family: family.into(),
            side,
            judge: self.judge(judge).cloned(),
        };
        found.into_iter().map(graded).collect()
    }
}

impl JudgeCheck {
    pub fn new(pairs: Pairs, evidence: Option<&JudgeEvidence>) -> Self {
        if evidence.is_none() && !pairs.columns.iter().flatten().any(|column| column.is_judged()) {
            return Self::default();
        }
        let (pairing, roster) = (pairs.pairing, Roster::new(pairs));
        let (mut used, mut clashes) = (Sides::both(BTreeSet::new()), BTreeSet::new());
        let mut mismatch = JudgeMismatch::default();
        // With one judge throughout, no pair can clash.
        let sole = (pairs.len() == pairing.len()).then(|| roster.sole_judge()).flatten();
        Side::BOTH.into_iter().for_each(|side| used[side].extend(sole.map(Some)));
        let could_clash = if sole.is_none() { pairs.len() } else { 0 };
        for pair in pairs.iter().take(could_clash) {
            // Some methods use the observed side of a missing pair, so its judge counts too.
            let mut judges = roster.grades(pair.case).map(|(side, judge)| {
                used[side].insert(judge);
                judge
            });
            let first = judges.next().flatten();
            let other = judges.fold(None, |other, judge| other.or((judge != first).then_some(judge)));
            let Some((other, difference)) = other.zip(pair.difference()) else { continue };
            clashes.insert([first, other]);
            mismatch.pairs += 1;
            let Sides { candidate: ours, baseline: theirs } =
                Sides::from_fn(|side| pairing.runs[side].rows.output(pairing.rows(pair.case, side)[0]));
            if ours.is_some() && ours == theirs {
                mismatch.same_outputs += 1;
                mismatch.changed_verdicts += u64::from(difference != 0.0);
            }
        }
        let changed = clashes.into_iter().flat_map(|clash| judge_changes(clash.map(|judge| roster.judge(judge))));
        mismatch.changes = changed.collect();
        let agreement = evidence.and_then(|evidence| evidence.agreement.as_ref());
        Self {
            judges: (&used.candidate | &used.baseline)
                .into_iter()
                .filter_map(|judge| roster.judge(judge).cloned())
                .collect(),
            sides: used.map(|used| used.into_iter().map(|judge| roster.judge(judge).cloned()).collect()),
            mismatch: (mismatch.pairs > 0).then_some(mismatch),
            crossing: None,
            graded: agreement.map_or(Vec::new(), |agreement| roster.graded(agreement.family_key.as_deref())),
        }
    }

    /// People have no model or decoding to pin.
    pub fn unpinned(&self) -> impl Iterator<Item = &Judge> {
        self.judges.iter().filter(|&judge| *judge != *REVIEWERS && !judge.missing_pins().is_empty())
    }

    pub fn is_crossed(&self) -> bool {
        matches!(self.crossing, Some(JudgeShift::Through(_)))
    }

    /// The two sides' scores are not on one scale, and nothing puts them on one.
    pub fn is_mismatch(&self) -> bool {
        self.mismatch.is_some() && !self.is_crossed()
    }
}
