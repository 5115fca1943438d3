//! Runs that are not what they seem: unscored, skipped, picked, copied, swapped, or scored in two ways.

use rand::RngExt;
use serde_json::{Value, json};

use crate::support::{Folder, NOT_WORSE, attempt, cases, generator, ok, run_of};

fn under(header: Value, cases: Vec<Value>) -> Vec<Value> {
    [vec![json!({"run": header})], cases].concat()
}

fn compare(candidate: &[Value], baseline: &[Value], settings: &str) -> crate::support::Output {
    Folder::with(candidate, baseline, &format!("{settings}\n{NOT_WORSE}")).compare()
}

#[test]
fn a_case_is_excluded_from_a_score_only_if_another_score_applies_to_it() {
    let with = |rest: Value| cases(400, |index| if index < 200 { ok(true) } else { rest.clone() });
    let other_task = with(json!({"scores": {"other": true}}));
    compare(&other_task, &other_task, "").exits(0).says("0 missing · 200 excluded");
    for bookkeeping in [json!({}), json!({"scores": {"total_tokens": 9, "timestamp": 1.8e9}})] {
        compare(&with(bookkeeping.clone()), &with(bookkeeping), "")
            .exits(3)
            .says("200 missing")
            .says("no score at all");
    }
    compare(&other_task, &other_task, "ignored: [other]").exits(3).says("200 missing");
}

#[test]
fn rules_stay_open_when_over_a_quarter_of_the_suite_is_excluded() {
    let run =
        |excluded: usize| cases(400, |index| if index < excluded { json!({"excluded": "no GPU"}) } else { ok(true) });
    compare(&run(100), &run(100), "").exits(0);
    compare(&run(101), &run(101), "block_on: [FAIL]")
        .exits(3)
        .says("exclusions_exceed_policy")
        .says("max_excluded_fraction");
    compare(&run(200), &run(200), "max_excluded_fraction: 0.5").exits(0);
    Folder::with(&run(200), &run(200), &NOT_WORSE.replace('}', ", max_excluded_fraction: 0.5}")).compare().exits(0);
}

#[test]
fn a_subset_that_outcomes_chose_needs_review() {
    let whole = cases(1000, |index| ok(index % 10 >= 3));
    let subset = |keep: &dyn Fn(usize) -> bool| {
        Vec::from_iter(
            cases(1000, |_| ok(true)).into_iter().enumerate().filter(|(index, _)| keep(*index)).map(|(_, case)| case),
        )
    };
    let exclude = "unpaired_cases: exclude";
    for chosen in [
        subset(&|index| index % 10 < 3),
        subset(&|index| index % 10 < 5),
        subset(&|index| index % 10 < 3 && index < 200),
    ] {
        compare(&chosen, &whole, exclude).exits(4).says("subset_chosen_by_outcome").says("baseline's mean");
    }
    compare(&whole, &subset(&|index| index % 10 >= 3), exclude).exits(4).says("candidate's mean");
    compare(&subset(&|index| index < 400), &whole, exclude).exits(0);
    // A harder topic: 55% against 74% on the rest.
    compare(&subset(&|index| index % 10 < 3 && index < 300 || index % 10 >= 3 && index < 160), &whole, exclude)
        .exits(0);
}

#[test]
fn a_random_subset_is_not_taken_for_a_chosen_one() {
    let policy = marginal::policy::PolicyFile::new(
        "",
        "unpaired_cases: exclude\nrules: [{id: r, kind: superiority, metric: x}]",
    )
    .parse()
    .unwrap();
    let is_flagged = |seed| {
        let rng = &mut generator(seed);
        let (rate, kept) = (rng.random_range(0.02..0.98), rng.random_range(2..58));
        let all: Vec<_> = (0..60).map(|case| attempt(case, f64::from(rng.random_bool(rate)))).collect();
        let comparison =
            marginal::compare::Comparison::new(&[run_of(&all[..kept]), run_of(&all)], policy.clone(), None).unwrap();
        comparison.differences[0].chosen_subset.is_some()
    };
    assert!((0..2000).filter(|&seed| is_flagged(seed)).count() <= 2);
}

#[test]
fn under_exclude_what_a_run_planned_and_never_reached_is_missing() {
    let run = |planned: usize, reached| under(json!({"suite_size": planned}), cases(reached, |_| ok(true)));
    let missing = |candidate: Vec<Value>, baseline: Vec<Value>, more: &str| {
        let policy = format!("unpaired_cases: exclude\n{more}\n{NOT_WORSE}");
        Folder::with(&candidate, &baseline, &policy).json()["differences"][0]["missing"].take()
    };
    assert_eq!(missing(run(300, 300), run(1000, 1000), ""), 0);
    assert_eq!(missing(run(300, 200), run(1000, 1000), "suite_size: 200"), 100);
    assert_eq!(missing(run(300, 300), run(1000, 250), ""), 50);
    assert_eq!(missing(run(1000, 250), run(300, 300), ""), 50);
    assert_eq!(missing(run(300, 300), run(1000, 600), ""), 0);
}

#[test]
fn a_copy_is_known_by_its_timings() {
    let timed = |field: &'static str, time: fn(usize) -> usize| {
        cases(300, move |index| {
            let mut case = json!({"scores": {"ok": true}});
            *(if field == "latency_ms" { &mut case[field] } else { &mut case["scores"][field] }) = time(index).into();
            case
        })
    };
    for field in ["latency_ms", "latency"] {
        let run = timed(field, |index| 500 + index * 37 % 101);
        let reordered = under(json!({"name": "other"}), run.iter().rev().cloned().collect());
        let folder = Folder::with(&reordered, &run, NOT_WORSE);
        folder.compare().is_refused(&["is a copy of", field]);
        folder.on_runs("init", &["--policy", "first.yaml"]).is_refused(&["is a copy of"]);
        folder.on_runs("compare", &["--no-policy"]).exits(0);
        folder.replace_in("candidate.jsonl", ":500", ":499");
        folder.compare().exits(0);
    }
    for time in [|_| 500, |index| usize::from(index < 4) + usize::from(index < 2)] {
        compare(&timed("latency_ms", time), &timed("latency_ms", time), "").exits(0);
    }
}

