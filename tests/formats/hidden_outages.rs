//! Outages and moved bars that a file shows only indirectly.

use serde_json::json;

use super::*;

#[test]
fn a_table_marks_an_outage_in_many_ways() {
    let markers = [
        "judge_error,429",
        "judge_error,1",
        "ok_error,503",
        "error_msg,boom",
        "error_code,500",
        "is_error,true",
        "status,rate_limited",
        "status,api_error",
    ];
    for (column, marker) in markers.map(|marker| marker.split_once(',').unwrap()) {
        let cells = cells(&parse(format!("id,ok,{column}\na,0,{marker}\nb,0,\n")), "ok");
        assert!(matches!(cells[..], [Cell::CaseFailed | Cell::ScorerFailed, FAILED]), "{column}: {cells:?}");
    }
}

#[test]
fn a_number_that_cannot_be_what_its_column_says_is_refused() {
    assert_refused(try_parse("id,ok,error\na,1,0.5\nb,1,0\n"), &["`error` is `0.5`", "scores.error"]);
    assert_refused(try_parse("id,ok,latency_ms\na,1,-1\n"), &["negative"]);
}

#[test]
fn a_lowered_deepeval_threshold_is_another_judge_of_success() {
    let mut lowered = fixture_json("deepeval.json");
    let before = parse(lowered.to_string());
    lowered["testCases"][0]["metricsData"][0]["threshold"] = json!(0.01);
    lowered["testCases"][0]["metricsData"][0]["error"] = json!("unscored, so that no direction is read from it");
    assert_ne!(judge(&parse(lowered.to_string()), "success"), judge(&before, "success"));
}

#[test]
fn promptfoos_assertions_are_its_expected_answer() {
    let run = open(&fixture("promptfoo.json#0")).unwrap();
    assert!(run.rows.expected(0).is_some() && run.texts_of(0).unwrap().expected[0]["type"].is_string());
}

#[test]
fn a_filters_lost_lines_are_missing() {
    let scratch = Scratch::new();
    for entry in std::fs::read_dir(fixture("lm-eval")).unwrap().map(Result::unwrap) {
        let (name, text) = (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap());
        let kept = if name.contains("arith_gen") { text.trim_end().rsplit_once('\n').unwrap().0 } else { &text };
        scratch.file(&name, kept);
    }
    let run = open(Path::new(&format!("{}#arith_gen", scratch.0.path().display()))).unwrap();
    assert_eq!(cells(&run, "exact_match,flexible-extract").last(), Some(&Cell::Unscored));
}

#[test]
fn the_epochs_that_a_cancelled_run_never_reached_are_errors() {
    let mut log = fixture_json("inspect/single.json");
    let samples = log["samples"].as_array().unwrap().len();
    (log["status"], log["eval"]["config"]["epochs"]) = (json!("cancelled"), json!(3));
    let run = parse(log.to_string());
    assert_eq!((run.cases.len(), run.rows.len()), (samples, 3 * samples));
    assert_eq!(cells(&run, "match").last(), Some(&Cell::CaseFailed));
}

#[test]
fn a_swe_bench_instance_whose_machine_failed_is_missing() {
    let report = json!({"a__b-1": {"patch_exists": true, "patch_successfully_applied": true, "resolved": false, "infra_failure": true}});
    assert_eq!(cells(&parse(report.to_string()), "resolved"), [Cell::CaseFailed]);
}

#[test]
fn many_empty_responses_are_an_outage_and_a_few_are_wrong_answers() {
    let with_empty = |count: usize| {
        let line = |id: usize| {
            let response = if id < count { "" } else { "62" };
            format!("{}\n", json!({"doc_id": id, "doc": id, "resps": [[response]], "filtered_resps": [], "acc": 0.0}))
        };
        cells(&parse(String::from_iter((0..20).map(line))), "acc")[..4].to_vec()
    };
    assert_eq!(with_empty(2), [FAILED; 4]);
    assert_eq!(with_empty(3), [Cell::CaseFailed, Cell::CaseFailed, Cell::CaseFailed, FAILED]);
}

#[test]
fn a_programs_settings_and_a_reducers_epochs_are_part_of_its_scale() {
    let mut log = fixture_json("inspect/single.json");
    log["eval"]["scorers"][0]["options"] = json!({"numeric": true, "location": "any"});
    log["eval"]["config"]["epochs_reducer"] = json!(["max"]);
    log["reductions"] =
        json!([{"scorer": "match", "reducer": "max", "samples": [{"sample_id": log["samples"][0]["id"], "value": 1}]}]);
    let scorers = parse(log.to_string()).header.scorers;
    assert_eq!(scorers["match"], r#"match {"location":"any","numeric":true}"#);
    assert_eq!(scorers["match/max"], r#"match {"location":"any","numeric":true} over 1 epoch"#);
    assert!(open(&fixture("oloproof")).unwrap().header.scorers.values().any(|id| id.starts_with("sha256:")));
}

#[test]
fn promptfoos_thresholds_are_part_of_the_test_and_of_its_judge() {
    let read = |of_test: f64, of_judge: f64| {
        let assertion = json!({"type": "llm-rubric", "value": "polite", "threshold": of_judge});
        let test = json!({"vars": {"q": "a"}, "threshold": of_test, "assert": [assertion]});
        let result = json!({"componentResults": [{"assertion": assertion}]});
        let run = parse(
            json!({"promptIdx": 0, "testIdx": 0, "success": true, "testCase": test, "gradingResult": result})
                .to_string(),
        );
        (run.rows.expected(0), judge(&run, "success").cloned())
    };
    let [strict, loose_test, loose_judge] = [read(0.8, 0.8), read(0.2, 0.8), read(0.8, 0.2)];
    assert!(strict.0 != loose_test.0 && strict.1 == loose_test.1);
    assert!(strict.0 == loose_judge.0 && strict.1 != loose_judge.1);
}
