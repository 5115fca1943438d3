//! Ids for cases that have none, made from their inputs.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::text::clipped;
use crate::read::json;
use crate::run::{Digest, flattened};

/// How much of an input is shown in an id made from it.
const SHOWN: usize = 48;

/// A short input itself; else its start and its digest. Key order does not change it.
pub fn id_of_input(input: &Value) -> Option<String> {
    let digest = json::digest_of(input)?;
    match input {
        Value::String(text) => Some(id_of_text(text)).filter(|id| !id.is_empty()),
        Value::Object(members) if members.is_empty() => None,
        Value::Object(_) | Value::Array(_) => Some(with_digest(&words_of(input), digest)),
        other => Some(id_of_text(&other.to_string())),
    }
}

pub fn id_of_text(text: &str) -> String {
    let is_short = text.chars().nth(SHOWN).is_none() && !text.contains(char::is_control);
    if is_short { text.into() } else { with_digest(text, Digest::of_text(text)) }
}

fn words_of(input: &Value) -> String {
    let parts: Vec<_> = match input {
        Value::Array(items) => items.iter().take(4).map(words_of).collect(),
        Value::Object(members) => {
            members.keys().collect::<BTreeSet<_>>().into_iter().map(|name| words_of(&members[name])).collect()
        }
        other => flattened("", other).into_values().collect(),
    };
    clipped(&parts.join(" · "), SHOWN).into()
}

fn with_digest(text: &str, digest: Digest) -> String {
    format!("{} #{:016x}", clipped(text.trim_start(), SHOWN).replace(char::is_control, " "), digest.bits())
}
