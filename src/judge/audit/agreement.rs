//! A judge's verdicts beside a reference's. None of it depends on a threshold or a confidence level.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::pairs::Audited;
use crate::base::problem::Problem;
use crate::judge::verdict::Verdict;
use crate::run::{CaseTexts, Judge, Row, Run};
use crate::stats::ScoreSample;

/// The one family of an audit that names no family key.
const WHOLE_SUITE: &str = "all";
/// The family of a case that lacks the key.
const NO_FAMILY: &str = "(none)";

/// A judge's verdicts set against a reference's.
#[derive(Debug)]
pub struct Agreement {
    /// The two runs, which may be one file with two columns.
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
    /// The cases on which the two differ, sorted by family and then by id.
    pub disagreements: Vec<Disagreement>,
    pub notes: Vec<AuditNote>,
}

/// What a reader of an audit should know. Each number counts cases.
#[derive(Clone, Debug)]
pub enum AuditNote {
    /// They are left out, since the reference has no verdict on them.
    WithoutVerdict(u64),
    /// They are left out, since an earlier case stands for their group.
    LaterInGroup(u64),
    NotInJudgedRun(u64),
    FirstReplicate,
    /// Nothing shows that both runs graded the same output.
    WithoutOutput(u64),
    NoRange,
    FailedSlice(String),
}

#[derive(Debug)]
pub struct VerdictCounts {
    /// How many cases the reference has.
    pub cases: u64,
    /// How many of them were seen to differ.
    pub disagreements: u64,
    /// How many lack a verdict, and so may agree or differ.
    pub ungraded: u64,
    /// How often each pair of verdicts was given. Empty where they take too many values to be classes.
    pub confusion: Vec<(Audited<Verdict>, u64)>,
    /// Cohen's κ, where it is defined.
    pub kappa: Option<f64>,
    /// The verdicts are numbers or passes, so that there is such a thing as a bias.
    pub is_numeric: bool,
    /// The mean of judge minus reference.
    pub mean_bias: Option<f64>,
    /// The differences of judge minus reference, for an interval. It needs a known range.
    pub bias: Option<ScoreSample>,
    /// A digest of every pair of verdicts, which their order does not change.
    pub digest: u64,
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
