//! An interval on one row, against zero and a rule's margins, with its axis.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::canvas::Canvas;
use super::cells::width;
use super::theme::{BAD, FAINT, PLAIN};
use crate::compare::Criterion;
use crate::report::{Notation, decimal};
use crate::stats::Interval;

/// The smallest round number that is at least `size`.
pub fn round_up(size: f64) -> f64 {
    let decade = 10f64.powf(size.log10().floor());
    let steps = [1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0];
    decimal(decade * steps.into_iter().find(|step| step * decade >= size).unwrap_or(10.0))
}

#[derive(Clone, Copy)]
pub struct Plot {
    /// Its ends are round, so that a step of the margin moves the margin and not the whole picture.
    axis: Interval,
    criterion: Option<Criterion>,
}

impl Plot {
    /// Wide enough for zero, the margins and every finite one of `values`.
    pub fn new(criterion: Option<Criterion>, values: impl IntoIterator<Item = f64>) -> Self {
        let lines =
            criterion.map(Criterion::accepted).into_iter().flat_map(|accepted| [accepted.lower, accepted.upper]);
        let finite = values.into_iter().chain(lines).filter(|value| value.is_finite());
        let (low, high) = finite.fold((0.0f64, 0.0f64), |(low, high), value| (low.min(value), high.max(value)));
        let span = if high - low > 1e-100 { high - low } else { 0.01 };
        let step = round_up(span / 8.0);
        let outward = |end: f64| decimal(((end + span / 16.0) / step).ceil() * step);
        Self { axis: Interval::new(-outward(-low), outward(high)), criterion }
    }

    /// In cells from the left, fractions included.
    fn position(&self, value: f64, area: Rect) -> f64 {
        ((value - self.axis.lower) / self.axis.width() * f64::from(area.width)).clamp(0.0, f64::from(area.width) - 0.01)
    }

    fn column(&self, value: f64, area: Rect) -> u16 {
        area.x + self.position(value, area) as u16
    }

    fn margins(&self) -> impl Iterator<Item = f64> {
        let accepted = self.criterion.map_or(Interval::UNBOUNDED, Criterion::accepted);
        [accepted.lower, accepted.upper].into_iter().filter(|line| line.is_finite())
    }

    /// The bar has half-cell ends. Where it meets a line, the glyph comes from the exact values, so the picture
    /// never shows a crossing that the decision does not.
    pub fn interval(&self, canvas: &mut Canvas, area: Rect, interval: Interval, estimate: Option<f64>, style: Style) {
        if area.width < 4 || area.height == 0 {
            return;
        }
        let accepted = self.criterion.map_or(Interval::UNBOUNDED, Criterion::accepted);
        let mut put = |x: u16, glyph: char, style: Style| canvas.glyph(x, area.y, glyph, style);
        let allowed = self.column(accepted.lower, area)..=self.column(accepted.upper, area);
        (area.x..area.right()).filter(|x| !allowed.contains(x)).for_each(|x| put(x, '░', BAD.dim()));

        let [first, last] = [interval.lower, interval.upper].map(|end| (2.0 * self.position(end, area)) as u16);
        let has_bar = estimate.is_some();
        for cell in (first / 2..=last / 2).filter(|_| has_bar) {
            let glyph = match (first <= 2 * cell, 2 * cell < last) {
                (true, true) => '━',
                (true, false) => '╸',
                (false, _) => '╺',
            };
            // The bar hides the shading, so it takes the colour of the failing region where it lies in it.
            put(area.x + cell, glyph, if allowed.contains(&(area.x + cell)) { style } else { BAD });
        }
        let lines = [(0.0, ['┊', '┝', '┥', '┿'], FAINT)]
            .into_iter()
            .chain(self.margins().map(|line| (line, ['┃', '┣', '┫', '╋'], PLAIN)));
        for (line, [clear, starts, ends, crosses], own_style) in lines {
            let x = self.column(line, area);
            match (first / 2..=last / 2).contains(&(x - area.x)) && has_bar {
                false => put(x, clear, own_style),
                true if interval.lower >= line => put(x, starts, style),
                true if interval.upper <= line => put(x, ends, style),
                true => put(x, crosses, style),
            }
        }
        let Some(estimate) = estimate else { return };
        let x = self.column(estimate, area);
        if self.margins().all(|line| self.column(line, area) != x) {
            put(x, '●', style.bold());
        }
        for (end, x, arrow) in [(interval.lower, area.x, '◀'), (interval.upper, area.right() - 1, '▶')] {
            end.is_infinite().then(|| put(x, arrow, style));
        }
    }

    /// The margins, zero and the ends, in that order, each where there is still room.
    pub fn axis(&self, canvas: &mut Canvas, area: Rect, notation: Notation) {
        if area.width < 4 {
            return;
        }
        let number = |value: f64| match value {
            0.0 => "0".into(),
            value => format!("{:+}", decimal(value * notation.factor())),
        };
        let margins = self.margins().map(|line| (line, number(line), PLAIN));
        let Interval { lower, upper } = self.axis;
        let rest = [
            (0.0, number(0.0)),
            (upper, number(upper) + notation.suffix()),
            (upper, number(upper)),
            (lower, number(lower)),
        ];
        let mut taken: Vec<Rect> = Vec::new();
        for (value, label, style) in margins.chain(rest.map(|(value, label)| (value, label, FAINT))) {
            let size = (width(&label) as u16).min(area.width);
            let x = self.column(value, area).saturating_sub(size / 2).clamp(area.x, area.right() - size);
            if taken.iter().all(|other| x > other.right() || x + size < other.x) {
                taken.push(canvas.line(Rect { x, width: size, ..area }, Span::styled(label, style)));
            }
        }
    }
}
