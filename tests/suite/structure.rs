//! Replicates, groups, slices, families, judges, ROC-AUC, shifts and unbounded means, through the real binary.

use serde_json::{Value, json};

use crate::support::{Folder, NOT_WORSE, cases, ok};

fn replicated(values: &[&[Option<bool>]]) -> Vec<Value> {
    let attempts = values
        .iter()
        .enumerate()
        .flat_map(|(id, values)| values.iter().enumerate().map(move |(replicate, value)| (id, replicate, value)));
    let row = |(id, replicate, value): (usize, usize, &Option<bool>)| match value {
        Some(value) => json!({"id": id, "replicate": replicate, "scores": {"ok": value}}),
        None => json!({"id": id, "replicate": replicate, "error": "down"}),
    };
    attempts.map(row).collect()
}

fn bounds(of: &Value) -> [f64; 2] {
    ["lower", "upper"].map(|key| of[key].as_f64().unwrap())
}

const PASS: Option<bool> = Some(true);
const FAIL: Option<bool> = Some(false);

#[test]
fn a_case_counts_once_and_a_flaky_flip_is_told_from_a_real_one() {
    let candidate = replicated(&[&[PASS, FAIL], &[FAIL, FAIL], &[PASS, PASS], &[None, None]]);
    let folder = Folder::with(&candidate, &replicated(&[&[PASS], &[PASS], &[PASS], &[PASS]]), NOT_WORSE);
    folder.compare().says("ok: -50.0 points").says("3 paired · 1 missing").says("2 regressed (1 flaky)");
    assert_eq!(folder.on_runs("cases", &["--metric", "ok", "--format", "ids"]).out, "1\n0\n");
    assert_eq!(folder.on_runs("cases", &["--metric", "ok", "--format", "ids", "--show", "flaky"]).out, "0\n");
}

#[test]
fn an_errored_replicate_is_bounded_between_its_two_resolutions() {
    let with = |third| {
        let run = |third| replicated(&[&[PASS, PASS, third][..]; 30]);
        Folder::with(&run(third), &run(PASS), NOT_WORSE).json()
    };
    let [errored, failed, passed] = [None, FAIL, PASS].map(with);
    assert_eq!(
        (&errored["differences"][0]["paired"], &errored["differences"][0]["estimate"]),
        (&json!(30), &json!(0.0))
    );
    let [errored, failed, passed] = [errored, failed, passed].map(|report| bounds(&report["differences"][0]));
    assert!((errored[0] - failed[0]).abs() < 1e-9 && (errored[1] - passed[1]).abs() < 1e-9);
}

#[test]
fn a_group_is_one_unit() {
    let run = |size: usize, passes: bool| {
        cases(34 * size, move |index| json!({"group_id": index / size, "scores": {"ok": passes || index / size >= 4}}))
    };
    Folder::with(&run(5, true), &run(5, false), NOT_WORSE)
        .compare()
        .says("ok: +11.8 points [-7.2, +34.3] · 170 paired · 0 missing · 0 excluded · in 34 groups")
        .exits(3);
    let ungrouped: Vec<_> = cases(170, |index| ok(index >= 20));
    Folder::with(&run(5, true), &ungrouped, &format!("min_clusters: 40\n{NOT_WORSE}"))
        .compare()
        .says("insufficient_clusters");
}

#[test]
fn unequal_groups_weigh_by_their_cases_unless_the_policy_makes_them_equal() {
    let run = |is_candidate: bool| {
        cases(
            300,
            move |index| json!({"metadata": {"chat": index.max(199)}, "scores": {"ok": (index >= 200) == is_candidate}}),
        )
    };
    let folder = Folder::with(&run(true), &run(false), &format!("group_by: metadata.chat\n{NOT_WORSE}"));
    folder.compare().says("ok: -33.3 points").says("in 101 groups").exits(3);
    folder.replace_in("compare.yaml", "rules:", "group_weight: equal\nrules:");
    folder.compare().says("ok: +98.0 points").says("per-case mean -33.3 points").exits(0);
}

#[test]
fn the_sharp_method_uses_the_side_that_was_observed() {
    let candidate = cases(50, |index| if index < 5 { json!({"error": "down"}) } else { ok(true) });
    let policy = format!("difference_method: gaffke_paired_difference@1\nsuite_size: 50\n{NOT_WORSE}");
    let errored = Folder::with(&candidate, &cases(50, |index| ok(index >= 5)), &policy).json();
    let tied = Folder::with(&cases(50, |_| ok(true)), &cases(50, |_| ok(true)), &policy).json();
    assert_eq!(bounds(&errored["differences"][0])[0], bounds(&tied["differences"][0])[0]);
}

