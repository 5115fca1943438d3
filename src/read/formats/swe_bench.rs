//! SWE-bench: the harness's report, per-instance reports, and the leaderboard's `results.json`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::FileFormat;
use crate::base::problem::Problem;
use crate::read::attempts::attempt::{Attempt, Grade, GradeValue};
use crate::read::attempts::collector::Collector;
use crate::read::attempts::summary::{WeightedSum, figure};
use crate::read::input::Input;
use crate::read::input::outline::Outline;
use crate::read::json::Loosely;
use crate::run::{IdSource, ReaderNote, Run};

pub const FORMAT: FileFormat = FileFormat::new("SWE-bench", |input| input.document().is_some_and(recognises), read);

/// Lists of instances on which the harness reached no verdict, and why.
const OUTAGES: [(&str, &str); 6] = [
    ("infra_failure_ids", "the infrastructure failed"),
    ("ambiguous_failure_ids", "either the patch or the infrastructure failed"),
    ("error_ids", "the patch did not apply, or the harness wrote no readable report"),
    ("no_logs", "the tests left no output"),
    ("install_fail", "the repository could not be installed"),
    ("reset_failed", "the repository could not be reset"),
];
/// Lists of instances that have a verdict, unless they are among the outages.
const EVALUATED: [&str; 6] =
    ["resolved_ids", "unresolved_ids", "empty_patch_ids", "resolved", "generated", "no_generation"];
/// The report's counts of the instances that it evaluated, the resolved first.
const COUNTS: [&str; 4] = ["resolved_instances", "unresolved_instances", "empty_patch_instances", "error_instances"];

fn recognises(report: &Outline) -> bool {
    // Terminal-Bench has `resolved_ids` and `unresolved_ids` too.
    report.list("resolved_ids").is_some()
        && ["submitted_ids", "completed_ids", "error_ids", "total_instances"].iter().any(|own| report.has(&[own]))
        || report.list("resolved").is_some()
            && ["no_generation", "no_logs", "generated"].iter().any(|list| report.has(&[list]))
        || is_per_instance(report)
}

fn is_per_instance(report: &Outline) -> bool {
    report.members.first().is_some_and(|(_, first)| first.has(&["resolved", "patch_successfully_applied"]))
}

fn read(input: &Input) -> Result<Run, Problem> {
    let report = input.records(None).and_then(|records| records.parse(records.all[0], |_| true))?;
    let mut run = Collector::new(input, IdSource::InstanceId, Some("instance"));
    if input.document().is_some_and(is_per_instance) {
        let instances: Vec<_> = report.entries().collect();
        run.add(&instances, |(id, instance), place| {
            let outage = (instance["infra_failure"] == true).then(|| "the machine failed".into());
            Ok(case(id, place, GradeValue::of(&instance["resolved"]), outage))
        })?;
        return run.finish();
    }
    let list = |name: &str| report[name].items().iter().filter_map(Value::as_str).collect::<BTreeSet<_>>();
    let (resolved, outages) = (&list("resolved_ids") | &list("resolved"), OUTAGES.map(|(name, why)| (list(name), why)));
    let mut ids: BTreeSet<_> = EVALUATED.into_iter().chain(OUTAGES.map(|(name, _)| name)).flat_map(list).collect();
    if report.get("resolved_ids").is_none() && report.get("generated").is_none() {
        let suite = input.context.suite.ok_or_else(|| {
            let mend = "list the split's instance ids in a file, one a line, and name it with `--suite FILE`";
            Problem::new("a SWE-bench `results.json` does not list the instances that ran and failed", mend)
        })?;
        ids.extend(suite.ids.iter().map(String::as_str));
    }
    // `submitted_ids` is the whole file of predictions, even where the harness was asked for a few of them.
    let mut unlisted = &list("submitted_ids") - &ids;
    let accounted = (ids.len() + report["incomplete_ids"].items().len()) as u64;
    if !unlisted.is_empty() && report["total_instances"].as_u64().is_some_and(|total| accounted >= total) {
        let note = ReaderNote::SubmittedOutsideSuite { submitted: unlisted.len() as u64, asked_for: accounted };
        run.origin.notes.push(note);
        unlisted.clear();
    } else if report.get("unresolved_ids").is_none() {
        ids.append(&mut unlisted);
    }
    if !list("error_ids").is_empty() {
        run.origin.notes.push(ReaderNote::UnappliedPatchIsError);
    }
    run.add(&Vec::from_iter(ids.union(&unlisted).copied()), |id, place| {
        let outage = outages.iter().find(|(ids, _)| ids.contains(id) && !resolved.contains(id));
        let why = outage.map(|(_, why)| report["failure_reasons"][id].label().unwrap_or((*why).into()));
        let why = why.or_else(|| unlisted.contains(id).then(|| "it was submitted, and has no verdict".into()));
        Ok(case(id, place, GradeValue::Verdict(resolved.contains(id)), why))
    })?;
    if let [Some(resolved), Some(unresolved), empty, errors] = COUNTS.map(|name| report[name].as_f64()) {
        let stated =
            WeightedSum { sum: resolved, weight: resolved + unresolved + empty.unwrap_or(0.0) + errors.unwrap_or(0.0) };
        let recomputed = if unlisted.is_empty() { run.recount().mean_with_zeros("resolved") } else { None };
        let figure = stated.mean().map(|stated| figure("share resolved", stated, recomputed));
        run.header.facts.tool_figures.extend(figure.map(|figure| ("resolved".into(), figure)));
    }
    run.finish()
}

fn case(id: &str, place: u32, resolved: GradeValue, error: Option<String>) -> Attempt {
    let grades = vec![Grade { is_beyond_output: true, ..Grade::check("resolved", resolved) }];
    let mut case = Attempt { id: Some(id.into()), place, grades, ..Attempt::default() };
    case.texts.error = error.into();
    case.texts.metadata.extend(id.rsplit_once('-').map(|(repo, _)| ("repo".into(), repo.replace("__", "/").into())));
    case
}
