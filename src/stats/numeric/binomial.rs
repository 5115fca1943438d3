//! Binomial tails, Clopper-Pearson bounds, and tables of the distribution for planning.

use std::ops::Range;

use statrs::function::beta::beta_reg;

use super::normal::normal_quantile;
use super::search::last_refuted;
use crate::stats::interval::Interval;

/// P(B ≥ `count`). Accurate in the tails only: near the centre of a very large binomial the series stops early.
pub fn at_least(count: u64, trials: u64, chance: f64) -> f64 {
    match count {
        0 => 1.0,
        _ if count > trials => 0.0,
        _ => beta_reg(count as f64, (trials - count + 1) as f64, chance),
    }
}

/// Whether two outcomes are too uneven to be equally likely, by the exact two-sided sign test at 0.01.
pub fn leans_one_way(one_way: u64, other_way: u64) -> bool {
    2.0 * at_least(one_way.max(other_way), one_way + other_way, 0.5) <= 0.01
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

/// The quantile of Beta(`a`, `b`) at the normal deviate `z`, by Paulson's approximation. It is for planning only.
pub fn rough_beta_quantile(a: f64, b: f64, z: f64) -> f64 {
    let [spread_a, spread_b] = [a, b].map(|shape| 1.0 / (9.0 * shape));
    let [mean_a, mean_b] = [1.0 - spread_a, 1.0 - spread_b];
    let [room_a, room_b] = [mean_a * mean_a - spread_a * z * z, mean_b * mean_b - spread_b * z * z];
    let cross = mean_a * mean_b + z.abs() * (mean_a * mean_a * spread_b + room_b * spread_a).max(0.0).sqrt();
    let (over, under) = if z < 0.0 { (room_a, cross) } else { (cross, room_b) };
    let [over, under] = [a * over.max(0.0).powi(3), b * under.max(0.0).powi(3)];
    over / (over + under)
}

/// Limits between which [`share_floor`] lies, for a hundredth of its cost. `z` is the normal deviate of its tail.
pub fn share_floor_limits(successes: u64, trials: u64, z: f64) -> Interval {
    if successes == 0 {
        return Interval::point(0.0);
    }
    let (a, b) = (successes as f64, (trials - successes + 1) as f64);
    let doubt = 0.03 * (1.0 + z.abs().powi(3)) / a.min(b) + 1e-5;
    let near = || Interval::new(rough_beta_quantile(a, b, z - doubt), rough_beta_quantile(a, b, z + doubt));
    if doubt < 0.3 { near() } else { Interval::new(0.0, 1.0) }
}

/// Whether [`share_floor`] is at least `share`. Planning asks this of thousands of sizes, and few are near the line.
pub fn share_floor_reaches(successes: u64, trials: u64, tail: f64, share: f64) -> bool {
    let limits = share_floor_limits(successes, trials, normal_quantile(tail));
    if limits.contains(share) { at_least(successes, trials, share) <= tail } else { share < limits.lower }
}

/// The exact two-sided interval for a proportion.
pub fn clopper_pearson(successes: u64, trials: u64, alpha: f64) -> Interval {
    Interval::new(share_floor(successes, trials, alpha / 2.0), share_ceiling(successes, trials, alpha / 2.0))
}

/// A binomial distribution without its negligible tails.
pub struct BinomialTable {
    first: u64,
    /// Entry `i` is P(B < first + i).
    below: Vec<f64>,
}

impl BinomialTable {
    pub fn new(trials: u64, chance: f64) -> Self {
        const NEGLIGIBLE: f64 = 1e-5;
        let chance = chance.clamp(0.0, 1.0);
        let odds = chance / (1.0 - chance);
        let mode = (((trials + 1) as f64 * chance) as u64).min(trials);
        let mut below = Vec::with_capacity(16 + (10.0 * (mode as f64 * (1.0 - chance)).sqrt()) as usize);
        // Outward from the mode, each step has one way fewer to be taken and one more to be taken back.
        let fading = |ways: u64, odds: f64| {
            let (mut mass, mut back, mut ways) = (1.0, (trials - ways) as f64, ways as f64);
            std::iter::from_fn(move || {
                (mass, ways, back) = (mass * (odds * ways / (back + 1.0)), ways - 1.0, back + 1.0);
                (mass > NEGLIGIBLE).then_some(mass)
            })
        };
        below.extend(fading(mode, odds.recip()));
        let first = mode - below.len() as u64;
        below.push(0.0);
        below.reverse();
        below.push(1.0);
        below.extend(fading(trials - mode, odds));

        let mut total = 0.0;
        for entry in &mut below {
            total += *entry;
            *entry = total;
        }
        below.iter_mut().for_each(|entry| *entry /= total);
        Self { first, below }
    }

    pub fn counts(&self) -> Range<u64> {
        self.first..self.first + self.below.len() as u64 - 1
    }

    pub fn chance_of(&self, counts: Range<u64>) -> f64 {
        let below = |count: u64| self.below[(count.saturating_sub(self.first) as usize).min(self.below.len() - 1)];
        (below(counts.end) - below(counts.start)).max(0.0)
    }

    /// The mean of `value`, a chance that is taken as zero from `end` on. Past a few dozen counts, neighbours share an
    /// evaluation, and fewer of them where it rises or falls as a step.
    pub fn mean_below(&self, end: u64, value: impl Fn(u64) -> f64) -> f64 {
        let strata = |counts: Range<u64>| {
            let stride = (counts.end.saturating_sub(counts.start) / 32) | 1;
            let strata = counts.clone().step_by(stride as usize).map(|start| start..(start + stride).min(counts.end));
            Vec::from_iter(strata.map(|stratum| (value((stratum.start + stratum.end - 1) / 2), stratum)))
        };
        let coarse = strata(self.first..self.counts().end.min(end));
        let part = |(value, stratum): &(f64, Range<u64>)| value * self.chance_of(stratum.clone());
        let refined = |(index, own): (usize, &(f64, Range<u64>))| {
            let [before, after] = [index.saturating_sub(1), index + 1].map(|near| coarse.get(near).unwrap_or(own).0);
            if (before - after).abs() > 0.8 { strata(own.1.clone()).iter().map(part).sum() } else { part(own) }
        };
        coarse.iter().enumerate().map(refined).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(3000))]
        #[test]
        fn a_shares_floor_lies_within_its_limits(counts in [0.0..14.0f64, 0.0..14.0f64], log_tail in -18.0..-1.4f64) {
            let ([successes, failures], tail) = (counts.map(|log| log.exp() as u64 - 1), log_tail.exp());
            let limits = share_floor_limits(successes, successes + failures, normal_quantile(tail));
            let floor = share_floor(successes, successes + failures, tail);
            prop_assert!(limits.contains(floor), "{successes} and {failures}: {floor} in {limits:?}");
        }
    }
}
