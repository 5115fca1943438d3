//! A quantile of the per-case differences.

use super::order::{Depths, Fraction, Ordered};
use crate::stats::interval::Interval;
use crate::stats::method::Method;
use crate::stats::numeric::binomial::BinomialTable;
use crate::stats::sample::Sample;

#[derive(Debug)]
pub struct QuantileSample(Ordered);

impl QuantileSample {
    pub fn new(differences: Vec<f64>, missing: u64, level: Fraction) -> Self {
        Self(Ordered::new(differences, missing, level))
    }
}

impl Sample for QuantileSample {
    fn method(&self) -> Method {
        Method::OrderStatistic
    }

    fn size(&self) -> u64 {
        self.0.size()
    }

    fn estimate(&self) -> Option<f64> {
        self.0.estimate
    }

    fn interval(&self, alpha: f64) -> Interval {
        self.0.interval(alpha)
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        self.0.interval_if_scaled(size, Depths::planned(size, self.0.level, alpha)).lies_within(region)
    }

    /// A bound stays inside the region exactly when fewer values than its depth fall outside on that side.
    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        let sorted = self.0.sorted();
        let under = sorted.partition_point(|&value| value < region.lower);
        let over = sorted.len() - sorted.partition_point(|&value| value <= region.upper);
        let depths = Depths::planned(size, self.0.level, alpha);
        let limit = |line: f64, depth: u64| if line.is_finite() { depth } else { u64::MAX };
        let over_share_of_rest = over as f64 / (sorted.len() - under).max(1) as f64;
        BinomialTable::new(size, under as f64 / sorted.len() as f64).mean_below(
            limit(region.lower, depths.from_bottom),
            |under| {
                BinomialTable::new(size - under, over_share_of_rest).chance_of(0..limit(region.upper, depths.from_top))
            },
        )
    }

    fn rounds_to_whole_cases(&self) -> bool {
        true
    }
}
