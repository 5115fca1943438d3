//! What the explorer knows, and where the user is in it.

use std::collections::HashMap;
use std::sync::Arc;

use super::action::{List, View};
use super::cursor::CaseList;
use super::derived::Derived;
use super::draft::Draft;
use super::offer::Offer;
use super::view::Screen;
use super::{Effect, Setup, keys};
use crate::base::pairs::Sides;
use crate::base::problem::Problem;
use crate::cases::{Filter, Order};
use crate::compare::{Comparison, Decision, Difference, Judged};
use crate::judge::{Disagreement, FamilyAudit};
use crate::policy::{Policy, Scope, State};
use crate::run::Run;

/// A row of the Overview, named so that the selection outlives a new comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Rule(String),
    /// One that no rule names.
    Metric(String),
}

/// What the explorer shows for a subject.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub difference: &'a Arc<Difference>,
    pub decision: Option<&'a Decision>,
}

impl Entry<'_> {
    pub fn subject(&self) -> Subject {
        match self.decision {
            Some(decision) => Subject::Rule(decision.rule.id.clone()),
            None => Subject::Metric(self.difference.metric.name.clone()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompt {
    Margin { rule: String },
    Search,
    Export,
}

/// What has the keyboard.
pub enum Mode {
    Browse,
    Typing(Prompt, tui_input::Input),
    Help,
    Notes,
    Choosing(Offer),
    ConfirmQuit,
    /// Saving would replace a value that was changed on disk.
    ConfirmOverwrite,
}

pub struct Notice {
    pub text: String,
    pub is_trouble: bool,
}

pub struct Explorer {
    pub(super) setup: Setup,
    pub(super) draft: Draft,
    /// The last runs that could be read, in the order of `setup`.
    pub(super) runs: Option<Sides<Arc<Run>>>,
    pub(super) swapped: bool,
    /// The last good result.
    pub(super) comparison: Option<Arc<Comparison>>,
    /// Why the runs as they are now cannot be read, and why they cannot be compared under the policy.
    pub(super) unreadable: Option<Problem>,
    pub(super) refused: Option<Problem>,
    /// Why the files that the policy's `judges:` names cannot be read.
    pub(super) unattached: Option<Problem>,
    /// The first policy that decided anything: what "loosened" is measured against.
    pub(super) opened_with: Option<Policy>,
    /// The rules whose state the last comparison changed, each with the state that it had.
    pub(super) earlier_states: HashMap<String, State>,
    pub(super) derived: Derived,

    pub(super) view: View,
    pub(super) mode: Mode,
    pub(super) subject: Option<Subject>,
    /// In the Overview and the Judges view, the cases have the cursor rather than the rules or the families.
    pub(super) in_cases_pane: bool,
    pub(super) discordant: CaseList,
    pub(super) cases: CaseList,
    pub(super) filter: Filter,
    pub(super) order: Order,
    pub(super) search: Option<String>,
    /// The cursor is to go to the first match, once there are any.
    pub(super) seeking: bool,
    /// The metadata key that slices and tables go by, if the user chose one.
    pub(super) key: Option<String>,
    /// The slice under the cursor, and whether the Cases view is narrowed to it.
    pub(super) slice: Option<Scope>,
    pub(super) in_slice: bool,
    /// The judged score that the Judges view shows, if the user chose one, and the cursors there.
    pub(super) judged_score: Option<String>,
    pub(super) family: usize,
    pub(super) disagreement: usize,
    /// Where Esc leads from the Cases view.
    pub(super) came_from: View,
    /// While a case is open, its first line on screen.
    pub(super) page: Option<usize>,
    pub(super) sheet_top: usize,
    pub(super) notice: Option<Notice>,

    pub(super) screen: Screen,
    /// Ticks since the explorer was last at rest.
    pub(super) ticks: usize,
    pub(super) quitting: bool,
    pub(super) effects: Vec<Effect>,
}

impl Explorer {
    pub fn new(setup: Setup) -> Self {
        let mut draft = Draft::default();
        if setup.policy.is_none() {
            draft.read(Ok(None));
        }
        Self {
            opened_with: setup.base_policy.clone(),
            setup,
            draft,
            runs: None,
            swapped: false,
            comparison: None,
            unreadable: None,
            refused: None,
            unattached: None,
            earlier_states: HashMap::new(),
            derived: Derived::default(),
            view: View::Overview,
            mode: Mode::Browse,
            subject: None,
            in_cases_pane: false,
            discordant: CaseList::default(),
            cases: CaseList::default(),
            filter: Filter::Discordant,
            order: Order::default(),
            search: None,
            seeking: false,
            key: None,
            slice: None,
            in_slice: false,
            judged_score: None,
            family: 0,
            disagreement: 0,
            came_from: View::Overview,
            page: None,
            sheet_top: 0,
            notice: None,
            screen: Screen::default(),
            ticks: 0,
            quitting: false,
            effects: Vec::new(),
        }
    }

    /// What keeps the result on screen from being the present one.
    pub(super) fn problem(&self) -> Option<&Problem> {
        self.unreadable.as_ref().or(self.draft.problem.as_ref()).or(self.unattached.as_ref()).or(self.refused.as_ref())
    }

    /// Every rule, then every metric that has no rule on the whole suite.
    pub(super) fn entries(&self) -> Vec<Entry<'_>> {
        let Some(comparison) = &self.comparison else { return Vec::new() };
        let ruled: foldhash::HashSet<_> =
            comparison.decisions.iter().map(|decision| Arc::as_ptr(&decision.difference)).collect();
        let rules = comparison
            .decisions
            .iter()
            .map(|decision| Entry { difference: &decision.difference, decision: Some(decision) });
        let unruled = comparison.overall().filter(|difference| !ruled.contains(&Arc::as_ptr(difference)));
        rules.chain(unruled.map(|difference| Entry { difference, decision: None })).collect()
    }

    pub(super) fn entry_position(&self) -> usize {
        let is_selected = |entry: &Entry| match (&self.subject, entry.decision) {
            (Some(Subject::Rule(id)), Some(decision)) => decision.rule.id == *id,
            (Some(Subject::Metric(name)), _) => {
                entry.difference.metric.name == *name
                    && !entry.difference.metric.is_relative
                    && entry.difference.scope == Scope::Global
            }
            _ => false,
        };
        self.entries().iter().position(is_selected).unwrap_or(0)
    }

    pub(super) fn entry(&self) -> Option<Entry<'_>> {
        self.entries().get(self.entry_position()).copied()
    }

    /// The selected metric on the whole suite.
    pub(super) fn overall(&self) -> Option<&Arc<Difference>> {
        let metric = &self.entry()?.difference.metric;
        self.comparison.as_ref()?.overall().find(|overall| overall.metric == *metric)
    }

    /// The metadata keys, those that slice well first.
    pub(super) fn keys(&self) -> Vec<&str> {
        let Some(comparison) = &self.comparison else { return Vec::new() };
        let (slicing, naming) = comparison.pairing.slicing_keys();
        if self.view == View::Slices { slicing } else { [slicing, naming].concat() }
    }

    /// The chosen key, or else one that a rule slices by, or else the first.
    pub(super) fn key(&self) -> Option<&str> {
        let rules = &self.comparison.as_ref()?.policy.rules;
        let ruled =
            rules.iter().find_map(|rule| if let Scope::Slice { key, .. } = &rule.scope { Some(key) } else { None });
        let keys = self.keys();
        let preferred = self.key.iter().chain(ruled).find_map(|wanted| keys.iter().find(|key| *key == wanted));
        preferred.or(keys.first()).copied()
    }

    /// The slices on screen, which may be of older evidence while newer ones are computed.
    pub(super) fn slices(&self) -> &[Arc<Difference>] {
        let wanted = self.overall().map(|overall| (&overall.metric.name, overall.metric.is_relative)).zip(self.key());
        match self.derived.slices.latest() {
            Some(((overall, key), slices))
                if wanted == Some(((&overall.metric.name, overall.metric.is_relative), key)) =>
            {
                slices
            }
            _ => &[],
        }
    }

    pub(super) fn slice_position(&self) -> usize {
        self.slices().iter().position(|slice| Some(&slice.scope) == self.slice.as_ref()).unwrap_or(0)
    }

    /// What the present view is about: a slice, or else the selected rule's difference.
    pub(super) fn focus(&self) -> Option<&Arc<Difference>> {
        match self.view {
            View::Slices => self.slices().get(self.slice_position()),
            View::Cases if self.in_slice => self.slices().get(self.slice_position()),
            _ => self.entry().map(|entry| entry.difference),
        }
    }

    /// The chosen judged score, or else the selected rule's, or else the first.
    pub(super) fn judged(&self) -> Option<&Judged> {
        let all = &self.comparison.as_ref()?.judged;
        let selected = self.entry().map(|entry| entry.difference.metric.measure.field());
        let mut wanted = self.judged_score.as_deref().into_iter().chain(selected);
        wanted.find_map(|wanted| all.iter().find(|judged| judged.metric() == wanted)).or(all.first())
    }

    /// Its audit's families, the worst first.
    pub(super) fn families(&self) -> Vec<&FamilyAudit> {
        let mut families: Vec<_> =
            self.judged().and_then(|judged| judged.audit.as_ref()).iter().flat_map(|audit| &audit.families).collect();
        families.sort_by(|a, b| b.state.cmp(&a.state).then(b.rate().total_cmp(&a.rate())));
        families
    }

    pub(super) fn disagreements(&self) -> &[Disagreement] {
        let audit = self.judged().and_then(|judged| judged.audit.as_ref());
        audit
            .zip(self.families().get(self.family).copied())
            .map_or(&[], |(audit, family)| audit.agreement.disagreements_in(&family.family))
    }

    /// The list that case keys and an open case belong to.
    pub(super) fn case_list(&self) -> &CaseList {
        if self.view == View::Overview { &self.discordant } else { &self.cases }
    }

    /// The list that the arrow keys move in.
    pub(super) fn active_list(&self) -> List {
        match (&self.mode, self.view) {
            (Mode::Help | Mode::Notes, _) => List::Sheet,
            (Mode::Choosing(_), _) => List::Choices,
            _ if self.page.is_some() => List::Page,
            (_, View::Overview) if self.in_cases_pane => List::Discordant,
            (_, View::Overview | View::Plan) => List::Rules,
            (_, View::Cases) => List::Cases,
            (_, View::Slices) => List::Slices,
            (_, View::Judges) if self.in_cases_pane => List::Disagreements,
            (_, View::Judges) => List::Families,
        }
    }

    pub(super) fn place(&self) -> keys::Places {
        if self.page.is_some() {
            keys::CASE
        } else {
            [keys::OVERVIEW, keys::CASES, keys::SLICES, keys::PLAN, keys::JUDGES][self.view as usize]
        }
    }

    /// The filters worth offering: the rarer ones only where they keep something.
    pub(super) fn filters(&self) -> Vec<Filter> {
        use Filter::*;
        let offered = |&filter: &Filter| {
            !matches!(filter, Partial | Excluded | Flaky | Changed)
                || filter == self.filter
                || self.focus().is_some_and(|difference| filter.count(difference) > 0)
        };
        [Discordant, Regressed, Improved, Missing, Partial, Excluded, Flaky, Changed, All]
            .into_iter()
            .filter(offered)
            .collect()
    }

    /// Of the discordant cases, it is the regressions whose source people want to know.
    pub(super) fn breakdown_filter(&self) -> Filter {
        let has_regressions = self.focus().is_some_and(|difference| Filter::Regressed.count(difference) > 0);
        if self.filter == Filter::Discordant && has_regressions { Filter::Regressed } else { self.filter }
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_trouble: false });
    }

    pub(super) fn complain(&mut self, problem: &Problem) {
        self.notice = Some(Notice { text: format!("{}; {}", problem.headline(), problem.mend), is_trouble: true });
    }
}
