//! A migration note, as `NOTE.json` holds it: what changed in a judge, and how far that moved its scores.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::judge::identity::FieldChange;
use crate::run::Judge;
use crate::stats::Interval;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Migration {
    pub schema: u32,
    pub metric: String,
    pub reason: String,
    pub new: Grading,
    pub old: Grading,
    pub changes: Vec<FieldChange>,
    pub confidence_level: f64,
    /// New minus old.
    pub shift: Shift,
    pub family_key: Option<String>,
    pub families: BTreeMap<String, Shift>,
    /// The first of the verdicts that changed, by id.
    pub flips: Vec<Flip>,
    /// How a second system's rules read under each judge, if one was given.
    pub decisions: Option<Vec<RuleUnderBoth>>,
    pub cost: Cost,
    pub measurement: Measurement,
}

/// One of the two runs that a note compares, with whoever graded it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grading {
    pub run: String,
    /// The identity of each judge that graded it; null for one that is not named.
    pub judges: Vec<Value>,
}

impl Grading {
    /// Its judge, if that is one and is named.
    pub fn judge(&self) -> Option<Judge> {
        if let [only @ Value::Object(_)] = &self.judges[..] { Some(Judge::new(only)) } else { None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shift {
    pub estimate: Option<f64>,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub paired: u64,
    pub missing: u64,
    /// The cases that the new judge scores higher, and lower.
    pub raised: u64,
    pub lowered: u64,
}

impl Shift {
    pub fn interval(&self) -> Interval {
        Interval::new(self.lower.unwrap_or(f64::NEG_INFINITY), self.upper.unwrap_or(f64::INFINITY))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flip {
    pub id: String,
    pub old: f64,
    pub new: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleUnderBoth {
    pub rule: String,
    pub old: String,
    pub new: String,
    pub changed: bool,
}

/// In USD, for the whole suite, once for each system in the note. `None` where a cost was not recorded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub old_judge_usd: Option<f64>,
    pub new_judge_usd: Option<f64>,
    pub system_usd: Option<f64>,
    pub saving_usd: Option<f64>,
    /// The judge's share of what the judge and the system cost together.
    pub old_judge_share: Option<f64>,
    pub new_judge_share: Option<f64>,
    pub wrong_decision_cost_usd: Option<f64>,
    /// The cost of a wrong decision, times the number of decisions that the swap changes.
    pub decision_error_usd: Option<f64>,
    pub net_saving_usd: Option<f64>,
}

/// What a comparison needs to check the note against its baseline, and to bound the shift at any level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measurement {
    /// A digest of the old run's cases, outputs and scores.
    pub baseline_sha256: String,
    /// How many of its cases the metric applies to.
    pub population: u64,
    /// The seed of the random sample of them that was graded again, if not all were.
    pub sample_seed: Option<u64>,
    /// Cases for which a run lacks the output, so that nothing shows that both graded the same one.
    pub unverified_outputs: u64,
    pub is_rate: bool,
    pub range: [f64; 2],
    /// Each per-case shift with its count.
    pub shifts: Vec<(f64, u64)>,
    /// Cases that either judge left wholly or partly ungraded.
    pub unknown: u64,
    /// What was measured of each case that shares a group, by id, so that a comparison can count groups as units.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub grouped: BTreeMap<String, CaseShift>,
}

/// What a note holds for one case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseShift {
    /// It is counted in `shifts`.
    Known(f64),
    /// It is counted in `unknown`.
    Ungraded,
    /// The random sample left it out.
    NotDrawn,
}

impl Measurement {
    pub fn is_coherent(&self) -> bool {
        let width = self.range[1] - self.range[0];
        let cases = self.shifts.iter().fold(self.unknown, |all, (_, count)| all.saturating_add(*count));
        (width > 0.0 && width.is_finite() && self.population <= crate::base::limits::CASES as u64)
            && (if self.sample_seed.is_some() { cases <= self.population } else { cases == self.population })
            && self.shifts.iter().all(|(shift, _)| shift.abs() <= width + 3e-9)
    }
}

impl Migration {
    pub const SCHEMA: u32 = 1;

    /// `None` if the note does not tell. Where `flips` is whole and every case was graded, that tells of them all.
    pub fn shift_of(&self, id: &str) -> Option<CaseShift> {
        let measured = &self.measurement;
        let changed: u64 = measured.shifts.iter().filter(|(shift, _)| *shift != 0.0).map(|(_, count)| count).sum();
        let lists_all = measured.sample_seed.is_none() && measured.unknown == 0 && changed == self.flips.len() as u64;
        let flip = self.flips.binary_search_by(|flip| flip.id.as_str().cmp(id)).map(|index| &self.flips[index]);
        let listed = lists_all.then(|| CaseShift::Known(flip.map_or(0.0, |flip| flip.new - flip.old)));
        measured.grouped.get(id).copied().or(listed)
    }
}
