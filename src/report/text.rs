//! The comparison as lines of text.

use anstyle::{AnsiColor, Style};

use super::{Notation, Report, wording};
use crate::compare::{Action, Decision, Difference, Gate, Reason};
use crate::plan::Advice;
use crate::policy::State;
use crate::text::{agreeing, visible};

/// Users' text has its control characters written out; the only escapes are this module's colours.
pub fn render(report: &Report, gate: Gate, colour: bool) -> String {
    let comparison = report.comparison;
    let mut page = Page { text: String::new(), colour };
    let [candidate, baseline] = comparison.runs().each_ref().map(|run| run.name());
    let paired = comparison.paired_cases;
    let cases = agreeing(paired, "case", "cases");
    page.line(format!("Comparison {} of {candidate} against {baseline} · {paired} paired {cases}", report.id));
    for difference in &comparison.differences {
        let notation = Notation::of(difference, comparison);
        page.line(headline(difference, notation));
        if let Some(levels) = wording::levels(difference, notation) {
            page.faint(format!("    {levels} · {}", wording::flips(difference)));
        }
    }
    if !report.exploratory.is_empty() {
        page.line("Slices (exploratory: never gated, and not corrected for their number)");
    }
    for slice in &report.exploratory {
        page.line(format!("  {}", headline(slice, Notation::plain(slice).sharpened(slice.interval, &[]))));
    }
    report.notes.iter().for_each(|note| page.line(format!("Note: {note}")));
    if !comparison.decisions.is_empty() {
        page.line("Decisions");
    } else if gate.action == Action::Block {
        page.line(
            "No policy, so nothing is decided: write compare.yaml or pass --policy FILE; --no-policy only looks.",
        );
    }
    comparison.decisions.iter().zip(&report.advice).for_each(|(decision, &advice)| page.decision(decision, advice));
    let colour = [AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Red][gate.action as usize];
    page.marked("Gate: ", (gate.action.code(), colour), &format!(" (exit {})", gate.exit_code));
    page.text
}

fn headline(difference: &Difference, notation: Notation) -> String {
    let result = notation.with_interval(difference.estimate, difference.interval);
    format!("{}: {result} · {}", wording::subject(difference), wording::counts(difference))
}

struct Page {
    text: String,
    colour: bool,
}

impl Page {
    fn styled(&mut self, text: &str, style: Style) {
        let style = if self.colour { style } else { Style::new() };
        self.text += &format!("{style}{}{style:#}", visible(text));
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &visible(line.as_ref());
        self.text.push('\n');
    }

    fn faint(&mut self, line: String) {
        self.styled(&line, Style::new().dimmed());
        self.line("");
    }

    fn marked(&mut self, before: &str, (word, colour): (&str, AnsiColor), after: &str) {
        self.text += &visible(before);
        self.styled(word, colour.on_default().bold());
        self.line(after);
    }

    fn decision(&mut self, decision: &Decision, advice: Option<Advice>) {
        let (difference, notation) = (&decision.difference, Notation::of_decision(decision));
        let colour = match decision.state {
            State::Pass => AnsiColor::Green,
            State::Open => AnsiColor::Yellow,
            State::Review => AnsiColor::Magenta,
            State::Fail => AnsiColor::Red,
        };
        let asks = wording::criterion(decision.criterion, notation);
        let codes: Vec<_> = decision.reasons.iter().map(|reason| reason.code()).collect();
        self.marked(
            &format!("  {}  {}  {asks}  ", decision.rule.id, wording::subject(difference)),
            (decision.state.code(), colour),
            &format!("  {}", codes.join(", ")),
        );
        if decision.alpha != difference.methods.alpha {
            let level = wording::confidence(decision.alpha);
            self.line(format!(
                "    corrected for its family: {}{} at {level}",
                notation.bounds(decision.interval),
                notation.suffix()
            ));
        }
        let needs_telling =
            |reason: &&Reason| !decision.rests_on_interval || **reason == Reason::FamilyCorrectionWithheld;
        decision.reasons.iter().filter(needs_telling).for_each(|reason| self.line(format!("    {}", reason.meaning())));
        advice
            .into_iter()
            .flat_map(|advice| wording::advice(advice, decision))
            .for_each(|line| self.line(format!("    {line}")));
    }
}
