//! Which cases mention some text, in their ids, metadata, errors or long texts.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};
use serde_json::Value;

use crate::base::pairs::Side;
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::pairing::{Case, Pairing};
use crate::run::{Row, Run};

#[derive(Debug)]
pub struct Matches {
    pub pattern: Regex,
    cases: FixedBitSet,
}

impl Matches {
    /// `text` is taken literally, and its letter case matters only if it has a capital.
    pub fn find(pairing: &Pairing, text: &str, progress: &Progress) -> Result<Self, Problem> {
        let pattern =
            RegexBuilder::new(&regex::escape(text)).case_insensitive(!text.chars().any(char::is_uppercase)).build();
        let pattern = pattern.map_err(|_| Problem::new("the search text is too long", "search for a part of it"))?;
        let (ours, theirs) = (&pairing.runs.candidate, &pairing.runs.baseline);
        progress.expect((ours.rows.len() + theirs.rows.len()) as u64);
        let found = pairing.runs.each_ref().map(|run| rows_matching(run, &pattern, progress)).transpose()?;
        let matches = |&case: &Case| {
            Side::BOTH
                .into_iter()
                .any(|side| pairing.rows(case, side).iter().any(|&row| found[side].contains(row as usize)))
        };
        Ok(Self { pattern, cases: pairing.cases().filter(matches).map(|case| case as usize).collect() })
    }

    pub fn contains(&self, case: Case) -> bool {
        self.cases.contains(case as usize)
    }
}

/// Reads in the file's order, which is far quicker than the order of the cases.
fn rows_matching(run: &Run, pattern: &Regex, progress: &Progress) -> Result<FixedBitSet, Problem> {
    const BATCH: usize = 1024;
    let batch = |first: usize| {
        // A clone has its own scratch space, so threads do not queue for one.
        let (pattern, mut found) = (pattern.clone(), Vec::new());
        for row in (first..run.rows.len().min(first + BATCH)).take_while(|_| !progress.is_cancelled()) {
            let texts = run.texts_of(row as Row)?;
            let fields = [&texts.input, &texts.expected, &texts.output, &texts.error];
            let mut values = fields.into_iter().chain(texts.metadata.values()).chain(texts.replies.values());
            if pattern.is_match(run.rows.id(row as Row)) || values.any(|value| mentions(value, &pattern)) {
                found.push(row);
            }
        }
        progress.advance(BATCH as u64);
        Ok(found)
    };
    let found: Result<Vec<_>, Problem> = (0..run.rows.len()).into_par_iter().step_by(BATCH).map(batch).collect();
    Ok(found?.into_iter().flatten().collect())
}

fn mentions(value: &Value, pattern: &Regex) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => pattern.is_match(text),
        Value::Array(items) => items.iter().any(|item| mentions(item, pattern)),
        Value::Object(members) => members.iter().any(|(key, value)| pattern.is_match(key) || mentions(value, pattern)),
        scalar => pattern.is_match(&scalar.to_string()),
    }
}
