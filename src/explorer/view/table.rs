//! A table of cases. Only the rows on screen are ever built, and free text stands last, where right-to-left text
//! cannot disturb the other columns.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_left, take_top};
use super::cells::{padded, width};
use super::theme::{self, ACCENT, BAD, DOUBT, FAINT, GOOD, PLAIN, SELECTED};
use crate::base::pairs::Side;
use crate::base::text::counted;
use crate::cases::{Cause, Filter, Order, SortKey, Status};
use crate::compare::Difference;
use crate::explorer::Explorer;
use crate::explorer::action::{Action, List};
use crate::pairing::{Case, Observation, Pair};
use crate::report::Notation;

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect, list: List) {
    let cases = explorer.case_list();
    let Some((difference, listing)) = cases.shown().filter(|(_, listing)| !listing.cases.is_empty()) else {
        let absence = match cases.shown().map(|(difference, _)| difference.pairing.never_run) {
            None => "Listing…".into(),
            Some(never_run @ 1..) if list == List::Cases && explorer.filter == Filter::Missing => {
                format!("Only the {} that neither run has, and so has no id for.", counted(never_run, "planned case"))
            }
            Some(_) => "No such cases.".into(),
        };
        canvas.line(indented(area), Span::styled(absence, FAINT));
        return;
    };
    let mut heading = indented(take_top(&mut area, 1));
    let rows = canvas.rows(list, area, 1, listing.cases.len(), cases.position);
    let columns = columns(explorer, difference, heading.width);
    let cells: Vec<Vec<_>> =
        rows.iter().map(|&(index, _)| cells_of(explorer, difference, listing.cases[index], &columns)).collect();

    let (gap, mut widths) = (if area.width < 60 { " " } else { "  " }, Vec::new());
    for (index, (key, title, most)) in columns.iter().enumerate() {
        let is_sorted = list == List::Cases && explorer.order.key == *key && explorer.order != Order::default();
        let title =
            format!("{title}{}", if is_sorted { ["↑", "↓"][usize::from(explorer.order.descending)] } else { "" });
        let content = cells.iter().map(|row| width(&row[index].content)).chain([width(&title)]).max().unwrap_or(0);
        widths.push(content.min(*most).min(heading.width.into()));
        let taken = canvas.left(
            &mut heading,
            padded(Span::styled(title, if is_sorted { ACCENT.bold() } else { FAINT }), widths[index]),
        );
        take_left(&mut heading, gap.len() as u16);
        if list == List::Cases {
            canvas.on_click(taken, Action::SortBy(key.clone()));
        }
    }
    for ((index, row), mut cells) in rows.into_iter().zip(cells) {
        if listing.matching.binary_search(&(index as u32)).is_ok() {
            cells[1].style = ACCENT.bold().underlined();
        }
        let mut spans: Vec<_> = cells
            .into_iter()
            .zip(&widths)
            .flat_map(|(cell, &width)| padded(cell, width).into_iter().chain([gap.into()]))
            .collect();
        spans.pop();
        let is_active = explorer.active_list() == list;
        if index == cases.position && is_active {
            spans = padded(spans, row.width.saturating_sub(2).into())
                .into_iter()
                .map(|span| span.style(SELECTED))
                .collect();
            canvas.marker(row, true);
        }
        canvas.line(indented(row), Line::from(spans));
    }
}

/// Each with its title and the most cells that it may take. A narrow table leaves some out.
fn columns(explorer: &Explorer, difference: &Difference, room: u16) -> Vec<(SortKey, String, usize)> {
    let is_verdict = difference.metric.is_rate() && !difference.pairing.has_replicates();
    let sorted = |key: &SortKey| explorer.order.key == *key;
    let mut columns =
        vec![(SortKey::Status, String::new(), 1), (SortKey::Id, "case".into(), usize::from(room / 4).max(8))];
    columns.extend([
        (SortKey::Value(Side::Baseline), "base".into(), 12),
        (SortKey::Value(Side::Candidate), "cand".into(), 12),
    ]);
    columns.extend(
        (!is_verdict && room >= 56 || sorted(&SortKey::Difference)).then(|| (SortKey::Difference, "change".into(), 12)),
    );
    let key = explorer.key().filter(|_| room >= 56 || is_verdict);
    columns.extend(key.map(|key| (SortKey::Metadata(key.into()), key.into(), usize::from(room / 5))));
    columns.push((SortKey::Input, "input".into(), usize::MAX));
    columns
}

fn cells_of(
    explorer: &Explorer,
    difference: &Difference,
    case: Case,
    columns: &[(SortKey, String, usize)],
) -> Vec<Span<'static>> {
    let (pairs, pairing) = (difference.pairs(), &difference.pairing);
    let pair = pairs.get(case);
    let (glyph, style) = theme::of_status(Status::of(&pair), &difference.metric);
    let cell = |(key, ..): &(SortKey, String, usize)| match key {
        SortKey::Status => Span::styled(if pair.is_flaky() { "~" } else { glyph }, style),
        SortKey::Id => pairing.id(case).to_owned().into(),
        SortKey::Value(side) => value(difference, &pair, *side),
        SortKey::Difference => Span::styled(
            pair.difference().map_or(String::new(), |change| Notation::of_cases(difference).signed(change)),
            style,
        ),
        SortKey::Metadata(key) => Span::styled(pairing.metadata(case, key).unwrap_or_default().to_owned(), FAINT),
        SortKey::Input => {
            let previews =
                explorer.derived.previews.latest().filter(|((of, _), _)| std::sync::Arc::ptr_eq(&of.0, pairing));
            match (Cause::of(&pairs, &pair), previews.and_then(|(_, previews)| previews.get(&case))) {
                (Some(cause), Some(Ok(input))) => Span::styled(format!("[{cause}] {input}"), DOUBT),
                (Some(cause), _) => Span::styled(format!("[{cause}]"), DOUBT),
                (None, Some(Ok(input))) => input.clone().into(),
                (None, Some(Err(problem))) => Span::styled(format!("[{}]", problem.what), FAINT),
                (None, None) => Span::default(),
            }
        }
    };
    columns.iter().map(cell).collect()
}

/// A verdict is a tick when it is the good one, whichever that is.
fn value(difference: &Difference, pair: &Pair, side: Side) -> Span<'static> {
    match pair.sides[side] {
        Observation::Observed(reading)
            if difference.metric.is_rate() && difference.metric.better_is_known && !reading.flaky =>
        {
            let is_good = (reading.mean == 1.0) == (difference.metric.better.sign() > 0.0);
            if is_good { Span::styled("✓", GOOD) } else { Span::styled("✗", BAD) }
        }
        Observation::Observed(reading) => Span::styled(Notation::of_cases(difference).unsigned(reading.mean), PLAIN),
        Observation::Unobserved(_) | Observation::Absent => Span::styled("–", FAINT),
    }
}
