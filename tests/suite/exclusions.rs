//! Cases that a score does not apply to, and cases that nothing scored.

use serde_json::{Value, json};

use crate::builders::{compared_with, decided};
use crate::support::{Folder, NOT_WORSE, cases, ok};

#[test]
fn an_excluded_case_costs_nothing() {
    let run = |count| cases(count, |index| if index < 30 { ok(index > 2) } else { json!({"excluded": "n/a"}) });
    let [with, without] = [40, 30].map(|count| decided(&run(count), &run(count), NOT_WORSE).decisions[0].interval);
    assert_eq!(with, without);
}

#[test]
fn a_task_that_neither_run_mentions_is_excluded_but_an_absent_or_errored_case_is_missing() {
    let run = |count| {
        cases(count, |index| match index {
            7 => json!({"error": "timeout"}),
            _ => json!({"scores": {format!("task{}", index % 150): index % 4 > 0}}),
        })
    };
    let report = Folder::with(&run(2998), &run(3000), "rules: [{id: r, kind: superiority, metric: task3}]").json();
    let task = report["differences"].as_array().unwrap().iter().find(|found| found["metric"] == "task3").unwrap();
    assert_eq!(["paired", "missing", "excluded"].map(|count| task[count].as_u64().unwrap()), [20, 3, 2977]);
}

#[test]
fn a_case_is_excluded_from_a_score_only_if_another_score_applies_to_it() {
    let with = |rest: Value| cases(400, |index| if index < 200 { ok(true) } else { rest.clone() });
    let other_task = with(json!({"scores": {"other": true}}));
    compared_with(&other_task, &other_task, "").exits(0).says("0 missing · 200 excluded");
    for bookkeeping in [json!({}), json!({"scores": {"total_tokens": 9, "timestamp": 1.8e9}})] {
        compared_with(&with(bookkeeping.clone()), &with(bookkeeping), "")
            .exits(3)
            .says("200 missing")
            .says("no score at all");
    }
    compared_with(&other_task, &other_task, "ignored: [other]").exits(3).says("200 missing");
}

#[test]
fn rules_stay_open_when_over_a_quarter_of_the_suite_is_excluded() {
    let run =
        |excluded: usize| cases(400, |index| if index < excluded { json!({"excluded": "no GPU"}) } else { ok(true) });
    compared_with(&run(100), &run(100), "").exits(0);
    compared_with(&run(101), &run(101), "block_on: [FAIL]")
        .exits(3)
        .says("exclusions_exceed_policy")
        .says("max_excluded_fraction");
    compared_with(&run(200), &run(200), "max_excluded_fraction: 0.5").exits(0);
    Folder::with(&run(200), &run(200), &NOT_WORSE.replace('}', ", max_excluded_fraction: 0.5}")).compare().exits(0);
}
