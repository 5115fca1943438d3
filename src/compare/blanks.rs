//! Outputs that are empty with no error beside them. A harness that swallows a failed request writes those, and scores
//! them as wrong, so an outage in the baseline can make up for a real loss.

use fixedbitset::FixedBitSet;

use super::criterion::Criterion;
use super::difference::Difference;
use super::metric::Statistic;
use super::pairing::{BASELINE, CANDIDATE, Case, Pairing};
use crate::run::{Better, Row};
use crate::stats::{Interval, sign_test};

const SIGNIFICANCE: f64 = 0.01;

/// The cases on which only the baseline has an empty output. None, unless it has plainly more than the candidate.
pub(super) fn in_baseline(pairing: &Pairing) -> FixedBitSet {
    let blank_rows = |side: usize| -> FixedBitSet {
        let rows = &pairing.runs[side].rows;
        let is_blank = |&row: &Row| {
            rows.output(row).is_none_or(|output| output.is_of_nothing())
                && rows.errors.get(row).or(rows.exclusions.get(row)).is_none()
        };
        (0..rows.len() as Row).filter(is_blank).map(|row| row as usize).collect()
    };
    if !pairing.runs.iter().all(|run| run.rows.has_outputs()) {
        return FixedBitSet::new();
    }
    let theirs = blank_rows(BASELINE);
    if theirs.is_clear() {
        return theirs;
    }
    let blanks = [blank_rows(CANDIDATE), theirs];
    let only_in = |side: usize| -> FixedBitSet {
        let count = |case: Case, side: usize| {
            pairing.rows(case, side).iter().filter(|&&row| blanks[side].contains(row as usize)).count()
        };
        let has_more = |&case: &Case| pairing.has(case, 1 - side) && count(case, side) > count(case, 1 - side);
        pairing.cases().filter(has_more).map(|case| case as usize).collect()
    };
    let (ours, theirs) = (only_in(CANDIDATE).count_ones(..) as u64, only_in(BASELINE));
    let count = theirs.count_ones(..) as u64;
    if count > ours && sign_test(count, ours) <= SIGNIFICANCE { theirs } else { FixedBitSet::new() }
}

/// Whether a PASS would be gone had the baseline done its best on those cases.
pub(super) fn pass_rests_on_them(difference: &Difference, criterion: Criterion) -> bool {
    let (metric, blanks) = (&difference.metric, &difference.pairing.blanks_in_baseline);
    let passes = |interval: Interval| interval.lies_within(criterion.pass_region());
    let is_averaged = matches!(metric.statistic, Statistic::Rate { on_error: None } | Statistic::Score { .. });
    let Some(range) = metric.range else { return false };
    if blanks.is_clear() || !is_averaged || metric.is_relative || !passes(difference.interval) {
        return false;
    }
    let best = if metric.better == Better::Higher { range.upper } else { range.lower };
    let in_scope: Vec<Case> = match &difference.slice {
        Some(slice) => slice.cases.iter().copied().filter(|&case| blanks.contains(case as usize)).collect(),
        None => blanks.ones().map(|case| case as Case).collect(),
    };
    let pairs =
        in_scope.into_iter().map(|case| difference.pairs().get(case)).filter(|pair| pair.difference().is_some());
    let forgone: f64 = pairs.filter_map(|pair| Some(best - pair.sides[BASELINE].value()?)).sum();
    !passes(difference.interval.minus(Interval::point(forgone / difference.counts.paired.max(1) as f64)))
}
