//! What the cases of one difference add up to, apart from its interval.

use fixedbitset::FixedBitSet;

use super::pairs::{Outcome, Pair, Pairs, Side, Void};
use crate::run::Better;
use crate::stats::Fraction;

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
    /// Filled for the whole suite only.
    pub paired_cases: FixedBitSet,
    sums: [f64; 2],
    /// For a quantile: its level, and each run's paired values.
    values: Option<(Fraction, [Vec<f64>; 2])>,
}

impl Summary {
    pub fn new(pairs: Pairs, is_whole_suite: bool) -> Self {
        Self {
            counts: Counts { missing: pairs.pairing.never_run, ..Counts::default() },
            largest_change: 0.0,
            all_whole: true,
            paired_cases: FixedBitSet::with_capacity(if is_whole_suite { pairs.len() } else { 0 }),
            sums: [0.0; 2],
            values: pairs.metric.quantile().map(|level| (level, [(); 2].map(|()| Vec::with_capacity(pairs.len())))),
        }
    }

    #[inline]
    pub fn add(&mut self, pair: &Pair) {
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
        let values = pair.sides.map(|side| side.value().unwrap_or_default());
        counts.paired += 1;
        counts.partial += u64::from(pair.is_partial());
        for (side, is_higher) in [difference > 0.0, difference < 0.0].into_iter().enumerate() {
            counts.higher[side] += u64::from(is_higher);
            let flip = side ^ usize::from(pair.better == Better::Lower);
            counts.flips[flip] += u64::from(is_higher);
            counts.flaky_flips[flip] += u64::from(is_higher & flaky);
            counts.counted_errors[side] +=
                u64::from(matches!(pair.sides[side], Side::Observed(reading) if reading.counts_an_error));
            counts.both[side] += u64::from((difference == 0.0) & (values[0] == side as f64));
            self.sums[side] += values[side];
            if let Some((_, kept)) = &mut self.values {
                kept[side].push(values[side]);
            }
        }
        self.largest_change = self.largest_change.max(difference.abs());
        self.all_whole = self.all_whole && values.iter().all(|&value| value == value as i64 as f64);
        if !self.paired_cases.is_empty() {
            self.paired_cases.insert(pair.case as usize);
        }
    }

    /// Each run's own mean or quantile over the paired cases.
    pub fn levels(&mut self) -> Option<[f64; 2]> {
        match &mut self.values {
            Some((level, [ours, theirs])) => Some([level.of(ours)?, level.of(theirs)?]),
            None => (self.counts.paired > 0).then(|| self.sums.map(|sum| sum / self.counts.paired as f64)),
        }
    }
}
