//! What one more case takes to run on both systems.

use super::Size;
use crate::base::pairs::Sides;
use crate::pairing::Pairing;
use crate::run::{Column, SharedRows, Usage};

/// A part is absent unless both runs record it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    pub seconds: Option<f64>,
    /// The judges' charges included.
    pub cost_usd: Option<f64>,
}

impl Price {
    pub fn of(pairing: &Pairing) -> Self {
        let per_case = |column: fn(&SharedRows) -> &Column| {
            Sides::from_fn(|side| {
                let rows = &pairing.runs[side].rows;
                Some(column(rows).mean()? * rows.len() as f64 / pairing.cases_in(side).len() as f64)
            })
        };
        let both = |Sides { candidate: ours, baseline: theirs }: Sides<Option<f64>>| Some(ours? + theirs?);
        let judging: f64 = per_case(|rows| &rows.judging_cost).into_iter().flatten().sum();
        Self {
            seconds: both(per_case(|rows| rows.usage(Usage::Latency))).map(|milliseconds| milliseconds / 1000.0),
            cost_usd: both(per_case(|rows| rows.usage(Usage::Cost))).map(|cost| cost + judging),
        }
    }

    /// The price when this many cases run at once, which divides the time.
    pub fn at_concurrency(self, concurrency: u32) -> Self {
        Self { seconds: self.seconds.map(|seconds| seconds / f64::from(concurrency)), ..self }
    }

    /// The price of all the cases that are still to run.
    pub fn for_size(self, size: Size) -> Self {
        let times = |each: f64| each * size.cases_to_run() as f64;
        Self { seconds: self.seconds.map(times), cost_usd: self.cost_usd.map(times) }
    }
}
