//! Checks that a metadata key or a slice which a policy names is in the runs.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::pairs::Sides;
use crate::base::problem::suggest;
use crate::policy::{KeyPath, Refusal, Scope};
use crate::run::Run;

pub fn metadata_keys(runs: &Sides<Arc<Run>>) -> BTreeSet<&str> {
    runs.iter().flat_map(|run| run.rows.metadata().keys()).map(String::as_str).collect()
}

pub fn known_key(runs: &Sides<Arc<Run>>, key: &str, at: &KeyPath) -> Result<(), Refusal> {
    if runs.iter().any(|run| run.rows.metadata().contains_key(key)) {
        return Ok(());
    }
    let mend = match runs.iter().any(|run| run.rows.scores().contains_key(key)) {
        true => format!("`{key}` was read as a score; in a table, head its column `metadata.{key}`"),
        false => suggest(key, metadata_keys(runs)),
    };
    Err(at.refuse(format!("no case has `metadata.{key}`"), mend))
}

pub fn known_slice(runs: &Sides<Arc<Run>>, scope: &Scope, at: &KeyPath) -> Result<(), Refusal> {
    let Scope::Slice { key, value } = scope else { return Ok(()) };
    known_key(runs, key, at)?;
    let labels = || runs.iter().filter_map(|run| run.rows.metadata().get(key));
    if labels().any(|labels| labels.contains(value)) {
        return Ok(());
    }
    let values: BTreeSet<_> = labels().flat_map(|labels| labels.names()).collect();
    Err(at.refuse(format!("unknown slice: no case has `{value}` for `metadata.{key}`"), suggest(value, values)))
}
