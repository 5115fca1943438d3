//! Advice comes true: suites are built at the sizes that it gives, and compared.
use marginal::Progress;
use marginal::compare::Criterion;
use marginal::internals::stats::{FlipCounts, MeanMethod};
use marginal::plan::{Outlook, Plan, RulePlan, Unrun};
use marginal::policy::{Kind, State};
use marginal::run::Better;
use rand::RngExt;
use rayon::prelude::*;
use serde_json::json;

use crate::support::{Attempt, Folder, NOT_WORSE, cases, compare, generator, pairs_of};

/// A suite's cases as their two values, and a policy that takes its size where the method needs one.
struct Scenario {
    values: Vec<[f64; 2]>,
    policy: String,
    is_rate: bool,
}

impl Scenario {
    fn pairs(&self, values: impl Iterator<Item = [f64; 2]>) -> Vec<[Attempt; 2]> {
        let labelled =
            |pair: [Attempt; 2]| pair.map(|side| Attempt { label: pair[1].value.map(|value| value >= 10.0), ..side });
        pairs_of(values).into_iter().map(labelled).collect()
    }

    fn compare(&self, pairs: &[[Attempt; 2]]) -> marginal::compare::Comparison {
        compare(pairs, &format!("suite_size: {}\n{}", pairs.len(), self.policy))
    }

    fn plan(&self, with_power: bool) -> RulePlan {
        let (comparison, progress) = (self.compare(&self.pairs(self.values.iter().copied())), Progress::default());
        let plan = Plan::new(&comparison, &progress);
        let plan = if with_power { plan.with_power(&comparison.policy, 0, &progress) } else { plan };
        plan.rules
            .into_iter()
            .next()
            .unwrap_or_else(|| panic!("already {:?}: {}", comparison.decisions[0].state, self.policy))
    }

    /// A rate's counts are scaled and rounded. Other cases can only be repeated, so the size is rounded up.
    fn state_if_it_holds(&self, size: u64) -> State {
        let mut tally = FlipCounts::default();
        self.values.iter().for_each(|[ours, theirs]| tally.add(ours - theirs, 1));
        let FlipCounts { up, down, same } = tally.scaled_to(size);
        let values = match self.is_rate {
            true => [([1.0, 0.0], up), ([0.0, 1.0], down), ([1.0, 1.0], same)]
                .map(|(pair, count)| vec![pair; count as usize])
                .concat(),
            false => self.values.repeat((size as usize).div_ceil(self.values.len())),
        };
        self.compare(&self.pairs(values.into_iter())).decisions[0].state
    }

    fn share_passing(&self, size: u64, trials: u64) -> f64 {
        let passes = |&seed: &u64| {
            let mut rng = generator(seed);
            let drawn = (0..size).map(|_| self.values[rng.random_range(0..self.values.len())]);
            self.compare(&self.pairs(drawn)).decisions[0].state == State::Pass
        };
        (0..trials).into_par_iter().filter(passes).count() as f64 / trials as f64
    }
}

/// Every kind and both directions, on a candidate that is a little better.
fn in_every_kind(values: &[[f64; 2]], settings: &str, scale: &str, metric: &str, margins: [f64; 2]) -> Vec<Scenario> {
    let is_rate = values.as_flattened().iter().all(|value| [0.0, 1.0].contains(value));
    let swapped: Vec<_> = values.iter().map(|&[ours, theirs]| [theirs, ours]).collect();
    let rules = [
        (values, "higher", "kind: superiority".into()),
        (&swapped, "lower", "kind: superiority".into()),
        (values, "higher", format!("kind: non_inferiority, margin: {}", margins[0])),
        (&swapped, "lower", format!("kind: non_inferiority, direction: max, margin: {}", margins[0])),
        (values, "higher", format!("kind: equivalence, margin: {}", margins[1])),
    ];
    let scenario = |(values, better, rule): (&[[f64; 2]], &str, String)| Scenario {
        values: values.into(),
        policy: format!(
            "{settings}\nmetrics: {{x: {{better: {better}{scale}}}}}\nrules: [{{id: r, metric: {metric}, {rule}}}]"
        ),
        is_rate,
    };
    rules.map(scenario).into()
}

