//! Order statistics: which ranks bound a quantile, and the values at those ranks.

use std::sync::{Mutex, OnceLock};

use crate::stats::interval::Interval;
use crate::stats::numeric::binomial::{at_least, share_floor_reaches};
use crate::stats::numeric::normal::normal_quantile;

/// A quantile's level as an exact decimal: in floating point, 0.07 × 100 is over 7 and would pick the wrong rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    numerator: u64,
    denominator: u64,
}

impl Fraction {
    /// `None` unless it lies strictly between 0 and 1.
    pub fn new(numerator: u64, denominator: u64) -> Option<Self> {
        (0 < numerator && numerator < denominator).then_some(Self { numerator, denominator })
    }

    pub fn value(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    pub fn percent(self) -> f64 {
        (100 * self.numerator) as f64 / self.denominator as f64
    }

    fn complement(self) -> Self {
        Self { numerator: self.denominator - self.numerator, ..self }
    }

    /// This quantile of `values`, which are reordered.
    pub fn of(self, values: &mut [f64]) -> Option<f64> {
        let rank = (u128::from(self.numerator) * values.len() as u128).div_ceil(self.denominator.into()) as usize;
        Some(*values.select_nth_unstable_by(rank.checked_sub(1)?, f64::total_cmp).1)
    }
}

/// How far in from each end of a sorted sample its bounds lie. Zero is no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depths {
    pub from_bottom: u64,
    pub from_top: u64,
}

impl Depths {
    pub fn new(size: u64, level: Fraction, alpha: f64) -> Self {
        Self::by(size, level, alpha, |count, share| at_least(count, size, share) <= alpha / 2.0)
    }

    /// The depths by a quicker approximation, which only planning uses.
    pub fn planned(size: u64, level: Fraction, alpha: f64) -> Self {
        Self::by(size, level, alpha, |count, share| {
            count > size || share_floor_reaches(count, size, alpha / 2.0, share)
        })
    }

    fn by(size: u64, level: Fraction, alpha: f64, is_rare: impl Fn(u64, f64) -> bool) -> Self {
        let [from_bottom, from_top] =
            [level, level.complement()].map(|level| depth(size, level, alpha / 2.0, &is_rare));
        Self { from_bottom, from_top }
    }
}

/// The largest l with P(B < l) ≤ `tail`, for B ~ Binomial(size, level): a short walk from the normal guess. `is_rare`
/// says whether a count or more has at most that chance, at a share.
fn depth(size: u64, level: Fraction, tail: f64, is_rare: impl Fn(u64, f64) -> bool) -> u64 {
    let (share, rest) = (level.value(), level.complement().value());
    let allowed = |depth: u64| is_rare(size + 1 - depth, rest);
    let guess = size as f64 * share + normal_quantile(tail) * (size as f64 * share * rest).sqrt() + 0.5;
    let mut depth = (guess as u64).min(size);
    while !allowed(depth) {
        depth -= 1;
    }
    while depth < size && allowed(depth + 1) {
        depth += 1;
    }
    depth
}

/// Observed values and a count of missing ones, read for one quantile.
#[derive(Debug)]
pub struct Ordered {
    pub level: Fraction,
    pub estimate: Option<f64>,
    /// In whatever order the last selection left them. Only planning needs them sorted.
    values: Mutex<Vec<f64>>,
    size: u64,
    sorted: OnceLock<Vec<f64>>,
    missing: u64,
}

impl Ordered {
    pub fn new(mut values: Vec<f64>, missing: u64, level: Fraction) -> Self {
        let (estimate, size) = (level.of(&mut values), values.len() as u64);
        Self { level, estimate, size, values: values.into(), sorted: OnceLock::new(), missing }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn sorted(&self) -> &[f64] {
        self.sorted.get_or_init(|| {
            let mut sorted = self.values.lock().expect("selecting does not panic").clone();
            sorted.sort_unstable_by(f64::total_cmp);
            sorted
        })
    }

    /// Missing values stand outermost on whichever side is being bounded.
    pub fn interval(&self, alpha: f64) -> Interval {
        let depths = Depths::new(self.size() + self.missing, self.level, alpha);
        let among_observed = |depth: u64| depth.checked_sub(self.missing + 1).map(|index| index as usize);
        let mut values = self.values.lock().expect("selecting does not panic");
        let last = values.len().saturating_sub(1);
        let mut at = |index: usize| *values.select_nth_unstable_by(index, f64::total_cmp).1;
        let lower = among_observed(depths.from_bottom).map_or(f64::NEG_INFINITY, &mut at);
        Interval::new(lower, among_observed(depths.from_top).map_or(f64::INFINITY, |index| at(last - index)))
    }

    /// The interval on `size` values in the same proportions, rounded to whole cases, with none missing.
    pub fn interval_if_scaled(&self, size: u64, depths: Depths) -> Interval {
        let sorted = self.sorted();
        let index = |depth: u64| {
            let doubled = u128::from((2 * depth).checked_sub(1)?);
            Some((doubled * sorted.len() as u128).div_ceil(2 * u128::from(size)) as usize - 1)
        };
        let lower = index(depths.from_bottom).map_or(f64::NEG_INFINITY, |index| sorted[index]);
        Interval::new(lower, index(depths.from_top).map_or(f64::INFINITY, |index| sorted[sorted.len() - 1 - index]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn planning_finds_the_true_depths(log_size in 0.0..14.0f64, level in 1..1000u64, log_alpha in -14.0..-0.7f64) {
            let (size, level, alpha) = (log_size.exp() as u64, Fraction::new(level, 1000).unwrap(), log_alpha.exp());
            prop_assert_eq!(Depths::planned(size, level, alpha), Depths::new(size, level, alpha));
        }
    }
}
