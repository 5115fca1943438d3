//! The Judges view: who graded each side, how well the judge agrees with its reference, and where it does not.

use std::collections::BTreeSet;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_bottom, take_left, take_right, take_top, wrap_all};
use super::cells::{padded, right_aligned, width};
use super::plot::Plot;
use super::theme::{self, ACCENT, BAD, DOUBT, FAINT, GOOD, PLAIN, SELECTED, STRONG};
use crate::base::pairs::{Audited, Side};
use crate::base::text::{counted, grouped};
use crate::compare::{Criterion, Judged};
use crate::explorer::Explorer;
use crate::explorer::action::List;
use crate::judge::{Audit, Disagreement, FamilyAudit, JudgeShift, Migration};
use crate::policy::{Direction, Kind, State};
use crate::report::{Notation, wording};
use crate::run::{Better, Judge};

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect) {
    let Some(judged) = explorer.judged() else {
        let inside = indented(canvas.pane(area, "Judges", true));
        let advice = r#"No score in these runs names a judge. Where an LLM grades, record it, as in "helpful": {"value": true, "judge": "big-judge"}, so that a change of judge cannot pass for a gain."#;
        canvas.paragraphs(inside, vec![advice.into()]);
        return;
    };
    let is_wide = area.width >= 120;
    let mut identities = identities(judged, area.width - 4);
    if let Some(note) = &judged.migration {
        identities.splice(1..1, migration(note, judged));
    }
    let identities = wrap_all(&identities, area.width - 4);
    let room = if judged.audit.is_some() { (area.height / 3).max(5) } else { area.height - 4 };
    let pane = take_top(&mut area, (identities.len().min(1000) as u16 + 2).min(room));
    let inside = canvas.pane(pane, format!("Judge of {}", judged.metric()), false);
    canvas.lines(indented(inside), identities);
    if explorer.comparison.as_ref().is_some_and(|comparison| comparison.judged.len() > 1) {
        canvas.caption(pane, "←→ other scores");
    }

    let Some(audit) = &judged.audit else {
        let inside = indented(canvas.pane(area, "Agreement with a reference", true));
        let advice = "This judge has no audit. `marginal judge audit` measures one, and the policy's `judges:` block makes it guard the rules.";
        canvas.paragraphs(inside, vec![advice.into()]);
        return;
    };
    let (share, spare) =
        (area.width * 2 / 5, area.height.saturating_sub(audit.families.len().min(100) as u16 + 3).max(area.height / 3));
    let beside = if is_wide { take_right(&mut area, share) } else { take_bottom(&mut area, spare) };
    families(canvas, explorer, area, audit);
    disagreements(canvas, explorer, beside);
}

/// A verdict on the two sides, then their fields, those that differ first.
fn identities(judged: &Judged, room: u16) -> Vec<Line<'static>> {
    let check = &judged.difference.judges;
    let verdict = match (&check.mismatch, &check.crossing) {
        (None, _) => Line::styled("✓ Both sides of every pair had the same judge.", GOOD),
        (Some(_), Some(JudgeShift::Through(_))) => {
            Line::styled("! The judges differ; the measured shift is taken off the difference.", DOUBT.bold())
        }
        (Some(mismatch), crossing) => {
            let alone = (mismatch.same_outputs > 0).then(|| {
                format!(
                    " On identical outputs, {} of {} verdicts changed.",
                    grouped(mismatch.changed_verdicts),
                    grouped(mismatch.same_outputs)
                )
            });
            let refused = if let Some(JudgeShift::Refused(why)) = crossing {
                format!(" The migration note does not apply: {why}.")
            } else {
                String::new()
            };
            Line::styled(
                format!(
                    "✗ The judge differs in {}.{}{refused}",
                    counted(mismatch.pairs, "pair"),
                    alone.unwrap_or_default()
                ),
                BAD.bold(),
            )
        }
    };
    let values = |field: &str| {
        [Side::Baseline, Side::Candidate].map(|side| {
            let value = |judge: &Option<Judge>| {
                judge.as_ref().and_then(|judge| judge.fields().get(field)).map_or("none", String::as_str).to_owned()
            };
            check.sides[side].iter().map(value).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" + ")
        })
    };
    let fields: BTreeSet<_> = check.judges.iter().flat_map(|judge| judge.fields().keys()).collect();
    let mut fields: Vec<_> = fields.into_iter().map(|field| (field.as_str(), values(field))).collect();
    fields.sort_by_key(|(field, [old, new])| (old == new, *field != "model", field.ends_with("sha256")));
    let names = fields.iter().map(|(field, _)| width(field)).max().unwrap_or(0).min(24) + 2;
    let column = (usize::from(room).saturating_sub(names) / 2).min(44);
    let row = |name: &str, values: [String; 2], style| {
        let values = values.into_iter().flat_map(|value| {
            padded(Span::styled(value, style), column.saturating_sub(2)).into_iter().chain(["  ".into()])
        });
        padded(Span::styled(name.to_owned(), FAINT), names).into_iter().chain(values).collect::<Line>()
    };
    let unpinned = check.unpinned().map(|judge| {
        Line::styled(format!("{} is unpinned: it lacks {}.", judge.model(), judge.missing_pins().join(", ")), DOUBT)
    });
    let rows = fields.into_iter().map(|(field, values)| {
        let style = if values[0] == values[1] { PLAIN } else { DOUBT.bold().underlined() };
        row(field, values, style)
    });
    [verdict, row("", ["baseline", "candidate"].map(String::from), FAINT)]
        .into_iter()
        .chain(rows)
        .chain(unpinned)
        .collect()
}

