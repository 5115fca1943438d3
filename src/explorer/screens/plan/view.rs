//! Lays out the Plan screen, and draws its chart of chances.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{PlanScreen, margins, table, what_if};
use crate::compare::Decision;
use crate::explorer::panes;
use crate::explorer::session::Session;
use crate::explorer::widgets::canvas::{Canvas, indented, take_bottom, take_left, take_top};
use crate::explorer::widgets::charts;
use crate::explorer::widgets::theme::FAINT;
use crate::policy::State;
use crate::report::advice;

pub fn draw(canvas: &mut Canvas, screen: &PlanScreen, session: &Session, mut area: Rect) {
    let Some(overview_row) = session.selected_row() else { return };
    let rules = session.comparison.as_ref().map_or(0, |comparison| comparison.decisions.len());
    let rows = (rules.clamp(1, 1000) as u16).min((area.height.saturating_sub(16)).max(area.height / 5).max(2));
    table::draw(canvas, screen, session, take_top(&mut area, rows + 3));
    if area.height >= 11 {
        let mut lower = take_bottom(&mut area, 6);
        let half = lower.width * 2 / 5;
        margins::draw(canvas, take_left(&mut lower, half), overview_row.decision);
        what_if::draw(canvas, screen, lower, overview_row);
    }
    let half = area.width / 2;
    let inside = indented(canvas.pane(take_left(&mut area, half), "Advice", false));
    canvas.paragraphs(inside, panes::advice::paragraphs(session, overview_row, inside.height >= 10));
    chances(canvas, session, area, overview_row.decision);
}

fn chances(canvas: &mut Canvas, session: &Session, area: Rect, decision: Option<&Decision>) {
    let mut inside = indented(canvas.pane(area, "Chance to pass, by suite size", false));
    let planned = decision.and_then(|decision| session.planning.for_rule(decision));
    let absence = match (planned, session.planning.curve.current().map(|power| &**power)) {
        (Some(planned), Some(Some(power))) => {
            let priced = advice::chances_priced(power, planned.plan.price).into_iter().map(Line::from);
            let rows = if inside.height >= 6 { 2 } else { 0 };
            canvas.lines(take_bottom(&mut inside, rows), priced);
            return charts::power_curve(canvas, inside, power);
        }
        _ if decision.is_none_or(|decision| decision.state != State::Open) => advice::ONLY_OPEN_RULES,
        (_, Some(None)) => advice::NO_SIZE_PASSES,
        _ => "Working it out…",
    };
    canvas.paragraphs(inside, vec![Line::styled(absence, FAINT)]);
}