fn scenarios() -> Vec<Scenario> {
    let rates = [vec![[1.0, 0.0]; 8], vec![[0.0, 1.0]; 3], vec![[1.0, 1.0]; 29]].concat();
    let spread = |index: usize, stride: usize| (index * stride % 40) as f64 / 40.0;
    let scores: Vec<_> = (0..40).map(|index| [0.08 + 0.9 * spread(index, 7), 0.9 * spread(index, 11)]).collect();
    let mut all = Vec::new();
    for method in MeanMethod::ALL {
        let settings = format!("difference_method: {}", method.id());
        all.extend(in_every_kind(&rates, &settings, "", "x", [0.03, 0.22]));
        if method != MeanMethod::Conditional {
            all.extend(in_every_kind(&scores, &settings, ", range: [0, 1]", "x", [0.02, 0.17]));
        }
    }
    let wide: Vec<_> = scores.iter().map(|pair| pair.map(|value| 9.0 * value)).collect();
    all.extend(in_every_kind(&wide, "allow_approximate_methods: true", "", "x", [0.1, 1.4]));
    all.extend(in_every_kind(&wide, "", "", "x_p50", [0.1, 1.5]));
    all.extend(in_every_kind(&wide, "", "", "x_p50_shift", [0.3, 2.0]));
    let ranked: Vec<_> = (0..40)
        .map(|index| [index % 2 * 12 + index * 7 % 19, index % 2 * 10 + index % 5].map(|value| value as f64))
        .collect();
    for (settings, margin) in [("", 0.3), ("ranking_method: auc_paired_delong@1\nallow_approximate_methods: true", 0.1)]
    {
        let rule = format!("{{id: r, metric: auc, kind: non_inferiority, margin: {margin}}}");
        let policy = format!(
            "{settings}\nmetrics: {{auc: {{kind: roc_auc, score: x, label: metadata.label}}}}\nrules: [{rule}]"
        );
        all.push(Scenario { values: ranked.clone(), policy, is_rate: false });
    }
    all
}

#[test]
fn a_suite_built_at_the_advised_size_decides_and_a_smaller_one_does_not() {
    scenarios().par_iter().for_each(|scenario| {
        let size =
            scenario.plan(false).advice.size().unwrap_or_else(|| panic!("not sized: {}", scenario.policy)).total_cases;
        assert_eq!(scenario.state_if_it_holds(size), State::Pass, "{size}: {}", scenario.policy);
        if scenario.is_rate {
            assert_ne!(scenario.state_if_it_holds(size - 1), State::Pass, "{size}: {}", scenario.policy);
            assert!((size..2 * size).step_by(7).all(|size| scenario.state_if_it_holds(size) == State::Pass));
        } else if size > 120 {
            assert_ne!(scenario.state_if_it_holds(size - 80), State::Pass, "{size}: {}", scenario.policy);
        }
    });
}

#[test]
fn fresh_suites_of_the_80_percent_size_pass_about_80_percent_of_the_time() {
    let trials: u64 = std::env::var("TRIALS").map_or(300, |trials| trials.parse().unwrap());
    // Two points are promised, and the rest is this test's own noise.
    let allowed = 0.02 + 3.0 * (0.16 / trials as f64).sqrt();
    for scenario in scenarios() {
        let size = scenario.plan(true).power.unwrap().for_80_percent.unwrap().total_cases;
        let share = scenario.share_passing(size, trials);
        println!("{share:.3} at {size}: {}", scenario.policy.replace('\n', " "));
        assert!((share - 0.8).abs() <= allowed, "{share} at {size}: {}", scenario.policy);
    }
}

