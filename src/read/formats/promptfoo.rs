//! promptfoo's results, as JSON or JSON Lines. One file holds a run for each provider and prompt.

use serde_json::{Map, Value, json};

use super::Format;
use crate::problem::Problem;
use crate::read::case::{Case, Grade, Outcome, decoding, panel, sha256};
use crate::read::collector::Collector;
use crate::read::input::Input;
use crate::read::json::Loosely;
use crate::read::names::id_of_input;
use crate::read::outline::Extent;
use crate::run::Run;

pub const FORMAT: Format = Format::new(
    "promptfoo",
    |input| rows(input).is_some() || input.records_have(&["promptIdx", "testIdx", "success"]),
    read,
);

const FIELDS: [&str; 11] = [
    "vars",
    "testCase",
    "response",
    "error",
    "failureReason",
    "gradingResult",
    "success",
    "score",
    "namedScores",
    "latencyMs",
    "cost",
];

/// The assertions that a model grades, without `not-`.
const JUDGED: [&str; 12] = [
    "llm-rubric",
    "search-rubric",
    "agent-rubric",
    "g-eval",
    "factuality",
    "model-graded",
    "answer-relevance",
    "context-",
    "conversation-relevance",
    "select-best",
    "trajectory:goal-success",
    "promptfoo:redteam",
];

/// Version 2 may lack the outer object.
fn rows<'a>(input: &'a Input) -> Option<&'a [Extent]> {
    let document = input.document()?;
    let mut summaries = document.get("results").into_iter().chain([document]);
    summaries.find(|summary| summary.has(&["version", "results", "stats"]))?.list("results")
}

fn read(input: &Input) -> Result<Run, Problem> {
    let records = input.records(rows(input))?;
    let mut run = Collector::new(input, "variables and description", records.place_word);
    // A prompt's label may be its rendered text, so it tells columns apart only in files that do not number them.
    let mut columns = records
        .grouped(&["promptIdx", "provider", "prompt"], |row| row["promptIdx"].as_u64().ok_or_else(|| label(row)))?;
    columns.sort_by_key(|key, _| key.as_ref().ok().copied());
    let mut choices = Vec::new();
    for ((key, rows), position) in columns.iter().zip(0..) {
        let first = records.parse(rows[0], |name| name == "provider" || name == "prompt")?;
        choices.push((*key.as_ref().unwrap_or(&position), label(&first)));
    }
    if !choices.is_empty() {
        let chosen = input.choose("column", &choices)?;
        run.origin.choice = Some(format!("#{} {}", choices[chosen].0, choices[chosen].1));
        let first = records.parse(columns[chosen][0], |name| FIELDS.contains(&name))?;
        let id_key = input.context.options.id.as_deref().filter(|key| field_of(&first, key).is_some());
        run.origin.identity = id_key.map(|key| format!("`{key}`")).or(run.origin.identity);
        run.add_records(&records, &columns[chosen], &FIELDS, |row| case(row, id_key))?;
    }
    run.rows.number_repeats();
    run.finish()
}

fn label(row: &Value) -> String {
    let (provider, prompt) = (&row["provider"], &row["prompt"]);
    let provider = provider["label"].label().or(provider["id"].label()).unwrap_or_default();
    format!("{provider} · {}", prompt["label"].or(&prompt["display"]).label().unwrap_or_default())
}

/// What `--id` may name: a variable, a metadata key, or the description.
fn field_of<'a>(row: &'a Value, key: &str) -> Option<&'a Value> {
    let test = &row["testCase"];
    [&test["vars"], &row["vars"], &test["metadata"], test].into_iter().find_map(|fields| fields.get(key))
}

