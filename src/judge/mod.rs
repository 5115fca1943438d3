//! Judges as pinned, audited dependencies. See `docs/judges.md`.
//!
//! This is the side that reads files and calls judges. What an audit or a migration note decides is in the engine.

pub mod agreement;
mod ask;
mod attach;
mod cache;
pub mod config;
mod grades;
pub mod migrate;
pub mod prompt;
pub mod rescore;
mod tally;
pub mod verdict;

pub use ask::Answers;
pub use attach::{evidence_paths, with_evidence};
pub use cache::Cache;

use sha2::{Digest, Sha256};

fn sha256(text: &str) -> String {
    base16ct::lower::encode_string(&Sha256::digest(text))
}

/// Of the costs that are known, if any is.
fn sum(costs: [Option<f64>; 2]) -> Option<f64> {
    costs.into_iter().flatten().reduce(|a, b| a + b)
}
