//! Everything that a key or a click can ask for.

use crate::cases::{Filter, SortKey};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Overview,
    Cases,
    Slices,
    Plan,
    Judges,
}

impl View {
    pub const ALL: [Self; 5] = [Self::Overview, Self::Cases, Self::Slices, Self::Plan, Self::Judges];

    pub fn title(self) -> &'static str {
        ["Overview", "Cases", "Slices", "Plan", "Judges"][self as usize]
    }
}

/// Anything with rows to move through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Rules,
    /// The Overview's discordant cases.
    Discordant,
    Cases,
    Slices,
    /// An audit's task families, and the selected one's disagreeing cases.
    Families,
    Disagreements,
    /// The lines of an open case.
    Page,
    /// The lines of the help or of the notes.
    Sheet,
    Choices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    Pages(isize),
    To(usize),
}

impl Motion {
    /// Where it leads from `position`, among `places` of which `page` fit on screen.
    pub fn from(self, position: usize, places: usize, page: usize) -> usize {
        let last = places.saturating_sub(1);
        last.min(match self {
            Self::Rows(rows) => position.min(last).saturating_add_signed(rows),
            Self::Pages(pages) => position.saturating_add_signed(pages * page.max(1) as isize),
            Self::To(position) => position,
        })
    }
}

/// Where a variant has a number, it is a step forward or back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Show(View),
    Tab(isize),
    Move(Motion),
    MoveIn(List, Motion),
    /// Selects a row, or opens it if it is selected already.
    Click(List, usize),
    Sideways(isize),
    Rule(isize),
    Enter,
    Back,
    Step(isize),
    TypeMargin,
    BreakEven,
    AddRule,
    Decide,
    Undo,
    Save,
    Edit,
    Reload,
    NextFilter(isize),
    Filter(Filter),
    NextSort,
    SortBy(SortKey),
    Reverse,
    NextKey(isize),
    Key(String),
    Search,
    NextMatch(isize),
    Copy,
    Export,
    Swap,
    Notes,
    Help,
    Repaint,
    Suspend,
    Quit,
}
