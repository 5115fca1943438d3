//! What a row can hold for a measurement, and a compact list of such cells.

use super::Row;
use super::sparse::{append_at, make_room, put};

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
        }
    }

    /// Each cell as a float, which is a NaN where there is no value.
    pub fn floats(&self) -> impl Iterator<Item = f64> {
        let (narrow, wide) = match self {
            Self::Narrow(codes) => (&codes[..], &[][..]),
            Self::Wide(cells) => (&[][..], &cells[..]),
        };
        narrow.iter().map(|&code| widened(code)).chain(wide.iter().copied()).map(f64::from_bits)
    }

    #[inline(always)]
    pub fn set(&mut self, row: Row, cell: Cell) {
        let bits = cell.bits();
        match self {
            Self::Wide(cells) => put(cells, row, bits, NAN_BITS),
            Self::Narrow(codes) if let Some(code) = narrowed(bits) => put(codes, row, code, 0),
            Self::Narrow(_) => put(self.wide(), row, bits, NAN_BITS),
        }
    }

    fn wide(&mut self) -> &mut Vec<u64> {
        if let Self::Narrow(codes) = self {
            *self = Self::Wide(codes.iter().map(|&code| widened(code)).collect());
        }
        let Self::Wide(cells) = self else { unreachable!("it was just widened") };
        cells
    }

    pub fn append(&mut self, mut later: Self, first_row: Row) {
        match (&mut *self, &later) {
            (Self::Narrow(codes), Self::Narrow(more)) => append_at(codes, first_row, more, 0),
            _ => append_at(self.wide(), first_row, later.wide(), NAN_BITS),
        }
    }

    pub fn make_room(&mut self, times: f64) {
        match self {
            Self::Narrow(codes) => make_room(codes, times),
            Self::Wide(cells) => make_room(cells, times),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cells() -> impl Strategy<Value = Vec<Cell>> {
        let values = [0.0, 1.0, 0.5, -1.0].map(Cell::Value);
        prop::collection::vec(prop::sample::select([&STATES[..], &values].concat()), 0..6)
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]
        #[test]
        fn cells_read_back_at_either_width(first in cells(), later in cells()) {
            let [mut whole, more] = [&first, &later].map(|part| {
                let mut cells = Cells::default();
                part.iter().zip(0..).for_each(|(&cell, row)| cells.set(row, cell));
                cells
            });
            whole.append(more, first.len() as Row + 1);
            let expected = [&first[..], &[Cell::Unattempted], &later, &[Cell::Unattempted]].concat();
            let found: Vec<_> = (0..expected.len() as Row).map(|row| Cell::of_bits(whole.bits(row))).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