#[test]
fn a_difference_past_the_line_gets_the_size_that_fails() {
    let values = [vec![[0.0, 1.0]; 6], vec![[1.0, 1.0]; 34]].concat();
    let scenario = |margin| Scenario {
        values: values.clone(),
        policy: format!("rules: [{{id: r, kind: non_inferiority, metric: x, margin: {margin}}}]"),
        is_rate: true,
    };
    let Some(Outlook::OutsideMargin { fails: Some(size) }) = scenario(0.05).plan(false).outlook() else {
        panic!("no size fails")
    };
    assert_eq!(scenario(0.05).state_if_it_holds(size.total_cases), State::Fail);
    assert_eq!(scenario(0.15).plan(false).outlook(), Some(Outlook::OutsideMargin { fails: None }));
    assert_eq!(scenario(0.15001).plan(false).outlook(), Some(Outlook::BeyondLimit));
}

#[test]
fn time_and_cost_are_for_both_runs_of_the_further_cases() {
    let run = |latency: f64, passes: bool| {
        cases(34, move |index| json!({"latency_ms": latency, "cost_usd": 0.01, "scores": {"ok": passes || index >= 4}}))
    };
    let folder = Folder::with(&run(3000.0, true), &run(1000.0, false), NOT_WORSE);
    let rule = folder.on_runs("plan", &["--format", "json", "--concurrency", "2"]).json()["rules"][0].take();
    assert_eq!((&rule["more_cases"], &rule["seconds"]), (&json!(5), &json!(10.0)));
    assert!((rule["cost_usd"].as_f64().unwrap() - 0.1).abs() < 1e-12);
    assert!(rule["cases_for_90_percent"].as_u64() > rule["cases_for_80_percent"].as_u64());
    assert!(Folder::demo("small-suite").on_runs("plan", &["--format", "json"]).json()["rules"][0]["seconds"].is_null());
}

#[test]
fn a_suite_can_be_sized_before_any_run() {
    let plan = |flags: &str| Folder::empty().run(&format!("plan {flags}").split(' ').collect::<Vec<_>>());
    plan("--difference 0 --discordance 0.2 --margin 0.05 --method gaffke_paired_difference@1")
        .says("about 350 paired cases")
        .exits(0);
    assert_eq!(
        plan("--difference -0.05 --discordance 0.2 --margin 0.05 --format json").json()["rules"][0]["status"],
        "outside_margin"
    );
    plan("--difference 0.3 --discordance 0.2 --margin 0.05").is_refused(&["larger than --discordance"]);
    plan("--difference 0 --discordance 0.2 --margin 5").is_refused(&["write 0.05"]);
}

#[test]
fn the_table_of_cases_needed_in_the_docs_is_the_computed_one() {
    let needed = |discordance: u32, margin: u32, method| {
        let criterion =
            Criterion::new(Kind::NonInferiority { margin: f64::from(margin) / 100.0, direction: None }, Better::Higher);
        let unrun =
            Unrun { difference: 0.0, discordance: f64::from(discordance) / 100.0, criterion, method, alpha: 0.05 };
        let (Outlook::Passes(size), _) = unrun.sizes() else { panic!("not sized") };
        size.total_cases
    };
    let rows = [2, 5, 10, 20, 30].map(|discordance| {
        (discordance, [1, 2, 3, 5].map(|margin| MeanMethod::ALL.map(|method| needed(discordance, margin, method))))
    });
    let cell = |sizes: [u64; 3]| format!("{} / {} / {}", sizes[0], sizes[1], sizes[2]);
    let table =
        rows.map(|(discordance, cells)| format!("| {discordance}% | {} |\n", cells.map(cell).join(" | "))).concat();
    let logs: Vec<_> =
        rows.iter().flat_map(|(_, cells)| cells).map(|sizes| (sizes[0] as f64 / sizes[2] as f64).ln()).collect();
    let ratio = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
    let docs = include_str!("../../docs/statistics.md");
    assert!(ratio >= 2.0 && docs.contains(&table) && docs.contains(&format!("{ratio:.1} times")), "{table}{ratio}");
}
