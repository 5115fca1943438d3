//! The shape of a difference's cases, boiled down so that drawing it costs the same at any size.

use crate::base::pairs::Sides;
use crate::compare::Difference;
use crate::report::counted_causes;
use crate::stats::Interval;

/// There are more bins than any pane has columns, so that a chart can merge bins to its own width.
pub const BINS: usize = 960;
pub const GRID: usize = 160;

#[derive(Debug)]
pub struct Profile {
    /// The per-case differences that are not zero, from -`reach` to `reach`. The end bins take the outliers.
    pub histogram: Vec<u64>,
    pub reach: f64,
    /// The filled cells of a square grid over `values`, with the baseline across and the candidate up.
    pub scatter: Vec<Sides<u8>>,
    pub values: Interval,
    pub causes: Vec<(String, u64)>,
}

impl Profile {
    pub fn of(difference: &Difference) -> Self {
        let paired =
            difference.pairs().iter().filter(|pair| pair.difference().is_some() && !difference.metric.is_rate());
        let points: Vec<_> = paired.map(|pair| pair.sides.map(|side| side.value().unwrap_or_default())).collect();
        let changes = || points.iter().map(|point| point.candidate - point.baseline).filter(|&change| change != 0.0);

        let reach = bulk(changes().map(f64::abs).collect()).map_or(1.0, |sizes| sizes.upper);
        let mut histogram = vec![0; BINS];
        changes().for_each(|change| histogram[cell(change, Interval::new(-reach, reach), BINS)] += 1);

        let values = difference
            .metric
            .range
            .or_else(|| bulk(points.iter().flatten().copied().collect()))
            .unwrap_or(Interval::new(0.0, 1.0));
        let mut filled = fixedbitset::FixedBitSet::with_capacity(GRID * GRID);
        points.iter().for_each(|point| {
            filled.insert(cell(point.baseline, values, GRID) * GRID + cell(point.candidate, values, GRID))
        });
        let scatter = filled
            .ones()
            .map(|index| Sides { baseline: (index / GRID) as u8, candidate: (index % GRID) as u8 })
            .collect();
        let causes = if difference.has_unknowns() { counted_causes(difference) } else { Vec::new() };
        Self { histogram, reach, scatter, values, causes }
    }
}

/// Where all but the outermost one in five hundred lie, so that a few outliers do not flatten a chart.
fn bulk(mut values: Vec<f64>) -> Option<Interval> {
    let (skipped, last) = (values.len() / 500, values.len().checked_sub(1)?);
    let mut at = |index| *values.select_nth_unstable_by(index, f64::total_cmp).1;
    Some(Interval::new(at(skipped), at(last - skipped)))
}

fn cell(value: f64, range: Interval, cells: usize) -> usize {
    (((value - range.lower) / range.width() * cells as f64) as usize).min(cells - 1)
}
