//! Everything that is computed from the state. After each event the state says what it wants, by key, so nothing
//! has to be invalidated by hand.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use ratatui::text::Line;

use super::action::View;
use super::cursor::Query;
use super::draft::{Saved, Saving};
use super::profile::{Breakdown, Profile};
use super::state::{Explorer, Subject};
use super::task::{Job, Lane, Same, Task};
use super::{Effect, view};
use crate::base::pairs::{Audited, Sides};
use crate::base::problem::Problem;
use crate::cases::{self, Filter, Listing, Matches, Order};
use crate::compare::{Comparison, Difference};
use crate::judge::{Agreement, AttachedEvidence};
use crate::pairing::{Case, Pairing, Unknowns};
use crate::plan::{MissingCost, Plan, Power};
use crate::policy::{Declaration, Judging, Policy, Refusal};
use crate::report::listing::{self, Format};
use crate::run::{Row, Run};
use crate::stats::{Interval, Method};
use crate::{grading, read};

const CURVE_POINTS: u64 = 24;

#[derive(Clone, PartialEq)]
pub struct Export {
    pub path: PathBuf,
    pub format: Format,
    pub difference: Same<Difference>,
    pub listing: Same<Listing>,
}

/// A comparison, a refusal, or both: with no earlier result to keep, a refused policy still shows the differences.
type Decided = (Option<Arc<Comparison>>, Option<Refusal>);
type EvidenceKey = (Judging, BTreeMap<String, Declaration>, u64);
type Previews = HashMap<Case, Result<String, Problem>>;
type PageKey = (Same<Difference>, Case, u16, Option<Same<Matches>>);

#[derive(Default)]
pub struct Derived {
    /// How often the runs have changed, and which of those changes is being read.
    pub run_changes: u64,
    reading: u64,
    pub runs: Task<u64, Result<Sides<Arc<Run>>, Problem>>,
    /// The policy's `judges:` with what its files hold, and their paths.
    evidence: Task<EvidenceKey, (Result<AttachedEvidence, Problem>, Vec<PathBuf>)>,
    watched: BTreeSet<PathBuf>,
    comparison: Task<(Sides<Same<Run>>, (Policy, AttachedEvidence)), Decided>,
    pub plan: Task<Same<Comparison>, Plan>,
    /// The selected rule's power, with its curve.
    pub curve: Task<(Same<Plan>, String), Option<Power>>,
    /// Every open rule's power.
    pub powers: Task<Same<Plan>, Plan>,
    pub what_if: Task<Same<Difference>, Vec<(Method, Interval)>>,
    pub missing_cost: Task<(Same<Comparison>, usize), MissingCost>,
    pub slices: Task<(Same<Difference>, String), Vec<Arc<Difference>>>,
    pub matches: Task<(Same<Pairing>, String), Result<Arc<Matches>, Problem>>,
    pub previews: Task<(Same<Pairing>, Vec<Case>), Previews>,
    pub profile: Task<Same<Difference>, Profile>,
    pub breakdown: Task<(Same<Difference>, Filter, String), Breakdown>,
    pub page: Task<PageKey, Vec<Line<'static>>>,
    pub dispute: Task<(Same<Agreement>, Audited<Row>, u16), Vec<Line<'static>>>,
    /// Writes that were asked for, each numbered so that asking again is a new job.
    pub saving: Option<(u64, Saving)>,
    pub exporting: Option<(u64, Export)>,
    pub writes: u64,
    save: Task<(u64, Saving), Saved>,
    export: Task<(u64, Export), Result<(), Problem>>,
}

impl Explorer {
    /// What is being worked on, the weightiest first, with how far it has come.
    pub fn activity(&self) -> Option<(&'static str, f64)> {
        let derived = &self.derived;
        let all = [
            ("reading the runs", derived.runs.progress().or(derived.evidence.progress())),
            ("comparing", derived.comparison.progress()),
            ("saving", derived.save.progress()),
            ("exporting", derived.export.progress()),
            ("searching", derived.matches.progress()),
            ("slicing", derived.slices.progress()),
            ("listing", self.cases.progress().or(self.discordant.progress())),
            ("reading texts", derived.page.progress().or(derived.dispute.progress()).or(derived.previews.progress())),
            ("charting", derived.profile.progress().or(derived.breakdown.progress())),
            ("planning", derived.plan.progress().or(derived.missing_cost.progress()).or(derived.what_if.progress())),
            ("working out chances", derived.curve.progress().or(derived.powers.progress())),
        ];
        all.into_iter().find_map(|(doing, share)| Some((doing, share?)))
    }

