//! The engine at its thresholds, and the counts that no report shows in full.
use marginal::base::pairs::{Changes, Side, Sides};
use marginal::compare::{Counts, Reason};
use marginal::pairing::Unknowns;
use marginal::stats::{Interval, Method};
use marginal::{Comparison, PolicyFile, Progress};
use serde_json::{Value, json};

use crate::support::{Attempt, Folder, NOT_WORSE, attempt, cases, compare, ok, pairs_of};

fn rule(more: &str) -> String {
    format!("rules: [{{id: r, kind: non_inferiority, metric: x, margin: 0.5, {more}}}]")
}

fn decided(candidate: &[Value], baseline: &[Value], policy: &str) -> Comparison {
    Folder::with(candidate, baseline, policy).decided()
}

/// Forty cases, of which the candidate errored on the first four.
fn with_errors() -> Vec<[Attempt; 2]> {
    (0..40).map(|case| [attempt(case, (case >= 4).then_some(1.0)), attempt(case, 1.0)]).collect()
}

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
fn an_excluded_case_costs_nothing() {
    let run = |count| cases(count, |index| if index < 30 { ok(index > 2) } else { json!({"excluded": "n/a"}) });
    let [with, without] = [40, 30].map(|count| decided(&run(count), &run(count), NOT_WORSE).decisions[0].interval);
    assert_eq!(with, without);
}

#[test]
fn every_count() {
    // Each case's two attempts: passed, failed, errored or unscored.
    let run = |cases: &str, changed: bool| {
        let attempts = cases
            .split(' ')
            .enumerate()
            .flat_map(|(id, case)| case.chars().enumerate().map(move |attempt| (id, attempt)));
        let row = |(id, (replicate, fate)): (usize, (usize, char))| {
            let (value, input) = ((fate != 'u').then_some(fate == 'p'), changed && id == 0);
            json!({"id": id, "replicate": replicate, "input": input, "error": fate == 'e', "scores": {"ok": value}})
        };
        Vec::from_iter(attempts.map(row))
    };
    let (ours, theirs) =
        ("pp pp pp ff pp pf pf ff pu pe uu eu pp pf uu", "pp pp pp ff ff pp pf pp pp pp pp pp ff ff uu");
    let counts = |better: &str| {
        let rule = "rules: [{id: r, kind: superiority, metric: ok}]";
        let policy = format!("metrics: {{ok: {{on_error: fail, better: {better}}}}}\n{rule}");
        decided(&run(ours, true), &run(theirs, false), &policy).differences[0].counts
    };
    let expected = Counts {
        paired: 12,
        missing: 3,
        excluded: 0,
        changed: 1,
        partial: 2,
        flaky: 4,
        higher: Sides { candidate: 3, baseline: 4 },
        flips: Changes { improved: 3, regressed: 4 },
        flaky_flips: Changes { improved: 1, regressed: 2 },
        counted_errors: Sides { candidate: 2, baseline: 0 },
        both_zero: 1,
        both_one: 3,
    };
    assert_eq!(counts("higher"), expected);
    assert_eq!((counts("lower").higher, counts("lower").flips), ([3, 2].into(), [2, 3].into()));
    let is_whole = |value| compare(&pairs_of([[2.0, 3.0], [value, 1.0]]), &rule("")).differences[0].all_whole;
    assert_eq!([4.0, 4.5].map(is_whole), [true, false]);
}

#[test]
fn only_what_still_holds_is_reused() {
    let first = compare(&with_errors(), &rule(""));
    for (setting, is_reused) in
        [("", true), ("confidence_level: 0.9", false), ("metrics: {x: {on_error: fail}}", false)]
    {
        let policy = PolicyFile::new("p", format!("{setting}\n{}", rule("min_support: 3"))).parse().unwrap();
        let next = Comparison::new(first.runs(), policy, Some(&first)).unwrap();
        assert_eq!(std::sync::Arc::ptr_eq(&first.differences[0], &next.differences[0]), is_reused, "{setting}");
    }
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
fn a_subset_is_short_of_what_the_smaller_run_planned() {
    let run = |planned, count| [vec![json!({"run": {"suite_size": planned}})], cases(count, |_| ok(true))].concat();
    let policy = format!("unpaired_cases: exclude\n{NOT_WORSE}");
    for [ours, theirs] in [[run(30, 25), run(100, 100)], [run(100, 100), run(30, 25)]] {
        assert_eq!(decided(&ours, &theirs, &policy).pairing.never_run, 5);
    }
}

#[test]
fn a_case_is_found_by_its_key_and_named_by_the_run_that_has_it() {
    let all = cases(30, |_| ok(true));
    let pairing = decided(&all[..20], &all[10..], NOT_WORSE).pairing;
    assert!(pairing.cases().all(|case| pairing.find(pairing.key(case)) == Some(case)));
    assert_eq!(pairing.find(marginal::run::CaseKey::of(b"q30")), None);
    assert_eq!(pairing.cases().filter(|&case| pairing.first_row(case).0 == Side::Candidate).count(), 10);
    assert_eq!(pairing.cases().map(|case| pairing.id(case)).collect::<std::collections::BTreeSet<_>>().len(), 30);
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
fn the_other_methods_are_those_that_fit() {
    let others = |pairs: &[_], settings: &str| {
        let difference = compare(pairs, &format!("{settings}\n{}", rule(""))).decisions[0].difference.clone();
        difference.other_methods().into_iter().map(|(method, _)| Method::short_name(method)).collect::<Vec<_>>()
    };
    assert_eq!(others(&with_errors(), ""), ["conditional", "gaffke"]);
    assert_eq!(others(&with_errors(), "metrics: {x: {range: [0, 2]}}"), ["gaffke"]);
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
fn no_pairs_have_no_levels_and_groups_of_one_are_no_groups() {
    let unpaired = compare(&[[attempt(0, None), attempt(0, 1.0)]], &rule(""));
    assert_eq!(unpaired.differences[0].levels, None);
    let run = cases(4, |index| json!({"group_id": index / 2, "excluded": index % 2 == 0, "scores": {"ok": true}}));
    assert_eq!(decided(&run, &run, NOT_WORSE).differences[0].groups, None);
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
