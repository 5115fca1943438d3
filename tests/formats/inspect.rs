//! Inspect logs, as documents and as archives.

use std::io::{Cursor, Write};

use marginal::run::Cell::{CaseFailed, ScorerFailed, Unscored, Value as Is};
use marginal::run::Usage;
use serde_json::json;
use zip::write::SimpleFileOptions;

use super::*;

fn log(samples: &[Value]) -> String {
    json!({"status": "success", "eval": {"model": "m"}, "plan": {}, "samples": samples}).to_string()
}

fn sample(id: u32, value: Value) -> Value {
    json!({"id": id, "epoch": 1, "input": "q", "scores": {"s": {"value": value}}})
}

fn archive(members: &[(&str, Value)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("_journal/start.json", json!({"eval": {"dataset": {"samples": 3}}}))].iter().chain(members)
    {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.to_string().as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_document_gives_scores_texts_and_judge() {
    let run = open(&fixture("inspect/single.json")).unwrap();
    assert_eq!(metrics(&run), ["letter", "match", "model_graded_qa", "parts.brevity", "parts.exact"]);
    assert_eq!(cells(&run, "letter"), [PASSED, PASSED, Is(0.5), CaseFailed]);
    assert_eq!(cells(&run, "model_graded_qa"), [PASSED, ScorerFailed, FAILED, CaseFailed]);
    assert_eq!(run.header.suite_size, Some(5));
    assert_eq!(run.rows.usage(Usage::InputTokens).cell(0), Is(6.0), "the judge's tokens are not the model's");
    let texts = first_texts(&run, "What is 28 plus 38?", "The answer is 66", ["family", "add"]);
    assert_eq!(texts.replies["model_graded_qa"], "Checked the arithmetic.\nGRADE: C");
    assert_eq!((judge(&run, "model_graded_qa").unwrap().model(), judge(&run, "match")), ("mockllm/judge-a", None));
}

#[test]
fn an_archive_gives_epochs_and_reducers() {
    let run = open(&fixture("inspect/epochs.eval")).unwrap();
    let of_case = |metric| {
        rows(&run)
            .filter(|&row| run.rows.id(row) == "subtract-001")
            .map(|row| cells(&run, metric)[row as usize])
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (run.cases.len(), of_case("match"), of_case("match/max")),
        (2, vec![PASSED, FAILED, PASSED], vec![PASSED; 3])
    );
    first_texts(&run, "What is 28 plus 38?", "The answer is 66", ["family", "add"]);
    assert_eq!(judge(&run, "model_graded_qa/max").unwrap().model(), "mockllm/judge-a");
    assert_eq!(
        run.transcript_of(0).unwrap().iter().map(|message| &*message.role).collect::<Vec<_>>(),
        ["user", "assistant"]
    );
}

#[test]
fn a_transcript_is_never_read_from_a_changed_file() {
    let (scratch, text) = (Scratch::new(), std::fs::read_to_string(fixture("inspect/single.json")).unwrap());
    let run = open(&scratch.file("log", &text)).unwrap();
    assert_eq!(run.transcript_of(0).unwrap()[1].text, "The answer is 66");
    scratch.file("log", text.replace("is 66", "is 67"));
    assert!(run.transcript_of(0).unwrap_err().what.contains("changed"));
    assert_eq!(run.texts_of(0).unwrap().output, "The answer is 66");
}

#[test]
fn an_unfinished_archive_is_short_of_its_suite_and_a_retry_stands() {
    let mut bytes = archive(&[
        ("samples/1_epoch_1.json", sample(1, json!("I"))),
        ("samples/2_epoch_1.json", sample(1, json!("C"))),
    ]);
    // The writer refuses a repeated name.
    for at in memchr::memmem::find_iter(&bytes, b"samples/2").collect::<Vec<_>>() {
        bytes[at + 8] = b'1';
    }
    let run = parse(&bytes);
    assert_eq!((cells(&run, "s"), run.header.suite_size), (vec![PASSED], Some(3)));
    assert_noted(&run, "did not finish");
    assert_refused(try_parse(&bytes[..bytes.len() - 30]), &["zip archive"]);
    assert_refused(try_parse(archive(&[("samples/1_epoch_1/sample.json", json!({}))])), &["each sample in a folder"]);
}

#[test]
fn values_convert_as_in_inspect_but_an_unknown_one_is_missing() {
    let values = [json!("N"), json!("Yes"), json!("FALSE"), json!("0.25"), json!("maybe"), json!([1, 0]), json!(null)];
    let mut samples: Vec<_> = (0..).zip(values).map(|(id, value)| sample(id, value)).collect();
    samples
        .push(json!({"id": 8, "scores": {"s": {"value": "I", "explanation": "Grade not found in model output: hm"}}}));
    samples.push(json!({"id": 9, "scores": {"s": {"value": "I"}}, "error": {"message": "timeout"}}));
    let run = parse(log(&samples));
    assert_eq!(
        cells(&run, "s"),
        [FAILED, PASSED, FAILED, Is(0.25), Unscored, Unscored, Unscored, ScorerFailed, CaseFailed]
    );
    assert_noted(&run, "cannot be averaged are missing in `s`");

    let parts = parse(log(&[sample(1, json!({"a": 1})), sample(2, json!(null))]));
    assert_eq!((metrics(&parts), cells(&parts, "s.a")), (vec!["s.a"], vec![PASSED, Unscored]));
}

#[test]
fn an_input_is_its_content_however_it_is_stored() {
    let messages = |id, text| json!([{"id": id, "role": "system", "content": "Be brief."}, {"id": id, "role": "user", "content": text}]);
    let run = parse(log(&[
        json!({"id": 1, "input": messages("a", json!([{"type": "text", "text": "Why?"}]))}),
        json!({"id": 2, "input": messages("b", json!("attachment://f00")), "attachments": {"f00": "Why?"}}),
        json!({"id": 3, "input": messages("c", json!("How?"))}),
    ]));
    assert_eq!(run.rows.input(0), run.rows.input(1));
    assert_ne!(run.rows.input(0), run.rows.input(2));
}

#[test]
fn a_scorer_used_twice_has_two_judges() {
    let scorers = ["small", "large"]
        .map(|model| json!({"name": "model_graded_qa", "options": {"model": model, "template": model}}));
    let sample = json!({"id": 1, "scores": {"model_graded_qa": {"value": "C"}, "model_graded_qa1": {"value": "I"}}});
    let run =
        parse(json!({"status": "success", "eval": {"scorers": scorers}, "plan": {}, "samples": [sample]}).to_string());
    let [first, second] = ["model_graded_qa", "model_graded_qa1"].map(|metric| judge(&run, metric).unwrap());
    assert_eq!((second.model(), first.differing_fields(second)), ("large", ["model", "rubric_sha256"].into()));
}

#[test]
fn a_model_with_no_grader_judges_itself() {
    let graded =
        json!({"id": 1, "scores": {"model_graded_fact": {"value": "C"}}, "model_usage": {"m": {"input_tokens": 500}}});
    let run = parse(log(&[graded]));
    assert_eq!(judge(&run, "model_graded_fact").unwrap().model(), "m");
    assert_eq!(run.rows.usage(Usage::InputTokens).extremes, None);
}
