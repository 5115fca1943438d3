//! How one metric's numbers are written: unit, decimals, and bounds that round outward.

use crate::base::pairs::Sides;
use crate::base::text::decimal;
use crate::compare::{Comparison, Criterion, Decision, Difference};
use crate::metric::Unit;
use crate::stats::Interval;

const MOST_DECIMALS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notation {
    pub unit: Unit,
    decimals: usize,
}

impl Notation {
    /// Enough decimals for the interval to say the same as every rule on it.
    pub fn of(difference: &Difference, comparison: &Comparison) -> Self {
        let decisions = comparison.decisions.iter().filter(|decision| std::ptr::eq(&*decision.difference, difference));
        let criteria: Vec<_> = decisions.map(|decision| decision.criterion).collect();
        Self::plain(difference).sharpened(difference.interval, &criteria)
    }

    pub fn of_decision(decision: &Decision) -> Self {
        Self::plain(&decision.difference).sharpened(decision.interval, &[decision.criterion])
    }

    pub const POINTS: Self = Self { unit: Unit::Points, decimals: 1 };

    pub fn plain(difference: &Difference) -> Self {
        if difference.metric.is_relative {
            Self { unit: Unit::Percent, decimals: 1 }
        } else {
            Self::of_levels(difference)
        }
    }

    /// One decimal for points; otherwise four significant digits of the range, or of the largest difference.
    pub fn of_levels(difference: &Difference) -> Self {
        let metric = &difference.metric;
        let level = difference.levels.map_or(0.0, |Sides { candidate, baseline: _ }| candidate.abs());
        let sizes = [metric.range.map_or(0.0, Interval::width), difference.largest_change, level];
        let size = sizes.into_iter().find(|&size| size > 0.0).unwrap_or(1.0);
        let decimals = (3.0 - (size * (1.0 + 1e-9)).log10().floor()).clamp(0.0, MOST_DECIMALS as f64) as usize;
        if metric.level_unit() == Unit::Points { Self::POINTS } else { Self { unit: metric.level_unit(), decimals } }
    }

    /// The notation for single cases' values, which are never shown in points.
    pub fn of_cases(difference: &Difference) -> Self {
        let decimals = match Self::of_levels(difference) {
            _ if difference.all_whole => 0,
            _ if difference.metric.is_rate() => 2,
            Self::POINTS => 4,
            plain => plain.decimals,
        };
        Self { unit: difference.metric.measure.unit(), decimals }
    }

    pub fn sharpened(self, interval: Interval, criteria: &[Criterion]) -> Self {
        let keeps_meaning = |notation: &Self| {
            let shown = Interval::new(
                notation.rounded(interval.lower, f64::floor),
                notation.rounded(interval.upper, f64::ceil),
            );
            let keeps_sign = |shown: f64, bound: f64| shown != 0.0 || bound.abs() * notation.steps_per_unit() < DUST;
            (interval.width() == 0.0 || interval.width() * notation.steps_per_unit() >= 3.0)
                && keeps_sign(shown.lower, interval.lower)
                && keeps_sign(shown.upper, interval.upper)
                && criteria.iter().all(|criterion| criterion.verdict(shown) == criterion.verdict(interval))
        };
        let finer = (self.decimals..=MOST_DECIMALS).map(|decimals| Self { decimals, ..self });
        finer.into_iter().find(keeps_meaning).unwrap_or(self)
    }

    /// What a value is multiplied by to be shown.
    pub fn factor(self) -> f64 {
        if self.unit.is_share() { 100.0 } else { 1.0 }
    }

