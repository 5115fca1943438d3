//! Audits, rescores and migration notes in words and in JSON.

pub mod audit;
pub mod note;
mod notes;
pub mod rescore;

use unicode_width::UnicodeWidthStr;

use crate::base::text::visible;
use crate::report::Notation;
use crate::stats::Interval;

/// A difference of scores with its interval: in points for passes, and otherwise in the score's own unit.
pub fn signed(estimate: Option<f64>, interval: Interval, is_rate: bool) -> String {
    if is_rate {
        return Notation::POINTS.with_interval(estimate, interval);
    }
    let outward = |bound: f64, round: fn(f64) -> f64| match bound.is_finite() {
        true => format!("{:+.3}", round(crate::base::text::decimal(bound * 1e3)) / 1e3 + 0.0),
        false => "no bound".into(),
    };
    let estimate = estimate.map_or("no estimate".into(), |estimate| outward(estimate, f64::round));
    format!("{estimate} [{}, {}]", outward(interval.lower, f64::floor), outward(interval.upper, f64::ceil))
}

/// Each cell padded to the widest of its column.
fn aligned(rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| visible(cell)).collect()).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(widest).collect();
    let padded =
        |(cell, width): (&std::borrow::Cow<str>, &usize)| format!("{cell}{}", " ".repeat(width - cell.width()));
    rows.iter().map(|row| row.iter().zip(&widths).map(padded).collect()).collect()
}

/// Users' control characters are written out, so each of `lines` stays one line.
fn page(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("{}\n", visible(line.trim_end()))).collect()
}
