//! The ways in which two runs can fail to measure a score on one scale.

use std::fmt;

use super::scorer_change::ScorerChange;
use crate::base::pairs::Sides;
use crate::run::{Better, Scale};
use crate::stats::Interval;

#[derive(Clone, Debug, PartialEq)]
pub enum ScaleConflict {
    Direction(Sides<Better>),
    Range(Sides<Interval>),
    /// A tool can reverse a metric between versions under one name, and a policy written before that would pass a loss.
    Policy {
        in_policy: Better,
        in_files: Better,
    },
    Scorer(ScorerChange),
}

impl ScaleConflict {
    /// Any conflict among what the two files and the policy declare.
    pub(super) fn among(in_files: Sides<Scale>, in_policy: Option<Better>) -> Option<Self> {
        if let Some(better) = in_files.map(|scale| scale.better).transpose()
            && better.candidate != better.baseline
        {
            return Some(Self::Direction(better));
        }
        if let Some(ranges) = in_files.map(|scale| scale.range).transpose()
            && ranges.candidate != ranges.baseline
        {
            return Some(Self::Range(ranges));
        }
        let (in_policy, in_files) = in_policy.zip(in_files.iter().find_map(|scale| scale.better))?;
        (in_policy != in_files).then_some(Self::Policy { in_policy, in_files })
    }

    /// The digest by which a policy can accept it, which only a change of scorer has.
    pub fn acceptable_as(&self) -> Option<String> {
        if let Self::Scorer(change) = self { Some(change.digest()) } else { None }
    }
}

/// It is worded here because `judge migrate` refuses runs with these words, besides the reports' note.
impl fmt::Display for ScaleConflict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Direction(better) => {
                let Sides { candidate, baseline } = better.map(Better::word);
                write!(f, "{candidate} is better in the candidate's file and {baseline} in the baseline's")
            }
            Self::Range(ranges) => {
                let Sides { candidate, baseline } = ranges.map(|range| format!("[{}, {}]", range.lower, range.upper));
                write!(f, "its range is {candidate} in the candidate's file and {baseline} in the baseline's")
            }
            Self::Policy { in_policy, in_files } => {
                write!(f, "{} is better in the policy and {} in the runs' files", in_policy.word(), in_files.word())
            }
            Self::Scorer(change) => {
                let Sides { candidate, baseline } = change.excerpts();
                write!(f, "it was scored by {candidate} in the candidate's file and by {baseline} in the baseline's")
            }
        }
    }
}
