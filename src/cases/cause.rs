//! Why a case has no pair of values.

use std::collections::HashMap;
use std::fmt;

use crate::base::pairs::{Side, Sides};
use crate::compare::Difference;
use crate::pairing::{MissingReason, Observation, Outcome, Pair, Pairs};
use crate::run::Cell;

/// What each side has in place of a value, or what voids both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause<'a> {
    Sides(Sides<Option<(&'static str, &'a str)>>),
    MissingReason(&'static str),
}

impl<'a> Cause<'a> {
    /// `None` for a pair with nothing amiss.
    pub fn of(pairs: &Pairs<'a>, pair: &Pair) -> Option<Self> {
        let lack = |side: Side| {
            let rows = pairs.pairing.rows(pair.case, side);
            let row = match pair.sides[side] {
                Observation::Absent => return Some(("not in the run", "")),
                Observation::Observed(reading) if reading.known == 1.0 => return None,
                Observation::Observed(_) => {
                    match rows.iter().find(|&&row| !matches!(pairs.cell(side, row), Cell::Value(_))) {
                        None => return Some(("a replicate is not in the run", "")),
                        unobserved => unobserved,
                    }
                }
                Observation::Unobserved(cell) => rows.iter().find(|&&row| pairs.cell(side, row) == cell),
            };
            let row = *row.unwrap_or(&rows[0]);
            Some((Self::word_for(pairs.cell(side, row)), pairs.reason(side, row).unwrap_or_default()))
        };
        match pair.outcome {
            Outcome::Missing(Some(MissingReason::ChangedInput)) => {
                Some(Self::MissingReason("the input or expected answer differs between the runs"))
            }
            Outcome::Missing(Some(MissingReason::DisputedSlice)) => {
                Some(Self::MissingReason("the runs put it in different slices"))
            }
            Outcome::Missing(Some(MissingReason::UnknownSlice)) => {
                Some(Self::MissingReason("it errored with no metadata, so it could be in any slice"))
            }
            Outcome::Missing(Some(MissingReason::Unlabelled)) => {
                Some(Self::MissingReason("its label is absent, or differs between the runs"))
            }
            _ => Some(Sides::from_fn(lack)).filter(|sides| *sides != Sides::both(None)).map(Self::Sides),
        }
    }

    /// A word for a cell that holds no value.
    pub fn word_for(cell: Cell) -> &'static str {
        match cell {
            Cell::CaseFailed => "error",
            Cell::ScorerFailed => "scorer error",
            Cell::Excluded => "excluded",
            Cell::Unattempted => "not attempted",
            Cell::Unscored | Cell::Value(_) => "unscored",
        }
    }
}

impl fmt::Display for Cause<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let said = |who: &str, (word, message): (&str, &str)| match message {
            _ if message.is_empty() || message == word => format!("{who}: {word}"),
            message => format!("{who} {word}: {message}"),
        };
        match *self {
            Self::MissingReason(why) => f.write_str(why),
            Self::Sides(Sides { candidate: Some(ours), baseline: Some(theirs) }) if ours == theirs => {
                f.write_str(&said("both", ours))
            }
            Self::Sides(sides) => {
                let each = Side::BOTH.into_iter().filter_map(|side| Some(said(side.word(), sides[side]?)));
                f.write_str(&each.collect::<Vec<_>>().join("; "))
            }
        }
    }
}

/// The missing and partly missing cases by side and error message, the commonest first.
pub fn causes(difference: &Difference) -> Vec<(String, u64)> {
    let pairs = difference.pairs();
    let mut counts = HashMap::new();
    for pair in pairs.iter().filter(|pair| matches!(pair.outcome, Outcome::Missing(_)) || pair.is_partial()) {
        *counts.entry(Cause::of(&pairs, &pair)).or_insert(0) += 1;
    }
    let mut causes: Vec<_> =
        counts.into_iter().filter_map(|(cause, count)| Some((cause?.to_string(), count))).collect();
    causes
        .extend(Some(("planned, and in neither run".into(), difference.pairing.never_run)).filter(|cause| cause.1 > 0));
    causes.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    causes
}
