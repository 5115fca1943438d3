//! Failures of the system or of its scorer, under the names that people give them.

use serde_json::{Value, json};

use crate::builders::{compared_with, passing};
use crate::support::{Folder, NOT_WORSE, cases, ok};

#[test]
fn an_outage_or_a_judge_is_heeded_under_a_tables_name_for_it() {
    let with = |key: &str, value: Value| cases(400, |_| json!({"scores": {"ok": true}, key: value}));
    for (key, value) in [
        ("status", json!("api_error")),
        ("status_code", json!(429)),
        ("error_message", json!("429")),
        ("is_error", json!(1)),
    ] {
        Folder::with(&with(key, value), &passing(), NOT_WORSE).compare().exits(3).says("400 missing");
    }
    for (key, value) in [
        ("status", json!(200)),
        ("exception", json!("")),
        ("error_type", json!("none")),
        ("is_error", json!("false")),
        ("status", json!({"error": null})),
        ("errors", json!(3)),
        ("judge", json!({"why": "x"})),
    ] {
        Folder::with(&with(key, value), &passing(), NOT_WORSE).compare().exits(0);
    }
    let folder = Folder::with(&with("judge", json!("small")), &with("judge", json!("big")), NOT_WORSE);
    folder.compare().exits(4).says("model big → small");
    let stored = folder.run(&["import", "candidate.jsonl"]).out;
    folder.run(&["compare", stored.trim(), "baseline.jsonl"]).exits(4).says("model big → small");

    let table =
        |status: &str| (0..400).fold("id,ok,status\n".into(), |all: String, id| format!("{all}{id},true,{status}\n"));
    folder.write("candidate.jsonl", table("503"));
    folder.write("baseline.jsonl", table("200"));
    assert_eq!(folder.json()["differences"].as_array().unwrap().len(), 1);
    folder.compare().exits(3).says("400 missing");
}

#[test]
fn a_pass_may_not_rest_on_the_baselines_empty_outputs() {
    let run = |passing: usize, blank: fn(usize) -> Option<Value>| {
        cases(1000, |index| match blank(index) {
            Some(output) => json!({"output": output, "scores": {"ok": false}}),
            None => json!({"output": format!("{passing} {index}"), "scores": {"ok": index % 100 < passing}}),
        })
    };
    let worse = run(80, |_| None);
    for outage in
        [run(95, |index| (index < 250).then(|| json!(""))), run(95, |index| (index < 250).then_some(Value::Null))]
    {
        compared_with(&worse, &outage, "block_on: [FAIL]").says("possible_outage").says("empty on 250 cases").exits(4);
        compared_with(&worse, &outage, "accept_empty_outputs: true").exits(0);
        compared_with(&worse, &outage, "metrics: {ok: {on_error: fail}}").exits(0);
    }
    // Too few to matter, and as many in each run.
    compared_with(&run(95, |_| None), &run(95, |index| (index < 10).then(|| json!(""))), "").exits(0);
    let blank_from = [|index| (index < 100).then(|| json!("")), |index| (index >= 900).then(|| json!(""))];
    compared_with(&run(95, blank_from[0]), &run(95, blank_from[1]), "").exits(0);
}

#[test]
fn a_scorer_fails_under_any_name_for_an_error() {
    let with = |key: &str, value: Value| cases(400, |_| json!({"scores": {"ok": {"value": false, key: value}}}));
    let passing = cases(400, |_| ok(true));
    compared_with(&passing, &with("error_message", json!("429")), "").says("400 missing").exits(3);
    compared_with(&passing, &with("status", json!("error")), "").says("400 missing").exits(3);
    compared_with(&passing, &with("status", json!("failed")), "").exits(0);
}

#[test]
fn empty_outputs_are_heeded_with_no_range_and_beside_a_run_with_no_outputs() {
    let worse = cases(2000, |_| json!({"scores": {"reward": 8.5}}));
    let outage = cases(2000, |index| match index {
        ..500 => json!({"output": "", "scores": {"reward": 0}}),
        _ => json!({"output": "text", "scores": {"reward": 10.5}}),
    });
    for margin in ["relative_margin: 0.05", "margin: 0.5"] {
        let rules =
            format!("rules: [{{id: r, kind: non_inferiority, metric: reward, {margin}, allow_approximate: true}}]");
        Folder::with(&worse, &outage, &rules).compare().says("possible_outage").exits(4);
        Folder::with(&worse, &outage, &format!("accept_empty_outputs: true\n{rules}")).compare().exits(0);
    }
}
