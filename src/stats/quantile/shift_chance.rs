//! The chance that a shift of quantiles lies within a region, on a suite drawn from the observed pairs.
//!
//! An order statistic is the observed quantile at a Beta-distributed level. An interval comes from four of them: the
//! candidate's lower and upper bounds, then the baseline's.

use std::array::from_fn;
use std::sync::LazyLock;

use rand::RngExt;

use super::order::Depths;
use crate::stats::interval::Interval;
use crate::stats::numeric::binomial::{BinomialTable, rough_beta_quantile};
use crate::stats::numeric::normal::normal_quantile;
use crate::stats::numeric::simulate::generator;

/// How many equally likely levels stand for a bound's distribution.
const LEVELS: u32 = 128;
/// Enough for the overlap of two misses, which is a small part of a chance.
const DRAWS: u32 = 1500;
const LARGEST_DRAWN_WHOLE: u64 = 2000;

pub struct ShiftSuites<'a> {
    /// The pairs in rising order of the candidate's value, and of the baseline's.
    pub rising: [&'a [[f64; 2]]; 2],
    pub size: u64,
    pub depths: Depths,
}

impl ShiftSuites<'_> {
    pub fn chance_within(&self, region: Interval) -> f64 {
        let [under, over] = [self.chance_to_miss(0, region.lower), self.chance_to_miss(1, -region.upper)];
        let both = if under.min(over) > 0.0 { under.min(over) * self.overlap(region) } else { 0.0 };
        (1.0 - under - over + both).clamp(0.0, 1.0)
    }

    fn rank(&self, which: usize) -> u64 {
        [self.depths.from_bottom, self.size + 1 - self.depths.from_top][which % 2]
    }

    /// Where a bound lies among the observed pairs, at the normal deviate `z`.
    fn place(&self, which: usize, z: f64) -> f64 {
        let rank = self.rank(which);
        let level = rough_beta_quantile(rank as f64, (self.size + 1 - rank) as f64, z);
        level.clamp(1e-12, 1.0 - 1e-12) * self.rising[0].len() as f64
    }

    fn value(&self, which: usize, z: f64) -> f64 {
        self.rising[which / 2][self.place(which, z) as usize][which / 2]
    }

    /// That one side's lower bound, less the other's upper bound, is under `line`.
    ///
    /// Given the lower bound, the cases under it and over it are draws from the pairs on each side of it. So the count
    /// of those whose other value is too high is a sum of two binomials, and it misses if they fill the upper depth.
    fn chance_to_miss(&self, side: usize, line: f64) -> f64 {
        let Depths { from_bottom, from_top } = self.depths;
        if line.is_infinite() || from_bottom.min(from_top) == 0 {
            return f64::from(line.is_finite());
        }
        let pairs = self.rising[side];
        let place = |level| self.place(0, normal_quantile((f64::from(level) + 0.5) / f64::from(LEVELS)));
        let is_too_high = |place: f64, rank: usize| pairs[place as usize][side] - pairs[rank][1 - side] < line;
        // Most pairs count in the same way wherever the bound is.
        let (first, last, mut sure, mut unsure) = (place(0), place(LEVELS - 1), [0.0; 2], Vec::new());
        for rank in (0..pairs.len()).filter(|&rank| is_too_high(first, rank)) {
            match is_too_high(last, rank) && !(first as usize..=last as usize).contains(&rank) {
                true => sure[usize::from(rank > last as usize)] += 1.0,
                false => unsure.push(rank),
            }
        }
        let miss = |place: f64| {
            let [mut under, mut over] = sure;
            for &rank in unsure.iter().filter(|&&rank| is_too_high(place, rank)) {
                let part_under = (place - rank as f64).clamp(0.0, 1.0);
                (under, over) = (under + part_under, over + 1.0 - part_under);
            }
            let wanted = from_top - u64::from(is_too_high(place, place as usize));
            let over = BinomialTable::new(self.size - from_bottom, over / (pairs.len() as f64 - place));
            BinomialTable::new(from_bottom - 1, under / place)
                .mean_below(u64::MAX, |under| over.chance_of(wanted.saturating_sub(under)..u64::MAX))
        };
        (0..LEVELS).map(place).map(miss).sum::<f64>() / f64::from(LEVELS)
    }

    /// How often the rarer miss comes with the other.
    fn overlap(&self, region: Interval) -> f64 {
        let bounds = match self.depths.from_bottom.min(self.depths.from_top) {
            0 => return 1.0,
            1..30 if self.size <= LARGEST_DRAWN_WHOLE => self.drawn_whole(),
            _ => self.drawn_by_level(),
        };
        let misses = bounds.iter().map(|at| [at[0] - at[3] < region.lower, at[1] - at[2] > region.upper]);
        let count = |test: fn(&[bool; 2]) -> bool| misses.clone().filter(test).count();
        count(|misses| misses[0] && misses[1]) as f64
            / count(|misses| misses[0]).min(count(|misses| misses[1])).max(1) as f64
    }

    fn drawn_whole(&self) -> Vec<[f64; 4]> {
        let (pairs, mut rng) = (self.rising[0], generator());
        let bounds = |_| {
            let mut suite = Vec::from_iter((0..self.size).map(|_| pairs[rng.random_range(0..pairs.len())]));
            from_fn(|which| {
                let (index, side) = (self.rank(which) as usize - 1, which / 2);
                suite.select_nth_unstable_by(index, |a, b| a[side].total_cmp(&b[side])).1[side]
            })
        };
        (0..DRAWS).map(bounds).collect()
    }

    /// Deep in a suite, the four levels go together as a case's being under one bound does with its being under another.
    fn drawn_by_level(&self) -> Vec<[f64; 4]> {
        let links = cholesky(self.correlations(from_fn(|which| self.value(which, 0.0))));
        let bounds = |deviates: &[f64; 4]| {
            from_fn(|which| self.value(which, (0..4).map(|other| links[which][other] * deviates[other]).sum()))
        };
        DEVIATES.iter().map(bounds).collect()
    }

    /// The correlations between the four events that a case lies at or under one of `lines`.
    fn correlations(&self, lines: [f64; 4]) -> [[f64; 4]; 4] {
        let mut counts = [0u32; 16];
        for pair in self.rising[0] {
            counts[(0..4).map(|which| usize::from(pair[which / 2] <= lines[which]) << which).sum::<usize>()] += 1;
        }
        let share = |wanted: usize| {
            let under = (0..16).filter(|pattern| pattern & wanted == wanted).map(|pattern| counts[pattern]);
            f64::from(under.sum::<u32>()) / self.rising[0].len() as f64
        };
        let covariance = |a: usize, b: usize| share(1 << a | 1 << b) - share(1 << a) * share(1 << b);
        let correlation = |a, b| match (covariance(a, a) * covariance(b, b)).sqrt() {
            0.0 => f64::from(a == b),
            spread => covariance(a, b) / spread,
        };
        from_fn(|a| from_fn(|b| correlation(a, b)))
    }
}

/// Standard normal points that fill space more evenly than random ones: multiples of irrational numbers.
static DEVIATES: LazyLock<Vec<[f64; 4]>> = LazyLock::new(|| {
    let point = |index| [2f64, 3.0, 5.0, 7.0].map(|prime| normal_quantile((f64::from(index) * prime.sqrt()).fract()));
    (1..=DRAWS).map(point).collect()
});

/// The lower triangle whose product with its transpose is `matrix`, which may be singular.
fn cholesky(matrix: [[f64; 4]; 4]) -> [[f64; 4]; 4] {
    let mut lower = [[0.0; 4]; 4];
    for (row, column) in (0..4).flat_map(|row| (0..=row).map(move |column| (row, column))) {
        let rest = matrix[row][column] - (0..column).map(|k| lower[row][k] * lower[column][k]).sum::<f64>();
        lower[row][column] = if row == column { rest.max(1e-12).sqrt() } else { rest / lower[column][column] };
    }
    lower
}
