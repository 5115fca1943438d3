//! Binomial tails, Clopper-Pearson bounds, and tables of the distribution for planning.

use std::ops::Range;

use statrs::function::beta::beta_reg;

use super::Interval;
use super::floor::last_refuted;

/// P(B ≥ `count`). Accurate in the tails only: near the centre of a very large binomial the series stops early.
pub fn at_least(count: u64, trials: u64, chance: f64) -> f64 {
    match count {
        0 => 1.0,
        _ if count > trials => 0.0,
        _ => beta_reg(count as f64, (trials - count + 1) as f64, chance),
    }
}

/// The lowest share at which this many successes or more still have a chance of `tail`.
pub fn share_floor(successes: u64, trials: u64, tail: f64) -> f64 {
    if successes == 0 {
        return 0.0;
    }
    let share = successes as f64 / trials as f64;
    let step = 2.0 * ((share * (1.0 - share) * trials as f64).sqrt() + 1.0) / trials as f64;
    // The Beta quantile in statrs can hang on millions of trials, so the tail is inverted here.
    last_refuted(share, step, |share| tail.ln() - at_least(successes, trials, share).ln())
}

pub fn share_ceiling(successes: u64, trials: u64, tail: f64) -> f64 {
    1.0 - share_floor(trials - successes, trials, tail)
}

/// The exact two-sided interval for a proportion.
pub fn clopper_pearson(successes: u64, trials: u64, alpha: f64) -> Interval {
    Interval::new(share_floor(successes, trials, alpha / 2.0), share_ceiling(successes, trials, alpha / 2.0))
}

/// A binomial distribution without its negligible tails.
pub struct Table {
    first: u64,
    /// Entry `i` is P(B < first + i).
    below: Vec<f64>,
}

impl Table {
    pub fn new(trials: u64, chance: f64) -> Self {
        const NEGLIGIBLE: f64 = 1e-5;
        let chance = chance.clamp(0.0, 1.0);
        let odds = chance / (1.0 - chance);
        let rise = |count: u64| (trials - count) as f64 / (count + 1) as f64 * odds;
        let mode = (((trials + 1) as f64 * chance) as u64).min(trials);
        let fading = |mass: &mut f64, ratio: f64| {
            *mass *= ratio;
            (*mass > NEGLIGIBLE).then_some(*mass)
        };
        let mut masses: Vec<_> = (0..mode).rev().map(|count| rise(count).recip()).scan(1.0, fading).collect();
        let first = mode - masses.len() as u64;
        masses.reverse();
        masses.push(1.0);
        masses.extend((mode..trials).map(rise).scan(1.0, fading));

        let total: f64 = masses.iter().sum();
        let mut below = vec![0.0];
        for mass in masses {
            below.push(below[below.len() - 1] + mass / total);
        }
        Self { first, below }
    }

    pub fn counts(&self) -> Range<u64> {
        self.first..self.first + self.below.len() as u64 - 1
    }

    pub fn chance_of(&self, counts: Range<u64>) -> f64 {
        let below = |count: u64| self.below[(count.saturating_sub(self.first) as usize).min(self.below.len() - 1)];
        (below(counts.end) - below(counts.start)).max(0.0)
    }

    /// The mean of `value`, taken as zero from `end` on. Past a few dozen counts, neighbours share an evaluation.
    pub fn mean_below(&self, end: u64, value: impl Fn(u64) -> f64) -> f64 {
        let counts = self.first..self.counts().end.min(end);
        let stride = (counts.end.saturating_sub(counts.start) / 32) | 1;
        let strata = counts.clone().step_by(stride as usize).map(|start| start..(start + stride).min(counts.end));
        strata.map(|stratum| value((stratum.start + stratum.end - 1) / 2) * self.chance_of(stratum)).sum()
    }
}

/// The first number in `range` for which `holds` is false, given that it is true up to some point and false after.
pub fn first_false(mut range: Range<u64>, holds: impl Fn(u64) -> bool) -> u64 {
    while range.start < range.end {
        let middle = range.start.midpoint(range.end - 1);
        if holds(middle) {
            range.start = middle + 1;
        } else {
            range.end = middle;
        }
    }
    range.start
}
