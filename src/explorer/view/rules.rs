//! The Decisions pane, and the Intervals pane whose rows line up with it.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_left, take_top};
use super::cells::{line_width, padded, width};
use super::phrases;
use super::plot::Plot;
use super::theme::{self, ACCENT, DOUBT, FAINT, PLAIN, SELECTED, STRONG};
use crate::explorer::Explorer;
use crate::explorer::action::{Action, List};
use crate::explorer::state::Entry;
use crate::report::{Notation, wording};

/// A row is two lines high, and any more are left blank.
pub fn draw(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect, row_height: u16) {
    let (entries, cursor) = (explorer.entries(), explorer.entry_position());
    let is_active = explorer.active_list() == List::Rules;
    let list_width = if area.width < 70 { area.width } else { (area.width * 2 / 5).clamp(47, 72) };
    let pane = take_left(&mut area, list_width);
    let list =
        canvas.pane(pane, if explorer.problem().is_some() { "Decisions (stale)" } else { "Decisions" }, is_active);
    let alpha = entries.first().map_or(0.0, |entry| entry.difference.methods.alpha);
    let plots = indented(canvas.pane(area, format!("Intervals, {}", wording::confidence(alpha)), false));

    let rows = canvas.rows(
        List::Rules,
        Rect { height: list.height + row_height - 2, ..list },
        row_height,
        entries.len(),
        cursor,
    );
    if rows.len() < entries.len() {
        canvas.caption(pane, &format!("{} of {}", cursor + 1, entries.len()));
    }
    let ids = rows.iter().filter_map(|&(index, _)| entries[index].decision).map(|decision| width(&decision.rule.id));
    let id_width = ids.max().unwrap_or(0).min(usize::from(list.width) * 2 / 5);
    for (index, row) in rows {
        let (row, is_selected) = (Rect { height: row.height.min(2), ..row }, index == cursor);
        describe(canvas, explorer, indented(row), entries[index], id_width, is_selected);
        if is_selected {
            canvas.marker(row, is_active);
        }
        let plot = Rect { y: row.y, height: row.height, ..plots };
        canvas.on_click(plot, Action::Click(List::Rules, index));
        interval(canvas, plot, entries[index]);
    }
}

fn describe(
    canvas: &mut Canvas,
    explorer: &Explorer,
    mut area: Rect,
    entry: Entry,
    id_width: usize,
    is_selected: bool,
) {
    let (mut first, mut second) = (take_top(&mut area, 1), area);
    let indent = if second.width >= 56 { 9 } else { 2 };
    take_left(&mut second, indent);
    let difference = entry.difference;
    let name = |name: &str| Span::styled(name.to_owned(), if is_selected { SELECTED.bold() } else { STRONG });
    let Some(decision) = entry.decision else {
        canvas.line(first, vec![Span::styled("no rule  ", FAINT), name(&difference.metric.name)]);
        let notation = Notation::plain(difference).sharpened(difference.interval, &[]);
        canvas.line(second, notation.with_interval(difference.estimate, difference.interval));
        return;
    };
    if let Some(&earlier) = explorer.earlier_states.get(&decision.rule.id) {
        canvas.right(&mut first, Span::styled(format!(" • was {}", theme::state_word(earlier)), ACCENT.bold()));
    }
    let mut spans = padded(theme::badge(decision.state), 9);
    spans.extend(padded(name(&decision.rule.id), id_width));
    spans.push(format!("  {}", phrases::subject(difference)).into());
    canvas.line(first, spans);

    let notation = Notation::of_decision(decision);
    let style = if explorer.draft.is_tuned(&decision.rule) { DOUBT.bold() } else { FAINT };
    let asks = Line::from(Span::styled(format!(" {}", phrases::asks(decision.criterion, notation)), style));
    let mut result = notation.with_interval(difference.estimate, decision.interval);
    if width(&result) + line_width(&asks) > second.width.into() {
        result = result.replace(notation.suffix(), "");
    }
    canvas.right(&mut second, asks);
    canvas.line(second, result);
}

fn interval(canvas: &mut Canvas, mut area: Rect, entry: Entry) {
    let Entry { difference, decision } = entry;
    let interval = decision.map_or(difference.interval, |decision| decision.interval);
    let values = [interval.lower, interval.upper].into_iter().chain(difference.estimate);
    let plot = Plot::new(decision.map(|decision| decision.criterion), values);
    let style = decision.map_or(PLAIN, |decision| theme::of_state(decision.state));
    plot.interval(canvas, take_top(&mut area, 1), interval, difference.estimate, style);
    plot.axis(canvas, area, Notation::plain(difference));
}
