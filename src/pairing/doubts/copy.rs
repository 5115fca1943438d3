//! Whether one run is a copy of the other, as a cache or a stale file makes it. Such a candidate was never run.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::base::pairs::Sides;
use crate::metric::naming;
use crate::run::{Column, Row, Run, Usage};

/// The timing that gives a copy away: every value is equal, and this one varies from case to case as no two real runs
/// would have it do alike. Equal runs with no such timing are deterministic, and no copy.
pub fn shared_timing<'a>(runs: Sides<&'a Run>) -> Option<&'a str> {
    let Sides { candidate: ours, baseline: theirs } = runs;
    let named = ours
        .rows
        .scores()
        .iter()
        .filter(|(name, _)| naming::is_timing(name))
        .map(|(name, column)| (name.as_str(), column));
    let mut timings = [(Usage::Latency.field(), ours.rows.usage(Usage::Latency))]
        .into_iter()
        .chain(named)
        .filter(|(_, column)| column.extremes.is_some())
        .peekable();
    timings.peek()?;
    let rows = || ours.cases.rows().iter().copied().zip(theirs.cases.rows().iter().copied());
    let same_column = |a: &Column, b: &Column| {
        let same_judge = |(row, other): (Row, Row)| {
            a.judge(row).map(|judge| &ours.rows.judges()[judge])
                == b.judge(other).map(|judge| &theirs.rows.judges()[judge])
        };
        a.extremes == b.extremes && rows().all(|pair| a.cell(pair.0) == b.cell(pair.1) && same_judge(pair))
    };
    let names = |run: &'a Run| BTreeSet::from_iter(run.rows.scores().keys().chain(run.rows.metadata().keys()));
    let is_equal = ours.rows.len() == theirs.rows.len()
        && Usage::ALL.into_iter().all(|usage| same_column(ours.rows.usage(usage), theirs.rows.usage(usage)))
        && ours.cases.keys() == theirs.cases.keys()
        && names(ours) == names(theirs)
        && ours
            .rows
            .scores()
            .iter()
            .all(|(name, column)| theirs.rows.scores().get(name).is_some_and(|other| same_column(column, other)))
        && ours.rows.metadata().iter().all(|(key, labels)| {
            theirs
                .rows
                .metadata()
                .get(key)
                .is_some_and(|other| rows().all(|pair| labels.get(pair.0) == other.get(pair.1)))
        })
        && rows().all(|(row, other)| ours.rows.output(row).zip(theirs.rows.output(other)).is_none_or(|(a, b)| a == b));
    timings.find(|(_, column)| is_equal && varies(column)).map(|(name, _)| name)
}

/// A quick suite timed to the millisecond has a few values, nearly all alike, which a second run may well repeat.
fn varies(timing: &Column) -> bool {
    let mut counts = HashMap::<u64, usize>::default();
    timing.values().for_each(|value| *counts.entry(value.to_bits()).or_default() += 1);
    let cases: usize = counts.values().sum();
    let unusual = cases - counts.values().max().unwrap_or(&0);
    counts.len() >= 3 && unusual >= cases.div_ceil(2).min(10)
}
