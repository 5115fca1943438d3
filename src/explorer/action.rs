//! Everything that a key or a click can ask for.

use crate::cases::{Filter, SortKey};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Overview,
    Cases,
    Slices,
    Plan,
}

impl View {
    pub const ALL: [Self; 4] = [Self::Overview, Self::Cases, Self::Slices, Self::Plan];

    pub fn title(self) -> &'static str {
        ["Overview", "Cases", "Slices", "Plan"][self as usize]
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
