//! Gathers the cases of another tool's file into a run, on every core.
//!
//! A tool's record may be compressed, spread over several lines, or mostly transcript, so going back to it would be
//! slow. Each case's texts are copied to a nameless file instead, which stays in memory while it is small.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tempfile::SpooledTempFile;

use super::blocks;
use super::case::{Case, KnownJudges, Outcome};
use super::input::Input;
use super::records::{Record, Records};
use super::source::unreadable;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::run::{CaseTexts, Header, Origin, Rows, Run, Scale, Span, Texts};
use crate::text::{clipped, counted, some_of};

const KEPT_IN_MEMORY: usize = 16 << 20;
/// How many values of a score that cannot be averaged are kept, for `init` to show.
const EXAMPLES: usize = 4;

pub struct Collector<'a> {
    pub header: Header,
    pub origin: Origin,
    pub rows: Rows,
    findings: Findings,
    spool: Spool,
    progress: &'a Progress,
}

/// What the cases say of the run as a whole.
#[derive(Default)]
struct Findings {
    scales: BTreeMap<String, Scale>,
    remarks: BTreeMap<String, u64>,
    /// Each with the first few of its values in sorted order, which the order of the file cannot change.
    unaveraged: BTreeMap<String, BTreeSet<String>>,
    /// Whether every value of a score was a verdict by the format's definition.
    checks: BTreeMap<String, bool>,
    beyond_output: BTreeSet<String>,
}

impl Findings {
    fn note(&mut self, case: Case) -> Result<(), Problem> {
        case.remarks.into_iter().for_each(|remark| *self.remarks.entry(remark).or_default() += 1);
        for grade in case.grades {
            if grade.is_beyond_output {
                self.beyond_output.insert(grade.name.clone());
            }
            match grade.outcome {
                Outcome::Unaveraged(value) => {
                    self.add_unaveraged(grade.name, [value]);
                    continue;
                }
                Outcome::Verdict(_) | Outcome::Number(_) => self.add_check(&grade.name, grade.is_check),
                Outcome::Unscored | Outcome::Failed(_) | Outcome::Excluded(_) => {}
            }
            if grade.scale != Scale::default() {
                self.declare(grade.name, grade.scale)?;
            }
        }
        Ok(())
    }

    fn add_unaveraged(&mut self, name: String, values: impl IntoIterator<Item = String>) {
        let examples = self.unaveraged.entry(name).or_default();
        examples.extend(values);
        while examples.len() > EXAMPLES {
            examples.pop_last();
        }
    }

    fn add_check(&mut self, name: &str, is_check: bool) {
        match self.checks.get_mut(name) {
            Some(so_far) => *so_far &= is_check,
            None => _ = self.checks.insert(name.into(), is_check),
        }
    }

    fn declare(&mut self, name: String, scale: Scale) -> Result<(), Problem> {
        let known = self.scales.get(&name).copied().unwrap_or_default();
        if known.better.zip(scale.better).is_some_and(|(known, new)| known != new) {
            let what = format!("higher is better for `{name}` in some cases, and lower in others");
            return Err(Problem::new(what, "score every case with one version of the metric, or name the two apart"));
        }
        self.scales.insert(name, Scale { range: known.range.or(scale.range), better: known.better.or(scale.better) });
        Ok(())
    }

    fn append(&mut self, later: Self) -> Result<(), Problem> {
        later.remarks.into_iter().for_each(|(remark, count)| *self.remarks.entry(remark).or_default() += count);
        later.unaveraged.into_iter().for_each(|(name, values)| self.add_unaveraged(name, values));
        later.checks.iter().for_each(|(name, &is_check)| self.add_check(name, is_check));
        self.beyond_output.extend(later.beyond_output);
        later.scales.into_iter().try_for_each(|(name, scale)| self.declare(name, scale))
    }
}

impl<'a> Collector<'a> {
    /// `identity` says what the ids are taken from, and `place_word` what a place counts if it is not lines.
    pub fn new(input: &Input<'a>, identity: &str, place_word: Option<&'static str>) -> Self {
        Self {
            header: Header::default(),
            origin: Origin { identity: Some(identity.into()), ..input.origin(place_word) },
            rows: Rows::default(),
            findings: Findings::default(),
            spool: Spool(Mutex::new(SpooledTempFile::new(KEPT_IN_MEMORY))),
            progress: input.context.progress,
        }
    }

