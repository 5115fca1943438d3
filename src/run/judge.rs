//! The identity of whatever graded a score.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use sha2::{Digest, Sha256};

/// What must be recorded for a judge to count as pinned.
const PINS: [&str; 6] = ["model", "revision", "decoding", "prompt_sha256", "rubric_sha256", "rubric_revision"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judge {
    fingerprint: [u8; 32],
    /// Nested fields have dotted names, as in `decoding.temperature`.
    fields: BTreeMap<String, String>,
}

impl Judge {
    /// From an object of identity fields; anything else is taken as a model's name.
    pub fn new(identity: &Value) -> Self {
        let fields = flattened(if identity.is_object() { "" } else { "model" }, identity);
        let mut hasher = Sha256::new();
        for part in fields.iter().flat_map(|(name, value)| [name, value]) {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self { fingerprint: hasher.finalize().into(), fields }
    }

    pub fn fingerprint(&self) -> &[u8; 32] {
        &self.fingerprint
    }

    pub fn fields(&self) -> &BTreeMap<String, String> {
        &self.fields
    }

    pub fn model(&self) -> &str {
        self.fields.get("model").map_or("an unnamed judge", String::as_str)
    }

    pub fn missing_pins(&self) -> Vec<&'static str> {
        let recorded = |pin: &str| {
            self.fields.iter().any(|(name, value)| name.split('.').next() == Some(pin) && !value.trim().is_empty())
        };
        PINS.into_iter().filter(|pin| !recorded(pin)).collect()
    }

    /// The names of the fields that are not the same in both.
    pub fn differing_fields<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.fields.keys().chain(other.fields.keys());
        names.filter(|&name| self.fields.get(name) != other.fields.get(name)).map(String::as_str).collect()
    }
}

impl std::hash::Hash for Judge {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

/// Each value in nested objects as text, under a dotted name that starts with `name`. Nulls are left out.
pub fn flattened(name: &str, value: &Value) -> BTreeMap<String, String> {
    let mut fields = BTreeMap::new();
    flatten(name, value, &mut fields);
    fields
}

fn flatten(name: &str, value: &Value, fields: &mut BTreeMap<String, String>) {
    let text = match value {
        Value::Null => return,
        Value::Object(members) => {
            for (key, value) in members {
                flatten(&if name.is_empty() { key.clone() } else { format!("{name}.{key}") }, value, fields);
            }
            return;
        }
        Value::String(text) => text.clone(),
        // A temperature of 0 and one of 0.0 are the same setting.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    };
    fields.insert(name.into(), text);
}
