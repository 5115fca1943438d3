//! What a test's assertions are. A program's are its expected answer, and a model's are its judge.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::read::attempts::scorer::{decoding, is_blank, masked, redacted, settings, sha256};
use crate::read::json::Loosely;

/// The assertions that a model grades, without `not-`.
const JUDGED: [&str; 12] = [
    "llm-rubric",
    "search-rubric",
    "agent-rubric",
    "g-eval",
    "factuality",
    "model-graded",
    "answer-relevance",
    "context-",
    "conversation-relevance",
    "select-best",
    "trajectory:goal-success",
    "promptfoo:redteam",
];

/// The assertions that ask a model for a measurement, and compare that with a threshold.
const MEASURED: [&str; 3] = ["similar", "classifier", "moderation"];

/// The assertions whose value is code or an address, either of which may hold a key.
const CALLS_OUT: [&str; 4] = ["webhook", "javascript", "python", "ruby"];

/// The fields of a test that say what is asked, and of whom.
const HARMLESS_IN_TEST: [&str; 8] =
    ["id", "description", "vars", "metadata", "provider", "providers", "prompts", "providerOutput"];

/// The options that shape the request or the order of the run.
const HARMLESS_OPTIONS: [&str; 15] = [
    "prefix",
    "suffix",
    "transformVars",
    "storeOutputAs",
    "disableVarExpansion",
    "disableConversationVar",
    "disableDefaultAsserts",
    "runSerially",
    "repeat",
    "temperature",
    "max_tokens",
    "response_format",
    "responseSchema",
    "tools",
    "tool_choice",
];

/// The options that are part of a judge.
const GRADING_OPTIONS: [&str; 3] = ["provider", "rubricPrompt", "factuality"];

pub fn kind(assertion: &Value) -> &str {
    assertion["type"].as_str().unwrap_or_default().trim_start_matches("not-")
}

pub fn is_among(assertion: &Value, kinds: &[&str]) -> bool {
    let kind = kind(assertion);
    kinds.iter().any(|start| kind.starts_with(start))
}

/// All that decides a test's scores besides its judges, so that a change to it unpairs the case.
pub fn expected(row: &Value) -> Value {
    let (test, results) = (&row["testCase"], &row["gradingResult"]["componentResults"]);
    // Version 2 has no test in its rows, but each result names its assertion.
    if test.is_null() && results.is_array() {
        return programmed(results.items().iter().map(|result| &result["assertion"]), &Value::Null).into();
    } else if !test["assert"].is_array() {
        return Value::Null;
    }
    let mut all = programmed(test["assert"].items().iter(), &test["options"]);
    all.extend(test["threshold"].as_f64().map(|threshold| json!({"threshold": threshold})));
    let mut others = settings(test, &[&HARMLESS_IN_TEST[..], &["assert", "threshold", "options"]].concat());
    others["options"] = settings(&test["options"], &[&HARMLESS_OPTIONS[..], &GRADING_OPTIONS].concat());
    all.extend((!is_blank(&others)).then_some(others));
    all.into()
}

fn programmed<'a>(assertions: impl Iterator<Item = &'a Value>, options: &Value) -> Vec<Value> {
    let essence = |assertion: &Value| {
        let mut essence = settings(assertion, &["metric", "value", "assert", "provider"]);
        // Any other value is an answer, which must stay as it is, however like a key it looks.
        if let Some(value) = assertion.get("value") {
            essence["value"] = if is_among(assertion, &CALLS_OUT) { redacted(value) } else { value.clone() };
        }
        let inner = programmed(assertion["assert"].items().iter(), options);
        if !inner.is_empty() {
            essence["assert"] = inner.into();
        }
        let shared = if is_among(assertion, &MEASURED) { &options["provider"] } else { &Value::Null };
        let provider = assertion["provider"].or(shared);
        let provider = provider["embedding"].or(&provider["classification"]).or(&provider["moderation"]).or(provider);
        if !provider.is_null() {
            essence["provider"] = model_of(provider);
        }
        essence
    };
    assertions.filter(|assertion| assertion.is_object() && !is_among(assertion, &JUDGED)).map(essence).collect()
}

/// An id that is an address may hold a key.
pub fn provider_name(id: &str) -> Cow<'_, str> {
    if id.contains("://") { masked(id) } else { id.into() }
}

/// A provider is an id, or an object with its settings.
fn model_of(provider: &Value) -> Value {
    let id = provider.as_str().or(provider["id"].as_str()).or(provider["modelName"].as_str());
    let mut model = json!({"model": id.map(provider_name), "decoding": decoding(&provider["config"])});
    add_digest(
        &mut model,
        "provider_sha256",
        settings(provider, &["id", "modelName", "config", "label", "delay", "env"]),
    );
    model
}

/// Only where there is something to say, as a panel's identity is a digest of its members' keys too.
fn add_digest(identity: &mut Value, key: &str, settings: Value) {
    if !is_blank(&settings) {
        identity[key] = sha256(&settings);
    }
}

/// Null unless a model grades the assertion.
pub fn judge(assertion: &Value, test: &Value) -> Value {
    if !is_among(assertion, &JUDGED) {
        return Value::Null;
    }
    let (kind, options) = (kind(assertion), &test["options"]);
    let providers = assertion["provider"].or(&options["provider"]);
    let mut identity = model_of(providers["text"].or(providers));
    identity["prompt_sha256"] = sha256(assertion["rubricPrompt"].or(&options["rubricPrompt"]));
    identity["rubric_sha256"] = sha256(&json!([kind, assertion["value"]]));
    for key in ["threshold", "weight"].into_iter().filter(|key| !assertion[key].is_null()) {
        identity[key] = assertion[key].clone();
    }
    let mut others =
        settings(assertion, &["type", "value", "metric", "provider", "rubricPrompt", "threshold", "weight"]);
    if assertion["type"] != kind {
        others["type"] = assertion["type"].clone();
    }
    // A few kinds take settings from elsewhere in the test.
    if kind.ends_with("factuality") {
        others["factuality"] = options["factuality"].clone();
    } else if kind == "answer-relevance" && !providers["embedding"].is_null() {
        others["embedding"] = model_of(&providers["embedding"]);
    } else if kind.starts_with("promptfoo:redteam") {
        others["pluginConfig"] = redacted(&test["metadata"]["pluginConfig"]);
    }
    add_digest(&mut identity, "settings_sha256", others);
    identity
}
