//! One case's line, read straight into columns.

use foldhash::HashMap;
use jiter::{Jiter, Peek};

use super::header::Judges;
use crate::problem::Problem;
use crate::read::json::{self, Depth};
use crate::read::lines::Line;
use crate::run::{Judge, Rows, Score, Usage};
use crate::text::clipped;

#[derive(Clone, Copy)]
enum Field {
    Id,
    Input,
    Expected,
    Output,
    Scores,
    Metadata,
    Group,
    Replicate,
    Error,
    Excluded,
    Cached,
    Usage(Usage),
    Other,
}

impl Field {
    /// The field, and a bit of its own with which to notice a repeat.
    fn named(name: &str) -> (Self, u16) {
        match name {
            "id" => (Self::Id, 1),
            "input" => (Self::Input, 1 << 1),
            "expected" => (Self::Expected, 1 << 2),
            "output" => (Self::Output, 1 << 3),
            "scores" => (Self::Scores, 1 << 4),
            "metadata" => (Self::Metadata, 1 << 5),
            "group_id" => (Self::Group, 1 << 6),
            "replicate" => (Self::Replicate, 1 << 7),
            "error" => (Self::Error, 1 << 8),
            "excluded" => (Self::Excluded, 1 << 9),
            "cached" => (Self::Cached, 1 << 10),
            _ => match Usage::ALL.into_iter().find(|usage| usage.field() == name) {
                Some(usage) => (Self::Usage(usage), 1 << (11 + usage as u16)),
                None => (Self::Other, 0),
            },
        }
    }
}

pub fn is_field(name: &str) -> bool {
    Field::named(name).1 != 0
}

/// Reads the lines of one block into that block's rows.
pub struct CaseParser<'a> {
    named_judges: Option<&'a Judges>,
    /// Each way that a judge has been written, with its index among the rows' judges.
    known_judges: HashMap<Vec<u8>, usize>,
    /// The dotted name of the metadata value being read.
    path: String,
    /// A judge graded one of this case's scores.
    judged: bool,
}

impl<'a> CaseParser<'a> {
    pub fn new(named_judges: Option<&'a Judges>) -> Self {
        Self { named_judges, known_judges: HashMap::default(), path: String::new(), judged: false }
    }

    pub fn parse(&mut self, line: Line, rows: &mut Rows) -> Result<(), Problem> {
        rows.begin(line.place, line.span);
        let parsed = self.fields(line.bytes, rows);
        match (parsed, rows.id(rows.current())) {
            (Ok(()), "") if rows.ignored_fields.contains("run") => Err(Problem::new(
                "a header stands after the first line",
                "keep one run in a file, with its header first",
            )),
            (Ok(()), "") => Err(Problem::new("this case has no `id`", "give every case a string or an integer `id`")),
            (Err(problem), id) if !id.is_empty() => {
                Err(Problem::new(format!("case `{}`: {}", clipped(id, 60), problem.what), &problem.mend))
            }
            (parsed, _) => parsed,
        }
    }

    fn fields(&mut self, bytes: &[u8], rows: &mut Rows) -> Result<(), Problem> {
        let mut json = json::parser(bytes);
        let peek = json.peek()?;
        if peek != Peek::Object {
            let mend = r#"write one case a line, such as {"id": "q1", "scores": {"correct": true}}"#;
            return Err(Problem::new("this line is not a JSON object", mend));
        }
        let (mut seen, mut output) = (0, None);
        self.judged = false;
        let key = |rows: &mut Rows, name: &str| match Field::named(name) {
            (_, bit) if seen & bit != 0 => Err(Problem::new(format!("`{name}` is given twice"), "keep one of them")),
            (field, bit) => {
                seen |= bit;
                if bit == 0 {
                    rows.ignore_field(name);
                }
                Ok(field)
            }
        };
        json::members(&mut json, rows, key, |rows, field, json, peek| match field {
            Field::Output => json::skip(json, peek, Depth::FIELD).map(|bytes| output = Some((bytes, peek))),
            field => self.field(field, json, peek, rows),
        })?;
        json.finish()?;
        if let Some((bytes, peek)) = output.filter(|_| self.judged)
            && let Some(digest) = json::digest(&mut json::parser(bytes), peek, Depth::FIELD)?
        {
            rows.set_output(digest);
        }
        Ok(())
    }

