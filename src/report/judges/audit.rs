//! An audit, family by family.

use serde_json::{Value, json};

use super::{aligned, page, signed};
use crate::base::pairs::Audited;
use crate::base::text::{clipped, counted};
use crate::compare::Gate;
use crate::judge::{Audit, FamilyAudit, Verdict, VerdictCounts};
use crate::policy::{Fallback, State};
use crate::report::json::pretty;
use crate::report::{Notation, wording};
use crate::run::Judge;

fn with_tallies(audit: &Audit) -> impl Iterator<Item = (&FamilyAudit, &VerdictCounts)> {
    audit.families.iter().zip(audit.agreement.families.values())
}

/// `25.7% [16.0, 37.6]`
pub fn disagreement(family: &FamilyAudit) -> String {
    let points = Notation::POINTS;
    let (lower, upper) = (points.rounded_down(family.interval.lower), points.rounded_up(family.interval.upper));
    format!("{} [{lower}, {upper}]", points.level(family.rate()))
}

/// What would decide an open family, and where the cases of one that did not PASS go.
pub fn next_step(family: &FamilyAudit) -> String {
    let labels = (family.state == State::Open).then(|| match family.more_labels {
        Some(more) => format!("about {} would decide it", counted(more, "more label")),
        None => "no number of labels like these would decide it".into(),
    });
    wording::dotted([labels, family.route.as_ref().map(|route| format!("route to {}", route.name()))])
}

/// `pass/pass 52 · pass/fail 18`, the judge's verdict first.
pub fn confusion(tally: &VerdictCounts) -> String {
    let cell = |(verdicts, count): &(Audited<Verdict>, u64)| {
        format!(
            "{} {count}",
            verdicts.each_ref().map(|verdict| clipped(&verdict.to_string(), 20).into_owned()).into_array().join("/")
        )
    };
    tally.confusion.iter().map(cell).collect::<Vec<_>>().join(" · ")
}

pub fn text(audit: &Audit) -> String {
    let agreement = &*audit.agreement;
    let all = || with_tallies(audit).chain([(&audit.overall, &agreement.overall)]);
    let is_rate =
        matches!(agreement.overall.confusion.first(), Some((Audited { judged: Verdict::Passed(_), reference: _ }, _)));
    let row = |(family, tally): (&FamilyAudit, &VerdictCounts)| {
        let decides = !std::ptr::eq(family, &audit.overall);
        vec![
            clipped(&family.family, 40).into(),
            family.cases.to_string(),
            family.disagreements.to_string(),
            family.ungraded.to_string(),
            disagreement(family),
            family.bias.map_or("-".into(), |bias| signed(tally.mean_bias, bias, is_rate)),
            tally.kappa.map_or("-".into(), |kappa| format!("{kappa:.2}")),
            if decides { family.state.code().into() } else { String::new() },
        ]
    };
    let headings = ["family", "cases", "differ", "ungraded", "disagreement", "bias", "kappa", "state"];
    let table = aligned([headings.map(String::from).into()].into_iter().chain(all().map(row)).collect());
    let Audited { judged, reference } = agreement
        .metrics
        .each_ref()
        .zip(agreement.runs.each_ref())
        .map(|(metric, run)| format!("{metric} in {}", run.name()));
    let by = agreement.judge.as_ref().map(|judge| format!(", graded by {},", judge.model())).unwrap_or_default();
    let limits = wording::dotted([
        Some(format!("disagreement at most {}%", Notation::POINTS.margin(audit.bars.default.max_disagreement))),
        audit.bars.max_bias.map(|most| format!("bias within ±{most}")),
        Some(format!("{} intervals", wording::confidence(audit.alpha))),
    ]);

    let mut lines = vec![format!("Audit of {judged}{by} against {reference}"), format!("Each family: {limits}")];
    lines.extend(table.into_iter().map(|row| format!("  {}", row.join("  "))));
    let counts = with_tallies(audit).filter(|(_, tally)| !tally.confusion.is_empty());
    let counts =
        aligned(counts.map(|(family, tally)| vec![clipped(&family.family, 40).into(), confusion(tally)]).collect());
    lines.extend((!counts.is_empty()).then(|| "Verdicts, judge/reference".into()));
    lines.extend(counts.into_iter().map(|row| format!("  {}", row.join("  "))));
    lines.extend(audit.notes().map(|note| format!("Note: {note}")));
    let unpassed = audit.families.iter().filter(|family| family.state != State::Pass);
    lines.extend(unpassed.map(|family| format!("{}: {}", family.family, next_step(family))));
    lines.push(format!("Gate: {} (exit {})", Gate::on(audit.state).action.code(), Gate::on(audit.state).exit_code));
    page(lines)
}

pub fn json(audit: &Audit) -> String {
    let agreement = &*audit.agreement;
    let families = with_tallies(audit).map(|(found, tally)| {
        let ids: Vec<_> = agreement.disagreements_in(&found.family).iter().map(|case| &case.id).collect();
        let mut family = family(found, tally);
        family["disagreeing_ids"] = json!(ids);
        family
    });
    pretty(&json!({
        "schema": 1,
        "metric": agreement.metrics.judged,
        "reference_metric": agreement.metrics.reference,
        "judge": agreement.judge.as_ref().map(Judge::fields),
        "confidence_level": crate::base::text::decimal(1.0 - audit.alpha),
        "families": families.collect::<Vec<_>>(),
        "overall": family(&audit.overall, &agreement.overall),
        "notes": audit.notes().map(|note| note.to_string()).collect::<Vec<_>>(),
        "gate": {"action": Gate::on(audit.state).action.code(), "exit_code": Gate::on(audit.state).exit_code},
    }))
}

fn family(family: &FamilyAudit, tally: &VerdictCounts) -> Value {
    let verdict = |verdict: &Verdict| match verdict {
        Verdict::Passed(passed) => json!(passed),
        Verdict::Score(score) => json!(score),
        Verdict::Label(label) => json!(label),
    };
    let cell = |(Audited { judged: judge, reference }, count): &(Audited<Verdict>, u64)| json!({"judge": verdict(judge), "reference": verdict(reference), "cases": count});
    json!({
        "family": family.family,
        "cases": family.cases,
        "disagreements": family.disagreements,
        "ungraded": family.ungraded,
        "lower": family.interval.lower,
        "upper": family.interval.upper,
        "max_disagreement": family.max_disagreement,
        "state": family.state.code(),
        "route": family.route.as_ref().map(Fallback::name),
        "more_labels": family.more_labels,
        "bias": family.bias.map(|bias| json!({"estimate": tally.mean_bias, "lower": bias.lower, "upper": bias.upper})),
        "kappa": tally.kappa,
        "confusion": tally.confusion.iter().map(cell).collect::<Vec<_>>(),
    })
}
