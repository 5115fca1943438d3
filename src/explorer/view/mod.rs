//! Draws the explorer. Views only borrow the state; what they learn about the screen comes back as a [`Screen`].

mod advice;
mod canvas;
mod cases;
mod cells;
mod charts;
mod dialogs;
mod diff;
mod dispute;
mod footer;
mod header;
mod judges;
mod overview;
mod page;
mod phrases;
mod picker;
mod plan;
mod plot;
mod rules;
mod slices;
mod table;
mod theme;

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;

use super::Explorer;
use super::action::View;
use canvas::{Canvas, take_bottom};

pub use canvas::Screen;
pub use dispute::dispute_page;
pub use page::case_page;
pub use theme::Theme;

/// Below this there is only a notice.
const SMALLEST: (u16, u16) = (36, 10);

impl Explorer {
    pub fn draw(&mut self, frame: &mut Frame) {
        let area = frame.area();
        let mut canvas = Canvas::new(frame.buffer_mut(), &self.screen);
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            let mut lines = vec![Line::from(format!("Too small: marginal needs {}×{}.", SMALLEST.0, SMALLEST.1))];
            lines.insert(0, header::gate(self).into());
            canvas.paragraphs(area, lines);
        } else {
            everything(&mut canvas, self, area);
        }
        let screen = canvas.finish();
        self.setup.theme.apply(frame.buffer_mut());
        screen.cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
        self.screen = screen;
    }
}

fn everything(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect) {
    let footer = take_bottom(&mut area, 1);
    header::draw(canvas, explorer, &mut area);
    match explorer.view {
        _ if explorer.comparison.is_none() => loading(canvas, explorer, area),
        View::Judges if explorer.page.is_some() => dispute::draw(canvas, explorer, area),
        View::Judges => judges::draw(canvas, explorer, area),
        _ if explorer.page.is_some() => page::draw(canvas, explorer, area),
        View::Overview => overview::draw(canvas, explorer, area),
        View::Cases => cases::draw(canvas, explorer, area),
        View::Slices => slices::draw(canvas, explorer, area),
        View::Plan => plan::draw(canvas, explorer, area),
    }
    footer::draw(canvas, explorer, footer);
    dialogs::draw(canvas, explorer, area);
}

fn loading(canvas: &mut Canvas, explorer: &Explorer, area: Rect) {
    let (doing, share) = explorer.activity().unwrap_or(("opening", 0.0));
    let share = if explorer.runs.is_some() { 1.0 } else { share };
    let area = area.centered(Constraint::Max(50), Constraint::Max(2));
    let label = Line::from(format!("{} {:.0}%", phrases::sentence_case(doing), 100.0 * share));
    canvas.lines(area, [label, charts::gauge(share, area.width.into()).into()]);
}
