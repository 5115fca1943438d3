//! Migration notes, and comparing across two judges through one.

use serde_json::{Value, json};

use crate::mock::{Server, verdict};
use crate::runs::{Judging, RULE, assert_near, graded, passing};
use crate::support::Folder;

const MIGRATE: &str = "judge migrate regraded.jsonl baseline.jsonl --metric ok --reason cheaper --output note";
const NOTE: &str = "judges: {ok: {migration: note.json}}\n";
const SIZE: usize = 1000;

/// Two systems that are equally good. The new judge passes a tenth of the cases that the old one would fail.
fn swapped(rules: &str) -> Folder {
    let lenient = |system| graded(SIZE, system, "small", |index| json!(index % 10 != 0));
    let strict = graded(SIZE, "old", "big", |index| json!(index % 10 > 1));
    let folder = Folder::with(&lenient("new"), &strict, &format!("{NOTE}{rules}"));
    folder.write_run("regraded.jsonl", &lenient("old"));
    folder.sh(MIGRATE).exits(0);
    folder
}

fn note(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("note.json")).unwrap()
}

#[test]
fn the_shift_is_taken_off_and_each_part_gets_half_of_alpha() {
    let folder = swapped(&format!("{RULE}  - {{id: better, kind: superiority, metric: ok}}\n"));
    let report = folder.json();
    let crossed = &report["differences"][0];
    assert_eq!([&report["decisions"][0]["state"], &report["decisions"][1]["state"]], ["PASS", "INSUFFICIENT_EVIDENCE"]);
    assert_eq!(crossed["method"], "across_judges_difference@1");
    assert_near(&crossed["estimate"], 0.0);
    folder.write("compare.yaml", format!("confidence_level: 0.975\n{RULE}"));
    let part = folder.json()["differences"][0].take();
    let width = part["upper"].as_f64().unwrap() - part["lower"].as_f64().unwrap();
    assert_near(&crossed["lower"], -width);
    assert_near(&crossed["upper"], width);
}

#[test]
fn slices_quantiles_and_equally_weighted_groups_stay_mismatched() {
    for rules in [
        RULE.replace("0.1}", "0.1, scope: slice/metadata.task=lookup, min_support: 9}"),
        RULE.replace("ok", "ok_p50"),
        format!("group_by: metadata.task\ngroup_weight: equal\n{RULE}"),
    ] {
        swapped(&rules).compare().says("judge_mismatch").says("note does not apply").exits(4);
    }
}

#[test]
fn a_note_serves_only_its_own_baseline_and_judges() {
    for (run, from, to, why) in [
        ("baseline.jsonl", "old answer 5.", "another", "other outputs or scores"),
        ("baseline.jsonl", "false", "true", "other outputs or scores"),
        ("baseline.jsonl", "big", "bigger", "its old judge all of the baseline"),
        ("candidate.jsonl", "small", "smaller", "its new judge must have graded all"),
    ] {
        let folder = swapped(RULE);
        folder.replace_in(run, from, to);
        folder.compare().says("MANUAL_REVIEW  judge_mismatch").says(why).exits(4);
    }
    let folder = swapped(&format!("unpaired_cases: exclude\n{RULE}"));
    folder.sh("compare --candidate baseline.jsonl --baseline candidate.jsonl").exits(4);
    folder.write_run("candidate.jsonl", &passing(500, "new", "small"));
    folder.compare().says("leaves out or merges").exits(4);
}

#[test]
fn a_change_of_system_cannot_pass_for_a_change_of_judge() {
    let folder = swapped(RULE);
    folder.sh(&MIGRATE.replace("regraded", "candidate")).is_refused(&["`q0`", "output differs"]);
    folder.write("regraded.jsonl", folder.read("candidate.jsonl").replace("\"output\"", "\"unread\""));
    folder.sh(MIGRATE).says("no comparison may rest on this note");
    folder.compare().says("do not record their outputs").exits(4);
}

