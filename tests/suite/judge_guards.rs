//! What a judge and its audit keep a rule from concluding.

use serde_json::{Value, json};

use crate::builders::passing;
use crate::support::{Folder, NOT_WORSE, cases};

#[test]
fn an_audit_with_no_family_cannot_hide_one_that_fails() {
    let folder = Folder::demo("judge-swap");
    folder.replace_in("compare.yaml", ", family: metadata.task", "");
    folder.compare().exits(3).says("evaluator_below_policy_bar").says("FAILs on metadata.task=multi_step");
    let audit = ["judge", "audit", "baseline.jsonl", "baseline-big.jsonl", "--metric", "correct"];
    folder.run(&audit).exits(1).says("FAILs on metadata.task=multi_step");
    folder.run(&[&audit[..], &["--max-disagreement", "0.2"]].concat()).exits(0);

    let row = |id| if id < 10 { format!("{id},true,false,overruled\n") } else { format!("{id},true,true,\n") };
    folder.write("labels.csv", format!("id,llm,human,note\n{}", String::from_iter((0..500).map(row))));
    folder
        .run(&["judge", "audit", "labels.csv", "labels.csv", "--metric", "llm", "--reference-metric", "human"])
        .exits(0);
}

#[test]
fn a_bar_for_evaluators_demands_an_audit() {
    let judged = cases(400, |_| json!({"scores": {"ok": {"value": true, "judge": "small"}}}));
    for bar in ["minimum_evaluator_agreement: 0.9", "maximum_evaluator_bias: 0.1"] {
        Folder::with(&judged, &judged, &format!("{bar}\n{NOT_WORSE}"))
            .compare()
            .exits(3)
            .says("evaluator_not_validated");
        Folder::with(&judged, &judged, &format!("{bar}\nrequire_validated_evaluators: false\n{NOT_WORSE}"))
            .compare()
            .exits(0);
        Folder::with(&passing(), &passing(), &format!("{bar}\n{NOT_WORSE}")).compare().exits(0);
    }
}

#[test]
fn a_judge_swap_never_passes_for_a_gain() {
    let run = |judge: Value, passes: bool| {
        cases(100, move |_| json!({"output": passes, "scores": {"ok": {"value": passes, "judge": judge}}}))
    };
    let strict = json!({"model": "big", "decoding": {"temperature": 0}});
    let policy = "block_on: [FAIL]\nrules: [{id: better, kind: superiority, metric: ok}]";
    for (lenient, change) in [
        (json!({"model": "big", "decoding": {"temperature": 1}}), "decoding.temperature 0 → 1"),
        (json!("small"), "model big → small"),
        (Value::Null, "judge big → none named"),
    ] {
        let output = Folder::with(&run(lenient, true), &run(strict.clone(), false), policy).compare();
        output.says("MANUAL_REVIEW  judge_mismatch").says(change).says("100 pairs").exits(4);
    }
    let mut by_key = run(json!("key"), true);
    by_key.insert(0, json!({"run": {"judges": {"key": {"decoding": {"temperature": 0.0}, "model": "big"}}}}));
    let folder = Folder::with(&by_key, &run(strict, false), policy);
    folder.compare().says("unpinned").exits(0);
    folder.replace_in("compare.yaml", "rules:", "require_pinned_judges: true\nrules:");
    folder.compare().says("MANUAL_REVIEW  judge_unpinned").exits(4);
}

#[test]
fn more_cases_are_not_advised_where_the_judge_is_what_blocks() {
    assert_eq!(Folder::demo("judge-swap").json()["decisions"][0]["advice"]["status"], "not_sized");
}

#[test]
fn a_blank_pin_is_no_pin_and_a_served_name_makes_no_other_judge() {
    let run = |judge: Value| {
        cases(100, move |_| json!({"output": "same", "scores": {"ok": {"value": true, "judge": judge}}}))
    };
    let blank = json!({"model": "m", "revision": "", "decoding": {"seed": 1}, "prompt_sha256": "a", "rubric_sha256": "b", "rubric_revision": 1});
    Folder::with(&run(blank.clone()), &run(blank), &format!("require_pinned_judges: true\n{NOT_WORSE}"))
        .compare()
        .says("judge_unpinned");
    let folder = Folder::with(&run(json!("m")), &run(json!({"model": "m", "served_model": "m"})), NOT_WORSE);
    let audit = ["judge", "audit", "candidate.jsonl", "baseline.jsonl", "--metric", "ok"];
    folder.run(&audit).is_refused(&["against itself"]);
}

#[test]
fn a_judge_command_never_writes_over_another_run_or_a_rubric() {
    let folder = Folder::demo("judge-swap");
    for command in [
        "judge rescore candidate.jsonl --judge big-judge.yaml --sample 5 --output baseline-big.jsonl",
        "judge migrate baseline.jsonl baseline-big.jsonl --metric correct --reason cost --output rubric",
    ] {
        folder.run(&command.split(' ').collect::<Vec<_>>()).is_refused(&["not an earlier output"]);
    }
}
