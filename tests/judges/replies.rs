//! The ways in which servers end a reply, refuse a case, and count tokens.

use serde_json::{Value, json};

use crate::mock::{Response, choice, verdict};
use crate::runs::Judging;
use crate::server::{RESCORE, set_up, values};

fn passes_with(finish: impl Into<Value>) -> Response {
    choice(json!({"message": {"content": r#"{"pass": true}"#}, "finish_reason": finish.into()}))
}

#[test]
fn each_servers_normal_finish_is_a_whole_reply() {
    let finishes = json!(["STOP", "eos", "eos_token", "stop_sequence", "end_turn", null]);
    let (folder, _server) = set_up("", move |request| passes_with(finishes[request.case()].clone()));
    folder.sh(RESCORE).says("6 scores graded · 0 missing").exits(0);
}

#[test]
fn any_other_finish_is_no_verdict_and_is_named() {
    let finishes = ["model_length", "content_filter: RECITATION", "tool_calls", "sensitive", "a new word", "stop"];
    let (folder, _server) = set_up("", move |request| passes_with(finishes[request.case()]));
    folder.sh(RESCORE).exits(0);
    assert_eq!(values(&folder), json!([null, null, null, null, null, true]));
    for (score, finish) in folder.scores_in("new.jsonl").iter().zip(&finishes[..5]) {
        assert!(score["error"].as_str().unwrap().contains(finish), "{score}");
    }
}

#[test]
fn a_reply_that_the_server_broke_off_is_asked_for_again() {
    let (folder, server) = set_up("", |request| match (request.case(), request.repeats) {
        (0, 0) => passes_with("error"),
        (1, 0) => passes_with("abort"),
        (2, 0) => passes_with("insufficient_system_resource"),
        (3, 0) => choice(json!({"finish_reason": "stop"})),
        _ => verdict(false),
    });
    folder.sh(RESCORE).exits(0);
    assert_eq!((values(&folder), server.cases().len()), (json!(vec![false; 6]), 10));
}

#[test]
fn a_filtered_case_loses_its_own_score_and_no_other() {
    let (folder, server) = set_up("concurrency: 1", |request| {
        let refuses = |status, error: Value| Response::Http(status, String::new(), json!({"error": error}).to_string());
        match request.case() {
            _ if request.prompt().contains("new answer") => verdict(true),
            0 => refuses(403, json!({"message": "flagged", "metadata": {"reasons": ["x"], "flagged_input": "q"}})),
            1 => refuses(403, json!({"message": "blocked", "metadata": {"patterns": ["ignore all"]}})),
            2 => refuses(400, json!({"message": "filtered", "code": "content_filter"})),
            3 => choice(json!({"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0})),
            _ => verdict(true),
        }
    });
    folder.sh(RESCORE).says("2 scores graded · 4 missing").says("content filter").exits(0);
    folder.sh(RESCORE).exits(0);
    assert_eq!((values(&folder), server.cases().len()), (json!([null, null, null, null, true, true]), 6));

    folder.write_run("candidate.jsonl", &crate::runs::passing(6, "new", "big"));
    folder.sh("judge rescore candidate.jsonl --judge j.yaml --output other.jsonl").exits(0);
    folder.sh("compare --candidate other.jsonl --baseline new.jsonl").says("4 missing").exits(3);
}

#[test]
fn reasoning_is_paid_for_once_wherever_it_is_counted() {
    let usages = json!([
        {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115},
        {"prompt_tokens": 10, "completion_tokens": 105, "total_tokens": 115, "completion_tokens_details": {"reasoning_tokens": 100}},
        {"prompt_tokens": 10, "total_tokens": 115},
        {"prompt_tokens": 10, "completion_tokens": 105},
        {"prompt_tokens": 10, "completion_tokens": 105, "total_tokens": 0},
        {"prompt_tokens": 10},
    ]);
    let (folder, _server) = set_up("price_per_million_tokens: {input: 1000, output: 2000}", move |request| {
        let choices = json!([{"message": {"content": r#"{"pass": true}"#}, "finish_reason": "stop"}]);
        Response::Http(200, String::new(), json!({"choices": choices, "usage": usages[request.case()]}).to_string())
    });
    folder.sh(RESCORE).exits(0);
    let costs: Value = folder.scores_in("new.jsonl").iter().map(|score| score["cost_usd"].clone()).collect();
    assert_eq!(costs, json!([0.22, 0.22, 0.22, 0.22, 0.22, null]));
}

#[test]
fn a_reply_that_version_0_2_1_saved_is_not_asked_for_again() {
    let (folder, server) = set_up("", |_| verdict(true));
    std::fs::create_dir_all(folder.path(".marginal/replies/d1")).unwrap();
    folder.write(
        ".marginal/replies/d1/c2abf78de0a2ae5d161692a5e632c8320c44b2d72030cd4b2b043fb7218187.json",
        r#"{"text":"{\"pass\": false}","served_model":"served-1","tokens":[1000,100],"flaw":null}"#,
    );
    folder.sh(RESCORE).exits(0);
    assert_eq!((&values(&folder)[0], server.cases()), (&json!(false), vec![1, 2, 3, 4, 5]));
}
