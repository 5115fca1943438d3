//! One metric's verdicts in a run, and the check that two runs graded the same outputs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::verdict::Verdict;
use crate::base::problem::{Problem, suggest};
use crate::run::{Cell, Column, Judge, Row, Run, StringColumn, display_text};
use crate::stats::Interval;

#[derive(Clone, Copy)]
pub struct Grades<'a> {
    pub run: &'a Run,
    pub metric: &'a str,
    column: Option<&'a Column>,
    /// Verdicts such as `A` and `tie` are read as metadata.
    labels: Option<&'a StringColumn>,
}

impl<'a> Grades<'a> {
    pub fn new(run: &'a Run, metric: &'a str) -> Result<Self, Problem> {
        let (column, labels) = (run.rows.scores().get(metric), run.rows.metadata().get(metric));
        if column.is_none() && labels.is_none() {
            let known = run.rows.scores().keys().chain(run.rows.metadata().keys());
            return Err(
                Problem::new(format!("it has no score `{metric}`"), suggest(metric, known)).in_file(&run.origin.path)
            );
        }
        Ok(Self { run, metric, column, labels: if column.is_none() { labels } else { None } })
    }

    pub fn are_labels(self) -> bool {
        self.labels.is_some()
    }

    pub fn cell(self, row: Row) -> Cell {
        self.column.map_or_else(|| self.run.rows.unmeasured(row), |column| column.cell(row))
    }

    pub fn verdict(self, row: Row) -> Option<Verdict> {
        match self.cell(row) {
            Cell::Value(value) if self.are_passes() => Some(Verdict::Passed(value == 1.0)),
            Cell::Value(value) => Some(Verdict::Score(value)),
            Cell::Unattempted => self
                .labels?
                .get(row)
                .map(str::trim)
                .filter(|label| !label.is_empty())
                .map(|label| Verdict::Label(label.into())),
            _ => None,
        }
    }

    pub fn declared_range(self) -> Option<Interval> {
        self.run.header.scales.get(self.metric)?.range
    }

    pub fn are_booleans(self) -> bool {
        self.column.is_some_and(|column| !column.has_numbers && column.extremes.is_some())
    }

    /// Booleans, or numbers that are all 0 or 1 with no declared range.
    pub fn are_passes(self) -> bool {
        self.are_booleans()
            || self.column.is_some_and(|column| !column.has_fractions) && self.declared_range().is_none()
    }

    pub fn extremes(self) -> impl Iterator<Item = f64> {
        self.column.and_then(|column| column.extremes).into_iter().flatten()
    }

    pub fn judge(self, row: Row) -> Option<&'a Judge> {
        Some(&self.run.rows.judges()[self.column?.judge(row)?])
    }

    /// Whoever gave the verdicts of `rows`, each once. `None` stands for a judge that is not named.
    pub fn judges(self, rows: impl Iterator<Item = Row>) -> Vec<Option<&'a Judge>> {
        let graded = rows.filter(|&row| self.verdict(row).is_some());
        let indexes: foldhash::HashSet<_> = graded.map(|row| self.column?.judge(row)).collect();
        let mut judges = Vec::from_iter(indexes.into_iter().map(|index| Some(&self.run.rows.judges()[index?])));
        judges.sort_by_key(|judge| judge.map(Judge::fingerprint));
        judges
    }
}

/// Fails if the two rows hold different outputs. Gives whether both hold one, so that the check meant anything.
pub fn check_same_output(runs: [&Run; 2], rows: [Row; 2]) -> Result<bool, Problem> {
    let digests = [0, 1].map(|side| runs[side].rows.output(rows[side]));
    if digests[0].is_some() && digests[0] == digests[1] {
        return Ok(true);
    }
    let outputs = [runs[0].texts_of(rows[0])?.output, runs[1].texts_of(rows[1])?.output];
    if outputs.iter().any(Value::is_null) {
        return Ok(false);
    }
    // A table holds JSON as text, and may change line endings and outer spaces.
    let [ours, theirs] = outputs.map(|output| {
        let text = display_text(&output).trim().replace("\r\n", "\n");
        serde_json::from_str(&text).unwrap_or(Value::String(text))
    });
    if ours == theirs {
        return Ok(true);
    }
    Err(runs[0].problem_at(
        rows[0],
        format!("case `{}`: its output differs from the one in {}", runs[0].rows.id(rows[0]), runs[1].origin.path),
        "both runs must grade the same outputs; `marginal judge rescore` grades a run's outputs again",
    ))
}

/// Fails unless one of `runs` has the metadata key.
pub fn check_family_key(key: Option<&str>, runs: &[&Run]) -> Result<(), Problem> {
    let known: BTreeSet<_> = runs.iter().flat_map(|run| run.rows.metadata().keys().map(String::as_str)).collect();
    match key {
        Some(key) if !known.contains(key) => {
            Err(Problem::new(format!("no case has `metadata.{key}`"), suggest(key, known))
                .in_file(&runs[0].origin.path))
        }
        _ => Ok(()),
    }
}
