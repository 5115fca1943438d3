//! The calls to models among a sample's events. Events are most of a log, so they are parsed only on some sign that
//! the rest of the sample does not tell the whole story.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::{Value, json};

use crate::problem::Problem;
use crate::read::json::{self, Loosely};

pub struct Call {
    /// The model and its settings, laid out as a role is.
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

pub fn calls(sample: &[u8]) -> Result<Vec<Call>, Problem> {
    let (mut calls, mut scorer) = (Vec::new(), None);
    // Scorers run last, and one at a time. Older logs mark them with steps in place of spans.
    for event in json::parse_only(sample, |name| name == "events")?["events"].items() {
        if event["type"] == "scorer" && (event["event"] == "span_begin" || event["action"] == "begin") {
            scorer = event["name"].label();
        } else if event["event"] == "model" {
            let role = json!({"model": event["model"], "config": event["config"]});
            calls.push(Call {
                role,
                scorer: scorer.clone(),
                is_graders: event["role"] == "grader",
                is_replay: event["cache"] == "read",
            });
        }
    }
    Ok(calls)
}
