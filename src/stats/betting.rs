//! The capital of twenty gamblers who each stake a fixed share on the mean being higher.

use super::atoms::Atom;

const GAMBLERS: usize = 20;

/// The logarithm of their average capital after betting against `mean` on values in [0, 1].
pub fn log_capital(atoms: &[Atom], mean: f64) -> f64 {
    let mut logs = [0.0; GAMBLERS];
    for atom in atoms {
        let gain = (atom.value - mean) / mean / (GAMBLERS + 1) as f64;
        for (gambler, log) in logs.iter_mut().enumerate() {
            *log += atom.weight * ((gambler + 1) as f64 * gain).ln_1p();
        }
    }
    let richest = logs.into_iter().fold(f64::NEG_INFINITY, f64::max);
    richest + (logs.iter().map(|log| (log - richest).exp()).sum::<f64>() / GAMBLERS as f64).ln()
}