#[test]
fn a_random_sample_stands_for_the_baseline_and_a_picked_one_does_not() {
    let (folder, server) = (swapped(RULE), Server::start(|request| verdict(request.case() % 10 != 0)));
    server.judge_file(&folder, "small", "");
    let rescore = "judge rescore baseline.jsonl --judge small.yaml --sample 200 --seed 7 --output regraded.jsonl";
    folder.sh(rescore).is_refused(&["not an earlier output of this command"]);
    folder.write("regraded.jsonl", "");
    folder.sh(rescore).exits(0);
    folder.sh(MIGRATE).says("random sample of the old run's 1,000, drawn with seed 7");
    assert_eq!([&note(&folder)["shift"]["paired"], &note(&folder)["shift"]["missing"]], [200, 0]);
    let judge = folder.scores_in("regraded.jsonl")[0]["judge"].take();
    folder.write_run("candidate.jsonl", &graded(SIZE, "new", judge, |_| json!(true)));
    folder.compare().exits(0);

    let (header, mut cases) = folder.run_in("regraded.jsonl");
    cases.retain(|case| !case["id"].as_str().unwrap().ends_with('1'));
    folder.write_run("regraded.jsonl", &[vec![json!({"run": header})], cases].concat());
    folder.sh(MIGRATE).says("bounded at their worst");
    folder.compare().exits(3);
}

#[test]
fn across_a_migration_the_new_judge_must_still_pass_its_audit() {
    let folder = swapped(RULE);
    let audit = "{audit: {judged: regraded.jsonl, reference: baseline.jsonl}, max_disagreement: 0.05, migration";
    folder.replace_in("compare.yaml", "{migration", audit);
    folder.compare().says("evaluator_below_policy_bar").exits(3);
    folder.replace_in("compare.yaml", "0.05", "0.25");
    folder.compare().exits(0);
}

#[test]
fn a_damaged_note_is_refused() {
    for (from, to) in [("\"schema\": 1", "\"schema\": 2"), ("\"population\": 1000", "\"population\": 999"), ("{", "")] {
        let folder = swapped(RULE);
        folder.replace_in("note.json", from, to);
        folder.compare().is_refused(&["note.json", "not a usable migration note"]);
    }
}

#[test]
fn a_score_needs_its_range_and_users_text_stays_text() {
    let run = |judge: &str, score: u8| {
        let mut run = graded(30, "old", judge, |_| json!(score));
        run[0]["id"] = json!("`<b>|\n# x");
        run
    };
    let folder = Folder::with(&[], &run("big", 3), RULE);
    folder.write_run("regraded.jsonl", &run("[a](b)\u{1b}", 4));
    folder.sh(MIGRATE).is_refused(&["--range 1,5"]);
    folder.sh(&format!("{} --range 1,5", MIGRATE.replace("cheaper", "'<img>\n# y'"))).says("+1.000 [").exits(0);
    let page = folder.read("note.md");
    assert!(
        page.contains("\n    <img>\n    # y\n") && page.contains("`` `<b>") && page.contains("`[a](b)\\u{1b}`"),
        "{page}"
    );
    assert_eq!(note(&folder)["changes"], json!([{"field": "model", "from": "big", "to": "[a](b)\u{1b}"}]));
}

#[test]
fn an_imagined_suite_across_judges_keeps_the_measured_shift() {
    let folder = swapped(RULE);
    folder.replace_in("candidate.jsonl", "true", "false");
    let difference = folder.decided().differences[0].clone();
    let (sample, marginal::Interval { lower, upper }) = (&difference.sample, difference.interval);
    assert_near(&json!(sample.estimate()), -0.001);
    assert_eq!((sample.size(), sample.rounds_to_whole_cases()), (SIZE as u64, true));
    for (below, above) in [(1e-6, 1e-6), (-1e-6, 1e-6), (1e-6, -1e-6)] {
        let region = marginal::Interval::new(lower - below, upper + above);
        assert_eq!(sample.would_show(region, SIZE as u64, 0.05), below > 0.0 && above > 0.0);
    }
    let chance = sample.chance_to_show(marginal::Interval::at_least(lower - 1e-6), SIZE as u64, 0.05);
    assert!((0.45..0.58).contains(&chance), "{chance}");
}
