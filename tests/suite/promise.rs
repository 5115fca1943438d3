//! The promise: a rule that is false PASSes at most α/2 of the time, whatever the missing cases would have been.
//!
//! `TRIALS=4000 cargo test promise -- --nocapture` runs the simulations at length and prints their rates.
use marginal::Interval;
use marginal::internals::stats::{FlipCounts, MeanMethod, RateSample, Sample};
use marginal::policy::State;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use statrs::function::factorial::ln_factorial;

use crate::support::{Attempt, attempt, compare, pairs_of};
use crate::trials::{assert_caught, assert_keeps};

const SIDE: f64 = 0.025;

/// The largest chance, over a grid of true shares, that the interval lies wholly on one side of the truth.
fn worst_error(size: u64, interval: impl Fn(FlipCounts) -> Interval + Sync) -> f64 {
    let outcomes: Vec<_> = (0..=size)
        .flat_map(|up| (0..=size - up).map(move |down| FlipCounts { up, down, same: size - up - down }))
        .collect();
    let intervals: Vec<_> = outcomes.par_iter().map(|&outcome| interval(outcome)).collect();
    let shares: Vec<_> = [0.001, 0.01, 0.02, 0.03, 0.0501, 0.075]
        .into_iter()
        .chain((0..=20).map(|step| f64::from(step) / 20.0))
        .collect();
    let truths =
        shares.iter().flat_map(|&up| shares.iter().map(move |&down| (up, down))).filter(|(up, down)| up + down <= 1.0);
    let error = |(up, down): (f64, f64)| {
        let mut sides = [0.0; 2];
        for (outcome, interval) in outcomes.iter().zip(&intervals).filter(|(_, interval)| !interval.contains(up - down))
        {
            let parts = [(outcome.up, up), (outcome.down, down), (outcome.same, (1.0 - up - down).max(0.0))];
            let chance: f64 =
                parts.map(|(count, share)| share.powi(count as i32) / ln_factorial(count).exp()).iter().product();
            sides[usize::from(interval.lower > up - down)] += chance * ln_factorial(size).exp();
        }
        f64::max(sides[0], sides[1])
    };
    truths.map(error).fold(0.0, f64::max)
}

#[test]
fn no_exact_method_errs_on_a_side_more_than_promised_on_any_rate() {
    for method in MeanMethod::ALL {
        for size in [1, 2, 5, 12, 21, 34, 47, 60] {
            let error = worst_error(size, |tally| RateSample::new(method, tally).interval(2.0 * SIDE));
            println!("{} on {size}: {error:.5}", method.id());
            assert!(error <= SIDE + 1e-9, "{method:?} errs {error} of the time on {size} cases");
        }
    }
}

fn normal_interval(differences: &[f64]) -> Interval {
    let size = differences.len() as f64;
    let mean = differences.iter().sum::<f64>() / size;
    let reach =
        1.96 * (differences.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (size - 1.0) / size).sqrt();
    Interval::new(mean - reach, mean + reach)
}

#[test]
fn the_enumeration_catches_a_normal_interval() {
    let normal = |tally: FlipCounts| {
        normal_interval(
            &[(1.0, tally.up), (-1.0, tally.down), (0.0, tally.same)]
                .map(|(value, count)| vec![value; count as usize])
                .concat(),
        )
    };
    assert!(worst_error(34, normal) > 0.17);
}

#[test]
fn the_trials_tell_two_and_a_half_percent_from_three_and_a_half() {
    for stream in 0..20 {
        let coin = |chance| move |rng: &mut ChaCha8Rng| (0..=stream).fold(false, |_, _| rng.random_bool(chance));
        assert_keeps("a coin of 2.5%", coin(0.025));
        assert_caught("a coin of 3.5%", coin(0.035));
    }
}

