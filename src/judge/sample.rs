//! A random sample of a run's cases, drawn by id alone.
//!
//! No score, error or row order enters it. Two runs of one suite give the same sample, and a larger sample holds a
//! smaller one, so that enlarging it pays only for the difference.

use fixedbitset::FixedBitSet;
use twox_hash::XxHash3_64;

use crate::run::Run;

pub const DEFAULT_SEED: u64 = 0;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub size: usize,
    pub seed: u64,
}

impl Sample {
    /// Every replicate of each case that is drawn.
    pub fn rows(self, run: &Run) -> FixedBitSet {
        let mut cases: Vec<_> = (0..run.cases.len()).map(|case| run.cases.rows_of(case)).collect();
        cases.sort_by_cached_key(|rows| XxHash3_64::oneshot_with_seed(self.seed, run.rows.id(rows[0]).as_bytes()));
        cases.into_iter().take(self.size).flatten().map(|&row| row as usize).collect()
    }
}

/// The seed in the header of a run that a sampled rescore wrote. It need not be trusted: the sample is drawn again.
pub fn recorded_seed(path: &std::path::Path) -> Option<u64> {
    let file = std::io::BufReader::new(path.is_file().then(|| std::fs::File::open(path))?.ok()?);
    let header: serde_json::Value = serde_json::from_str(&std::io::BufRead::lines(file).next()?.ok()?).ok()?;
    header["run"]["sample"]["seed"].as_u64()
}
