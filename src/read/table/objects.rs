//! A table whose rows are JSON objects: the lines of a file, or the items of a list. Nested objects give dotted headings.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use jiter::{Jiter, Peek};

use super::cell::Cell;
use super::plan::{Plan, is_one_cell};
use super::sheet::Sheet;
use super::{SAMPLED_ROWS, Table};
use crate::problem::Problem;
use crate::read::blocks::{self, Parsed, Part};
use crate::read::input::{Context, Input};
use crate::read::json::{self, Depth};
use crate::read::lines::{self, Line};
use crate::read::records::{Record, Records};
use crate::read::source::{Source, not_utf8, span_of};
use crate::run::{Run, Span};

#[derive(Debug)]
struct Objects {
    source: Source,
    /// `None` if they are lines.
    list: Option<Records>,
    headings: Vec<String>,
}

pub fn read_lines(input: &Input) -> Result<Run, Problem> {
    let (source, mut sample) = (input.source()?, Sample::default());
    lines::peek(source, |_, line| sample.add(line))?;
    super::read(
        Objects { source: source.clone(), list: None, headings: Vec::from_iter(sample.headings) },
        input,
        input.origin(None),
    )
}

pub fn read_list(input: &Input, list: Records) -> Result<Run, Problem> {
    let mut sample = Sample::default();
    for &record in &list.all {
        if sample.add(&list.bytes(record)?).is_break() {
            break;
        }
    }
    let origin = input.origin(list.place_word);
    super::read(
        Objects { source: list.source.clone(), list: Some(list), headings: Vec::from_iter(sample.headings) },
        input,
        origin,
    )
}

/// The headings of the first rows.
#[derive(Default)]
struct Sample {
    headings: IndexSet<String>,
    rows: usize,
}

impl Sample {
    fn add(&mut self, row: &[u8]) -> ControlFlow<()> {
        // Whatever is wrong with the row is reported, with its place, when it is read.
        let row = String::from_utf8_lossy(&json::mended(row)).into_owned();
        each_cell(&row, &mut String::new(), &mut |heading, _| self.headings.extend([heading.trim().into()])).ok();
        self.rows += 1;
        if self.rows < SAMPLED_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// `heading` is room to build each heading in.
pub(super) fn each_cell<'a>(
    row: &'a str,
    heading: &mut String,
    visit: &mut (impl FnMut(&str, Cell<'a>) + ?Sized),
) -> Result<(), Problem> {
    fn members<'a>(
        row: &'a str,
        json: &mut Jiter<'a>,
        heading: &mut String,
        depth: Depth,
        visit: &mut (impl FnMut(&str, Cell<'a>) + ?Sized),
    ) -> Result<(), Problem> {
        let prefix = heading.len();
        let key = |heading: &mut String, name: &str| {
            heading.truncate(prefix);
            heading.push_str(name);
            Ok(())
        };
        json::members(json, heading, key, |heading, (), json, peek| {
            if peek == Peek::Object && !is_one_cell(heading) {
                heading.push('.');
                return members(row, json, heading, depth.inside()?, visit);
            }
            let start = json.current_index();
            json::skip(json, peek, depth)?;
            visit(heading, Cell::Json(&row[start..json.current_index()]));
            Ok(())
        })
    }
    let mut json = json::parser(row.as_bytes());
    if json.peek()? != Peek::Object {
        return Err(json::not_an_object());
    }
    heading.clear();
    members(row, &mut json, heading, Depth::FIELD, visit)?;
    Ok(json.finish()?)
}

/// Rows nearly always keep one order of keys, which saves looking each one up.
#[inline]
pub(super) fn column_after(cells: &[(usize, Cell)], heading: &str, sheet: &mut Sheet, plan: &Plan) -> usize {
    let next = cells.last().map_or(0, |(column, _)| column + 1);
    let is_next = sheet.columns.get_index(next).is_some_and(|(known, _)| known == heading);
    if is_next { next } else { sheet.column(heading, plan) }
}

/// Reads the rows of one block into that block's sheet.
#[derive(Default)]
struct RowParser {
    heading: String,
    /// For each column, the place of the last row that had it.
    last_seen: Vec<u32>,
}

impl RowParser {
    fn parse(&mut self, line: Line, sheet: &mut Sheet, plan: &Plan) -> Result<(), Problem> {
        let row = simdutf8::basic::from_utf8(line.bytes).map_err(|_| not_utf8())?;
        let mut cells: Vec<(usize, Cell)> = Vec::with_capacity(sheet.columns.len());
        each_cell(row, &mut self.heading, &mut |heading, cell| {
            cells.push((column_after(&cells, heading, sheet, plan), cell));
        })?;
        self.last_seen.resize(sheet.columns.len(), 0);
        for &(column, _) in &cells {
            if std::mem::replace(&mut self.last_seen[column], line.place) == line.place {
                let name = sheet.columns.get_index(column).map_or("", |(heading, _)| heading);
                return Err(Problem::new(format!("`{name}` is given twice"), "keep one of them"));
            }
        }
        sheet.add(line.place, line.span, &cells, plan)
    }
}

impl Table for Objects {
    fn headings(&self) -> &[String] {
        &self.headings
    }

    fn read(&self, plan: &Plan, Context { options, progress, .. }: Context) -> Result<Parsed<Sheet>, Problem> {
        let Some(list) = &self.list else {
            return lines::parse(&self.source, options, progress, || {
                let mut rows = RowParser::default();
                move |line: Line, sheet: &mut Sheet| rows.parse(line, sheet, plan)
            });
        };
        let parse = |records: &[Record], _| {
            let (mut rows, mut sheet) = (RowParser::default(), Sheet::default());
            for &record in records {
                let bytes = list.bytes(record)?;
                let line = Line {
                    bytes: &json::mended(&bytes),
                    place: record.place,
                    span: span_of(record.extent.start, &bytes),
                };
                rows.parse(line, &mut sheet, plan).map_err(|problem| list.locate(record, problem))?;
            }
            Ok(sheet)
        };
        let mut whole = Parsed::<Sheet>::default();
        blocks::of_items(&list.all, progress, parse, |sheet: Result<_, Problem>| whole.part.append(sheet?, 0))?;
        Ok(whole)
    }

    fn revisit(&self, span: Span, visit: &mut dyn FnMut(&str, Cell)) -> Result<(), Problem> {
        let record = self.source.record(span)?;
        each_cell(&String::from_utf8_lossy(&json::mended(&record)), &mut String::new(), visit)
    }
}
