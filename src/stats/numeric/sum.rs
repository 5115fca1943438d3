//! The distribution of a drawn suite's sum, from its characteristic function.

use std::f64::consts::{PI, SQRT_2};

use num_complex::Complex64;
use statrs::function::erf::erfc;

use super::atoms::Atom;

/// A cut is blurred by a normal of this spread, so that a few hundred frequencies give its chance even on a lattice.
const BLUR: f64 = 0.04;
/// Sums further than 2π over this from a cut alias. By Chebyshev's inequality they are under 0.2% of all.
const SPACING: f64 = 0.2;
const FREQUENCIES: usize = (4.0 / BLUR / SPACING) as usize;

/// How far `sum` counts as over `cut`, from 0 to 1.
pub fn share_over(sum: f64, cut: f64) -> f64 {
    erfc((cut - sum) / BLUR / SQRT_2) / 2.0
}

/// The frequencies that matter, each with the blurred characteristic function there.
pub struct Spectrum(Vec<(f64, Complex64)>);

impl Spectrum {
    /// Of the sum of `size` draws from `terms`, whose weights are chances. That sum has mean 0 and variance 1.
    pub fn new(terms: &[Atom], size: u64) -> Self {
        let turn = |term: &Atom, angle: f64| Complex64::cis(term.value * angle);
        let mut waves: Vec<_> =
            terms.iter().map(|term| (turn(term, SPACING / 2.0) * term.weight, turn(term, SPACING))).collect();
        let at = |index: usize| {
            let (frequency, mut one) = ((index as f64 + 0.5) * SPACING, Complex64::ZERO);
            for (wave, turn) in &mut waves {
                one += *wave;
                *wave *= *turn;
            }
            let matters = size as f64 * (1.0 - one.norm_sqr()) < 24.0;
            matters.then(|| (frequency, one.powf(size as f64) * (-(frequency * BLUR).powi(2) / 2.0).exp()))
        };
        Self((0..FREQUENCIES).filter_map(at).collect())
    }

    /// Whether the sum's values are too close together for the blur to matter. Steps show as high frequencies.
    pub fn is_smooth(&self) -> bool {
        self.0.iter().all(|(frequency, value)| *frequency < 8.0 || value.norm_sqr() < 1e-8)
    }

    /// The mean of [`share_over`], by Gil-Pelaez's formula.
    pub fn chance_over(&self, cut: f64) -> f64 {
        if cut.is_infinite() {
            return f64::from(cut < 0.0);
        }
        let term = |&(frequency, value): &(f64, Complex64)| (value * Complex64::cis(-frequency * cut)).im / frequency;
        0.5 + self.0.iter().map(term).sum::<f64>() * SPACING / PI
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete};

    use super::*;

    #[test]
    fn it_gives_the_binomial_even_where_that_is_far_from_normal() {
        for (size, chance) in [(1, 0.5f64), (7, 0.02), (40, 0.5), (300, 0.01), (100_000, 0.3)] {
            let spread = (size as f64 * chance * (1.0 - chance)).sqrt();
            let terms = [(1.0 - chance, chance), (-chance, 1.0 - chance)];
            let spectrum = Spectrum::new(&terms.map(|(value, weight)| Atom { value: value / spread, weight }), size);
            let counts = Binomial::new(chance, size).unwrap();
            for cut in [-3.0, -0.85, 0.0, 0.3, 2.2] {
                let over = |count| counts.pmf(count) * share_over((count as f64 - size as f64 * chance) / spread, cut);
                let (said, exact) = (spectrum.chance_over(cut), (0..=size).map(over).sum::<f64>());
                assert!((said - exact).abs() < 1e-4, "{size} at {chance}, over {cut}: {said}, not {exact}");
            }
        }
    }
}
