//! What a name in a policy means for two runs: which column, summed up how, on what scale, and which way is better.

mod catalog;
mod conflict;
mod definition;
mod keys;
pub mod naming;
mod questions;
mod scorer_change;
pub mod validate;

pub use catalog::{is_check, metric_named};
pub use conflict::ScaleConflict;
pub use definition::{Measure, Metric, Statistic, Unit};
pub use keys::{known_key, known_slice, metadata_keys};
pub use questions::{Questions, SPENDING_MARGIN, could_be_scores, quality_scores};
