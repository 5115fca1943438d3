//! Parquet, read a row group on each core.
//!
//! One row's texts cannot be had without decoding whole pages. So when texts are first wanted, the rows are copied to
//! a nameless file as lines of JSON.

mod schema;
mod values;

use std::io::{BufReader, BufWriter, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};

use bytes::Bytes;
use indexmap::IndexSet;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;
use parquet::record::{Field, Row};
use parquet::schema::types::SchemaDescriptor;
use positioned_io::SizeCursor;

use super::cell::TableCell;
use super::mapping::ColumnMapping;
use super::objects::{RowParser, each_cell};
use super::sheet::Sheet;
use super::{SAMPLED_ROWS, TableFile};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::read::bytes::blocks::{self, Joinable, Parsed};
use crate::read::bytes::file::{OpenFile, changed, too_large, unreadable};
use crate::read::input::outline::AS_WRITTEN;
use crate::read::input::{Input, ReadContext};
use crate::read::json::Token;
use crate::run::{Run, Span};
use schema::SchemaField;
use values::{fields_of, write_object};

const PLACE_WORD: Option<&str> = Some("row");

#[derive(Debug)]
struct Parquet {
    source: OpenFile,
    path: String,
    checksum: u64,
    headings: Vec<String>,
    /// The rows as JSON, and the offset at which each starts and the last ends.
    copy: OnceLock<Result<(OpenFile, Vec<u64>), Problem>>,
}

pub fn read(input: &Input) -> Result<Run, Problem> {
    guarded(|| read_table(input))
}

/// The parquet crate panics on some damaged pages, which are bad input like any other, and get no crash report.
///
/// `catch_unwind` alone would not do. The panic hook runs first, and would print that report, or in the explorer
/// restore the terminal. A hook can only be set for the whole process, so this one stays silent only on a thread that
/// is inside this function.
fn guarded<T>(decode: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    thread_local!(static GUARDS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| _ = (GUARDS.get() == 0).then(|| report(panic))));
    });
    GUARDS.set(GUARDS.get() + 1);
    let decoded = panic::catch_unwind(AssertUnwindSafe(decode));
    GUARDS.set(GUARDS.get() - 1);
    decoded.unwrap_or_else(|_| Err(damaged(ParquetError::General("a page is damaged".into()))))
}

fn read_table(input: &Input) -> Result<Run, Problem> {
    let source = input.source()?;
    let (file, members) = open(source)?;
    let expanded: i128 = file.metadata().row_groups().iter().map(|group| i128::from(group.total_byte_size())).sum();
    if expanded > limits::EXPANDED_BYTES.into() {
        return Err(too_large());
    }
    let mut headings = IndexSet::<String>::new();
    for row in file.get_row_iter(None).map_err(damaged)?.take(SAMPLED_ROWS) {
        let mut note = |heading: &str, _: TableCell| headings.extend([heading.into()]);
        each_cell(&each_plain_field(&members, &row.map_err(damaged)?, &mut note)?, &mut note)?;
    }
    let (path, headings) = (input.argument.clone(), Vec::from_iter(headings));
    let table = Parquet { source: source.clone(), path, checksum: source.checksum()?, headings, copy: OnceLock::new() };
    // A watched run is about to be shown, and the screen must not wait for its texts.
    if input.context.options.live {
        table.copy()?;
    }
    super::read(table, input, PLACE_WORD)
}

fn open(source: &OpenFile) -> Result<(SerializedFileReader<Chunks>, Vec<SchemaField>), Problem> {
    let open = || {
        let as_written = SerializedFileReader::new(Chunks(source.clone()))?;
        let metadata = as_written.metadata().file_metadata();
        let (members, written) = (schema::members(metadata)?, metadata.schema_descr().root_schema_ptr());
        let decodable = schema::decodable(&written)?;
        if decodable == written {
            return Ok((as_written, members));
        }
        let options = ReadOptionsBuilder::new().with_parquet_schema(Arc::new(SchemaDescriptor::new(decodable)));
        Ok((SerializedFileReader::new_with_options(Chunks(source.clone()), options.build())?, members))
    };
    open().map_err(damaged)
}

impl Parquet {
    fn copy(&self) -> Result<&(OpenFile, Vec<u64>), Problem> {
        let write = || {
            let mut copy = BufWriter::with_capacity(256 << 10, tempfile::tempfile().map_err(unreadable)?);
            let (mut line, mut offsets) = (Vec::new(), vec![0]);
            let (file, members) = open(&self.source)?;
            for row in file.get_row_iter(None).map_err(damaged)? {
                line.clear();
                write_object(fields_of(&members, &row.map_err(damaged)?), &mut line).map_err(unreadable)?;
                let end = offsets[offsets.len() - 1] + line.len() as u64;
                offsets.push(Some(end).filter(|&end| end <= limits::EXPANDED_BYTES).ok_or_else(too_large)?);
                copy.write_all(&line).map_err(unreadable)?;
            }
            Ok((copy.into_inner().map_err(Into::into).and_then(OpenFile::of_file).map_err(unreadable)?, offsets))
        };
        let checked = || {
            let copy = guarded(write);
            if self.source.checksum()? == self.checksum { copy } else { Err(changed()) }
        };
        self.copy.get_or_init(checked).as_ref().map_err(Problem::clone)
    }
}

