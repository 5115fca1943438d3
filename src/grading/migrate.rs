//! Measuring what a change of judge does to scores, to decisions and to the bill.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde_json::json;

use crate::base::pairs::{JudgeSwap, Sides};
use crate::base::problem::Problem;
use crate::compare::{Comparison, Difference};
use crate::judge::{
    CaseShift, Cost, Flip, Grades, Grading, Measurement, Migration, RuleUnderBoth, Shift, check_family_key,
    check_same_output, digest_of_grades, judge_changes,
};
use crate::metric::Statistic;
use crate::pairing::{Observation, counterparts};
use crate::policy::{Declaration, Judging, Policy, PolicyFile, Scope};
use crate::run::{CaseSample, Cell, Column, Judge, Row, Run, Scale, Usage};
use crate::stats::Interval;

/// A note is read by people and kept in a repository, so it lists no more changed verdicts than this.
const MOST_FLIPS: usize = 1000;

/// One system's outputs, graded by the new judge and by the old.
pub type BothWays = JudgeSwap<Arc<Run>>;

pub struct Request<'a> {
    pub baseline: BothWays,
    pub metric: &'a str,
    pub reason: &'a str,
    pub family_key: Option<&'a str>,
    /// Stands before the policy's and the runs' own.
    pub range: Option<Interval>,
    /// The seed with which the new run's cases were drawn, if they are a sample.
    pub seed: u64,
    pub policy: Option<&'a PolicyFile>,
    /// A second system, which the policy's rules compare with the baseline under each judge.
    pub candidate: Option<BothWays>,
    pub wrong_decision_cost: Option<f64>,
}

pub fn note(request: &Request) -> Result<Migration, Problem> {
    let Request { baseline: JudgeSwap { new, old }, metric, .. } = request;
    let policy = request.policy.map(PolicyFile::parse).transpose()?.unwrap_or_default();
    let grades = JudgeSwap { new: Grades::new(new, metric)?, old: Grades::new(old, metric)? };
    check_family_key(request.family_key, &[new, old])?;
    let unverified_outputs = unverified_outputs(grades)?;
    let sample_seed = is_sample(new, old, request.seed).then_some(request.seed);
    let difference = shift(request, &policy, sample_seed.is_some())?;

    let judges = grades.map(|grades| grades.judges(0..grades.run.rows.len() as Row));
    let pairings = judges.old.iter().flat_map(|&old| judges.new.iter().map(move |&new| [old, new]));
    let gradings = request.baseline.each_ref().zip(judges.each_ref()).map(|(run, judges)| Grading {
        run: run.name().into(),
        judges: judges.iter().map(|judge| json!(judge.map(Judge::fields))).collect(),
    });
    let families = request.family_key.into_iter().flat_map(|key| difference.by_slice(key, &Default::default()));
    let named = |slice: Arc<Difference>| match &slice.scope {
        Scope::Slice { value, .. } => Some((value.clone(), summary(&slice))),
        Scope::Global => None,
    };
    let decisions = decisions(request, &policy)?;
    Ok(Migration {
        schema: Migration::SCHEMA,
        metric: metric.to_string(),
        reason: request.reason.into(),
        new: gradings.new,
        old: gradings.old,
        changes: pairings.flat_map(judge_changes).collect::<BTreeSet<_>>().into_iter().collect(),
        confidence_level: policy.confidence_level,
        shift: summary(&difference),
        family_key: request.family_key.map(String::from),
        families: families.filter_map(named).collect(),
        flips: flips(&difference),
        cost: cost(request, decisions.as_deref()),
        decisions,
        measurement: measurement(&difference, sample_seed, unverified_outputs),
    })
}

/// Fails on an output that differs, since a change of system would then pass for a change of judge.
fn unverified_outputs(JudgeSwap { new, old }: JudgeSwap<Grades>) -> Result<u64, Problem> {
    let old_rows = counterparts(new.run, old.run);
    let mut unverified = 0;
    for row in (0..new.run.rows.len() as Row).filter(|&row| new.verdict(row).is_some()) {
        let Some(theirs) = old_rows[row as usize] else {
            let what = format!("case `{}` is not in {}", new.run.rows.id(row), old.run.origin.path);
            return Err(new.run.problem_at(
                row,
                what,
                "the new run must be the old one, or a sample of it, graded again",
            ));
        };
        unverified += u64::from(!check_same_output([new.run, old.run], [row, theirs])?);
    }
    Ok(unverified)
}

