//! The candidate's mean over the baseline's, less one, with Fieller's interval. It is approximate.

use super::student::{StudentSample, critical_value};
use crate::base::pairs::Sides;
use crate::stats::interval::Interval;
use crate::stats::method::Method;
use crate::stats::numeric::simulate::chance_by_sides;
use crate::stats::sample::Sample;

#[derive(Debug)]
pub struct RelativeSample {
    /// Each unit's sum in the candidate and in the baseline. None is negative.
    units: Vec<Sides<f64>>,
    /// `None` if there are no units, or if only the baseline's mean is zero.
    ratio: Option<f64>,
    baseline_mean: f64,
    /// With e = candidate − ratio · baseline: the variance of e, its covariance with the baseline, and the baseline's
    /// variance. Raw moments would cancel when the two runs are nearly alike.
    residual_variance: f64,
    covariance: f64,
    baseline_variance: f64,
}

impl RelativeSample {
    pub fn new(units: Vec<Sides<f64>>) -> Self {
        let size = units.len() as f64;
        let Sides { candidate: candidate_mean, baseline: baseline_mean } =
            Sides::from_fn(|side| units.iter().map(|unit| unit[side]).sum::<f64>() / size);
        // Nothing against nothing is no change.
        let ratio = if candidate_mean == baseline_mean { 1.0 } else { candidate_mean / baseline_mean };
        let mut sums = [0.0; 3];
        for &Sides { candidate, baseline } in &units {
            let (residual, offset) = (candidate - ratio * baseline, baseline - baseline_mean);
            sums = [sums[0] + residual * residual, sums[1] + residual * offset, sums[2] + offset * offset];
        }
        let [residual_variance, covariance, baseline_variance] = sums.map(|sum| sum / (size - 1.0));
        let ratio = ratio.is_finite().then_some(ratio);
        Self { units, ratio, baseline_mean, residual_variance, covariance, baseline_variance }
    }

    /// The t interval of candidate − (ratio + δ) · baseline holds zero where aδ² + 2bδ − c ≤ 0.
    fn interval_on(&self, size: u64, alpha: f64) -> Interval {
        let Some(ratio) = self.ratio else { return Interval::UNBOUNDED };
        if size.min(self.size()) < 2 {
            return Interval::UNBOUNDED;
        }
        if self.baseline_mean == 0.0 {
            return Interval::point(0.0);
        }
        let reach = critical_value(size, alpha).powi(2) / size as f64 / self.baseline_mean.powi(2);
        let (a, b, c) = (1.0 - reach * self.baseline_variance, reach * self.covariance, reach * self.residual_variance);
        let root = (b * b + a * c).sqrt();
        let [lower, upper] = [-root, root].map(|root| ratio - 1.0 + (root - b) / a);
        if a > 0.0 {
            Interval::new(lower, upper)
        } else if upper < -1.0 && (-1.0..=ratio - 1.0).contains(&lower) {
            // The baseline's mean could be zero, so the set is two rays. No ratio is negative, which rules one out.
            Interval::at_least(lower)
        } else {
            Interval::UNBOUNDED
        }
    }
}

impl Sample for RelativeSample {
    fn method(&self) -> Method {
        Method::Fieller
    }

    fn size(&self) -> u64 {
        self.units.len() as u64
    }

    fn estimate(&self) -> Option<f64> {
        Some(self.ratio? - 1.0)
    }

    fn interval(&self, alpha: f64) -> Interval {
        self.interval_on(self.size(), alpha)
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        self.interval_on(size, alpha).lies_within(region)
    }

    /// The interval clears a line r when the t interval of candidate − (1 + r) · baseline clears zero.
    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        chance_by_sides(region, |line, side| {
            let gaps: Vec<_> = self
                .units
                .iter()
                .map(|Sides { candidate: ours, baseline: theirs }| ours - (1.0 + line) * theirs)
                .collect();
            StudentSample::new(&gaps).chance_to_show(side.minus(Interval::point(line)), size, alpha)
        })
    }

    fn rounds_to_whole_cases(&self) -> bool {
        false
    }
}
