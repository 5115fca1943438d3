//! The one table of keys, from which dispatch, the footer and the help are all made.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action::{self, *};
use super::action::{Motion, View};

/// Where the user is, as a set of bits.
pub type Places = u8;
pub const OVERVIEW: Places = 1;
pub const CASES: Places = 1 << 1;
pub const SLICES: Places = 1 << 2;
pub const PLAN: Places = 1 << 3;
pub const CASE: Places = 1 << 4;
pub const JUDGES: Places = 1 << 5;
const ANYWHERE: Places = OVERVIEW | CASES | SLICES | PLAN | CASE | JUDGES;
const LISTS: Places = OVERVIEW | CASES | CASE;

pub struct Binding {
    /// Each key, by the name that [`name_of`] gives it.
    pub keys: &'static [(&'static str, Action)],
    pub places: Places,
    /// How the help and the footer write the keys.
    pub label: &'static str,
    pub help: &'static str,
    /// Its word in the footer, and the places that show it.
    pub hint: (&'static str, Places),
}

const fn bind(
    label: &'static str,
    help: &'static str,
    places: Places,
    keys: &'static [(&'static str, Action)],
) -> Binding {
    Binding { keys, places, label, help, hint: ("", 0) }
}

impl Binding {
    const fn hint(self, word: &'static str, places: Places) -> Self {
        Self { hint: (word, places), ..self }
    }
}

const UP: Action = Move(Motion::Rows(-1));
const DOWN: Action = Move(Motion::Rows(1));
const TOP: Action = Move(Motion::To(0));
const END: Action = Move(Motion::To(usize::MAX));
const SIDEWAYS: &[(&str, Action)] =
    &[("left", Sideways(-1)), ("h", Sideways(-1)), ("right", Sideways(1)), ("l", Sideways(1))];
const VIEWS: &[(&str, Action)] = &[
    ("1", Show(View::Overview)),
    ("2", Show(View::Cases)),
    ("3", Show(View::Slices)),
    ("4", Show(View::Plan)),
    ("5", Show(View::Judges)),
];

