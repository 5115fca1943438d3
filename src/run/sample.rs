//! A random sample of a run's cases, drawn by id alone.
//!
//! No score, error or row order enters it. Two runs of one suite give the same sample, and a larger sample holds a
//! smaller one, so that enlarging it pays only for the difference.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::Run;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CaseSample {
    pub size: usize,
    pub seed: u64,
}

impl CaseSample {
    pub const DEFAULT_SEED: u64 = 0;

    /// Every replicate of each case that is drawn.
    pub fn rows(self, run: &Run) -> FixedBitSet {
        let mut cases: Vec<_> = (0..run.cases.len()).map(|case| run.cases.rows_of(case)).collect();
        cases.sort_by_cached_key(|rows| XxHash3_64::oneshot_with_seed(self.seed, run.rows.id(rows[0]).as_bytes()));
        cases.into_iter().take(self.size).flatten().map(|&row| row as usize).collect()
    }
}
