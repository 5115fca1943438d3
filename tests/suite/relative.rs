//! Margins that are a share of the baseline's mean.

use serde_json::{Value, json};

use crate::driver::Driver;
use crate::support::{Folder, cases};

const RULE: &str = "rules:\n  - {id: bill, kind: non_inferiority, metric: cost_mean, direction: max, relative_margin: 0.25, allow_approximate: true}\n";

fn costing(factor: f64) -> Vec<Value> {
    cases(
        200,
        |index| json!({"cost_usd": factor * (1 + index % 3) as f64 / 200.0, "scores": {"gap": index as f64 - 5.0}}),
    )
}

#[test]
fn the_subject_is_the_ratio_of_the_means_and_every_report_gives_the_totals() {
    let folder = Folder::with(&costing(1.2), &costing(1.0), RULE);
    folder.compare().exits(0).says("cost_mean: +20.0% [+20.0, +20.0]").says("maximum increase 25%");
    for format in ["text", "html", "junit", "markdown"] {
        let printed = folder.on_runs("compare", &["--format", format]).out.replace('\\', "");
        assert!(printed.contains("Total cost: candidate $2.39 · baseline $1.99"), "{printed}");
    }
    let report = folder.json();
    assert_eq!(
        (&report["baseline"]["total_cost_usd"], &report["decisions"][0]["relative_margin"]),
        (&json!(1.995), &json!(0.25))
    );
    Folder::with(&costing(1.3), &costing(1.0), RULE).compare().exits(1);
    Folder::with(&costing(0.0), &costing(0.0), RULE).compare().exits(0);
    Folder::with(&costing(1.0), &costing(0.0), RULE).compare().exits(3);
}

#[test]
fn allow_approximate_serves_its_own_rule_only() {
    let other = "  - {id: each, kind: non_inferiority, metric: cost_mean, direction: max, margin: 0.5}\n";
    let folder = Folder::with(&costing(1.2), &costing(1.0), &format!("{RULE}{other}"));
    let report = folder.json();
    assert_eq!([0, 1].map(|rule| report["decisions"][rule]["state"].clone()), ["PASS", "MANUAL_REVIEW"]);
    folder.write("base.yaml", RULE.replace("0.25, allow_approximate: true", "0.1"));
    folder
        .on_runs("compare", &["--base-policy", "base.yaml"])
        .says("bill relative_margin 0.1 → 0.25")
        .says("bill allow_approximate false → true");
}

#[test]
fn what_would_pass_anything_is_refused() {
    for (from, to, said) in [
        ("0.25", "25", "for 25%, write 0.25"),
        ("0.25", "0.25, margin: 1", "both a `margin` and a `relative_margin`"),
        ("cost_mean", "cost_p50", "is for a mean"),
        ("cost_mean", "gap", "has negative values"),
        ("direction: max, ", "", "add `direction: max`"),
        ("direction: max, relative_margin: 0.25", "direction: min, relative_margin: 1", "would pass any fall"),
    ] {
        Folder::with(&costing(1.0), &costing(1.0), &RULE.replace(from, to))
            .compare()
            .is_refused(&["compare.yaml:2", said]);
    }
}

#[test]
fn it_is_tuned_in_percent_and_saved_under_its_own_key() {
    let mut driver = Driver::new(Folder::with(&costing(1.3), &costing(1.0), RULE), 100, 30);
    driver.shows("BLOCK · exit 1").press("b").shows("no break-even").hides("unsaved");
    driver.press("m35%\n").shows("ALLOW").shows("Loosened: bill margin 25 → 35%").press("w");
    assert_eq!(
        driver.folder.read("compare.yaml"),
        RULE.replace("0.25", "0.35").replace("}\n", "}  # relative_margin was 0.25\n")
    );
    driver.press("m40\nw");
    assert!(driver.folder.read("compare.yaml").ends_with("# relative_margin was 0.25, then 0.35\n"));
}

#[test]
fn every_repeat_of_an_input_is_paid_for() {
    let run = |repeat_cost: f64| {
        cases(600, |index| json!({"input": index.min(500), "cost_usd": if index < 500 { 0.01 } else { repeat_cost }}))
    };
    Folder::with(&run(0.2), &run(0.01), RULE).compare().says("cost_mean: +316.7%").exits(3);
    Folder::with(&run(0.01), &run(0.01), RULE).compare().exits(0);
}
