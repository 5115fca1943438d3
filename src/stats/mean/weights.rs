//! Units of unequal weight, as the plain values that they amount to at one line.
//!
//! A unit with the mean d and a share h of the heaviest unit's weight is as far from a line t as a plain value of
//! t + h(d − t) is. So the methods for plain values serve weighted ones too, once each has been drawn toward the line.

use crate::stats::numeric::atoms::{Atom, mirrored, total_weight};

/// The units of one weight.
#[derive(Clone, Debug)]
pub struct Stratum {
    /// Their weight, as a share of the heaviest unit's.
    pub heft: f64,
    pub atoms: Vec<Atom>,
}

impl Stratum {
    pub fn plain(atoms: &[Atom]) -> Self {
        Self { heft: 1.0, atoms: atoms.to_vec() }
    }

    pub fn mirrored(&self) -> Self {
        Self { atoms: mirrored(&self.atoms), ..*self }
    }
}

pub fn drawn_toward(strata: &[Stratum], line: f64) -> Vec<Atom> {
    let drawn = |heft: f64, atom: &Atom| Atom { value: heft * atom.value + (1.0 - heft) * line, ..*atom };
    strata.iter().flat_map(|stratum| stratum.atoms.iter().map(move |atom| drawn(stratum.heft, atom))).collect()
}

pub fn weighted_mean(strata: &[Stratum]) -> f64 {
    let sum = |stratum: &Stratum| stratum.atoms.iter().map(|atom| atom.value * atom.weight).sum::<f64>();
    strata.iter().map(|stratum| stratum.heft * sum(stratum)).sum::<f64>() / total_heft(strata)
}

pub fn total_heft(strata: &[Stratum]) -> f64 {
    strata.iter().map(|stratum| stratum.heft * total_weight(&stratum.atoms)).sum()
}