fn case(row: &Value, id_key: Option<&str>) -> Result<Case, Problem> {
    let (test, response, tokens) = (&row["testCase"], &row["response"], &row["response"]["tokenUsage"]);
    let cached = response["cached"] == true;
    let spent = |amount: &Value| if cached { Some(f64::NAN) } else { amount.as_f64() };
    let mut case = Case {
        usage: [&row["latencyMs"], &row["cost"], &tokens["prompt"], &tokens["completion"]].map(spent),
        ..Case::default()
    };
    // These are filled in while a test runs.
    let given =
        test["vars"].or(&row["vars"]).entries().filter(|(name, _)| !name.starts_with("__") && *name != "_conversation");
    let vars = Value::Object(given.map(|(name, value)| (name.clone(), value.clone())).collect::<Map<_, _>>());
    let chosen = id_key.and_then(|key| field_of(row, key));
    case.id = match (chosen, test["description"].label(), id_of_input(&vars)) {
        (Some(id), ..) => id_of_input(id),
        (_, Some(description), Some(vars)) => Some(format!("{description} · {vars}")),
        (_, None, None) => {
            let mend = "give each test `vars` or a `description`, and export without PROMPTFOO_STRIP_TEST_VARS";
            return Err(Problem::new("this test has no variables and no description to know it by", mend));
        }
        (_, description, vars) => description.or(vars),
    };
    // Naming one variable says that the others may differ between the runs.
    case.texts.input = chosen.cloned().unwrap_or(vars);
    // A program's assertions are the expected answer. A judge's are its rubric, and part of its identity.
    let programmed = test["assert"].items().iter().filter(|assertion| judge(assertion, &test["options"]).is_null());
    let essence = |assertion: &Value| {
        let kept =
            assertion.entries().filter(|(key, _)| ["type", "value", "threshold", "weight"].contains(&key.as_str()));
        kept.map(|(key, value)| (key.clone(), value.clone())).collect::<Value>()
    };
    let bar = test["threshold"].as_f64().map(|threshold| json!({"threshold": threshold}));
    case.texts.expected =
        test["assert"].is_array().then(|| programmed.map(essence).chain(bar).collect::<Value>()).into();
    case.texts.output = response["output"].clone();
    case.set_metadata(&test["metadata"]);

    // `error` also holds the reason for an ordinary failure.
    let is_outage = match row["failureReason"].as_u64() {
        Some(reason) => reason == 2,
        None => row["gradingResult"].is_null() && !row["error"].is_null(),
    };
    if is_outage || response["error"].label().is_some() {
        case.texts.error = response["error"].label().or(row["error"].label()).unwrap_or("error".into()).into();
    } else {
        case.grades = grades(row);
    }
    Ok(case)
}

/// One assertion's result.
struct Check<'a> {
    /// Its own, and those of the sets that it is in.
    metrics: Vec<&'a str>,
    judge: Value,
    result: &'a Value,
}

fn gather<'a>(result: &'a Value, outer: &[&'a str], test: &Value, checks: &mut Vec<Check<'a>>) {
    let metric = result["assertion"]["metric"].or(&result["metadata"]["assertionSet"]["metric"]).as_str();
    let metrics: Vec<_> = outer.iter().copied().chain(metric).collect();
    result["componentResults"].items().iter().for_each(|inner| gather(inner, &metrics, test, checks));
    checks.push(Check { metrics, judge: judge(&result["assertion"], &test["options"]), result });
}

fn judge(assertion: &Value, options: &Value) -> Value {
    let kind = assertion["type"].as_str().unwrap_or_default().trim_start_matches("not-");
    if !JUDGED.iter().any(|judged| kind.starts_with(judged)) {
        return Value::Null;
    }
    let provider = assertion["provider"].or(&options["provider"]);
    let provider = provider["text"].or(provider);
    let mut identity = json!({
        "model": provider.as_str().or(provider["id"].as_str()).or(provider["modelName"].as_str()),
        "decoding": decoding(&provider["config"]),
        "prompt_sha256": sha256(assertion["rubricPrompt"].or(&options["rubricPrompt"])),
        "rubric_sha256": sha256(&json!([kind, assertion["value"]])),
    });
    // Only where they are set, as a panel's identity is a digest of its members' keys too.
    for key in ["threshold", "weight"].into_iter().filter(|key| !assertion[key].is_null()) {
        identity[key] = assertion[key].clone();
    }
    identity
}

fn grades(row: &Value) -> Vec<Grade> {
    let mut checks = Vec::new();
    gather(&row["gradingResult"], &[], &row["testCase"], &mut checks);
    let grade = |name: &str, value: &Value, is_named: bool| {
        // A metric's name may be a template, and then the check could be behind any named score.
        let is_behind =
            |check: &&Check| !is_named || check.metrics.iter().any(|metric| *metric == name || metric.contains("{{"));
        let behind = checks.iter().filter(is_behind);
        let outage = behind.clone().find(|check| check.result["metadata"]["graderError"] == true);
        let outage = outage.map(|check| check.result["reason"].label().unwrap_or("the grader failed".into()));
        let replies: Vec<_> = behind
            .clone()
            .filter(|check| !check.judge.is_null())
            .filter_map(|check| check.result["reason"].as_str())
            .collect();
        Grade {
            // A derived metric, or one that an assertion's own code names, has no assertion behind it.
            is_check: !is_named || behind.clone().next().is_some(),
            judge: panel(behind.map(|check| &check.judge)),
            reply: Some(replies.join("\n\n")).filter(|reply| !reply.is_empty()).into(),
            ..Grade::new(name, outage.map_or(Outcome::of(value), Outcome::Failed))
        }
    };
    let overall = ["success", "score"];
    let named = row["namedScores"].entries().map(|(name, value)| {
        let grade = grade(name, value, true);
        if overall.contains(&name.as_str()) { Grade { name: format!("namedScores.{name}"), ..grade } } else { grade }
    });
    overall.iter().map(|name| grade(name, &row[name], false)).chain(named).collect()
}
