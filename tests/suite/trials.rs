//! Seeded trials of whether something errs more often than the promised 2.5%.

use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::support::generator;

const PROMISED: f64 = 0.025;
const BROKEN: f64 = 0.035;

/// Wald's sequential test of 2.5% against 3.5%, which takes either for the other less than once in a thousand times.
/// A rate near 2.5% needs some 4,000 trials, and one near zero some 700.
///
/// With `TRIALS` set it runs that many, which gives a rate that stopping has not biased.
pub fn keeps_the_promise(name: &str, errs: impl Fn(&mut ChaCha8Rng) -> bool + Sync) -> bool {
    const BATCH: u64 = 100;
    let fixed: Option<u64> = std::env::var("TRIALS").ok().map(|trials| trials.parse().unwrap());
    let (mut trials, mut errors) = (0, 0);
    loop {
        errors += (trials..trials + BATCH).into_par_iter().filter(|&seed| errs(&mut generator(seed))).count() as u64;
        trials += BATCH;
        let log_odds_broken = errors as f64 * (BROKEN / PROMISED).ln()
            + (trials - errors) as f64 * ((1.0 - BROKEN) / (1.0 - PROMISED)).ln();
        if fixed.map_or(log_odds_broken.abs() > 1000f64.ln(), |fixed| trials >= fixed) {
            println!("{name}: {:.4} of {trials}", errors as f64 / trials as f64);
            return log_odds_broken < 0.0;
        }
    }
}

#[track_caller]
pub fn assert_keeps(name: &str, errs: impl Fn(&mut ChaCha8Rng) -> bool + Sync) {
    assert!(keeps_the_promise(name, errs), "{name} errs too often");
}

#[track_caller]
pub fn assert_caught(name: &str, errs: impl Fn(&mut ChaCha8Rng) -> bool + Sync) {
    assert!(!keeps_the_promise(name, errs), "{name} was not caught");
}
