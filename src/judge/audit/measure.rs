//! Setting a judge's verdicts against a reference's, case by case.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::agreement::{Agreement, AuditNote, Disagreement, family_of};
use super::counts;
use crate::base::pairs::Audited;
use crate::base::problem::Problem;
use crate::base::text::some_of;
use crate::judge::grades::{Grades, check_family_key, check_same_output};
use crate::judge::identity::{SERVED_MODEL, judge_changes};
use crate::judge::verdict::Verdict;
use crate::pairing::counterparts;
use crate::run::{Cell, Judge, Row, Run, StringColumn};
use crate::stats::Interval;

/// What an audit compares, and how.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub metrics: Audited<&'a str>,
    pub family_key: Option<&'a str>,
    pub tolerance: f64,
    /// Stands before any range that the runs declare.
    pub range: Option<Interval>,
}

/// One of the reference's cases.
struct Labelled<'a> {
    family: &'a str,
    judged_row: Option<Row>,
    reference_row: Row,
}

pub fn measure(runs: Audited<Arc<Run>>, terms: Terms) -> Result<Agreement, Problem> {
    let [judged, reference] =
        [Grades::new(&runs.judged, terms.metrics.judged)?, Grades::new(&runs.reference, terms.metrics.reference)?];
    check_family_key(terms.family_key, &[&runs.judged, &runs.reference])?;
    let mut notes = Vec::new();
    let cases = labelled(judged.run, reference, terms.family_key, &mut notes)?;
    let judge = audited_judge(Audited { judged, reference }, &cases)?;
    let range = range([judged, reference], terms)?;

    let (mut by_family, mut disagreements, mut unchecked) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), 0);
    let mut slices = BTreeMap::<_, [u64; 2]>::new();
    let sliced = if terms.family_key.is_none() { possible_families(&runs, terms) } else { BTreeSet::new() };
    for case in &cases {
        let rows = case.judged_row.map(|judged| Audited { judged, reference: case.reference_row });
        if let Some(rows) = rows
            && !Arc::ptr_eq(&runs.judged, &runs.reference)
        {
            unchecked += u64::from(!check_same_output([judged.run, reference.run], rows.into_array())?);
        }
        let verdicts = rows.and_then(|rows| {
            Some(alike(Audited { judged: judged.verdict(rows.judged)?, reference: reference.verdict(rows.reference)? }))
        });
        let differs = verdicts.as_ref().is_some_and(|both| counts::differ(both, terms.tolerance));
        for &key in &sliced {
            let both =
                case.judged_row.map(|row| (judged.run, row)).into_iter().chain([(reference.run, case.reference_row)]);
            let counts = slices.entry((key, family_of(Some(key), both))).or_default();
            *counts = [counts[0] + 1, counts[1] + u64::from(differs)];
        }
        if differs && let Some((rows, verdicts)) = rows.zip(verdicts.clone()) {
            disagreements.push(Disagreement {
                id: reference.run.rows.id(rows.reference).into(),
                family: case.family.into(),
                verdicts,
                rows,
            });
        }
        by_family.entry(case.family).or_default().push(verdicts);
    }
    disagreements.sort_by(|a, b| (&a.family, &a.id).cmp(&(&b.family, &b.id)));
    let is_numeric = !judged.are_labels() && !reference.are_labels();
    notes.extend((unchecked > 0).then_some(AuditNote::WithoutOutput(unchecked)));
    notes.extend((is_numeric && range.is_none()).then_some(AuditNote::NoRange));
    let tally = |verdicts: &[_]| counts::of(verdicts, terms.tolerance, is_numeric, range);
    Ok(Agreement {
        metrics: terms.metrics.map(String::from),
        judge,
        family_key: terms.family_key.map(String::from),
        families: by_family.iter().map(|(&family, verdicts)| (family.into(), tally(verdicts))).collect(),
        overall: tally(&by_family.into_values().flatten().collect::<Vec<_>>()),
        slices: slices.into_iter().map(|((key, value), counts)| (format!("metadata.{key}={value}"), counts)).collect(),
        disagreements,
        notes,
        runs: runs.clone(),
    })
}

/// The metadata keys that could be families: they have few values, and nearly every case has one, unlike a reviewer's
/// note on those that differ. A column of labels is metadata too, and is none.
fn possible_families<'a>(runs: &'a Audited<Arc<Run>>, terms: Terms) -> BTreeSet<&'a str> {
    let keys = runs.iter().flat_map(|run| {
        let could_be =
            |labels: &StringColumn| labels.names().len() <= 100 && 10 * labels.entries().count() >= 9 * run.rows.len();
        run.rows.metadata().iter().filter(move |(_, labels)| could_be(labels))
    });
    keys.map(|(key, _)| key.as_str()).filter(|key| terms.metrics.iter().all(|metric| metric != key)).collect()
}