/// Whether a non-inferiority rule passes though the true difference, a loss, is just past its margin.
fn falsely_passes(pairs: &[[Attempt; 2]], settings: &str, metric: &str, truth: f64) -> bool {
    let rule =
        format!("rules: [{{id: r, kind: non_inferiority, metric: {metric}, margin: {}}}]", -truth * (1.0 - 1e-6));
    compare(pairs, &format!("{settings}\n{rule}")).decisions[0].state == State::Pass
}

fn mean_methods(size: usize) -> [(&'static str, String); 2] {
    let range = "metrics: {x: {range: [0, 1]}}";
    [
        ("betting", range.into()),
        ("gaffke", format!("{range}\ndifference_method: gaffke_paired_difference@1\nsuite_size: {size}")),
    ]
}

type Draw = fn(&mut ChaCha8Rng) -> [f64; 2];

fn rare_loss(rng: &mut ChaCha8Rng) -> [f64; 2] {
    [f64::from(!rng.random_bool(0.05)), 1.0]
}

fn coin_flip(rng: &mut ChaCha8Rng) -> [f64; 2] {
    if rng.random_bool(0.45) { [1.0, 0.0] } else { [0.0, 1.0] }
}

/// Each with its true mean difference.
const SHAPES: [(&str, Draw, f64); 5] = [
    ("rare loss", rare_loss, -0.05),
    ("two ends", coin_flip, -0.1),
    ("small gain, rare disaster", |rng| if rng.random_bool(0.1) { [0.0, 1.0] } else { [0.55, 0.5] }, -0.055),
    ("skewed", |rng| [1.0 - rng.random::<f64>().powi(9), 1.0], -0.1),
    ("smooth", |rng| [0.8 * rng.random::<f64>(), rng.random()], -0.1),
];

#[test]
fn scores() {
    for (shape, draw, truth) in SHAPES {
        for size in [34, 150] {
            for (method, settings) in mean_methods(size) {
                assert_keeps(&format!("{method}, {shape}, {size}"), |rng| {
                    falsely_passes(&pairs_of((0..size).map(|_| draw(rng))), &settings, "x", truth)
                });
            }
        }
    }
    assert_caught("normal, rare loss, 34", |rng| {
        normal_interval(&(0..34).map(|_| rare_loss(rng)).map(|[ours, theirs]| ours - theirs).collect::<Vec<_>>()).lower
            > -0.05
    });
}

#[test]
fn failures_that_go_missing() {
    let hidden = |rng: &mut ChaCha8Rng| {
        let mut pairs = pairs_of((0..200).map(|_| rare_loss(rng)));
        pairs.iter_mut().for_each(|[ours, _]| ours.value = ours.value.filter(|&value| value == 1.0));
        pairs
    };
    let conditional = ("conditional", "difference_method: conditional_exact_paired_difference@1".into());
    for (method, settings) in mean_methods(200).into_iter().chain([conditional]) {
        assert_keeps(&format!("{method}, failures missing"), |rng| falsely_passes(&hidden(rng), &settings, "x", -0.05));
    }
    assert_caught("missing pairs dropped", |rng| {
        falsely_passes(
            &hidden(rng).into_iter().filter(|[ours, _]| ours.value.is_some()).collect::<Vec<_>>(),
            "",
            "x",
            -0.05,
        )
    });
}

/// Forty independent draws, each repeated ten times, and marked by `mark` with the draw's and the repeat's number.
fn repeated(rng: &mut ChaCha8Rng, mark: fn(Attempt, usize, usize) -> Attempt) -> Vec<[Attempt; 2]> {
    let draws: Vec<_> = (0..40).map(|_| coin_flip(rng)).collect();
    (0..400).map(|case| draws[case / 10].map(|value| mark(attempt(case, value), case / 10, case % 10))).collect()
}

#[test]
fn groups_and_replicates() {
    let grouped = |attempt, group, _| Attempt { group: Some(group), ..attempt };
    let replicated = |attempt, case, replicate| Attempt { case, replicate: Some(replicate as u32), ..attempt };
    for ((method, in_groups), (_, in_replicates)) in mean_methods(400).into_iter().zip(mean_methods(40)) {
        assert_keeps(&format!("{method}, groups"), |rng| {
            falsely_passes(&repeated(rng, grouped), &in_groups, "x", -0.1)
        });
        assert_keeps(&format!("{method}, replicates"), |rng| {
            falsely_passes(&repeated(rng, replicated), &in_replicates, "x", -0.1)
        });
        assert_keeps(&format!("{method}, failed replicates errored"), |rng| {
            let noisy = |index: usize| {
                [f64::from(rng.random_bool(0.7)), 1.0].map(|value| replicated(attempt(0, value), index / 4, index % 4))
            };
            let mut pairs: Vec<_> = (0..160).map(noisy).collect();
            pairs.iter_mut().for_each(|[ours, _]| ours.value = ours.value.filter(|&value| value == 1.0));
            falsely_passes(&pairs, &in_replicates, "x", -0.3)
        });
    }
    assert_caught("groups ignored", |rng| {
        falsely_passes(&repeated(rng, |attempt, _, _| attempt), &mean_methods(400)[1].1, "x", -0.1)
    });
}

/// Sixty groups of 1, 5 or 20 cases, all alike within a group. `draw` is given the group's size.
fn unequal_groups(rng: &mut ChaCha8Rng, draw: impl Fn(&mut ChaCha8Rng, usize) -> [f64; 2]) -> Vec<[Attempt; 2]> {
    let mut pairs = Vec::new();
    for group in 0..60 {
        let size = [1, 5, 20][rng.random_range(0..3)];
        let values = draw(rng, size);
        for _ in 0..size {
            pairs.push(values.map(|value| Attempt { group: Some(group), ..attempt(pairs.len(), value) }));
        }
    }
    pairs
}

#[test]
fn groups_of_unequal_size() {
    // The large groups lose and the others gain, so the mean over groups is a gain and the mean over cases a loss.
    let opposed = |rng: &mut ChaCha8Rng, size| {
        if rng.random_bool(if size == 20 { 0.35 } else { 0.8 }) { [1.0, 0.0] } else { [0.0, 1.0] }
    };
    let truth = (20.0 * -0.3 + 6.0 * 0.6) / 26.0;
    for method in 0..2 {
        let passes = |pairs: Vec<_>, more: &str, truth| {
            falsely_passes(&pairs, &format!("{}\n{more}", mean_methods(pairs.len())[method].1), "x", truth)
        };
        let name = mean_methods(1)[method].0;
        assert_keeps(&format!("{name}, unequal groups"), |rng| {
            passes(unequal_groups(rng, |rng, _| coin_flip(rng)), "", -0.1)
        });
        assert_keeps(&format!("{name}, large groups lose"), |rng| passes(unequal_groups(rng, opposed), "", truth));
        assert_caught(&format!("{name}, unequal groups ignored"), |rng| {
            passes(unequal_groups(rng, |rng, _| coin_flip(rng)), "group_by: none", -0.1)
        });
        assert_caught(&format!("{name}, groups counted equally"), |rng| {
            passes(unequal_groups(rng, opposed), "group_weight: equal", truth)
        });
    }
}

#[test]
fn repeated_inputs() {
    let suite = |rng: &mut ChaCha8Rng| {
        let as_repeats = |attempt: Attempt| Attempt { input: attempt.group, group: None, ..attempt };
        Vec::from_iter(unequal_groups(rng, |rng, _| coin_flip(rng)).into_iter().map(|pair| pair.map(as_repeats)))
    };
    let passes = |pairs: Vec<_>, method: &str, more: &str| {
        falsely_passes(&pairs, &format!("difference_method: {method}\nsuite_size: {}\n{more}", pairs.len()), "x", -0.1)
    };
    for method in MeanMethod::ALL.map(MeanMethod::id) {
        assert_keeps(&format!("{method}, repeated inputs"), |rng| passes(suite(rng), method, ""));
        assert_caught(&format!("{method}, repeats ignored"), |rng| passes(suite(rng), method, "group_by: none"));
    }
}

#[test]
fn quantiles_of_groups_and_replicates() {
    let exponential = |rng: &mut ChaCha8Rng| -rng.random::<f64>().ln();
    let median = std::f64::consts::LN_2;
    let grouped = |rng: &mut ChaCha8Rng| unequal_groups(rng, |rng, _| [exponential(rng), 10.0]);
    for metric in ["x_p50", "x_p50_shift"] {
        assert_keeps(&format!("{metric}, unequal groups"), |rng| {
            falsely_passes(&grouped(rng), "", metric, median - 10.0)
        });
        assert_caught(&format!("{metric}, groups ignored"), |rng| {
            falsely_passes(&grouped(rng), "group_by: none", metric, median - 10.0)
        });
    }
    // A case's first replicate lies in the top third of the values, and the other two below it.
    let replicated = |rng: &mut ChaCha8Rng, kept: u32| {
        let attempts = (0..80).flat_map(|case| (0..kept).map(move |replicate| (case, replicate)));
        let pair = |(case, replicate)| {
            let value = if replicate == 0 { 2.0 + rng.random::<f64>() } else { 2.0 * rng.random::<f64>() };
            [value, 10.0].map(|value| Attempt { replicate: Some(replicate), ..attempt(case, value) })
        };
        attempts.map(pair).collect::<Vec<_>>()
    };
    for metric in ["x_p50", "x_p50_shift"] {
        assert_keeps(&format!("{metric}, replicates"), |rng| falsely_passes(&replicated(rng, 3), "", metric, -8.5));
        assert_caught(&format!("{metric}, first replicates only"), |rng| {
            falsely_passes(&replicated(rng, 1), "", metric, -8.5)
        });
    }
}

/// The method is approximate. It keeps the promise on well-spread values, and not on a rare large one.
#[test]
fn relative_margins() {
    let passes = |pairs: Vec<_>, kind: &str| {
        let rule = format!(
            "rules: [{{id: r, kind: non_inferiority, metric: x, direction: max, {kind}, allow_approximate: true}}]"
        );
        compare(&pairs, &rule).decisions[0].state == State::Pass
    };
    let spread = |rng: &mut ChaCha8Rng| {
        pairs_of((0..100).map(|_| {
            let size = 1.0 + 9.0 * rng.random::<f64>();
            [1.25 * size * (0.5 + rng.random::<f64>()), size * (0.5 + rng.random::<f64>())]
        }))
    };
    assert_keeps("relative, well spread", |rng| passes(spread(rng), "relative_margin: 0.2499999"));
    // Taking the baseline's mean as known leaves out half of the doubt when the candidate does not move with it.
    let steady = |rng: &mut ChaCha8Rng| pairs_of((0..100).map(|_| [2.5, 4.0 * rng.random::<f64>()]));
    assert_keeps("relative, steady candidate", |rng| passes(steady(rng), "relative_margin: 0.2499999"));
    assert_caught("relative, baseline's mean taken as known", |rng| {
        let pairs = steady(rng);
        let margin = 0.25 * pairs.iter().flat_map(|[_, theirs]| theirs.value).sum::<f64>() / 100.0;
        passes(pairs, &format!("margin: {margin}"))
    });
    assert_caught("relative, one case in 50 is 13.5 times as dear", |rng| {
        passes(
            pairs_of((0..100).map(|_| [if rng.random_bool(0.02) { 13.5 } else { 1.0 }, 1.0])),
            "relative_margin: 0.2499999",
        )
    });
}

#[test]
fn quantiles() {
    let exponential = |rng: &mut ChaCha8Rng| -rng.random::<f64>().ln();
    for (level, percent) in [(0.5, 50), (0.9, 90)] {
        let quantile = -f64::ln(1.0 - level);
        for hide_the_worst in [false, true] {
            let suite = |rng: &mut ChaCha8Rng| {
                let mut pairs = pairs_of((0..120).map(|_| [exponential(rng), 10.0]));
                pairs
                    .iter_mut()
                    .for_each(|[ours, _]| ours.value = ours.value.filter(|&value| !hide_the_worst || value > 0.2));
                pairs
            };
            assert_keeps(&format!("p{percent} of differences, worst missing: {hide_the_worst}"), |rng| {
                falsely_passes(&suite(rng), "", &format!("x_p{percent}_of_differences"), quantile - 10.0)
            });
        }
        assert_keeps(&format!("p{percent} shift"), |rng| {
            let pairs = pairs_of((0..120).map(|_| [exponential(rng), 3.0 * exponential(rng)]));
            falsely_passes(&pairs, "", &format!("x_p{percent}_shift"), -2.0 * quantile)
        });
    }
    assert_keeps("p50 of differences, groups", |rng| {
        let draws: Vec<_> = (0..40).map(|_| exponential(rng)).collect();
        let pairs: Vec<_> = (0..400)
            .map(|case| {
                [draws[case / 10], 10.0].map(|value| Attempt { group: Some(case / 10), ..attempt(case, value) })
            })
            .collect();
        falsely_passes(&pairs, "", "x_p50", std::f64::consts::LN_2 - 10.0)
    });
}

#[test]
fn roc_auc() {
    // The baseline ranks perfectly. The candidate puts a fifth of the positives last, so its AUC is 0.8.
    let suite = |rng: &mut ChaCha8Rng, hide_the_worst: bool| {
        let row = |case| {
            let (positive, noise) = (rng.random_bool(0.4), rng.random::<f64>());
            let (is_lost, score) = (positive && rng.random_bool(0.2), noise + f64::from(positive));
            let ours = if is_lost { (!hide_the_worst).then_some(-1.0) } else { Some(score) };
            [ours, Some(score)].map(|value| Attempt { label: Some(positive), ..attempt(case, value) })
        };
        (0..600).map(row).collect::<Vec<_>>()
    };
    let settings = "metrics: {auc: {kind: roc_auc, score: x, label: metadata.label}}";
    for hide_the_worst in [false, true] {
        assert_keeps(&format!("ROC-AUC, worst missing: {hide_the_worst}"), |rng| {
            falsely_passes(&suite(rng, hide_the_worst), settings, "auc", -0.2)
        });
    }
    // Each row comes thirty times, which alone would be 3,000 rows of evidence.
    let repeated = |rng: &mut ChaCha8Rng| {
        let rows = suite(rng, false);
        Vec::from_iter((0..3000).map(|case| rows[case / 30].map(|row| Attempt { case, group: Some(case / 30), ..row })))
    };
    assert_keeps("ROC-AUC, groups", |rng| falsely_passes(&repeated(rng), settings, "auc", -0.2));
    assert_caught("ROC-AUC, groups ignored", |rng| {
        falsely_passes(&repeated(rng), &format!("{settings}\ngroup_by: none"), "auc", -0.2)
    });
}

#[test]
fn ten_looks_at_a_growing_run() {
    let any_look = |rng: &mut ChaCha8Rng, settings: &dyn Fn(usize) -> String| {
        let pairs = pairs_of((0..300).map(|_| coin_flip(rng)));
        (1..=10).any(|look| falsely_passes(&pairs[..30 * look], &settings(30 * look), "x", -0.1))
    };
    for (method, settings) in mean_methods(300) {
        assert_keeps(&format!("{method}, ten looks"), |rng| any_look(rng, &|_| settings.clone()));
    }
    assert_caught("gaffke, suite_size moved at each look", |rng| {
        any_look(rng, &|size| mean_methods(size)[1].1.clone())
    });
}
