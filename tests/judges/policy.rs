//! What a policy's `judges:` block does to its rules.

use std::sync::Arc;

use marginal::compare::{Comparison, Reason};
use marginal::policy::{Policy, PolicyFile, State, loosenings};
use marginal::{Progress, read};

use crate::runs::{AUDIT, RULE, audited, passing};
use crate::support::Folder;

/// The audit passes both families.
fn trusted(settings: &str) -> Folder {
    let folder = audited(&format!("{settings}{AUDIT}{RULE}"));
    folder.write_run("reference.jsonl", &passing(120, "old", "big"));
    folder
}

#[test]
fn a_failed_family_blocks_every_rule_that_rests_on_it_whatever_block_on_says() {
    let slice = |task| {
        format!(
            "  - {{id: {task}, kind: non_inferiority, metric: ok, margin: 0.1, scope: slice/metadata.task={task}, min_support: 9}}\n"
        )
    };
    let median = "  - {id: median, kind: non_inferiority, metric: ok_p50, margin: 0.1}\n";
    let folder = audited(&format!("block_on: [FAIL]\n{AUDIT}{RULE}{median}{}{}", slice("multi_step"), slice("lookup")));
    let reasons = || {
        let report = folder.json();
        assert_eq!(report["gate"]["exit_code"], 3);
        [0, 1, 2, 3].map(|rule| report["decisions"][rule]["reasons"].to_string().contains("evaluator_below_policy_bar"))
    };
    assert_eq!(reasons(), [true, true, true, false]);
    folder.write("candidate.jsonl", folder.read("candidate.jsonl").replace("multi_step", "lookup"));
    assert_eq!(reasons(), [true; 4]);
}

#[test]
fn a_family_without_labels_is_not_validated() {
    let folder = trusted("");
    folder.compare().exits(0);
    folder.replace_in("candidate.jsonl", "lookup", "poetry");
    folder.compare().says("evaluator_not_validated").says("no reference labels for `poetry`").exits(3);
}

