//! What the outputs show of the scores: a scorer that drifted, and failed requests that a tool scored as answers.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::naming::TRANSCRIPTS;
use super::pairing::{BASELINE, BLOCK, CANDIDATE, Case, Pairing};
use super::pairs::Pairs;
use crate::run::{Cell, Row, Run};
use crate::stats::sign_test;

/// An attempt of each run at one case, with the same output and the same transcript.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twins {
    case: Case,
    rows: [Row; 2],
}

/// In the order of the cases. No attempt is in two, since that would favour the side with more replicates.
pub(super) fn twins(pairing: &Pairing) -> Vec<Twins> {
    if !pairing.runs.iter().all(|run| run.rows.has_outputs()) {
        return Vec::new();
    }
    let in_block = |first: Case| {
        let cases: Vec<_> = (first..pairing.len() as Case).take(BLOCK).collect();
        let mut found = Vec::new();
        if pairing.has_replicates() {
            cases.iter().for_each(|&case| add_replicated_twins(pairing, case, &mut found));
            return found;
        }
        let rows = [CANDIDATE, BASELINE].map(|side| pairing.first_rows(&cases, side));
        let [ours, theirs] = [CANDIDATE, BASELINE].map(|side| {
            let mut outputs = [None; BLOCK];
            pairing.runs[side].rows.gather_outputs(&rows[side], &mut outputs);
            outputs
        });
        let same = cases.iter().enumerate().filter(|&(index, _)| {
            ours[index].is_some_and(|output| Some(output) == theirs[index] && !output.is_of_nothing())
        });
        found.extend(same.map(|(index, &case)| Twins { case, rows: [rows[CANDIDATE][index], rows[BASELINE][index]] }));
        found
    };
    pairing.cases().into_par_iter().step_by(BLOCK).flat_map_iter(in_block).collect()
}

fn add_replicated_twins(pairing: &Pairing, case: Case, found: &mut Vec<Twins>) {
    let [ours, theirs] = [CANDIDATE, BASELINE].map(|side| {
        let rows = &pairing.runs[side].rows;
        let attempt = |&row: &Row| {
            let output = rows.output(row).filter(|output| !output.is_of_nothing())?;
            Some((output.bits(), rows.transcript(row).map(|transcript| transcript.bits()), row))
        };
        let mut attempts: Vec<_> = pairing.rows(case, side).iter().filter_map(attempt).collect();
        attempts.sort_by_key(|&(output, transcript, _)| (output, transcript));
        attempts
    });
    let (mut ours, mut theirs) = (&ours[..], &theirs[..]);
    while let Some((one, other)) = ours.first().zip(theirs.first()) {
        let order = one.0.cmp(&other.0).then(one.1.zip(other.1).map_or(std::cmp::Ordering::Equal, |(a, b)| a.cmp(&b)));
        found.extend(order.is_eq().then_some(Twins { case, rows: [one.2, other.2] }));
        (ours, theirs) = (&ours[usize::from(order.is_le())..], &theirs[usize::from(order.is_ge())..]);
    }
}

/// A transcript that only one run records is no difference.
fn transcripts_differ(runs: [&Run; 2], rows: [Row; 2]) -> bool {
    let digests = [CANDIDATE, BASELINE].map(|side| runs[side].rows.transcript(rows[side]));
    let labels_differ = |key: &&str| {
        let [ours, theirs] = [CANDIDATE, BASELINE].map(|side| runs[side].rows.metadata().get(*key)?.get(rows[side]));
        ours.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs)
    };
    digests[0].zip(digests[1]).is_some_and(|(ours, theirs)| ours != theirs) || TRANSCRIPTS.iter().any(labels_differ)
}

/// Identical outputs whose scores lean one way, as one scorer's would not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drift {
    /// The units on which the candidate's score is the higher, and those on which it is the lower.
    pub rose: u64,
    pub fell: u64,
}

impl Drift {
    const SIGNIFICANCE: f64 = 0.01;

    /// Each unit counts once, by its first twins that differ. That choice does not look at which way they differ.
    pub(super) fn of(pairs: Pairs) -> Option<Self> {
        let (pairing, mut drift) = (pairs.pairing, Self { rose: 0, fell: 0 });
        let mut counted = FixedBitSet::with_capacity(pairing.len());
        for &Twins { case, rows } in &pairing.twins {
            let cells = [CANDIDATE, BASELINE].map(|side| pairs.cell(side, rows[side]));
            let [Cell::Value(ours), Cell::Value(theirs)] = cells else { continue };
            // A table may round a score that JSON holds in full.
            let is_same = (ours - theirs).abs() <= 1e-9 * ours.abs().max(1.0);
            if is_same
                || pairing.is_changed(case)
                || transcripts_differ(pairing.runs.each_ref().map(|run| &**run), rows)
            {
                continue;
            }
            let unit = pairing.groups.as_ref().map_or(case, |groups| groups.firsts[case as usize]);
            if !counted.put(unit as usize) {
                *(if ours > theirs { &mut drift.rose } else { &mut drift.fell }) += 1;
            }
        }
        (sign_test(drift.rose, drift.fell) <= Self::SIGNIFICANCE).then_some(drift)
    }
}

/// The rows of one run that are taken for failed requests: its tool scores those as empty outputs, and the other run
/// does not show that the case has an empty answer.
pub(super) fn outages(pairing: &Pairing, side: usize) -> FixedBitSet {
    if !pairing.runs[side].header.facts.empty_output_may_be_outage {
        return FixedBitSet::new();
    }
    let is_empty = |side: usize, row: Row| {
        let rows = &pairing.runs[side].rows;
        rows.output(row).is_some_and(|output| output.is_of_nothing()) && rows.errors.get(row).is_none()
    };
    let failed = |case| {
        let is_empty_in_both = move || pairing.rows(case, 1 - side).iter().any(|&row| is_empty(1 - side, row));
        pairing.rows(case, side).iter().filter(move |&&row| is_empty(side, row) && !is_empty_in_both())
    };
    pairing.cases().flat_map(failed).map(|&row| row as usize).collect()
}
