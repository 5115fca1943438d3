//! Finding the notes of a comparison.

mod note;
mod on_cases;
mod on_metrics;

pub use note::{InferredGroups, JudgeNote, MetricNote, Note, PastMismatch};

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::decision::Decision;
use super::difference::Difference;
use super::judged::Judged;
use crate::pairing::Pairing;
use crate::policy::{Kind, Policy};

pub fn of(
    pairing: &Pairing,
    differences: &[Arc<Difference>],
    decisions: &[Decision],
    judged: &[Judged],
    policy: &Policy,
) -> Vec<Note> {
    let mut notes = on_cases::of(pairing, decisions);
    notes.extend(differences.iter().flat_map(|difference| on_metrics::of(difference, judged, policy)));
    let asking = |wanted: fn(Kind) -> bool| {
        let rules = policy.rules.iter().filter(|rule| wanted(rule.kind));
        rules.map(|rule| (&rule.metric, &rule.scope)).collect::<BTreeSet<_>>()
    };
    let opposed = &asking(|kind| kind == Kind::Superiority) & &asking(|kind| matches!(kind, Kind::Equivalence { .. }));
    notes.extend(opposed.into_iter().map(|(metric, _)| Note::OppositeQuestions { metric: metric.clone() }));

    // A column's mean, its quantiles and its slices find many of the same notes.
    let mut seen = HashMap::<_, Vec<_>>::new();
    notes.retain(|note| {
        let name = if let Note::About { name, .. } = note { Some(name.clone()) } else { None };
        let alike = seen.entry(name).or_default();
        let is_new = !alike.contains(note);
        alike.extend(is_new.then(|| note.clone()));
        is_new
    });
    notes
}
