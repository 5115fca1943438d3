//! The metrics of one test case, on the case itself and on the spans of its trace.

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::read::attempts::attempt::{Grade, GradeValue, share};
use crate::read::attempts::scorer::{canonical, panel, redacted, settings, sha256};
use crate::read::attempts::summary::WeightedSum;
use crate::read::json::Loosely;
use crate::run::Better;

const SPANS: [&str; 5] = ["baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans"];

/// The fields of a metric that tell how one measurement went, and those that its judge holds.
const NOT_SETTINGS: [&str; 12] = [
    "name",
    "score",
    "success",
    "reason",
    "error",
    "evaluationCost",
    "inputTokenCount",
    "outputTokenCount",
    "expectationsData",
    "verboseLogs",
    "evaluationModel",
    "threshold",
];

pub fn spans(test: &Value) -> impl Iterator<Item = &Value> {
    SPANS.iter().flat_map(|list| test["trace"][list].items())
}

pub fn grades(test: &Value) -> Vec<Grade> {
    let own = test["metricsData"].items();
    let mut on_spans = IndexMap::<_, Vec<_>>::new();
    for span in spans(test) {
        for metric in span["metricsData"].items() {
            on_spans.entry(format!("{}/{}", name_of(span), name_of(metric))).or_default().push(metric);
        }
    }
    let mut grades: Vec<_> = own.iter().map(|metric| grade(name_of(metric), metric)).collect();
    let mut success = success(test, &grades);
    for (name, metrics) in on_spans {
        // An app need not reach the same spans in both runs, so theirs are the run's settings and not the case's.
        for metric in metrics.iter().filter(|metric| metric["error"].is_null()) {
            let bar = json!({"threshold": metric["threshold"], "judge": judge(metric), "settings": others(metric)});
            success.settings.push(format!("{name} {}", canonical(bar)));
        }
        let mut grade = mean_of(metrics.iter().map(|metric| grade(name.clone(), metric)).collect());
        // DeepEval's summary passes over a case that has no list of its own.
        grade.counted = if test["metricsData"].is_null() { Some(WeightedSum::default()) } else { grade.counted };
        grades.push(grade);
    }
    // DeepEval fails the whole case when one judge breaks down.
    if let Some(broken) = grades.iter().find(|grade| matches!(grade.outcome, GradeValue::Failed(_))) {
        success.counted = Some(WeightedSum::of(success.outcome.value()));
        success.outcome = broken.outcome.clone();
    }
    grades.push(success);
    grades.iter_mut().for_each(|grade| grade.is_beyond_output = test["trace"].is_object());
    grades
}

fn name_of(named: &Value) -> String {
    named["name"].label().unwrap_or_default()
}

/// What it takes to succeed is part of who decides it: a lowered threshold must not pass for a gain.
fn success(test: &Value, own_grades: &[Grade]) -> Grade {
    let own = test["metricsData"].items();
    let mut judge = panel(own_grades.iter().map(|grade| &grade.judge));
    judge["thresholds_sha256"] =
        sha256(&own.iter().map(|metric| (name_of(metric), metric["threshold"].as_f64())).collect());
    let unusual = own_grades.iter().zip(own).filter_map(|(grade, metric)| {
        let others = Some(others(metric)).filter(|others| others.entries().next().is_some())?;
        Some(format!("{} {}", grade.name, canonical(others)))
    });
    let settings = ["every metric's threshold".into()].into_iter().chain(unusual).collect();
    Grade { judge, settings, ..Grade::check("success", GradeValue::of(&test["success"])) }
}

/// A metric's settings beside its judge and its threshold. Each version adds a few that are off.
fn others(metric: &Value) -> Value {
    let is_set = |value: &Value| *value != false && !value.is_null();
    let set = metric.entries().filter(|(name, value)| is_set(value) && !NOT_SETTINGS.contains(&name.as_str()));
    redacted(&set.map(|(name, value)| (name.clone(), value.clone())).collect())
}

fn grade(name: String, metric: &Value) -> Grade {
    // Some metrics changed direction between versions under the same name, and the file has no version.
    let better = match (metric["score"].as_f64(), metric["threshold"].as_f64(), metric["success"].as_bool()) {
        (Some(score), Some(threshold), Some(passed)) if score != threshold && metric["error"].is_null() => {
            Some(if (score > threshold) == passed { Better::Higher } else { Better::Lower })
        }
        _ => None,
    };
    let outcome = GradeValue::of(&metric["score"]).unless(&metric["error"]);
    let counted = if metric["success"].is_null() { None } else { metric["score"].as_f64() };
    Grade {
        scale: share(better),
        judge: judge(metric),
        // A flaky metric cannot fail its case, and scores as before.
        settings: vec![canonical(settings(&others(metric), &["flaky"]))],
        counted: (counted != outcome.value()).then(|| WeightedSum::of(counted)),
        reply: metric["reason"].clone(),
        judging_cost: metric["evaluationCost"].as_f64(),
        ..Grade::new(name, outcome)
    }
}

/// One grade for a span that ran several times in a case. It is lost if any of them is.
fn mean_of(mut grades: Vec<Grade>) -> Grade {
    let values: WeightedSum = grades.iter().map(|grade| WeightedSum::of(grade.outcome.value())).sum();
    let lost = grades.iter().find(|grade| grade.outcome.value().is_none()).map(|grade| grade.outcome.clone());
    let replies: Vec<_> = grades.iter().filter_map(|grade| grade.reply.as_str()).collect();
    Grade {
        outcome: lost.or(values.mean().map(GradeValue::Number)).unwrap_or_default(),
        scale: share(grades.iter().find_map(|grade| grade.scale.better)),
        judge: panel(grades.iter().map(|grade| &grade.judge)),
        settings: grades.iter().flat_map(|grade| grade.settings.clone()).collect(),
        counted: Some(grades.iter().map(|grade| grade.counted.unwrap_or(WeightedSum::of(grade.outcome.value()))).sum()),
        reply: Value::from(replies.join("\n\n")).label().into(),
        judging_cost: grades.iter().filter_map(|grade| grade.judging_cost).reduce(|total, cost| total + cost),
        ..grades.swap_remove(0)
    }
}

fn judge(metric: &Value) -> Value {
    let model = metric["evaluationModel"].label();
    model.map(|model| json!({"model": model, "rubric_sha256": sha256(&rubric(metric).into())})).into()
}

/// G-Eval's criteria and rubric. Its steps are written afresh by the judge, unless the user gave them instead.
fn rubric(metric: &Value) -> Option<String> {
    let (criteria, rest) =
        metric["verboseLogs"].as_str()?.strip_prefix("Criteria:")?.split_once("Evaluation Steps:")?;
    // The score comes last, and the user's own text may have a line that starts like it.
    let rest = rest.rsplit_once(" \n \nScore:").map_or(rest, |(before, _)| before);
    let bands = rest.rsplit_once(" \n \nRubric:").map(|(_, bands)| bands.trim()).filter(|bands| *bands != "None");
    Some(match (criteria.trim(), bands) {
        ("None", _) => rest.trim().into(),
        (criteria, None) => criteria.into(),
        (criteria, Some(bands)) => format!("{criteria}\n{bands}"),
    })
}
