//! Which method reads which metric, and where each one stops.

use marginal::compare::Reason;
use marginal::internals::stats::Method;
use serde_json::json;

use crate::builders::{bounds, decided, rule, with_errors};
use crate::support::{Folder, NOT_WORSE, cases, compare, ok};

#[test]
fn a_threshold_that_is_just_met_holds_nothing_back() {
    let reason = |policy: String| compare(&with_errors(), &policy).decisions[0].reasons[0];
    for (met, short, expected) in [
        (rule("min_support: 40"), rule("min_support: 41"), Reason::InsufficientSupport),
        (rule("max_missing_fraction: 0.1"), rule("max_missing_fraction: 0.09"), Reason::MissingnessExceedsPolicy),
        (
            format!("suite_size: 42\nmin_clusters: 40\n{}", rule("")),
            format!("suite_size: 42\nmin_clusters: 41\n{}", rule("")),
            Reason::InsufficientClusters,
        ),
    ] {
        assert_eq!([reason(met), reason(short)], [Reason::LowerBoundAboveMargin, expected]);
    }
    let asked = |changed| cases(40, |index| json!({"input": index < changed, "scores": {"ok": true}}));
    assert_eq!(
        [4, 5].map(|changed| decided(&asked(changed), &asked(0), NOT_WORSE).pairing.is_suite_mismatch()),
        [false, true]
    );
}

#[test]
fn the_other_methods_are_those_that_fit() {
    let others = |pairs: &[_], settings: &str| {
        let difference = compare(pairs, &format!("{settings}\n{}", rule(""))).decisions[0].difference.clone();
        difference.other_methods().into_iter().map(|(method, _)| Method::short_name(method)).collect::<Vec<_>>()
    };
    assert_eq!(others(&with_errors(), ""), ["conditional", "gaffke"]);
    assert_eq!(others(&with_errors(), "metrics: {x: {range: [0, 2]}}"), ["gaffke"]);
}

#[test]
fn only_the_sharp_method_needs_a_fresh_suite() {
    let is_fresh = |method: &str| {
        let policy = format!("difference_method: {method}_paired_difference@1\nsuite_size: 9\n{NOT_WORSE}");
        let run = cases(9, |_| ok(true));
        Folder::with(&run, &run, &policy).json()["decisions"][0]["advice"]["fresh_suite"] == true
    };
    assert_eq!(["gaffke", "bounded"].map(is_fresh), [true, false]);
}

#[test]
fn the_sharp_method_uses_the_side_that_was_observed() {
    let candidate = cases(50, |index| if index < 5 { json!({"error": "down"}) } else { ok(true) });
    let policy = format!("difference_method: gaffke_paired_difference@1\nsuite_size: 50\n{NOT_WORSE}");
    let errored = Folder::with(&candidate, &cases(50, |index| ok(index >= 5)), &policy).json();
    let tied = Folder::with(&cases(50, |_| ok(true)), &cases(50, |_| ok(true)), &policy).json();
    assert_eq!(bounds(&errored["differences"][0])[0], bounds(&tied["differences"][0])[0]);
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
fn a_median_that_is_tied_on_the_line_can_still_pass() {
    let policy = "rules: [{id: r, kind: non_inferiority, metric: output_tokens_p50, direction: max, margin: 2}]";
    let suite = |size| {
        let run = |extra: [usize; 5]| cases(size, move |index| json!({"output_tokens": 10 + extra[index % 5]}));
        Folder::with(&run([0, 2, 2, 2, 3]), &run([0; 5]), policy).json()["decisions"][0].take()
    };
    let size = suite(10)["advice"]["total_cases"].as_u64().unwrap();
    assert_eq!(suite(size.next_multiple_of(5) as usize)["state"], "PASS");
}
