//! A comparison in words and in JSON. The explorer shares the wording, so the two cannot disagree.

pub mod json;
mod notation;
pub mod plan;
pub mod text;
pub mod wording;

pub use notation::{Notation, decimal};

use std::sync::Arc;

use crate::compare::{Comparison, Difference};
use crate::plan::Advice;
use crate::progress::Progress;
use crate::text::some_of;

/// Everything that `compare` prints, in whatever format.
pub struct Report<'a> {
    pub comparison: &'a Comparison,
    pub id: String,
    /// One a decision.
    pub advice: Vec<Option<Advice>>,
    /// Slices that no rule names.
    pub exploratory: Vec<Arc<Difference>>,
    pub notes: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        let (id, advice) = rayon::join(|| comparison.id(), || Advice::on_all(comparison));
        Self { comparison, id, advice, exploratory: Vec::new(), notes: comparison.notes.clone() }
    }

    /// Adds every metric on every slice of every metadata key.
    pub fn with_slices(mut self) -> Self {
        let comparison = self.comparison;
        let (keys, skipped) = comparison.pairing.slicing_keys();
        if !skipped.is_empty() {
            self.notes.push(format!("Not sliced, as nearly every case has its own value: {}.", some_of(skipped, 8)));
        }
        let ruled: std::collections::HashSet<_> =
            comparison.differences.iter().map(|shown| (&shown.metric.name, &shown.scope)).collect();
        for overall in comparison.overall() {
            let slices = keys.iter().flat_map(|key| overall.by_slice(key, &Progress::default()));
            self.exploratory.extend(slices.filter(|slice| !ruled.contains(&(&slice.metric.name, &slice.scope))));
        }
        self
    }
}
