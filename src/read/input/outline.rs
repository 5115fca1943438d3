//! Where the parts of a JSON document are, found in one pass with little memory, so that its records can then be
//! parsed one at a time and on every core.
//!
//! Only brackets and strings are followed, since no streaming parser takes Python's `NaN`. A part is checked when it
//! is parsed.

use std::io::{BufRead, BufReader};

use indexmap::IndexMap;
use memchr::memchr2;
use positioned_io::SizeCursor;
use serde_json::Value;

use crate::base::limits;
use crate::base::problem::Problem;
use crate::read::bytes::file::{OpenFile, unreadable};
use crate::read::json;

/// Tools keep their list of cases in the outermost object, or in an object in that.
const OBJECT_LEVELS: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub start: u64,
    pub length: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub extent: Extent,
    /// Empty unless it is an object near the top.
    pub members: IndexMap<String, Outline>,
    /// `None` unless it is a list.
    pub items: Option<Vec<Extent>>,
}

impl Outline {
    /// Of the value that starts at `start`, and whether nothing follows it in the file.
    pub fn at(source: &OpenFile, start: u64) -> Result<(Self, bool), Problem> {
        let mut scanner =
            Scanner { source, reader: BufReader::with_capacity(64 << 10, source.cursor(start)), at: start };
        Ok((scanner.outline(0)?, scanner.peek()?.is_none()))
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.members.get(name)
    }

    pub fn has(&self, names: &[&str]) -> bool {
        names.iter().all(|name| self.members.contains_key(*name))
    }

    pub fn list(&self, name: &str) -> Option<&[Extent]> {
        self.get(name)?.items.as_deref()
    }

    /// A member, parsed; null if there is none.
    pub fn value(&self, name: &str, source: &OpenFile) -> Result<Value, Problem> {
        let Some(Self { extent, .. }) = self.get(name) else { return Ok(Value::Null) };
        let in_member = |problem: Problem| Problem::new(format!("in `{name}`: {}", problem.what), AS_WRITTEN);
        json::parse(&source.bytes(extent.start, extent.length)?).map_err(in_member)
    }
}

/// The mend for a tool's file that is damaged.
pub const AS_WRITTEN: &str = "use the whole file as the tool wrote it, once it has finished";

struct Scanner<'a> {
    source: &'a OpenFile,
    reader: BufReader<SizeCursor<OpenFile>>,
    at: u64,
}

impl Scanner<'_> {
    fn outline(&mut self, level: usize) -> Result<Outline, Problem> {
        let first = self.peek()?;
        let (start, mut outline) = (self.at, Outline::default());
        match first {
            Some(b'{') if level < OBJECT_LEVELS => self.each(b'}', |scanner| {
                let key = scanner.skip()?;
                let name = json::parse(&scanner.source.bytes(key.start, key.length)?);
                let Ok(Value::String(name)) = name else { return Err(invalid(key.start, "a name in double quotes")) };
                scanner.expect(b':')?;
                match outline.members.insert(name.clone(), scanner.outline(level + 1)?) {
                    Some(_) => Err(json::given_twice(&name)),
                    None => Ok(()),
                }
            })?,
            Some(b'[') => {
                let items = outline.items.insert(Vec::new());
                self.each(b']', |scanner| scanner.skip().map(|item| items.push(item)))?;
            }
            _ => drop(self.skip()?),
        }
        outline.extent = Extent { start, length: self.at - start };
        Ok(outline)
    }

    /// From an opening bracket, calls `part` between the commas until `closing`.
    fn each(&mut self, closing: u8, mut part: impl FnMut(&mut Self) -> Result<(), Problem>) -> Result<(), Problem> {
        self.advance(1);
        let mut more = self.peek()? != Some(closing);
        while more {
            part(self)?;
            more = self.peek()? == Some(b',');
            self.advance(more.into());
        }
        self.expect(closing)
    }

    fn expect(&mut self, wanted: u8) -> Result<(), Problem> {
        if self.peek()?.ok_or_else(cut_short)? != wanted {
            return Err(invalid(self.at, &format!("`{}`", char::from(wanted))));
        }
        self.advance(1);
        Ok(())
    }

    /// The next byte that is not a space.
    fn peek(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            match self.reader.fill_buf().map_err(unreadable)?.first() {
                Some(byte) if byte.is_ascii_whitespace() => self.advance(1),
                byte => return Ok(byte.copied()),
            }
        }
    }

    fn advance(&mut self, count: usize) {
        self.reader.consume(count);
        self.at += count as u64;
    }

    fn skip(&mut self) -> Result<Extent, Problem> {
        self.peek()?;
        let (start, mut depth, mut in_string, mut done) = (self.at, 0, false, false);
        // An escape that ends one chunk hides the first byte of the next.
        let mut next = 0;
        while !done {
            let chunk = self.reader.fill_buf().map_err(unreadable)?;
            if chunk.is_empty() {
                return Err(cut_short());
            }
            while !done && next < chunk.len() {
                if in_string {
                    next += memchr2(b'"', b'\\', &chunk[next..]).unwrap_or(chunk.len() - next - 1);
                    in_string = chunk[next] != b'"';
                    done = !in_string && depth == 0;
                    next += 1 + usize::from(chunk[next] == b'\\');
                    continue;
                }
                match chunk[next] {
                    b'"' => in_string = true,
                    b'[' | b'{' if depth == limits::JSON_DEPTH => return Err(json::too_deep()),
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' | b',' if depth == 0 => {
                        done = true;
                        break;
                    }
                    b']' | b'}' => (depth, done) = (depth - 1, depth == 1),
                    _ => {}
                }
                next += 1;
            }
            let used = next.min(chunk.len());
            self.advance(used);
            next -= used;
        }
        if self.at == start { Err(invalid(start, "a value")) } else { Ok(Extent { start, length: self.at - start }) }
    }
}

fn invalid(at: u64, wanted: &str) -> Problem {
    Problem::new(format!("not valid JSON at byte {}: expected {wanted}", at + 1), AS_WRITTEN)
}

fn cut_short() -> Problem {
    Problem::new("the JSON ends before it is complete", AS_WRITTEN)
}
