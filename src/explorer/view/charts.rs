//! Small pictures: a gauge, a histogram, a scatter and the chance of passing.

use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::text::Span;
use ratatui::widgets::canvas::Points;
use ratatui::widgets::{Widget, canvas as braille};

use super::canvas::{Canvas, take_bottom, take_left};
use super::cells::right_aligned;
use super::theme::{self, ACCENT, FAINT, GOOD};
use crate::base::text::grouped;
use crate::compare::Difference;
use crate::explorer::Explorer;
use crate::explorer::profile::{BINS, GRID, Profile};
use crate::plan::Power;
use crate::report::Notation;

const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn gauge(share: f64, width: usize) -> Vec<Span<'static>> {
    let filled = ((share * width as f64).round() as usize).min(width);
    vec![Span::styled("━".repeat(filled), ACCENT), Span::styled("─".repeat(width - filled), FAINT)]
}

/// The latest profile of this metric and scope, which may be of older evidence while a newer one is made.
pub fn profile<'a>(explorer: &'a Explorer, difference: &Difference) -> Option<&'a Profile> {
    let (of, profile) = explorer.derived.profile.latest()?;
    (of.metric.name == difference.metric.name && of.scope == difference.scope).then_some(profile)
}

/// A bar of `share` of the height of `area`, at column `x`. Anything at all shows.
fn bar(canvas: &mut Canvas, area: Rect, x: u16, share: f64, style: ratatui::style::Style) {
    let eighths = (share * f64::from(area.height) * 8.0).ceil() as usize;
    for (level, y) in (area.y..area.bottom()).rev().enumerate().take(eighths.div_ceil(8)) {
        canvas.glyph(x, y, EIGHTHS[(eighths - 8 * level).min(8) - 1], style);
    }
}

/// Labels at the left, the middle and the right of a row.
fn scale(canvas: &mut Canvas, mut row: Rect, [left, middle, right]: [String; 3]) {
    let centre = (row.x + row.width / 2).saturating_sub(middle.len() as u16 / 2);
    canvas.left(&mut row, Span::styled(left, FAINT));
    canvas.right(&mut row, Span::styled(right, FAINT));
    if centre > row.x && centre + (middle.len() as u16) < row.right() {
        canvas.line(Rect { x: centre, width: middle.len() as u16, ..row }, Span::styled(middle, FAINT));
    }
}

/// The per-case differences that are not zero.
pub fn histogram(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect, difference: &Difference) {
    let Some(profile) = profile(explorer, difference) else { return };
    let notation = Notation::of_cases(difference);
    // An even width puts zero between two columns, so that no bar mixes gains with losses.
    area.width &= !1;
    let labels = take_bottom(&mut area, 1);
    let mut columns = vec![0; area.width.into()];
    for (bin, count) in profile.histogram.iter().enumerate().filter(|_| area.width > 0) {
        columns[bin * usize::from(area.width) / BINS] += count;
    }
    let tallest = columns.iter().copied().max().unwrap_or(0).max(1) as f64;
    for (count, offset) in columns.into_iter().zip(0..) {
        let is_gain = (offset >= area.width / 2) == (difference.metric.better.sign() > 0.0);
        bar(
            canvas,
            area,
            area.x + offset,
            count as f64 / tallest,
            theme::of_changes(&difference.metric)[usize::from(!is_gain)],
        );
    }
    scale(
        canvas,
        labels,
        [notation.signed(-profile.reach), "0".into(), notation.signed(profile.reach) + notation.suffix()],
    );
}

/// The candidate's value against the baseline's, with the diagonal of no change.
pub fn scatter(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect, difference: &Difference) {
    let Some(profile) = profile(explorer, difference) else { return };
    let [low, high] =
        [profile.values.lower, profile.values.upper].map(|end| Notation::of_cases(difference).unsigned(end));
    scale(canvas, take_bottom(&mut area, 1), [low, "baseline".into(), high]);
    let (end, sign) = (GRID as f64 - 1.0, difference.metric.better.sign());
    let points = |side: f64| {
        let all = profile.scatter.iter().map(|&[x, y]| (f64::from(x), f64::from(y)));
        all.filter(|(x, y)| ((y - x) * sign).clamp(-1.0, 1.0) == side).collect::<Vec<_>>()
    };
    let picture = braille::Canvas::default().x_bounds([0.0, end]).y_bounds([0.0, end]).paint(|painter| {
        painter.draw(&braille::Line::new(0.0, 0.0, end, end, Color::DarkGray));
        let [gain, loss] = theme::of_changes(&difference.metric);
        for (side, style) in [(0.0, ACCENT), (1.0, gain), (-1.0, loss)] {
            painter.draw(&Points { coords: &points(side), color: style.fg.unwrap_or_default() });
        }
    });
    picture.render(area.intersection(canvas.buffer.area), canvas.buffer);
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
