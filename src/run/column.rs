//! One measurement across the rows of a run.

use super::{Labels, Row};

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

impl Cell {
    /// A number that no other cell has.
    #[inline]
    pub fn bits(self) -> u64 {
        Packed::new(self).0
    }
}

/// A cell in eight bytes: a value is finite, so the other states fit in the payload of a NaN.
#[derive(Clone, Copy, Debug)]
struct Packed(u64);

const NAN_BITS: u64 = 0x7FF8 << 48;
const STATES: [Cell; 5] = [Cell::Unattempted, Cell::Unscored, Cell::ScorerFailed, Cell::CaseFailed, Cell::Excluded];
const UNATTEMPTED: Packed = Packed(NAN_BITS);

impl Packed {
    fn new(cell: Cell) -> Self {
        match cell {
            Cell::Value(value) if value.is_nan() => Self::new(Cell::Unscored),
            Cell::Value(value) => Self((value + 0.0).to_bits()),
            state => Self(NAN_BITS | STATES.iter().take_while(|&&other| other != state).count() as u64),
        }
    }

    #[inline]
    fn cell(self) -> Cell {
        let value = f64::from_bits(self.0);
        if value.is_nan() { STATES[(self.0 ^ NAN_BITS) as usize] } else { Cell::Value(value) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    cells: Vec<Packed>,
    /// For each row, one more than the index of its judge among the run's; short or zero where there is none.
    judges: Vec<u32>,
    /// Why a scorer failed, or why a score is excluded.
    pub reasons: Labels,
    /// Some value was written as a number, not as a verdict.
    pub has_numbers: bool,
    /// Some value is neither 0 nor 1.
    pub has_fractions: bool,
    /// The least and the greatest value.
    pub extremes: Option<[f64; 2]>,
    /// Taken only of what a case costs to run.
    pub mean: Option<f64>,
}

impl Column {
    #[inline]
    pub fn cell(&self, row: Row) -> Cell {
        self.cells.get(row as usize).map_or(Cell::Unattempted, |packed| packed.cell())
    }

    pub fn has_values(&self) -> bool {
        self.cells.iter().any(|packed| matches!(packed.cell(), Cell::Value(_)))
    }

    pub fn is_judged(&self) -> bool {
        !self.judges.is_empty()
    }

    /// An index into [`Rows::judges`](super::Rows::judges).
    pub fn judge(&self, row: Row) -> Option<usize> {
        (*self.judges.get(row as usize)? as usize).checked_sub(1)
    }

    pub(super) fn set(&mut self, row: Row, cell: Cell) {
        put(&mut self.cells, row, Packed::new(cell), UNATTEMPTED);
    }

    pub(super) fn set_judge(&mut self, row: Row, judge: usize) {
        put(&mut self.judges, row, judge as u32 + 1, 0);
    }

    /// `judges` maps the other column's judge indexes to this run's.
    pub(super) fn append(&mut self, other: Self, first_row: Row, judges: &[usize]) {
        append_at(&mut self.cells, first_row, &other.cells, UNATTEMPTED);
        let renumber = |&code: &u32| code.checked_sub(1).map_or(0, |judge| judges[judge as usize] as u32 + 1);
        append_at(&mut self.judges, first_row, &other.judges.iter().map(renumber).collect::<Vec<_>>(), 0);
        self.reasons.append(other.reasons, first_row);
        self.has_numbers |= other.has_numbers;
    }

    pub(super) fn survey(&mut self) {
        let (mut least, mut greatest, mut has_fractions) = (f64::INFINITY, f64::NEG_INFINITY, false);
        // Every comparison with a NaN is false, which passes over the cells that hold no value.
        for value in self.cells.iter().map(|packed| f64::from_bits(packed.0)) {
            least = if value < least { value } else { least };
            greatest = if value > greatest { value } else { greatest };
            has_fractions |= (value * (value - 1.0)).abs() > 0.0;
        }
        self.has_fractions = has_fractions;
        self.extremes = (least <= greatest).then_some([least, greatest]);
    }

    /// Sums in fixed point, so that the order of the rows cannot change the last bit.
    pub(super) fn take_mean(&mut self) {
        let Some([least, greatest]) = self.extremes else { return };
        let unit = (least.abs().max(greatest.abs()) / (1u64 << 62) as f64).max(f64::MIN_POSITIVE);
        let values = self.cells.iter().map(|packed| f64::from_bits(packed.0)).filter(|value| !value.is_nan());
        let (sum, count) =
            values.fold((0, 0), |(sum, count), value| (sum + i128::from((value / unit) as i64), count + 1));
        self.mean = Some(sum as f64 / f64::from(count) * unit);
    }
}

/// Columns stop at their last entry, so one that a run never uses takes no memory.
#[inline]
pub(super) fn put<T: Copy>(column: &mut Vec<T>, row: Row, value: T, blank: T) {
    let row = row as usize;
    if row == column.len() {
        column.push(value);
    } else {
        column.resize(column.len().max(row + 1), blank);
        column[row] = value;
    }
}

pub(super) fn append_at<T: Copy>(column: &mut Vec<T>, first_row: Row, more: &[T], blank: T) {
    if !more.is_empty() {
        column.resize(first_row as usize, blank);
        column.extend_from_slice(more);
    }
}
