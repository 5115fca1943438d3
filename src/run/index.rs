//! A run's rows gathered into cases, in an order that does not depend on the file's.
//!
//! Two indexes pair by one merge, and every sum over cases runs in this order, so shuffling a file cannot change
//! even the last bit of a result.

use rayon::prelude::*;
use twox_hash::XxHash3_128;

use super::{Row, Rows};

/// 96 bits of a hash of what identifies a case. At the largest size allowed, two collide once in 10¹³ runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CaseKey([u32; 3]);

impl CaseKey {
    pub fn of(identity: &[u8]) -> Self {
        let hash = XxHash3_128::oneshot(identity);
        Self([64, 32, 0].map(|shift| (hash >> shift) as u32))
    }

    pub fn bytes(self) -> [[u8; 4]; 3] {
        self.0.map(u32::to_le_bytes)
    }
}

#[derive(Clone, Debug)]
pub struct CaseIndex {
    /// One a case, rising.
    keys: Vec<CaseKey>,
    rows: Vec<Row>,
    /// Where each case starts in `rows`, and where the last ends. Empty when every case is one row.
    starts: Vec<u32>,
    /// The fewest and the most rows that a case has.
    pub replicate_counts: [u32; 2],
}

impl CaseIndex {
    pub fn new(rows: &Rows, key_of: impl Fn(Row) -> CaseKey + Sync) -> Self {
        let packed =
            |row: Row| key_of(row).0.into_iter().chain([row]).fold(0, |all, part| all << 32 | u128::from(part));
        let mut entries: Vec<u128> = (0..rows.len() as Row).into_par_iter().map(packed).collect();
        entries.par_sort_unstable();

        let mut index = Self {
            keys: Vec::with_capacity(rows.len()),
            rows: Vec::with_capacity(rows.len()),
            starts: Vec::new(),
            replicate_counts: [1; 2],
        };
        let has_repeats = entries.windows(2).any(|pair| pair[0] >> 32 == pair[1] >> 32);
        for case in entries.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            if has_repeats {
                case.sort_by_key(|&entry| (rows.replicate(entry as Row), rows.id(entry as Row)));
                index.starts.push(index.rows.len() as u32);
            }
            index.keys.push(CaseKey([96, 64, 32].map(|shift| (case[0] >> shift) as u32)));
            index.rows.extend(case.iter().map(|&entry| entry as Row));
        }
        index.starts.extend(has_repeats.then_some(rows.len() as u32));
        let counts = || index.starts.windows(2).map(|ends| ends[1] - ends[0]);
        index.replicate_counts = [counts().min(), counts().max()].map(|count| count.unwrap_or(1));
        index
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn has_replicates(&self) -> bool {
        !self.starts.is_empty()
    }

    pub fn keys(&self) -> &[CaseKey] {
        &self.keys
    }

    /// Every row, by case and then by replicate.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Never empty; the first replicate comes first.
    #[inline]
    pub fn rows_of(&self, case: usize) -> &[Row] {
        match self.starts.get(case..case + 2) {
            Some(&[start, end]) => &self.rows[start as usize..end as usize],
            _ => &self.rows[case..=case],
        }
    }

    /// The earliest two rows that claim to be the same attempt at the same case. A row with no replicate number
    /// clashes with any other, since it may be a retry of it.
    pub(super) fn first_repeat(&self, rows: &Rows) -> Option<[Row; 2]> {
        let cases = self.starts.windows(2).map(|ends| &self.rows[ends[0] as usize..ends[1] as usize]);
        let clashes =
            |pair: &&[Row]| rows.replicate(pair[0]).is_none_or(|first| rows.replicate(pair[1]) == Some(first));
        let repeats = cases.flat_map(|case| case.windows(2)).filter(clashes);
        repeats.map(|pair| [pair[0].min(pair[1]), pair[0].max(pair[1])]).min_by_key(|pair| pair[1])
    }
}