fn migration(note: &Migration, judged: &Judged) -> [Line<'static>; 2] {
    let shift = Notation::plain(&judged.difference).with_interval(note.shift.estimate, note.shift.interval());
    let flips = format!("{} raised · {} lowered", grouped(note.shift.raised), grouped(note.shift.lowered));
    let saving = note.cost.net_saving_usd.or(note.cost.saving_usd).map(|saving| {
        format!("{} {} a run", if saving < 0.0 { "costs" } else { "saves" }, wording::money(saving.abs()))
    });
    [
        vec![Span::styled("Migration: ", ACCENT.bold()), note.reason.clone().into()].into(),
        wording::dotted([Some(format!("Shift {shift}")), Some(flips), saving]).into(),
    ]
}

fn route(family: &FamilyAudit) -> String {
    let more = family.more_labels.map(|more| format!("{} more labels", grouped(more)));
    let fallback = family.route.as_ref().map(|route| format!("→ {}", route.name()));
    wording::dotted([fallback, more])
}

fn families(canvas: &mut Canvas, explorer: &Explorer, area: Rect, audit: &Audit) {
    let is_active = explorer.active_list() == List::Families;
    let mut inside = canvas.pane(area, "Disagreement with the reference, by family, worst first", is_active);
    let overall = &audit.overall;
    canvas.caption(
        area,
        &format!("overall {} of {}, which decides nothing", grouped(overall.disagreements), grouped(overall.cases)),
    );
    let mut heading = indented(take_top(&mut inside, 1));
    let all = explorer.families();
    let names =
        all.iter().map(|family| width(&family.family)).max().unwrap_or(0).clamp(6, usize::from(area.width / 4).max(6));
    let routes = all.iter().map(|family| width(&route(family))).max().unwrap_or(0).min(usize::from(area.width / 4));
    let counts = |family: &FamilyAudit| format!("{}/{}", grouped(family.disagreements), grouped(family.cases));
    let counts_width = all.iter().map(|family| counts(family).len()).max().unwrap_or(0).max(6) + 1;
    let ends: Vec<_> = all.iter().flat_map(|family| [family.interval.upper, family.max_disagreement]).collect();
    let plot = |margin| {
        let criterion = Criterion::new(Kind::NonInferiority { margin, direction: Some(Direction::Max) }, Better::Lower);
        Plot::new(Some(criterion), ends.iter().copied())
    };
    let columns = |canvas: &mut Canvas, row: &mut Rect, [state, name, counted, route]: [Span<'static>; 4]| {
        canvas.left(
            row,
            [padded(state, 7), padded(name, names), right_aligned(counted, counts_width), vec!["  ".into()]].concat(),
        );
        canvas.line(indented(take_right(row, if routes > 0 { routes as u16 + 2 } else { 0 })), route);
    };
    columns(canvas, &mut heading, ["", "family", "differ", "route"].map(|title| Span::styled(title, FAINT)));
    plot(overall.max_disagreement).axis(canvas, heading, Notation::POINTS);
    for (index, row) in canvas.rows(List::Families, inside, 1, all.len(), explorer.family) {
        let (family, mut rest, is_selected) = (all[index], indented(row), index == explorer.family);
        let name = Span::styled(
            family.family.clone(),
            if is_selected {
                SELECTED.bold()
            } else if family.state == State::Pass {
                PLAIN
            } else {
                STRONG
            },
        );
        columns(
            canvas,
            &mut rest,
            [theme::badge(family.state), name, counts(family).into(), Span::styled(route(family), DOUBT)],
        );
        plot(family.max_disagreement).interval(
            canvas,
            rest,
            family.interval,
            Some(family.rate()),
            theme::of_state(family.state),
        );
        is_selected.then(|| canvas.marker(row, is_active));
    }
}

fn disagreements(canvas: &mut Canvas, explorer: &Explorer, area: Rect) {
    let Some(family) = explorer.families().get(explorer.family).copied() else { return };
    let (cases, is_active) = (explorer.disagreements(), explorer.active_list() == List::Disagreements);
    let title = format!(
        "{}: {} {}",
        family.family,
        counted(cases.len() as u64, "disagreement"),
        Notation::POINTS.bounds(family.interval)
    );
    let inside = canvas.pane(area, title, is_active);
    let rows = canvas.rows(List::Disagreements, inside, 1, cases.len(), explorer.disagreement);
    let ids =
        rows.iter().map(|&(index, _)| width(&cases[index].id)).max().unwrap_or(0).min(usize::from(area.width) / 3);
    for (index, row) in rows {
        let is_selected = is_active && index == explorer.disagreement;
        let mut rest = indented(row);
        canvas.left(
            &mut rest,
            padded(Span::styled(cases[index].id.clone(), if is_selected { SELECTED } else { PLAIN }), ids),
        );
        take_left(&mut rest, 2);
        canvas.line(rest, verdicts(&cases[index]));
        is_selected.then(|| canvas.marker(row, true));
    }
}

pub fn verdicts(case: &Disagreement) -> Line<'static> {
    let Audited { judged: judge, reference } =
        case.verdicts.each_ref().map(|verdict| Span::styled(verdict.to_string(), STRONG));
    vec![Span::styled("judge ", FAINT), judge, Span::styled(" · reference ", FAINT), reference].into()
}
