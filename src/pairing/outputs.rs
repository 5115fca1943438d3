//! What the outputs show: the attempts that both runs answered alike, and failed requests that a tool scored as answers.
use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::matching::{BLOCK, Case, Matching};
use crate::base::pairs::{Side, Sides};
use crate::run::Row;

/// An attempt of each run at one case, with the same output and the same transcript.
#[derive(Clone, Copy, Debug)]
pub struct Twins {
    pub case: Case,
    pub rows: Sides<Row>,
}

/// In the order of the cases. No attempt is in two, since that would favour the side with more replicates.
pub fn twins(matching: &Matching) -> Vec<Twins> {
    if !matching.runs.iter().all(|run| run.rows.has_outputs()) {
        return Vec::new();
    }
    let in_block = |first: Case| {
        let cases: Vec<_> = (first..matching.len() as Case).take(BLOCK).collect();
        let mut found = Vec::new();
        if matching.has_replicates() {
            cases.iter().for_each(|&case| add_replicated_twins(matching, case, &mut found));
            return found;
        }
        let rows = Sides::from_fn(|side| matching.first_rows(&cases, side));
        let Sides { candidate: ours, baseline: theirs } = Sides::from_fn(|side| {
            let mut outputs = [None; BLOCK];
            matching.runs[side].rows.gather_outputs(&rows[side], &mut outputs);
            outputs
        });
        let same = cases.iter().enumerate().filter(|&(index, _)| {
            ours[index].is_some_and(|output| Some(output) == theirs[index] && !output.is_of_nothing())
        });
        found.extend(same.map(|(index, &case)| Twins {
            case,
            rows: Sides { candidate: rows.candidate[index], baseline: rows.baseline[index] },
        }));
        found
    };
    matching.cases().into_par_iter().step_by(BLOCK).flat_map_iter(in_block).collect()
}

fn add_replicated_twins(matching: &Matching, case: Case, found: &mut Vec<Twins>) {
    let Sides { candidate: ours, baseline: theirs } = Sides::from_fn(|side| {
        let rows = &matching.runs[side].rows;
        let attempt = |&row: &Row| {
            let output = rows.output(row).filter(|output| !output.is_of_nothing())?;
            Some((output.bits(), rows.transcript(row).map(|transcript| transcript.bits()), row))
        };
        let mut attempts: Vec<_> = matching.rows(case, side).iter().filter_map(attempt).collect();
        attempts.sort_by_key(|&(output, transcript, _)| (output, transcript));
        attempts
    });
    let (mut ours, mut theirs) = (&ours[..], &theirs[..]);
    while let Some((one, other)) = ours.first().zip(theirs.first()) {
        let order = one.0.cmp(&other.0).then(one.1.zip(other.1).map_or(std::cmp::Ordering::Equal, |(a, b)| a.cmp(&b)));
        found.extend(order.is_eq().then_some(Twins { case, rows: Sides { candidate: one.2, baseline: other.2 } }));
        (ours, theirs) = (&ours[usize::from(order.is_le())..], &theirs[usize::from(order.is_ge())..]);
    }
}

/// The rows of one run that are taken for failed requests: its tool scores those as empty outputs, and the other run
/// does not show that the case has an empty answer.
pub fn outages(matching: &Matching, side: Side) -> FixedBitSet {
    if !matching.runs[side].header.facts.empty_output_may_be_outage {
        return FixedBitSet::new();
    }
    let is_empty = |side: Side, row: Row| {
        let rows = &matching.runs[side].rows;
        rows.output(row).is_some_and(|output| output.is_of_nothing()) && rows.errors.get(row).is_none()
    };
    let failed = |case| {
        let is_empty_in_both = move || matching.rows(case, side.other()).iter().any(|&row| is_empty(side.other(), row));
        matching.rows(case, side).iter().filter(move |&&row| is_empty(side, row) && !is_empty_in_both())
    };
    matching.cases().flat_map(failed).map(|&row| row as usize).collect()
}
