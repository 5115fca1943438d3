//! A case that was run several times counts once, and what it lost is bounded.

use marginal::Interval;
use marginal::compare::Reason;
use marginal::internals::pairing::Unknowns;
use serde_json::{Value, json};

use crate::builders::{FAIL, PASS, bounds, decided, rule};
use crate::support::{Attempt, Folder, NOT_WORSE, attempt, cases, compare, ok};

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

#[test]
fn a_replicate_that_one_run_lost_is_bounded() {
    let run = |count: &dyn Fn(usize) -> usize| {
        let attempts = (0..400).flat_map(|id| (0..count(id)).map(move |replicate| (id, replicate)));
        Vec::from_iter(
            attempts.map(|(id, replicate)| json!({"id": id, "replicate": replicate, "scores": {"ok": true}})),
        )
    };
    let partial = |ours: &dyn Fn(usize) -> usize, theirs: &dyn Fn(usize) -> usize| {
        Folder::with(&run(ours), &run(theirs), NOT_WORSE).json()["differences"][0]["partial"].clone()
    };
    let lost_in = |cases: usize| move |id| if id < cases { 1 } else { 3 };
    let folder = Folder::with(&run(&lost_in(100)), &run(&|_| 3), NOT_WORSE);
    folder.compare().exits(3);
    folder.on_runs("cases", &["--metric", "ok", "--show", "partial"]).says("candidate: a replicate is not in the run");
    assert_eq!(partial(&lost_in(300), &|_| 3), 300);
    assert_eq!(partial(&|_| 5, &lost_in(100)), 400);
    assert_eq!(partial(&lost_in(300), &|_| 2), 300);
    assert_eq!(partial(&lost_in(200), &lost_in(250)), 50);
    let mut holed = run(&|_| 3);
    holed.retain(|row| (row["id"].as_u64().unwrap() + row["replicate"].as_u64().unwrap()) % 3 > 0);
    assert_eq!(Folder::with(&holed, &run(&|_| 3), NOT_WORSE).json()["differences"][0]["partial"], 400);
    // These were planned so.
    assert_eq!(partial(&|_| 1, &|_| 3), 0);
    assert_eq!(partial(&lost_in(100), &lost_in(100)), 0);
}

#[test]
fn a_method_that_drops_what_is_missing_has_lost_a_partial_case_too() {
    let row = |index: usize, value| Attempt { replicate: Some(index as u32 % 2), ..attempt(index / 2, value) };
    let pairs: Vec<_> = (0..40).map(|index| [row(index, (index > 2).then_some(7.0)), row(index, Some(7.0))]).collect();
    let reason =
        |more| compare(&pairs, &format!("allow_approximate_methods: true\n{}", rule(more))).decisions[0].reasons[0];
    assert_eq!(
        ["", "max_missing_fraction: 0.09", "max_missing_fraction: 0.1"].map(reason),
        [Reason::MissingnessUnbounded, Reason::MissingnessExceedsPolicy, Reason::LowerBoundAboveMargin]
    );
}

#[test]
fn a_lost_replicate_ranges_over_a_scale_that_does_not_start_at_zero() {
    let row = |index: usize, value| Attempt { replicate: Some(index as u32 % 4), ..attempt(index / 4, value) };
    let with = |first: Option<f64>| {
        let pairs: Vec<_> = (0..80)
            .map(|index| [row(index, if index == 0 { first } else { Some(4.0) }), row(index, Some(3.0))])
            .collect();
        compare(&pairs, &format!("metrics: {{x: {{range: [2, 5]}}}}\n{}", rule(""))).decisions[0].interval
    };
    assert_eq!(with(None), Interval::new(with(Some(2.0)).lower, with(Some(5.0)).upper));
}

#[test]
fn a_quantile_takes_every_replicate_and_can_resolve_what_is_missing() {
    let row = |index: usize, value: f64| Attempt { replicate: Some(index as u32 % 2), ..attempt(index / 2, value) };
    let mut pairs: Vec<_> =
        (0..60).map(|index| [row(index, (index % 2 * 100 + index) as f64), row(index, 0.0)]).collect();
    (0..10).for_each(|index| pairs[index][0].value = None);
    let median = |pairs: &[_]| compare(pairs, &rule("").replace("x,", "x_p50,")).decisions[0].difference.clone();
    let (whole, observed) = (median(&pairs), median(&pairs[10..]));
    assert_eq!((whole.estimate, whole.levels), (Some(58.0), Some([58.0, 0.0].into())));
    assert_eq!(whole.interval_if(whole.methods, Unknowns::Dropped), observed.interval);
    let [lowest, highest] = [Unknowns::Lowest, Unknowns::Highest].map(|way| whole.interval_if(whole.methods, way));
    assert_eq!(Interval::new(lowest.lower, highest.upper), whole.interval);
}

#[test]
fn an_input_that_only_one_runs_replicates_record_is_no_change() {
    let run = |input: Value| {
        Vec::from_iter(
            (0..2).map(|replicate| json!({"id": 1, "replicate": replicate, "input": input, "scores": {"ok": true}})),
        )
    };
    assert_eq!(decided(&run(json!("a")), &run(Value::Null), NOT_WORSE).pairing.changed_count, 0);
}

#[test]
fn replicates_exclude_a_case_only_if_they_all_do() {
    let excluded = |second: Value| {
        let scores = [json!({"excluded": "n/a"}), second].into_iter().enumerate();
        let run = Vec::from_iter(
            scores.map(|(replicate, ok)| json!({"id": 1, "replicate": replicate, "scores": {"ok": ok}})),
        );
        let run = [run, cases(1, |_| ok(true))].concat();
        decided(&run, &run, NOT_WORSE).differences[0].counts.excluded
    };
    assert_eq!([json!({"excluded": "n/a"}), Value::Null].map(excluded), [1, 0]);
}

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
fn every_replicates_input_counts_toward_a_changed_suite() {
    let candidate = cases(50, |_| json!({"input": "new", "scores": {"ok": true}}));
    let errored = cases(50, |_| json!({"replicate": 0, "error": "down"}));
    let baseline = [errored, cases(50, |_| json!({"replicate": 1, "input": "old", "scores": {"ok": false}}))].concat();
    Folder::with(&candidate, &baseline, NOT_WORSE).compare().says("suite_mismatch").exits(4);
}
