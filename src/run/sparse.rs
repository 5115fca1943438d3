//! Lists by row that stop at their last entry, so that one which a run never uses takes no memory.

use super::Row;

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

/// Reserves room for `times` its length in all. That is a guess, so a failure to allocate it is ignored.
pub(super) fn make_room<T>(column: &mut Vec<T>, times: f64) {
    column.try_reserve_exact((column.len() as f64 * (times - 1.0)) as usize).ok();
}

/// Fills `found` with what `convert` makes of the entry of each of `rows`.
#[inline]
pub(super) fn gather<T: Copy, U>(column: &[T], rows: &[Row], found: &mut [U], blank: T, convert: impl Fn(T) -> U) {
    for (found, &row) in found.iter_mut().zip(rows) {
        *found = convert(column.get(row as usize).copied().unwrap_or(blank));
    }
}
