//! The promise, across two judges: a rule that is false PASSes at most α/2 of the time.
//!
//! `TRIALS=20000 cargo test --release --test judges crossing -- --nocapture` prints the rates at length.

use std::sync::Arc;

use marginal::Sides;
use marginal::compare::Comparison;
use marginal::internals::base::JudgeSwap;
use marginal::internals::grading::{Request, note};
use marginal::internals::judge::JudgeEvidence;
use marginal::policy::{PolicyFile, State};
use marginal::run::{CaseSample, CaseTexts, Digest, Header, Judge, Origin, Rows, Run, Score, Span};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::support::generator;
use crate::trials::{assert_caught, assert_keeps};

const SIZE: usize = 300;
/// Every case has one output here, whatever its score.
const RANGE: &str = "metrics: {x: {range: [0, 1], scored_beyond_output: true}}";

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

/// `inputs` says which input each case has.
fn run(judge: &str, inputs: &[usize], values: impl Iterator<Item = (usize, Option<f64>)>) -> Arc<Run> {
    let mut rows = Rows::default();
    let (column, judge) = (rows.score_column("x").unwrap(), rows.judge_index(&Judge::new(&judge.into())));
    for (case, value) in values {
        rows.begin(1, Span::default());
        rows.set_id(&case.to_string());
        rows.set_input(Digest::of_text(&inputs[case].to_string()));
        rows.set_output(Digest::of_text("output"));
        rows.set_score(column, value.map_or(Score::Unscored, Score::Number)).unwrap();
        rows.set_judge(column, judge);
    }
    Arc::new(Run::new(Header::default(), Origin::default(), rows, Arc::new(Vec::<CaseTexts>::new())).unwrap())
}

/// How the cases are laid out, and what is done about the change of judge.
#[derive(Clone, Copy, Debug)]
struct Design<'a> {
    regraded: Regraded,
    /// Every tenth input comes this many times, with the same scores.
    repeats: usize,
    settings: &'a str,
    /// The two judges are taken for one.
    ignores_the_shift: bool,
}

const PLAIN: Design = Design { regraded: Regraded::All, repeats: 1, settings: "", ignores_the_shift: false };

fn passes(rng: &mut ChaCha8Rng, draw: Draw, design: Design, margin: f64) -> bool {
    let Design { regraded, repeats, settings, ignores_the_shift } = design;
    let inputs = (0..).flat_map(|input| std::iter::repeat_n(input, if input % 10 == 0 { repeats } else { 1 }));
    let (inputs, draws) = (Vec::from_iter(inputs.take(SIZE)), Vec::from_iter((0..SIZE).map(|_| draw(rng))));
    let cases: Vec<_> = inputs.iter().map(|&input| draws[input]).collect();
    let whole = |judge, index: usize| run(judge, &inputs, cases.iter().map(|case| Some(case[index])).enumerate());
    let (candidate, baseline) = (whole("new", 0), whole("old", 2));
    let drawn = CaseSample { size: 60, seed: 1 }.rows(&baseline);
    let again = cases.iter().enumerate().filter_map(|(index, &[_, new, old])| match regraded {
        Regraded::All => Some((index, Some(new))),
        Regraded::Sampled => drawn.contains(index).then_some((index, Some(new))),
        Regraded::Picked => (new <= old).then_some((index, Some(new))),
        Regraded::RaisesUngraded => Some((index, (new <= old).then_some(new))),
    });
    let rule = format!("rules: [{{id: r, kind: non_inferiority, metric: x, margin: {margin}}}]");
    let file = PolicyFile::new("policy", format!("{RANGE}\n{settings}\njudges: {{x: {{migration: note}}}}\n{rule}"));
    let request = Request {
        baseline: JudgeSwap { new: run("new", &inputs, again), old: baseline.clone() },
        metric: "x",
        reason: "synthetic",
        family_key: None,
        range: None,
        seed: 1,
        policy: Some(&file),
        candidate: None,
        wrong_decision_cost: None,
    };
    let policy = file.parse().unwrap();
    let evidence = JudgeEvidence { migration: Some(note(&request).unwrap().into()), ..JudgeEvidence::default() };
    let evidence = [("x".into(), evidence.into())].into();
    let baseline = if ignores_the_shift { whole("new", 2) } else { baseline };
    let decision =
        Comparison::with_evidence(&Sides { candidate, baseline }, policy, evidence, None).unwrap().decisions.remove(0);
    assert!(decision.rests_on_interval, "{:?}", decision.reasons);
    decision.state == State::Pass
}

#[test]
fn a_false_rule_passes_no_more_often_than_promised() {
    let sharp = format!("difference_method: gaffke_paired_difference@1\nsuite_size: {SIZE}");
    let ways = [Regraded::All, Regraded::Sampled, Regraded::Picked, Regraded::RaisesUngraded];
    let others = [
        Design { settings: &sharp, ..PLAIN },
        Design { settings: &sharp, repeats: 30, ..PLAIN },
        Design { settings: &sharp, repeats: 30, regraded: Regraded::Sampled, ..PLAIN },
    ];
    for (shape, draw, truth) in SHAPES {
        let margin = -truth * (1.0 - 1e-6);
        for design in ways.map(|regraded| Design { regraded, ..PLAIN }).into_iter().chain(others) {
            assert_keeps(&format!("{shape}, {design:?}"), |rng| passes(rng, draw, design, margin));
        }
        let ignoring = Design { ignores_the_shift: true, ..PLAIN };
        assert_caught(&format!("{shape}, with the shift ignored"), |rng| passes(rng, draw, ignoring, margin));
    }
}

#[test]
fn a_true_rule_can_pass_even_with_repeated_inputs() {
    for repeats in [1, 2] {
        let passed = (0..100)
            .into_par_iter()
            .filter(|&seed| passes(&mut generator(seed), SHAPES[1].1, Design { repeats, ..PLAIN }, 0.2));
        assert!(passed.count() > 90, "{repeats}");
    }
}
