//! A scorer that changed, whether or not the files record it.

use serde_json::{Value, json};

use crate::builders::{compared_with, passing, under};
use crate::support::{Folder, NOT_WORSE, cases};

/// 300 identical outputs, of which the first `flips` pass in the candidate alone.
fn drifting(flips: usize, fields: impl Fn(bool, usize) -> Value) -> [Vec<Value>; 2] {
    [true, false].map(|is_new| {
        cases(300, |index| {
            let mut case = json!({"output": format!("answer {index}"), "scores": {"ok": is_new || index >= flips}});
            case.as_object_mut().unwrap().extend(fields(is_new, index).as_object().unwrap().clone());
            case
        })
    })
}

#[test]
fn a_changed_scorer_is_not_on_the_old_ones_scale() {
    let by = |scorer: &str| under(json!({"scorers": {"ok": scorer}}), passing());
    let folder = Folder::with(&by("includes"), &by("exact"), NOT_WORSE);
    folder.compare().exits(4).says("scale_mismatch").says("scored by includes in the candidate's file and by exact");
    let stored = folder.run(&["import", "candidate.jsonl"]).out;
    folder.run(&["compare", stored.trim(), "baseline.jsonl"]).exits(4);
    Folder::with(&by("exact"), &passing(), NOT_WORSE).compare().exits(0);

    let printed = folder.compare().out;
    let setting = printed.split('`').find(|quoted| quoted.starts_with("accept_scorer_change")).unwrap();
    let accepting = format!("metrics: {{ok: {{{setting}}}}}\n{NOT_WORSE}");
    Folder::with(&by("includes"), &by("exact"), &accepting).compare().exits(0);
    Folder::with(&by("anything"), &by("exact"), &accepting).compare().exits(4);
}

#[test]
fn eight_flips_one_way_on_identical_outputs_are_drift() {
    let code = |[new, old]: [Vec<Value>; 2], settings: &str| compared_with(&new, &old, settings).code;
    assert_eq!([7, 8].map(|flips| code(drifting(flips, |_, _| json!({})), "block_on: [FAIL]")), [0, 4]);
    assert_eq!(code(drifting(50, |_, _| json!({})), "metrics: {ok: {scored_beyond_output: true}}"), 0);
    assert_eq!(code(drifting(50, |_, _| json!({"output": ""})), ""), 0);
    assert_eq!(code(drifting(50, |is_new, _| json!({"messages": [is_new]})), ""), 0);
    assert_eq!(code(drifting(50, |_, _| json!({"messages": ["same"]})), ""), 4);
    // Twelve flips in six groups are six pieces of evidence.
    assert_eq!(code(drifting(12, |_, index| json!({"group_id": index / 2})), ""), 0);
    let [new, old] = drifting(20, |_, _| json!({"metadata": {"half": "a"}}));
    let rule = "rules: [{id: r, kind: non_inferiority, metric: ok_p50, margin: 0.5, scope: slice/metadata.half=a, min_support: 1}]";
    Folder::with(&new, &old, rule).compare().exits(4).says("scorer_drift").says("rose 20 times and fell 0 times");
}

#[test]
fn drift_compares_attempts_and_not_means() {
    // One scorer passes `good` and fails `bad`. The candidate really does give `good` more often.
    let run = |good: usize| {
        let attempts = (0..300).flat_map(|id| (0..3).map(move |replicate| (id, replicate, replicate >= 3 - good)));
        let row = |(id, replicate, is_good)| json!({"id": id, "replicate": replicate, "output": if is_good { "good" } else { "bad" }, "scores": {"ok": is_good}});
        Vec::from_iter(attempts.map(row))
    };
    compared_with(&run(2), &run(1), "").exits(0);
    let mut lenient = run(1);
    lenient.iter_mut().take(60).for_each(|row| row["scores"]["ok"] = true.into());
    compared_with(&lenient, &run(1), "").exits(4).says("rose 20 times");
}

#[test]
fn a_column_that_names_another_scorer_is_a_change_of_scorer() {
    let with = |metadata: Value| cases(400, |_| json!({"scores": {"ok": true}, "metadata": metadata}));
    for key in ["judge_model", "evaluator", "rubric_version", "judgePromptVersion"] {
        compared_with(&with(json!({key: "b"})), &with(json!({key: "a"})), "").says("scale_mismatch").says(key).exits(4);
        compared_with(&with(json!({key: "a"})), &with(json!({key: "a"})), "").exits(0);
    }
    for key in ["model", "prompt_version", "judge_reason"] {
        compared_with(&with(json!({key: "b"})), &with(json!({key: "a"})), "").exits(0);
    }
    let numbered = |version: u8| cases(400, |_| json!({"scores": {"ok": true, "rubric_version": version}}));
    compared_with(&numbered(2), &numbered(1), "").says("scale_mismatch").exits(4);
}
