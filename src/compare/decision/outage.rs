//! Whether a PASS rests on cases that may be an unrecorded outage of the baseline.

use super::criterion::Criterion;
use crate::compare::difference::Difference;
use crate::metric::Statistic;
use crate::pairing::Case;
use crate::run::Better;
use crate::stats::Interval;

/// Whether a PASS would be gone had the baseline done its best on the cases where only its output is empty.
pub fn pass_rests_on_blanks(difference: &Difference, criterion: Criterion) -> bool {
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
    let forgone: f64 = pairs.filter_map(|pair| Some(best - pair.sides.baseline.value()?)).sum();
    !passes(difference.interval.minus(Interval::point(forgone / difference.counts.paired.max(1) as f64)))
}
