//! Where an interval must lie for a rule to PASS or to FAIL.

use super::reason::Reason;
use crate::policy::{Direction, Kind, State};
use crate::run::Better;
use crate::stats::Interval;

/// A bound this close to a margin, relative to it, is on it: 0.3 - 0.1 must not be inside a margin of 0.2.
const DUST: f64 = 1e-11;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Criterion {
    pub kind: Kind,
    /// The rule is about the negated difference, because less is better.
    pub mirrored: bool,
}

impl Criterion {
    pub fn new(kind: Kind, better: Better) -> Self {
        let mirrored = match kind {
            Kind::Superiority => better == Better::Lower,
            _ => kind.direction() == Some(Direction::Max),
        };
        Self { kind, mirrored }
    }

    pub fn with_margin(self, margin: f64) -> Self {
        Self { kind: self.kind.with_margin(margin), ..self }
    }

    fn oriented(self, interval: Interval) -> Interval {
        if self.mirrored { interval.mirrored() } else { interval }
    }

    /// The differences that the rule accepts, between the lines as they are drawn.
    pub fn accepted(self) -> Interval {
        self.oriented(match self.kind {
            Kind::Superiority => Interval::at_least(0.0),
            Kind::NonInferiority { margin, .. } => Interval::at_least(-margin),
            Kind::Equivalence { margin } => Interval::new(-margin, margin),
        })
    }

    /// The same as a closed region: only non-inferiority accepts a bound that is on the line.
    pub fn pass_region(self) -> Interval {
        self.oriented(match self.kind {
            Kind::Superiority => Interval::at_least(f64::MIN_POSITIVE),
            Kind::NonInferiority { margin, .. } => Interval::at_least(-margin * (1.0 + DUST)),
            Kind::Equivalence { margin } => Interval::new(-margin * (1.0 - DUST), margin * (1.0 - DUST)),
        })
    }

    /// What lies beyond the pass region, on each side that it has.
    pub fn fail_regions(self) -> impl Iterator<Item = Interval> {
        let Interval { lower, upper } = self.pass_region();
        let below = lower.is_finite().then(|| Interval::at_most(lower.next_down()));
        below.into_iter().chain(upper.is_finite().then(|| Interval::at_least(upper.next_up())))
    }

    pub fn verdict(self, interval: Interval) -> (State, Reason) {
        use Reason::*;
        let [pass, fail, open] = match self.kind {
            Kind::Superiority => [DifferenceAboveZero, DifferenceBelowZero, IntervalOverlapsZero],
            Kind::NonInferiority { .. } => [LowerBoundAboveMargin, UpperBoundBelowMargin, IntervalOverlapsMargin],
            Kind::Equivalence { .. } => [IntervalWithinMargins, IntervalOutsideMargins, IntervalOverlapsMargins],
        };
        if interval.lies_within(self.pass_region()) {
            (State::Pass, pass)
        } else if self.fail_regions().any(|region| interval.lies_within(region)) {
            (State::Fail, fail)
        } else {
            (State::Open, if interval.width().is_finite() { open } else { IntervalUnbounded })
        }
    }

    /// The margin at which PASS begins, if there is one.
    pub fn break_even(self, interval: Interval) -> Option<f64> {
        let Interval { lower, upper } = self.oriented(interval);
        let margin = match self.kind {
            Kind::Superiority => return None,
            Kind::NonInferiority { .. } => (-lower).max(0.0),
            Kind::Equivalence { .. } => (-lower).max(upper),
        };
        margin.is_finite().then_some(margin + 0.0)
    }
}
