//! The scores that a judge graded, each with its audit and its migration note.

use std::sync::Arc;

use super::difference::Difference;
use crate::judge::{Audit, Migration, Objections};
use crate::metric::Measure;
use crate::policy::Policy;

/// A score that a judge graded, or that the policy's `judges:` names.
#[derive(Clone, Debug)]
pub struct Judged {
    /// On the whole suite. Its `judges` say who graded each side, and what differs.
    pub difference: Arc<Difference>,
    pub audit: Option<Arc<Audit>>,
    pub migration: Option<Arc<Migration>>,
}

impl Judged {
    /// One for each such score. An audit that `earlier` decided under the same bars and level is reused.
    pub(crate) fn all<'a>(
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

/// What the audit of its judge holds against the rules on a difference.
pub(crate) fn objections(difference: &Difference, judged: &[Judged], policy: &Policy) -> Objections {
    let Measure::Score(score) = &difference.metric.measure else { return Objections::default() };
    let audit = judged.iter().find(|judged| judged.metric() == score).and_then(|judged| judged.audit.as_deref());
    Objections::new(score, &difference.judges, audit, difference.evidence.as_deref(), policy)
}
