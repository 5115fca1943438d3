//! A bundle from `oloproof export`: a folder with `run.json` and `cases.jsonl`.

use serde_json::{Value, json};

use super::FileFormat;
use crate::base::problem::Problem;
use crate::read::attempts::attempt::{Attempt, Grade, GradeValue, Spent};
use crate::read::attempts::collector::Collector;
use crate::read::attempts::scorer::{canonical, decoding, settings};
use crate::read::attempts::summary::figure;
use crate::read::input::outline::{AS_WRITTEN, Outline};
use crate::read::input::{Input, Shape};
use crate::read::json::Loosely;
use crate::run::{IdSource, ReaderNote, Remark, Run, Scale};
use crate::stats::Interval;

pub const FORMAT: FileFormat = FileFormat::new("an oloproof bundle", recognises, read);

const RUN: &str = "run.json";
const CASES: &str = "cases.jsonl";
/// The fields of a judge's configuration that its identity holds under other names.
const NAMED_APART: [&str; 4] = ["model", "provider", "template_digest", "rubric_digest"];

fn recognises(input: &Input) -> bool {
    matches!(input.shape, Shape::Folder) && [RUN, CASES].iter().all(|name| input.path.join(name).is_file())
        || is_cases(input)
        || input.document().is_some_and(|run| run.has(&["run", "suite", "evaluators"]))
}

fn is_cases(input: &Input) -> bool {
    input.records_have(&["scenario", "execution", "judgments"])
}

fn read(input: &Input) -> Result<Run, Problem> {
    let open = |name| Input::open(&input.folder().join(name), input.context);
    let about = open(RUN)?;
    let outline = about
        .document()
        .ok_or_else(|| Problem::new("it is not one JSON object", AS_WRITTEN).in_file(&about.argument))?;
    let member = |outline: Option<&Outline>, name| {
        let value = outline.map_or(Ok(Value::Null), |outline| outline.value(name, about.source()?));
        value.map_err(|problem| problem.in_file(&about.argument))
    };
    let (specs, evaluators) = (member(outline.get("run"), "metric_specs")?, member(Some(outline), "evaluators")?);

    let records = if is_cases(input) { input.records(None)? } else { open(CASES)?.records(None)? };
    let mut run = Collector::new(input, IdSource::Field("scenario.id".into()), records.place_word);
    run.header.id = member(outline.get("run"), "id")?.label();
    run.header.created_at = member(outline.get("run"), "created_at")?.label();
    run.header.suite_size = member(outline.get("suite"), "scenario_count")?.as_u64();
    for spec in specs.items() {
        let Some(criterion) = spec["criterion"].label() else { continue };
        if let (Some(low), Some(high)) = (spec["range"][0].as_f64(), spec["range"][1].as_f64()) {
            run.header.scales.insert(criterion.clone(), Scale { range: Some(Interval::new(low, high)), better: None });
        }
        if spec["on_execution_error"].as_str().is_some_and(|fate| fate != "missing") {
            run.origin.notes.push(ReaderNote::ErrorsWereScored { criterion });
        }
    }
    for evaluator in evaluators.items() {
        let Some(criterion) = evaluator["criterion"].label() else { continue };
        let is_of_case = |field: &Value| ["input", "output", "expected", "metadata"].iter().any(|own| field == own);
        if !evaluator["reads"].items().iter().all(is_of_case) {
            run.header.facts.scored_beyond_output.insert(criterion.clone());
        }
        run.header.scorers.extend(scorer(evaluator).map(|scorer| (criterion, scorer)));
    }
    let fields = ["scenario", "execution", "link", "judgments"];
    run.add_records(&records, &records.all, &fields, |line| Ok(case(line, evaluators.items())))?;
    let is_complete = member(outline.get("run"), "completeness")? == "COMPLETE";
    add_figures(&mut run, &specs, &member(outline.get("run"), "metrics")?, is_complete);
    run.rows.miss_unattempted();
    run.finish()
}

/// A program's id is a digest of all that it is. A judge's would change with its address.
fn scorer(evaluator: &Value) -> Option<String> {
    let others = || settings(evaluator, &["id", "digest", "criterion", "status", "model", "provider", "config"]);
    if evaluator["model"].is_null() { evaluator["id"].label() } else { Some(canonical(others())) }
}

