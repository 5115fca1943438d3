//! What one sample took of the model under test, in time, money and tokens.

use serde_json::Value;

use super::events::Call;
use crate::read::attempts::attempt::{Attempt, Spent, milliseconds};
use crate::read::json::Loosely;
use crate::run::Remark;

/// The time worked, and the tokens of the model under test without those that it spent as a judge.
pub fn add(sample: &Value, spec: &Value, calls: &[Call], case: &mut Attempt) {
    let (model, grader) = (&spec["model"], &spec["model_roles"]["grader"]);
    // Total time includes waiting for a connection or for a rate limit to lift.
    case.usage.latency_ms = milliseconds(sample["working_time"].or(&sample["total_time"]));
    // The time includes scoring, so a judge's replay shortens it too.
    case.cached = calls.iter().any(|call| call.is_replay);
    if calls.iter().any(|call| call.is_replay && call.scorer.is_none() && call.role["model"] == *model) {
        case.usage =
            Spent { cost_usd: None, input_tokens: Some(f64::NAN), output_tokens: Some(f64::NAN), ..case.usage };
        return;
    }
    let as_grader = if grader["model"].or(grader) == model { &sample["role_usage"]["grader"] } else { &Value::Null };
    if as_grader.is_null() && case.grades.iter().any(|grade| grade.judge["model"] == *model) {
        return case.remarks.push(Remark::GradedItself);
    }
    let [all, grading] = [&sample["model_usage"][model.as_str().unwrap_or_default()], as_grader].map(spent);
    let own = |all: Option<f64>, grading: Option<f64>| Some(all? - grading.unwrap_or(0.0));
    case.usage.cost_usd = own(all.cost_usd, grading.cost_usd);
    case.usage.input_tokens = own(all.input_tokens, grading.input_tokens);
    case.usage.output_tokens = own(all.output_tokens, grading.output_tokens);
}

/// Cost, tokens in and tokens out. Tokens from a provider's prompt cache are input too.
fn spent(usage: &Value) -> Spent {
    let count = |name: &str| usage[name].as_f64().unwrap_or(0.0);
    let cached = count("input_tokens_cache_read") + count("input_tokens_cache_write");
    // Older versions counted them among `input_tokens` for some providers, and then the total has no room for them.
    let room = usage["total_tokens"].as_f64().map(|total| total - count("input_tokens") - count("output_tokens"));
    let is_counted = room.is_some_and(|room| room != cached && (room == 0.0 || room == count("reasoning_tokens")));
    let input = usage["input_tokens"].as_f64().map(|input| if is_counted { input } else { input + cached });
    Spent {
        latency_ms: None,
        cost_usd: usage["total_cost"].as_f64(),
        input_tokens: input,
        output_tokens: usage["output_tokens"].as_f64(),
    }
}
