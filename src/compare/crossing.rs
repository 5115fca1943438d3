//! A difference between runs that two judges graded, put on one scale by a measured shift.

use sha2::{Digest as _, Sha256};

use super::judges::JudgeCheck;
use super::metric::Statistic;
use super::pairing::{BASELINE, CANDIDATE};
use super::pairs::Pairs;
use crate::policy::Migration;
use crate::run::{Cell, Digest, Run};
use crate::stats::{Interval, Method, Sample, ScoreSample};

/// What a migration note did for a difference whose judges differ.
#[derive(Clone, Debug)]
pub enum Crossing {
    /// The shift, new judge minus old, that was taken off.
    Through(ScoreSample),
    /// Why the note does not apply.
    Refused(&'static str),
}

impl Crossing {
    /// `cases` is how many the difference is about, missing ones included.
    pub(super) fn new(note: &Migration, pairs: Pairs, check: &JudgeCheck, is_whole_suite: bool, cases: u64) -> Self {
        let (pairing, metric, measured) = (pairs.pairing, pairs.metric, &note.measurement);
        let baseline = &pairing.runs[BASELINE];
        let is_mean = matches!(metric.statistic, Statistic::Rate { .. } | Statistic::Score { .. });
        let graded_by = |side: usize, judge: Option<_>| judge.is_some() && check.sides[side] == [judge];
        let drops_cases = pairing.rules.exclude_unpaired && pairing.only_in[BASELINE] > 0
            || pairing.cases_in(BASELINE).len() < baseline.cases.len();
        Self::Refused(if !is_whole_suite || !is_mean || pairing.groups.is_some() {
            "it serves only whole-suite means of ungrouped cases"
        } else if !graded_by(CANDIDATE, note.new.judge()) || !graded_by(BASELINE, note.old.judge()) {
            "its new judge must have graded all of the candidate, and its old judge all of the baseline"
        } else if measured.baseline_sha256 != digest_of_grades(baseline, metric.measure.field()) {
            "it was measured on other outputs or scores than this baseline's"
        } else if measured.unverified_outputs > 0 {
            "the runs that it was measured on do not record their outputs"
        } else if drops_cases {
            "it was measured on all of the baseline, and this comparison leaves out or merges some of its cases"
        } else if metric.range != Some(Interval::new(measured.range[0], measured.range[1])) {
            "it was measured on another range of scores"
        } else {
            // A case that the baseline never graded has a shift too, and it could be anything.
            return Self::Through(measured.sample(cases.saturating_sub(measured.population)));
        })
    }
}

/// Of a run's cases, their content and their scores for one metric, whatever the order of its rows.
pub fn digest_of_grades(run: &Run, metric: &str) -> String {
    let (rows, mut hasher) = (&run.rows, Sha256::new());
    let column = rows.scores().get(metric);
    for &row in run.cases.rows() {
        let cell = column.map_or(Cell::Unattempted, |column| column.cell(row));
        let id = Some(Digest::of_text(rows.id(row)));
        let graded = rows.output(row).filter(|_| matches!(cell, Cell::Value(_)));
        let digests = [id, rows.input(row), rows.expected(row), graded].map(|part| part.map_or(0, Digest::bits));
        digests.into_iter().chain([cell.bits()]).for_each(|part| hasher.update(part.to_le_bytes()));
    }
    base16ct::lower::encode_string(&hasher.finalize())
}

/// Candidate-under-new minus baseline-under-old, less the shift. Each of the two takes half of α.
#[derive(Debug)]
pub(super) struct Shifted {
    pub across: Box<dyn Sample>,
    pub shift: ScoreSample,
}

impl Shifted {
    /// Where the unshifted interval must lie for the shifted one to lie in `region`, if anywhere.
    fn unshifted(&self, region: Interval, alpha: f64) -> Option<Interval> {
        let shift = self.shift.interval(alpha / 2.0);
        let region = Interval::new(region.lower + shift.upper, region.upper + shift.lower);
        (shift.width().is_finite() && region.width() >= 0.0).then_some(region)
    }
}

/// An imagined larger suite keeps the shift as it was measured.
impl Sample for Shifted {
    fn method(&self) -> Method {
        Method::AcrossJudges
    }

    fn size(&self) -> u64 {
        self.across.size()
    }

    fn estimate(&self) -> Option<f64> {
        Some(self.across.estimate()? - self.shift.estimate()?)
    }

    fn interval(&self, alpha: f64) -> Interval {
        self.across.interval(alpha / 2.0).minus(self.shift.interval(alpha / 2.0))
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        self.unshifted(region, alpha).is_some_and(|region| self.across.would_show(region, size, alpha / 2.0))
    }

    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        self.unshifted(region, alpha).map_or(0.0, |region| self.across.chance_to_show(region, size, alpha / 2.0))
    }

    fn rounds_to_whole_cases(&self) -> bool {
        self.across.rounds_to_whole_cases()
    }
}
