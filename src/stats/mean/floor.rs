//! Lower confidence bounds as the point where the evidence against a mean runs out.

use super::weights::{Stratum, drawn_toward, total_heft, weighted_mean};
use super::{betting, gaffke};
use crate::stats::interval::Interval;
use crate::stats::method::MeanMethod;
use crate::stats::numeric::atoms::{Atom, mean_and_squares, mirrored};
use crate::stats::numeric::search::last_refuted;

/// A method that bounds the mean of values in [-1, 1] from below, and is monotone in each of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    Betting,
    Gaffke,
}

impl Floor {
    /// The conditional method needs counts, so other means keep the default.
    pub fn for_method(method: MeanMethod) -> Self {
        if method == MeanMethod::Gaffke { Self::Gaffke } else { Self::Betting }
    }

    pub fn method(self) -> MeanMethod {
        match self {
            Self::Betting => MeanMethod::Betting,
            Self::Gaffke => MeanMethod::Gaffke,
        }
    }

    /// How far the log evidence against a mean of `mean` or less is past what `alpha` asks for, on the unit scale.
    fn excess(self, unit_atoms: &[Atom], mean: f64, alpha: f64) -> f64 {
        let evidence = match self {
            Self::Betting => betting::log_capital(unit_atoms, mean),
            Self::Gaffke => -gaffke::log_chance_at_most(unit_atoms, mean),
        };
        evidence - (2.0 / alpha).ln()
    }

    pub fn of(self, atoms: &[Atom], alpha: f64) -> f64 {
        self.of_weighted(&[Stratum::plain(atoms)], alpha)
    }

    pub fn of_weighted(self, strata: &[Stratum], alpha: f64) -> f64 {
        let rescaled = |stratum: &Stratum| Stratum { atoms: on_unit_scale(&stratum.atoms), ..*stratum };
        let strata: Vec<_> = strata.iter().map(rescaled).collect();
        let mean = weighted_mean(&strata);
        let squares = mean_and_squares(&drawn_toward(&strata, mean)).1;
        let step = 2.0 * (squares.sqrt() + 1.0) / total_heft(&strata);
        2.0 * last_refuted(mean, step, |mean| self.excess(&drawn_toward(&strata, mean), mean, alpha)) - 1.0
    }

    /// Whether a mean of `line` or less is rejected. It is [`Self::reaches`] with no shortcut, for decisions.
    pub fn rejects(self, atoms: &[Atom], line: f64, alpha: f64) -> bool {
        self.excess(&on_unit_scale(atoms), line.midpoint(1.0), alpha) >= 0.0
    }

    /// Whether the floor is at least `line`, at the cost of one evaluation.
    pub fn reaches(self, atoms: &[Atom], line: f64, alpha: f64) -> bool {
        match self {
            _ if line <= -1.0 => true,
            Self::Betting => self.rejects(atoms, line, alpha),
            Self::Gaffke => gaffke::is_as_rare_as(&on_unit_scale(atoms), line.midpoint(1.0), -(2.0 / alpha).ln()),
        }
    }

    pub fn interval(self, lowest: &[Atom], highest: &[Atom], alpha: f64) -> Interval {
        Interval::new(self.of(lowest, alpha), -self.of(&mirrored(highest), alpha))
    }

    pub fn shows(self, atoms: &[Atom], region: Interval, alpha: f64) -> bool {
        self.reaches(atoms, region.lower, alpha) && self.reaches(&mirrored(atoms), -region.upper, alpha)
    }
}

fn on_unit_scale(atoms: &[Atom]) -> Vec<Atom> {
    let present = atoms.iter().filter(|atom| atom.weight > 0.0);
    present.map(|atom| Atom { value: atom.value.midpoint(1.0), ..*atom }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::numeric::atoms::Bins;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn binning_moves_no_bound_by_a_billionth_of_the_range() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let shapes: [fn(f64) -> f64; 5] = [
            |u| 2.0 * u - 1.0,
            |u| 0.004 * u,
            |u| 0.3 + 1e-5 * u,
            |u| 2.0 * u.powi(12) - 1.0,
            |u| if u < 0.01 { 1.0 } else { -1.0 + 0.002 * u },
        ];
        for (shape, size) in shapes.into_iter().flat_map(|shape| [5, 300, 3000].map(|size| (shape, size))) {
            let exact: Vec<_> = (0..size).map(|_| Atom { value: shape(rng.random()), weight: 1.0 }).collect();
            let binned = exact.iter().map(|atom| atom.value).collect::<Bins>().atoms();
            for floor in [Floor::Betting, Floor::Gaffke] {
                let (want, got) = (floor.interval(&exact, &exact, 0.05), floor.interval(&binned, &binned, 0.05));
                let error = (want.lower - got.lower).abs().max((want.upper - got.upper).abs());
                assert!(error < 1e-9, "{floor:?} on {size}: {want:?} became {got:?}");
            }
        }
    }
}
