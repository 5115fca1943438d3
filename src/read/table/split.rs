//! One row of delimited text, split into cells that borrow from it.
//!
//! The csv crate copies every cell, and reads past a quote that was never closed, taking the rows after it into one
//! cell without a word. The tests hold this to the crate's result on well-formed text.

use fearless_simd::{Level, Simd, dispatch};
use memchr::{memchr2, memchr3};

use super::cell::TableCell;
use crate::read::bytes::simd::{Escaping, WIDTH, Window, below};
use crate::read::input::lines::past_ending;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The text ends inside quotes.
    Unclosed,
    /// A quote ends a cell of several lines or columns, and more text follows it.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub delimiter: u8,
    /// A space follows each delimiter, and belongs to no cell.
    pub is_padded: bool,
}

/// How much of a text one row takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowExtent {
    /// Its length in bytes, with its line ending if it has one.
    pub length: usize,
    pub lines: u32,
}

impl Dialect {
    /// Puts the first row's cells, numbered, in `cells`.
    #[inline]
    pub fn split<'a>(self, text: &'a str, cells: &mut Vec<(usize, TableCell<'a>)>) -> Result<RowExtent, Fault> {
        dispatch!(Level::new(), simd => self.split_with(simd, text, cells))
    }

    #[inline(always)]
    fn split_with<'a>(
        self,
        simd: impl Simd,
        text: &'a str,
        cells: &mut Vec<(usize, TableCell<'a>)>,
    ) -> Result<RowExtent, Fault> {
        let bytes = text.as_bytes();
        let past_spaces = |from: usize| from + bytes[from..].iter().take_while(|&&byte| byte == b' ').count();
        let ends_cell =
            |at: usize| bytes.get(at).is_none_or(|&byte| byte == self.delimiter || matches!(byte, b'\n' | b'\r'));
        let (mut start, mut lines, mut ends) = (0, 1, Ends::default());
        cells.clear();
        loop {
            let (opening, mut quoted) = (past_spaces(start), None);
            if bytes.get(opening) == Some(&b'"') {
                let (closing, breaks) = closing_quote(simd, bytes, opening + 1).ok_or(Fault::Unclosed)?;
                let end = past_spaces(closing + 1);
                if ends_cell(end) {
                    quoted = Some((TableCell::Quoted(&text[opening + 1..closing]), end));
                    lines += breaks;
                } else if memchr3(self.delimiter, b'\n', b'\r', &bytes[opening..closing]).is_some() {
                    return Err(Fault::Stray);
                }
            }
            let (cell, end) = match quoted {
                Some(quoted) => quoted,
                None => {
                    let end = ends.next(simd, bytes, start, self.delimiter);
                    (TableCell::Plain(if self.is_padded { text[start..end].trim() } else { &text[start..end] }), end)
                }
            };
            cells.push((cells.len(), cell));
            match bytes.get(end) {
                Some(&byte) if byte == self.delimiter => start = end + 1,
                Some(_) => return Ok(RowExtent { length: past_ending(bytes, end), lines }),
                None => return Ok(RowExtent { length: end, lines }),
            }
        }
    }
}

/// The delimiters and line endings in the window before `until`, which serves for several short cells.
#[derive(Default)]
struct Ends {
    found: u64,
    until: usize,
}

impl Ends {
    #[inline(always)]
    fn next(&mut self, simd: impl Simd, bytes: &[u8], mut from: usize, delimiter: u8) -> usize {
        while from < bytes.len() {
            if from >= self.until {
                *self = Self {
                    found: Window::at(simd, bytes, from).any_of([delimiter, b'\n', b'\r']),
                    until: from + WIDTH,
                };
            }
            match self.found >> (from + WIDTH - self.until) {
                0 => from = self.until,
                ahead => return from + ahead.trailing_zeros() as usize,
            }
        }
        bytes.len()
    }
}

/// The first quote that no other follows to double it, and the number of line breaks before it.
#[inline(always)]
fn closing_quote(simd: impl Simd, bytes: &[u8], from: usize) -> Option<(usize, u32)> {
    let (mut escaping, mut breaks) = (Escaping::default(), 0);
    for at in (from..bytes.len() + 1).step_by(WIDTH) {
        let window = Window::at(simd, bytes, at);
        let quotes = window.any_of(*b"\"");
        let length = (escaping.next(quotes).1 & !quotes).trailing_zeros() as usize;
        breaks += (window.any_of(*b"\n") & below(length)).count_ones();
        if length < WIDTH {
            return Some((at + length - 1, breaks));
        }
    }
    None
}

/// Where the line after the one at `from` starts.
pub fn next_line(bytes: &[u8], from: usize) -> Option<usize> {
    memchr2(b'\n', b'\r', &bytes[from..]).map(|end| past_ending(bytes, from + end))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::read::bytes::simd::levels;

    proptest! {
        #![proptest_config(crate::seeded(1000))]
        #[test]
        fn reads_back_what_the_csv_crate_writes(
            row in prop::collection::vec("[a é,;\"\n\r]{0,6}|[a\"\n\r]{50,140}|a{60,130}", 2..5),
            after in "(\nnext,row\n)?",
        ) {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(&row).unwrap();
            let written = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let (text, mut cells) = (format!("{}{after}", &written[..written.len() - 1]), Vec::new());
            let reach = RowExtent { length: written.len().min(text.len()), lines: written.matches('\n').count() as u32 };
            let row: Vec<_> = row.iter().map(|cell| cell.replace("\r\n", "\n").replace('\r', "\n")).collect();
            for level in levels() {
                let dialect = Dialect { delimiter: b',', is_padded: false };
                prop_assert_eq!(dispatch!(level, simd => dialect.split_with(simd, &text, &mut cells)), Ok(reach));
                prop_assert_eq!(&cells.iter().map(|(_, cell)| cell.text()).collect::<Vec<_>>(), &row);
            }
        }
    }
}
