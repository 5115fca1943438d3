//! What a reader of the comparison should know, beyond its numbers.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::decision::Decision;
use super::decision::reason::Reason;
use super::difference::Difference;
use super::difference::methods::Methods;
use super::judged::Judged;
use crate::base::pairs::{Side, Sides};
use crate::base::text::{agreeing, clipped, counted, grouped, some_of};
use crate::metric::{Statistic, is_check};
use crate::pairing::{Case, Groups, Pairing, Unknowns};
use crate::policy::{Kind, Policy, Scope, State};
use crate::run::Better;
use crate::stats::{MeanMethod, Method};

pub fn of(
    pairing: &Pairing,
    differences: &[Arc<Difference>],
    decisions: &[Decision],
    judged: &[Judged],
    policy: &Policy,
) -> Vec<String> {
    let mut notes = Vec::new();
    for (run, role) in pairing.runs.with_sides() {
        notes.extend(
            run.origin.unfinished.then(|| format!("The {role} is still being written; its last line is left out.")),
        );
        notes.extend(run.origin.notes.iter().map(|note| format!("{}: {note}.", run.origin.path)));
    }
    on_pairing(pairing, &mut notes);
    on_coverage(pairing, &mut notes);
    if decisions.iter().any(|decision| decision.reasons.contains(&Reason::PossibleOutage)) {
        let blanks = &pairing.blanks_in_baseline;
        notes.push(format!(
            "Only the baseline's output is empty on {}, such as {}. If those requests failed, run them again or give \
             them an `error`. If it really answered with nothing, set `accept_empty_outputs: true`.",
            counted(blanks.count_ones(..) as u64, "case"),
            some_of(blanks.ones().take(3).map(|case| pairing.id(case as Case)), 3)
        ));
    }
    for (run, role) in pairing.runs.with_sides() {
        let errors = &run.rows.errors;
        if let Some((row, _)) = errors.entries().next()
            && errors.entries().count() == run.rows.len()
        {
            let example = clipped(errors.get(row).unwrap_or_default(), 80);
            notes.push(format!("Every case of the {role} has an error, such as `{example}`."));
        }
    }
    notes.extend(pairing.groups.iter().filter_map(|groups| on_groups(groups, decisions)));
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
    let Sides { candidate: ours, baseline: theirs } = pairing.only_in;
    if ours + theirs > 0 {
        let fate = if pairing.rules.exclude_unpaired { "excluded, as the policy says" } else { "missing" };
        let (ours, verb, theirs) = (counted(ours, "case"), agreeing(ours, "is", "are"), grouped(theirs));
        notes.push(format!(
            "{ours} {verb} only in the candidate and {theirs} only in the baseline; such a case is {fate}."
        ));
    }
    if pairing.never_run > 0 {
        let (cases, verb) = (counted(pairing.never_run, "case"), agreeing(pairing.never_run, "is", "are"));
        let place = if pairing.rules.exclude_unpaired { "not in both runs" } else { "in neither run" };
        notes.push(format!("{cases} of the planned suite {verb} {place}, and so missing in every metric."));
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
    for side in Side::BOTH.into_iter().filter(|&side| pairing.cases_in(side).has_replicates()) {
        let [fewest, most] = pairing.cases_in(side).replicate_counts.into_array();
        notes.extend((fewest < most).then(|| {
            format!("The {side}'s cases have from {fewest} to {most} replicates. One with fewer than the other run has of it is taken to have lost the rest.")
        }));
    }
    let merged = |side: Side| pairing.cases_in(side).len() < pairing.runs[side].cases.len();
    if merged(Side::Candidate) || merged(Side::Baseline) {
        notes.push("Cases with the same input count as replicates of one case.".into());
    }
}

fn on_coverage(pairing: &Pairing, notes: &mut Vec<String>) {
    let unscored = pairing.coverage.unscored.count_ones(..) as u64;
    if unscored > 0 && !pairing.scores.is_empty() {
        notes.push(format!(
            "{} {} no score at all in either run; such a case is missing. If none applies to it, mark it `excluded`.",
            counted(unscored, "case"),
            agreeing(unscored, "has", "have")
        ));
    }
    if pairing.excluded_share() > Policy::default().max_excluded_fraction {
        notes.push(format!(
            "{} are excluded from every score, {:.0}% of the suite. `max_excluded_fraction` says how large a share may be.",
            counted(pairing.coverage.excluded, "case"),
            100.0 * pairing.excluded_share()
        ));
    }
    for (rows, role) in pairing.outages.with_sides().filter(|(rows, _)| !rows.is_empty()) {
        notes.push(format!(
            "The {role} has {} where the other run has an answer. The tool scores a failed request so, and such a case \
             is missing; `on_error: fail` counts it as the tool does.",
            counted(rows.count_ones(..) as u64, "empty response")
        ));
    }
}

/// For groups that nobody stated, with the rules that would be decided without them.
fn on_groups(groups: &Groups, decisions: &[Decision]) -> Option<String> {
    if !groups.are_inferred() {
        return None;
    }
    let repeats = (groups.repeats > 0).then(|| {
        format!(
            "{} {} the input and expected answer of another, and repeats count together as one case.",
            counted(groups.repeats, "case"),
            agreeing(groups.repeats, "repeats", "repeat")
        )
    });
    let keys = &groups.conversation_keys;
    let turns = (!keys.is_empty()).then(|| format!("Cases that share a {} are one group.", some_of(keys, 3)));
    let is_kept_open = |decision: &&Decision| {
        let difference = &decision.difference;
        let ungrouped =
            || difference.interval_if(Methods { heeds_groups: false, ..difference.methods }, Unknowns::Bounded);
        decision.state == State::Open
            && difference.groups.is_some()
            && decision.criterion.verdict(difference.interval).0 == State::Open
            && decision.criterion.verdict(ungrouped()).0 != State::Open
    };
    let kept_open: Vec<_> = decisions.iter().filter(is_kept_open).map(|decision| &decision.rule.id).collect();
    let way_on = (!kept_open.is_empty()).then(|| {
        let stated = if groups.are_stated { ", and `group_by: group_id` keeps only the stated groups" } else { "" };
        format!(
            "Grouping is what keeps {} open. If these cases are independent, `group_by: none` turns it off{stated}.",
            some_of(kept_open, 5)
        )
    });
    Some([repeats, turns, way_on].into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// What makes a score less than it seems, with the way on from each.
fn on_doubts(difference: &Difference, notes: &mut Vec<String>) {
    let (metric, field) = (&difference.metric, difference.metric.measure.field());
    let shown = |value: f64| format!("{value:.4}");
    for (figure, role) in difference.pairing.tool_figures(field).into_iter().zip(Side::BOTH) {
        let Some((figure, recomputed)) = figure.and_then(|figure| Some((figure, figure.mismatch?))) else { continue };
        let way_on = match metric.accepts_summary_mismatch {
            true => "The policy accepts that.",
            false => {
                "If the cases are what you mean to decide on, declare the metric with `accept_summary_mismatch: true`."
            }
        };
        let (name, stated) = (&figure.name, shown(figure.stated));
        notes.push(format!(
            "{field}: the {role}'s file gives its `{name}` as {stated}, and its cases give {}. {way_on}",
            shown(recomputed)
        ));
    }
    if let Some(drift) = difference.drift.filter(|_| difference.judges.mismatch.is_none()) {
        notes.push(format!(
            "{field}: on identical outputs it rose {} and fell {}, which one scorer would not do. Score both runs with \
             one scorer; if the score depends on more than the output, declare it with `scored_beyond_output: true`.",
            counted(drift.rose, "time"),
            counted(drift.fell, "time")
        ));
    }
    if let Some(subset) = difference.chosen_subset.filter(|_| metric.better_is_known) {
        notes.push(format!(
            "{field}: the {}'s mean is {} on the cases that both runs have and {} on the rest, so its outcomes chose \
             them. Run the whole suite or a random subset, or run the {0} afresh on these cases.",
            subset.side.word(),
            shown(subset.kept),
            shown(subset.left_out)
        ));
    }
    if metric.better == Better::Lower && is_check(&difference.pairing.runs, field) && metric.conflict.is_none() {
        notes.push(format!(
            "{field} is a check that the files record as passed or failed, and here passing it counts as worse."
        ));
    }
    if metric.is_relative && difference.estimate.is_none() && difference.counts.paired > 0 {
        notes.push(format!(
            "{}: the baseline's mean is zero, so no share of it is a limit. Give the rule a `margin`.",
            metric.name
        ));
    }
}

fn on_metric(difference: &Difference, policy: &Policy, notes: &mut Vec<String>) {
    let (metric, field) = (&difference.metric, difference.metric.measure.field());
    if let Some(conflict) = &metric.conflict {
        let or_accept = metric.scorer_change.as_ref().map_or(String::new(), |digest| {
            format!(" If this change cannot move the score, give the metric `accept_scorer_change: {digest}`.")
        });
        notes.push(format!(
            "{field} is not on one scale: {conflict}. Score both runs with one version of it.{or_accept}"
        ));
    }
    on_doubts(difference, notes);
    if metric.statistic == (Statistic::Score { assumed: true }) && policy.columns.is_none() {
        notes.push(format!("{field}: the range [0, 1] is assumed; a rule on it must declare `range`."));
    }
    if policy.difference_method == MeanMethod::Conditional && difference.method() == Method::Mean(MeanMethod::Betting) {
        notes.push(format!(
            "{} keeps {}: the conditional method is for rates without replicates or groups.",
            metric.name,
            MeanMethod::Betting.id()
        ));
    }
}
