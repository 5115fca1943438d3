//! Braintrust events. Each is a span, and a case is all the spans under one root, wherever they are in the file.

use serde_json::Value;

use super::FileFormat;
use crate::base::problem::Problem;
use crate::read::attempts::attempt::{Attempt, Grade, GradeValue, Spent, share};
use crate::read::attempts::collector::Collector;
use crate::read::attempts::scorer::{canonical, decoding, panel, settings};
use crate::read::input::Input;
use crate::read::json::{Loosely, digest_of};
use crate::run::{Digest, IdSource, Run};

pub const FORMAT: FileFormat = FileFormat::new(
    "Braintrust",
    |input| input.records_have(&MARKS) || input.list_with("events", &MARKS).is_some(),
    read,
);

const MARKS: [&str; 3] = ["span_id", "root_span_id", "span_attributes"];
const FIELDS: [&str; 11] = [
    "span_id",
    "span_parents",
    "span_attributes",
    "origin",
    "input",
    "output",
    "expected",
    "error",
    "metadata",
    "metrics",
    "scores",
];

fn read(input: &Input) -> Result<Run, Problem> {
    let records = input.records(input.list_with("events", &MARKS))?;
    let traces = records.grouped(&["root_span_id"], |span| span["root_span_id"].label())?;
    let mut run = Collector::new(input, IdSource::DatasetRowOrInput, records.place_word);
    run.add_groups(&records, traces.into_values(), |name| FIELDS.contains(&name), case)?;
    run.rows.number_repeats();
    run.rows.miss_unattempted();
    run.finish()
}

fn is_a(span: &Value, kind: &str) -> bool {
    span["span_attributes"]["type"] == kind
}

/// The scorer that a span is part of.
fn scorer_of<'a>(span: &'a Value, spans: &'a [Value]) -> Option<&'a Value> {
    let parent =
        |child: &&'a Value| spans.iter().find(|other| child["span_parents"].items().contains(&other["span_id"]));
    std::iter::successors(Some(span), parent).take(spans.len()).find(|span| is_a(span, "score"))
}

fn case(spans: &[Value]) -> Result<Attempt, Problem> {
    let mut roots = spans.iter().filter(|span| span["span_parents"].items().is_empty());
    let (Some(root), None) = (roots.next(), roots.next()) else {
        let mend = "export the whole experiment once it has finished, with each span once";
        return Err(Problem::new("this span's trace does not have exactly one root span", mend));
    };
    let is_judges = |call: &&Value| call["span_attributes"]["purpose"] == "scorer" || scorer_of(call, spans).is_some();
    let (judge_calls, own_calls): (Vec<_>, Vec<_>) = spans.iter().filter(|span| is_a(span, "llm")).partition(is_judges);
    let total = |name: &str| own_calls.iter().filter_map(|call| call["metrics"][name].as_f64()).reduce(|a, b| a + b);
    // The root's own duration includes the scoring.
    let task = spans.iter().find(|span| is_a(span, "task")).map_or(&Value::Null, |task| &task["metrics"]);
    let latency = task["end"].as_f64().zip(task["start"].as_f64()).map(|(end, start)| (end - start) * 1000.0);

    let mut case = Attempt {
        id: root["origin"]["id"].label(),
        usage: Spent {
            latency_ms: latency,
            cost_usd: total("estimated_cost"),
            input_tokens: total("prompt_tokens"),
            output_tokens: total("completion_tokens"),
        },
        cached: total("cached") > Some(0.0),
        transcript: steps(spans),
        ..Attempt::default()
    };
    for span in spans {
        let calls =
            judge_calls.iter().filter(|call| scorer_of(call, spans).is_some_and(|scorer| std::ptr::eq(scorer, span)));
        let judges: Vec<_> =
            calls.clone().map(|call| serde_json::json!({"model": call["metadata"]["model"]})).collect();
        let asked: Vec<_> = calls.map(|call| canonical(decoding(&settings(&call["metadata"], &["model"])))).collect();
        for (name, outcome) in outcomes(span) {
            let reply = span["metadata"]["rationale"].clone();
            let grade = Grade {
                scale: share(None),
                judge: panel(&judges),
                settings: asked.clone(),
                reply,
                ..Grade::new(name, outcome)
            };
            // An export may repeat a scorer's result on the root.
            match case.grades.iter_mut().find(|known| known.name == grade.name) {
                Some(known) if is_a(span, "score") => *known = grade,
                Some(_) => {}
                None => case.grades.push(grade),
            }
        }
    }
    case.texts.input = root["input"].clone();
    case.texts.expected = root["expected"].clone();
    case.texts.output = root["output"].clone();
    case.texts.error = root["error"].clone();
    case.set_metadata(&root["metadata"]);
    case.texts.metadata.shift_remove("scorer_errors");
    Ok(case)
}

/// A digest of what the task's tools and functions were given and gave back. Spans come in any order.
fn steps(spans: &[Value]) -> Option<Digest> {
    let is_step = |span: &&Value| (is_a(span, "tool") || is_a(span, "function")) && scorer_of(span, spans).is_none();
    let digest = |span: &Value| {
        [&span["span_attributes"]["name"], &span["input"], &span["output"]]
            .into_iter()
            .filter_map(digest_of)
            .reduce(Digest::then)
    };
    spans.iter().filter(is_step).filter_map(digest).reduce(Digest::and)
}

fn outcomes(span: &Value) -> Vec<(String, GradeValue)> {
    match (span["span_attributes"]["name"].label(), span["error"].label()) {
        (Some(name), Some(error)) if is_a(span, "score") => vec![(name, GradeValue::Failed(error))],
        _ => {
            let outcome = |score: &Value| {
                if score.is_null() { GradeValue::Excluded("skipped".into()) } else { GradeValue::of(score) }
            };
            span["scores"].entries().map(|(name, score)| (name.clone(), outcome(score))).collect()
        }
    }
}