/// The interval is for independent cases, so a case gives its first labelled replicate, and a group its first case
/// in each family.
fn labelled<'a>(
    judged: &'a Run,
    reference: Grades<'a>,
    key: Option<&str>,
    notes: &mut Vec<AuditNote>,
) -> Result<Vec<Labelled<'a>>, Problem> {
    let run = reference.run;
    // A blank was never asked about. A reference that tried and failed may have failed on the hard cases.
    let was_asked = |&row: &Row| reference.verdict(row).is_some() || reference.cell(row) == Cell::ScorerFailed;
    let mut rows: Vec<_> =
        (0..run.cases.len()).filter_map(|case| run.cases.rows_of(case).iter().copied().find(was_asked)).collect();
    // The file's order is the quicker to follow, and serves unless a group's first case must be found.
    match run.rows.groups.is_empty() && judged.rows.groups.is_empty() {
        true => rows.par_sort_unstable(),
        false => rows.par_sort_unstable_by_key(|&row| run.rows.id(row)),
    }
    let judged_rows = counterparts(run, judged);
    let (asked, mut groups) = (rows.len(), HashSet::new());
    let case = |reference_row: Row| {
        let judged_row = judged_rows[reference_row as usize];
        let both = || judged_row.map(|row| (judged, row)).into_iter().chain([(run, reference_row)]);
        let (family, group) = (family_of(key, both()), both().find_map(|(run, row)| run.rows.groups.get(row)));
        group.is_none_or(|group| groups.insert((family, group))).then_some(Labelled {
            family,
            judged_row,
            reference_row,
        })
    };
    let cases: Vec<_> = rows.into_iter().filter_map(case).collect();
    if cases.is_empty() {
        let what = format!("no case has a verdict for `{}`", reference.metric);
        return Err(Problem::new(what, "label some of its cases").in_file(&run.origin.path));
    }
    if cases.iter().all(|case| case.judged_row.is_none()) {
        let [ours, theirs] =
            [judged, run].map(|run| some_of((0..run.rows.len() as Row).map(|row| run.rows.id(row)), 3));
        let what = format!("it has none of the reference's ids: it has {ours}, and {} has {theirs}", run.origin.path);
        return Err(Problem::new(what, "give each case one id in both runs").in_file(&judged.origin.path));
    }
    let mut note = |count: usize, note: fn(u64) -> AuditNote| notes.extend((count > 0).then(|| note(count as u64)));
    note(run.cases.len() - asked, AuditNote::WithoutVerdict);
    note(asked - cases.len(), AuditNote::LaterInGroup);
    note(cases.iter().filter(|case| case.judged_row.is_none()).count(), AuditNote::NotInJudgedRun);
    notes.extend(run.cases.has_replicates().then_some(AuditNote::FirstReplicate));
    Ok(cases)
}

fn audited_judge(Audited { judged, reference }: Audited<Grades>, cases: &[Labelled]) -> Result<Option<Judge>, Problem> {
    let refuse = |what: String, mend| Err(Problem::new(what, mend).in_file(&judged.run.origin.path));
    let judges = judged.judges(cases.iter().filter_map(|case| case.judged_row));
    if let [first, second, ..] = judges[..] {
        let change = judge_changes([first, second]).remove(0);
        let what = format!("{} judges graded the reference's cases ({change}), and an audit is of one", judges.len());
        return refuse(what, "grade them with one judge, by `marginal judge rescore`");
    }
    let judge = judges.first().copied().flatten();
    let is_own_reference = std::ptr::eq(judged.run, reference.run)
        || judge.is_some_and(|judge| {
            let served = |judge: &Judge| judge.fields().contains_key(SERVED_MODEL);
            // Only `rescore` records what the server called the model, so its absence on one side is no difference.
            let is_same = |other: &Judge| {
                judge
                    .differing_fields(other)
                    .iter()
                    .all(|&field| field == SERVED_MODEL && served(judge) != served(other))
            };
            reference.judges(cases.iter().map(|case| case.reference_row)).into_iter().flatten().any(is_same)
        });
    if is_own_reference && judged.metric == reference.metric {
        let mend = "name a reference that people or another judge graded, or its column as the reference metric";
        return refuse("the judge would be audited against itself".into(), mend);
    }
    Ok(judge.cloned())
}

fn range(both: [Grades; 2], terms: Terms) -> Result<Option<Interval>, Problem> {
    let passes = both.iter().all(|grades| grades.are_passes()).then_some(Interval::new(0.0, 1.0));
    let Some(range) = terms.range.or(both[0].declared_range()).or(both[1].declared_range()).or(passes) else {
        return Ok(None);
    };
    for grades in both {
        if let Some(value) = grades.extremes().find(|&value| !range.nearly_contains(value)) {
            let what = format!("`{}` reaches {value}, outside [{}, {}]", grades.metric, range.lower, range.upper);
            return Err(Problem::new(what, "put both runs' scores on one range").in_file(&grades.run.origin.path));
        }
    }
    if terms.tolerance >= range.width() {
        let what = format!(
            "a tolerance of {} is as wide as the score's range, so any two verdicts would agree",
            terms.tolerance
        );
        return Err(Problem::new(what, "write a smaller one, or none"));
    }
    Ok(Some(range))
}

/// Two verdicts as one kind, since a column of 1 and 2 is read as numbers and one that also holds `tie` as labels.
fn alike(verdicts: Audited<Verdict>) -> Audited<Verdict> {
    match &verdicts {
        Audited { judged: Verdict::Passed(_), reference: Verdict::Passed(_) } => verdicts,
        _ => match verdicts.each_ref().map(Verdict::number) {
            Audited { judged: Some(ours), reference: Some(theirs) } => {
                Audited { judged: ours, reference: theirs }.map(Verdict::Score)
            }
            _ => verdicts.map(|verdict| Verdict::Label(verdict.to_string())),
        },
    }
}
