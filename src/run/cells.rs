//! What a row can hold for a measurement, and a compact list of such cells.

use std::borrow::Cow;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Row;
use super::sparse::{append_at, gather, make_room, put};

/// What one row holds for one measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Value(f64),
    /// The row does not mention it.
    Unattempted,
    /// Null, or a latency that was served from a cache.
    Unscored,
    ScorerFailed,
    CaseFailed,
    Excluded,
}

/// A value is never a NaN, so the other states fit in the payload of one.
const NAN_BITS: u64 = 0x7FF8 << 48;
const STATES: [Cell; 5] = [Cell::Unattempted, Cell::Unscored, Cell::ScorerFailed, Cell::CaseFailed, Cell::Excluded];
const ONE_BITS: u64 = 1f64.to_bits();
/// The cells that one byte stands for, as their bits: each state, a 0 and a 1.
static NARROW: [u64; 8] = [NAN_BITS, NAN_BITS | 1, NAN_BITS | 2, NAN_BITS | 3, NAN_BITS | 4, NAN_BITS, 0, ONE_BITS];

impl Cell {
    /// A number that no other cell has. Read as a float, it is the value or else a NaN.
    #[inline]
    pub fn bits(self) -> u64 {
        match self {
            Self::Value(value) if value.is_nan() => Self::Unscored.bits(),
            Self::Value(value) => (value + 0.0).to_bits(),
            state => NAN_BITS | STATES.iter().take_while(|&&other| other != state).count() as u64,
        }
    }

    #[inline]
    pub(super) fn of_bits(bits: u64) -> Self {
        let value = f64::from_bits(bits);
        if value.is_nan() { STATES[(bits ^ NAN_BITS) as usize] } else { Self::Value(value) }
    }
}

#[inline]
fn narrowed(bits: u64) -> Option<u8> {
    if (bits == 0) | (bits == ONE_BITS) {
        return Some(6 + u8::from(bits == ONE_BITS));
    }
    (bits >> 48 == NAN_BITS >> 48).then_some(bits as u8)
}

#[inline]
fn widened(code: u8) -> u64 {
    NARROW[usize::from(code % 8)]
}

/// Most metrics are verdicts, which take a byte each. A row past the end is unattempted.
#[derive(Clone, Debug)]
pub enum Cells {
    Narrow(Vec<u8>),
    Wide(Vec<u64>),
    /// For a metric that few rows have, or a run with one for each task would take its cases times its tasks.
    Scattered {
        cells: IndexMap<Row, u64, RandomState>,
        last: Row,
    },
}

impl Default for Cells {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Cells {
    #[inline]
    pub fn bits(&self, row: Row) -> u64 {
        match self {
            Self::Narrow(codes) => widened(*codes.get(row as usize).unwrap_or(&0)),
            Self::Wide(cells) => *cells.get(row as usize).unwrap_or(&NAN_BITS),
            Self::Scattered { cells, .. } => *cells.get(&row).unwrap_or(&NAN_BITS),
        }
    }

    /// Rows in no order are nearly all cache misses. In a loop with nothing else in it, the misses overlap.
    pub fn gather(&self, rows: &[Row], bits: &mut [u64]) {
        match self {
            Self::Narrow(codes) => {
                gather(codes, rows, bits, 0, u64::from);
                bits.iter_mut().for_each(|code| *code = widened(*code as u8));
            }
            Self::Wide(cells) => gather(cells, rows, bits, NAN_BITS, |bits| bits),
            Self::Scattered { .. } => bits.iter_mut().zip(rows).for_each(|(bits, &row)| *bits = self.bits(row)),
        }
    }

    /// The bits of the rows that are attempted, and perhaps of others.
    pub fn entries(&self) -> impl Iterator<Item = (Row, u64)> {
        let (narrow, wide, scattered) = match self {
            Self::Narrow(codes) => (&codes[..], &[][..], None),
            Self::Wide(cells) => (&[][..], &cells[..], None),
            Self::Scattered { cells, .. } => (&[][..], &[][..], Some(cells)),
        };
        let listed = narrow.iter().map(|&code| widened(code)).chain(wide.iter().copied()).enumerate();
        listed
            .map(|(row, bits)| (row as Row, bits))
            .chain(scattered.into_iter().flatten().map(|(&row, &bits)| (row, bits)))
    }

    /// Cells as floats, which are NaN where there is no value.
    pub fn floats(&self) -> impl Iterator<Item = f64> {
        self.entries().map(|(_, bits)| f64::from_bits(bits))
    }

