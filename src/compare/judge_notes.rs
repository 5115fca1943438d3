//! What a reader should know of a score's judges, with the command that mends each fault.

use std::collections::BTreeSet;

use super::difference::Difference;
use super::judged::{self, Judged};
use crate::base::pairs::Side;
use crate::base::text::{counted, grouped, some_of};
use crate::judge::{JudgeMismatch, JudgeShift, Objections};
use crate::policy::{Policy, Scope};

pub fn of(difference: &Difference, judged: &[Judged], policy: &Policy) -> Vec<String> {
    let (check, mut notes) = (&difference.judges, Vec::new());
    if let Some(JudgeShift::Refused(why)) = check.crossing {
        let place = if difference.scope == Scope::Global { String::new() } else { format!(" to {}", difference.scope) };
        let place =
            if difference.metric.quantile().is_some() { format!(" to {}", difference.metric.name) } else { place };
        notes.push(format!("the migration note does not apply{place}: {why}."));
    }
    if difference.scope == Scope::Global {
        let audit = judged.iter().find(|judged| judged.metric() == difference.metric.measure.field());
        let is_audited = audit.is_some_and(|judged| judged.audit.is_some());
        notes.extend(check.mismatch.iter().map(|mismatch| on_mismatch(mismatch, difference, is_audited)));
        notes.extend(check.unpinned().take(3).map(|judge| {
            format!("the judge {} is unpinned; it lacks {}.", judge.model(), judge.missing_pins().join(", "))
        }));
        notes.extend(audit.and_then(|judged| judged.audit.as_ref()?.on_failed_slice()));
        notes.extend(on_objections(&judged::objections(difference, judged, policy)));
    }
    notes.into_iter().map(|note| format!("{}: {note}", difference.metric.measure.field())).collect()
}

fn listed(changes: &BTreeSet<String>) -> String {
    let more = changes.len().checked_sub(9).map(|_| format!("and {} more", changes.len() - 8));
    changes.iter().take(8).cloned().chain(more).collect::<Vec<_>>().join(", ")
}

fn on_mismatch(mismatch: &JudgeMismatch, difference: &Difference, is_audited: bool) -> String {
    let judge_alone = match mismatch.same_outputs {
        0 => String::new(),
        same => format!(
            " Of {} with identical outputs, {} got another verdict: that part is the judge alone.",
            counted(same, "pair"),
            grouped(mismatch.changed_verdicts)
        ),
    };
    let check = &difference.judges;
    let mend = if check.is_crossed() {
        "The migration note's shift is taken off the difference, and its uncertainty is added to the interval; each \
         run's own level is still on its own judge's scale."
            .into()
    } else if is_audited && check.sides.iter().any(|judges| judges.len() > 1) {
        format!("Route both runs, each with {ROUTE}.")
    } else {
        let side = if check.sides.candidate.len() > 1 { Side::Candidate } else { Side::Baseline };
        let path = &difference.pairing.runs[side].origin.path;
        let path = shlex::try_quote(path).unwrap_or(path.into());
        format!(
            "Grade both runs with one judge: `marginal judge rescore {path} --judge JUDGE.yaml --output NEW.jsonl`."
        )
    };
    format!(
        "the judge differs in {} ({}).{judge_alone} {mend}",
        counted(mismatch.pairs, "pair"),
        listed(&mismatch.changes)
    )
}

const ROUTE: &str = "`marginal judge rescore RUN --route POLICY --output NEW.jsonl`";

fn on_objections(objections: &Objections) -> impl Iterator<Item = String> {
    let about = |families: &BTreeSet<String>, note: &dyn Fn(String) -> String| {
        (!families.is_empty()).then(|| note(some_of(families, 8)))
    };
    let notes = [
        objections
            .lacks_evidence
            .then(|| "the policy wants evidence on its judge, and none is at hand; see `judges:`.".into()),
        about(&objections.below_bar, &|families| {
            format!(
                "the judge did not pass its audit on {families}. Send those cases of both runs to a fallback, with {ROUTE}."
            )
        }),
        about(&objections.unlabelled, &|families| {
            format!("the audit has no reference labels for {families}. Label some, or route both runs with {ROUTE}.")
        }),
        about(&objections.unaudited, &|families| {
            format!(
                "the judge on {families} is neither the audited one ({}) nor their fallback. Audit it, or grade with \
                 the audited judge.",
                listed(&objections.changes)
            )
        }),
    ];
    notes.into_iter().flatten()
}
