//! Whether a judge agrees with its reference well enough, family by family.

use std::sync::Arc;

use rayon::prelude::*;

use super::agreement::{Agreement, AuditNote, VerdictCounts};
use crate::policy::{Bar, Bars, Fallback, State};
use crate::stats::{Interval, Sample, share_ceiling, share_floor, share_floor_reaches};

/// No one will label more than this, so the search for a size stops here.
const MOST_LABELS: u64 = 1_000_000;

#[derive(Debug)]
pub struct Audit {
    pub agreement: Arc<Agreement>,
    pub bars: Bars,
    pub alpha: f64,
    /// One audit for each family, sorted by name.
    pub families: Vec<FamilyAudit>,
    /// All the cases at once. It is shown, and decides nothing.
    pub overall: FamilyAudit,
    /// With no family key, a slice that FAILs by itself. The total must not hide it, and so FAILs too.
    pub failed_slice: Option<String>,
    /// The worst of the families'.
    pub state: State,
}

#[derive(Clone, Debug)]
pub struct FamilyAudit {
    pub family: String,
    pub cases: u64,
    pub disagreements: u64,
    pub ungraded: u64,
    /// The interval for the share of disagreements. An ungraded case agrees for the lower bound and differs for the upper.
    pub interval: Interval,
    pub max_disagreement: f64,
    /// The interval for judge minus reference. Labels have none.
    pub bias: Option<Interval>,
    pub state: State,
    /// About how many further labels would decide an open family, if its shares hold.
    pub more_labels: Option<u64>,
    /// Where its cases go if it did not PASS.
    pub route: Option<Fallback>,
}

impl Audit {
    pub fn new(agreement: Arc<Agreement>, bars: Bars, alpha: f64) -> Self {
        let audit = |name: &str, tally, bar| Trial { tally, bar, max_bias: bars.max_bias, alpha }.audit(name);
        let mut families: Vec<_> =
            agreement.families.par_iter().map(|(name, tally)| audit(name, tally, bars.of(name))).collect();
        let fails = |&[cases, differing]: &[u64; 2]| {
            share_floor(differing, cases, alpha / agreement.slices.len() as f64 / 2.0) > bars.default.max_disagreement
        };
        let failed_slice = agreement.slices.iter().find(|(_, counts)| fails(counts)).map(|(name, _)| name.clone());
        if failed_slice.is_some()
            && let [all] = &mut families[..]
        {
            (all.state, all.more_labels, all.route) = (State::Fail, None, bars.default.fallback.clone());
        }
        let overall = FamilyAudit { route: None, ..audit("overall", &agreement.overall, &bars.default) };
        let state = families.iter().map(|family| family.state).max().unwrap_or(State::Open);
        Self { agreement, bars, alpha, families, overall, failed_slice, state }
    }

    /// `None` if the reference has no case of it.
    pub fn family(&self, name: &str) -> Option<&FamilyAudit> {
        let found = self.families.binary_search_by(|family| family.family.as_str().cmp(name));
        found.ok().map(|index| &self.families[index])
    }

    pub fn notes(&self) -> impl Iterator<Item = AuditNote> {
        self.agreement.notes.iter().cloned().chain(self.failed_slice.clone().map(AuditNote::FailedSlice))
    }

    pub fn passes(&self, family: &str) -> bool {
        self.family(family).is_some_and(|family| family.state == State::Pass)
    }
}

impl FamilyAudit {
    /// The share of its cases that were seen to differ.
    pub fn rate(&self) -> f64 {
        self.disagreements as f64 / self.cases as f64
    }
}

struct Trial<'a> {
    tally: &'a VerdictCounts,
    bar: &'a Bar,
    max_bias: Option<f64>,
    alpha: f64,
}

impl Trial<'_> {
    fn audit(&self, family: &str) -> FamilyAudit {
        let tally = self.tally;
        let bias = tally.bias.as_ref().map_or(Interval::UNBOUNDED, |bias| bias.interval(self.alpha));
        let interval = Interval::new(
            share_floor(tally.disagreements, tally.cases, self.alpha / 2.0),
            share_ceiling(tally.disagreements + tally.ungraded, tally.cases, self.alpha / 2.0),
        );
        let most = self.bar.max_disagreement;
        let state = self.state([interval.lower > most, interval.upper <= most], |region| bias.lies_within(region));
        FamilyAudit {
            family: family.into(),
            cases: tally.cases,
            disagreements: tally.disagreements,
            ungraded: tally.ungraded,
            interval,
            max_disagreement: self.bar.max_disagreement,
            bias: tally.is_numeric.then_some(bias),
            state,
            more_labels: (state == State::Open).then(|| self.size_that_decides()).flatten().map(|n| n - tally.cases),
            route: if state == State::Pass { None } else { self.bar.fallback.clone() },
        }
    }

    /// Whether the share of disagreements would be shown over its bar, and under it, on `size` cases like these.
    fn sides_at(&self, size: u64) -> [bool; 2] {
        let (VerdictCounts { cases, disagreements, ungraded, .. }, most) = (self.tally, self.bar.max_disagreement);
        let scaled = |count: u64| (count as f64 / *cases as f64 * size as f64).round() as u64;
        [(scaled(*disagreements), most), (size - scaled(disagreements + ungraded), 1.0 - most)]
            .map(|(count, share)| share_floor_reaches(count, size, self.alpha / 2.0, share))
    }

    fn state(&self, [is_over, is_under]: [bool; 2], bias_lies_within: impl Fn(Interval) -> bool) -> State {
        let max_bias = if self.tally.is_numeric { self.max_bias } else { None };
        let is_past = |most: f64| {
            let above = Interval::at_least(most.next_up());
            bias_lies_within(above) || bias_lies_within(above.mirrored())
        };
        if is_over || max_bias.is_some_and(is_past) {
            State::Fail
        } else if is_under && max_bias.is_none_or(|most| bias_lies_within(Interval::new(-most, most))) {
            State::Pass
        } else {
            State::Open
        }
    }

    fn size_that_decides(&self) -> Option<u64> {
        let bias = self.tally.bias.as_ref().filter(|bias| bias.size() > 0);
        let decides = |size| {
            self.state(self.sides_at(size), |region| bias.is_some_and(|bias| bias.would_show(region, size, self.alpha)))
                != State::Open
        };
        let doubled = std::iter::successors(Some(2 * self.tally.cases), |size| Some(2 * size));
        let mut enough = doubled.take_while(|&size| size <= MOST_LABELS).find(|&size| decides(size))?;
        let mut too_few = enough / 2;
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if decides(middle) { enough = middle } else { too_few = middle }
        }
        Some(enough)
    }
}
