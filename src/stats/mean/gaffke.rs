//! The distribution of a uniformly reweighted mean, by a contour integral through its saddle point.
//!
//! The bound is due to Gaffke (2005) and to Learned-Miller and Thomas (arXiv:1905.06208). The textbook alternating
//! sum for this distribution cancels catastrophically in floating point.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use num_complex::Complex64;

use crate::stats::interval::Interval;
use crate::stats::numeric::atoms::{Atom, total_weight};

const STEP: f64 = 0.1;
/// The sinh and the cosh of each step.
static NODES: LazyLock<Vec<(f64, f64)>> =
    LazyLock::new(|| (1..1000).map(|index| f64::from(index) * STEP).map(|v| (v.sinh(), v.cosh())).collect());

/// The log chance that a random weighting of the values, in [0, 1], and of one extra zero is at most `line`.
///
/// Above their mean it gives the chance at the mean, which is over a third and so past any tail that is asked for.
pub fn log_chance_at_most(atoms: &[Atom], line: f64) -> f64 {
    Contour::new(atoms, line).map_or(0.0, |contour| contour.log_chance())
}

/// Whether that log chance is at most `most`. Planning asks this of thousands of suites, and few are near the line.
pub fn is_as_rare_as(atoms: &[Atom], line: f64, most: f64) -> bool {
    let Some(contour) = Contour::new(atoms, line) else { return most >= 0.0 };
    match contour.log_chance_limits() {
        Some(limits) if !limits.contains(most) => limits.upper < most,
        _ => contour.log_chance() <= most,
    }
}

/// The integrand as its peak times a product of (1 - iub)^-w, with an atom for each factor's b and w.
struct Contour {
    log_peak: f64,
    factors: Vec<Atom>,
}

impl Contour {
    /// `None` if the line is at zero.
    fn new(atoms: &[Atom], line: f64) -> Option<Self> {
        let sum: f64 = atoms.iter().map(|atom| atom.value * atom.weight).sum();
        let line = Some(line.min(sum / (total_weight(atoms) + 1.0))).filter(|&line| line > 0.0)?;
        let extra = Atom { value: 0.0, weight: 1.0 };
        let mut gaps: Vec<_> =
            atoms.iter().chain([&extra]).map(|atom| Atom { value: atom.value - line, ..*atom }).collect();
        let saddle = saddle_point(&gaps, -1.0 / line);
        let log_peak = -gaps.iter().map(|gap| gap.weight * (-gap.value * saddle).ln_1p()).sum::<f64>() - (-saddle).ln();
        for gap in &mut gaps {
            gap.value /= 1.0 - gap.value * saddle;
        }
        // The pole at zero is one more such factor.
        gaps.push(Atom { value: -1.0 / saddle, weight: 1.0 });
        Some(Self { log_peak, factors: gaps })
    }

    fn log_chance(&self) -> f64 {
        self.log_peak + (integral(&self.factors) / PI).ln()
    }

    /// The integral over π is the density of a sum of gamma variables at its mean. Edgeworth's series gives that, and
    /// what it leaves out is of the order of the sixth cumulant.
    fn log_chance_limits(&self) -> Option<Interval> {
        let sigma = width(&self.factors);
        let sum =
            |power| self.factors.iter().map(|factor| factor.weight * (factor.value * sigma).powi(power)).sum::<f64>();
        let (density, doubt) = ((1.0 + 0.75 * sum(4) - sum(3).powi(2) / 1.2) / TAU.sqrt(), 3.0 * sum(6) + 1e-6);
        let log_chance = self.log_peak + (density * sigma).ln();
        (doubt < 1.0).then(|| Interval::new(log_chance - doubt, log_chance + doubt))
    }
}

/// The scale in u over which the product falls.
fn width(factors: &[Atom]) -> f64 {
    factors.iter().map(|factor| factor.weight * factor.value.powi(2)).sum::<f64>().sqrt().recip()
}

/// Where the integrand is least on the real axis, between `pole` and zero: Newton's method, kept inside a bracket.
fn saddle_point(gaps: &[Atom], pole: f64) -> f64 {
    let (mut low, mut high) = (pole, 0.0);
    let mut point = pole / 2.0;
    for _ in 0..200 {
        let (mut slope, mut curvature) = (-1.0 / point, point.powi(-2));
        for gap in gaps {
            let term = gap.value / (1.0 - gap.value * point);
            slope += gap.weight * term;
            curvature += gap.weight * term * term;
        }
        if slope * slope < 1e-12 * curvature {
            break;
        }
        *(if slope < 0.0 { &mut low } else { &mut high }) = point;
        let newton = point - slope / curvature;
        point = if low < newton && newton < high { newton } else { low.midpoint(high) };
    }
    point
}

/// The real part of the product of the factors, integrated over u > 0 by the trapezoid rule in u = σ sinh v.
fn integral(factors: &[Atom]) -> f64 {
    let sigma = width(factors);
    let mut sum = 0.5;
    for &(sinh, cosh) in NODES.iter() {
        let (mut product, mut decay, mut phase, mut spin) = (Complex64::ONE, 0.0, 0.0, 0.0);
        for factor in factors {
            let x = sigma * sinh * factor.value;
            if let Some(count) = factor.few_cases() {
                (0..count).for_each(|_| product *= Complex64::new(1.0, x));
            } else {
                decay += factor.weight * (x * x).ln_1p();
                phase += factor.weight * x.atan();
            }
            spin += factor.weight * factor.value / (1.0 + x * x);
        }
        let inverse = Complex64::from_polar((-decay / 2.0).exp(), -phase) / product;
        let scale = cosh * taper(spin * sigma * cosh);
        sum += scale * inverse.re;
        if scale * inverse.norm_sqr().sqrt() < 1e-14 * sum.abs() {
            break;
        }
    }
    sum * sigma * STEP
}

/// Fades out terms that oscillate too fast for the step. Their true sum is nil, but sampled they alias, which on a
/// large suite with few discordant pairs would move a bound by parts in a thousand.
fn taper(radians_per_unit: f64) -> f64 {
    let x = (radians_per_unit * STEP / 2.6).powi(4);
    (1.0 + x + x * x / 2.0) * (-x).exp()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(1500))]
        #[test]
        fn the_shortcut_never_changes_an_answer(
            atoms in prop::collection::vec((0.0..=1.0f64, -6..20, 0.2..1.5f64), 1..6),
            line in 0.0..1.0f64,
        ) {
            let atom = |&(value, power, weight): &(f64, i32, f64)| Atom { value, weight: weight * 2f64.powi(power) };
            let atoms: Vec<_> = atoms.iter().map(atom).collect();
            let exact = log_chance_at_most(&atoms, line);
            for gap in [-2.0, -1e-5, 1e-5, 2.0] {
                prop_assert_eq!(is_as_rare_as(&atoms, line, exact + gap), gap > 0.0);
            }
        }
    }
}
