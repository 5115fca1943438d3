//! A judge's verdicts beside a reference's. None of it depends on a threshold or a confidence level.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::base::pairs::Audited;
use crate::base::problem::Problem;
use crate::run::{CaseTexts, Judge, Row, Run};
use crate::stats::ScoreSample;

/// The one family of an audit that names no family key.
const WHOLE_SUITE: &str = "all";
/// The family of a case that lacks the key.
const NO_FAMILY: &str = "(none)";

/// A judge's verdicts set against a reference's.
#[derive(Debug)]
pub struct Agreement {
    /// The judged run and the reference. Whatever comes in twos here is in that order.
    pub runs: Audited<Arc<Run>>,
    /// The score's name in each.
    pub metrics: Audited<String>,
    /// `None` where the judged run does not say who graded it.
    pub judge: Option<Judge>,
    pub family_key: Option<String>,
    pub families: BTreeMap<String, VerdictCounts>,
    pub overall: VerdictCounts,
    /// With no family key: for each `metadata.KEY=VALUE` of the reference's cases, how many it has and how many differ.
    pub slices: BTreeMap<String, [u64; 2]>,
    /// By family, then by id.
    pub disagreements: Vec<Disagreement>,
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct VerdictCounts {
    /// The reference's cases.
    pub cases: u64,
    /// Those seen to differ.
    pub disagreements: u64,
    /// Those that lack a verdict, and so may be either.
    pub ungraded: u64,
    /// How often each pair of verdicts was given. Empty where they take too many values to be classes.
    pub confusion: Vec<(Audited<Verdict>, u64)>,
    /// Cohen's κ, where it is defined.
    pub kappa: Option<f64>,
    /// The verdicts are numbers or passes, so that there is such a thing as a bias.
    pub is_numeric: bool,
    /// The mean of judge minus reference.
    pub mean_bias: Option<f64>,
    /// The same as evidence for an interval, which needs a known range.
    pub bias: Option<ScoreSample>,
    /// Of every pair of verdicts, in no order.
    pub digest: u64,
}

#[derive(Clone, Debug, PartialEq, PartialOrd, serde::Serialize)]
#[serde(untagged)]
pub enum Verdict {
    Passed(bool),
    Score(f64),
    Label(String),
}

impl Verdict {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Passed(passed) => Some(passed.into()),
            Self::Score(score) => Some(score),
            Self::Label(_) => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Passed(passed) => f.write_str(if *passed { "pass" } else { "fail" }),
            Self::Score(score) => write!(f, "{score}"),
            Self::Label(label) => f.write_str(label),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Disagreement {
    pub id: String,
    pub family: String,
    pub verdicts: Audited<Verdict>,
    pub rows: Audited<Row>,
}

impl Agreement {
    pub fn disagreements_in(&self, family: &str) -> &[Disagreement] {
        let before = self.disagreements.partition_point(|case| case.family.as_str() < family);
        &self.disagreements[before..self.disagreements.partition_point(|case| case.family.as_str() <= family)]
    }

    /// Reads the case back from both files. Each side's reply is in its `replies`, under its name in `metrics`.
    pub fn texts_of(&self, case: &Disagreement) -> Result<Audited<CaseTexts>, Problem> {
        Ok(Audited {
            judged: self.runs.judged.texts_of(case.rows.judged)?,
            reference: self.runs.reference.texts_of(case.rows.reference)?,
        })
    }
}

/// The family of a case, from the first of its `rows` that has `key`.
pub fn family_of<'a>(key: Option<&str>, rows: impl IntoIterator<Item = (&'a Run, Row)>) -> &'a str {
    let Some(key) = key else { return WHOLE_SUITE };
    rows.into_iter().find_map(|(run, row)| run.rows.metadata().get(key)?.get(row)).unwrap_or(NO_FAMILY)
}
