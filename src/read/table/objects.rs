//! A table whose rows are JSON objects: the lines of a file, or the items of a list. Nested objects give dotted headings.

use std::ops::ControlFlow;

use indexmap::IndexSet;

use super::cell::TableCell;
use super::headings::is_one_cell;
use super::mapping::ColumnMapping;
use super::sheet::Sheet;
use super::{SAMPLED_ROWS, TableFile};
use crate::base::problem::Problem;
use crate::read::bytes::blocks::{self, Joinable, Parsed};
use crate::read::bytes::file::{OpenFile, not_utf8, span_of};
use crate::read::input::lines::{self, Line};
use crate::read::input::records::{JsonRecord, JsonRecords};
use crate::read::input::{Input, ReadContext};
use crate::read::json::{self, Member, Splitter, Take};
use crate::run::{Run, Span};

#[derive(Debug)]
struct Objects {
    source: OpenFile,
    /// The rows, if the file is a JSON list. `None` if it has a row on each line.
    list: Option<JsonRecords>,
    headings: Vec<String>,
}

pub fn read_lines(input: &Input) -> Result<Run, Problem> {
    let (source, mut sample) = (input.source()?, HeadingSample::default());
    lines::peek(source, |_, line| sample.add(line))?;
    super::read(Objects { source: source.clone(), list: None, headings: Vec::from_iter(sample.headings) }, input, None)
}

pub fn read_list(input: &Input, list: JsonRecords) -> Result<Run, Problem> {
    let mut sample = HeadingSample::default();
    for &record in &list.all {
        if sample.add(&list.bytes(record)?).is_break() {
            break;
        }
    }
    let place_word = list.place_word;
    super::read(
        Objects { source: list.source.clone(), list: Some(list), headings: Vec::from_iter(sample.headings) },
        input,
        place_word,
    )
}

/// The headings of the first rows.
#[derive(Default)]
struct HeadingSample {
    headings: IndexSet<String>,
    rows: usize,
}

impl HeadingSample {
    fn add(&mut self, row: &[u8]) -> ControlFlow<()> {
        // Whatever is wrong with the row is reported, with its place, when it is read.
        each_cell(&String::from_utf8_lossy(row), &mut |heading, _| self.headings.extend([heading.trim().into()])).ok();
        self.rows += 1;
        if self.rows < SAMPLED_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

fn is_opened<K>(member: &Member<K>) -> bool {
    member.is_object && !is_one_cell(member.path)
}

/// For a row on its own. After a problem, the cells before it have been visited.
pub(super) fn each_cell<'a>(
    row: &'a str,
    visit: &mut (impl FnMut(&str, TableCell<'a>) + ?Sized),
) -> Result<(), Problem> {
    let (mut splitter, mut headings) = (Splitter::default(), Vec::<String>::new());
    let split = splitter.split(row, |member| {
        headings.push(member.path.into());
        Ok(if is_opened(&member) { Take::Opened(headings.len() - 1) } else { Take::Whole(headings.len() - 1) })
    });
    for (index, token) in splitter.values(row) {
        token.into_iter().for_each(|token| visit(&headings[index], TableCell::Json(token)));
    }
    split
}

/// Reads the rows of one block into that block's sheet.
#[derive(Default)]
pub(super) struct RowParser {
    /// An opened object has no column.
    splitter: Splitter<Option<usize>>,
    /// For each column, the place of the last row that was seen to have it.
    last_seen: Vec<u32>,
}

impl RowParser {
    /// Adds each cell of a row to `cells`, with its column.
    pub fn split<'a>(
        &mut self,
        row: &'a str,
        place: u32,
        (sheet, mapping): (&mut Sheet, &ColumnMapping),
        cells: &mut Vec<(usize, TableCell<'a>)>,
    ) -> Result<(), Problem> {
        self.splitter.split(row, |member| {
            if is_opened(&member) {
                return Ok(Take::Opened(None));
            }
            let column = sheet.column(member.path, mapping);
            self.last_seen.resize(sheet.columns.len(), 0);
            let is_repeat = std::mem::replace(&mut self.last_seen[column], place) == place;
            if is_repeat { Err(json::given_twice(member.path)) } else { Ok(Take::Whole(Some(column))) }
        })?;
        cells.extend(self.splitter.values(row).filter_map(|(column, token)| column.zip(token.map(TableCell::Json))));
        Ok(())
    }

    fn parse(&mut self, line: Line, sheet: &mut Sheet, mapping: &ColumnMapping) -> Result<(), Problem> {
        let mut cells = Vec::with_capacity(sheet.columns.len());
        self.split(line.text, line.place, (sheet, mapping), &mut cells)?;
        sheet.add(line.place, line.span, &cells, mapping)
    }
}

impl TableFile for Objects {
    fn headings(&self) -> &[String] {
        &self.headings
    }

    fn read(
        &self,
        mapping: &ColumnMapping,
        ReadContext { options, progress, .. }: ReadContext,
    ) -> Result<Parsed<Sheet>, Problem> {
        let Some(list) = &self.list else {
            return lines::parse(&self.source, options, progress, || {
                let mut rows = RowParser::default();
                move |line: Line, sheet: &mut Sheet| rows.parse(line, sheet, mapping)
            });
        };
        let parse = |records: &[JsonRecord], _| {
            let (mut rows, mut sheet) = (RowParser::default(), Sheet::default());
            for &record in records {
                let bytes = list.bytes(record)?;
                let (place, span) = (record.place, span_of(record.extent.start, &bytes));
                let text = simdutf8::basic::from_utf8(&bytes).map_err(|_| not_utf8());
                let parsed = text.and_then(|text| rows.parse(Line { text, place, span }, &mut sheet, mapping));
                parsed.map_err(|problem| list.locate(record, problem))?;
            }
            Ok(sheet)
        };
        let mut whole = Parsed::<Sheet>::default();
        blocks::of_items(&list.all, progress, parse, |sheet: Result<_, Problem>| whole.part.append(sheet?, 0))?;
        Ok(whole)
    }

    fn revisit(&self, span: Span, visit: &mut dyn FnMut(&str, TableCell)) -> Result<(), Problem> {
        let record = self.source.record(span)?;
        each_cell(&String::from_utf8_lossy(&record), visit)
    }
}
