//! The JSON objects of a file, whether they are its lines or the items of a list, left in the file until parsed.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::Value;

use super::lines;
use super::outline::{AS_WRITTEN, Extent};
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::read::Options;
use crate::read::bytes::blocks::Joinable;
use crate::read::bytes::file::OpenFile;
use crate::read::json;

#[derive(Clone, Copy, Debug)]
pub struct JsonRecord {
    pub extent: Extent,
    /// Its line, or its position in its list, from 1.
    pub place: u32,
}

impl Joinable for Vec<JsonRecord> {
    fn append(&mut self, later: Self, lines_before: u32) -> Result<(), Problem> {
        self.extend(
            later.iter().map(|record| JsonRecord { place: record.place.saturating_add(lines_before), ..*record }),
        );
        Ok(())
    }
}

#[derive(Debug)]
pub struct JsonRecords {
    pub source: OpenFile,
    /// The file, for messages.
    pub path: String,
    pub all: Vec<JsonRecord>,
    /// What a place counts, unless it is lines.
    pub place_word: Option<&'static str>,
    pub unfinished: bool,
}

impl JsonRecords {
    pub fn of_lines(source: &OpenFile, path: String, options: &Options, progress: &Progress) -> Result<Self, Problem> {
        let note = |line: lines::Line, all: &mut Vec<JsonRecord>| {
            let extent = Extent { start: line.span.start, length: line.span.length.into() };
            all.push(JsonRecord { extent, place: line.place });
            Ok(())
        };
        let parsed = lines::parse(source, options, progress, || note).map_err(|problem| problem.in_file(&path))?;
        Ok(Self { source: source.clone(), path, all: parsed.part, place_word: None, unfinished: parsed.unfinished })
    }

    pub fn of_list(source: &OpenFile, path: String, items: &[Extent]) -> Self {
        let all = items.iter().zip(1..).map(|(&extent, place)| JsonRecord { extent, place }).collect();
        Self { source: source.clone(), path, all, place_word: Some("record"), unfinished: false }
    }

    pub fn bytes(&self, record: JsonRecord) -> Result<Vec<u8>, Problem> {
        self.source.bytes(record.extent.start, record.extent.length)
    }

    /// Parses a record, and keeps only its `wanted` members.
    pub fn parse(&self, record: JsonRecord, wanted: impl Fn(&str) -> bool) -> Result<Value, Problem> {
        let damaged = |problem: Problem| self.locate(record, Problem::new(&problem.what, AS_WRITTEN));
        json::parse_only(&self.bytes(record)?, wanted).map_err(damaged)
    }

    /// Gives `each` every record with what `key` makes of its `fields`, in the order of the file.
    pub fn scan<K: Send>(
        &self,
        fields: &[&str],
        key: impl Fn(&Value) -> K + Sync,
        mut each: impl FnMut(K, JsonRecord),
    ) -> Result<(), Problem> {
        for some in self.all.chunks(1 << 14) {
            let key_of =
                |&record: &JsonRecord| self.parse(record, |name| fields.contains(&name)).map(|value| key(&value));
            for (key, &record) in some.par_iter().map(key_of).collect::<Vec<_>>().into_iter().zip(some) {
                each(key?, record);
            }
        }
        Ok(())
    }

    /// The records under what `key` makes of their `fields`, all in the order of the file.
    pub fn grouped<K: Send + Eq + std::hash::Hash>(
        &self,
        fields: &[&str],
        key: impl Fn(&Value) -> K + Sync,
    ) -> Result<IndexMap<K, Vec<JsonRecord>>, Problem> {
        let mut groups = IndexMap::<K, Vec<JsonRecord>>::new();
        self.scan(fields, key, |key, record| groups.entry(key).or_default().push(record))?;
        Ok(groups)
    }

    pub fn locate(&self, record: JsonRecord, problem: Problem) -> Problem {
        problem.at_place(&self.path, self.place_word, record.place.into())
    }
}
