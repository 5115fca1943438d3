//! The first view. Everything follows the selected rule.
//!
//! ```text
//! ╭ Decisions ─────────╮╭ Intervals ─────╮
//! ╰────────────────────╯╰────────────────╯
//!  the selected difference, and why
//! ╭ Discordant cases ──────╮╭ Plan ──────╮
//! ╰────────────────────────╯╰────────────╯
//! ```

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_bottom, take_right, take_top, wrap_all};
use super::cells::padded;
use super::theme::{self, FAINT, PLAIN, STRONG};
use super::{advice, charts, phrases, rules, table};
use crate::base::pairs::Changes;
use crate::base::text::grouped;
use crate::compare::Difference;
use crate::explorer::Explorer;
use crate::explorer::action::List;
use crate::explorer::state::Entry;
use crate::report::{Notation, wording};

/// The rows that the lower panes need to be of use.
const LOWER_PANES: u16 = 9;

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect) {
    let Some(entry) = explorer.entry() else { return };
    let explanation = wrap_all(&explanation(entry), area.width - 2);
    let explained = (explanation.len() as u16).clamp(2, 4);
    // The upper panes keep their height from rule to rule, so a long explanation takes its rows from the lower ones.
    let spare = area.height.saturating_sub(2 + 2 + (area.height * 2 / 5).max(LOWER_PANES));
    let entries = explorer.entries().len().min(1000) as u16;
    let (row_height, height) =
        if 3 * entries <= spare + 1 { (3, 3 * entries - 1) } else { (2, 2 * entries.min((spare / 2).max(2))) };
    rules::draw(canvas, explorer, take_top(&mut area, height + 2), row_height);
    canvas.lines(indented(take_top(&mut area, explained)), explanation);
    if area.height < 4 {
        return;
    }
    if area.width >= 70 {
        let width = (area.width * 2 / 5).clamp(34, 64);
        let mut side = take_right(&mut area, width);
        notes(canvas, explorer, &mut side);
        advice::draw(canvas, explorer, side, entry);
    }
    discordance(canvas, explorer, area, entry.difference);
}

fn explanation(entry: Entry) -> [Line<'static>; 2] {
    let difference = entry.difference;
    let criteria: Vec<_> = entry.decision.iter().map(|decision| decision.criterion).collect();
    let result = Notation::plain(difference)
        .sharpened(difference.interval, &criteria)
        .with_interval(difference.estimate, difference.interval);
    let headline = vec![
        Span::styled(format!("{}: ", phrases::subject(difference)), STRONG),
        result.into(),
        Span::styled(format!(" · {}", wording::counts(difference)), FAINT),
    ];
    [
        headline.into(),
        entry.decision.map_or(Line::styled("No rule names this metric, so it never gates.", FAINT), phrases::why),
    ]
}

/// Under the advice, where there is room; `i` shows them anywhere.
fn notes(canvas: &mut Canvas, explorer: &Explorer, area: &mut Rect) {
    let notes = explorer.comparison.iter().flat_map(|comparison| &comparison.notes).take(20);
    let notes: Vec<_> = notes.map(|note| Line::from(format!("• {note}"))).collect();
    let height = (wrap_all(&notes, area.width - 4).len() as u16 + 2).min(area.height.saturating_sub(14));
    if !notes.is_empty() && height > 3 {
        let inside = canvas.pane(take_bottom(area, height), "Notes", false);
        canvas.paragraphs(indented(inside), notes);
    }
}

fn discordance(canvas: &mut Canvas, explorer: &Explorer, area: Rect, difference: &Difference) {
    let counts = difference.counts;
    let title = format!(
        "{}: {} discordant of {}",
        phrases::subject(difference),
        grouped(counts.discordant()),
        grouped(counts.paired)
    );
    let mut inside = canvas.pane(area, title, explorer.active_list() == List::Discordant);
    let is_roomy = inside.height >= 12;
    if difference.metric.is_rate() && !difference.pairing.has_replicates() {
        canvas.lines(indented(take_top(&mut inside, 3)), two_by_two(difference));
    } else {
        let levels = wording::levels(difference, Notation::plain(difference)).unwrap_or_default();
        canvas.lines(indented(take_top(&mut inside, 2)), [Line::from(levels), wording::flips(difference).into()]);
        if is_roomy && !difference.metric.is_rate() {
            charts::histogram(canvas, explorer, indented(take_top(&mut inside, 4)), difference);
        }
    }
    take_top(&mut inside, is_roomy.into());
    table::draw(canvas, explorer, inside, List::Discordant);
}

fn two_by_two(difference: &Difference) -> [Line<'static>; 3] {
    let (counts, better) = (difference.counts, difference.metric.better);
    let Changes { improved, regressed } = counts.flips;
    let [both_bad, both_good] =
        if better.sign() > 0.0 { [counts.both_zero, counts.both_one] } else { [counts.both_one, counts.both_zero] };
    let size = grouped(regressed).len().max(3) + 11;
    let row = |label: String, cells: [Span<'static>; 2]| {
        padded(Span::styled(label, FAINT), 12)
            .into_iter()
            .chain(cells.into_iter().flat_map(|cell| padded(cell, size)))
            .collect()
    };
    let count = |count: u64, word: &str, style| {
        Span::styled(format!("{} {word}", grouped(count)), if count > 0 { style } else { PLAIN })
    };
    let ([gain, loss], Changes { improved: gained, regressed: lost }) =
        (theme::of_changes(&difference.metric), difference.metric.change_words());
    let [good, bad] = if difference.metric.better_is_known { ['✓', '✗'] } else { ['1', '0'] };
    [
        row(String::new(), [good, bad].map(|mark| Span::styled(format!("candidate {mark}"), FAINT))),
        row(format!("baseline {good}"), [count(both_good, "", PLAIN), count(regressed, lost, loss.bold())]),
        row(format!("baseline {bad}"), [count(improved, gained, gain.bold()), count(both_bad, "", PLAIN)]),
    ]
}
