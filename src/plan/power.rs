//! The chance that a fresh suite, drawn like this one, PASSes.

use rayon::prelude::*;

use super::Size;
use super::search::{LARGEST_SIZE, Sizer, boundary};
use crate::progress::Progress;
use crate::stats::normal_quantile;

#[derive(Clone, Debug, PartialEq)]
pub struct Power {
    /// `None` past the largest size searched.
    pub for_80_percent: Option<Size>,
    pub for_90_percent: Option<Size>,
    /// Suite sizes in cases, rising, each with its chance.
    pub curve: Vec<(u64, f64)>,
}

impl Power {
    /// `if_it_holds` is the size that decides about half the time.
    pub fn new(sizer: &Sizer, if_it_holds: Size, curve_points: u64, progress: &Progress) -> Self {
        let chance = |size| match progress.is_cancelled() {
            true => 1.0,
            false => sizer.sample.chance_to_show(sizer.criterion.pass_region(), size, sizer.alpha),
        };
        let units = if_it_holds.groups.unwrap_or(if_it_holds.total_cases);
        // A hundredth more cases adds under half a point of chance.
        let at_first = chance(units);
        let size_for = |wanted: f64| {
            let least = if at_first >= wanted { sizer.fewest_allowed } else { units + 1 };
            let guess = |size: u64, chance: f64| (size as f64 * growth(chance, wanted, sizer.alpha)) as u64;
            let first = guess(units, at_first).clamp(1, LARGEST_SIZE);
            let second = guess(first, chance(first));
            boundary(least, (second, (second / 101).max(1)), |size| size / 100, |size| chance(size) >= wanted)
        };
        let (for_80, for_90) = rayon::join(|| size_for(0.8), || size_for(0.9));
        let for_90 = for_90.map(|size| size.max(for_80.unwrap_or(0)));
        let end = for_90.map_or(LARGEST_SIZE, |size| {
            // Rounded up to an even number of two significant digits, for an axis and its middle.
            let roomy = size + size / 4;
            roomy.next_multiple_of(2 * 10u64.pow(roomy.ilog10().saturating_sub(1)))
        });
        let point = |index: u64| {
            let size = (end * index).div_ceil(curve_points);
            (sizer.size(size).total_cases, chance(size))
        };
        Self {
            for_80_percent: for_80.map(|size| sizer.size(size)),
            for_90_percent: for_90.map(|size| sizer.size(size)),
            curve: (1..=curve_points).into_par_iter().map(point).collect(),
        }
    }
}

/// How many times the cases would take a chance from `now` to `wanted`, if the estimate were normal. It is only a place
/// to start looking, where each look is thousands of imagined suites.
fn growth(now: f64, wanted: f64, alpha: f64) -> f64 {
    let signal = |chance: f64| (normal_quantile(chance.clamp(0.05, 0.999)) - normal_quantile(alpha / 2.0)).max(0.3);
    (signal(wanted) / signal(now)).powi(2)
}
