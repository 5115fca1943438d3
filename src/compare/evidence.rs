//! From pairs to the independent units that a method reads: cases, or groups where there are any.

use super::difference::Methods;
use super::groups::GroupSizes;
use super::metric::Statistic;
use super::pairing::{BASELINE, CANDIDATE};
use super::pairs::{Outcome, Pair, Pairs};
use crate::stats::{
    Fraction, Interval, MeanMethod, QuantileSample, RankedRow, RankingMethod, RankingSample, RateSample, Sample,
    ScoreSampleBuilder, ShiftSample, StudentSample, Tally,
};

/// What to make of whatever was not observed. Only the first ever decides; the rest show what missing cases cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknowns {
    Bounded,
    Dropped,
    /// Resolved so that each difference is as low as it can be.
    Lowest,
    Highest,
}

/// Stands for a resolution beyond every real value, yet leaves differences finite.
const FAR: f64 = 1e200;

pub struct Evidence {
    pub sample: Box<dyn Sample>,
    pub groups: Option<GroupSizes>,
    /// The two runs' own levels, where they are not a summary of their values.
    pub levels: Option<[f64; 2]>,
}

/// One unit's difference.
#[derive(Clone, Copy)]
enum Unit {
    Known(f64),
    Partial { estimate: f64, possible: Interval },
    Unknown(Interval),
}

impl Unit {
    #[inline(always)]
    fn of(pair: &Pair, range: Interval, use_observed_side: bool) -> Self {
        match pair.difference() {
            Some(difference) if !pair.is_partial() => Self::Known(difference),
            Some(estimate) => Self::Partial { estimate, possible: pair.possible(range, true) },
            None => Self::Unknown(pair.possible(range, use_observed_side)),
        }
    }

    fn estimate(self) -> Option<f64> {
        match self {
            Self::Known(estimate) | Self::Partial { estimate, .. } => Some(estimate),
            Self::Unknown(_) => None,
        }
    }

    fn possible(self) -> Interval {
        match self {
            Self::Known(difference) => Interval::point(difference),
            Self::Partial { possible, .. } | Self::Unknown(possible) => possible,
        }
    }

    #[inline]
    fn resolved(self, unknowns: Unknowns) -> Option<Self> {
        match unknowns {
            Unknowns::Bounded => Some(self),
            Unknowns::Dropped => self.estimate().map(Self::Known),
            Unknowns::Lowest => Some(Self::Known(self.possible().lower)),
            Unknowns::Highest => Some(Self::Known(self.possible().upper)),
        }
    }

    fn mean(units: &[Self]) -> Self {
        let mean_of = |part: fn(Self) -> Option<f64>| {
            let (sum, count) =
                units.iter().filter_map(|&unit| part(unit)).fold((0.0, 0.0), |all, x| (all.0 + x, all.1 + 1.0));
            sum / count
        };
        let estimate = mean_of(Self::estimate);
        let possible =
            Interval::new(mean_of(|unit| Some(unit.possible().lower)), mean_of(|unit| Some(unit.possible().upper)));
        match estimate {
            _ if units.iter().all(|unit| matches!(unit, Self::Known(_))) => Self::Known(estimate),
            estimate if estimate.is_nan() => Self::Unknown(possible),
            estimate => Self::Partial { estimate, possible },
        }
    }
}

struct Gatherer<'a, F> {
    pairs: Pairs<'a>,
    unknowns: Unknowns,
    observe: F,
    groups: Option<GroupSizes>,
}

/// Reads each pair in scope once, showing it to `observe` on the way.
pub fn gather(pairs: Pairs, methods: Methods, unknowns: Unknowns, observe: impl FnMut(&Pair)) -> Evidence {
    let mut gatherer = Gatherer { pairs, unknowns, observe, groups: None };
    let mut levels = None;
    let range = pairs.metric.range.unwrap_or(Interval::new(-FAR, FAR));
    let sample: Box<dyn Sample> = match pairs.metric.statistic {
        Statistic::Rate { .. } if pairs.pairing.is_plain() => gatherer.rate(methods.mean, range),
        Statistic::Rate { .. } | Statistic::Score { .. } => gatherer.score(methods.mean, range),
        Statistic::UnboundedMean => gatherer.unbounded_mean(range),
        Statistic::Quantile(level) => gatherer.quantile(level, range),
        Statistic::Shift(level) => gatherer.shift(level, range),
        Statistic::RocAuc(_) => {
            let ranking = gatherer.ranking(methods.ranking);
            levels = ranking.areas();
            Box::new(ranking)
        }
    };
    Evidence { sample, groups: gatherer.groups, levels }
}

