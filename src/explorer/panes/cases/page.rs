//! Draws the open case.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::CaseBrowser;
use crate::base::text::{clipped, grouped};
use crate::cases::Status;
use crate::compare::Difference;
use crate::explorer::input::intent::ListId;
use crate::explorer::widgets::canvas::{Canvas, indented};
use crate::explorer::widgets::phrases;
use crate::explorer::widgets::theme::{self, FAINT};
use crate::pairing::Case;

impl CaseBrowser {
    pub fn draw_page(&self, canvas: &mut Canvas, area: Rect, top: usize) {
        let list = &self.list;
        let Some((difference, case)) = list.selected() else {
            let inside = canvas.pane(area, "Case", true);
            canvas.line(
                indented(inside),
                Span::styled(if list.shown().is_some() { "No such cases." } else { "Listing…" }, FAINT),
            );
            return;
        };
        let pair = difference.pairs().get(case);
        let status = Status::of(&pair);
        let (glyph, style) = theme::of_status(status, &difference.metric);
        let title = vec![
            format!("{} ", clipped(difference.pairing.id(case), 48)).into(),
            Span::styled(
                format!("{glyph} {}{}", status.word(&difference.metric), if pair.is_flaky() { ", flaky," } else { "" }),
                style,
            ),
            format!(" on {}", phrases::subject(difference)).into(),
        ];
        let inside = canvas.pane(area, title, true);
        canvas.caption(area, &format!("case {} of {}", grouped(list.position as u64 + 1), grouped(list.len() as u64)));
        let is_this_case = |of: &Difference, shown: Case| of.pairing.key(shown) == difference.pairing.key(case);
        match self.page.latest().filter(|((of, shown, ..), _)| is_this_case(of, *shown)) {
            Some((_, lines)) => canvas.scrolled(ListId::PAGE, inside, lines, top),
            None => _ = canvas.line(indented(inside), Span::styled("Reading…", FAINT)),
        }
    }
}
