//! What a chat server's answer holds, and whether that is all that the model had to say.

use serde_json::Value;

use crate::base::text::clipped;
use crate::grading::cache::Reply;

/// OpenAI's word, Together's, Hugging Face's two, and the one that gateways pass on from Anthropic. Some servers give
/// none.
const NORMAL_FINISHES: [&str; 6] = ["stop", "eos", "eos_token", "stop_sequence", "end_turn", ""];
/// The server broke off for reasons of its own, so the same request may yet succeed.
const SERVER_FAULTS: [&str; 5] = ["error", "abort", "aborted", "network_error", "insufficient_system_resource"];

/// `None` unless the case has had its answer, of use or not. `hide_key` is given all that is kept of the server's text.
pub fn reply(status: u16, body: &Value, hide_key: impl Fn(&str) -> String) -> Option<Reply> {
    if matches!(status, 200 | 400 | 403) && is_filtered(&body["error"]) {
        let text = hide_key(body["error"]["message"].as_str().unwrap_or_default());
        let flaw = Some("the server's content filter refused the case".into());
        return Some(Reply { text, flaw, ..Reply::default() });
    }
    if !(200..300).contains(&status) {
        return None;
    }
    let choice = body["choices"].get(0)?;
    let (message, finish) = (&choice["message"], choice["finish_reason"].as_str().unwrap_or_default());
    let refusal = message["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    let flaw = match finish.to_lowercase().as_str() {
        _ if refusal.is_some() => Some("the judge refused".into()),
        word if SERVER_FAULTS.contains(&word) => return None,
        word if NORMAL_FINISHES.contains(&word) && !message.is_object() => return None,
        word if NORMAL_FINISHES.contains(&word) => None,
        "length" | "max_tokens" => Some("the reply was cut off; raise `max_tokens`".into()),
        _ => Some(format!("the server stopped the reply with `{}`", clipped(&hide_key(finish), 60))),
    };
    let content = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().to_string(),
    };
    Some(Reply {
        text: hide_key(refusal.unwrap_or(&content)),
        served_model: body["model"].as_str().filter(|model| !model.is_empty()).map(&hide_key),
        tokens: tokens(&body["usage"]),
        flaw,
    })
}

/// Azure says so in the error's code. OpenRouter gives a type, or else what its moderation or a guardrail found.
fn is_filtered(error: &Value) -> bool {
    let details = &error["metadata"];
    error["code"] == "content_filter"
        || details["error_type"] == "content_policy_violation"
        || ["flagged_input", "patterns"].iter().any(|finding| !details[finding].is_null())
}

/// Gemini and xAI charge for reasoning as output, but count it only in the total.
fn tokens(usage: &Value) -> Option<[u64; 2]> {
    let read = usage["prompt_tokens"].as_u64()?;
    let rest = usage["total_tokens"].as_u64().and_then(|total| total.checked_sub(read));
    Some([read, rest.max(usage["completion_tokens"].as_u64())?])
}
