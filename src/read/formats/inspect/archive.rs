//! The zip archive of a `.eval` log, whose members can be read from many threads.

use std::io::Read;

use indexmap::IndexMap;
use positioned_io::SizeCursor;
use serde_json::Value;
use zip::ZipArchive;

use crate::base::limits;
use crate::base::problem::Problem;
use crate::read::bytes::file::{OpenFile, too_large, too_long};
use crate::read::formats::joined;
use crate::read::input::outline::AS_WRITTEN;
use crate::read::json;

const START: &str = "_journal/start.json";
const HEADER: &str = "header.json";

#[derive(Debug)]
pub struct Archive {
    zip: ZipArchive<SizeCursor<OpenFile>>,
    /// A retry writes a name again, and the last member stands.
    members: IndexMap<String, usize>,
}

fn damaged(error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot read it as a zip archive: {error}"), AS_WRITTEN)
}

/// Whether the archive that ends the file also starts it. Its last records say where they are, counted from its own
/// start, and a reader that allows for a prefix would show just one of several archives.
fn is_alone(source: &OpenFile) -> Result<bool, Problem> {
    const END: u64 = 22;
    const ZIP64_LOCATOR: u64 = 20;
    const ZIP64_END: u64 = 56;
    let Some(start) = source.length.checked_sub(END + ZIP64_LOCATOR) else { return Ok(true) };
    let tail = source.bytes(start, END + ZIP64_LOCATOR)?;
    let (locator, end) = tail.split_at(ZIP64_LOCATOR as usize);
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
    Ok(if locator.starts_with(b"PK\x06\x07") {
        number(&locator[8..16]).saturating_add(ZIP64_END) == start
    } else {
        !end.starts_with(b"PK\x05\x06") || number(&end[12..16]) + number(&end[16..20]) + END == source.length
    })
}

impl Archive {
    pub fn open(source: &OpenFile) -> Result<Self, Problem> {
        if !is_alone(source)? {
            return Err(joined("a zip archive"));
        }
        let zip = ZipArchive::new(source.cursor(0)).map_err(damaged)?;
        let (mut members, mut expanded) = (IndexMap::new(), 0);
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(damaged)?;
            expanded = entry.size().saturating_add(expanded);
            members.insert(entry.name().map_err(damaged)?.into_owned(), index);
        }
        if expanded > limits::EXPANDED_BYTES { Err(too_large()) } else { Ok(Self { zip, members }) }
    }

    pub fn is_log(&self) -> bool {
        self.members.contains_key(START) || self.members.contains_key(HEADER)
    }

    /// An unfinished run has only the start of its journal.
    pub fn header(&self, fields: &[&str]) -> Result<Value, Problem> {
        let name = if self.members.contains_key(HEADER) { HEADER } else { START };
        self.parse(name, |bytes| json::parse_only(bytes, |field| fields.contains(&field)))
    }

    pub fn reductions(&self) -> Result<Value, Problem> {
        self.parse("reductions.json", json::parse)
    }

    fn parse(&self, name: &str, parse: impl Fn(&[u8]) -> Result<Value, Problem>) -> Result<Value, Problem> {
        let Some(&index) = self.members.get(name) else { return Ok(Value::Null) };
        parse(&self.member(index)?).map_err(|problem| Problem::new(format!("in {name}: {}", problem.what), AS_WRITTEN))
    }

    /// The summaries would be quicker, but they shorten inputs and drop metadata and judges.
    pub fn samples(&self) -> Result<Vec<usize>, Problem> {
        let samples = self.members.iter().filter(|(name, _)| name.starts_with("samples/") && name.ends_with(".json"));
        if samples.clone().any(|(name, _)| name.ends_with("/sample.json")) {
            let mend = "convert it with `inspect log convert --to json`";
            return Err(Problem::new(
                "this Inspect log keeps each sample in a folder, a layout that is not read",
                mend,
            ));
        }
        Ok(samples.map(|(_, &index)| index).collect())
    }

    pub fn member(&self, index: usize) -> Result<Vec<u8>, Problem> {
        let mut zip = self.zip.clone();
        let member = zip.by_index(index).map_err(damaged)?;
        let size = member.size();
        if size > limits::RECORD_BYTES as u64 {
            return Err(too_long(member.header_start()));
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        // One byte more reaches the end, where the checksum is compared.
        member.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 == size { Ok(bytes) } else { Err(damaged("a member is not of its stated size")) }
    }
}
