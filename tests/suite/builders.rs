//! Small runs and policies that the tests of several subjects start from.

use marginal::Comparison;
use serde_json::{Value, json};

use crate::support::{Attempt, Folder, NOT_WORSE, attempt, cases, ok};

pub fn under(header: Value, cases: Vec<Value>) -> Vec<Value> {
    [vec![json!({"run": header})], cases].concat()
}

pub fn passing() -> Vec<Value> {
    cases(400, |_| ok(true))
}

pub fn decided(candidate: &[Value], baseline: &[Value], policy: &str) -> Comparison {
    Folder::with(candidate, baseline, policy).decided()
}

pub fn compared_with(candidate: &[Value], baseline: &[Value], settings: &str) -> crate::support::Output {
    Folder::with(candidate, baseline, &format!("{settings}\n{NOT_WORSE}")).compare()
}

pub fn rule(more: &str) -> String {
    format!("rules: [{{id: r, kind: non_inferiority, metric: x, margin: 0.5, {more}}}]")
}

pub const PASS: Option<bool> = Some(true);

pub const FAIL: Option<bool> = Some(false);

pub fn bounds(of: &Value) -> [f64; 2] {
    ["lower", "upper"].map(|key| of[key].as_f64().unwrap())
}

/// Forty cases, of which the candidate errored on the first four.
pub fn with_errors() -> Vec<[Attempt; 2]> {
    (0..40).map(|case| [attempt(case, (case >= 4).then_some(1.0)), attempt(case, 1.0)]).collect()
}
