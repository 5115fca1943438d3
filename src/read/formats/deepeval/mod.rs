//! A DeepEval test run, saved or hidden in `.latest_test_run.json`.

mod metrics;

use std::collections::HashSet;

use serde_json::{Value, json};

use super::FileFormat;
use crate::base::problem::Problem;
use crate::read::attempts::attempt::{Attempt, Spent, milliseconds};
use crate::read::attempts::collector::Collector;
use crate::read::attempts::summary::{WeightedSum, figure};
use crate::read::input::Input;
use crate::read::input::outline::Outline;
use crate::read::input::records::JsonRecords;
use crate::read::json::{self, Loosely};
use crate::run::{Digest, IdSource, Run};

pub const FORMAT: FileFormat = FileFormat::new("DeepEval", recognises, read);

const LISTS: [&str; 2] = ["testCases", "conversationalTestCases"];
/// What a metric may judge besides the output.
const STEPS: [&str; 3] = ["retrievalContext", "context", "toolsCalled"];
const FIELDS: [&str; 18] = [
    "name",
    "input",
    "scenario",
    "turns",
    "actualOutput",
    "expectedOutput",
    "expectedOutcome",
    "metadata",
    "additionalMetadata",
    "completionTime",
    "tokenCost",
    "success",
    "metricsData",
    "expectedTools",
    "retrievalContext",
    "context",
    "toolsCalled",
    "trace",
];

fn test_run<'a>(input: &'a Input) -> Option<&'a Outline> {
    let document = input.document()?;
    Some(document.get("testRunData").unwrap_or(document))
        .filter(|run| LISTS.iter().any(|list| run.has(&[list, "metricsScores"])))
}

fn recognises(input: &Input) -> bool {
    test_run(input).is_some() || input.document().is_some_and(|document| document.has(&["testRunLink"]))
}

fn read(input: &Input) -> Result<Run, Problem> {
    let test_run = test_run(input).ok_or_else(|| {
        let mend = "set DEEPEVAL_RESULTS_FOLDER, run again, and name the file that is saved there";
        Problem::new("it holds only a link to a DeepEval run that was uploaded", mend)
    })?;
    let items: Vec<_> = LISTS.iter().filter_map(|list| test_run.list(list)).flatten().copied().collect();
    let records = input.records(Some(&items))?;
    let by_name = input.context.options.id.as_deref() != Some("input") && are_named(&records)?;
    let mut run =
        Collector::new(input, IdSource::Field(if by_name { "name" } else { "input" }.into()), records.place_word);
    run.add_records(&records, &records.all, &FIELDS, |test| {
        Ok(Attempt { id: if by_name { test["name"].label() } else { None }, ..case(test) })
    })?;
    add_figures(&mut run, |name| test_run.value(name, input.source()?))?;
    run.rows.number_repeats();
    run.finish()
}

/// Whether the user gave each input a name of its own. DeepEval's are positions, and pytest's may be.
fn are_named(records: &JsonRecords) -> Result<bool, Problem> {
    let fields = ["name", "input", "scenario", "turns"];
    let is_given = |name: &str| !name.starts_with("test_") && !name.starts_with("conversational_test_case_");
    // The first case nearly always settles it, which saves a pass over the file.
    if let Some(&first) = records.all.first()
        && !records.parse(first, |field| field == "name")?["name"].as_str().is_some_and(is_given)
    {
        return Ok(false);
    }
    let cases = records.grouped(&fields, |test| (test["name"].label(), json::digest_of(&input_of(test))))?;
    let mut names = HashSet::new();
    Ok(cases.keys().all(|(name, _)| name.as_deref().is_some_and(|name| is_given(name) && names.insert(name))))
}

/// A conversation's later turns depend on the system's replies, so it is known by its scenario or its opening.
fn input_of(test: &Value) -> Value {
    let opening = test["turns"].items().iter().find(|turn| turn["role"] != "assistant");
    test["input"]
        .or(&test["scenario"])
        .or(opening.map_or(&Value::Null, |turn| turn["content"].or(&turn["input"])))
        .clone()
}

fn case(test: &Value) -> Attempt {
    let mut case = Attempt {
        usage: Spent {
            latency_ms: milliseconds(&test["completionTime"]),
            cost_usd: test["tokenCost"].as_f64(),
            ..Spent::default()
        },
        transcript: STEPS.iter().filter_map(|field| json::digest_of(&test[field])).reduce(Digest::then),
        grades: metrics::grades(test),
        ..Attempt::default()
    };
    case.texts.input = input_of(test);
    let answer = test["expectedOutput"].or(&test["expectedOutcome"]);
    case.texts.expected = match test["expectedTools"].items() {
        [] => answer.clone(),
        tools => json!({"output": answer, "tools": tools}),
    };
    case.texts.output = test["actualOutput"].or(&test["turns"]).clone();
    // The app may have caught an error in an inner span, but not one in the outermost.
    let mut outermost = metrics::spans(test).filter(|span| span["parentUuid"].is_null()).chain([&test["trace"]]);
    let crashed = outermost.find(|span| span["status"] == "ERRORED");
    case.texts.error = crashed.map(|span| span["error"].label().unwrap_or("the app raised an error".into())).into();
    case.set_metadata(test["metadata"].or(&test["additionalMetadata"]));
    case
}

fn add_figures(run: &mut Collector, member: impl Fn(&str) -> Result<Value, Problem>) -> Result<(), Problem> {
    let (recount, mut figures) = (run.recount(), Vec::new());
    if let (Some(passed), Some(failed)) = (member("testPassed")?.as_f64(), member("testFailed")?.as_f64()) {
        let stated = WeightedSum { sum: passed, weight: passed + failed }.mean();
        figures.extend(
            stated.map(|stated| ("success".into(), figure("pass rate", stated, recount.total("success").mean()))),
        );
    }
    for summary in member("metricsScores")?.items() {
        let stated =
            summary["scores"].items().iter().map(|score| WeightedSum::of(score.as_f64())).sum::<WeightedSum>().mean();
        let Some((metric, stated)) = summary["metric"].as_str().zip(stated) else { continue };
        // The summary pools a metric over the test case and all its spans.
        let on_span = format!("/{metric}");
        let scores: Vec<_> =
            run.rows.scores().keys().filter(|name| *name == metric || name.ends_with(&on_span)).collect();
        let pooled = scores.iter().map(|name| recount.total(name)).sum::<WeightedSum>().mean();
        let name = if scores.len() > 1 { format!("mean of every {metric}") } else { "mean".into() };
        let figure = figure(name, stated, pooled.into_iter().chain(recount.total(metric).mean()));
        figures.extend(scores.into_iter().map(|score| (score.clone(), figure.clone())));
    }
    run.header.facts.tool_figures.extend(figures);
    Ok(())
}
