//! SWE-bench: the harness's report, per-instance reports, and the leaderboard's `results.json`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Format;
use crate::problem::Problem;
use crate::read::case::{Case, Grade, Outcome};
use crate::read::collector::Collector;
use crate::read::input::Input;
use crate::read::json::Loosely;
use crate::read::outline::Outline;
use crate::run::Run;

pub const FORMAT: Format = Format::new("SWE-bench", |input| input.document().is_some_and(recognises), read);

/// Lists of instances on which the harness reached no verdict, and why.
const OUTAGES: [(&str, &str); 6] = [
    ("infra_failure_ids", "the infrastructure failed"),
    ("ambiguous_failure_ids", "either the patch or the infrastructure failed"),
    ("error_ids", "the harness wrote no readable report"),
    ("no_logs", "the tests left no output"),
    ("install_fail", "the repository could not be installed"),
    ("reset_failed", "the repository could not be reset"),
];
/// Lists of instances that were attempted. `incomplete_ids` and `total_instances` describe the split, not the run.
const ATTEMPTED: [&str; 7] =
    ["submitted_ids", "resolved_ids", "unresolved_ids", "empty_patch_ids", "resolved", "generated", "no_generation"];

fn recognises(report: &Outline) -> bool {
    report.list("resolved_ids").is_some()
        || report.list("resolved").is_some()
            && ["no_generation", "no_logs", "generated"].iter().any(|list| report.has(&[list]))
        || is_per_instance(report)
}

fn is_per_instance(report: &Outline) -> bool {
    report.members.first().is_some_and(|(_, first)| first.has(&["resolved", "patch_successfully_applied"]))
}

fn read(input: &Input) -> Result<Run, Problem> {
    let report = input.records(None).and_then(|records| records.parse(records.all[0], |_| true))?;
    let mut run = Collector::new(input, "instance id", Some("instance"));
    if input.document().is_some_and(is_per_instance) {
        let instances: Vec<_> = report.entries().collect();
        run.add(&instances, |(id, instance), place| {
            let outage = (instance["infra_failure"] == true).then(|| "the machine failed".into());
            Ok(case(id, place, Outcome::of(&instance["resolved"]), outage))
        })?;
        return run.finish();
    }
    let list = |name: &str| report[name].items().iter().filter_map(Value::as_str).collect::<BTreeSet<_>>();
    let (resolved, outages) = (&list("resolved_ids") | &list("resolved"), OUTAGES.map(|(name, why)| (list(name), why)));
    let mut ids: BTreeSet<_> = ATTEMPTED.into_iter().chain(OUTAGES.map(|(name, _)| name)).flat_map(list).collect();
    if report.get("resolved_ids").is_none() && report.get("generated").is_none() {
        let suite = input.context.suite.ok_or_else(|| {
            let mend = "list the split's instance ids in a file, one a line, and name it with `--suite FILE`";
            Problem::new("a SWE-bench `results.json` does not list the instances that ran and failed", mend)
        })?;
        ids.extend(suite.ids.iter().map(String::as_str));
    }
    run.add(&Vec::from_iter(ids), |id, place| {
        let outage = outages.iter().find(|(ids, _)| ids.contains(id) && !resolved.contains(id));
        let why = outage.map(|(_, why)| report["failure_reasons"][id].label().unwrap_or((*why).into()));
        Ok(case(id, place, Outcome::Verdict(resolved.contains(id)), why))
    })?;
    run.finish()
}

fn case(id: &str, place: u32, resolved: Outcome, error: Option<String>) -> Case {
    let mut case =
        Case { id: Some(id.into()), place, grades: vec![Grade::check("resolved", resolved)], ..Case::default() };
    case.texts.error = error.into();
    case.texts.metadata.extend(id.rsplit_once('-').map(|(repo, _)| ("repo".into(), repo.replace("__", "/").into())));
    case
}
