//! The Slices view: a forest plot of the selected metric by one metadata key.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, indented, take_bottom, take_left, take_top};
use super::cells::{padded, right_aligned, width};
use super::plot::Plot;
use super::theme::{self, ACCENT, DOUBT, FAINT, PLAIN, SELECTED, STRONG};
use crate::base::pairs::Changes;
use crate::base::text::{counted, grouped};
use crate::compare::Difference;
use crate::explorer::Explorer;
use crate::explorer::action::{Action, List};
use crate::policy::Scope;
use crate::report::{Notation, wording};

const TITLES: [&str; 5] = ["slice", "cases", "▼", "▲", "difference"];

pub fn draw(canvas: &mut Canvas, explorer: &Explorer, mut area: Rect) {
    let Some((overall, key)) = explorer.overall().zip(explorer.key()) else {
        let inside = indented(canvas.pane(area, "Slices", true));
        canvas.paragraphs(
            inside,
            vec![r#"There is nothing to slice by. Give the cases metadata, as in "metadata": {"lang": "fa"}."#.into()],
        );
        return;
    };
    keys(canvas, explorer, take_top(&mut area, 1), key);
    let (slices, cursor) = (explorer.slices(), explorer.slice_position());
    let title =
        vec![format!("{} by {key}, worst first ", overall.metric.name).into(), Span::styled("exploratory", DOUBT)];
    let mut inside = canvas.pane(area, title, true);
    canvas.caption(area, &format!("{} of {}", (cursor + 1).min(slices.len()), counted(slices.len() as u64, "slice")));
    let (heading, whole) = (take_top(&mut inside, 1), take_top(&mut inside, 1));
    let footing = take_bottom(&mut inside, if area.height >= 14 { 3 } else { 0 });
    let divider = take_top(&mut inside, 1);

    let rows = canvas.rows(List::Slices, inside, 1, slices.len(), cursor);
    let shown = || {
        [(None, whole, &**overall)]
            .into_iter()
            .chain(rows.iter().map(|&(index, row)| (Some(index), row, &*slices[index])))
    };
    let notation = Notation::plain(overall);
    let cells: Vec<_> = shown().map(|(_, _, slice)| cells_of(explorer, slice, notation)).collect();
    let widths: [usize; 5] = std::array::from_fn(|column| {
        let widest = cells.iter().map(|row| row[column].width()).chain([width(TITLES[column])]).max().unwrap_or(0);
        if column == 0 { widest.min(usize::from(area.width) / 4) } else { widest }
    });
    let table_row = |cells: [Line<'static>; 5]| {
        let aligned = cells.into_iter().zip(widths).enumerate();
        aligned
            .flat_map(
                |(column, (cell, size))| if column == 0 { padded(cell, size) } else { right_aligned(cell, size + 2) },
            )
            .collect::<Line>()
    };
    let plot_in = |row: Rect| {
        let mut row = indented(row);
        take_left(&mut row, (widths.iter().sum::<usize>() + 10) as u16);
        row
    };
    // One axis for all the slices, so that scrolling does not move it.
    let ends = slices
        .iter()
        .chain([overall])
        .flat_map(|slice| [slice.interval.lower, slice.interval.upper, slice.estimate.unwrap_or(0.0)]);
    let plot = Plot::new(explorer.entry().and_then(|entry| entry.decision).map(|decision| decision.criterion), ends);

    canvas.line(indented(heading), table_row(TITLES.map(|title| Span::styled(title, FAINT).into())));
    plot.axis(canvas, plot_in(heading), notation);
    canvas.line(indented(divider), Span::styled("─".repeat(indented(divider).width.into()), FAINT));
    for ((index, row, slice), mut cells) in shown().zip(cells) {
        if index == Some(cursor) {
            cells[0].spans[0].style = SELECTED.bold();
            canvas.marker(row, true);
        }
        canvas.line(indented(row), table_row(cells));
        let gain = if overall.metric.better.sign() > 0.0 { slice.interval } else { slice.interval.mirrored() };
        let [of_gain, of_loss] = theme::of_changes(&overall.metric);
        let style = if gain.upper < 0.0 {
            of_loss
        } else if gain.lower > 0.0 {
            of_gain
        } else {
            ACCENT
        };
        plot.interval(canvas, plot_in(row), slice.interval, slice.estimate, style);
    }
    if let Some(slice) = slices.get(cursor) {
        let unlabelled = slice.pairing.slicing(key).unlabelled;
        let unlabelled = (unlabelled > 0).then(|| format!(" In no slice: {}.", counted(unlabelled, "case")));
        let detail = wording::dotted([slice.scope.short(), Some(wording::counts(slice))]);
        let levels = wording::levels(slice, notation).unwrap_or_default();
        let caveat =
            format!("Some slices look bad by chance; only a rule on one gates.{}", unlabelled.unwrap_or_default());
        canvas.paragraphs(indented(footing), vec![detail.into(), levels.into(), Line::styled(caveat, FAINT)]);
    }
}

/// Starts late enough for the chosen key to be on screen.
fn keys(canvas: &mut Canvas, explorer: &Explorer, mut row: Rect, chosen: &str) {
    let keys = explorer.keys();
    let position = keys.iter().position(|key| *key == chosen).unwrap_or(0);
    canvas.left(&mut row, Span::styled(" by ", FAINT));
    let fits =
        |&first: &usize| keys[first..=position].iter().map(|key| width(key) + 2).sum::<usize>() <= row.width.into();
    for key in &keys[(position.saturating_sub(100)..position).find(fits).unwrap_or(position)..] {
        let taken = canvas
            .left(&mut row, Span::styled(format!(" {key} "), if *key == chosen { SELECTED.bold() } else { PLAIN }));
        canvas.on_click(taken, Action::Key((*key).into()));
    }
}

fn cells_of(explorer: &Explorer, slice: &Difference, notation: Notation) -> [Line<'static>; 5] {
    let mut name = Line::from(match &slice.scope {
        Scope::Global => Span::styled("all cases", STRONG),
        Scope::Slice { value, .. } => value.clone().into(),
    });
    let rules = explorer.comparison.iter().flat_map(|comparison| &comparison.decisions);
    let ruled =
        rules.filter(|decision| decision.rule.scope == slice.scope && decision.rule.metric == slice.metric.name);
    if let Some(state) = ruled.map(|decision| decision.state).max() {
        name.spans.extend([" ".into(), theme::badge(state)]);
    }
    let (Changes { improved, regressed }, [of_gain, of_loss]) = (slice.counts.flips, theme::of_changes(&slice.metric));
    let count = |count: u64, style| Span::styled(grouped(count), if count > 0 { style } else { FAINT }).into();
    let estimate = slice.estimate.map_or("none".into(), |estimate| notation.signed(estimate));
    let difference = vec![estimate.into(), Span::styled(format!(" {}", notation.bounds(slice.interval)), FAINT)];
    [
        name,
        count(slice.counts.paired + slice.counts.missing, PLAIN),
        count(regressed, of_loss),
        count(improved, of_gain),
        difference.into(),
    ]
}
