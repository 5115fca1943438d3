//! The Cases view: filters, the table, and beside or under it what the listed cases have in common.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_bottom, take_right, take_top};
use super::cells::{padded, right_aligned, width};
use super::theme::{self, ACCENT, DOUBT, FAINT};
use super::{charts, phrases, table};
use crate::base::text::grouped;
use crate::cases::Filter;
use crate::compare::Difference;
use crate::explorer::Explorer;
use crate::explorer::action::{Action, List};
use crate::report::wording;

#[derive(Clone, Copy)]
enum Aside {
    Causes,
    Cost,
    Histogram,
    Scatter,
    Breakdown,
}

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect) {
    let Some(difference) = explorer.focus() else { return };
    filters(canvas, explorer, &mut area, difference);

    let mut asides = match explorer.filter {
        Filter::Missing | Filter::Partial if difference.has_unknowns() => vec![Aside::Causes, Aside::Cost],
        _ if difference.metric.is_rate() => Vec::new(),
        _ => vec![Aside::Histogram, Aside::Scatter],
    };
    let is_wide = area.width >= 120;
    asides.extend(explorer.key().filter(|_| is_wide || asides.is_empty()).map(|_| Aside::Breakdown));
    let shares = vec![Constraint::Fill(1); asides.len()];
    let places = match (asides.is_empty(), is_wide) {
        (false, true) => Layout::vertical(shares).split(take_right(&mut area, 48)),
        (false, false) if area.height >= 16 => Layout::horizontal(shares).split(take_bottom(&mut area, 8)),
        _ => [].into(),
    };
    asides
        .into_iter()
        .zip(places.iter())
        .for_each(|(aside, &place)| self::aside(canvas, explorer, place, difference, aside));

    let search =
        explorer.search.as_ref().map_or(String::new(), |search| match (explorer.matches(), explorer.cases.shown()) {
            (Some(_), Some((_, listing))) => format!(" · /{search}: {} found", grouped(listing.matching.len() as u64)),
            _ => format!(" · /{search}"),
        });
    let inside = canvas.pane(
        area,
        format!("{}: {}{search}", phrases::subject(difference), explorer.filter.word(&difference.metric)),
        true,
    );
    table::draw(canvas, explorer, inside, List::Cases);
    if explorer.cases.len() > 0 {
        canvas.caption(
            area,
            &format!("{} of {}", grouped(explorer.cases.position as u64 + 1), grouped(explorer.cases.len() as u64)),
        );
    }
}

/// On as many rows as they need.
fn filters(canvas: &mut Canvas, explorer: &Explorer, area: &mut Rect, difference: &Difference) {
    let mut row = take_top(area, 1);
    for filter in explorer.filters() {
        let (word, count) = (
            format!(" {} ", filter.word(&difference.metric)),
            format!(
                "{} ",
                grouped(
                    filter.count(difference) + if filter == Filter::Missing { difference.pairing.never_run } else { 0 }
                )
            ),
        );
        if word.len() + count.len() > row.width.into() {
            row = take_top(area, 1);
        }
        let label = match filter == explorer.filter {
            true => vec![Span::styled(word + &count, theme::SELECTED.bold())],
            false => vec![Span::styled(word, FAINT), count.into()],
        };
        let taken = canvas.left(&mut row, label);
        canvas.on_click(taken, Action::Filter(filter));
    }
}

fn aside(canvas: &mut Canvas, explorer: &Explorer, area: Rect, difference: &Difference, aside: Aside) {
    let title = match aside {
        Aside::Causes => "Why they are missing".into(),
        Aside::Cost => "What they cost".into(),
        Aside::Histogram => "Changes, candidate - baseline".into(),
        Aside::Scatter => "Candidate against baseline".into(),
        Aside::Breakdown => {
            format!(
                "{} by {}",
                phrases::sentence_case(explorer.breakdown_filter().word(&difference.metric)),
                explorer.key().unwrap_or_default()
            )
        }
    };
    let inside = indented(canvas.pane(area, title, false));
    match aside {
        Aside::Causes => {
            let causes = charts::profile(explorer, difference).into_iter().flat_map(|profile| &profile.causes);
            let line = |(cause, count): &(String, u64)| {
                vec![Span::styled(format!("{} × ", grouped(*count)), DOUBT), cause.clone().into()].into()
            };
            canvas.paragraphs(inside, causes.take(area.height.into()).map(line).collect());
            (explorer.cases.len() > 0).then(|| canvas.caption(area, "x exports their ids"));
        }
        Aside::Cost => _ = canvas.paragraphs(inside, cost(explorer)),
        Aside::Histogram => charts::histogram(canvas, explorer, inside, difference),
        Aside::Scatter => charts::scatter(canvas, explorer, inside, difference),
        Aside::Breakdown => {
            let hidden = breakdown(canvas, explorer, inside);
            let more = if hidden > 0 { format!("{hidden} more · ") } else { String::new() };
            canvas.caption(area, &format!("{more}c next key"));
            canvas.on_click(area, Action::NextKey(1));
        }
    }
}

fn cost(explorer: &Explorer) -> Vec<Line<'static>> {
    let decision = explorer.entry().and_then(|entry| entry.decision).filter(|_| !explorer.in_slice);
    match (decision, explorer.derived.missing_cost.current()) {
        (Some(decision), Some(cost)) => {
            let lines = wording::missing_cost(cost, decision, theme::state_word).into_iter();
            let rule = vec![theme::badge(decision.state), format!(" {}", decision.rule.id).into()];
            [rule.into()].into_iter().chain(lines.map(|line| Line::from(phrases::sentence_case(&line) + "."))).collect()
        }
        (Some(_), None) => vec![Line::styled("Working it out…", FAINT)],
        (None, _) => vec!["They widen the interval. No rule depends on it; a adds one.".into()],
    }
}

/// Gives the number of values that did not fit.
fn breakdown(canvas: &mut Canvas, explorer: &Explorer, area: Rect) -> usize {
    let Some(breakdown) = explorer.derived.breakdown.current() else { return 0 };
    let rows = &breakdown.0[..breakdown.0.len().min(area.height.into())];
    let names = rows.iter().map(|(value, ..)| width(value)).max().unwrap_or(0).min(usize::from(area.width) / 3);
    let figures = |&(_, listed, all): &(String, u64, u64)| format!(" {} of {}", grouped(listed), grouped(all));
    let figures_width = rows.iter().map(|row| figures(row).len()).max().unwrap_or(0);
    let bars = usize::from(area.width).saturating_sub(names + 1 + figures_width + 6);
    let line = |row: &(String, u64, u64)| {
        let bar = "━".repeat((row.1 * bars as u64).div_ceil(rows[0].1) as usize);
        let share = Span::styled(wording::percent(row.1 as f64 / row.2 as f64), FAINT);
        let name = padded(row.0.clone(), names).into_iter().chain([" ".into()]);
        name.chain(padded(Span::styled(bar, ACCENT), bars))
            .chain(right_aligned(figures(row), figures_width))
            .chain(right_aligned(share, 6))
            .collect()
    };
    canvas.lines(area, rows.iter().map(line));
    breakdown.0.len() - rows.len()
}
