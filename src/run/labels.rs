//! Short texts that some rows carry: a metadata value, a group, an error message.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::{Digest, Row};

/// Longer texts are cut, so that memory does not grow with them. The whole text stays in the file.
const LONGEST: usize = 300;

/// Each distinct text is kept once, and a row that has none takes no room.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// A row and the index of its text, in rising order of row.
    entries: Vec<(Row, u32)>,
    names: IndexSet<Box<str>, foldhash::fast::RandomState>,
}

impl Labels {
    /// Rows must come in rising order. A row's last text stands.
    pub(super) fn set(&mut self, row: Row, text: &str) {
        let code = self.code_for(&shortened(text));
        self.entries.pop_if(|last| last.0 == row);
        self.entries.push((row, code));
    }

    fn code_for(&mut self, text: &str) -> u32 {
        self.names.get_index_of(text).unwrap_or_else(|| self.names.insert_full(text.into()).0) as u32
    }

    pub(super) fn append(&mut self, other: Self, first_row: Row) {
        let codes: Vec<_> = other.names.into_iter().map(|name| self.names.insert_full(name).0 as u32).collect();
        self.entries.extend(other.entries.iter().map(|&(row, code)| (first_row + row, codes[code as usize])));
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, row: Row) -> Option<&str> {
        let found = match self.entries.get(row as usize) {
            Some(entry) if entry.0 == row => row as usize,
            _ => self.entries.binary_search_by_key(&row, |entry| entry.0).ok()?,
        };
        Some(&self.names[self.entries[found].1 as usize])
    }

    /// The distinct texts. A code is a position in this list.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    pub fn contains(&self, text: &str) -> bool {
        self.names.contains(text)
    }

    /// The code of each of a run's `rows`, for looking up many in no order.
    pub fn codes(&self, rows: usize) -> Vec<Option<u32>> {
        let mut codes = vec![None; rows];
        self.entries.iter().for_each(|&(row, code)| codes[row as usize] = Some(code));
        codes
    }

    /// Each labelled row with its code.
    pub fn entries(&self) -> &[(Row, u32)] {
        &self.entries
    }
}

/// A cut text ends in its digest, so that texts that differ stay different.
fn shortened(text: &str) -> Cow<'_, str> {
    if text.len() <= LONGEST {
        return text.into();
    }
    format!("{}… #{:016x}", &text[..text.floor_char_boundary(LONGEST - 24)], Digest::of_text(text).bits()).into()
}
