//! `marginal cases`.

use serde_json::{Value, json};

use crate::support::{Folder, NOT_WORSE, cases};

fn listed(folder: &Folder, flags: &[&str]) -> String {
    folder.on_runs("cases", flags).exits(0).out.clone()
}

#[test]
fn each_filter_lists_as_many_as_compare_counts() {
    let folder = Folder::demo("support-bot");
    for (show, count) in
        [("discordant", 26), ("regressed", 13), ("improved", 13), ("missing", 3), ("excluded", 0), ("all", 320)]
    {
        assert_eq!(
            listed(&folder, &["--metric", "resolved", "--format", "ids", "--show", show]).lines().count(),
            count,
            "{show}"
        );
    }
    let persian = ["--metric", "resolved", "--format", "ids", "--scope", "slice/metadata.lang=fa"];
    assert_eq!(listed(&folder, &persian).lines().count(), 7);
    insta::assert_snapshot!(listed(&folder, &["--metric", "resolved", "--show", "missing"]));
    folder.on_runs("cases", &["--metric", "resolve"]).is_refused(&["did you mean `resolved`?"]);
}

#[test]
fn a_slower_case_is_a_regression_and_the_worst_comes_first() {
    let first = listed(&Folder::demo("support-bot"), &["--metric", "latency_p50", "--format", "jsonl"]);
    let rows: Vec<Value> = first.lines().take(2).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows[0]["status"], "regressed");
    assert!(
        rows[0]["difference"].as_f64() > rows[1]["difference"].as_f64() && rows[1]["difference"].as_f64() > Some(0.0)
    );
    assert!(rows[0]["candidate_output"].is_string() && rows[0]["metadata"]["lang"].is_string());
}

#[test]
fn no_cell_becomes_a_formula_and_json_lines_lose_nothing() {
    let texts = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "\r=1"];
    let run = |passed: bool| {
        cases(
            texts.len(),
            |index| json!({"id": texts[index], "input": texts[index], "output": "a\u{1b}[2J\nb", "metadata": {"k": texts[index]}, "scores": {"ok": passed}}),
        )
    };
    let folder = Folder::with(&run(false), &run(true), NOT_WORSE);
    let table = listed(&folder, &["--metric", "ok", "--format", "csv"]);
    let rows: Vec<_> = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), texts.len());
    for row in rows {
        assert!([0, 7, 11].iter().all(|&column| row[column].starts_with('\'')), "{row:?}");
        assert_eq!((&row[4], &row[10]), ("-1.0", "a\\u{1b}[2J\nb"));
    }
    let lines = listed(&folder, &["--metric", "ok", "--format", "jsonl"]);
    let inputs: Vec<_> =
        lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["input"].take()).collect();
    assert_eq!(inputs, texts);
}
