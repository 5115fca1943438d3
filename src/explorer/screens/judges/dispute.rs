//! One case on which a judge and its reference disagree.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{JudgesScreen, audit};
use crate::base::pairs::Audited;
use crate::base::text::{clipped, grouped};
use crate::explorer::input::intent::ListId;
use crate::explorer::session::Session;
use crate::explorer::widgets::canvas::Canvas;
use crate::explorer::widgets::diff;
use crate::explorer::widgets::text::wrapped;
use crate::explorer::widgets::theme::{ACCENT, BAD};
use crate::judge::{Agreement, Disagreement};

pub fn draw(canvas: &mut Canvas, screen: &JudgesScreen, session: &Session, area: Rect, top: usize) {
    let cases = screen.disagreements(session);
    let Some(case) = cases.get(screen.disagreement) else { return };
    let mut title = audit::verdicts(case);
    title.spans.insert(0, format!("{} in {}: ", clipped(&case.id, 32), clipped(&case.family, 24)).into());
    let inside = canvas.pane(area, title, true);
    canvas
        .caption(area, &format!("case {} of {}", grouped(screen.disagreement as u64 + 1), grouped(cases.len() as u64)));
    if let Some(lines) = screen.page.current() {
        canvas.scrolled(ListId::PAGE, inside, lines, top);
    }
}

/// The page for a terminal of `columns`. It reads the files, so it runs off the UI thread.
pub fn lines(agreement: &Agreement, case: &Disagreement, columns: u16) -> Vec<Line<'static>> {
    let width = usize::from(columns).saturating_sub(4);
    let texts = match agreement.texts_of(case) {
        Ok(texts) => texts,
        Err(problem) => return wrapped(&[Span::styled(problem.headline(), BAD)], width),
    };
    let heading = |title: &'static str| Line::from(Span::styled(title, ACCENT.bold()));
    let mut lines = Vec::new();
    let both = texts.each_ref();
    let fields = [
        ("Input", both.map(|texts| &texts.input)),
        ("Expected", both.map(|texts| &texts.expected)),
        ("Output", both.map(|texts| &texts.output)),
    ];
    for (title, values) in fields {
        if let Some(value) = values.into_iter().find(|value| !value.is_null()) {
            lines.extend(
                [heading(title)]
                    .into_iter()
                    .chain(wrapped(&[diff::pretty(value).into()], width))
                    .chain([Line::default()]),
            );
        }
    }
    let shown = texts.each_ref().zip(agreement.metrics.each_ref()).zip(case.verdicts.each_ref());
    let Audited { judged: judge, reference } = shown.map(|((texts, metric), verdict)| {
        let reply = texts.replies.get(metric).map_or("no reply was recorded".into(), diff::pretty);
        [Span::from(format!("{verdict}\n{reply}"))]
    });
    lines.push(diff::beside(heading("Judge"), heading("Reference"), width));
    lines.extend(diff::side_by_side(&judge, &reference, width));
    lines
}
