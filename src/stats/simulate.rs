//! Seeded draws of imagined suites, the same on every run and on any number of cores.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Distribution};
use rayon::prelude::*;

use super::atoms::{Atom, total_weight};

/// Enough for a standard error of 0.6 points at a chance of 80%.
pub const DRAWS: usize = 4800;
const BATCH: usize = 100;

pub fn generator(stream: usize) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(stream as u64)
}

/// The share of suites of `size`, drawn with replacement from `atoms`, for which `holds` is true.
pub fn share_of_suites(atoms: &[Atom], size: u64, holds: impl Fn(&[Atom]) -> bool + Sync) -> f64 {
    let batch = |stream| {
        let mut rng = generator(stream);
        (0..BATCH).filter(|_| holds(&draw(atoms, size, &mut rng))).count()
    };
    (0..DRAWS / BATCH).into_par_iter().map(batch).sum::<usize>() as f64 / DRAWS as f64
}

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
