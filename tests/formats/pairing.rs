//! Small inputs that trip other tools, through the whole program.

use std::sync::Arc;

use marginal::Sides;
use serde_json::json;

use super::*;

/// A policy with one rule on `metric`, and `more` at its top level.
fn policy(metric: &str, more: &str) -> String {
    format!("version: 1\n{more}\nrules:\n  - {{id: r, kind: non_inferiority, metric: \"{metric}\", margin: 0.1}}\n")
}

fn run_compare(candidate: &str, baseline: &str, policy: &str) -> std::process::Output {
    let scratch = Scratch::new();
    let runs = [scratch.file("candidate", candidate), scratch.file("baseline", baseline)];
    scratch.file("compare.yaml", policy);
    scratch.marginal().args(["compare", "--format", "json"]).args(runs).output().unwrap()
}

fn compare(candidate: &str, baseline: &str, policy: &str) -> Value {
    let output = run_compare(candidate, baseline, policy);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// Paired, missing, improved and regressed cases, and the estimate.
fn summary(report: &Value, metric: &str) -> Value {
    let difference =
        report["differences"].as_array().unwrap().iter().find(|difference| difference["metric"] == metric).unwrap();
    json!(["paired", "missing", "candidate_only", "baseline_only", "estimate"].map(|field| &difference[field]))
}

#[test]
fn equal_means_can_hide_changed_cases() {
    let report = compare("id,ok\na,0\nb,0\nc,1\nd,1\n", "id,ok\na,1\nb,1\nc,0\nd,0\n", &policy("ok", ""));
    assert_eq!(summary(&report, "ok"), json!([4, 0, 2, 2, 0.0]));
}

#[test]
fn a_candidate_gains_nothing_from_its_scorers_error() {
    let lower = |candidate| {
        let report = compare(candidate, "id,ok/value\na,1\nb,1\nc,0\n", &policy("ok", ""));
        (summary(&report, "ok"), report["decisions"][0]["lower"].as_f64().unwrap())
    };
    let (errored, failed) =
        (lower("id,ok/value,ok/error_message\na,1,\nb,1,\nc,0,crashed\n"), lower("id,ok\na,1\nb,1\nc,0\n"));
    assert_eq!(errored.0, json!([2, 1, 0, 0, 0.0]));
    assert!(errored.1 <= failed.1);
}

#[test]
fn one_more_case_is_missing_unless_the_policy_excludes_it() {
    let runs = ["id,ok\na,1\nb,0\nc,1\n", "id,ok\nb,0\na,1\n"];
    let report = compare(runs[0], runs[1], &policy("ok", ""));
    assert_eq!(summary(&report, "ok"), json!([2, 1, 0, 0, 0.0]));
    assert!(report["notes"].to_string().contains("1 case is only in the candidate"));
    assert_eq!(
        summary(&compare(runs[0], runs[1], &policy("ok", "unpaired_cases: exclude")), "ok"),
        json!([2, 0, 0, 0, 0.0])
    );
}

#[test]
fn new_ids_pair_on_input_even_across_formats() {
    let candidate = "id,question,ok\nx,Why?,1\ny,How?,1\n";
    let baseline = [("a", "How?", true), ("b", "Why?", false)];
    let baseline = baseline
        .map(|(id, input, ok)| format!("{}\n", json!({"id": id, "input": input, "scores": {"ok": ok}})))
        .concat();
    let refused = run_compare(candidate, &baseline, &policy("ok", ""));
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("pair_on: input"));
    assert_eq!(
        summary(&compare(candidate, &baseline, &policy("ok", "pair_on: input")), "ok"),
        json!([2, 0, 1, 0, 0.5])
    );
}

#[test]
fn a_line_for_each_filter_is_two_metrics_and_one_case() {
    let samples =
        std::fs::read_to_string(fixture("lm-eval/samples_arith_gen_2027-01-02T07-08-39.251441.jsonl")).unwrap();
    let report = compare(&samples, &samples, &policy("exact_match,strict-match", ""));
    assert_eq!(samples.lines().count(), 6);
    for metric in ["exact_match,strict-match", "exact_match,flexible-extract"] {
        assert_eq!(summary(&report, metric), json!([3, 0, 0, 0, 0.0]));
    }
}

