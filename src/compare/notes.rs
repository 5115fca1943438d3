//! What a reader of the comparison should know, beyond its numbers.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::difference::Difference;
use super::guard::Judged;
use super::metric::Statistic;
use super::pairing::{Pairing, ROLES};
use crate::policy::{Kind, Policy, Scope};
use crate::stats::{MeanMethod, Method};
use crate::text::{agreeing, counted, grouped, some_of};

pub fn of(pairing: &Pairing, differences: &[Arc<Difference>], judged: &[Judged], policy: &Policy) -> Vec<String> {
    let mut notes = Vec::new();
    for (run, role) in pairing.runs.iter().zip(ROLES) {
        notes.extend(
            run.origin.unfinished.then(|| format!("The {role} is still being written; its last line is left out.")),
        );
        notes.extend(run.origin.notes.iter().map(|note| format!("{}: {note}.", run.origin.path)));
    }
    on_pairing(pairing, &mut notes);
    for difference in differences {
        match &difference.scope {
            Scope::Global => on_metric(difference, policy, &mut notes),
            scope => notes.extend(difference.slice.iter().filter(|slice| !slice.disputed.is_empty()).map(|slice| {
                let disputed = counted(slice.disputed.len() as u64, "case");
                format!("{scope}: the runs label {disputed} differently; such a case is missing in the slice.")
            })),
        }
        notes.extend(difference.slice.iter().filter(|slice| !slice.unplaced.is_empty()).map(|slice| {
            format!(
                "Missing in every slice, having errored with no metadata: {}.",
                counted(slice.unplaced.len() as u64, "case")
            )
        }));
        notes.extend(super::judge_notes::of(difference, judged, policy));
    }
    let asking = |wanted: fn(Kind) -> bool| {
        let rules = policy.rules.iter().filter(|rule| wanted(rule.kind));
        rules.map(|rule| (&rule.metric, &rule.scope)).collect::<BTreeSet<_>>()
    };
    for (metric, _) in
        &asking(|kind| kind == Kind::Superiority) & &asking(|kind| matches!(kind, Kind::Equivalence { .. }))
    {
        notes
            .push(format!("{metric} has both a superiority and an equivalence rule, and they ask opposite questions."));
    }
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    notes
}

fn on_pairing(pairing: &Pairing, notes: &mut Vec<String>) {
    let [ours, theirs] = pairing.only_in;
    if ours + theirs > 0 {
        let fate = if pairing.rules.exclude_unpaired { "excluded, as the policy says" } else { "missing" };
        let (ours, verb, theirs) = (counted(ours, "case"), agreeing(ours, "is", "are"), grouped(theirs));
        notes.push(format!(
            "{ours} {verb} only in the candidate and {theirs} only in the baseline; such a case is {fate}."
        ));
    }
    if pairing.never_run > 0 {
        let (cases, verb) = (counted(pairing.never_run, "case"), agreeing(pairing.never_run, "is", "are"));
        notes.push(format!("{cases} of the planned suite {verb} in neither run, and so missing in every metric."));
    }
    if pairing.changed_count > 0 {
        let ids = some_of(pairing.changed_cases().take(5).map(|case| pairing.id(case)).collect::<BTreeSet<_>>(), 5);
        notes.push(format!(
            "The input or expected answer differs between the runs for {} of {}, {}{ids}; such a case is missing. \
             If ids have moved, use `pair_on: input`; if the change is meant, `allow_changed_inputs: true`.",
            grouped(pairing.changed_count),
            counted(pairing.shared, "shared id"),
            if pairing.changed_count > 5 { "among them " } else { "namely " },
        ));
    }
    for (side, role) in ROLES.into_iter().enumerate().filter(|&(side, _)| pairing.cases_in(side).has_replicates()) {
        let [fewest, most] = pairing.cases_in(side).replicate_counts;
        notes.extend((fewest < most).then(|| {
            format!("The {role}'s cases have from {fewest} to {most} replicates. Record a lost one as an error: otherwise it is bounded only where the runs show that it was planned.")
        }));
    }
    let merged = |side: usize| pairing.cases_in(side).len() < pairing.runs[side].cases.len();
    if merged(0) || merged(1) {
        notes.push("Cases with the same input count as replicates of one case.".into());
    }
}

fn on_metric(difference: &Difference, policy: &Policy, notes: &mut Vec<String>) {
    let (metric, field) = (&difference.metric, difference.metric.measure.field());
    if let Some(conflict) = &metric.conflict {
        notes.push(format!("{field} is not on one scale: {conflict}. Score both runs with one version of it."));
    }
    if metric.statistic == (Statistic::Score { assumed: true }) {
        notes.push(format!("{field}: the range [0, 1] is assumed; a rule on it must declare `range`."));
    }
    if policy.difference_method == MeanMethod::Conditional && difference.method() == Method::Mean(MeanMethod::Betting) {
        notes.push(format!(
            "{} keeps {}: the conditional method is for rates without replicates or groups.",
            metric.name,
            MeanMethod::Betting.id()
        ));
    }
    if let Some(groups) = difference.groups.filter(|groups| groups.are_unequal() && !policy.equal_group_weight) {
        notes.push(format!(
            "Groups hold from {} to {} cases, so the mean over groups and the mean over cases can have opposite signs. \
             To decide on the mean over groups, put `group_weight: equal` in the policy.",
            groups.smallest, groups.largest
        ));
    }
}
