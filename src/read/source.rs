//! A file as UTF-8 that can be read at any offset, from many threads.
//!
//! It is read rather than mapped: a mapped file that shrinks kills the process.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytes;
use positioned_io::{RandomAccessFile, ReadAt};
use twox_hash::XxHash3_64;

use crate::limits;
use crate::problem::Problem;
use crate::run::Span;

#[derive(Debug)]
pub struct Source {
    /// As the user gave it.
    pub path: String,
    file: RandomAccessFile,
    /// The length when it was opened. What is written later is not read.
    pub length: u64,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let open = || {
            let mut file = File::open(path)?;
            let mut start = Vec::new();
            (&file).take(3).read_to_end(&mut start)?;
            // A pipe has no offsets and decoded text has other ones, so both are copied to a nameless file.
            if !file.metadata()?.is_file() || Encoding::for_bom(&start).is_some() {
                let mut text = DecodeReaderBytes::new(start.chain(file)).take(limits::EXPANDED_BYTES + 1);
                file = tempfile::tempfile()?;
                if io::copy(&mut text, &mut file)? > limits::EXPANDED_BYTES {
                    return Err(io::Error::other("it is over the limit of 64 GiB"));
                }
            }
            let length = file.metadata()?.len();
            Ok(Self { path: path.display().to_string(), file: RandomAccessFile::try_new(file)?, length })
        };
        open().map_err(|error| Problem::io("read", &error))
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Problem> {
        self.file.read_exact_at(offset, buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => changed(),
            _ => Problem::io("read", &error),
        })
    }

    /// The bytes that a span was made from, if they are still there.
    pub fn record(&self, span: Span) -> Result<Vec<u8>, Problem> {
        let mut record = vec![0; span.length as usize];
        self.read_at(span.start, &mut record)?;
        if span_of(span.start, &record) == span { Ok(record) } else { Err(changed()) }
    }
}

pub fn span_of(start: u64, record: &[u8]) -> Span {
    Span { start, length: record.len() as u32, check: XxHash3_64::oneshot(record) as u32 }
}

fn changed() -> Problem {
    Problem::new("the file changed after it was opened", "read it again")
}
