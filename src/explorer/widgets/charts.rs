//! Small pictures: a gauge, bars, and the chance of passing.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::canvas::{Canvas, take_bottom, take_left};
use super::text::right_aligned;
use super::theme::{ACCENT, FAINT, GOOD};
use crate::base::text::grouped;
use crate::plan::Power;

const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn gauge(share: f64, width: usize) -> Vec<Span<'static>> {
    let filled = ((share * width as f64).round() as usize).min(width);
    vec![Span::styled("━".repeat(filled), ACCENT), Span::styled("─".repeat(width - filled), FAINT)]
}

/// A bar of `share` of the height of `area`, at column `x`. Any share above zero is visible.
pub fn bar(canvas: &mut Canvas, area: Rect, x: u16, share: f64, style: Style) {
    let eighths = (share * f64::from(area.height) * 8.0).ceil() as usize;
    for (level, y) in (area.y..area.bottom()).rev().enumerate().take(eighths.div_ceil(8)) {
        canvas.glyph(x, y, EIGHTHS[(eighths - 8 * level).min(8) - 1], style);
    }
}

/// Labels at the left, the middle and the right of a row.
pub fn scale(canvas: &mut Canvas, mut row: Rect, [left, middle, right]: [String; 3]) {
    let centre = (row.x + row.width / 2).saturating_sub(middle.len() as u16 / 2);
    canvas.left(&mut row, Span::styled(left, FAINT));
    canvas.right(&mut row, Span::styled(right, FAINT));
    if centre > row.x && centre + (middle.len() as u16) < row.right() {
        canvas.line(Rect { x: centre, width: middle.len() as u16, ..row }, Span::styled(middle, FAINT));
    }
}

/// The chance at `share` of the way along the curve.
fn chance_at(power: &Power, share: f64) -> f64 {
    let size = share * power.curve.last().map_or(0.0, |&(size, _)| size as f64);
    let after = power.curve.partition_point(|&(at, _)| (at as f64) < size);
    let (from, low) = after.checked_sub(1).map_or((0, 0.0), |before| power.curve[before]);
    let (to, high) = power.curve.get(after).copied().unwrap_or((from + 1, low));
    low + (high - low) * (size - from as f64) / (to - from).max(1) as f64
}

pub fn sparkline(power: &Power, width: usize) -> Span<'static> {
    let glyph = |cell: usize| EIGHTHS[((chance_at(power, (cell + 1) as f64 / width as f64) * 8.0) as usize).min(7)];
    Span::styled((0..width).map(glyph).collect::<String>(), ACCENT)
}

/// The chance of passing against the suite's size. It turns green from 80%.
pub fn power_curve(canvas: &mut Canvas, mut area: Rect, power: &Power) {
    let mut gutter = take_left(&mut area, 5);
    let labels = take_bottom(&mut area, 1);
    take_bottom(&mut gutter, 1);
    canvas.line(gutter, right_aligned(Span::styled("100% ", FAINT), 5));
    canvas.line(take_bottom(&mut gutter, 1), right_aligned(Span::styled("0% ", FAINT), 5));
    for offset in 0..area.width {
        let chance = chance_at(power, f64::from(offset + 1) / f64::from(area.width));
        bar(canvas, area, area.x + offset, chance.clamp(0.001, 1.0), if chance >= 0.8 { GOOD } else { ACCENT });
    }
    let end = power.curve.last().map_or(0, |&(size, _)| size);
    scale(canvas, labels, ["0".into(), grouped(end / 2), format!("{} cases", grouped(end))]);
}
