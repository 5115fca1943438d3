//! The candidate's quantile minus the baseline's.

use std::sync::OnceLock;

use super::order::{Depths, Fraction, Ordered};
use super::shift_chance::ShiftSuites;
use crate::base::pairs::Sides;
use crate::stats::interval::Interval;
use crate::stats::method::Method;
use crate::stats::sample::Sample;

#[derive(Debug)]
pub struct ShiftSample {
    candidate: Ordered,
    baseline: Ordered,
    /// The units seen on both sides, whose link matters to planning though not to the interval.
    pairs: Vec<[f64; 2]>,
    rising: OnceLock<[Vec<[f64; 2]>; 2]>,
}

impl ShiftSample {
    /// Each unit is its candidate and baseline values. `unseen` more units were observed on neither side.
    pub fn new(units: &[Sides<Option<f64>>], unseen: u64, level: Fraction) -> Self {
        let Sides { candidate, baseline } = Sides::from_fn(|side| {
            let values: Vec<_> = units.iter().filter_map(|unit| unit[side]).collect();
            let missing = (units.len() - values.len()) as u64 + unseen;
            Ordered::new(values, missing, level)
        });
        let pairs = units.iter().filter_map(|unit| unit.transpose().map(Sides::into_array)).collect();
        Self { candidate, baseline, pairs, rising: OnceLock::new() }
    }
}

impl Sample for ShiftSample {
    fn method(&self) -> Method {
        Method::OrderStatisticShift
    }

    fn size(&self) -> u64 {
        self.pairs.len() as u64
    }

    fn estimate(&self) -> Option<f64> {
        Some(self.candidate.estimate? - self.baseline.estimate?)
    }

    fn interval(&self, alpha: f64) -> Interval {
        self.candidate.interval(alpha / 2.0).minus(self.baseline.interval(alpha / 2.0))
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        let depths = Depths::planned(size, self.candidate.level, alpha / 2.0);
        let scaled = |side: &Ordered| side.interval_if_scaled(size, depths);
        scaled(&self.candidate).minus(scaled(&self.baseline)).lies_within(region)
    }

    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        let rising = self.rising.get_or_init(|| {
            [0, 1].map(|side| {
                let mut pairs = self.pairs.clone();
                pairs.sort_unstable_by(|a, b| a[side].total_cmp(&b[side]));
                pairs
            })
        });
        let depths = Depths::planned(size, self.candidate.level, alpha / 2.0);
        ShiftSuites { rising: [&rising[0], &rising[1]], size, depths }.chance_within(region)
    }

    fn rounds_to_whole_cases(&self) -> bool {
        true
    }
}
