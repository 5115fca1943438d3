//! Runs of part of a suite, planned or not.

use rand::RngExt;
use serde_json::{Value, json};

use crate::builders::{compared_with, decided, passing, under};
use crate::support::{Folder, NOT_WORSE, attempt, cases, generator, ok, run_of};

#[test]
fn a_policys_suite_size_does_not_shrink_the_one_that_a_run_declares() {
    let run = under(json!({"suite_size": 1000}), passing());
    let with = |settings: &str| Folder::with(&run, &run, &format!("{settings}\n{NOT_WORSE}")).compare();
    with("suite_size: 400").exits(3).says("600 missing");
    with("suite_size: 1200").says("800 missing");
    with("unpaired_cases: exclude").says("600 missing");
    with("unpaired_cases: exclude\nsuite_size: 400").exits(3).says("600 missing");
}

#[test]
fn a_misspelt_guard_in_a_header_is_refused() {
    for header in [json!({"suite_sise": 900}), json!({"judge": "small"}), json!({"Metrics": {}})] {
        Folder::with(&under(header, passing()), &passing(), NOT_WORSE)
            .compare()
            .is_refused(&["candidate.jsonl:1", "unknown key"]);
    }
    Folder::with(&under(json!({"metric": "ok", "scorers": ["exact"]}), passing()), &passing(), NOT_WORSE)
        .compare()
        .exits(0);
}

#[test]
fn a_subset_is_short_of_what_the_smaller_run_planned() {
    let run = |planned, count| [vec![json!({"run": {"suite_size": planned}})], cases(count, |_| ok(true))].concat();
    let policy = format!("unpaired_cases: exclude\n{NOT_WORSE}");
    for [ours, theirs] in [[run(30, 25), run(100, 100)], [run(100, 100), run(30, 25)]] {
        assert_eq!(decided(&ours, &theirs, &policy).pairing.never_run, 5);
    }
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
        compared_with(&chosen, &whole, exclude).exits(4).says("subset_chosen_by_outcome").says("baseline's mean");
    }
    compared_with(&whole, &subset(&|index| index % 10 >= 3), exclude).exits(4).says("candidate's mean");
    compared_with(&subset(&|index| index < 400), &whole, exclude).exits(0);
    // A harder topic: 55% against 74% on the rest.
    compared_with(&subset(&|index| index % 10 < 3 && index < 300 || index % 10 >= 3 && index < 160), &whole, exclude)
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