    pub(super) fn matches(&self) -> Option<&Arc<Matches>> {
        self.derived.matches.current()?.as_ref().as_ref().ok()
    }

    /// Takes in whatever has been finished.
    pub(super) fn collect(&mut self) {
        if let Some(read) = self.derived.runs.collect() {
            self.unreadable = read.as_ref().as_ref().err().cloned();
            self.runs = read.as_ref().clone().ok().or(self.runs.take());
        }
        if let Some(attached) = self.derived.evidence.collect() {
            self.unattached = attached.0.as_ref().err().cloned();
            let new: Vec<_> =
                attached.1.iter().filter(|&path| self.derived.watched.insert(path.clone())).cloned().collect();
            self.effects.extend((!new.is_empty()).then_some(Effect::Watch(new)));
        }
        if let Some(decided) = self.derived.comparison.collect() {
            let (comparison, refusal) = (*decided).clone();
            self.refused = refusal.map(|refusal| self.locate(refusal));
            comparison.into_iter().for_each(|comparison| self.show(comparison));
        }
        if let Some(saved) = self.derived.save.collect()
            && let Some((_, saving)) = self.derived.saving.take()
        {
            self.finish_saving(&saving, &saved);
        }
        if let Some(exported) = self.derived.export.collect()
            && let Some((_, export)) = self.derived.exporting.take()
        {
            match &*exported {
                Ok(()) => self.say(format!(
                    "Wrote {} to {}.",
                    crate::base::text::counted(export.listing.cases.len() as u64, "case"),
                    export.path.display()
                )),
                Err(problem) => {
                    self.quitting = false;
                    self.complain(problem);
                }
            }
        }
        if let Some(Err(problem)) = self.derived.matches.collect().as_deref() {
            self.complain(problem);
        }
        self.discordant.collect();
        if self.cases.collect() && self.seeking && self.matches().is_some() {
            self.seeking = false;
            self.go_to_match(0);
        }
        let derived = &mut self.derived;
        _ = (derived.plan.collect(), derived.curve.collect(), derived.powers.collect(), derived.what_if.collect());
        _ = (derived.missing_cost.collect(), derived.slices.collect(), derived.previews.collect());
        _ = (derived.profile.collect(), derived.breakdown.collect(), derived.page.collect(), derived.dispute.collect());
    }

    pub(super) fn locate(&self, refusal: Refusal) -> Problem {
        match &self.draft.file {
            Some(file) => file.locate(refusal),
            None => refusal.problem,
        }
    }

    fn show(&mut self, comparison: Arc<Comparison>) {
        let position = self.entry_position();
        let earlier = self.comparison.replace(comparison.clone());
        let states =
            earlier.iter().flat_map(|earlier| &earlier.decisions).map(|decision| (&decision.rule.id, decision.state));
        let states: HashMap<_, _> = states.collect();
        let changed = comparison.decisions.iter().filter_map(|decision| {
            Some((decision.rule.id.clone(), *states.get(&decision.rule.id).filter(|&&state| state != decision.state)?))
        });
        self.earlier_states = changed.collect();
        if self.opened_with.is_none() && !comparison.policy.is_absent() && !self.draft.is_unsaved() {
            self.opened_with = Some(comparison.policy.clone());
        }
        // When the selected rule is gone or renamed, the cursor stays where it was.
        if matches!(&self.subject, Some(Subject::Rule(id)) if self.draft.policy().rule(id).is_none()) {
            let entries = self.entries();
            self.subject = entries.get(position).or(entries.last()).map(|entry| entry.subject());
        } else if self.subject.is_none() {
            self.subject = comparison.decisions.first().map(|decision| Subject::Rule(decision.rule.id.clone()));
        }
    }

    /// Starts whatever the screen needs and lacks.
    pub(super) fn request(&mut self) {
        self.request_evidence();
        self.request_plans();
        self.request_lists();
        self.request_texts();
        self.request_writes();
    }

    fn start<const N: usize>(&mut self, jobs: [Option<Job>; N]) {
        self.effects.extend(jobs.into_iter().flatten().map(Effect::Run));
    }

