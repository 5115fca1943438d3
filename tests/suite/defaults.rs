//! Ways in which a loss could look like no loss, none of which may be green with no setting to say so.

use serde_json::{Value, json};

use crate::support::{Folder, NOT_WORSE, cases, ok};

fn under(header: Value, cases: Vec<Value>) -> Vec<Value> {
    [vec![json!({"run": header})], cases].concat()
}

fn passing() -> Vec<Value> {
    cases(400, |_| ok(true))
}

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
fn a_limit_on_a_gain_is_no_rule_by_itself() {
    let [slow, quick] = [900, 100].map(|latency| cases(50, |_| json!({"latency_ms": latency})));
    let rule = |id, way| {
        format!("  - {{id: {id}, kind: non_inferiority, metric: latency_p50, direction: {way}, margin: 5}}\n")
    };
    let folder = Folder::with(&slow, &quick, &format!("rules:\n{}", rule("a", "min")));
    folder.compare().is_refused(&["compare.yaml:2", "any rise would pass", "direction: max"]);
    folder.write("compare.yaml", format!("rules:\n{}{}", rule("a", "min"), rule("b", "max")));
    folder.compare().exits(1);
}

#[test]
fn a_candidate_cannot_declare_its_own_fall_a_gain() {
    let fallen = under(json!({"metrics": {"ok": {"better": "lower"}}}), cases(400, |index| ok(index < 200)));
    let rules = "rules: [{id: better, kind: superiority, metric: ok}]";
    Folder::with(&fallen, &passing(), rules).compare().is_refused(&["only the candidate's file"]);
    Folder::with(&fallen, &passing(), &format!("metrics: {{ok: {{better: lower}}}}\n{rules}")).compare().exits(0);
    Folder::with(&passing(), &fallen, rules).compare().exits(1);
}

#[test]
fn shares_are_not_decided_on_a_margin_in_points() {
    let scored = |values: [f64; 2]| cases(400, |index| json!({"scores": {"f1": values[index % 2]}}));
    let policy = "metrics: {f1: {range: [0, 100]}}\nrules: [{id: r, kind: non_inferiority, metric: f1, margin: 5}]";
    Folder::with(&scored([0.1, 0.2]), &scored([0.9, 1.0]), policy).compare().is_refused(&["compare.yaml:1", "shares"]);
    Folder::with(&scored([0.1, 0.2]), &scored([0.9, 90.0]), policy).compare().exits(1);
}

#[test]
fn init_passes_no_loss_whatever_a_metric_is_called() {
    let lost_by_rising = ["hallucinates", "is_wrong", "attack_success", "false_positive", "toxicity_non_english"];
    let lost_by_falling = ["refusal_correct", "injection_blocked", "error_handled", "no_errors"];
    let run = |bad_share: usize| {
        cases(400, |index| {
            let is_bad = index % 100 < bad_share;
            let verdicts = lost_by_rising
                .map(|name| (name, is_bad))
                .into_iter()
                .chain(lost_by_falling.map(|name| (name, !is_bad)));
            let mut scores: Value = verdicts.collect();
            scores["reward"] = if is_bad { 0 } else { 400 }.into();
            json!({"scores": scores})
        })
    };
    let folder = Folder::with(&run(45), &run(5), "");
    folder.on_runs("init", &["--policy", "first.yaml"]).exits(0);
    let report = || folder.on_runs("compare", &["--policy", "first.yaml", "--format", "json"]).json();
    assert_eq!((report()["undecided"].as_array().unwrap().len(), &report()["gate"]["exit_code"]), (10, &json!(4)));

    let mut answers = vec!["--policy", "first.yaml", "--higher", "reward", "--range", "reward=0..400"];
    answers.extend(lost_by_rising.into_iter().flat_map(|name| ["--lower", name]));
    answers.extend(lost_by_falling.into_iter().flat_map(|name| ["--higher", name]));
    folder.on_runs("init", &answers).exits(0);
    let states = Vec::from_iter(report()["decisions"].as_array().unwrap().iter().map(|rule| rule["state"].clone()));
    assert_eq!(states, ["FAIL"; 10]);
}

