//! Judges as pinned, audited dependencies.

use std::path::PathBuf;

use crate::policy::{Policy, PolicyFile};
use crate::problem::Problem;
use crate::progress::Progress;

/// The policy with what it refers to read in. Paths in it are relative to `file`.
pub fn with_evidence(policy: Policy, _file: &PolicyFile, _progress: &Progress) -> Result<Policy, Problem> {
    Ok(policy)
}

/// The files that [`with_evidence`] reads, so that the explorer knows when to read them again.
pub fn evidence_paths(_policy: &Policy, _file: &PolicyFile) -> Vec<PathBuf> {
    Vec::new()
}
