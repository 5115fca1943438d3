//! What a judge's audit allows the rules on its score to conclude.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::audit::Audit;
use super::difference::Difference;
use super::judges::{Graded, judge_changes};
use super::metric::Measure;
use super::pairing::CANDIDATE;
use super::reason::Reason;
use crate::policy::{Evidence, KeyPath, Migration, Policy, Refusal};
use crate::problem::suggest;
use crate::run::Run;

/// A score that a judge graded, or that the policy's `judges:` names.
#[derive(Clone, Debug)]
pub struct Judged {
    /// On the whole suite. Its `judges` say who graded each side, and what differs.
    pub difference: Arc<Difference>,
    pub audit: Option<Arc<Audit>>,
    pub migration: Option<Arc<Migration>>,
}

/// Why the rules on a difference may not rest on their judge.
#[derive(Clone, Debug, Default)]
pub struct Objections {
    /// The policy wants an audit or a note, and none is at hand.
    pub lacks_evidence: bool,
    /// Families that the audited judge graded, and that have no reference labels.
    pub unlabelled: BTreeSet<String>,
    /// Families that it graded, and that did not PASS.
    pub below_bar: BTreeSet<String>,
    /// Families graded by a judge that is neither the audited one nor their fallback.
    pub unaudited: BTreeSet<String>,
    /// How those judges differ from the audited one.
    pub changes: BTreeSet<String>,
}

impl Judged {
    /// One for each such score. An audit that `earlier` decided under the same bars and level is reused.
    pub(super) fn all<'a>(
        overall: impl Iterator<Item = &'a Arc<Difference>>,
        policy: &Policy,
        earlier: &[Self],
    ) -> Vec<Self> {
        let judged = |difference: &Arc<Difference>| {
            let (name, evidence) = (difference.metric.measure.field(), difference.evidence.as_deref());
            let rules = policy.judges.metrics.get(name);
            if difference.metric.name != name
                || difference.metric.is_relative
                || rules.is_none() && difference.judges.judges.is_empty()
            {
                return None;
            }
            let agreement = evidence.and_then(|evidence| evidence.agreement.as_ref());
            let audit = rules.and_then(|rules| rules.audit.as_ref()).zip(agreement).map(|(rules, agreement)| {
                let known = earlier.iter().flat_map(|judged| &judged.audit).find(|known| {
                    Arc::ptr_eq(&known.agreement, agreement)
                        && known.bars == rules.bars
                        && known.alpha == policy.alpha()
                });
                let decide = || Arc::new(Audit::new(agreement.clone(), rules.bars.clone(), policy.alpha()));
                known.cloned().unwrap_or_else(decide)
            });
            let migration = evidence.and_then(|evidence| evidence.migration.clone());
            Some(Self { difference: difference.clone(), audit, migration })
        };
        overall.filter_map(judged).collect()
    }

    pub fn metric(&self) -> &str {
        &self.difference.metric.name
    }
}

impl Objections {
    pub fn to(difference: &Difference, judged: &[Judged], policy: &Policy) -> Self {
        let Measure::Score(name) = &difference.metric.measure else { return Self::default() };
        let audit = judged.iter().find(|judged| judged.metric() == name).and_then(|judged| judged.audit.as_deref());
        let (rules, check) = (policy.judges.metrics.get(name), &difference.judges);
        let wants_audit = rules.is_some_and(|rules| rules.audit.is_some())
            || policy.require_validated_evaluators && !check.judges.is_empty();
        let lacks_evidence = wants_audit && audit.is_none() || rules.is_some_and(|rules| rules.evidence.is_none());
        let mut objections = Self { lacks_evidence, ..Self::default() };
        let Some((audit, evidence)) = audit.zip(difference.evidence.as_deref()) else { return objections };
        // Across a migration the result is on the new judge's scale, so it is the new judge that must be trusted.
        for graded in &check.graded {
            let judge = if check.is_crossed() { &check.sides[CANDIDATE][0] } else { &graded.judge };
            objections.add(&Graded { judge: judge.clone(), ..graded.clone() }, audit, evidence);
        }
        objections
    }

    fn add(&mut self, Graded { family, judge, .. }: &Graded, audit: &Audit, evidence: &Evidence) {
        let audited = &audit.agreement.judge;
        let families = if judge == audited {
            match audit.family(family) {
                _ if audit.passes(family) => return,
                Some(_) => &mut self.below_bar,
                None => &mut self.unlabelled,
            }
        } else if evidence.is_fallback(audit.bars.of(family).fallback.as_ref(), judge.as_ref()) {
            return;
        } else {
            self.changes.extend(judge_changes([audited.as_ref(), judge.as_ref()]).iter().map(ToString::to_string));
            &mut self.unaudited
        };
        families.insert(family.clone());
    }

    pub(super) fn reasons(&self) -> [(Reason, bool); 3] {
        [
            (Reason::EvaluatorNotValidated, self.lacks_evidence || !self.unlabelled.is_empty()),
            (Reason::EvaluatorBelowPolicyBar, !self.below_bar.is_empty()),
            (Reason::EvaluatorRecalibrationRequired, !self.unaudited.is_empty()),
        ]
    }
}

/// A misspelt score would go unguarded, and a misspelt family would get the default bar.
pub(super) fn check_names(runs: &[Arc<Run>; 2], policy: &Policy) -> Result<(), Refusal> {
    let scores = || runs.iter().flat_map(|run| run.rows.scores().keys());
    for (name, rules) in &policy.judges.metrics {
        let at = KeyPath::top("judges").key(name);
        if !scores().any(|score| score == name) {
            let known: BTreeSet<_> = scores().collect();
            return Err(at.refuse(format!("neither run has a score `{name}`"), suggest(name, known)));
        }
        let agreement = rules.evidence.as_ref().and_then(|evidence| evidence.agreement.as_ref());
        let Some((audit, agreement)) = rules.audit.as_ref().zip(agreement) else { continue };
        let Some(key) = &audit.family else { continue };
        super::fit::known_key(runs, key, &at.key("audit").key("family"))?;
        let labels = || runs.iter().filter_map(|run| run.rows.metadata().get(key));
        let is_known =
            |family: &str| agreement.families.contains_key(family) || labels().any(|all| all.contains(family));
        if let Some(family) = audit.bars.families.keys().find(|family| !is_known(family)) {
            let known: BTreeSet<_> = labels().flat_map(|labels| labels.names()).collect();
            let what = format!("no case has `{family}` for `metadata.{key}`");
            return Err(at.key("families").key(family).refuse(what, suggest(family, known)));
        }
    }
    Ok(())
}
