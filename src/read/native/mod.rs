//! marginal's own run format: JSON Lines, one case a line, after an optional header. See `docs/runs.md`.

mod case;
mod header;

use std::sync::Arc;

use serde_json::Value;

use super::source::Source;
use super::{Options, json, lines};
use crate::problem::Problem;
use crate::progress::Progress;
use crate::run::{CaseTexts, Origin, Rows, Run, Span, Texts};
use case::CaseParser;

pub fn read(source: Source, options: &Options, progress: &Progress) -> Result<Run, Problem> {
    // A first line that does not parse is reported with its line number, as a case.
    let first = lines::first(&source)?.and_then(|(offset, line)| Some((offset, json::parse(&line).ok()?)));
    let header_line = first.filter(|(_, line)| line["run"].is_object() && line.get("id").is_none());
    let header = header_line.as_ref().map_or(Ok(Default::default()), |(_, line)| header::parse(&line["run"]));
    let (header_offset, header) = (header_line.map(|(offset, _)| offset), &header);

    let parsed = lines::parse(&source, options, progress, || {
        let mut cases = CaseParser::new(header.as_ref().ok().map(|(_, judges)| judges));
        move |line: lines::Line, rows: &mut Rows| match header_offset == Some(line.span.start) {
            true => header.as_ref().map(drop).map_err(Problem::clone),
            false => cases.parse(line, rows),
        }
    })?;
    let origin = Origin { path: source.path.clone(), unfinished: parsed.unfinished, ..Origin::default() };
    Run::new(header.clone()?.0, origin, parsed.rows, Arc::new(NativeTexts(source)))
}

#[derive(Debug)]
struct NativeTexts(Source);

impl Texts for NativeTexts {
    fn read(&self, span: Span) -> Result<CaseTexts, Problem> {
        let mut case = json::parse(&self.0.record(span)?)?;
        let mut take = |field: &str| case.get_mut(field).map(Value::take).unwrap_or_default();
        let members = |value| if let Value::Object(members) = value { members } else { Default::default() };
        let reply = |(name, mut score): (String, Value)| Some((name, score.get_mut("raw")?.take()));
        Ok(CaseTexts {
            input: take("input"),
            expected: take("expected"),
            output: take("output"),
            error: take("error"),
            metadata: members(take("metadata")),
            replies: members(take("scores")).into_iter().filter_map(reply).collect(),
        })
    }
}
