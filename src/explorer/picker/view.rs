//! The picker: the runs to choose from, and the stored ones' scores over time.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Choice, ChoiceSource, Picker};
use crate::base::text::counted;
use crate::explorer::input::intent::ListId;
use crate::explorer::widgets::canvas::{Canvas, indented, take_bottom, take_top, wrap_all};
use crate::explorer::widgets::text::{padded, right_aligned, width};
use crate::explorer::widgets::theme::{ACCENT, BAD, DOUBT, FAINT, GOOD, PLAIN, SELECTED, STRONG};
use crate::report::history;
use crate::store::{Summary, Trend};

impl Picker {
    pub fn draw(&mut self, frame: &mut Frame) {
        let mut area = frame.area();
        let mut canvas = Canvas::new(frame.buffer_mut(), &self.frame);
        let question = if self.candidate.is_none() {
            "Choose the candidate: the run that might ship"
        } else {
            "Now choose the baseline that it would replace"
        };
        canvas.line(
            take_top(&mut area, 1),
            vec![Span::styled(" marginal ", ACCENT.bold().reversed()), Span::styled(format!(" {question}"), STRONG)],
        );
        let hints = [("↑↓", " move  "), ("enter", " choose  "), ("esc", " start again  "), ("q", " quit")];
        let hints =
            hints.into_iter().flat_map(|(key, word)| [Span::styled(key, ACCENT.bold()), Span::styled(word, FAINT)]);
        canvas.line(indented(take_bottom(&mut area, 1)), hints.collect::<Line>());
        if let Some(problem) = &self.problem {
            let lines =
                [Line::styled(format!("✗ {}", problem.headline()), BAD.bold()), format!("→ {}", problem.mend).into()];
            let lines = wrap_all(&lines, area.width.saturating_sub(2));
            canvas.lines(indented(take_top(&mut area, lines.len().min(6) as u16)), lines);
        }
        let trends = Trend::all(&self.summaries);
        if self.summaries.len() > 1 {
            let height = (trends.len().min(100) as u16 + 3).min(area.height / 2);
            self.trends(&mut canvas, take_bottom(&mut area, height), &trends);
        }
        self.list(&mut canvas, area, &trends);
        self.frame = canvas.finish();
        self.theme.apply(frame.buffer_mut());
    }

    fn summary(&self, choice: &Choice) -> Option<&Summary> {
        if let ChoiceSource::Stored(index) = choice.source { self.summaries.get(index) } else { None }
    }

    fn list(&self, canvas: &mut Canvas, area: Rect, trends: &[Trend]) {
        let inside = canvas.pane(area, "Stored runs, then files here", true);
        if self.choices.is_empty() {
            let advice =
                "There are no stored runs and no result files here. Quit, and name two runs or try `marginal demo`.";
            canvas.paragraphs(indented(inside), vec![advice.into()]);
        }
        let name = |choice: &Choice| {
            self.summary(choice).map_or(choice.path.display().to_string(), |summary| summary.name.clone())
        };
        let rows = canvas.rows(ListId::CHOICES, inside, 1, self.choices.len(), self.cursor);
        let names = rows
            .iter()
            .map(|&(index, _)| width(&name(&self.choices[index])))
            .max()
            .unwrap_or(0)
            .min(usize::from(area.width) / 2);
        for (index, row) in rows {
            let choice = &self.choices[index];
            let (date, size, rest) = match (&choice.source, self.summary(choice)) {
                (_, Some(summary)) => {
                    let changed = (!history::judge_changes(trends, &summary.id).is_empty())
                        .then(|| Span::styled("┊ new judge  ", DOUBT));
                    (
                        history::date(summary.time()),
                        counted(summary.cases, "case"),
                        changed.into_iter().chain([history::scores(summary).into()]).collect(),
                    )
                }
                (&ChoiceSource::File { modified, bytes }, _) => (
                    history::date(modified),
                    bytes.map_or("folder".into(), |bytes| indicatif::DecimalBytes(bytes).to_string()),
                    Vec::new(),
                ),
                (ChoiceSource::Stored(_), None) => continue,
            };
            let mut spans = vec![Span::styled(if self.candidate == Some(index) { "✓ " } else { "  " }, GOOD.bold())];
            spans.extend(padded(
                Span::styled(name(choice), if index == self.cursor { SELECTED.bold() } else { PLAIN }),
                names,
            ));
            spans.push(Span::styled(format!("  {date}"), FAINT));
            spans.extend(right_aligned(Span::styled(size, FAINT), 13).into_iter().chain(["  ".into()]).chain(rest));
            canvas.line(indented(row), spans);
            if index == self.cursor {
                canvas.marker(row, true);
            }
        }
    }

    fn trends(&self, canvas: &mut Canvas, area: Rect, trends: &[Trend]) {
        let mut inside = indented(canvas.pane(area, "Scores over time", false));
        canvas.caption(area, "┊ is a change of judge");
        let selected =
            self.choices.get(self.cursor).and_then(|choice| self.summary(choice)).map(|summary| summary.id.as_str());
        let about = selected.map(|id| [vec![id.to_owned()], history::judge_changes(trends, id)].concat().join(" · "));
        canvas.line(take_bottom(&mut inside, 1), Span::styled(about.unwrap_or_default(), FAINT));
        let names = trends.iter().map(|trend| width(trend.score)).max().unwrap_or(0).min(30) + 2;
        let line = |trend: &Trend| {
            let bars = history::sparkline(trend).into_iter().map(|(bar, run)| {
                Span::styled(
                    bar.to_string(),
                    if run.is_none() {
                        DOUBT
                    } else if run == selected {
                        STRONG
                    } else {
                        ACCENT
                    },
                )
            });
            padded(trend.score, names)
                .into_iter()
                .chain(bars)
                .chain([format!("  {}", history::levels(trend)).into()])
                .collect()
        };
        canvas.lines(inside, trends.iter().map(line));
    }
}