    /// The unit's suffix, with the space before it if it takes one.
    pub fn suffix(self) -> &'static str {
        match self.unit {
            Unit::Points => " points",
            Unit::Percent => "%",
            Unit::Plain => "",
            Unit::Milliseconds => " ms",
            Unit::Dollars => " USD",
            Unit::Tokens => " tokens",
        }
    }

    fn steps_per_unit(self) -> f64 {
        self.factor() * 10f64.powi(self.decimals as i32)
    }

    fn rounded(self, value: f64, round: fn(f64) -> f64) -> f64 {
        let steps = value * self.steps_per_unit();
        let whole = if (steps - steps.round()).abs() < DUST { steps.round() } else { round(steps) };
        whole / self.steps_per_unit() + 0.0
    }

    fn written(self, value: f64, round: fn(f64) -> f64) -> String {
        if value.is_infinite() {
            return "no bound".into();
        }
        format!("{:+.*}", self.decimals, self.rounded(value, round) * self.factor())
    }

    /// A difference, without its unit.
    pub fn signed(self, value: f64) -> String {
        self.written(value, f64::round_ties_even)
    }

    /// `[-7.2, +34.3]`
    pub fn bounds(self, interval: Interval) -> String {
        format!("[{}, {}]", self.written(interval.lower, f64::floor), self.written(interval.upper, f64::ceil))
    }

    /// `+11.8 points [-7.2, +34.3]`, or `-0.038 ms [-0.089, +0.009] ms`
    pub fn with_interval(self, estimate: Option<f64>, interval: Interval) -> String {
        let Some(estimate) = estimate else { return format!("no estimate {}", self.bounds(interval)) };
        let again = if self.unit.is_share() { "" } else { self.suffix() };
        format!("{}{} {}{again}", self.signed(estimate), self.suffix(), self.bounds(interval))
    }

    /// One run's own level: `26.5%`, `412.5 ms`.
    pub fn level(self, value: f64) -> String {
        format!("{}{}", self.unsigned(value), if self.unit == Unit::Points { "%" } else { self.suffix() })
    }

    pub fn unsigned(self, value: f64) -> String {
        self.signed(value).trim_start_matches('+').into()
    }

    /// Rounded up, without its unit: a size that is enough.
    pub fn rounded_up(self, value: f64) -> String {
        self.written(value, f64::ceil).trim_start_matches('+').into()
    }

    /// Rounded down, without its unit: a size that is surely reached.
    pub fn rounded_down(self, value: f64) -> String {
        self.written(value, f64::floor).trim_start_matches('+').into()
    }

    /// A margin with all the digits that it was given, without its unit.
    pub fn margin(self, margin: f64) -> String {
        let shown = decimal(margin * self.factor());
        if self.unit == Unit::Points && shown.fract() == 0.0 { format!("{shown:.1}") } else { shown.to_string() }
    }
}

/// A value this close to a whole number of steps is on it: 5.1 - 5 must not round down to 0.099.
const DUST: f64 = 1e-7;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Kind;
    use crate::run::Better;

    fn shown(lower: f64, upper: f64, kind: Kind) -> String {
        let interval = Interval::new(lower, upper);
        Notation::POINTS.sharpened(interval, &[Criterion::new(kind, Better::Higher)]).bounds(interval)
    }

    #[test]
    fn bounds_round_outward() {
        assert_eq!(shown(-0.07120, 0.34269, Kind::Superiority), "[-7.2, +34.3]");
        assert_eq!(shown(-0.07, 0.29, Kind::Superiority), "[-7.0, +29.0]");
    }

    #[test]
    fn decimals_grow_until_the_interval_reads_as_it_decides() {
        assert_eq!(shown(0.0003, 0.05, Kind::Superiority), "[+0.03, +5.00]");
        assert_eq!(shown(-0.0496, 0.01, Kind::Equivalence { margin: 0.05 }), "[-4.96, +1.00]");
        assert_eq!(shown(-5.5e-6, 1.09e-5, Kind::Superiority), "[-0.0006, +0.0011]");
    }

    #[test]
    fn zero_is_never_negative() {
        assert_eq!(Notation::POINTS.signed(-0.0001), "+0.0");
    }
}
