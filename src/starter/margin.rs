//! Starting margins and rules. Only the baseline sets them, or a bad candidate would widen its own margin.

use crate::compare::Difference;
use crate::policy::{Direction, Kind, Policy, Rule};
use crate::run::Better;
use crate::stats::{FlipCounts, Interval, RateSample, Sample};

/// The limits of a rate's starting margin, as shares.
const NARROWEST: f64 = 0.02;
const WIDEST: f64 = 0.05;

/// The starting margin of a score with no upper limit, as a share of the baseline's mean.
pub(super) const UNLIMITED_MARGIN: f64 = 0.05;

/// The margin that comes from the baseline compared with itself, whose interval is the one that a run with no flips would have.
pub(super) fn of_baseline(alone: &Difference) -> f64 {
    margin(alone, alone.interval.upper.max(-alone.interval.lower))
}

/// The margin of a score that the baseline does not have.
pub(super) fn without_a_baseline(range: Option<Interval>) -> f64 {
    two_digits(NARROWEST * range.map_or(1.0, Interval::width))
}

/// The margin of a rule that is added in the explorer.
pub fn starting_margin(difference: &Difference) -> f64 {
    let no_flips = RateSample::new(
        difference.methods.mean,
        FlipCounts { same: difference.sample.size(), ..FlipCounts::default() },
    );
    margin(difference, no_flips.interval(difference.methods.alpha).upper)
}

/// On a rate it is the baseline's distance from the nearer end, so that a rare harm may at most double. Otherwise it is
/// a twentieth of the range, or else of the baseline's own level.
fn margin(difference: &Difference, reach_with_no_flips: f64) -> f64 {
    let (metric, level) = (&difference.metric, difference.levels.map(|levels| levels.baseline));
    let column = metric.measure.column(&difference.pairing.runs.baseline);
    let is_rate = metric.is_mean()
        && metric.widest_difference() == Some(1.0)
        && column.is_some_and(|column| !column.has_fractions);
    if is_rate {
        let distance = level.map_or(0.0, |level| level.min(1.0 - level));
        let in_tenths_of_a_point = (distance * 1e3 + 1e-6).floor().max((reach_with_no_flips * 1e3).ceil());
        return (in_tenths_of_a_point / 1e3).clamp(NARROWEST, WIDEST);
    }
    two_digits(metric.widest_difference().or(level.map(f64::abs).filter(|&level| level > 0.0)).unwrap_or(1.0) / 20.0)
}

fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

/// `stem`, or the first of `stem-2`, `stem-3` and so on that no rule has.
pub fn unused_id(policy: &Policy, stem: &str) -> String {
    let mut ids = (1..).map(|count| if count == 1 { stem.into() } else { format!("{stem}-{count}") });
    ids.find(|id| policy.rule(id).is_none()).unwrap_or_default()
}

/// A rule that `metric` may get worse by no more than `margin`.
pub fn not_worse(policy: &Policy, metric: &str, better: Better, margin: f64) -> Rule {
    let kind = Kind::NonInferiority { margin, direction: (better == Better::Lower).then_some(Direction::Max) };
    Rule::new(unused_id(policy, &format!("{metric}-not-worse")), kind, metric)
}

/// The same, as a share of the baseline's mean. That is approximate and cannot bound missing cases, so few may be.
pub fn relatively_not_worse(policy: &Policy, metric: &str, better: Better, margin: f64) -> Rule {
    Rule {
        is_relative: true,
        allow_approximate: true,
        max_missing_fraction: Some(0.05),
        ..not_worse(policy, metric, better, margin)
    }
}
