//! Parses a file of one record a line on every core, a block at a time, and joins the blocks in order.

use std::collections::BTreeMap;
use std::sync::Mutex;

use memchr::{memchr2, memchr2_iter};
use rayon::prelude::*;

use super::source::{Source, span_of};
use super::{Options, json};
use crate::limits;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::run::{Rows, Span};

/// Small enough to stay in a core's cache between being read and being parsed.
const BLOCK: u64 = 512 << 10;

/// A line that is not blank, without its ending.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub bytes: &'a [u8],
    /// For [`Rows::begin`].
    pub place: u32,
    pub span: Span,
}

#[derive(Default)]
pub struct Parsed {
    pub rows: Rows,
    /// The last line was cut short, and has been left out.
    pub unfinished: bool,
    lines: u32,
}

/// Blocks that finish early wait here for those before them.
#[derive(Default)]
struct Assembly {
    whole: Parsed,
    next: u64,
    waiting: BTreeMap<u64, Result<Parsed, Problem>>,
    problem: Option<Problem>,
}

impl Assembly {
    fn add(&mut self, index: u64, block: Result<Parsed, Problem>) {
        self.waiting.insert(index, block);
        while self.problem.is_none()
            && let Some(block) = self.waiting.remove(&self.next)
        {
            let before = self.whole.lines;
            let appended = block.and_then(|block| {
                self.whole.lines = before.saturating_add(block.lines);
                self.whole.unfinished |= block.unfinished;
                self.whole.rows.append(block.rows, before)
            });
            self.problem = appended.err().map(|problem| match problem.line {
                Some(line) => problem.at_line(line + u64::from(before)),
                None => problem,
            });
            self.next += 1;
        }
    }
}

/// `new_parser` makes the function that reads each line of one block into that block's rows.
pub fn parse<P>(
    source: &Source,
    options: &Options,
    progress: &Progress,
    new_parser: impl Fn() -> P + Sync,
) -> Result<Parsed, Problem>
where
    P: FnMut(Line, &mut Rows) -> Result<(), Problem>,
{
    progress.expect(source.length);
    let assembly = Mutex::new(Assembly::default());
    let blocks = (0..source.length.div_ceil(BLOCK)).par_bridge();
    blocks.try_for_each_init(Vec::new, |buffer, index| {
        let block = parse_block(source, index * BLOCK, buffer, options, new_parser());
        progress.advance(BLOCK.min(source.length - index * BLOCK));
        let mut assembly = assembly.lock().ok()?;
        assembly.add(index, block);
        (assembly.problem.is_none() && !progress.is_cancelled()).then_some(())
    });
    let assembly = assembly.into_inner().expect("a panic in a block has already been passed on");
    assembly.problem.map_or(Ok(assembly.whole), Err)
}

/// The first line that is not blank, and its offset.
pub fn first(source: &Source) -> Result<Option<(u64, Vec<u8>)>, Problem> {
    const STEP: u64 = 4096;
    let mut buffer = Vec::new();
    for from in (0..source.length).step_by(STEP as usize) {
        let (offset, text) = lines_starting_in(source, from, STEP, &mut buffer)?;
        if let Some((start, line)) = split(text).find(|(_, line)| !is_blank(line)) {
            return Ok(Some((offset + start as u64, line.to_vec())));
        }
    }
    Ok(None)
}

fn parse_block(
    source: &Source,
    from: u64,
    buffer: &mut Vec<u8>,
    options: &Options,
    mut parser: impl FnMut(Line, &mut Rows) -> Result<(), Problem>,
) -> Result<Parsed, Problem> {
    let (offset, text) = lines_starting_in(source, from, BLOCK, buffer)?;
    let valid = simdutf8::compat::from_utf8(text).map_or_else(|error| error.valid_up_to(), str::len);
    let mut block = Parsed::default();
    for (start, bytes) in split(text) {
        block.lines += 1;
        let (end, place) = (start + bytes.len(), block.lines);
        let located = |problem: Problem| problem.at_line(place.into());
        if end == text.len() && json::is_cut_short(bytes) {
            block.unfinished = true;
            if !options.live {
                let mend = "wait until the run has finished writing, or remove the line";
                return Err(located(Problem::new("the last line is unfinished", mend)));
            }
        } else if end > valid {
            return Err(located(Problem::new("this line is not valid UTF-8", "save the file as UTF-8")));
        } else if !is_blank(bytes) {
            let span = span_of(offset + start as u64, bytes);
            parser(Line { bytes: &json::mended(bytes), place, span }, &mut block.rows).map_err(located)?;
        }
    }
    Ok(block)
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii_start().is_empty()
}

/// Each line with its offset. A line ends at LF, CRLF or CR.
fn split(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    memchr2_iter(b'\n', b'\r', text).chain([text.len()]).filter_map(move |end| {
        let line = (start, text.get(start..end).filter(|_| start < text.len())?);
        start = past_ending(text, end);
        Some(line)
    })
}

fn past_ending(text: &[u8], end: usize) -> usize {
    end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }
}

/// The whole lines that start in `size` bytes from `from`, with the offset of the first.
fn lines_starting_in<'a>(
    source: &Source,
    from: u64,
    size: u64,
    buffer: &'a mut Vec<u8>,
) -> Result<(u64, &'a [u8]), Problem> {
    // The byte before the block says whether a line starts on its first.
    let offset = from.saturating_sub(1);
    let available = usize::try_from(source.length - offset).unwrap_or(usize::MAX);
    let last = ((from + size - offset) as usize).min(available) - 1;
    let (mut filled, mut more) = (0, last + 4096);
    loop {
        let end = (filled + more).min(available);
        if buffer.len() < end {
            buffer.resize(end, 0);
        }
        source.read_at(offset + filled as u64, &mut buffer[filled..end])?;
        let searched = filled.saturating_sub(1).max(last);
        (filled, more) = (end, (end - last).min(32 << 20) * 2);

        let text = &buffer[..filled];
        let line_after = |at: usize| memchr2(b'\n', b'\r', &text[at..]).map(|end| past_ending(text, at + end));
        let start = if from == 0 { 0 } else { line_after(0).unwrap_or(filled) };
        // An ending on the very last byte read may be the first half of a CRLF.
        let end = line_after(searched).filter(|&end| end < filled).or((filled == available).then_some(filled));
        if start > last {
            return Ok((from, &[]));
        } else if end.unwrap_or(filled) - last > limits::RECORD_BYTES {
            let what = format!("a record near byte {from} is longer than the limit of 256 MiB");
            return Err(Problem::new(what, "write one case a line, and shorten its texts"));
        } else if let Some(end) = end {
            return Ok((offset + start as u64, &buffer[start..end]));
        }
    }
}
