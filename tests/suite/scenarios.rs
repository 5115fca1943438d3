//! Each folder of `fixtures/cases` holds synthetic runs that invite a wrong result, and the steps that must give the
//! right one.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::Folder;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    about: String,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    run: String,
    /// The exit codes that are right. Without them, `compare` may give any but 2, and the rest must give 0.
    exit: Option<Vec<i32>>,
    /// Fields that some whole-suite difference must have, to four decimals.
    difference: Option<Map<String, Value>>,
    /// A metric that must not be reported.
    absent: Option<String>,
    /// A reason that some decision must give.
    reason: Option<String>,
    #[serde(default)]
    loosened: bool,
}

fn copy_into(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_into(&entry.path(), &to.join(entry.file_name())),
            false => _ = std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

fn fault(step: &Step, folder: &Folder) -> Option<String> {
    let mut arguments = shlex::split(&step.run).unwrap();
    let is_compare = arguments[0] == "compare";
    if is_compare {
        arguments.extend(["--format".into(), "json".into()]);
    }
    let output = folder.run(&Vec::from_iter(arguments.iter().map(String::as_str)));
    let right_codes = step.exit.as_deref().unwrap_or(if is_compare { &[0, 1, 3, 4] } else { &[0] });
    if !right_codes.contains(&output.code) {
        return Some(format!("exit {} {}", output.code, output.err));
    } else if !is_compare || output.code == 2 {
        return None;
    }
    let report = output.json();
    let listed = |name: &str| report[name].as_array().into_iter().flatten();
    let overall = || listed("differences").filter(|found| found["scope"] == "global");
    let agrees = |found: &Value, wanted: &Value| match found.as_f64().zip(wanted.as_f64()) {
        Some((found, wanted)) => (found - wanted).abs() < 1e-4,
        None => found == wanted,
    };
    let has = |wanted: &Map<_, _>| overall().any(|found| wanted.iter().all(|(key, value)| agrees(&found[key], value)));
    let gives = |reason: &String| {
        listed("decisions").any(|found| found["reasons"].as_array().unwrap().contains(&reason.as_str().into()))
    };
    let is_right = step.difference.as_ref().is_none_or(has)
        && step.absent.as_ref().is_none_or(|metric| overall().all(|found| found["metric"] != *metric))
        && step.reason.as_ref().is_none_or(gives)
        && (!step.loosened || listed("policy_loosened").next().is_some());
    (!is_right).then(|| report.to_string())
}

#[test]
fn every_scenario_gives_the_right_result() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases");
    let paths: Vec<_> = root.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let first_fault = |path: &PathBuf| {
        let folder = Folder::empty();
        copy_into(path, folder.root());
        let scenario: Scenario = serde_json::from_str(&folder.read("case.json")).unwrap();
        let (step, found) = scenario.steps.iter().find_map(|step| Some((step, fault(step, &folder)?)))?;
        Some(format!("{}: {} `{}` gave {found:.600}", path.file_name()?.display(), scenario.about, step.run))
    };
    let faults: Vec<_> = paths.par_iter().filter_map(first_fault).collect();
    assert!(paths.len() > 40 && faults.is_empty(), "{}", faults.join("\n"));
}