fn by_language(regressed: [usize; 3], family: &str) -> Folder {
    let run = |regressed: [usize; 3]| {
        cases(
            180,
            move |index| json!({"metadata": {"lang": index % 3}, "scores": {"ok": index / 3 >= regressed[index % 3]}}),
        )
    };
    let rule = |lang| {
        format!(
            "  - {{id: l{lang}, kind: non_inferiority, metric: ok, margin: 0.05, scope: slice/metadata.lang={lang}, min_support: 30}}\n"
        )
    };
    Folder::with(&run(regressed), &run([0; 3]), &format!("rules:\n{}{family}", [0, 1, 2].map(rule).concat()))
}

#[test]
fn holm_withholds_a_fail_until_a_stronger_one_lowers_the_bar() {
    const FAMILY: &str = "families: [{id: languages, rules: [l0, l1, l2]}]";
    let states = |regressed, family| {
        let decisions = by_language(regressed, family).json()["decisions"].take();
        [0, 1, 2].map(|index| {
            format!("{} {}", decisions[index]["reasons"][0].as_str().unwrap(), decisions[index]["confidence_level"])
        })
    };
    let weak = (1..60).find(|&count| states([count, 0, 0], "")[0].starts_with("upper_bound_below_margin")).unwrap();
    assert_eq!(states([weak, 0, 0], FAMILY)[0], "family_correction_withheld 0.983333333333");
    assert_eq!(
        states([weak, 40, 40], FAMILY),
        [
            "upper_bound_below_margin 0.95",
            "upper_bound_below_margin 0.983333333333",
            "upper_bound_below_margin 0.983333333333"
        ]
    );
}

#[test]
fn slices_need_support_and_the_exploratory_ones_never_gate() {
    let folder = by_language([0, 0, 40], "");
    folder.replace_in("compare.yaml", "min_support: 30", "min_support: 61");
    folder.compare().says("INSUFFICIENT_EVIDENCE  insufficient_support").exits(1);
    folder.write("compare.yaml", "rules: [{id: r, kind: non_inferiority, metric: ok, margin: 0.5}]");
    folder
        .on_runs("compare", &["--slices"])
        .says("exploratory")
        .says("ok on slice/metadata.lang=2: -66.7 points")
        .exits(0);
}

