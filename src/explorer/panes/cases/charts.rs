//! Charts of the per-case differences.

use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::canvas::Points;
use ratatui::widgets::{Widget, canvas as braille};

use super::CaseBrowser;
use super::profile::{BINS, GRID};
use crate::base::pairs::Changes;
use crate::compare::Difference;
use crate::explorer::widgets::canvas::{Canvas, take_bottom};
use crate::explorer::widgets::charts::{bar, scale};
use crate::explorer::widgets::theme::{self, ACCENT};
use crate::report::Notation;

impl CaseBrowser {
    /// The per-case differences that are not zero.
    pub fn draw_histogram(&self, canvas: &mut Canvas, mut area: Rect, difference: &Difference) {
        let Some(profile) = self.profile(difference) else { return };
        let notation = Notation::of_cases(difference);
        // An even width puts zero between two columns, so that no bar mixes gains with losses.
        area.width &= !1;
        let labels = take_bottom(&mut area, 1);
        let mut columns = vec![0; area.width.into()];
        if area.width > 0 {
            for (bin, count) in profile.histogram.iter().enumerate() {
                columns[bin * usize::from(area.width) / BINS] += count;
            }
        }
        let styles = theme::of_changes(&difference.metric);
        let tallest = columns.iter().copied().max().unwrap_or(0).max(1) as f64;
        for (count, offset) in columns.into_iter().zip(0..) {
            let is_gain = (offset >= area.width / 2) == (difference.metric.better.sign() > 0.0);
            bar(
                canvas,
                area,
                area.x + offset,
                count as f64 / tallest,
                if is_gain { styles.improved } else { styles.regressed },
            );
        }
        scale(
            canvas,
            labels,
            [notation.signed(-profile.reach), "0".into(), notation.signed(profile.reach) + notation.suffix()],
        );
    }

    /// The candidate's value against the baseline's, with the diagonal of no change.
    pub fn draw_scatter(&self, canvas: &mut Canvas, mut area: Rect, difference: &Difference) {
        let Some(profile) = self.profile(difference) else { return };
        let [low, high] =
            [profile.values.lower, profile.values.upper].map(|end| Notation::of_cases(difference).unsigned(end));
        scale(canvas, take_bottom(&mut area, 1), [low, "baseline".into(), high]);
        let (end, sign) = (GRID as f64 - 1.0, difference.metric.better.sign());
        let points = |side: f64| {
            let all = profile.scatter.iter().map(|point| (f64::from(point.baseline), f64::from(point.candidate)));
            all.filter(|(x, y)| ((y - x) * sign).clamp(-1.0, 1.0) == side).collect::<Vec<_>>()
        };
        let picture = braille::Canvas::default().x_bounds([0.0, end]).y_bounds([0.0, end]).paint(|painter| {
            painter.draw(&braille::Line::new(0.0, 0.0, end, end, Color::DarkGray));
            let Changes { improved: gain, regressed: loss } = theme::of_changes(&difference.metric);
            for (side, style) in [(0.0, ACCENT), (1.0, gain), (-1.0, loss)] {
                painter.draw(&Points { coords: &points(side), color: style.fg.unwrap_or_default() });
            }
        });
        picture.render(area.intersection(canvas.buffer.area), canvas.buffer);
    }
}
