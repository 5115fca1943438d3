//! One case on which a judge and its reference disagree.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::Canvas;
use super::cells::wrapped;
use super::theme::{ACCENT, BAD};
use super::{diff, judges, page};
use crate::base::pairs::Audited;
use crate::base::text::{clipped, grouped};
use crate::explorer::Explorer;
use crate::explorer::action::List;
use crate::judge::{Agreement, Disagreement};

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, area: Rect) {
    let cases = explorer.disagreements();
    let Some(case) = cases.get(explorer.disagreement) else { return };
    let mut title = judges::verdicts(case);
    title.spans.insert(0, format!("{} in {}: ", clipped(&case.id, 32), clipped(&case.family, 24)).into());
    let inside = canvas.pane(area, title, true);
    canvas.caption(
        area,
        &format!("case {} of {}", grouped(explorer.disagreement as u64 + 1), grouped(cases.len() as u64)),
    );
    if let Some(lines) = explorer.derived.dispute.current() {
        canvas.scrolled(List::Page, inside, lines, explorer.page.unwrap_or(0));
    }
}

/// For a terminal of `columns`. It reads the files, so it runs off the UI thread.
pub fn dispute_page(agreement: &Agreement, case: &Disagreement, columns: u16) -> Vec<Line<'static>> {
    let width = usize::from(columns).saturating_sub(4);
    let texts = match agreement.texts_of(case) {
        Ok(texts) => texts,
        Err(problem) => return wrapped(&[Span::styled(problem.headline(), BAD)], width),
    };
    let heading = |title: &'static str| Line::from(Span::styled(title, ACCENT.bold()));
    let mut lines = Vec::new();
    for (title, field) in ["Input", "Expected", "Output"].into_iter().zip(0..) {
        let mut values = texts.iter().map(|texts| [&texts.input, &texts.expected, &texts.output][field]);
        if let Some(value) = values.find(|value| !value.is_null()) {
            lines.extend(
                [heading(title)]
                    .into_iter()
                    .chain(wrapped(&[page::pretty(value).into()], width))
                    .chain([Line::default()]),
            );
        }
    }
    let shown = texts.each_ref().zip(agreement.metrics.each_ref()).zip(case.verdicts.each_ref());
    let Audited { judged: judge, reference } = shown.map(|((texts, metric), verdict)| {
        let reply = texts.replies.get(metric).map_or("no reply was recorded".into(), page::pretty);
        [Span::from(format!("{verdict}\n{reply}"))]
    });
    lines.push(diff::beside(heading("Judge"), heading("Reference"), width));
    lines.extend(diff::side_by_side([&judge, &reference], width));
    lines
}
