//! The Plan view: every rule's advice side by side, and for the selected one its chances, margins and what-ifs.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_bottom, take_left, take_top};
use super::cells::{padded, right_aligned, width};
use super::plot::Plot;
use super::theme::{self, DOUBT, FAINT, PLAIN, SELECTED, STRONG};
use super::{advice, charts};
use crate::base::text::{decimal, grouped};
use crate::compare::Decision;
use crate::explorer::Explorer;
use crate::explorer::action::List;
use crate::explorer::state::Entry;
use crate::plan::{Outlook, Size};
use crate::policy::State;
use crate::report::axis::round_up;
use crate::report::{Notation, wording};
use crate::stats::Method;

const TITLES: [&str; 8] = ["rule", "cases", "more", "time", "cost", "80%", "90%", "passes at"];

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect) {
    let Some(entry) = explorer.entry() else { return };
    let rules = explorer.comparison.as_ref().map_or(0, |comparison| comparison.decisions.len());
    let rows = (rules.clamp(1, 1000) as u16).min((area.height.saturating_sub(16)).max(area.height / 5).max(2));
    table(canvas, explorer, take_top(&mut area, rows + 3));
    if area.height >= 11 {
        let mut lower = take_bottom(&mut area, 6);
        let half = lower.width * 2 / 5;
        margins(canvas, take_left(&mut lower, half), entry.decision);
        what_if(canvas, explorer, lower, entry);
    }
    let half = area.width / 2;
    let inside = indented(canvas.pane(take_left(&mut area, half), "Advice", false));
    canvas.paragraphs(inside, advice::paragraphs(explorer, entry, inside.height >= 10));
    chances(canvas, explorer, area, entry.decision);
}

fn table(canvas: &mut Canvas, explorer: &Explorer, area: Rect) {
    let decisions = explorer.comparison.as_ref().map_or(&[][..], |comparison| &comparison.decisions);
    let mut inside = canvas.pane(area, "Cases needed: if the difference holds, and for an 80% or 90% chance", true);
    if decisions.is_empty() {
        canvas.line(indented(inside), "There are no rules to plan for; a adds one.");
        return;
    }
    let heading = take_top(&mut inside, 1);
    let cursor = explorer.entry_position();
    let rows = canvas.rows(List::Rules, inside, 1, decisions.len(), cursor.min(decisions.len() - 1));
    let cells: Vec<_> = rows.iter().map(|&(index, _)| cells_of(explorer, &decisions[index], index == cursor)).collect();
    let mut widths: [usize; 8] = std::array::from_fn(|column| {
        cells.iter().map(|row| row[column].width()).chain([width(TITLES[column])]).max().unwrap_or(0)
    });
    let room = usize::from(inside.width).saturating_sub(2);
    let gap = (room.saturating_sub(widths.iter().sum()) / 7).clamp(1, 4);
    widths[0] = widths[0].min(room.saturating_sub(widths[1..].iter().sum::<usize>() + 7 * gap).max(16));
    let row_of = |cells: [Line<'static>; 8]| {
        let aligned = cells.into_iter().zip(widths).enumerate();
        aligned
            .flat_map(
                |(column, (cell, size))| if column == 0 { padded(cell, size) } else { right_aligned(cell, size + gap) },
            )
            .collect::<Line>()
    };
    canvas.line(indented(heading), row_of(TITLES.map(|title| Span::styled(title, FAINT).into())));
    for ((index, row), cells) in rows.into_iter().zip(cells) {
        canvas.line(indented(row), row_of(cells));
        (index == cursor).then(|| canvas.marker(row, true));
    }
    if explorer.derived.plan.latest().is_some_and(|(_, plan)| plan.rules.iter().any(|rule| rule.missing.is_some())) {
        canvas.caption(area, "* once its missing pairs are resolved");
    }
}

