//! The chance that a suite drawn at random shows something, the same on every run.
//!
//! Whether a suite shows it is nearly settled by its sum, whose distribution is known. So each line becomes a cut on
//! the sum, and suites are drawn only to count how often the cuts are wrong.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Distribution};

use super::atoms::{Atom, mean_and_squares, scaled_to, total_weight};
use super::sum::{Spectrum, share_over};
use crate::stats::interval::Interval;

/// Enough for a standard error of half a point at a chance of 80%, with no help from the cuts.
const MOST_DRAWS: f64 = 6000.0;
const STANDARD_ERROR: f64 = 0.004;

pub fn generator() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

/// How much an interval depends on more than its suite's sum.
#[derive(Clone, Copy)]
pub enum Sway {
    /// A known range steadies it.
    Bounded,
    /// The interval's width comes only from the suite's own spread.
    BySpread,
    /// The interval also depends on the sizes of two classes, as a ROC-AUC's does.
    ByClasses,
}

impl Sway {
    /// From how many cases, for each unit of kurtosis, the cuts err by less than draws would. Found by trial, on
    /// skewed and heavy-tailed values, at levels up to 99.9%.
    fn settles_at(self) -> f64 {
        match self {
            Self::Bounded => 8.0,
            Self::BySpread => 40.0,
            Self::ByClasses => f64::INFINITY,
        }
    }
}

/// The chance that `shows` holds of `region` on `size` draws from `atoms`. A suite is `atoms` with other weights, and
/// higher values must raise its interval.
pub fn chance_within(
    atoms: &[Atom],
    size: u64,
    region: Interval,
    sway: Sway,
    shows: impl Fn(&[Atom], Interval) -> bool,
) -> f64 {
    let Some(suites) = Suites::new(atoms, size) else {
        let usual = f64::from(shows(&scaled_to(atoms, size as f64), region));
        return usual + mean_over_draws(atoms, size, |suite| f64::from(shows(suite, region)) - usual);
    };
    let cut =
        |line: f64, is_under: &dyn Fn(&[Atom]) -> bool| if line.is_finite() { suites.cut(is_under) } else { line };
    let lower = cut(region.lower, &|suite| !shows(suite, Interval::at_least(region.lower)));
    let upper = cut(region.upper, &|suite| shows(suite, Interval::at_most(region.upper))).max(lower);
    let spectrum = Spectrum::new(&suites.terms, size);
    let by_cuts = spectrum.chance_over(lower) - spectrum.chance_over(upper);
    let miss = |suite: &[Atom]| {
        let sum = suites.sum(suite);
        f64::from(shows(suite, region)) - share_over(sum, lower) + share_over(sum, upper)
    };
    let cuts_suffice = size as f64 >= sway.settles_at() * suites.kurtosis() && spectrum.is_smooth();
    (by_cuts + if cuts_suffice { 0.0 } else { mean_over_draws(atoms, size, miss) }).clamp(0.0, 1.0)
}

/// The chance of lying within `region`, from the chance of clearing each of its lines alone. It takes the two ways
/// to miss as exclusive, which they nearly are wherever the chance is high, and errs low elsewhere.
pub fn chance_by_sides(region: Interval, chance_to_clear: impl Fn(f64, Interval) -> f64) -> f64 {
    let misses: f64 = region.sides().map(|(line, side)| 1.0 - chance_to_clear(line, side)).sum();
    (1.0 - misses).max(0.0)
}

struct Suites<'a> {
    atoms: &'a [Atom],
    size: u64,
    /// The atoms with chances for weights, and values such that a suite's sum has mean 0 and variance 1.
    terms: Vec<Atom>,
}

impl<'a> Suites<'a> {
    /// `None` if all suites have one sum.
    fn new(atoms: &'a [Atom], size: u64) -> Option<Self> {
        let mut terms = scaled_to(atoms, 1.0);
        let (mean, variance) = mean_and_squares(&terms);
        let spread = (variance * size as f64).sqrt();
        terms.iter_mut().for_each(|term| term.value = (term.value - mean) / spread);
        (variance.sqrt() > 1e-12 * mean.abs()).then_some(Self { atoms, size, terms })
    }

    fn sum(&self, suite: &[Atom]) -> f64 {
        self.terms.iter().zip(suite).map(|(term, atom)| term.value * atom.weight).sum()
    }

    /// The kurtosis of one case's value.
    fn kurtosis(&self) -> f64 {
        self.terms.iter().map(|term| term.weight * (term.value.powi(2) * self.size as f64).powi(2)).sum()
    }

    /// The likeliest suite among those whose sum is about `tilt`.
    fn tilted(&self, tilt: f64) -> Vec<Atom> {
        let highest = self.terms.iter().map(|term| term.value * tilt).fold(f64::MIN, f64::max);
        let weigh =
            |(atom, term): (&Atom, &Atom)| Atom { weight: term.weight * (term.value * tilt - highest).exp(), ..*atom };
        scaled_to(&self.atoms.iter().zip(&self.terms).map(weigh).collect::<Vec<_>>(), self.size as f64)
    }

    /// The sum up to which `is_under` holds of the likeliest suites.
    fn cut(&self, is_under: impl Fn(&[Atom]) -> bool) -> f64 {
        let halved = (0..10).map(|step| 2.0 / f64::from(1 << step));
        let tilt = halved.fold(0.0, |tilt, step| if is_under(&self.tilted(tilt)) { tilt + step } else { tilt - step });
        self.sum(&self.tilted(tilt)).clamp(-6.0, 6.0)
    }
}

/// The mean of `value`, which is at most 1 in size, over enough suites for [`STANDARD_ERROR`].
fn mean_over_draws(atoms: &[Atom], size: u64, value: impl Fn(&[Atom]) -> f64) -> f64 {
    // The squares start from one, or a rare miss that had not yet come up would end the draws.
    let (mut rng, mut draws, mut sum, mut squares) = (generator(), 0.0, 0.0, 1.0);
    while draws < MOST_DRAWS && squares > (STANDARD_ERROR * draws).powi(2) {
        let value = value(&draw(atoms, size, &mut rng));
        (draws, sum, squares) = (draws + 1.0, sum + value, squares + value * value);
    }
    sum / draws
}

/// How often each of `atoms` comes up in `size` draws.
fn draw(atoms: &[Atom], size: u64, rng: &mut ChaCha8Rng) -> Vec<Atom> {
    let (mut cases_left, mut weight_left) = (size, total_weight(atoms));
    let mut suite = atoms.to_vec();
    for atom in &mut suite {
        // The last atom's share is 1 up to rounding; past 1 it takes whatever is left.
        let count = Binomial::new(cases_left, atom.weight / weight_left).map_or(cases_left, |count| count.sample(rng));
        weight_left -= atom.weight;
        cases_left -= count;
        atom.weight = count as f64;
    }
    suite
}
