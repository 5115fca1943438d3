//! The capital of twenty gamblers who each stake a fixed share on the mean being higher.

use std::iter::zip;

use crate::stats::numeric::atoms::Atom;

const GAMBLERS: usize = 20;

/// The logarithm of their average capital after betting against `mean` on values in [0, 1].
pub fn log_capital(atoms: &[Atom], mean: f64) -> f64 {
    let stakes: [f64; GAMBLERS] = std::array::from_fn(|gambler| (gambler + 1) as f64);
    let (mut logs, mut products, mut factors) = ([0.0; GAMBLERS], [1.0; GAMBLERS], 0);
    for (index, atom) in atoms.iter().enumerate() {
        let gain = (atom.value - mean) / mean / (GAMBLERS + 1) as f64;
        if let Some(count) = atom.few_cases() {
            (0..count)
                .for_each(|_| zip(&mut products, stakes).for_each(|(product, stake)| *product *= 1.0 + stake * gain));
            factors += count;
        } else {
            zip(&mut logs, stakes).for_each(|(log, stake)| *log += atom.weight * (stake * gain).ln_1p());
        }
        // A factor can be 1e16, so no more than nineteen are safe together.
        if factors > 10 || factors > 0 && index + 1 == atoms.len() {
            zip(&mut logs, products).for_each(|(log, product)| *log += product.ln());
            (products, factors) = ([1.0; GAMBLERS], 0);
        }
    }
    let richest = logs.into_iter().fold(f64::NEG_INFINITY, f64::max);
    richest + (logs.iter().map(|log| (log - richest).exp()).sum::<f64>() / GAMBLERS as f64).ln()
}
