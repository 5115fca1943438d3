//! Stored runs, and comparisons by id.

use std::path::Path;
use std::process::{Command, Stdio};

use marginal::internals::store::Store;
use marginal::{Comparison, Policy, read};
use serde_json::{Value, json};

use crate::support::{BINARY, Folder, cases};

fn import(folder: &Folder, file: &str) -> String {
    let id = folder.run(&["import", file]).exits(0).out.strip_suffix('\n').unwrap().to_owned();
    assert!(id.starts_with("run_") && id.len() == 30, "{id}");
    id
}

fn stored(folder: &Folder) -> Vec<Value> {
    folder.run(&["runs", "--format", "json"]).exits(0).json()["runs"].as_array().unwrap().clone()
}

#[test]
fn a_run_is_stored_once_and_named_by_its_id_a_part_of_it_or_its_age() {
    let folder = Folder::demo("support-bot");
    let by_path = folder.json();
    let [baseline, candidate] = ["baseline.jsonl", "candidate.jsonl"].map(|file| import(&folder, file));
    assert_eq!(["baseline.jsonl", "candidate.jsonl"].map(|file| import(&folder, file)), [&baseline[..], &candidate]);
    assert_eq!(stored(&folder).len(), 2);
    let part = candidate[20..].to_lowercase();
    for runs in [[&candidate[..], &baseline], ["latest", "latest~1"], [&part, "baseline.jsonl"]] {
        let report = folder.run(&["compare", runs[0], runs[1], "--format", "json"]).exits(1).json();
        assert_eq!((&report["id"], &report["candidate"]["id"]), (&by_path["id"], &json!(candidate)));
    }
    folder.run(&["compare", "latest", &candidate]).is_refused(&["same"]);
    folder.run(&["compare", "latest", "latest~2"]).is_refused(&["holds 2 runs"]);
    folder.run(&["compare", "latest", "run_0"]).is_refused(&["more than one run"]);
    assert_eq!(folder.read(".marginal/.gitignore"), "*\n");
}

#[test]
fn a_stored_run_keeps_fields_that_mean_nothing_here() {
    let folder = Folder::empty();
    let case = json!({"id": 7, "trace": {"steps": [1, 2]}, "scores": {"ok": {"value": true, "cost_usd": 0.5, "note": "mine"}}});
    folder.write_run("run.jsonl", std::slice::from_ref(&case));
    let kept = folder.read(&format!(".marginal/runs/{}/run.jsonl", import(&folder, "run.jsonl")));
    assert_eq!(serde_json::from_str::<Value>(kept.lines().nth(1).unwrap()).unwrap(), case);
}

#[test]
fn every_format_is_the_same_evidence_once_stored() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/formats");
    let files = "alpaca-eval.json braintrust.jsonl deepeval.json junit.xml langsmith.csv mlflow.csv openai-evals.json \
                 promptfoo.json#0 ragas.csv table.parquet inspect/epochs.eval inspect/single.json lm-eval oloproof swe-bench/report.json";
    let folder = Folder::empty();
    let store = Store::at(folder.path("store")).unwrap();
    let open = |path: &Path| std::sync::Arc::new(read::run(path, &Default::default(), &Default::default()).unwrap());
    for file in files.split_whitespace() {
        let source = open(&fixtures.join(file));
        let kept = open(&store.run_file(&store.import(&source, &Default::default()).unwrap().0));
        let id_against = |other| Comparison::new(&[source.clone(), other], Policy::default(), None).unwrap().id();
        assert_eq!(id_against(kept.clone()), id_against(source.clone()), "{file}");
        let [before, after] = [&source, &kept].map(|run| run.texts_of(0).unwrap());
        assert_eq!((before.input, before.output, before.replies), (after.input, after.output, after.replies), "{file}");
    }
}

#[test]
fn plan_finds_a_comparison_by_its_id_and_notices_a_changed_run() {
    let folder = Folder::demo("small-suite");
    let id = folder.json()["id"].as_str().unwrap().to_owned();
    let planned = folder.on_runs("plan", &[]).out;
    folder.replace_in("compare.yaml", "0.05", "0.5");
    for name in [&id[..], &id[..12], &id[7..13]] {
        assert_eq!(folder.run(&["plan", name]).exits(0).out, planned);
    }
    folder.replace_in("candidate.jsonl", "true", "false");
    folder.run(&["plan", &id]).is_refused(&["candidate.jsonl", "has changed"]);
    folder.run(&["plan", "sha256:nothing"]).is_refused(&["no comparison"]);
}

#[test]
fn a_store_that_cannot_be_written_never_fails_a_comparison() {
    let folder = Folder::demo("improved");
    folder.write(".marginal", "not a folder");
    assert_eq!(folder.compare().exits(3).err, "");
    folder.run(&["import", "baseline.jsonl"]).is_refused(&[".marginal"]);
}

