//! Judged runs, and the command lines that read them.

use serde_json::{Value, json};

use crate::support::{Folder, cases};

pub const TASKS: [&str; 2] = ["lookup", "multi_step"];
pub const AUDIT: &str = "judges:\n  ok:\n    audit: {judged: baseline.jsonl, reference: reference.jsonl, family: metadata.task}\n    max_disagreement: 0.1\n";
pub const RULE: &str = "rules:\n  - {id: r, kind: non_inferiority, metric: ok, margin: 0.1}\n";

/// Cases alternate between the two [`TASKS`].
pub fn graded(count: usize, system: &str, judge: impl Into<Value>, value: impl Fn(usize) -> Value) -> Vec<Value> {
    let judge = judge.into();
    cases(count, |index| {
        json!({
            "input": format!("question {index}"),
            "output": format!("{system} answer {index}."),
            "scores": {"ok": {"value": value(index), "judge": judge}},
            "metadata": {"task": TASKS[index % 2]},
        })
    })
}

pub fn passing(count: usize, system: &str, judge: &str) -> Vec<Value> {
    graded(count, system, judge, |_| json!(true))
}

/// Both runs pass everything under `small`. The reference fails half of `multi_step`.
pub fn audited(policy: &str) -> Folder {
    let folder = Folder::with(&passing(120, "new", "small"), &passing(120, "old", "small"), policy);
    folder.write_run("reference.jsonl", &graded(120, "old", "big", |index| json!(index % 4 != 1)));
    folder
}

pub trait Judging {
    /// A run's header, and its cases.
    fn run_in(&self, name: &str) -> (Value, Vec<Value>);
    fn scores_in(&self, name: &str) -> Vec<Value> {
        self.run_in(name).1.iter().map(|case| case["scores"]["ok"].clone()).collect()
    }
}

impl Judging for Folder {
    fn run_in(&self, name: &str) -> (Value, Vec<Value>) {
        let mut lines: Vec<Value> = self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let header = if lines[0]["run"].is_object() { lines.remove(0)["run"].take() } else { Value::Null };
        (header, lines)
    }
}

#[track_caller]
pub fn assert_near(found: &Value, wanted: f64) {
    assert!((found.as_f64().unwrap() - wanted).abs() < 1e-7, "{found} is not {wanted}");
}
