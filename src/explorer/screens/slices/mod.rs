//! The Slices screen: the selected metric for each value of a metadata key.

mod view;

use ratatui::layout::Rect;

use super::{Screen, ScreenSpec};
use crate::explorer::input::intent::Cursor;
use crate::explorer::input::intent::{Intent, ListId};
use crate::explorer::input::keys::{KeyGroup, Keymap};
use crate::explorer::session::{Focus, Session};
use crate::explorer::widgets::canvas::Canvas;

const SLICES: ListId = ListId("slices");

const SPEC: ScreenSpec = ScreenSpec {
    title: "Slices",
    lists: &[SLICES],
    focus: Focus::EverySlice,
    keymap: Keymap {
        groups: &[KeyGroup::Across, KeyGroup::Opening, KeyGroup::MetadataKey],
        hints: &[("left", "key"), ("[", "rule"), ("enter", "open"), ("a", "add rule")],
    },
    shows_advice: false,
};

/// It has no state of its own: the slices and the selected one are in the session, because Cases shows them too.
pub struct SlicesScreen;

impl Screen for SlicesScreen {
    fn spec(&self) -> &'static ScreenSpec {
        &SPEC
    }

    fn draw(&self, canvas: &mut Canvas, session: &Session, area: Rect) {
        view::draw(canvas, session, area);
    }

    fn handle(&mut self, intent: &Intent, session: &mut Session) -> bool {
        let Intent::Sideways(step) = *intent else { return false };
        session.next_key(step);
        true
    }

    fn cursor(&self, _: ListId, session: &Session) -> Cursor {
        Cursor { position: session.slice_position(), length: session.slices().len() }
    }

    fn move_to(&mut self, _: ListId, row: usize, session: &mut Session) {
        session.selection.slice = Some(session.slices()[row].scope.clone());
    }
}
