//! `judge audit`.

use serde_json::{Value, json};

use crate::runs::{RULE, assert_near, audited, graded, passing};
use crate::support::Folder;

const AUDIT: &str = "judge audit baseline.jsonl reference.jsonl --metric ok";

fn of(judged: &[Value], reference: &[Value]) -> Folder {
    let folder = Folder::with(&[], judged, RULE);
    folder.write_run("reference.jsonl", reference);
    folder
}

fn first_family(folder: &Folder, flags: &str) -> Value {
    folder.sh(&format!("{AUDIT} --format json {flags}")).json()["families"][0].take()
}

#[test]
fn a_good_total_does_not_excuse_a_bad_family() {
    let folder = audited(RULE);
    folder.sh(&format!("{AUDIT} --max-disagreement 0.35")).exits(1);
    let output = folder.sh(&format!("{AUDIT} --max-disagreement 0.35 --family metadata.task --format json"));
    let report = output.exits(1).json();
    let [good, bad] = [0, 1].map(|index| &report["families"][index]);
    assert_eq!([&report["overall"]["state"], &good["state"], &bad["state"]], ["PASS", "PASS", "FAIL"]);
    assert_eq!(
        [&good["route"], &bad["route"], &bad["disagreements"]],
        [&Value::Null, &json!("human_review"), &json!(30)]
    );
    assert_near(&good["upper"], 1.0 - 0.025f64.powf(1.0 / 60.0));
    assert_near(&bad["bias"]["estimate"], 0.5);
}

#[test]
fn an_open_family_says_how_many_labels_would_decide_it() {
    let with = |count| of(&passing(100, "old", "small"), &passing(count, "old", "big"));
    // 0.9 to the 36th is the first power under 0.025.
    with(20).sh(AUDIT).says("about 16 more labels would decide it").exits(3);
    with(35).sh(AUDIT).exits(3);
    with(36).sh(AUDIT).exits(0);
}

#[test]
fn an_ungraded_case_counts_both_ways_and_an_unlabelled_one_not_at_all() {
    let (mut judged, mut reference) = (passing(49, "old", "small"), passing(50, "old", "big"));
    judged[0]["scores"]["ok"] = Value::Null;
    judged[1]["error"] = json!("timeout");
    reference[2]["scores"]["ok"] = json!({"error": "no verdict"});
    reference[3]["scores"]["ok"] = Value::Null;
    let family = first_family(&of(&judged, &reference), "");
    assert_eq!([&family["cases"], &family["disagreements"], &family["ungraded"]], [49, 0, 4]);
    assert_eq!((&family["lower"], &family["state"]), (&json!(0.0), &json!("INSUFFICIENT_EVIDENCE")));
    assert_near(&family["upper"], marginal::internals::stats::clopper_pearson(4, 49, 0.05).upper);
}

#[test]
fn labels_in_one_table_agree_when_equal() {
    let folder = Folder::empty();
    let rows =
        [("A,A", 20), ("A,B", 5), ("B,A", 10), ("B,B", 15), (",tie", 1)].map(|(row, count)| vec![row; count]).concat();
    let lines: String = rows.iter().enumerate().map(|(id, row)| format!("{id},{row}\n")).collect();
    folder.write("labels.csv", format!("id,judge,reference\n{lines}"));
    let audit = "judge audit labels.csv labels.csv --metric judge";
    let family = folder.sh(&format!("{audit} --reference-metric reference --format json")).json()["families"][0].take();
    assert_eq!([&family["cases"], &family["disagreements"], &family["ungraded"]], [51, 15, 1]);
    assert_eq!(
        (&family["bias"], &family["confusion"][2]),
        (&Value::Null, &json!({"judge": "B", "reference": "A", "cases": 10}))
    );
    assert_near(&family["kappa"], 0.4);
    folder.sh(audit).is_refused(&["against itself"]);
}

#[test]
fn scores_agree_within_the_tolerance_and_may_still_be_biased() {
    let folder = of(&graded(300, "old", "small", |_| json!(4)), &graded(300, "old", "big", |_| json!(3)));
    folder.sh(AUDIT).exits(1);
    let lenient = |flags: &str| folder.sh(&format!("{AUDIT} --tolerance 1 {flags}"));
    lenient("").exits(0);
    lenient("--max-bias 0.5").says("no declared range").exits(3);
    lenient("--max-bias 0.5 --range 1,5").says("+1.000 [").exits(1);
    lenient("--max-bias 1.5 --range 1,5").exits(0);
    lenient("--range 3,4").is_refused(&["any two verdicts would agree"]);
}

#[test]
fn repeats_of_one_case_are_not_more_evidence() {
    for (field, cases) in [("group_id", 2), ("replicate", 2)] {
        let repeated = |judge| {
            let mut run = passing(100, "old", judge);
            for (index, case) in run.iter_mut().enumerate() {
                case[field] = json!(if field == "group_id" { index % 2 } else { index });
                case["id"] = json!(if field == "group_id" { index } else { index % 2 });
            }
            run
        };
        assert_eq!(first_family(&of(&repeated("small"), &repeated("big")), "")["cases"], cases);
    }
}

#[test]
fn what_would_make_an_audit_meaningless_is_refused() {
    let judged = passing(50, "old", "small");
    of(&judged, &passing(50, "new", "big")).sh(AUDIT).is_refused(&["baseline.jsonl:1", "`q0`", "output differs"]);
    of(&judged, &judged).sh(AUDIT).is_refused(&["against itself"]);
    let folder = of(&judged, &passing(50, "old", "big"));
    folder.sh(&format!("{AUDIT} --family metadata.tsak")).is_refused(&["did you mean `task`"]);
    folder.sh(&format!("{AUDIT} --max-disagreement 10")).is_refused(&["between 0 and 1"]);
    folder.replace_in("baseline.jsonl", "small", "other");
    folder.sh(AUDIT).is_refused(&["2 judges"]);
}

#[test]
fn the_labels_that_a_bias_bar_is_said_to_need_are_just_enough() {
    let with =
        |count| first_family(&of(&passing(900, "old", "small"), &passing(count, "old", "big")), "--max-bias 0.02");
    let needed = 40 + with(40)["more_labels"].as_u64().unwrap() as usize;
    assert_eq!([needed - 1, needed].map(|count| with(count)["state"].take()), ["INSUFFICIENT_EVIDENCE", "PASS"]);
}
