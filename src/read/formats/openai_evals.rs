//! The output items of an OpenAI Evals run: a page of the list, a JSON list, or one a line.

use serde_json::{Value, json};

use super::FileFormat;
use crate::base::problem::Problem;
use crate::read::attempts::attempt::{Attempt, Grade, GradeValue, Spent};
use crate::read::attempts::collector::Collector;
use crate::read::attempts::scorer::{canonical, decoding, settings};
use crate::read::input::Input;
use crate::read::json::{Loosely, digest_of};
use crate::read::table::id_rank;
use crate::run::{Digest, IdSource, Run};

pub const FORMAT: FileFormat = FileFormat::new(
    "OpenAI Evals",
    |input| input.records_have(&MARKS) || input.list_with("data", &MARKS).is_some(),
    read,
);

const MARKS: [&str; 2] = ["datasource_item", "results"];
/// The fields of a grader's sample that tell of one call, and not of the grader.
const OF_ONE_CALL: [&str; 6] = ["model", "input", "output", "finish_reason", "usage", "error"];

fn read(input: &Input) -> Result<Run, Problem> {
    let has_more = input.document().map_or(Ok(Value::Null), |page| page.value("has_more", input.source()?))?;
    if has_more == true && input.context.suite.is_none() {
        let mend = "save every page's items in one list, or name the suite's ids with `--suite` so that the rest count as missing";
        return Err(Problem::new(
            "it is one page of an OpenAI Evals run, with an unknown number of cases still to fetch",
            mend,
        ));
    }
    let records = input.records(input.list_with("data", &MARKS))?;
    let first =
        records.all.first().map_or(Ok(Value::Null), |&first| records.parse(first, |name| name == "datasource_item"))?;
    let keys = || first["datasource_item"].entries().map(|(key, _)| key.as_str());
    // `datasource_item_id` is only a position.
    let usual = keys().filter_map(|key| Some((id_rank(key)?, key))).min().map(|(_, key)| key);
    let id_key = keys().find(|key| Some(*key) == input.context.options.id.as_deref()).or(usual);
    let mut run =
        Collector::new(input, IdSource::Field(id_key.unwrap_or("datasource_item").into()), records.place_word);
    run.add_records(&records, &records.all, &["datasource_item", "results", "sample"], |item| Ok(case(item, id_key)))?;
    run.rows.number_repeats();
    run.rows.miss_unattempted();
    run.finish()
}

fn case(item: &Value, id_key: Option<&str>) -> Attempt {
    let (row, sample) = (&item["datasource_item"], &item["sample"]);

    let mut case = Attempt {
        id: id_key.and_then(|key| row[key].label()),
        usage: Spent {
            input_tokens: sample["usage"]["prompt_tokens"].as_f64(),
            output_tokens: sample["usage"]["completion_tokens"].as_f64(),
            ..Spent::default()
        },
        grades: item["results"].items().iter().flat_map(grades).collect(),
        transcript: steps(sample),
        ..Attempt::default()
    };
    case.texts.input = row.clone();
    case.texts.output = said(sample);
    case.texts.error = error_of(sample);
    case.set_short_metadata(row);
    case
}

fn said(sample: &Value) -> Value {
    sample["output"].items().last().map(|message| message["content"].clone()).into()
}

/// A digest of the messages before the last, and of the tools that any of them called.
fn steps(sample: &Value) -> Option<Digest> {
    let (last, earlier) = sample["output"].items().split_last()?;
    let calls = earlier.iter().chain([last]).flat_map(|message| message["tool_calls"].items());
    let parts = earlier.iter().map(|message| &message["content"]).chain(calls.map(|call| &call["function"]));
    parts.filter_map(digest_of).reduce(Digest::then)
}

/// The SDK may write an error whose fields are all empty where there was none.
fn error_of(sample: &Value) -> Value {
    let error = &sample["error"];
    if error.is_string() || error.entries().any(|(_, part)| part.label().is_some()) {
        error.clone()
    } else {
        Value::Null
    }
}

/// A grader's score, and its verdict too unless the two are always the same.
fn grades(result: &Value) -> impl Iterator<Item = Grade> {
    let (name, grader) = (result["name"].label().unwrap_or_default(), &result["sample"]);
    let judge = grader["model"]
        .label()
        .map(|model| json!({"model": model, "decoding": decoding(&settings(grader, &OF_ONE_CALL))}));
    let scorer = canonical(settings(result, &["name", "score", "passed", "sample"]));
    let grade = |name: String, value: &Value| Grade {
        is_check: value.is_boolean(),
        judge: judge.clone().into(),
        settings: vec![scorer.clone()],
        ..Grade::new(name, GradeValue::of(value).unless(&error_of(grader)))
    };
    let is_verdict = result["type"] == "string_check" || result["type"] == "label_model";
    let passed = (!is_verdict).then(|| grade(format!("{name}.passed"), &result["passed"]));
    let score =
        Grade { reply: said(grader), ..grade(name, if is_verdict { &result["passed"] } else { &result["score"] }) };
    [score].into_iter().chain(passed)
}