#[test]
fn an_audit_of_another_judge_validates_nothing() {
    for judge in [r#"{"model":"small","revision":2}"#, "null"] {
        let folder = trusted("");
        for run in ["candidate", "baseline"] {
            folder.write(&format!("{run}-2.jsonl"), folder.read(&format!("{run}.jsonl")).replace(r#""small""#, judge));
        }
        folder.sh("compare candidate-2.jsonl baseline-2.jsonl").says("evaluator_recalibration_required").exits(3);
    }
}

#[test]
fn the_top_level_bars_apply() {
    trusted("require_validated_evaluators: true\n").compare().exits(0);
    audited(&format!("require_validated_evaluators: true\n{RULE}")).compare().says("evaluator_not_validated").exits(3);
    audited(&format!("minimum_evaluator_agreement: 0.9\n{RULE}")).compare().says("evaluator_not_validated");
    for (settings, code) in
        [("0.9", 0), ("0.99", 3), ("0.9\nmaximum_evaluator_bias: 0.2", 0), ("0.9\nmaximum_evaluator_bias: 0.01", 3)]
    {
        let folder = trusted(&format!("minimum_evaluator_agreement: {settings}\n"));
        folder.replace_in("compare.yaml", "    max_disagreement: 0.1\n", "");
        folder.compare().exits(code);
    }
}

#[test]
fn a_slip_in_the_block_is_refused_at_its_line() {
    for (from, to, complaints) in [
        ("    max_disagreement: 0.1\n", "", ["compare.yaml:3", "no threshold"]),
        ("max_disagreement: 0.1", "max_disagreement: 10", ["compare.yaml:4", "between 0 and 1"]),
        ("max_disagreement", "max_disagrement", ["compare.yaml:4", "did you mean"]),
        ("reference.jsonl", "absent.jsonl", ["compare.yaml:3", "relative to the policy"]),
        ("  ok:\n    audit: {", "  okay:\n    audit: {metric: ok, ", ["compare.yaml:2", "did you mean `ok`"]),
        ("rules:", "    families: {multistep: {max_disagreement: 0.01}}\nrules:", ["compare.yaml:5", "`multi_step`"]),
        ("rules:", "    fallback: humans\nrules:", ["compare.yaml:5", "no file humans"]),
    ] {
        let folder = trusted("");
        folder.replace_in("compare.yaml", from, to);
        folder.compare().is_refused(&complaints);
    }
}

#[test]
fn the_id_follows_the_audit_and_not_its_path() {
    let folder = trusted("");
    let id = || folder.json()["id"].take();
    let first = id();
    std::fs::create_dir(folder.path("ci")).unwrap();
    folder.write("ci/policy.yaml", folder.read("compare.yaml").replace("d: b", "d: ../b").replace("e: r", "e: ../r"));
    assert_eq!(folder.on_runs("compare", &["--policy", "ci/policy.yaml", "--format", "json"]).json()["id"], first);
    folder.replace_in("reference.jsonl", "true", "false");
    let second = id();
    folder.replace_in("compare.yaml", "max_disagreement: 0.1", "max_disagreement: 0.2");
    assert!(first != second && second != id());
}

#[test]
fn evidence_that_was_not_attached_blocks_and_tuning_reuses_or_redecides_the_audit() {
    let (folder, progress) = (trusted(""), Progress::default());
    let paths = ["candidate.jsonl", "baseline.jsonl"].map(|name| folder.path(name));
    let runs =
        marginal::internals::load::Loader::new([&paths[0], &paths[1]].map(Into::into).into(), Default::default())
            .runs(&progress)
            .unwrap();
    let file = read::policy(&folder.path("compare.yaml")).unwrap().unwrap();
    let bare = Comparison::new(&runs, file.parse().unwrap(), None).unwrap();
    assert_eq!(bare.decisions[0].reasons, [Reason::EvaluatorNotValidated]);

    let mut policy = file.parse().unwrap();
    let evidence = marginal::internals::grading::read_evidence(&policy, &file, &progress).unwrap();
    let attached = Comparison::with_evidence(&runs, policy.clone(), evidence, Some(&bare)).unwrap();
    assert_eq!(attached.decisions[0].state, State::Pass);
    policy.rules[0].kind = policy.rules[0].kind.with_margin(0.2);
    let tuned = attached.under(policy.clone()).unwrap();
    let [before, after] = [&attached, &tuned].map(|comparison| &comparison.judged[0]);
    assert!(Arc::ptr_eq(&before.difference, &after.difference));
    assert!(Arc::ptr_eq(before.audit.as_ref().unwrap(), after.audit.as_ref().unwrap()));
    let mut barred = policy.clone();
    barred.judges.metrics.get_mut("ok").unwrap().audit.as_mut().unwrap().bars.default.max_disagreement = 0.01;
    assert_eq!(tuned.under(barred).unwrap().decisions[0].reasons, [Reason::EvaluatorBelowPolicyBar]);
    let stricter = tuned.under(Policy { confidence_level: 0.999, ..policy }).unwrap();
    assert_eq!(stricter.decisions[0].reasons, [Reason::EvaluatorBelowPolicyBar]);
}

#[test]
fn each_way_to_trust_a_judge_more_is_a_loosening() {
    let base = format!("maximum_evaluator_bias: 0.1\n{AUDIT}    families: {{a: {{max_disagreement: 0.05}}}}\n{RULE}");
    let found = |from: &str, to: &str| {
        let [before, after] =
            [base.clone(), base.replace(from, to)].map(|text| PolicyFile::new("p", text).parse().unwrap());
        loosenings(&before, &after).iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(found("ment: 0.1", "ment: 0.2"), "judges.ok max_disagreement 0.1 → 0.2");
    assert_eq!(found("{max_disagreement: 0.05}", "{}"), "judges.ok.families.a max_disagreement 0.05 → 0.1");
    assert_eq!(
        found("maximum_evaluator_bias: 0.1", ""),
        "require_validated_evaluators true → false; maximum_evaluator_bias 0.1 → none"
    );
    assert_eq!(found("rules:", "    migration: n.json\nrules:"), "judges.ok migration none → n.json");
    assert_eq!(found("task}", "task, tolerance: 1}"), "judges.ok tolerance 0 → 1");
    assert!(found("rules:", "    fallback: j.yaml\nrules:").contains("fallback none → j.yaml"));
    assert!(
        found(&base[base.find("judges").unwrap()..base.find("rules").unwrap()], "").ends_with("reference.jsonl → none")
    );
    assert_eq!([found("ment: 0.1", "ment: 0.07"), found("bias: 0.1", "bias: 0.05")], ["", ""]);
}

#[test]
fn a_score_under_judges_is_pinned_only_if_it_names_a_whole_judge() {
    let pins =
        r#"{"model": "m", "revision": 1, "decoding": 1, "prompt_sha256": 1, "rubric_sha256": 1, "rubric_revision": 1}"#;
    for (judge, code) in [(pins, 0), ("null", 4)] {
        let folder = trusted("require_pinned_judges: true\n");
        for run in ["candidate.jsonl", "baseline.jsonl"] {
            folder.write(run, folder.read(run).replace(r#""small""#, judge));
        }
        folder.compare().exits(code);
    }
}
