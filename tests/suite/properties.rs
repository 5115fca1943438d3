//! What must hold of any two runs.

use std::sync::Arc;

use marginal::Interval;
use marginal::compare::Comparison;
use marginal::policy::{Edit, State};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;

use crate::support::{Attempt, attempt, compare, generator, run_of};

#[derive(Clone, Debug)]
struct Suite {
    pairs: Vec<[Attempt; 2]>,
    settings: String,
}

impl Suite {
    fn policy(&self, rule: &str) -> String {
        format!("{}\nrules: [{{id: r, {rule}}}]", self.settings)
    }

    fn interval(&self, metric: &str) -> Interval {
        compare(&self.pairs, &self.policy(&format!("kind: superiority, metric: {metric}"))).decisions[0].interval
    }
}

/// Rates or scores, with errors, and plain, in groups or in replicates, under one of `methods`.
fn suites(methods: &'static [&'static str]) -> impl Strategy<Value = Suite> {
    let value = || prop::option::weighted(0.93, 0.0..=1.0f64);
    let parts = (prop::collection::vec([value(), value()], 1..70), any::<bool>(), 0..3, prop::sample::select(methods));
    parts.prop_map(|(values, is_rate, structure, method)| {
        let row = |index: usize, value: Option<f64>| {
            let plain = attempt(index, value.map(|value| if is_rate { value.round() } else { value }));
            match structure {
                0 => plain,
                1 => Attempt { group: Some(index / 3), ..plain },
                _ => Attempt { case: index / 3, replicate: Some(index as u32 % 3), ..plain },
            }
        };
        let pairs: Vec<_> =
            values.iter().enumerate().map(|(index, values)| values.map(|value| row(index, value))).collect();
        let range = if is_rate { "" } else { "metrics: {x: {range: [0, 1]}}" };
        let size = pairs[pairs.len() - 1][0].case + 2;
        Suite {
            pairs,
            settings: format!(
                "difference_method: {method}_paired_difference@1\nsuite_size: {size}\ngroup_weight: equal\n{range}"
            ),
        }
    })
}

const ALL: &[&str] = &["bounded", "conditional_exact", "gaffke"];

fn close(a: Interval, b: Interval) -> bool {
    [(a.lower, b.lower), (a.upper, b.upper)].iter().all(|(a, b)| a == b || (a - b).abs() < 1e-9)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn row_order_changes_nothing(suite in suites(ALL), seed: u64) {
        let first = compare(&suite.pairs, &suite.policy("kind: superiority, metric: x_p50"));
        let shuffled = [0, 1].map(|side| {
            let mut rows: Vec<_> = suite.pairs.iter().map(|pair| pair[side]).collect();
            rows.shuffle(&mut generator(seed ^ side as u64));
            run_of(&rows)
        });
        let second = Comparison::new(&shuffled, first.policy.clone(), None).unwrap();
        prop_assert_eq!(first.id(), second.id());
        for (first, second) in first.differences.iter().zip(&second.differences) {
            prop_assert_eq!((first.estimate, first.interval, first.levels, first.counts), (second.estimate, second.interval, second.levels, second.counts));
        }
    }

    #[test]
    fn swapping_the_runs_mirrors_the_interval(suite in suites(ALL)) {
        let swapped = Suite { pairs: suite.pairs.iter().map(|&[ours, theirs]| [theirs, ours]).collect(), ..suite.clone() };
        for (ours, theirs) in [("x", "x"), ("x_p70_of_differences", "x_p30_of_differences"), ("x_p60_shift", "x_p60_shift")] {
            prop_assert!(close(suite.interval(ours), swapped.interval(theirs).mirrored()), "{}", ours);
        }
    }

    #[test]
    fn losing_a_value_never_narrows_the_interval(suite in suites(&["bounded", "gaffke"]), row: prop::sample::Index, side in 0..2usize) {
        let mut lossy = suite.clone();
        lossy.pairs[row.index(suite.pairs.len())][side].value = None;
        for metric in ["x", "x_p50", "x_p50_shift"] {
            let (before, after) = (suite.interval(metric), lossy.interval(metric));
            prop_assert!(after.lower <= before.lower + 1e-9 && before.upper <= after.upper + 1e-9, "{}: {:?} became {:?}", metric, before, after);
        }
    }

    #[test]
    fn a_wider_margin_keeps_a_pass_and_computes_no_interval(
        suite in suites(ALL),
        kind in prop::sample::select(&["equivalence", "non_inferiority", "non_inferiority, direction: max"][..]),
    ) {
        let mut comparison = compare(&suite.pairs, &suite.policy(&format!("kind: {kind}, metric: x, margin: 0.01")));
        for margin in (1..20).map(|step| f64::from(step) / 20.0) {
            let mut policy = comparison.policy.clone();
            Edit::Margin { rule: "r".into(), margin }.apply(&mut policy);
            let wider = Comparison::new(comparison.runs(), policy, Some(&comparison)).unwrap();
            let (before, after) = (&comparison.decisions[0], &wider.decisions[0]);
            prop_assert!(Arc::ptr_eq(&before.difference, &after.difference));
            prop_assert!(before.state != State::Pass || after.state == State::Pass);
            let break_even = after.break_even_margin().filter(|_| after.rests_on_interval);
            prop_assert_eq!(after.state == State::Pass, break_even.is_some_and(|break_even| margin > break_even));
            comparison = wider;
        }
    }
}
