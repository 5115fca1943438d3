//! What to do about the selected rule.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_top};
use super::theme::{self, ACCENT, DOUBT, FAINT, PLAIN};
use super::{charts, phrases};
use crate::base::text::{agreeing, counted, grouped};
use crate::compare::Decision;
use crate::explorer::Explorer;
use crate::explorer::state::Entry;
use crate::plan::{Advice, Outlook, Plan, Power, Price, RulePlan, Size};
use crate::policy::State;
use crate::report::{Notation, wording};

/// The latest advice on a rule, and whether it is for the comparison on screen.
pub fn plan_for<'a>(explorer: &'a Explorer, decision: &Decision) -> Option<(&'a Plan, &'a RulePlan, bool)> {
    let (_, plan) = explorer.derived.plan.latest().filter(|_| decision.state == State::Open)?;
    Some((plan, plan.rule(&decision.rule.id)?, explorer.derived.plan.current().is_some()))
}

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, area: Rect, entry: Entry) {
    let name = entry.decision.map_or(&entry.difference.metric.name, |decision| &decision.rule.id);
    let inside = indented(canvas.pane(area, format!("Plan: {name}"), false));
    let mut rest = canvas.paragraphs(inside, paragraphs(explorer, entry, inside.height >= 12));
    let Some(power) = explorer.derived.curve.current().and_then(|power| power.as_ref().as_ref()) else { return };
    let gap = u16::from(rest.height > 7);
    take_top(&mut rest, gap);
    canvas.line(take_top(&mut rest, 1), chances(power));
    if rest.height >= 5 {
        charts::power_curve(canvas, take_top(&mut rest, 16), power);
    } else {
        canvas.line(
            rest,
            vec![Span::styled("chance ", FAINT), charts::sparkline(power, usize::from(rest.width).saturating_sub(7))],
        );
    }
}

fn chances(power: &Power) -> String {
    let cases = |size: Option<Size>| size.map_or("over 10 million".into(), |size| grouped(size.total_cases));
    format!("80% at {}, 90% at {}", cases(power.for_80_percent), cases(power.for_90_percent))
}

pub fn paragraphs(explorer: &Explorer, entry: Entry, in_full: bool) -> Vec<Line<'static>> {
    let key = |key: &'static str| Span::styled(key, ACCENT.bold());
    let Some(decision) = entry.decision else {
        return vec![vec!["Nothing decides on this metric. ".into(), key("a"), " adds a rule.".into()].into()];
    };
    let (notation, mut lines) = (Notation::of_decision(decision), Vec::new());
    if !decision.rests_on_interval {
        lines.extend(decision.reasons.iter().skip(1).map(|reason| Line::from(reason.meaning())));
        let notes = explorer.comparison.as_ref().is_some_and(|comparison| !comparison.notes.is_empty());
        let more = notes.then(|| [" ".into(), key("i"), " shows the details.".into()]).into_iter().flatten();
        lines.push(["No margin would change this.".into()].into_iter().chain(more).collect());
    } else if let Some(margin) = decision.break_even_margin() {
        let at = notation.rounded_up(margin) + notation.suffix();
        lines.push(match decision.state {
            State::Pass if margin == 0.0 => "Passes at any margin.".into(),
            State::Pass => format!("Passes down to a margin of {at}.").into(),
            _ => vec![key("b"), format!(" Passes at a margin of {}.", notation.rounded_up(margin)).into()].into(),
        });
    }
    if decision.rests_on_interval && decision.estimate_is_outside() && decision.state == State::Fail {
        lines.push("The difference itself is on or past the line.".into());
    }
    match plan_for(explorer, decision) {
        Some((plan, rule, is_current)) => {
            lines.extend(
                open_rule(rule, plan.price, in_full)
                    .into_iter()
                    .map(|line| line.patch_style(if is_current { PLAIN } else { FAINT })),
            );
        }
        None if decision.state == State::Open => lines.push(Line::styled("Working it out…", FAINT)),
        None if decision.rests_on_interval => {
            lines.push(Line::styled("It is decided, so it needs no more cases.", FAINT))
        }
        None => {}
    }
    if decision.alpha != decision.difference.methods.alpha {
        lines.push(
            format!("Its interval is at {}, corrected for its family.", wording::confidence(decision.alpha)).into(),
        );
    }
    lines
}

fn open_rule(rule: &RulePlan, price: Price, in_full: bool) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if let Some(cost) = &rule.missing {
        let counts = rule.decision.difference.counts;
        let unknown = counts.missing + counts.partial;
        let kind = if counts.partial > 0 { "missing or partial" } else { "missing" };
        let missing =
            format!("{} {kind} {}", grouped(unknown), agreeing(unknown, "pair widens it.", "pairs widen it."));
        let effect = if cost.could_change(rule.decision.state) { " Resolving could decide it." } else { "" };
        lines.push(Line::styled(missing + if in_full { "" } else { effect }, DOUBT));
        let details = wording::missing_cost(cost, &rule.decision, theme::state_word).into_iter().filter(|_| in_full);
        lines.extend(details.map(|line| Line::from(phrases::sentence_case(&line) + ".")));
    }
    let holds = if rule.missing.is_some() { "Once resolved, if it holds" } else { "If the difference holds" };
    lines.push(Line::from(match (rule.outlook(), rule.advice) {
        (Some(Outlook::Passes(size)), _) => {
            let more = match size.more_cases {
                0 => "no more".into(),
                _ if size.fresh => "as a fresh suite".into(),
                more => format!("{} more", grouped(more)),
            };
            let price = wording::price(price.for_size(size)).filter(|_| size.cases_to_run() > 0);
            format!(
                "{holds}: {}, {more}{}.",
                cases(size),
                price.map_or(String::new(), |price| format!(", about {price}"))
            )
        }
        (Some(Outlook::OutsideMargin { fails }), _) => {
            let fails = fails.map_or(String::new(), |fails| format!(" {holds}, it FAILs at {}.", cases(fails)));
            format!("No size would PASS: the difference itself is on or past the line.{fails}")
        }
        (Some(Outlook::BeyondLimit), _) => format!("{holds}, not even 10 million cases would decide it."),
        (None, Advice::MissingPairs) => "Nothing can be sized until then.".into(),
        (None, _) if rule.decision.rests_on_interval => "No size is given across two judges.".into(),
        (None, _) => "More cases like these would not decide it.".into(),
    }));
    lines
}

fn cases(size: Size) -> String {
    counted(size.total_cases, if size.whole_suite.is_some() { "slice case" } else { "case" })
        + &size.groups.map_or(String::new(), |groups| format!(" in {}", counted(groups, "group")))
}
