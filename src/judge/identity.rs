//! How one judge's identity differs from another's.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::policy::HUMAN_REVIEW;
use crate::run::Judge;

/// The identity on scores that came from a review sheet.
pub static REVIEWERS: LazyLock<Judge> = LazyLock::new(|| Judge::new(&HUMAN_REVIEW.into()));

/// The field in which a server says what model answered. No judge file can know it beforehand.
pub const SERVED_MODEL: &str = "served_model";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldChange {
    pub field: String,
    pub from: String,
    pub to: String,
}

impl std::fmt::Display for FieldChange {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let limit = if self.field.ends_with("sha256") { 12 } else { 40 };
        let [from, to] = [&self.from, &self.to].map(|value| crate::base::text::clipped(value, limit));
        write!(f, "{} {from} → {to}", self.field)
    }
}

/// Each field in which the second judge is not the first.
pub fn judge_changes(judges: [Option<&Judge>; 2]) -> Vec<FieldChange> {
    let change =
        |field: &str, [from, to]: [&str; 2]| FieldChange { field: field.into(), from: from.into(), to: to.into() };
    match judges {
        [None, None] => Vec::new(),
        [Some(from), Some(to)] => {
            let values = |field| [from, to].map(|judge| judge.fields().get(field).map_or("none", String::as_str));
            from.differing_fields(to).into_iter().map(|field| change(field, values(field))).collect()
        }
        _ => vec![change("judge", judges.map(|judge| judge.map_or("none named", Judge::model)))],
    }
}