    /// One case from each item. `case_of` is also given the item's position, from 1.
    pub fn add<T: Sync>(
        &mut self,
        items: &[T],
        case_of: impl Fn(&T, u32) -> Result<Case, Problem> + Sync,
    ) -> Result<(), Problem> {
        let Self { rows, findings, spool, progress, .. } = self;
        let parse = |items: &[T], first: usize| {
            let (mut rows, mut findings) = (Rows::default(), Findings::default());
            let (mut texts, mut cases) = (Vec::new(), Vec::new());
            for (item, position) in items.iter().zip(first as u32 + 1..) {
                let mut case = case_of(item, position)?;
                case.complete()?;
                let start = texts.len();
                serde_json::to_writer(&mut texts, &case.texts).map_err(|error| unreadable(error.into()))?;
                cases.push((case, start as u64, (texts.len() - start) as u32));
            }
            let offset = spool.append(&texts).map_err(|error| Problem::io("copy the texts of", &error))?;
            let mut judges = KnownJudges::default();
            for (case, start, length) in cases {
                case.write(Span { start: offset + start, length, check: case.check }, &mut rows, &mut judges).map_err(
                    |problem| {
                        let id = clipped(case.id.as_deref().unwrap_or_default(), 60);
                        Problem::new(format!("case `{id}`: {}", problem.what), &problem.mend)
                    },
                )?;
                findings.note(case)?;
            }
            Ok((rows, findings))
        };
        blocks::of_items(items, progress, parse, |block: Result<_, Problem>| {
            let (later_rows, later_findings) = block?;
            rows.append(later_rows, 0).and_then(|()| findings.append(later_findings))
        })
    }

    /// One case from each of `chosen`, of which only `fields` are parsed.
    pub fn add_records(
        &mut self,
        records: &Records,
        chosen: &[Record],
        fields: &[&str],
        case_of: impl Fn(&Value) -> Result<Case, Problem> + Sync,
    ) -> Result<(), Problem> {
        self.origin.unfinished |= records.unfinished;
        self.add(chosen, |&record, _| {
            let case = case_of(&records.parse(record, |name| fields.contains(&name))?);
            placed(case, records, record)
        })
    }

    /// One case from each group of records, of which only the `wanted` fields are parsed.
    pub fn add_groups(
        &mut self,
        records: &Records,
        groups: impl Iterator<Item = Vec<Record>>,
        wanted: impl Fn(&str) -> bool + Sync,
        case_of: impl Fn(&[Value]) -> Result<Case, Problem> + Sync,
    ) -> Result<(), Problem> {
        self.origin.unfinished |= records.unfinished;
        self.add(&groups.collect::<Vec<_>>(), |group, _| {
            let parsed: Result<Vec<_>, _> = group.iter().map(|&record| records.parse(record, &wanted)).collect();
            placed(case_of(&parsed?), records, group[0])
        })
    }

    pub fn finish(self) -> Result<Run, Problem> {
        let Self { mut header, mut origin, mut rows, findings, spool, .. } = self;
        rows.retain_scores(|name, column| !findings.unaveraged.contains_key(name) || column.has_values());
        let (partly, wholly): (Vec<_>, Vec<_>) =
            findings.unaveraged.keys().partition(|name| rows.scores().contains_key(*name));
        if !wholly.is_empty() {
            origin.notes.push(format!("left out, since their values cannot be averaged: {}", some_of(wholly, 8)));
        }
        if !partly.is_empty() {
            origin.notes.push(format!("values that cannot be averaged are missing in {}", some_of(partly, 8)));
        }
        origin
            .notes
            .extend(findings.remarks.iter().map(|(remark, &count)| format!("in {}, {remark}", counted(count, "row"))));
        header.scales.extend(findings.scales);
        let left_out = findings.unaveraged.into_iter().filter(|(name, _)| !rows.scores().contains_key(name));
        header.facts.unaveraged.extend(left_out.map(|(name, values)| (name, Vec::from_iter(values))));
        header.facts.checks.extend(findings.checks.into_iter().filter_map(|(name, is_check)| is_check.then_some(name)));
        header.facts.scored_beyond_output.extend(findings.beyond_output);
        Run::new(header, origin, rows, Arc::new(spool))
    }
}

fn placed(case: Result<Case, Problem>, records: &Records, record: Record) -> Result<Case, Problem> {
    let completed = case.and_then(|mut case| case.complete().map(|()| Case { place: record.place, ..case }));
    completed.map_err(|problem| records.locate(record, problem))
}

#[derive(Debug)]
struct Spool(Mutex<SpooledTempFile>);

impl Spool {
    /// Gives the offset at which the bytes were put.
    fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut file = self.0.lock().expect("writing does not panic");
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| offset)
    }
}

impl Texts for Spool {
    fn read(&self, span: Span) -> Result<CaseTexts, Problem> {
        let mut bytes = vec![0; span.length as usize];
        let mut file = self.0.lock().expect("reading does not panic");
        file.seek(SeekFrom::Start(span.start)).and_then(|_| file.read_exact(&mut bytes)).map_err(unreadable)?;
        drop(file);
        serde_json::from_slice(&bytes).map_err(|error| unreadable(error.into()))
    }
}