    /// The bits of every different cell, once or more.
    pub fn each_kind(&self) -> Cow<'_, [u64]> {
        match self {
            Self::Narrow(codes) => (0..8).filter(|code| codes.contains(code)).map(widened).collect(),
            Self::Wide(cells) => cells.into(),
            Self::Scattered { cells, .. } => cells.values().copied().collect(),
        }
    }

    /// How many are stored.
    #[inline(always)]
    fn len(&self) -> usize {
        match self {
            Self::Narrow(codes) => codes.len(),
            Self::Wide(cells) => cells.len(),
            Self::Scattered { cells, .. } => cells.len(),
        }
    }

    /// Whether a list that reached this row would be nearly all blank.
    #[inline(always)]
    fn is_far(&self, row: Row) -> bool {
        row as usize > 64 * (self.len() + 1)
    }

    #[inline(always)]
    pub fn set(&mut self, row: Row, cell: Cell) {
        let (bits, is_near) = (cell.bits(), !self.is_far(row));
        match self {
            Self::Wide(cells) if is_near => put(cells, row, bits, NAN_BITS),
            Self::Narrow(codes) if is_near && let Some(code) = narrowed(bits) => put(codes, row, code, 0),
            _ => self.reshape_and_set(row, bits),
        }
    }

    #[inline(never)]
    fn reshape_and_set(&mut self, row: Row, bits: u64) {
        let is_far = self.is_far(row);
        match self {
            Self::Scattered { cells, last } => {
                cells.insert(row, bits);
                *last = row.max(*last);
                if 16 * cells.len() > *last as usize {
                    self.wide();
                }
            }
            _ if is_far => {
                let cells = self.entries().filter(|entry| entry.1 != NAN_BITS).chain([(row, bits)]).collect();
                *self = Self::Scattered { cells, last: row };
            }
            _ => put(self.wide(), row, bits, NAN_BITS),
        }
    }

    fn wide(&mut self) -> &mut Vec<u64> {
        if !matches!(self, Self::Wide(_)) {
            let mut cells = Vec::new();
            self.entries().for_each(|(row, bits)| put(&mut cells, row, bits, NAN_BITS));
            *self = Self::Wide(cells);
        }
        let Self::Wide(cells) = self else { unreachable!("it was just widened") };
        cells
    }

    pub fn append(&mut self, later: Self, first_row: Row) {
        let is_near = !self.is_far(first_row);
        match (&mut *self, &later) {
            (Self::Narrow(codes), Self::Narrow(more)) if is_near => append_at(codes, first_row, more, 0),
            (Self::Wide(cells), Self::Wide(more)) if is_near => append_at(cells, first_row, more, NAN_BITS),
            _ => {
                let attempted = later.entries().filter(|entry| entry.1 != NAN_BITS);
                attempted.for_each(|(row, bits)| self.set(first_row + row, Cell::of_bits(bits)));
            }
        }
    }

    pub fn make_room(&mut self, times: f64) {
        match self {
            Self::Narrow(codes) => make_room(codes, times),
            Self::Wide(cells) => make_room(cells, times),
            Self::Scattered { .. } => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each with the number of rows before it that are passed over.
    fn cells() -> impl Strategy<Value = Vec<(Row, Cell)>> {
        let cell = prop::sample::select([&STATES[..], &[0.0, 1.0, 0.5, -1.0].map(Cell::Value)].concat());
        prop::collection::vec((prop_oneof![30 => 0..2u32, 1 => 60..400u32], cell), 0..40)
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]
        #[test]
        fn cells_read_back_in_every_shape(parts in prop::collection::vec(cells(), 1..4)) {
            let (mut whole, mut expected) = (Cells::default(), Vec::new());
            for part in parts {
                let (mut cells, first) = (Cells::default(), expected.len());
                for (gap, cell) in part {
                    expected.extend((0..gap).map(|_| Cell::Unattempted).chain([cell]));
                    cells.set((expected.len() - 1 - first) as Row, cell);
                }
                whole.append(cells, first as Row);
            }
            expected.push(Cell::Unattempted);
            let found: Vec<_> = (0..expected.len() as Row).map(|row| Cell::of_bits(whole.bits(row))).collect();
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_metric_that_few_rows_have_takes_little_room() {
        let mut cells = Cells::default();
        (0..100).for_each(|index| cells.set(7 + 5000 * index, Cell::Value(0.5)));
        assert_eq!(cells.len(), 100);
    }
}
