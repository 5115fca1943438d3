//! Sizing a pass/fail suite before anything has been run.

use super::{Outlook, Power, Sizer};
use crate::base::progress::Progress;
use crate::compare::Criterion;
use crate::stats::{FlipCounts, MeanMethod, RateSample};

/// The expected difference and discordance are shares, with `|difference| <= discordance <= 1`.
#[derive(Clone, Copy, Debug)]
pub struct Unrun {
    pub difference: f64,
    pub discordance: f64,
    pub criterion: Criterion,
    pub method: MeanMethod,
    pub alpha: f64,
}

impl Unrun {
    pub fn sizes(&self) -> (Outlook, Option<Power>) {
        // Shares of up to eight decimals become whole counts, so that rounding to a size is as it is for real runs.
        const PAIRS: u64 = 200_000_000;
        let count = |doubled_share: f64| (doubled_share * (PAIRS / 2) as f64).round() as u64;
        let (up, down) = (count(self.discordance + self.difference), count(self.discordance - self.difference));
        let sample = RateSample::new(self.method, FlipCounts { up, down, same: PAIRS.saturating_sub(up + down) });
        let sizer = Sizer::before_any_run(&sample, self.criterion, self.alpha).expect("the tally is not empty");
        match sizer.outlook() {
            Outlook::Passes(size) => (Outlook::Passes(size), Some(Power::new(&sizer, size, 0, &Progress::default()))),
            other => (other, None),
        }
    }
}
