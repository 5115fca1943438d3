//! Rules on slices, and the correction of a family's FAILs.

use marginal::Progress;
use marginal::compare::Reason;
use serde_json::json;

use crate::builders::decided;
use crate::support::{Folder, NOT_WORSE, cases, compare, pairs_of};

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
fn a_family_corrects_its_own_fails_and_no_others() {
    let pairs = pairs_of((0..100).map(|case| [f64::from(case >= 40), 1.0]));
    let decide = |weak: f64, family: &str| {
        let rule = |(id, margin)| format!("{{id: {id}, kind: non_inferiority, metric: x, margin: {margin}}}");
        let rules = [("a", 0.01), ("b", 0.01), ("weak", weak), ("c", 0.9), ("d", 0.9)].map(rule).join(", ");
        compare(&pairs, &format!("rules: [{rules}]\nfamilies: [{{id: f, rules: [{family}]}}]")).decisions
    };
    let just_failed = -decide(0.01, "c")[2].interval.upper - 1e-6;
    assert_eq!(decide(just_failed, "a, c, d")[2].reasons, [Reason::UpperBoundBelowMargin]);
    let corrected = decide(just_failed, "a, b, weak, c, d");
    assert_eq!(corrected[2].reasons, [Reason::FamilyCorrectionWithheld]);
    assert_eq!(
        corrected.iter().map(|decision| (0.05 / decision.alpha).round()).collect::<Vec<_>>(),
        [5.0, 5.0, 3.0, 1.0, 1.0]
    );
}

#[test]
fn slices_come_worst_first_and_only_for_keys_that_sort_cases() {
    let run = |is_candidate: bool| {
        cases(60, |index| {
            let metadata =
                json!({"topic": index % 3, "half": index / 2, "nearly_own": index.min(30), format!("own{index}"): 1});
            json!({"scores": {"ok": is_candidate && index / 3 < [5, 1, 9][index % 3]}, "metadata": metadata})
        })
    };
    for (better, expected) in [("higher", "102"), ("lower", "201")] {
        let policy =
            format!("metrics: {{ok: {{better: {better}}}}}\nrules: [{{id: r, kind: superiority, metric: ok}}]");
        let comparison = decided(&run(true), &run(false), &policy);
        let slices = comparison.differences[0].by_slice("topic", &Progress::default());
        assert_eq!(String::from_iter(slices.iter().filter_map(|slice| slice.scope.to_string().pop())), expected);
        assert_eq!(comparison.pairing.slicing_keys().0, ["half", "topic"]);
    }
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
fn a_case_that_errored_with_no_metadata_is_missing_in_every_slice() {
    let run = cases(300, |index| {
        if index < 200 { json!({"metadata": {"lang": "fa"}, "scores": {"ok": true}}) } else { json!({"error": "down"}) }
    });
    let policy = NOT_WORSE.replace("}", ", scope: slice/metadata.lang=fa, min_support: 30}");
    let report = Folder::with(&run, &run, &policy).json();
    assert_eq!((&report["differences"][1]["missing"], &report["gate"]["exit_code"]), (&json!(100), &json!(3)));
}

#[test]
fn advice_on_a_slice_counts_its_own_cases_and_says_so() {
    by_language([0; 3], "")
        .compare()
        .says("(107 in total at 0% discordance); that counts the slice's cases, in a suite of about 321");
}
