//! The table of how many cases each rule needs.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::PlanScreen;
use crate::base::text::grouped;
use crate::compare::Decision;
use crate::explorer::input::intent::ListId;
use crate::explorer::session::Session;
use crate::explorer::widgets::canvas::{Canvas, indented, take_top};
use crate::explorer::widgets::table::{TableColumn, TextTable};
use crate::explorer::widgets::theme::{self, FAINT, PLAIN, SELECTED, STRONG};
use crate::plan::{Outlook, Size};
use crate::policy::State;
use crate::report::{Notation, wording};

pub fn draw(canvas: &mut Canvas, screen: &PlanScreen, session: &Session, area: Rect) {
    let decisions = session.comparison.as_ref().map_or(&[][..], |comparison| &comparison.decisions);
    let mut inside = canvas.pane(area, "Cases needed: if the difference holds, and for an 80% or 90% chance", true);
    if decisions.is_empty() {
        canvas.line(indented(inside), "There are no rules to plan for; a adds one.");
        return;
    }
    let heading = take_top(&mut inside, 1);
    let cursor = session.row_position();
    let rows = canvas.rows(ListId::RULES, inside, 1, decisions.len(), cursor.min(decisions.len() - 1));
    let cells: Vec<_> =
        rows.iter().map(|&(index, _)| cells_of(screen, session, &decisions[index], index == cursor)).collect();
    let room = usize::from(inside.width).saturating_sub(2);
    let names = cells.iter().map(|[name, ..]| name.width()).max().unwrap_or(0);
    let figures = ["cases", "more", "time", "cost", "80%", "90%", "passes at"].map(TableColumn::right);
    let table = TextTable::new([TableColumn::left("rule").at_most(names)].into_iter().chain(figures), &cells)
        .spread_over(room, 4)
        .narrowing_first(room, 16);
    canvas.line(indented(heading), table.heading());
    for ((index, row), cells) in rows.into_iter().zip(cells) {
        canvas.line(indented(row), table.row(cells));
        if index == cursor {
            canvas.marker(row, true);
        }
    }
    if session.planning.plan.latest().is_some_and(|(_, plan)| plan.rules.iter().any(|rule| rule.missing.is_some())) {
        canvas.caption(area, "* once its missing pairs are resolved");
    }
}

fn cells_of(screen: &PlanScreen, session: &Session, decision: &Decision, is_selected: bool) -> [Line<'static>; 8] {
    let mut cells: [Line; 8] = Default::default();
    let name = Span::styled(decision.rule.id.clone(), if is_selected { SELECTED.bold() } else { STRONG });
    cells[0] = vec![theme::badge(decision.state), " ".into(), name].into();
    if let Some(margin) = decision.break_even_margin()
        && decision.rests_on_interval
    {
        cells[7] = if margin == 0.0 { "any".into() } else { Notation::of_decision(decision).rounded_up(margin).into() };
    }
    let Some(planned) = session.planning.for_rule(decision) else {
        let word = match decision.state {
            State::Pass | State::Fail => "decided",
            State::Open => "…",
            State::Review => "review",
        };
        cells[1] = Span::styled(word, FAINT).into();
        return cells;
    };
    let star = if planned.rule.missing.is_some() { "*" } else { "" };
    let total = |size: Option<Size>| size.map_or("> 10M".into(), |size| grouped(size.total_cases));
    let figures = match planned.rule.outlook() {
        Some(Outlook::Passes(size)) => {
            let price = planned.plan.price.for_size(size);
            let power = screen.powers.current().and_then(|powers| powers.rule(&decision.rule.id)?.power.as_ref());
            vec![
                format!("{star}{}", total(Some(size))),
                if size.fresh { "fresh".into() } else { grouped(size.more_cases) },
                price.seconds.map_or("–".into(), wording::duration),
                price.cost_usd.map_or("–".into(), wording::money),
                power.map_or("…".into(), |power| total(power.for_80_percent)),
                power.map_or("…".into(), |power| total(power.for_90_percent)),
            ]
        }
        Some(Outlook::OutsideMargin { fails: Some(size) }) => vec![format!("{star}FAIL at {}", total(Some(size)))],
        Some(Outlook::OutsideMargin { fails: None }) => vec![format!("{star}no size")],
        Some(Outlook::BeyondLimit) => vec![format!("{star}{}", total(None))],
        None => vec!["no size".into()],
    };
    for (cell, figure) in cells[1..].iter_mut().zip(figures) {
        *cell = Span::styled(figure, if planned.is_current { PLAIN } else { FAINT }).into();
    }
    cells
}