#[test]
fn a_candidate_cannot_move_its_failures_out_of_a_slice() {
    let folder = by_language([1, 0, 0], "");
    folder.replace_in("candidate.jsonl", r#""lang":0"#, r#""lang":1"#);
    folder.compare().says("59 paired · 1 missing").says("label 1 case differently");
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
fn files_that_disagree_on_a_scale_are_not_decided() {
    let run = |better: &str| {
        [vec![json!({"run": {"metrics": {"ok": {"better": better}}}})], cases(200, |_| ok(true))].concat()
    };
    let folder = Folder::with(&run("higher"), &run("lower"), NOT_WORSE);
    folder
        .compare()
        .says("scale_mismatch")
        .says("higher is better in the candidate's file and lower in the baseline's")
        .exits(4);
}

#[test]
fn a_policy_from_before_a_metric_was_reversed_decides_nothing() {
    let run = [vec![json!({"run": {"metrics": {"ok": {"better": "higher"}}}})], cases(200, |_| ok(true))].concat();
    let capped = NOT_WORSE.replace("margin", "direction: max, margin");
    Folder::with(&run, &run, &format!("metrics: {{ok: {{better: lower}}}}\n{capped}"))
        .compare()
        .says("scale_mismatch")
        .exits(4);
    Folder::with(&run, &run, &capped).compare().is_refused(&["compare.yaml:2:", "any fall would pass"]);
}

#[test]
fn roc_auc_reads_its_label_and_will_not_drop_rows_unasked() {
    let run = |noise: usize| {
        cases(
            2000,
            move |index| json!({"expected": index % 2, "metadata": {"churned": index % 2 == 1}, "scores": {"p": index % 2 * 10 + index / 2 % noise}}),
        )
    };
    for label in ["expected", "metadata.churned"] {
        let policy = format!(
            "metrics: {{auc: {{kind: roc_auc, score: p, label: {label}}}}}\nrules: [{{id: r, kind: superiority, metric: auc}}]"
        );
        let folder = Folder::with(&run(5), &run(100), &policy);
        folder.compare().says("auc: +40.5 points").says("candidate 100.0% · baseline 59.5%").exits(0);
        folder.replace_in("candidate.jsonl", r#""p":0"#, r#""p":null"#);
        folder.compare().says("missingness_unbounded").exits(3);
        folder.replace_in("compare.yaml", "metric: auc", "metric: auc, max_missing_fraction: 0.001");
        folder.compare().exits(0);
        folder.replace_in("compare.yaml", "0.001", "0.0001");
        folder.compare().says("missingness_exceeds_policy").exits(3);
        folder.replace_in("compare.yaml", "rules:", "ranking_method: auc_paired_delong@1\nrules:");
        folder.compare().says("approximate_method_not_permitted").exits(4);
    }
}

#[test]
fn a_shift_is_not_a_quantile_of_differences() {
    let run = |latency: fn(usize) -> usize| cases(1000, move |index| json!({"latency_ms": latency(index)}));
    let rule = |metric| {
        format!("  - {{id: {metric}, kind: non_inferiority, metric: {metric}, direction: max, margin: 100}}\n")
    };
    let policy = format!("rules:\n{}{}", rule("latency_p95_shift"), rule("latency_p95_of_differences"));
    let report = Folder::with(&run(|index| 999 - index), &run(|index| index), &policy).json();
    assert_eq!((&report["decisions"][0]["state"], &report["decisions"][1]["state"]), (&json!("PASS"), &json!("FAIL")));
    // SciPy's binomial gives ranks 934 and 966 at a tail of 0.0125.
    assert_eq!(bounds(&report["decisions"][0]), [-32.0, 32.0]);
}

#[test]
fn a_mean_with_no_range_decides_only_when_allowed() {
    let run = |extra: usize| cases(50, move |index| json!({"latency_ms": 100 + extra * (index % 3)}));
    let folder = Folder::with(
        &run(1),
        &run(0),
        "rules: [{id: r, kind: non_inferiority, metric: latency_mean, direction: max, margin: 50}]",
    );
    folder.compare().says("approximate_method_not_permitted").exits(4);
    folder.replace_in("compare.yaml", "rules:", "allow_approximate_methods: true\nrules:");
    assert_eq!(folder.json()["differences"][1]["method"], "paired_t@1");
    folder.compare().exits(0);
    folder.replace_in("compare.yaml", "allow_approximate_methods: true", "metrics: {latency_mean: {range: [0, 200]}}");
    assert_eq!(folder.json()["differences"][1]["method"], "bounded_paired_difference@1");
}

#[test]
fn a_case_that_errored_with_no_metadata_is_missing_in_every_slice() {
    let run = cases(300, |index| {
        if index < 200 { json!({"metadata": {"lang": "fa"}, "scores": {"ok": true}}) } else { json!({"error": "down"}) }
    });
    let policy = NOT_WORSE.replace("}", ", scope: slice/metadata.lang=fa, min_support: 30}");
    let report = Folder::with(&run, &run, &policy).json();
    assert_eq!((&report["differences"][1]["missing"], &report["gate"]["exit_code"]), (&json!(100), &json!(3)));
}

#[test]
fn every_replicates_input_counts_toward_a_changed_suite() {
    let candidate = cases(50, |_| json!({"input": "new", "scores": {"ok": true}}));
    let errored = cases(50, |_| json!({"replicate": 0, "error": "down"}));
    let baseline = [errored, cases(50, |_| json!({"replicate": 1, "input": "old", "scores": {"ok": false}}))].concat();
    Folder::with(&candidate, &baseline, NOT_WORSE).compare().says("suite_mismatch").exits(4);
}

#[test]
fn a_negative_that_scores_lower_has_improved() {
    let run = |score: f64| {
        cases(
            20,
            move |index| json!({"expected": index % 2, "scores": {"p": if index % 2 == 1 { 0.5 } else { score }}}),
        )
    };
    let policy =
        "metrics: {auc: {kind: roc_auc, score: p, label: expected}}\nrules: [{id: r, kind: superiority, metric: auc}]";
    Folder::with(&run(0.1), &run(0.9), policy)
        .compare()
        .says("candidate 100.0% · baseline 0.0% · 10 improved · 0 regressed");
}

#[test]
fn advice_on_a_slice_counts_its_own_cases_and_says_so() {
    by_language([0; 3], "")
        .compare()
        .says("(107 in total at 0% discordance); that counts the slice's cases, in a suite of about 321");
}

#[test]
fn a_median_that_is_tied_on_the_line_can_still_pass() {
    let policy = "rules: [{id: r, kind: non_inferiority, metric: output_tokens_p50, direction: max, margin: 2}]";
    let suite = |size| {
        let run = |extra: [usize; 5]| cases(size, move |index| json!({"output_tokens": 10 + extra[index % 5]}));
        Folder::with(&run([0, 2, 2, 2, 3]), &run([0; 5]), policy).json()["decisions"][0].take()
    };
    let size = suite(10)["advice"]["total_cases"].as_u64().unwrap();
    assert_eq!(suite(size.next_multiple_of(5) as usize)["state"], "PASS");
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
