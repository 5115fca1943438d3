//! What lm-eval, promptfoo, DeepEval and SWE-bench files mean, where that is not what they seem to say.
use marginal::run::Cell::{CaseFailed, ScorerFailed, Unattempted, Value as Is};
use marginal::run::{Better, Digest};
use serde_json::json;

use super::*;

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

fn beyond_output(run: &Run) -> Vec<&str> {
    run.header.facts.scored_beyond_output.iter().map(String::as_str).collect()
}

#[test]
fn files_joined_end_to_end_are_refused() {
    let files =
        ["inspect/single.json", "inspect/epochs.eval", "promptfoo.json", "deepeval.json", "swe-bench/report.json"];
    for file in files {
        let bytes = std::fs::read(fixture(file)).unwrap();
        assert_refused(try_parse(bytes.repeat(2)), &["joined end to end"]);
    }
    let row = |id| json!({"id": id, "eval": "sums", "plan": "free", "status": "ok", "right": true});
    assert_eq!(ids(&parse(lines([row("a"), row("b")]))), ["a", "b"]);
}

#[test]
fn an_lm_eval_results_file_may_have_any_name() {
    let stamp = "2027-01-02T07-08-39.251441";
    for name in [format!("nightly_{stamp}.json"), "scores.json".into()] {
        let scratch = Scratch::new();
        scratch.copy(&fixture("lm-eval"));
        scratch.file(&format!("notes_{stamp}.json"), "{}");
        let folder = scratch.0.path();
        std::fs::rename(folder.join(format!("results_{stamp}.json")), folder.join(&name)).unwrap();
        for path in [folder.into(), folder.join(&name), folder.join(format!("samples_arith_choice_{stamp}.jsonl"))] {
            assert_eq!(open(&path).unwrap().header.scales["acc"].better, Some(Better::Higher), "{path:?}");
        }
        std::fs::remove_file(folder.join(&name)).unwrap();
        assert_noted(&open(folder).unwrap(), "no results file");
    }
}

#[test]
fn one_empty_response_among_a_documents_marks_its_output() {
    let with = |responses: Value| {
        let line = |id, responses| json!({"doc_id": id, "doc": id, "resps": responses, "filtered_resps": [], "acc": 1});
        parse(lines((0..10).map(|id| line(id, if id == 0 { responses.clone() } else { json!([["a", "b"]]) }))))
    };
    for responses in [json!([["a", ""]]), json!([["a"], [""]]), json!([[null]])] {
        let run = with(responses);
        assert_eq!((cells(&run, "acc")[0], run.rows.output(0)), (PASSED, Some(Digest::of_text(""))));
    }
    assert_eq!(cells(&with(json!([["", "", ""]])), "acc")[..2], [CaseFailed, PASSED]);
    assert_ne!(with(json!([[["-0.5", "False"]]])).rows.output(0), Some(Digest::of_text("")));
}

#[test]
fn a_promptfoo_assertion_that_broke_down_is_missing() {
    let run = open(&fixture("promptfoo-crashes.json")).unwrap();
    assert_eq!(cells(&run, "success")[..2], [PASSED, FAILED]);
    assert_eq!(cells(&run, "success")[2..], [ScorerFailed; 7], "JavaScript, Python, Ruby and embeddings");
    assert_eq!([cells(&run, "fit")[2], cells(&run, "near")[2]], [ScorerFailed, PASSED]);
    assert_eq!(beyond_output(&run), ["quick", "score", "success"]);
}

#[test]
fn a_promptfoo_retry_supersedes_its_error_and_nothing_else() {
    let row = |test: u32, question: &str, reason: u32| json!({"promptIdx": 0, "testIdx": test, "success": reason == 0, "failureReason": reason, "testCase": {"vars": {"q": question}}});
    let rows = [row(0, "a", 2), row(1, "a", 2), row(2, "b", 1), row(3, "c", 2), row(0, "a", 2)];
    let run = parse(lines(rows.into_iter().chain([row(0, "a", 0), row(2, "b", 0), row(3, "d", 0)])));
    assert_eq!(cells(&run, "success"), [CaseFailed, FAILED, CaseFailed, PASSED, PASSED, PASSED]);
    assert_noted(&run, "retries supersede 2 error rows");
}

