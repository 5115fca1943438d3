//! Judges as pinned, audited dependencies. See `docs/judges.md`.
//!
//! This is the side that reads files and calls judges. What an audit or a migration note decides is in the engine.

pub mod agreement;
mod attach;
pub mod config;
mod grades;
pub mod prompt;
mod tally;

pub use attach::{evidence_paths, with_evidence};

use sha2::{Digest, Sha256};

fn sha256(text: &str) -> String {
    base16ct::lower::encode_string(&Sha256::digest(text))
}