fn add_figures(run: &mut Collector, specs: &Value, metrics: &Value, is_complete: bool) {
    for metric in metrics.items().iter().filter(|metric| metric["scope"] == "global") {
        let is_mean = |spec: &&Value| {
            spec["id"] == metric["metric"]
                && (spec["type"] == "BINARY_RATE" || spec["type"] == "MEAN")
                && spec["estimand"] == "case_weighted"
        };
        let Some(spec) = specs.items().iter().find(is_mean) else { continue };
        let Some((criterion, stated)) = spec["criterion"].label().zip(metric["estimate"].as_f64()) else { continue };
        // A bundle lacks the later replicates.
        let is_whole = is_complete && metric["n_total"] == run.rows.len() && metric["replicates"].as_u64() <= Some(1);
        let read = run.recount().total(&criterion);
        let recomputed = match spec["on_execution_error"].as_str() {
            _ if !is_whole => None,
            Some("missing") => read.mean(),
            // An errored case is then among those observed, as a failure.
            _ if spec["type"] == "BINARY_RATE" => metric["n_observed"].as_f64().map(|observed| read.sum / observed),
            _ => None,
        };
        run.header.facts.tool_figures.insert(criterion, figure("estimate", stated, recomputed));
    }
}

fn case(line: &Value, evaluators: &[Value]) -> Attempt {
    let (scenario, execution, usage) = (&line["scenario"], &line["execution"], &line["execution"]["usage"]);
    let mut case = Attempt {
        id: scenario["id"].label(),
        group: scenario["group_id"].label(),
        usage: Spent {
            latency_ms: execution["latency_ms"].as_f64(),
            cost_usd: usage["cost_usd"].as_f64(),
            input_tokens: usage["input_tokens"].as_f64(),
            output_tokens: usage["output_tokens"].as_f64(),
        },
        cached: line["link"]["execution_from_cache"] == true,
        grades: line["judgments"]
            .entries()
            .map(|(criterion, judgment)| grade(criterion, judgment, evaluators))
            .collect(),
        ..Attempt::default()
    };
    case.texts.input = scenario["input"].clone();
    case.texts.expected = scenario["expected"].clone();
    case.texts.output = execution["output"].clone();
    if execution["status"] != "OK" {
        case.texts.error = execution["error"].or(&execution["status"]).or(&json!("not run")).clone();
    }
    case.set_metadata(&scenario["metadata"]);
    if !line["link"]["extra"].items().is_empty() {
        case.remarks.push(Remark::OnlyFirstReplicate);
    }
    case
}

fn grade(criterion: &str, judgment: &Value, evaluators: &[Value]) -> Grade {
    let result = &judgment["outcome"];
    let outcome = match judgment["status"].as_str() {
        Some("OK") => GradeValue::of(result["passed"].or(&result["score"])),
        Some("NOT_APPLICABLE") => {
            GradeValue::Excluded(judgment["not_applicable_reason"].label().unwrap_or("not applicable".into()))
        }
        _ => GradeValue::Failed(judgment["status"].label().unwrap_or_default()).unless(&judgment["error"]),
    };
    let evaluator = evaluators.iter().find(|evaluator| evaluator["id"] == judgment["evaluator_version_id"]);
    let judge = evaluator.filter(|evaluator| !evaluator["model"].is_null()).map(|evaluator| {
        let digest = |name: &str| evaluator["config"][name].as_str().map(|digest| digest.trim_start_matches("sha256:"));
        json!({
            "model": evaluator["model"],
            "provider": evaluator["provider"],
            "revision": result["metadata"]["provider_model"],
            "decoding": decoding(&settings(&evaluator["config"], &NAMED_APART)),
            "prompt_sha256": digest("template_digest"),
            "rubric_sha256": digest("rubric_digest"),
        })
    });
    Grade {
        is_check: result["passed"].is_boolean(),
        judge: judge.into(),
        reply: result["rationale"].clone(),
        judging_cost: result["usage"]["cost_usd"].as_f64(),
        ..Grade::new(criterion, outcome)
    }
}
