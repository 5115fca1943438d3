//! The engine: two runs and a policy in, one [`Comparison`] out. It does no I/O, and every view renders that value.

mod audit;
mod catalog;
mod criterion;
mod crossing;
mod decision;
mod difference;
mod evidence;
mod family;
mod fit;
mod groups;
mod guard;
mod id;
mod judge_notes;
mod judges;
mod metric;
mod naming;
mod notes;
mod pairing;
mod pairs;
mod reason;
mod slicing;
mod summary;

use std::collections::HashMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rayon::prelude::*;

pub use audit::{Audit, FamilyAudit};
pub use criterion::Criterion;
pub use crossing::{Crossing, digest_of_grades};
pub use decision::{Action, Decision, Gate};
pub use difference::{Difference, Methods};
pub use evidence::Unknowns;
pub use groups::GroupSizes;
pub use guard::{Judged, Objections};
pub use judges::{Graded, JudgeCheck, JudgeMismatch, judge_changes};
pub use metric::{Measure, Metric, Statistic, Unit};
pub use naming::Hint;
pub use pairing::{BASELINE, CANDIDATE, Case, Pairing, ROLES};
pub use pairs::{Outcome, Pair, Pairs, Reading, Side, Void};
pub use reason::Reason;
pub use slicing::{Slice, Slicing};
pub use summary::Counts;

use crate::policy::{Policy, Refusal, Scope};
use crate::run::Run;
use difference::Question;

#[derive(Debug)]
pub struct Comparison {
    pub policy: Policy,
    pub pairing: Arc<Pairing>,
    /// Every metric on the whole suite, then each slice that a rule names.
    pub differences: Vec<Arc<Difference>>,
    /// One a rule, in the policy's order.
    pub decisions: Vec<Decision>,
    /// Each score that a judge graded, with its audit and its migration note.
    pub judged: Vec<Judged>,
    pub gate: Gate,
    /// Cases paired on at least one metric.
    pub paired_cases: u64,
    pub notes: Vec<String>,
}

impl Comparison {
    /// `runs` are the candidate and the baseline. Whatever `earlier` worked out that still holds is reused, so a
    /// change of margin computes no interval.
    pub fn new(runs: &[Arc<Run>; 2], policy: Policy, earlier: Option<&Self>) -> Result<Self, Refusal> {
        let metrics = fit::metrics(runs, &policy)?;
        guard::check_names(runs, &policy)?;
        let judged_earlier = earlier.map_or(&[][..], |earlier| &earlier.judged);
        let earlier = earlier.filter(|earlier| earlier.pairing.is_of(runs, &policy.pairing));
        let pairing = match earlier {
            Some(earlier) => earlier.pairing.clone(),
            None => Arc::new(Pairing::new(runs, &policy.pairing)?),
        };

        let global = metrics.keys().map(|name| (name, &Scope::Global));
        let subjects = global.chain(policy.rules.iter().map(|rule| (&rule.metric, &rule.scope)));
        let questions: IndexMap<_, _> = subjects
            .map(|(name, scope)| ((name, scope), Question::new(metrics[name].clone(), scope.clone(), &policy)))
            .collect();
        let known = earlier.iter().flat_map(|earlier| &earlier.differences);
        let known: HashMap<_, _> = known.map(|known| ((&known.metric.name, &known.scope), known)).collect();
        let answer = |index| {
            let (subject, question) = questions.get_index(index).expect("in range");
            match known.get(subject).filter(|known| known.answers(question)) {
                Some(&known) => Ok(known.clone()),
                None => Difference::new(&pairing, question.clone()).map(Arc::new),
            }
        };
        let differences: Vec<_> = (0..questions.len()).into_par_iter().with_max_len(1).map(answer).collect();
        let differences = differences.into_iter().collect::<Result<Vec<_>, _>>()?;

        let overall = differences.iter().filter(|difference| difference.scope == Scope::Global);
        let judged = Judged::all(overall.clone(), &policy, judged_earlier);
        let decide = |rule| {
            let subject = questions.get_index_of(&subject_of(rule)).expect("every rule was asked about");
            Decision::new(rule, &differences[subject], &judged, &policy)
        };
        let mut decisions: Vec<_> = policy.rules.iter().map(decide).collect();
        family::correct(&mut decisions, &policy);

        let mut paired = FixedBitSet::new();
        overall.for_each(|difference| paired.union_with(&difference.paired_cases));
        Ok(Self {
            gate: Gate::of(&decisions),
            paired_cases: paired.count_ones(..) as u64,
            notes: notes::of(&pairing, &differences, &judged, &policy),
            judged,
            policy,
            pairing,
            differences,
            decisions,
        })
    }

    pub fn runs(&self) -> &[Arc<Run>; 2] {
        &self.pairing.runs
    }

    /// The differences on the whole suite.
    pub fn overall(&self) -> impl Iterator<Item = &Arc<Difference>> {
        self.differences.iter().filter(|difference| difference.scope == Scope::Global)
    }

    /// The whole-suite difference of any metric that the runs have, whether or not it is shown by default.
    pub fn difference(&self, metric: &str) -> Result<Arc<Difference>, Refusal> {
        if let Some(shown) = self.overall().find(|difference| difference.metric.name == metric) {
            return Ok(shown.clone());
        }
        let metric = catalog::Catalog::new(self.runs(), &self.policy).metric(metric)?;
        let question = Question::new(metric, Scope::Global, &self.policy);
        Ok(Arc::new(Difference::new(&self.pairing, question)?))
    }

    /// What the audit of its judge holds against the rules on a difference.
    pub fn objections(&self, difference: &Difference) -> Objections {
        Objections::to(difference, &self.judged, &self.policy)
    }

    /// Fails, suggesting the nearest, unless some case is in `scope`.
    pub fn check_scope(&self, scope: &Scope) -> Result<(), crate::problem::Problem> {
        fit::known_slice(self.runs(), scope, &Default::default()).map_err(|refusal| refusal.problem)
    }

    /// `sha256:` and a digest of the evidence that was compared and of the policy's meaning.
    pub fn id(&self) -> String {
        id::of(self)
    }
}

fn subject_of(rule: &crate::policy::Rule) -> (&String, &Scope) {
    (&rule.metric, &rule.scope)
}