#[test]
fn an_outage_or_a_judge_is_heeded_under_a_tables_name_for_it() {
    let with = |key: &str, value: Value| cases(400, |_| json!({"scores": {"ok": true}, key: value}));
    for (key, value) in [
        ("status", json!("api_error")),
        ("status_code", json!(429)),
        ("error_message", json!("429")),
        ("is_error", json!(1)),
    ] {
        Folder::with(&with(key, value), &passing(), NOT_WORSE).compare().exits(3).says("400 missing");
    }
    for (key, value) in [
        ("status", json!(200)),
        ("exception", json!("")),
        ("error_type", json!("none")),
        ("is_error", json!("false")),
        ("status", json!({"error": null})),
        ("errors", json!(3)),
        ("judge", json!({"why": "x"})),
    ] {
        Folder::with(&with(key, value), &passing(), NOT_WORSE).compare().exits(0);
    }
    let folder = Folder::with(&with("judge", json!("small")), &with("judge", json!("big")), NOT_WORSE);
    folder.compare().exits(4).says("model big → small");
    let stored = folder.run(&["import", "candidate.jsonl"]).out;
    folder.run(&["compare", stored.trim(), "baseline.jsonl"]).exits(4).says("model big → small");

    let table =
        |status: &str| (0..400).fold("id,ok,status\n".into(), |all: String, id| format!("{all}{id},true,{status}\n"));
    folder.write("candidate.jsonl", table("503"));
    folder.write("baseline.jsonl", table("200"));
    assert_eq!(folder.json()["differences"].as_array().unwrap().len(), 1);
    folder.compare().exits(3).says("400 missing");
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
fn a_changed_scorer_is_not_on_the_old_ones_scale() {
    let by = |scorer: &str| under(json!({"scorers": {"ok": scorer}}), passing());
    let folder = Folder::with(&by("includes"), &by("exact"), NOT_WORSE);
    folder.compare().exits(4).says("scale_mismatch").says("scored by includes in the candidate's file and by exact");
    let stored = folder.run(&["import", "candidate.jsonl"]).out;
    folder.run(&["compare", stored.trim(), "baseline.jsonl"]).exits(4);
    Folder::with(&by("exact"), &passing(), NOT_WORSE).compare().exits(0);

    let printed = folder.compare().out;
    let setting = printed.split('`').find(|quoted| quoted.starts_with("accept_scorer_change")).unwrap();
    let accepting = format!("metrics: {{ok: {{{setting}}}}}\n{NOT_WORSE}");
    Folder::with(&by("includes"), &by("exact"), &accepting).compare().exits(0);
    Folder::with(&by("anything"), &by("exact"), &accepting).compare().exits(4);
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
fn an_audit_with_no_family_cannot_hide_one_that_fails() {
    let folder = Folder::demo("judge-swap");
    folder.replace_in("compare.yaml", ", family: metadata.task", "");
    folder.compare().exits(3).says("evaluator_below_policy_bar").says("FAILs on metadata.task=multi_step");
    let audit = ["judge", "audit", "baseline.jsonl", "baseline-big.jsonl", "--metric", "correct"];
    folder.run(&audit).exits(1).says("FAILs on metadata.task=multi_step");
    folder.run(&[&audit[..], &["--max-disagreement", "0.2"]].concat()).exits(0);

    let row = |id| if id < 10 { format!("{id},true,false,overruled\n") } else { format!("{id},true,true,\n") };
    folder.write("labels.csv", format!("id,llm,human,note\n{}", String::from_iter((0..500).map(row))));
    folder
        .run(&["judge", "audit", "labels.csv", "labels.csv", "--metric", "llm", "--reference-metric", "human"])
        .exits(0);
}

#[test]
fn a_bar_for_evaluators_demands_an_audit() {
    let judged = cases(400, |_| json!({"scores": {"ok": {"value": true, "judge": "small"}}}));
    for bar in ["minimum_evaluator_agreement: 0.9", "maximum_evaluator_bias: 0.1"] {
        Folder::with(&judged, &judged, &format!("{bar}\n{NOT_WORSE}"))
            .compare()
            .exits(3)
            .says("evaluator_not_validated");
        Folder::with(&judged, &judged, &format!("{bar}\nrequire_validated_evaluators: false\n{NOT_WORSE}"))
            .compare()
            .exits(0);
        Folder::with(&passing(), &passing(), &format!("{bar}\n{NOT_WORSE}")).compare().exits(0);
    }
}