/// Only a sample that the seed draws again is known not to have been picked by outcome. The cases that any other
/// subset leaves out are missing.
fn is_sample(new: &Run, old: &Run, seed: u64) -> bool {
    let drawn = || CaseSample { size: new.cases.len(), seed }.rows(old);
    let has_all_drawn = || {
        let regraded = counterparts(old, new);
        drawn().ones().all(|row| regraded[row].is_some())
    };
    new.cases.len() < old.cases.len() && has_all_drawn()
}

/// New minus old, as the engine compares any two runs.
fn shift(request: &Request, policy: &Policy, is_sample: bool) -> Result<Arc<Difference>, Problem> {
    let Request { baseline: JudgeSwap { new, old }, metric, .. } = request;
    let range = request.range.or(policy.metrics.get(*metric).and_then(|declared| declared.scale.range));
    let mut plain = Policy { confidence_level: policy.confidence_level, ..Policy::default() };
    // The note must know the groups that comparisons under this policy will have.
    plain.pairing.group_by = policy.pairing.group_by.clone();
    plain
        .metrics
        .insert(metric.to_string(), Declaration { scale: Scale { range, better: None }, ..Declaration::default() });
    (plain.pairing.exclude_unpaired, plain.pairing.is_random_sample) = (is_sample, is_sample);
    let difference = Comparison::new(Sides { candidate: new.clone(), baseline: old.clone() }, plain, None)
        .and_then(|compared| compared.difference(metric));
    let difference = difference.map_err(|refusal| refusal.problem)?;
    let (what, mend) = match (&difference.metric.conflict, &difference.metric.statistic) {
        (Some(conflict), _) => (format!("`{metric}` is not on one range: {conflict}"), "give both judges one range"),
        (_, Statistic::Score { assumed: true } | Statistic::UnboundedMean) => {
            (format!("`{metric}` has no declared range"), "give it, as in --range 1,5")
        }
        _ if difference.counts.paired == 0 => (format!("no case has `{metric}` from both judges"), "grade them again"),
        _ => return Ok(difference),
    };
    Err(Problem::new(what, mend).in_file(&new.origin.path))
}

fn summary(difference: &Difference) -> Shift {
    let (counts, bound) = (difference.counts, |bound: f64| bound.is_finite().then_some(bound));
    Shift {
        estimate: difference.estimate,
        lower: bound(difference.interval.lower),
        upper: bound(difference.interval.upper),
        paired: counts.paired,
        missing: counts.missing,
        raised: counts.higher.candidate,
        lowered: counts.higher.baseline,
    }
}

fn flips(difference: &Difference) -> Vec<Flip> {
    let changed = difference.pairs().iter().filter(|pair| pair.difference().is_some_and(|shift| shift != 0.0));
    let flip = |pair: crate::pairing::Pair| {
        let Sides { candidate: new, baseline: old } = pair.usable();
        Some(Flip { id: difference.pairing.id(pair.case).into(), old: old?, new: new? })
    };
    let mut flips: Vec<_> = changed.filter_map(flip).collect();
    flips.sort_by(|a, b| a.id.cmp(&b.id));
    flips.truncate(MOST_FLIPS);
    flips
}

fn measurement(difference: &Difference, sample_seed: Option<u64>, unverified_outputs: u64) -> Measurement {
    let (pairing, metric) = (&difference.pairing, &difference.metric);
    let (mut population, mut unknown, mut shifts) = (0, 0, BTreeMap::new());
    let in_groups: HashSet<_> = pairing.groups.iter().flat_map(|groups| groups.members()).collect();
    let mut grouped = BTreeMap::new();
    for pair in difference.pairs().iter() {
        if matches!(
            pair.sides.baseline,
            Observation::Absent | Observation::Unobserved(Cell::Excluded | Cell::Unattempted)
        ) {
            continue;
        }
        population += 1;
        let Sides { candidate: new, baseline: old } = Sides::from_fn(|side| pairing.rows(pair.case, side).len());
        let shift = match pair.difference() {
            Some(shift) if !pair.is_partial() && new == old => CaseShift::Known(shift),
            _ if new == 0 && sample_seed.is_some() => CaseShift::NotDrawn,
            _ => CaseShift::Ungraded,
        };
        match shift {
            CaseShift::Known(shift) => *shifts.entry(shift.to_bits()).or_insert(0) += 1,
            CaseShift::Ungraded => unknown += 1,
            CaseShift::NotDrawn => {}
        }
        if in_groups.contains(&pair.case) {
            grouped.insert(pairing.id(pair.case).to_owned(), shift);
        }
    }
    let range = metric.range.unwrap_or(Interval::UNBOUNDED);
    Measurement {
        baseline_sha256: digest_of_grades(&pairing.runs.baseline, &metric.name),
        population,
        sample_seed,
        unverified_outputs,
        is_rate: metric.is_rate(),
        range: [range.lower, range.upper],
        shifts: shifts.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)).collect(),
        unknown,
        grouped,
    }
}

