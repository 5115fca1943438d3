//! The last row: a prompt, a notice, or the keys that matter here.

use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, wrap_all};
use super::cells::{line_width, padded};
use super::theme::{ACCENT, BAD, FAINT, PLAIN};
use super::{charts, phrases};
use crate::explorer::state::{Mode, Prompt};
use crate::explorer::{Explorer, keys};
use crate::report::Notation;

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, row: Rect) {
    let mut area = indented(row);
    // Work that is over within a tick or two is not worth a flash.
    if let Some((doing, share)) = explorer.activity().filter(|_| explorer.ticks > 1 && explorer.comparison.is_some()) {
        let mut spans = vec![Span::styled(format!("  {} ", phrases::sentence_case(doing)), FAINT)];
        spans.extend(if share > 0.0 {
            charts::gauge(share, 10)
        } else {
            vec![Span::styled(["-", "\\", "|", "/"][explorer.ticks % 4], ACCENT)]
        });
        canvas.right(&mut area, spans);
    }
    match (&explorer.mode, &explorer.notice) {
        (Mode::Typing(prompt, input), _) => {
            canvas.left(&mut area, Span::styled(label(explorer, prompt), ACCENT.bold()));
            let skipped = input.visual_scroll(usize::from(area.width).saturating_sub(1));
            let mut passed = 0;
            let shown = input.value().chars().skip_while(|&letter| {
                passed += unicode_width::UnicodeWidthChar::width(letter).unwrap_or(0);
                passed <= skipped && skipped > 0
            });
            canvas.line(area, shown.collect::<String>());
            canvas.screen.cursor =
                Some(Position::new(area.x + input.visual_cursor().saturating_sub(skipped) as u16, area.y));
        }
        (_, Some(notice)) => {
            // A long notice climbs over the bottom of the panes rather than lose its mend.
            let lines = wrap_all(
                &[Line::styled(notice.text.clone(), if notice.is_trouble { BAD.bold() } else { PLAIN })],
                area.width,
            );
            let height = (lines.len() as u16).min(4).min(area.y);
            let rows = Rect { y: area.bottom() - height, height, ..area };
            canvas.lines(rows, lines.into_iter().map(|line| padded(line, area.width.into()).into()));
        }
        _ => hints(canvas, explorer, area),
    }
}

fn label(explorer: &Explorer, prompt: &Prompt) -> String {
    match prompt {
        Prompt::Margin { rule } => {
            let unit = explorer.entry().map_or("", |entry| Notation::plain(entry.difference).suffix());
            format!(
                "Margin of {}{}{unit}: ",
                crate::base::text::clipped(rule, 24),
                if unit.is_empty() { "" } else { ", in" }
            )
        }
        Prompt::Search => "Search: ".into(),
        Prompt::Export => "Export to (.csv, .jsonl, or .txt for ids): ".into(),
    }
}

/// As many as fit. Help and quit always do, at the right.
fn hints(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect) {
    let hinted: Vec<_> = keys::bindings().filter(|binding| binding.hint.1 & explorer.place() != 0).collect();
    let (rest, always) = hinted.split_at(hinted.len().saturating_sub(2));
    let hint = |binding: &keys::Binding, before, after| {
        Line::from(vec![
            before,
            Span::styled(binding.label, ACCENT.bold()),
            Span::styled(format!(" {}", binding.hint.0), FAINT),
            after,
        ])
    };
    let mut drawn = Vec::new();
    for binding in always.iter().rev() {
        drawn.push((canvas.right(&mut area, hint(binding, "  ".into(), "".into())), binding));
    }
    for (index, binding) in rest.iter().enumerate() {
        let line = hint(binding, if index == 0 { "" } else { "  " }.into(), "".into());
        if line_width(&line) > area.width.into() {
            break;
        }
        drawn.push((canvas.left(&mut area, line), binding));
    }
    drawn.into_iter().for_each(|(taken, binding)| canvas.on_click(taken, binding.keys[0].1.clone()));
}
