//! What can be added to the policy from the explorer: a rule on the selected metric, or the answer about a column.

use super::{Mode, RowId, Session};
use crate::compare::{Comparison, Criterion, Difference};
use crate::metric::{SPENDING_MARGIN, Statistic};
use crate::policy::{Direction, Edit, Kind, Policy, Rule, Scope};
use crate::report::{Notation, questions, wording};
use crate::run::{Better, Scale, Usage};
use crate::starter::{known_scale, not_worse, relatively_not_worse, spending_rule, starting_margin, unused_id};

/// A question, and the edits that would answer it.
pub struct Offer {
    pub title: String,
    /// Lines above the choices that help the user to choose.
    pub about: Vec<String>,
    /// Each edit, with the words that describe it.
    pub choices: Vec<(String, Edit)>,
    pub selected: usize,
    /// Whether it asks about an undecided column. If so, answering it brings up the next such column.
    is_question: bool,
}

impl Session {
    pub fn offer_rules(&mut self) {
        let (Some(difference), policy) = (self.focus(), self.draft.policy()) else { return };
        let name = difference.metric.name.clone();
        if self.undecided().contains(&name) {
            return self.ask_about(&name);
        }
        let subject = [Some(name), difference.scope.short()].into_iter().flatten().collect::<Vec<_>>().join(" ");
        let (title, choices) = (format!("Add a rule on {subject}"), rules_on(difference, &policy));
        self.mode = Mode::Choosing(Offer { title, about: Vec::new(), choices, selected: 0, is_question: false });
    }

    /// The comparison's undecided columns, less those that the draft has answered since it was made.
    fn undecided(&self) -> Vec<String> {
        let policy = self.draft.policy();
        let is_listed = |name: &String| policy.columns.as_ref().is_some_and(|columns| columns.undecided.contains(name));
        let is_open = |name: &&String| {
            is_listed(name) || !policy.ignores(name) && policy.rules.iter().all(|rule| rule.metric != **name)
        };
        self.comparison.iter().flat_map(|comparison| &comparison.questions.undecided).filter(is_open).cloned().collect()
    }

    /// Asks about the first undecided column after `after`, going round.
    pub fn ask_about_next(&mut self, after: Option<&str>) {
        let undecided = self.undecided();
        match undecided.iter().find(|name| Some(name.as_str()) > after).or(undecided.first()) {
            Some(name) => self.ask_about(name),
            None if after.is_none() => self.say("No column is undecided."),
            None => self.say("Every column is answered in the draft; w saves it, u takes an answer back."),
        }
    }

    fn ask_about(&mut self, column: &str) {
        let Some(comparison) = &self.comparison else { return };
        let mut about = vec![questions::glimpse(comparison, column)];
        let mut choices = answers_as_a_score(comparison, &self.draft.policy(), column, &mut about);
        // The first choice is the one that a hurried Enter takes, so it must allow nothing.
        choices.insert(0, ("leave it undecided".into(), Edit::Ask { column: column.into(), scale: Scale::default() }));
        choices.push(("it is no score".into(), Edit::Ignore { column: column.into() }));
        let title = format!("Is {column} a score? ({} undecided)", self.undecided().len());
        self.mode = Mode::Choosing(Offer { title, about, choices, selected: 0, is_question: true });
    }

    /// Takes the selected choice of the open offer.
    pub fn choose(&mut self) {
        let Mode::Choosing(mut offer) = std::mem::replace(&mut self.mode, Mode::Browse) else { return };
        let (_, edit) = offer.choices.swap_remove(offer.selected);
        if let Some(id) = edit.rule_id() {
            self.selection.row = Some(RowId::Rule(id.into()));
            self.say(format!("Added {id} to the draft; w saves it, u takes it back."));
        }
        let column = edit.column().map(String::from);
        self.draft.push(edit);

        if offer.is_question {
            self.ask_about_next(column.as_deref());
        }
    }

    /// Leaves the open question for later, and goes on to the next.
    pub fn skip_question(&mut self) {
        if let Mode::Choosing(offer) = &self.mode
            && offer.is_question
        {
            let column = offer.choices.last().and_then(|(_, edit)| edit.column()).map(String::from);
            self.ask_about_next(column.as_deref());
        }
    }
}