impl TableFile for Parquet {
    fn headings(&self) -> &[String] {
        &self.headings
    }

    fn read(&self, mapping: &ColumnMapping, context: ReadContext) -> Result<Parsed<Sheet>, Problem> {
        let (file, members) = open(&self.source)?;
        let counts = file.metadata().row_groups().iter().map(|group| group.num_rows() as u64);
        let first_rows: Vec<_> =
            counts.scan(0, |next: &mut u64, count| Some(std::mem::replace(next, next.saturating_add(count)))).collect();

        let parse = |first_rows: &[u64], first_group: usize| {
            let (mut sheet, mut parser) = (Sheet::default(), RowParser::default());
            for (&first_row, group) in first_rows.iter().zip(first_group..) {
                let group = file.get_row_group(group).map_err(damaged)?;
                for (row, index) in group.get_row_iter(None).map_err(damaged)?.zip(first_row..) {
                    let (row, place) = (row.map_err(damaged)?, index as u32 + 1);
                    let mut cells = Vec::with_capacity(row.len());
                    let nested = each_plain_field(&members, &row, &mut |heading, cell| {
                        cells.push((column_after(&cells, heading, &mut sheet, mapping), cell))
                    })?;
                    (parser.split(&nested, place, (&mut sheet, mapping), &mut cells))
                        .and_then(|()| sheet.add(place, Span { start: index, ..Span::default() }, &cells, mapping))
                        .map_err(|problem| problem.at_place(&self.path, PLACE_WORD, place.into()))?;
                }
            }
            Ok(sheet)
        };
        let mut whole = Parsed::<Sheet>::default();
        for heading in &self.headings {
            whole.part.column(heading, mapping);
        }
        blocks::of_items(
            &first_rows,
            context.progress,
            |groups, first| guarded(|| parse(groups, first)),
            |sheet: Result<_, Problem>| whole.part.append(sheet?, 0),
        )?;
        Ok(whole)
    }

    fn revisit(&self, span: Span, visit: &mut dyn FnMut(&str, TableCell)) -> Result<(), Problem> {
        let (copy, offsets) = self.copy()?;
        let Some(&[start, end, ..]) = offsets.get(span.start as usize..) else { return Err(changed()) };
        each_cell(&String::from_utf8_lossy(&copy.bytes(start, end - start)?), visit)
    }
}

/// Every row has one order of fields, which saves looking each one up.
fn column_after(cells: &[(usize, TableCell)], heading: &str, sheet: &mut Sheet, mapping: &ColumnMapping) -> usize {
    let next = cells.last().map_or(0, |(column, _)| column + 1);
    let is_next = sheet.columns.get_index(next).is_some_and(|(known, _)| known == heading);
    if is_next { next } else { sheet.column(heading, mapping) }
}

/// Gives the other fields as a JSON object, to be read as in any JSON table.
fn each_plain_field<'a>(
    members: &[SchemaField],
    row: &'a Row,
    visit: &mut impl FnMut(&str, TableCell<'a>),
) -> Result<String, Problem> {
    let mut others = Vec::new();
    for (member, field) in fields_of(members, row) {
        let name = &member.name;
        match field {
            Field::Null => visit(name, TableCell::Json(Token::NULL)),
            Field::Bool(flag) => visit(name, TableCell::Json(Token::of_bool(*flag))),
            Field::Str(text) => visit(name, TableCell::Text(text)),
            Field::Double(number) => visit(name, TableCell::Number(*number)),
            _ => others.push((member, field)),
        }
    }

    let mut written = Vec::new();
    write_object(others.into_iter(), &mut written).map_err(unreadable)?;
    Ok(String::from_utf8(written).unwrap_or_default())
}

fn damaged(error: ParquetError) -> Problem {
    Problem::new(
        format!("cannot read it as Parquet: {error}"),
        format!("{AS_WRITTEN}, compressed with Snappy, zstd, gzip, LZ4 or Brotli"),
    )
}

struct Chunks(OpenFile);

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.0.length
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<SizeCursor<OpenFile>>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.0.cursor(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        self.0
            .bytes(start, length as u64)
            .map(Bytes::from)
            .map_err(|problem| ParquetError::General(problem.what.clone()))
    }
}