    fn request_evidence(&mut self) {
        let derived = &mut self.derived;
        // A read is never cancelled for a newer one, or a large run that keeps growing would never be shown.
        if derived.runs.progress().is_none() {
            derived.reading = derived.run_changes;
        }
        let (paths, options) = (self.setup.runs.clone(), self.setup.options.clone());
        let read = derived.runs.want(Some(derived.reading), Lane::Reading, move |_, progress| {
            read::runs([&paths[0], &paths[1]], &options, progress)
        });

        let (policy, file) = (self.draft.policy(), self.draft.file.clone());
        let named = Some((policy.judges.clone(), policy.metrics.clone(), derived.reading))
            .filter(|key| !key.0.metrics.is_empty());
        self.unattached = self.unattached.take().filter(|_| named.is_some());
        let attach = derived.evidence.want(named.clone(), Lane::Reading, move |(judges, metrics, _), progress| {
            let (file, bare) = (
                file.expect("only a file can name judges"),
                Policy { judges: judges.clone(), metrics: metrics.clone(), ..Policy::default() },
            );
            let paths = grading::evidence_paths(&bare, &file);
            (grading::read_evidence(&bare, &file, progress), paths)
        });
        // Evidence that cannot be read is left off, and then its rules block.
        let evidence = derived.evidence.current().and_then(|read| read.0.clone().ok()).unwrap_or_default();
        let runs = self.runs.as_ref().filter(|_| self.draft.is_read() && derived.evidence.progress().is_none());
        let runs =
            runs.map(|runs| Sides::from_fn(|side| Same::of(&runs[if self.swapped { side.other() } else { side }])));
        let earlier = self.comparison.clone();
        let decide = derived.comparison.want(
            runs.zip(Some((policy, evidence))),
            Lane::Deciding,
            move |(runs, (policy, evidence)), _| {
                let runs = runs.clone().map(|run| run.0);
                match Comparison::with_evidence(&runs, policy.clone(), evidence.clone(), earlier.as_deref()) {
                    Ok(comparison) => (Some(Arc::new(comparison)), None),
                    Err(refusal) if earlier.is_some() => (None, Some(refusal)),
                    Err(refusal) => (Comparison::new(&runs, Policy::default(), None).ok().map(Arc::new), Some(refusal)),
                }
            },
        );
        self.start([read, attach, decide]);
    }

    fn request_plans(&mut self) {
        let comparison = self.comparison.as_ref().map(Same::of);
        let (plans, entry) = (matches!(self.view, View::Overview | View::Plan), self.entry());
        let rule = entry.and_then(|entry| entry.decision).map(|decision| decision.rule.id.clone());
        let difference = entry.filter(|_| self.view == View::Plan).map(|entry| Same::of(entry.difference));
        let shows_missing =
            self.view == View::Cases && !self.in_slice && matches!(self.filter, Filter::Missing | Filter::Partial);
        let has_cost = entry.is_some_and(|entry| entry.decision.is_some() && entry.difference.has_unknowns());
        let costed = comparison.clone().zip(Some(self.entry_position())).filter(|_| shows_missing && has_cost);

        let derived = &mut self.derived;
        let advise = derived
            .plan
            .want(comparison.clone().filter(|_| plans), Lane::Listing, |found, progress| Plan::new(found, progress));
        let plan = derived.plan.current().map(Same::of);
        let (for_curve, for_powers) = (comparison.clone(), comparison);
        let curve = derived.curve.want(plan.clone().zip(rule), Lane::Lengthy, move |(plan, rule), progress| {
            plan.rule(rule)?.power(&for_curve?.policy, CURVE_POINTS, progress)
        });
        let every_rule = plan.filter(|_| {
            self.view == View::Plan && derived.curve.progress().is_none() || derived.powers.progress().is_some()
        });
        let powers = derived.powers.want(every_rule, Lane::Listing, move |plan, progress| {
            for_powers
                .iter()
                .fold(Plan::clone(plan), |plan, comparison| plan.with_power(&comparison.policy, 0, progress))
        });
        let what_if = derived.what_if.want(difference, Lane::Listing, |difference, _| {
            let others = difference.other_methods().into_iter();
            others.map(|(method, methods)| (method, difference.interval_if(methods, Unknowns::Bounded))).collect()
        });
        let cost = derived.missing_cost.want(costed, Lane::Listing, |(comparison, position), _| {
            MissingCost::of(&comparison.decisions[*position], &comparison.policy)
        });
        self.start([advise, curve, powers, what_if, cost]);
    }

