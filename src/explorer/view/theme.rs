//! Styles by role. The terminal's own foreground and background are kept, so it reads on light and on dark.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use crate::cases::Status;
use crate::metric::Metric;
use crate::policy::State;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const SELECTED: Style = Style::new().reversed();
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
/// Amber, because many terminals' yellow cannot be read on white.
pub const DOUBT: Style = Style::new().fg(Color::Indexed(172));
pub const REVIEW: Style = Style::new().fg(Color::Magenta);

pub fn of_state(state: State) -> Style {
    [GOOD, DOUBT, REVIEW, BAD][state as usize]
}

pub fn state_word(state: State) -> &'static str {
    ["PASS", "OPEN", "REVIEW", "FAIL"][state as usize]
}

pub fn state_glyph(state: State) -> &'static str {
    ["✓", "?", "!", "✗"][state as usize]
}

/// A glyph and a word, so that it needs no colour.
pub fn badge(state: State) -> Span<'static> {
    Span::styled(format!("{} {}", state_glyph(state), state_word(state)), of_state(state).bold())
}

/// The styles of a gain and of a loss. Where nothing says which is which, neither is coloured as one.
pub fn of_changes(metric: &Metric) -> [Style; 2] {
    if metric.better_is_known { [GOOD, BAD] } else { [ACCENT; 2] }
}

pub fn of_status(status: Status, metric: &Metric) -> (&'static str, Style) {
    let [gain, loss] = of_changes(metric);
    [("▼", loss), ("▲", gain), ("?", DOUBT), ("=", FAINT), ("–", FAINT)][status as usize]
}

/// What the terminal can show. It is applied to the finished frame, so no view has to know.
#[derive(Clone, Copy, Debug)]
pub struct Theme {
    colour: bool,
    ascii: bool,
}

impl Theme {
    pub fn new(colour: bool, ascii: bool) -> Self {
        Self { colour, ascii }
    }

    pub(super) fn apply(self, buffer: &mut Buffer) {
        // These need two characters to stay true, and take the space before them.
        for index in (1..buffer.content.len()).filter(|_| self.ascii) {
            let spelled =
                [("≤", "<="), ("→", "->")].into_iter().find(|(glyph, _)| buffer.content[index].symbol() == *glyph);
            if let Some((_, spelled)) = spelled.filter(|_| buffer.content[index - 1].symbol() == " ") {
                buffer.content[index - 1] = buffer.content[index].clone();
                buffer.content[index - 1].set_symbol(&spelled[..1]);
                buffer.content[index].set_symbol(&spelled[1..]);
            }
        }
        for cell in &mut buffer.content {
            // Under NO_COLOR crossterm turns a colour change into a full reset, which would erase reverse and bold.
            if !self.colour {
                (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
            }
            if let Some(plain) = cell.symbol().chars().next().filter(|_| self.ascii).and_then(plain_glyph) {
                cell.set_char(plain);
            }
        }
    }
}

fn plain_glyph(glyph: char) -> Option<char> {
    Some(match glyph {
        '╭' | '╮' | '╰' | '╯' | '╋' | '┿' | '✓' => '+',
        '─' | '–' => '-',
        '━' | '╺' | '╸' | '▄' | '▅' | '▒' => '=',
        '│' | '┃' | '·' => '|',
        '┣' | '┝' => '[',
        '┫' | '┥' => ']',
        '┊' => ':',
        '░' => '/',
        '●' => 'o',
        '•' | '\u{2801}'..='\u{28FF}' => '*',
        '✗' | '×' => 'x',
        '▲' | '↑' => '^',
        '▼' | '↓' => 'v',
        '◀' | '←' | '≤' => '<',
        '▶' | '→' | '›' | '▌' => '>',
        '▁' | '▂' | '▃' => '_',
        '▆' | '▇' | '█' | '▐' => '#',
        '…' | '±' => '~',
        '\u{2800}' => ' ',
        _ => return None,
    })
}
