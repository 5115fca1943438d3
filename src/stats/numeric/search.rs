//! Finding the point at which a monotone condition stops holding.

use std::ops::Range;

/// The largest `x` in [0, `start`] at which `excess`, a falling function, is not negative; or 0.
///
/// `step` is a guess at the distance from `start`. The answer is always a point where `excess` was seen to hold, so
/// what error there is widens the interval.
pub fn last_refuted(start: f64, mut step: f64, excess: impl Fn(f64) -> f64) -> f64 {
    const NEGLIGIBLE: f64 = 1e-15;
    if start < NEGLIGIBLE {
        return 0.0;
    }
    let (mut high, mut at_high) = (start, excess(start));
    let (mut low, mut at_low) = (high, at_high);
    while at_low < 0.0 {
        (high, at_high) = (low, at_low);
        low = (high - step).max(high / 16.0);
        if low < NEGLIGIBLE {
            return 0.0;
        }
        at_low = excess(low);
        step *= 2.0;
    }
    // False position, halving the end that stays put (the Illinois rule) so that both ends close in.
    let mut low_moved_last = None;
    for _ in 0..100 {
        if high - low <= 1e-13 * high || at_low == 0.0 {
            break;
        }
        let secant = low + (high - low) * at_low / (at_low - at_high);
        let next = if low < secant && secant < high { secant } else { low.midpoint(high) };
        let at_next = excess(next);
        let low_moves = at_next >= 0.0;
        let damping = if low_moved_last == Some(low_moves) { 0.5 } else { 1.0 };
        if low_moves {
            (low, at_low, at_high) = (next, at_next, at_high * damping);
        } else {
            (high, at_high, at_low) = (next, at_next, at_low * damping);
        }
        low_moved_last = Some(low_moves);
    }
    low
}

/// The first number in `range` for which `holds` is false, given that it is true up to some point and false after.
pub fn first_false(mut range: Range<u64>, holds: impl Fn(u64) -> bool) -> u64 {
    while range.start < range.end {
        let middle = range.start.midpoint(range.end - 1);
        if holds(middle) {
            range.start = middle + 1;
        } else {
            range.end = middle;
        }
    }
    range.start
}
