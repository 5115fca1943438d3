//! Draws a forest plot of the selected metric by one metadata key.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::SLICES;
use crate::base::pairs::Changes;
use crate::base::text::{counted, grouped};
use crate::compare::Difference;
use crate::explorer::input::intent::Intent;
use crate::explorer::session::Session;
use crate::explorer::widgets::canvas::{Canvas, indented, take_bottom, take_left, take_top};
use crate::explorer::widgets::plot::IntervalPlot;
use crate::explorer::widgets::table::{TableColumn, TextTable};
use crate::explorer::widgets::text::width;
use crate::explorer::widgets::theme::{self, ACCENT, DOUBT, FAINT, PLAIN, SELECTED, STRONG};
use crate::policy::Scope;
use crate::report::{Notation, wording};

pub fn draw(canvas: &mut Canvas, session: &Session, mut area: Rect) {
    let Some((overall, key)) = session.overall().zip(session.key()) else {
        let inside = indented(canvas.pane(area, "Slices", true));
        canvas.paragraphs(
            inside,
            vec![r#"There is nothing to slice by. Give the cases metadata, as in "metadata": {"lang": "fa"}."#.into()],
        );
        return;
    };
    keys(canvas, session, take_top(&mut area, 1), key);
    let (slices, cursor) = (session.slices(), session.slice_position());
    let title =
        vec![format!("{} by {key}, worst first ", overall.metric.name).into(), Span::styled("exploratory", DOUBT)];
    let mut inside = canvas.pane(area, title, true);
    canvas.caption(area, &format!("{} of {}", (cursor + 1).min(slices.len()), counted(slices.len() as u64, "slice")));
    let (heading, whole) = (take_top(&mut inside, 1), take_top(&mut inside, 1));
    let footing = take_bottom(&mut inside, if area.height >= 14 { 3 } else { 0 });
    let divider = take_top(&mut inside, 1);

    let rows = canvas.rows(SLICES, inside, 1, slices.len(), cursor);
    let shown = || {
        [(None, whole, &**overall)]
            .into_iter()
            .chain(rows.iter().map(|&(index, row)| (Some(index), row, &*slices[index])))
    };
    let notation = Notation::plain(overall);
    let cells: Vec<_> = shown().map(|(_, _, slice)| cells_of(session, slice, notation)).collect();
    let names = cells.iter().map(|[name, ..]| name.width()).max().unwrap_or(0).min(usize::from(area.width) / 4);
    let figures = ["cases", "▼", "▲", "difference"].map(TableColumn::right);
    let table =
        TextTable::new([TableColumn::left("slice").at_most(names)].into_iter().chain(figures), &cells).with_gaps(2);
    let plot_in = |row: Rect| {
        let mut row = indented(row);
        take_left(&mut row, (table.width() + 2) as u16);
        row
    };
    // One axis for all the slices, so that scrolling does not move it.
    let ends = slices
        .iter()
        .chain([overall])
        .flat_map(|slice| [slice.interval.lower, slice.interval.upper, slice.estimate.unwrap_or(0.0)]);
    let plot = IntervalPlot::new(
        session.selected_row().and_then(|overview_row| overview_row.decision).map(|decision| decision.criterion),
        ends,
    );

    canvas.line(indented(heading), table.heading());
    plot.axis(canvas, plot_in(heading), notation);
    canvas.line(indented(divider), Span::styled("─".repeat(indented(divider).width.into()), FAINT));
    for ((index, row, slice), mut cells) in shown().zip(cells) {
        if index == Some(cursor) {
            cells[0].spans[0].style = SELECTED.bold();
            canvas.marker(row, true);
        }
        canvas.line(indented(row), table.row(cells));
        let gain = if overall.metric.better.sign() > 0.0 { slice.interval } else { slice.interval.mirrored() };
        let Changes { improved: of_gain, regressed: of_loss } = theme::of_changes(&overall.metric);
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

/// Draws the metadata keys, leaving out the first ones if the chosen key would not fit otherwise.
fn keys(canvas: &mut Canvas, session: &Session, mut row: Rect, chosen: &str) {
    let keys = session.keys();
    let position = keys.iter().position(|key| *key == chosen).unwrap_or(0);
    canvas.left(&mut row, Span::styled(" by ", FAINT));
    let fits =
        |&first: &usize| keys[first..=position].iter().map(|key| width(key) + 2).sum::<usize>() <= row.width.into();
    for key in &keys[(position.saturating_sub(100)..position).find(fits).unwrap_or(position)..] {
        let taken = canvas
            .left(&mut row, Span::styled(format!(" {key} "), if *key == chosen { SELECTED.bold() } else { PLAIN }));
        canvas.on_click(taken, Intent::Key((*key).into()));
    }
}

fn cells_of(session: &Session, slice: &Difference, notation: Notation) -> [Line<'static>; 5] {
    let mut name = Line::from(match &slice.scope {
        Scope::Global => Span::styled("all cases", STRONG),
        Scope::Slice { value, .. } => value.clone().into(),
    });
    let rules = session.comparison.iter().flat_map(|comparison| &comparison.decisions);
    let ruled =
        rules.filter(|decision| decision.rule.scope == slice.scope && decision.rule.metric == slice.metric.name);
    if let Some(state) = ruled.map(|decision| decision.state).max() {
        name.spans.extend([" ".into(), theme::badge(state)]);
    }
    let (Changes { improved, regressed }, Changes { improved: of_gain, regressed: of_loss }) =
        (slice.counts.flips, theme::of_changes(&slice.metric));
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
