//! A score's direction and range, where the files and the policy disagree about them.

use serde_json::json;

use crate::builders::{compared_with, passing, under};
use crate::support::{Folder, NOT_WORSE, cases, ok};

#[test]
fn a_limit_on_a_gain_is_no_rule_by_itself() {
    let [slow, quick] = [900, 100].map(|latency| cases(50, |_| json!({"latency_ms": latency})));
    let rule = |id, way| {
        format!("  - {{id: {id}, kind: non_inferiority, metric: latency_p50, direction: {way}, margin: 5}}\n")
    };
    let folder = Folder::with(&slow, &quick, &format!("rules:\n{}", rule("a", "min")));
    folder.compare().is_refused(&["compare.yaml:2", "any rise would pass", "direction: max"]);
    folder.write("compare.yaml", format!("rules:\n{}{}", rule("a", "min"), rule("b", "max")));
    folder.compare().exits(1);
}

#[test]
fn a_candidate_cannot_declare_its_own_fall_a_gain() {
    let fallen = under(json!({"metrics": {"ok": {"better": "lower"}}}), cases(400, |index| ok(index < 200)));
    let rules = "rules: [{id: better, kind: superiority, metric: ok}]";
    Folder::with(&fallen, &passing(), rules).compare().is_refused(&["only the candidate's file"]);
    Folder::with(&fallen, &passing(), &format!("metrics: {{ok: {{better: lower}}}}\n{rules}")).compare().exits(0);
    Folder::with(&passing(), &fallen, rules).compare().exits(1);
}

#[test]
fn shares_are_not_decided_on_a_margin_in_points() {
    let scored = |values: [f64; 2]| cases(400, |index| json!({"scores": {"f1": values[index % 2]}}));
    let policy = "metrics: {f1: {range: [0, 100]}}\nrules: [{id: r, kind: non_inferiority, metric: f1, margin: 5}]";
    Folder::with(&scored([0.1, 0.2]), &scored([0.9, 1.0]), policy).compare().is_refused(&["compare.yaml:1", "shares"]);
    Folder::with(&scored([0.1, 0.2]), &scored([0.9, 90.0]), policy).compare().exits(1);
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
fn a_summary_that_does_not_come_out_needs_review_until_it_is_accepted() {
    let stating = |mismatch: Option<f64>| {
        let figure = json!({"name": "accuracy", "stated": 0.6, "mismatch": mismatch});
        under(json!({"score_facts": {"tool_figures": {"ok": figure}}}), cases(300, |_| ok(true)))
    };
    let plain = cases(300, |_| ok(true));
    compared_with(&stating(Some(1.0)), &plain, "block_on: [FAIL]")
        .exits(4)
        .says("summary_mismatch")
        .says("`accuracy` as 0.6000, and its cases give 1.0000");
    compared_with(&stating(Some(1.0)), &plain, "metrics: {ok: {accept_summary_mismatch: true}}").exits(0);
    compared_with(&plain, &stating(None), "").exits(0).says("the tool's own summary says baseline 60.0%");
}

#[test]
fn a_value_a_billionth_past_its_range_is_on_the_end() {
    let run = |top: f64| cases(300, |index| json!({"scores": {"ok": if index == 0 { top } else { 0.5 }}}));
    let range = "metrics: {ok: {range: [0, 1]}}";
    compared_with(&run(1.0 + 1e-9), &run(-1e-9), range).exits(0);
    compared_with(&run(1.0 + 2e-9), &run(0.0), range).is_refused(&["outside its declared range"]);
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
