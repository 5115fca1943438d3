//! What one sample took of the model under test, in time, money and tokens.

use serde_json::Value;

use super::events::Call;
use crate::read::case::{Case, milliseconds};
use crate::read::json::Loosely;
use crate::run::Remark;

/// The time worked, and the tokens of the model under test without those that it spent as a judge.
pub fn add(sample: &Value, spec: &Value, calls: &[Call], case: &mut Case) {
    let (model, grader) = (&spec["model"], &spec["model_roles"]["grader"]);
    // Total time includes waiting for a connection or for a rate limit to lift.
    case.usage[0] = milliseconds(sample["working_time"].or(&sample["total_time"]));
    // The time includes scoring, so a judge's replay shortens it too.
    case.cached = calls.iter().any(|call| call.is_replay);
    if calls.iter().any(|call| call.is_replay && call.scorer.is_none() && call.role["model"] == *model) {
        return case.usage[1..].copy_from_slice(&[None, Some(f64::NAN), Some(f64::NAN)]);
    }
    let as_grader = if grader["model"].or(grader) == model { &sample["role_usage"]["grader"] } else { &Value::Null };
    if as_grader.is_null() && case.grades.iter().any(|grade| grade.judge["model"] == *model) {
        return case.remarks.push(Remark::GradedItself);
    }
    let [all, grading] = [&sample["model_usage"][model.as_str().unwrap_or_default()], as_grader].map(spent);
    for (own, (all, grading)) in case.usage[1..].iter_mut().zip(all.into_iter().zip(grading)) {
        *own = all.map(|all| all - grading.unwrap_or(0.0));
    }
}

/// Cost, tokens in and tokens out. Tokens from a provider's prompt cache are input too.
fn spent(usage: &Value) -> [Option<f64>; 3] {
    let count = |name: &str| usage[name].as_f64().unwrap_or(0.0);
    let cached = count("input_tokens_cache_read") + count("input_tokens_cache_write");
    // Older versions counted them among `input_tokens` for some providers, and then the total has no room for them.
    let room = usage["total_tokens"].as_f64().map(|total| total - count("input_tokens") - count("output_tokens"));
    let is_counted = room.is_some_and(|room| room != cached && (room == 0.0 || room == count("reasoning_tokens")));
    let input = usage["input_tokens"].as_f64().map(|input| if is_counted { input } else { input + cached });
    [usage["total_cost"].as_f64(), input, usage["output_tokens"].as_f64()]
}
