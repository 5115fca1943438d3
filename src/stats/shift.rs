//! The candidate's quantile minus the baseline's.

use rand::RngExt;
use rand_distr::{Beta, Distribution, StandardNormal};
use rayon::prelude::*;

use super::order::{Depths, Ordered};
use super::simulate::{DRAWS, generator};
use super::{Fraction, Interval, Method, Sample};

/// Up to this size imagined suites are drawn case by case; past it, only their order statistics are.
const LARGEST_DRAWN_WHOLE: u64 = 2000;

#[derive(Debug)]
pub struct ShiftSample {
    candidate: Ordered,
    baseline: Ordered,
    /// The units seen on both sides, whose link matters to planning though not to the interval.
    pairs: Vec<[f64; 2]>,
}

impl ShiftSample {
    /// Each unit is its candidate and baseline values. `unseen` more units were observed on neither side.
    pub fn new(units: &[[Option<f64>; 2]], unseen: u64, level: Fraction) -> Self {
        let [candidate, baseline] = [0, 1].map(|side| {
            let values: Vec<_> = units.iter().filter_map(|unit| unit[side]).collect();
            let missing = (units.len() - values.len()) as u64 + unseen;
            Ordered::new(values, missing, level)
        });
        let pairs = units.iter().filter_map(|&[candidate, baseline]| Some([candidate?, baseline?])).collect();
        Self { candidate, baseline, pairs }
    }

    fn drawn_whole(&self, size: u64, depths: Depths) -> Vec<Interval> {
        let draw = |stream| {
            let mut rng = generator(stream);
            let suite: Vec<_> = (0..size).map(|_| self.pairs[rng.random_range(0..self.pairs.len())]).collect();
            let [candidate, baseline] = [0, 1].map(|side| {
                let mut values: Vec<_> = suite.iter().map(|pair| pair[side]).collect();
                let mut at = |index: u64| *values.select_nth_unstable_by(index as usize, f64::total_cmp).1;
                let lower = depths.from_bottom.checked_sub(1).map_or(f64::NEG_INFINITY, &mut at);
                Interval::new(lower, if depths.from_top == 0 { f64::INFINITY } else { at(size - depths.from_top) })
            });
            candidate.minus(baseline)
        };
        (0..DRAWS).into_par_iter().map(draw).collect()
    }

    /// An order statistic is the observed quantile at a Beta-distributed level. The two sides' levels are coupled
    /// by ranks, as closely as a case's being under the quantile on one side is with the other.
    fn drawn_by_rank(&self, size: u64, depths: Depths) -> Vec<Interval> {
        let mut rng = generator(0);
        let mut levels = |rank: u64| {
            let beta = Beta::new(rank as f64, (size + 1 - rank) as f64).ok()?;
            let mut levels: Vec<f64> = beta.sample_iter(&mut rng).take(DRAWS).collect();
            levels.sort_unstable_by(f64::total_cmp);
            Some(levels)
        };
        let (lower_levels, upper_levels) = (levels(depths.from_bottom), levels(size + 1 - depths.from_top));
        let interval = |side: &Ordered, draw: usize| {
            let sorted = side.sorted();
            let at = |levels: &Vec<f64>| sorted[((levels[draw] * sorted.len() as f64) as usize).min(sorted.len() - 1)];
            let lower = lower_levels.as_ref().map_or(f64::NEG_INFINITY, at);
            Interval::new(lower, upper_levels.as_ref().map_or(f64::INFINITY, at))
        };
        let link = self.correlation_at_quantile();
        let mut normal = || -> f64 { StandardNormal.sample(&mut rng) };
        let mut own: Vec<_> = (0..DRAWS).map(|_| normal()).collect();
        own.sort_unstable_by(f64::total_cmp);
        let linked = own.iter().map(|z| link * z + (1.0 - link * link).sqrt() * normal());
        let mut linked: Vec<_> = linked.enumerate().collect();
        linked.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let draws = linked.iter().enumerate();
        draws.map(|(other, &(own, _))| interval(&self.candidate, own).minus(interval(&self.baseline, other))).collect()
    }

    fn correlation_at_quantile(&self) -> f64 {
        let lines = [self.candidate.estimate, self.baseline.estimate];
        let share_under = |sides: &[usize]| {
            let under = self.pairs.iter().filter(|pair| sides.iter().all(|&side| Some(pair[side]) <= lines[side]));
            under.count() as f64 / self.pairs.len() as f64
        };
        let (candidate, baseline) = (share_under(&[0]), share_under(&[1]));
        let spread = (candidate * (1.0 - candidate) * baseline * (1.0 - baseline)).sqrt();
        if spread > 0.0 { ((share_under(&[0, 1]) - candidate * baseline) / spread).clamp(-1.0, 1.0) } else { 0.0 }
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
        let scaled = |side: &Ordered| side.interval_if_scaled(size, alpha / 2.0);
        scaled(&self.candidate).minus(scaled(&self.baseline)).lies_within(region)
    }

    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        let depths = Depths::new(size, self.candidate.level, alpha / 2.0);
        let draws =
            if size <= LARGEST_DRAWN_WHOLE { self.drawn_whole(size, depths) } else { self.drawn_by_rank(size, depths) };
        draws.iter().filter(|interval| interval.lies_within(region)).count() as f64 / DRAWS as f64
    }

    fn rounds_to_whole_cases(&self) -> bool {
        true
    }
}
