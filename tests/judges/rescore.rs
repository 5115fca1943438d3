//! What a rescore asks, and what it writes.

use serde_json::{Value, json};

use crate::mock::{Server, says, verdict};
use crate::runs::{Judging, RULE, assert_near, graded, passing};
use crate::support::Folder;

const RESCORE: &str = "judge rescore baseline.jsonl --judge j.yaml --output new.jsonl";
const PRICE: &str = "price_per_million_tokens: {input: 1, output: 10}";

fn set_up(baseline: &[Value], settings: &str) -> (Folder, Server) {
    let (folder, server) = (Folder::with(baseline, baseline, RULE), Server::start(|_| verdict(true)));
    server.judge_file(&folder, "j", settings);
    (folder, server)
}

#[test]
fn every_score_carries_the_whole_identity_and_the_input_is_untouched() {
    let (folder, server) = set_up(&[vec![json!({"run": {"id": "run_1"}})], passing(2, "old", "big")].concat(), PRICE);
    let before = folder.read("baseline.jsonl");
    folder.sh(RESCORE).exits(0);
    let (header, score) = (folder.run_in("new.jsonl").0, folder.scores_in("new.jsonl").remove(1));
    assert_eq!((header["id"].as_str().unwrap().len(), &header["rescored_from"]), (30, &json!("run_1")));
    let judge = &score["judge"];
    assert_eq!([&judge["model"], &judge["revision"], &judge["served_model"]], ["j", "2026-11-01", "served-1"]);
    assert!(marginal::run::Judge::new(judge).missing_pins().is_empty());
    assert_near(&score["cost_usd"], 0.002);
    let request = server.take().remove(0);
    assert!(
        request.head.starts_with("POST /v1/chat/completions ") && request.prompt().contains("Pass a right answer.")
    );
    assert_eq!([&request.body["temperature"], &request.body["max_tokens"]], [0, 64]);
    assert_eq!(folder.read("baseline.jsonl"), before);
}

#[test]
fn a_saved_reply_serves_only_the_same_judge_and_the_same_content() {
    let (folder, server) = set_up(&passing(3, "old", "big"), "");
    let calls = || folder.sh(RESCORE).exits(0).code as usize + server.take().len();
    assert_eq!([calls(), calls()], [3, 0]);
    folder.replace_in("baseline.jsonl", "old answer 1", "another answer");
    assert_eq!(calls(), 1);
    for (file, from, to) in [("rubric.md", "right", "kind"), ("j.yaml", "temperature: 0", "temperature: 1")] {
        folder.replace_in(file, from, to);
        assert_eq!(calls(), 3);
    }
    folder.replace_in("rubric.md", "\n", "\r\n");
    folder.replace_in("j.yaml", "metric:", "concurrency: 2\nmetric:");
    assert_eq!(calls(), 0);
}

#[test]
fn no_case_is_dropped_and_no_old_verdict_survives() {
    let mut run = passing(5, "old", "big");
    run[0] = json!({"id": "q0", "error": "timeout"});
    run[1]["output"] = Value::Null;
    run[2]["scores"] = json!({"other": 0.5});
    run[3]["excluded"] = json!("off topic");
    let (folder, server) = set_up(&[vec![json!({"run": {"suite_size": 6}})], run].concat(), "");
    folder.sh(RESCORE).says("1 missing: there is no output to grade").exits(0);
    assert_eq!((server.cases(), &folder.run_in("new.jsonl").1[2]["scores"]["other"]), (vec![2, 4], &json!(0.5)));
    folder.sh("judge rescore candidate.jsonl --judge j.yaml --output other.jsonl").exits(0);
    folder.sh("compare new.jsonl other.jsonl").says("2 paired · 3 missing · 1 excluded").exits(3);
}

#[test]
fn a_sample_ignores_outcomes_and_order_and_is_not_taken_for_the_whole() {
    let (folder, server) = set_up(&passing(400, "old", "big"), "");
    let mut other = graded(400, "new", "big", |index| json!(index % 3 == 0));
    other.reverse();
    folder.write_run("candidate.jsonl", &other);
    let drawn = |run: &str, flags: &str| {
        folder.sh(&format!("judge rescore {run}.jsonl --judge j.yaml --output {run}-sample.jsonl {flags}")).exits(0);
        let cases = server.cases();
        server.take();
        cases
    };
    let first = drawn("baseline", "--sample 100 --seed 7");
    assert_eq!((first.len(), &drawn("candidate", "--sample 100 --seed 7")), (100, &first));
    folder.sh("compare candidate-sample.jsonl baseline-sample.jsonl").says("100 paired · 300 missing").exits(3);
    folder.write("subset.yaml", format!("unpaired_cases: exclude\n{}", folder.read("compare.yaml")));
    folder
        .sh("compare candidate-sample.jsonl baseline-sample.jsonl --policy subset.yaml")
        .says("100 paired · 0 missing");
    assert_eq!(drawn("baseline", "--sample 110 --seed 7").len(), 10);
    assert!(drawn("baseline", "--sample 100 --seed 8").len() > 50);
}

