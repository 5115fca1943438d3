//! Intervals for a paired difference, and what a larger suite would show.
//!
//! Each kind of evidence implements [`Sample`]. Nothing here knows of runs, rules or files.
//! `docs/statistics.md` gives the formulas.

mod atoms;
mod betting;
mod binomial;
mod floor;
mod gaffke;
mod method;
mod observations;
mod order;
mod quantile;
mod ranking;
mod rate;
mod relative;
mod score;
mod shift;
mod shift_chance;
mod simulate;
mod student;
mod sum;
mod weighted_order;
mod weighted_quantile;
mod weights;

pub use binomial::{clopper_pearson, first_false, share_ceiling, share_floor, share_floor_reaches, sign_test};
pub use method::{MeanMethod, Method, RankingMethod};
pub use observations::{Observations, Replicates};
pub use order::{Fraction, normal_quantile};
pub use quantile::QuantileSample;
pub use ranking::{RankedRow, RankingSample};
pub use rate::{RateSample, Tally};
pub use relative::RelativeSample;
pub use score::{ScoreSample, ScoreSampleBuilder};
pub use shift::ShiftSample;
pub use student::StudentSample;
pub use weighted_quantile::{WeightedQuantileSample, WeightedShiftSample, paired_quantiles};

/// A closed interval. A side with no bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    pub const UNBOUNDED: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn new(lower: f64, upper: f64) -> Self {
        // Adding zero turns -0.0, which mirroring leaves behind, into 0.0.
        Self { lower: lower + 0.0, upper: upper + 0.0 }
    }

    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    pub const fn at_least(lower: f64) -> Self {
        Self::new(lower, f64::INFINITY)
    }

    pub const fn at_most(upper: f64) -> Self {
        Self::new(f64::NEG_INFINITY, upper)
    }

    pub fn mirrored(self) -> Self {
        Self::new(-self.upper, -self.lower)
    }

    /// Every value that `a - b` can take, for `a` in `self` and `b` in `other`.
    pub fn minus(self, other: Self) -> Self {
        Self::new(self.lower - other.upper, self.upper - other.lower)
    }

    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    pub fn contains(self, value: f64) -> bool {
        self.lower <= value && value <= self.upper
    }

    /// Whether it holds `value`, or would but for the rounding that computing a score leaves.
    pub fn nearly_contains(self, value: f64) -> bool {
        const ROUNDING: f64 = 1.000_001e-9;
        Self::new(self.lower - ROUNDING, self.upper + ROUNDING).contains(value)
    }

    /// Each finite end, with all that lies on the inner side of it.
    pub fn sides(self) -> impl Iterator<Item = (f64, Self)> {
        let both = [(self.lower, Self::at_least(self.lower)), (self.upper, Self::at_most(self.upper))];
        both.into_iter().filter(|(line, _)| line.is_finite())
    }

    pub fn lies_within(self, region: Self) -> bool {
        region.lower <= self.lower && self.upper <= region.upper
    }
}

/// Evidence about one difference, candidate minus baseline, with the method that reads it.
///
/// `alpha` is one minus the confidence level, half of it on each side. A size counts independent units: cases, or
/// groups where there are any. Imagined suites are made from the observed units alone.
pub trait Sample: std::fmt::Debug + Send + Sync {
    fn method(&self) -> Method;

    /// How many units were observed.
    fn size(&self) -> u64;

    fn estimate(&self) -> Option<f64>;

    fn interval(&self, alpha: f64) -> Interval;

    /// Whether the interval would lie within `region` on a suite of `size` with the same proportions.
    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool;

    /// The chance that the interval lies within `region` on a fresh suite of `size` drawn like this one.
    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64;

    /// Whether an imagined suite is rounded to whole cases, so that `would_show` can come and go as it grows.
    fn rounds_to_whole_cases(&self) -> bool;
}
