//! Lines up rows of cells in columns that are as wide as their contents.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, take_left};
use super::text::width;
use super::text::{line_width, padded, right_aligned};
use super::theme::FAINT;

pub struct TableColumn {
    title: Span<'static>,
    is_right_aligned: bool,
    /// The number of blank cells before the column.
    gap: usize,
    least: usize,
    most: usize,
    width: usize,
}

impl TableColumn {
    pub fn left(title: impl Into<String>) -> Self {
        let title = Span::styled(title.into(), FAINT);
        Self { title, is_right_aligned: false, gap: 0, least: 0, most: usize::MAX, width: 0 }
    }

    pub fn right(title: impl Into<String>) -> Self {
        Self { is_right_aligned: true, ..Self::left(title) }
    }

    pub fn title_style(self, style: Style) -> Self {
        Self { title: self.title.style(style), ..self }
    }

    pub fn after_gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    pub fn at_most(self, most: usize) -> Self {
        Self { most, ..self }
    }

    pub fn exactly(self, width: usize) -> Self {
        Self { least: width, most: width, ..self }
    }

    fn aligned<'a>(&self, cell: impl Into<Line<'a>>) -> Vec<Span<'static>> {
        if self.is_right_aligned { right_aligned(cell, self.width) } else { padded(cell, self.width) }
    }
}

pub struct TextTable {
    columns: Vec<TableColumn>,
}

impl TextTable {
    /// Makes each column as wide as its title and its cells in `rows`, within the column's limits.
    pub fn new<'l>(columns: impl IntoIterator<Item = TableColumn>, rows: &[impl AsRef<[Line<'l>]>]) -> Self {
        let measured = columns.into_iter().enumerate().map(|(index, column)| {
            let cells = rows.iter().map(|row| line_width(&row.as_ref()[index]));
            let widest = cells.fold(width(&column.title.content), usize::max);
            TableColumn { width: widest.clamp(column.least, column.most), ..column }
        });
        Self { columns: measured.collect() }
    }

    /// Puts `gap` blank cells between all columns.
    pub fn with_gaps(mut self, gap: usize) -> Self {
        self.columns.iter_mut().skip(1).for_each(|column| column.gap = gap);
        self
    }

    /// Widens the gaps, up to `widest_gap`, to fill `room`.
    pub fn spread_over(self, room: usize, widest_gap: usize) -> Self {
        let gap = room.saturating_sub(self.width()) / self.columns.len().saturating_sub(1).max(1);
        self.with_gaps(gap.clamp(1, widest_gap))
    }

    /// Fits the table in `room` by narrowing its first column, though not below `least`.
    pub fn narrowing_first(mut self, room: usize, least: usize) -> Self {
        let excess = self.width().saturating_sub(room);
        if let Some(first) = self.columns.first_mut() {
            first.width = first.width.saturating_sub(excess).max(least).min(first.width);
        }
        self
    }

    /// Fits the table in `room` by cutting the columns that run past it.
    pub fn cut_to(mut self, mut room: usize) -> Self {
        for column in &mut self.columns {
            room = room.saturating_sub(column.gap);
            column.width = column.width.min(room);
            room -= column.width;
        }
        self
    }

    pub fn width(&self) -> usize {
        self.columns.iter().map(|column| column.gap + column.width).sum()
    }

    pub fn heading(&self) -> Line<'static> {
        self.row(self.columns.iter().map(|column| column.title.clone().into()))
    }

    /// Draws the titles one by one, and returns where each is, so that they can be clicked.
    pub fn draw_titles(&self, canvas: &mut Canvas, mut row: Rect) -> Vec<Rect> {
        let draw = |column: &TableColumn| {
            take_left(&mut row, column.gap as u16);
            canvas.left(&mut row, column.aligned(column.title.clone()))
        };
        self.columns.iter().map(draw).collect()
    }

    pub fn row<'l>(&self, cells: impl IntoIterator<Item = Line<'l>>) -> Line<'static> {
        let mut spans = Vec::new();
        for (column, cell) in self.columns.iter().zip(cells) {
            spans.push(" ".repeat(column.gap).into());
            spans.extend(column.aligned(cell));
        }
        spans.into()
    }
}