#[test]
fn promptfoo_version_2_numbers_its_columns_as_its_table_does() {
    let row = |provider: &str| json!({"provider": {"id": provider}, "prompt": {"label": "p"}, "vars": {"q": "a"}, "success": provider == "old", "gradingResult": {}});
    let first_of = |providers: [&str; 2]| {
        let prompts = providers.map(|provider| json!({"provider": provider, "label": "p"}));
        let summary = json!({"version": 2, "results": [row("new"), row("old")], "stats": {}, "table": {"head": {"prompts": prompts}}});
        let scratch = Scratch::new();
        open(Path::new(&format!("{}#0", scratch.file("run", json!({"results": summary}).to_string()).display())))
    };
    assert_eq!(cells(&first_of(["old", "new"]).unwrap(), "success"), [PASSED]);
    assert_refused(first_of(["old", "old"]), &["several columns are `old · p`"]);
}

#[test]
fn deepeval_reads_the_metrics_on_spans() {
    let run = open(&fixture("deepeval-spans.json")).unwrap();
    assert_eq!(cells(&run, "generate/Relevance"), [PASSED, ScorerFailed, Is(0.625), CaseFailed]);
    assert_eq!(cells(&run, "success"), [PASSED, ScorerFailed, FAILED, CaseFailed]);
    assert_eq!(run.texts_of(3).unwrap().error, "simulated provider failure");
    assert_eq!(beyond_output(&run), ["Tone [GEval]", "generate/Relevance", "success"]);

    let mut file = fixture_json("deepeval-spans.json");
    file["testCases"][0]["trace"]["llmSpans"] = json!([]);
    let shorter = parse(file.to_string());
    assert_eq!(cells(&shorter, "generate/Relevance")[0], Unattempted);
    assert_eq!((judge(&shorter, "success"), &shorter.header.scorers), (judge(&run, "success"), &run.header.scorers));
}

#[test]
fn what_deepeval_retrieved_is_its_transcript_and_the_tools_it_expected_are_its_answer() {
    let with = |field: &str, value: &str| {
        let mut file = fixture_json("deepeval.json");
        file["testCases"][0][field] = json!([value]);
        let run = parse(file.to_string());
        (run.rows.transcript(0), run.rows.expected(0))
    };
    let [plain, retrieved, other, tools] =
        [("tags", "a"), ("retrievalContext", "a"), ("retrievalContext", "b"), ("expectedTools", "a")]
            .map(|(field, value)| with(field, value));
    assert!(plain.0.is_none() && retrieved.0 != other.0 && retrieved.1 == plain.1 && tools.1 != plain.1);
}

#[test]
fn swe_bench_attempted_only_what_it_was_asked_for() {
    let of_total = |total: u32| {
        let report = json!({"total_instances": total, "submitted_ids": ["a-1", "a-2", "a-3"], "resolved_ids": ["a-1"], "unresolved_ids": ["a-2"]});
        parse(report.to_string())
    };
    assert_eq!(cells(&of_total(2), "resolved"), [PASSED, FAILED]);
    assert_noted(&of_total(2), "1 submitted instance lay outside the 2");
    assert_eq!(cells(&of_total(3), "resolved"), [PASSED, FAILED, CaseFailed]);
    assert_noted(&open(&fixture("swe-bench/report.json")).unwrap(), "a patch that does not apply");
}

#[test]
fn terminal_bench_is_not_swe_bench() {
    let trials = [("a", true), ("b", false)].map(|(task, passed)| json!({"task_id": task, "is_resolved": passed}));
    let run =
        parse(json!({"results": trials, "resolved_ids": ["a"], "unresolved_ids": ["b"], "accuracy": 0.5}).to_string());
    assert_eq!(cells(&run, "is_resolved"), [PASSED, FAILED]);
}
