//! The fuzzer's targets, on seeded changes to good files.

#[path = "../fuzz/targets.rs"]
mod targets;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const POLICIES: [&[u8]; 3] = [
    include_bytes!("../../assets/demo/errored/compare.yaml"),
    include_bytes!("../../assets/demo/judge-swap/compare.yaml"),
    b"rules:\n- &a\n  id: a # first\n  kind: equivalence\n  metric: exact_label\n  margin: 0.1\n- {<<: *a, id: b}\n",
];
const REPLIES: [&[u8]; 2] = [
    b"<think>{\"pass\": false}</think> So: {\"pass\": true, \"reason\": \"a } b\"}\0{\"pass\": true}",
    b"```json\n{\"score\": 4.5}\n```",
];
const PIECES: [&str; 16] = [
    "\"",
    "{",
    "}",
    "[",
    "]",
    ",",
    ": ",
    "\n",
    "\r",
    "\\",
    "null",
    "-1e999",
    "\u{1b}[2J",
    "\\ud800",
    "é",
    "99999999999",
];

fn changed(original: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.random_range(0..3) {
        let [start, other] = [(); 2].map(|()| rng.random_range(0..=bytes.len()));
        let [part, copied] = [start, other].map(|start| start..bytes.len().min(start + rng.random_range(0..12)));
        let new = match rng.random_range(0..3) {
            0 => vec![rng.random()],
            1 => bytes[copied].to_vec(),
            _ => PIECES.choose(rng).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(part, new);
    }
    bytes
}

fn try_on(name: &str, originals: &[&[u8]], count: u64) {
    let (_, target) = targets::ALL.into_iter().find(|(known, _)| *known == name).unwrap();
    for seed in 0..count {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let bytes = originals.choose(&mut rng).copied().map(|original| changed(original, &mut rng));
        let bytes = bytes.unwrap_or_else(|| rng.random::<[u8; 5]>().into());
        assert!(std::panic::catch_unwind(|| target(&bytes)).is_ok(), "seed {seed}: {}", bytes.escape_ascii());
    }
}

#[test]
fn a_changed_run_is_refused_or_read_whole() {
    try_on("reader", &[&targets::RUNS[..], &[include_bytes!("../../fixtures/formats/table.parquet")]].concat(), 1200);
}

#[test]
fn a_damaged_run_holds_no_value_that_the_intact_one_lacks() {
    try_on("damage", &[], 1200);
}

#[test]
fn a_changed_policy_is_refused_or_decides_and_can_be_edited() {
    try_on("policy", &POLICIES, 1500);
}

#[test]
fn a_changed_reply_gives_no_verdict_that_it_does_not_hold() {
    try_on("reply", &REPLIES, 3000);
}
