//! The calls to models among a sample's events. Events are most of a log, so they are parsed only on some sign that
//! the rest of the sample does not tell the whole story.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::problem::Problem;
use crate::read::input::outline::AS_WRITTEN;
use crate::read::json::{self, Loosely};

pub struct Call {
    /// The model and its settings, in the shape of an entry of the log's `model_roles`.
    pub role: Value,
    /// The name of the score that was being given.
    pub scorer: Option<String>,
    /// It was made through the `grader` role.
    pub is_graders: bool,
    /// The reply came from Inspect's cache.
    pub is_replay: bool,
}

/// Quotes within a text are escaped, so nothing that a model wrote can match.
pub fn may_have_replays(sample: &[u8]) -> bool {
    static REPLAY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?-u)"cache"\s*:\s*"read""#).expect("valid"));
    REPLAY.is_match(sample)
}

/// How many calls were made through the `grader` role, or more.
pub fn grader_calls(sample: &[u8]) -> usize {
    static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?-u)"role"\s*:\s*"grader""#).expect("valid"));
    CALL.find_iter(sample).count()
}

/// The few fields of an event that are wanted. Building the rest would take several times as long.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LoggedEvent {
    event: Value,
    #[serde(rename = "type")]
    kind: Value,
    action: Value,
    name: Value,
    model: Value,
    role: Value,
    config: Value,
    cache: Value,
}

#[derive(Deserialize)]
struct Events {
    events: Option<Vec<LoggedEvent>>,
}

pub fn calls(sample: &[u8]) -> Result<Vec<Call>, Problem> {
    // serde_json declines Python's `NaN`.
    let Events { events } = serde_json::from_slice(sample).or_else(|_| {
        serde_json::from_value(json::parse_only(sample, |name| name == "events")?)
            .map_err(|error| Problem::new(format!("its events cannot be read: {error}"), AS_WRITTEN))
    })?;
    let (mut calls, mut scorer) = (Vec::new(), None);
    // Scorers run last, and one at a time. Older logs mark them with steps in place of spans.
    for event in events.unwrap_or_default() {
        if event.kind == "scorer" && (event.event == "span_begin" || event.action == "begin") {
            scorer = event.name.label();
        } else if event.event == "model" {
            calls.push(Call {
                role: json!({"model": event.model, "config": event.config}),
                scorer: scorer.clone(),
                is_graders: event.role == "grader",
                is_replay: event.cache == "read",
            });
        }
    }
    Ok(calls)
}
