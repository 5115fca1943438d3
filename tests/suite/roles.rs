//! A candidate that is a copy of the baseline, or is named in its place.

use serde_json::json;

use crate::builders::{compared_with, under};
use crate::support::{Folder, NOT_WORSE, cases, ok};

#[test]
fn a_copy_is_known_by_its_timings() {
    let timed = |field: &'static str, time: fn(usize) -> usize| {
        cases(300, move |index| {
            let mut case = json!({"scores": {"ok": true}});
            *(if field == "latency_ms" { &mut case[field] } else { &mut case["scores"][field] }) = time(index).into();
            case
        })
    };
    for field in ["latency_ms", "latency"] {
        let run = timed(field, |index| 500 + index * 37 % 101);
        let reordered = under(json!({"name": "other"}), run.iter().rev().cloned().collect());
        let folder = Folder::with(&reordered, &run, NOT_WORSE);
        folder.compare().is_refused(&["is a copy of", field]);
        folder.on_runs("init", &["--policy", "first.yaml"]).is_refused(&["is a copy of"]);
        folder.on_runs("compare", &["--no-policy"]).exits(0);
        folder.replace_in("candidate.jsonl", ":500", ":499");
        folder.compare().exits(0);
    }
    for time in [|_| 500, |index| usize::from(index < 4) + usize::from(index < 2)] {
        compared_with(&timed("latency_ms", time), &timed("latency_ms", time), "").exits(0);
    }
}

#[test]
fn names_that_say_the_other_order_are_refused_by_every_command() {
    let folder = Folder::with(&cases(300, |_| ok(false)), &cases(300, |_| ok(true)), NOT_WORSE);
    for command in ["compare", "plan", "cases --metric ok", "init --policy first.yaml", ""] {
        folder.sh(&format!("{command} baseline.jsonl candidate.jsonl")).is_refused(&["other way round", "--candidate"]);
    }
    folder.sh("compare --candidate baseline.jsonl candidate.jsonl").exits(0);
    ["baseline", "candidate"].into_iter().for_each(|name| _ = folder.sh(&format!("import {name}.jsonl")).exits(0));
    folder.sh("compare latest~1 latest").is_refused(&["other way round"]);
    folder.sh("compare latest latest~1").exits(1);
}
