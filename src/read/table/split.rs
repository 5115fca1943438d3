//! One row of delimited text, split into cells that borrow from it.
//!
//! The csv crate copies every cell, and reads past a quote that was never closed, taking the rows after it into one
//! cell without a word. The tests hold this to the crate's result on well-formed text.

use memchr::{memchr, memchr2, memchr3};

use super::cell::Cell;
use crate::read::lines::past_ending;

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

impl Dialect {
    /// Puts the first row's cells, numbered, in `cells`. Gives its length with its line ending, if it has one.
    #[inline]
    pub fn split<'a>(self, text: &'a str, cells: &mut Vec<(usize, Cell<'a>)>) -> Result<usize, Fault> {
        let bytes = text.as_bytes();
        let past_spaces = |from: usize| from + bytes[from..].iter().take_while(|&&byte| byte == b' ').count();
        let ends_cell =
            |at: usize| bytes.get(at).is_none_or(|&byte| byte == self.delimiter || matches!(byte, b'\n' | b'\r'));
        let mut start = 0;
        cells.clear();
        loop {
            let (opening, mut quoted) = (past_spaces(start), None);
            if bytes.get(opening) == Some(&b'"') {
                let closing = closing_quote(bytes, opening + 1).ok_or(Fault::Unclosed)?;
                let end = past_spaces(closing + 1);
                if ends_cell(end) {
                    quoted = Some((Cell::Quoted(&text[opening + 1..closing]), end));
                } else if memchr3(self.delimiter, b'\n', b'\r', &bytes[opening..closing]).is_some() {
                    return Err(Fault::Stray);
                }
            }
            let (cell, end) = quoted.unwrap_or_else(|| {
                let end = memchr3(self.delimiter, b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
                (Cell::Plain(if self.is_padded { text[start..end].trim() } else { &text[start..end] }), end)
            });
            cells.push((cells.len(), cell));
            match bytes.get(end) {
                Some(&byte) if byte == self.delimiter => start = end + 1,
                Some(_) => return Ok(past_ending(bytes, end)),
                None => return Ok(end),
            }
        }
    }
}

#[inline]
fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        from += memchr(b'"', &bytes[from..])?;
        if bytes.get(from + 1) != Some(&b'"') {
            return Some(from);
        }
        from += 2;
    }
}

/// Where the line after the one at `from` starts.
pub fn next_line(bytes: &[u8], from: usize) -> Option<usize> {
    memchr2(b'\n', b'\r', &bytes[from..]).map(|end| past_ending(bytes, from + end))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn reads_back_what_the_csv_crate_writes(row in prop::collection::vec("[a é,;\"\n]{0,6}", 2..5)) {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(&row).unwrap();
            let written = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let (text, mut cells) = (format!("{written}next,row\n"), Vec::new());
            prop_assert_eq!(Dialect { delimiter: b',', is_padded: false }.split(&text, &mut cells), Ok(written.len()));
            prop_assert_eq!(cells.iter().map(|(_, cell)| cell.text()).collect::<Vec<_>>(), row);
        }
    }
}
