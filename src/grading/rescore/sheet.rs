//! The sheet on which people grade the cases that no judge may. It never shows them the judge's verdict.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use super::{Assignment, Rescore};
use crate::base::problem::Problem;
use crate::base::text::{clipped, inert};
use crate::base::yes_no;
use crate::grading::sha256;
use crate::run::{CaseTexts, Row, display_text};
use crate::stats::Interval;

const KEY: &str = "key";
const VERDICT: &str = "verdict";

/// One line of the sheet.
struct SheetLine<'a> {
    /// Of the case and its output. A spreadsheet may retype an id, and another run's sheet has the same ids.
    key: String,
    assignment: &'a Assignment,
    row: Row,
    case: CaseTexts,
}

impl Rescore<'_> {
    fn entries(&self) -> Result<Vec<SheetLine<'_>>, Problem> {
        let mut entries = Vec::new();
        for assignment in self.assignments.iter().filter(|assignment| assignment.judge.is_none()) {
            let before = entries.len();
            for &row in &assignment.rows {
                let (rows, case) = (&self.run.rows, self.run.texts_of(row)?);
                let content = json!([
                    assignment.metric,
                    rows.id(row),
                    rows.replicate(row),
                    case.input,
                    case.expected,
                    case.output
                ]);
                let key = format!("k{}", &sha256(&content.to_string())[..20]);
                entries.extend((!case.output.is_null()).then_some(SheetLine { key, assignment, row, case }));
            }
            if entries.len() == before {
                return Err(self.no_outputs());
            }
        }
        Ok(entries)
    }

    /// The sheet as CSV with how many lines it has to fill, unless there are none.
    pub fn sheet(&self) -> Result<Option<(Vec<u8>, u64)>, Problem> {
        let entries = self.entries()?;
        let line = |SheetLine { key, assignment, row, case }: &SheetLine| {
            let [input, expected, output] = [&case.input, &case.expected, &case.output].map(display_text);
            let (id, scale) = (self.run.rows.id(*row), scale(assignment.range));
            [id, key, &assignment.metric, &input, &expected, &output, &scale, ""].map(inert)
        };
        let heading = ["id", KEY, "metric", "input", "expected", "output", "scale", VERDICT].map(String::from);
        let mut writer = csv::Writer::from_writer(Vec::new());
        let written =
            [heading].into_iter().chain(entries.iter().map(line)).try_for_each(|line| writer.write_record(line));
        let sheet = written.ok().and_then(|()| writer.into_inner().ok()).expect("writing to memory does not fail");
        Ok((!entries.is_empty()).then_some((sheet, entries.len() as u64)))
    }

    /// Takes the verdicts of a filled sheet. A line that is blank or gone leaves its case missing.
    pub fn merge(&mut self, path: &Path) -> Result<(), Problem> {
        let bytes = std::fs::read(path).map_err(|error| Problem::io("read", &error));
        let labels = bytes.and_then(|bytes| self.labels_in(&encoding_rs::UTF_8.decode(&bytes).0));
        let labels = labels.map_err(|problem| problem.in_file(path.display()))?;
        self.labels = labels;
        Ok(())
    }

    fn labels_in(&self, sheet: &str) -> Result<HashMap<(String, Row), Value>, Problem> {
        let unreadable =
            |error: csv::Error| Problem::new(format!("it is not a CSV file: {error}"), "save the sheet as CSV");
        // Spreadsheets in much of the world save with semicolons.
        let delimiter = sheet.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(sheet.as_bytes());
        let headings = reader.headers().map_err(unreadable)?.clone();
        let column = |name: &str| {
            let lacking = || Problem::new(format!("it has no `{name}` column"), "fill in the sheet that --route wrote");
            headings.iter().position(|heading| heading.trim().eq_ignore_ascii_case(name)).ok_or_else(lacking)
        };
        let (key_column, verdict_column, entries) = (column(KEY)?, column(VERDICT)?, self.entries()?);
        let entries: HashMap<_, _> = entries.iter().map(|entry| (entry.key.as_str(), entry)).collect();
        let mut labels = HashMap::new();
        for record in reader.records() {
            let record = record.map_err(unreadable)?;
            let (key, written) = (record[key_column].trim(), record[verdict_column].trim());
            let refuse = |what: String, mend: String| {
                Problem::new(what, mend).at_line(record.position().map_or(1, |at| at.line()))
            };
            if written.is_empty() {
                continue;
            }
            let foreign = || {
                let what = format!("this line is not about an output of {} that awaits review", self.run.origin.path);
                refuse(what, "give each run its own sheet, and leave the `key` column as it is".into())
            };
            let SheetLine { assignment, row, .. } = entries.get(key).ok_or_else(foreign)?;
            let wrong = || {
                refuse(
                    format!("the verdict is `{}`", clipped(written, 60)),
                    format!("write {}", scale(assignment.range)),
                )
            };
            let verdict = verdict(written, assignment.range).ok_or_else(wrong)?;
            if labels.insert((assignment.metric.clone(), *row), verdict.clone()).is_some_and(|other| other != verdict) {
                return Err(refuse(
                    format!("case `{}` has two verdicts", self.run.rows.id(*row)),
                    "keep one of them".into(),
                ));
            }
        }
        Ok(labels)
    }
}

fn scale(range: Option<Interval>) -> String {
    range.map_or("pass or fail".into(), |range| format!("a number from {} to {}", range.lower, range.upper))
}

fn verdict(written: &str, range: Option<Interval>) -> Option<Value> {
    match range {
        Some(range) => written.parse().ok().filter(|&score| range.contains(score)).map(Value::from),
        None => yes_no::REVIEW_SHEET.parse(written).map(Value::from),
    }
}