impl Offer {
    pub fn keys(&self) -> &'static str {
        if self.is_question {
            "enter answers in the draft, d skips, esc stops"
        } else {
            "enter adds it to the draft, esc cancels"
        }
    }
}

/// The ways to treat `column` as a score. If there are none, the reason is added to `about`.
fn answers_as_a_score(
    comparison: &Comparison,
    policy: &Policy,
    column: &str,
    about: &mut Vec<String>,
) -> Vec<(String, Edit)> {
    if let Some(usage) = Usage::of_mean(column) {
        let rule = spending_rule(policy, usage);
        return vec![(
            format!("it may rise by {}", wording::percent(SPENDING_MARGIN)),
            Edit::AddRule { rule, scale: Scale::default() },
        )];
    }
    let Some(difference) =
        comparison.overall().find(|overall| overall.metric.name == column && !overall.metric.is_relative)
    else {
        about.push("If it is a score, the runs must write it as numbers or verdicts.".into());
        return Vec::new();
    };
    let known = known_scale(comparison.runs(), policy, &difference.metric);
    if known.range.is_none() {
        about.push(format!("If it is a score it needs a range: e opens the policy, or `marginal init` takes --range {column}=LOW..HIGH."));
        return Vec::new();
    }
    let answer = |better: Better| {
        let rule = not_worse(policy, column, better, starting_margin(difference));
        let scale = Scale { range: if difference.metric.is_rate() { None } else { known.range }, better: Some(better) };
        (format!("{} is better: {}", better.word(), asks(&rule, better, difference)), Edit::AddRule { rule, scale })
    };
    Better::ALL.into_iter().filter(|&better| known.better.is_none_or(|known| known == better)).map(answer).collect()
}

fn asks(rule: &Rule, better: Better, difference: &Difference) -> String {
    wording::criterion(Criterion::new(rule.kind, better), Notation::plain(difference))
}

/// Where nothing says which way is better, both ways are offered, and the choice declares it.
fn rules_on(difference: &Difference, policy: &Policy) -> Vec<(String, Edit)> {
    let metric = &difference.metric;
    let margin = if metric.is_relative { SPENDING_MARGIN } else { starting_margin(difference) };
    let stem = match &difference.scope {
        Scope::Global => metric.name.clone(),
        Scope::Slice { value, .. } => format!("{}-{value}", metric.name),
    };
    let stem = stem.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
    let choice = |word: &str, kind: Kind, declared: Option<Better>| {
        let template = match metric.is_relative {
            true => relatively_not_worse(policy, &metric.name, metric.better, margin),
            false => Rule::new("", kind, &metric.name),
        };
        let rule = Rule {
            id: unused_id(policy, &format!("{stem}-{word}")),
            kind,
            scope: difference.scope.clone(),
            min_support: (difference.scope != Scope::Global).then_some(30),
            ..template
        };
        let is_assumed = metric.statistic == Statistic::Score { assumed: true } && !metric.is_relative;
        let range = if is_assumed { metric.range } else { None };
        let way = declared.map_or(String::new(), |better| format!("{} is better: ", better.word()));
        let words = way + &asks(&rule, declared.unwrap_or(metric.better), difference);
        (words, Edit::AddRule { rule, scale: Scale { range, better: declared } })
    };
    let is_known = metric.better_is_known && !metric.direction_is_in_doubt();
    let mut choices = Vec::new();
    for better in Better::ALL.into_iter().filter(|&better| !is_known || better == metric.better) {
        let (declared, direction) =
            ((!is_known).then_some(better), (better == Better::Lower).then_some(Direction::Max));
        choices.push(choice("not-worse", Kind::NonInferiority { margin, direction }, declared));
        // Where only a rule's `direction` says that less is better, a superiority rule would be read the other way.
        if !metric.is_relative && (metric.better_is_declared || declared.is_some() || better == Better::Higher) {
            choices.push(choice("better", Kind::Superiority, declared));
        }
    }
    choices.push(choice("same", Kind::Equivalence { margin }, None));
    choices
}