    fn request_lists(&mut self) {
        let in_view = |view: View| self.view == view;
        let (in_overview, in_cases) = (in_view(View::Overview), in_view(View::Cases));
        let key = self.key().map(String::from);
        let sliced = self.overall().filter(|_| in_view(View::Slices) || in_cases && self.in_slice).map(Same::of);
        let slices = self
            .derived
            .slices
            .want(sliced.zip(key.clone()), Lane::Listing, |(overall, key), progress| overall.by_slice(key, progress));
        let searched =
            self.comparison.as_ref().map(|comparison| Same::of(&comparison.pairing)).zip(self.search.clone());
        let search = self.derived.matches.want(searched, Lane::Lengthy, |(pairing, text), progress| {
            Matches::find(pairing, text, progress).map(Arc::new)
        });

        let focus = self.focus().map(Same::of);
        let query =
            |filter, order, matches| focus.clone().map(|difference| Query { difference, filter, order, matches });
        let discordant =
            self.discordant.want(query(Filter::Discordant, Order::default(), None).filter(|_| in_overview));
        let cases =
            self.cases.want(query(self.filter, self.order.clone(), self.matches().map(Same::of)).filter(|_| in_cases));
        let charted = focus.filter(|focus| in_cases || in_overview && !focus.metric.is_rate());
        let profile = self.derived.profile.want(charted, Lane::Listing, |difference, _| Profile::of(difference));
        let listed = self
            .cases
            .shown()
            .zip(key)
            .map(|((difference, _), key)| (Same::of(difference), self.breakdown_filter(), key));
        let breakdown = self
            .derived
            .breakdown
            .want(listed, Lane::Listing, |(difference, filter, key), _| Breakdown::of(difference, *filter, key));
        self.start([slices, search, discordant, cases, profile, breakdown]);
    }

    fn request_texts(&mut self) {
        let (list, area) = (self.case_list(), self.screen.area);
        // A screenful on both sides of the cursor and some more, moving in strides, so that scrolling finds them ready.
        const STRIDE: usize = 32;
        let nearby = list.shown().map(|(difference, listing)| {
            let (centre, reach) = (list.position / STRIDE * STRIDE, usize::from(area.height) + 2 * STRIDE);
            (
                Same::of(&difference.pairing),
                listing.cases.iter().take(centre + reach).skip(centre.saturating_sub(reach)).copied().collect(),
            )
        });
        let open = list.selected().filter(|_| self.page.is_some());
        let open =
            open.map(|(difference, case)| (Same::of(difference), case, area.width, self.matches().map(Same::of)));
        let previews = self.derived.previews.want(nearby, Lane::Deciding, |(pairing, nearby), progress| {
            let wanted = nearby.iter().take_while(|_| !progress.is_cancelled());
            wanted.map(|&case| (case, cases::input_preview(pairing, case, 300))).collect()
        });
        let page = self.derived.page.want(open, Lane::Deciding, |(difference, case, width, matches), _| {
            view::case_page(difference, *case, *width, matches.as_ref().map(|matches| &matches.pattern))
        });
        let agreement = self.judged().and_then(|judged| judged.audit.as_ref()).map(|audit| Same::of(&audit.agreement));
        let disputed = (self.view == View::Judges && self.page.is_some())
            .then(|| self.disagreements().get(self.disagreement).cloned())
            .flatten();
        let key = agreement.zip(disputed.as_ref()).map(|(agreement, case)| (agreement, case.rows, area.width));
        let dispute = self.derived.dispute.want(key, Lane::Deciding, move |(agreement, _, width), _| {
            disputed.map_or(Vec::new(), |case| view::dispute_page(agreement, &case, *width))
        });
        self.start([previews, page, dispute]);
    }

    fn request_writes(&mut self) {
        let (derived, path) = (&mut self.derived, self.setup.policy.clone().unwrap_or_default());
        let save =
            derived.save.want(derived.saving.clone(), Lane::Deciding, move |(_, saving), _| saving.write_to(&path));
        let export = derived.export.want(derived.exporting.clone(), Lane::Lengthy, |(_, export), _| {
            let Export { path, format, difference, listing } = export;
            let written =
                crate::write::save::create(path, |out| listing::export(difference, &listing.cases, *format, out));
            written.map_err(|error| Problem::io("write", &error).in_file(path.display()))
        });
        self.start([save, export]);
    }
}