impl<F: FnMut(&Pair)> Gatherer<'_, F> {
    /// Calls `unit` with what `case` made of each case that is not excluded, a group at a time.
    #[inline]
    fn each_group<T: Copy>(&mut self, case: impl Fn(&Pair) -> T, mut unit: impl FnMut(&[T])) {
        let (groups, mut cases) = (self.pairs.pairing.groups.as_deref(), Vec::new());
        self.pairs.for_each(
            #[inline(always)]
            |pair| {
                (self.observe)(pair);
                match groups {
                    _ if pair.outcome == Outcome::Excluded => {}
                    None => unit(&[case(pair)]),
                    Some(groups) => cases.push((groups[pair.case as usize], case(pair))),
                }
            },
        );
        cases.sort_by_key(|(group, _)| *group);
        let mut members = Vec::new();
        let sizes = cases.chunk_by(|a, b| a.0 == b.0).map(|group| {
            members.clear();
            members.extend(group.iter().map(|(_, member)| *member));
            unit(&members);
            members.len()
        });
        self.groups = Some(GroupSizes::of(sizes)).filter(|sizes| sizes.largest > 1);
    }

    /// Calls `add` with each unit of a mean, and with how many there are like it.
    #[inline]
    fn each_mean(&mut self, range: Interval, use_observed_side: bool, mut add: impl FnMut(Unit, u64)) {
        let unknowns = self.unknowns;
        let use_observed_side = use_observed_side || unknowns != Unknowns::Bounded;
        self.each_group(
            #[inline(always)]
            |pair| Unit::of(pair, range, use_observed_side),
            #[inline(always)]
            |cases| {
                let unit = if let [only] = cases { *only } else { Unit::mean(cases) };
                unit.resolved(unknowns).into_iter().for_each(|unit| add(unit, 1));
            },
        );
        if let Some(unit) = Unit::Unknown(range.minus(range)).resolved(unknowns) {
            add(unit, self.pairs.pairing.never_run);
        }
    }

    fn rate(&mut self, method: MeanMethod, range: Interval) -> Box<dyn Sample> {
        let mut sample = RateSample::new(method, Tally::default());
        self.each_mean(range, method.uses_observed_side(), |unit, count| match unit {
            Unit::Known(difference) => sample.add(difference, count),
            unit => sample.add_unknown(unit.possible(), count),
        });
        Box::new(sample)
    }

    fn score(&mut self, method: MeanMethod, range: Interval) -> Box<dyn Sample> {
        let mut sample = ScoreSampleBuilder::new(range.width());
        self.each_mean(range, method.uses_observed_side(), |unit, count| match unit {
            Unit::Known(difference) => sample.add(difference, count),
            Unit::Partial { estimate, possible } => sample.add_partial(estimate, possible),
            Unit::Unknown(possible) => sample.add_unknown(possible, count),
        });
        Box::new(sample.finish(method))
    }

    fn unbounded_mean(&mut self, range: Interval) -> Box<dyn Sample> {
        let mut differences = Vec::with_capacity(self.pairs.len());
        self.unknowns = Unknowns::Dropped;
        self.each_mean(range, false, |unit, _| differences.extend(unit.estimate()));
        Box::new(StudentSample::new(&differences))
    }

    /// Calls `add` with the two values of each unit of a quantile, for which a group's first case by id stands.
    /// Gives the number of further units that are missing on both sides.
    #[inline]
    fn each_first(&mut self, range: Interval, mut add: impl FnMut([Option<f64>; 2])) -> u64 {
        let (pairing, unknowns) = (self.pairs.pairing, self.unknowns);
        let ends = match unknowns {
            Unknowns::Lowest => [Some(range.lower), Some(range.upper)],
            Unknowns::Highest => [Some(range.upper), Some(range.lower)],
            Unknowns::Bounded | Unknowns::Dropped => [None; 2],
        };
        self.each_group(
            |pair| (pair.case, pair.usable()),
            #[inline(always)]
            |cases| {
                let first =
                    if let [only] = cases { Some(only) } else { cases.iter().min_by_key(|case| pairing.id(case.0)) };
                let values = first.map_or([None; 2], |first| first.1);
                if unknowns != Unknowns::Dropped || !values.contains(&None) {
                    add([CANDIDATE, BASELINE].map(|side| values[side].or(ends[side])));
                }
            },
        );
        match unknowns {
            Unknowns::Bounded => return pairing.never_run,
            Unknowns::Dropped => {}
            Unknowns::Lowest | Unknowns::Highest => (0..pairing.never_run).for_each(|_| add(ends)),
        }
        0
    }

    fn quantile(&mut self, level: Fraction, range: Interval) -> Box<dyn Sample> {
        let (mut differences, mut missing) = (Vec::with_capacity(self.pairs.len()), 0);
        let unseen = self.each_first(range, |values| match values {
            [Some(ours), Some(theirs)] => differences.push(ours - theirs),
            _ => missing += 1,
        });
        Box::new(QuantileSample::new(differences, missing + unseen, level))
    }

    fn shift(&mut self, level: Fraction, range: Interval) -> Box<dyn Sample> {
        let mut units = Vec::with_capacity(self.pairs.len());
        let unseen = self.each_first(range, |values| units.push(values));
        Box::new(ShiftSample::new(&units, unseen, level))
    }

    fn ranking(&mut self, method: RankingMethod) -> RankingSample {
        let (pairs, mut rows) = (self.pairs, Vec::new());
        let row = |pair: &Pair| {
            let [ours, theirs] = pair.usable();
            Some(RankedRow { scores: [ours?, theirs?], positive: pairs.label(pair.case).ok()?? })
        };
        self.each_group(row, |cases| rows.extend(cases.iter().flatten()));
        RankingSample::new(method, &rows)
    }
}