    #[inline]
    fn field(&mut self, field: Field, json: &mut Jiter, peek: Peek, rows: &mut Rows) -> Result<(), Problem> {
        let depth = Depth::FIELD;
        match (field, peek) {
            (Field::Usage(usage), Peek::Null) => rows.set_usage(usage, json.known_null().map(|()| f64::NAN)?)?,
            (Field::Output | Field::Other, _) | (_, Peek::Null) => drop(json::skip(json, peek, depth)?),
            (Field::Id, Peek::Object | Peek::Array | Peek::True | Peek::False) => {
                return Err(wrong("id", json, peek, "a string or an integer"));
            }
            (Field::Id, _) => rows.set_id(&json::text(json, peek, depth)?.unwrap_or_default()),
            (Field::Input, _) => json::digest(json, peek, depth)?.into_iter().for_each(|found| rows.set_input(found)),
            (Field::Expected, _) => {
                json::digest(json, peek, depth)?.into_iter().for_each(|found| rows.set_expected(found));
            }
            (Field::Scores, Peek::Object) => {
                let score = |rows: &mut _, column, json: &mut _, peek| self.score(column, json, peek, rows);
                json::members(json, rows, Rows::score_column, score)?;
            }
            (Field::Scores, _) => return Err(wrong("scores", json, peek, r#"an object such as {"correct": true}"#)),
            (Field::Metadata, Peek::Object) => {
                self.path.clear();
                self.metadata(json, depth, rows)?;
            }
            (Field::Metadata, _) => return Err(wrong("metadata", json, peek, r#"an object such as {"lang": "en"}"#)),
            (Field::Group, _) => {
                if let Some(group) = json::text(json, peek, depth)?.filter(|group| !group.is_empty()) {
                    rows.set_group(&group);
                }
            }
            (Field::Replicate, _) => {
                if let Some(text) = json::text(json, peek, depth)? {
                    let what = |_| format!("`replicate` is {}", clipped(&text, 60));
                    let parsed = text.parse().map_err(what);
                    rows.set_replicate(parsed.map_err(|what| Problem::new(what, "number the attempts 0, 1, 2"))?);
                }
            }
            (Field::Error, _) => reason(json, peek, "error")?.iter().for_each(|message| rows.set_error(message)),
            (Field::Excluded, _) => reason(json, peek, "excluded")?.iter().for_each(|why| rows.set_excluded(why)),
            (Field::Cached, Peek::True | Peek::False) => {
                if json.known_bool(peek)? {
                    rows.set_cached();
                }
            }
            (Field::Cached, _) => return Err(wrong("cached", json, peek, "true or false")),
            (Field::Usage(usage), _) => rows.set_usage(usage, number(usage.field(), json, peek)?)?,
        }
        Ok(())
    }

    fn metadata(&mut self, json: &mut Jiter, depth: Depth, rows: &mut Rows) -> Result<(), Problem> {
        let (prefix, depth) = (self.path.len(), depth.inside()?);
        let key = |this: &mut Self, name: &str| {
            this.path.truncate(prefix);
            this.path.push_str(name);
            Ok(())
        };
        json::members(json, self, key, |this, (), json, peek| {
            if peek == Peek::Object {
                this.path.push('.');
                return this.metadata(json, depth, rows);
            }
            json::text(json, peek, depth)?.iter().for_each(|value| rows.set_metadata(&this.path, value));
            Ok(())
        })
    }

    fn score(&mut self, column: usize, json: &mut Jiter, peek: Peek, rows: &mut Rows) -> Result<(), Problem> {
        if peek != Peek::Object {
            return rows.set_score(column, plain_score(column, json, peek, rows)?);
        }
        const PARTS: [&str; 5] = ["value", "error", "excluded", "judge", "cost_usd"];
        let depth = Depth::FIELD.inside()?.inside()?;
        let (mut value, mut error, mut excluded) = (Score::Unscored, None, None);
        let key = |rows: &mut Rows, name: &str| {
            let part = PARTS.into_iter().find(|part| *part == name);
            if part.is_none() && name != "raw" {
                rows.ignore_field(&format!("scores.*.{name}"));
            }
            Ok(part)
        };
        json::members(json, rows, key, |rows, part, json, peek| {
            match part.filter(|_| peek != Peek::Null) {
                Some("value") => value = plain_score(column, json, peek, rows)?,
                Some("error") => error = reason(json, peek, "error")?,
                Some("excluded") => excluded = reason(json, peek, "excluded")?,
                Some("judge") => self.judge(column, json::skip(json, peek, depth)?, rows)?,
                Some("cost_usd") => rows.add_judging_cost(number("cost_usd", json, peek)?)?,
                _ => drop(json::skip(json, peek, depth)?),
            }
            Ok(())
        })?;
        let overruled = error.as_deref().map(Score::Failed).or(excluded.as_deref().map(Score::Excluded));
        rows.set_score(column, overruled.unwrap_or(value))
    }

    fn judge(&mut self, column: usize, written: &[u8], rows: &mut Rows) -> Result<(), Problem> {
        if !self.known_judges.contains_key(written) {
            let identity = json::parse(written)?;
            let named = identity.as_str().and_then(|key| self.named_judges?.get(key));
            let index = rows.judge_index(named.unwrap_or(&Judge::new(&identity)));
            self.known_judges.insert(written.to_vec(), index);
        }
        rows.set_judge(column, self.known_judges[written]);
        self.judged = true;
        Ok(())
    }
}

#[inline]
fn plain_score(column: usize, json: &mut Jiter, peek: Peek, rows: &Rows) -> Result<Score<'static>, Problem> {
    Ok(match peek {
        Peek::True | Peek::False => Score::Verdict(json.known_bool(peek)?),
        Peek::Null => json.known_null().map(|()| Score::Unscored)?,
        _ if peek.is_num() => Score::Number(json.known_float(peek)?),
        _ => {
            let name = rows.scores().get_index(column).map_or("", |(name, _)| name);
            return Err(wrong(name, json, peek, "true, false, a number or null, without quotes"));
        }
    })
}

#[inline]
fn number(name: &str, json: &mut Jiter, peek: Peek) -> Result<f64, Problem> {
    if peek.is_num() { Ok(json.known_float(peek)?) } else { Err(wrong(name, json, peek, "a number, without quotes")) }
}

fn reason(json: &mut Jiter, peek: Peek, unexplained: &str) -> Result<Option<String>, Problem> {
    Ok(json::reason(&json::value(json, peek, Depth::FIELD)?, unexplained))
}

#[cold]
fn wrong(name: &str, json: &mut Jiter, peek: Peek, wanted: &str) -> Problem {
    let described = json::skip(json, peek, Depth::FIELD).map(|found| {
        Problem::new(format!("`{name}` is {}", clipped(&String::from_utf8_lossy(found), 60)), format!("write {wanted}"))
    });
    described.unwrap_or_else(|invalid| invalid)
}
