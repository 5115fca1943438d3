//! Two texts side by side, with the words that differ marked.

use std::time::Duration;

use ratatui::text::{Line, Span};
use similar::{Algorithm, DiffTag, TextDiff};

use super::cells::{padded, wrapped};
use super::theme::{BAD, FAINT, GOOD, PLAIN};

/// Past this, what is left is marked as one change.
const PATIENCE: Duration = Duration::from_millis(300);

pub fn column_width(width: usize) -> usize {
    width.saturating_sub(3) / 2
}

/// One row of two columns.
pub fn beside(left: Line<'static>, right: Line<'static>, width: usize) -> Line<'static> {
    padded(left, column_width(width))
        .into_iter()
        .chain([Span::styled(" │ ", FAINT)])
        .chain(padded(right, column_width(width)))
        .collect()
}

/// Each side wrapped in its column, and the shorter padded.
pub fn side_by_side(sides: [&[Span]; 2], width: usize) -> Vec<Line<'static>> {
    let [left, right] = sides.map(|spans| wrapped(spans, column_width(width)));
    let row = |lines: &[Line<'static>], index: usize| lines.get(index).cloned().unwrap_or_default();
    (0..left.len().max(right.len())).map(|index| beside(row(&left, index), row(&right, index), width)).collect()
}

/// The two sides start level again after each line break that they share.
pub fn words(old: &str, new: &str, width: usize) -> Vec<Line<'static>> {
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).timeout(PATIENCE).diff_unicode_words(old, new);
    let (mut lines, mut sides) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (index, operation) in diff.ops().iter().enumerate() {
        let (tag, old_words, new_words) = operation.as_tag_tuple();
        let old_text: String = old_words.filter_map(|word| diff.old_slice(word)).collect();
        let new_text: String = new_words.filter_map(|word| diff.new_slice(word)).collect();
        // A lone space between two changes is part of the change, or a rewritten sentence would be confetti.
        let is_glue = old_text == " " && 0 < index && index + 1 < diff.ops().len();
        if tag != DiffTag::Equal || is_glue {
            sides[0].push(Span::styled(old_text, BAD.underlined()));
            sides[1].push(Span::styled(new_text, GOOD.underlined()));
            continue;
        }
        for (index, piece) in old_text.split('\n').enumerate() {
            if index > 0 {
                let [left, right] = std::mem::take(&mut sides);
                lines.extend(side_by_side([&left, &right], width));
            }
            sides.iter_mut().for_each(|side| side.push(Span::styled(piece.trim_end_matches('\r').to_owned(), PLAIN)));
        }
    }
    lines.extend(side_by_side([&sides[0], &sides[1]], width));
    lines
}