/// The audit is left out, since the question is what each judge's scores would decide if they were believed.
fn decisions(request: &Request, policy: &Policy) -> Result<Option<Vec<RuleUnderBoth>>, Problem> {
    let Some((candidate, file)) = request.candidate.as_ref().zip(request.policy) else { return Ok(None) };
    unverified_outputs(candidate.each_ref().map(|run| Grades::new(run, request.metric)).transpose()?)?;
    if let Some(JudgeSwap { new, .. }) =
        [&request.baseline, candidate].into_iter().find(|JudgeSwap { new, old }| new.cases.len() < old.cases.len())
    {
        let what = "it holds only some of the cases, so a decision could change for want of the rest";
        return Err(Problem::new(what, "grade all of them, or leave out the second system").in_file(&new.origin.path));
    }
    let believing = Policy {
        judges: Judging::default(),
        require_pinned_judges: false,
        require_validated_evaluators: false,
        ..policy.clone()
    };
    let under = |(candidate, baseline): (Arc<Run>, Arc<Run>)| {
        let runs = Sides { candidate, baseline };
        let compared = Comparison::new(&runs, believing.clone(), None).map_err(|refusal| file.locate(refusal))?;
        if compared.overall().any(|found| found.metric.name == request.metric && found.judges.is_mismatch()) {
            let what = format!("its judge is not the one that graded {}", runs.baseline.origin.path);
            return Err(Problem::new(what, "grade both systems with each of the two judges")
                .in_file(&runs.candidate.origin.path));
        }
        Ok(compared.decisions)
    };
    let decided = candidate.clone().zip(request.baseline.clone()).map(under).transpose()?;
    let both = decided.new.into_iter().zip(decided.old).map(|(new, old)| RuleUnderBoth {
        changed: new.state != old.state,
        old: old.state.code().into(),
        new: new.state.code().into(),
        rule: new.rule.id,
    });
    Ok(Some(both.collect()))
}

fn cost(request: &Request, decisions: Option<&[RuleUnderBoth]>) -> Cost {
    let systems = || [&request.baseline].into_iter().chain(&request.candidate);
    let total = |column: &dyn Fn(&BothWays) -> Option<&Column>| {
        systems().map(|runs| Some(column(runs)?.mean()? * runs.old.rows.len() as f64)).sum::<Option<f64>>()
    };
    // A run keeps one sum of judging costs for a case, which is this score's only if no other is judged.
    let stands_alone =
        |run: &Run| run.rows.scores().iter().all(|(name, column)| name == request.metric || !column.is_judged());
    let (new, old) = (
        total(&|runs| stands_alone(&runs.new).then_some(&runs.new.rows.judging_cost)),
        total(&|runs| stands_alone(&runs.old).then_some(&runs.old.rows.judging_cost)),
    );
    let system = total(&|runs| Some(runs.old.rows.usage(Usage::Cost)));
    let share = |judge: Option<f64>| Some(judge? / (judge? + system?)).filter(|share| share.is_finite());
    let saving = old.zip(new).map(|(old, new)| old - new);
    let changed = decisions.map(|rules| rules.iter().filter(|rule| rule.changed).count() as f64);
    let error = changed.zip(request.wrong_decision_cost).map(|(changed, each)| changed * each);
    Cost {
        old_judge_usd: old,
        new_judge_usd: new,
        system_usd: system,
        saving_usd: saving,
        old_judge_share: share(old),
        new_judge_share: share(new),
        wrong_decision_cost_usd: request.wrong_decision_cost,
        decision_error_usd: error,
        net_saving_usd: saving.zip(error).map(|(saving, error)| saving - error),
    }
}
