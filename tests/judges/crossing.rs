//! The promise, across two judges: a rule that is false PASSes at most α/2 of the time.
//!
//! `TRIALS=20000 cargo test --release --test judges crossing -- --nocapture` prints the rates at length.

use std::sync::Arc;

use marginal::compare::Comparison;
use marginal::judge::migrate::{self, Request};
use marginal::judge::sample::Sample;
use marginal::policy::{Evidence, PolicyFile, State};
use marginal::run::{CaseTexts, Digest, Header, Judge, Origin, Rows, Run, Score, Span};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::support::generator;

const SIZE: usize = 300;
const RANGE: &str = "metrics: {x: {range: [0, 1]}}";

/// A case's scores: the candidate's and the baseline's under the new judge, and the baseline's under the old.
type Draw = fn(&mut ChaCha8Rng) -> [f64; 3];

/// Each with its true difference under the new judge.
const SHAPES: [(&str, Draw, f64); 3] = [
    ("lenient judge", |rng| [0.7, 0.8, 0.6].map(|share| f64::from(rng.random_bool(share))), -0.1),
    ("rare shift", |rng| if rng.random_bool(0.05) { [0.0, 1.0, 0.0] } else { [1.0; 3] }, -0.05),
    ("smooth", |rng| [0.8, 1.0, 0.7].map(|top| top * rng.random::<f64>()), -0.1),
];

#[derive(Clone, Copy, Debug)]
enum Regraded {
    All,
    Sampled,
    /// Only the cases that the new judge does not raise.
    Picked,
    /// All, but the new judge gives no verdict where it would raise the score.
    RaisesUngraded,
}

fn run(judge: &str, values: impl Iterator<Item = (usize, Option<f64>)>) -> Arc<Run> {
    let mut rows = Rows::default();
    let (column, judge) = (rows.score_column("x").unwrap(), rows.judge_index(&Judge::new(&judge.into())));
    for (case, value) in values {
        rows.begin(1, Span::default());
        rows.set_id(&case.to_string());
        rows.set_output(Digest::of_text("output"));
        rows.set_score(column, value.map_or(Score::Unscored, Score::Number)).unwrap();
        rows.set_judge(column, judge);
    }
    Arc::new(Run::new(Header::default(), Origin::default(), rows, Arc::new(Vec::<CaseTexts>::new())).unwrap())
}

/// Whether the rule passes with the shift's interval, and whether it would if the judges were taken for one.
fn passes(rng: &mut ChaCha8Rng, draw: Draw, regraded: Regraded, settings: &str, margin: f64) -> [bool; 2] {
    let cases: Vec<_> = (0..SIZE).map(|_| draw(rng)).collect();
    let whole = |judge, index: usize| run(judge, cases.iter().map(|case| Some(case[index])).enumerate());
    let (candidate, baseline) = (whole("new", 0), whole("old", 2));
    let drawn = Sample { size: 60, seed: 1 }.rows(&baseline);
    let again = cases.iter().enumerate().filter_map(|(index, &[_, new, old])| match regraded {
        Regraded::All => Some((index, Some(new))),
        Regraded::Sampled => drawn.contains(index).then_some((index, Some(new))),
        Regraded::Picked => (new <= old).then_some((index, Some(new))),
        Regraded::RaisesUngraded => Some((index, (new <= old).then_some(new))),
    });
    let rule = format!("rules: [{{id: r, kind: non_inferiority, metric: x, margin: {margin}}}]");
    let file = PolicyFile::new("policy", format!("{RANGE}\n{settings}\njudges: {{x: {{migration: note}}}}\n{rule}"));
    let request = Request {
        baseline: [run("new", again), baseline.clone()],
        metric: "x",
        reason: "synthetic",
        family_key: None,
        range: None,
        seed: 1,
        policy: Some(&file),
        candidate: None,
        wrong_decision_cost: None,
    };
    let mut policy = file.parse().unwrap();
    let evidence = Evidence { migration: Some(migrate::note(&request).unwrap().into()), ..Evidence::default() };
    policy.judges.metrics.get_mut("x").unwrap().evidence = Some(evidence.into());
    [baseline, whole("new", 2)].map(|baseline| {
        let decision =
            Comparison::new(&[candidate.clone(), baseline], policy.clone(), None).unwrap().decisions.remove(0);
        assert!(decision.rests_on_interval);
        decision.state == State::Pass
    })
}

/// The share of seeded trials in which each of the two passes, and the most that chance would make of α/2.
fn rates(trial: impl Fn(&mut ChaCha8Rng) -> [bool; 2] + Sync) -> ([f64; 2], f64) {
    let trials: u64 = std::env::var("TRIALS").map_or(400, |trials| trials.parse().unwrap());
    let outcomes: Vec<_> = (0..trials).into_par_iter().map(|seed| trial(&mut generator(seed))).collect();
    let share = |way: usize| outcomes.iter().filter(|passed| passed[way]).count() as f64 / trials as f64;
    ([share(0), share(1)], 0.025 + 3.0 * (0.025 * 0.975 / trials as f64).sqrt())
}

#[test]
fn a_false_rule_passes_no_more_often_than_promised() {
    let sharp = format!("difference_method: gaffke_paired_difference@1\nsuite_size: {SIZE}");
    let ways = [Regraded::All, Regraded::Sampled, Regraded::Picked, Regraded::RaisesUngraded];
    for (shape, draw, truth) in SHAPES {
        for (regraded, settings) in ways.map(|way| (way, "")).into_iter().chain([(Regraded::All, &*sharp)]) {
            let ([crossed, ignored], allowed) =
                rates(|rng| passes(rng, draw, regraded, settings, -truth * (1.0 - 1e-6)));
            println!("{shape}, {regraded:?}, {settings:?}: {crossed:.4}, or {ignored:.4} with the shift ignored");
            assert!(crossed <= allowed && ignored > allowed, "{shape}, {regraded:?}: {crossed} and {ignored}");
        }
    }
}

#[test]
fn a_true_rule_can_pass() {
    let ([crossed, _], _) = rates(|rng| passes(rng, SHAPES[1].1, Regraded::All, "", 0.2));
    assert!(crossed > 0.9, "{crossed}");
}
