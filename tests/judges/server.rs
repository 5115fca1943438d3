//! A rescore through everything that a server can do to it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::mock::{Request, Response, Server, choice, error, says, verdict};
use crate::runs::{Judging, RULE, passing};
use crate::support::{BINARY, Folder, Output};

pub const RESCORE: &str = "judge rescore baseline.jsonl --judge j.yaml --output new.jsonl";
pub const KEY: &str = "synthetic-key-0123456789";

pub fn set_up(settings: &str, respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> (Folder, Server) {
    let (folder, server) = (Folder::with(&[], &passing(6, "old", "big"), RULE), Server::start(respond));
    server.judge_file(&folder, "j", settings);
    (folder, server)
}

pub fn values(folder: &Folder) -> Value {
    folder.scores_in("new.jsonl").iter().map(|score| score["value"].clone()).collect()
}

pub fn with_key(folder: &Folder) -> Command {
    let mut command = Command::new(BINARY);
    command.args(RESCORE.split(' ')).current_dir(folder.root()).env("SYNTHETIC_JUDGE_KEY", KEY);
    command.env_remove("MARGINAL_HOME");
    command
}

pub fn finished(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { code: output.status.code().unwrap(), out, err }
}

#[test]
fn passing_faults_are_retried_and_nothing_else_is_sent_again() {
    let (folder, server) = set_up("", |request| match (request.case(), request.repeats) {
        (0, 0 | 1) => error(429, "Retry-After: 0\r\n", "slow down"),
        (1, 0) => error(500, "", "oops"),
        (2, 0) => Response::HangUp,
        (3, 0) => Response::Http(200, String::new(), "<html>a proxy's page".into()),
        (case, _) => verdict(case != 4),
    });
    folder.sh(RESCORE).says("6 scores graded · 0 missing").exits(0);
    folder.sh(RESCORE).says("0 calls answered").exits(0);
    assert_eq!(values(&folder), json!([true, true, true, true, false, true]));
    assert_eq!(server.cases(), [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 5]);
}

#[test]
fn a_timeout_is_retried() {
    let (folder, server) = set_up("timeout_seconds: 2", |request| {
        if request.case() + request.repeats == 0 { Response::Silence } else { verdict(true) }
    });
    folder.sh(RESCORE).says("6 scores graded · 0 missing").exits(0);
    assert_eq!(server.cases()[..2], [0, 0]);
}

#[test]
fn an_unanswered_case_is_missing_and_is_the_only_one_asked_again() {
    let (folder, server) = set_up("max_retries: 1", |request| match (request.case(), request.repeats) {
        (1, 0 | 1) => error(503, "retry-after-ms: 1\r\n", "overloaded"),
        (2, 0) => error(400, "", "too long"),
        _ => verdict(true),
    });
    folder.sh(RESCORE).says("HTTP 503 overloaded").says("HTTP 400 too long").exits(3);
    assert_eq!(values(&folder), json!([true, null, null, true, true, true]));
    folder.sh(RESCORE).says("2 calls answered").exits(0);
    assert_eq!(server.cases(), [0, 1, 1, 1, 2, 2, 3, 4, 5]);
}

#[test]
fn a_reply_without_a_verdict_is_kept_and_is_never_a_pass_or_a_fail() {
    const PASS: &str = r#"{"pass": true}"#;
    let (folder, server) = set_up("", |request| match (request.case(), request.repeats) {
        (0, 0) => says("Looks \u{1b}[31mgood to me"),
        (1, 0) => choice(json!({"message": {"content": PASS}, "finish_reason": "length"})),
        (2, 0) => choice(json!({"message": {"content": PASS}, "finish_reason": "content_filter"})),
        (3, 0) => choice(json!({"message": {"content": null, "refusal": "I cannot."}, "finish_reason": "stop"})),
        _ => says("Here:\n```json\n{\"pass\": false}\n```"),
    });
    folder.sh(RESCORE).says("2 scores graded · 4 missing").says("cut off").says("refused").exits(0);
    folder.sh(RESCORE).exits(0);
    assert_eq!((values(&folder), server.cases().len()), (json!([null, null, null, null, false, false]), 6));
    let scores = folder.scores_in("new.jsonl");
    assert_eq!([&scores[0]["raw"], &scores[3]["raw"]], ["Looks \u{1b}[31mgood to me", "I cannot."]);
    folder.sh(&format!("{RESCORE} --retry-ungraded")).says("0 missing · 4 calls answered");
}

#[test]
fn a_kill_loses_no_reply() {
    let (reached, waiting) = mpsc::channel();
    let (folder, server) = set_up("concurrency: 1", move |request| match (request.case(), request.repeats) {
        (3, 0) => reached.send(()).map(|()| Response::Silence).unwrap(),
        _ => verdict(true),
    });
    let mut child = with_key(&folder).stdout(Stdio::null()).spawn().unwrap();
    waiting.recv().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!folder.path("new.jsonl").exists());
    folder.sh(RESCORE).says("6 scores graded · 0 missing · 3 calls answered").exits(0);
    assert_eq!(server.cases(), [0, 1, 2, 3, 3, 4, 5]);
}

