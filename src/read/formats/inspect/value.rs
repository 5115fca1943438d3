//! What the value of a score means.

use serde_json::Value;

use crate::base::yes_no;
use crate::read::attempts::attempt::{GradeValue, share};
use crate::read::json::Loosely;
use crate::run::Scale;

/// Each value of a score, with what its metric's name ends in.
pub fn parts(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(members) => members.iter().map(|(key, value)| (format!(".{key}"), value)).collect(),
        value => vec![(String::new(), value)],
    }
}

/// As Inspect converts it, except that Inspect makes 0 of a text that it does not know.
pub fn graded(value: &Value) -> (GradeValue, Scale) {
    let Some(text) = value.as_str() else { return (GradeValue::of(value), Scale::default()) };
    match (text, yes_no::INSPECT_SCORE.parse(text)) {
        ("C", _) => (GradeValue::Verdict(true), share(None)),
        ("P", _) => (GradeValue::Number(0.5), share(None)),
        ("I" | "N", _) => (GradeValue::Verdict(false), share(None)),
        (_, Some(passed)) => (GradeValue::Verdict(passed), Scale::default()),
        _ => (text.trim().parse().map_or_else(|_| GradeValue::unaveraged(value), GradeValue::Number), Scale::default()),
    }
}

/// Why one of a score's values does not stand, if it does not.
pub fn loss(score: &Value, value: &Value) -> Option<GradeValue> {
    // An edit that sets the value leaves the old explanation and reason in place. The first entry is the original.
    let is_edited = score["history"].items().iter().skip(1).any(|edit| edit["value"] != "UNCHANGED");
    let has_no_grade =
        score["explanation"].as_str().is_some_and(|why| why.starts_with("Grade not found in model output"));
    match score["reason"].as_str() {
        Some("excluded") if score["value"].is_null() => Some(GradeValue::Excluded("excluded in the log".into())),
        _ if is_edited && !value.is_null() => None,
        // Before 0.3.245 a judge's unreadable reply scored I.
        _ if has_no_grade => Some(GradeValue::Failed("no grade in the judge's reply".into())),
        Some(reason) if value.is_null() || ["grader_failed", "scoring_failed"].contains(&reason) => {
            Some(GradeValue::Failed(reason.into()))
        }
        _ => None,
    }
}
