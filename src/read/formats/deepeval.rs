//! A DeepEval test run, saved or hidden in `.latest_test_run.json`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Format;
use crate::problem::Problem;
use crate::read::case::{Case, Grade, Outcome, milliseconds, panel, sha256, share};
use crate::read::collector::Collector;
use crate::read::input::Input;
use crate::read::json::{self, Loosely};
use crate::read::outline::Outline;
use crate::read::records::Records;
use crate::run::{Better, Run};

pub const FORMAT: Format = Format::new("DeepEval", recognises, read);

const LISTS: [&str; 2] = ["testCases", "conversationalTestCases"];
const FIELDS: [&str; 13] = [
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
    let mut run = Collector::new(input, if by_name { "`name`" } else { "`input`" }, records.place_word);
    run.add_records(&records, &records.all, &FIELDS, |test| {
        Ok(Case { id: test["name"].label().filter(|_| by_name), ..case(test) })
    })?;
    run.rows.number_repeats();
    run.finish()
}

/// Whether the user gave each input a name of its own. DeepEval's are positions, and pytest's may be.
fn are_named(records: &Records) -> Result<bool, Problem> {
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

fn case(test: &Value) -> Case {
    let mut case = Case {
        usage: [milliseconds(&test["completionTime"]), test["tokenCost"].as_f64(), None, None],
        grades: test["metricsData"].items().iter().map(grade).collect(),
        ..Case::default()
    };
    // DeepEval fails the whole case when one judge breaks down.
    let outage = case.grades.iter().map(|grade| &grade.outcome).find(|outcome| matches!(outcome, Outcome::Failed(_)));
    let success = Grade::check("success", outage.cloned().unwrap_or(Outcome::of(&test["success"])));
    // What it takes to succeed is part of who decides it: a lowered threshold must not pass for a gain.
    let bars = test["metricsData"]
        .items()
        .iter()
        .map(|metric| (metric["name"].label().unwrap_or_default(), metric["threshold"].as_f64()));
    let mut judge = panel(case.grades.iter().map(|grade| &grade.judge));
    judge["thresholds_sha256"] = sha256(&bars.collect());
    case.grades.push(Grade { judge, ..success });
    case.texts.input = input_of(test);
    case.texts.expected = test["expectedOutput"].or(&test["expectedOutcome"]).clone();
    case.texts.output = test["actualOutput"].or(&test["turns"]).clone();
    case.set_metadata(test["metadata"].or(&test["additionalMetadata"]));
    case
}

fn grade(metric: &Value) -> Grade {
    // Some metrics changed direction between versions under the same name, and the file has no version.
    let better = match (metric["score"].as_f64(), metric["threshold"].as_f64(), metric["success"].as_bool()) {
        (Some(score), Some(threshold), Some(passed)) if score != threshold && metric["error"].is_null() => {
            Some(if (score > threshold) == passed { Better::Higher } else { Better::Lower })
        }
        _ => None,
    };
    let judge = metric["evaluationModel"]
        .label()
        .map(|model| json!({"model": model, "rubric_sha256": sha256(&rubric(metric).into())}));
    Grade {
        scale: share(better),
        judge: judge.into(),
        reply: metric["reason"].clone(),
        judging_cost: metric["evaluationCost"].as_f64(),
        ..Grade::new(metric["name"].label().unwrap_or_default(), Outcome::of(&metric["score"]).unless(&metric["error"]))
    }
}

/// G-Eval's criteria. Its steps are written afresh by the judge, unless the user gave them instead.
fn rubric(metric: &Value) -> Option<&str> {
    let (criteria, steps) =
        metric["verboseLogs"].as_str()?.strip_prefix("Criteria:")?.split_once("Evaluation Steps:")?;
    let steps = ["\nScore:", "\nReason:"].iter().fold(steps, |steps, next| steps.split(next).next().unwrap_or(steps));
    Some(if criteria.trim() == "None" { steps } else { criteria }.trim())
}