#[test]
fn calls_overlap() {
    let all_there = std::sync::Barrier::new(3);
    let (folder, _server) = set_up("concurrency: 3\ntimeout_seconds: 60\nmax_retries: 0", move |_| {
        all_there.wait();
        verdict(true)
    });
    folder.sh(RESCORE).says("6 scores graded").exits(0);
}

#[test]
fn what_no_retry_can_mend_stops_at_once() {
    let quota = json!({"error": {"message": "no credit", "type": "insufficient_quota"}}).to_string();
    for (status, headers, body, mend) in [
        (401, "", "", "api_key_env"),
        (403, "", r#"{"error": {"message": "not for this key", "metadata": {"provider_name": "p"}}}"#, "api_key_env"),
        (404, "", "", "base_url"),
        (429, "", &quota, "add credit"),
        (429, "Retry-After: 86400\r\n", "", "over ten minutes"),
    ] {
        let body = body.to_string();
        let (folder, server) = set_up("concurrency: 1", move |_| Response::Http(status, headers.into(), body.clone()));
        folder.sh(RESCORE).is_refused(&["j.yaml", &status.to_string(), mend]);
        assert_eq!((server.cases(), folder.path("new.jsonl").exists()), (vec![0], false));
    }
}

#[test]
fn a_judge_that_is_down_is_not_asked_about_every_case() {
    let (folder, server) = set_up("concurrency: 1\nmax_retries: 0", |_| error(500, "", "down"));
    folder.write_run("baseline.jsonl", &passing(100, "old", "big"));
    folder.sh(RESCORE).is_refused(&["answered no case", "HTTP 500 down"]);
    assert_eq!(server.cases().len(), 8);
}

fn holds_key(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds_key(&entry.path())),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(KEY),
    }
}

#[test]
fn the_key_is_sent_and_appears_in_no_file_or_message() {
    let (folder, server) = set_up("api_key_env: SYNTHETIC_JUDGE_KEY", |request| match request.case() {
        0 => error(400, "", &request.head),
        1 => error(400, "", KEY),
        _ => says(&request.head),
    });
    folder.sh(RESCORE).is_refused(&["SYNTHETIC_JUDGE_KEY holds no usable key"]);
    let output = with_key(&folder).output().unwrap();
    folder.write("printed", [output.stdout, output.stderr].concat());
    assert!(server.take().iter().all(|request| request.head.contains(&format!("Bearer {KEY}"))));
    assert!(folder.read("new.jsonl").contains("Bearer [key]") && !holds_key(folder.root()));

    for misplaced in [format!("api_key: {KEY}"), format!("api_key_env: {KEY}"), format!("key: [{KEY}")] {
        server.judge_file(&folder, "j", &misplaced);
        let output = folder.sh(RESCORE);
        assert!(output.code == 2 && !output.err.contains(KEY), "{}", output.err);
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start(|_| verdict(true));
    let location = format!("Location: {}/chat/completions\r\n", elsewhere.url);
    for status in [302, 307] {
        let location = location.clone();
        let (folder, _server) = set_up("api_key_env: SYNTHETIC_JUDGE_KEY", move |_| error(status, &location, ""));
        let output = with_key(&folder).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("redirects are not followed"));
    }
    assert!(elsewhere.take().is_empty());
}

#[test]
fn an_azure_address_keeps_its_version_and_takes_the_key_in_azures_header() {
    const TOKEN: &str = "eyJsynthetic.entra.token";
    for (ending, key, header) in [
        ("", KEY, format!("api-key: {KEY}")),
        ("/chat/completions", KEY, format!("api-key: {KEY}")),
        ("/", TOKEN, format!("authorization: Bearer {TOKEN}")),
    ] {
        let (folder, server) = set_up("api_key_env: SYNTHETIC_JUDGE_KEY", |_| verdict(true));
        folder.replace_in("j.yaml", "/v1", &format!("/openai/deployments/j{ending}?api-version=2024-10-21"));
        finished(with_key(&folder).env("SYNTHETIC_JUDGE_KEY", key)).says("6 scores graded").exits(0);
        let head = &server.take()[0].head;
        assert!(head.starts_with("POST /openai/deployments/j/chat/completions?api-version=2024-10-21 "), "{head}");
        assert!(head.contains(&header) && head.matches(key).count() == 1, "{head}");
    }
}

#[test]
fn an_address_that_could_hold_a_key_is_refused_without_being_quoted() {
    for (from, to) in [("/v1", "/v1?key=KEY"), ("/v1", "/v1?api-version=1&key=KEY"), ("//", "//me:KEY@")] {
        let (folder, server) = set_up("", |_| verdict(true));
        folder.replace_in("j.yaml", from, &to.replace("KEY", KEY));
        let output = folder.sh(RESCORE);
        output.is_refused(&["not a plain http or https address"]);
        assert!(!output.err.contains(KEY) && server.take().is_empty(), "{}", output.err);
    }
}