#[rustfmt::skip]
pub const SECTIONS: [(&str, &[Binding]); 4] = [
    ("Move", &[
        bind("1-5", "Overview, Cases, Slices, Plan, Judges", ANYWHERE, VIEWS),
        bind("tab", "next pane or view; shift goes back", ANYWHERE, &[("tab", Tab(1)), ("backtab", Tab(-1))]),
        bind("↑↓", "row; also k and j", ANYWHERE, &[("up", UP), ("k", UP), ("down", DOWN), ("j", DOWN)]).hint("move", OVERVIEW | PLAN | CASE | JUDGES),
        bind("pgup pgdn", "a screenful", ANYWHERE, &[("pgup", Move(Motion::Pages(-1))), ("pgdn", Move(Motion::Pages(1))), (" ", Move(Motion::Pages(1)))]),
        bind("g G", "first row, last row", ANYWHERE, &[("g", TOP), ("home", TOP), ("G", END), ("end", END)]),
        bind("←→", "pane, filter or key; also h and l", OVERVIEW | CASES | SLICES | JUDGES, SIDEWAYS).hint("key", SLICES),
        bind("←→", "previous or next case, in a case", CASE, SIDEWAYS).hint("case", CASE),
        bind("[ ]", "previous or next rule, in any view", ANYWHERE, &[("[", Rule(-1)), ("]", Rule(1))]).hint("rule", SLICES),
        bind("enter", "go in: rule, its cases, one case", ANYWHERE & !CASE, &[("enter", Enter)]).hint("open", OVERVIEW | CASES | SLICES | JUDGES),
        bind("esc", "go back", ANYWHERE, &[("esc", Back), ("backspace", Back)]).hint("back", CASE | JUDGES),
    ]),
    ("Tune the policy", &[
        bind("+/-", "widen or narrow the margin", ANYWHERE, &[("+", Step(1)), ("=", Step(1)), ("-", Step(-1)), ("_", Step(-1))]).hint("margin", OVERVIEW | PLAN),
        bind("m", "type a margin", ANYWHERE, &[("m", TypeMargin)]).hint("type", PLAN),
        bind("b", "snap to the first step that passes", ANYWHERE, &[("b", BreakEven)]).hint("break-even", OVERVIEW | PLAN),
        bind("a", "add a rule on this metric or slice", ANYWHERE, &[("a", AddRule)]).hint("add rule", SLICES),
        bind("d", "answer for undecided columns", ANYWHERE, &[("d", Decide)]),
        bind("w", "save the tuning to the policy file", ANYWHERE, &[("w", Save)]).hint("save", OVERVIEW | PLAN),
        bind("u", "undo one step", ANYWHERE, &[("u", Undo)]).hint("undo", OVERVIEW | PLAN),
        bind("e", "open the policy in $EDITOR", ANYWHERE, &[("e", Edit)]).hint("edit", OVERVIEW),
    ]),
    ("Cases", &[
        bind("f", "next filter; F goes back", ANYWHERE, &[("f", NextFilter(1)), ("F", NextFilter(-1))]).hint("filter", CASES),
        bind("s", "sort by the next column", CASES, &[("s", NextSort)]).hint("sort", CASES),
        bind("o", "reverse the order", CASES, &[("o", Reverse)]),
        bind("/", "search ids, texts and metadata", ANYWHERE, &[("/", Search)]).hint("search", CASES),
        bind("n N", "next or previous match", CASES | CASE, &[("n", NextMatch(1)), ("N", NextMatch(-1))]),
        bind("c", "next metadata key", OVERVIEW | CASES | SLICES, &[("c", NextKey(1))]),
        bind("y", "copy the case's id, over ssh too", LISTS, &[("y", Copy)]).hint("copy id", CASE),
        bind("x", "export the listed cases", LISTS, &[("x", Export)]).hint("export", CASES),
    ]),
    ("Session", &[
        bind("i", "notes, method and files", ANYWHERE, &[("i", Notes)]),
        bind("S", "swap candidate and baseline", ANYWHERE, &[("S", Swap)]),
        bind("r", "read everything again", ANYWHERE, &[("r", Reload)]),
        bind("ctrl-l", "repaint", ANYWHERE, &[("ctrl-l", Repaint)]),
        bind("ctrl-z", "suspend", ANYWHERE, &[("ctrl-z", Suspend)]),
        bind("?", "this help", ANYWHERE, &[("?", Help)]).hint("help", ANYWHERE),
        bind("q", "quit; asks if tuning is unsaved", ANYWHERE, &[("q", Quit), ("ctrl-c", Quit)]).hint("quit", ANYWHERE),
    ]),
];

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    SECTIONS.iter().flat_map(|(_, bindings)| *bindings)
}

pub fn name_of(key: KeyEvent) -> String {
    let name = match key.code {
        KeyCode::Char(letter) => letter.to_string(),
        KeyCode::PageUp => "pgup".into(),
        KeyCode::PageDown => "pgdn".into(),
        other => format!("{other:?}").to_lowercase(),
    };
    match key.modifiers - KeyModifiers::SHIFT {
        KeyModifiers::CONTROL => format!("ctrl-{name}"),
        KeyModifiers::ALT => format!("alt-{name}"),
        _ => name,
    }
}

pub fn action(key: KeyEvent, place: Places) -> Option<Action> {
    let name = name_of(key);
    let mut keys = bindings().filter(|binding| binding.places & place != 0).flat_map(|binding| binding.keys);
    keys.find(|(bound, _)| *bound == name).map(|(_, action)| action.clone())
}

/// Whether the key might give the terminal to another program, which must then get all the input.
pub fn may_hand_over(key: KeyEvent) -> bool {
    matches!(action(key, ANYWHERE), Some(Edit | Suspend))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_means_two_things_in_one_place() {
        for place in [OVERVIEW, CASES, SLICES, PLAN, CASE, JUDGES] {
            let mut seen = std::collections::HashSet::new();
            for (key, _) in bindings().filter(|binding| binding.places & place != 0).flat_map(|binding| binding.keys) {
                assert!(seen.insert(key), "{key} is bound twice");
            }
        }
    }

    #[test]
    fn the_footer_hints_only_at_keys_that_work() {
        assert!(bindings().all(|binding| binding.hint.1 & !binding.places == 0));
    }
}
