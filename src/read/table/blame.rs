//! Columns that say that something broke down, and whose scores they take away.

use super::alarm::{is_http_failure, is_outage, reason};
use super::cell::{CellReading, TableCell};
use super::headings::{Role, field_of};
use crate::base::text::folded;
use crate::metric::naming::words_of;
use crate::run::Score;

const SCORERS: &str = "judge llmjudge grader grading scorer scoring evaluator";
/// What stands between the harness and the system. Its failure says nothing of the system's answer.
const PLUMBING: &str =
    "api apicall http request network connection server provider generation inference infra infrastructure ratelimit";
/// These hold all of a case's result, so an error in one is the case's even if a score stands beside it.
const CONTAINERS: &str = "info result results response output outputs meta metadata details run data extra execution";
/// An error in these is what the case is about, as in a suite of bugs to fix.
const CONTENTS: &str = "input inputs reference expected";

#[derive(Clone, Debug)]
pub struct Blame {
    pub on: Blamed,
    sign: Sign,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Blamed {
    Case,
    EveryScore,
    /// The scores whose headings start with this text, which is in lower case.
    Score(String),
}

/// The way in which a column's cells say that something broke down.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sign {
    /// Any text, a true, or an HTTP failure's code. With `one_is_true`, a 1 too; otherwise that is a measurement.
    Message {
        one_is_true: bool,
    },
    Flag,
    Status,
}

fn is_among(name: &str, list: &str) -> bool {
    let name = folded(name);
    list.split(' ').any(|listed| listed == name)
}

/// Whether `heading` is the score that `stem` names: that name itself, or it with `score` or the like after it.
fn is_score_of(stem: &str, heading: &str) -> bool {
    heading
        .to_lowercase()
        .strip_prefix(stem)
        .is_some_and(|rest| rest.is_empty() || is_among(rest, "score value pass passed"))
}

impl Blame {
    pub fn of(heading: &str, headings: &[String]) -> Option<Self> {
        Self::of_nested(heading, headings).or_else(|| Self::of_flat(heading))
    }

    /// An error field inside an object, as in `info.error` or `result.error.message`.
    fn of_nested(heading: &str, headings: &[String]) -> Option<Self> {
        let splits = heading.match_indices('.').map(|(at, _)| (&heading[..at], &heading[at + 1..]));
        let (owner, field) = splits.into_iter().find(|(_, field)| matches!(field_of(field), Some((Role::Error, _))))?;
        let (outermost, innermost) = (owner.split('.').next()?, owner.rsplit('.').next()?);
        // A case's metadata may well sort it by `error_type`.
        if is_among(outermost, CONTENTS) || outermost == "metadata" && !is_among(field, "error errormessage exception")
        {
            return None;
        }
        let stem = owner.to_lowercase();
        let on = if is_among(innermost, SCORERS) || innermost == "eval" {
            Blamed::EveryScore
        } else if !is_among(innermost, CONTAINERS) && headings.iter().any(|other| is_score_of(&stem, other)) {
            Blamed::Score(stem)
        } else {
            Blamed::Case
        };
        let one_is_true = on == Blamed::EveryScore || is_among(field, "iserror haserror errored");
        Some(Self { on, sign: Sign::Message { one_is_true } })
    }

    /// For a heading that is not nested, such as `accuracy_error`, `judge_failed` or `api_timeout`.
    fn of_flat(heading: &str) -> Option<Self> {
        let words = words_of(heading);
        let own_words = words_of(heading.rsplit('.').next()?).len();
        let found = (1..words.len()).find_map(|split| {
            let sign = match words[split..].concat().as_str() {
                "error" | "errormessage" | "exception" | "failure" => Sign::Message { one_is_true: true },
                "failed" | "errored" | "crashed" | "timeout" | "timedout" | "unavailable" => Sign::Flag,
                "status" => Sign::Status,
                _ => return None,
            };
            // The owner is what comes before within the last part of the heading, or else the part before that.
            let owner = words[(words.len() - own_words).min(split - 1)..split].concat();
            let is_scorer = is_among(&owner, SCORERS) || owner == "eval" && words[split] == "error";
            let on =
                if is_scorer { Some(Blamed::EveryScore) } else { is_among(&owner, PLUMBING).then_some(Blamed::Case) };
            Some(Self { on: on?, sign })
        });
        if found.is_some() && !is_among(heading.split('.').next().unwrap_or_default(), CONTENTS) {
            return found;
        }
        let lower = heading.to_lowercase();
        let stem = lower.trim_end_matches("_message").strip_suffix("error")?.strip_suffix(['_', ' '])?;
        Some(Self { on: Blamed::Score(stem.into()), sign: Sign::Message { one_is_true: false } })
    }

    /// What a cell says went wrong, if it says that anything did.
    pub fn told_by(&self, cell: TableCell) -> Option<String> {
        let is_told = match (self.sign, cell.reading(false)) {
            (_, CellReading::Missing) => false,
            (Sign::Status, _) => is_outage(&cell.trimmed()),
            (Sign::Flag, reading) => {
                matches!(reading, CellReading::Value(Score::Verdict(true) | Score::Number(1.0), _))
            }
            (Sign::Message { one_is_true }, CellReading::Value(Score::Number(code), _)) => {
                is_http_failure(code) || code == 1.0 && one_is_true
            }
            (Sign::Message { .. }, _) => true,
        };
        is_told.then(|| reason(cell, "error")).flatten()
    }

    /// Whether it takes away the score under this heading.
    pub fn falls_on(&self, heading: &str) -> bool {
        match &self.on {
            Blamed::Case => false,
            Blamed::EveryScore => true,
            Blamed::Score(stem) => {
                is_score_of(stem, heading)
                    || heading.to_lowercase().strip_prefix(stem).is_some_and(|rest| rest.starts_with('.'))
            }
        }
    }
}
