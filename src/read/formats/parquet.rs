//! Parquet. Its rows are copied to a nameless file as lines of JSON, which is then read like any other table, and
//! from which one row's texts can be read back without decoding a page of them.

use std::io::{BufReader, BufWriter, Write};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::record::{Field, Row};
use positioned_io::SizeCursor;

use super::Format;
use crate::limits;
use crate::problem::Problem;
use crate::read::input::{Input, Shape};
use crate::read::outline::AS_WRITTEN;
use crate::read::source::{Source, too_large, unreadable};
use crate::read::table::objects;
use crate::run::Run;

pub const FORMAT: Format = Format::new("Parquet", |input| matches!(input.shape, Shape::Parquet), read);

fn read(input: &Input) -> Result<Run, Problem> {
    let file = SerializedFileReader::new(Chunks(input.source()?.clone())).map_err(damaged)?;
    let expanded: i128 = file.metadata().row_groups().iter().map(|group| i128::from(group.total_byte_size())).sum();
    if expanded > limits::EXPANDED_BYTES.into() {
        return Err(too_large());
    }
    let mut copy = BufWriter::with_capacity(256 << 10, tempfile::tempfile().map_err(unreadable)?);
    let (mut line, mut copied) = (Vec::new(), 0);
    for row in file.get_row_iter(None).map_err(damaged)?.take_while(|_| !input.context.progress.is_cancelled()) {
        line.clear();
        write_row(&row.map_err(damaged)?, &mut line).and_then(|()| writeln!(line)).map_err(unreadable)?;
        copied += line.len() as u64;
        if copied > limits::EXPANDED_BYTES {
            return Err(too_large());
        }
        copy.write_all(&line).map_err(unreadable)?;
    }
    let lines = copy.into_inner().map_err(Into::into).and_then(Source::of_file).map_err(unreadable)?;
    objects::read_lines(input, &lines, Some("row"))
}

fn write_row(row: &Row, out: &mut Vec<u8>) -> std::io::Result<()> {
    out.push(b'{');
    for (index, (name, field)) in row.get_column_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        serde_json::to_writer(&mut *out, name)?;
        out.push(b':');
        match field {
            Field::Group(inner) => write_row(inner, out)?,
            Field::Str(text) => serde_json::to_writer(&mut *out, text)?,
            // As JSON an infinity would become null, and so be missing rather than refused.
            Field::Double(number) if number.is_infinite() => out.extend(b"Infinity"),
            Field::Float(number) if number.is_infinite() => out.extend(b"Infinity"),
            // Widened first, 0.1 would read 0.10000000149.
            Field::Float(number) => serde_json::to_writer(&mut *out, number)?,
            other => serde_json::to_writer(&mut *out, &other.to_json_value())?,
        }
    }
    out.write_all(b"}")
}

fn damaged(error: ParquetError) -> Problem {
    Problem::new(
        format!("cannot read it as Parquet: {error}"),
        format!("{AS_WRITTEN}, compressed with Snappy, zstd, gzip or LZ4"),
    )
}

struct Chunks(Source);

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.0.length
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<SizeCursor<Source>>;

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