#[test]
fn the_trend_breaks_where_the_judge_changed() {
    let folder = Folder::empty();
    for (judge, passes) in [("big", 6), ("big", 7), ("small", 9)] {
        folder.write_run(
            "run.jsonl",
            &cases(10, |index| json!({"scores": {"ok": {"value": index < passes, "judge": judge}}})),
        );
        import(&folder, "run.jsonl");
    }
    folder.run(&["runs"]).has_line("┊ judge changed for ok: big → small").has_line("  ok  ▁▇┊▄  60.0% → 70.0% ┊ 90.0%");
}

fn large_run() -> Folder {
    let folder = Folder::empty();
    folder.write_run(
        "run.jsonl",
        &cases(20_000, |index| json!({"output": "x".repeat(100), "scores": {"ok": index % 2 == 0}})),
    );
    folder
}

fn start_import(folder: &Folder) -> std::process::Child {
    let mut command = Command::new(BINARY);
    command.args(["import", "run.jsonl"]).env_remove("MARGINAL_HOME").current_dir(folder.root());
    command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

#[track_caller]
fn assert_opens_whole(folder: &Folder) {
    for run in stored(folder) {
        folder
            .run(&["compare", run["id"].as_str().unwrap(), "run.jsonl", "--no-policy"])
            .says("20000 paired · 0 missing");
    }
}

#[test]
fn imports_at_once_store_one_run() {
    let folder = large_run();
    let ids = [(); 4].map(|()| start_import(&folder)).map(|import| import.wait_with_output().unwrap().stdout);
    assert!(!ids[0].is_empty() && ids.iter().all(|id| *id == ids[0]) && stored(&folder).len() == 1);
    assert_opens_whole(&folder);
}

#[test]
fn an_import_that_is_killed_at_any_moment_leaves_a_whole_store() {
    let folder = large_run();
    // Each is killed later than the last, until one gets to finish.
    for moment in (0..).map(|step| std::time::Duration::from_secs_f64(0.001 * 1.3f64.powi(step))) {
        let mut import = start_import(&folder);
        std::thread::sleep(moment);
        import.kill().unwrap();
        let has_finished = import.wait().unwrap().success();
        assert_opens_whole(&folder);
        if has_finished {
            break;
        }
    }
    assert_eq!(stored(&folder).len(), 1);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_part_way_leaves_nothing() {
    let folder = large_run();
    let limited = Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 200; \"$0\" import run.jsonl", BINARY])
        .current_dir(folder.root())
        .output()
        .unwrap();
    assert_eq!((limited.status.code(), stored(&folder).len()), (Some(2), 0));
    assert_eq!(std::fs::read_dir(folder.path(".marginal/staging")).unwrap().count(), 0);
    import(&folder, "run.jsonl");
    assert_opens_whole(&folder);
}

/// Every later release must keep this passing, with the fixture as it is.
#[test]
fn a_version_1_store_opens_whole() {
    let folder = Folder::empty();
    let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/store-v1");
    let run = |args: &[&str]| {
        let output =
            Command::new(BINARY).args(args).env("MARGINAL_HOME", &home).current_dir(folder.root()).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(run(&["runs"]).contains("router-v1 (synthetic)         34  exact_label 88.2%"));
    assert!(run(&["cases", "latest", "latest~1", "--metric", "exact_label"]).contains("My bike light was due"));
    assert!(run(&["plan", "sha256:d534a8d1"]).contains("(39 in total at 12% discordance)"));

    std::fs::create_dir(folder.path(".marginal")).unwrap();
    folder.write(".marginal/version", "2\n");
    folder.run(&["runs"]).is_refused(&["version 2", "upgrade"]);
}

#[test]
fn a_baseline_that_is_imported_again_is_the_one_before_the_next() {
    let folder = Folder::empty();
    ["base", "first", "second"]
        .into_iter()
        .for_each(|name| folder.write_run(name, &cases(3, |_| json!({"output": name, "scores": {"ok": true}}))));
    let ids = ["base", "first", "base", "second"].map(|name| import(&folder, name));
    folder.run(&["compare", "latest", "latest~1"]).says(&format!("of {} against {}", ids[3], ids[0]));
}

#[test]
fn stored_tables_keep_their_notes_and_their_loose_headings() {
    let folder = Folder::empty();
    folder.write("a.csv", "id,Exact Label\n1,true\n");
    folder.write("b.csv", "id,exact_label\n1,false\n");
    let [a, b] = ["a.csv", "b.csv"].map(|name| import(&folder, name));
    folder.run(&["compare", &a, &b]).says("· 1 paired · 0 missing").says("CSV");
}
