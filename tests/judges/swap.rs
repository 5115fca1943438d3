//! A whole change of judge, from the blocked comparison to the note.

use serde_json::Value;

use crate::mock::{Server, verdict};
use crate::runs::{RULE, passing};
use crate::support::Folder;

#[test]
fn a_swap_is_blocked_audited_routed_decided_and_written_down() {
    // The baseline is wrong on half of `multi_step`, and the candidate on all of it. The small judge sees none of that.
    let server = Server::start(|request| {
        let period = if request.prompt().contains("new answer") { 2 } else { 4 };
        verdict(request.body["model"] == "small" || request.case() % period != 1)
    });
    let folder = Folder::with(&passing(160, "new", "none"), &passing(160, "old", "none"), RULE);
    server.judge_file(&folder, "big", "price_per_million_tokens: {input: 10, output: 100}");
    server.judge_file(&folder, "small", "price_per_million_tokens: {input: 0.5, output: 5}");
    let rescore = |run: &str, how: &str, output: &str| {
        folder.sh(&format!("judge rescore {run}.jsonl {how} --output {output}.jsonl")).exits(0);
        server.take()
    };
    rescore("baseline", "--judge big.yaml", "baseline-big");
    rescore("candidate", "--judge small.yaml", "candidate-small");
    let crossed = folder.sh("compare candidate-small.jsonl baseline-big.jsonl");
    crossed.says("MANUAL_REVIEW  judge_mismatch").says("160 pairs (model big → small)").exits(4);
    crossed.says("`marginal judge rescore baseline-big.jsonl --judge");

    rescore("baseline", "--judge small.yaml", "baseline-small");
    folder.sh("compare candidate-small.jsonl baseline-small.jsonl").says("PASS").exits(0);
    let audit = folder
        .sh("judge audit baseline-small.jsonl baseline-big.jsonl --metric ok --family metadata.task --format json");
    let families = audit.exits(1).json()["families"].take();
    assert_eq!([&families[0]["state"], &families[1]["state"], &families[1]["family"]], ["PASS", "FAIL", "multi_step"]);

    let audit = "{judged: baseline-small.jsonl, reference: baseline-big.jsonl, family: metadata.task}";
    let judges = format!("judges: {{ok: {{audit: {audit}, max_disagreement: 0.1, fallback: big.yaml}}}}");
    folder.write("compare.yaml", format!("require_pinned_judges: true\n{judges}\n{RULE}"));
    folder.sh("compare candidate-small.jsonl baseline-small.jsonl").says("evaluator_below_policy_bar").exits(3);

    let asked = rescore("candidate-small", "--route compare.yaml", "candidate-routed");
    assert_eq!(asked.len(), 80);
    assert!(asked.iter().all(|request| request.body["model"] == "big" && request.case() % 2 == 1));
    let one_sided = folder.sh("compare candidate-routed.jsonl baseline-small.jsonl");
    one_sided.says("judge_mismatch").says("80 pairs").says("Route both runs").exits(4);
    assert!(rescore("baseline-small", "--route compare.yaml", "baseline-routed").is_empty());
    folder.sh("compare candidate-routed.jsonl baseline-routed.jsonl").says("ok: -25.0 points").says("FAIL").exits(1);

    assert_eq!(rescore("candidate", "--judge big.yaml", "candidate-big").len(), 80);
    folder
        .sh(
            "judge migrate baseline-small.jsonl baseline-big.jsonl --metric ok --family metadata.task --reason cheaper \
             --candidate-new candidate-small.jsonl --candidate-old candidate-big.jsonl --policy compare.yaml \
             --wrong-decision-cost 100 --output swap",
        )
        .exits(0);
    let (page, note) = (folder.read("swap.md"), serde_json::from_str::<Value>(&folder.read("swap.json")).unwrap());
    for fact in ["cheaper", "`big`", "+25.0 points", "+50.0 points", "40 of 160 cases", "changes 1 of 1", "-$93.92"] {
        assert!(page.contains(fact), "no `{fact}` in:\n{page}");
    }
    assert_eq!([&note["decisions"][0]["old"], &note["decisions"][0]["new"]], ["FAIL", "PASS"]);
    assert!(server.take().is_empty());
}
