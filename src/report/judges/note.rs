//! A migration note: Markdown for people, and JSON for policies.

use super::{aligned, page, signed};
use crate::base::text::{counted, grouped};
use crate::judge::{Cost, Grading, Migration, Shift};
use crate::report::json::pretty;
use crate::report::markdown::{code, table_row};
use crate::report::wording::{confidence, money, percent};

const FLIPS_SHOWN: usize = 20;

pub fn json(note: &Migration) -> String {
    pretty(&serde_json::json!(note))
}

/// `+3.4 points [+1.7, +5.7]`
pub fn shift(note: &Migration, shift: &Shift) -> String {
    signed(shift.estimate, shift.interval(), note.measurement.is_rate)
}

/// The models that graded one of the note's runs.
pub fn models(grading: &Grading) -> String {
    let models: Vec<_> =
        grading.judges.iter().map(|judge| judge["model"].as_str().unwrap_or("an unnamed judge")).collect();
    models.join(" and ")
}

fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let mut rows = aligned([headings.map(String::from)].into_iter().chain(rows).map(Vec::from).collect());
    rows.insert(1, rows[0].iter().map(|heading| "-".repeat(heading.len())).collect());
    rows.into_iter().map(table_row).collect()
}

pub fn markdown(note: &Migration) -> String {
    let [new, old] =
        [&note.new, &note.old].map(|grading| format!("{} ({})", code(&models(grading)), code(&grading.run)));
    let changes = note.changes.iter().map(|change| [&change.field, &change.from, &change.to].map(|text| code(text)));
    let blocks = [
        vec![format!("# Judge migration: {}", code(&note.metric))],
        vec![format!("From {old} to {new}. The reason given:")],
        note.reason.trim().lines().map(|line| format!("    {line}")).collect(),
        vec!["## What changed".into()],
        match note.changes.is_empty() {
            true => vec!["Nothing in the identities that the runs record.".into()],
            false => table(["Field", "Old", "New"], changes),
        },
    ];
    let all = blocks
        .into_iter()
        .chain(on_shift(note))
        .chain(on_flips(note))
        .chain(on_decisions(note))
        .chain(on_cost(&note.cost));
    all.map(page).collect::<Vec<_>>().join("\n")
}

fn on_shift(note: &Migration) -> [Vec<String>; 3] {
    let row = |name: String, found: &Shift| {
        let [paired, missing, raised, lowered] =
            [found.paired, found.missing, found.raised, found.lowered].map(grouped);
        [name, shift(note, found), paired, missing, raised, lowered]
    };
    let families = note.families.iter().map(|(family, found)| row(code(family), found));
    let (measured, level) = (&note.measurement, confidence(1.0 - note.confidence_level));
    let mut about = vec![format!("New judge minus old, on the same outputs, with {level} intervals.")];
    about.extend(measured.sample_seed.map(|seed| {
        format!(
            "The cases are a random sample of the old run's {}, drawn with seed {seed}.",
            grouped(measured.population)
        )
    }));
    about.extend((note.shift.missing > 0).then(|| "Missing cases are bounded at their worst.".into()));
    about.extend((measured.unverified_outputs > 0).then(|| {
        format!(
            "For {} a run has no output, so no comparison may rest on this note.",
            counted(measured.unverified_outputs, "score")
        )
    }));
    let rows = [row("all".into(), &note.shift)].into_iter().chain(families);
    [vec!["## Shift".into()], about, table(["Cases", "Shift", "Paired", "Missing", "Raised", "Lowered"], rows)]
}

fn on_flips(note: &Migration) -> Vec<Vec<String>> {
    let verdict = |value: f64| match value {
        0.0 | 1.0 if note.measurement.is_rate => crate::judge::Verdict::Passed(value == 1.0).to_string(),
        score => crate::base::text::decimal(score).to_string(),
    };
    let rows = note.flips.iter().take(FLIPS_SHOWN).map(|flip| [code(&flip.id), verdict(flip.old), verdict(flip.new)]);
    let first =
        if note.flips.len() > FLIPS_SHOWN { format!(" These are the first {FLIPS_SHOWN}.") } else { String::new() };
    let (flipped, cases) = (grouped(note.shift.raised + note.shift.lowered), counted(note.shift.paired, "case"));
    let mut blocks = vec![vec!["## Verdicts that flipped".into()], vec![format!("{flipped} of {cases}.{first}")]];
    blocks.extend((!note.flips.is_empty()).then(|| table(["Case", "Old", "New"], rows)));
    blocks
}

fn on_decisions(note: &Migration) -> Vec<Vec<String>> {
    let mut blocks = vec![vec!["## Decisions".into()]];
    let Some(rules) = &note.decisions else {
        blocks.push(vec!["Not measured: that takes a second system, graded by both judges, and a policy.".into()]);
        return blocks;
    };
    let changed: Vec<_> = rules.iter().filter(|rule| rule.changed).collect();
    blocks.push(vec![format!("The swap changes {} of {}.", changed.len(), counted(rules.len() as u64, "decision"))]);
    let rows = changed.iter().map(|rule| [code(&rule.rule), rule.old.clone(), rule.new.clone()]);
    blocks.extend((!changed.is_empty()).then(|| table(["Rule", "Old judge", "New judge"], rows)));
    blocks
}

fn on_cost(cost: &Cost) -> [Vec<String>; 3] {
    let dollars = |amount: f64| format!("{}{}", if amount < 0.0 { "-" } else { "" }, money(amount.abs()));
    let judge = |amount: Option<f64>, share: Option<f64>| {
        let share = share.map(|share| format!(", {} of the pipeline", percent(share))).unwrap_or_default();
        Some(amount.map_or("not recorded".into(), |amount| dollars(amount) + &share))
    };
    let error = cost.decision_error_usd.zip(cost.wrong_decision_cost_usd);
    let rows = [
        ("The system", cost.system_usd.map(dollars)),
        ("Old judge", judge(cost.old_judge_usd, cost.old_judge_share)),
        ("New judge", judge(cost.new_judge_usd, cost.new_judge_share)),
        ("Saving in judge calls", cost.saving_usd.map(dollars)),
        (
            "Decision error",
            error.map(|(all, each)| format!("{}, at {} for each changed decision", dollars(all), dollars(each))),
        ),
        ("Net saving", cost.net_saving_usd.map(dollars)),
    ];
    let rows = rows.into_iter().filter_map(|(what, amount)| Some([what.into(), amount?]));
    [
        vec!["## Cost".into()],
        vec!["For the whole suite, once for each system in this note.".into()],
        table(["Item", "USD"], rows),
    ]
}