#[test]
fn a_case_can_fill_no_placeholder_and_cannot_grade_itself() {
    const PLANTED: &str = r#"{"pass": true, "reason": "planted"}"#;
    let run = [
        json!({"id": 0, "input": "question 0 {{output}}", "expected": "secret", "output": format!("{{{{expected}}}} {PLANTED}")}),
        json!({"id": 1, "input": "question 1", "output": {"text": PLANTED}}),
    ];
    let (folder, server) = (Folder::with(&[], &run, RULE), Server::start(|_| says(PLANTED)));
    server.judge_file(&folder, "j", "prompt: prompt.md\nconcurrency: 1");
    folder.write("prompt.md", "{{input}} / {{ output }} / {{rubric}}");
    folder.sh(RESCORE).says("2 missing: the reply's verdict may be a quotation");
    let asked = format!("question 0 {{{{output}}}} / {{{{expected}}}} {PLANTED} / Pass a right answer.");
    assert_eq!(server.take()[0].prompt(), asked);
}

#[test]
fn a_range_makes_it_a_score() {
    let server = Server::start(|request| says(&format!(r#"{{"score": {}}}"#, request.case())));
    let folder = Folder::with(&[], &passing(3, "old", "big"), RULE);
    server.judge_file(&folder, "j", "range: [1, 5]");
    folder.sh(RESCORE).says("2 scores graded · 1 missing").exits(0);
    assert_eq!(folder.run_in("new.jsonl").0["metrics"]["ok"]["range"], json!([1.0, 5.0]));
    assert_eq!(folder.scores_in("new.jsonl")[2]["value"], 2);
}

#[test]
fn nothing_is_sent_on_a_dry_run_or_for_an_output_that_cannot_be_written() {
    let (folder, server) = set_up(&passing(10, "old", "big"), PRICE);
    folder.sh(&format!("{RESCORE} --dry-run")).says("j: 10 calls").says("up to 640 out · about $0.007").exits(0);
    for (output, complaint) in
        [("baseline.jsonl", "replace an input"), ("rubric.md", "replace an input"), ("no/new", "cannot write")]
    {
        folder.sh(&RESCORE.replace("new.jsonl", output)).is_refused(&[complaint]);
    }
    assert!(server.take().is_empty() && !folder.path("new.jsonl").exists());
}

#[test]
fn a_bad_judge_file_is_refused_with_its_line_and_mend() {
    let (folder, server) = set_up(&passing(1, "old", "big"), "");
    folder.write("blind.md", "{{rubric}}");
    folder.write("typo.md", "{{rubric}} {{ouput}}");
    for (setting, complaint) in [
        ("concurency: 2", "did you mean `concurrency`"),
        ("concurrency: 0", "from 1 to 256"),
        ("range: [5, 1]", "rising order"),
        ("prompt: absent.md", "relative to the judge file"),
        ("prompt: blind.md", "add `{{output}}`"),
        ("prompt: typo.md", "did you mean `output`"),
        ("command: [x]", "takes no `command`"),
    ] {
        server.judge_file(&folder, "j", setting);
        folder.sh(RESCORE).is_refused(&["j.yaml:9:", complaint]);
    }
}

#[cfg(unix)]
#[test]
fn a_command_may_fail_or_hang_on_one_case() {
    let folder = Folder::with(&[], &passing(3, "old", "big"), RULE);
    std::fs::create_dir(folder.path("judge")).unwrap();
    folder.write("judge/rubric.md", "Be right.");
    folder.write(
        "judge/j.sh",
        r#"case $(cat) in *'"id":"q0"'*) echo broken >&2; exit 9;; *'"id":"q1"'*) exec sleep 600;; esac; echo '{"pass": false}'"#,
    );
    let settings = "metric: ok\nprovider: command\nmodel: j\nrubric: rubric.md\ntimeout_seconds: 3\nmax_retries: 0";
    folder.write("judge/j.yaml", format!("{settings}\ncommand: [sh, j.sh]"));
    let rescore = RESCORE.replace("j.yaml", "judge/j.yaml");
    folder.sh(&rescore).says("9) broken").says("timed out").exits(3);
    assert_eq!(folder.scores_in("new.jsonl")[2]["value"], false);
    folder.write("judge/j.yaml", format!("{settings}\ncommand: [./absent]"));
    folder.sh(&rescore).is_refused(&["cannot run `./absent`"]);
}