#[test]
fn names_that_say_the_other_order_are_refused_by_every_command() {
    let folder = Folder::with(&cases(300, |_| ok(false)), &cases(300, |_| ok(true)), NOT_WORSE);
    for command in ["compare", "plan", "cases --metric ok", "init --policy first.yaml", ""] {
        folder.sh(&format!("{command} baseline.jsonl candidate.jsonl")).is_refused(&["other way round", "--candidate"]);
    }
    folder.sh("compare --candidate baseline.jsonl candidate.jsonl").exits(0);
    ["baseline", "candidate"].into_iter().for_each(|name| _ = folder.sh(&format!("import {name}.jsonl")).exits(0));
    folder.sh("compare latest~1 latest").is_refused(&["other way round"]);
    folder.sh("compare latest latest~1").exits(1);
}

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
fn eight_flips_one_way_on_identical_outputs_are_drift() {
    let code = |[new, old]: [Vec<Value>; 2], settings: &str| compare(&new, &old, settings).code;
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
    compare(&run(2), &run(1), "").exits(0);
    let mut lenient = run(1);
    lenient.iter_mut().take(60).for_each(|row| row["scores"]["ok"] = true.into());
    compare(&lenient, &run(1), "").exits(4).says("rose 20 times");
}

#[test]
fn a_summary_that_does_not_come_out_needs_review_until_it_is_accepted() {
    let stating = |mismatch: Option<f64>| {
        let figure = json!({"name": "accuracy", "stated": 0.6, "mismatch": mismatch});
        under(json!({"score_facts": {"tool_figures": {"ok": figure}}}), cases(300, |_| ok(true)))
    };
    let plain = cases(300, |_| ok(true));
    compare(&stating(Some(1.0)), &plain, "block_on: [FAIL]")
        .exits(4)
        .says("summary_mismatch")
        .says("`accuracy` as 0.6000, and its cases give 1.0000");
    compare(&stating(Some(1.0)), &plain, "metrics: {ok: {accept_summary_mismatch: true}}").exits(0);
    compare(&plain, &stating(None), "").exits(0).says("the tool's own summary says baseline 60.0%");
}

#[test]
fn a_value_a_billionth_past_its_range_is_on_the_end() {
    let run = |top: f64| cases(300, |index| json!({"scores": {"ok": if index == 0 { top } else { 0.5 }}}));
    let range = "metrics: {ok: {range: [0, 1]}}";
    compare(&run(1.0 + 1e-9), &run(-1e-9), range).exits(0);
    compare(&run(1.0 + 2e-9), &run(0.0), range).is_refused(&["outside its declared range"]);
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
        compare(&worse, &outage, "block_on: [FAIL]").says("possible_outage").says("empty on 250 cases").exits(4);
        compare(&worse, &outage, "accept_empty_outputs: true").exits(0);
        compare(&worse, &outage, "metrics: {ok: {on_error: fail}}").exits(0);
    }
    // Too few to matter, and as many in each run.
    compare(&run(95, |_| None), &run(95, |index| (index < 10).then(|| json!(""))), "").exits(0);
    let blank_from = [|index| (index < 100).then(|| json!("")), |index| (index >= 900).then(|| json!(""))];
    compare(&run(95, blank_from[0]), &run(95, blank_from[1]), "").exits(0);
}

#[test]
fn a_column_that_names_another_scorer_is_a_change_of_scorer() {
    let with = |metadata: Value| cases(400, |_| json!({"scores": {"ok": true}, "metadata": metadata}));
    for key in ["judge_model", "evaluator", "rubric_version", "judgePromptVersion"] {
        compare(&with(json!({key: "b"})), &with(json!({key: "a"})), "").says("scale_mismatch").says(key).exits(4);
        compare(&with(json!({key: "a"})), &with(json!({key: "a"})), "").exits(0);
    }
    for key in ["model", "prompt_version", "judge_reason"] {
        compare(&with(json!({key: "b"})), &with(json!({key: "a"})), "").exits(0);
    }
    let numbered = |version: u8| cases(400, |_| json!({"scores": {"ok": true, "rubric_version": version}}));
    compare(&numbered(2), &numbered(1), "").says("scale_mismatch").exits(4);
}

#[test]
fn shares_in_one_run_are_no_gain_over_percentages_in_the_other() {
    let run = |value: f64| cases(400, |_| json!({"scores": {"ok": value}}));
    let declared = |better| {
        format!(
            "metrics: {{ok: {{range: [0, 100], better: {better}}}}}\nrules: [{{id: r, kind: superiority, metric: ok}}]"
        )
    };
    Folder::with(&run(45.0), &run(0.95), &declared("higher")).compare().is_refused(&["in the baseline alone"]);
    Folder::with(&run(0.45), &run(5.0), &declared("lower")).compare().is_refused(&["in the candidate alone"]);
}

#[test]
fn a_scorer_fails_under_any_name_for_an_error() {
    let with = |key: &str, value: Value| cases(400, |_| json!({"scores": {"ok": {"value": false, key: value}}}));
    let passing = cases(400, |_| ok(true));
    compare(&passing, &with("error_message", json!("429")), "").says("400 missing").exits(3);
    compare(&passing, &with("status", json!("error")), "").says("400 missing").exits(3);
    compare(&passing, &with("status", json!("failed")), "").exits(0);
}
