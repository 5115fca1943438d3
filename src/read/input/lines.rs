//! Files of one record a line, parsed on every core.

use std::ops::ControlFlow;

use memchr::{memchr2, memchr2_iter};

use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::read::Options;
use crate::read::bytes::blocks::{self, BLOCK, Joinable, Parsed};
use crate::read::bytes::file::{OpenFile, not_utf8, span_of, too_long, utf8_start};
use crate::read::json;
use crate::run::Span;

/// A line that is not blank, without its ending.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Its line number within its block. Joining the blocks turns that into its number in the file.
    pub place: u32,
    pub span: Span,
}

/// `new_parser` makes the function that reads each line of one block into that block's part.
pub fn parse<T: Joinable, P>(
    source: &OpenFile,
    options: &Options,
    progress: &Progress,
    new_parser: impl Fn() -> P + Sync,
) -> Result<Parsed<T>, Problem>
where
    P: FnMut(Line, &mut T) -> Result<(), Problem>,
{
    let mut whole = Parsed::default();
    let parse = |from, buffer: &mut _| parse_block(source, from, buffer, options, new_parser());
    blocks::of_bytes(0..source.length, progress, parse, |block| whole.append(block, source.length))?;
    Ok(whole)
}

/// Shows `visit` each line that is not blank, and its offset, from the first until it has seen enough.
pub fn peek(source: &OpenFile, mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>) -> Result<(), Problem> {
    const STEP: u64 = 16 << 10;
    let mut buffer = Vec::new();
    for from in (0..source.length).step_by(STEP as usize) {
        let (offset, text) = lines_starting_in(source, from, STEP, &mut buffer)?;
        let mut lines = split(text).filter(|(_, line)| !is_blank(line));
        if lines.try_for_each(|(start, line)| visit(offset + start as u64, line)).is_break() {
            break;
        }
    }
    Ok(())
}

/// The first line that is not blank, and its offset.
pub fn first(source: &OpenFile) -> Result<Option<(u64, Vec<u8>)>, Problem> {
    let mut first = None;
    peek(source, |offset, line| {
        first = Some((offset, line.to_vec()));
        ControlFlow::Break(())
    })?;
    Ok(first)
}

fn parse_block<T: Joinable>(
    source: &OpenFile,
    from: u64,
    buffer: &mut Vec<u8>,
    options: &Options,
    mut parser: impl FnMut(Line, &mut T) -> Result<(), Problem>,
) -> Result<Parsed<T>, Problem> {
    let (offset, text) = lines_starting_in(source, from, BLOCK, buffer)?;
    let valid = utf8_start(text);
    let mut block = Parsed::<T>::default();
    for (start, bytes) in split(text) {
        block.advance(1, start as u64);
        let (end, place) = (start + bytes.len(), block.lines);
        let located = |problem: Problem| problem.at_line(place.into());
        if end == text.len() && json::is_cut_short(bytes) {
            block.unfinished = true;
            if !options.live {
                let mend = "wait until the run has finished writing, or remove the line";
                return Err(located(Problem::new("the last line is unfinished", mend)));
            }
        } else if end > valid.len() {
            return Err(located(not_utf8()));
        } else if !is_blank(bytes) {
            let span = span_of(offset + start as u64, bytes);
            parser(Line { text: &valid[start..end], place, span }, &mut block.part).map_err(located)?;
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
        if start >= text.len() {
            return None;
        }
        let line = (start, text.get(start..end)?);
        start = past_ending(text, end);
        Some(line)
    })
}

pub fn past_ending(text: &[u8], end: usize) -> usize {
    end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }
}

/// The whole lines that start in `size` bytes from `from`, with the offset of the first.
fn lines_starting_in<'a>(
    source: &OpenFile,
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
        source.fill(offset + filled as u64, &mut buffer[filled..end])?;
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
            return Err(too_long(from));
        } else if let Some(end) = end {
            return Ok((offset + start as u64, &buffer[start..end]));
        }
    }
}