#[test]
fn unequal_repeats_give_each_sides_mean_once() {
    let report = compare("id,epoch,ok\na,1,1\na,2,0\nb,1,1\nb,2,1\n", "id,ok\na,0\nb,1\n", &policy("ok", ""));
    assert_eq!(summary(&report, "ok"), json!([2, 0, 1, 0, 0.25]));
}

#[test]
fn a_judge_outage_recorded_as_a_failure_is_missing() {
    let row = |pass: bool, outage: bool| {
        let check = json!({"pass": pass, "assertion": {"type": "llm-rubric"}, "metadata": {"graderError": outage}});
        json!({"promptIdx": 0, "testIdx": 0, "vars": {"q": "a"}, "success": pass, "score": u8::from(pass),
               "failureReason": u8::from(!pass), "gradingResult": {"componentResults": [check]}})
        .to_string()
    };
    let report = compare(&row(true, false), &row(false, true), &policy("success", ""));
    assert_eq!(summary(&report, "success"), json!([0, 1, 0, 0, null]));
}

#[test]
fn a_metric_that_changed_direction_is_not_decided() {
    let run = |score: f64| {
        let metric = json!({"name": "Toxicity", "score": score, "threshold": 0.5, "success": true});
        json!({"testCases": [{"input": "q", "metricsData": [metric]}], "metricsScores": []}).to_string()
    };
    let report = compare(&run(1.0), &run(0.0), &policy("Toxicity", ""));
    assert_eq!(report["decisions"][0]["state"], "MANUAL_REVIEW");
    assert_eq!(report["decisions"][0]["reasons"], json!(["scale_mismatch"]));
    assert!(
        report["notes"].to_string().contains("higher is better in the candidate's file and lower in the baseline's")
    );
}

#[test]
fn the_id_flag_must_fit_at_least_one_run() {
    let scratch = Scratch::new();
    let runs = [scratch.file("new", "id,name,ok\n0,b,1\n1,a,0\n"), scratch.file("old", "id,ok\na,0\nb,1\n")];
    let with_id = |id| scratch.marginal().args(["compare", "--no-policy", "--id", id]).args(&runs).output().unwrap();
    assert!(String::from_utf8_lossy(&with_id("name").stdout).contains("2 paired cases"));
    assert!(String::from_utf8_lossy(&with_id("nmae").stderr).contains("neither run has a `nmae`"));
}

#[test]
fn a_heading_in_another_case_is_the_same_metric() {
    let report = compare("ID,Exact Label\na,1\n", "id,exact_label\na,0\n", &policy("exact_label", ""));
    assert_eq!(summary(&report, "exact_label"), json!([1, 0, 1, 0, 1.0]));
}

#[test]
fn one_baseline_serves_candidates_that_spell_a_name_differently() {
    let baseline = Arc::new(parse("id,Exact Label\na,0\n"));
    let pair = |candidate: &str| {
        let runs = Sides { candidate: Arc::new(parse(candidate)), baseline: baseline.clone() };
        let paired = read::paired(runs.clone(), &Options::default()).unwrap();
        assert!(Arc::ptr_eq(&paired.candidate, &runs.candidate));
        paired.baseline
    };
    let plain = pair("id,exact_label\na,1\n");
    let dashed = pair(r#"{"id": "a", "scores": {"exact-label": true}}"#);
    assert_eq!(
        [&plain, &dashed, &baseline].map(|run| metrics(run)),
        [["exact_label"], ["exact-label"], ["Exact Label"]]
    );
    assert_noted(&plain, "`Exact Label` is read as the other run's `exact_label`");
    assert_eq!(dashed.origin.notes.len(), baseline.origin.notes.len() + 1);
    assert!(std::ptr::eq(&plain.rows.scores()["exact_label"], &baseline.rows.scores()["Exact Label"]));
    assert!(std::ptr::eq(plain.rows.id(0), baseline.rows.id(0)));
    assert!(Arc::ptr_eq(&pair("id,Exact Label\na,1\n"), &baseline));
}
