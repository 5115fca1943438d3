//! The columns of a run. A reader calls `begin` for each record, then a setter for each field that it finds.
//!
//! Parts of a file can be read into separate `Rows` in parallel, and appended in order.

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::column::{append_at, make_room, put};
use super::{Cell, Column, Digest, Judge, Labels, Row, Span};
use crate::limits;
use crate::problem::Problem;
use crate::text::grouped;

/// What running a case took. Less is better for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Latency,
    Cost,
    InputTokens,
    OutputTokens,
}

impl Usage {
    pub const ALL: [Self; 4] = [Self::Latency, Self::Cost, Self::InputTokens, Self::OutputTokens];

    /// How the names of its metrics start.
    pub fn stem(self) -> &'static str {
        ["latency", "cost", "input_tokens", "output_tokens"][self as usize]
    }

    /// Its key in the run format.
    pub fn field(self) -> &'static str {
        const FIELDS: &[&str; 4] = &["latency_ms", "cost_usd", "input_tokens", "output_tokens"];
        FIELDS[self as usize]
    }
}

/// A score as a file gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score<'a> {
    Verdict(bool),
    /// NaN is unscored.
    Number(f64),
    Unscored,
    Failed(&'a str),
    Excluded(&'a str),
}

#[derive(Clone, Debug, Default)]
pub struct Rows {
    id_text: String,
    id_ends: Vec<u32>,
    places: Vec<u32>,
    spans: Vec<Span>,
    pub(super) replicates: Vec<Option<u32>>,
    inputs: Vec<Option<Digest>>,
    expecteds: Vec<Option<Digest>>,
    outputs: Vec<Option<Digest>>,
    cached: Vec<Row>,
    usage: [Column; 4],
    pub(super) scores: IndexMap<String, Column, RandomState>,
    pub(super) metadata: IndexMap<String, Labels, RandomState>,
    judges: IndexSet<Judge, RandomState>,
    /// What the judges charged, in USD, for all of a row's scores.
    pub judging_cost: Column,
    pub groups: Labels,
    pub errors: Labels,
    pub exclusions: Labels,
    /// Fields of the file that mean nothing here, kept so that a misspelt one can be pointed out.
    pub ignored_fields: BTreeSet<String>,
}

/// Reading.
impl Rows {
    pub fn len(&self) -> usize {
        self.id_ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.id_ends.is_empty()
    }

    #[inline]
    pub fn id(&self, row: Row) -> &str {
        let start = row.checked_sub(1).map_or(0, |before| self.id_ends[before as usize]);
        &self.id_text[start as usize..self.id_ends[row as usize] as usize]
    }

    /// The row's line, or other number, in its file.
    pub fn place(&self, row: Row) -> u64 {
        self.places[row as usize].into()
    }

    pub fn span(&self, row: Row) -> Span {
        self.spans[row as usize]
    }

    pub fn replicate(&self, row: Row) -> Option<u32> {
        *self.replicates.get(row as usize)?
    }

    #[inline]
    pub fn input(&self, row: Row) -> Option<Digest> {
        *self.inputs.get(row as usize)?
    }

    #[inline]
    pub fn expected(&self, row: Row) -> Option<Digest> {
        *self.expecteds.get(row as usize)?
    }

    /// Recorded only for rows that a judge graded.
    pub fn output(&self, row: Row) -> Option<Digest> {
        *self.outputs.get(row as usize)?
    }

    pub fn is_cached(&self, row: Row) -> bool {
        self.cached.binary_search(&row).is_ok()
    }

    pub fn usage(&self, usage: Usage) -> &Column {
        &self.usage[usage as usize]
    }

    pub fn scores(&self) -> &IndexMap<String, Column, RandomState> {
        &self.scores
    }

    pub fn metadata(&self) -> &IndexMap<String, Labels, RandomState> {
        &self.metadata
    }

    pub fn judges(&self) -> &IndexSet<Judge, RandomState> {
        &self.judges
    }

    /// What a row holds for a measurement that the run never mentions.
    pub fn unmeasured(&self, row: Row) -> Cell {
        match (self.errors.get(row), self.exclusions.get(row)) {
            (Some(_), _) => Cell::CaseFailed,
            (None, Some(_)) => Cell::Excluded,
            (None, None) => Cell::Unattempted,
        }
    }
}

/// Writing. Every setter is about the row that was begun last.
impl Rows {
    #[inline]
    pub fn begin(&mut self, place: u32, span: Span) {
        self.id_ends.push(self.id_text.len() as u32);
        self.places.push(place);
        self.spans.push(span);
    }

    #[inline]
    pub fn current(&self) -> Row {
        self.len() as Row - 1
    }

    #[inline(always)]
    pub fn set_id(&mut self, id: &str) {
        let row = self.current();
        self.id_text.truncate(self.id_text.len() - self.id(row).len());
        self.id_text.push_str(id);
        self.id_ends[row as usize] = self.id_text.len().try_into().expect("a part's ids are within the limit");
    }

    pub fn set_replicate(&mut self, replicate: u32) {
        let row = self.current();
        put(&mut self.replicates, row, Some(replicate), None);
    }

    #[inline]
    pub fn set_input(&mut self, digest: Digest) {
        let row = self.current();
        put(&mut self.inputs, row, Some(digest), None);
    }

    pub fn set_expected(&mut self, digest: Digest) {
        let row = self.current();
        put(&mut self.expecteds, row, Some(digest), None);
    }

    pub fn set_output(&mut self, digest: Digest) {
        let row = self.current();
        put(&mut self.outputs, row, Some(digest), None);
    }

    pub fn set_group(&mut self, group: &str) {
        self.groups.set(self.current(), group);
    }

    /// The system failed on this case, so it is missing for every metric.
    pub fn set_error(&mut self, message: &str) {
        self.errors.set(self.current(), message);
    }

    pub fn set_excluded(&mut self, reason: &str) {
        self.exclusions.set(self.current(), reason);
    }

    /// The answer came from a cache, so its latency says nothing of the system.
    pub fn set_cached(&mut self) {
        self.cached.push(self.current());
    }

    #[inline(always)]
    pub fn set_usage(&mut self, usage: Usage, value: f64) -> Result<(), Problem> {
        if value < 0.0 {
            return Err(negative(value, usage));
        }
        let row = self.current();
        self.usage[usage as usize].set(row, Cell::Value(finite(value, usage.field())?));
        Ok(())
    }

    pub fn add_judging_cost(&mut self, cost: f64) -> Result<(), Problem> {
        let row = self.current();
        let before = if let Cell::Value(before) = self.judging_cost.cell(row) { before } else { 0.0 };
        self.judging_cost.set(row, Cell::Value(before + finite(cost, "cost_usd")?));
        Ok(())
    }

    /// The handle for `set_score` and `set_judge`.
    pub fn score_column(&mut self, name: &str) -> Result<usize, Problem> {
        if let Some(column) = self.scores.get_index_of(name) {
            return Ok(column);
        }
        if self.scores.len() == limits::METRICS {
            let what = format!("the run has more metrics than the limit of {}", grouped(limits::METRICS as u64));
            return Err(Problem::new(what, "give a score the same name in every case, or split the run"));
        }
        Ok(self.scores.insert_full(name.into(), Column::default()).0)
    }

    #[inline(always)]
    pub fn set_score(&mut self, column: usize, score: Score) -> Result<(), Problem> {
        let row = self.current();
        let (name, column) = self.scores.get_index_mut(column).expect("the handle came from `score_column`");
        if column.cell(row) != Cell::Unattempted {
            return Err(Problem::new(format!("the score `{name}` is given twice"), "keep one of them"));
        }
        let cell = match score {
            Score::Verdict(passed) => Cell::Value(passed.into()),
            Score::Number(value) => Cell::Value(finite(value, name)?),
            Score::Unscored => Cell::Unscored,
            Score::Failed(_) => Cell::ScorerFailed,
            Score::Excluded(_) => Cell::Excluded,
        };
        match score {
            Score::Number(value) => column.has_numbers |= !value.is_nan(),
            Score::Failed(reason) | Score::Excluded(reason) => column.reasons.set(row, reason),
            Score::Verdict(_) | Score::Unscored => {}
        }
        column.set(row, cell);
        Ok(())
    }

    /// The handle for `set_judge`.
    pub fn judge_index(&mut self, judge: &Judge) -> usize {
        self.judges.get_index_of(judge).unwrap_or_else(|| self.judges.insert_full(judge.clone()).0)
    }

    pub fn set_judge(&mut self, column: usize, judge: usize) {
        let row = self.current();
        self.scores[column].set_judge(row, judge);
    }

    /// For each of the row's values that names no judge of its own.
    pub fn set_judge_of_rest(&mut self, judge: usize) {
        let row = self.current();
        let is_unnamed =
            |column: &&mut Column| matches!(column.cell(row), Cell::Value(_)) && column.judge(row).is_none();
        self.scores.values_mut().filter(is_unnamed).for_each(|column| column.set_judge(row, judge));
    }

    pub fn set_metadata(&mut self, key: &str, value: &str) {
        let column = self.metadata_column(key);
        self.set_label(column, value);
    }

    /// The handle for `set_label`.
    pub fn metadata_column(&mut self, key: &str) -> usize {
        self.metadata.get_index_of(key).unwrap_or_else(|| self.metadata.insert_full(key.into(), Labels::default()).0)
    }

    #[inline]
    pub fn set_label(&mut self, column: usize, value: &str) {
        let row = self.current();
        self.metadata[column].set(row, value);
    }

    pub fn ignore_field(&mut self, name: &str) {
        if self.ignored_fields.len() < 100 && !self.ignored_fields.contains(name) {
            self.ignored_fields.insert(name.into());
        }
    }

    /// Makes room for `times` as many rows as there are. Growing by doubling would copy them, and hold twice as much.
    pub fn make_room(&mut self, times: f64) {
        self.id_text.try_reserve_exact((self.id_text.len() as f64 * (times - 1.0)) as usize).ok();
        make_room(&mut self.id_ends, times);
        make_room(&mut self.places, times);
        make_room(&mut self.spans, times);
        make_room(&mut self.replicates, times);
        [&mut self.inputs, &mut self.expecteds, &mut self.outputs]
            .into_iter()
            .for_each(|digests| make_room(digests, times));
        self.scores.values_mut().chain(&mut self.usage).for_each(|column| column.make_room(times));
        self.metadata.values_mut().chain([&mut self.groups]).for_each(|labels| labels.make_room(times));
    }

    /// Adds the rows of a later part of the file, whose places were counted from `places_before`.
    pub fn append(&mut self, part: Self, places_before: u32) -> Result<(), Problem> {
        if self.len() + part.len() > limits::CASES {
            let what = format!("the run has more cases than the limit of {}", grouped(limits::CASES as u64));
            return Err(Problem::new(what, "compare a random sample of the cases"));
        }
        if self.id_text.len() + part.id_text.len() > limits::ID_BYTES {
            return Err(Problem::new("the ids add up to more than the limit of 4 GiB", "give the cases shorter ids"));
        }
        let first = self.len() as Row;
        self.id_ends.extend(part.id_ends.iter().map(|end| end + self.id_text.len() as u32));
        self.id_text.push_str(&part.id_text);
        self.places.extend(part.places.iter().map(|place| place.saturating_add(places_before)));
        self.spans.extend_from_slice(&part.spans);
        append_at(&mut self.replicates, first, &part.replicates, None);
        append_at(&mut self.inputs, first, &part.inputs, None);
        append_at(&mut self.expecteds, first, &part.expecteds, None);
        append_at(&mut self.outputs, first, &part.outputs, None);
        self.cached.extend(part.cached.iter().map(|row| first + row));

        let judges: Vec<_> = part.judges.iter().map(|judge| self.judge_index(judge)).collect();
        for (name, column) in part.scores {
            let own = self.score_column(&name)?;
            self.scores[own].append(column, first, &judges);
        }
        for (own, column) in self.usage.iter_mut().zip(part.usage) {
            own.append(column, first, &[]);
        }
        self.judging_cost.append(part.judging_cost, first, &[]);
        for (key, labels) in part.metadata.into_iter().filter(|(_, labels)| !labels.is_empty()) {
            self.metadata.entry(key).or_default().append(labels, first);
        }
        self.groups.append(part.groups, first);
        self.errors.append(part.errors, first);
        self.exclusions.append(part.exclusions, first);
        part.ignored_fields.iter().for_each(|name| self.ignore_field(name));
        Ok(())
    }

    /// Lets what is said of a whole case override its scores, whatever order the fields came in. An error outranks
    /// an exclusion, so that it is bounded rather than dropped.
    pub(super) fn settle(&mut self) {
        for &row in &self.cached {
            self.usage[Usage::Latency as usize].set(row, Cell::Unscored);
        }
        let columns: Vec<_> = self.scores.values_mut().chain(&mut self.usage).collect();
        columns.into_par_iter().for_each(|column| {
            for (rows, cell) in [(&self.exclusions, Cell::Excluded), (&self.errors, Cell::CaseFailed)] {
                rows.entries().for_each(|(row, _)| column.set(row, cell));
            }
            column.survey();
        });
        self.judging_cost.survey();
        let [latency, cost, ..] = &mut self.usage;
        [latency, cost, &mut self.judging_cost].into_par_iter().for_each(Column::take_mean);
    }
}

/// Past this size a difference or its square would overflow.
const LARGEST: f64 = 1e100;

#[inline]
fn finite(value: f64, name: &str) -> Result<f64, Problem> {
    if value.abs() > LARGEST { Err(too_large(value, name)) } else { Ok(value) }
}

#[cold]
fn too_large(value: f64, name: &str) -> Problem {
    let what = format!("`{name}` is {}", if value.is_infinite() { "infinite" } else { "too large to compare" });
    Problem::new(what, "write a finite number, or null if there is none")
}

#[cold]
fn negative(value: f64, usage: Usage) -> Problem {
    Problem::new(format!("`{}` is {value}, which is negative", usage.field()), "leave it out if it is not known")
}