fn cells_of(explorer: &Explorer, decision: &Decision, is_selected: bool) -> [Line<'static>; 8] {
    let mut cells: [Line; 8] = Default::default();
    let name = Span::styled(decision.rule.id.clone(), if is_selected { SELECTED.bold() } else { STRONG });
    cells[0] = vec![theme::badge(decision.state), " ".into(), name].into();
    if let Some(margin) = decision.break_even_margin().filter(|_| decision.rests_on_interval) {
        cells[7] = if margin == 0.0 { "any".into() } else { Notation::of_decision(decision).rounded_up(margin).into() };
    }
    let Some((plan, rule, is_current)) = advice::plan_for(explorer, decision) else {
        cells[1] = Span::styled(["decided", "…", "review", "decided"][decision.state as usize], FAINT).into();
        return cells;
    };
    let star = if rule.missing.is_some() { "*" } else { "" };
    let total = |size: Option<Size>| size.map_or("> 10M".into(), |size| grouped(size.total_cases));
    let figures = match rule.outlook() {
        Some(Outlook::Passes(size)) => {
            let price = plan.price.for_size(size);
            let power =
                explorer.derived.powers.current().and_then(|powers| powers.rule(&decision.rule.id)?.power.as_ref());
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
        *cell = Span::styled(figure, if is_current { PLAIN } else { FAINT }).into();
    }
    cells
}

fn chances(canvas: &mut Canvas, explorer: &Explorer, area: Rect, decision: Option<&Decision>) {
    let mut inside = indented(canvas.pane(area, "Chance to pass, by suite size", false));
    let planned = decision.and_then(|decision| advice::plan_for(explorer, decision));
    let absence = match (planned, explorer.derived.curve.current().map(|power| &**power)) {
        (Some((plan, ..)), Some(Some(power))) => {
            let targets = [("80%", power.for_80_percent), ("90%", power.for_90_percent)].into_iter();
            let priced = targets.filter_map(|(chance, size)| {
                let price =
                    wording::price(plan.price.for_size(size?)).map_or(String::new(), |price| format!(", {price}"));
                Some(Line::from(format!("{chance} at {} cases{price}", grouped(size?.total_cases))))
            });
            let rows = if inside.height >= 6 { 2 } else { 0 };
            canvas.lines(take_bottom(&mut inside, rows), priced);
            return charts::power_curve(canvas, inside, power);
        }
        _ if decision.is_none_or(|decision| decision.state != State::Open) => "Only an open rule needs more cases.",
        (_, Some(None)) => "No size would make it PASS.",
        _ => "Working it out…",
    };
    canvas.paragraphs(inside, vec![Line::styled(absence, FAINT)]);
}

/// The rule's state at every margin, as a strip with the present margin marked.
fn margins(canvas: &mut Canvas, area: Rect, decision: Option<&Decision>) {
    let mut inside = indented(canvas.pane(area, "State by margin", false));
    let tunable = decision.filter(|decision| decision.rests_on_interval && inside.width > 0);
    let Some((decision, margin)) = tunable.and_then(|decision| Some((decision, decision.rule.kind.margin()?))) else {
        canvas.paragraphs(inside, vec![Line::styled("No margin decides this one.", FAINT)]);
        return;
    };
    let notation = Notation::plain(&decision.difference);
    let end = round_up(1.25 * decision.break_even_margin().unwrap_or(0.0).max(margin))
        .min(decision.difference.metric.widest_difference().unwrap_or(f64::MAX));
    let (cells, now) = (f64::from(inside.width), (margin / end * f64::from(inside.width)) as u16);
    let state_at = |cell: u16| {
        let criterion = decision.criterion.with_margin((f64::from(cell) + 0.5) / cells * end);
        // In a family a FAIL is decided on the corrected interval, and a PASS on the plain one.
        match [decision.difference.interval, decision.interval].map(|interval| criterion.verdict(interval).0) {
            _ if cell == now => decision.state,
            [State::Pass, _] => State::Pass,
            [_, corrected] => corrected,
        }
    };
    let states: Vec<_> = (0..inside.width).map(state_at).collect();
    let (mut words, mut strip, pointer) =
        (take_top(&mut inside, 1), take_top(&mut inside, 1), take_top(&mut inside, 1));
    for stretch in states.chunk_by(|a, b| a == b) {
        let (state, style) = (stretch[0], theme::of_state(stretch[0]));
        let word = Some(theme::state_word(state)).filter(|word| word.len() <= stretch.len()).unwrap_or_default();
        canvas.left(&mut words, padded(Span::styled(word, style.bold()), stretch.len()));
        canvas.left(&mut strip, Span::styled(["█", "▒", "▒", "░"][state as usize].repeat(stretch.len()), style));
    }
    let label = notation.margin(margin);
    let (label, start) = match now + label.len() as u16 + 2 <= pointer.width {
        true => (format!("▲ {label}"), now),
        false => (format!("{label} ▲"), now.saturating_sub(label.len() as u16 + 1)),
    };
    canvas.line(pointer, vec![" ".repeat(start.into()).into(), Span::styled(label, STRONG)]);
    canvas.left(&mut inside, Span::styled("0", FAINT));
    canvas
        .right(&mut inside, Span::styled(format!("{}{}", decimal(end * notation.factor()), notation.suffix()), FAINT));
}

fn what_if(canvas: &mut Canvas, explorer: &Explorer, area: Rect, entry: Entry) {
    let title = vec!["Other methods ".into(), Span::styled("what-if: never gates", DOUBT)];
    let mut inside = indented(canvas.pane(area, title, false));
    let (difference, criterion) = (entry.difference, entry.decision.map(|decision| decision.criterion));
    let others = explorer.derived.what_if.current().map_or(&[][..], |others| others);
    let all: Vec<_> = [(difference.method(), difference.interval)].into_iter().chain(others.iter().copied()).collect();
    let plot = Plot::new(criterion, all.iter().flat_map(|(_, interval)| [interval.lower, interval.upper]));
    let notation = Notation::plain(difference).sharpened(difference.interval, criterion.as_slice());
    let name = |method: Method| if inside.width >= 84 { method.id() } else { method.short_name() };
    let names: Vec<_> = all.iter().map(|&(method, _)| name(method)).collect();
    let name_width = names.iter().map(|name| name.len()).max().unwrap_or(0) + 1;
    let bounds_width = all.iter().map(|&(_, interval)| notation.bounds(interval).len()).max().unwrap_or(0) + 1;
    let mut plots = inside;
    for (index, (&(_, interval), name)) in all.iter().zip(names).enumerate() {
        let state = criterion
            .filter(|_| entry.decision.is_some_and(|decision| decision.rests_on_interval))
            .map(|criterion| criterion.verdict(interval).0);
        let style = state.map_or(PLAIN, theme::of_state);
        plots = take_top(&mut inside, 1);
        canvas.left(&mut plots, padded(Span::styled(name, if index == 0 { STRONG } else { PLAIN }), name_width));
        canvas.left(&mut plots, padded(notation.bounds(interval), bounds_width));
        canvas.left(&mut plots, padded(Span::styled(state.map_or("", theme::state_word), style), 5));
        plot.interval(canvas, plots, interval, difference.estimate, style);
    }
    let mut last = take_top(&mut inside, 1);
    let remark =
        if difference.other_methods().is_empty() { "No other method applies." } else { "Choose before you look." };
    canvas.line(take_left(&mut last, plots.x.saturating_sub(inside.x)), Span::styled(remark, FAINT));
    plot.axis(canvas, last, notation);
}
