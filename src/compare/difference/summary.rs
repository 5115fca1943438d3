//! What the cases of one difference add up to, apart from its interval.

use fixedbitset::FixedBitSet;

use crate::pairing::{Outcome, Pair, Pairs, Side, Void};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub paired: u64,
    /// Cases that were never run included.
    pub missing: u64,
    pub excluded: u64,
    /// Those of the missing whose input differs between the runs.
    pub changed: u64,
    /// Paired cases with a replicate that was not observed.
    pub partial: u64,
    /// Cases on which one side's replicates disagree.
    pub flaky: u64,
    /// The pairs in which the candidate's value is the higher, and those in which the baseline's is.
    pub higher: [u64; 2],
    /// The pairs that improved, and those that regressed.
    pub flips: [u64; 2],
    /// How many of each of those are flaky, and so may be no real flip.
    pub flaky_flips: [u64; 2],
    /// For each run, the paired cases in which `on_error: fail` counted an error as a failure.
    pub counted_errors: [u64; 2],
    /// The pairs that are 0 on both sides, and those that are 1 on both.
    pub both: [u64; 2],
}

impl Counts {
    pub fn discordant(&self) -> u64 {
        self.higher[0] + self.higher[1]
    }
}

pub struct Summary {
    pub counts: Counts,
    pub largest_change: f64,
    pub all_whole: bool,
    /// By position among the cases in scope.
    pub paired_cases: FixedBitSet,
    position: usize,
    sums: [f64; 2],
}

impl Summary {
    pub fn new(pairs: Pairs) -> Self {
        Self {
            counts: Counts { missing: pairs.pairing.never_run, ..Counts::default() },
            largest_change: 0.0,
            all_whole: true,
            paired_cases: FixedBitSet::with_capacity(pairs.len()),
            position: 0,
            sums: [0.0; 2],
        }
    }

    /// For each case in scope, in order.
    #[inline(always)]
    pub fn add(&mut self, pair: &Pair) {
        self.position += 1;
        let (counts, flaky) = (&mut self.counts, pair.is_flaky());
        counts.flaky += u64::from(flaky);
        let difference = match pair.outcome {
            Outcome::Paired(difference) => difference,
            Outcome::Missing(void) => {
                counts.changed += u64::from(void == Some(Void::ChangedInput));
                return counts.missing += 1;
            }
            Outcome::Excluded => return counts.excluded += 1,
        };
        let values = [0, 1].map(|side| pair.sides[side].value().unwrap_or_default());
        let gain = difference * pair.better.sign();
        counts.paired += 1;
        counts.partial += u64::from(pair.is_partial());
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            counts.higher[side] += u64::from(difference * sign > 0.0);
            counts.flips[side] += u64::from(gain * sign > 0.0);
            counts.flaky_flips[side] += u64::from(flaky && gain * sign > 0.0);
            counts.counted_errors[side] +=
                u64::from(matches!(pair.sides[side], Side::Observed(reading) if reading.counts_an_error));
            counts.both[side] += u64::from((difference == 0.0) & (values[0] == side as f64));
            self.sums[side] += values[side];
        }
        if difference.abs() > self.largest_change {
            self.largest_change = difference.abs();
        }
        self.all_whole = self.all_whole && values.iter().all(|&value| value == value as i64 as f64);
        self.paired_cases.insert(self.position - 1);
    }

    /// Each run's own mean or quantile over the paired cases.
    pub fn levels(&self, pairs: Pairs) -> Option<[f64; 2]> {
        let Some(level) = pairs.metric.quantile() else {
            return (self.counts.paired > 0).then(|| self.sums.map(|sum| sum / self.counts.paired as f64));
        };
        let of = |side| level.of(&mut pairs.first_values(side, &self.paired_cases));
        let (ours, theirs) = rayon::join(|| of(0), || of(1));
        Some([ours?, theirs?])
    }
}
