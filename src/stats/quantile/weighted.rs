//! A quantile of the differences, and a shift of quantiles, over every case of a group and every replicate.

use std::sync::{Arc, OnceLock};

use statrs::distribution::{ContinuousCDF, Normal};

use super::observations::{Observations, QuantileOf};
use super::order::Fraction;
use super::weighted_order::{BoundedSuite, Hits, WeightedOrder};
use crate::base::pairs::{Side, Sides};
use crate::stats::interval::Interval;
use crate::stats::mean::floor::Floor;
use crate::stats::method::Method;
use crate::stats::numeric::atoms::{coarsened, scaled_to};
use crate::stats::numeric::normal::normal_quantile;
use crate::stats::numeric::simulate::{Sway, chance_by_sides, chance_within};
use crate::stats::sample::Sample;

/// Each run's own quantile, over the cases that both observed.
pub fn paired_quantiles(observations: &Arc<Observations>, level: Fraction) -> Option<Sides<f64>> {
    let of = |side| WeightedOrder::estimate_alone(observations, QuantileOf::PairedSide(side), level);
    let (ours, theirs) = rayon::join(|| of(Side::Candidate), || of(Side::Baseline));
    Some(Sides { candidate: ours?, baseline: theirs? })
}

#[derive(Debug)]
pub struct WeightedQuantileSample {
    order: WeightedOrder,
    estimate: Option<f64>,
}

impl WeightedQuantileSample {
    pub fn new(observations: &Arc<Observations>, level: Fraction) -> Self {
        let order = WeightedOrder::new(observations, QuantileOf::Differences, level);
        Self { estimate: order.estimate(), order }
    }
}

/// The values that help an interval to lie on this side of a line.
fn hits_for(side: Interval) -> Hits {
    if side.lower.is_finite() { Hits::AtOrOver } else { Hits::AtOrUnder }
}

impl Sample for WeightedQuantileSample {
    fn method(&self) -> Method {
        Method::OrderStatistic
    }

    fn size(&self) -> u64 {
        self.order.size()
    }

    fn estimate(&self) -> Option<f64> {
        self.estimate
    }

    fn interval(&self, alpha: f64) -> Interval {
        self.order.interval(BoundedSuite::Actual, alpha)
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        region.sides().all(|(line, side)| {
            let gaps = scaled_to(&self.order.gaps_at(line, hits_for(side)), size as f64);
            Floor::Gaffke.reaches(&gaps, self.order.line_for(hits_for(side)), alpha)
        })
    }

    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        chance_by_sides(region, |line, side| {
            let gaps = coarsened(&self.order.gaps_at(line, hits_for(side)));
            let enough = Interval::at_least(self.order.line_for(hits_for(side)));
            chance_within(&gaps, size, enough, Sway::Bounded, |suite, region| Floor::Gaffke.shows(suite, region, alpha))
        })
    }

    fn rounds_to_whole_cases(&self) -> bool {
        false
    }
}

#[derive(Debug)]
pub struct WeightedShiftSample {
    /// The candidate's and the baseline's.
    sides: Sides<WeightedOrder>,
    estimates: Option<Sides<f64>>,
    correlation: OnceLock<f64>,
}

impl WeightedShiftSample {
    pub fn new(observations: &Arc<Observations>, level: Fraction) -> Self {
        let sides = Sides::from_fn(|side| WeightedOrder::new(observations, QuantileOf::Side(side), level));
        let (ours, theirs) = rayon::join(|| sides.candidate.estimate(), || sides.baseline.estimate());
        Self { sides, estimates: Sides { candidate: ours, baseline: theirs }.transpose(), correlation: OnceLock::new() }
    }

    fn intervals(&self, suite: BoundedSuite, alpha: f64) -> Sides<Interval> {
        self.sides.each_ref().map(|side| side.interval(suite, alpha / 2.0))
    }

    /// The correlation of the two runs' quantiles, from one drawn suite to another.
    fn correlation(&self) -> f64 {
        *self.correlation.get_or_init(|| {
            let Some(Sides { candidate: ours, baseline: theirs }) = self.estimates else { return 0.0 };
            let pulls = self.sides.candidate.pulls(ours).zip(self.sides.baseline.pulls(theirs));
            let sums = pulls.fold([0.0; 3], |sums, (a, b)| [sums[0] + a * a, sums[1] + a * b, sums[2] + b * b]);
            sums[1] / (sums[0] * sums[2]).sqrt().max(f64::MIN_POSITIVE)
        })
    }
}

impl Sample for WeightedShiftSample {
    fn method(&self) -> Method {
        Method::OrderStatisticShift
    }

    fn size(&self) -> u64 {
        self.sides.candidate.size().min(self.sides.baseline.size())
    }

    fn estimate(&self) -> Option<f64> {
        self.estimates.map(|Sides { candidate: ours, baseline: theirs }| ours - theirs)
    }

    fn interval(&self, alpha: f64) -> Interval {
        let Sides { candidate: ours, baseline: theirs } = self.intervals(BoundedSuite::Actual, alpha);
        ours.minus(theirs)
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        let Sides { candidate: ours, baseline: theirs } = self.intervals(BoundedSuite::Imagined(size), alpha);
        ours.minus(theirs).lies_within(region)
    }

    /// Each run's bound is taken as normal about its usual place, with the spread that its distance from the estimate
    /// implies. That is rough where the values are few or tied.
    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        let Some(estimates) = self.estimates else { return 0.0 };
        let (Sides { candidate: ours, baseline: theirs }, z) =
            (self.intervals(BoundedSuite::Imagined(size), alpha), normal_quantile(1.0 - alpha / 4.0));
        chance_by_sides(region, |line, side| {
            let (bounds, room) = match hits_for(side) {
                Hits::AtOrOver => ([ours.lower, theirs.upper], ours.lower - theirs.upper - line),
                Hits::AtOrUnder => ([ours.upper, theirs.lower], line - ours.upper + theirs.lower),
            };
            let Sides { candidate: a, baseline: b } =
                Sides::from(bounds).zip(estimates).map(|(bound, estimate)| (bound - estimate).abs() / z);
            let spread = (a * a + b * b - 2.0 * self.correlation() * a * b).sqrt();
            if room.is_finite() && spread > 0.0 {
                Normal::standard().cdf(room / spread)
            } else {
                f64::from(room >= 0.0)
            }
        })
    }

    fn rounds_to_whole_cases(&self) -> bool {
        false
    }
}
